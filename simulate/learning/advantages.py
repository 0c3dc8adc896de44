"""Reads a batch of recorded games for how well each decision turned out, and how much it should count.

The advantages are generalised ones (Schulman et al., 2016). Exploring moves are weighed out by their likelihood, as in
V-trace (Espeholt et al., 2018).
"""

import math
from typing import Any

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at
from tabletop_balance.simulate.compile.kernels.rows import root
from tabletop_balance.simulate.learning.layers import floats_at, steps_at
from tabletop_balance.simulate.learning.layout import TRACE

_LEAST_ADVANTAGE_SCALE = 0.02
_LEAST_WEIGHT, _MOST_WEIGHT = 0.2, 1.5
_traces_at = array_at(TRACE)


@inline
def find_weights(memory: Any, update: Any) -> None:
    """A move made at random misleads those who come after it about what the move means, so their updates count less."""
    traces = _traces_at(update.traces)
    for game in range(memory.games):
        traces[game].likelihood = 1.0
    for each in range(memory.step_count):
        step = steps_at(memory.steps)[each]
        step.weight = traces[step.game].likelihood
        likelihood = step.weight * step.chance / step.explored_chance
        traces[step.game].likelihood = min(max(likelihood, _LEAST_WEIGHT), _MOST_WEIGHT)


@inline
def find_advantages(memory: Any, update: Any) -> None:
    """How much better than expected each decision turned out, judged by that seat's later decisions and its reward."""
    traces, players, squares = _traces_at(update.traces), memory.players, 0.0
    for each in range(memory.games * players):
        reward = floats_at(memory.rewards)[each]
        traces[each].outlook = ((reward if math.isfinite(reward) else 0) - update.reward_centre) / update.reward_spread
        traces[each].likelihood = 1.0
    for each in range(memory.step_count - 1, -1, -1):
        step = steps_at(memory.steps)[each]
        own, likelihood = traces[step.game * players + step.seat], step.chance / step.explored_chance
        step.advantage = own.likelihood * (own.outlook - step.expected)
        for seat in range(players):
            traces[step.game * players + seat].likelihood *= likelihood
        own.outlook, own.likelihood = step.expected + update.gae_lambda * likelihood * step.advantage, 1.0
        squares += likelihood * step.advantage * step.advantage
    update.advantage_scale = max(root(squares / memory.step_count), _LEAST_ADVANTAGE_SCALE)
