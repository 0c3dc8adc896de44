"""Compiles the step from a designer's decision to a learned player. It serves every learned player of the game."""

from collections.abc import Callable

import numpy as np

from tabletop_balance.simulate.compile.kernels.flattening import flatten, note_lengths
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_at, record_on_stack, value_at
from tabletop_balance.simulate.compile.kernels.views import declared_type
from tabletop_balance.simulate.game.cards.state import PILES
from tabletop_balance.simulate.game.compiled_luck import choice_word
from tabletop_balance.simulate.game.limits import MOST_OPTIONS
from tabletop_balance.simulate.game.state import IN_PLAY, STATE
from tabletop_balance.simulate.learning import calls
from tabletop_balance.simulate.learning.layout import MOST_VIEW_NUMBERS
from tabletop_balance.simulate.learning.shape import PADDING
from tabletop_balance.simulate.strategy import Decision

_in_play_at, _state_at, _words_at = record_at(IN_PLAY), record_at(STATE), array_at(np.int64)
_piles_at = record_at(PILES)
_new_question = record_on_stack(
    np.dtype([("numbers", np.float32, MOST_VIEW_NUMBERS), ("allowed", np.uint8, MOST_OPTIONS)])
)


def learned_chooser(decision: Decision, number: int) -> Callable[[int, int, int], int]:
    """Its parameters are the player's memory, the address of the fields' lengths, and one for the longest met or 0."""
    view_at, options = value_at(declared_type(decision.view)), len(decision.options)

    def choose(address: int, view_address: int, parameters: int) -> int:
        in_play, words, view = _in_play_at(address), _words_at(parameters), view_at(view_address)
        state, seat, question = _state_at(in_play.state), in_play.seat, _new_question()
        if words[2]:
            note_lengths(view, words[2])
        flatten(view, question.numbers.ctypes.data, words[1], PADDING)
        for option in range(options):
            question.allowed[option] = in_play.allowed >> option & 1
        flat, allowed = question.numbers.ctypes.data, question.allowed.ctypes.data
        if in_play.piles:
            allowed = _piles_at(in_play.piles).offer.allowed.ctypes.data
        return calls.choose(
            words[0], state.number, number, seat, state.dealt[seat], flat, allowed, choice_word(in_play)
        )

    return choose
