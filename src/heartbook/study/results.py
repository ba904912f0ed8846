"""Computing all that the book needs, and writing results/."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pandas as pd

from heartbook.compute.files import replacing
from heartbook.data.source import call_named
from heartbook.data.write import write_csv
from heartbook.models.catalogue import MODELS
from heartbook.study.core import Study

Question = Callable[[], object]


def compute(study: Study, progress: bool = False) -> None:
    """Answer the book's questions, in parallel. With only some models, just fit and score them."""
    study.check()
    study.runner.answer_all(_questions(study), progress)


def _questions(study: Study) -> Iterator[Question]:
    yield from (partial(study.scores, it) for it in study.validations)
    yield from (lambda: study.choice, study.evidence.across_sites)
    yield from (partial(study.fit, it) for it in reversed(study.models))
    if len(study.models) < len(MODELS):
        return
    if study.settings.also_compute:
        yield from call_named(study.settings.also_compute, study.root, study)
    evidence, explain = study.evidence, study.explain
    yield from (
        evidence.gap_treatments,
        evidence.learning_curve,
        evidence.subgroups,
        evidence.intercept_updates,
    )
    yield from (
        explain.odds_ratios,
        explain.shap,
        lambda: explain.shap(explain.best_ensemble),
        explain.equation,
    )
    yield from (explain.separated, explain.variance_inflation, explain.nodes, explain.forest_growth)
    yield from (
        explain.depth_curve,
        explain.pruning_curve,
        partial(explain.coefficient_path, "lasso"),
    )
    yield from (partial(evidence.calibration_by_set, it) for it in study.validations[1:])
    for name, model in MODELS.items():
        yield partial(evidence.calibration, name)
        if model.encoding in ("linear", "spline"):
            yield from (partial(explain.coefficients, name), partial(explain.effect_curves, name))
        if model.family != "logistic":
            yield partial(explain.impurity_importance, name)
        if model.family == "ensemble" and not model.out_of_bag:
            yield partial(explain.staged_curve, name)


def write_results(study: Study, folder: Path) -> None:
    """Write predictions.csv and scores.csv. Neither replaces an older one until both are whole."""
    scores = pd.concat(
        {it: study.scores(it).reset_index() for it in study.validations}, names=["validation"]
    )
    columns = ["validation", "fold", "model", "metric", "estimate", "low", "high"]
    with ExitStack() as stack:
        files = [
            stack.enter_context(replacing(folder / it)) for it in ("scores.csv", "predictions.csv")
        ]
        with files[0].open("wb") as file:
            write_csv([scores.reset_index("validation").reindex(columns=columns)], file)
        with files[1].open("wb") as file:
            write_csv(_prediction_rows(study), file)


def _prediction_rows(study: Study) -> Iterator[pd.DataFrame]:
    for validation in study.validations:
        rows = study.external.rows if validation == "external" else study.table.rows
        for model, sets in study.all_predictions(validation).items():
            for fold, held_out in sets.items():
                yield pd.DataFrame(
                    {
                        "validation": validation,
                        "fold": fold,
                        "row": rows[held_out.rows],
                        "model": model,
                        "observed": held_out.observed,
                        "probability": held_out.probability,
                    }
                )
