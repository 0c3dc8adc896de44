"""Typesets a document with Typst, and renders its figures. All text travels as JSON, so it is never read as markup."""

import importlib.metadata
import io
import json
import math
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabletop_balance.reports import wording
from tabletop_balance.reports.document import TONES, Chart, Document, Dots, Printed, TextTable
from tabletop_balance.reports.paths import for_a_publisher, without_paths
from tabletop_balance.reports.render.render_pool import Drawing
from tabletop_balance.simulate import cache
from tabletop_balance.simulate.files import cannot_write

if TYPE_CHECKING:
    from tabletop_balance.reports.render.figures import Fonts

_DRAWN_BY = cache.source_digest("reports"), *map(importlib.metadata.version, ("matplotlib", "typst"))
_PDF = "report"  # Its name among the pictures, which all have an extension.

_TEMPLATE = Path(__file__).with_name("report.typ")
_LONG_NAME = 28
_FEWEST_MARGINS = 4  # The scale spans this many on each side, so that mere noise stays small.


@dataclass(frozen=True)
class Rendering:
    pdf: bytes | None
    pictures: dict[str, bytes]  # By file name.


def render(document: Document, formats: tuple[str, ...]) -> Rendering:
    return start(document, formats)()


def start(document: Document, formats: tuple[str, ...]) -> Callable[[], Rendering]:
    """Sets other cores to draw, and gives what finishes the work.

    A cached report in the bundled font is found without Matplotlib, which takes long to load.
    """
    document = without_paths(document, document.files)
    key = cache.digest(document, formats, _DRAWN_BY)
    if cache.reuses_results() and (archive := cache.fetch(key)):
        return lambda: _unzipped(archive)
    pictured = tuple(kind for kind in formats if kind != "pdf")
    orders = [
        (chart, formats if chart.is_printed else pictured) for chart in document.charts if chart.is_printed or pictured
    ]
    drawing = Drawing(orders, repr(document))

    def draw(fonts: "Fonts") -> bytes:
        charts = dict(zip((chart.name for chart, _ in orders), drawing.finish(), strict=True))
        pictures = {f"{name}.{kind}": files[kind] for name, files in charts.items() for kind in pictured}
        return _zipped(pictures | ({_PDF: _typeset(document, fonts, charts)} if "pdf" in formats else {}))

    def finish() -> Rendering:
        from tabletop_balance.reports.render.figures import fonts_for

        fonts = fonts_for(repr(document))
        archive = cache.remembered(key if fonts.are_bundled else cache.digest(key, fonts), lambda: draw(fonts))
        drawing.cancel()
        return _unzipped(archive)

    return finish


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    return archive.getvalue()


def _unzipped(archive: bytes) -> Rendering:
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        files = {name: opened.read(name) for name in opened.namelist()}
    return Rendering(files.pop(_PDF, None), files)


def _typeset(document: Document, fonts: "Fonts", charts: dict[str, dict[str, bytes]]) -> bytes:
    import typst

    parts = [
        {
            "title": part.title,
            "answers": [[each.question, each.answer, each.changes] for each in part.findings],
            "sections": [{"title": each.title, "blocks": list(map(_block, each.printed))} for each in part.sections],
        }
        for part in document.parts
    ]
    games, notes = for_a_publisher(document)
    page_one = [
        {
            "title": part.title,
            "facts": part.facts,
            "findings": [vars(each) | {"picture": each.picture and _glance(each.picture)} for each in findings],
        }
        for part, findings in games
    ]
    text = json.dumps([parts, page_one], ensure_ascii=False)
    long_names = [name for name in document.names if len(name) > _LONG_NAME and name not in (p["title"] for p in parts)]
    content: dict[str, Any] = {
        "title": document.title,
        "subtitle": document.subtitle,
        "parts": parts,
        "fonts": fonts.families,
    }
    content |= {"heading": document.heading, "games": page_one, "notes": notes}
    content["long_names"] = [name for name in long_names if json.dumps(name, ensure_ascii=False)[1:-1] in text]
    try:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, _TEMPLATE.name)
            for template in _TEMPLATE.parent.glob("*.typ"):
                Path(folder, template.name).write_bytes(template.read_bytes())
            Path(folder, "report.json").write_bytes(json.dumps(content, ensure_ascii=False).encode(errors="replace"))
            for name, files in charts.items():
                if "pdf" in files:
                    Path(folder, f"{name}.pdf").write_bytes(files["pdf"])
            return typst.compile(str(source), font_paths=list(fonts.folders), ignore_system_fonts=True)
    except OSError as error:
        raise cannot_write(Path(tempfile.gettempdir()), error) from error


def _block(block: Printed) -> dict[str, Any]:
    if isinstance(block, str):
        return {"kind": "Paragraph", "text": block}
    if isinstance(block, Chart):
        return {"kind": "Chart", "file": f"{block.name}.pdf", "title": block.title, "caption": block.caption}
    extra = {"numeric": block.numeric} if isinstance(block, TextTable) else {}
    return {"kind": type(block).__name__, **vars(block), **extra}


def _glance(plot: Dots) -> dict[str, Any] | None:
    """A finding's small picture, in shares of its width. Bars run from the fair line, or from 0 where none is drawn."""
    (panel,) = plot.panels
    if not (points := [point for point in panel.points if not math.isnan(point.value)]):
        return None
    fair = panel.fair or 0.0
    base, reach = (fair, plot.margin * _FEWEST_MARGINS) if plot.line else (0.0, plot.margin)
    ends = [base, fair - reach, fair + reach, *(point.value for point in points)]
    low, width = min(ends), max(ends) - min(ends) or 1.0

    def at(value: float) -> float:
        return min(max((value - low) / width, 0), 1) if not math.isnan(value) else 0

    labels = list(dict.fromkeys(point.position for point in points))
    series = list(dict.fromkeys(point.kind for point in points)) if len(labels) < len(points) else []
    is_coarse = width >= 10 and max(abs(point.value - base) for point in points) >= 4
    digits = 0 if is_coarse else wording.digits_for([width], 1)
    rows = [
        {
            "label": str(label),
            "bars": [
                {
                    "at": at(point.value),
                    "reach": [at(point.low), at(point.high)] if at(point.high) - at(point.low) > 0.1 else None,
                    "text": wording.figure(point.value, digits, sign=panel.fair == 0),
                    "tone": f"series{series.index(point.kind) % 2}" if series else TONES.get(point.kind, "plain"),
                }
                for point in points
                if point.position == label
            ],
        }
        for label in labels
    ]
    if plot.line and panel.fair is not None:
        mark = f"{plot.line} {wording.figure(base, digits)}" if base else plot.line
    else:
        mark = f"{plot.band} {fair - plot.margin:g} to {fair + plot.margin:g}" if plot.margin else ""
    band = [at(fair - plot.margin), at(fair + plot.margin)]
    return {"title": plot.axis, "rows": rows, "base": at(base), "band": band, "mark": mark, "series": series}
