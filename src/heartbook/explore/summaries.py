"""Summaries of single variables, whose size does not grow with the table's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from heartbook.data.cells import MIN_LEVEL_ROWS
from heartbook.data.table import Table

FENCE = 1.5
"""Tukey's rule: an outlier lies more than this many interquartile ranges outside the box."""


@dataclass(frozen=True)
class Box:
    """A box plot. Each whisker ends at the last value that is not an outlier."""

    low: float
    lower_quartile: float
    median: float
    upper_quartile: float
    high: float
    outliers: np.ndarray


def describe_numbers(table: Table) -> pd.DataFrame:
    """For each number: the columns of `DataFrame.describe`, and its `distinct` values."""
    numbers = table.X[[it.name for it in table.numbers]]
    return numbers.describe().T.assign(distinct=numbers.nunique())


def box(values: pd.Series) -> Box | None:
    """Tukey's box of the recorded values; None if they are too few to summarise."""
    known = values.dropna().to_numpy()
    if len(known) < MIN_LEVEL_ROWS:
        return None
    lower, median, upper = np.quantile(known, [0.25, 0.5, 0.75])
    reach = FENCE * (upper - lower)
    inside = (known >= lower - reach) & (known <= upper + reach)
    low, high = min(known[inside].min(), lower), max(known[inside].max(), upper)
    return Box(low, lower, median, upper, high, np.sort(known[~inside]))


def count_outliers(table: Table) -> pd.Series:
    """The outliers of each number, the most first."""
    boxes = {it.name: box(table.X[it.name]) for it in table.numbers}
    counts = pd.Series({name: len(it.outliers) if it else 0 for name, it in boxes.items()})
    return counts.sort_values(ascending=False, kind="stable")


def histogram(values: pd.Series, y: np.ndarray, bins: int = 24) -> tuple[np.ndarray, np.ndarray]:
    """The edges of about `bins` bins, and the share of each outcome's values in each bin."""
    known = values.notna().to_numpy()
    recorded, outcome = values.to_numpy()[known], y[known]
    edges = _round_edges(recorded, bins)
    counts = np.array([np.histogram(recorded[outcome == it], edges)[0] for it in (0, 1)])
    return edges, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def gaps(table: Table) -> pd.DataFrame:
    """For each variable with gaps, the most first: how many are `missing`, their `share`, and
    the share of positives `when_missing` and `when_recorded` (NaN where the rows are very few).
    """
    missing = table.X.isna()
    counts, positives = missing.sum(), missing[table.y == 1].sum()
    recorded = len(missing) - counts
    found = pd.DataFrame(
        {
            "missing": counts,
            "share": counts / len(missing),
            "when_missing": (positives / counts).where(counts >= MIN_LEVEL_ROWS),
            "when_recorded": ((table.y.sum() - positives) / recorded).where(
                recorded >= MIN_LEVEL_ROWS
            ),
        }
    )
    return found[counts > 0].sort_values("missing", ascending=False, kind="stable")


def gaps_by_site(table: Table, sites: pd.Series) -> pd.DataFrame:
    """The share missing: a row for each variable of `gaps`, and a column for each site."""
    return table.X[gaps(table).index].isna().groupby(sites).mean().T


def complete_rows(table: Table) -> np.ndarray:
    """Whether each row has a value for every predictor."""
    return table.X.notna().all(axis="columns").to_numpy()


def rows_to_plot(y: np.ndarray, each: int, seed: int) -> list[np.ndarray]:
    """Up to `each` random negatives and as many positives, so that a rare outcome still shows."""
    generator = np.random.default_rng(seed)
    return [generator.permutation(np.flatnonzero(y == it))[:each] for it in (0, 1)]


def round_step(rough: float) -> float:
    """The nearest 1, 2 or 5 times a power of ten."""
    options = 10.0 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    return float(f"{options[np.abs(np.log(options / rough)).argmin()]:.1g}")


def _round_edges(values: np.ndarray, bins: int) -> np.ndarray:
    """Bins of a round width, so that rounded measurements do not make a comb of the bars."""
    width = round_step(np.ptp(values) / bins)
    if (values % 1 == 0).all():
        width, shift = max(width, 1), 0.5
    else:
        # A value on an edge must fall in the bin that it opens, whatever its rounding error.
        shift = width * 1e-6
    first, last = np.floor((np.array([values.min(), values.max()]) + shift) / width)
    return np.arange(first, last + 2) * width - shift
