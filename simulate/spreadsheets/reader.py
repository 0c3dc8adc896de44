"""The one reader of sheets. It finds a table in a CSV, TSV or workbook, however that was saved."""

import difflib
import functools
import io
import itertools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing
from tabletop_balance.simulate.files import restore_text
from tabletop_balance.simulate.spreadsheets import grid as grids
from tabletop_balance.simulate.spreadsheets.encoding import decode
from tabletop_balance.simulate.spreadsheets.grid import Grid, Unreadable, column_letters, error_cell
from tabletop_balance.simulate.spreadsheets.workbook import Workbook, is_workbook

_HEADER_WITHIN = 50
_MOST_NAMED = 12
_ERROR = re.compile(r"#(?:N/A|(?:REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)|Err:\d{3}")


class Fit(NamedTuple):
    """How well a row would do as the header."""

    complete: bool  # It has every heading that is needed.
    known: int


class Row(NamedTuple):
    number: int  # As a spreadsheet shows it.
    cells: list[str]


@dataclass(frozen=True)
class Original:
    """A designer's file, and where its cards are. `writer.write_back` changes a copy of it."""

    name: str
    content: bytes
    tab: str | None
    separator: str
    rows: list[int]  # Of the header and of each card, from 0.
    cells: list[list[str]]  # Of those rows, with every column.


class FileValue(dict[str, Any]):
    """A setting's value that was just read from a file. Its attributes are for showing, and are not stored."""

    def __init__(self, value: Mapping[str, Any], summary: str = "") -> None:
        super().__init__(value)
        self.summary = summary
        self.original: Original | None = None
        self.cells: list[list[str]] = []  # Like the original's, with any changes made since.
        self.cards: list[dict[str, Any] | None] = []  # Of a deck that joins equal rows: the card that each went into.
        self.places: dict[str, int] = {}  # The columns that were read, by the game's names for them.

    def read_from(self, table: "Sheet", cards: Iterable[Row], places: Mapping[str, int]) -> "FileValue":
        rows = [table.header, *cards]
        cells = [[restore_text(str(cell)) for cell in row.cells] for row in rows]
        lines = [row.number - 1 for row in rows]
        self.original = Original(table.file, table.content, table.tab, table.separator, lines, cells)
        self.cells, self.places = cells, dict(places)
        return self

    def changed(self, value: Mapping[str, Any], cells: list[list[str]]) -> "FileValue":
        """Another value, which is the same file with other `cells`."""
        new = FileValue(value)
        vars(new).update(vars(self), cells=cells)
        return new


@dataclass(frozen=True)
class Sheet:
    file: str
    tab: str | None
    header: Row
    rows: list[Row]  # Each as long as the header.
    content: bytes = b""  # The whole file.
    separator: str = ""  # If it is text.
    hidden: Collection[int] = ()  # The numbers of the rows that a workbook does not show.

    @property
    def source(self) -> str:
        return _source(self.file, self.tab)

    def text(self, row: Row, place: int) -> str:
        """A cell that is relied on, and so may not hold a spreadsheet's error."""
        cell = row.cells[place]
        if isinstance(cell, Unreadable):
            raise self.error(row, place, cell.problem)
        if _ERROR.fullmatch(cell):
            raise self.error(row, place, error_cell(cell).problem)
        return restore_text(str(cell)) if cell.startswith("'") else str(cell)

    def error(self, row: Row, place: int, problem: object) -> BalanceError:
        address = f" (cell {column_letters(place)}{row.number})" if self.tab else ""
        return BalanceError(f"{self.source}, row {row.number}, column {self._name(place)}{address}: {problem}")

    def left(self, read: Collection[int]) -> list[str]:
        """The columns that hold something, apart from those at the places `read`."""
        places = (place for place in range(len(self.header.cells)) if place not in read)
        return [self._name(place) for place in places if any(row.cells[place] for row in self.rows)]

    def summary(self, found: str, read: Collection[int]) -> str:
        left = self.left(read)
        if len(left) > _MOST_NAMED + 1:
            left[_MOST_NAMED:] = [f"{len(left) - _MOST_NAMED} more"]
        columns = f"Columns not read: {listing(left)}." if left else "Every column was read."
        return f"Read {found} from {self.source}. {columns}"

    def _name(self, place: int) -> str:
        heading = " ".join(self.header.cells[place].split())
        return f'"{heading}"' if heading else column_letters(place)


