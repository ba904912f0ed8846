"""Before a render, nothing stale is left and nothing current is redone."""

import shutil

import pytest
from made_up import make_frame

from heartbook import HeartbookError, Study
from heartbook.compute.stamps import ENVIRONMENT, STUDY, read_stamp
from heartbook.project import fit
from heartbook.study.results import write_results


@pytest.fixture
def prepared(project, run, monkeypatch):
    """Runs the pre-render script for two models. Says if it computed, and if pages must rerun."""
    computed, real = [], fit.bring_up_to_date
    monkeypatch.setattr(
        fit, "bring_up_to_date", lambda it: computed.append(real(it.restricted_to(["tree"])))
    )
    stamps = [None]

    def prepare():
        computed.clear()
        assert run("prerender", project)[0] == 0
        stamps.append([read_stamp(project / it) for it in (STUDY, ENVIRONMENT)])
        return bool(computed), stamps[-1] != stamps[-2]

    assert prepare() == (True, True)
    return prepare


def test_with_no_change_nothing_is_redone(prepared):
    assert prepared() == (False, False)


def test_results_that_another_command_replaced_are_written_again(project, run, prepared):
    whole = (project / "results" / "scores.csv").read_bytes()
    write_results(Study.open(project, ["ridge"]), project / "results")
    assert prepared() == (True, False)
    assert (project / "results" / "scores.csv").read_bytes() == whole


@pytest.mark.parametrize("folder", ["results", ".heartbook"])
def test_a_deleted_folder_is_made_again(project, prepared, folder):
    shutil.rmtree(project / folder)
    assert prepared() == (True, False)
    assert (project / folder).is_dir()


def test_a_table_outside_the_data_folder_is_watched_too(project, prepared):
    settings = project / "study.yml"
    settings.write_text(settings.read_text("utf-8").replace("data/mes", "../mes"), "utf-8")
    assert prepared() == (True, True)
    # The same table in other bytes: the report prints the file's checksum.
    make_frame().to_csv(project.parent / "mes données.csv", index=False, lineterminator="\r\n")
    assert prepared() == (True, True)


def test_a_users_preparing_function_runs_every_time(project):
    (project / "first_rows.py").write_text(
        "def prepare(cells, root):\n    return cells.head(int((root / 'count').read_text()))\n"
    )
    settings = project / "study.yml"
    text = settings.read_text("utf-8").replace(
        "\ndata:\n", "\ndata:\n  prepare: first_rows:prepare\n"
    )
    settings.write_text(text, "utf-8")
    for count in 150, 120:
        (project / "count").write_text(str(count))
        assert len(Study.open(project).table.y) == count


def test_the_cached_heart_table_depends_on_the_hospital_records(tmp_path, run):
    assert run("new", tmp_path)[0] == 0
    assert len(Study.open(tmp_path).table.y) == 918
    with (tmp_path / "data" / "heart_disease_uci.csv").open("a") as records:
        records.write("\n")
    with pytest.raises(HeartbookError, match="SHA-256"):
        Study.open(tmp_path).check()
