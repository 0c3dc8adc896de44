"""What every kind of result can do: give its tables, its answers, its figures and its report."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from tabletop_balance.reports import terminal
from tabletop_balance.reports.document import Document
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.files import write_whole
from tabletop_balance.simulate.frames import Sheet
from tabletop_balance.simulate.storage import REPORT, Folder


class Findings(ABC):
    folder: Path | None = None  # Where it was written, if it was.

    @abstractmethod
    def _sheets(self) -> Mapping[str, Callable[[], Sheet]]: ...

    @abstractmethod
    def _compose(self) -> Document: ...

    @cached_property
    def _document(self) -> Document:
        return self._compose()

    @property
    def tables(self) -> list[str]:
        """The names that `table` takes."""
        return list(self._sheets())

    def table(self, name: str) -> Any:
        """A pandas frame, as in the CSV file of that name."""
        sheets = self._sheets()
        return sheets[find_name(name, sheets, "table")]().frame()

    def summary(self) -> str:
        """The main answers in plain words."""
        return terminal.summary(self._document)

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        return [chart.name for chart in self._document.charts]

    def figure(self, name: str) -> Any:
        """One of the report's figures, as a matplotlib Figure. The game's name may be left off: `zeca`."""
        from tabletop_balance.reports import figures, fonts

        charts = {chart.name: chart for chart in self._document.charts}
        endings = [each for each in charts if each.partition("-")[2] == name]
        chart = charts[endings[0] if len(endings) == 1 else find_name(name, charts, "figure")]
        return figures.draw(chart, fonts.fonts_for(repr(chart)))

    def report(self, path: str | Path = REPORT) -> Path:
        """Writes the PDF report."""
        from tabletop_balance.reports import pdf

        file = Path(path).expanduser()
        if file.suffix.lower() != ".pdf":
            raise BalanceError(
                f"a report is a PDF, so name it {file.stem or 'report'}.pdf. For one picture, use figure(name).savefig."
            )
        write_whole(file, pdf.render(self._document, ("pdf",)).pdf or b"")
        return file

    def _csv_files(self) -> dict[str, bytes]:
        return {name: build().csv() for name, build in self._sheets().items()}

    def _write_report(self, folder: Folder, formats: tuple[str, ...] = ("pdf", "png")) -> list[Path]:
        from tabletop_balance.reports import pdf

        rendering = pdf.render(self._document, formats)
        written = folder.write_figures(rendering.pictures) if rendering.pictures else []
        if rendering.pdf:
            write_whole(folder.path / REPORT, rendering.pdf)
        return [folder.path / REPORT] * bool(rendering.pdf) + written

    def _write(self, folder: Folder, report: bool, also: Mapping[str, bytes] | None = None) -> None:
        """For findings that are not a run of their own."""
        folder.clear()
        tables = {f"{name}.csv": content for name, content in self._csv_files().items()}
        for name, content in {**tables, **(also or {})}.items():
            write_whole(folder.path / name, content)
        if report:
            self._write_report(folder)
        folder.abandon()
        self.folder = folder.path

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return terminal.notebook(self._document) + str(
            self.table(self.tables[0]).to_html(max_rows=20, index=False, na_rep="")
        )
