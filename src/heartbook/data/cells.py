"""Cells as text: which are gaps, and which are the same level."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
import pandas as pd

from heartbook.data.sheet import clean_name

GAPS = frozenset(["", ".", "na", "n/a", "#n/a", "<na>", "?", "nan", "null", "nat", "\\n"])
MIN_LEVEL_ROWS = 5
MAX_LEVELS = 20

_WHOLE = re.compile(r"([+-]?\d+)[.,]0{1,2}")
_ALLELES = re.compile(r"(([a-z])[/|]?\2[ ;]?)+")


def is_typed_number(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)


def as_text(cells: pd.Series) -> pd.Series:
    """The cells as trimmed text, with the usual spellings of a gap made missing."""
    text = cells.astype(str).str.strip()
    return text.mask(text.str.lower().isin(GAPS))


def spelling(cell: object) -> str:
    """A cell as a level is written: single spaces, and 1.0 as 1."""
    text = clean_name(cell)
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def level_key(cell: object) -> str:
    """What two cells share when they differ at most in case, spacing, width or a full stop."""
    text = spelling(unicodedata.normalize("NFKC", str(cell))).casefold()
    return text[:-1] if text[-1:] == "." and text[-2:-1].isalpha() else text


def distinct_cells(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's place among the column's distinct spellings, and those. An empty cell is ""."""
    codes, distinct = pd.factorize(cells)
    return codes, [*(spelling(cell) for cell in distinct.tolist()), ""]


def find_levels(
    cells: pd.Series, missing: Collection[str] = (), listed: Collection[str] = ()
) -> dict[str, int]:
    """Each level under its commonest spelling, with its count, in declared or else sorted order.

    What is `listed` is a level even if it looks like a gap, or like another in all but case.
    """
    codes, written = distinct_cells(cells)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text, count in zip(written, np.bincount(codes[codes >= 0]).tolist(), strict=False):
        spellings[level_key(text)][text] += count
    kept = Counter(map(level_key, listed))
    gaps = (GAPS - kept.keys()) | set(map(level_key, missing))
    declared = cells.cat.categories if cells.dtype == "category" else []
    place = {level_key(level): position for position, level in enumerate(declared)}
    levels: dict[str, int] = {}
    for key in sorted(spellings.keys() - gaps, key=lambda key: (place.get(key, 0), _natural(key))):
        counts = dict(sorted(spellings[key].items()))
        # In a genotype, case is all that tells the alleles apart.
        alleles = _ALLELES.fullmatch(key) and any(
            not (text.isupper() or text.islower()) and count >= MIN_LEVEL_ROWS
            for text, count in counts.items()
        )
        apart = kept[key] > 1 or alleles
        levels |= counts if apart else {max(counts, key=counts.__getitem__): sum(counts.values())}
    return levels


def _natural(key: str) -> tuple[float, str]:
    return float(key) if re.fullmatch(r"-?\d+(\.\d+)?", key) else np.inf, key


def value_codes(cells: pd.Series, missing: Collection[str] = ()) -> np.ndarray:
    """A code for each value, in sorted order, and -1 for a gap. Long numbers stay exact."""
    codes, written = distinct_cells(cells)
    keys = [level_key(text) for text in written]
    values = sorted(set(keys) - GAPS - set(map(level_key, missing)), key=_natural)
    place = {key: position for position, key in enumerate(values)}
    return np.array([place.get(key, -1) for key in keys])[codes]


def common_levels(values: pd.Series | pd.Categorical) -> tuple[list[str], list[str]]:
    """The levels that stand alone, and the rare ones that are pooled. One is never pooled alone."""
    values = getattr(values, "array", values)
    counts = np.bincount(values.codes[values.codes >= 0], minlength=len(values.categories))
    by_size = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    alone = int(np.clip((counts >= MIN_LEVEL_ROWS).sum(), 1, MAX_LEVELS))
    if len(by_size) - alone < 2:
        alone = len(by_size)
    levels = values.categories.to_numpy()
    return list(levels[np.sort(by_size[:alone])]), list(levels[np.sort(by_size[alone:])])
