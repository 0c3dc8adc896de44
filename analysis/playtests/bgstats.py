"""Reads the JSON that the BG Stats app exports."""

import json
import re
from typing import Any

import numpy as np

from tabletop_balance.analysis.playtests import bgg, names, plays
from tabletop_balance.analysis.playtests.plays import Entrant, Play, Reading, position
from tabletop_balance.simulate.ending import COOPERATIVE
from tabletop_balance.simulate.errors import BalanceError

MOST_NESTING = 32
_EXPORT_AGAIN = "Export it again from BG Stats."
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
# A play's `scoringSetting`, as whether it is co-operative and whether the lowest score wins. 0 leaves it to the game.
_SCORING = {
    "1": (False, False),
    "2": (False, True),
    "3": (False, False),  # No points.
    "4": (True, False),
    "5": (True, True),
    "6": (True, False),  # No points.
}

Fields = dict[str, Any]


def read(text: str, label: str) -> Reading:
    export = _parse(text, label)
    if not isinstance(export, dict) or not isinstance(export.get("plays"), list):
        raise BalanceError(f'{label} is JSON, but has no list of "plays". {_EXPORT_AGAIN}')
    games = _by_id(export.get("games"))
    players = {key: each for key, each in _by_id(export.get("players")).items() if not _is_set(each.get("isAnonymous"))}
    typed = {key: _text(each.get("name")) or f"#{key}" for key, each in players.items()}
    typed = {key: name for key, name in typed.items() if names.person(name)}
    people = dict(zip(typed, names.told_apart(typed.values()), strict=True))
    return Reading(
        [_play(each, label, f"play {n}", games, people) for n, each in enumerate(export["plays"], 1)],
        accounts={name: _accounts(players[key]) for key, name in people.items()},
    )


def _accounts(player: Fields) -> list[str]:
    username = _text(player.get("bggUsername")).strip()
    return [_text(player.get("uuid")), username and bgg.account(username), _text(player.get("name"))]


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
    play.date, play.version = _text(fields.get("playDate")), _text(fields.get("board"))
    play.uuid, play.bgg_id = _text(fields.get("uuid")).lower(), _text(fields.get("bggId")).lstrip("0")
    play.bgg_game = _text(game.get("bggId")).lstrip("0")
    usual = _is_set(game.get("cooperative")), game.get("highestWins") in (False, "0")
    is_cooperative, play.lowest_wins = _SCORING.get(_text(fields.get("scoringSetting")), usual)
    scores = fields.get("playerScores") or []
    if not isinstance(scores, list) or not all(isinstance(each, dict) for each in scores):
        play.set_aside = plays.DAMAGED
    elif _is_set(fields.get("ignored")):
        play.set_aside = plays.IGNORED
    else:
        if is_cooperative:
            play.ending = COOPERATIVE
        play.may_name_parties = True
        parts = _parts(scores, _is_set(fields.get("usesTeams")))
        play.entrants = [
            Entrant(
                people.get(_text(each.get("playerRefId")), ""),
                character,
                seat,
                _is_set(each.get("winner")),
                _text(each.get("score")),
                position(_text(each.get("rank"))) or None,
                team,
            )
            for each, seat, (character, team) in zip(scores, _seats(scores), parts, strict=True)
        ]
    return play


def _parts(scores: list[Fields], has_teams: bool) -> list[tuple[str, str]]:
    """Each player's character and team. In teams, `role` is the team's name and `teamRole` the player's own."""
    roles = [_text(each.get("role")) for each in scores]
    if not has_teams:  # The app keeps `team` and `teamRole` from an earlier play, and does not show them.
        return [(role, "") for role in roles]
    teams, own = [_text(each.get("team")) or "0" for each in scores], [_text(each.get("teamRole")) for each in scores]
    labels = {(team, role) for team, role in zip(teams, roles, strict=True) if names.key(role)}
    name_of = dict(labels)
    if len(name_of) < len(labels) or (len(set(teams)) == len(teams) > 1 and not any(own)):
        # Team-mates differ, or nobody has one: these roles name no team.
        return [(mine or role, team) for mine, role, team in zip(own, roles, teams, strict=True)]
    if len(set(map(names.key, name_of.values()))) < len(name_of):
        name_of = {}
    return [(mine, name_of.get(team, team)) for mine, team in zip(own, teams, strict=True)]


def _seats(scores: list[Fields]) -> list[int | None]:
    """The order of the list means nothing. Where no order is whole, each player's own word is taken."""
    starts = [_is_set(each.get("startPlayer")) for each in scores]
    count, first = len(scores), starts.index(True) if sum(starts) == 1 else None
    for field in ("seatOrder", "startPosition"):
        order = [position(_text(each.get(field))) for each in scores]
        known = sorted(each for each in order if each is not None)
        if count and known in (list(range(count)), list(range(1, count + 1))):
            start = known[0] if first is None else order[first] or 0
            return [((each or 0) - start) % count + 1 for each in order]
    if first is not None and not order[first] and 1 not in order:
        order[first] = 1
    return [each or None for each in order]
