"""A spreadsheet's columns by their meaning, and the plays read from them so far."""

import re
from collections.abc import Sequence

from tabletop_balance.analysis.playtests.headings import Column
from tabletop_balance.analysis.playtests.plays import Entrant, Play, Reading, position
from tabletop_balance.simulate.spreadsheets.reader import Sheet

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|average|mean):?", re.IGNORECASE)


def _is_total(cells: Sequence[str]) -> bool:
    if not _TOTAL.fullmatch(next(filter(None, cells), "")):
        return False
    return sum(bool(re.search(r"[^\W\d]", cell)) for cell in cells) == 1


def are_numbered(values: Sequence[str]) -> bool:
    """As `1`, `G2` and `Game 3` are, and titles are not."""
    distinct = set(filter(None, values))
    stems = {re.sub(r"[\d\W_]", "", each).lower() for each in distinct}
    return all(re.search(r"\d", each) for each in distinct) and (len(distinct) > 1 or stems <= {""})


class Columns:
    def __init__(self, table: Sheet, file: str, places: dict[Column, int]) -> None:
        self.table, self.file, self.places = table, file, places
        self.rows = [row for row in table.rows if not _is_total(row.cells)]
        self.used: set[int] = set()
        self.reading, self.may_name_people = Reading([]), False

    def say_shape(self, shape: str) -> None:
        self.reading.assumptions.insert(0, f"{self.file} is read as {shape}.")

    def heading(self, column: Column) -> str:
        return self.table.header.cells[self.places[column]]

    def has(self, field: str, side: str = "", number: int = 0) -> bool:
        return Column(field, side, number) in self.places

    def cells(self, field: str, side: str = "", number: int = 0) -> list[str]:
        """A whole column, which is blank if the log lacks it."""
        place = self.places.get(Column(field, side, number))
        if place is None:
            return [""] * len(self.rows)
        self.used.add(place)
        cells = [row.cells[place] for row in self.rows]
        if field == "score":  # One that cannot be read costs its play at most.
            return cells
        # A log repeats a few texts many times, so each is checked once. A cell's type marks a spreadsheet's error.
        rows = dict(zip(zip(cells[::-1], map(type, cells[::-1]), strict=True), self.rows[::-1], strict=True))
        texts = {cell: self.table.text(row, place) for (cell, _), row in rows.items()}
        return list(map(texts.__getitem__, cells))

    def entrants(self, number: int = 0) -> list[Entrant]:
        """One for each row, from the columns that bear `number`."""
        has_result = any(column.field in ("winner", "score", "rank") for column in self.places)
        seat = "position" if has_result and not self.has("seat", "", number) else "seat"
        fields = ("player", "character", seat, "score", "rank" if has_result else "position", "team")
        return [
            Entrant(player, character, position(seat), False, score, position(rank) or None, team)
            for player, character, seat, score, rank, team in zip(
                *(self.cells(field, "", number) for field in fields), strict=True
            )
        ]

    def headers(self, is_title: bool) -> list[tuple[str, str, str, str]]:
        """Each row's play, title, version and date. `is_title` says what a lone `game` column holds."""
        if self.has("play") and self.has("game") and all(re.fullmatch(r"\d{0,2}", each) for each in self.cells("game")):
            # The games of a match, numbered within it.
            numbers = [
                f"{match} {game}".strip() for match, game in zip(*map(self.cells, ("play", "game")), strict=True)
            ]
            return list(zip(numbers, *map(self.cells, ("title", "version", "date")), strict=True))
        game_is_title = self.has("play") or is_title
        title = "title" if self.has("title") or not game_is_title else "game"
        fields = ("play" if game_is_title else "game", title, "version", "date")
        return list(zip(*map(self.cells, fields), strict=True))

    def add(self, row: int, header: tuple[str, str, str, str]) -> Play:
        number, title, version, date = header
        play = Play(self.file, f"row {self.rows[row].number}", [], title, version, date, number)
        play.may_name_people = self.may_name_people
        self.reading.plays.append(play)
        return play

    def row_headers(self) -> list[tuple[str, str, str, str]]:
        games = list(filter(None, self.cells("game")))
        return self.headers(not are_numbered(games) and (len(set(games)) < len(games) or len(games) == 1))
