"""Runs in a peer's own environment: fits each train.csv under a folder and scores its test.csv.

python peer.py autogluon|mljar FOLDER
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd


def autogluon(train: pd.DataFrame, test: pd.DataFrame, scratch: str) -> tuple[float, list[float]]:
    from autogluon.tabular import TabularPredictor

    start = time.perf_counter()
    predictor = TabularPredictor("y", eval_metric="log_loss", path=scratch, verbosity=0)
    predictor.fit(train, presets="medium_quality", excluded_model_types=["NN_TORCH", "FASTAI"])
    return time.perf_counter() - start, predictor.predict_proba(test)[1].tolist()


def mljar(train: pd.DataFrame, test: pd.DataFrame, scratch: str) -> tuple[float, list[float]]:
    from supervised import AutoML

    # Its plots and SHAP values change no prediction, and are left out.
    start = time.perf_counter()
    automl = AutoML(scratch, mode="Explain", explain_level=0, verbose=0)
    automl.fit(train.drop(columns="y"), train["y"])
    return time.perf_counter() - start, automl.predict_proba(test)[:, 1].tolist()


if __name__ == "__main__":
    peer = autogluon if sys.argv[1] == "autogluon" else mljar
    for path in sorted(Path(sys.argv[2]).rglob("train.csv")):
        with tempfile.TemporaryDirectory() as scratch:
            result = peer(pd.read_csv(path), pd.read_csv(path.with_name("test.csv")), scratch)
        path.with_name(f"{sys.argv[1]}.json").write_text(json.dumps(result))
