"""Figures of calibration, net benefit and learning."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from heartbook.models.catalogue import REFERENCE, family, label
from heartbook.report import marks, style
from heartbook.report.chapter import Words, optional
from heartbook.report.text import folded
from heartbook.study import Study
from heartbook.validation.calibration import Calibration


def calibration(study: Study) -> Figure:
    found = study.evidence.calibration()
    figure, (curve, spread) = style.panels(2, height=2.7)
    _draw_curve(curve, found, study.choice.model)
    curve.set(title="Calibration", xlabel="Predicted risk", ylabel="Observed share")
    bins, outcomes = found.spread, study.table.target.labels
    edges = [*bins["low"], bins["high"].iloc[-1]]
    shares = bins[["negative", "positive"]] / bins[["negative", "positive"]].sum()
    spread.stairs(shares["negative"], edges, fill=True, color=style.NEGATIVE, label=outcomes[0])
    spread.stairs(shares["positive"], edges, color=style.POSITIVE, linewidth=1.4, label=outcomes[1])
    spread.axvline(
        study.threshold, color=style.INK, linewidth=0.7, linestyle="--", label="Threshold"
    )
    spread.set(title="Spread of the risks", xlabel="Predicted risk", ylabel="Share of each outcome")
    marks.percent_axis(spread)
    marks.percent_axis(spread, "y")
    marks.legend_above(figure, spread, 3)
    return figure


@optional
def calibration_by_site(study: Study) -> Figure:
    every = study.evidence.calibration_by_set("site")
    found = {site: every[site] for site in study.evidence.largest_sites()}
    figure, axes = style.panels(len(found), 5, height=2.0, sharex=True, sharey=True)
    top = max(_top(it) for it in found.values())
    for ax, (site, it) in zip(axes, found.items(), strict=True):
        _draw_curve(ax, it, study.choice.model, top)
        ax.set_title(folded(site, 18))
        ax.locator_params(nbins=3)
    figure.supxlabel("Predicted risk")
    figure.supylabel("Observed share")
    return figure


def _top(found: Calibration) -> float:
    highest = 0 if found.curve is None else found.curve[["risk", "observed"]].to_numpy().max()
    return min(1.0, 1.15 * max(highest, found.observed, found.expected))


def _draw_curve(ax: Axes, found: Calibration, model: str, top: float | None = None) -> None:
    top, colour = top or _top(found), marks.look(model)["color"]
    ax.plot([0, top], [0, top], color=style.GREY, linewidth=0.7, linestyle="--")
    if (curve := found.curve) is not None:
        ax.fill_between(
            curve["risk"], curve["low"], curve["high"], color=colour, alpha=0.2, linewidth=0
        )
        ax.plot(curve["risk"], curve["observed"], color=colour)
    ax.plot(found.expected, found.observed, "D", color=style.INK, clip_on=False)
    ax.set(xlim=(0, top), ylim=(0, top))
    marks.percent_axis(ax)
    marks.percent_axis(ax, "y")


def decision_curve(study: Study) -> Figure:
    figure, ax = style.canvas(2.8)
    for name in dict.fromkeys(
        [study.choice.model, REFERENCE, study.explain.best_ensemble, *family("tree")]
    ):
        curve = study.evidence.decision_curve(name) * 100
        ax.plot(curve["model"], label=label(name), **marks.line(name))
    ax.plot(curve["all"], color=style.GREY, linewidth=2.5, alpha=0.5, label="Act on all")
    ax.plot(curve["none"], color=style.INK, linewidth=0.6, label="Act on none")
    ax.axvline(study.threshold, color=style.INK, linewidth=0.7, linestyle="--")
    most = 100 * study.table.y.mean()
    rows = folded(Words(study).plain["rows"])
    ax.set(
        xlabel="Threshold", ylabel=f"Net benefit per 100 {rows}", ylim=(-0.12 * most, 1.05 * most)
    )
    ax.set_xlim(0, curve.index[-1])
    marks.percent_axis(ax)
    ax.legend(loc="upper right", ncols=2)
    return figure


def learning_curve(study: Study) -> Figure:
    curve, colour = study.evidence.learning_curve(), marks.look(REFERENCE)["color"]
    figure, ax = style.canvas(2.1, style.WIDTH * 0.75)
    ax.vlines(curve["size"], curve["low"], curve["high"], color=colour, linewidth=0.8)
    ax.plot(curve["size"], curve["estimate"], **marks.look(REFERENCE))
    ax.set(xlabel="Size of the training set", ylabel="Held-out AUC of ridge", xlim=(0, None))
    ax.grid(axis="y")
    return figure
