"""A conditional logit with normal priors, fitted by Newton's method in time linear in the plays.

Each row of the design is an entrant, whose chance to win is in proportion to exp(row · effects) at its table. The last
columns are players, one to a row. There may be very many, so their part of the algebra stays sparse.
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

    def table_means(self, design: Sparse, chances: Floats) -> tuple[Sparse, Sparse]:
        """Some columns with each row weighted by its chance, and their sums over each table."""
        data = design.data * np.repeat(chances, np.diff(design.indptr))
        weighted = sparse.csr_array((data, design.indices, design.indptr), shape=design.shape)
        return weighted, self.tables @ weighted

    def averages(self, weights: Sparse, effects: Floats) -> tuple[Floats, Floats]:
        """Weighted sums of the entrants' chances, and their slopes along each effect."""
        chances = np.exp(self.log_chances(effects))
        weighted, means = self.table_means(self.design, chances)
        by_table = (weights @ sparse.diags_array(chances)) @ self.tables.T
        return weights @ chances, (weights @ weighted - by_table @ means).toarray()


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

    is_settled, parts = skill_spread is not None, (contests.design[:, :fixed], contests.design[:, fixed:])
    for number in range(_MOST_STEPS):
        chances = np.exp(contests.log_chances(values))
        information = _Information(contests, *parts, chances)
        if number and not is_settled:
            before, spread = spread, _spread(values[fixed:], information.diagonal, spread)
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


class _Information:
    """In blocks: a corner for the effects, an edge, and the players'.

    The last is kept as a diagonal less a product. Written out, it outgrows the processor's caches in a long log.
    """

    def __init__(self, contests: Contests, effects: Sparse, players: Sparse, chances: Floats) -> None:
        (weighted, means), (theirs, self.met) = (contests.table_means(each, chances) for each in (effects, players))
        across, means_across = effects.T.tocsr(), means.T.tocsr()
        self.corner = (across @ weighted - means_across @ means).toarray()
        self.edge = sparse.csr_array(across @ theirs - means_across @ self.met)
        self.own = players.T @ chances
        self.diagonal = self.own - np.bincount(self.met.indices, self.met.data**2, len(self.own))


class _Curvature:
    """The posterior's precision."""

    def __init__(self, information: _Information, precision: Floats, spread: float) -> None:
        own, met, met_across = information.own + spread**-2, information.met, information.met.T
        self.corner: Floats = information.corner + precision
        self.diagonal, self.is_dense = information.diagonal + spread**-2, len(own) <= MOST_DENSE
        if self.is_dense:
            self.edge, self.players = information.edge.toarray(), np.diag(own) - (met_across @ met).toarray()
        else:
            self.edge, shape = information.edge, (len(own), len(own))
            self.players = LinearOperator(shape, lambda skills: own * skills - met_across @ (met @ skills), dtype=float)

    def solve(self, slope: Floats) -> Floats:
        if self.is_dense:
            return np.asarray(np.linalg.solve(np.block([[self.corner, self.edge], [self.edge.T, self.players]]), slope))
        fixed, inverse, diagonal = len(self.corner), np.linalg.inv(self.corner), self.diagonal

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
            rough = sparse.diags_array(1 / self.diagonal)
            rows = (self.edge[[row]].toarray()[0] for row in range(len(self.corner)))
            lost = np.array([self.edge @ cg(self.players, row, rtol=1e-9, maxiter=1000, M=rough)[0] for row in rows])
        return np.asarray(np.linalg.inv(self.corner - (lost + lost.T) / 2))
