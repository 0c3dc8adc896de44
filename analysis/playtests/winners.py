"""Reads who won, and who began, from the cells of a spreadsheet: marks such as `x`, names, lists or numbers."""

import functools
import re
from collections.abc import Sequence

from tabletop_balance.analysis.playtests import names, plays
from tabletop_balance.analysis.playtests.plays import Entrant, Play, position
from tabletop_balance.simulate.ending import COOPERATIVE

_YES = (
    "1 1.0 x y yes true t w win won wins winner victory * ✓ ✔ ✅ ☑ 🏆 sim si ja oui так да wahr vrai verdadero vero "
    "sieg gewonnen victoire victoria vitoria vittoria"
)
_NO = (
    "0 0.0 n no false f l loss lost lose loser defeat ✗ ✘ ❌ ☐ nao nein non ні нет falsch faux falso "
    "niederlage verloren defaite derrota sconfitta"
)
_DRAW = "draw drawn tie tied d shared 0.5 0,5 ½ ½-½ 1/2-1/2 unentschieden empate pareggio"
_NOBODY = "none nobody noone"
_UNFINISHED = "dnf unfinished incomplete abandoned aborted"
YES, NO, DRAW, NOBODY, UNFINISHED = (
    frozenset(map(names.key, each.split())) for each in (_YES, _NO, _DRAW, _NOBODY, _UNFINISHED)
)
_MARKS = YES | NO | DRAW | NOBODY | UNFINISHED | {""}
_SCORELINE = re.compile(r"(\d{1,3})[-:](\d{1,3})(?:-\d)?")  # A third number counts a match's drawn games.
_WORD_AND_DETAIL = re.compile(r"([^\W\d]+)(?:[\s,:!]*\(.*\)|[\s,:]*\d+\s*[-–:]\s*\d+.*|!+)")
# From the surest to the least sure, as a name may itself hold a comma or an "and".
_SEPARATORS = [re.compile(each) for each in (r"[;|\n]", r",(?:\s*and\s)?|\sand\s|\s[&+]\s", r"[/&+]")]


@functools.lru_cache(1 << 14)
def split(cell: str) -> tuple[str, ...]:
    for separator in _SEPARATORS:
        if separator.search(cell):
            return tuple(part.strip() for part in separator.split(cell) if part.strip())
    return (cell,) if cell else ()


def is_scoreline(cell: str) -> bool:
    return bool(_SCORELINE.fullmatch(names.key(cell)))


@functools.lru_cache(1 << 14)
def mark(cell: str) -> str:
    """The key of a cell, with a result such as `2-1` or `Won (conceded)` as its plain word."""
    if found := _SCORELINE.fullmatch(names.key(cell)):
        own, other = map(int, found.groups())
        return "win" if own > other else "loss" if own < other else "draw"
    found = _WORD_AND_DETAIL.fullmatch(names.tidy(cell))
    return names.key(found[1] if found and names.key(found[1]) in _MARKS else cell)


def are_marks(cells: Sequence[str]) -> bool:
    return _MARKS.issuperset(map(mark, cells))


def by_marks(play: Play, cells: Sequence[str]) -> None:
    """One cell for each entrant."""
    marks = list(map(mark, cells))
    if not UNFINISHED.isdisjoint(marks) and YES.isdisjoint(marks):
        play.set_aside = plays.INCOMPLETE
    winning = DRAW if YES.isdisjoint(marks) else YES
    _crown(play, {at for at, each in enumerate(marks) if each in winning})


def are_table_results(cells: Sequence[str]) -> bool:
    """Words such as `won` and `lost`, where a play has one cell for its result. A number may be a seat."""
    marks = set(map(mark, cells))
    return marks <= _MARKS and any(not each[0].isdecimal() for each in marks & (YES | NO))


def for_the_table(play: Play, cell: str) -> None:
    play.ending = COOPERATIVE
    by_marks(play, [cell] * len(play.entrants))
    if mark(cell) not in YES | NO:
        play.set_aside = play.set_aside or plays.NO_WINNER


