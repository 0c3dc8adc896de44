"""Turns a chart into a matplotlib figure in the report's one style, in fonts that can show the designer's text."""

import contextlib
import functools
import io
import logging
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib import font_manager, ft2font
from matplotlib.figure import Figure

from tabletop_balance.reports.document import Chart
from tabletop_balance.reports.render import plots
from tabletop_balance.simulate.errors import warn

FAMILY = "DejaVu Sans"
_BUNDLED = Path(matplotlib.get_data_path(), "fonts", "ttf")
_WIDTH, _TITLE_LETTERS, _TITLE_LINE = 9.0, 80, 0.27
_STYLE = {
    "font.size": 10.5,
    "text.parse_math": False,  # Ba$$in is a name.
    "text.color": plots.INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#777777",
    "axes.titlesize": 10.5,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "legend.fontsize": 10,
    "figure.labelsize": 10.5,
    "pdf.fonttype": 42,  # Searchable text.
    "svg.hashsalt": "balance",
    "savefig.dpi": 200,
}
_UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


@dataclass(frozen=True)
class Fonts:
    families: tuple[str, ...]  # In order of preference.
    folders: tuple[str, ...]
    missing: str

    @property
    def are_bundled(self) -> bool:
        """Whether it makes no difference what else is installed."""
        return self.families == (FAMILY,) and not self.missing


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


class ChartFigure(Figure):
    """Shows itself in a notebook whether or not pyplot has been imported."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=100)
        return picture.getvalue()


@contextlib.contextmanager
def _styled(fonts: Fonts) -> Iterator[None]:
    log = logging.getLogger("matplotlib.font_manager")
    level = log.level
    with (
        matplotlib.style.context(["default", {**_STYLE, "font.family": list(fonts.families)}]),
        warnings.catch_warnings(),
    ):
        # The report has said once which letters are missing, and a fallback font may have no bold.
        warnings.filterwarnings("ignore", r"Glyph \d+|Matplotlib currently does not support")
        log.setLevel(logging.ERROR)
        try:
            yield
        finally:
            log.setLevel(level)


def draw(chart: Chart, fonts: Fonts) -> Figure:
    with _styled(fonts):
        title = textwrap.wrap(chart.title, _TITLE_LETTERS, max_lines=3, placeholder="…", break_on_hyphens=False)
        figure = ChartFigure(layout="constrained")
        height = plots.draw(chart.plot, figure)
        figure.set_size_inches(_WIDTH, height + _TITLE_LINE * len(title))
        figure.suptitle("\n".join(title), x=0.01, ha="left", fontsize=12.5, fontweight="bold")
        return figure


def render(chart: Chart, fonts: Fonts, formats: tuple[str, ...]) -> dict[str, bytes]:
    figure, files = draw(chart, fonts), {}
    with _styled(fonts):
        for kind in formats:
            file = io.BytesIO()
            figure.savefig(file, format=kind, metadata=_UNDATED[kind])
            files[kind] = file.getvalue()
            figure.set_layout_engine("none")  # Laying out once is enough.
    return files
