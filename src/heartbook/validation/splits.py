"""The held-out sets of nested and of leave-one-site-out validation."""

import numpy as np
import pandas as pd

from heartbook.data.table import Sample
from heartbook.models.folds import Split, assign_folds
from heartbook.models.recipe import Effort

MAX_SITES = 10
SITE_GROUPS = 5


def nested_splits(sample: Sample, effort: Effort, seed: int) -> list[Split]:
    """The outer folds. Every model gets the same ones."""
    splits = []
    for repeat in range(effort.repeats):
        folds = assign_folds(sample, effort.outer_folds, seed + repeat)
        for fold in range(effort.outer_folds):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            splits.append(Split(f"repeat {repeat + 1} fold {fold + 1}", train, test, repeat))
    return splits


def leave_one_site_out(sample: Sample, site: pd.Series, min_cases: int) -> list[Split]:
    """Hold out each site, or five groups of sites when there are more than ten.

    Each site is still scored by itself: see sites.py.

    A group of rows that reaches into the held-out site is not trained on. A site is skipped when
    the rest hold fewer than `min_cases` of either outcome, too few to tune on.
    """
    codes, labels = site.cat.codes.to_numpy(), list(site.cat.categories)
    if len(labels) > MAX_SITES:
        largest_first = np.argsort(-np.bincount(codes), kind="stable")
        codes = (np.argsort(largest_first) % SITE_GROUPS)[codes]
        labels = [f"Group {number + 1}" for number in range(SITE_GROUPS)]
    splits = []
    for code, label in enumerate(labels):
        test = np.flatnonzero(codes == code)
        train = np.flatnonzero(~np.isin(sample.units, sample.units[test]))
        if all(len(set(sample.units[train][sample.y[train] == it])) >= min_cases for it in (0, 1)):
            splits.append(Split(label, train, test))
    return splits
