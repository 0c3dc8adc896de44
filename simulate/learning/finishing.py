"""The last step of a training in a small game: it improves the player exactly, and writes that into its tables."""

from dataclasses import replace

import numpy as np

from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.learning.encoding import view_keys
from tabletop_balance.simulate.learning.layout import TABLE_GAIN
from tabletop_balance.simulate.learning.likeness import alike_players
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.regrets import gap, improved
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
    tables = _Tables(player, tree)
    if tables.size > _MOST_TABLE_NUMBERS:
        return player

    def loss(policy: Floats) -> float:
        """Players who win or lose together may be stuck at a poor result, from which none gains alone."""
        return gap(tree, policy) if compete else -float(tree.expected(policy).rewards[0, 0])

    trained, rounds = tables.policy(player), int(effort * min(_ROUNDS, _BRANCHES / len(tree.nodes.children)))
    best, least = None, (before := loss(trained))
    for factors in improved(tree, trained, tables.cells, tables.entries, max(rounds, _FEWEST_ROUNDS)):
        told(0)
        policy = tree.policy(trained * factors[tables.cells])
        if (found := loss(policy)) < least and not (compete and _has_strayed(tree, policy, trained, before)):
            best, least = (factors, policy), found
            if (found if compete else gap(tree, policy)) < _NEAR_ENOUGH:
                break
    if best is None:
        return player
    written = tables.written(*best)
    policy = tables.policy(written)
    return written if loss(policy) <= before and _is_as_fair(tree, policy, trained) else player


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


class _Tables:
    """A player's tables, with an entry for every view in a tree. A *cell* is an entry's number for one option."""

    def __init__(self, player: LearnedPlayer, tree: Tree) -> None:
        self._player, self._tree, situations = player, tree, tree.situations
        self._keys, self._rows = list(player.encoding.keys), np.zeros(len(situations.seats), np.int64)
        for number, decision in enumerate(player.shape.decisions):
            own = situations.decisions == number
            keys = view_keys(situations.values[own, : decision.numbers + decision.options])
            self._keys[number] = np.union1d(self._keys[number], keys)
            self._rows[own] = np.searchsorted(self._keys[number], keys)
        self.size = sum(len(keys) * (width + 1) for keys, width in zip(self._keys, player.shape.widths, strict=True))
        self._entry_of = _numbered(situations.decisions, self._rows)  # By situation.
        self.cells = _numbered(self._entry_of[tree.situation_of], situations.options)  # By move.
        self.entries = np.zeros(self.cells.max() + 1, np.int64)  # By cell.
        self.entries[self.cells] = self._entry_of[tree.situation_of]

    def policy(self, player: LearnedPlayer) -> Floats:
        logits, situations = self._outputs(player)[0], self._tree.situations
        gaps = logits - np.maximum.reduceat(logits, situations.firsts[:-1])[self._tree.situation_of]
        # On a grid, so that a last bit that depends on the processor changes nothing.
        return self._tree.policy(_exp(np.maximum(np.rint(gaps * _GRID) / _GRID, _LEAST_GAP)))

    def written(self, factors: Floats, policy: Floats) -> LearnedPlayer:
        """Each cell's option is so many times as likely, which gives the policy. It also expects what that gets."""
        tree, encoding = self._tree, replace(self._player.encoding, keys=tuple(self._keys))
        weights, found = carried_over(self._player, encoding).weights, tree.expected(policy)
        rewards = tree.totals(policy * found.returns) - found.visits * encoding.reward_centre
        errors = rewards / encoding.reward_spread - found.visits * self._outputs(self._player)[1]
        value_changes = ratio(sums(self._entry_of, errors), sums(self._entry_of, found.visits))[self._entry_of]
        # Only the differences within an entry count, and 16 bits are finest near 0. So the likely options move least.
        changes, chances = np.log(factors) / TABLE_GAIN, sums(self.cells, policy)
        changes -= ratio(sums(self.entries, chances * changes), sums(self.entries, chances))[self.entries]
        for number in range(len(self._keys)):
            table, own = encoding.table(weights, number), tree.situations.decisions == number
            moves = own[tree.situation_of]
            # A place that is named several times is still changed once.
            table[self._rows[tree.situation_of[moves]], tree.situations.options[moves]] += changes[self.cells[moves]]
            table[self._rows[own], -1] += value_changes[own]
        return LearnedPlayer(encoding, weights.astype(np.float16).astype(np.float32))

    def _outputs(self, player: LearnedPlayer) -> tuple[Floats, Floats]:
        """The logit of each move, and the value head's output in each situation."""
        situations, owners = self._tree.situations, self._tree.situation_of
        logits, values = np.zeros(len(owners)), np.zeros(len(situations.seats))
        askers = _numbered(_numbered(situations.decisions, situations.seats), situations.characters)
        for asker in range(askers.max() + 1):
            own, moves = np.flatnonzero(askers == asker), askers[owners] == asker
            number, seat, character = (int(each[own[0]]) for each in situations[:3])
            decision = player.shape.decisions[number]
            outputs = player.outputs(
                number, situations.values[own, : decision.numbers + decision.options], seat, character
            )
            logits[moves] = outputs[np.searchsorted(own, owners[moves]), situations.options[moves]]
            values[own] = outputs[:, -1]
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
