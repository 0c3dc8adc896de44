"""Wraps a strategy's plain function in a compiled loop over a block of games."""

from collections.abc import Callable

import numpy as np

from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.escalpo.state import BLOCK, LAYOUT
from tabletop_balance.simulate.games.escalpo.view import View
from tabletop_balance.simulate.native.calls import asker
from tabletop_balance.simulate.native.jit import disjoint, inline
from tabletop_balance.simulate.native.memory import column, for_each, record_at
from tabletop_balance.simulate.plugins.policy import Policy

_widen: Callable[[State], int] = np.int64  # type: ignore[assignment]
_state_at = record_at(LAYOUT)


def weighing_loop(policy: Policy, players: int) -> Callable[[int, int, int], int]:
    """Compiled for one table size, so that loops over seats unroll and the loop over games can be vectorised."""
    ask = asker(policy)

    @disjoint
    def fill(state: State, output: State, seat: int, parameters: int) -> None:
        turn, round_number = state.turn, state.killer + 1
        killer_cards = (state.killer_cards[0], state.killer_cards[1], state.killer_cards[2])
        for game in range(np.uint64(BLOCK)):  # Unsigned, so that no index needs wrapping round.
            view = View(
                turn,
                round_number,
                players,
                seat,
                _widen(state.killer_seat[game]),
                killer_cards,
                _widen(state.character[seat, game]),
                _widen(state.preferred[seat, game]),
                _widen(state.score[seat, game]),
                _cards(state.hand[seat, game]),
                column(state.character, game, players),
                column(state.preferred, game, players),
                column(state.score, game, players),
                column(state.starting_score, game, players),
                column(state.hits, game, players),
                _each_hand(column(state.hand, game, players)),
                _cards(state.prefers[seat, game]),
                _each_hand(column(state.prefers, game, players)),
            )
            output.weights[0, game] = ask(view, 0, parameters)
            output.weights[1, game] = ask(view, 1, parameters)
            output.weights[2, game] = ask(view, 2, parameters)
            output.weights[3, game] = ask(view, 3, parameters)
            output.weights[4, game] = ask(view, 4, parameters)

    def weigh(address: int, seat: int, parameters: int) -> int:
        fill(_state_at(address), _state_at(address), seat, parameters)
        return 0

    return weigh


@inline
def _cards(hand: int) -> tuple[bool, ...]:
    return (hand & 1) != 0, (hand & 2) != 0, (hand & 4) != 0, (hand & 8) != 0, (hand & 16) != 0


_each_hand = for_each(_cards)
