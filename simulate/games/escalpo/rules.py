"""The rules of the card game, played for a block of games at once.

`table.hand[seat, group]` is that seat's hand in a group of 16 games, so each loop over GROUPS is a loop over the block.
"""

from typing import Any

from tabletop_balance.simulate.games.escalpo import measures
from tabletop_balance.simulate.games.escalpo.choice import GROUPS, choose_action, choose_attack, lanes_table
from tabletop_balance.simulate.games.escalpo.state import (
    BLOCK,
    CHARACTER_COUNT,
    FULL_HAND,
    KILLING_PER_ROUND,
    KILLING_PER_SURVIVOR,
    STEAL,
)
from tabletop_balance.simulate.games.escalpo.view import NO_CARD, TURNS
from tabletop_balance.simulate.native.jit import inline, step
from tabletop_balance.simulate.native.rng import lanes_below, next_draw, start_lanes
from tabletop_balance.simulate.native.simd import WIDTH, lane_numbers, spread, where


def play_games(address: int, first: int, count: int) -> int:
    """Stops at once, leaving the table as it is, if a strategy gives no usable weights."""
    table = lanes_table(address)
    for played in range(0, count, BLOCK):
        set_up(table, first + played)
        for killer in range(table.players):
            play_round(table, killer)
            if table.faulty:
                return 1
        measures.count_games(table, min(BLOCK, count - played))
        if (played + BLOCK) % measures.GAMES_BETWEEN_FOLDS == 0:
            measures.fold_sums(table)
    measures.finish_sums(table)
    return 0


@step
def play_round(table: Any, killer: int) -> None:
    start_round(table, killer)
    for turn in range(TURNS):
        table.turn = turn + 1
        choose_attack(table, killer, table.killer_cards[turn])
        for seat in range(table.players):
            if seat != killer and not table.faulty:
                choose_action(table, seat)
        if table.faulty:
            return
        # Only now are cards shown: nobody has chosen with another's card in sight.
        settle_cubes(table, killer, turn)
        if table.watched:
            measures.log_turn(table, killer, turn)
    reward_killings(table, killer)
    measures.note_standings(table, killer)


@step
def set_up(table: Any, first: int) -> None:
    for group in range(GROUPS):
        start_lanes(table, group, first, lane_numbers() + group * WIDTH)
    deal_characters(table)
    for seat in range(table.players):
        for group in range(GROUPS):
            action, bonus = spread(NO_CARD), spread(0)
            for character in range(CHARACTER_COUNT):
                dealt = table.character[seat, group] == character
                action = where(dealt, table.action_of[character], action)
                bonus = where(dealt, table.bonus_of[character], bonus)
            table.own_action[seat, group], table.bonus[seat, group] = action, bonus
            table.score[seat, group], table.kills[seat, group] = spread(table.start[seat]), spread(0)
    measures.clear_notes(table)


@inline
def deal_characters(table: Any) -> None:
    for place in range(CHARACTER_COUNT):
        for group in range(GROUPS):
            table.character[place, group] = spread(table.lineup[place])
    shuffle_characters(table, table.open_places, table.open_count)
    if table.reseat:
        shuffle_characters(table, table.seats, table.players)


@step
def shuffle_characters(table: Any, places: Any, count: int) -> None:
    for last in range(1, count):
        draw = next_draw(table)
        for group in range(GROUPS):
            swapped = lanes_below(table, group, draw, last + 1)
            moving = staying = table.character[places[last], group]
            for other in range(last):
                there = table.character[places[other], group]
                table.character[places[other], group] = where(swapped == other, moving, there)
                staying = where(swapped == other, there, staying)
            table.character[places[last], group] = staying


@inline
def start_round(table: Any, killer: int) -> None:
    table.killer = killer
    for group in range(GROUPS):
        table.killer_seat[group] = spread(killer)
    for seat in range(table.players):
        for group in range(GROUPS):
            own, killers = table.own_action[seat, group], table.own_action[killer, group]
            stolen = where(killers == STEAL, NO_CARD, killers)
            table.preferred[seat, group] = where(own == STEAL, stolen, own)
            table.hand[seat, group], table.hits[seat, group] = spread(FULL_HAND), spread(0)
            table.starting_score[seat, group] = table.score[seat, group]


@inline
def settle_cubes(table: Any, killer: int, turn: int) -> None:
    players, cards_return = table.players, table.cards_return
    for group in range(GROUPS):
        taken = preferred_plays = preferred_hits = spread(0)
        for seat in range(players):
            if seat != killer:
                card = table.played[seat, group]
                hit = (table.attack[group] >> card) & 1
                preferred = card == table.preferred[seat, group]
                banked = where(preferred, 1 + table.bonus[seat, group], 1)
                table.score[seat, group] += where(hit == 0, banked, 0)
                table.hits[seat, group] += hit
                if not cards_return:
                    table.hand[seat, group] ^= 1 << card
                taken += hit
                preferred_plays += preferred
                preferred_hits += where(preferred, hit, 0)
        table.score[killer, group] += taken
        table.kills[killer, group] += taken
        table.turn_hits[turn, group] += taken
        table.preferred_plays[turn, group] += preferred_plays
        table.preferred_hits[turn, group] += preferred_hits


@inline
def reward_killings(table: Any, killer: int) -> None:
    """ "It's Time for a Killing": a cube for taking all three of a survivor's."""
    for group in range(GROUPS):
        wiped_out = reward = spread(0)
        for seat in range(table.players):
            wiped_out += table.hits[seat, group] == TURNS
            table.times_hit[seat, group] += table.hits[seat, group]
        if table.killing == KILLING_PER_SURVIVOR:
            reward = wiped_out
        elif table.killing == KILLING_PER_ROUND:
            reward = spread(wiped_out > 0)
        table.score[killer, group] += reward
        table.kills[killer, group] += reward
        table.wipeout_rounds[group] += wiped_out > 0
