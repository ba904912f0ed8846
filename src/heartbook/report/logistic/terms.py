"""The four linear models' coefficients in one frame, and which of them can be read."""

import numpy as np
import pandas as pd

from heartbook.data.cells import common_levels
from heartbook.data.table import Table
from heartbook.models.catalogue import REFERENCE
from heartbook.models.terms import Term
from heartbook.report.names import term_label
from heartbook.report.text import number
from heartbook.study import Study

PLAIN = "logistic"
LINEAR = [PLAIN, "ridge", "lasso", "elastic_net"]
SHOWN = 16

_DETERMINED = 1e6
"""A variance inflation past this means that the other terms determine this one."""


def coefficients(study: Study) -> pd.DataFrame:
    """A row for each term: its `label`, `inflation`, `problem` and each model's coefficient.

    `problem` is "separated", "redundant" or empty. Where there is one, the plain coefficient is
    only where the solver happened to stop, so it is NaN here.
    """
    terms, separated = study.fit(PLAIN).terms, set(study.explain.separated())
    found = pd.DataFrame({name: study.explain.coefficients(name)[1] for name in LINEAR})
    found["term"] = terms
    found["label"] = [term_label(study.table, term) for term in terms]
    found["inflation"] = study.explain.variance_inflation()
    found["problem"] = np.select(
        [[term in separated for term in terms], found["inflation"] > _DETERMINED],
        ["separated", "redundant"],
        "",
    )
    found[PLAIN] = found[PLAIN].where(found["problem"] == "")
    return found


def strongest(found: pd.DataFrame) -> pd.DataFrame:
    """The terms with ridge's largest coefficients, in the table's order."""
    return found.loc[found[REFERENCE].abs().nlargest(SHOWN).index].sort_index()


def contrast(table: Table, term: Term) -> str:
    """The change that a term's coefficient is for: "per 9.43 years", "against Female"."""
    variable = table.variables[term.variable]
    match term.role:
        case "value":
            return f"per {number(term.scale)} {variable.unit or 'units'}"
        case "missing":
            return "against recorded"
        case _:
            alone, _ = common_levels(table.X[term.variable])
            return f"against {variable.levels[alone[0]]}"
