"""The compiled optimiser against the same steps in NumPy."""

import numpy as np

from tabletop_balance.simulate.learning.layout import MOMENTUM, SQUARES
from tabletop_balance.simulate.learning.memory import Memory
from tabletop_balance.simulate.learning.optimiser import Optimiser
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.survey import survey
from tests.simulate.learning.hunt import Hunt
from tests.simulate.learning.test_network import played, scrambled

RATE = 0.01


class Soap:
    def __init__(self, shape):
        self.momentum, self.squares, self.steps = np.zeros(shape), np.zeros(shape), 0
        self.covariances, self.bases = [np.zeros((size, size)) for size in shape], [np.eye(size) for size in shape]

    def direction(self, gradient):
        for side, slopes in enumerate((gradient, gradient.T)):
            self.covariances[side] = SQUARES * self.covariances[side] + slopes @ slopes.T
            if self.steps % 2 == 0:
                covariance, basis = self.covariances[side], self.bases[side]
                order = np.argsort(-np.diag(basis @ covariance @ basis.T))
                self.bases[side] = np.linalg.qr((basis @ covariance)[order].T)[0].T
                self.squares = self.squares.take(order, side)
        left, right = self.bases
        self.steps += 1
        self.momentum = MOMENTUM * self.momentum + (1 - MOMENTUM) * gradient
        self.squares = SQUARES * self.squares + (1 - SQUARES) * (left @ gradient @ right.T) ** 2
        turned = left @ self.momentum @ right.T / np.sqrt(self.squares + 1e-4 * self.squares.mean())
        return left.T @ turned @ right * np.sqrt(1 - SQUARES**self.steps)


def test_it_takes_the_steps_of_the_plain_version():
    novice = Memory(LearnedPlayer.untrained(Hunt().shape))
    optimiser = Optimiser(scrambled(survey(played(Hunt(), novice, 12), novice.encoding), 0), 0)
    rows = optimiser.memory.encoding.blocks["hidden", ""]
    weights, plain, generator = optimiser.arrays["weights"][rows], Soap((65, 64)), np.random.default_rng(0)
    mixing = np.diag(np.geomspace(1, 8, 65)) @ np.linalg.qr(generator.normal(size=(65, 65)))[0]
    rollout = played(Hunt(), optimiser.memory, 1, for_update=True)
    # Both sides start with a covariance of full rank, as the directions outside one are anybody's choice.
    (matrix,) = (each for each in optimiser.matrices if each["rows"][0] == rows.start)
    for side, name in enumerate(("left", "right")):
        size = len(plain.bases[side])
        plain.covariances[side] = matrix[name][:size, :size] = np.diag(np.geomspace(1e15, 1e14, size))
    for _ in range(8):
        gradient, before = 1e5 * mixing.T @ generator.normal(size=(65, 64)), weights.copy()
        optimiser.arrays["gradient"][rows] = gradient * len(rollout.steps)  # It drowns that of the game.
        optimiser.learn(rollout, RATE, 0, 1e9)
        rate = RATE * optimiser.arrays["pace"][rows, None]
        moved = (
            weights
            - before * (1 - rate * np.sqrt(1 - SQUARES ** (plain.steps + 1)) * optimiser.arrays["decay"][rows, None])
        ) / rate
        expected = plain.direction(gradient)
        assert np.abs(expected).mean() > 0.03
        assert np.abs(moved - expected).mean() < 0.005 * np.abs(expected).mean()
