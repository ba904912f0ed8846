"""`heartbook postrender`: what is left to do once Quarto has written the pages."""

import os
from pathlib import Path

from heartbook.workshops.notebooks import downloads


def postrender(folder: Path) -> None:
    # Quarto copied notebooks/, where a student may have been working. Readers get the originals.
    published = folder / os.environ.get("QUARTO_PROJECT_OUTPUT_DIR", "_book") / "notebooks"
    if published.is_dir():
        for name, content in downloads(folder).items():
            (published / name).write_bytes(content)
