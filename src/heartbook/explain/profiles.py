"""Made-up cases to explain, so that the report never shows a row of the table."""

import numpy as np
import pandas as pd

from heartbook.data.cells import common_levels

PROFILES = ("Lower risk", "Middling risk", "Higher risk")


def profiles(X: pd.DataFrame, risk: np.ndarray) -> pd.DataFrame:
    """The medians and commonest levels in the bottom, middle and top third of predicted risk."""
    thirds = np.array_split(np.argsort(risk, kind="stable"), 3)
    columns = {}
    for name, values in X.items():
        typical = [_typical(values.iloc[rows], values) for rows in thirds]
        columns[name] = pd.Series(typical, PROFILES, values.dtype)
    return pd.DataFrame(columns)


def _typical(part: pd.Series, whole: pd.Series) -> object:
    if whole.dtype == "category":
        return part.value_counts()[common_levels(whole)[0]].idxmax()
    return float(f"{(part if part.count() else whole).median():.4g}")
