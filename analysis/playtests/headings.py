"""What each heading of a log means, which shape the log has, and its columns by their meaning."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tabletop_balance.analysis.playtests.plays import Entrant, Play, Reading, position
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, suggestion
from tabletop_balance.simulate.spreadsheets.reader import Sheet

BY_PLAYER, NUMBERED, BY_RESULT = "a row for each player", "numbered columns", "the winner and the others"
ONE_SIDED = "a row for each play, kept from one player's side"
WINNER, OTHER, PLACED, MINE = "winner", "others", "placed", "mine"

# Where a log has two headings for one field, the earlier here is read.
_WORDS = {
    "play": "play playid playno gameid gameno match matchid matchno playtest playtestid playtestno test testno id no "
    "partida partita",
    "game": "game",
    "title": "title gametitle gamename boardgame",
    "date": "date playdate dateplayed playedon timestamp datetime day when session data",
    "version": "version rulesversion gameversion ver revision rev build ruleset",
    "player": "player playername name who person tester playtester username jogador giocatore me",
    "players": "players playernames participants lineup",
    "character": "character charactername char faction role hero class side deck race "
    "civilization civ leader commander army archetype deckname deckplayed deckused playedas personagem "
    "personaggio color colour",
    "characters": "characters factions roles heroes cast decks commanders",
    "seat": "seat seats seatno seatorder seatposition turnorder playorder playerorder startposition startingposition "
    "startorder order turnposition",
    "position": "position pos",
    "first": "firstplayer startplayer startingplayer wentfirst starter first goingfirst gofirst goesfirst "
    "whowentfirst whostarted started ontheplay playdraw playordraw firstsecond firstorsecond",
    "score": "score scores finalscore totalscore points totalpoints victorypoints vp vps pts total pontos punti",
    "rank": "rank place placement placing finish finishposition finalposition finishingposition",
    "winner": "winner winners won win iswinner wonby whowon victor victory result outcome wl wld winloss winlose "
    "winorloss winorlose wonlost winlossdraw matchresult gameresult vencedor vincitore resultado risultato ergebnis "
    "gameswon wins",
    "lost": "lost gameslost losses",
    "others": "others losers loser otherplayers opponents opponent other rest defeated opp vs versus against "
    "playedagainst enemy them",
    "team": "team teamname",
}
FIELDS = tuple(_WORDS)
_FIELD_OF = {word: (field, rank) for field, words in _WORDS.items() for rank, word in enumerate(words.split())}
_OF_A_PLAYER = ("player", "character", "seat", "position", "score", "rank", "winner", "team")
_SIDE_WORDS = {
    WINNER: "winner winners winning",
    OTHER: "loser losers losing other others opponent opponents opposing opp opps oppo vs versus against enemy their",
    MINE: "my our own your i we",
}
_SIDES = {word: side for side, words in _SIDE_WORDS.items() for word in words.split()}
_NAMING_THE_WINNER = ("winner", "winners", "wonby", "whowon", "victor", "vencedor", "vincitore")
_PLURALS = frozenset(("others", "losers", "opponents", "opps", "rest", "players", *_WORDS["characters"].split()))
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th", "sixth": "6th"}
_TOKEN = re.compile(r"\d{1,9}(?:st|nd|rd|th)?(?![a-z]{3})|\d{1,9}|[^\W\d_]+")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|average|mean):?", re.IGNORECASE)


class Column(NamedTuple):
    field: str
    side: str = ""  # Whose it is, where the heading says: WINNER, OTHER, PLACED or MINE.
    number: int = 0


def _tokens(heading: str) -> list[str]:
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:100])
    text = re.sub(r"\(\D*\)|['’]s\b", "", text)
    text = re.sub(r"#(?!\s*\d)|\b(?:number|num|nr)\b", " no ", fold(text))
    return _TOKEN.findall(text)


def _meaning(heading: str, own: Mapping[str, str], has_second: bool) -> tuple[Column, int] | None:
    """With its rank among headings of the same meaning. `own` maps the designer's words to fields."""
    words = _tokens(heading)
    if has_second:
        words = [_ORDINALS.get(word, word) for word in words]
    if len(words) > 1 and (words[0] in _FIELD_OF or words[0] in own) and re.fullmatch("[a-h]", words[1]):
        words[1] = str(ord(words[1]) - ord("a") + 1)

    def field_of(some: Sequence[str]) -> tuple[str, int] | None:
        return (own["".join(some)], -1) if "".join(some) in own else _FIELD_OF.get("".join(some))

    if whole := field_of(words):
        return Column(whole[0]), whole[1]
    numbers = [word for word in words if word[0].isdecimal()]
    rest = [word for word in words if not word[0].isdecimal()]
    if len(numbers) > 1:
        return None
    number, side = (int(numbers[0].rstrip("stndrh")) if numbers else 0), ""
    if numbers and not numbers[0].isdecimal() and "player" not in rest and "seat" not in rest:
        side, rest = PLACED, [word for word in rest if word != "place"]
    elif rest and rest[0] in _SIDES and (len(rest) > 1 or _SIDES[rest[0]] == OTHER):
        side, rest = _SIDES[rest[0]], rest[1:]
    elif len(rest) > 1 and rest[0] in ("player", "p", "seat") and not field_of(rest):
        rest = rest[1:]
    elif len(rest) > 1 and rest[:2] == ["did", "i"]:
        side, rest = MINE, rest[2:]
    if (number or side) and rest in ([], ["p"]):
        return (Column("player", side, number), 0) if side or rest else None
    field, rank = field_of(rest) or ("", 0)
    if field == OTHER and number:
        return Column("player", OTHER, number), rank
    if field == "first" and side == MINE:
        return Column(field), rank
    field = field.removesuffix("s")
    return (Column(field, side, number), rank) if field in _OF_A_PLAYER else None