Judge = Callable[[Sequence[str]], Fit]


def read_table(
    path: Path,
    label: str,
    *,
    fit: Judge | None = None,
    tab: str | None = None,
    usual_tabs: Sequence[str] = (),
    noun: str = "sheet",
    megabytes: int = 5,
    most_rows: int | None = None,
) -> Sheet:
    """The rows under the header that `fit` likes best, complete or not. Without `fit`, any headings do.

    `label` is the file as typed. Of a workbook it reads `tab`, or else a visible one of the `usual_tabs`, or else the
    only visible tab that fits. Empty rows do not count towards `most_rows`.
    """
    content = _read(path, label, noun, megabytes)
    if is_workbook(content):
        book = Workbook(content, label, noun, megabytes, most_rows)
        if tab is None:
            tab = _choose_tab(book, label, fit, usual_tabs, noun)
        else:
            tab = find_name(tab, [*book.shown, *book.hidden], f"sheet of {label}")
        grid, separator, hidden = book.grid(tab), "", {row + 1 for row in book.marks(tab).hidden}
    else:
        text, tab, hidden = grids.visible(decode(content, label)), None, set()
        separator = grids.separator_of(_line_of_headings(text, fit))
        grid = grids.delimited(text, separator, label, most_rows)
    if most_rows and sum(map(any, grid)) > most_rows:
        raise BalanceError(
            f"{_source(label, tab)} has more than {most_rows:,} rows, the limit for a {noun}. Remove those that are no "
            "part of it."
        )
    if not any(map(any, grid)):
        raise BalanceError(f"{_source(label, tab)} is empty. Write a row of headings, and the {noun} under it.")
    table = _table(grid, _header(grid, fit)[1], label, tab)
    return replace(table, content=content, separator=separator, hidden=hidden)


def read_own_table(path: Path, label: str) -> Sheet:
    """A CSV file that comes with this package. It is spared the detectors, which take a while to load."""
    return _table(grids.delimited(path.read_text("utf-8"), ",", label), 0, label, None)


def tab_names(path: Path, label: str, *, noun: str = "sheet", megabytes: int = 5) -> list[str]:
    """The visible tabs of a workbook. A text file has none."""
    content = _read(path, label, noun, megabytes)
    return Workbook(content, label, noun, megabytes).shown if is_workbook(content) else []


@functools.lru_cache(maxsize=1024)  # Each line that may be the header is held against the same few dozen names.
def plain(heading: str) -> str:
    """A heading without case, accents or punctuation."""
    return re.sub(r"[\s_.:()\[\]?-]+", " ", fold(heading)).strip("#* ")


def near_miss(heading: str, known: Iterable[str]) -> str | None:
    """The known name that a heading may stand for: misspelt, or among other words."""
    typed = plain(heading)
    names = {plain(name): name for name in known}
    close = difflib.get_close_matches(typed, names, n=1, cutoff=0.8)
    close += [name for name in names if sorted(name) == sorted(typed) or {name, f"{name}s"} & set(typed.split())]
    return names[close[0]] if close else None


def _source(label: str, tab: str | None) -> str:
    return f'{label}, sheet "{tab}"' if tab else label


