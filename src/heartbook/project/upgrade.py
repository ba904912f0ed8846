"""`heartbook upgrade`: bring an older project up to this release, and lose no edit."""

import shutil
import tempfile
from pathlib import Path
from zipfile import ZipFile

import yaml

from heartbook.compute.files import replacing
from heartbook.errors import HeartbookError
from heartbook.project import template

_OWN = ("study.yml", "data/", "README.md", ".git", "_quarto.yml", "_environment")
_OLD_ENVIRONMENT = (
    "# Encrypt the connection to that kernel; see heartbook/kernel.py.\n",
    "JUPYTER_DEFAULT_PROVISIONER_NAME=heartbook-encrypting\n",
)


def upgrade(folder: Path) -> None:
    """A file is replaced only if it is as the project's own wheel would have written it."""
    wheels = sorted(folder.glob("heartbook-*.whl"))
    if not (wheels and (folder / "_quarto.yml").is_file()):
        raise HeartbookError(
            f"{folder} is not a project that `heartbook new` wrote: it has no wheel."
        )
    original = _as_first_written(wheels[-1])
    with tempfile.TemporaryDirectory() as scratch:
        fresh = Path(scratch)
        if (folder / "chapters" / "heart").is_dir():
            template.copy_heart_book(fresh)
        else:
            template.copy_report(fresh, "")
        template.add_environment(fresh)
        for path in sorted(it for it in fresh.rglob("*") if it.is_file() and it.suffix != ".whl"):
            name = path.relative_to(fresh).as_posix()
            if not name.startswith(_OWN):
                _update(folder, name, path.read_text("utf-8"), original.get(name))
        _use_the_engine(folder)
        (wheel,) = fresh.glob("*.whl")
        with replacing(folder / wheel.name) as destination:
            shutil.copyfile(wheel, destination)
    for old in (it for it in wheels if it.name != wheel.name):
        old.unlink()
    print(f"Upgraded {folder}. Run `heartbook check`, since it may have new doubts.")


def _as_first_written(wheel: Path) -> dict[str, set[str]]:
    with ZipFile(wheel) as archive:
        texts = {
            name.removeprefix("heartbook/book/"): archive.read(name).decode(errors="replace")
            for name in archive.namelist()
        }
    return {
        name: {text, template.without_heart(text), template.with_wheel(text, wheel.name)}
        for name, text in texts.items()
    }


def _update(folder: Path, name: str, text: str, original: set[str] | None) -> None:
    path = folder / name
    found = path.read_text("utf-8") if path.is_file() else None
    if found == text or (found is None and original) or text in (original or ()):
        return  # It is current, or was deleted on purpose, or this release has nothing new for it.
    if found is not None and found not in (original or ()):
        path = path.with_name(f"{path.name}.new")
        print(f"Kept your {name}. This release's version is beside it, as {path.name}.")
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


def _use_the_engine(folder: Path) -> None:
    """Edit the two files of settings as text, so that their comments survive."""
    path = folder / "_quarto.yml"
    text = path.read_text("utf-8")
    config, before = yaml.safe_load(text), "pre-render: heartbook prerender\n"
    if "theme/engine.js" not in text:
        if "engines" in config or "post-render" in config["project"] or before not in text:
            raise HeartbookError(
                "_quarto.yml has scripts or engines of your own. Add `heartbook postrender` under "
                "`post-render` and `{path: theme/engine.js}` under `engines`, and run this again."
            )
        text = text.replace(before, f"{before}  post-render: heartbook postrender\n")
        with replacing(path) as scratch:
            scratch.write_text(f"{text}\nengines:\n  - path: theme/engine.js\n", "utf-8")
    if (path := folder / "_environment").is_file():
        lines = path.read_text("utf-8").splitlines(keepends=True)
        with replacing(path) as scratch:
            scratch.write_text("".join(it for it in lines if it not in _OLD_ENVIRONMENT), "utf-8")
