"""What the rules return, settled in compiled code: who won, and what each seat gets. `log.py` does the same plainly."""

from collections.abc import Callable
from typing import Any

from tabletop_balance.simulate.ending import SCORE, Ending
from tabletop_balance.simulate.games.custom.limits import TOGETHER, WINNERS
from tabletop_balance.simulate.learning import calls
from tabletop_balance.simulate.native.jit import inline


def settler(ending: Ending) -> Callable[[Any], bool]:
    """A compiled `settle(state)`, which sets `winners` and `sharing`, or is False if the result is no such ending."""
    teams = len(ending.teams)

    @inline
    def as_teams(state: Any) -> bool:
        state.winners, state.sharing, winner = 0, 1, state.result - TOGETHER
        for seat in range(state.players):
            state.winners |= (state.team[seat] == winner) << seat
        return bool(state.result == WINNERS or (0 <= winner < teams and state.joined == (1 << state.players) - 1))

    return as_teams if teams else _as_one_table if ending.band else _as_rivals


@inline
def _as_one_table(state: Any) -> bool:
    state.winners, state.sharing = (1 << state.players) - 1 if state.result == TOGETHER + 1 else 0, 1
    return bool(state.result == WINNERS or 0 <= state.result - TOGETHER <= 1)


@inline
def _as_rivals(state: Any) -> bool:
    if 0 <= state.result < state.players:
        state.result = WINNERS | 1 << state.result
    elif state.is_ranked and not state.scored:
        state.scored = (1 << state.players) - 1
        for seat in range(state.players):
            state.scores[seat] = state.ranked[seat]
    if state.result >> state.players << state.players != WINNERS:
        return False
    state.winners, state.sharing = state.result - WINNERS, 0
    for seat in range(state.players):
        state.sharing += state.winners >> seat & 1
    return bool(state.players > 1 or state.scored or not state.winners)


@inline
def share_of_win(state: Any, seat: int) -> float:
    """From 0 to 1, for a settled game of any kind. An unfinished one gives nobody anything."""
    return float(1 / state.sharing if state.winners >> seat & 1 else 0.0)


def reporter(ending: Ending) -> Callable[[Any], None]:
    """A compiled `report(state)`, which tells an arena's learner what each seat got from a settled game."""
    scores_alone = ending.kind(1) == SCORE

    @inline
    def report(state: Any) -> None:
        if scores_alone and state.players == 1:
            calls.reward(state.learner, state.number, 0, state.scores[0] if state.winners else state.no_score)
        else:
            for seat in range(state.players):
                calls.reward(state.learner, state.number, seat, share_of_win(state, seat))

    return report
