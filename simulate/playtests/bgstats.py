"""Reads the JSON that the BG Stats app exports."""

import json
import re
from typing import Any

import numpy as np

from tabletop_balance.simulate.ending import COOPERATIVE
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.playtests import plays
from tabletop_balance.simulate.playtests.plays import Entrant, Play, Reading, position

MOST_NESTING = 32
_EXPORT_AGAIN = "Export it again from BG Stats."
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_ESCAPE = re.compile(rb"\\.", re.DOTALL)

Fields = dict[str, Any]


def read(text: str, label: str) -> Reading:
    export = _parse(text, label)
    if not isinstance(export, dict) or not isinstance(export.get("plays"), list):
        raise BalanceError(f'{label} is JSON, but has no list of "plays". {_EXPORT_AGAIN}')
    games = _by_id(export.get("games"))
    people = {
        key: "" if _is_set(each.get("isAnonymous")) else _text(each.get("name")) or f"#{key}"
        for key, each in _by_id(export.get("players")).items()
    }
    return Reading([_play(each, label, f"play {n}", games, people) for n, each in enumerate(export["plays"], 1)])


def _parse(text: str, label: str) -> object:
    if _nesting(text) > MOST_NESTING:
        raise BalanceError(f"{label} is nested more than {MOST_NESTING} deep, the limit for a log. {_EXPORT_AGAIN}")
    try:
        # Numbers stay text, as the app writes most of them either way.
        return json.loads(text, strict=False, parse_int=str, parse_float=str, parse_constant=str)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            problem = "a second export begins here. Give each export as a file of its own."
        else:
            problem = f"the JSON is broken or cut short. {_EXPORT_AGAIN}"
        raise BalanceError(f"{label}, line {error.lineno}, column {error.colno}: {problem}") from None


def _nesting(text: str) -> int:
    """Measured before parsing, which would run out of stack."""
    marks = np.frombuffer(_ESCAPE.sub(b"", text.encode(errors="replace")).translate(None, _NOT_STRUCTURE), np.uint8)
    is_quote = marks == ord('"')
    brackets = marks[~(np.logical_xor.accumulate(is_quote) | is_quote)]
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return int(np.cumsum(2 * opens.astype(np.int8) - 1, dtype=np.int32).max(initial=0))


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _is_set(value: object) -> bool:
    return value is True or value in ("1", "true")


def _by_id(entries: object) -> dict[str, Fields]:
    listed = entries if isinstance(entries, list) else []
    return {_text(each.get("id")): each for each in listed if isinstance(each, dict) and _text(each.get("id"))}


def _play(fields: object, label: str, place: str, games: dict[str, Fields], people: dict[str, str]) -> Play:
    if not isinstance(fields, dict):
        return Play(label, place, [], set_aside=plays.DAMAGED)
    game_id = _text(fields.get("gameRefId"))
    game = games.get(game_id, {})
    play = Play(label, place, [], _text(game.get("name")) or (game_id and f"Game {game_id}"))
    play.date, play.identity = _text(fields.get("playDate")), _text(fields.get("uuid")).lower()
    play.lowest_wins = game.get("highestWins") in (False, "0")
    scores = fields.get("playerScores") or []
    if not isinstance(scores, list) or not all(isinstance(each, dict) for each in scores):
        play.set_aside = plays.DAMAGED
    elif _is_set(fields.get("ignored")):
        play.set_aside = plays.IGNORED
    else:
        if _is_set(game.get("cooperative")):
            play.ending = COOPERATIVE
        # Exports hold stray team numbers in plays that had no teams.
        has_teams = _is_set(fields.get("usesTeams"))
        play.entrants = [
            Entrant(
                people.get(_text(each.get("playerRefId")), ""),
                _text(each.get("role")) or _text(each.get("teamRole")),
                seat,
                _is_set(each.get("winner")),
                _text(each.get("score")),
                position(_text(each.get("rank"))) or None,
                (_text(each.get("team")) or "0") if has_teams else "",
            )
            for each, seat in zip(scores, _seats(scores), strict=True)
        ]
    return play


def _seats(scores: list[Fields]) -> list[int | None]:
    """The order of the list means nothing, so without `seatOrder` only the first player's seat is known."""
    starts = [_is_set(each.get("startPlayer")) for each in scores]
    order = [position(_text(each.get("seatOrder"))) or 0 for each in scores]
    count = len(order)
    if count and sorted(order) in (list(range(count)), list(range(1, count + 1))):
        first = order[starts.index(True)] if sum(starts) == 1 else min(order)
        return [(each - first) % count + 1 for each in order]
    return [1 if each and sum(starts) == 1 else None for each in starts]
