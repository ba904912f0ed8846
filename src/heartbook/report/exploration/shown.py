"""Which variables each figure shows, and what gives way when a table has none of that kind."""

import pandas as pd

from heartbook.data.schema import Variable
from heartbook.errors import Unavailable
from heartbook.explore import association
from heartbook.report.table import shown
from heartbook.study import Study

CATEGORIES = 6
LEVELS = 5
DISTRIBUTIONS = 6
PAIRED = 5
POINTS_OF_EACH_OUTCOME = 250
CORRELATED = 10
ASSOCIATIONS = 12


def categories(study: Study) -> list[Variable]:
    if not study.table.categories:
        raise Unavailable("No predictor is a category, so there are no levels to compare.")
    return association.strongest(study.table, study.table.categories, CATEGORIES)


def distributions(study: Study) -> list[Variable]:
    return shown.numbers(study, DISTRIBUTIONS)


def pairs(study: Study) -> list[Variable]:
    if len(study.table.numbers) < 2:
        raise Unavailable("A pair plot needs two numbers, and this table has fewer.")
    return shown.numbers(study, PAIRED)


def correlations(study: Study) -> pd.DataFrame:
    if len(association.orderable(study.table)) < 2:
        raise Unavailable(
            "Correlations need two predictors that are numbers or have two levels, "
            "and this table has fewer."
        )
    return association.correlations(study.table, CORRELATED)


def associations(study: Study) -> pd.DataFrame:
    """The clearest associations with the outcome, the largest first."""
    clearest = association.associations(study.table).head(ASSOCIATIONS)
    return clearest.sort_values("strength", key=abs, ascending=False, kind="stable")
