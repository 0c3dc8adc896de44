"""Improves a policy for a listed game by regret matching, and measures how far one is from best play.

The method is predictive CFR+ (Farina, Kroer and Sandholm, 2021), over the entries of a player's tables. All seats
move at once, since taking turns would tell apart those that are alike.
"""

import math
from collections.abc import Iterator

import numpy as np

from tabletop_balance.simulate.learning.likeness import alike_cells
from tabletop_balance.simulate.learning.tree import Floats, Tree, Wholes, ratio, sums

# The chance of a move at random. It makes every situation come up, so each has its answer to poor play.
_TREMBLE = 1e-5
# The regrets that the trained policy starts with, in whole ranges of the reward. They keep the steps small, so that
# where a game has several equilibria, it comes to the one that the training was near.
_TRUST = 2.0
_FIRST_LOOK = 16
_MOST_REPLIES, _UNSURE, _SETTLED = 16, 1e-9, 1e-6


def improved(tree: Tree, trained: Floats, cells: Wholes, entries: Wholes, rounds: int) -> Iterator[Floats]:
    """Now and then, the latest policy and the average one.

    Situations that play as one share an *entry*, which has a *cell* for each option. `cells` has each move's cell, and
    `entries` each cell's entry.
    """
    owners, options = tree.situation_of, np.zeros(len(entries), np.int64)
    options[cells] = tree.situations.options
    # Different options are never tied, or partners could not agree on one of two that are equally good.
    classes, entry_of = alike_cells(tree, cells, options), entries[cells[tree.situations.firsts[:-1]]]
    class_sizes, trembles = np.bincount(classes), _TREMBLE / np.bincount(entries)[entries]

    def evened(by_cell: Floats) -> Floats:
        return (sums(classes, by_cell) / class_sizes)[classes]

    def mixed(weights: Floats, otherwise: Floats) -> Floats:
        totals = sums(entries, weights)[entries]
        return np.where(totals > 0, ratio(weights, totals), otherwise)

    mix = evened(sums(cells, trained) / np.bincount(cells))
    regrets, average, look = None, np.zeros(len(entries)), _FIRST_LOOK
    for number in range(1, rounds + 1):
        policy = tree.policy((mix + trembles)[cells])
        found = tree.expected(policy)
        # Gains are means over the real visits, which is right even for a view that forgets its seat's own moves.
        gains = found.returns - tree.totals(policy * found.returns)[owners]
        visits, open_visits = (sums(entry_of, each)[entries] for each in (found.visits, found.open_visits))
        latest = evened(ratio(sums(cells, gains), visits) * open_visits)
        average += evened(ratio(visits, open_visits) * mix) * number**2
        if regrets is None:
            regrets = evened(open_visits * mix) * _TRUST * tree.reward_range
        if number in (look, rounds):
            look *= 2
            yield from (policy, tree.policy((mixed(average, mix) + trembles)[cells]))
        regrets = np.maximum(regrets + latest, 0)
        mix = mixed(np.maximum(regrets + latest, 0), mix)


def gap(tree: Tree, policy: Floats) -> float:
    """What each seat would gain by its best reply, added up, as a share of the reward's range."""
    usual = tree.expected(policy).rewards[0].tolist()
    return math.fsum(best_reply(tree, policy, seat) - own for seat, own in enumerate(usual)) / tree.reward_range


def best_reply(tree: Tree, policy: Floats, seat: int) -> float:
    """The most that a seat gets by playing otherwise, by policy iteration.

    That is exact if its view forgets nothing. Otherwise it is what some reply gets, and another might get more.
    """
    owners, firsts = tree.situation_of, tree.situations.firsts[:-1]
    is_own, reply, most = tree.situations.seats == seat, policy, -math.inf
    for _ in range(_MOST_REPLIES):
        found = tree.expected(reply)
        most, best = max(most, float(found.rewards[0, seat])), np.maximum.reduceat(found.returns, firsts)
        gains = ratio(best - tree.totals(reply * found.returns), found.visits)
        if (gains[is_own] < _SETTLED * tree.reward_range).all():
            break
        # It keeps a small chance for every move, so that each of its situations is still visited.
        reply = np.where(is_own[owners], tree.policy((found.returns == best[owners]) + _UNSURE), policy)
    return most
