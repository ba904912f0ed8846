"""Telling copies from rows that merely agree, and joining the rows that belong together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_MIN_DISTINCT_ROWS = 50


@dataclass(frozen=True)
class Repeats:
    """How many rows repeat an earlier one, and how many would if the columns were shuffled.

    If they are copies, `codes` has one code for each distinct row.
    """

    count: int
    by_chance: int
    codes: np.ndarray | None = None


def row_codes(columns: pd.DataFrame) -> np.ndarray:
    """One code for each distinct row."""
    return pd.factorize(pd.util.hash_pandas_object(columns, index=False))[0]


def find_copies(X: pd.DataFrame, y: np.ndarray, marks: pd.DataFrame) -> Repeats:
    """`marks` are the dates and identifiers, by which rows with equal predictors may yet differ.

    A copy may have been given a new number, though. Its outcome then gives it away, since rows that
    merely agree often differ in theirs.
    """
    codes = row_codes(X)
    if not (count := len(X) - 1 - int(codes.max())):
        return Repeats(0, 0)
    generator = np.random.default_rng(0)
    by_chance = _count(X.apply(lambda cells: cells.array[generator.permutation(len(X))]))
    if count <= 2 * by_chance + 2 or len(X) - count < _MIN_DISTINCT_ROWS:
        return Repeats(count, by_chance)
    # Related columns agree more often than shuffled ones. But then rows that agree in all but the
    # most varied column are far commoner still, whereas a copy agrees in that one too.
    meet = X.apply(lambda cells: (cells.value_counts(True, dropna=False) ** 2).sum())
    nearly = _pairs(row_codes(X.drop(columns=meet.idxmin()))) if X.shape[1] > 1 else np.inf
    whole = _pairs(codes) > 0.75 * nearly
    if _count(X.assign(**{"\0": y})) >= 0.97 * count:
        copied = whole or (meet.min() < 0.05 and by_chance < count / 5)
    else:
        copied = whole and _count(X.join(marks)) > max(count / 2, len(X) / 10)
    return Repeats(count, by_chance, codes if copied else None)


def _count(columns: pd.DataFrame) -> int:
    return len(columns) - 1 - int(row_codes(columns).max())


def _pairs(codes: np.ndarray) -> float:
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def join_groups(*codings: np.ndarray | None) -> np.ndarray | None:
    """Group rows that share a code in any coding; -1 is no code. None if every row is alone."""
    given = [codes for codes in codings if codes is not None]
    if not given:
        return None
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = len(given[0])
    rows, firsts = [], []
    for codes in given:
        coded = np.flatnonzero(codes >= 0)
        _, first, inverse = np.unique(codes[coded], return_index=True, return_inverse=True)
        rows.append(coded)
        firsts.append(coded[first][inverse])
    edges = np.concatenate(rows), np.concatenate(firsts)
    links = coo_array((np.ones(len(edges[0])), edges), shape=(size, size))
    count, groups = connected_components(links, directed=False)
    return groups if count < size else None
