import numpy as np
import pandas as pd
import pytest
from made_up import make_frame, make_table
from sklearn.compose import make_column_transformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler

from heartbook.models import training
from heartbook.models.catalogue import MODELS
from heartbook.models.encoding import KNOTS, Encoder
from heartbook.models.folds import Split
from heartbook.models.recipe import Effort, Recipe

X = make_table(make_frame()).X


@pytest.mark.parametrize("missing", ["impute", "indicate"])
def test_it_equals_a_column_transformer_fitted_on_the_training_rows(missing):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    levels = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="first"))
    steps = [(numbers, ["age", "spend"]), (levels, ["plan", "member", "branch"])]
    steps += [(MissingIndicator(), ["spend", "member"])] * (missing == "indicate")
    plain = X.astype(dict.fromkeys(["plan", "member", "branch"], object))
    expected = (
        make_column_transformer(*steps, sparse_threshold=0).fit(plain[:150]).transform(plain[150:])
    )
    encoder = Encoder("linear", missing).fit(X[:150])
    indicators_last = np.argsort([it.role == "missing" for it in encoder.terms_], kind="stable")
    np.testing.assert_allclose(encoder.transform(X[150:])[:, indicators_last], expected)


def test_the_splines_are_scikit_learns():
    knots = np.quantile(X["age"][:150], KNOTS)[:, None]
    expected = SplineTransformer(knots=knots).fit(knots).transform(X[["age"]].to_numpy())
    matrix = Encoder("spline").fit(X[["age"]][:150]).transform(X)
    np.testing.assert_allclose(matrix[:, 1:], expected, atol=1e-12)


def test_rare_levels_are_pooled_by_their_counts_in_the_training_rows():
    towns = pd.DataFrame({"town": pd.Categorical([*"a" * 9, *"b" * 9, *"ccd", *"c" * 9, "new"])})
    encoder = Encoder().fit(towns[:21])
    assert [(it.role, it.level) for it in encoder.terms_] == [("level", "b"), ("rare", None)]
    assert encoder.transform(towns[21:]).tolist() == [[0, 1]] * 10


def test_only_the_boosting_libraries_see_gaps_and_only_when_told():
    assert np.isnan(Encoder("native", "indicate").fit_transform(X)).sum() == X["spend"].isna().sum()
    assert not np.isnan(Encoder("native", "impute").fit_transform(X)).any()


@pytest.mark.parametrize("name", MODELS)
def test_a_fold_runs_when_levels_gaps_and_values_occur_only_in_held_out_rows(name):
    frame = make_frame(120, gaps=False)
    late = frame.index >= 100
    frame["plan"] = frame["plan"].mask(late, "new")
    frame["member"] = frame["member"].mask(frame.index > 110)
    frame["age"] = frame["age"].mask(frame.index > 110)
    frame["only_late"] = frame["spend"].where(late)
    frame["level_late"] = frame["branch"].where(late)
    frame["flat"] = np.where(late, frame["spend"], 0)
    split = Split("late", np.arange(100), np.arange(100, 120))
    held_out = training.hold_out(
        name, make_table(frame).sample, split, Recipe(effort=Effort(inner_folds=2))
    )
    assert ((held_out.probability >= 0) & (held_out.probability <= 1)).all()
