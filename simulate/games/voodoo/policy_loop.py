"""Wraps a Vudù strategy's plain function in a compiled loop over a decision's options, which also picks one."""

from collections.abc import Callable

from tabletop_balance.simulate.compile.kernels.calls import asker
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import record_at
from tabletop_balance.simulate.compile.kernels.views import declared_type
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import observation
from tabletop_balance.simulate.games.voodoo.choice import draw_option, rank_aims
from tabletop_balance.simulate.games.voodoo.state import AIM, DRAW, LAYOUT, ROLL, USE, VICTIM
from tabletop_balance.simulate.games.voodoo.view import DECISIONS, View
from tabletop_balance.simulate.policy import Policy

_USUAL_OPTIONS = {DRAW: 3, VICTIM: 3}
_state_at = record_at(LAYOUT)
_view_of, _count_faces = inline(observation.view_of), inline(observation.count_faces)
_count_cards = inline(observation.count_cards)


def asking_loop(policy: Policy, decision: str) -> Callable[[int, int, int], int]:
    ask, option_of = asker(policy, declared_type(View)), inline(observation.OPTION_OF[decision])
    shows_dice = not observation.DICE_FIELDS.isdisjoint(policy.snapshot.names)
    shows_cards = not observation.CARD_FIELDS.isdisjoint(policy.snapshot.names)

    number = [each.name for each in DECISIONS].index(decision)
    is_aim, is_yes_or_no, usual = number == AIM, number in (ROLL, USE), _USUAL_OPTIONS.get(number, 2)

    @inline
    def pick(state: State, options: int, parameters: int) -> int:
        view = _view_of(state)
        for place in range(options):
            state.weights[place] = ask(view, option_of(state, place), parameters)
        if is_aim:
            rank_aims(state, options)
            return 0
        place = draw_option(state, number + 0, options)
        return 0 if place < 0 else place if is_yes_or_no else int(state.options[place])

    def weigh(address: int, _decision: int, parameters: int) -> int:
        state: State = _state_at(address)
        if shows_dice:
            _count_faces(state)
        if shows_cards:
            _count_cards(state)
        # With a constant count, a simple strategy and its draw melt into a few instructions.
        if is_yes_or_no or state.option_count == usual:
            return pick(state, usual + 0, parameters)
        return pick(state, state.option_count, parameters)

    return weigh
