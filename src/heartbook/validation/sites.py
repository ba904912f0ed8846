"""Scoring held-out sites one by one, and summing them up without pooling their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heartbook.validation.intervals import Estimate, score_one_set, t_multiplier
from heartbook.validation.metrics import auc
from heartbook.validation.predictions import Predictions
from heartbook.validation.splits import MAX_SITES


@dataclass(frozen=True)
class AcrossSites:
    """The `mean` AUC over the `sites` that have one, and the range `expected` at another site."""

    sites: int
    mean: Estimate
    expected: tuple[float, float]


def by_site(sets: Sequence[Predictions], site: pd.Series) -> dict[str, Predictions]:
    """Each site's own predictions. Pooled, they would earn credit for telling the sites apart."""
    pooled = Predictions.pool(sets)
    places = site.iloc[pooled.rows].reset_index(drop=True)
    rows = places.groupby(places).indices
    return {name: pooled.take(rows[name]) for name in site.cat.categories if name in rows}


def score_sites(sets: Mapping[str, Predictions], seed: int) -> pd.DataFrame:
    """Every metric with its interval, indexed by `fold` and metric."""
    resamples = 200 if len(sets) > MAX_SITES else None
    scores = {name: score_one_set(it, seed, resamples) for name, it in sets.items()}
    return pd.concat(scores, names=["fold"])


def across_sites(sets: Mapping[str, Predictions]) -> AcrossSites:
    mixed = [it for it in sets.values() if min(it.cases)]
    if len(mixed) < 3:
        return AcrossSites(len(mixed), Estimate(np.nan, np.nan, np.nan), (np.nan, np.nan))
    areas = np.array([auc(it.observed, it.probability) for it in mixed])
    negatives, positives = np.array([it.cases for it in mixed], dtype=float).T
    # A small site's own variance is 0 whenever its AUC is 1, which would give it all the weight.
    # So each variance is Hanley and McNeil's (1982), for the site's counts and the common AUC.
    weights = negatives * positives / (negatives + positives)
    a = float(np.clip(np.average(areas, weights=weights), 0.01, 0.99))
    pairs = (positives - 1) * (a / (2 - a) - a**2) + (negatives - 1) * (2 * a**2 / (1 + a) - a**2)
    return random_effects(areas, (a * (1 - a) + pairs) / (negatives * positives))


def random_effects(areas: np.ndarray, variances: np.ndarray) -> AcrossSites:
    """DerSimonian and Laird's (1986) mean, and Higgins et al.'s (2009) prediction interval."""
    count, fixed = len(areas), 1 / variances
    excess = fixed @ (areas - np.average(areas, weights=fixed)) ** 2 - (count - 1)
    between = max(excess / (fixed.sum() - fixed @ fixed / fixed.sum()), 0)
    weights = 1 / (variances + between)
    mean, variance = float(np.average(areas, weights=weights)), 1 / weights.sum()
    half = t_multiplier(count - 1) * np.sqrt(variance)
    reach = t_multiplier(count - 2) * np.sqrt(variance + between)
    low, high, least, most = np.clip(mean + np.array([-half, half, -reach, reach]), 0, 1).tolist()
    return AcrossSites(count, Estimate(mean, low, high), (least, most))
