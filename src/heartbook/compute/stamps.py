"""The small files in which a render notes what it was made from."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from heartbook.compute.files import replacing

WORK = Path(".heartbook")
"""A project's disposable folder."""
ENVIRONMENT = WORK / "environment"
"""Changes with any installed library and any file in data/. Every page depends on it."""
STUDY = WORK / "study"
"""Changes with the study's results. Every page that opens the study depends on it."""


def read_stamp(path: Path) -> Any:
    """None if it is missing or damaged."""
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def write_stamp(path: Path, value: Any) -> None:
    if read_stamp(path) != value:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(value))
