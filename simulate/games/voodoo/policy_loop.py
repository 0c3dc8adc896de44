"""Wraps a Vudù strategy's plain function in a compiled loop over a decision's options."""

from collections.abc import Callable

from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import observation
from tabletop_balance.simulate.games.voodoo.state import LAYOUT
from tabletop_balance.simulate.games.voodoo.view import View
from tabletop_balance.simulate.native.calls import asker
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import record_at
from tabletop_balance.simulate.native.views import declared_type
from tabletop_balance.simulate.plugins.policy import Policy

_state_at = record_at(LAYOUT)
_view_of, _count_faces = inline(observation.view_of), inline(observation.count_faces)
_count_cards = inline(observation.count_cards)


def asking_loop(policy: Policy, decision: str) -> Callable[[int, int, int], int]:
    ask, option_of = asker(policy, declared_type(View)), inline(observation.OPTION_OF[decision])
    shows_dice = not observation.DICE_FIELDS.isdisjoint(policy.snapshot.names)
    shows_cards = not observation.CARD_FIELDS.isdisjoint(policy.snapshot.names)

    def weigh(address: int, _decision: int, parameters: int) -> int:
        state: State = _state_at(address)
        if shows_dice:
            _count_faces(state)
        if shows_cards:
            _count_cards(state)
        view = _view_of(state)
        for place in range(state.option_count):
            state.weights[place] = ask(view, option_of(state, place), parameters)
        return 0

    return weigh
