"""Looks for anything that a branch of a game would know, and the seat that is asked would not.

Such a secret can only come from luck or from a choice. So a game is played twice, the second time with one draw or
one answer changed. If a seat is then shown the same in both, while the two positions differ, something is hidden from
it. Positions are compared by the digest of the running rules, so that holds for their own variables too.
"""

import numpy as np

from tabletop_balance.simulate.compile import tracing
from tabletop_balance.simulate.compile.program import always_compiled
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.search import Search, model_in
from tabletop_balance.simulate.game.stepping import DRAWS, OPTIONS, OWN_CHOICE, PAUSED, Game, Wholes
from tabletop_balance.simulate.rng import WARM_UP, WORD, Stream

_QUESTIONS = 30_000  # Of the games that are varied, in all. Each of those is, and so is each draw.
_LONGEST_GAME, _MOST_DRAWS = 1000, 2000
_ONE_AT_RANDOM_IN = 4  # Of every other game's moves, so that it goes where trained play does not.
_FURTHEST = 40  # Questions after a change. It is followed until every seat has been asked.
# What is noted of each question.
_ANSWER, _DRAWS, _VIEW, _STATE, _NOTES = range(5)


@always_compiled
def has_secrets(search: Search, room: Wholes, trace: tracing.Trace) -> int:
    game, luck, notes = model_in(room, search), Stream((1, 2, 3), 0), np.zeros((_LONGEST_GAME + 1, _NOTES), np.int64)
    tracing.watch(trace, game.heap)
    number = asked = 0
    while asked < _QUESTIONS:
        length = _note(game, trace, number, notes, luck)
        for at in range(length):
            if _hides(game, trace, number, notes[:length], at, 0, luck):
                return 1
        at, draws = 0, int(notes[max(length - 1, 0), _DRAWS]) * (length > 0)
        for draw in range(WARM_UP + 1, min(draws, _MOST_DRAWS)):
            while notes[at, _DRAWS] <= draw:
                at += 1
            if _hides(game, trace, number, notes[:length], at, draw, luck):
                return 1
        number, asked = number + 1, asked + max(length, draws // 4, 1)
    return 0


def _note(game: Game, trace: tracing.Trace, number: int, notes: Wholes, luck: Stream) -> int:
    """Plays a game, and gives its length."""
    words, length = game.console.words, 0
    words[stepping.ALTERED] = 0
    status = stepping.start(game, number)
    while status == PAUSED and length < _LONGEST_GAME:
        notes[length, _DRAWS], notes[length, _VIEW] = words[DRAWS], stepping.view_digest(game)
        notes[length, _STATE] = _state(game, trace, luck)
        is_random = number % 2 and not luck.below(_ONE_AT_RANDOM_IN)
        status = stepping.step(game, _any_option(game, luck) if is_random else OWN_CHOICE)
        notes[length, _ANSWER], length = words[stepping.TAKEN], length + 1
    return length


def _hides(game: Game, trace: tracing.Trace, number: int, notes: Wholes, at: int, draw: int, luck: Stream) -> bool:
    """Alters a draw that comes before the question `at`. With none, it alters that question's answer."""
    words = game.console.words
    # A small alteration too, since a roll may be shown only in part.
    words[stepping.ALTERED], words[stepping.ALTERATION] = draw, luck.word() >> luck.below(2) * luck.below(12) & WORD
    status = stepping.start(game, number)
    for before in range(at):
        status = stepping.step(game, notes[before, _ANSWER])
    if not draw:
        status, at = stepping.step(game, _any_option(game, luck)), at + 1
    unasked = (1 << game.console.seats.shape[1]) - 1
    for place in range(at, min(at + _FURTHEST, len(notes))):
        if status != PAUSED or not unasked:
            break
        if words[OPTIONS] > 1:
            unasked &= ~(1 << words[stepping.SEAT])
            if stepping.view_digest(game) == notes[place, _VIEW] and _state(game, trace, luck) != notes[place, _STATE]:
                return True
        answer = notes[place, _ANSWER]
        status = stepping.step(game, answer if answer in game.console.options[: words[OPTIONS]] else OWN_CHOICE)
    return False


def _any_option(game: Game, luck: Stream) -> int:
    return int(game.console.options[luck.below(game.console.words[OPTIONS])])


def _state(game: Game, trace: tracing.Trace, luck: Stream) -> int:
    """A position that cannot be followed equals no other."""
    return int(trace[tracing.FIRST]) if stepping.trace_state(game) else luck.word()
