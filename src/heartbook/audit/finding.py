"""One thing that the audit has to say."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """An observation in plain text. With a `cure`, it is a doubt for the table's owner to settle.

    `text` may go into the report. `detail` holds row numbers and cell values, so only the commands
    print it. A `serious` finding belongs on the report's first page.
    """

    topic: str
    observation: str
    cure: str = ""
    columns: tuple[str, ...] = ()
    detail: str = ""
    serious: bool = False

    @property
    def text(self) -> str:
        return f"{self.observation} {self.cure}".rstrip()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def named(names: Iterable[str], limit: int = 6) -> str:
    """“a”, “b” and “c”; past the limit, “a”, “b” and 12 more."""
    quoted = [f"“{name}”" for name in names]
    if len(quoted) > limit:
        quoted[limit - 1 :] = [f"{len(quoted) - limit + 1:,} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
