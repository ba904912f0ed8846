"""Every cell and inline expression of the shared chapters runs on every kind of table."""

import ast
import io
import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.figure import Figure
from scipy.special import expit

from heartbook import Study
from heartbook.cli import main
from heartbook.errors import Unavailable
from heartbook.models.catalogue import MODELS
from heartbook.project.template import listed_chapters
from heartbook.study.results import compute

pytestmark = pytest.mark.book

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(2000, 200)).round(2)
LETTERS = pd.DataFrame(RANDOM.choice(list("abc"), (200, 3))).add_prefix("kind ")
TABLES = {
    "one number and 1 % positives": (
        pd.DataFrame({"x": X[:, 0], "y": RANDOM.random(2000) < expit(1.5 * X[:, 0] - 5.5)}),
        "AUC of 0.[789]",
    ),
    "only categories and no signal": (
        LETTERS.assign(y=RANDOM.random(200) < 0.5),
        "not shown to beat chance",
    ),
    "200 numbers": (
        pd.DataFrame(X[:100]).add_prefix("x").assign(y=X[:100, 0] + X[:100, 1] > 0),
        "too few cases",
    ),
    "the outcomes parted completely": (
        pd.DataFrame({"a": X[:1200, 0], "b": X[:1200, 1], "y": X[:1200, 0] > 2.2}),
        "may have leaked",
    ),
    "the fewest rows and a leak": (
        pd.DataFrame({"x": X[:20, 0], "tell": ["a", "b"] * 10, "y": [0, 1] * 10}),
        "may have leaked",
    ),
}


def run_chapter(source, tolerate=()):
    """What each cell and inline expression gives, with every figure drawn."""
    names, shown = {}, []
    for cell, inline in re.findall(r"(?ms)^```\{python\}\n(.*?)^```|`\{python\} ([^`]+)`", source):
        *body, last = ast.parse(cell or inline).body
        is_value = isinstance(last, ast.Expr)
        try:
            exec(
                compile(ast.Module(body if is_value else [*body, last], []), "cell", "exec"), names
            )
            value = eval(ast.unparse(last), names) if is_value else None
        except tolerate as reason:
            value = reason
        if isinstance(value, Figure):
            value.savefig(io.BytesIO(), format="svg")
            assert value.get_figheight() < 9, ast.unparse(last)
        elif value is not None:
            shown.append(str(getattr(value, "data", value)).replace("\\", ""))
    return "\n".join(shown)


@pytest.mark.parametrize("kind", TABLES)
def test_the_report_copes(kind, tmp_path, monkeypatch):
    frame, expected = TABLES[kind]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "matplotlib_inline.backend_inline.set_matplotlib_formats", lambda *a, **k: None
    )
    frame.to_csv("t.csv", index=False)
    assert main(["new", "report", "--data", "t.csv", "--target", "y"]) == 0
    monkeypatch.chdir(folder := tmp_path / "report")
    settings = folder / "study.yml"
    settings.write_text(settings.read_text().replace("effort: auto", "effort: reduced"))
    compute(study := Study.open())
    assert study.runner.failures == {}
    chapters = listed_chapters(yaml.safe_load((folder / "_quarto.yml").read_text())["book"])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        shown = [run_chapter((folder / it).read_text("utf-8")) for it in chapters]
    assert re.search(expected, shown[0])
    assert not re.findall(r".*(?<!C=)\b(?:nan|inf)\b.*", "\n".join(shown))


@pytest.mark.parametrize("model", ["lasso", "tree", "forest", "xgboost"])
def test_the_report_goes_on_without_a_model_that_fails(model, tmp_path, monkeypatch):
    """The engine prints the reason in place of a cell that raises `Unavailable`."""
    monkeypatch.setitem(MODELS, model, replace(MODELS[model], estimator="builtins:int"))
    monkeypatch.setattr(
        "matplotlib_inline.backend_inline.set_matplotlib_formats", lambda *a, **k: None
    )
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"x": X[:90, 0], "z": X[:90, 1], "y": X[:90, 0] > X[:90, 2]}).to_csv("t.csv")
    assert main(["new", "report", "--data", "t.csv", "--target", "y"]) == 0
    monkeypatch.chdir(folder := tmp_path / "report")
    settings = (folder / "study.yml").read_text().replace("effort: auto", "effort: reduced")
    (folder / "study.yml").write_text(settings + "compute: {workers: 1}\n")
    compute(Study.open())
    chapters = listed_chapters(yaml.safe_load((folder / "_quarto.yml").read_text())["book"])
    shown = [run_chapter((folder / it).read_text("utf-8"), Unavailable) for it in chapters]
    assert f"The model {model} is withheld" in shown[0]
