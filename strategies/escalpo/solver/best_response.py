"""Exact figures for a round under any strategies: the cubes expected, and what a best response would add.

The strategies are asked through their compiled code, so this measures the very play that a sweep simulates. It is the
game's first round, averaged over all deals.
"""

import collections
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.games.common import as_bits, head_starts
from tabletop_balance.simulate.games.escalpo.accelerator import Weighers
from tabletop_balance.simulate.games.escalpo.game import chooses_by_plugin
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, FULL_HAND, KILLER, SURVIVOR, first_of
from tabletop_balance.simulate.games.escalpo.rules import TURNS
from tabletop_balance.simulate.games.escalpo.state import BLOCK, new_state
from tabletop_balance.simulate.policy import ZERO_WEIGHT
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.strategies.escalpo.solver.lookup import killer_table, survivor_table
from tabletop_balance.strategies.escalpo.solver.rounds import (
    RELABELLINGS,
    Array,
    Deal,
    along,
    attack_chances,
    attacks,
    average_out,
    cards_in,
    deals,
    renamed,
)

# A survivor's situation is a few bits: the hand, the hits taken, and the bonuses banked.
_HITS_SHIFT, _BONUS_SHIFT, _SITUATION_BITS = CARD_COUNT, CARD_COUNT + 2, CARD_COUNT + 4
# How much of that must be followed, and the largest table at which it can be.
_HANDS, _HITS, _SCORES = range(3)
_MOST_PLAYERS = {_HANDS: 6, _HITS: 5, _SCORES: 4}


@dataclass(frozen=True)
class Figures:
    killer_cubes: float
    survivor_cubes: float
    killer_gain: float
    survivor_gain: float  # Of the survivor who has most to gain.
    # By turn, among survivors who still hold their preferred card. NaN where there are none.
    preferred_played: list[float]
    preferred_attacked: list[float]


def evaluate(setting: Setting) -> Figures | None:
    """None where there are too many positions: above five players if hits matter, and above four if live scores do."""
    if setting.learned:
        raise BalanceError("solve looks at one round, and a learned player plays for the game. Use a sweep.")
    if chooses_by_plugin(setting):
        raise BalanceError("solve cannot follow a plug-in's choice of a preferred action. Measure it with a sweep.")
    if any(policy.takes_highest for player in setting.strategies.values() for policy in player.policies.values()):
        raise BalanceError("solve needs strategies that give weights, not highest=True. Measure this one with a sweep.")
    detail = _detail(setting)
    if detail == _SCORES and setting.rules["secret_cubes"]:
        raise BalanceError("solve shows a strategy everyone's cubes. Leave out secret_cubes, or use a sweep.")
    if setting.players > _MOST_PLAYERS[detail]:
        return None
    classes: dict[object, list[Deal]] = collections.defaultdict(list)
    alike = not setting.singled_out and not any(player.plugin_hash for player in setting.strategies.values())
    for deal in deals(setting.players, setting.rules):
        if deal.share:
            classes[_shape(deal) if alike else deal].append(deal)
    weighers = Weighers(setting)
    rounds = [_Round(setting, weighers, same[0], detail).figures() for same in classes.values()]
    means = np.average(rounds, axis=0, weights=[sum(deal.share for deal in same) for same in classes.values()])
    cubes, (held, played, attacked) = means[:4], means[4:].reshape(3, TURNS)
    with np.errstate(invalid="ignore"):
        return Figures(*cubes.tolist(), (played / held).tolist(), (attacked / held).tolist())  # type: ignore[call-arg]


def _detail(setting: Setting) -> int:
    policies = [policy for player in setting.strategies.values() for policy in player.policies.values()]
    names = {
        name for each in policies if each.table not in (survivor_table, killer_table) for name in each.snapshot.names
    }
    if names & {"score", "scores"}:
        return _SCORES
    return _HITS if "hits" in names or setting.rules["killing"] not in (None, "off") else _HANDS


