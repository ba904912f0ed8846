"""A study's questions about what its models have learned."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from heartbook.errors import Unavailable
from heartbook.explain import linear, odds, shap_values, trees
from heartbook.explain.equation import Equation, equation
from heartbook.models.catalogue import REFERENCE, family, lookup
from heartbook.models.terms import Term
from heartbook.validation.intervals import corrected_t, estimates

if TYPE_CHECKING:
    from heartbook.study.core import Study


class Explanation:
    """`study.explain`. Where `model` is left out, it is the chosen one."""

    def __init__(self, study: "Study") -> None:
        self.study = study

    def odds_ratios(self) -> odds.OddsRatios:
        study, table = self.study, self.study.table
        site = table.site if table.site is not None and table.site.nunique() > 1 else None
        steps = {variable.name: variable.per for variable in table.numbers}
        return study.ask(odds.odds_ratios, table.sample, site, steps, study.recipe)

    def permutation(self, model: str | None = None) -> pd.DataFrame:
        """The rise in held-out log loss when a variable is shuffled, largest first."""
        fits = self.study.held_out_fits(model or self.study.choice.model)
        rises = pd.DataFrame([fit.importance for fit in fits if fit.importance])
        found = estimates({name: corrected_t(it, len(rises)) for name, it in rises.items()})
        return found.sort_values("estimate", ascending=False, kind="stable")

    def cases(self) -> pd.DataFrame:
        """Three made-up cases, of lower, middling and higher risk."""
        return self.study.ask(shap_values.made_up_cases, self.study.fit(), self.study.table.sample)

    def shap(self, model: str | None = None) -> shap_values.Shap:
        study = self.study
        return study.ask(
            shap_values.shap_values,
            study.fit(model),
            study.table.sample,
            self.cases(),
            study.recipe,
        )

    @property
    def best_ensemble(self) -> str:
        """The ensemble with the lowest nested log loss."""
        ranked = [name for name in self.study.leaderboard().index if name in family("ensemble")]
        if not ranked:
            raise Unavailable("This study fits no ensemble.")
        return ranked[0]

    def ranks(self) -> pd.DataFrame:
        """Each variable's rank by its odds ratio's z-score, by permutation and by SHAP.

        The first is NaN for a variable that the others determine.
        """
        ratios = self.odds_ratios()
        strengths = {
            "odds": ratios.evidence.groupby([term.variable for term in ratios.terms]).max(),
            "permutation": self.permutation()["estimate"],
            "shap": self.shap().importance,
        }
        ranks = pd.DataFrame(strengths).rank(ascending=False, method="min")
        return ranks.loc[self.permutation().index]

    def drivers(self) -> list[str]:
        """The variables that the chosen model relies on: shuffling them clearly costs something."""
        importance = self.permutation()
        return list(importance.index[importance["low"] > 0])

    def equation(self) -> Equation:
        """The chosen model's equation; ridge's, if the chosen model is not a weighted sum."""
        chosen = self.study.choice.model
        return self.study.ask(
            equation, self.study.fit(chosen if lookup(chosen).encoding == "linear" else REFERENCE)
        )

    # The logistic family

    def coefficients(self, model: str) -> tuple[float, np.ndarray]:
        """The intercept, and a coefficient for each of the fit's `terms`."""
        return self.study.ask(linear.coefficients, self.study.fit(model))

    def separated(self, model: str = "logistic") -> list[Term]:
        study = self.study
        return study.ask(odds.separated_terms, study.fit(model), study.table.sample, study.recipe)

    def variance_inflation(self) -> np.ndarray:
        return self.study.ask(
            linear.variance_inflation, self.study.fit(REFERENCE), self.study.table.sample
        )

    def coefficient_path(self, model: str) -> pd.DataFrame:
        study = self.study
        return study.ask(
            linear.coefficient_path, study.fit(model), study.table.sample, study.recipe
        )

    def effect_curves(self, model: str) -> dict[str, pd.Series]:
        if not self.study.table.numbers:
            raise Unavailable("No predictor is a number, so there is no curve to draw.")
        return self.study.ask(linear.effect_curves, self.study.fit(model), self.study.table.sample)

    # Trees and ensembles

    def nodes(self, model: str = "tree") -> pd.DataFrame:
        return self.study.ask(trees.nodes, self.study.fit(model))

    def impurity_importance(self, model: str) -> pd.Series | None:
        return self.study.ask(trees.impurity_importance, self.study.fit(model))

    def depth_curve(self, model: str = "tree") -> pd.DataFrame:
        """Training and validation AUC by `max_depth`, with nothing else holding the tree back."""
        free: dict[str, list] = {
            "min_samples_leaf": [1],
            "min_samples_split": [2],
            "ccp_alpha": [0.0],
        }
        return self._curve(model, free | {"max_depth": list(range(1, 13))}, "auc")

    def pruning_curve(self, model: str = "tree") -> pd.DataFrame:
        """Training and validation log loss by `ccp_alpha`, from a tree of any depth."""
        alphas = np.geomspace(0.1, 0.0003, 25).tolist()
        return self._curve(
            model, {"max_depth": [None], "min_samples_leaf": [5], "ccp_alpha": alphas}, "log_loss"
        )

    def staged_curve(self, model: str) -> pd.DataFrame:
        """Training and validation log loss by `rounds`, to well past the chosen number."""
        *_, (name, chosen) = self.study.fit(model).params.items()
        reach, points = (1.5, 8) if self.study.recipe.effort.reduced else (3, 24)
        rounds = np.unique(np.geomspace(1, max(100, int(chosen * reach)), points).round())
        curve = self._curve(model, {name: rounds.astype(int).tolist()}, "log_loss")
        return curve.rename(columns={name: "rounds"})

    def forest_growth(self, model: str = "forest") -> pd.DataFrame:
        study = self.study
        return study.ask(trees.forest_growth, study.fit(model), study.table.sample, study.recipe)

    def _curve(self, model: str, vary: dict[str, list], metric: str) -> pd.DataFrame:
        study = self.study
        return study.ask(
            trees.score_curve, study.fit(model), study.table.sample, study.recipe, vary, metric
        )
