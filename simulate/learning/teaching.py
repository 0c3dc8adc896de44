"""Gives a beginner the best of a game's own scripts as its teacher.

Self-play alone can miss a plan that pays only when it is carried through, and learns nothing of a co-operative game
that it never wins.
"""

import math
from dataclasses import replace

from tabletop_balance.simulate.learning import assessment
from tabletop_balance.simulate.learning.assessment import Scale, Told
from tabletop_balance.simulate.learning.ensemble import Reward
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.tables import Style, learner
from tabletop_balance.simulate.setting import Setting, Slot, script_name

_GAMES = 2000
_FAR = 0.25  # In spreads of one game's reward. In a duel that is about 38 wins in 100.


def best_teacher(table: Setting, seed: int, scale: Scale, told: Told) -> str:
    """Its name, or "". A script that would keep the table from compiling is left out."""
    scripts = [each for each in table.scripts if table.obstacles or not _beside(table, each).obstacles]
    if not scripts:
        return ""
    best = scripts[0]
    for script in scripts[1:]:
        got, usual = _meet(table, script, best, seed, scale, told)
        best = script if got.value > usual.value or not usual.games else best
    return script_name(best)


def is_far_behind(table: Setting, teacher: str, seed: int, scale: Scale, told: Told, player: LearnedPlayer) -> bool:
    """After imitating it. The script then works out something that the network cannot."""
    (script,) = (each for each in table.scripts if script_name(each) == teacher)
    got, usual = _meet(table, learner(table, player), script, seed, scale, told)
    spread = max(each.std_error * math.sqrt(each.games) for each in (got, usual))
    return usual.value - got.value > _FAR * spread


def _meet(table: Setting, style: Style, other: Style, seed: int, scale: Scale, told: Told) -> tuple[Reward, Reward]:
    """What the style gets in the other's place, and what the other gets."""
    home, games = replace(table, strategies=other), min(_GAMES, scale.afforded or _GAMES)
    if assessment.compete(table):
        got = assessment.visit(home, style, seed, games, told)
    else:
        got = assessment.among_equals(replace(table, strategies=style), seed, games, told)
    return got, assessment.among_equals(home, seed, games, told)


def _beside(table: Setting, script: Style) -> Setting:
    """It compiles the same code as a table at which the script only gives advice."""
    seated = {str(Slot.of_seat(role, 0)): player for role, player in script.items()}
    return replace(table, strategies={**table.strategies, **seated})
