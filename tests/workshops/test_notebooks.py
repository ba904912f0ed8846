"""The downloads: what they hold, and that they run with neither the checkout nor heartbook."""

import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from heartbook.project.postrender import postrender
from heartbook.workshops.notebooks import WORKSHOPS, write_notebooks
from heartbook.workshops.source import Cell, read_chapter
from heartbook.workshops.standalone import standalone


@pytest.fixture(scope="module")
def project(root, tmp_path_factory):
    copy = tmp_path_factory.mktemp("project")
    for folder in ("chapters", "data"):
        shutil.copytree(root / folder, copy / folder)
    write_notebooks(copy)
    return copy


def read(project, name):
    return nbformat.read(project / "notebooks" / f"{name}.ipynb", as_version=4)


def prose(notebook):
    """All the Markdown that a student sees, whether written in a cell or put out by one."""
    written = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "\n".join(written + [out.get("data", {}).get("text/markdown", "") for out in outputs])


@pytest.mark.parametrize("name", WORKSHOPS)
def test_a_notebook_runs_from_the_files_that_its_page_links_to(project, tmp_path, name):
    page = (project / "chapters" / "workshops" / f"{name}.qmd").read_text("utf-8")
    for link in re.findall(r"\]\(/(notebooks/.+?)\)", page):
        shutil.copy(project / link, tmp_path)
    notebook = nbformat.read(tmp_path / f"{name}.ipynb", as_version=4)
    uninstall = nbformat.v4.new_code_cell("import sys; sys.modules['heartbook'] = None")
    notebook.cells.insert(0, uninstall)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    pictures = sum("image/png" in output.get("data", {}) for output in outputs)
    assert pictures == page.count("#| label: fig-")
    assert prose(notebook).count("…") == 1  # Only the note that explains the gaps still has one.


@pytest.mark.parametrize("name", WORKSHOPS)
def test_a_notebook_has_the_lesson_and_no_quarto_markup(project, name):
    notebook, path = read(project, name), project / "chapters" / "workshops" / f"{name}.qmd"
    nbformat.validate(notebook)
    sources, text = [cell.source for cell in notebook.cells], prose(notebook)
    markup = r":::|\{python\}|\{[#.]|#\||@(sec|fig|exr|tbl|eq)-|\]\([#/]|Solution|assert "
    assert not re.search(markup, "\n".join(sources))
    for cell in read_chapter(path):
        if isinstance(cell, Cell) and cell.shown:
            assert cell.code.replace('"data/', '"') in sources
    assert set(re.findall(r"Figure (\d+)", text)) == set(re.findall(r"\*\*Figure (\d+)", text))
    assert text.count("### Exercise") == path.read_text("utf-8").count("{#exr-")


def test_a_reference_to_a_chapter_becomes_its_title(project):
    assert "from the chapter “Growing a tree”." in prose(read(project, "pruning"))


def test_unchanged_files_are_left_alone(project):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in (project / "notebooks").iterdir()}

    before = stamps()
    write_notebooks(project)
    assert stamps() == before


def test_an_edited_notebook_is_kept_and_an_untouched_one_follows_its_chapter(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    (copy / "notebooks" / "counts.ipynb").write_text("my answers")
    for name in "counts", "pruning":
        with (copy / "chapters" / "workshops" / f"{name}.qmd").open("a") as chapter:
            chapter.write("\nA new last sentence.\n")
    write_notebooks(copy)
    assert (copy / "notebooks" / "counts.ipynb").read_text() == "my answers"
    assert "A new last sentence." in prose(read(copy, "pruning"))
    shutil.copytree(copy / "notebooks", copy / "_book" / "notebooks")
    postrender(copy)
    assert "A new last sentence." in prose(read(copy / "_book", "counts"))


def test_a_project_without_workshops_gets_no_notebooks(tmp_path):
    write_notebooks(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_the_writer_imports_nothing_heavy():
    code = "import sys, heartbook.workshops.notebooks; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "heartbook.workshops.notebooks" in loaded.split()
    assert not {"numpy", "pandas", "matplotlib", "sklearn", "nbformat"} & set(loaded.split())


def test_standalone_code_holds_only_what_it_needs():
    code = standalone("from heartbook.workshops.marks import LUMPS\ncolour = LUMPS[1][1]")
    namespace = {}
    exec(code, namespace)
    assert namespace["colour"] == namespace["POSITIVE"]
    assert "import" not in code
    assert "def " not in code
