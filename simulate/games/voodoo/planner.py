"""The planner's solved turns: for the curses aimed at, which dice to keep from every roll.

A turn is solved when it is first needed, into a table that all threads share. Every solver writes the same entries and
each entry stands alone, so the threads need no lock and no result depends on who came first.
"""

import numpy as np

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.memory import array_at, prefetch
from tabletop_balance.simulate.games.bit_sets import has
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.pieces import either, lacking, of_face, words_at
from tabletop_balance.simulate.games.voodoo.rerolls import MOST_DICE
from tabletop_balance.simulate.games.voodoo.scores import AGE_VALUE, ending_value, points_to_win

STOP = -1
_UNSOLVED, _STOP_HERE, _FIRST_KEEP = 0, 1, 2
_ROUNDING = 1e-7
shorts_at, _moves_at = array_at(np.uint16), array_at(np.uint8)


@inline
def find_plan(state: State) -> None:
    """Points state.plan at the moves for the curses aimed at, and for which sets of them would win."""
    seat, needed = state.seat, points_to_win(state)
    sort_aim(state)
    slot, points = usual_slot(state, state.aimed_count, state.planned[0], state.planned[1], state.planned[2])
    slot += count_winning_sets(state, needed) if points >= needed > 0 else 0
    if slot < state.plan_slots[seat]:
        state.plan = state.plans[seat] + slot * state.plan_length
    else:
        state.plan = state.spare_plan_address
        solve(state)


@inline
def usual_slot(state: State, aimed: int, oldest: int, middle: int, youngest: int) -> tuple[int, int]:
    """The slot of the plan for the first `aimed` of these curses, if none would win, and their points."""
    has_first, has_second, has_third, base = aimed > 0, aimed > 1, aimed > 2, state.plan_kinds + 1
    kinds = has_second * (state.plan_kind[middle] + 1) + base * has_third * (state.plan_kind[youngest] + 1)
    kinds = has_first * (state.plan_kind[oldest] + 1) + base * kinds
    points = has_first * state.points[oldest] + has_second * state.points[middle] + has_third * state.points[youngest]
    return kinds << state.planned_cards[state.seat], points


@inline
def fetch_next_plan(state: State) -> None:
    """Plans overflow the processor's cache. So at the end of a turn, it is asked for the likeliest of the next."""
    seat, hand = state.seat, state.hand
    aimed = min(state.hand_size[seat], state.planned_cards[seat])
    slot, _ = usual_slot(state, aimed, hand[seat, 0] + 0, hand[seat, 1] + 0, hand[seat, 2] + 0)
    prefetch(state.plans[seat] + slot * state.plan_length, 512)


@inline
def count_winning_sets(state: State, needed: int) -> int:
    winning_sets = 0
    for subset in range(1, 1 << state.aimed_count):
        points = 0
        for rank in range(state.aimed_count):
            points += has(subset, rank) * state.points[state.planned[rank]]
        winning_sets += points >= needed
    return winning_sets


@inline
def sort_aim(state: State) -> None:
    """Oldest first."""
    first = state.aimed[0]
    second, third = (
        either(state.aimed_count > 1, state.aimed[1], first),
        either(state.aimed_count > 2, state.aimed[2], first),
    )
    oldest, youngest = min(first, second, third), max(first, second, third)
    middle = either(state.aimed_count > 2, first + second + third - oldest - youngest, youngest)
    hand, seat = state.hand, state.seat
    state.planned[0], state.planned[1], state.planned[2] = hand[seat, oldest], hand[seat, middle], hand[seat, youngest]


@inline
def planned_keep(state: State) -> int:
    code = 0
    for face in range(FACES):
        code = code * (MOST_DICE + 1) + of_face(state.dice, face)
    roll = shorts_at(state.roll_number)[code] + 0
    entry = roll + layer(state, min(state.rerolls, state.free_rerolls))
    if _moves_at(state.plan)[entry] == _UNSOLVED:
        solve(state)
    move = _moves_at(state.plan)[entry] + 0
    keep = words_at(state.roll_keeps)[words_at(state.first_keep)[roll] + max(move - _FIRST_KEEP, 0)]
    return either(move == _STOP_HERE, STOP, keep)