def _read(path: Path, label: str, noun: str, megabytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(megabytes * 1_000_000 + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", "it is not a file's name")
        raise BalanceError(f"cannot read {label}: {cause}. Check its name and folder.") from None
    if len(content) > megabytes * 1_000_000:
        raise BalanceError(
            f"{label} is larger than {megabytes} MB, the limit for a {noun}. Remove pictures and unused sheets."
        )
    return content


def _choose_tab(book: Workbook, label: str, fit: Judge | None, usual: Sequence[str], noun: str) -> str:
    def fit_of(tab: str) -> Fit:
        return _header(book.grid(tab), fit)[0]

    # The tab that has the name is meant even if its header has a mistake: an older copy must not stand in for it.
    for name in usual:
        if named := [tab for tab in book.shown if plain(tab) == plain(name) and fit_of(tab).known]:
            return named[0]
    fitting = [tab for tab in book.shown if fit_of(tab).complete]
    if len(fitting) > 1:
        fix = f'Name the one to use "{usual[0]}".' if usual else "Say which one to use, or hide the others."
        names = listing(f'"{tab}"' for tab in fitting)
        raise BalanceError(f"{label}: the sheets {names} could each be the {noun}. {fix}")
    if fitting:
        return fitting[0]
    best = max(book.shown, key=lambda tab: (fit_of(tab), any(map(any, book.grid(tab)))), default=None)
    if best is None or not fit_of(best).known:
        for tab in book.hidden:
            if fit_of(tab).complete:
                raise BalanceError(f'{label}: the only {noun} is in the hidden sheet "{tab}". Unhide it to use it.')
    if best is None:
        raise BalanceError(f"{label} has no visible sheet. Add one, with the {noun} in it.")
    return best


def _line_of_headings(text: str, fit: Judge | None) -> str:
    """The first that will do, since a row below may look like headings too while its separator is unknown."""
    lines = [line.rstrip("\r\n") for line in itertools.islice(io.StringIO(text, newline=""), _HEADER_WITHIN)] or [""]
    words = grids.words_by_line(lines)
    fitting = (place for place, row in enumerate(words) if fit and len(row) > 1 and fit(row).complete)
    return lines[next(fitting, _header(words, fit)[1])]


def _header(grid: Grid, fit: Judge | None) -> tuple[Fit, int]:
    """How well the likeliest header fits, and where it is. A title may stand above it."""
    filled = [index for index, row in enumerate(grid[:_HEADER_WITHIN]) if any(row)]
    if not filled:
        return Fit(False, 0), next((index for index, row in enumerate(grid) if any(row)), 0)
    if fit:
        return max(((fit(grid[index]), index) for index in filled), key=lambda pair: pair[0])
    words = {index: len({cell for cell in grid[index] if re.search(r"[^\W\d]", cell)}) for index in filled}
    most = max(words.values())
    index = next(index for index in filled if 2 * words[index] > most or not most)
    return Fit(most > 0 and index < filled[-1], words[index]), index


def _table(grid: Grid, at: int, label: str, tab: str | None) -> Sheet:
    headings = grid[at]
    width = max(map(len, grid)) if tab else len(headings)
    rows = []
    for number, cells in enumerate(grid[at + 1 :], at + 2):
        if not any(cells) or _is_remark(cells):
            continue
        if len(cells) != width:
            if any(cells[width:]) and any(cells[:width]):
                raise BalanceError(
                    f"{label}, row {number} has more cells than the header. Put quotes round any cell with a comma."
                )
            cells = cells[:width] + [""] * (width - len(cells))
        if cells != headings and any(cells):
            rows.append(Row(number, cells))
    used = max(place for place, heading in enumerate(headings) if heading) + 1
    for row in rows if used < width else ():
        if any(row.cells[used:]):
            used = max(place for place, cell in enumerate(row.cells) if cell) + 1
    for row in rows if used < width else ():
        del row.cells[used:]
    table = Sheet(label, tab, Row(at + 1, (headings + [""] * used)[:used]), rows)
    for place, heading in enumerate(table.header.cells):
        if heading:  # A heading that is an error may be any column's.
            table.text(table.header, place)
    return table


def _is_remark(cells: list[str]) -> bool:
    """A `# comment`, or a Markdown fence."""
    return cells.count("") == len(cells) - 1 and max(cells).startswith(("# ", "```"))