def columns(headings: Sequence[str], mapping: Mapping[str, str]) -> dict[Column, int]:
    """The place of each column. `mapping` gives the designer's own headings, by field."""
    own = {"".join(_tokens(heading)): field for field, heading in mapping.items() if _tokens(heading)}
    exact = {fold(heading): field for field, heading in mapping.items() if not _tokens(heading)}
    has_second = any(_tokens(each)[:1] == ["second"] for each in headings)
    found = []
    for place, heading in enumerate(headings):
        if fold(heading) in exact:
            found.append((-1, place, Column(exact[fold(heading)])))
        elif meaning := _meaning(heading, own, has_second):
            found.append((meaning[1], place, meaning[0]))
    places: dict[Column, int] = {}
    for _, place, column in sorted(found):
        places.setdefault(column, place)
    if Column("player") in places and Column("characters") in places:
        places.setdefault(Column("character"), places.pop(Column("characters")))
    return places


def is_plural(heading: str) -> bool:
    return not _PLURALS.isdisjoint(_tokens(heading))


def counts_wins(heading: str) -> bool:
    """Whether a 2 under it would be two games won, and not a second place."""
    return not {"won", "win", "wins"}.isdisjoint(_tokens(heading))


def names_the_winner(heading: str) -> bool:
    """As `winner` does, where `result` and `won` speak of somebody's own result."""
    return "".join(_tokens(heading)) in _NAMING_THE_WINNER


def shape(places: Mapping[Column, int]) -> str | None:
    """As far as the headings tell. The cells may yet show that the log is kept from one side."""
    fields = {column.field for column in places if column == Column(column.field)}
    slots = {
        c.number for c in places if c.number and not c.side and c.field in ("player", "character", "seat", "score")
    }
    sides = {column.side for column in places}
    has_result = any(column.field in ("winner", "score", "rank", "position") for column in places)
    if MINE in sides and has_result:
        return ONE_SIDED
    if len(slots) > 1 and (has_result or WINNER in sides) and not {"player", "character"} <= fields:
        return NUMBERED
    has_others = OTHER in sides or OTHER in fields
    if fields & {"play", "game", "date"} and "player" in fields and has_result and not has_others:
        return BY_PLAYER
    has_winner = WINNER in fields or WINNER in sides or any(column.field == WINNER for column in places)
    if (has_winner and has_others) or sum(column.side == PLACED for column in places) > 1:
        return BY_RESULT
    if has_others and has_result and fields & {"player", "character", "team"}:
        return ONE_SIDED
    if fields & {"play", "game", "date"} and fields & {"character", "seat"} and has_result:
        return BY_PLAYER if fields & {"seat", "score", "rank"} or "players" not in fields else BY_RESULT
    if has_winner and fields & {"players", "characters"}:
        return BY_RESULT
    return ONE_SIDED if "character" in fields and "player" not in fields and fields & {"winner", "rank"} else None


def checked(mapping: Mapping[str, str]) -> dict[str, str]:
    return {find_name(field, FIELDS, "field of a log"): str(heading) for field, heading in mapping.items()}


def check_present(mapping: Mapping[str, str], headings: Sequence[str], source: str) -> None:
    stems = {"".join(_tokens(each)) for each in headings} | {fold(each) for each in headings}
    for field, heading in mapping.items():
        if not any(("".join(_tokens(heading)) or fold(heading)) in stem for stem in stems):
            raise BalanceError(
                f'{source} has no column "{heading}" to read as {field}. {suggestion(heading, filter(None, headings))}'
            )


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
