"""What each heading of a log means, and which of the three shapes the log has."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tabletop_balance.simulate.errors import BalanceError, find_name, fold, suggestion

BY_PLAYER, NUMBERED, BY_RESULT = "a row for each player", "numbered columns", "the winner and the others"
WINNER, OTHER, PLACED = "winner", "others", "placed"

# Where a log has two headings for one field, the earlier here is read.
_WORDS = {
    "play": "play playid playno gameid gameno match matchid matchno playtest playtestid playtestno test testno id no "
    "partida partita",
    "game": "game",
    "title": "title gametitle gamename boardgame",
    "date": "date playdate dateplayed playedon timestamp datetime day when session data",
    "version": "version rulesversion gameversion ver revision rev build ruleset",
    "player": "player playername name who person tester playtester username jogador giocatore",
    "players": "players playernames participants lineup",
    "character": "character charactername char faction role hero class side deck race "
    "civilization civ leader personagem personaggio color colour",
    "characters": "characters factions roles heroes cast",
    "seat": "seat seats seatno seatorder seatposition turnorder playorder playerorder startposition startingposition "
    "startorder order turnposition",
    "position": "position pos",
    "first": "firstplayer startplayer startingplayer wentfirst starter first",
    "score": "score scores finalscore totalscore points totalpoints victorypoints vp vps pts total pontos punti",
    "rank": "rank place placement placing finish finishposition finalposition finishingposition",
    "winner": "winner winners won win iswinner wonby victor victory result outcome wl vencedor vincitore",
    "others": "others losers loser otherplayers opponents opponent other rest defeated",
    "team": "team teamname",
}
FIELDS = tuple(_WORDS)
_FIELD_OF = {word: (field, rank) for field, words in _WORDS.items() for rank, word in enumerate(words.split())}
_OF_A_PLAYER = ("player", "character", "seat", "position", "score", "rank", "winner", "team")
_SIDES = dict.fromkeys(["winner", "winners", "winning"], WINNER) | dict.fromkeys(
    ["loser", "losers", "losing", "other", "others", "opponent", "opponents"], OTHER
)
_ORDINALS = {"first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th", "sixth": "6th"}
_TOKEN = re.compile(r"\d{1,9}(?:st|nd|rd|th)?(?![a-z]{3})|\d{1,9}|[^\W\d_]+")


class Column(NamedTuple):
    field: str
    side: str = ""  # WINNER, OTHER or PLACED, where the heading itself gives the result.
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
    if (number or side) and rest in ([], ["p"]):
        return (Column("player", side, number), 0) if side or rest else None
    field, rank = field_of(rest) or ("", 0)
    if field == OTHER and number:
        return Column("player", OTHER, number), rank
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


def shape(places: Mapping[Column, int]) -> str | None:
    fields = {column.field for column in places if column == Column(column.field)}
    slots = {
        c.number for c in places if c.number and not c.side and c.field in ("player", "character", "seat", "score")
    }
    sides = {column.side for column in places}
    has_result = any(column.field in ("winner", "score", "rank", "position") for column in places)
    if len(slots) > 1 and (has_result or WINNER in sides) and not {"player", "character"} <= fields:
        return NUMBERED
    if fields & {"play", "game", "date"} and "player" in fields and has_result and OTHER not in fields:
        return BY_PLAYER
    has_winner = WINNER in fields or WINNER in sides or any(column.field == WINNER for column in places)
    if (has_winner and (OTHER in sides or OTHER in fields)) or sum(column.side == PLACED for column in places) > 1:
        return BY_RESULT
    if fields & {"play", "game", "date"} and fields & {"character", "seat"} and has_result:
        return BY_PLAYER if fields & {"seat", "score", "rank"} or "players" not in fields else BY_RESULT
    return BY_RESULT if has_winner and fields & {"players", "characters"} else None


def checked(mapping: Mapping[str, str]) -> dict[str, str]:
    return {find_name(field, FIELDS, "field of a log"): str(heading) for field, heading in mapping.items()}


def check_present(mapping: Mapping[str, str], headings: Sequence[str], source: str) -> None:
    stems = {"".join(_tokens(each)) for each in headings} | {fold(each) for each in headings}
    for field, heading in mapping.items():
        if not any(("".join(_tokens(heading)) or fold(heading)) in stem for stem in stems):
            raise BalanceError(
                f'{source} has no column "{heading}" to read as {field}. {suggestion(heading, filter(None, headings))}'
            )
