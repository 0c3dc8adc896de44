"""All that can happen in a small game, as the learner sees it, and what a policy gets there on average.

Ways of play that lead to one position share its node. A *situation* is all that the learner is given at a decision, and
a *move* is an option that it may take in a situation. A *policy* is an array with the chance of each move.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.program import always_compiled

Wholes = NDArray[np.int64]
Floats = NDArray[np.float64]
NOBODY = -1  # In the place of a situation, where luck decides or the game is over.


class Nodes(NamedTuple):
    """Each node comes before all that it leads to, and node 0 is the start."""

    situations: Wholes
    firsts: Wholes  # A node's branches are `firsts[node]` up to `firsts[node + 1]`. A choice has one for each move.
    children: Wholes  # By branch.
    odds: Floats  # By branch, where luck decides.
    rewards: Floats  # By [node, seat], where the game is over.


class Situations(NamedTuple):
    decisions: Wholes
    seats: Wholes
    characters: Wholes
    values: NDArray[np.float32]  # The view and the options allowed, as the network takes them, and then zeros.
    firsts: Wholes  # A situation's moves are `firsts[situation]` up to `firsts[situation + 1]`.
    options: Wholes  # By move.


class Expected(NamedTuple):
    """Under one policy. Each is a sum over all games, in which a game counts by its chance."""

    reach: Floats  # By [node, seat]: the chance to come here, if that seat's own moves were sure. Last, if none were.
    rewards: Floats  # By [node, seat], from there on.
    visits: Floats  # By situation.
    open_visits: Floats  # The same if its seat's own moves were sure, which is the counterfactual reach.
    returns: Floats  # By move: `visits` times the reward that its seat gets by it.


@dataclass(frozen=True, eq=False)
class Tree:
    nodes: Nodes
    situations: Situations
    endings: Wholes  # Their nodes.
    casts: Wholes  # By [ending, seat]: its character.

    @property
    def players(self) -> int:
        return int(self.nodes.rewards.shape[1])

    @cached_property
    def situation_of(self) -> Wholes:
        """By move."""
        return np.repeat(np.arange(len(self.situations.seats)), np.diff(self.situations.firsts))

    @cached_property
    def lowest_reward(self) -> float:
        return float(self.nodes.rewards[self.endings].min())

    @cached_property
    def reward_range(self) -> float:
        return float(np.ptp(self.nodes.rewards[self.endings])) or 1.0

    def totals(self, by_move: Floats) -> Floats:
        """By situation."""
        return sums(self.situation_of, by_move)

    def policy(self, weights: Floats) -> Floats:
        """In proportion to these."""
        return weights / self.totals(weights)[self.situation_of]

    def expected(self, policy: Floats) -> Expected:
        nodes, situations = self.nodes, self.situations
        reach, visits = np.zeros((len(nodes.situations), self.players + 1)), np.zeros((2, len(situations.seats)))
        found = Expected(reach, nodes.rewards.copy(), visits[0], visits[1], np.zeros(len(policy)))
        _sweep(nodes, situations.seats, situations.firsts, policy, found)
        return found

    def shares(self, policy: Floats) -> tuple[Floats, Floats]:
        """The mean reward of each seat, and of each character when it plays."""
        found, casts = self.expected(policy), self.casts.ravel()
        chances = np.repeat(found.reach[self.endings, -1], self.players)
        rewards = chances * self.nodes.rewards[self.endings].ravel()
        return found.rewards[0], ratio(sums(casts, rewards), sums(casts, chances))


def sums(groups: Wholes, numbers: Floats) -> Floats:
    """By group. Unlike a matrix product, it adds in the same order on every processor."""
    return np.bincount(groups, numbers).astype(np.float64, copy=False)


def ratio(above: Floats, below: Floats) -> Floats:
    """0 where there is nothing below."""
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 0)


@always_compiled
def _sweep(nodes: Nodes, seats: Wholes, first_moves: Wholes, policy: Floats, found: Expected) -> int:
    reach, rewards, players = found.reach, found.rewards, found.rewards.shape[1]
    reach[0] = 1
    for node in range(len(nodes.situations)):
        situation, first = nodes.situations[node], nodes.firsts[node]
        mover = NOBODY if situation == NOBODY else seats[situation]
        for branch in range(first, nodes.firsts[node + 1]):
            chance = nodes.odds[branch] if mover == NOBODY else policy[first_moves[situation] + branch - first]
            child = nodes.children[branch]
            for seat in range(players + 1):
                reach[child, seat] += reach[node, seat] * (1.0 if seat == mover else chance)
    for node in range(len(nodes.situations) - 1, -1, -1):
        situation, first = nodes.situations[node], nodes.firsts[node]
        if situation != NOBODY:
            found.visits[situation] += reach[node, players]
            found.open_visits[situation] += reach[node, seats[situation]]
        for branch in range(first, nodes.firsts[node + 1]):
            chance, child = nodes.odds[branch], nodes.children[branch]
            if situation != NOBODY:
                move = first_moves[situation] + branch - first
                chance = policy[move]
                found.returns[move] += reach[node, players] * rewards[child, seats[situation]]
            for seat in range(players):
                rewards[node, seat] += chance * rewards[child, seat]
    return 0
