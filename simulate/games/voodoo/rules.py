"""A game of Vudù from set-up to tallies. `rolling` and `acting` hold the two halves of a turn."""

from typing import Any

from tabletop_balance.simulate.games.voodoo import state
from tabletop_balance.simulate.games.voodoo.action_phase import act, score_points, take_curse
from tabletop_balance.simulate.games.voodoo.odds import FEWEST_DICE
from tabletop_balance.simulate.games.voodoo.pieces import note, put_under, remove, roll_dice, shuffle_into, take_top
from tabletop_balance.simulate.games.voodoo.roll_phase import mend_roll, roll_on
from tabletop_balance.simulate.games.voodoo.state import BROKE, LOST_DIE, RANDOM_SEAT, TABLE, TURN_BEGAN, WHOLE_WIN
from tabletop_balance.simulate.games.voodoo.view import NOBODY
from tabletop_balance.simulate.native.jit import inline, step
from tabletop_balance.simulate.native.memory import record_at
from tabletop_balance.simulate.native.rng import below, fraction, start

OPENING_SIZE = 2
_table_at = record_at(TABLE)


def play_games(address: int, first: int, count: int) -> int:
    table = _table_at(address)
    for game in range(first, first + count):
        start(table, table.key, game)
        set_up(table)
        while not table.over and table.turn < table.max_turns:
            take_turn(table)
        if table.faulty:
            return 1
        count_game(table)
    return 0


@inline
def set_up(table: Any) -> None:
    table.turn = table.over = table.last_round = table.winners = table.cast_count = 0
    table.total_rerolls = table.total_dice = table.total_casts = table.total_broken = 0
    table.seat, table.target, table.permanent_left = table.players - 1, NOBODY, table.permanent_cards
    table.barred = below(table, table.players) if table.no_reroll == RANDOM_SEAT else table.no_reroll
    shuffle_into(table, table.curse_deck, table.all_curses, table.curse_cards)
    shuffle_into(table, table.artifact_deck, table.all_artifacts, table.artifact_cards)
    for seat in range(table.players):
        table.hand_size[seat] = table.artifact_count[seat] = table.lying_count[seat] = 0
        table.score[seat] = table.permanent[seat] = table.thresholds_reached[seat] = 0
        table.last_attacker[seat] = NOBODY
        curse = take_top(table.curse_deck)
        while table.size[curse] != OPENING_SIZE:
            put_under(table.curse_deck, curse)
            curse = take_top(table.curse_deck)
        take_curse(table, seat, curse)
        score_points(table, seat, table.start[seat])


@inline
def take_turn(table: Any) -> None:
    table.seat = table.seat + 1 if table.seat + 1 < table.players else 0
    table.turn += 1
    table.rerolls = 0
    note(table, TURN_BEGAN, table.seat, table.turn, 0)
    roll_dice(table, 0, dice_for_turn(table))
    roll_on(table)
    if table.faulty:
        return
    table.total_rerolls += table.rerolls
    table.total_dice += table.count
    mend_roll(table)
    act(table)
    if table.target != NOBODY:
        break_curses(table, table.target)
    if table.last_round and table.seat == table.players - 1 and not table.faulty:
        crown_highest(table)


@inline
def dice_for_turn(table: Any) -> int:
    dice: int = table.full_dice
    for held in range(table.permanent[table.seat]):
        if fraction(table) < table.break_chance and dice > FEWEST_DICE:
            dice -= 1
            note(table, LOST_DIE, table.seat, held, 0)
    return dice


@inline
def break_curses(table: Any, holder: int) -> None:
    place = 0
    while place < table.lying_count[holder] and not table.over:
        if fraction(table) < table.break_chance:
            curse, caster = table.lying[holder, place], table.lying_caster[holder, place] + 0
            remove(table.lying, holder, place, table.lying_count[holder])
            remove(table.lying_caster, holder, place, table.lying_count[holder])
            table.lying_count[holder] -= 1
            table.total_broken += 1
            note(table, BROKE, holder, curse, caster)
            score_points(table, caster, table.penalty[curse])
        else:
            place += 1


@inline
def crown_highest(table: Any) -> None:
    most = 0
    for seat in range(table.players):
        most = max(most, table.score[seat])
    for seat in range(table.players):
        table.winners |= (table.score[seat] == most) << seat
    table.over = True


@step
def count_game(table: Any) -> None:
    winners = first = second = 0
    for seat in range(table.players):
        winners += table.winners >> seat & 1
        first, second = max(first, table.score[seat]), max(second, min(first, table.score[seat]))
        for place in range(table.hand_size[seat]):
            table.times_dead[table.hand[seat, place]] += 1
    add_ratio(table, state.UNFINISHED, 0 if winners else 1, 1)
    add_ratio(table, state.REROLLS, table.total_rerolls, table.turn)
    add_ratio(table, state.DICE_LEFT, table.total_dice, table.turn)
    add_ratio(table, state.CASTS, table.total_casts, table.turn)
    add_ratio(table, state.BROKEN, table.total_broken, 1)
    if winners:
        for seat in range(table.players):
            table.outcomes[seat, 0, winners * (table.winners >> seat & 1)] += 1
        table.lengths[table.turn] += 1
        add_ratio(table, state.TURNS, table.turn, 1)
        add_ratio(table, state.SHARED_WIN, 1 if winners > 1 else 0, 1)
        add_ratio(table, state.WINNING_MARGIN, first - second, 1)
        if table.barred != NOBODY:
            add_ratio(
                table, state.NO_REROLL_WINS, (table.winners >> table.barred & 1) * WHOLE_WIN // winners, WHOLE_WIN
            )


@inline
def add_ratio(table: Any, measure: int, x: int, y: int) -> None:
    sums = table.sums
    sums[measure, 0] += x
    sums[measure, 1] += y
    sums[measure, 2] += x * x
    sums[measure, 3] += x * y
    sums[measure, 4] += y * y
