"""A user's report, made by the built wheel outside the checkout, from a table meant to hurt."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pdfplumber
import pytest
import rendered
from made_up import make_frame

pytestmark = pytest.mark.book

NAMES = {
    "age": "年龄 é [x]{y}",
    "spend": "cost in $ (or $k)",
    "plan": 'a|b_*c* <i>#1</i> "q" \\ @x',
    "member": "model",
    "branch": "site <x>",
    "left": "out:{come}",
}
LEVELS = ["<script>f()</script>", "$a$ & $b$", "_under_ ../../x", "{{< var x >}}", "1+1 `c` @ref"]


def hostile_table(rows, seed):
    frame = make_frame(rows, seed)
    frame["plan"] = np.random.default_rng(seed).choice(LEVELS, rows)
    frame.loc[:2, "plan"] = [f"PLANTED rare {it}" for it in range(3)]
    frame["branch"] = frame["branch"].map({"North": "N|1", "South": "$S$", "West": "_W"})
    frame["account"] = [f"PLANTED{it // 2:05d}" for it in range(rows)]
    frame["age"] = frame["age"].astype(object).mask(frame.index == 9, "PLANTED word")
    return frame.rename(columns=NAMES)


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """Runs a command with the wheel's heartbook ahead of the checkout's."""
    place = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", place, Path(__file__).parents[2]],
        check=True,
        capture_output=True,
    )
    install = "-m", "pip", "install", "--no-deps", "--target", place / "lib", *place.glob("*.whl")
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    paths = {
        "PYTHONPATH": str(place / "lib"),
        "PATH": f"{place / 'lib' / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }

    def run(*command, status=0):
        done = subprocess.run(
            command, cwd=place, env=os.environ | paths, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr[-3000:]
        return done.stdout + done.stderr

    assert str(place) in run(
        "python", "-c", "from heartbook.project.template import BOOK; print(BOOK)"
    )
    run.place = place
    return run


@pytest.fixture(scope="module")
def project(shell):
    folder = shell.place / "mon café"
    hostile_table(300, 0).to_excel(shell.place / "table.xlsx", index=False)
    shell(
        "heartbook",
        "new",
        folder,
        "--data",
        "table.xlsx",
        "--target",
        NAMES["left"],
        "--site",
        NAMES["branch"],
        "--row",
        "customer",
    )
    hostile_table(120, 1).to_csv(folder / "data" / "second.csv", index=False)
    settings = (folder / "study.yml").read_text("utf-8").replace("effort: auto", "effort: reduced")
    settings = (
        settings.replace("\nsubgroups:", "\nsubgroups: {model: }")
        + "external: {file: data/second.csv}\n"
    )
    (folder / "study.yml").write_text(settings, "utf-8")
    log = shell("quarto", "render", folder)
    assert not re.findall(r"(?i).*\bwarn(?:ing)?\b.*", log)
    return folder


def html_text(project):
    return "\n".join(rendered.Page(it).text for it in (project / "_book").rglob("*.html"))


def test_both_formats_are_clean(project):
    book = project / "_book"
    assert rendered.html_faults(book) + rendered.pdf_faults(rendered.the_pdf(book)) == []


def test_names_and_levels_arrive_as_text(project, visit):
    def squeezed(text):
        return re.sub(r"[\s\u200b]", "", text)

    for text in html_text(project), rendered.pdf_text(project / "_book"):
        assert [it for it in [*NAMES.values(), *LEVELS] if squeezed(it) not in squeezed(text)] == []
    with pdfplumber.open(rendered.the_pdf(project / "_book")) as pdf:
        sizes = {
            round(it["size"], 1)
            for page in pdf.pages[:9]
            for it in page.chars
            if it["text"] == "龄"
        }
    assert min(sizes) < 8.2, "the smallest type is in the figures, where the name must show too"
    assert rendered.files_holding(project / "_book", "<script>f()") in ([], ["search.json"])
    with visit(project / "_book") as page:
        page.goto("chapters/calculator.html")
        assert set(LEVELS) < set(page.locator("#calculator-case option").all_text_contents())


def test_nothing_private_and_nothing_about_hearts_is_published(project):
    book = project / "_book"
    assert rendered.files_holding(book, "PLANTED") + rendered.local_paths(book, project) == []
    assert rendered.files_holding(project / "data", "PLANTED") != []
    text = html_text(project) + rendered.pdf_text(book) + (book / "search.json").read_text("utf-8")
    assert not re.findall(r"(?i)PLANTED|\b(?:hearts?|patients?|hospitals?|disease)\b", text)
    assert "120 rows of the second table" in text


def test_the_projects_own_wheel_installs_and_can_make_a_project(project, shell):
    again = shell.place / "again"
    shell("python", "-m", "pip", "install", "--no-deps", "--target", again, *project.glob("*.whl"))
    shell("env", f"PYTHONPATH={again}", again / "bin" / "heartbook", "new", "heart")
    assert (shell.place / "heart" / "data" / "heart.csv").is_file()


def test_a_change_shows_in_the_next_render_and_no_change_reruns_nothing(project, shell):
    """On a one-chapter copy of the book, since every change reruns every chapter."""
    config = (project / "_quarto.yml").read_text("utf-8")
    short = re.sub(r"(?ms)^  chapters:\n.*?(?=^\w)", "  chapters: [index.qmd]\n", config)
    folder = Path(shutil.copytree(project, shell.place / "short"))
    (folder / "_quarto.yml").write_text(short, "utf-8")

    def render():
        log = shell("quarto", "render", folder, "--to", "html")
        return "Executing" in log, rendered.Page(folder / "_book" / "index.html").text

    def edit(path, old, new):
        path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")

    assert "300 customers" in render()[1]
    assert not render()[0]
    assert "Wrote" in shell("heartbook", "bundle", folder)
    edit(folder / "study.yml", '"customer"', "client")
    assert "out of date" in shell("heartbook", "bundle", folder, status=2)
    assert "300 clients" in render()[1]
    edit(shell.place / "lib/heartbook/report/summary/say.py", "The table holds", "The table lists")
    assert "The table lists 300" in render()[1]
    hostile_table(280, 0).to_excel(folder / "data" / "table.xlsx", index=False)
    assert "280 clients" in render()[1]
    edit(folder / "index.qmd", "Where to read on", "Read on")
    assert "out of date" in shell("heartbook", "bundle", folder, status=2)