@inline
def encode_keep(kept: int, dice: int) -> int:
    """Numbers the ways to keep some of these dice. There are at most 144, so a move fits one byte."""
    number = 0
    for face in range(FACES - 1, -1, -1):
        number = number * (of_face(dice, face) + 1) + of_face(kept, face)
    return number


@inline
def layer(state: State, free_taken: int) -> int:
    """Where a plan's moves start, once this many free rerolls are used up."""
    return free_taken * state.first_roll[state.full_dice + 1]


@step
def solve(state: State) -> None:
    """Works up from one die, and then back from the last free reroll. state.value holds what each roll is worth."""
    needed = points_to_win(state)
    for count in range(1, state.full_dice + 1):
        value_of_stopping(state, count, needed)
        if count > state.reroll_cost:
            choose_moves(state, count, count - state.reroll_cost, layer(state, state.free_rerolls))
    for count in range(1, state.full_dice + 1):
        for free_taken in range(state.free_rerolls - 1, -1, -1):
            choose_moves(state, count, count, layer(state, free_taken))


@inline
def value_of_stopping(state: State, count: int, needed: int) -> None:
    first, end, dice = state.first_roll[count], state.first_roll[count + 1], words_at(state.roll_shows)
    for subset in range(1 << state.aimed_count):
        cost = size = points = 0
        age = 0.0
        for rank in range(state.aimed_count):
            if has(subset, rank):
                curse = state.planned[rank]
                cost, size, points = cost + state.cost[curse], size + state.size[curse], points + state.points[curse]
                age += AGE_VALUE / (1 << rank)
        if size <= count:
            value = ending_value(points, needed, count - size, state.worth[state.seat]) + age
            for roll in range(first, end):
                if subset == 0 or (lacking(cost, dice[roll]) == 0 and value > state.stopping[roll]):
                    state.stopping[roll] = state.value[roll] = value


@inline
def value_keeps(state: State, after: int) -> None:
    """Leaves in state.expected what it is worth to keep some dice, and to roll the rest of `after`."""
    first, more = state.first_roll, shorts_at(state.roll_more)
    for roll in range(first[after], first[after + 1]):
        state.expected[roll] = state.value[roll]
    for roll in range(first[after] - 1, -1, -1):
        total = 0.0
        for face in range(FACES):
            total += state.expected[more[roll * FACES + face]]
        state.expected[roll] = total / FACES


@step
def choose_moves(state: State, count: int, after: int, offset: int) -> None:
    """For rolls of `count` dice whose reroll leaves `after` dice."""
    first, fewer = state.first_roll, shorts_at(state.roll_fewer)
    value_keeps(state, after)
    # The best dice to keep out of these. At least one die must be rolled.
    for roll in range(first[count + 1]):
        best, keep = state.expected[roll] if roll < first[after] else -1.0, roll
        for face in range(FACES):
            smaller = fewer[roll * FACES + face]
            if smaller != roll and state.best[smaller] > best + _ROUNDING:
                best, keep = state.best[smaller], state.best_keep[smaller]
        state.best[roll], state.best_keep[roll] = best, keep
    moves, dice = _moves_at(state.plan), words_at(state.roll_shows)
    for roll in range(first[count], first[count + 1]):
        rolls_on = state.best[roll] > state.stopping[roll] + _ROUNDING
        state.value[roll] = state.best[roll] if rolls_on else state.stopping[roll]
        move = encode_keep(dice[state.best_keep[roll]], dice[roll]) + _FIRST_KEEP if rolls_on else _STOP_HERE
        moves[offset + roll] = move
