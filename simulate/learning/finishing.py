"""The last step of a training in a small game: it improves the player exactly, and writes that into its tables."""

import itertools
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.learning.encoding import view_keys
from tabletop_balance.simulate.learning.layout import TABLE_GAIN
from tabletop_balance.simulate.learning.likeness import alike_players
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.regrets import gap, improved
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.tree import Floats, Tree, Wholes, ratio, sums
from tabletop_balance.simulate.learning.weights import carried_over

_MOST_TABLE_NUMBERS = 500_000
_ROUNDS, _BRANCHES = 2048, 200_000_000  # At an effort of 1: the most rounds, and the branches that they read in all.
_FEWEST_ROUNDS = 32
_NEAR_ENOUGH = 1e-4  # A gap.
_ROUNDED_GAP = 0.002  # Between alike seats or characters, as a share of a win. Weights of 16 bits may open that much.
_DRIFT, _DRIFT_FOR_A_GAP = 0.01, 2  # Of a win rate. A fault can cost a third player more than its maker.
_GRID, _LEAST_GAP = 4096, -200  # For logits.
_SQUARINGS = 20


def finished(player: LearnedPlayer, tree: Tree, effort: float, told: Told, *, compete: bool) -> LearnedPlayer:
    """The player as it was, unless the new one is nearer to best play and no less fair to those who are alike."""
    if np.add(player.shape.widths, 1)[tree.situations.decisions].sum() > _MOST_TABLE_NUMBERS:
        return player

    def loss(policy: Floats) -> float:
        """Players who win or lose together may be stuck at a poor result, from which none gains alone."""
        return gap(tree, policy) if compete else -float(tree.expected(policy).rewards[0, 0])

    trained, rounds = policy_of(player, tree), int(effort * min(_ROUNDS, _BRANCHES / len(tree.nodes.children)))
    entry_of = _entries(tree, player.shape, trained)[tree.situation_of]
    cells = _numbered(entry_of, tree.situations.options)
    entries = entry_of[np.unique(cells, return_index=True)[1]]
    best, least = None, (before := loss(trained))
    for policy in improved(tree, trained, cells, entries, max(rounds, _FEWEST_ROUNDS)):
        told(0)
        if (found := loss(policy)) < least and not (compete and _has_strayed(tree, policy, trained, before)):
            best, least = policy, found
            if (found if compete else gap(tree, policy)) < _NEAR_ENOUGH:
                break
    if best is None:
        return player
    policy = policy_of(new := written(player, tree, best), tree)
    return new if loss(policy) <= before and _is_as_fair(tree, policy, trained) else player


def _has_strayed(tree: Tree, policy: Floats, trained: Floats, trained_gap: float) -> bool:
    """Whether a win rate has moved further than the trained policy's faults explain, and so to another equilibrium.

    Among three or more, the slightest edge can grow into a custom that one gives way. Every training would then come to
    the same custom, and they would agree on one equilibrium of many.
    """
    moved = np.concatenate(tree.shares(policy)) - np.concatenate(tree.shares(trained))
    return tree.players > 2 and bool(np.abs(moved).max() > _DRIFT + _DRIFT_FOR_A_GAP * trained_gap)


def _is_as_fair(tree: Tree, policy: Floats, trained: Floats) -> bool:
    return all(
        np.ptp(now[classes == each]) <= max(np.ptp(before[classes == each]), _ROUNDED_GAP * tree.reward_range)
        for classes, now, before in zip(alike_players(tree), tree.shares(policy), tree.shares(trained), strict=True)
        for each in np.unique(classes)
    )


def policy_of(player: LearnedPlayer, tree: Tree) -> Floats:
    logits = _outputs(player, tree)[0]
    gaps = logits - np.maximum.reduceat(logits, tree.situations.firsts[:-1])[tree.situation_of]
    # On a grid, so that a last bit that depends on the processor changes nothing.
    return tree.policy(_exp(np.maximum(np.rint(gaps * _GRID) / _GRID, _LEAST_GAP)))


def _entries(tree: Tree, shape: GameShape, policy: Floats) -> Wholes:
    """By situation. Those with one view play as one, unless the policy tells them apart."""
    fractions, powers = np.frexp(policy)  # So that even tiny chances count.
    figures = tree.totals((fractions + powers) * np.sqrt(tree.situations.options + 2))
    marks = np.unique(figures, return_inverse=True)[1]
    return _numbered(_views(tree, shape), marks)


