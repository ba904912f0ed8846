"""Runs the tasks that the cache lacks, and caches each one as it finishes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from heartbook.compute.cache import Cache
from heartbook.compute.cluster import perform_on_cluster
from heartbook.compute.local import perform_locally
from heartbook.compute.tasks import Failure, Task
from heartbook.errors import Unavailable
from heartbook.settings import Compute


class Pending(Exception):
    """Raised in place of computing, while a runner is only reading."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = tasks


class Runner:
    def __init__(self, cache: Cache, compute: Compute) -> None:
        self.cache = cache
        self.compute = compute
        self.failures: dict[str, str] = {}
        self._only_reading = False

    def run(self, tasks: Sequence[Task], progress: str | None = None) -> list[Any]:
        """The tasks' results, in order. Raises `Unavailable` if one of them failed."""
        results = self.attempt(tasks, progress)
        for task, result in zip(tasks, results, strict=True):
            if isinstance(result, Failure):
                self.failures[task.name] = result.reason
                raise Unavailable(f"This could not be estimated ({task.name}: {result.reason}).")
        return results

    def attempt(self, tasks: Sequence[Task], progress: str | None = None) -> list[Any]:
        """Each task's result or `Failure`. `progress` names a progress bar on standard error."""
        missing = list({task.key: task for task in tasks if task.key not in self.cache}.values())
        if missing and self._only_reading:
            raise Pending(missing)
        if missing:
            from tqdm import tqdm

            finished = tqdm(
                self._perform(missing),
                desc=progress,
                total=len(missing),
                unit="task",
                disable=progress is None,
                mininterval=0.2 if sys.stderr.isatty() else 10,
            )
            for key, result in finished:
                self.cache[key] = result
        return [self.cache[task.key] for task in tasks]

    def run_each[Label](self, tasks: Mapping[Label, Task]) -> dict[Label, Any]:
        """The tasks' results, under the same labels."""
        return dict(zip(tasks, self.run(list(tasks.values())), strict=True))

    def answer_all(self, questions: Iterable[Callable[[], object]], progress: bool = False) -> None:
        """Compute what the questions need, in as few parallel rounds as they allow."""
        unanswered, rounds = list(questions), 0
        while unanswered:
            waiting = []
            tasks: list[Task] = []
            for question in unanswered:
                try:
                    with self._collecting():
                        question()
                except Unavailable:
                    continue
                except Pending as pending:
                    waiting.append(question)
                    tasks += pending.tasks
            rounds += 1
            self.attempt(tasks, f"Computing, round {rounds}" if progress else None)
            unanswered = waiting

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        before, self._only_reading = self._only_reading, True
        try:
            yield
        finally:
            self._only_reading = before

    def _perform(self, tasks: Sequence[Task]) -> Iterator[tuple[str, Any]]:
        if self.compute.scheduler:
            return perform_on_cluster(tasks, self.compute.scheduler)
        return perform_locally(tasks, self.compute.workers)
