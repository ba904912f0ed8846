"""heartbook against AutoGluon and mljar-supervised: time, and predictions on the same folds."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.tables import real_studies
from benchmarks.timing import ROOT, WORK, timed
from heartbook import Study
from heartbook.validation.comparison import choose

PEERS = {
    "autogluon": ["autogluon.tabular[lightgbm,xgboost,catboost]==1.6.3"],
    "mljar": ["mljar-supervised==1.3.2"],
}


def speed() -> dict[str, float]:
    """The median seconds to tune and fit on five heart training sets.

    Two runs before them load the libraries, which one might not do in every worker.
    """
    study = real_studies()["heart, restored"]
    folders = _write_folds(study, "speed", 7)
    found = {peer: [it[0] for it in _run(peer, folders)] for peer in ("autogluon", "mljar-explain")}
    found["heartbook"] = []
    for folder in folders:
        start = time.perf_counter()
        fresh = Study.from_frame(pd.read_csv(folder / "train.csv"), "y")
        fresh.runner.run([fresh.fit_task(name) for name in reversed(fresh.models)])
        found["heartbook"].append(time.perf_counter() - start)
    return {tool: statistics.median(seconds[2:]) for tool, seconds in found.items()}


def accuracy() -> dict[str, dict[str, list[float]]]:
    """Each tool's mean log loss and AUC over the five outer folds of each table's first repeat."""
    found = {}
    for name, study in real_studies().items():
        splits = study.splits()[: study.recipe.effort.outer_folds]
        folders = _write_folds(study, name, len(splits))
        risks = {peer: [it[1] for it in _run(peer, folders)] for peer in PEERS}
        risks["heartbook"] = [_chosen_elsewhere(study, split.label) for split in splits]
        observed = [study.table.y[split.test] for split in splits]
        found[name] = {
            tool: [
                np.mean(list(map(metric, observed, folds))) for metric in (log_loss, roc_auc_score)
            ]
            for tool, folds in risks.items()
        }
    return found


def _chosen_elsewhere(study: Study, fold: str) -> np.ndarray:
    """A fold's predictions from the model that the rule picks on the repeat's other folds."""
    others = [it.label for it in study.splits() if it.repeat == 0 and it.label != fold]
    sets = {name: {it: by[it] for it in others} for name, by in study.all_predictions().items()}
    return study.predictions(choose(sets).model)[fold].probability


def _write_folds(study: Study, name: str, count: int) -> list[Path]:
    shutil.rmtree(WORK / "folds" / name, ignore_errors=True)
    folders = [WORK / "folds" / name / str(number) for number in range(count)]
    for folder, split in zip(folders, study.splits(), strict=False):
        folder.mkdir(parents=True)
        study.table.X.assign(y=study.table.y).iloc[split.train].to_csv(
            folder / "train.csv", index=False
        )
        study.table.X.iloc[split.test].to_csv(folder / "test.csv", index=False)
    return folders


def _run(peer: str, folders: list[Path]) -> list[tuple[float, list[float]]]:
    name = peer.partition("-")[0]
    python = WORK / name / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
    timed(python, "-I", ROOT / "benchmarks" / "peer.py", peer, folders[0].parent)
    return [json.loads((folder / f"{peer}.json").read_text()) for folder in folders]
