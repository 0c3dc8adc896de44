"""Compiles a strategy of a designer's game into a function that picks an option."""

from collections.abc import Callable
from typing import Any

from tabletop_balance.simulate.compile.kernels.calls import asker
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import record_at, value_at
from tabletop_balance.simulate.compile.kernels.views import declared_type
from tabletop_balance.simulate.game.cards.state import OFFER
from tabletop_balance.simulate.game.compiled_luck import choice_word
from tabletop_balance.simulate.game.limits import WORD_VALUES
from tabletop_balance.simulate.game.state import IN_PLAY
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, Policy
from tabletop_balance.simulate.strategy import Decision

_in_play_at, _offer_at = record_at(IN_PLAY), record_at(OFFER)


def picker(policy: Policy, decision: Decision) -> Callable[[Any, Any, int], int]:
    """Its result is the option chosen, or -1 if the strategy gave no usable weights."""
    ask, options = asker(policy), len(decision.options)
    if not options:
        return _card_picker(ask)

    @inline
    def pick(in_play: Any, view: Any, parameters: int) -> int:
        allowed, total, wanted, last_wanted = in_play.allowed, 0.0, 0, 0
        for option in range(options):
            weight = ask(view, option, parameters) if allowed >> option & 1 else 0.0
            if not 0 <= weight <= LARGEST_WEIGHT:
                return -1
            total += weight
            wanted, last_wanted = wanted + (weight > 0), max(last_wanted, option * (weight > 0))
            in_play.edges[option] = total
        word, chosen = choice_word(in_play), 0
        if wanted == 1:
            return last_wanted
        if total == 0:
            in_play.all_zero = 1
            for option in range(options):
                total += allowed >> option & 1
                in_play.edges[option] = total
        # In whole numbers, so that the game's branch on the answer, often mispredicted, is settled sooner.
        for option in range(options - 1):
            chosen += word >= int(in_play.edges[option] / total * WORD_VALUES)
        return chosen

    return pick


def _card_picker(ask: Callable[..., float]) -> Callable[[Any, Any, int], int]:
    """The same for a list of options, of a length that only the sheet decides."""

    @inline
    def pick(in_play: Any, view: Any, parameters: int) -> Any:
        offer, total, usable = _offer_at(in_play.allowed), 0.0, True
        for place in range(offer.count):
            weight = ask(view, offer.options[place], parameters)
            usable &= (weight >= 0) & (weight <= LARGEST_WEIGHT)
            total += weight
            offer.edges[place] = total
        if not usable:
            return -1
        if total == 0:
            in_play.all_zero = 1
            for place in range(offer.count):
                total += 1
                offer.edges[place] = total
        word, chosen = choice_word(in_play), 0
        for place in range(offer.count - 1):
            chosen += word >= int(offer.edges[place] / total * WORD_VALUES)
        return offer.options[chosen]

    return pick


def chooser(policy: Policy, decision: Decision) -> Callable[[int, int, int], int]:
    """The same as a native function of its own, for a table whose players differ."""
    view_at, pick = value_at(declared_type(decision.view)), picker(policy, decision)

    def choose(address: int, view_address: int, parameters: int) -> int:
        return pick(_in_play_at(address), view_at(view_address), parameters)

    return choose
