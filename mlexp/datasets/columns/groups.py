"""Rows that belong together: reading a group column, and noticing one."""

import re
from collections.abc import Iterable

import numpy as np

from mlexp.core.arrays import IndexArray, LabelArray
from mlexp.datasets.raw_table import DISTINCT_SHARE_OF_AN_ID, ID_NAME, RawTable
from mlexp.datasets.values import required_texts, without_point
from mlexp.errors import listed, note, plain, shown

FEWEST_NAMED_GROUPS = 5
FEWEST_GROUPS = 10
WIDEST_SEARCH = 200
"""In a table with more columns, only those with a telling name are examined."""
SAMPLE_ROWS = 20_000

_GROUP_NAME = re.compile(
    r"(?:patient|pat|subject|subj|participant|person|individual|user|customer|client|member|author"
    r"|speaker|student|household|family|animal|donor|case|session|recording|video|document|doc"
    r"|study|site|hospital|device|batch|group|mrn|pid|uid|患者|病人|用户)"
    r"(?:id|no|nr|num|number|code|key|name|编号)?"
)


def read_groups(table: RawTable, index: int) -> IndexArray:
    """Each row's group, numbered by first appearance.

    `P7` and `p7` are one group, as are `007` and `7`: joining two is safe, and cutting one is not.
    """
    import pandas as pd

    texts, codes = required_texts(table, index, "group")
    keys = [re.sub(r"^0+(?=\d+$)", "", without_point(text)).casefold() for text in texts]
    first: dict[str, str] = {}
    twins = [
        text for key, text in zip(keys, texts, strict=True) if first.setdefault(key, text) != text
    ]
    if twins:
        note(
            f"{table.paths[0]}: {shown(table.columns[index].name)} spells some groups in several "
            f"ways, which count as one: {listed(twins)}."
        )
    groups: IndexArray = pd.factorize(pd.factorize(np.array(keys, dtype=object))[0][codes])[0]
    return groups.astype(np.int64)


def likely_groups(table: RawTable, indices: Iterable[int], Y: LabelArray) -> dict[str, int]:
    """The columns that look like groups, likeliest first, and how many values each has.

    Such a column repeats its values, and either is named like `patient`, or has rows that share
    their labels when they share its value.
    """
    found = []
    for index in indices:
        column = table.columns[index]
        is_named = bool(_GROUP_NAME.fullmatch(plain(column.name)))
        is_key = bool(ID_NAME.fullmatch(column.name))
        if column.kind == "date" or not (is_named or is_key or len(table.columns) <= WIDEST_SEARCH):
            continue
        cells = table.column(index)
        if not (cells == cells.round())[~np.isnan(cells)].all():
            continue
        _, codes, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        distinct = table.count_distinct(codes)
        if distinct > DISTINCT_SHARE_OF_AN_ID * len(cells) or 2 * sizes.max() > len(cells):
            continue
        share_labels = len(sizes) >= FEWEST_GROUPS and _share_labels(codes, Y)
        fewest = FEWEST_NAMED_GROUPS if is_named else FEWEST_GROUPS
        if share_labels or ((is_named or is_key) and len(sizes) >= fewest):
            found.append((not is_named, not share_labels, not is_key, column.name, len(sizes)))
    return {name: count for *_, name, count in sorted(found)}


def _share_labels(codes: IndexArray, Y: LabelArray) -> bool:
    """Whether rows with one value differ in far fewer labels than rows with adjacent values do.

    A measurement such as age does not pass, since adjacent ages have much the same labels.
    """
    # Shuffled within a value, so that a file sorted by its labels proves nothing.
    shuffled = np.random.default_rng(0).permutation(len(codes))
    order = shuffled[np.argsort(codes[shuffled], kind="stable")][:SAMPLE_ROWS]
    same = np.diff(codes[order]) == 0
    if min(same.sum(), (~same).sum()) < FEWEST_GROUPS - 1:
        return False
    differences = (Y[order[1:]] != Y[order[:-1]]).sum(axis=1)
    within, between = differences[same].mean(), differences[~same].mean()
    noise = differences.std() * np.sqrt(1 / same.sum() + 1 / (~same).sum())
    shares = Y[order].mean(axis=0)
    by_chance = 2 * shares @ (1 - shares)
    return bool(within < 0.7 * between and between > max(within + 4 * noise, by_chance / 2))
