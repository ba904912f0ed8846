"""A look inside trees and ensembles: nodes, importances, and scores along one setting."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from heartbook.data.people import one_row_each
from heartbook.data.table import Sample
from heartbook.models.catalogue import lookup
from heartbook.models.fitted import Fit
from heartbook.models.folds import tuning_sample
from heartbook.models.loss import log_loss
from heartbook.models.recipe import Recipe
from heartbook.validation.metrics import auc

_METRICS: dict[str, Callable[..., float]] = {"auc": auc, "log_loss": log_loss}


def nodes(fit: Fit) -> pd.DataFrame:
    """The tree, with its thresholds in each variable's own unit."""
    found = describe_tree(fit.pipeline["model"].tree_)
    asked = [fit.terms[max(place, 0)] for place in found["term"]]
    scales, centres = np.array([(term.scale, term.centre) for term in asked]).T
    return found.assign(threshold=found["threshold"] * scales + centres)


def describe_tree(tree: Any) -> pd.DataFrame:
    """A row for each node of a scikit-learn tree, the root first.

    A split sends rows whose `term` (a column of the matrix) is at most `threshold` to `left`; a
    leaf has `left` −1. `share` is the share of positives among the node's training `rows`.
    """
    return pd.DataFrame(
        {
            "left": tree.children_left,
            "right": tree.children_right,
            "depth": tree.compute_node_depths() - 1,
            "term": tree.feature,
            "threshold": tree.threshold,
            "rows": tree.n_node_samples,
            "share": tree.value[:, 0, 1],
            "impurity": tree.impurity,
        }
    )


def impurity_importance(fit: Fit) -> pd.Series | None:
    """Each variable's share of the gain from all splits; None if the estimator keeps no account."""
    gains = getattr(fit.pipeline["model"], "feature_importances_", None)
    if gains is None:
        return None
    by_variable = (
        pd.Series(gains, [term.variable for term in fit.terms], float).groupby(level=0).sum()
    )
    return (by_variable / (by_variable.sum() or 1)).sort_values(ascending=False, kind="stable")


def score_curve(
    fit: Fit, sample: Sample, recipe: Recipe, vary: dict[str, Sequence[Any]], metric: str
) -> pd.DataFrame:
    """Inner-fold scores, as in `Fit.candidates`, with `vary` in place of the chosen settings."""
    from heartbook.models.search import cross_validate, tabulate

    model = lookup(fit.model).under(recipe)
    space = {name: vary.get(name, [value]) for name, value in fit.params.items()}
    model = replace(model, space=space, patience=None, growing=None, draws=None)
    sample = tuning_sample(sample, recipe)
    return tabulate(cross_validate(model, sample, recipe, _METRICS[metric]))


def forest_growth(fit: Fit, sample: Sample, recipe: Recipe) -> pd.DataFrame:
    """Out-of-bag `auc` and `log_loss` by number of trees, for a forest with the chosen settings."""
    from heartbook.models.search import build

    # With one row from each group, no out-of-bag row has a copy in the bag.
    sample = tuning_sample(sample, recipe)
    sample = sample.take(one_row_each(sample.groups, len(sample)))
    model = lookup(fit.model).under(recipe)
    matrix = fit.pipeline["encode"].transform(sample.X)
    forest = build(model, fit.params, recipe.seed, matrix.shape).fit(matrix, sample.y)
    (total, votes), scores = np.zeros((2, len(sample))), {}
    grown = zip(forest.estimators_, forest.estimators_samples_, strict=True)
    for trees, (tree, drawn) in enumerate(grown, 1):
        unseen = np.bincount(drawn, minlength=len(sample)) == 0
        total, votes = total + unseen * tree.predict_proba(matrix)[:, 1], votes + unseen
        if trees % 5 == 0:
            risks = np.where(votes > 0, total / votes.clip(1), sample.y.mean())
            scores[trees] = auc(sample.y, risks), log_loss(sample.y, risks)
    return pd.DataFrame(scores.values(), pd.Index(scores, name="trees"), ["auc", "log_loss"])
