"""The two ways in which heartbook says no."""

from collections.abc import Iterable
from difflib import get_close_matches


class HeartbookError(Exception):
    """A refusal. Its message names the cause and the cure, and is all that a user needs to see."""


class Unavailable(HeartbookError):
    """The study lacks what a question needs. The report prints the message instead of a result."""


def suggestion(unknown: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a mistyped one."""
    names = {name.casefold(): name for name in known}
    if nearest := get_close_matches(unknown.casefold(), names, n=1, cutoff=0.5):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from {some(names.values(), 12)}."


def some(values: Iterable[object], limit: int = 5) -> str:
    """The first few values, quoted, for a message."""
    shown = [repr(value) for value in values]
    more = f" and {len(shown) - limit:,} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + more


def describe(error: BaseException) -> str:
    """Someone else's exception, to quote inside a sentence."""
    said = " ".join(str(error).split()).rstrip(".")[:200]
    return f"{type(error).__name__}: {said}" if said else type(error).__name__
