"""Games of Vudù in plain Python, with a tape of their luck."""

import collections
import functools
from dataclasses import replace

from tabletop_balance.simulate.game.table.table import table_class
from tabletop_balance.simulate.games.voodoo import pieces

_BOX = pieces.game._box
# Those of the manual. The rest are the piles, and other forms of these.
VIEW_FIELDS = {*pieces.Asking._fields, *(each.name for each in (*_BOX.shown, *_BOX.counters))} - {"offers", "points"}
DECKS = {pieces.curse_pile: "curses", pieces.artifact_pile: "artifacts"}


@functools.cache
def _taping(design):
    class Taping(design.table):
        def _noted(self, kind, value):
            self.tape[kind].append(value)
            return value

        def below(self, limit):
            return self._noted(limit, super().below(limit))

        def chance(self, probability):
            return self._noted("chance", super().chance(probability))

        def choose(self, decision, *arguments, **named):
            return self._noted(decision.name, super().choose(decision, *arguments, **named))

        def draw(self, source, target):
            return self._noted(DECKS.get(source), super().draw(source, target))

        def move(self, card, source, target, under=False):
            super().move(self._noted(DECKS.get(source), card), source, target, under)

    return replace(design, table=Taping)


def played(match, number):
    """The table at the end of a game. Its `tape` has the cards taken from each deck, the rolls and the choices."""
    design = _taping(match.design)
    table = table_class(design)(design, match.policies, match.inputs, None, number)
    table.tape = collections.defaultdict(collections.deque)
    table._play()
    return table
