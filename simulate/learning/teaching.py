"""Gives a beginner the best of a game's own scripts as its teacher.

Self-play alone can miss a plan that pays only when it is carried through, and learns nothing of a co-operative game
that it never wins.
"""

from dataclasses import replace

from tabletop_balance.simulate.learning import assessment
from tabletop_balance.simulate.learning.assessment import Scale, Told
from tabletop_balance.simulate.learning.tables import Style, learner
from tabletop_balance.simulate.setting import Setting, Slot

_GAMES = 2000


def with_teacher(table: Setting, seed: int, scale: Scale, told: Told) -> Setting | None:
    """The table, with a script for the learner to ask. One that would keep it from compiling is left out."""
    scripts = [each for each in table.scripts if table.obstacles or not _advised_by(table, each).obstacles]
    if not scripts:
        return None
    best, games = scripts[0], min(_GAMES, scale.afforded or _GAMES)
    for script in scripts[1:]:
        home = replace(table, strategies=best)
        if assessment.compete(table):
            got = assessment.visit(home, script, seed, games, told)
        else:
            got = assessment.among_equals(replace(table, strategies=script), seed, games, told)
        usual = assessment.among_equals(home, seed, games, told)
        best = script if got.value > usual.value or not usual.games else best
    return _advised_by(table, best)


def _advised_by(table: Setting, script: Style) -> Setting:
    """The learner holds every seat, and so the script none."""
    seats = {
        str(Slot.of_seat(role, seat)): each for role, each in learner(table).items() for seat in range(table.players)
    }
    return replace(table, strategies={**script, **seats})