def _shape(deal: Deal) -> object:
    """Built-in strategies know no card by name, and of a character only whether their action is printed."""
    return min(
        (
            renamed(deal.actions[0], cards),
            *sorted(zip((each.relabelled(cards) for each in deal.survivors), deal.printed, strict=True)),
        )
        for cards in RELABELLINGS
    )


@lru_cache(maxsize=2)
def _tree(
    preferred: tuple[int, ...], cards_return: bool, killer_cards: tuple[int, ...], detail: int
) -> tuple[list[Array], list[Array]]:
    """Each turn's reachable positions as [position, survivor], and where each joint move leads from them.

    `preferred` has a set of cards for each survivor, as bits.
    """
    count, shifts = len(preferred), _SITUATION_BITS * np.arange(len(preferred))
    positions, moves = [np.full((1, count), FULL_HAND)], []
    for turn in range(TURNS - 1):
        cards = cards_in(positions[-1] & FULL_HAND)
        after = (positions[-1][:, :, None] ^ (0 if cards_return else 1) << cards)[..., None]
        if detail > _HANDS:
            hit = attacks(killer_cards[turn]).T[cards].astype(int)
            banked = (1 - hit) * (np.array(preferred)[:, None] >> cards & 1)[..., None]
            after = after + (hit << _HITS_SHIFT) + (banked << _BONUS_SHIFT)
        codes = np.asarray(sum(along(after[:, seat] << shifts[seat], seat, count) for seat in range(count)))
        distinct, leads_to = np.unique(codes, return_inverse=True)
        positions.append(distinct[:, None] >> shifts & (1 << _SITUATION_BITS) - 1)
        moves.append(leads_to.reshape(codes.shape))
    return positions, moves


