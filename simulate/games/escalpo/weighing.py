"""Wraps a strategy's plain function in a compiled loop over a block of games, which fills the kernel's weights."""

import ast
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile import simd
from tabletop_balance.simulate.compile.intrinsics import Named, merged, or_nan, record_at, unrolled
from tabletop_balance.simulate.compile.machine import NativeFunction
from tabletop_balance.simulate.compile.program import VECTORS, Program
from tabletop_balance.simulate.compile.source import syntax_of
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT
from tabletop_balance.simulate.games.escalpo.rules import CARDS, TURNS, View
from tabletop_balance.simulate.games.escalpo.state import BLOCK, LAYOUT
from tabletop_balance.simulate.policy import ZERO_WEIGHT, BoundPolicy, Policy

OPTIONS = tuple(Named(number, name, among=CARDS) for number, name in enumerate(CARDS))  # As the table gives them.
_ZERO_WEIGHT, _NAN = np.float32(ZERO_WEIGHT), np.float32(np.nan)
_WHOLE, _UNSIGNED = "whole", "unsigned"  # What may be known of a parameter.
_FEW, _MANY = 2**4, 2**24
_STEADY = {*View._fields} - {"turn", "score", "scores", "hand", "hands", "hits"}


def is_steady(policy: Policy) -> bool:
    """Whether it does nothing with its view but read fields that stay the same for a whole round."""
    function = policy.snapshot.function
    if not (syntax := syntax_of(function)):
        return False
    nodes, view = list(ast.walk(syntax)), function.__code__.co_varnames[0]
    read = [each.value for each in nodes if isinstance(each, ast.Attribute) and each.attr in _STEADY]
    return all(each in read for each in nodes if isinstance(each, ast.Name) and each.id == view)


def weighing_loop(bound: BoundPolicy, players: int) -> Program:
    """Its `code(state address, seat, address of the inputs)` fills the weights.

    A weight is NaN where the strategy stops or gives a negative one. It is for one table size, so that loops over seats
    unroll, and LLVM can then vectorise the loop over games.
    """
    policy = bound.policy
    fixed = tuple(value if name in policy.fixed else _kind_of(value) for name, value in policy.parameters.items())
    constants = policy.snapshot.function, players, (None,) * (len(bound.arguments) - len(fixed)) + fixed
    name = policy.snapshot.fingerprint, players, fixed
    return Program(_weigh, constants, (bound.arguments,), name, numbers=2, form=VECTORS)


@merged
def _weigh(strategy: Callable[..., float], players: int, fixed: Any, given: Any, address: int, seat: int) -> None:
    state = record_at(LAYOUT, address)
    arguments = tuple(_as_known(own, constant) for constant, own in unrolled(zip(fixed, given, strict=True)))
    turn, round_number, killer_cards = (
        int(state.turn),
        int(state.killer) + 1,
        tuple(int(each) for each in unrolled(state.killer_cards)),
    )
    for game in range(BLOCK):

        def by_seat(rows: Any, read: Callable[[Any], Any] = int) -> tuple[Any, ...]:
            return tuple(read(rows[each, game]) for each in unrolled(range(players)))  # noqa: B023

        fields: Any = (
            *(turn, round_number, players, seat, int(state.killer_seat[game]), killer_cards),
            *(int(rows[seat, game]) for rows in unrolled((state.character, state.preferred, state.score))),
            _cards(state.hand[seat, game]),
            *(
                by_seat(rows)
                for rows in unrolled((state.character, state.preferred, state.score, state.starting_score))
            ),
            by_seat(state.hits),
            by_seat(state.hand, _cards),
            _cards(state.prefers[seat, game]),
            by_seat(state.prefers, _cards),
        )
        for card in unrolled(range(CARD_COUNT)):
            weight = np.float32(or_nan(strategy, View(*fields), OPTIONS[card], *arguments)) + _ZERO_WEIGHT
            state.weights[seat, card, game] = _NAN if weight < 0 else weight


def _kind_of(value: float) -> str | None:
    if isinstance(value, bool) or not 0 <= value < _MANY:
        return None
    return _WHOLE if value < _FEW and value % 1 == 0 else _UNSIGNED


@merged
def _as_known(value: Any, known: Any) -> Any:
    """A parameter at its default is compiled in. One known to be small, or small and whole, needs fewer bits."""
    if known is _WHOLE:
        return float(int(value) & _FEW - 1) if isinstance(value, float) else value & _FEW - 1
    if known is _UNSIGNED:
        return abs(value) if isinstance(value, float) else value & _MANY - 1
    return value if known is None else known


def _cards(hand: int) -> tuple[bool, ...]:
    return tuple(int(hand) & 1 << card != 0 for card in unrolled(range(CARD_COUNT)))


def branchless_loop(policy: Policy, players: int) -> NativeFunction:
    """The same, for a strategy of ours that only reckons and reads its table. It takes the address of that table.

    LLVM does not vectorise such look-ups by itself, so the strategy is traced, with a vector of games in one view.
    """
    name = "escalpo branchless", policy.snapshot.fingerprint, players
    return simd.compiled(name, partial(weigh_vectors, policy.snapshot.function, players))


def weigh_vectors(function: Any, players: int, address: simd.Value, seat: simd.Value, table: simd.Value) -> None:
    # Python's own `int` may give nothing but an int.
    strategy = FunctionType(function.__code__, function.__globals__ | {"int": lambda value: value.to(simd.INT)})
    state = simd.Record(LAYOUT, address)

    def by_card(cards: simd.Value) -> tuple[simd.Value, ...]:
        return tuple((cards.to(simd.INT) & 1 << card) != 0 for card in range(CARD_COUNT))

    for games in state.vectors(BLOCK):
        numbers = games.character, games.preferred, games.score, games.starting_score, games.hits
        fields: Any = (
            *(state.turn, state.killer + 1, players, seat, state.killer),
            tuple(state.killer_cards[turn] for turn in range(TURNS)),
            *(rows[seat].to(simd.INT) for rows in numbers[:3]),
            by_card(games.hand[seat]),
            *(tuple(rows[each].to(simd.INT) for each in range(players)) for rows in numbers),
            tuple(by_card(games.hand[each]) for each in range(players)),
            by_card(games.prefers[seat]),
            tuple(by_card(games.prefers[each]) for each in range(players)),
        )
        for card in range(CARD_COUNT):
            games.weights[seat, card] = strategy(View(*fields), card, simd.Floats(table)) + ZERO_WEIGHT
