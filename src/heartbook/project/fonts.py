"""The fonts that Typst needs beyond its own: the figures' face, and one for East Asian names."""

import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from heartbook.compute.files import replacing

EAST_ASIAN = Path(sys.prefix, "fonts", "NotoSansCJKsc-VF.ttf")
"""Installed by environment.yml. Without it, such names depend on the system's fonts."""


def provide_fonts(folder: Path, text: str) -> None:
    """Fill the folder that _quarto.yml names under `font-paths`, for a book that holds `text`."""
    for name in "DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSans-Oblique.ttf":
        if not (folder / name).is_file():
            with replacing(folder / name) as scratch:
                shutil.copyfile(str(files("matplotlib") / "mpl-data/fonts/ttf" / name), scratch)
    if (needed := set(re.findall("[\u2e80-\ud7ff\uf900-\uffef]", text))) and EAST_ASIAN.is_file():
        _cut_static_face(folder / "names.ttf", "".join(needed))


def _cut_static_face(path: Path, characters: str) -> None:
    """Typst draws a variable font at its thinnest in text, and not at all in figures."""
    from fontTools.subset import Options, Subsetter
    from fontTools.ttLib import TTFont
    from fontTools.varLib.instancer import instantiateVariableFont

    font = TTFont(EAST_ASIAN)
    subsetter = Subsetter(Options(layout_features=[], drop_tables=["BASE", "DSIG", "GPOS", "GSUB"]))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    with replacing(path) as scratch:
        instantiateVariableFont(font, {"wght": 400}).save(scratch)
