"""What every kind of result can do: give its tables, its answers, its figures and its report."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.ownership import FIGURES, PAGE, REPORT, is_page, is_report
from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports.document import Document
from tabletop_balance.reports.render import terminal
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.files import as_path, cannot_write, write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from tabletop_balance.reports.render.pdf import Rendering

_USUAL_FORMATS = ("pdf", "png")


class Findings(ABC):
    folder: Path | None = None  # Where it was written, if it was.
    _finish_report: "Callable[[], Rendering] | None" = None

    @abstractmethod
    def _sheets(self) -> Mapping[str, Callable[[], Frame]]: ...

    @abstractmethod
    def _compose(self) -> Document: ...

    @cached_property
    def _document(self) -> Document:
        return self._compose()

    @property
    def _explored(self) -> Sequence[SettingResult]:
        """The settings that the sliders of report.html move over."""
        return ()

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._sheets())

    def table(self, name: str) -> "DataFrame":
        """A pandas frame, as in the CSV file of that name."""
        sheets = self._sheets()
        return sheets[find_name(name, sheets, "table")]().frame()

    def summary(self) -> str:
        """The findings and what to do about them, and every answer, in plain words."""
        return terminal.summary(self._document)

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        return [chart.name for chart in self._document.charts]

    def figure(self, name: str) -> "Figure":
        """One of the report's figures, as a matplotlib Figure. The game's name may be left off: `zeca`."""
        from tabletop_balance.reports.render import figures

        charts = {chart.name: chart for chart in self._document.charts}
        endings = [each for each in charts if each.partition("-")[2] == str(name)]
        endings = endings or [each for each in charts if each.endswith(f"-{name}")]  # The game's name may have hyphens.
        chart = charts[endings[0] if len(endings) == 1 else find_name(name, charts, "figure")]
        return figures.draw(chart, figures.fonts_for(repr(chart)))

    def report(self, path: str | Path = REPORT) -> Path:
        """Writes the report, as a PDF or a web page. It replaces an earlier report, and no other file."""
        file = as_path(path, "a report's name")
        is_html, stem = file.suffix.lower() in (".html", ".htm"), file.stem or "report"
        if not is_html and file.suffix.lower() != ".pdf":
            raise BalanceError(
                f"a report is a PDF or a web page, so name it {stem}.pdf or {stem}.html. "
                "For one picture, use figure(name).savefig."
            )
        try:
            there = file.read_bytes() if file.exists() else b""
        except OSError as error:
            raise cannot_write(file, error) from None
        if there and not (is_page(there) if is_html else is_report(there, self._document.title)):
            raise BalanceError(f"{file} is in the way, and balance did not write it as it stands. Choose another name.")
        write_whole(file, self._page() if is_html else self._drawn(("pdf",))[REPORT])
        return file

    def _csv_files(self) -> dict[str, bytes]:
        return {f"{name}.csv": build().csv() for name, build in self._sheets().items()}

    def _start_report(self) -> None:
        """Has other cores begin on what `_report_files` will want. A fault shows again when that is called."""
        from tabletop_balance.reports.render import pdf

        with contextlib.suppress(Exception):
            self._finish_report = pdf.start(self._document, _USUAL_FORMATS)

    def _report_files(self, formats: tuple[str, ...] = _USUAL_FORMATS) -> dict[str, bytes]:
        """A PDF always has the page beside it."""
        drawn = tuple(kind for kind in formats if kind != "html")
        return (self._drawn(drawn) if drawn else {}) | ({PAGE: self._page()} if {"pdf", "html"} & {*formats} else {})

    def _page(self) -> bytes:
        from tabletop_balance.reports.render import html

        return html.render(self._document, self._explored)

    def _drawn(self, formats: tuple[str, ...]) -> dict[str, bytes]:
        from tabletop_balance.reports.render import pdf

        finish, self._finish_report = self._finish_report, None
        rendering = finish() if finish and formats == _USUAL_FORMATS else pdf.render(self._document, formats)
        pictures = {f"{FIGURES}/{name}": content for name, content in rendering.pictures.items()}
        return ({REPORT: rendering.pdf} if rendering.pdf else {}) | pictures

    def _write(self, folder: Folder, report: bool, also: Mapping[str, bytes] | None = None) -> None:
        """For findings that are not a run of their own."""
        folder.replace({**self._csv_files(), **(self._report_files() if report else {}), **(also or {})})
        self.folder = folder.path

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return terminal.notebook(self._document) + str(
            self.table(self.tables[0]).to_html(max_rows=20, index=False, na_rep="")
        )


def printout(findings: Findings, width: int | None = None, bold: Callable[[str], str] = str) -> str:
    """The short list of findings, laid out for a terminal."""
    return terminal.short_list(findings._document, width or terminal.WIDTH, bold)
