"""heartbook through the interfaces that its users call."""

import shutil
import sys
import time
from pathlib import Path

from benchmarks.tables import made_up
from benchmarks.timing import ROOT, WORK, Cost, timed, typical
from heartbook import Study
from heartbook.validation.metrics import measure

FIRST_RELEASE = "1ab7934"
_READ_AND_WRITE = "import pandas; pandas.read_csv('new.csv').to_csv('copy.csv', index=False)"


def book() -> dict[str, float]:
    folder = _new("heart")
    found = {"fit": timed("heartbook", "fit", folder).seconds}
    shutil.rmtree(folder / ".heartbook")
    found["cold"] = timed("quarto", "render", folder).seconds
    found["quarto, unchanged"] = timed("quarto", "render", folder).seconds
    found["edited"] = _after_an_edit(folder)
    timed("make", "book")
    found["make, unchanged"] = typical("make", "book")
    return found


def first_release() -> float:
    """A cold render of the book as it was, in this environment and so without a .conda/ to list."""
    folder = WORK / FIRST_RELEASE
    shutil.rmtree(folder, ignore_errors=True)
    timed("git", "clone", "--quiet", ROOT, folder)
    timed("git", "checkout", "--quiet", FIRST_RELEASE, folder=folder)
    library = WORK / f"{FIRST_RELEASE}-library"
    install = "install", "--quiet", "--no-deps", "--upgrade", "--target", library
    timed(sys.executable, "-m", "pip", *install, folder, "beautifulsoup4", "soupsieve")
    return timed("env", f"PYTHONPATH={library}", "quarto", "render", folder).seconds


def _after_an_edit(folder: Path) -> float:
    """The edit adds an expression, so that the chapter's cells run again."""
    with (folder / "chapters" / "logistic.qmd").open("a") as chapter:
        chapter.write("\nOne more sentence, of `{python} 2 + 4` words.\n")
    return timed("quarto", "render", "chapters/logistic.qmd", "--to", "html", folder=folder).seconds


def start_up() -> dict[str, float]:
    return {
        "import": typical(sys.executable, "-c", "import pandas, sklearn.ensemble"),
        "help": typical("heartbook", "--help"),
        "check": typical("heartbook", "check", ROOT),
    }


def large() -> dict[str, Cost]:
    """`new`, `fit` and the render of 100,000 rows, then `predict` on a million."""
    made, folder = _new_for(100_000, 30)
    found = {
        "new": made,
        "fit": timed("heartbook", "fit", folder),
        "render": timed("quarto", "render", folder),
    }
    made_up(1_000_000, seed=1).drop(columns="y").to_csv(folder / "new.csv", index=False)
    found["pandas"] = timed(sys.executable, "-c", _READ_AND_WRITE, folder=folder)
    found["predict"] = timed(
        "heartbook", "predict", "new.csv", "--output", "out.csv", folder=folder
    )
    return found


def fit_of(rows: int, columns: int) -> Cost:
    return timed("heartbook", "fit", _new_for(rows, columns)[1])


def cost_of_the_rule() -> dict[str, dict[str, float]]:
    """The log loss on 50,000 fresh rows of each model fitted to 20,000, under both efforts."""
    train, test = made_up(20_000, 12), made_up(50_000, 12, seed=1)
    studies = {
        it: Study.from_frame(train, "y", external=test, effort=it) for it in ("full", "reduced")
    }
    found = {}
    for effort, study in studies.items():
        start = time.perf_counter()
        study.runner.run([study.fit_task(name) for name in reversed(study.models)])
        found[effort] = {"seconds": time.perf_counter() - start} | {
            name: measure(study.predictions(name, "external")["external"])["log_loss"]
            for name in study.models
        }
    return found


def _new(name: str) -> Path:
    shutil.rmtree(WORK / name, ignore_errors=True)
    timed("heartbook", "new", WORK / name)
    return WORK / name


def _new_for(rows: int, columns: int) -> tuple[Cost, Path]:
    folder = WORK / f"{rows}x{columns}"
    shutil.rmtree(folder, ignore_errors=True)
    made_up(rows, columns).to_csv(WORK / "table.csv", index=False)
    return timed("heartbook", "new", folder, "--data", WORK / "table.csv", "--target", "y"), folder
