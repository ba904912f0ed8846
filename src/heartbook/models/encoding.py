"""From typed predictors to a matrix: imputing, pooling, indicator columns, scaling and splines.

This is what a `ColumnTransformer` of `SimpleImputer`, `StandardScaler` and `OneHotEncoder` does,
and a test holds it to that. It is one step here because a study fits it about a thousand times,
and because explanations need to know which variable each column came from.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import SplineTransformer

from heartbook.data.cells import common_levels
from heartbook.data.numbers import usual_range
from heartbook.models.terms import Style, Term
from heartbook.settings import Missing

KNOTS = (0.05, 0.35, 0.65, 0.95)
BINS = 5


class Encoder(TransformerMixin, BaseEstimator):
    """Learns each variable's coding from the training rows. `terms_` describes its columns."""

    def __init__(self, style: Style = "linear", missing: Missing = "indicate") -> None:
        self.style = style
        self.missing = missing

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        self.codings_: dict[str, NumberCoding | LevelCoding] = {}
        for name, values in X.items():
            indicate = self.missing == "indicate" and values.hasnans
            coding = LevelCoding if values.dtype == "category" else NumberCoding
            self.codings_[name] = coding.learn(values, self.style, indicate)
        self.terms_ = [term for coding in self.codings_.values() for term in coding.terms]
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        matrix = np.empty((len(X), len(self.terms_)), order="F")
        columns = (it for name, coding in self.codings_.items() for it in coding.encode(X[name]))
        for place, column in enumerate(columns):
            matrix[:, place] = column
        return matrix

    def blocks(self) -> dict[str, list[int]]:
        """The matrix columns of each variable."""
        found: dict[str, list[int]] = {}
        for place, term in enumerate(self.terms_):
            found.setdefault(term.variable, []).append(place)
        return found


@dataclass(frozen=True)
class NumberCoding:
    """A value beyond the `limits` is held at them."""

    terms: list[Term]
    fill: float
    spline: SplineTransformer | None = None
    edges: np.ndarray | None = None
    limits: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def learn(cls, values: pd.Series, style: Style, indicate: bool) -> Self:
        name, raw = str(values.name), values.to_numpy()
        known = raw[~np.isnan(raw)] if values.count() else np.zeros(1)
        fill = float(np.median(known))
        if style == "bins":
            edges = np.unique(np.quantile(known, np.arange(1, BINS) / BINS, method="lower"))
            edges = np.union1d(edges, known.min()) if edges[0] == known.max() else edges
            return cls(
                [Term(name, "code")], np.nan if indicate else fill, None, edges[edges < known.max()]
            )
        if style == "native" and indicate:
            return cls([_fit_for_32_bits(name, known, fill)], np.nan)
        gaps = [Term(name, "missing")] if indicate else []
        if style in ("tree", "native"):
            return cls([_fit_for_32_bits(name, known, fill), *gaps], fill)
        limits, spline = _limits(known), None
        filled = np.where(np.isnan(raw), fill, raw).clip(*limits)
        spread = float(filled.std()) if np.ptp(filled) else 1.0
        terms = [Term(name, "value", centre=float(filled.mean()), scale=spread)]
        if style == "spline" and len(np.unique(known[:1000])) >= 10:
            knots = np.unique(np.quantile(known, KNOTS))[:, None]
            if len(knots) > 2:
                spline = SplineTransformer(knots=knots, extrapolation="constant").fit(knots)
                terms += [Term(name, "spline", str(k + 1)) for k in range(spline.n_features_out_)]
        return cls(terms + gaps, fill, spline, limits=limits)

    def encode(self, values: pd.Series) -> list[np.ndarray]:
        gap = np.isnan(raw := values.to_numpy(dtype=float))
        filled = np.where(gap, self.fill, raw)
        if self.edges is not None:
            return [
                np.where(np.isnan(filled), len(self.edges) + 1, self.edges.searchsorted(filled))
            ]
        columns = [(filled.clip(*self.limits) - self.terms[0].centre) / self.terms[0].scale]
        if self.spline is not None:
            columns += list(self.spline.transform(filled[:, None]).T)
        return columns + [gap] * (self.terms[-1].role == "missing")


def _limits(values: np.ndarray) -> tuple[float, float]:
    """A few wild values would flatten a straight line, so they are held at the last tame one."""
    low, high = usual_range(values)
    if low == high:
        return -np.inf, np.inf
    tame = values[(values >= low) & (values <= high)]
    return (
        float(tame.min()) if values.min() < low else low,
        float(tame.max()) if values.max() > high else high,
    )


def _fit_for_32_bits(name: str, values: np.ndarray, median: float) -> Term:
    """Trees cannot part values within 1e-7 of each other, or that share seven digits."""
    distances = np.abs(values - median)
    spread = float(np.median(distances[distances > 0])) if distances.any() else 1.0
    scale = 10.0 ** np.floor(np.log10(spread)) if spread < 0.01 else 1.0
    return Term(name, "value", centre=median if abs(median) > 1e4 * spread else 0.0, scale=scale)


@dataclass(frozen=True)
class LevelCoding:
    """`levels` stand alone, the first as the reference. With `pooled`, all others share a column.

    A gap counts as the most common level, `fill`; so does an unseen level where there is no pool.
    """

    terms: list[Term]
    levels: list[str]
    pooled: bool
    fill: str | None
    indicate: bool

    @classmethod
    def learn(cls, values: pd.Series, style: Style, indicate: bool) -> Self:
        name = str(values.name)
        levels, rare = common_levels(values)
        counts = np.bincount(values.cat.codes.to_numpy() + 1)[1:]
        fill = values.cat.categories[counts.argmax()] if levels else None
        if style == "bins":
            return cls([Term(name, "code")], levels, bool(rare), fill, indicate)
        terms = [Term(name, "level", level) for level in levels] + [Term(name, "rare")] * bool(rare)
        # A tree needs a column for the reference level too, unless it is the only other one.
        if len(terms) == 2 or (len(terms) > 2 and style in ("linear", "spline")):
            terms = terms[1:]
        terms += [Term(name, "missing")] * (indicate or not terms)
        return cls(terms, levels, bool(rare), fill, indicate)

    def encode(self, values: pd.Series) -> list[np.ndarray]:
        place = {level: position for position, level in enumerate(self.levels)}
        usual = place.get(self.fill or "", 0)
        unseen = len(place) if self.pooled else usual
        lookup = [*(place.get(level, unseen) for level in values.cat.categories.tolist()), usual]
        raw = values.cat.codes.to_numpy()
        codes, gap = np.array(lookup)[raw], raw < 0
        columns = []
        for term in self.terms:
            match term.role:
                case "code":
                    columns.append(np.where(gap & self.indicate, len(place) + self.pooled, codes))
                case "missing":
                    columns.append(gap)
                case _:
                    columns.append(codes == place.get(term.level or "", len(place)))
        return columns
