"""The limiting logit equilibrium of many small games at once (McKelvey and Palfrey, 1995).

Each player picks a choice with a chance that grows as exp(sharpness × its payoff). At sharpness 0 play is uniform;
following that solution as sharpness rises ends at the symmetric, most mixed equilibrium. Newton's method follows it.
"""

from collections.abc import Callable

import numpy as np

from tabletop_balance.strategies.escalpo.solver.rounds import Array

# Leaves a best response well under a hundredth of a cube to gain.
SHARPNESS = 200.0
_NEWTON_STEPS, _TOLERANCE, _SMALLEST_STRIDE, _MOST_STRIDES = 4, 1e-4, 1e-3, 400

# Given some games and each player's chances: every choice's payoff, and its slope in every other chance.
Payoffs = Callable[[Array, list[Array]], tuple[Array, Array]]


def solve(payoffs: Payoffs, games: int, choices: list[int]) -> list[Array]:
    """Each player's chances, as [game, choice]. Where the path turns back, the last point on it stands."""
    splits = np.cumsum(choices)[:-1]
    logits, slope = np.zeros((games, sum(choices))), np.zeros((games, sum(choices)))
    sharpness, stride = np.zeros(games), np.full(games, 0.5)
    for _ in range(_MOST_STRIDES):
        active = np.flatnonzero((sharpness < SHARPNESS) & (stride > _SMALLEST_STRIDE))
        if not len(active):
            break
        goal = np.minimum(SHARPNESS, sharpness[active] + stride[active] * (1 + sharpness[active]))
        guess = logits[active] + slope[active] * (goal - sharpness[active])[:, None]
        found, direction, converged = _correct(payoffs, active, guess, goal, splits)
        moved = active[converged]
        logits[moved], slope[moved], sharpness[moved] = found[converged], direction[converged], goal[converged]
        stride[active] *= np.where(converged, 1.5, 0.4)
    return _chances(logits, splits)


def _chances(logits: Array, splits: Array) -> list[Array]:
    powers = [np.exp(own - own.max(axis=1, keepdims=True)) for own in np.split(logits, splits, axis=1)]
    return [own / own.sum(axis=1, keepdims=True) for own in powers]


def _correct(
    payoffs: Payoffs, games: Array, logits: Array, sharpness: Array, splits: Array
) -> tuple[Array, Array, Array]:
    """The logits, how they move with sharpness, and in which games they converged."""
    direction, converged = np.zeros_like(logits), np.zeros(len(games), bool)
    for _ in range(_NEWTON_STEPS):
        left = np.flatnonzero(~converged)
        if not len(left):
            break
        chances, scale = _chances(logits[left], splits), sharpness[left, None]
        payoff, slopes = payoffs(games[left], chances)
        blocks = [
            (block - block @ own[:, :, None]) * own[:, None, :]
            for block, own in zip(np.split(slopes, splits, axis=2), chances, strict=True)
        ]
        jacobian = np.eye(logits.shape[1]) - scale[:, :, None] * np.concatenate(blocks, axis=2)
        steps = np.linalg.solve(jacobian, np.stack([scale * payoff - logits[left], payoff], axis=2))
        logits[left] += steps[:, :, 0]
        direction[left] = steps[:, :, 1]
        after = np.concatenate(_chances(logits[left], splits), axis=1)
        converged[left] = np.abs(after - np.concatenate(chances, axis=1)).max(axis=1) < _TOLERANCE
        converged[left] &= np.abs(steps[:, :, 0]).max(axis=1) < 1
    return logits, direction, converged
