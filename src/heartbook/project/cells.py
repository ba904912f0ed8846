"""`heartbook cells`: run the pages that theme/engine.js asks for, and report each as it ends."""

import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from heartbook.compute.local import end_with


def cells(folder: Path) -> None:
    jobs = json.loads(sys.stdin.buffer.read())
    # Standard output is for the reports alone, whatever a library may write to it.
    reports = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    end_with(os.getppid())
    forks = "forkserver" in multiprocessing.get_all_start_methods() and len(jobs) > 1
    context = multiprocessing.get_context("forkserver" if forks else "spawn")
    context.set_forkserver_preload(["heartbook.pages.preload"])
    workers = min(len(jobs), os.cpu_count() or 1)
    with ProcessPoolExecutor(
        workers, context, end_with, (os.getpid(),), max_tasks_per_child=1
    ) as pool:
        futures = {pool.submit(_run, job, folder.resolve()): job for job in jobs}
        for future in as_completed(futures):
            try:
                failure = future.result()
            except BrokenProcessPool:
                failure = f"A process died before {futures[future]['page']} was done."
            print(json.dumps([futures[future]["key"], failure]), file=reports, flush=True)


def _run(job: dict[str, Any], root: Path) -> str | None:
    from heartbook.pages.page import Job, run_page

    return run_page(Job(**job), root)
