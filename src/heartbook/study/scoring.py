"""Scoring new rows."""

import numpy as np
import pandas as pd

from heartbook.data.sheet import Sheet
from heartbook.data.table import Table
from heartbook.errors import HeartbookError, some
from heartbook.models.fitted import Fit
from heartbook.models.training import predict
from heartbook.settings import DecimalMark

ADDED = ("probability", "prediction", "flags")


def score_rows(
    sheet: Sheet, table: Table, fit: Fit, threshold: float, decimal: DecimalMark | None = None
) -> pd.DataFrame:
    """For each row: its `probability`, its `prediction` in the outcome's own terms, and `flags`."""
    if taken := [name for name in ADDED if name in sheet.cells]:
        raise HeartbookError(
            f"The rows already have {some(taken)}, which the result would overwrite. "
            "Rename that column."
        )
    reading = table.schema.read(sheet, decimal)
    flags = np.full(len(reading.X), "", dtype=object)
    for name, remarks in reading.remarks.items():
        for remark, rows in remarks.items():
            flags[rows] += f"; {name} {remark}"
    scorable = reading.scorable
    probability = np.where(scorable, predict(fit.pipeline, reading.X), np.nan)
    sides = pd.Series(table.target.predictions)
    prediction = sides.take((probability >= threshold).astype(int)).reset_index(drop=True)
    if not scorable.all():
        prediction = prediction.convert_dtypes().where(scorable)
    said = pd.Series(flags, dtype=str).str.removeprefix("; ")
    return pd.DataFrame(dict(zip(ADDED, (probability, prediction, said), strict=True)))
