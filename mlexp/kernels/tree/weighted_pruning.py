"""Prunes a tree of any data, with subtree raising.

The parts into which a missing value splits a row depend on all the rows, so all are sent down
again for each subtree that might be raised.
"""

from mlexp.core.arrays import FloatArray, IndexArray
from mlexp.kernels.jit import kernel
from mlexp.kernels.rows import Rows
from mlexp.kernels.tree.pruning_rules import (
    CUT,
    RAISE,
    Pruning,
    collapse,
    leaf_estimate,
    list_reachable,
    verdict_on,
    weigh_children,
)
from mlexp.kernels.tree.routing import Target, Tree
from mlexp.kernels.tree.samples import Sample, descend, weigh


@kernel
def prune_weighted(
    data: Rows,
    target: Target,
    pruning: Pruning,
    tree: Tree,
    everyone: Sample,
    counts: FloatArray,
    estimates: FloatArray,
    kept: IndexArray,
) -> int:
    """Overwrite the tree, list in `kept` the nodes that are left, and return their number.

    Each node's `positive` becomes the weight of class 1.
    """
    collapse(tree, estimates)
    stack = [(0, everyone)]
    while stack:
        node, sample = stack.pop()
        if node >= 0:
            at = tree[node]
            at["weight"], heaviest, at["positive"] = weigh(sample, target.y, counts)
            estimates[node] = leaf_estimate(at["weight"], heaviest, pruning)
            if at["n_children"]:
                stack.append((~node, sample))  # to be judged once its children are
                for pair in descend(data, target, tree, node, sample):
                    stack.append(pair)
            continue
        node = ~node
        as_it_stands, largest = weigh_children(tree, estimates, node)
        if_raised, trial = 0.0, [(largest, sample)]
        while trial:
            below, part = trial.pop()
            if tree[below]["n_children"]:
                for pair in descend(data, target, tree, below, part):
                    trial.append(pair)
            else:
                weight, heaviest, _ = weigh(part, target.y, counts)
                if_raised += leaf_estimate(weight, heaviest, pruning)
        verdict = verdict_on(estimates[node], as_it_stands, if_raised)
        if verdict == CUT:
            tree[node]["n_children"] = 0
        elif verdict == RAISE:
            tree[node] = tree[largest]
            stack.append((node, sample))
        else:
            estimates[node] = as_it_stands
    return list_reachable(tree, kept)


@kernel
def leaf_samples(
    data: Rows, target: Target, tree: Tree, everyone: Sample
) -> list[tuple[int, Sample]]:
    """Each leaf, with its rows."""
    found, done = [(0, everyone)], 0
    while done < len(found):
        node, sample = found[done]
        if tree[node]["n_children"]:
            found[done] = found[-1]
            found.pop()
            for pair in descend(data, target, tree, node, sample):
                found.append(pair)
        else:
            done += 1
    return found
