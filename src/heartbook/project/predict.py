"""`heartbook predict`: score a file's rows with the models that `fit` left."""

import sys
from pathlib import Path

import pandas as pd

from heartbook.compute.files import replacing
from heartbook.data.read import read_sheet
from heartbook.data.write import write_csv
from heartbook.errors import HeartbookError
from heartbook.models.catalogue import MODELS, REFERENCE
from heartbook.settings import DecimalMark
from heartbook.study import Study
from heartbook.study.scoring import score_rows


def predict(
    file: Path,
    folder: Path,
    model: str | None = None,
    output: Path | None = None,
    sheet: str | None = None,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
) -> None:
    study = Study.open(folder)
    inputs = file, study.root / "study.yml", *study.files
    if output and output.resolve() in [it.resolve() for it in inputs]:
        raise HeartbookError(f"Writing to {output} would overwrite an input. Choose another name.")
    if output and output.suffix.lower() in (".xlsx", ".xls", ".parquet"):
        raise HeartbookError(
            f"The result is CSV, so {output.name} would mislead. End its name in .csv."
        )
    study = _left_by_fit(study, model)
    fit = study.fit(model)
    rows = read_sheet(file, study.table.schema.columns, sheet, encoding)
    added = score_rows(rows, study.table, fit, study.threshold, decimal)
    result = pd.concat([rows.cells, added], axis="columns")
    if output:
        with replacing(output) as scratch, scratch.open("wb") as destination:
            write_csv([result], destination)
    else:
        write_csv([result], sys.stdout.buffer)
    scored = added["probability"].count()
    summary = f"Scored {scored:,} rows with {fit.model}, at a threshold of {study.threshold:.3g}."
    if len(study.models) < len(MODELS) and not model:
        summary += f" Only {len(study.models)} of the {len(MODELS)} models are fitted."
    if flagged := (added["flags"] != "").sum():
        summary += f" Flagged: {flagged:,}; see `flags`."
    if unscored := len(added) - scored:
        summary += f" Without a risk: {unscored:,}."
    print(summary, file=sys.stderr)


def _left_by_fit(study: Study, model: str | None) -> Study:
    """The study of the models that the cache holds, so that nothing is refitted unasked."""
    if not study.is_fitted(model or REFERENCE):
        raise HeartbookError(
            f"The {model or 'chosen'} model is not fitted, or is out of date because the table, "
            "the settings or the software changed. Run `heartbook fit` first."
        )
    return study if model else study.restricted_to(filter(study.is_fitted, study.models))
