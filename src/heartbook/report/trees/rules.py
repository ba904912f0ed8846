"""A fitted tree in words: the conditions on the way to each node."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from heartbook.data.cells import common_levels
from heartbook.data.schema import Variable
from heartbook.data.table import Table
from heartbook.models.terms import Term
from heartbook.report.text import compact, listing
from heartbook.study import Study


@dataclass(frozen=True)
class Step:
    """One answer on the way down: whether `term` is `above` the threshold."""

    term: Term
    threshold: float
    above: bool


def paths(nodes: pd.DataFrame, terms: Sequence[Term]) -> dict[int, tuple[Step, ...]]:
    """The steps from the root to each node. A parent is numbered before its children."""
    found: dict[int, tuple[Step, ...]] = {0: ()}
    for it in nodes[nodes["left"] >= 0].itertuples():
        for child, above in (it.left, False), (it.right, True):
            found[child] = (*found[it.Index], Step(terms[it.term], it.threshold, above))
    return found


def outline(study: Study) -> pd.DataFrame:
    """`study.explain.nodes()`, with each node's `path` and, for a leaf, its `leaf` number."""
    nodes = study.explain.nodes()
    is_leaf = nodes["left"] < 0
    steps = pd.Series(paths(nodes, study.fit("tree").terms))
    return nodes.assign(path=steps, leaf=is_leaf.cumsum().where(is_leaf, 0))


def rule(table: Table, path: Sequence[Step]) -> str:
    """ "Age: above 40 and at most 55 years; Plan: Gold", with one condition for each variable."""
    by_variable: dict[str, list[Step]] = {}
    for step in path:
        by_variable.setdefault(step.term.variable, []).append(step)
    return "; ".join(
        f"{table.variables[name].label}: {condition(table, steps)}"
        for name, steps in by_variable.items()
    )


def condition(table: Table, steps: Sequence[Step]) -> str:
    """What several answers about one variable say together."""
    name = steps[0].term.variable
    variable = table.variables[name]
    gaps = [step for step in steps if step.term.role == "missing"]
    values = [step for step in steps if step.term.role != "missing"]
    # All gaps are filled with one value, so questions about the value add nothing for them.
    if any(step.above for step in gaps):
        return "missing"
    if not values:
        return "recorded"
    is_number = variable.kind == "number"
    said = _range(variable, values) if is_number else _levels(variable, table.X[name], values)
    return f"recorded and {said}" if gaps else said


def _range(variable: Variable, steps: Sequence[Step]) -> str:
    low = max((step.threshold for step in steps if step.above), default=-math.inf)
    high = min((step.threshold for step in steps if not step.above), default=math.inf)
    limits = [
        # The extra digit keeps the half of a cut between two whole numbers, such as 2,021.5.
        f"{word} {compact(value, max(4, len(f'{abs(value):.0f}') + 1))}"
        for word, value in (("above", low), ("at most", high))
        if math.isfinite(value)
    ]
    return f"{' and '.join(limits)} {variable.unit or ''}".rstrip()


def _levels(variable: Variable, values: pd.Series, steps: Sequence[Step]) -> str:
    alone, rare = common_levels(values)
    labels: dict[str | None, str] = {level: variable.levels[level] for level in alone}
    if rare:
        labels[None] = "a rare level"
    allowed = [
        level for level in labels if all((level == it.term.level) == it.above for it in steps)
    ]
    barred = [labels[level] for level in labels if level not in allowed]
    if len(allowed) <= len(barred):
        return listing((labels[level] for level in allowed), len(labels), "or")
    return f"not {barred[0]}" if len(barred) == 1 else f"neither {' nor '.join(barred)}"
