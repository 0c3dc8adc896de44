"""What the rules return, settled in compiled code: who won, and what each seat gets. `log.py` does the same plainly."""

from typing import Any

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.game.limits import TOGETHER, WINNERS
from tabletop_balance.simulate.learning import calls


@inline
def settle(state: Any) -> bool:
    """Sets `winners` and `sharing`, or is False if the result is no ending of this game."""
    return _as_teams(state) if state.teams else _as_one_table(state) if state.is_cooperative else _as_rivals(state)


@inline
def _as_teams(state: Any) -> bool:
    state.winners, state.sharing, winner = 0, 1, state.result - TOGETHER
    for seat in range(state.players):
        state.winners |= (state.team[seat] == winner) << seat
    return bool(state.result == WINNERS or (0 <= winner < state.teams and state.joined == (1 << state.players) - 1))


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
def report(state: Any) -> None:
    """Tells an arena's learner what each seat got from a settled game. An unfinished one gives nobody a share."""
    if not calls.counts(state.learner, state.result != WINNERS):
        return
    if state.is_for_score:
        calls.reward(state.learner, state.number, 0, state.scores[0] if state.winners else state.no_score)
    else:
        for seat in range(state.players):
            calls.reward(state.learner, state.number, seat, 1 / state.sharing if state.winners >> seat & 1 else 0.0)
