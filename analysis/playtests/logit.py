"""A conditional logit with normal priors, fitted in time linear in the plays.

Each row of the design is an entrant, whose chance to win is in proportion to exp(row · effects) at its table. The last
columns are players, one to a row. There may be very many, so their part of the algebra stays sparse.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import xlogy

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Sparse = Any

USUAL_SKILL_SPREAD = 0.7
_IMAGINED_PLAYERS = 4  # Of the usual spread. They steady its estimate in a small group.
_SPREAD_STEPS = 8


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
    fixed, design = len(precision), contests.design
    players, spread = design[:, fixed:], skill_spread or USUAL_SKILL_SPREAD
    # The optimiser has no preconditioner, so each value is measured in roughly its own standard error.
    unit = (design.T @ np.repeat(1 / contests.sizes, contests.sizes) + 1) ** -0.5
    chances_at = functools.lru_cache(1)(lambda point: np.exp(contests.log_chances(unit * np.frombuffer(point))))

    def pull(values: Floats) -> Floats:
        return np.concatenate([precision @ values[:fixed], values[fixed:] / spread**2])

    def depth(point: Floats) -> tuple[float, Floats]:
        """The posterior's negative logarithm, and its slope."""
        values, chances = unit * point, chances_at(point.tobytes())
        slope = design.T @ (chances - shares) + pull(values)
        return float(values @ pull(values) / 2 - xlogy(shares, chances).sum()), unit * slope

    def curvature(point: Floats, direction: Floats) -> Floats:
        chances, moves = chances_at(point.tobytes()), design @ (unit * direction)
        moves -= np.repeat(contests.tables @ (chances * moves), contests.sizes)
        return np.asarray(unit * (design.T @ (chances * moves) + pull(unit * direction)))

    point = np.zeros(design.shape[1])
    for step in range(_SPREAD_STEPS + 1):
        point = minimize(depth, point, jac=True, hessp=curvature, method="trust-ncg", options={"gtol": 1e-6}).x
        values, chances = unit * point, chances_at(point.tobytes())
        theirs, met = contests.table_means(players, chances)
        own = theirs.sum(axis=0)
        better = skill_spread or _spread(values[fixed:], own - (met * met).sum(axis=0), spread)
        if abs(better / spread - 1) < 0.01 or step == _SPREAD_STEPS:
            break
        spread = better
    # The posterior's precision in blocks: a corner for the effects, and the edge that they share with the skills.
    effects = design[:, :fixed]
    weighted, means = contests.table_means(effects, chances)
    corner = (effects.T @ weighted - means.T @ means).toarray() + precision
    lost = _lost_to_skills(sparse.csr_array(effects.T @ theirs - means.T @ met), met, own + spread**-2)
    return Fit(values[:fixed], values[fixed:], spread, np.asarray(np.linalg.inv(corner - lost)), corner)


def _spread(skills: Floats, information: Floats, spread: float) -> float:
    learnt = float((information / (information + spread**-2)).sum())
    squares = float(skills @ skills) + _IMAGINED_PLAYERS * USUAL_SKILL_SPREAD**2
    return float(np.sqrt(squares / (learnt + _IMAGINED_PLAYERS)))


def _lost_to_skills(edge: Sparse, met: Sparse, own: Floats) -> Floats:
    """What the doubt about every skill takes from the effects' precision (a Schur complement).

    The skills' own precision is kept as a diagonal less a product, as written out it would be vast in a long log.
    """
    across = met.T.tocsr()
    skills = LinearOperator((len(own),) * 2, lambda values: own * values - across @ (met @ values), dtype=float)
    rough = sparse.diags_array(1 / own)
    rows = (edge[[row]].toarray()[0] for row in range(edge.shape[0]))
    lost = np.array([edge @ cg(skills, row, rtol=1e-9, maxiter=1000, M=rough)[0] for row in rows])
    return np.asarray((lost + lost.T) / 2)
