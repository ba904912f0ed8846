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

# kagglehub has no time-out and logs to standard output, so it runs in a process of its own.
_DOWNLOAD = """
import pathlib, shutil, sys, zipfile, kagglehub, kagglehub.clients
handle, name, target = sys.argv[1:]
# Its own 1 MiB would make a slow line look dead.
kagglehub.clients.CHUNK_SIZE = 8192
try:
    found = kagglehub.dataset_download(handle, path=name)
except Exception as error:
    pathlib.Path(target + ".error").write_text(str(error), "utf-8")
    raise
# It leaves a file zipped if its name has a space. On Colab and Kaggle its copy is read-only.
member = pathlib.PurePosixPath(name).name
zipped = zipfile.is_zipfile(found) and zipfile.ZipFile(found).namelist() == [member]
with zipfile.ZipFile(found).open(member) if zipped else open(found, "rb") as source:
    with open(target, "wb") as copy:
        shutil.copyfileobj(source, copy)
"""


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
    """Download one file, giving up when no byte arrives for a while. Returns what went wrong."""
    with subprocess.Popen(
        [sys.executable, "-c", _DOWNLOAD, handle, name, str(target)],
        env=os.environ | {"KAGGLEHUB_CACHE": str(target.parent / "cache")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        received = 0
        while True:
            try:
                process.wait(STALL_SECONDS)
                break
            except subprocess.TimeoutExpired:
                before = received
                received = sum(it.stat().st_size for it in target.parent.rglob("*") if it.is_file())
                if received == before:
                    process.kill()
                    return f"nothing arrived for {STALL_SECONDS:g} seconds"
    if process.returncode == 0:
        return None
    said = target.with_name(f"{target.name}.error")
    return " ".join(said.read_text("utf-8").split()).rstrip(".") if said.is_file() else "it failed"
