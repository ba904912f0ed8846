import numpy as np
import pandas as pd
import pytest
from dcurves import dca
from made_up import draw_predictions, make_predictions
from pmsampsize.pmsampsize import pmsampsize

from heartbook.data.schema import Variable
from heartbook.validation.decisions import consequences, net_benefit
from heartbook.validation.sample_size import minimum_sample_size
from heartbook.validation.subgroups import assess, divide


def test_consequences_by_hand():
    held_out = make_predictions([1, 1, 0, 0, 0], [0.9, 0.2, 0.5, 0.3, 0.1])
    row = consequences(held_out, [0.3]).loc[0.3].to_dict()
    assert row == {"found": 20, "missed": 20, "false_alarms": 40, "cleared": 20}


def test_net_benefit_agrees_with_dcurves():
    held_out, thresholds = draw_predictions(), [0.05, 0.25, 0.5, 0.8]
    data = pd.DataFrame({"y": held_out.observed.astype(int), "risk": held_out.probability})
    expected = dca(data, "y", ["risk"], thresholds).pivot(index="threshold", columns="model")
    np.testing.assert_allclose(
        net_benefit(held_out, thresholds),
        expected["net_benefit"][["risk", "all", "none"]],
        atol=1e-12,
    )


@pytest.mark.parametrize(
    ("parameters", "prevalence", "r_squared"),
    [(24, 0.174, 0.288), (15, 0.55, 0.385), (3, 0.03, 0.05)],
)
def test_sample_size_agrees_with_pmsampsize(parameters, prevalence, r_squared):
    expected = pmsampsize(
        type="b", csrsquared=r_squared, parameters=parameters, prevalence=prevalence, noprint=True
    )
    ours = minimum_sample_size(parameters, prevalence, r_squared)
    assert list(ours.values()) == [row[1] for row in expected["results_table"][:3]]


def test_bands_hold_their_lower_edge_and_gaps_get_their_own():
    parts = divide(
        Variable("age", "number", "Age", "age"), pd.Series([49, 50, 59.9, 60, np.nan]), (60, 50)
    )
    assert {name: rows.tolist() for name, rows in parts.items()} == {
        "Under 50": [0],
        "50 to under 60": [1, 2],
        "60 and over": [3],
        "Not recorded": [4],
    }


def test_a_subgroup_with_one_outcome_has_error_rates_and_no_auc():
    found = assess(make_predictions([0] * 20, np.linspace(0.01, 0.6, 20)), 0)["estimate"]
    assert np.isnan(found[["auc", "slope"]]).all()
    assert found["specificity"] == 0.8
