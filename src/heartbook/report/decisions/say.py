"""Sentences about calibration, decisions and sample size, composed from the results."""

from IPython.display import Markdown

from heartbook.report.chapter import Words, optional
from heartbook.report.decisions.tables import per_hundred
from heartbook.report.names import spoken
from heartbook.report.text import capital, compact, count, fixed, interval, listing, percent, prose
from heartbook.study import Study
from heartbook.validation.calibration import Calibration


def calibration(study: Study) -> Markdown:
    found, name = study.evidence.calibration(), spoken(study.choice.model)
    said = (
        f"{capital(name)} predicts a mean risk of {percent(found.expected, 1)}, and"
        f" {percent(found.observed, 1)} are positive."
    )
    if found.withheld:
        return prose(f"{said} Its slope and curve are withheld: {found.withheld}.")
    if not study.choice.beats_chance:
        reading = "but risks that are not shown to beat chance have no slope worth reading"
    elif found.slope.high < 1:
        reading = "so its risks are too extreme"
    elif found.slope.low > 1:
        reading = "so its risks are too timid"
    else:
        reading = "which is compatible with the ideal of 1"
    return prose(f"{said} Its calibration slope is {interval(found.slope, 2)}, {reading}.")


def overconfident(study: Study) -> Markdown:
    names = [spoken(it) for it in study.models if study.evidence.calibration(it).slope.high < 1]
    if not names:
        return prose("No model’s slope lies clearly below 1.")
    if len(names) == len(study.models):
        return prose("Every model’s slope lies clearly below 1.")
    return prose(f"The slope lies clearly below 1 for {listing(names, 12)}.")


@optional
def calibration_by_site(study: Study) -> Markdown:
    found, site = _at_sites(study), Words(study).plain["site"]
    high = [name for name, it in found.items() if it.ratio.high < 1]
    low = [name for name, it in found.items() if it.ratio.low > 1]
    errors = [
        f"too {way} for {listing(names)}" for way, names in (("high", high), ("low", low)) if names
    ]
    if not errors:
        return prose(
            f"At every held-out {site}, the mean risk is compatible with what was observed."
        )
    return prose(f"Carried to a new {site}, the risks are on average {', and '.join(errors)}.")


@optional
def withheld(study: Study) -> Markdown:
    reasons: dict[str, list[str]] = {}
    for name, it in _at_sites(study).items():
        if it.withheld:
            reasons.setdefault(it.withheld, []).append(name)
    said = [
        f"The slope and the curve are withheld for {listing(names)}: {why}."
        for why, names in reasons.items()
    ]
    site = Words(study).plain["site"]
    return prose(
        " ".join(said) or f"Each {site} has enough of both outcomes for a slope and a curve."
    )


def _at_sites(study: Study) -> dict[str, Calibration]:
    found = study.evidence.calibration_by_set("site")
    return {Words(study).named_site(label): it for label, it in found.items()}


@optional
def intercept_updates(study: Study) -> Markdown:
    scores = study.evidence.intercept_updates().dropna().rename(Words(study).named_site)
    if scores.empty:
        return prose(
            f"No {Words(study).plain['site']} has the five cases of each outcome that this needs."
        )
    gains = scores["log_loss_before"] - scores["log_loss_after"]
    if gains.max() <= 0:
        return prose(
            "Here it lowers the log loss nowhere: the shift adds more noise than it removes."
        )
    best = scores.loc[gains.idxmax()]
    return prose(
        f"It lowers the log loss for {(gains > 0).sum()} of the {len(gains)}, most for {best.name},"
        f" from {fixed(best['log_loss_before'])} to {fixed(best['log_loss_after'])}."
    )


def threshold(study: Study) -> Markdown:
    cut, costs = study.threshold, study.settings.costs
    ratio = compact((1 - cut) / cut)
    if costs:
        return prose(
            f"The settings make a missed case {ratio} times as costly as a false alarm, which puts"
            f" the threshold at {percent(cut)}."
        )
    implied = (
        f"That amounts to saying that a missed case costs {ratio} times as much as a false alarm."
    )
    if study.settings.threshold:
        return prose(f"The settings put the threshold at {percent(cut)}. {implied}")
    return prose(
        "The settings state no costs, so the threshold is the share of positives in the training "
        f"data, {percent(cut)}: whoever has more than the average risk is flagged. {implied} "
        "If that is not so for you, state your own costs."
    )


