"""Figures that set the models side by side."""

from matplotlib.figure import Figure

from heartbook.models.catalogue import BASELINE, REFERENCE, label
from heartbook.report import marks, style
from heartbook.report.chapter import Words, optional
from heartbook.report.comparison.tables import TREATMENTS
from heartbook.report.text import folded
from heartbook.study import Study

_AXES = {"log_loss": "Log loss (lower is better)", "auc": "AUC (higher is better)"}


def _ranked(study: Study) -> list[str]:
    return [name for name in study.leaderboard().index if name != BASELINE]


def differences(study: Study) -> Figure:
    models = [name for name in _ranked(study) if name != REFERENCE]
    figure, axes = style.panels(2, height=marks.rows_height(len(models), 0.18), sharey=True)
    for ax, (metric, title) in zip(axes, _AXES.items(), strict=True):
        marks.model_whiskers(ax, study.differences(metric).reindex(models))
        marks.reference_line(ax, 0)
        marks.label_rows(ax, [label(name) for name in models])
        ax.set(title=title, xlabel="Difference from ridge")
        ax.locator_params(axis="x", nbins=5)
    return figure


@optional
def sites(study: Study) -> Figure:
    models, areas = _ranked(study), study.scores("site").xs("auc", level="metric")
    folds = study.evidence.largest_sites()
    height = marks.rows_height(len(models), 0.15)
    figure, axes = style.panels(len(folds), 5, height, True, True)
    for ax, fold in zip(axes, folds, strict=True):
        marks.model_whiskers(ax, areas.loc[fold].reindex(models))
        marks.reference_line(ax, study.scores().at[(study.choice.model, "auc"), "estimate"])
        marks.label_rows(ax, [label(name) for name in models])
        ax.set_title(folded(fold, 16))
        ax.locator_params(axis="x", nbins=3)
    figure.supxlabel(f"AUC at the held-out {folded(Words(study).plain['site'])}")
    return figure


@optional
def gap_treatments(study: Study) -> Figure:
    areas, site = study.evidence.gap_treatments(), Words(study).plain["site"]
    folds = ["nested", *(study.evidence.largest_sites() if "site" in study.validations else [])]
    series = {TREATMENTS[it]: areas.loc[it].loc[folds] for it in areas.index.unique("treatment")}
    figure, ax = style.canvas(marks.rows_height(len(folds), 0.36) + 0.1)
    marks.grouped_whiskers(ax, series)
    marks.label_rows(ax, ["Nested validation", *(f"Held-out {site}: {it}" for it in folds[1:])], 36)
    ax.set_xlabel("AUC of ridge")
    marks.legend_above(figure, ax, 3)
    return figure
