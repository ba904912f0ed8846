"""Sentences about which model wins, composed from the results."""

from IPython.display import Markdown

from heartbook.models.catalogue import BASELINE, REFERENCE
from heartbook.report.chapter import Words, optional
from heartbook.report.names import quoted, spoken
from heartbook.report.text import capital, count, fixed, interval, listing, prose
from heartbook.study import Study
from heartbook.validation.intervals import LEVEL
from heartbook.validation.splits import MAX_SITES


def chosen(study: Study) -> Markdown:
    return prose(spoken(study.choice.model))


def spread(study: Study) -> Markdown:
    board = study.leaderboard().drop(BASELINE).dropna(how="all")
    first, last = board.index[[0, -1]]
    low, high = study.scores().loc[(first, "log_loss"), ["low", "high"]]
    inside = int((board["log_loss"] <= high).sum()) - 1
    return prose(
        f"{capital(spoken(first))} has the lowest log loss, {fixed(board.at[first, 'log_loss'])}, "
        f"and {spoken(last)} the highest, {fixed(board.at[last, 'log_loss'])}. The leader’s own "
        f"interval, {fixed(low)} to {fixed(high)}, holds the score of "
        f"{inside or 'none'} of the other {len(board) - 1} models."
    )


def against_chance(study: Study) -> Markdown:
    gains, name = study.differences(against=BASELINE), study.choice.model
    winners = gains.index[gains["high"] < 0]
    gain = gains.loc[name]
    difference = interval([-gain["estimate"], -gain["high"], -gain["low"]])
    if len(winners) == 0:
        return prose(
            "No model is shown to have a lower log loss than that of giving everyone the same "
            "risk, so the order above may be noise."
        )
    some = (
        "Every model beats"
        if len(winners) == len(gains)
        else f"Of the {len(gains)} models, {len(winners)} beat{'s' * (len(winners) == 1)}"
    )
    return prose(
        f"{some} “Prevalence only”: the interval of the gain lies wholly "
        f"above zero. {capital(spoken(name))} lowers the log loss by {difference}."
    )


def verdict(study: Study) -> Markdown:
    """Who is better or worse than ridge, by the adjusted tests alone."""
    tests = study.differences()
    clear = tests[tests["p_holm"] < LEVEL]
    better, worse = (
        [spoken(it) for it in clear.index[sign * clear["estimate"] > 0]] for sign in (-1, 1)
    )

    def clause(names: list[str], word: str) -> str:
        if not names:
            return f"no model is shown to be {word}"
        return f"{listing(names, 12)} {'are' if len(names) > 1 else 'is'} {word}"

    opening = "Allowing for the number of comparisons"
    if not better and not worse:
        return prose(f"{opening}, no model is shown to be better or worse than ridge.")
    return prose(f"{opening}, {clause(better, 'better than ridge')}; {clause(worse, 'worse')}.")


def choice(study: Study) -> Markdown:
    made = study.choice
    rival = spoken(made.challenger or REFERENCE)
    if made.gain <= 0:
        return prose(
            f"No model has a lower log loss than ridge; {rival} comes nearest. Ridge stays."
        )
    figures = (
        f"Its log loss is lower than ridge’s by {fixed(made.gain, 4)}, and the standard error of"
        f" that difference is {fixed(made.se, 4)}."
    )
    if made.model == REFERENCE:
        outcome = "The gain is within one standard error, so ridge stays."
    else:
        outcome = f"The gain is larger than one standard error, so {rival} is chosen."
        if study.differences().at[made.model, "p_holm"] >= LEVEL:
            outcome += " That makes it the best bet; it is not shown to be better."
    return prose(f"The best challenger is {rival}. {figures} {outcome}")


@optional
def sites(study: Study) -> Markdown:
    name, words = study.choice.model, Words(study).plain
    every = study.scores("site").xs((name, "auc"), level=["model", "metric"])["estimate"]
    every = every.rename(Words(study).named_site)
    areas, said = every.dropna(), []
    if len(areas) > 1:
        said.append(
            f"At a {words['site']} that it has not seen, the AUC of {spoken(name)} runs from "
            f"{fixed(areas.min(), 2)} ({areas.idxmin()}) to {fixed(areas.max(), 2)} "
            f"({areas.idxmax()}), against {fixed(study.leaderboard().at[name, 'auc'], 2)} when the "
            f"{words['sites']} are mixed."
        )
        if len(every) > MAX_SITES and len(areas) >= 3:
            found = study.evidence.across_sites()
            said.append(
                f"Small {words['sites']} scatter by chance, so read the random-effects mean over "
                f"all {count(found.sites)}, {interval(found.mean, 2)}. At another, expect "
                f"{fixed(found.expected[0], 2)} to {fixed(found.expected[1], 2)}."
            )
    elif len(areas):
        said.append(
            f"Held out, {areas.index[0]} gives {spoken(name)} an AUC of {fixed(areas.iloc[0], 2)}."
        )
    if single := list(every.index[every.isna()]):
        said.append(f"There is no AUC for {listing(single)}, where only one outcome occurs.")
    return prose(" ".join(said))


@optional
def site_design(study: Study) -> Markdown:
    words, held = Words(study).plain, study.predictions(BASELINE, "site")
    names = list(study.sites.cat.categories)
    said = (
        f"Knowing nothing but the {words['site']} gives a nested AUC of"
        f" {fixed(study.evidence.site_alone(), 2)}."
    )
    if len(names) > MAX_SITES:
        said += (
            f" There are {count(len(names))} {words['sites']}, so they are held out in five groups"
            f" and then scored one by one. Figures and tables show the {MAX_SITES} largest, and"
            " results/scores.csv has all."
        )
    if skipped := [Words(study).named_site(name) for name in names if name not in held]:
        said += (
            f" Without {listing(skipped, last='or')} too few cases remain to train on, so that test"
            " is left out."
        )
    return prose(said)


@optional
def external(study: Study) -> Markdown:
    name, rows = study.choice.model, count(len(study.external.sample))
    there, here = (interval(study.scores(it).loc[name, "auc"]) for it in ("external", "nested"))
    if study.external.sample.y.std() == 0:
        return prose(f"The second table has {rows} rows but only one outcome, so it gives no AUC.")
    return prose(
        f"On the {rows} rows of the second table, {spoken(name)} has an AUC of {there}, "
        f"against {here} in nested validation."
    )


@optional
def gap_treatments(study: Study) -> Markdown:
    areas, table = study.evidence.gap_treatments()["estimate"].unstack(0), study.table
    nested, sites = areas.loc["nested"], areas.drop("nested").dropna()
    said = [
        f"In nested validation, ridge scores {fixed(nested['impute'])} with the gaps filled in and"
        f" {fixed(nested['indicate'])} when they are also marked."
    ]
    if len(sites):
        change = (sites["indicate"] - sites["impute"]).mean()
        said.append(
            f"Within held-out {Words(study).plain['sites']}, marking them changes the AUC by"
            f" {fixed(change)} on average."
        )
    if "drop" in nested:
        patchy = quoted(table, study.evidence.patchy())
        said.append(f"Without {patchy} the nested AUC is {fixed(nested['drop'])}.")
    used = {"impute": "fills them in", "indicate": "fills them in and marks them"}
    return prose(" ".join([*said, f"Everywhere else, this study {used[study.settings.missing]}."]))
