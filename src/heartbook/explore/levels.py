"""Levels and sites as a report may name them: the common ones alone, and the others pooled."""

import numpy as np
import pandas as pd

from heartbook.data.cells import MAX_LEVELS, MIN_LEVEL_ROWS, common_levels
from heartbook.data.table import Table
from heartbook.validation.intervals import wilson

OTHER = "Other levels"
MISSING = "Missing"


def pooled_levels(table: Table, name: str, most: int = MAX_LEVELS + 1) -> pd.Series:
    """A category under its labels, pooled as the models pool it, or further to fit `most`."""
    values, labels = table.X[name], table.variables[name].levels
    alone, rare = common_levels(values)
    if len(alone) + bool(rare) > most:
        alone = _largest(values, most - 1)
    return _relabel(values, {level: labels[level] for level in alone}, OTHER)


def pooled_sites(sites: pd.Series, most: int, other: str) -> pd.Series:
    """At most `most` sites. A site or a pool so small that it would show single rows is a gap."""
    sizes = sites.value_counts()
    room = most if len(sizes) <= most and sizes.min() >= MIN_LEVEL_ROWS else most - 1
    alone = [it for it in _largest(sites, room) if sizes[it] >= MIN_LEVEL_ROWS]
    pooled = _relabel(sites, {it: it for it in alone}, other)
    return pooled.cat.remove_categories(
        [site for site, size in pooled.value_counts().items() if size < MIN_LEVEL_ROWS]
    )


def cross_table(levels: pd.Series, y: np.ndarray) -> np.ndarray:
    """A row for each level: its negatives, then its positives. Gaps are left out."""
    codes = levels.cat.codes.to_numpy(dtype=int)
    cells = (2 * codes + y)[codes >= 0]
    return np.bincount(cells, minlength=2 * len(levels.cat.categories)).reshape(-1, 2)


def outcome_shares(levels: pd.Series, y: np.ndarray) -> pd.DataFrame:
    """Each level's `rows` and its share of positives with a Wilson interval; gaps come last.

    A share of very few rows is withheld, because it would tell the outcome of each.
    """
    names, counts = list(levels.cat.categories), list(cross_table(levels, y))
    if levels.hasnans:
        names.append(MISSING)
        counts.append(np.bincount(y[levels.isna()], minlength=2))
    shares = [wilson(it[1], it.sum()) for it in counts]
    found = pd.DataFrame(shares, names).assign(rows=np.sum(counts, axis=1))
    found.loc[found["rows"] < MIN_LEVEL_ROWS, ["estimate", "low", "high"]] = np.nan
    return found


def _largest(values: pd.Series, count: int) -> list[str]:
    """The most common levels, in their own order."""
    sizes = values.value_counts(sort=False)
    return list(sizes.index[sizes.rank(method="first", ascending=False) <= count])


def _relabel(values: pd.Series, labels: dict[str, str], other: str) -> pd.Series:
    named = [labels.get(level, other) for level in values.cat.categories]
    order = list(dict.fromkeys([*labels.values(), other]))
    codes = np.array([*map(order.index, named), -1])[values.cat.codes.to_numpy()]
    relabelled = pd.Categorical.from_codes(codes, order).remove_unused_categories()
    return pd.Series(relabelled, values.index)
