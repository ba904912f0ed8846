"""Files from statistics packages, databases and spreadsheets, and files that are broken."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from made_up import make_frame, make_table, table_of
from pyarrow import parquet

from heartbook import HeartbookError
from heartbook.audit import audit
from heartbook.data.read import read_sheet

FRAME = make_frame(120)
PLANS = {1: "basic", 2: "gold", 3: "plus"}
CODED = FRAME.assign(
    plan=FRAME["plan"].map({label: code for code, label in PLANS.items()}),
    left=FRAME["left"].map({"no": 1, "yes": 2}),
    member=FRAME["member"].fillna(""),
)
LABELS = {"plan": PLANS, "left": {1: "No", 2: "Yes"}}


def assert_as_clean(table):
    clean = make_table(FRAME)
    pd.testing.assert_frame_equal(table.X, clean.X)
    np.testing.assert_array_equal(table.y, clean.y)


def test_spss_with_labels_and_missing_codes(tmp_path):
    pyreadstat.write_sav(
        CODED.fillna({"spend": -99}),
        tmp_path / "t.sav",
        column_labels={"age": "Age at entry"},
        variable_value_labels=LABELS,
        missing_ranges={"spend": [-99]},
    )
    assert_as_clean(table := table_of(tmp_path / "t.sav"))
    assert table.variables["age"].label == "Age at entry"
    assert table.variables["plan"].read(CODED["plan"])[0].tolist() == FRAME["plan"].tolist()


def test_stata_as_pandas_writes_it(tmp_path):
    CODED.to_stata(tmp_path / "t.dta", write_index=False, value_labels=LABELS, version=118)
    assert_as_clean(table_of(tmp_path / "t.dta"))


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(FRAME.fillna({"member": ""}), tmp_path / "t.xpt")
    assert_as_clean(table_of(tmp_path / "t.xpt"))


def test_parquet_keeps_declared_order_durations_and_long_numbers(tmp_path):
    ids = [None, *(1_234_567_890_123_456_789 + it for it in range(119))]
    order = ["plus", "basic", "gold"]
    columns = pa.Table.from_pandas(FRAME.assign(plan=pd.Categorical(FRAME["plan"], order)))
    added = {
        "customer_id": pa.array(ids, pa.int64()),
        "stay": pa.array([timedelta(hours=6 * (it % 50)) for it in range(120)]),
        "key": pa.array([bytes([255, it]) for it in range(120)]),
    }
    for name, cells in added.items():
        columns = columns.append_column(name, cells)
    parquet.write_table(columns.replace_schema_metadata(), tmp_path / "t.parquet")
    table = table_of(tmp_path / "t.parquet")
    assert list(table.variables["plan"].levels) == order
    assert table.X["stay"].tolist() == [it % 50 / 4 for it in range(120)]
    assert (set(table.left_out), table.sample.groups) == ({"customer_id", "key"}, None)
    assert read_sheet(tmp_path / "t.parquet").cells["customer_id"][1:].tolist() == ids[1:]


def test_a_workbook_as_its_owner_sees_it(tmp_path):
    frame = FRAME.sort_values("branch").assign(share=np.arange(120) % 101 / 100)
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        frame.head(0).to_excel(book, sheet_name="Form", index=False)
        frame.head(50).to_excel(book, sheet_name="Old", index=False)
        frame.to_excel(book, sheet_name="Rows", index=False)
        book.sheets["Old"].sheet_state = "hidden"
        page = book.sheets["Rows"]
        page.merge_cells("E2:E11")
        page["H1"] = "stay"
        for row in range(2, 122):
            page[f"G{row}"].number_format = "0%"
            page[f"H{row}"] = timedelta(hours=3 * (row % 40))
    table = table_of(tmp_path / "t.xlsx")
    assert table.X["branch"].tolist() == frame["branch"].tolist()
    assert table.X["share"].tolist() == [it % 101 for it in range(120)]
    assert table.X["stay"].tolist() == [row % 40 / 8 for row in range(2, 122)]


@pytest.mark.parametrize(
    ("encoding", "levels"),
    [
        ("gbk", ["基本套餐", "黄金会员", "高级服务"]),
        ("cp1251", ["базовый", "золотой", "расширенный"]),
        ("cp1250", ["základní služba", "zlatý účet", "rozšířený příplatek"]),
    ],
)
def test_another_encoding_is_read_named_and_can_be_stated(tmp_path, encoding, levels):
    plans = FRAME["plan"].map(dict(zip(PLANS.values(), levels, strict=True)))
    content = FRAME.assign(plan=plans).to_csv(index=False).encode(encoding)
    for stated, topics in (None, ["encoding"]), (encoding, []):
        table = table_of(tmp_path / "t.csv", content, encoding=stated)
        assert table.X["plan"].tolist() == plans.tolist()
        assert [finding.topic for finding in audit(table) if finding.cure] == topics


LINES = FRAME.to_csv(index=False).splitlines(keepends=True)


def changed(change, *numbers):
    return "".join(change(it) if n in numbers else it for n, it in enumerate(LINES, 1))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", changed(lambda it: '"' + it, 7, 17), "quotation mark on line 7"),
        ("t.csv", changed(lambda it: '"' + it, 100), "line 100"),
        ("t.csv", changed(lambda it: it.partition(",")[2], 90), "line 90 has 5 cells"),
        ("t.csv", changed(lambda it: "second batch\n" + it, 80), "line 80 has 1 cells"),
        ("t.csv", "".join(LINES[1:]), "seems to have no header"),
        ("t.arff", "@relation t\n", "ARFF format"),
        ("t.dta", "".join(LINES), "Could not read t.dta"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(HeartbookError, match=cause):
        table_of(tmp_path / name, text)


def test_line_breaks_in_cells_a_repeated_header_and_a_footnote_are_harmless(tmp_path):
    notes = [f"called, {it}\nno answer" for it in range(120)]
    frame = FRAME.assign(note=notes)
    parts = [it.to_csv(index=False) for it in (frame[:70], frame[70:])]
    assert_as_clean(table_of(tmp_path / "t.csv", "".join(parts) + "\nSource: made up\n"))
