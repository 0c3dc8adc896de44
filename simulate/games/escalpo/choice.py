"""How cards are chosen: a strategy weighs them, and the game's own stream draws by those weights."""

from typing import Any

from tabletop_balance.simulate.games.escalpo.state import (
    BLOCK,
    CARD_COUNT,
    CHARACTER_COUNT,
    FULL_HAND,
    KILLER_ROLE,
    SURVIVOR_ROLE,
    TABLE,
)
from tabletop_balance.simulate.native.jit import inline, step
from tabletop_balance.simulate.native.memory import address_of, call_native, record_at
from tabletop_balance.simulate.native.rng import lane_fractions, next_draw
from tabletop_balance.simulate.native.simd import WIDTH, Lanes, bits, every, in_lanes, smaller, spread, where
from tabletop_balance.simulate.plugins.policy import LARGEST_WEIGHT, SMALLEST_WEIGHT, ZERO_WEIGHT

GROUPS = BLOCK // WIDTH
Weights = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]
Check = tuple[Lanes, Lanes, Lanes]
lanes_table = record_at(in_lanes(TABLE))


@inline
def choose_attack(table: Any, killer: int, cards: int) -> None:
    weigh_cards(table, KILLER_ROLE, killer)
    draw, check = next_draw(table), start_check()
    for group in range(GROUPS):
        weights = weights_of(table, group, spread(FULL_HAND))
        table.attack[group] = min(cards, 1) << draw_card(table, group, draw, weights)
        check = add_to_check(check, weights)
    finish_check(table, check)
    for _ in range(1, cards):
        draw = next_draw(table)
        for group in range(GROUPS):
            weights = weights_of(table, group, table.attack[group] ^ FULL_HAND)
            table.attack[group] |= 1 << draw_card(table, group, draw, weights)


@inline
def choose_action(table: Any, seat: int) -> None:
    weigh_cards(table, SURVIVOR_ROLE, seat)
    draw, check = next_draw(table), start_check()
    for group in range(GROUPS):
        weights = weights_of(table, group, table.hand[seat, group])
        table.played[seat, group] = draw_card(table, group, draw, weights)
        check = add_to_check(check, weights)
    finish_check(table, check)


@inline
def weights_of(table: Any, group: int, available: Lanes) -> Weights:
    """Each card's weight, or 0 where it is not available."""
    return (
        where((available & 1) != 0, table.weights[0, group] + ZERO_WEIGHT, 0.0),
        where((available & 2) != 0, table.weights[1, group] + ZERO_WEIGHT, 0.0),
        where((available & 4) != 0, table.weights[2, group] + ZERO_WEIGHT, 0.0),
        where((available & 8) != 0, table.weights[3, group] + ZERO_WEIGHT, 0.0),
        where((available & 16) != 0, table.weights[4, group] + ZERO_WEIGHT, 0.0),
    )


@inline
def draw_card(table: Any, group: int, draw: int, weights: Weights) -> Lanes:
    a, b, c, d, e = weights
    point = lane_fractions(table, group, draw) * (a + b + c + d + e)
    return passed(a, point) + passed(a + b, point) + passed(a + b + c, point) + passed(a + b + c + d, point)


@inline
def passed(edge: Lanes, point: Lanes) -> Lanes:
    """1 where the point lies beyond the edge. A sign bit is cheaper than a comparison."""
    return bits(edge - point) >> 31


@inline
def start_check() -> Check:
    return spread(0), spread(0.0), spread(1.0)


@inline
def add_to_check(check: Check, weights: Weights) -> Check:
    """Keeps the sign bits of all weights, their sum, in which a NaN or a huge weight shows, and the lightest hand."""
    signs, sum_of_all, lightest = check
    a, b, c, d, e = weights
    hand = a + b + c + d + e
    return signs | bits(a) | bits(b) | bits(c) | bits(d) | bits(e), sum_of_all + hand, smaller(lightest, hand)


@inline
def finish_check(table: Any, check: Check) -> None:
    signs, sum_of_all, lightest = check
    table.faulty = not every((signs >= 0) & (sum_of_all <= LARGEST_WEIGHT * CARD_COUNT * GROUPS))
    table.all_zero |= not every(lightest >= SMALLEST_WEIGHT)


@step
def weigh_cards(table: Any, role: int, seat: int) -> None:
    table.deciding = seat
    call_native(table.seat_strategy[role, seat, 0], address_of(table), seat, table.seat_strategy[role, seat, 1])
    for character in range(CHARACTER_COUNT):
        strategy = table.character_strategy[role, character, 0]
        if strategy:
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    table.spare_weights[card, group] = table.weights[card, group]
            call_native(strategy, address_of(table), seat, table.character_strategy[role, character, 1])
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    theirs, others = table.weights[card, group], table.spare_weights[card, group]
                    table.weights[card, group] = where(table.character[seat, group] == character, theirs, others)
