"""Sentences about what drives the predictions, composed from the results."""

from IPython.display import Markdown

from heartbook.report.chapter import Words
from heartbook.report.explanation.selection import (
    MOST_VARIABLES,
    contrast,
    explained_models,
    shown_terms,
)
from heartbook.report.explanation.tables import odds_ratio, worked_case
from heartbook.report.names import quoted, spoken
from heartbook.report.text import capital, count, fixed, percent, prose
from heartbook.study import Study


def basis(study: Study) -> Markdown:
    """What the odds ratios rest on."""
    ratios, rows, said = study.explain.odds_ratios(), Words(study).plain["rows"], []
    if ratios.rows < len(study.table.y):
        said.append(f"The ratios come from a sample of {count(ratios.rows)} {rows}.")
    if ratios.imputations:
        said.append(
            f"Only {count(ratios.complete_rows)} of the {count(ratios.rows)} {rows} have no gap, so"
            f" the main analysis uses multiple imputation: it fills the gaps {ratios.imputations}"
            f" times over with values borrowed from similar {rows}, fits the model each time, and"
            " widens the intervals by how much the fits disagree (Rubin’s rules)."
        )
    else:
        said.append("No value is missing, so nothing is imputed.")
    if study.table.sample.groups is not None:
        said.append("The intervals allow for rows that belong together.")
    if (shown := len(shown_terms(study))) < len(ratios.terms):
        said.append(
            f"Of {len(ratios.terms)} terms, the {shown} of the strongest predictors are shown."
        )
    return prose(" ".join(said))


def strongest_ratio(study: Study) -> Markdown:
    ratios = study.explain.odds_ratios()
    main = ratios.analyses["main"]
    clear, said = main[(main["low"] > 1) | (main["high"] < 1)], []
    if len(clear):
        place = ratios.evidence[clear.index].idxmax()
        said.append(
            f"The interval excludes 1 for {len(clear)} of the {count(len(main), 'term')}, and most"
            f" clearly for “{contrast(study, ratios.terms[place])}”, at"
            f" {odds_ratio(main.loc[place])}."
        )
    else:
        said.append("No interval excludes 1.")
    if any((it["problem"] == "separated").any() for it in ratios.analyses.values()):
        said.append(
            "A term marked “separated” has no finite odds ratio: alone or with others, it parts "
            "the outcomes completely."
        )
    if any((it["problem"] == "aliased").any() for it in ratios.analyses.values()):
        said.append(
            "A term is “not estimable” if it cannot change while all else in that analysis is "
            "held still."
        )
    return prose(" ".join(said))


def drivers(study: Study) -> Markdown:
    name, relied = spoken(study.choice.model), study.explain.drivers()
    if not study.choice.beats_chance:
        return prose(f"Since {name} is not shown to beat chance, neither is any predictor.")
    if not relied:
        return prose(
            f"No single predictor is clearly needed, though {name} leans most on"
            f" {quoted(study.table, study.explain.permutation().index[:1])}."
        )
    order = ", listed by estimated importance" if len(relied) > 1 else ""
    return prose(f"{capital(name)} clearly relies on {quoted(study.table, relied)}{order}.")


def shap_scope(study: Study) -> Markdown:
    models, found = explained_models(study), study.explain.shap()
    who = f"{spoken(models[0])}, the chosen model, and {spoken(models[-1])}, the leading ensemble"
    if len(models) == 1:
        who = f"{spoken(models[0])}, which is both the chosen model and the leading ensemble"
    cut = (
        f", for the {MOST_VARIABLES} leading predictors"
        if len(found.importance) > MOST_VARIABLES
        else ""
    )
    return prose(f"{who}, on {count(len(found.rows))} {Words(study).plain['rows']}{cut}")


def agreement(study: Study) -> Markdown:
    ranks = study.explain.ranks().dropna().astype(int)
    if len(ranks) < 4:
        return prose("With so few predictors ranked by all three, there is little to compare.")
    top = max(2, min(5, len(ranks) // 2))
    shared = ranks.index[(ranks <= top).all(axis="columns")]
    said = (
        f"All three put {quoted(study.table, shared)} among their first {top}."
        if len(shared)
        else f"No predictor is among the first {top} of all three."
    )
    shown = ranks.head(MOST_VARIABLES)
    gaps = shown.max(axis="columns") - shown.min(axis="columns")
    if gaps.max() <= 1:
        return prose(f"{said} No predictor shown moves by more than one place.")
    most = ranks.loc[gaps.idxmax()]
    return prose(
        f"{said} They differ most on {quoted(study.table, [gaps.idxmax()])}: rank {most['odds']} by"
        f" odds ratio, {most['permutation']} by permutation and {most['shap']} by SHAP."
    )


def whose_equation(study: Study) -> Markdown:
    model, chosen = study.explain.equation().model, study.choice.model
    if model == chosen:
        return prose(f"The chosen model, {spoken(model)}, needs no computer.")
    areas = study.leaderboard()["auc"]
    return prose(
        f"The chosen model, {spoken(chosen)}, cannot be written as a short sum, so the equation"
        f" here is that of {spoken(model)} (AUC {fixed(areas[model])} against"
        f" {fixed(areas[chosen])})."
    )


def worked_risk(study: Study) -> Markdown:
    formula, case = study.explain.equation(), worked_case(study)
    score, risk = formula.log_odds(case), formula.risk(case)
    side = "reaches" if risk >= study.threshold else "is below"
    return prose(
        f"The products add up to {fixed(score)}, so the risk is 1 / (1 + exp({fixed(-score)})) = "
        f"{percent(risk, 1)}, which {side} the threshold of {percent(study.threshold)}."
    )
