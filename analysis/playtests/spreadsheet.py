"""Reads a log kept in a spreadsheet, in any of its shapes."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabletop_balance.analysis.playtests import headings, names, one_sided, plays, winners
from tabletop_balance.analysis.playtests.headings import (
    BY_PLAYER,
    BY_RESULT,
    NUMBERED,
    OTHER,
    PLACED,
    WINNER,
    Column,
    Columns,
    are_numbered,
)
from tabletop_balance.analysis.playtests.plays import Entrant, Play, Reading, position
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.reader import Fit, read_table

_MAP_THEM = "Rename a heading, or say which it is, as in --column player=Who."
NUMBERS_ARE_SEATS = "The columns' numbers are taken as the seats, in turn order."
# Of the groups of rows, the share that must have one winner if only a date makes them tables, and else several rows.
_LIKE_TABLES, _NOT_ALONE = 0.8, 0.5


def read(path: Path, label: str, file: str, mapping: Mapping[str, str], tab: str | None, megabytes: int) -> Reading:
    """`label` is the file as typed, for errors, and `file` is what the results call it."""

    def fit(cells: Sequence[str]) -> Fit:
        places = headings.columns(cells, mapping)
        return Fit(headings.shape(places) is not None, len(places))

    usual = ("plays", "log", "playtests")
    table = read_table(path, label, fit=fit, tab=tab, usual_tabs=usual, noun="log", megabytes=megabytes)
    headings.check_present(mapping, table.header.cells, table.source)
    return _Log(table, file, headings.columns(table.header.cells, mapping)).read()


class _Log(Columns):
    def read(self) -> Reading:
        shape = headings.shape(self.places)
        if shape is None:
            raise BalanceError(f"{self.table.source}, row {self.table.header.number}: {self._lack()}. {_MAP_THEM}")
        if shape == headings.ONE_SIDED or (shape == BY_RESULT and one_sided.fits(self)):
            if one_sided.has_every_side(self):
                self._row_for_each_player()
            else:
                one_sided.read(self)
        elif shape == BY_PLAYER:
            self._row_for_each_player()
        elif shape == NUMBERED:
            self._numbered()
            self.say_shape(f"a row for each play, with {NUMBERED}")
        else:
            self._by_result()
            self.say_shape(f"a row for each play, with {BY_RESULT}")
        self.reading.unread = list(self.table.left(self.used))
        return self.reading

    def _lack(self) -> str:
        fields = {column.field for column in self.places}
        if fields.isdisjoint(("winner", "score", "rank", "position")):
            return 'the header has no "winner", "score" or "rank" column'
        if fields.isdisjoint(("player", "character", "seat")):
            return 'the header has no "player", "character" or "others" column'
        return 'the header has no "play" column, to say which rows make one play'

    def _row_for_each_player(self) -> None:
        games, dates = self.cells("game"), self.cells("date")
        is_title = not are_numbered(games) and len(set(zip(games, dates, strict=True))) > len(set(games))
        entrants, headers = self.entrants(), self.headers(is_title and all(games))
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
                    groups.append((self.add(at, header), rows))
            above = header
            rows.append(at)
        results, firsts = self.cells("winner"), self.cells("first")
        has_numbers = any((position(cell) or 0) > 1 for cell in set(results) if cell[:1].isdecimal())
        for play, rows in groups:
            play.entrants = [entrants[at] for at in rows]
            play.seats_are_guessed = not self.has("seat") and self.has("position")
            if len(rows) <= plays.MOST_AT_A_TABLE:
                winners.by_cells(play, [results[at] for at in rows], has_numbers)
                if self.has("first"):
                    winners.seat_first(play, [firsts[at] for at in rows])
        if self._is_diary(is_numbered=not key_at):
            self.reading.plays.clear()
            one_sided.read(self)
        else:
            self.say_shape(BY_PLAYER + (", and a date's rows as one play until somebody comes again" if key_at else ""))

    def _is_diary(self, is_numbered: bool) -> bool:
        """Whether each row is a play of its own. One evening's rows look like a table now and then, but not always."""
        tables = [play.entrants for play in self.reading.plays]
        has_results = self.has("rank") or (self.has("winner") and one_sided.are_results(self.cells("winner")))
        if not has_results or not (self.has("character") or self.has("seat")):
            return False
        results = [[each.won or each.rank == 1 for each in table] for table in tables if len(table) > 1]
        if len(results) < _NOT_ALONE * len(tables):
            return True
        if is_numbered or self.has("team") or len(set(map(names.key, self.cells("player"))) - {""}) > 1:
            return False
        is_cooperative = len(results) == len(tables) and all(len(set(each)) == 1 for each in results)
        return not is_cooperative and sum(sum(each) == 1 for each in results) < _LIKE_TABLES * len(tables)

    def _numbered(self) -> None:
        numbers = sorted({c.number for c in self.places if c.number and not c.side and c.field != "winner"})
        holds_names = not any(column.field in ("player", "character") and column.number for column in self.places)
        if holds_names and self.has("seat", "", numbers[0]):
            self._take_as_characters("seat")
        slots = [self.entrants(number) for number in numbers]
        marks = [self.cells("winner", "", number) for number in numbers]
        named = self.cells("winner") if self.has("winner") else self.cells("player", WINNER)
        if not self.has("winner") and not self.has("player", WINNER):
            named = self.cells("character", WINNER)
        firsts = self.cells("first")
        has_seats = any(column.field in ("seat", "position") and column.number for column in self.places)
        is_by_number = not has_seats and not self.has("first")
        is_joint = len(numbers) > 2 and winners.are_table_results(named)  # Between two, it may be the first's result.
        if is_by_number and not is_joint:
            self.reading.assumptions.append(NUMBERS_ARE_SEATS)
        own_results = self._results_of_one(numbers)
        for at, header in enumerate(self.row_headers()):
            present = [n for n, slot in enumerate(slots) if _is_present(slot[at], holds_names)]
            play = self.add(at, header)
            play.entrants = [slots[n][at]._replace(seat=n + 1) if is_by_number else slots[n][at] for n in present]
            play.seats_are_guessed = is_by_number and not holds_names
            labels = [numbers[n] for n in present]
            if is_joint:
                winners.for_the_table(play, named[at])
            elif own_results and len(present) == 2:
                own, results = own_results
                one_sided.crown(play, results[at], own)
            elif len(present) == 2 and winners.is_scoreline(named[at]):
                one_sided.crown(play, winners.mark(named[at]), 0)
            elif named[at]:
                winners.by_name(play, named[at], labels)
            elif winners.are_marks([each[at] for each in marks]):
                winners.by_marks(play, [marks[n][at] for n in present])
            else:
                winners.by_name(play, ";".join(each[at] for each in marks), labels)
            if firsts[at] and not has_seats:
                winners.seat_first(play, [firsts[at]], labels)

    def _results_of_one(self, numbers: Sequence[int]) -> tuple[int, list[str]] | None:
        """Between two, the place and the results of the only one that has a column for them."""
        if len(numbers) != 2:
            return None
        if self.has("winner"):
            one_sided.refuse_dates(self, Column("winner"))
            marks = set(map(winners.mark, (each for each in self.cells("winner") if not winners.is_scoreline(each))))
            if winners.are_marks(list(marks)) and marks & winners.NO and marks & winners.YES:
                raise BalanceError(
                    f'{self.table.source}, row {self.table.header.number}: "{self.heading(Column("winner"))}" does not '
                    'say whose result it is. Head it "Player 1 result". If the two play together, list them in one '
                    'column headed "players".'
                )
            return None
        columns = [Column("winner", "", number) for number in numbers]
        given = [place for place, column in enumerate(columns) if column in self.places]
        if len(given) != 1 or not one_sided.are_results(self.cells(*columns[given[0]])):
            return None
        return given[0], one_sided.results(self, columns[given[0]])

    def _take_as_characters(self, field: str) -> None:
        """For names under headings such as `winner` and `seat 1`."""
        self.places = {c._replace(field="character") if c.field == field else c: n for c, n in self.places.items()}
        self.reading.assumptions.append("No column is headed character, so the names are taken as characters.")
        self.may_name_people = True

    def _by_result(self) -> None:
        has_others = self.has("others") or any(column.side in (OTHER, PLACED) for column in self.places)
        sizes = [] if has_others else self.cells("players")
        is_listed = self.has("characters") or not all(each.isdecimal() for each in filter(None, sizes))
        is_joint = not has_others and winners.are_table_results(self.cells("winner"))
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
        lists = {slot: [self.cells(field, *slot) for field in ("player", "character", "seat")] for slot in slots}
        firsts = self.cells("first")
        for at, header in enumerate(self.row_headers()):
            play = self.add(at, header)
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
        for at, (header, *cells) in enumerate(zip(self.row_headers(), *map(self.cells, fields), strict=True)):
            players, characters, seats, winner, first = map(str, cells)
            play = self.add(at, header)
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