def _views(tree: Tree, shape: GameShape) -> Wholes:
    """By situation, a number for each decision and key."""
    return _numbered(_keys(tree, shape, is_own=False).astype(np.int64), tree.situations.decisions)


def _keys(tree: Tree, shape: GameShape, *, is_own: bool) -> NDArray[np.int32]:
    situations = tree.situations
    keys = np.zeros(len(situations.seats), np.int32)
    for number, decision in enumerate(shape.decisions):
        here = situations.decisions == number
        askers = (situations.seats[here], situations.characters[here]) if is_own else ()
        keys[here] = view_keys(situations.values[here, : decision.numbers + decision.options], *askers)
    return keys


def written(player: LearnedPlayer, tree: Tree, policy: Floats) -> LearnedPlayer:
    """With tables by which it plays the policy, and expects what that gets.

    A view's entry is for the situation that meets it most often. Any that plays otherwise gets an own entry.
    """
    shape, owners, found = player.shape, tree.situation_of, tree.expected(policy)
    decisions, options = tree.situations.decisions, tree.situations.options
    views = _views(tree, shape)
    entries = _numbered(_entries(tree, shape, policy), _entries(tree, shape, policy_of(player, tree)))
    by_visits = np.argsort(-found.visits, kind="stable")
    is_own = entries != entries[by_visits[np.unique(views[by_visits], return_index=True)[1]]][views]
    keys = np.where(is_own, _keys(tree, shape, is_own=True), _keys(tree, shape, is_own=False))
    encoding = replace(
        player.encoding,
        keys=tuple(np.union1d(old, keys[~is_own & (decisions == at)]) for at, old in enumerate(player.encoding.keys)),
        own_keys={at: np.unique(keys[is_own & (decisions == at)]) for at in np.unique(decisions[is_own]).tolist()},
    )
    weights = carried_over(player, encoding).weights
    logits, values = _outputs(LearnedPlayer(encoding, weights), tree)
    # Only the differences within an entry count, and 16 bits are finest near 0. So the likely options move least.
    changes = (np.log(policy) - logits) / TABLE_GAIN
    changes -= tree.totals(policy * changes)[owners]
    rewards = tree.totals(policy * found.returns) - found.visits * encoding.reward_centre
    errors = sums(entries, rewards / encoding.reward_spread - found.visits * values)
    value_changes = ratio(errors, sums(entries, found.visits))[entries]
    for number, own in itertools.product(range(len(shape.decisions)), (False, True)):
        if (here := (decisions == number) & (is_own == own)).any():
            table, moves = encoding.table(weights, number, is_own=own), here[owners]
            rows = np.searchsorted((encoding.own_keys if own else encoding.keys)[number], keys)
            # A place that is named several times is still changed once.
            table[rows[owners[moves]], options[moves]] += changes[moves]
            table[rows[here], -1] += value_changes[here]
    return LearnedPlayer(encoding, weights.astype(np.float16).astype(np.float32))


def _outputs(player: LearnedPlayer, tree: Tree) -> tuple[Floats, Floats]:
    """The logit of each move, and the value head's output in each situation."""
    situations, owners = tree.situations, tree.situation_of
    logits, values = np.zeros(len(owners)), np.zeros(len(situations.seats))
    askers = _numbered(_numbered(situations.decisions, situations.seats), situations.characters)
    for asker in range(askers.max() + 1):
        here, moves = np.flatnonzero(askers == asker), askers[owners] == asker
        number, seat, character = (int(each[here[0]]) for each in situations[:3])
        decision = player.shape.decisions[number]
        outputs = player.outputs(
            number, situations.values[here, : decision.numbers + decision.options], seat, character
        )
        logits[moves] = outputs[np.searchsorted(here, owners[moves]), situations.options[moves]]
        values[here] = outputs[:, -1]
    return logits, values


def _numbered(first: Wholes, second: Wholes) -> Wholes:
    """A number for each different pair."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def _exp(powers: Floats) -> Floats:
    """NumPy's own differs in its last bit from one processor to the next, and the rounds would magnify that."""
    small = powers / 2**_SQUARINGS
    result = 1 + small + small * small / 2
    for _ in range(_SQUARINGS):
        result *= result
    return np.asarray(result)
