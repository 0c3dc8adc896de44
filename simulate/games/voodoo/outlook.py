"""What one more reroll is worth to a whole hand, exactly, and which dice to keep for it."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.pieces import count_dice, lacking, of_face, words_at
from tabletop_balance.simulate.games.voodoo.planner import shorts_at, value_keeps
from tabletop_balance.simulate.games.voodoo.roll_phase import dice_after_reroll
from tabletop_balance.simulate.games.voodoo.scores import DRAW_COST, points_to_win
from tabletop_balance.simulate.games.voodoo.state import MOST_SETS

_WIN_IN_CURSES = 3  # Reaching the goal counts as much as this many more curses.
_ROUNDING = 1e-7


@step
def look_ahead(state: State) -> None:
    """Sets `reroll_gain`, `best_kept`, `points_paid`, and whether any curse could be paid after a reroll."""
    after = dice_after_reroll(state)
    _list_sets(state)
    stopping, fewest, state.points_paid = 0.0, state.count + 1, 0
    for each in range(state.set_count):
        if each:
            fewest = min(fewest, state.set_size[each])
        if lacking(state.set_cost[each], state.dice) == 0:
            stopping = max(stopping, _ending(state, each, state.count))
            state.points_paid = max(state.points_paid, state.set_points[each])
    state.hopeful, state.best_kept, state.reroll_gain = fewest <= after, 0, 0.0
    if not state.hopeful:
        return
    if not (state.rerolls and state.has_values):
        _value_rolls(state, fewest, after)
    # They last the turn, unless rerolls are free, a planner may write over them, or some sets were left out.
    state.has_values = not state.free_rerolls and state.advisers[state.seat] != 0 and state.set_count < MOST_SETS
    value_keeps(state, after)
    keep = _best_keep(state, after)
    state.best_kept, state.reroll_gain = words_at(state.roll_shows)[keep], state.expected[keep] - stopping


@inline
def _value_rolls(state: State, fewest: int, after: int) -> None:
    for count in range(fewest, after + 1):
        _value_stopping(state, count)
        if count - state.reroll_cost >= fewest:
            _value_rerolling(state, count, count - state.reroll_cost)
    for _ in range(state.free_rerolls - state.rerolls - 1):
        _value_rerolling(state, after, after)


@inline
def _list_sets(state: State) -> None:
    """The sets of curses in hand that the dice are enough for, the empty one first."""
    state.set_cost[0] = state.set_size[0] = state.set_points[0] = 0
    sets = 1
    for place in range(state.hand_size[state.seat]):
        curse = state.hand[state.seat, place]
        for each in range(sets):
            size = state.set_size[each] + state.size[curse]
            if size <= state.count and sets < MOST_SETS:
                state.set_cost[sets], state.set_size[sets] = state.set_cost[each] + state.cost[curse], size
                state.set_points[sets] = state.set_points[each] + state.points[curse]
                sets += 1
    state.set_count = sets


@inline
def _ending(state: State, each: int, count: int) -> float:
    points, draws = state.set_points[each], (count - state.set_size[each]) // DRAW_COST
    wins = points >= points_to_win(state) > 0
    return float(points + state.mean_points * (_WIN_IN_CURSES * wins + state.draw_worth * draws))


@inline
def _value_stopping(state: State, count: int) -> None:
    dice = words_at(state.roll_shows)
    for each in range(state.set_count):
        if state.set_size[each] <= count:
            value, cost = _ending(state, each, count), state.set_cost[each]
            for roll in range(state.first_roll[count], state.first_roll[count + 1]):
                paid = value if lacking(cost, dice[roll]) == 0 else 0.0
                state.value[roll] = max(paid, state.value[roll]) if each else value


@step
def _value_rerolling(state: State, count: int, after: int) -> None:
    """Lets rolls of `count` dice be rerolled, leaving `after`."""
    first, fewer = state.first_roll, shorts_at(state.roll_fewer)
    value_keeps(state, after)
    for roll in range(first[count + 1]):
        state.best[roll] = best = state.expected[roll] if roll < first[after] else 0.0
        for face in range(FACES):
            best = max(best, state.best[fewer[roll * FACES + face]])
        state.best[roll] = best
    for roll in range(first[count], first[count + 1]):
        state.value[roll] = max(state.value[roll], state.best[roll])


@inline
def _best_keep(state: State, after: int) -> int:
    """Among the parts of the dice showing that leave one to roll, by their numbers as rolls."""
    more, shows, keeps = shorts_at(state.roll_more), words_at(state.roll_shows), state.best_keep
    keeps[0], listed, best = 0, 1, 0
    for face in range(FACES):
        start = 0
        for _ in range(of_face(state.dice, face)):
            end = listed
            for each in range(start, end):
                if count_dice(shows[keeps[each]]) + 1 < after:
                    keeps[listed] = keep = more[keeps[each] * FACES + face] + 0
                    listed += 1
                    best = keep if state.expected[keep] > state.expected[best] + _ROUNDING else best
            start = end
    return best
