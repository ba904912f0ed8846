"""`heartbook prerender`: all that must happen before Quarto runs the first chapter."""

import math
import shutil
from importlib.metadata import version
from pathlib import Path

from heartbook.compute.files import replacing
from heartbook.compute.fingerprint import code_digest, digest, file_digest, folder_digest
from heartbook.project.fit import bring_up_to_date
from heartbook.project.fonts import provide_fonts
from heartbook.study.core import WORK, Study


def prerender(folder: Path) -> None:
    study = Study.open(folder)
    study.check()
    fingerprint = _fingerprint(study)
    _compute_once(study, fingerprint)
    # Quarto reruns a frozen chapter when its own text changes; this sees to all other changes.
    _thaw(study.root, "", fingerprint)
    provide_fonts(study.root / WORK / "fonts", _all_text(study))
    if (workshops := study.root / "chapters" / "workshops").is_dir():
        from heartbook.workshops.notebooks import write_notebooks

        write_notebooks(study.root)
        # The solutions rerun the workshops' cells.
        lessons = digest(*map(file_digest, sorted(workshops.glob("*.qmd"))))
        _thaw(study.root, "chapters/workshops/solutions", lessons)


def current_since(study: Study) -> float:
    """When a render first saw the study as it is now; infinity if none has."""
    stamp = study.root / "_freeze" / "fingerprint-book"
    seen = stamp.is_file() and stamp.read_text() == _fingerprint(study)
    return stamp.stat().st_mtime if seen else math.inf


def _fingerprint(study: Study) -> str:
    """A digest of all that a chapter's output depends on, but for its own text."""
    data = study.root / "data"
    others = [study.root / "_quarto.yml", *(it for it in study.files if it.parent != data)]
    return digest(
        code_digest(),
        version("matplotlib"),
        study.settings.model_dump_json(),
        study.table,
        study.external if study.settings.external else None,
        folder_digest(data),
        [file_digest(it) for it in others],
    )


def _compute_once(study: Study, fingerprint: str) -> None:
    """Bring the cache and results/ up to date, unless they are as this fingerprint left them."""

    def receipt() -> str:
        return digest("computed", fingerprint, folder_digest(study.root / "results"))

    if receipt() not in study.runner.cache:
        bring_up_to_date(study)
        study.runner.cache[receipt()] = True


def _all_text(study: Study) -> str:
    table = study.table
    sites = [] if table.site is None else list(table.site.cat.categories)
    patterns = "*.yml", "*.qmd", "chapters/**/*.qmd"
    pages = [page.read_text("utf-8") for it in patterns for page in study.root.glob(it)]
    return str([table.target, table.variables, table.kinds, sites]) + "".join(pages)


def _thaw(root: Path, chapters: str, fingerprint: str) -> None:
    """Drop the frozen results under a path, unless they were made under this fingerprint."""
    stamp = root / "_freeze" / f"fingerprint-{Path(chapters).name or 'book'}"
    if not stamp.is_file() or stamp.read_text() != fingerprint:
        # Quarto keeps a second, hidden copy, and restores from it.
        for frozen in "_freeze", ".quarto/_freeze":
            shutil.rmtree(root / frozen / chapters, ignore_errors=True)
        with replacing(stamp) as scratch:
            scratch.write_text(fingerprint)
