"""Files as people save them give the same table as a clean one."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import make_frame, make_table, table_of

from heartbook import HeartbookError
from heartbook.data.numbers import as_numbers

FRAME = make_frame(80).rename(columns={"age": "âge"}).replace({"plus": "privilège"})
CLEAN = FRAME.to_csv(index=False)
GROUPED = FRAME.assign(spend=FRAME["spend"].map("{:,.2f}".format, na_action="ignore"))


def assert_as_clean(table):
    clean = make_table(FRAME)
    pd.testing.assert_frame_equal(table.X, clean.X)
    np.testing.assert_array_equal(table.y, clean.y)
    np.testing.assert_array_equal(table.rows, np.arange(len(FRAME)))
    assert table.X["spend"].sum() == pytest.approx(FRAME["spend"].sum())
    assert not table.noted


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


TEXTS = {
    "clean": CLEAN,
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "grouped digits": GROUPED.to_csv(index=False),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "lone cr": CLEAN.replace("\n", "\r"),
    "title": "Customers who left, 2026\n\n" + CLEAN,
    "padded title that names the outcome": "left,,,,,\n,,,,,\n" + CLEAN,
    "title with semicolons": "Report, first draft\n"
    + FRAME.to_csv(index=False, sep=";", decimal=","),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n", 5) + ",,,,,\n",
    "empty columns": each_line(lambda line: f",{line},,"),
    "trailing commas under the header": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "spaces": each_line(lambda line: " " + line.replace(",", " ,  ") + " "),
    "a full stop after a level": CLEAN.replace("basic", "basic.", 2),
    "a fence round it": f"```\n{CLEAN}```\n",
    "case of a few levels": CLEAN.replace("basic", "Basic ", 3).replace("gold", "ＧＯＬＤ", 2),
    **{
        f"gaps as {gap!r}": FRAME.to_csv(index=False, na_rep=gap)
        for gap in ("NA", "N/A", "?", "  ")
    },
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_files(tmp_path, name):
    assert_as_clean(table_of(tmp_path / "t.csv", TEXTS[name]))


def test_parquet(tmp_path):
    FRAME.astype({"plan": "category"}).to_parquet(tmp_path / "t.parquet")
    assert_as_clean(table_of(tmp_path / "t.parquet"))


@pytest.mark.parametrize("gap", ["", "N/A"])
def test_excel_with_a_title_a_margin_and_a_cover_sheet(tmp_path, gap):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Notes": ["See the next sheet"]}).to_excel(book, sheet_name="Cover")
        FRAME.to_excel(book, sheet_name="Rows", index=False, startrow=3, startcol=1, na_rep=gap)
        book.sheets["Rows"]["A1"] = "Customers"
        book.book.create_sheet("Empty")
    assert_as_clean(table_of(tmp_path / "t.xlsx"))


def test_two_sheets_that_could_each_be_the_table_need_a_choice(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME.head(60).to_excel(book, sheet_name="Old", index=False)
        FRAME.to_excel(book, sheet_name="New", index=False)
    with pytest.raises(HeartbookError, match=r"'Old', 'New'.*--sheet"):
        table_of(tmp_path / "t.xlsx")
    assert_as_clean(table_of(tmp_path / "t.xlsx", sheet="New"))


def test_a_path_with_spaces_and_accents(tmp_path):
    assert_as_clean(table_of(tmp_path / "mes données (1).csv", CLEAN))


def test_none_is_a_level(tmp_path):
    table = table_of(tmp_path / "t.csv", CLEAN.replace("basic", "None"))
    assert (table.X["plan"] == "None").sum() == (FRAME["plan"] == "basic").sum()


@pytest.mark.parametrize(
    ("no", "yes"),
    [
        ("0", "1"),
        ("-1", "1"),
        ("0.0", "1.0"),
        ("FALSE", "TRUE"),
        ("No", "yes "),
        (False, True),
        (0.0, 1.0),
    ],
)
def test_an_obvious_outcome(no, yes):
    frame = FRAME.assign(left=FRAME["left"].map({"no": no, "yes": yes}))
    np.testing.assert_array_equal(make_table(frame).y, FRAME["left"] == "yes")


@pytest.mark.parametrize(("no", "yes"), [(1, 2), (2, 1), ("stayed", "gone")])
def test_another_outcome_is_not_guessed(no, yes):
    frame = FRAME.assign(left=FRAME["left"].map({"no": no, "yes": yes}))
    with pytest.raises(HeartbookError, match="--positive"):
        make_table(frame)
    table = make_table(frame, outcome={"column": "left", "positive": yes})
    np.testing.assert_array_equal(table.y, FRAME["left"] == "yes")


def test_any_name_is_kept(tmp_path):
    names = ["年龄 é", 'a[0]{b}<c>,d:"e"/f\\g|h$i#j@k*l_m', "count", "model", "fold", "out, come"]
    table = table_of(
        tmp_path / "t.csv", FRAME.set_axis(names, axis=1).to_csv(index=False), names[-1]
    )
    assert list(table.variables) == names[:-1]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("年龄 é [x]{y}", "utf-8"),
        ("é", "utf-8"),
        ("€ £ ß", "utf-8"),
        ("€ £ ß", "cp1252"),
        ("Ø", "cp1252"),
    ],
)
def test_one_foreign_name_in_a_plain_file_is_decoded_right(tmp_path, name, encoding):
    text = (
        make_frame(120)
        .rename(columns={"age": name})
        .assign(odd="$a$ & {{<b>}}")
        .to_csv(index=False)
    )
    assert name in table_of(tmp_path / "t.csv", text.encode(encoding)).variables


def doubtful(separator, cell="1,{}"):
    amounts = [cell.format(100 + row * 7 % 50) for row in range(len(FRAME))]
    return FRAME[["plan", "left"]].assign(amount=amounts).to_csv(index=False, sep=separator)


def test_grouped_thousands_in_a_comma_separated_file(tmp_path):
    assert table_of(tmp_path / "t.csv", doubtful(",")).X["amount"].min() == 1100


@pytest.mark.parametrize("text", [doubtful(";"), doubtful("\t"), doubtful(";", "1.{}")])
def test_an_ambiguous_number_names_its_column_and_the_setting(tmp_path, text):
    with pytest.raises(HeartbookError, match=r"'amount'.*`decimal`"):
        table_of(tmp_path / "t.csv", text)
    lowest = {table_of(tmp_path / "t.csv", decimal=mark).X["amount"].min() for mark in ".,"}
    assert lowest == {1.1, 1100}


def test_another_column_settles_an_ambiguous_one(tmp_path):
    text = FRAME.assign(amount=1 + np.arange(101, 181) / 1000).to_csv(
        index=False, sep=";", decimal=",", float_format="%.3f"
    )
    assert table_of(tmp_path / "t.csv", text.replace("0;", ";")).X["amount"].max() < 2


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_numbers_survive_any_national_style(cents, marks):
    styled = [f"{it / 100:,.2f}".translate(str.maketrans(",.", marks)) for it in cents]
    assert as_numbers(pd.Series(styled), marks[1]).tolist() == [it / 100 for it in cents]


def test_signs_and_symbols():
    cells = pd.Series(
        [
            "$1,200.50",
            "12 %",
            "−3",
            "(4.5)",
            "+6",
            "1e3",
            "1,5",
            "7.5-",
            "４２",
            "1\u00a0000",
            "1,2,3",
        ]
    )
    np.testing.assert_array_equal(
        as_numbers(cells), [1200.5, 12, -3, -4.5, 6, 1000, 1.5, -7.5, 42, 1000, np.nan]
    )
