"""A play as it was logged, whatever the kind of file, and the reasons for which one is set aside."""

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tabletop_balance.simulate.ending import RIVALS

MOST_AT_A_TABLE = 20
ROLE_JOINER = "／"
KEEPER = "Log keeper"  # The player whose side a log is kept from, where it gives no name.
DIARY = "diary"  # The ending of a play of which only the first entrant's result is known.

IGNORED = "marked to be left out of statistics"
INCOMPLETE = "marked as unfinished"
SPLIT_TABLE = "co-operative, but only some won"
SEVERAL_TEAMS = "more than one team won"
EVERYONE_WON = "no winner is marked, and all scores are equal"
NO_PLAYERS = "no players listed"
ALONE = "only one player listed"
CROWD = f"more than {MOST_AT_A_TABLE} players"
NO_WINNER = "no winner"
UNKNOWN_WINNER = "the winner is not clearly one of its players"
UNKNOWN_RESULT = "the result is not clearly a win, a loss or a draw"
NO_SCORE = "a score is missing or is not a number"
UNCLEAR_SCORE = "the winner depends on whether a score such as 1.234 is in thousands"
LISTED_TWICE = "a player is listed twice"
UNEVEN_LISTS = "its lists of players, characters and seats differ in length"
COPY = "a second copy of a play"
QUANTITY = "logged as a quantity, with one result for them all"
DAMAGED = "not laid out as a play"

_TERM = re.compile(r"[-+]?(?:\d{1,15}(?:\.\d{0,20})?|\.\d{1,20})(?:e[-+]?\d{1,2})?")
_SUM = re.compile(rf"{_TERM.pattern}(?:(?=[-+]){_TERM.pattern})*")
_UNIT = re.compile(r"(?:vps?|pts?|points?)\.?$|^[='’]|[\s'’]")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_POSITION = re.compile(r"(?:seat|player|position|pos|turn|place|no|p|s)?[\s.#]*(\d{1,2})(?:\.0*|st|nd|rd|th|º|°)?")


class Entrant(NamedTuple):
    """One player's part in one play. Blank text and None mean that the log does not say."""

    player: str = ""
    character: str = ""
    seat: int | None = None
    won: bool = False
    score: str = ""
    rank: int | None = None
    team: str = ""


@dataclass(slots=True)
class Play:
    file: str
    place: str  # Such as `row 7`.
    entrants: list[Entrant]
    title: str = ""
    version: str = ""
    date: str = ""
    number: str = ""  # What a spreadsheet calls it.
    uuid: str = ""  # BG Stats' id, which is the same in every export.
    bgg_id: str = ""  # BoardGameGeek's, which BG Stats also keeps once it has posted the play.
    bgg_game: str = ""  # BoardGameGeek's id of the game.
    quantity: int = 1
    lowest_wins: bool = False
    seats_are_guessed: bool = False
    may_name_people: bool = False  # Where it gives characters, under a heading that does not say which they are.
    may_name_parties: bool = False  # Where a team's name may be that of a group of people, and not a side of the game.
    ending: str = RIVALS
    set_aside: str = ""

    @property
    def where(self) -> str:
        return f"{self.file}, {self.place}"


@dataclass
class Reading:
    plays: list[Play]
    assumptions: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # Headings.
    promised: int = 0  # How many plays the file says there are, on all its pages.
    characters: set[str] = field(default_factory=set)  # Names that are surely characters', among some that may not be.
    accounts: dict[str, list[str]] = field(default_factory=dict)  # By player, what marks that person in other files.


@functools.lru_cache(4096)
def score(text: str, *, dots_group: bool = False) -> float | None:
    """A number, or a sum such as `25+24-3`. With `dots_group`, 1.234 is over a thousand."""
    text = _UNIT.sub("", text.lower().replace("−", "-").replace("–", "-"))
    if "," in text and "." in text:
        text = text.replace("." if text.rfind(",") > text.rfind(".") else ",", "").replace(",", ".")
    else:
        text = re.sub(rf"(?<=\d)[,{'.' if dots_group else ''}](?=\d{{3}}(?!\d))", "", text).replace(",", ".")
    if len(text) > 500 or not _SUM.fullmatch(text):
        return None
    return round(sum(map(float, _TERM.findall(text))), 9)


@functools.lru_cache(4096)
def position(text: str) -> int | None:
    """A seat or a rank in free text, such as `2`, `2nd`, `second` or `Seat 2`."""
    text = text.strip().lower().removesuffix(" player").removesuffix(" place")
    if text in _ORDINALS.split():
        return _ORDINALS.split().index(text) + 1
    if text in ("start", "starting", "starter"):
        return 1
    found = _POSITION.fullmatch(text)
    return int(found[1]) if found else None
