"""Rows that belong together: reading a group column, and noticing one."""

import re
from collections.abc import Sequence

import numpy as np

from mlexp.core.arrays import BoolArray, IndexArray, LabelArray
from mlexp.datasets.raw_table import DISTINCT_SHARE_OF_AN_ID, ID_NAME, RawTable
from mlexp.datasets.values import required_texts, texts_of, without_point
from mlexp.errors import listed, note, plain, shown
from mlexp.io.cells import gaps_among

FEWEST_NAMED_GROUPS = 5
FEWEST_GROUPS = 10
WIDEST_SEARCH = 200
"""In a table with more columns, only those with a telling name are examined."""
SAMPLE_ROWS = 20_000

CATEGORY_NAME = re.compile(
    r"(?i:(?:.*[\W_])?(?:zip|zipcode|postcode|postal|code|type|kind|category|genre|brand|region"
    r"|district|ward|city|state|country|language|department|dept|store|branch|colou?r)"
    r"(?:[\W_]?id)?)|.*[a-z](?:Code|Type)"
)
_SUFFIX = "(?:id|no|nr|num|number|code|key|name|编号)?"
_PERSON = re.compile(
    r"(?:patient|pat|subject|subj|participant|person|individual|user|customer|client|member|author"
    rf"|speaker|student|household|family|animal|donor|mrn|pid|uid|患者|病人|用户){_SUFFIX}"
)
_SOURCE = re.compile(
    r"(?:case|session|recording|video|document|doc|study|site|hospital|device|batch|group)"
    + _SUFFIX
)


def read_groups(table: RawTable, index: int, *, is_guessed: bool = False) -> IndexArray:
    """Each row's group, numbered by first appearance.

    `P7` and `p7` are one group, as are `007` and `7`: joining two is safe, and cutting one is not.
    In a guessed column, a row with a gap is a group of its own.
    """
    import pandas as pd

    texts, codes = texts_of(table, index) if is_guessed else required_texts(table, index, "group")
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
    joined = pd.factorize(np.array(keys, dtype=object))[0][codes]
    is_gap = np.isin(texts, list(gaps_among(texts)))[codes]
    groups: IndexArray = pd.factorize(np.where(is_gap, -1 - np.arange(len(codes)), joined))[0]
    if is_guessed:
        name = table.columns[index].name
        note(
            f"{table.paths[0]}: {shown(name)} is a group, with {groups.max() + 1:,} values in "
            f"{len(groups):,} rows: rows with one value stay on one side of every split. Write "
            f"`group: {name}` to confirm it, or `group: false` if the rows are independent."
        )
    return groups.astype(np.int64)


def likely_group(table: RawTable, indices: Sequence[int], Y: LabelArray) -> int | None:
    """The column whose repeated values stand for one person or source, if there is one.

    A name such as `patient` is enough. Under a name such as `site` or `visit_id`, the rows of a
    value must have like labels. A category's have too, so any other name needs two more signs of
    three: small groups, labels that hardly vary, and like features.
    """
    found = []
    for index in indices:
        column = table.columns[index]
        is_person = bool(_PERSON.fullmatch(plain(column.name)))
        is_named = bool(_SOURCE.fullmatch(plain(column.name)))
        if not (is_person or is_named) and CATEGORY_NAME.fullmatch(column.name):
            continue
        is_named |= bool(ID_NAME.fullmatch(column.name))
        is_searched = is_person or is_named or len(table.columns) <= WIDEST_SEARCH
        if column.kind in ("date", "text") or not is_searched:
            continue
        cells = table.column(index)
        rows = np.flatnonzero(~np.isnan(cells))
        if 2 * len(rows) < len(cells) or (cells[rows] != cells[rows].round()).any():
            continue
        codes = np.unique(cells, return_inverse=True)[1]
        sizes = np.bincount(codes[rows])
        is_distinct = table.count_distinct(codes) > DISTINCT_SHARE_OF_AN_ID * len(rows)
        fewest = FEWEST_NAMED_GROUPS if is_person or is_named else FEWEST_GROUPS
        if (is_distinct and not is_person) or 2 * sizes.max() > len(cells) or len(sizes) < fewest:
            continue
        # Shuffled within a value, so that a file sorted by its labels proves nothing.
        order = np.random.default_rng(0).permutation(rows)
        order = order[np.argsort(codes[order], kind="stable")][:SAMPLE_ROWS]
        same = np.diff(codes[order]) == 0
        if is_person and table.count_distinct(codes) < len(rows) - 1:
            found.append((0, len(sizes), index))
        elif (labels := _within_share(Y[order], same)) < 0.7:
            others = [i for i in indices if i != index and table.columns[i].kind == "numeric"]
            signs = (len(sizes) ** 2 > len(rows)) + (labels < 0.15)
            if is_named or signs + _share_features(table, others, order, same) >= 2:
                found.append((1 if is_named else 2, len(sizes), index))
    return min(found)[-1] if found else None


def _share_features(
    table: RawTable, columns: list[int], order: IndexArray, same: BoolArray
) -> bool:
    cells = (table.column(index)[order] for index in columns[:WIDEST_SEARCH])
    ranks = [np.searchsorted(np.sort(values), values) for values in cells]
    return bool(ranks) and _within_share(np.column_stack(ranks), same) < 0.5


def _within_share(values: IndexArray, same: BoolArray) -> float:
    """How much successive rows of one value differ, over how much those of adjacent values do.

    It is 1 if chance could explain the gap. A measurement such as age gives 1 too, since adjacent
    ages have much the same labels.
    """
    if min(same.sum(), (~same).sum()) < FEWEST_NAMED_GROUPS - 1:
        return 1.0
    differences = _steps(values)
    within, between = differences[same].mean(), differences[~same].mean()
    noise = differences.std() * np.sqrt(1 / same.sum() + 1 / (~same).sum())
    by_chance = _steps(values[np.random.default_rng(0).permutation(values.shape[0])]).mean()
    return float(within / between) if between > max(within + 4 * noise, by_chance / 2) else 1.0


def _steps(values: IndexArray) -> IndexArray:
    """How far each row is from the next."""
    return np.asarray(abs(values[1:] - values[:-1]).sum(axis=1)).ravel()