def consequences(study: Study) -> Markdown:
    row = study.evidence.consequences().loc[study.threshold]
    found, missed, alarms = (
        per_hundred(study, row[it]) for it in ("found", "missed", "false_alarms")
    )
    return prose(
        f"Flagging every risk of {percent(study.threshold)} or more finds {found} cases in each 100"
        f" {Words(study).plain['rows']}, misses {missed}, and raises {alarms} false alarms."
    )


def net_benefit(study: Study) -> Markdown:
    curve, name = study.evidence.decision_curve() * 100, spoken(study.choice.model)
    here = curve.loc[study.threshold]
    said = (
        f"At the study’s threshold, {name} has a net benefit of {per_hundred(study, here['model'])}"
        f" per 100, against {per_hundred(study, here['all'])} for acting on all and 0 for acting on"
        " none."
    )
    # A lead smaller than this is within the noise of a few cases.
    margin = float(f"{2 * study.table.y.mean():.1g}")
    ahead = curve["model"] - curve[["all", "none"]].max(axis="columns") >= margin
    if not (ahead[study.threshold] and study.choice.beats_chance):
        return prose(f"{said} That is no real evidence that using the model helps.")
    stretch = (~ahead).cumsum()
    around = curve.index[ahead & (stretch == stretch[study.threshold])]
    return prose(
        f"{said} It leads both by at least {compact(margin)} per 100 at thresholds from "
        f"{percent(around[0])} to {percent(around[-1])}."
    )


@optional
def subgroups(study: Study) -> Markdown:
    scores = study.evidence.subgroups()
    named = {key[:2]: f"“{study.table.variables[key[0]].label}: {key[1]}”" for key in scores.index}
    recall = scores.xs("recall", level="metric")["estimate"].dropna()
    ratio = scores.xs("ratio", level="metric")
    said = (
        f"Recall runs from {percent(recall.min())} for {named[recall.idxmin()]} "
        f"to {percent(recall.max())} for {named[recall.idxmax()]}."
    )
    off = [named[key] for key in ratio.index[(ratio["low"] > 1) | (ratio["high"] < 1)]]
    level = (
        f"The mean risk is clearly off for {listing(off)}."
        if off
        else "In no subgroup is the mean risk clearly off."
    )
    return prose(f"{said} {level}")


def sample_size(study: Study) -> Markdown:
    size = study.evidence.sample_size()
    shrinkage, optimism, risk = map(count, size.required.values())
    basis = (
        "a cautious default, since ridge’s risks are not shown to beat the prevalence"
        if size.assumed
        else "as ridge achieves on held-out data"
    )
    units = (
        Words(study).plain["rows"]
        if study.table.sample.groups is None
        else "independent groups of rows"
    )
    return prose(
        f"With {count(size.parameters, 'parameter')} and a Cox–Snell R² of"
        f" {compact(size.r_squared, 2)} ({basis}), the three criteria ask for {shrinkage},"
        f" {optimism} and {risk}. The table has {count(size.have)} {units}, which is"
        f" {'enough' if size.have >= size.needed else 'too few'}, and"
        f" {compact(size.cases / size.parameters, 2)} of the rarer outcome for each parameter."
    )


def learning_curve(study: Study) -> Markdown:
    curve = study.evidence.learning_curve()
    if len(curve) < 2:
        return prose(
            "The rarer outcome is too scarce to train on any smaller part, so the curve has one"
            " point."
        )
    full = curve.iloc[-1]
    half = curve.loc[(curve["size"].iloc[:-1] - full["size"] / 2).abs().idxmin()]
    return prose(
        f"With a training set of {count(half['size'])} the AUC is {fixed(half['estimate'])}, and "
        f"with the full {count(full['size'])} it is {fixed(full['estimate'])}."
    )
