"""The sentences of “How models are judged” that depend on the settings or the table."""

from dataclasses import replace

from IPython.display import Markdown

from heartbook.data.cells import MAX_LEVELS, MIN_LEVEL_ROWS
from heartbook.models import recipe
from heartbook.models.catalogue import REFERENCE, lookup
from heartbook.models.training import MOSTLY_ALONE
from heartbook.report.chapter import Words
from heartbook.report.names import spoken
from heartbook.report.text import capital, compact, count, fixed, interval, listing, percent, prose
from heartbook.study import Study
from heartbook.validation.nested import MANY_CASES

FEW_CASES = 10


def repeats(study: Study) -> Markdown:
    effort = study.recipe.effort
    return prose(
        f"This study has {count(effort.repeats, 'repeat')} of {effort.outer_folds} folds, which "
        f"gives each model {len(study.splits())} scores."
    )


def fold_sizes(study: Study) -> Markdown:
    """A warning if a test fold holds few of the rarer outcome."""
    y = study.table.y
    fewest = min((y[it.test] == outcome).sum() for it in study.splits() for outcome in (0, 1))
    if fewest >= FEW_CASES:
        return prose(f"Every test fold holds at least {fewest:,} of each outcome.")
    return prose(
        f"A test fold holds as few as {fewest} of the rarer outcome, so its scores are erratic and "
        "the intervals are rough."
    )


def grouping(study: Study) -> Markdown:
    table = study.table
    if table.sample.groups is None:
        return prose(
            "In this table no identifier repeats and no rows look like copies, so rows are not "
            "grouped: each is dealt on its own."
        )
    ties = [f"share a value of “{name}”" for name in table.people.ties]
    ties += [] if table.repeats.codes is None else ["are copies of each other"]
    return prose(
        f"In this table rows are grouped when they {' or '.join(ties)}, which makes "
        f"{table.sample.size:,} groups of the {len(table.y):,} rows. Whole groups are sorted by "
        "outcome and rough size and then dealt, in the outer and the inner folds alike, so the "
        "folds match only roughly in size and prevalence."
    )


def gaps(study: Study) -> Markdown:
    if not study.table.X.isna().any(axis=None):
        return prose("This table has no gaps, so the step matters only when new rows are scored.")
    if study.recipe.missing == "impute":
        return prose(
            "This study does no more than that: no model is told which values were filled in."
        )
    native, binned = (
        listing(spoken(it) for it in study.models if study.model(it).encoding == encoding)
        for encoding in ("native", "bins")
    )
    said = (
        "This study also tells the models where the gaps were, by a 0/1 column for each "
        "predictor that has any."
    )
    if native:
        said += f" For {native}, a number keeps its gaps, and the trees learn where to send them."
    if binned:
        said += f" For {binned}, a gap is one more value of the predictor."
    return prose(said)


def pooling() -> Markdown:
    return prose(
        f"Levels with fewer than {MIN_LEVEL_ROWS} training rows, and all beyond the {MAX_LEVELS} "
        "most common, are pooled into one if there are two or more of them."
    )


def forest_tuning(study: Study) -> Markdown:
    """The exception to the inner folds, if this study makes it."""
    bagged = listing(spoken(it) for it in study.models if study.model(it).out_of_bag)
    if not bagged:
        return prose("Every model is tuned in this way.")
    if study.table.sample.alone.mean() >= MOSTLY_ALONE:
        return prose(
            f"{capital(bagged)} needs no inner folds: each of its trees leaves some training rows "
            "unused, and those “out-of-bag” rows score its candidates."
        )
    return prose(
        f"{capital(bagged)} could be tuned on the rows that each tree leaves unused, but those "
        "have group mates among the used ones, so here it takes inner folds like the others."
    )


def threshold(study: Study) -> Markdown:
    """The threshold in use, and where it comes from."""
    settings, value = study.settings, percent(study.threshold)
    if costs := settings.costs:
        return prose(
            f"This study puts the cost of a missed case at {compact(costs.missed_case)} and that "
            f"of a false alarm at {compact(costs.false_alarm)}, so its threshold is {value}."
        )
    if settings.threshold:
        ratio = compact((1 - settings.threshold) / settings.threshold)
        return prose(
            f"This study states a threshold of {value}, which amounts to saying that a missed case "
            f"costs {ratio} times as much as a false alarm."
        )
    return prose(
        "This study states no costs, so the threshold is the prevalence of each training part, "
        f"about {value}: any {Words(study).plain['row']} at or above the average risk is flagged. "
        "That weighs recall and specificity equally. It is a convention, and real costs in "
        "study.yml should replace it before anyone acts on the flags."
    )


def widening(study: Study) -> Markdown:
    """Which form of the rule this table gets."""
    halved = min(study.table.sample.cases) >= MANY_CASES
    return prose(
        f"With {MANY_CASES} or more of each outcome, as this table {'has' if halved else 'has not'}"
        ", the fits vary less, and the second term is halved for a single model’s score."
    )


def example(study: Study) -> Markdown:
    """The reference model's AUC, fold by fold and in sum."""
    areas = study.fold_scores.loc[REFERENCE, "auc"]
    return prose(
        f"The AUC of {spoken(REFERENCE)}, for example, runs from {fixed(areas.min())} to "
        f"{fixed(areas.max())} over the test folds, and is reported as "
        f"{interval(study.scores().loc[REFERENCE, 'auc'])}."
    )


def effort_rule() -> Markdown:
    full, reduced = (recipe.effort_for(1, 1, it) for it in ("full", "reduced"))
    widest = recipe.effort_for(1, recipe.TUNING_CELLS, "reduced")
    return prose(
        f"A table of at most {recipe.FULL_ROWS:,} rows and {recipe.FULL_CELLS:,} cells (rows times "
        f"predictors) gets full effort: {full.repeats} repeats of {full.outer_folds} outer folds, "
        f"with {full.inner_folds} inner folds. Any other gets reduced effort: "
        f"{count(reduced.repeats, 'repeat')}, {reduced.inner_folds} inner folds, and tuning on a "
        f"stratified sample of at most {recipe.TUNING_ROWS:,} rows or {recipe.TUNING_CELLS:,} "
        f"cells. That sample is enlarged if need be to {widest.tuning_rows:,} rows, and to hold "
        f"{recipe.TUNING_CASES} of the rarer outcome."
    )


def effort(study: Study) -> Markdown:
    """Which effort this study got, and why."""
    table, given = study.table, study.recipe.effort
    kind = "reduced" if given.reduced else "full"
    if study.settings.effort == "auto":
        said = (
            f"With {len(table.y):,} rows and {table.X.size:,} cells, this table gets {kind} effort."
        )
    else:
        said = f"This study’s settings override the rule and ask for {kind} effort."
    at_full_effort = replace(study.recipe, effort=recipe.Effort())
    full = {it: lookup(it).under(at_full_effort) for it in study.models}
    if lighter := [spoken(it) for it in study.models if study.model(it) != full[it]]:
        said += f" That also lightens the search or the fit of {listing(lighter)}."
    return prose(said)
