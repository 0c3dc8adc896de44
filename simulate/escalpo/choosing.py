"""How cards are chosen: a strategy weighs them, and the game's own stream draws by those weights."""

from typing import Any

from tabletop_balance.simulate.escalpo.layout import (
    BLOCK,
    CARD_COUNT,
    CHARACTER_COUNT,
    FULL_HAND,
    KILLER_ROLE,
    SURVIVOR_ROLE,
    TABLE,
)
from tabletop_balance.simulate.native.jit import address_of, call_entry, inline, record_at, step
from tabletop_balance.simulate.native.lanes import WIDTH, Lanes, in_lanes, spread, total, where
from tabletop_balance.simulate.native.streams import lane_fractions

GROUPS = BLOCK // WIDTH
lanes_table = record_at(in_lanes(TABLE))


@inline
def choose_attack(table: Any, killer: int, cards: int) -> None:
    weigh_cards(table, KILLER_ROLE, killer)
    unusable = spread(0)
    for group in range(GROUPS):
        table.attack[group] = spread(0)
    for _ in range(cards):
        for group in range(GROUPS):
            card, failed = draw_card(table, group, table.attack[group] ^ FULL_HAND)
            table.attack[group] |= 1 << card
            unusable += failed
    table.faulty = total(unusable)


@inline
def choose_action(table: Any, seat: int) -> None:
    weigh_cards(table, SURVIVOR_ROLE, seat)
    unusable = spread(0)
    for group in range(GROUPS):
        table.played[seat, group], failed = draw_card(table, group, table.hand[seat, group])
        unusable += failed
    table.faulty = total(unusable)


@inline
def draw_card(table: Any, group: int, available: Lanes) -> tuple[Lanes, Lanes]:
    """One of the available cards, in proportion to its weight, and whether any of their weights was NaN."""
    first = where((available & 1) != 0, table.weights[0, group], 0.0)
    second = first + where((available & 2) != 0, table.weights[1, group], 0.0)
    third = second + where((available & 4) != 0, table.weights[2, group], 0.0)
    fourth = third + where((available & 8) != 0, table.weights[3, group], 0.0)
    fifth = fourth + where((available & 16) != 0, table.weights[4, group], 0.0)
    point = lane_fractions(table, group) * fifth
    card = where(point < first, 0, where(point < second, 1, where(point < third, 2, where(point < fourth, 3, 4))))
    return card, fifth != fifth


@step
def weigh_cards(table: Any, role: int, seat: int) -> None:
    table.deciding = seat
    call_entry(table.seat_strategy[role, seat, 0], address_of(table), seat, table.seat_strategy[role, seat, 1])
    for character in range(CHARACTER_COUNT):
        strategy = table.character_strategy[role, character, 0]
        if strategy:
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    table.spare_weights[card, group] = table.weights[card, group]
            call_entry(strategy, address_of(table), seat, table.character_strategy[role, character, 1])
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    theirs, others = table.weights[card, group], table.spare_weights[card, group]
                    table.weights[card, group] = where(table.character[seat, group] == character, theirs, others)
