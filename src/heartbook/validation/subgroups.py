"""Performance within parts of the table."""

from itertools import pairwise

import numpy as np
import pandas as pd

from heartbook.data.cells import common_levels
from heartbook.data.schema import Variable
from heartbook.validation.calibration import calibrate
from heartbook.validation.intervals import score_one_set
from heartbook.validation.predictions import Predictions


def divide(
    variable: Variable, values: pd.Series, cuts: tuple[float, ...] | None
) -> dict[str, np.ndarray]:
    """The rows of each subgroup: a category's levels, or a number's bands (thirds by default)."""
    if variable.kind == "category":
        alone, rare = common_levels(values)
        parts = {variable.levels[level]: values == level for level in alone}
        parts["Rare levels"] = values.isin(rare)
    else:
        edges = np.unique(cuts or values.quantile([1 / 3, 2 / 3], interpolation="higher"))
        parts = {f"Under {edges[0]:g}": values < edges[0]}
        for low, high in pairwise(edges):
            parts[f"{low:g} to under {high:g}"] = values.between(low, high, inclusive="left")
        parts[f"{edges[-1]:g} and over"] = values >= edges[-1]
    parts["Not recorded"] = values.isna()
    return {name: np.flatnonzero(rows) for name, rows in parts.items() if rows.any()}


def assess(held_out: Predictions, seed: int) -> pd.DataFrame:
    """Every metric of one subgroup, with its `ratio` of observed to expected and its `slope`."""
    scores, calibration = score_one_set(held_out, seed), calibrate(held_out)
    scores.loc["ratio"], scores.loc["slope"] = calibration.ratio, calibration.slope
    return scores.assign(rows=len(held_out), positives=held_out.observed.sum())
