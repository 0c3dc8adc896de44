"""How cards are chosen: a strategy weighs them, and the game's own stream draws by those weights."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.memory import address_of, call_native, record_at
from tabletop_balance.simulate.compile.kernels.rng import lane_fractions, next_draw
from tabletop_balance.simulate.compile.kernels.simd import WIDTH, Lanes, bits, every, in_lanes, smaller, spread, where
from tabletop_balance.simulate.games.bit_sets import has, only, without
from tabletop_balance.simulate.games.common import LEFT_TO_GAME, State
from tabletop_balance.simulate.games.escalpo.state import (
    ACTION,
    ATTACK,
    BLOCK,
    CARD_COUNT,
    CHOOSE,
    FULL_HAND,
    LAYOUT,
    PREFERENCE,
)
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, SMALLEST_WEIGHT

GROUPS = BLOCK // WIDTH
Weights = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]
Check = tuple[Lanes, Lanes, Lanes]
lanes_at = record_at(in_lanes(LAYOUT))


@inline
def choose_attack(state: State, killer: int, cards: int) -> None:
    weigh_cards(state, ATTACK, killer)
    allowed = FULL_HAND if cards else 0  # The first card is drawn even for an attack of none.
    draw, check = next_draw(state), start_check()
    for group in range(GROUPS):
        weights = weights_of(state, group, spread(FULL_HAND))
        state.attack[group] = only(draw_card(state, group, draw, weights)) & allowed
        check = add_to_check(check, weights)
    finish_check(state, check)
    for _ in range(1, cards):
        draw = next_draw(state)
        for group in range(GROUPS):
            weights = weights_of(state, group, without(FULL_HAND, state.attack[group]))
            state.attack[group] |= only(draw_card(state, group, draw, weights))


@inline
def choose_action(state: State, seat: int) -> None:
    weigh_cards(state, ACTION, seat)
    pick_from_hand(state, seat)


@inline
def choose_preference(state: State, seat: int) -> None:
    """Leaves the card in `played`. Where this seat has no choice, the strategy's answer is ignored."""
    weigh_cards(state, PREFERENCE, seat)
    for card in range(CARD_COUNT):
        for group in range(GROUPS):
            state.weights[card, group] = where(state.own_action[seat, group] == CHOOSE, state.weights[card, group], 1.0)
    pick_from_hand(state, seat)


@inline
def pick_from_hand(state: State, seat: int) -> None:
    draw, check = next_draw(state), start_check()
    for group in range(GROUPS):
        weights = weights_of(state, group, state.hand[seat, group])
        state.played[seat, group] = draw_card(state, group, draw, weights)
        check = add_to_check(check, weights)
    finish_check(state, check)


@inline
def weights_of(state: State, group: int, available: Lanes) -> Weights:
    """Each card's weight, or 0 where it is not available."""
    weights, nothing = state.weights, state.nothing[0]
    return (
        where((available & only(0)) != 0, weights[0, group], nothing),
        where((available & only(1)) != 0, weights[1, group], nothing),
        where((available & only(2)) != 0, weights[2, group], nothing),
        where((available & only(3)) != 0, weights[3, group], nothing),
        where((available & only(4)) != 0, weights[4, group], nothing),
    )


@inline
def draw_card(state: State, group: int, draw: int, weights: Weights) -> Lanes:
    a, b, c, d, e = weights
    point = lane_fractions(state, group, draw) * (a + b + c + d + e)
    return (a < point) + (a + b < point) + (a + b + c < point) + (a + b + c + d < point)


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
def finish_check(state: State, check: Check) -> None:
    signs, sum_of_all, lightest = check
    state.faulty = not every((signs >= 0) & (sum_of_all <= LARGEST_WEIGHT * CARD_COUNT * GROUPS))
    state.all_zero |= not every(lightest >= SMALLEST_WEIGHT)


@step
def weigh_cards(state: State, decision: int, seat: int) -> None:
    state.decision, state.deciding = decision, seat
    ask(state, state.seat_strategy[decision, seat, 0], seat, state.seat_strategy[decision, seat, 1])
    for character in range(state.character_count):
        strategy = state.character_strategy[decision, character, 0]
        if strategy:
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    state.spare_weights[card, group] = state.weights[card, group]
            ask(state, strategy, seat, state.character_strategy[decision, character, 1])
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    theirs, others = state.weights[card, group], state.spare_weights[card, group]
                    state.weights[card, group] = where(state.character[seat, group] == character, theirs, others)


@inline
def ask(state: State, code: int, seat: int, parameters: int) -> None:
    if code == LEFT_TO_GAME:
        weigh_unclaimed(state)
    else:
        call_native(code, address_of(state), seat, parameters)


@step
def weigh_unclaimed(state: State) -> None:
    """The usual choice of a preferred action: any card that no survivor prefers, or any at all if there is none."""
    for group in range(GROUPS):
        claimed = spread(0)
        for seat in range(state.players):
            if seat != state.killer:
                claimed |= state.prefers[seat, group]
        wanted = where(claimed == FULL_HAND, FULL_HAND, without(FULL_HAND, claimed))
        for card in range(CARD_COUNT):
            state.weights[card, group] = where(has(wanted, card) != 0, 1.0, 0.0)
