"""Figures of odds ratios, importances and SHAP values."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from heartbook.data.cells import common_levels
from heartbook.models.catalogue import label
from heartbook.report import marks, style
from heartbook.report.chapter import Words
from heartbook.report.explanation.selection import (
    MOST_VARIABLES,
    contrast,
    explained_models,
    shown_terms,
)
from heartbook.report.names import value_label
from heartbook.report.text import folded, percent
from heartbook.study import Study

_LOW_TO_HIGH = LinearSegmentedColormap.from_list("low to high", [style.NEGATIVE, "#6B2A00"])
_CASE_VARIABLES = 7


def odds_ratios(study: Study) -> Figure:
    ratios, places = study.explain.odds_ratios(), shown_terms(study)
    titles = {
        "main": "Adjusted for the other predictors",
        "site": f"And for the {Words(study).plain['site']}",
    }
    series = {
        title: ratios.analyses[it].iloc[places]
        for it, title in titles.items()
        if it in ratios.analyses
    }
    figure, ax = style.canvas(marks.rows_height(len(places), 0.24))
    marks.grouped_whiskers(ax, series)
    limits = pd.concat(series)[["low", "high"]].stack().dropna().clip(1e-4, 1e4)
    low, high = min([*limits, 0.8]) / 1.15, max([*limits, 1.25]) * 1.15
    ax.set(xlim=(low, high), xlabel="Odds ratio (log scale)")
    marks.log_axis(ax, fine=high / low < 300)
    marks.reference_line(ax, 1)
    marks.label_rows(ax, [contrast(study, ratios.terms[it]) for it in places], 46)
    marks.legend_above(figure, ax)
    return figure


def permutation(study: Study) -> Figure:
    models, names = explained_models(study), study.explain.permutation().index[:MOST_VARIABLES]
    series = {label(it): study.explain.permutation(it).loc[names] for it in models}
    figure, ax = style.canvas(marks.rows_height(len(names), 0.2) + 0.1)
    marks.grouped_whiskers(ax, series, [marks.look(it) for it in models])
    marks.reference_line(ax, 0)
    marks.label_rows(ax, [study.table.variables[it].label for it in names])
    ax.set_xlabel("Rise in held-out log loss when shuffled")
    marks.legend_above(figure, ax)
    return figure


def shap_summary(study: Study) -> Figure:
    models, names = explained_models(study), study.explain.shap().importance.index[:MOST_VARIABLES]
    figure, axes = style.panels(
        len(models), height=marks.rows_height(len(names), 0.23), sharey=True
    )
    for ax, model in zip(axes, models, strict=True):
        found = study.explain.shap(model)
        for row, name in enumerate(names):
            _swarm(ax, found.values[name].to_numpy(), found.rows[name], row)
        marks.reference_line(ax, 0)
        marks.label_rows(ax, [study.table.variables[it].label for it in names], 24)
        ax.set(title=label(model), xlabel=f"SHAP value ({found.scale})")
    return figure


def _swarm(ax: Axes, contributions: np.ndarray, values: pd.Series, row: int) -> None:
    """Dots in five shades, because a few large groups make a much lighter file than a scatter."""
    heights = row + np.random.default_rng(row).uniform(-0.28, 0.28, len(values))
    fifths = (
        pd.Series(np.nan, values.index)
        if values.dtype == "category"
        else np.ceil(5 * values.rank(pct=True))
    )
    for fifth, rows in fifths.fillna(0).groupby(fifths.fillna(0)).indices.items():
        colour = _LOW_TO_HIGH((fifth - 1) / 4) if fifth else style.GREY
        ax.plot(
            contributions[rows],
            heights[rows],
            "o" if fifth else "x",
            color=colour,
            markersize=2,
            markeredgewidth=0.35 * (not fifth),
        )


def shap_dependence(study: Study) -> Figure:
    models = explained_models(study)
    first = study.explain.shap()
    names = first.importance.index[:6]
    # Contributions on different scales cannot share an axis.
    models = [it for it in models if study.explain.shap(it).scale == first.scale]
    figure, axes = style.panels(len(names), height=2.1, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        for place, model in reversed(list(enumerate(models))):
            found, look = study.explain.shap(model), marks.look(model)
            at = _positions(ax, study, name, found.rows[name], place - (len(models) - 1) / 2)
            ax.plot(
                at,
                found.values[name],
                color=look["color"],
                marker=look["marker"],
                linestyle="",
                markersize=2.2,
                markeredgewidth=0,
                alpha=0.7,
                label=label(model),
            )
        ax.axhline(0, color=style.GREY, linewidth=0.6)
        ax.set_xlabel(folded(study.table.variables[name].title, 30))
    figure.supylabel(f"SHAP value ({first.scale})")
    marks.legend_above(figure, axes[0])
    for handle in figure.legends[0].get_lines():
        handle.set(markersize=5, alpha=1)
    return figure


def _positions(ax: Axes, study: Study, name: str, values: pd.Series, side: float) -> np.ndarray:
    """Where to draw each value: a number where it is, a level above its tick, a gap nowhere."""
    if values.dtype != "category":
        ax.locator_params(axis="x", nbins=4)
        return values.to_numpy()
    alone, _ = common_levels(study.table.X[name])
    own = sorted(study.table.X[name].value_counts()[alone].nlargest(5).index, key=alone.index)
    ticks = [folded(study.table.variables[name].levels[it], 16, 1) for it in own]
    others = len(own) < len(study.table.variables[name].levels)
    tilt = (
        {"rotation": 25, "ha": "right", "rotation_mode": "anchor"}
        if sum(map(len, ticks)) > 22
        else {}
    )
    ax.set_xticks(range(len(own) + others), ticks + ["Others"] * others)
    for tick in ax.get_xticklabels():
        tick.set(**tilt)
    place = pd.Index(own).get_indexer(values.astype(object))
    at = np.where(values.isna(), np.nan, np.where(place < 0, len(own), place))
    return at + 0.35 * side + np.random.default_rng(0).uniform(-0.12, 0.12, len(at))


def shap_cases(study: Study) -> Figure:
    found = study.explain.shap()
    cases = [found.cases.index[0], found.cases.index[-1]]
    names = list(found.importance.index[:_CASE_VARIABLES])
    rest = len(found.importance) - len(names)
    figure, axes = style.panels(
        2, height=marks.rows_height(len(names) + bool(rest), 0.27), sharex=True
    )
    for ax, case in zip(axes, cases, strict=True):
        pushes = found.case_values.loc[case]
        pairs = [
            (
                study.table.variables[it].label,
                value_label(study.table, it, found.cases.at[case, it]),
            )
            for it in names
        ]
        labels = ["\n".join(folded(it, 22, 1) for it in pair) for pair in pairs]
        sizes = [*pushes[names], *[pushes.drop(names).sum()] * bool(rest)]
        colours = [style.POSITIVE if it > 0 else style.NEGATIVE for it in sizes]
        ax.barh(range(len(sizes)), sizes, height=0.6, color=colours)
        marks.label_rows(ax, [""] * len(sizes))
        ax.set_yticklabels(labels + [f"{rest} more"] * bool(rest), fontsize=7)
        marks.reference_line(ax, 0)
        ax.set(
            title=f"{case}: {percent(found.case_risks[case])}", xlabel=f"SHAP value ({found.scale})"
        )
    return figure
