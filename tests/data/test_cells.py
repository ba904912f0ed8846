"""Cells as laboratories and spreadsheets write them, and the doubts that they raise."""

import numpy as np
import pandas as pd
import pytest
from made_up import make_frame, make_table

from heartbook import HeartbookError
from heartbook.audit import audit

FRAME = make_frame(300)
RANDOM = np.random.default_rng(2)
VALUES = RANDOM.uniform(20, 120, 300).round(1)
POSITIVE = FRAME["left"] == "yes"


def read(cells, name="x", **column):
    return make_table(FRAME.assign(**{name: cells}), columns={name: column})


def doubts(table):
    return [finding.topic for finding in audit(table) if finding.cure]


def test_limits_are_numbers_held_at_their_limit():
    table = read([">90" if it > 90 else "< 70,0" if it < 70 else str(it) for it in VALUES])
    np.testing.assert_array_equal(table.X["x"], VALUES.clip(70, 90))
    assert [finding.topic for finding in audit(table)] == ["limits"]


@pytest.mark.parametrize("style", ["{} kg", "{}kg", "{} mL/min/1.73m2", "{} mm Hg", "€ {}", "{}%"])
def test_a_number_with_its_unit(style):
    table = read([style.format(it) for it in VALUES])
    np.testing.assert_array_equal(table.X["x"], VALUES)
    assert (table.variables["x"].unit, audit(table)) == (style.format("").strip(), [])


def test_another_unit_is_named_and_never_taken_at_face_value():
    table = read([f"{it} {'kg' if row % 3 else 'lb'}" for row, it in enumerate(VALUES)])
    assert table.X["x"].isna().tolist() == [row % 3 == 0 for row in range(300)]
    assert (doubts(table), "lb" in audit(table)[0].detail) == (["mixed units"], True)


def test_a_unit_among_bare_numbers_counts_only_if_it_is_the_columns():
    cells = ["18 months", *VALUES[1:]]
    assert np.isnan(read(cells).X.at[0, "x"])
    assert (
        read(cells, unit="months").X.at[0, "x"] == read(cells, "x_months").X.at[0, "x_months"] == 18
    )


@pytest.mark.parametrize(
    ("first", "others", "expected"),
    [
        ("$40", VALUES, 40),
        ("40 %", VALUES, 40),
        ("40 %", VALUES / 200, 0.4),
        ("0.4", [f"{it}%" for it in VALUES], 40),
    ],
)
def test_a_sign_on_only_some_cells(first, others, expected):
    assert read([first, *others[1:]]).X.at[0, "x"] == expected


def test_a_pair_is_two_numbers():
    low = RANDOM.integers(60, 100, 300)
    table = read([f"{a + 50}/{a}" for a in low])
    np.testing.assert_array_equal(table.X[["x (1st)", "x (2nd)"]], np.column_stack([low + 50, low]))
    assert table.sample.groups is None


def test_a_dot_is_a_gap():
    table = read(np.where(VALUES < 80, RANDOM.choice([".", ".a"], 300), VALUES.astype(str)))
    np.testing.assert_array_equal(table.X["x"], np.where(VALUES < 80, np.nan, VALUES))
    assert audit(table) == []


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("lifetime_value", RANDOM.integers(21_000, 59_000, 300), "number"),
        ("age_days", RANDOM.integers(20_000, 30_000, 300), "number"),
        ("turnover", RANDOM.lognormal(19, 2, 300).round(), "number"),
        ("x", 202_001 + np.arange(300) // 25, "date"),
        ("x", RANDOM.integers(1_600_000_000, 1_700_000_000, 300), "date"),
        ("x", RANDOM.integers(1_600_000_000_000, 1_700_000_000_000, 300), "date"),
        ("x", pd.date_range("2020-01-01", periods=300).strftime("%Y%m%d"), "date"),
        ("x", pd.date_range("2020-01-01", periods=300).strftime("%d%b%Y"), "date"),
        ("x", RANDOM.choice(["01730", "00412", "48110"], 300), "category"),
        ("x", RANDOM.choice(["1st", "2nd", "3rd"], 300), "category"),
        ("x", RANDOM.choice(["<20", "20-39", "40-59", "60+"], 300), "category"),
        ("x", pd.Categorical(RANDOM.choice([1, 2, 3, 4], 300)), "category"),
        (
            "x",
            [f"{it} High Street" if it % 2 else f"{it} Mill{it} Lane" for it in range(300)],
            "text",
        ),
    ],
)
def test_the_cells_decide_the_kind(name, cells, kind):
    assert read(cells, name).kinds[name] == kind