class _Round:
    """One deal, with the killer in the first seat."""

    def __init__(self, setting: Setting, weighers: Weighers, deal: Deal, detail: int) -> None:
        self._setting, self._weighers, self._deal, rules = setting, weighers, deal, setting.rules
        self._preferred = np.array([as_bits(each.preferred) for each in deal.survivors])
        preferred = tuple(self._preferred.tolist()) if detail == _SCORES else (0,) * len(self._preferred)
        self._positions, self._moves = _tree(preferred, rules["mode"] == "basic", tuple(rules["killer_cards"]), detail)
        self._cards = [cards_in(each & FULL_HAND) for each in self._positions]
        self._chances = [self._ask(turn) for turn in range(TURNS)]

    def figures(self) -> Array:
        later = None
        for turn in reversed(range(TURNS)):
            later = self._values(turn, later)
        assert later is not None
        expected, gain = later[:, 0, 0], np.maximum(later[:, 1, 0] - later[:, 0, 0], 0)
        return np.array(
            [expected[-1], expected[:-1].mean(), gain[-1], gain[:-1].max(), *self._preferred_cards().ravel()]
        )

    def _values(self, turn: int, later: Array | None) -> Array:
        """[player, as played or at best, position], with the killer last."""
        chances, cards = self._chances[turn], self._cards[turn]
        hit = attacks(self._setting.rules["killer_cards"][turn]).T[cards]
        risk = (hit @ chances[-1][:, None, :, None])[..., 0]
        caught = np.stack([(own[:, None, :] @ hit[:, seat])[:, 0] for seat, own in enumerate(chances[:-1])], axis=1)
        now = [(1 - risk[:, seat]) * each.cubes(cards[:, seat]) for seat, each in enumerate(self._deal.survivors)]
        now.append(caught.sum(axis=1) + (self._killing_cubes(caught) if later is None else 0))
        values = []
        for player, payoff in enumerate(now):
            played, best = (
                payoff
                + (0 if later is None else average_out(later[player, kind][self._moves[turn]], chances, (player,)))
                for kind in range(2)
            )
            values.append([(played * chances[player]).sum(axis=1), best.max(axis=1)])
        return np.array(values)

    def _killing_cubes(self, caught: Array) -> Array:
        wiped_out = caught * (self._positions[-1] >> _HITS_SHIFT & 3 == TURNS - 1)[:, :, None]
        rewards = {"survivor": wiped_out.sum(axis=1), "round": 1 - (1 - wiped_out).prod(axis=1)}
        return np.asarray(rewards.get(self._setting.rules["killing"], 0))

    def _preferred_cards(self) -> Array:
        """By turn: how many survivors hold their preferred card, play it, and would be hit if they did."""
        reach: Array = np.ones(1)
        counts = []
        for turn, (chances, cards) in enumerate(zip(self._chances, self._cards, strict=True)):
            held = (self._preferred[:, None] >> cards & 1) * reach[:, None, None]
            attacked = chances[-1] @ attacks(self._setting.rules["killer_cards"][turn])
            risk = attacked[np.arange(len(cards))[:, None, None], cards]
            counts.append([held.sum(), (held * np.stack(chances[:-1], axis=1)).sum(), (held * risk).sum()])
            if turn < TURNS - 1:
                moves, count = self._moves[turn], cards.shape[1]
                joint = (reach[:, None] * (chances[-1] if moves.shape[-1] > 1 else 1)).reshape(
                    len(reach), *[1] * count, -1
                )
                for seat, own in enumerate(chances[:-1]):
                    joint = joint * along(own[:, :, None], seat, count)
                reach = np.bincount(moves.ravel(), joint.ravel())
        return np.array(counts).T

    def _ask(self, turn: int) -> list[Array]:
        """Each survivor's chances by card in hand, then the killer's by attack."""
        weights = self._weights(turn)
        held = np.take_along_axis(weights[:, 1:], self._cards[turn], axis=2)
        held /= held.sum(axis=2, keepdims=True)
        return [*held.transpose(1, 0, 2), attack_chances(weights[:, 0], self._setting.rules["killer_cards"][turn])]

    def _weights(self, turn: int) -> Array:
        """[position, seat, card], from the strategies' compiled loops."""
        setting, deal, positions = self._setting, self._deal, self._positions[turn]
        players, characters = setting.players, (deal.killer, *deal.characters)
        start = np.array(head_starts(setting.rules, players))[:, None]
        start[:-1] += int(setting.rules[f"head_start.{players}"] or 0)
        state = new_state()
        state["players"], state["turn"], state["killer_cards"] = players, turn + 1, setting.rules["killer_cards"]
        state["character"][:players], state["starting_score"][:players] = np.array(characters)[:, None], start
        state["preferred"][:players] = [[first_of(each)] for each in deal.actions]
        state["prefers"][:players] = [[as_bits(each)] for each in deal.actions]
        state["hand"][0] = FULL_HAND
        decisions = [KILLER, *[SURVIVOR] * (players - 1)]
        weighers = [self._weighers.of(decision, seat, characters[seat]) for seat, decision in enumerate(decisions)]
        situations = np.resize(positions, (-(-len(positions) // BLOCK), BLOCK, players - 1)).transpose(0, 2, 1)
        bonus, weights = (
            np.array([[each.bonus] for each in deal.survivors]),
            np.zeros((len(situations), players, CARD_COUNT, BLOCK)),
        )
        for block, found in zip(situations, weights, strict=True):
            state["hand"][1:players], state["hits"][1:players] = block & FULL_HAND, (hits := block >> _HITS_SHIFT & 3)
            state["score"][:players] = start + np.vstack(
                [hits.sum(axis=0), turn - hits + (block >> _BONUS_SHIFT) * bonus]
            )
            for seat, weigher in enumerate(weighers):
                assert weigher
                weigher.weigh(state, seat)
                found[seat] = state["weights"][seat]
        return weights.transpose(0, 3, 1, 2).reshape(-1, players, CARD_COUNT)[: len(positions)] + ZERO_WEIGHT
