"""Finds what is alike in a listed game, whatever its views look like.

This is colour refinement. Moves start in a few classes, and each class gets a random weight. Under that policy, two
moves that are alike are made equally often and earn the same, so a class is split by those figures until none splits.
"""

import numpy as np

from tabletop_balance.simulate.learning.tree import Floats, Tree, Wholes, sums

_ROUNDING = 1e-11  # As a share of a figure. Sums in different orders differ by far less.


def alike_cells(tree: Tree, cells: Wholes, classes: Wholes) -> Wholes:
    """Splits the `classes` of some cells, until each holds only cells that are alike. `cells` has each move's."""
    return _refined(tree, cells, classes)[0]


def alike_players(tree: Tree) -> list[Wholes]:
    """A class for each seat, and for each character. Here options may be alike too, as when they name a seat."""
    moves = np.arange(len(tree.situation_of))
    _, policy = _refined(tree, moves, np.zeros_like(moves))
    return [_split(np.zeros(len(each), np.int64), _lifted(tree, each)) for each in tree.shares(policy)]


def _refined(tree: Tree, cells: Wholes, classes: Wholes) -> tuple[Wholes, Floats]:
    generator = np.random.Generator(np.random.PCG64(0))
    classes = np.unique(classes, return_inverse=True)[1]
    while True:
        policy = tree.policy(1 + generator.random(classes.max() + 1)[classes[cells]])
        found = tree.expected(policy)
        figures = sums(cells, policy * _lifted(tree, found.returns, found.visits[tree.situation_of]))
        finer = _split(classes, figures)
        if finer.max() == classes.max():
            return classes, policy
        classes = finer


def _lifted(tree: Tree, rewards: Floats, times: Floats | float = 1.0) -> Floats:
    """Rewards from 1 to 2, so that their rounding is a share of them."""
    return (rewards - times * tree.lowest_reward) / tree.reward_range + times


def _split(classes: Wholes, figures: Floats) -> Wholes:
    order = np.lexsort((figures, classes))
    is_new = (np.diff(classes[order]) != 0) | (np.diff(figures[order]) > _ROUNDING * figures[order][1:])
    finer = np.zeros_like(classes)
    finer[order[1:]] = np.cumsum(is_new)
    return finer
