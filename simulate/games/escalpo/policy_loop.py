"""Wraps a strategy's plain function in a compiled loop over a block of games."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.copier import Copier
from tabletop_balance.simulate.compile.kernels.calls import asker
from tabletop_balance.simulate.compile.kernels.jit import disjoint, inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, column, for_each, record_at
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.escalpo.choice import GROUPS, lanes_at
from tabletop_balance.simulate.games.escalpo.state import BLOCK, LAYOUT
from tabletop_balance.simulate.games.escalpo.view import View
from tabletop_balance.simulate.policy import ZERO_WEIGHT, Policy

_ZERO_WEIGHT = np.float32(ZERO_WEIGHT)
_widen: Callable[[State], Any] = np.int64
_narrow: Callable[[State], Any] = np.float32
_state_at, _words_at, _floats_at = record_at(LAYOUT), array_at(np.int64), array_at(np.float32)


def weighing_loop(policy: Policy, players: int) -> Callable[[int, int, int], int]:
    """Compiled for one table size, so that loops over seats unroll and the loop over games can be vectorised."""
    if policy.is_branchless:
        ask, state_at, count = _asker_of_lanes(policy), lanes_at, GROUPS
        widen: Callable[[State], Any] = _unchanged
        narrow = widen
    else:
        ask, state_at, count = asker(policy), _state_at, BLOCK
        widen, narrow = _widen, _narrow

    @disjoint
    def fill(state: State, output: State, seat: int, parameters: int) -> None:
        turn, round_number = state.turn, state.killer + 1
        killer_cards = (state.killer_cards[0], state.killer_cards[1], state.killer_cards[2])
        for game in range(np.uint64(count)):  # Unsigned, so that no index needs wrapping round.
            view = View(
                turn,
                round_number,
                players,
                seat,
                widen(state.killer_seat[game]),
                killer_cards,
                widen(state.character[seat, game]),
                widen(state.preferred[seat, game]),
                widen(state.score[seat, game]),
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
            # A bare constant would be a type of its own, and the strategy compiled for each.
            output.weights[0, game] = narrow(ask(view, _widen(0), parameters)) + _ZERO_WEIGHT
            output.weights[1, game] = narrow(ask(view, _widen(1), parameters)) + _ZERO_WEIGHT
            output.weights[2, game] = narrow(ask(view, _widen(2), parameters)) + _ZERO_WEIGHT
            output.weights[3, game] = narrow(ask(view, _widen(3), parameters)) + _ZERO_WEIGHT
            output.weights[4, game] = narrow(ask(view, _widen(4), parameters)) + _ZERO_WEIGHT

    def weigh(address: int, seat: int, parameters: int) -> int:
        fill(state_at(address), state_at(address), seat, parameters)
        return 0

    return weigh


def _asker_of_lanes(policy: Policy) -> Callable[..., Any]:
    """Shows it a vector of games in one view. LLVM would find each game's place in a table by itself, in 64 bits."""
    weigh = Copier(inline).copy(policy.snapshot.function)
    return inline(lambda view, card, parameters: weigh(view, card, _floats_at(_words_at(parameters)[0])))


@inline
def _unchanged(lanes: State) -> Any:
    return lanes


@inline
def _cards(hand: int) -> tuple[bool, ...]:
    return (hand & 1) != 0, (hand & 2) != 0, (hand & 4) != 0, (hand & 8) != 0, (hand & 16) != 0


_each_hand = for_each(_cards)
