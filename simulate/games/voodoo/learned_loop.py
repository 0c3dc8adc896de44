"""A learned player's decisions in Vudù, from the view that `learned_view.py` describes."""

import math

import numpy as np

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import record_at, record_on_stack
from tabletop_balance.simulate.compile.kernels.rng import word
from tabletop_balance.simulate.games.bit_sets import has
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo.learned_view import (
    CASTING_FIELDS,
    CASTINGS,
    COMMON_FIELDS,
    DRAW_WORTHS,
    MOST_NUMBERS,
    VICTIM_FIELDS,
    VICTIMS,
)
from tabletop_balance.simulate.games.voodoo.outlook import look_ahead
from tabletop_balance.simulate.games.voodoo.pieces import lacking, words_at
from tabletop_balance.simulate.games.voodoo.scores import points_to_win
from tabletop_balance.simulate.games.voodoo.state import AIM, CAST, DRAW, LAYOUT, ROLL, SEATS, USE, VICTIM
from tabletop_balance.simulate.games.voodoo.view import EFFECTS, NOBODY
from tabletop_balance.simulate.learning.calls import choose

_OWN, _EFFECT_COUNT = len(COMMON_FIELDS), len(EFFECTS)
_PER_CASTING, _PER_VICTIM = len(CASTING_FIELDS), len(VICTIM_FIELDS)
_SLOTS, _WORTH_COUNT = 8, len(DRAW_WORTHS)
_WORTHS = np.array(DRAW_WORTHS)
_USUAL_WORTH = DRAW_WORTHS[1]  # Where a written strategy takes the aim.
_MOST_SHOWN = 8  # Of cards or penalties. More look the same.
_SCRATCH = np.dtype(
    [
        ("leader", np.int64),
        ("slots", np.int64, (_SLOTS,)),  # For each of the learner's options, its place among the game's.
        ("merits", np.float64, (_SLOTS,)),
        *[(name, np.int64, (SEATS,)) for name in ("mine", "theirs", "leaders")],
        ("allowed", np.uint8, (_SLOTS,)),
        ("shown", np.float32, (MOST_NUMBERS + MOST_NUMBERS % 2,)),
    ],
    align=True,
)
_state_at, _new_scratch = record_at(LAYOUT), record_on_stack(_SCRATCH)


def weigh(address: int, decision: int, parameters: int) -> int:
    """Gives the option chosen."""
    state, scratch = _state_at(address), _new_scratch()
    _show_table(state, scratch)
    for slot in range(_SLOTS):
        scratch.slots[slot], scratch.allowed[slot] = slot, slot < (_WORTH_COUNT if decision == AIM else 2)
    if decision == ROLL:
        _show_roll(state, scratch)
    elif decision == DRAW:
        _show_draw(state, scratch)
    elif decision == VICTIM:
        _show_victims(state, scratch)
    elif decision == CAST:
        _show_castings(state, scratch)
    elif decision == USE:
        _show_use(state, scratch)
    view, allowed = scratch.shown.ctypes.data, scratch.allowed.ctypes.data
    slot = choose(words_at(parameters)[0], state.game, decision, state.seat, 0, view, allowed, word(state))
    if decision == AIM:
        state.draw_worth = _WORTHS[slot]
    return int(state.options[scratch.slots[slot]])


def advise(address: int, _decision: int, _parameters: int) -> int:
    """For a player whose aim is learned, before each reroll."""
    look_ahead(_state_at(address))
    return 0


@inline
def _show_table(state: State, scratch: State) -> None:
    own, players, view, target = state.seat, state.players, scratch.shown, state.target
    first = second = -1
    for onward in range(1, players):
        seat = own + onward - (players if own + onward >= players else 0)
        second = max(second, min(first, state.score[seat]))
        if state.score[seat] > first:
            first, scratch.leader, view[3] = state.score[seat], seat, onward - 1
    best_curse, best_pile = 0.0, 0
    for place in range(state.hand_size[own]):
        best_curse = max(best_curse, state.chance[state.hand[own, place]] * state.points[state.hand[own, place]])
    for seat in range(players):
        _count_pile(state, scratch, seat)
        best_pile = max(best_pile, scratch.mine[seat])
    view[0], view[1], view[2] = points_to_win(state), state.goal - first, state.goal - max(second, 0)
    view[4], view[5] = min(state.hand_size[scratch.leader], _MOST_SHOWN), min(state.hand_size[own], _MOST_SHOWN)
    view[6], view[7], view[8] = math.floor(8 * best_curse / state.mean_points), state.count, state.barred == own
    view[9], view[10] = (players - 1 - own) * state.equal_turns, state.last_round
    view[11] = 0 if target == NOBODY else scratch.mine[target]
    view[12], view[13] = 0 if target == NOBODY else scratch.theirs[target], best_pile
    for effect in range(_EFFECT_COUNT):
        view[_OWN - _EFFECT_COUNT + effect] = state.holding[own, effect]
    for place in range(_OWN, MOST_NUMBERS):
        view[place] = 0