def test_case_parts_genotypes_and_what_the_settings_list_and_nothing_else():
    def levels(spellings, **column):
        return list(read(RANDOM.choice(spellings, 300), **column).variables["x"].levels)

    assert levels(["AA", "Aa", "aa"]) == ["AA", "Aa", "aa"]
    assert len(levels(["Male", "male", "MALE", "Female"])) == 2
    assert doubts(read(RANDOM.choice(["Co", "CO", "Ni"], 300))) == ["case"]
    assert levels(["Co", "CO", "Ni"], levels={"Co": None, "CO": None}) == ["Co", "CO", "Ni"]


def test_a_level_named_na_raises_a_doubt_and_can_be_kept():
    cells = RANDOM.choice(["NA", "EU", "APAC"], 300)
    assert doubts(read(cells)) == ["NA"]
    kept = read(cells, levels={"NA": "North America"})
    assert (kept.X["x"].tolist(), doubts(kept)) == (cells.tolist(), [])


def test_a_scarce_level_is_not_the_reference():
    assert (
        next(iter(read(["adhoc", *["day"] * 99, *["night"] * 200]).variables["x"].levels))
        == "night"
    )


def test_long_names_are_told_apart():
    start = "Over the past month, how often were you troubled by the following? "
    table = make_table(FRAME.rename(columns={"age": start + "Sleep", "spend": start + "Worry"}))
    assert [it.label for it in table.numbers] == ["…Sleep", "…Worry"]


@pytest.mark.parametrize(
    ("cells", "topic", "cure"),
    [
        (RANDOM.choice([1, 2, 3, 4], 300), "codes", {"kind": "category"}),
        (RANDOM.integers(2010, 2020, 300), "time", {"per": 1}),
        (np.where(VALUES < 22, 13_000, VALUES), "wild values", {"missing": [13_000]}),
        (
            np.where(VALUES < 50, 0, RANDOM.gamma(4, 40, 300).round()),
            "missing code",
            {"missing": [0]},
        ),
        (
            np.where(POSITIVE, "late", RANDOM.choice(["late", "early"], 300)),
            "one-sided",
            {"kind": "ignore"},
        ),
    ],
)
def test_a_doubt_goes_with_its_cure(cells, topic, cure):
    assert (doubts(read(cells)), doubts(read(cells, **cure))) == ([topic], [])


def test_a_leak_is_found_among_many_levels():
    cells = [f"D{40 * y + row % 40}" for row, y in enumerate(POSITIVE)]
    assert audit(read(cells, kind="category"))[0].topic == "leak"


@pytest.mark.parametrize(
    "cells",
    [
        RANDOM.poisson(1.2, 300),
        RANDOM.lognormal(3, 1.5, 300),
        np.where(VALUES < 70, 0, RANDOM.exponential(500, 300).round()),
        [99, *RANDOM.normal(50, 9, 299).round()],
    ],
)
def test_counts_long_tails_real_zeros_and_a_lone_99_raise_no_doubt(cells):
    assert doubts(read(cells)) == []


@pytest.mark.parametrize(
    ("name", "others"), [("days", RANDOM.integers(200, 900, 300)), ("Beobachtung", 730)]
)
def test_follow_up_time_is_left_out_and_warned_of(name, others):
    cells = np.where(POSITIVE, RANDOM.integers(1, 700, 300), others)
    for column, used in ({}, False), ({"kind": "ignore"}, False), ({"kind": "number"}, True):
        table = read(cells, name, **column)
        (found,) = (finding for finding in audit(table) if finding.topic == "follow-up")
        assert (name in table.variables, found.serious) == (used, True)


def test_years_in_a_job_are_no_follow_up():
    years = RANDOM.poisson(np.where(POSITIVE, 1, 3) * RANDOM.gamma(2, 1, 300))
    assert "YearsAtCompany" in read(years, "YearsAtCompany").variables


def test_long_numbers_that_come_in_runs_are_a_likely_site():
    assert doubts(read(30_001 + np.arange(300) // 12, "provnum")) == ["likely site"]


GRADES = np.arange(300) % 5


@pytest.mark.parametrize("positive", [">1", ">= 2", "2,3,4", ["2", "3", "4"]])
def test_the_positive_values_may_be_a_list_or_a_comparison(positive):
    table = make_table(FRAME.assign(left=GRADES), outcome={"column": "left", "positive": positive})
    np.testing.assert_array_equal(table.y, GRADES > 1)


@pytest.mark.parametrize(
    ("cells", "positive", "cause"),
    [
        (GRADES, "2", '"2,"'),
        (GRADES, ">4", "No value"),
        (GRADES, "1,7", "never has the value '7'"),
        (np.where(GRADES == 4, "unsure", GRADES), ">0", "'unsure', which cannot be compared"),
    ],
)
def test_no_value_is_made_negative_by_accident(cells, positive, cause):
    with pytest.raises(HeartbookError, match=cause):
        make_table(FRAME.assign(left=cells), outcome={"column": "left", "positive": positive})
