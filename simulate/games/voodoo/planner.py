"""The planner's solved turns: for the curses aimed at, which dice to keep from every roll.

A turn is solved when it is first needed, into a table that all threads share. Every solver writes the same entries and
each entry stands alone, so the threads need no lock and no result depends on who came first.
"""

from typing import Any

import numpy as np

from tabletop_balance.simulate.games.voodoo.action_phase import AGE_VALUE, ending_value, points_to_win
from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.odds import FREE_REROLLS, MOST_DICE
from tabletop_balance.simulate.games.voodoo.pieces import lacking, of_face, words_at
from tabletop_balance.simulate.games.voodoo.state import DISCARD
from tabletop_balance.simulate.native.jit import inline, step
from tabletop_balance.simulate.native.memory import array_at

STOP = -1
_UNSOLVED, _STOP_HERE, _FIRST_KEEP = 0, 1, 2
_ROUNDING = 1e-7
_shorts_at, _moves_at = array_at(np.uint16), array_at(np.uint8)


@inline
def find_plan(table: Any) -> None:
    """Points table.plan at the moves for the curses aimed at, and for which sets of them would win."""
    seat, needed = table.seat, points_to_win(table)
    sort_aim(table)
    winning_sets = 0
    for subset in range(1, 1 << table.aimed_count):
        points = 0
        for rank in range(table.aimed_count):
            points += (subset >> rank & 1) * table.points[table.planned[rank]]
        winning_sets += points >= needed > 0
    kinds, place_value = 0, 1
    for rank in range(table.aimed_count):
        kinds += (table.plan_kind[table.planned[rank]] + 1) * place_value
        place_value *= table.plan_kinds + 1
    slot = (kinds << table.planned_cards[seat]) + winning_sets
    if slot < table.plan_slots[seat]:
        table.plan = table.plans[seat] + slot * plan_length(table)
    else:
        table.plan = table.spare_plan_address
        solve(table)


@inline
def sort_aim(table: Any) -> None:
    """Oldest first."""
    for rank in range(table.aimed_count):
        older = 0
        for other in range(table.aimed_count):
            older += table.aimed[other] < table.aimed[rank]
        table.planned[older] = table.hand[table.seat, table.aimed[rank]]


@inline
def plan_length(table: Any) -> int:
    return table.first_state[table.full_dice + 1] * (1 if table.rule == DISCARD else FREE_REROLLS)


@inline
def planned_keep(table: Any) -> int:
    code = 0
    for face in range(FACES):
        code = code * (MOST_DICE + 1) + of_face(table.dice, face)
    entry = _shorts_at(table.state_of)[code] + layer(table, FREE_REROLLS - 1 - table.rerolls)
    if _moves_at(table.plan)[entry] == _UNSOLVED:
        solve(table)
    move = _moves_at(table.plan)[entry] + 0
    return STOP if move == _STOP_HERE else decode_keep(move - _FIRST_KEEP, table.dice)


@inline
def encode_keep(kept: int, dice: int) -> int:
    """Numbers the ways to keep some of these dice. There are at most 144, so a move fits one byte."""
    number = 0
    for face in range(FACES - 1, -1, -1):
        number = number * (of_face(dice, face) + 1) + of_face(kept, face)
    return number


@inline
def decode_keep(number: int, dice: int) -> int:
    kept = 0
    for face in range(FACES):
        number, count = divmod(number, of_face(dice, face) + 1)
        kept += count << 8 * face
    return kept


@inline
def layer(table: Any, later_rerolls: int) -> int:
    return 0 if table.rule == DISCARD else later_rerolls * table.first_state[table.full_dice + 1]


@step
def solve(table: Any) -> None:
    """Works up from one die, or from the last free reroll. table.value holds what each roll is worth."""
    needed = points_to_win(table)
    for count in range(1, table.full_dice + 1):
        value_of_stopping(table, count, needed)
        if table.rule != DISCARD:
            for later_rerolls in range(FREE_REROLLS):
                choose_moves(table, count, count, layer(table, later_rerolls))
        elif count > 1:
            choose_moves(table, count, count - 1, 0)


@inline
def value_of_stopping(table: Any, count: int, needed: int) -> None:
    first, end, dice = table.first_state[count], table.first_state[count + 1], words_at(table.state_dice)
    for subset in range(1 << table.aimed_count):
        cost = size = points = 0
        age = 0.0
        for rank in range(table.aimed_count):
            if subset >> rank & 1:
                curse = table.planned[rank]
                cost, size, points = cost + table.cost[curse], size + table.size[curse], points + table.points[curse]
                age += AGE_VALUE / (1 << rank)
        if size <= count:
            value = ending_value(points, needed, count - size, table.worth[table.seat]) + age
            for state in range(first, end):
                if subset == 0 or (lacking(cost, dice[state]) == 0 and value > table.stopping[state]):
                    table.stopping[state] = table.value[state] = value


@step
def choose_moves(table: Any, count: int, after: int, offset: int) -> None:
    """For rolls of `count` dice whose reroll leaves `after` dice."""
    first, more, fewer = table.first_state, _shorts_at(table.state_more), _shorts_at(table.state_fewer)
    # What keeping these dice and rolling the rest is worth.
    for state in range(first[after], first[after + 1]):
        table.expected[state] = table.value[state]
    for state in range(first[after] - 1, -1, -1):
        total = 0.0
        for face in range(FACES):
            total += table.expected[more[state * FACES + face]]
        table.expected[state] = total / FACES
    # The best dice to keep out of these. At least one die must be rolled.
    for state in range(first[count + 1]):
        best, keep = table.expected[state] if state < first[after] else -1.0, state
        for face in range(FACES):
            smaller = fewer[state * FACES + face]
            if smaller != state and table.best[smaller] > best + _ROUNDING:
                best, keep = table.best[smaller], table.best_keep[smaller]
        table.best[state], table.best_keep[state] = best, keep
    moves, dice = _moves_at(table.plan), words_at(table.state_dice)
    for state in range(first[count], first[count + 1]):
        rolls_on = table.best[state] > table.stopping[state] + _ROUNDING
        table.value[state] = table.best[state] if rolls_on else table.stopping[state]
        move = encode_keep(dice[table.best_keep[state]], dice[state]) + _FIRST_KEEP if rolls_on else _STOP_HERE
        moves[offset + state] = move
