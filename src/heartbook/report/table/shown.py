"""How much of a large table the chapter shows, and what gives way when a table lacks something."""

import pandas as pd

from heartbook.data.schema import Variable
from heartbook.errors import Unavailable
from heartbook.explore import summaries
from heartbook.explore.association import strongest
from heartbook.explore.levels import pooled_sites
from heartbook.report.chapter import Words
from heartbook.study import Study

DICTIONARY = 40
VARIABLES = 12
LEVELS = 6
SITES = 5


def numbers(study: Study, most: int = VARIABLES) -> list[Variable]:
    if not study.table.numbers:
        raise Unavailable("No predictor is a number, so there are no distributions to show.")
    return strongest(study.table, study.table.numbers, most)


def gaps(study: Study) -> pd.DataFrame:
    found = summaries.gaps(study.table)
    if found.empty:
        raise Unavailable("No predictor has a missing value.")
    return found


def sites(study: Study, most: int = SITES) -> pd.Series:
    """Each row's site, with the smaller ones pooled."""
    words = Words(study).plain
    if study.table.site is None or study.table.site.nunique() < 2:
        raise Unavailable(f"The table does not tell one {words['site']} from another.")
    return pooled_sites(study.table.site, most, f"Other {words['sites']}")


def gaps_at_sites(study: Study) -> pd.DataFrame:
    variables = gaps(study).head(VARIABLES).index
    if study.table.site is None:
        raise Unavailable(
            f"The gaps cannot be divided by {study.settings.words.site}, since no column names it."
        )
    return summaries.gaps_by_site(study.table, sites(study)).loc[variables]


def coverage(shown: int, total: int, noun: str) -> str:
    """ "every number", or "the 12 numbers, of 150, that are most clearly tied to the outcome"."""
    if shown >= total:
        return f"every {noun}" if total > 1 else f"the one {noun}"
    return f"the {shown} {noun}s, of {total:,}, that are most clearly tied to the outcome"
