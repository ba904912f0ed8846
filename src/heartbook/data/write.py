"""Writing CSV that a spreadsheet opens as the values it holds."""

from collections.abc import Iterable
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from heartbook.data.cells import is_typed_number

# What a spreadsheet would evaluate: not a lone sign, and not a signed number or telephone number.
_FORMULA = r"^\s*(?:[=@].|[+-].*[^\d\s.,'’%$€£¥eE+-]|[+-].*\d[+-]\d)"


def write_csv(parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    """Write frames that share their columns as one UTF-8 table."""
    for number, part in enumerate(parts):
        names = _as_text(pd.Series(part.columns, dtype=str)).tolist()
        columns = [pa.array(_as_text(cells)) for _, cells in part.items()]
        csv.write_csv(pa.table(columns, names), file, csv.WriteOptions(include_header=number == 0))


def _as_text(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before any cell that a spreadsheet would take for a formula."""
    if is_typed_number(cells):
        return cells
    text = cells.astype(str)
    formula = text.str.contains(_FORMULA)
    return text.mask(formula, "'" + text) if formula.any() else text
