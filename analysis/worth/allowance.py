"""How much work may follow a sweep's games. It is counted and never timed, so that a seed repeats.

It is counted in seconds of one usual core, as at an effort of 1. A dearer game gets shorter steps, down to a tenth, so
that each step costs it no more. A game whose cards have many faults gets only as many steps as the allowance holds.
"""

from dataclasses import dataclass

from tabletop_balance.simulate import budget
from tabletop_balance.simulate.learning.config import DECISIONS
from tabletop_balance.simulate.setting import Setting

# No further search, and no fresh training, begins after this. What has begun is finished, and retested.
FOR_A_SWEEP, FOR_A_RECHECK = 250.0, 25.0
PLAYING = 0.55  # What a decision costs in a screening, beside one in training.
_DEAREST = 4e-6  # Seconds for a decision in training, from which on steps are shortened.
_LEAST_SHARE = 0.1


def share_of_steps(table: Setting) -> float:
    """Of the decisions in a whole step, what this table is afforded."""
    if table.obstacles:
        return budget.share(table, DECISIONS)
    return min(1.0, max(_LEAST_SHARE, round(_DEAREST / budget.seconds(table, 1), 2)))


def seconds_for(table: Setting, decisions: float) -> float:
    """For a step that would train for so many, if it were whole."""
    return decisions * (_DEAREST if table.obstacles else min(budget.seconds(table, 1), _DEAREST))


@dataclass
class Allowance:
    """The tables of one version of a game share it."""

    seconds: float = FOR_A_SWEEP
    spent: float = 0.0

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.seconds

    def affords(self, seconds: float) -> bool:
        return self.spent + seconds <= self.seconds