def by_name(play: Play, cell: str, numbers: Sequence[int | None]) -> None:
    """`cell` names the winners as players or characters, or by the entrants' `numbers`."""
    plain = names.key(cell)
    if not plain:
        return
    if (found := find(play.entrants, cell, numbers)) is not None:
        _crown(play, found)
    elif plain in DRAW | {"all", "everyone", "both"}:
        # At a larger table, a bare "tie" does not say between whom.
        if len(play.entrants) == 2 or plain not in DRAW:
            _crown(play, set(range(len(play.entrants))))
        else:
            play.set_aside = plays.UNKNOWN_WINNER
    elif plain in UNFINISHED:
        play.set_aside = plays.INCOMPLETE
    else:
        play.set_aside = plays.NO_WINNER if plain in NOBODY or plain == "0" else plays.UNKNOWN_WINNER


def find(entrants: Sequence[Entrant], cell: str, numbers: Sequence[int | None]) -> set[int] | None:
    """The places of all whom `cell` names, or None if it names someone else."""

    def one(name: str) -> int | None:
        plain = names.key(name)
        for matches in (
            [names.key(each.player) == plain for each in entrants],
            [names.key(each.character) == plain for each in entrants],
            [each is not None and each == position(name) for each in numbers],
        ):
            if any(matches):
                return matches.index(True) if sum(matches) == 1 else None
        return None

    if (whole := one(cell)) is not None:
        return {whole}
    if team := {at for at, each in enumerate(entrants) if each.team and names.key(each.team) == names.key(cell)}:
        return team
    found = [one(part) for part in split(cell)]
    return None if None in found or not found else {each for each in found if each is not None}


def _crown(play: Play, winners: set[int]) -> None:
    for at in winners:
        play.entrants[at] = play.entrants[at]._replace(won=True)


def by_cells(play: Play, cells: Sequence[str], has_numbers: bool) -> None:
    """From a cell beside each entrant: a mark, a finishing place, or the winner's name or seat."""
    given = list(dict.fromkeys(filter(None, cells)))
    if not has_numbers and are_marks(given):
        by_marks(play, cells)
    elif has_numbers and len(given) > 1:
        play.entrants = [e._replace(rank=position(c) or None) for e, c in zip(play.entrants, cells, strict=True)]
    else:
        by_name(play, ";".join(given), [each.seat for each in play.entrants])


def seat_first(play: Play, cells: Sequence[str], numbers: Sequence[int] = ()) -> None:
    if any(each.seat for each in play.entrants):
        return
    if len(cells) == len(play.entrants) and are_marks(cells):
        first = {at for at, cell in enumerate(cells) if names.key(cell) in YES}
    else:
        first = find(play.entrants, next(filter(None, cells), "nobody"), numbers) or set()
    if len(first) == 1:
        at = first.pop()
        play.entrants[at] = play.entrants[at]._replace(seat=1)


def add_listed(play: Play, cells: Sequence[str], won: bool, is_list: bool) -> None:
    """From cells of players, characters and seats, each of which may list several."""
    lists = [split(cell) if is_list else (cell,) * bool(cell) for cell in cells]
    if len(lists[0]) == 1:  # One player's character may have a comma in its name.
        lists = [(cell,) * bool(cell) for cell in cells]
    count = max(map(len, lists))
    if any(len(each) not in (0, count) for each in lists):
        play.set_aside = plays.UNEVEN_LISTS
        return
    for player, character, seat in zip(*(each or ("",) * count for each in lists), strict=True):
        if names.key(player) or names.key(character) or "?" in player + character:
            play.entrants.append(Entrant(player, character, position(seat), won))


def settle_draw(play: Play) -> None:
    """A word such as `draw` or `none` may stand where the winner's name would."""
    if play.entrants and play.entrants[0].won:
        word = names.key(play.entrants[0].player or play.entrants[0].character)
        if len(word) > 1 and word in DRAW | NOBODY | UNFINISHED:
            del play.entrants[0]
            by_name(play, word, [])
