"""What the filled-in cells are worth: the study's own folds, on other versions of the table."""

from dataclasses import replace

import numpy as np
import pandas as pd

from heartbook.compute.tasks import Task
from heartbook.data.table import Sample
from heartbook.heart.leak import ZERO_MEANS_GAP, Linkage
from heartbook.models.catalogue import REFERENCE, lookup
from heartbook.models.folds import Split
from heartbook.models.recipe import Recipe
from heartbook.study import Study
from heartbook.validation.intervals import Estimate, estimates
from heartbook.validation.nested import nested_difference, nested_score
from heartbook.validation.predictions import Predictions

MODELS = ["ridge", "forest", "boosting"]


def versions(study: Study, linkage: Linkage) -> dict[str, Sample]:
    """The table from as published to restored, each version with more cells emptied."""
    published = pd.DataFrame(
        {
            name: replace(it, missing=()).read(linkage.published[name].astype(str))[0]
            for name, it in study.table.variables.items()
        }
    )
    no_zeros = published.mask(published.columns.isin(ZERO_MEANS_GAP) & (published == 0))
    copied = linkage.filled[published.columns] & published.columns.isin(linkage.copies())
    return {
        "published": Sample(published, study.table.y),
        "no zeros": Sample(no_zeros, study.table.y),
        "no copies": Sample(no_zeros.mask(copied), study.table.y),
        "restored": study.table.sample,
    }


def refit(
    name: str, params: dict[str, object], split: Split, recipe: Recipe, *samples: Sample
) -> list[np.ndarray]:
    """Fit on the first sample's training rows, and predict the held-out rows of every sample."""
    from heartbook.models.encoding import Encoder
    from heartbook.models.search import build

    model = lookup(name).under(recipe)
    training = samples[0].take(split.train)
    encoder = Encoder(model.encoding, recipe.missing).fit(training.X)
    matrix = encoder.transform(training.X)
    estimator = build(model, params, recipe.seed, matrix.shape).fit(matrix, training.y)
    held_out = (encoder.transform(it.X.iloc[split.test]) for it in samples)
    return [estimator.predict_proba(it)[:, 1] for it in held_out]


def held_out(study: Study, model: str, *samples: Sample) -> list[list[Predictions]]:
    """The predictions for each sample in each outer fold, training on the first sample.

    Each fold keeps the settings that the study tuned on its training rows, so only cells differ.
    """
    tasks = [
        Task(refit, model, fit.params, split, study.recipe, *samples)
        for split, fit in zip(study.splits(), study.held_out_fits(model), strict=True)
    ]
    by_sample = zip(*study.runner.run(tasks), strict=True)
    return [list(study.held_out_sets("nested", risks).values()) for risks in by_sample]


def ridge_auc(study: Study, sample: Sample, among: np.ndarray | None = None) -> Estimate:
    """Ridge's nested AUC on one version of the table; `among` marks the rows to score."""
    (sets,) = held_out(study, REFERENCE, sample)
    return nested_score([it if among is None else it.take(among[it.rows]) for it in sets], "auc")


def leak_cost(study: Study, linkage: Linkage) -> pd.DataFrame:
    """Mean AUCs with their intervals, indexed by scenario and model.

    A model is trained and tested on the table as "published", or "restored", or trained on the
    one and "deployed" on the other. "inflation" is the paired difference of the first two.
    """
    tables, found = versions(study, linkage), {}
    for model in MODELS:
        published, deployed = held_out(study, model, tables["published"], tables["restored"])
        restored = list(study.predictions(model).values())
        found["published", model] = nested_score(published, "auc")
        found["restored", model] = nested_score(restored, "auc")
        found["deployed", model] = nested_score(deployed, "auc")
        found["inflation", model] = Estimate(*nested_difference(published, restored, "auc")[:3])
    return estimates(found, "scenario", "model")


def leak_by_group(study: Study, linkage: Linkage) -> pd.DataFrame:
    """Ridge's AUC on each table, among the rows "with" a copy of the outcome and "without"."""
    tables, copied = versions(study, linkage), linkage.given_away.to_numpy()
    found = {
        (group, name): ridge_auc(study, tables[name], rows)
        for group, rows in {"with": copied, "without": ~copied}.items()
        for name in ("published", "restored")
    }
    return estimates(found, "group", "table")
