"""How the kernel's players choose: a strategy weighs the cards, and each game's own luck draws by those weights."""

import contextlib
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import accumulate

import numpy as np

from tabletop_balance.simulate.compile.simd import (
    FLOAT,
    INT,
    Record,
    Value,
    Variable,
    call,
    larger,
    loop,
    return_now,
    smaller,
    some,
    spread,
    when,
    where,
)
from tabletop_balance.simulate.games.escalpo.luck import next_luck
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, CHOOSE, FULL_HAND
from tabletop_balance.simulate.games.escalpo.state import ACTION, ATTACK, BLOCK, LEFT_TO_GAME, PREFERENCE, Table
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, SMALLEST_WEIGHT

# Floats that are not negative are in the order of their bits, and read that way a NaN is larger than them all.
_LIGHTEST_HAND = int(np.float32(SMALLEST_WEIGHT).view(np.int32))
_HEAVIEST_HAND = int(np.float32(1.001 * CARD_COUNT * LARGEST_WEIGHT).view(np.int32))  # With room for rounding.


def choose_attack(table: Table, killer: Value, cards: Value) -> None:
    state = table.state
    with when(cards == 0):
        for games in state.vectors(BLOCK):
            games.attack = 0
    with when(cards > 0):
        weigh_cards(table, ATTACK, killer)
        row = next_luck(state)
        with checking(state) as check:
            for games in state.vectors(BLOCK):
                games.attack = draw_card(games.luck[row], check(weights_of(games, killer)))
    for _ in loop(1, cards):
        row, nothing = next_luck(state), spread(state.nothing, FLOAT)
        for games in state.vectors(BLOCK):
            attack = games.attack
            weights = only(attack ^ FULL_HAND, weights_of(games, killer), nothing)
            games.attack = attack | draw_card(games.luck[row], weights)


def choose_action(table: Table, seat: Value, turn: int) -> None:
    with when(table.state.is_steady[seat] == 0) if turn else contextlib.nullcontext():
        weigh_cards(table, ACTION, seat)
    play_card(table.state, seat, is_hand_full=turn == 0)


def choose_preference(table: Table, seat: Value) -> None:
    """Leaves the card in `played`. Where this seat has no choice, the strategy's answer is ignored."""
    weigh_cards(table, PREFERENCE, seat)
    for games in table.state.vectors(BLOCK):
        chooses = games.own_action[seat].to(INT) == CHOOSE
        for card in loop(0, CARD_COUNT):
            games.weights[seat, card] = where(chooses, games.weights[seat, card], 1.0)
    play_card(table.state, seat, is_hand_full=True)


def play_card(state: Record, seat: Value, *, is_hand_full: bool) -> None:
    row, nothing = next_luck(state), spread(state.nothing, FLOAT)
    with checking(state) as check:
        for games in state.vectors(BLOCK):
            weights = weights_of(games, seat)
            if not is_hand_full:
                weights = only(games.hand[seat].to(INT), weights, nothing)
            games.played[seat] = draw_card(games.luck[row], check(weights))


def weights_of(games: Record, seat: Value) -> list[Value]:
    return [games.weights[seat, card] for card in range(CARD_COUNT)]


def only(cards: Value, weights: list[Value], nothing: Value) -> list[Value]:
    return [where((cards & 1 << card) != 0, weight, nothing) for card, weight in enumerate(weights)]


def draw_card(luck: Value, weights: list[Value]) -> Value:
    """As a set of one. It counts down from the last card, since a comparison that holds gives -1."""
    *sums, total = accumulate(weights)
    point = luck * total
    return 1 << sum((where(point <= each, -1, 0) for each in sums), spread(CARD_COUNT - 1, INT))


@contextlib.contextmanager
def checking(state: Record) -> Iterator[Callable[[list[Value]], list[Value]]]:
    """Stops the kernel if a hand's weight is NaN or huge, and notes if one is 0. A negative weight comes as NaN."""
    lightest, heaviest = Variable(spread(_HEAVIEST_HAND, INT)), Variable(spread(0, INT))

    def check(weights: list[Value]) -> list[Value]:
        hand = reduce(Value.__add__, weights).read_as(INT)
        lightest.value, heaviest.value = smaller(lightest.value, hand), larger(heaviest.value, hand)
        return weights

    yield check
    with when(some(larger(heaviest.value, spread(_HEAVIEST_HAND, INT)) != _HEAVIEST_HAND)):
        return_now(1)
    state.all_zero |= some(lightest.value < _LIGHTEST_HAND)


def weigh_cards(table: Table, decision: int, seat: Value) -> None:
    """Asks the seat's strategy, and then that of each character who has one of their own."""
    state = table.state
    state.decision = decision
    ask(table, decision, state.seat_strategy[decision, seat, 0], seat, state.seat_strategy[decision, seat, 1])
    for place in loop(0, state.singled_out_count[decision]):
        character, code, parameters = (state.singled_out[decision, place, part] for part in range(3))
        for card in loop(0, CARD_COUNT):
            for games in state.vectors(BLOCK):
                games.spare_weights[card] = games.weights[seat, card]
        ask(table, decision, code, seat, parameters)
        for card in loop(0, CARD_COUNT):
            for games in state.vectors(BLOCK):
                is_theirs = games.character[seat].to(INT) == character
                games.weights[seat, card] = where(is_theirs, games.weights[seat, card], games.spare_weights[card])


def ask(table: Table, decision: int, code: Value, seat: Value, parameters: Value) -> None:
    if decision == PREFERENCE:
        with when(code == LEFT_TO_GAME):
            weigh_unclaimed(table, seat)
    with when(code != LEFT_TO_GAME):
        call(code, table.state.address, seat, parameters)


def weigh_unclaimed(table: Table, seat: Value) -> None:
    """The usual choice of a preferred action: any card that no survivor prefers, or any at all if there is none."""
    for games in table.state.vectors(BLOCK):
        claimed = spread(0)
        for survivor in table.survivors(table.state.killer):
            claimed |= games.prefers[survivor]
        wanted = where(claimed == FULL_HAND, FULL_HAND, claimed ^ FULL_HAND)
        for card in loop(0, CARD_COUNT):
            games.weights[seat, card] = wanted >> card & 1
