"""No person is on both sides of a split, and no measurement is mistaken for a person."""

import numpy as np
import pandas as pd
import pytest
from made_up import make_frame, make_table

from heartbook import Study
from heartbook.audit import audit

RANDOM = np.random.default_rng(0)
PERSON = np.arange(480) // 4
VISITS = pd.DataFrame(
    (RANDOM.normal(size=(120, 3))[PERSON] + RANDOM.normal(0, 0.1, (480, 3))).round(2),
    columns=list("abc"),
).assign(left=(RANDOM.random(120) < 0.5)[PERSON])
CODES = {
    "numbered": PERSON + 1,
    "sparse": RANDOM.choice(np.arange(10_000, 900_000), 120, replace=False)[PERSON],
    "nine digits": RANDOM.integers(10**8, 10**9, 120)[PERSON],
    "text": np.array([f"01-7{it:03d}" for it in range(120)])[PERSON],
    "names": np.array([f"Пациент {chr(0x4E00 + it)}" for it in range(120)])[PERSON],
}


def assert_grouped_by_person(table, person=PERSON):
    assert (pd.factorize(table.sample.groups)[0] == pd.factorize(person)[0]).all()


def topics(table):
    return {finding.topic for finding in audit(table)}


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("code", CODES)
def test_a_person_is_found_from_the_cells_alone(code, shuffled):
    order = RANDOM.permutation(480) if shuffled else np.arange(480)
    table = make_table(VISITS.assign(xyz=CODES[code]).iloc[order])
    assert_grouped_by_person(table, PERSON[order])
    assert list(table.variables) == list("abc")


def test_a_persons_noise_scores_as_chance():
    study = Study.from_frame(
        VISITS.assign(xyz=PERSON),
        "left",
        models=["forest"],
        effort="reduced",
        compute={"workers": 1},
    )
    assert study.leaderboard()["auc"].max() < 0.62


def test_rows_that_share_only_their_outcome_are_a_person_too():
    noise = pd.DataFrame(RANDOM.normal(size=(480, 3)), columns=list("abc"))
    assert_grouped_by_person(make_table(noise.assign(xyz=PERSON, left=VISITS["left"])))


def test_a_second_identifier_goes_and_a_baseline_measurement_stays():
    height = RANDOM.integers(150, 200, 120)[PERSON]
    table = make_table(
        VISITS.assign(height=height, who=CODES["names"], policy=CODES["nine digits"])
    )
    assert_grouped_by_person(table)
    assert list(table.variables) == [*"abc", "height"]


def test_without_an_identifier_a_baseline_measurement_shows_who_is_who():
    table = make_table(VISITS.assign(weight=RANDOM.normal(80, 15, 120)[PERSON]))
    assert_grouped_by_person(table)
    assert "weight" in table.variables


def test_a_shop_that_crosses_the_customers_is_a_likely_site():
    table = make_table(VISITS.assign(shop_id=RANDOM.integers(25, size=480), customer_id=PERSON))
    assert_grouped_by_person(table)
    assert [it.columns for it in audit(table) if it.topic == "likely site"] == [("shop_id",)]


def test_visits_within_people_are_grouped_by_the_person():
    assert_grouped_by_person(make_table(VISITS.assign(visit_id=np.arange(480) // 2, xyz=PERSON)))


def test_a_person_that_the_settings_call_a_number_is_still_kept_together():
    table = make_table(VISITS.assign(xyz=PERSON), columns={"xyz": {"kind": "number"}})
    assert_grouped_by_person(table)
    assert "xyz" in table.variables


def test_the_kinds_that_new_writes_give_the_same_groups_and_doubts():
    region = [f"region {it % 22}" for it in PERSON]
    frame = VISITS.assign(who=CODES["text"], region=region, d=PERSON % 22, e=PERSON % 22 % 5)
    guessed = make_table(frame)
    stated = make_table(frame, columns={name: {"kind": it} for name, it in guessed.kinds.items()})
    assert_grouped_by_person(stated)
    assert topics(stated) == topics(guessed)


def test_chance_repeats_of_a_name_and_a_telephone_number_tie_nothing():
    names = [f"name{it % 390}" for it in range(400)]
    frame = make_frame(400).assign(given=names, phone=RANDOM.integers(2 * 10**9, 10**10, 400))
    table = make_table(frame)
    assert (table.sample.groups, set(table.left_out)) == (None, {"given", "phone"})


def test_a_measurement_that_determines_others_is_no_person():
    frame = make_frame(400).sort_values("age")
    table = make_table(frame.assign(band=frame["age"] // 10, working=(frame["age"] - 18).clip(0)))
    assert (table.sample.groups, table.left_out) == (None, {})


def related_answers(rows, seed):
    random = np.random.default_rng(seed)
    trait = random.normal(size=(rows, 1))
    answers = (trait + random.normal(0, 0.5, (rows, 7))).round().clip(-2, 2)
    return pd.DataFrame(answers).add_prefix("q").assign(left=random.random(rows) < 0.4)


def test_related_answers_merely_agree():
    table = make_table(related_answers(1000, 0))
    assert table.repeats.count > 2 * table.repeats.by_chance + 2
    assert table.sample.groups is None
    study = Study.from_frame(related_answers(1000, 0), "left", external=related_answers(500, 1))
    assert "overlap" not in {finding.topic for finding in study.findings}


@pytest.mark.parametrize(
    "mark", [np.arange(450), pd.date_range("2020-01-01", periods=450).strftime("%Y-%m-%d")]
)
def test_equal_rows_with_other_dates_or_numbers_are_copies_only_if_their_outcomes_agree(mark):
    thrice = pd.concat([make_frame(150)] * 3).assign(mark=mark)
    assert "copies" in topics(make_table(thrice))
    assert "copies" not in topics(make_table(thrice.assign(left=RANDOM.random(450) < 0.5)))


@pytest.mark.parametrize(("first", "shared"), [(60, "240 of"), (120, None)])
def test_an_external_table_that_shares_people_is_told_so(first, shared):
    other = VISITS.assign(a=VISITS["a"] + 0.005, xyz=PERSON + first)
    study = Study.from_frame(VISITS.assign(xyz=PERSON), "left", external=other)
    said = [finding.text[:6] for finding in study.findings if finding.topic == "overlap"]
    assert said == ([shared] if shared else [])
    assert study.external.sample.size == 120
