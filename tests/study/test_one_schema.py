"""A row's risk depends neither on the other rows, nor on the file's format, nor on the route."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import make_frame
from scipy.special import expit

from heartbook import HeartbookError, Study
from heartbook.cli import main

RANDOM = np.random.default_rng(0)
TRAINING = make_frame().assign(
    dose=RANDOM.uniform(0.5, 5, 240).round(3),
    share=[f"{it}%" for it in RANDOM.integers(5, 96, 240)],
    area=RANDOM.choice(["0173", "0412", "4811"], 240),
    smoker=RANDOM.random(240) < 0.4,
)
ROW = st.fixed_dictionaries(
    {
        "age": st.integers(18, 120) | st.sampled_from(["<18", "90+", "old", None]),
        "spend": st.integers(0, 900_000).map(lambda it: it / 100) | st.none(),
        "plan": st.sampled_from(["basic", "GOLD ", "plus", "unheard of", None]),
        "member": st.sampled_from(["no", "Yes", None]),
        "branch": st.just("North"),
        "dose": st.integers(500, 5000).map(lambda it: it / 1000),
        "share": st.integers(5, 95).map("{}%".format),
        "area": st.sampled_from(["0173", 173, 4811]),
        "smoker": st.sampled_from([True, False, "TRUE", 0]),
    }
)


def ridge(frame, **options):
    return Study.from_frame(frame, "left", models=["ridge"], compute={"workers": 1}, **options)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schema")
    TRAINING.to_csv(folder / "t.csv", index=False)
    main(["new", str(folder / "p"), "--data", str(folder / "t.csv"), "--target", "left"])
    main(["fit", str(folder / "p"), "--models", "ridge"])
    return folder / "p", Study.open(folder / "p", ["ridge"])


WRITERS = {
    "a.csv": lambda rows, path: rows.to_csv(path, index=False),
    "b.csv": lambda rows, path: rows.to_csv(path, index=False, sep=";", decimal=","),
    "c.xlsx": lambda rows, path: rows.to_excel(path, index=False),
    "d.parquet": lambda rows, path: rows.astype(
        {"dose": "float32", "age": str, "area": str, "smoker": str}
    ).to_parquet(path),
}


@settings(max_examples=25)
@given(st.lists(ROW, min_size=1, max_size=6), st.sampled_from(list(WRITERS)))
def test_every_route_gives_each_row_the_risk_that_it_has_alone(project, cases, name):
    (folder, study), rows = project, pd.DataFrame(cases)
    alone = [study.predict(pd.DataFrame([case]))["probability"].item() for case in cases]
    assert np.isnan(alone).tolist() == [case["plan"] == "unheard of" for case in cases]
    WRITERS[name](rows, folder / name)
    command = ["predict", folder / name, "--study", folder, "--output", folder / "out.csv"]
    assert main([str(it) for it in command]) == 0
    routes = [
        pd.read_csv(folder / "out.csv")["probability"],
        study.predict(rows)["probability"],
        study.pipeline().predict_proba(rows)[:, 1],
    ]
    np.testing.assert_allclose(routes, [alone] * 3, rtol=1e-9)
    if not np.isnan(alone).all():
        second = ridge(TRAINING, external=rows.assign(left="no"))
        risks = second.predictions("ridge", "external")["external"].probability
        np.testing.assert_allclose(risks, np.array(alone)[second.external.rows], rtol=1e-9)


def test_a_decimal_comma_in_one_row_does_not_change_another(project):
    rows = TRAINING.head(2).drop(columns="left")
    risks = [
        project[1].predict(rows.assign(dose=doses))["probability"].tolist()
        for doses in (["1.250", "3,5"], [1.25, 3.5])
    ]
    assert risks[0] == risks[1]


def test_a_file_that_would_be_misread_is_refused(project):
    rows = TRAINING.head(4).assign(spend=["1.250", "3,5", "812,25", "90,1"])
    with pytest.raises(HeartbookError, match=r"'spend', '1.250'.*--decimal"):
        project[1].predict(rows)


def test_per_cents_and_fractions_meet_either_way_round():
    fractions = TRAINING.assign(share=TRAINING["share"].str[:-1].astype(int) / 100)
    risks = [
        ridge(trained).predict(rows)["probability"]
        for trained in (TRAINING, fractions)
        for rows in (TRAINING, fractions)
    ]
    np.testing.assert_allclose(risks, [risks[0]] * 4, rtol=1e-5)


def test_the_highest_laboratory_value_gets_the_highest_risk():
    marker = RANDOM.uniform(1, 50, 300).round(1)
    study = ridge(pd.DataFrame({"m": marker, "left": RANDOM.random(300) < expit(marker / 8 - 3)}))
    risks = study.predict(pd.DataFrame({"m": ["<1", "25", ">50"]}))["probability"]
    assert risks.is_monotonic_increasing
    assert risks[2] > 0.9


def test_an_external_table_written_otherwise_is_read_or_named():
    second = make_frame(150, seed=1)
    clean = ridge(make_frame(), external=second).scores("external")
    study = ridge(make_frame(), external=second.assign(age=second["age"].map("{} years".format)))
    pd.testing.assert_frame_equal(study.scores("external"), clean)
    assert "has a unit" in study.findings[0].text
    study = ridge(make_frame(), external=second.replace({"gold": "G"}))
    assert len(study.external.sample) == (second["plan"] != "gold").sum()
    assert (study.findings[0].serious, "not scored" in study.findings[0].text) == (True, True)
    with pytest.raises(HeartbookError, match="'plan' holds 'X'"):
        ridge(make_frame(), external=second.assign(plan="X"))


@pytest.mark.parametrize("values", [(False, True), (0, 1), ("no", "yes")])
def test_a_prediction_has_the_outcomes_own_type(values):
    frame = make_frame().assign(left=lambda it: [values[y == "yes"] for y in it["left"]])
    for trained in frame, pd.read_csv(io.StringIO(frame.to_csv(index=False)), dtype=str):
        predicted = ridge(trained).predict(frame)["prediction"]
        assert (predicted.dtype, set(predicted)) == (frame["left"].dtype, set(values))
