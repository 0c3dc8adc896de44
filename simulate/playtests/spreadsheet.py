"""Reads a log kept in a spreadsheet, in any of its three shapes."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.playtests import headings, names, plays, winners
from tabletop_balance.simulate.playtests.headings import BY_PLAYER, NUMBERED, OTHER, PLACED, WINNER, Column
from tabletop_balance.simulate.playtests.plays import Entrant, Play, Reading, position
from tabletop_balance.simulate.spreadsheets.reader import Fit, Sheet, read_table

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|average|mean):?", re.IGNORECASE)
_MAP_THEM = "Rename a heading, or say which it is, as in --column player=Who."


def read(path: Path, label: str, mapping: Mapping[str, str], tab: str | None, megabytes: int) -> Reading:
    def fit(cells: Sequence[str]) -> Fit:
        places = headings.columns(cells, mapping)
        return Fit(headings.shape(places) is not None, len(places))

    usual = ("plays", "log", "playtests")
    table = read_table(path, label, fit=fit, tab=tab, usual_tabs=usual, noun="log", megabytes=megabytes)
    headings.check_present(mapping, table.header.cells, table.source)
    return _Log(table, path.name, headings.columns(table.header.cells, mapping)).read()


def _is_total(cells: Sequence[str]) -> bool:
    if not _TOTAL.fullmatch(next(filter(None, cells), "")):
        return False
    return sum(bool(re.search(r"[^\W\d]", cell)) for cell in cells) == 1


def _are_numbered(values: Sequence[str]) -> bool:
    """As `1`, `G2` and `Game 3` are, and titles are not."""
    distinct = set(filter(None, values))
    stems = {re.sub(r"[\d\W_]", "", each).lower() for each in distinct}
    return all(re.search(r"\d", each) for each in distinct) and (len(distinct) > 1 or stems <= {""})


class _Log:
    def __init__(self, table: Sheet, file: str, places: dict[Column, int]) -> None:
        self.table, self.file, self.places = table, file, places
        self.rows = [row for row in table.rows if not _is_total(row.cells)]
        self.used: set[int] = set()
        self.reading, self.may_name_people = Reading([]), False

    def read(self) -> Reading:
        shape = headings.shape(self.places)
        if shape is None:
            raise BalanceError(f"{self.table.source}, row {self.table.header.number}: {self._lack()}. {_MAP_THEM}")
        if shape == BY_PLAYER:
            self._row_for_each_player()
        elif shape == NUMBERED:
            self._numbered()
        else:
            self._by_result()
        self.reading.unread = list(self.table.left(self.used))
        return self.reading

    def _lack(self) -> str:
        fields = {column.field for column in self.places}
        if fields.isdisjoint(("winner", "score", "rank", "position")):
            return 'the header has no "winner", "score" or "rank" column'
        if fields.isdisjoint(("player", "character", "seat")):
            return 'the header has no "player", "character" or "others" column'
        return 'the header has no "play" column, to say which rows make one play'

    def _has(self, field: str, side: str = "", number: int = 0) -> bool:
        return Column(field, side, number) in self.places

    def _cells(self, field: str, side: str = "", number: int = 0) -> list[str]:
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

    def _entrants(self, number: int = 0) -> list[Entrant]:
        """One for each row, from the columns that bear `number`."""
        has_result = any(column.field in ("winner", "score", "rank") for column in self.places)
        seat = "position" if has_result and not self._has("seat", "", number) else "seat"
        fields = ("player", "character", seat, "score", "rank" if has_result else "position", "team")
        return [
            Entrant(player, character, position(seat), False, score, position(rank) or None, team)
            for player, character, seat, score, rank, team in zip(
                *(self._cells(field, "", number) for field in fields), strict=True
            )
        ]

    def _headers(self, is_title: bool) -> list[tuple[str, str, str, str]]:
        """Each row's play, title, version and date. `is_title` says what a lone `game` column holds."""
        game_is_title = self._has("play") or is_title
        title = "title" if self._has("title") or not game_is_title else "game"
        fields = ("play" if game_is_title else "game", title, "version", "date")
        return list(zip(*map(self._cells, fields), strict=True))

    def _add(self, row: int, header: tuple[str, str, str, str]) -> Play:
        number, title, version, date = header
        play = Play(self.file, f"row {self.rows[row].number}", [], title, version, date, number)
        play.may_name_people = self.may_name_people
        self.reading.plays.append(play)
        return play

    def _row_for_each_player(self) -> None:
        games, dates = self._cells("game"), self._cells("date")
        is_title = not _are_numbered(games) and len(set(zip(games, dates, strict=True))) > len(set(games))
        entrants, headers = self._entrants(), self._headers(is_title and all(games))
        key_at = 0 if any(header[0] for header in headers) else 3
        latest: dict[tuple[str, ...], list[int]] = {}
        groups: list[tuple[Play, list[int]]] = []
        above = ("", "", "", "")
        rows: list[int] = []
        for at, (header, entrant) in enumerate(zip(headers, entrants, strict=True)):
            if not (entrant.player or entrant.character or entrant.seat is not None or entrant.score):
                continue
            # People write a play's details on its first row only.
            if header != above and all(mine in ("", theirs) for mine, theirs in zip(header, above, strict=True)):
                header = above
            if header != above or not groups or (key_at and _is_among(entrant, entrants, rows)):
                mark = tuple(map(names.key, header))
                rows = latest.get(mark, [])
                if not rows or _is_among(entrant, entrants, rows):  # The numbering began again.
                    rows = latest[mark] = []
                    groups.append((self._add(at, header), rows))
            above = header
            rows.append(at)
        results, firsts = self._cells("winner"), self._cells("first")
        has_numbers = any((position(cell) or 0) > 1 for cell in set(results) if cell[:1].isdecimal())
        for play, rows in groups:
            play.entrants = [entrants[at] for at in rows]
            play.seats_are_guessed = not self._has("seat") and self._has("position")
            if len(rows) <= plays.MOST_AT_A_TABLE:
                winners.by_cells(play, [results[at] for at in rows], has_numbers)
                if self._has("first"):
                    winners.seat_first(play, [firsts[at] for at in rows])

    def _row_headers(self) -> list[tuple[str, str, str, str]]:
        games = list(filter(None, self._cells("game")))
        return self._headers(not _are_numbered(games) and (len(set(games)) < len(games) or len(games) == 1))

    def _numbered(self) -> None:
        numbers = sorted({c.number for c in self.places if c.number and not c.side and c.field != "winner"})
        holds_names = not any(column.field in ("player", "character") and column.number for column in self.places)
        if holds_names and self._has("seat", "", numbers[0]):
            self._take_as_characters("seat")
        slots = [self._entrants(number) for number in numbers]
        marks = [self._cells("winner", "", number) for number in numbers]
        named = self._cells("winner") if self._has("winner") else self._cells("player", WINNER)
        if not self._has("winner") and not self._has("player", WINNER):
            named = self._cells("character", WINNER)
        firsts = self._cells("first")
        has_seats = any(column.field in ("seat", "position") and column.number for column in self.places)
        is_by_number = not has_seats and not self._has("first")
        is_joint = len(numbers) > 2 and winners.are_table_results(named)  # Between two, it may be the first's result.
        if is_by_number and not is_joint:
            self.reading.assumptions.append("The columns' numbers are taken as the seats, in turn order.")
        for at, header in enumerate(self._row_headers()):
            present = [n for n, slot in enumerate(slots) if _is_present(slot[at], holds_names)]
            play = self._add(at, header)
            play.entrants = [slots[n][at]._replace(seat=n + 1) if is_by_number else slots[n][at] for n in present]
            play.seats_are_guessed = is_by_number and not holds_names
            labels = [numbers[n] for n in present]
            if is_joint:
                winners.for_the_table(play, named[at])
            elif named[at]:
                winners.by_name(play, named[at], labels)
            elif winners.are_marks([each[at] for each in marks]):
                winners.by_marks(play, [marks[n][at] for n in present])
            else:
                winners.by_name(play, ";".join(each[at] for each in marks), labels)
            if firsts[at] and not has_seats:
                winners.seat_first(play, [firsts[at]], labels)

    def _take_as_characters(self, field: str) -> None:
        """For names under headings such as `winner` and `seat 1`."""
        self.places = {c._replace(field="character") if c.field == field else c: n for c, n in self.places.items()}
        self.reading.assumptions.append("No column is headed character, so the names are taken as characters.")
        self.may_name_people = True

    def _by_result(self) -> None:
        has_others = self._has("others") or any(column.side in (OTHER, PLACED) for column in self.places)
        sizes = [] if has_others else self._cells("players")
        is_listed = self._has("characters") or not all(each.isdecimal() for each in filter(None, sizes))
        is_joint = not has_others and winners.are_table_results(self._cells("winner"))
        if is_joint or (is_listed and not has_others):
            self._whole_table_listed(is_joint)
            return
        renamed = {
            Column("others"): Column("player", OTHER),
            Column("character"): Column("character", WINNER),
            Column("seat"): Column("seat", WINNER),
        }
        self.places = {
            Column("player", WINNER, c.number) if c.field == "winner" else renamed.get(c, c): place
            for c, place in self.places.items()
        } | {column: place for column, place in self.places.items() if column.side}
        if not any(column.field == "character" for column in self.places):
            self._take_as_characters("player")
        slots = sorted({(c.side, c.number) for c in self.places if c.side}, key=lambda slot: (slot[0] != WINNER, slot))
        lists = {slot: [self._cells(field, *slot) for field in ("player", "character", "seat")] for slot in slots}
        firsts = self._cells("first")
        for at, header in enumerate(self._row_headers()):
            play = self._add(at, header)
            for (side, number), columns in lists.items():
                won = side == WINNER or (side, number) == (PLACED, 1)
                winners.add_listed(play, [each[at] for each in columns], won, is_list=not number)
            if sizes:
                play.entrants += [Entrant()] * ((position(sizes[at]) or 0) - len(play.entrants))
            winners.settle_draw(play)
            if firsts[at]:
                winners.seat_first(play, [firsts[at]])

    def _whole_table_listed(self, is_joint: bool) -> None:
        fields = ("players", "characters", "seat", "winner", "first")
        for at, (header, *cells) in enumerate(zip(self._row_headers(), *map(self._cells, fields), strict=True)):
            players, characters, seats, winner, first = map(str, cells)
            play = self._add(at, header)
            winners.add_listed(play, ["" if players.isdecimal() else players, characters, seats], False, is_list=True)
            if is_joint:
                play.entrants += [Entrant()] * ((position(players) or 0) - len(play.entrants))
                winners.for_the_table(play, winner)
            elif not play.set_aside:
                winners.by_name(play, winner, [each.seat for each in play.entrants])
            if first:
                winners.seat_first(play, [first])


def _is_among(entrant: Entrant, entrants: Sequence[Entrant], rows: Sequence[int]) -> bool:
    def mark(each: Entrant) -> object:
        return names.person(each.player) or each.seat or (not each.player and names.key(each.character))

    return bool(mark(entrant)) and any(mark(entrants[at]) == mark(entrant) for at in rows[: plays.MOST_AT_A_TABLE])


def _is_present(entrant: Entrant, holds_names: bool) -> bool:
    """A formula leaves a score of 0 in an empty seat."""
    is_named = any(each and each not in ("-", "–", "—") for each in (entrant.player, entrant.character))
    return is_named or (holds_names and plays.score(entrant.score) is not None)
