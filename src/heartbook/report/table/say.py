"""The sentences of “The table” that depend on the table."""

import numpy as np
from IPython.display import Markdown

from heartbook.explore import summaries
from heartbook.explore.levels import cross_table
from heartbook.report.chapter import Words, optional
from heartbook.report.table import shown
from heartbook.report.text import count, escape, listing, percent, prose
from heartbook.study import Study

FINDINGS = 15


def size(study: Study) -> Markdown:
    table, words = study.table, Words(study).plain
    sites = 0 if table.site is None else table.site.nunique()
    source = f" from {sites:,} {words['sites']}" if sites > 1 else ""
    return prose(f"The table describes {len(table.y):,} {words['rows']}{source}.")


def outcome(study: Study) -> Markdown:
    table, words = study.table, Words(study).plain
    return prose(
        f"The {table.y.sum():,} recorded as “{words['positive']}” are the positives, and the "
        f"{(table.y == 0).sum():,} recorded as “{words['negative']}” are the negatives."
    )


def predictors(study: Study) -> Markdown:
    table = study.table
    numbers, categories = len(table.numbers), len(table.categories)
    if numbers + categories == 1:
        return prose(f"There is one predictor, a {'number' if numbers else 'category'}.")
    if numbers and categories:
        kinds = f": {count(numbers, 'number')} and {count(categories, 'category', 'categories')}"
    else:
        kinds = f", all of them {'numbers' if numbers else 'categories'}"
    return prose(f"There are {numbers + categories:,} predictors{kinds}.")


def dictionary(study: Study) -> Markdown:
    return prose(shown.coverage(shown.DICTIONARY, len(study.table.variables), "predictor"))


def characteristics(study: Study) -> Markdown:
    return prose(shown.coverage(shown.VARIABLES, len(study.table.variables), "predictor"))


@optional
def numbers(study: Study) -> Markdown:
    return prose(shown.coverage(len(shown.numbers(study)), len(study.table.numbers), "number"))


def left_out(study: Study) -> Markdown:
    """The columns and rows that no model sees."""
    table, said = study.table, []
    if table.site is not None:
        said.append(f"“{table.site.name}” serves to test the models, and is never a predictor.")
    if table.id_column and table.id_column not in table.left_out:
        said.append(f"“{table.id_column}” is an identifier, and is never a predictor.")
    other = "other " * bool(said)
    if table.left_out:
        names = listing(f"“{it}”" for it in table.left_out)
        verb = "is" if len(table.left_out) == 1 else "are"
        said.append(f"Of the {other}columns, {names} {verb} left out.")
    else:
        said.append(f"No {other}column is left out.")
    if table.without_outcome:
        said.append(f"The study drops {count(table.without_outcome, 'row')} with no outcome.")
    else:
        said.append("Every row has an outcome, and none is dropped.")
    return prose(" ".join(said))


def findings(study: Study) -> Markdown:
    """The audit's findings as a list, the serious ones marked."""
    if not study.findings:
        return prose("In this table it found none of these.")
    lines = [
        f"- {'**Serious.** ' * it.serious}{escape(it.text)}" for it in study.findings[:FINDINGS]
    ]
    if (more := len(study.findings) - FINDINGS) > 0:
        lines.append(f"- And {more:,} more, which `heartbook check` prints.")
    return Markdown("In this table it found:\n\n" + "\n".join(lines))


def duplicates(study: Study) -> Markdown:
    table = study.table
    if not table.repeats.count:
        return prose("Here no row repeats another in every predictor.")
    verb = "repeats" if table.repeats.count == 1 else "repeat"
    verdict = (
        "They are treated as copies: all are kept, and they stay together in every split."
        if table.repeats.codes is not None
        else "That is no clear sign of copying, so equal rows are treated as separate records."
    )
    return prose(
        f"Here {count(table.repeats.count, 'row')} {verb} an earlier one in every predictor, "
        f"against {table.repeats.by_chance:,} after shuffling. {verdict}"
    )


@optional
def gaps(study: Study) -> Markdown:
    table, found = study.table, shown.gaps(study)
    cells, complete = found["missing"].sum(), summaries.complete_rows(table)
    cut = f" Only the {shown.VARIABLES} with the most gaps are shown."
    if len(found) <= shown.VARIABLES:
        cut = ""
    return prose(
        f"The predictors lack {count(cells, 'value')}, {percent(cells / table.X.size)} of their "
        f"cells, and {complete.sum():,} of the {len(complete):,} {Words(study).plain['rows']} "
        f"({percent(complete.mean())}) have a complete record. "
        f"“{table.variables[found.index[0]].label}” is missing most often.{cut}"
    )


@optional
def gaps_at_sites(study: Study) -> Markdown:
    """The variable whose share of gaps differs most between sites."""
    shares = shown.gaps_at_sites(study)
    name = (shares.max(axis="columns") - shares.min(axis="columns")).idxmax()
    low, high = percent(shares.loc[name].min()), percent(shares.loc[name].max())
    if low == high:
        return prose("They are spread evenly.")
    return prose(
        f"The widest contrast is in “{study.table.variables[name].label}”, whose share of gaps "
        f"runs from {low} to {high}."
    )


@optional
def sites(study: Study) -> Markdown:
    """How far the share of positives differs between the sites shown."""
    pooled, words = shown.sites(study), Words(study).plain
    counts, names = cross_table(pooled, study.table.y), pooled.cat.categories
    named = names.map(Words(study).named_site)
    shares = counts[:, 1] / counts.sum(axis=1)
    low, high = int(np.argmin(shares)), int(np.argmax(shares))
    said = []
    if set(names) != set(study.sites.cat.categories):
        said.append(
            f"The smaller {words['sites']} are pooled, or omitted if even the pool is tiny."
        )
    lowest, highest = percent(shares[low]), percent(shares[high])
    extremes = f"runs from {lowest} ({named[low]}) to {highest} ({named[high]})"
    even = f"is {lowest} throughout"
    said.append(f"The share of positives {even if lowest == highest else extremes}.")
    return prose(" ".join(said))
