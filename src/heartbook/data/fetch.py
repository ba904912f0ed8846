"""Finding a table on disk, or fetching it from Kaggle, and holding it to its checksum."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from heartbook.compute.files import replacing
from heartbook.compute.fingerprint import file_digest
from heartbook.errors import HeartbookError
from heartbook.settings import Source

STALL_SECONDS = 45.0


def locate(source: Source, root: Path) -> Path:
    """The verified file of a source. The network is used only when the file is missing."""
    path = root / source.file
    if path.is_file():
        if not _matches(path, source):
            again = "delete it to fetch it again" if source.kaggle else "restore it"
            raise HeartbookError(
                f"{source.file} does not have the SHA-256 that the settings pin. "
                f"If it changed on purpose, update or remove `sha256`; otherwise {again}."
            )
    elif source.kaggle:
        _fetch(source, source.kaggle, path)
    else:
        raise HeartbookError(f"There is no file {path}. Check its name and folder.")
    return path


def _matches(path: Path, source: Source) -> bool:
    return source.sha256 is None or file_digest(path) == source.sha256.lower()


def _fetch(source: Source, handle: str, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        download = Path(folder, "download")
        problem = _download(handle, source.kaggle_file or path.name, download)
        if not problem and not _matches(download, source):
            problem = "the download does not have the pinned SHA-256"
        if problem:
            raise HeartbookError(
                f"Could not fetch {path.name} from Kaggle's {handle}: {problem}. "
                f"Try again, or download it yourself and save it as {source.file}."
            )
        with replacing(path) as scratch:
            shutil.copyfile(download, scratch)


def _download(handle: str, name: str, target: Path) -> str | None:
    """Returns what went wrong. kagglehub logs to standard output, so it gets its own process."""
    done = subprocess.run(
        [sys.executable, "-m", "heartbook.data.kaggle", handle, name, target, str(STALL_SECONDS)],
        env=os.environ | {"KAGGLEHUB_CACHE": str(target.parent / "cache"), "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode == 0:
        return None
    return (done.stderr.decode(errors="replace").splitlines() or ["it failed"])[-1].rstrip(".")