@inline
def _count_pile(state: State, scratch: State, seat: int) -> None:
    """Who would score if the curses before this seat were broken."""
    mine = theirs = leaders = 0
    for place in range(state.lying_count[seat]):
        caster, penalty = state.lying_caster[seat, place], state.penalty[state.lying[seat, place]]
        mine, theirs = mine + penalty * (caster == state.seat), theirs + penalty * (caster != state.seat)
        leaders += penalty * (caster == scratch.leader)
    scratch.mine[seat], scratch.theirs[seat] = min(mine, _MOST_SHOWN), min(theirs, _MOST_SHOWN)
    scratch.leaders[seat] = min(leaders, _MOST_SHOWN)


@inline
def _show_roll(state: State, scratch: State) -> None:
    if not state.advisers[state.seat]:
        state.draw_worth = _USUAL_WORTH
        look_ahead(state)
    view = scratch.shown
    view[_OWN], view[_OWN + 1] = min(max(state.reroll_gain / state.mean_points, -0.5), 0.5), state.promising
    view[_OWN + 2], view[_OWN + 3] = 4 * state.draw_worth, state.points_paid
    view[_OWN + 4], scratch.allowed[1] = max(0, state.free_rerolls - state.rerolls), state.hopeful


@inline
def _show_draw(state: State, scratch: State) -> None:
    scratch.allowed[1] = 0
    for place in range(state.option_count):
        scratch.slots[state.options[place]], scratch.allowed[state.options[place]] = place, 1
    for place in range(state.hand_size[state.seat]):
        curse = state.hand[state.seat, place]
        if state.size[curse] <= state.count and lacking(state.cost[curse], state.dice) == 0:
            scratch.shown[_OWN] = 1


@inline
def _offer(scratch: State, first: int, listed: int, most: int, place: int, merit: float) -> int:
    """Adds an option to the `listed` slots from `first` on, which hold the best `most`. Returns their count."""
    slot = first + listed
    while slot > first and scratch.merits[slot - 1] < merit:
        scratch.slots[slot], scratch.merits[slot] = scratch.slots[slot - 1], scratch.merits[slot - 1]
        slot -= 1
    scratch.slots[slot], scratch.merits[slot] = place, merit
    return min(listed + 1, most)


@inline
def _turns_away(state: State, seat: int) -> int:
    return int(seat - state.seat - 1 + (state.players if seat < state.seat else 0))


@inline
def _show_victims(state: State, scratch: State) -> None:
    listed, view = 0, scratch.shown
    for place in range(state.option_count):
        seat = state.options[place]
        merit = state.score[seat] if state.robbing else 2 * scratch.mine[seat] - scratch.theirs[seat]
        listed = _offer(scratch, 0, listed, VICTIMS, place, merit + _turns_away(state, seat) / SEATS)
    view[_OWN] = state.robbing
    for slot in range(listed):
        seat, at = state.options[scratch.slots[slot]], _OWN + 1 + slot * _PER_VICTIM
        view[at], view[at + 1], view[at + 2] = state.goal - state.score[seat], scratch.mine[seat], scratch.theirs[seat]
        view[at + 3], view[at + 4] = scratch.leaders[seat], _turns_away(state, seat)
        view[at + 5], scratch.allowed[slot] = min(state.artifact_count[seat], _MOST_SHOWN), 1


@inline
def _casting(state: State, place: int) -> tuple[int, int, float]:
    """Its points, the dice that it leaves, and the chance of paying its hardest curse in a fresh turn."""
    points, left, chance = 0, state.count, 1.0
    for candidate in range(state.candidates):
        if has(state.options[place], candidate):
            curse = state.hand[state.seat, state.payable[candidate]]
            points, left, chance = (
                points + state.points[curse],
                left - state.size[curse],
                min(chance, state.chance[curse]),
            )
    return points, left, chance


@inline
def _show_castings(state: State, scratch: State) -> None:
    listed = 0
    for place in range(1, state.option_count):
        points, left, chance = _casting(state, place)
        listed = _offer(scratch, 1, listed, CASTINGS, place, 16 * points + left - chance / 2)
    for slot in range(1, listed + 1):
        points, left, chance = _casting(state, scratch.slots[slot])
        at = _OWN + (slot - 1) * _PER_CASTING
        scratch.shown[at], scratch.shown[at + 1], scratch.shown[at + 2] = points, left, math.ceil(10 * chance)
        scratch.allowed[slot] = 1


@inline
def _show_use(state: State, scratch: State) -> None:
    view, at = scratch.shown, _OWN + _EFFECT_COUNT
    view[_OWN + state.use_effect] = 1
    view[at], view[at + 1], view[at + 2] = state.use_points, state.use_missing, state.advised
