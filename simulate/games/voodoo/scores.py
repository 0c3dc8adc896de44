"""Scoring points in Vudù, and what the end of a turn is worth to a built-in player."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.games.bit_sets import only
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events
from tabletop_balance.simulate.games.voodoo.pieces import note

DRAW_COST = 2
# Far more than any points, and just enough to prefer an older curse, in the value of a turn's end.
WIN_VALUE, AGE_VALUE = 1e7, 1e-5


@step
def score_points(state: State, seat: int, points: int) -> None:
    state.score[seat] += points
    note(state, events.SCORED, seat, points, state.score[seat])
    if state.score[seat] >= state.goal:
        if not state.equal_turns:
            state.over, state.winners = True, only(seat)
            return
        state.last_round = True
    while (
        state.thresholds_reached[seat] < state.threshold_count
        and state.score[seat] >= state.thresholds[state.thresholds_reached[seat]]
    ):
        state.thresholds_reached[seat] += 1
        if state.permanent_left:
            state.permanent_left -= 1
            state.permanent[seat] += 1
            note(state, events.DREW_PERMANENT, seat, 0, 0)


@inline
def points_to_win(state: State) -> int:
    needed: int = state.goal
    if state.last_round:
        for seat in range(state.players):
            needed = max(needed, state.score[seat] + (seat != state.seat))
    lacking: int = needed - state.score[state.seat]
    return lacking


@inline
def ending_value(points: int, needed: int, spare_dice: int, worth: float) -> float:
    return WIN_VALUE * ((points >= needed) & (needed > 0)) + points + worth * (spare_dice // DRAW_COST)
