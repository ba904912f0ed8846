"""From a source in the settings to its cells: fetched, read and prepared."""

import sys
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from heartbook.data.fetch import locate
from heartbook.data.read import read_sheet
from heartbook.data.sheet import Sheet, from_frame
from heartbook.errors import HeartbookError, describe
from heartbook.settings import Settings, Source


def load_sheet(source: Source, settings: Settings, root: Path) -> Sheet:
    """The cells of a source's file, after the function that prepares them, if there is one."""
    expected = [settings.outcome.column, *settings.columns]
    sheet = read_sheet(locate(source, root), expected, source.sheet, source.encoding)
    if not source.prepare:
        return sheet
    prepared = call_named(source.prepare, root, sheet.cells, root)
    if not isinstance(prepared, pd.DataFrame):
        raise HeartbookError(
            f"The function {source.prepare} must return a DataFrame, "
            f"and returned {type(prepared).__name__}."
        )
    return replace(sheet, cells=from_frame(prepared).cells)


def call_named(name: str, root: Path, *arguments: Any) -> Any:
    """Call the function written `module:function` in the settings; it may be in the project."""
    module, _, attribute = name.partition(":")
    sys.path.append(str(root))
    try:
        function: Callable[..., Any] = getattr(import_module(module), attribute)
        return function(*arguments)
    except (HeartbookError, MemoryError):
        raise
    except Exception as error:
        raise HeartbookError(
            f"The settings name the function {name}, but it failed with {describe(error)}."
        ) from error
    finally:
        sys.path.remove(str(root))
