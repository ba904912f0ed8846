"""How strongly each variable goes with the outcome, and with the others.

Every test here takes the rows to be independent, and uses the rows where the variable is recorded.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chdtri

from heartbook.data.schema import Variable
from heartbook.data.table import Table
from heartbook.explore.levels import cross_table, pooled_levels
from heartbook.validation.comparison import holm
from heartbook.validation.intervals import LEVEL

MIN_EXPECTED = 5


class Association(NamedTuple):
    """`strength` is a correlation with the outcome, and `by_chance` the size that an unrelated
    variable exceeds one time in twenty. It and `p` are NaN where the counts are too small.
    """

    rows: int
    strength: float
    statistic: float
    degrees: int
    p: float = np.nan
    by_chance: float = np.nan


def chi_square_test(counts: np.ndarray) -> Association:
    """Pearson's test of a levels-by-outcomes table, without Yates's correction, and Cramér's V.

    Cochran's (1954) rule withholds p: no expected count may be under 1, nor over a fifth under 5.
    """
    rows, degrees = int(counts.sum()), len(counts) - 1
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / rows
    if not (degrees and expected.all()):
        return Association(rows, np.nan, np.nan, degrees)
    statistic = float(((counts - expected) ** 2 / expected).sum())
    found = Association(rows, np.sqrt(statistic / rows), statistic, degrees)
    if expected.min() < 1 or (expected < MIN_EXPECTED).mean() > 0.2:
        return found
    return _tested(found, rows)


def rank_test(values: pd.Series, y: np.ndarray) -> Association:
    """Spearman's correlation with the outcome, and the Mann–Whitney test.

    With two outcomes, (n − 1)ρ² is the square of that test's z, corrected for ties.
    """
    known = values.notna().to_numpy()
    rows, cases = int(known.sum()), np.bincount(y[known], minlength=2).min()
    if not cases:
        return Association(rows, np.nan, np.nan, 1)
    rho = float(np.corrcoef(values[known].rank(), y[known])[0, 1])
    found = Association(rows, rho, (rows - 1) * rho**2, 1)
    return _tested(found, rows - 1) if cases >= MIN_EXPECTED else found


@lru_cache(maxsize=2)
def associations(table: Table) -> pd.DataFrame:
    """Each variable's `Association` and its Holm-`adjusted` p, the clearest first.

    The order is by how far the statistic exceeds its degrees of freedom, which is its mean under
    chance. So neither many levels nor few recorded rows carry a variable to the top.
    """
    tests = [
        rank_test(table.X[name], table.y)
        if variable.kind == "number"
        else chi_square_test(cross_table(pooled_levels(table, name), table.y))
        for name, variable in table.variables.items()
    ]
    found = pd.DataFrame(tests, list(table.variables))
    tested = found["p"].dropna()
    found["adjusted"] = pd.Series(holm(tested.to_numpy()), tested.index, dtype=float)
    excess = found["statistic"] - found["degrees"]
    return found.loc[excess.sort_values(ascending=False, kind="stable").index]


def strongest(table: Table, among: Iterable[Variable], most: int) -> list[Variable]:
    """At most that many of the variables, chosen by `associations` and kept in their own order."""
    variables = list(among)
    if len(variables) <= most:
        return variables
    names = {it.name for it in variables}
    chosen = [name for name in associations(table).index if name in names][:most]
    return [it for it in variables if it.name in chosen]


def orderable(table: Table) -> list[Variable]:
    """The variables that can be ranked: numbers, then categories of two levels."""
    return [*table.numbers, *(it for it in table.categories if len(it.levels) == 2)]


@lru_cache(maxsize=2)
def correlations(table: Table, most: int) -> pd.DataFrame:
    """Spearman's correlations among the strongest orderable variables, each pair on the rows
    that have both. A category's second level counts as the higher.
    """
    columns = {it.name: table.X[it.name] for it in strongest(table, orderable(table), most)}
    for name, values in columns.items():
        if values.dtype == "category":
            columns[name] = values.cat.codes.where(values.notna())
    return pd.DataFrame(columns).corr("spearman", min_periods=10)


def closest_pair(matrix: pd.DataFrame) -> tuple[str, str, float] | None:
    """The two variables with the largest correlation of either sign, if any has one."""
    sizes = matrix.abs().where(np.tri(len(matrix), k=-1, dtype=bool)).to_numpy()
    if np.isnan(sizes).all():
        return None
    row, column = np.unravel_index(np.nanargmax(sizes), sizes.shape)
    return matrix.index[column], matrix.index[row], float(matrix.iat[row, column])


def _tested(found: Association, scale: int) -> Association:
    """With the tail area of a statistic that is `scale` times the squared strength."""
    return found._replace(
        p=float(chdtrc(found.degrees, found.statistic)),
        by_chance=float(np.sqrt(chdtri(found.degrees, LEVEL) / scale)),
    )
