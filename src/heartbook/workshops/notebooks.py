"""Write each workshop as a Jupyter notebook that needs neither Quarto nor heartbook.

Nothing is executed here. A paragraph that quotes a computed number becomes a folded cell, which
shows the paragraph with gaps until the student runs it.
"""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from heartbook.compute.files import replacing
from heartbook.workshops.source import INLINE, Cell, read_chapter
from heartbook.workshops.standalone import standalone

WORKSHOPS = ("counts", "naive-bayes", "growing", "pruning", "many-trees")

_DATA = re.compile(r'"data/([\w-]+\.csv)"')
_TITLE = re.compile(r"^# (.+?) \{#(sec-[\w-]+)", re.MULTILINE)
_REFERENCE = re.compile(r"(?<!\w)@((?:sec|fig|exr|tbl|eq)-[\w-]*\w)")
_BOOK_ONLY = re.compile(r"^::: \{\.content-visible.*?^:::$\n*", re.DOTALL | re.MULTILINE)
_CALLOUT = re.compile(r"^::: \{\.callout-\w+\}\n## (.+?)\n(.*?)^:::$", re.DOTALL | re.MULTILINE)
_EXERCISE = re.compile(
    r"^::: \{#(exr-[\w-]+)\}\n## (.+?)\n(.*?)\n\[Solution\]\(.+?\)\.\n:::$",
    re.DOTALL | re.MULTILINE,
)
_FOLDED = {"jupyter": {"source_hidden": True}}


def write_notebooks(root: Path) -> None:
    """Bring `notebooks/` up to date, but leave alone whatever a student has changed in it."""
    folder = root / "notebooks"
    record = folder / ".as-written"
    written = set(record.read_text().split()) if record.is_file() else set()
    for name, content in downloads(root).items():
        path, fresh = folder / name, hashlib.sha256(content).hexdigest()
        found = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
        if found != fresh and (found is None or found in written):
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        elif found != fresh:
            print(f"Kept your changes to notebooks/{name}. Delete it to get the book's version.")
        if fresh not in written:
            with record.open("a") as checksums:
                print(fresh, file=checksums)


def downloads(root: Path) -> dict[str, bytes]:
    """Each workshop's notebook, and the tables that they read, by file name."""
    chapters = [root / "chapters" / "workshops" / f"{name}.qmd" for name in WORKSHOPS]
    titles = {
        label: title
        for path in (root / "chapters").rglob("*.qmd")
        for title, label in _TITLE.findall(path.read_text(encoding="utf-8"))
    }
    files = {}
    for chapter in filter(Path.exists, chapters):
        text = json.dumps(_notebook(chapter, titles), indent=1, ensure_ascii=False) + "\n"
        files[f"{chapter.stem}.ipynb"] = text.encode()
        for table in _DATA.findall(chapter.read_text(encoding="utf-8")):
            files[table] = (root / "data" / table).read_bytes()
    return files


def _notebook(chapter: Path, titles: dict[str, str]) -> dict[str, Any]:
    text = chapter.read_text(encoding="utf-8")
    names = {label: f"the chapter “{title}”" for label, title in titles.items()}
    for kind, pattern in [("Figure", r"#\| label: (fig-\S+)"), ("Exercise", r"\{#(exr-\S+)\}")]:
        names |= {label: f"{kind} {n}" for n, label in enumerate(re.findall(pattern, text), 1)}

    cells: list[dict[str, Any]] = []
    for part in read_chapter(chapter):
        if isinstance(part, str):
            cells += _prose(part, names)
        elif part.options.get("include") != "false":
            cells += _lesson(part, names)
        elif "heartbook" in part.code:  # The other excluded cell checks the book's claims.
            cells += _set_up(part, sorted(set(_DATA.findall(text))))
    return {
        "cells": [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells)],
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _set_up(cell: Cell, tables: list[str]) -> Iterator[dict[str, Any]]:
    keep = "".join(f" Keep `{table}` in the same folder as this notebook." for table in tables)
    yield _markdown(
        "*A workshop from the book* Predicting Heart Disease, *whose appendix has the solutions.*"
        f"\n\nYou need pandas, matplotlib and scikit-learn.{keep} Run every cell in order."
        " The folded cells draw the figures and fill in the numbers that the text shows as “…”;"
        " you need not read them."
    )
    yield _code(
        "# Set-up: the code that draws the figures.\n%matplotlib inline\n"
        '%config InlineBackend.figure_format = "retina"\n'
        f"from IPython.display import Markdown\n{standalone(cell.code)}",
        _FOLDED,
    )


def _lesson(cell: Cell, names: dict[str, str]) -> Iterator[dict[str, Any]]:
    code = _DATA.sub(r'"\1"', cell.code)
    figure = names.get(cell.options.get("label", ""))
    yield _code(code) if cell.shown else _code(f"# Draw {figure or 'it'}.\n{code}", _FOLDED)
    if figure:
        yield _markdown(f"**{figure}.** {_resolve(cell.options['fig-cap'], names)}")


def _prose(text: str, names: dict[str, str]) -> Iterator[dict[str, Any]]:
    text = _BOOK_ONLY.sub("", _resolve(text, names))
    text = re.sub(r"^(#+ .+?) \{#.*\}$", r"\1", text, flags=re.MULTILINE)
    text = _CALLOUT.sub(_quotation, text)
    start = 0
    for exercise in _EXERCISE.finditer(text):
        label, title, question = exercise.groups()
        yield from _paragraphs(text[start : exercise.start()])
        yield from _paragraphs(f"### {names[label]}: {title}\n\n{question}")
        yield _code("# Your answer" if "in code.*" in question else "# Check your answer here")
        start = exercise.end()
    yield from _paragraphs(text[start:])


def _resolve(text: str, names: dict[str, str]) -> str:
    """Put words in place of each cross-reference. A chapter that is missing is just "the book"."""

    def name(match: re.Match[str]) -> str:
        return names.get(match[1], "the book") if match[1].startswith("sec-") else names[match[1]]

    return _REFERENCE.sub(name, text)


def _quotation(callout: re.Match[str]) -> str:
    lines = [f"**{callout[1]}**", "", *callout[2].strip().splitlines()]
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _paragraphs(text: str) -> Iterator[dict[str, Any]]:
    paragraphs = [paragraph for paragraph in text.strip().split("\n\n") if paragraph]
    for live, group in itertools.groupby(paragraphs, lambda p: bool(INLINE.search(p))):
        joined = "\n\n".join(group)
        yield _live(joined) if live else _markdown(joined)


def _live(text: str) -> dict[str, Any]:
    pieces = INLINE.split(text)
    template = "{}".join(piece.replace("{", "{{").replace("}", "}}") for piece in pieces[::2])
    values = "".join(f"    {expression},\n" for expression in pieces[1::2])
    code = f'# Fill in the numbers below.\nMarkdown(r"""\n{template}\n""".format(\n{values}))'
    gaps = {"text/markdown": INLINE.sub("…", text)}
    cell = _code(code, _FOLDED)
    cell["outputs"] = [{"output_type": "display_data", "data": gaps, "metadata": {}}]
    return cell


def _markdown(text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def _code(code: str, metadata: dict[str, Any] | None = None) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "metadata": metadata or {},
        "source": code,
        "execution_count": None,
        "outputs": [],
    }
