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
from tabletop_balance.simulate.native.lanes import WIDTH, Lanes, every, in_lanes, smaller, spread, where
from tabletop_balance.simulate.native.streams import lane_fractions
from tabletop_balance.simulate.tactics import LARGEST_WEIGHT, SMALLEST_WEIGHT, ZERO_WEIGHT

GROUPS = BLOCK // WIDTH
lanes_table = record_at(in_lanes(TABLE))


@inline
def choose_attack(table: Any, killer: int, cards: int) -> None:
    weigh_cards(table, KILLER_ROLE, killer)
    lightest, sum_of_all, all_zero = spread(0.0), spread(0.0), spread(0)
    for group in range(GROUPS):
        card, smallest, weight = draw_card(table, group, spread(FULL_HAND))
        table.attack[group] = min(cards, 1) << card
        lightest, sum_of_all = smaller(lightest, smallest), sum_of_all + weight
        all_zero += weight < SMALLEST_WEIGHT
    check_weights(table, lightest, sum_of_all, all_zero)
    for _ in range(1, cards):
        for group in range(GROUPS):
            table.attack[group] |= 1 << draw_card(table, group, table.attack[group] ^ FULL_HAND)[0]


@inline
def choose_action(table: Any, seat: int) -> None:
    weigh_cards(table, SURVIVOR_ROLE, seat)
    lightest, sum_of_all, all_zero = spread(0.0), spread(0.0), spread(0)
    for group in range(GROUPS):
        table.played[seat, group], smallest, weight = draw_card(table, group, table.hand[seat, group])
        lightest, sum_of_all = smaller(lightest, smallest), sum_of_all + weight
        all_zero += weight < SMALLEST_WEIGHT
    check_weights(table, lightest, sum_of_all, all_zero)


@inline
def draw_card(table: Any, group: int, available: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """One of the available cards, in proportion to its weight. Also their smallest and their total weight."""
    a, b, c = weight_of(table, 0, group, available), weight_of(table, 1, group, available), weight_of(table, 2, group, available)
    d, e = weight_of(table, 3, group, available), weight_of(table, 4, group, available)
    weight = a + b + c + d + e
    point = lane_fractions(table, group) * weight
    card = where(point < a, 0, where(point < a + b, 1, where(point < a + b + c, 2, where(point < a + b + c + d, 3, 4))))
    return card, smaller(smaller(smaller(a, b), smaller(c, d)), e), weight


@inline
def weight_of(table: Any, card: int, group: int, available: Lanes) -> Lanes:
    return where((available & (1 << card)) != 0, table.weights[card, group] + ZERO_WEIGHT, 0.0)


@inline
def check_weights(table: Any, lightest: Lanes, sum_of_all: Lanes, all_zero: Lanes) -> None:
    """A NaN or a huge weight anywhere shows in the sum."""
    table.faulty = not every((lightest >= 0.0) & (sum_of_all <= LARGEST_WEIGHT * CARD_COUNT * GROUPS))
    table.lanes_all_zero[0] += all_zero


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
