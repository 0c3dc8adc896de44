"""Counts the work of a plain game, in lines of Python run."""

import contextlib
from dataclasses import replace
from typing import NamedTuple

from tabletop_balance.simulate.compile.runaway import GivingUp, LineCounter
from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.rng import stream_key
from tabletop_balance.simulate.setting import Setting

_ENOUGH_LINES, _MOST_GAMES, _PATIENCE = 400_000, 32, 60_000_000
_PATIENCE_IF_COMPILED = 5_000_000
# What a learned player's decision costs besides, if its view holds only numbers, and if it holds more.
_FLAT_DECISION, _DEEP_DECISION = 300, 1500


class Work(NamedTuple):
    """Of one game, on average."""

    lines: float
    decisions: float


def count_work(setting: Setting) -> Work:
    """The first game is not counted, since it fills memos and caches."""
    match = setting.game.sample(_without_learners(setting), stream_key(0, "work"))
    isolation, counts, counter, games = match.isolation, match.new_counts(), LineCounter(None, _PATIENCE), 0
    with isolation.playing():
        isolation.forget()
        try:
            decisions = len(_first_game(match).moves)
            while games < _MOST_GAMES and counter.lines < _ENOUGH_LINES:
                games += 1
                with counter.counting():
                    match.play_unaudited(counts, games, 1)
        except GivingUp as long_game:
            if long_game.endless:
                raise BalanceError(f"{long_game.endless} {match.where(games)}") from None
            return Work(_PATIENCE, 1)
        decisions += sum(len(match.play_plain(number).moves) for number in range(1, games))
    has_objects = any(None in choice.own_kinds for choice in match.design.box.choices.values())
    learning = (_DEEP_DECISION if has_objects else _FLAT_DECISION) * decisions / games if setting.learned else 0
    return Work(counter.lines / games + learning, decisions / games)


def lines_of_a_game(setting: Setting) -> int:
    """A quicker and rougher count, for a game that compiles. It is 0 after a mistake, which the run will explain."""
    match, counter = setting.game.sample(setting, stream_key(0, "work")), LineCounter(None, _PATIENCE_IF_COMPILED)
    with contextlib.suppress(BalanceError), match.isolation.playing():
        try:
            for number in range(2):  # Only the second counts, as above.
                counter.lines = 0
                with counter.counting():
                    match.play_unaudited(match.new_counts(), number, 1)
        except GivingUp:
            return _PATIENCE_IF_COMPILED
        return counter.lines
    return 0


def _first_game(match: CustomMatch) -> GameLog:
    """It may take long, unless a loop seems endless."""
    try:
        with LineCounter(None, _PATIENCE).counting():
            return match.play_plain(0)
    except GivingUp as long_game:
        if long_game.endless:
            raise
    return match.play_plain(0)


def _evenly(_view: object, _option: object) -> float:
    return 1.0


def _without_learners(setting: Setting) -> Setting:
    """They play at random, as they do before they are trained."""
    even = Policy(take_snapshot(_evenly), {}, frozenset())
    players = {
        slot: replace(player, policies={name: even if each.learned else each for name, each in player.policies.items()})
        for slot, player in setting.strategies.items()
    }
    return replace(setting, strategies=players, bars={}, swaps={})
