"""The findings in a few sentences, for the first page and the last."""

from IPython.display import Markdown

from heartbook.models.catalogue import BASELINE, REFERENCE
from heartbook.report.chapter import Words
from heartbook.report.comparison import say as comparison
from heartbook.report.decisions import say as decisions
from heartbook.report.names import spoken
from heartbook.report.text import capital, count, escape, fixed, interval, percent, prose
from heartbook.study import Study

_MOST_WORRIES = 5


def leak_warning(study: Study) -> Markdown | None:
    leaks = [f"- {escape(it.text)}" for it in study.concerns if it.topic == "leak"]
    if not leaks:
        return None
    more = [f"- And {len(leaks) - 3} more; see @sec-table."] * (len(leaks) > 3)
    lines = [
        "::: {.callout-important}",
        "## The outcome may have leaked into the predictors",
        *leaks[:3],
        *more,
        ":::",
    ]
    return Markdown("\n\n".join(lines))


def subject(study: Study) -> Markdown:
    table, words = study.table, Words(study).plain
    where = (
        ""
        if table.site is None
        else f" from {count(table.site.nunique(), words['site'], words['sites'])}"
    )
    return prose(
        f"The table holds {count(len(table.y))} {words['rows']}{where} and"
        f" {count(len(table.variables), 'predictor')}. The outcome to predict,"
        f" “{words['positive']}”, occurs in {count(table.y.sum())} of them"
        f" ({percent(table.y.mean())})."
    )


def how_well(study: Study) -> Markdown:
    name = study.choice.model
    area = study.scores().loc[name, "auc"]
    figure = (
        f"{fixed(area['estimate'], 2)} (95\u00a0% interval {fixed(area['low'], 2)} to"
        f" {fixed(area['high'], 2)})"
    )
    if not study.choice.beats_chance:
        return prose(
            f"The chosen model is not shown to beat chance. {capital(spoken(name))} has an AUC of"
            f" {figure}, where a coin has 0.5. Do not act on these predictions."
        )
    said = prose(
        f"On {Words(study).plain['rows']} that it never saw, the chosen model, {spoken(name)}, has"
        f" an AUC of {figure}. That is, it gives the higher risk to the positive one in"
        f" {percent(area['estimate'], 0)} of pairs of a positive and a negative, where a coin would"
        " manage half."
    )
    if not study.choice.beats_prevalence:
        caveat = "Its risks, though, are not shown to be better than giving everyone the same one."
        said = _joined(said, prose(caveat))
    return _joined(said, decisions.consequences(study))


def in_short(study: Study) -> Markdown:
    name, scores = study.choice.model, study.scores()
    if not study.choice.beats_chance:
        return how_well(study)
    area, loss = (interval(scores.loc[name, it]) for it in ("auc", "log_loss"))
    return prose(
        f"The chosen model is {spoken(name)}. In nested validation it has an AUC of {area} and a"
        f" log loss of {loss}, against {fixed(scores.at[(BASELINE, 'log_loss'), 'estimate'])} for"
        " knowing nothing."
    )


def which_model(study: Study) -> Markdown:
    made = study.choice
    if not made.beats_chance:
        return prose(f"None is shown to be of use. The report follows {spoken(made.model)}.")
    if made.model == REFERENCE:
        why = (
            "Ridge regression, a weighted sum of the predictors. No other model gains enough"
            " on this simple default to replace it."
        )
    else:
        why = (
            f"{capital(spoken(made.model))}. Its gain on ridge regression, the simple default, is"
            " large enough to make it the best bet."
        )
    return _joined(prose(why), comparison.verdict(study))


def worries(study: Study) -> Markdown:
    """A list: what the audit found serious, then what validation found or could not test."""
    serious = [it.text for it in study.concerns if it.serious and it.topic != "leak"]
    items = [escape(it) for it in serious[:_MOST_WORRIES]]
    if len(serious) > _MOST_WORRIES:
        items.append(f"The audit has {len(serious) - _MOST_WORRIES} more warnings (@sec-table).")
    if any(it.topic == "leak" for it in study.concerns):
        items.insert(
            0, "The possible leak, named at the top of this report, comes before all else."
        )
    elif study.choice.beats_chance and not study.settings.data.prepare:
        leader = study.table.variables[study.explain.permutation().index[0]].label
        items.append(
            escape(
                f"The audit catches only blatant leaks. Make sure that “{leader}” is known before"
                " the outcome is."
            )
        )
    size = study.evidence.sample_size()
    if size.have < size.needed and not size.assumed:
        items.append(
            escape(
                f"A stable model of this size needs about {count(size.needed)} independent rows,"
                f" and the table has {count(size.have)}."
            )
        )
    if "site" in study.validations:
        items.append(_joined(comparison.sites(study), decisions.calibration_by_site(study)).data)
    if "external" in study.validations:
        items.append(comparison.external(study).data)
    else:
        items.append(
            "The models have not been tested on a second table, collected independently of this"
            " one."
        )
    return Markdown("\n".join(f"- {item}" for item in items))


def _joined(*sentences: Markdown) -> Markdown:
    return Markdown(" ".join(it.data for it in sentences))
