"""A conditional logit with normal priors, fitted by Newton's method in time linear in the plays.

Each row of the design is an entrant, whose chance to win is in proportion to exp(row · effects) at its table. The last
columns are players. There may be very many, so their part of the algebra stays sparse.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Sparse = Any

USUAL_SKILL_SPREAD = 0.7
_IMAGINED_PLAYERS = 4  # Of the usual spread. They steady its estimate in a small group.
_SPREAD_STEPS, _MOST_STEPS = 8, 60
MOST_DENSE = 300


@dataclass(frozen=True)
class Fit:
    effects: Floats  # Of all columns but the players'.
    skills: Floats
    skill_spread: float
    covariance: Floats  # Of the effects.
    information: Floats  # About the effects, if every skill were known.


class Contests:
    """Entrants in rows, with those of one table together."""

    def __init__(self, design: Sparse, sizes: Ints) -> None:
        self.design, self.sizes = sparse.csr_array(design), sizes
        edges = np.concatenate([[0], np.cumsum(sizes)])
        self.starts, rows = edges[:-1], int(edges[-1])
        self.tables = sparse.csr_array((np.ones(rows), np.arange(rows), edges), shape=(len(sizes), rows))

    def log_chances(self, effects: Floats) -> Floats:
        strength = self.design @ effects
        strength -= np.repeat(np.maximum.reduceat(strength, self.starts), self.sizes)
        return np.asarray(strength - np.repeat(np.log(np.add.reduceat(np.exp(strength), self.starts)), self.sizes))

    def _weighted(self, chances: Floats) -> Sparse:
        design = self.design
        data = design.data * np.repeat(chances, np.diff(design.indptr))
        return sparse.csr_array((data, design.indices, design.indptr), shape=design.shape)

    def information(self, chances: Floats) -> Sparse:
        weighted = self._weighted(chances)
        means = self.tables @ weighted
        return sparse.csr_array(self.design.T.tocsr() @ weighted - means.T.tocsr() @ means)

    def averages(self, weights: Sparse, effects: Floats) -> tuple[Floats, Floats]:
        """Weighted sums of the entrants' chances, and their slopes along each effect."""
        chances = np.exp(self.log_chances(effects))
        weighted = self._weighted(chances)
        by_table = (weights @ sparse.diags_array(chances)) @ self.tables.T
        return weights @ chances, (weights @ weighted - by_table @ (self.tables @ weighted)).toarray()


def fit(contests: Contests, shares: Floats, precision: Floats, skill_spread: float | None = None) -> Fit:
    """`shares` are of each table's win, and `precision` is the prior's for all columns but the players'.

    Unless it is given, the spread of skill is estimated along the way (Schall, 1991).
    """
    fixed, columns = len(precision), contests.design.shape[1]
    spread, values = skill_spread or USUAL_SKILL_SPREAD, np.zeros(columns)

    def pull(point: Floats) -> Floats:
        return np.concatenate([precision @ point[:fixed], point[fixed:] / spread**2])

    def height(point: Floats) -> float:
        return float(shares @ contests.log_chances(point) - point @ pull(point) / 2)

    is_settled = skill_spread is not None
    for number in range(_MOST_STEPS):
        chances = np.exp(contests.log_chances(values))
        information = contests.information(chances)
        if number and not is_settled:
            before, spread = spread, _spread(values[fixed:], information.diagonal()[fixed:], spread)
            is_settled = number >= _SPREAD_STEPS or (number > 1 and abs(spread / before - 1) < 0.01)
        curvature = _Curvature(information, precision, spread)
        slope = contests.design.T @ (shares - chances) - pull(values)
        step = curvature.solve(slope)
        gain = float(step @ slope)
        if gain > 1e-3:  # Near the top a full step is safe, and rounding would hide its gain.
            start = height(values)
            while height(values + step) < start:
                step /= 2
        values += step
        if is_settled and gain < 1e-6:
            break
    return Fit(values[:fixed], values[fixed:], spread, curvature.covariance(), curvature.corner)


def _spread(skills: Floats, information: Floats, spread: float) -> float:
    learnt = float((information / (information + spread**-2)).sum())
    squares = float(skills @ skills) + _IMAGINED_PLAYERS * USUAL_SKILL_SPREAD**2
    return float(np.sqrt(squares / (learnt + _IMAGINED_PLAYERS)))


class _Curvature:
    """The posterior's precision in blocks: a dense corner for the effects, and sparse ones for the players."""

    def __init__(self, information: Sparse, precision: Floats, spread: float) -> None:
        fixed = len(precision)
        count = information.shape[0] - fixed
        self.is_dense = count <= MOST_DENSE
        if self.is_dense:
            whole = information.toarray()
            corner, self.edge = whole[:fixed, :fixed], whole[:fixed, fixed:]
            self.players = whole[fixed:, fixed:] + np.eye(count) / spread**2
        else:
            corner, self.edge = information[:fixed, :fixed].toarray(), information[:fixed, fixed:]
            self.players = sparse.csr_array(information[fixed:, fixed:] + sparse.eye_array(count) / spread**2)
        self.corner: Floats = corner + precision

    def solve(self, slope: Floats) -> Floats:
        if self.is_dense:
            return np.asarray(np.linalg.solve(np.block([[self.corner, self.edge], [self.edge.T, self.players]]), slope))
        fixed, inverse, diagonal = len(self.corner), np.linalg.inv(self.corner), self.players.diagonal()

        def times(point: Floats) -> Floats:
            effects, skills = point[:fixed], point[fixed:]
            return np.concatenate(
                [self.corner @ effects + self.edge @ skills, self.edge.T @ effects + self.players @ skills]
            )

        def guess(point: Floats) -> Floats:
            return np.concatenate([inverse @ point[:fixed], point[fixed:] / diagonal])

        shape = (len(slope), len(slope))
        whole, rough = LinearOperator(shape, times, dtype=float), LinearOperator(shape, guess, dtype=float)
        return np.asarray(cg(whole, slope, rtol=1e-5, maxiter=1000, M=rough)[0])

    def covariance(self) -> Floats:
        """Of the effects, with the doubt about every skill carried into it (a Schur complement)."""
        if self.is_dense:
            lost = self.edge @ np.linalg.solve(self.players, self.edge.T)
        else:
            rough = sparse.diags_array(1 / self.players.diagonal())
            rows = (self.edge[[row]].toarray()[0] for row in range(len(self.corner)))
            lost = np.array([self.edge @ cg(self.players, row, rtol=1e-9, maxiter=1000, M=rough)[0] for row in rows])
        return np.asarray(np.linalg.inv(self.corner - (lost + lost.T) / 2))
