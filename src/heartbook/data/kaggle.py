"""One download through kagglehub, run by fetch.py. The last line of its errors says what failed."""

import shutil
import sys
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any


def download(handle: str, name: str, target: Path, seconds: float) -> None:
    import kagglehub
    import requests

    # kagglehub sets no time-out. This one counts from the last byte, so a slow line is no fault.
    send = requests.Session.send

    def send_or_give_up(session: Any, request: Any, **options: Any) -> Any:
        return send(session, request, **options | {"timeout": seconds})

    requests.Session.send = send_or_give_up  # type: ignore[assignment,method-assign]
    # On Colab and Kaggle this path is read-only, so the file is copied and not moved.
    found = Path(kagglehub.dataset_download(handle, path=name))
    # A file whose name has a space is left zipped.
    member = PurePosixPath(name).name
    zipped = zipfile.is_zipfile(found) and zipfile.ZipFile(found).namelist() == [member]
    wanted = zipfile.Path(found, member) if zipped else found
    with wanted.open("rb") as source, target.open("wb") as copy:
        shutil.copyfileobj(source, copy)


if __name__ == "__main__":
    handle, name, target, seconds = sys.argv[1:]
    try:
        download(handle, name, Path(target), float(seconds))
    except Exception as error:
        said = " ".join(str(error).split())
        stalled = f"nothing arrived for {float(seconds):g} seconds"
        sys.exit("\n" + (stalled if "timed out" in said else said))
