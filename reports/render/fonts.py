"""Finds fonts for the designer's text, and says once which letters no font has."""

import contextlib
import functools
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from matplotlib import font_manager, ft2font

from tabletop_balance.simulate.errors import warn

FAMILY = "DejaVu Sans"
_BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")


@dataclass(frozen=True)
class Fonts:
    families: tuple[str, ...]  # In order of preference.
    folders: tuple[str, ...]
    missing: str


def fonts_for(text: str) -> Fonts:
    wanted = {letter for letter in text if not letter.isascii() and unicodedata.category(letter)[0] not in "CZ"}
    fonts = _search(frozenset(wanted - set(map(chr, range(0xFE00, 0xFE10)))))
    if fonts.missing:
        warn(f"no installed font has {fonts.missing}, so the report shows boxes there. Install one, such as Noto.")
    return fonts


@functools.cache
def _search(letters: frozenset[str]) -> Fonts:
    bundled = ft2font.FT2Font(str(_BUNDLED / "DejaVuSans.ttf"))
    missing = {letter for letter in letters if not bundled.get_char_index(ord(letter))}
    families, folders = [FAMILY], [str(_BUNDLED)]
    for path in sorted(font_manager.findSystemFonts()) if missing else ():
        with contextlib.suppress(OSError, RuntimeError, NotImplementedError):  # Not every file is a usable font.
            font = ft2font.FT2Font(path)
            found = {letter for letter in missing if font.get_char_index(ord(letter))}
            if found and font.scalable and "last" not in font.family_name.lower():
                font_manager.fontManager.addfont(path)
                missing -= found
                families.append(font.family_name)
                folders.append(str(Path(path).parent))
    return Fonts(tuple(families), tuple(folders), "".join(sorted(missing)))
