"""The entropy of every feature given one variable and each label, from co-occurrence counts.

Only the rows where the variable is not 0 are read: the counts of the others follow by subtraction.
"""

from typing import NamedTuple

from mlexp.core.arrays import IndexArray
from mlexp.kernels.jit import bare_kernel


class Lists(NamedTuple):
    """List i is `items[starts[i]:starts[i + 1]]`."""

    starts: IndexArray
    items: IndexArray


@bare_kernel
def add_conditional_entropy(
    groups: Lists,
    row_values: Lists,
    row_labels: Lists,
    first_value: IndexArray,
    rest: IndexArray,
    counts: IndexArray,
    terms: IndexArray,
    entropy: IndexArray,
) -> None:
    """Add the sum over labels of H(f | variable, label) to `entropy[f]`.

    `groups` lists the rows of each value of the variable but one. Feature f's values other than
    0 are numbered from `first_value[f]`. `rest` counts all rows, values by labels, with a last
    value and a last label that every row has; it is used up. `counts` is zeros of the same shape.
    `terms[c]` is -p log2 p for c rows.
    """
    any_value, any_label = rest.shape[0] - 1, rest.shape[1] - 1
    n_groups = len(groups.starts) - 1
    for group in range(n_groups + 1):
        table = rest
        if group < n_groups:
            table = counts
            for position in range(groups.starts[group], groups.starts[group + 1]):
                row = groups.items[position]
                for j in range(row_labels.starts[row], row_labels.starts[row + 1]):
                    label = row_labels.items[j]
                    for i in range(row_values.starts[row], row_values.starts[row + 1]):
                        counts[row_values.items[i], label] += 1
                        rest[row_values.items[i], label] -= 1

        size = table[any_value, any_label]
        without_feature = 0
        for label in range(any_label):
            positive = table[any_value, label]
            without_feature += terms[positive] + terms[size - positive]

        for feature in range(len(entropy)):
            # Each value's counts move on to the feature's first, which ends up with their sum.
            first, total = first_value[feature], 0
            for value in range(first, first_value[feature + 1]):
                rows = table[value, any_label]
                if rows == 0:
                    continue
                for label in range(any_label):
                    total += terms[table[value, label]] + terms[rows - table[value, label]]
                if value != first:
                    for label in range(any_label + 1):
                        table[first, label] += table[value, label]
                        table[value, label] = 0
            if first == first_value[feature + 1] or table[first, any_label] == 0:
                continue
            zeros = size - table[first, any_label]
            for label in range(any_label):
                positive = table[any_value, label] - table[first, label]
                total += terms[positive] + terms[zeros - positive]
            for label in range(any_label + 1):
                table[first, label] = 0
            entropy[feature] += total - without_feature

        for label in range(any_label + 1):
            table[any_value, label] = 0
