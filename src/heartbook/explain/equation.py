"""A logistic model as an equation in natural units, short enough to compute by hand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from heartbook.models.fitted import Fit
from heartbook.models.terms import Term

DIGITS = 4


@dataclass(frozen=True)
class Equation:
    """Log odds = intercept + Σ weight × term, where a number's term is its value − `centre`.

    Every figure is rounded as printed. `fills` stand in for gaps, and `levels` lists each
    category's own levels, the reference first; any other level counts as a rare one. A number is
    first held within its `limits`.
    """

    model: str
    intercept: float
    weights: dict[Term, float]
    fills: dict[str, float | str | None]
    levels: dict[str, list[str]]
    limits: dict[str, tuple[float, float]]

    def term_values(self, case: pd.Series) -> dict[Term, float]:
        values = {}
        for term in self.weights:
            gap = pd.isna(case[term.variable])
            value = self.fills[term.variable] if gap else case[term.variable]
            match term.role:
                case "value":
                    low, high = self.limits[term.variable]
                    values[term] = min(max(float(value), low), high) - term.centre  # type: ignore[arg-type]
                case "level":
                    values[term] = float(value == term.level)
                case "rare":
                    values[term] = float(value not in self.levels[term.variable])
                case _:
                    values[term] = float(gap)
        return values

    def log_odds(self, case: pd.Series) -> float:
        values = self.term_values(case)
        return self.intercept + sum(self.weights[term] * values[term] for term in values)

    def risk(self, case: pd.Series) -> float:
        return float(expit(self.log_odds(case)))


def equation(fit: Fit) -> Equation:
    estimator, codings = fit.pipeline["model"], fit.pipeline["encode"].codings_
    intercept, weights = float(estimator.intercept_[0]), {}
    for term, coefficient in zip(fit.terms, estimator.coef_[0], strict=True):
        # A round centre near the mean keeps the products small, and with them rounding errors.
        centre = float(round(term.centre, -int(np.floor(np.log10(term.scale)))))
        weight = coefficient / term.scale
        intercept += weight * (centre - term.centre)
        weights[Term(term.variable, term.role, term.level, centre)] = float(f"{weight:.{DIGITS}g}")
    fills = {
        name: float(f"{it.fill:.10g}") if isinstance(it.fill, float) else it.fill
        for name, it in codings.items()
    }
    levels = {name: it.levels for name, it in codings.items() if hasattr(it, "levels")}
    limits = {name: it.limits for name, it in codings.items() if hasattr(it, "limits")}
    return Equation(fit.model, round(intercept, DIGITS), weights, fills, levels, limits)
