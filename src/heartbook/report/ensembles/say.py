"""The sentences of the chapter on ensembles that depend on the results."""

from collections.abc import Sequence

from IPython.display import Markdown

from heartbook.models.catalogue import lookup
from heartbook.report.ensembles.figures import chosen_rounds
from heartbook.report.names import spoken
from heartbook.report.text import capital, count, fixed, listing, prose
from heartbook.report.trees.importance import NOTHING
from heartbook.study import Study


def forest_tuning(study: Study) -> Markdown:
    fit = study.fit("forest")
    tried = count(len(fit.candidates), "candidate")
    if fit.tuned_by == "out-of-bag rows":
        return prose(f"Our search scores its {tried} in this way.")
    return prose(
        "In this table some rows belong together, and a row is not truly unseen while another of "
        f"its group is in the bag. So the search scores its {tried} on inner folds, and the "
        "out-of-bag scores below use one row from each group."
    )


def out_of_bag(study: Study) -> Markdown:
    """The out-of-bag score of a quarter of the trees and of all, beside the nested score."""
    curve = study.explain.forest_growth()
    early, last = curve.iloc[len(curve) // 4 - 1], curve.iloc[-1]
    nested = study.leaderboard().loc["forest"]
    return prose(
        f"The out-of-bag AUC is {fixed(early['auc'])} after {count(early.name)} trees and "
        f"{fixed(last['auc'])} after {count(last.name)}, when the log loss is "
        f"{fixed(last['log_loss'])}. Nested validation gives {fixed(nested['auc'])} and "
        f"{fixed(nested['log_loss'])}."
    )


def implementation(study: Study) -> Markdown:
    """Which of scikit-learn's two kinds of boosting the study uses."""
    if study.model("boosting").estimator == lookup("boosting").estimator:
        return prose(
            "The model that we call gradient boosting is scikit-learn’s version of this recipe, "
            "which tries every cut of the terms that it is offered."
        )
    return prose(
        "Because this study runs at reduced effort, the model that we call gradient boosting is "
        "scikit-learn’s histogram version, which finds its splits as the two libraries below do. "
        "It keeps no account of their gains, and so has no impurity importance."
    )


def rounds(study: Study, models: Sequence[str]) -> Markdown:
    """The chosen numbers of rounds, and any that is the most on offer."""
    chosen = {name: chosen_rounds(study, name) for name in models}
    text = listing(f"{count(number)} for {spoken(name)}" for name, number in chosen.items())
    text = f"The chosen numbers of rounds are {text}."
    capped = [it for it in models if chosen[it] == max([*study.model(it).space.values()][-1])]
    if capped:
        text += (
            f" For {listing(map(spoken, capped))} that is the most on offer, and more might help."
        )
    return prose(text)


def overrun(study: Study, model: str) -> Markdown:
    """What the rounds after the best one do."""
    curve = study.explain.staged_curve(model)
    best, last = curve.loc[curve["validation"].idxmin()], curve.iloc[-1]
    if last["validation"] - best["validation"] < 0.001:
        return prose(
            f"The validation loss of {spoken(model)} has not turned upwards "
            f"by round {count(last['rounds'])}."
        )
    return prose(
        f"{capital(spoken(model))}, left to run to round {count(last['rounds'])}, brings its "
        f"training loss to {fixed(last['train'])} while its validation loss climbs back from "
        f"{fixed(best['validation'])} to {fixed(last['validation'])}."
    )


def gaps(study: Study) -> Markdown:
    """What LightGBM and XGBoost do with this table's missing numbers."""
    if not any(study.table.X[it.name].hasnans for it in study.table.numbers):
        return prose("No number is missing from this table, so that ability goes unused.")
    if study.recipe.missing == "indicate":
        return prose("This study uses that ability, and hands them its missing numbers unfilled.")
    return prose(
        "This study fills the gaps first, as for every model, so that ability goes unused."
    )


def leaders(study: Study, models: Sequence[str]) -> Markdown:
    """The variable whose shuffling hurts each model most, where that is more than chance."""
    led: dict[str, list[str]] = {}
    for name in models:
        rises = study.explain.permutation(name)
        if rises["low"].iloc[0] > NOTHING:
            led.setdefault(study.table.variables[rises.index[0]].label, []).append(spoken(name))
    if not led:
        return prose("Even for each ensemble’s leading predictor, the interval includes zero.")
    if [len(names) for names in led.values()] == [len(models)]:
        return prose(f"Every ensemble loses most when {next(iter(led))} is shuffled.")
    parts = (f"{variable} for {listing(names)}" for variable, names in led.items())
    return prose(f"The costliest predictor to shuffle is {'; and '.join(parts)}.")
