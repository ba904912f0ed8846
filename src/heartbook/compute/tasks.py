"""A task: one call of a pure function of this package, which any worker may run."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

from heartbook.compute.fingerprint import code_digest, digest
from heartbook.errors import HeartbookError, describe


class Task:
    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function = function
        self.arguments = arguments
        self.code = _code_behind(function)

    @property
    def name(self) -> str:
        return self.function.__name__.replace("_", " ")

    @cached_property
    def key(self) -> str:
        """Changes with the arguments and with any code that the function can reach."""
        name = self.function.__module__, self.function.__qualname__
        return digest(self.code, name, self.arguments)


@dataclass(frozen=True)
class Failure:
    """In place of a result that the data do not allow, so that the other tasks go on."""

    reason: str


def perform(key: str, code: str, function: Callable[..., Any], *arguments: Any) -> tuple[str, Any]:
    """Run a task on one thread, so that its result does not depend on the number of cores."""
    if _code_behind(function) != code:
        raise HeartbookError(
            "A worker has other versions of heartbook or its libraries than this process. "
            "Start both afresh, from the same environment."
        )
    with _thread_pools(len(sys.modules)).limit(limits=1):
        try:
            return key, function(*arguments)
        except (HeartbookError, MemoryError, OSError, ImportError):
            raise  # These are about the machine or the request, and not about one result.
        except Exception as error:
            return key, Failure(describe(error))


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding them takes longer than a small task, and only an import can add one."""
    return ThreadpoolController()


def _code_behind(function: Callable[..., Any]) -> str:
    return code_digest(function.__module__.split(".")[1])
