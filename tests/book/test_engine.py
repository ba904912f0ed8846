"""theme/engine.js under the real Quarto, on a book of a few small pages."""

import json
import os
import re
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
import rendered
import yaml
from made_up import make_frame

from heartbook.cli import main

pytestmark = pytest.mark.book

FIRST = """\
# First {.unnumbered}

```{python}
import helper, json
json.touched = secret = 1
print(helper.WORD, open("note.txt").read())
```

Twice three is `{python} 2 * 3`.
"""
SECOND = """\
# Second

```{python}
import json
print("secret" in dir(), hasattr(json, "touched"))
```
"""
THIRD = """\
# Third

```{python}
from heartbook import Study
print(Study.open().settings.words.row)
```
"""
EVERYTHING = """\
# Everything

```{python}
import sys
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown, display
print("one", end=" ")
print("line")
display(Markdown("*shown*"))
print("a remark", file=sys.stderr)
[1, 2]
```

```{python}
#| label: fig-line
#| fig-cap: A line.
plt.plot([1, 2], [3, 5]);
```

```{python}
#| eval: false
raise SystemExit
```

```{python}
#| echo: false
#| output: asis
Markdown("| a |\\n|---|\\n| 1 |")
```

See @fig-line: `{python} 1 + 1`, `{python} "a*b"` and `{python} Markdown("**c**")`.
"""


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    place = tmp_path_factory.mktemp("engine")
    make_frame(80)[["age", "left"]].to_csv(place / "t.csv", index=False)
    folder = place / "a book"
    main(["new", str(folder), "--data", str(place / "t.csv"), "--target", "left"])
    edit(folder / "study.yml", "effort: auto", "effort: reduced")
    config = yaml.safe_load((folder / "_quarto.yml").read_text("utf-8"))
    config["book"] |= {"chapters": ["index.qmd", "second.qmd", "third.qmd"], "appendices": []}
    files = {"index.qmd": FIRST, "second.qmd": SECOND, "third.qmd": THIRD, "note.txt": "noted"}
    files |= {"helper.py": "WORD = 'helped'\n", "_quarto.yml": yaml.safe_dump(config)}
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    assert main(["prerender", str(folder)]) == 0
    return folder


@pytest.fixture
def folder(template, tmp_path):
    return Path(shutil.copytree(template, tmp_path / "a book"))


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def render(folder, *arguments, command=("quarto", "render"), status=0):
    done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stderr[-3000:]
    return done.stdout + done.stderr


def executed(log):
    return [page for line in re.findall(r"Executing (.*)", log) for page in line.split(", ")]


def text_of(folder, name):
    return rendered.Page(folder / "_book" / f"{name}.html").text


def test_each_page_runs_once_alone_and_again_only_when_what_it_read_changes(folder):
    assert executed(render(folder)) == ["index.qmd", "second.qmd", "third.qmd"]
    assert "False False" in text_of(folder, "second")
    assert "helped noted" in rendered.pdf_text(folder / "_book")
    folder = Path(shutil.copytree(folder, folder.with_name("a copy")))
    for name, old, new, pages, shown in [
        ("index.qmd", "Twice", "Two times", [], "Two times three is 6"),
        ("helper.py", "helped", "aided", ["index.qmd"], "aided noted"),
        ("note.txt", "noted", "marked", ["index.qmd"], "aided marked"),
        ("study.yml", 'row: "row"', "row: walrus", ["third.qmd"], "walrus"),
    ]:
        edit(folder / name, old, new)
        assert executed(render(folder, "--to", "html")) == pages
        assert shown in text_of(folder, "index") + text_of(folder, "third")
    assert rendered.html_faults(folder / "_book") == []  # and so no link to the absent PDF


def test_one_page_renders_alone_and_a_failure_names_its_line(folder):
    assert executed(render(folder, "second.qmd", "--to", "html")) == ["second.qmd"]
    edit(folder / "index.qmd", "helper.WORD", "helper.NOPE")
    assert "index.qmd:6: AttributeError" in render(folder, "index.qmd", "--to", "html", status=1)
    (folder / "index.qmd").write_text(FIRST.replace("2 * 3", "2 / 0"))
    assert "index.qmd:9: ZeroDivisionError" in render(folder, "index.qmd", "--to", "html", status=1)


def test_heartbook_render_does_nothing_only_while_all_is_current(folder):
    def rendered_again():
        return "up to date" not in render(folder, command=("heartbook", "render"))

    assert (rendered_again(), rendered_again()) == (True, False)
    (folder / "_book" / "report.pdf").unlink()
    assert (rendered_again(), rendered_again()) == (True, False)
    edit(folder / "theme" / "book.scss", "}", "} ")
    assert rendered_again()


@pytest.mark.parametrize("page", ["everything", "chapters/trees", "chapters/workshops/pruning"])
def test_quartos_own_jupyter_engine_gives_the_same_page(book, tmp_path, page):
    main(["new", str(tmp_path)])
    shutil.copytree(book.parent / ".heartbook" / "cache", tmp_path / ".heartbook" / "cache")
    (tmp_path / "everything.qmd").write_text(EVERYTHING)
    edit(tmp_path / "_quarto.yml", "    - index.qmd\n", "    - index.qmd\n    - everything.qmd\n")

    def seen():
        log = render(tmp_path, f"{page}.qmd", "--to", "html")
        html = (tmp_path / "_book" / f"{page}.html").read_text("utf-8")
        main_part = re.findall(r"(?s)<main.*</main>", html)[0]
        figures = sorted((tmp_path / "_book" / f"{page}_files").rglob("*.svg"))
        drawn = [re.sub(r'<dc:date>.*|(id="|#)[mp]\w{10}', "", it.read_text()) for it in figures]
        # A cell's id is random.
        return "Starting python3 kernel" in log, re.sub(r'id="\w{8}"', "", main_part), drawn

    ours = seen()
    edit(tmp_path / "_quarto.yml", "engines:\n  - path: theme/engine.js\n", "")
    theirs = seen()
    assert (ours[0], theirs[0], len(ours[2]) > 0) == (False, True, True)
    assert ours[1:] == theirs[1:]


def test_pages_run_where_processes_cannot_fork(folder):
    code = (
        "import multiprocessing, os, sys; from heartbook.cli import main; del os.fork;"
        "multiprocessing.get_all_start_methods = lambda: ['spawn']; sys.exit(main(['cells']))"
    )
    step = {"code": "import os; print(hasattr(os, 'seen')); os.seen = 1"}
    jobs = [
        {"page": name, "key": name, "steps": [step], "lines": [1], "result": f"{name}.json"}
        for name in "abc"
    ]
    subprocess.run(["python", "-c", code], input=json.dumps(jobs).encode(), cwd=folder, check=True)
    for name in "abc":
        (outputs,) = json.loads((folder / f"{name}.json").read_text())["outputs"]
        assert outputs[0]["text"] == ["False\n"]


def test_preview_follows_an_edit(folder):
    command = "quarto", "preview", "--no-browser", "--host", "127.0.0.1", "--port", "7931"
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL, process_group=0)

    def eventually_shows(text):
        for _ in range(120):
            try:
                with urllib.request.urlopen("http://127.0.0.1:7931/index.html") as page:
                    if text in page.read().decode():
                        return True
            except OSError:
                pass
            time.sleep(1)
        return False

    try:
        assert eventually_shows("three is 6")
        edit(folder / "index.qmd", "2 * 3", "7 * 11")
        assert eventually_shows("three is 77")
    finally:
        os.killpg(process.pid, 9)
        process.wait()
