"""What a teacher thinks of each option, for a learned player who heeds it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.learning.layout import AS_GOOD, PER_DOUBLING, UNIT_GAP
from tabletop_balance.simulate.policy import Policy

_WIDEST_GAP = 2.0**15  # Its grade, and that of its inverse, fit a byte.


def grade_options(
    grades: Any, choice: Choice, part: Part, policy: Policy, options: Sequence[int], so_far: Any, edges: Any
) -> None:
    """Fills `grades` by the options' numbers, once the policy has weighed them into `edges`.

    A weight counts as a score by its logarithm. A value of one part scores as much as the best whole option with it.
    """
    scores = np.full(len(grades), -math.inf)
    if policy.takes_highest and choice.option is not None:
        for at in range(len(so_far.rows)):
            number = so_far.rows[at][part.place]
            scores[number] = max(scores[number], so_far.weights[at])
    elif choice.option is None and (policy.takes_highest or choice.takes_highest):
        for place in range(len(options)):
            scores[options[place]] = edges[place]
    else:
        for place in range(len(options)):
            if weight := edges[place] - (edges[place - 1] if place else 0.0):
                scores[options[place]] = math.log2(weight)
    best = -math.inf
    for number in options:
        best = max(best, float(scores[number]))
    for number in options:
        grades[number] = AS_GOOD if scores[number] == best else _grade(best - float(scores[number]))


def _grade(gap: float) -> int:
    if gap < 1 / _WIDEST_GAP:
        return AS_GOOD
    return UNIT_GAP + round(PER_DOUBLING * math.log2(min(gap, _WIDEST_GAP)))
