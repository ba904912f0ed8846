"""Findings about predictors that may only be known after the outcome."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from heartbook.audit.finding import Finding, counted
from heartbook.data.kinds import rank_auc
from heartbook.data.schema import Variable
from heartbook.data.table import Sample, Table

LEAK_AUC = 0.97
LEAK_CASES = 20
PERFECT_AUC = 0.99
_EXPECTED_CASES = 20
_CURE = "If that is only known after the outcome, it is a leak: set its `kind` to ignore."


def findings(table: Table) -> Iterator[Finding]:
    for name in table.follow_up:
        used = name in table.variables
        yield Finding(
            "follow-up",
            f"“{name}” looks like the time to an event, or to the end of follow-up, and is "
            f"{'still a predictor' if used else 'left out'}. A yes/no outcome then counts those "
            "who were followed only briefly as free of the event.",
            "If it is not known beforehand, set its `kind` to ignore."
            if used
            else "If it is known beforehand, set its `kind` to number.",
            (name,),
            serious=True,
        )
    for variable in table.variables.values():
        if found := _gives_away(variable, table.sample) or _one_sided(variable, table):
            yield found


def too_good(area: float) -> list[Finding]:
    """For a validated score, which also shows a leak that several columns make together."""
    said = f"The validated AUC is {area:.3f}, which is nearly perfect: the outcome may have leaked."
    cure = "Set the `kind` of every column that is only known after the outcome to ignore."
    return [Finding("leak", said, cure, serious=True)] if area >= PERFECT_AUC else []


def _gives_away(variable: Variable, sample: Sample) -> Finding | None:
    values, y = sample.X[variable.name], sample.y
    gap, said = values.isna().to_numpy(), ""
    if gap.any() and abs(rank_auc(gap, y) - 0.5) >= LEAK_AUC - 0.52:
        said = f"Whether “{variable.label}” is missing all but gives away the outcome."
    elif min(np.bincount(y[~gap], minlength=2)) >= min(LEAK_CASES, *np.bincount(y)):
        known, outcome = values[~gap], y[~gap]
        best = rank_auc(_share_among_alike(known, outcome, sample.units[~gap]), outcome)
        if variable.kind == "number":
            best = max(best, 0.5 + abs(rank_auc(known.to_numpy(), outcome) - 0.5))
        if best >= LEAK_AUC:
            said = f"“{variable.label}” alone all but gives away the outcome (AUC {best:.2f})."
    return Finding("leak", said, _CURE, (variable.column,), serious=True) if said else None


def _share_among_alike(values: pd.Series, y: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The share of positives among the other people who have each row's value."""
    codes = pd.factorize(values)[0]
    own = pd.factorize(codes.astype(np.int64) * (units.max() + 1) + units)[0]
    rows = np.bincount(codes)[codes] - np.bincount(own)[own]
    positives = np.bincount(codes, y)[codes] - np.bincount(own, y)[own]
    return (positives + y.mean()) / (rows + 1)


def _one_sided(variable: Variable, table: Table) -> Finding | None:
    """A large level, or a gap, with only one outcome, where chance would give many of the other."""
    values, y, units = table.X[variable.name], table.y, table.sample.units
    codes, levels = pd.factorize(values, use_na_sentinel=False)
    if variable.kind == "number" and len(levels) > 10:
        # In a measurement only the gaps and a spike, such as at 0, make a group.
        large = np.bincount(codes) > len(y) / 5
        codes = np.where(large[codes] | values.isna(), codes, len(levels))
    sizes = np.bincount(codes, 1 / np.bincount(units)[units])[: len(levels)]
    shares = np.bincount(codes, y)[: len(levels)] / np.bincount(codes)[: len(levels)].clip(1)
    expected = np.select([shares == 0, shares == 1], [sizes * y.mean(), sizes * (1 - y.mean())])
    level = int(expected.argmax())
    if expected[level] < _EXPECTED_CASES or sizes[level] < table.sample.size / 20:
        return None
    value = levels[level]
    which = f"{value:g}" if variable.kind == "number" else f"“{variable.levels.get(value)}”"
    return Finding(
        "one-sided",
        f"Where “{variable.label}” is {'missing' if pd.isna(value) else which}, in "
        f"{counted(int((codes == level).sum()), 'row')}, the outcome is always "
        f"“{table.target.labels[int(shares[level])]}”.",
        _CURE,
        (variable.column,),
        serious=bool(sizes[level] > table.sample.size / 5),
    )
