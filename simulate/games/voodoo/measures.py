"""What is noted during a game of Vudù and tallied after it. Nothing here changes a game."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.games.bit_sets import has
from tabletop_balance.simulate.games.common import WHOLE_WIN, State
from tabletop_balance.simulate.games.voodoo import measure_names
from tabletop_balance.simulate.games.voodoo.view import NOBODY
from tabletop_balance.simulate.learning.calls import counts, reward


@inline
def clear_notes(state: State) -> None:
    state.total_rerolls = state.total_dice = state.total_casts = state.total_broken = 0


@inline
def note_rolling(state: State) -> None:
    state.total_rerolls += state.rerolls
    state.total_dice += state.count


@inline
def note_drawn(state: State, curse: int) -> None:
    state.times_drawn[curse] += 1


@inline
def note_cast(state: State, curse: int) -> None:
    state.times_cast[curse] += 1
    state.total_casts += 1


@inline
def note_broken(state: State) -> None:
    state.total_broken += 1


@step
def reward_seats(state: State) -> None:
    winners = 0
    for seat in range(state.players):
        winners += has(state.winners, seat)
    for seat in range(state.players if counts(state.learner, winners > 0) else 0):
        reward(state.learner, state.game, seat, has(state.winners, seat) / max(winners, 1))


@step
def count_game(state: State) -> None:
    winners = first = second = 0
    for seat in range(state.players):
        winners += has(state.winners, seat)
        first, second = max(first, state.score[seat]), max(second, min(first, state.score[seat]))
        for place in range(state.hand_size[seat]):
            state.times_dead[state.hand[seat, place]] += 1
    add_ratio(state, measure_names.UNFINISHED, 0 if winners else 1, 1)
    add_ratio(state, measure_names.REROLLS, state.total_rerolls, state.turn)
    add_ratio(state, measure_names.DICE_LEFT, state.total_dice, state.turn)
    add_ratio(state, measure_names.CASTS, state.total_casts, state.turn)
    add_ratio(state, measure_names.BROKEN, state.total_broken, 1)
    if winners:
        for seat in range(state.players):
            state.outcomes[seat, 0, winners * has(state.winners, seat)] += 1
        state.lengths[state.turn] += 1
        add_ratio(state, measure_names.TURNS, state.turn, 1)
        add_ratio(state, measure_names.SHARED_WIN, 1 if winners > 1 else 0, 1)
        add_ratio(state, measure_names.WINNING_MARGIN, first - second, 1)
        if state.barred != NOBODY:
            add_ratio(
                state, measure_names.NO_REROLL_WINS, has(state.winners, state.barred) * WHOLE_WIN // winners, WHOLE_WIN
            )


@inline
def add_ratio(state: State, measure: int, x: int, y: int) -> None:
    sums = state.sums
    sums[measure, 0] += x
    sums[measure, 1] += y
    sums[measure, 2] += x * x
    sums[measure, 3] += x * y
    sums[measure, 4] += y * y
