"""heartbook against AutoGluon and mljar-supervised: time, and predictions on the same folds."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.tables import WITH_MLJAR, made_up, real_studies
from benchmarks.timing import ROOT, WORK, timed
from heartbook import Study
from heartbook.validation.comparison import choose

PEERS = {
    "autogluon": ["autogluon.tabular[lightgbm,xgboost,catboost]==1.6.3"],
    "mljar": ["mljar-supervised==1.3.2"],
}


def compare() -> dict[str, dict[str, list[float]]]:
    """For each table and tool: seconds for an outer fold, and the mean log loss and AUC.

    Ours are the seconds of the whole nested validation over its number of folds; a peer's, the
    median of its fits on the five folds of the first repeat.
    """
    studies, found = real_studies(), {}
    # Once unmeasured, so that the workers have loaded the libraries, as a peer has after one fit.
    Study.from_frame(made_up(200, 10), "y", effort="reduced").leaderboard()
    for name, study in studies.items():
        splits = study.splits()[: study.recipe.effort.outer_folds]
        start = time.perf_counter()
        study.leaderboard()
        seconds = {"heartbook": (time.perf_counter() - start) / len(study.splits())}
        risks = {"heartbook": [_chosen_elsewhere(study, split.label) for split in splits]}
        folders = _write_folds(study, name, len(splits))
        for peer in PEERS if name in WITH_MLJAR else ["autogluon"]:
            times, risks[peer] = zip(*_run(peer, folders), strict=True)
            seconds[peer] = statistics.median(times)
        observed = [study.table.y[split.test] for split in splits]
        found[name] = {"shape": list(study.table.X.shape)} | {
            tool: [
                seconds[tool],
                *(
                    np.mean(list(map(metric, observed, folds)))
                    for metric in (log_loss, roc_auc_score)
                ),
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
    python = WORK / peer / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / peer], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer]], check=True)
    timed(python, "-I", ROOT / "benchmarks" / "peer.py", peer, folders[0].parent)
    return [json.loads((folder / f"{peer}.json").read_text()) for folder in folders]
