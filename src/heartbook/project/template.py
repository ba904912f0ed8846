"""Copying the book into a project: whole, or without what is only true of the heart data."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from heartbook.compute.fingerprint import PACKAGE
from heartbook.project.wheel import write_wheel

BOOK = PACKAGE / "book" if (PACKAGE / "book").is_dir() else PACKAGE.parent.parent
"""A wheel carries the book's files inside the package; in a checkout they are where they live."""

PARTS = (
    "_quarto.yml",
    "_environment",
    "index.qmd",
    "study.yml",
    "environment.yml",
    "chapters",
    "theme",
    "data",
)
HEART_ONLY = ("study.yml", "data/", "chapters/heart/", "chapters/workshops/")
_HEART_BLOCK = re.compile(r"^<!-- heart -->\n.*?^<!-- /heart -->\n", re.DOTALL | re.MULTILINE)

_README = """\
# A heartbook project

`study.yml` describes the study, `data/` holds its table, and `index.qmd` and `chapters/` are the
report, a Quarto book that you may edit.

```sh
conda env create --name my-report --file environment.yml   # once; or mamba, or micromamba
conda activate my-report
heartbook check               # how the table was read
quarto render                 # _book/index.html and a PDF beside it; CSV files in results/
heartbook predict new.csv     # score new rows
```

Keep the environment out of this folder: Quarto lists every file in it at each render.
The wheel in this folder is the version of heartbook that wrote it. `.heartbook/` is a cache, and
safe to delete. `data/`, `results/` and `.heartbook/` hold the table's rows, so share only `_book/`;
its scatter plots still show the values of some rows.
"""
_IGNORED = (".conda", ".heartbook", ".quarto", "_book", "notebooks", "results")


def book_files() -> Iterator[str]:
    """The book's own files, relative to `BOOK`, without what a render leaves among them."""
    for part in PARTS:
        for path in sorted((BOOK / part).rglob("*")) or [BOOK / part]:
            name = path.relative_to(BOOK).as_posix()
            if path.is_file() and not re.search(
                r"_files/|\.quarto_ipynb|^chapters.*\.html$|/\.", name
            ):
                yield name


def copy_heart_book(folder: Path) -> None:
    for name in book_files():
        _copy(name, folder)


def copy_report(folder: Path, outcome: str) -> None:
    for name in book_files():
        if not name.startswith(HEART_ONLY):
            _copy(name, folder)
    for page in [*folder.glob("*.qmd"), *folder.glob("chapters/**/*.qmd")]:
        page.write_text(without_heart(page.read_text("utf-8")), "utf-8")
    config = yaml.safe_load((folder / "_quarto.yml").read_text("utf-8"))
    book = config["book"]
    # A title is Markdown in some of Quarto's templates and raw text in others; only words are safe.
    plain = re.fullmatch(r"[^\W_]+([ _-][^\W_]+)*", outcome) and len(outcome) <= 40
    book["title"] = f"Predicting {outcome if plain else 'the outcome'}"
    book["subtitle"] = "Models compared on rows that they never saw"
    book["author"] = "Automated report"
    book["output-file"] = "report"
    for key in "chapters", "appendices":
        book[key] = _shared_chapters(book[key])
    config["project"].pop("resources", None)
    (folder / "_quarto.yml").write_text(
        yaml.safe_dump(config, sort_keys=False, allow_unicode=True), "utf-8"
    )


def listed_chapters(book: dict[str, Any]) -> list[str]:
    """The chapters of _quarto.yml's `book`, in reading order."""
    entries = [*book["chapters"], *book.get("appendices", [])]
    return [
        it
        for entry in entries
        for it in (entry["chapters"] if isinstance(entry, dict) else [entry])
    ]


def without_heart(page: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", _HEART_BLOCK.sub("", page))


def with_wheel(environment: str, wheel: str) -> str:
    return environment.replace("--editable .", f"./{wheel}")


def add_environment(folder: Path) -> None:
    """Make the project independent of this installation, by giving it a wheel of the package."""
    wheel = write_wheel(folder, {f"book/{name}": BOOK / name for name in book_files()})
    environment = folder / "environment.yml"
    environment.write_text(with_wheel(environment.read_text("utf-8"), wheel.name), "utf-8")
    (folder / "README.md").write_text(_README, "utf-8")
    (folder / ".gitignore").write_text("".join(f"/{name}/\n" for name in _IGNORED), "utf-8")
    (folder / ".gitattributes").write_text("data/* -text\n", "utf-8")


def _copy(name: str, folder: Path) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(BOOK / name, folder / name)


def _shared_chapters(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if isinstance(entry, dict):
            if chapters := _shared_chapters(entry["chapters"]):
                kept.append(entry | {"chapters": chapters})
        elif not entry.startswith(HEART_ONLY):
            kept.append(entry)
    return kept
