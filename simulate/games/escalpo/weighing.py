"""Wraps a strategy's plain function in a compiled loop over a block of games, which LLVM vectorises."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import Named, merged, or_nan, record_at, unrolled
from tabletop_balance.simulate.compile.program import VECTORS, Program
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT
from tabletop_balance.simulate.games.escalpo.rules import CARDS, View
from tabletop_balance.simulate.games.escalpo.state import BLOCK, LAYOUT
from tabletop_balance.simulate.policy import ZERO_WEIGHT, BoundPolicy

OPTIONS = tuple(Named(number, name, among=CARDS) for number, name in enumerate(CARDS))  # As the table gives them.
_ZERO_WEIGHT = np.float32(ZERO_WEIGHT)
_UNSIGNED, _SMALL = "unsigned", 2**24


def weighing_loop(bound: BoundPolicy, players: int) -> Program:
    """Its `code(state address, seat, address of the inputs)` fills the weights, with NaN where the strategy stops.

    It is for one table size, so that loops over seats unroll.
    """
    policy = bound.policy
    fixed = tuple(
        value if name in policy.fixed else _UNSIGNED if 0 <= value < _SMALL and not isinstance(value, bool) else None
        for name, value in policy.parameters.items()
    )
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
            weight = or_nan(strategy, View(*fields), OPTIONS[card], *arguments)
            state.weights[card, game] = np.float32(weight) + _ZERO_WEIGHT


@merged
def _as_known(value: Any, known: Any) -> Any:
    """A parameter at its default is compiled in. One known to be small and not negative needs fewer bits."""
    if known is _UNSIGNED:
        return abs(value) if isinstance(value, float) else value & _SMALL - 1
    return value if known is None else known


def _cards(hand: int) -> tuple[bool, ...]:
    return tuple(int(hand) & 1 << card != 0 for card in unrolled(range(CARD_COUNT)))
