"""A look inside the logistic family: coefficients, their paths, collinearity and splines."""

import numpy as np
import pandas as pd

from heartbook.data.table import Sample
from heartbook.models.fitted import Fit
from heartbook.models.folds import tuning_sample
from heartbook.models.recipe import Recipe


def coefficients(fit: Fit) -> tuple[float, np.ndarray]:
    """The intercept, and a coefficient for each of `fit.terms`; numbers are standardised."""
    estimator = fit.pipeline["model"]
    return float(estimator.intercept_[0]), estimator.coef_[0]


def coefficient_path(fit: Fit, sample: Sample, recipe: Recipe) -> pd.DataFrame:
    """A column for each of `fit.terms`, and a row for each C over the range that was searched."""
    from heartbook.models.proximal import minimise

    sample = tuning_sample(sample, recipe)
    matrix, searched = fit.pipeline["encode"].transform(sample.X), fit.candidates["C"]
    path, weights = {}, None
    for C in np.geomspace(searched.min(), searched.max(), 41):
        weights = minimise(matrix, sample.y, C, fit.pipeline["model"].l1_ratio, weights)
        path[C] = weights[1:]
    return pd.DataFrame.from_dict(path, orient="index").rename_axis("C")


def variance_inflation(fit: Fit, sample: Sample) -> np.ndarray:
    """1 / (1 − R²) of each of `fit.terms` on the others; huge where they determine it."""
    matrix = fit.pipeline["encode"].transform(sample.X.iloc[:: len(sample) // 50_000 + 1])
    centred = matrix - matrix.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    return np.diag(np.linalg.inv(unit.T @ unit + 1e-10 * np.eye(unit.shape[1])))


def effect_curves(fit: Fit, sample: Sample) -> dict[str, pd.Series]:
    """For each number, the log odds over its middle 98 %, relative to those at its median."""
    encoder, weights = fit.pipeline["encode"], fit.pipeline["model"].coef_[0]
    curves = {}
    for name, columns in encoder.blocks().items():
        if (values := sample.X[name]).dtype != "category":
            grid = np.linspace(values.quantile(0.01), values.quantile(0.99), 60)
            coded = encoder.codings_[name].encode(np.append(grid, values.median()))
            log_odds = weights[columns] @ np.array(coded, dtype=float)
            curves[name] = pd.Series(log_odds[:-1] - log_odds[-1], grid)
    return curves
