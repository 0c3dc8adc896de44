"""Keeps seats, and characters, alike to the learner until the games prove that they differ.

Left to itself, self-play invents differences: by noise, or by settling on a convention such as "seat 1 gives way". So
members of a group share one row of weights. If they are truly alike, the rows' gradients differ by luck alone, and
the group is split only when they differ by far more than luck.
"""

import numpy as np
from numpy.typing import NDArray

# In standard errors. It is tested often and for many weights, and must hardly ever be reached by luck.
_PROOF = 5.5
_BATCHES_PER_TEST = 16
_WINDOWS = (48, 128, 512)  # Batches. What differs changes as the player learns, so recent ones are also tested alone.


class WeightTying:
    def __init__(self, rows: NDArray[np.float32]) -> None:
        """Members whose rows are equal start in one group."""
        _, firsts, groups = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        self.leaders = firsts[groups.ravel()]  # The first member of each member's group.
        self._gradients: list[NDArray[np.float32]] = []
        self._batches = 0

    @property
    def all_alike(self) -> bool:
        return not self.leaders.any()

    def observe(self, gradients: NDArray[np.float32]) -> None:
        """Takes each member's gradient from one batch of games."""
        self._gradients = [*self._gradients[1 - _WINDOWS[-1] :], gradients.copy()]
        self._batches += 1
        if self._batches % _BATCHES_PER_TEST == 0:
            history = np.array(self._gradients)
            for window in _WINDOWS:
                for leader in np.unique(self.leaders):
                    self._split(np.flatnonzero(self.leaders == leader), history[-window:])

    def _split(self, members: NDArray[np.intp], history: NDArray[np.float32]) -> None:
        if len(members) < 2:
            return
        own = history[:, members].astype(np.float64)
        own -= own.mean(1, keepdims=True)
        sums = own.sum(0)
        evidence = sums**2 / ((own**2).sum(0) + 1e-30)
        if evidence.max() > _PROOF**2:
            for part in _two_clusters(members, sums[:, evidence.max(0).argmax()]):
                self.leaders[part] = part.min()
                self._split(part, history)


def _two_clusters(members: NDArray[np.intp], values: NDArray[np.float64]) -> list[NDArray[np.intp]]:
    """The cut that leaves the least variance within its two sides. The values add up to 0."""
    order, below = np.argsort(values, kind="stable"), np.arange(1, len(members))
    between = np.cumsum(values[order])[:-1] ** 2 / (below * (len(members) - below))
    return np.split(members[order], [between.argmax() + 1])
