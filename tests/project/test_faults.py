"""Interruptions, rivals, damage and full disks never give a wrong number."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from heartbook.compute.cache import Cache

HEARTBOOK = Path(sys.executable).with_name("heartbook")
MODELS = "--models", "tree,naive_bayes"


def start(project, **options):
    return subprocess.Popen(
        [HEARTBOOK, "fit", project, *MODELS],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def results(project):
    return {it.name: it.read_bytes() for it in (project / "results").iterdir()}


def entries(project):
    return {it: it.stat().st_mtime_ns for it in project.glob(".heartbook/cache/[0-9a-f]*")}


@pytest.fixture
def expected(project, run):
    """The results of an undisturbed run, which leaves no cache behind."""
    run("fit", project, *MODELS)
    for entry in entries(project):
        entry.unlink()
    return results(project)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_without_redoing_finished_tasks(project, run, expected, how):
    with start(project) as process:
        while len(entries(project)) < 10 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    finished = entries(project)
    assert process.returncode in (130, -signal.SIGKILL)
    run("fit", project, *MODELS)
    assert finished.items() < entries(project).items()
    assert results(project) == expected


def busy_workers(project):
    settings = project / "study.yml"
    settings.write_text(
        settings.read_text("utf-8").replace("{workers: 1}", "{workers: 2}"), "utf-8"
    )
    process = start(project)
    while len(entries(project)) < 8 and process.poll() is None:
        time.sleep(0.005)
    return process, psutil.Process(process.pid).children(recursive=True)


def test_a_killed_worker_ends_the_run_with_a_message(project):
    process, children = busy_workers(project)
    next(it for it in children if "LokyProcess" in " ".join(it.cmdline())).kill()
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, "was killed" in said, "Traceback" in said) == (2, True, False)


def test_workers_do_not_outlive_a_killed_run(project):
    process, children = busy_workers(project)
    process.kill()
    process.communicate(timeout=30)  # which returns only when no child holds its pipes
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert len(children) >= 2
    assert [it for it in alive if it.status() != psutil.STATUS_ZOMBIE] == []


def test_running_out_of_memory_is_called_that(project, run, monkeypatch):
    def full(*arguments, **options):
        raise MemoryError

    monkeypatch.setattr("chardet.detect", full)
    status, _, said = run("check", project)
    assert (status, "ran out of memory" in said) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("seed: 42", "seed: !!int abc", "not valid YAML"),
        ("seed: 42", "seed: !!timestamp abc", "not valid YAML"),
        ("seed: 42", "? [a]\n: 1", "not valid YAML"),
        ('site: "branch"', "site: LEFT", "must be different columns"),
        ("\ndata:\n", "\ndata:\n  encoding: klingon\n", "no encoding 'klingon'"),
        ("\ndata:\n", "\ndata:\n  prepare: odd:raises\n", "failed with KeyError: 'nope'"),
        ("\ndata:\n", "\ndata:\n  prepare: odd:forgets\n", "returned NoneType"),
        ("\ndata:\n", "\ndata:\n  prepare: odd:value\n", "not callable"),
        ("\ndata:\n", "\ndata:\n  prepare: broken:f\n", "SyntaxError"),
    ],
)
def test_odd_settings_are_refused(project, run, old, new, cause):
    (project / "broken.py").write_text("def f(:\n")
    (project / "odd.py").write_text(
        "value = 1\n"
        "raises = lambda cells, root: cells['nope']\nforgets = lambda cells, root: None\n"
    )
    settings = project / "study.yml"
    settings.write_text(settings.read_text("utf-8").replace(old, new), "utf-8")
    status, _, said = run("check", project)
    assert (status, said.count("\n")) == (2, 1)
    assert cause in said


def test_two_runs_at_once(project, expected):
    with start(project) as first, start(project) as second:
        assert first.communicate()[0] == second.communicate()[0]
    assert (first.returncode, second.returncode, results(project)) == (0, 0, expected)


def test_damaged_cache_files_are_recomputed(project, run, expected):
    run("fit", project, *MODELS)
    for number, entry in enumerate(entries(project)):
        body = entry.read_bytes()
        middle = len(body) // 2
        entry.write_bytes(
            [b"", body[:middle], body[:middle] + bytes([body[middle] ^ 1]) + body[middle + 1 :]][
                number % 3
            ]
        )
    assert run("fit", project, *MODELS)[0] == 0
    assert results(project) == expected


@pytest.mark.parametrize("room", [2_000, 60_000])
def test_a_disk_that_fills_leaves_the_old_results_whole(project, expected, room):
    """A limit on file size fails a write midway, as a full disk does."""
    with start(
        project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    ) as process:
        said = process.communicate()[1]
    assert (process.returncode, "Could not write" in said, "Traceback" in said) == (2, True, False)
    assert results(project) == expected
    assert not list(project.rglob("*.part"))


def test_trimming_keeps_what_is_in_use_and_the_newest_of_the_rest(tmp_path):
    earlier = Cache(tmp_path)
    for age, key in enumerate(["newest", "newer", "old", "used"]):
        earlier[key] = bytes(1000)
        os.utime(tmp_path / key, (1000 - age,) * 2)
    cache = Cache(tmp_path)
    assert "used" in cache
    cache.trim(spare_bytes=2500)
    assert {it.name for it in tmp_path.iterdir()} == {"newest", "newer", "used"}
