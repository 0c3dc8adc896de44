"""Exact figures for the three-player card game, by following every deal and every card. No luck is involved."""

import itertools
from collections import Counter
from functools import cache

from tests.reference.escalpo import CARDS, KILLERS, PREFERRED, SURVIVORS, Player, bonus_of, killing_reward, steals
from tests.reference.escalpo import preferred_actions as preferred_of


def attack_chances(weights, count):
    """The chance of each set of cards, drawn one by one."""
    attacks = {frozenset(): 1.0}
    for _ in range(count):
        larger = Counter()
        for attack, chance in attacks.items():
            for card, share in shares({card: weights[card] for card in CARDS if card not in attack}).items():
                larger[attack | {card}] += chance * share
        attacks = larger
    return attacks


def shares(weights):
    total = sum(weights.values())
    return {card: weight / total if total else 1 / len(weights) for card, weight in weights.items()}


def round_outcomes(killer_name, names, survivor, killer, rules):
    """The chance of each (killer's cubes, first survivor's, second survivor's)."""
    the_killer = Player(killer_name, preferred=preferred_of(killer_name, killer_name, rules))
    positions = {((tuple(CARDS), 0, 0),) * 2: 1.0}  # Each survivor's hand, hits and cubes.
    for count in rules.get("killer_cards", [1, 2, 3]):
        after = Counter()
        for position, chance in positions.items():
            seated = [
                Player(name, preferred=preferred_of(name, killer_name, rules), steals=steals(name, rules), hand=hand)
                for name, (hand, _, _) in zip(names, position, strict=True)
            ]
            weights = {card: KILLERS[killer](card, the_killer, seated) for card in CARDS}
            for attack, attack_chance in attack_chances(weights, count).items():
                moves = [_moves(*pair, attack, survivor, rules) for pair in zip(seated, position, strict=True)]
                for (first, one), (second, other) in itertools.product(*moves):
                    after[first, second] += chance * attack_chance * one * other
        positions = after
    outcomes = Counter()
    for ((_, hits, cubes), (_, other_hits, other_cubes)), chance in positions.items():
        outcomes[hits + other_hits + killing_reward((hits == 3) + (other_hits == 3), rules), cubes, other_cubes] += (
            chance
        )
    return outcomes


def _moves(player, situation, attack, survivor, rules):
    hand, hits, cubes = situation
    moves = []
    for card, share in shares({card: SURVIVORS[survivor](card, player) for card in hand}).items():
        left = hand if rules.get("mode") == "basic" else tuple(each for each in hand if each != card)
        banked = 1 + bonus_of(player.name, rules) * (card in player.preferred)
        moves.append(((left, hits + 1, cubes) if card in attack else (left, hits, cubes + banked), share))
    return moves


def exact_figures(cast, survivor, killer, rules):
    """For three characters, in any seats, against strategies that ignore the score."""
    assert set(cast) <= set(PREFERRED)

    @cache
    def outcomes_with(killer_name):
        names = [name for name in cast if name != killer_name]
        found = round_outcomes(killer_name, names, survivor, killer, rules)
        return [(dict(zip([killer_name, *names], cubes, strict=True)), chance) for cubes, chance in found.items()]

    games = {((0, 0),) * 3: 1.0}  # Each character's cubes, and those taken as the killer.
    for killer_name in cast:
        after = Counter()
        for (game, chance), (cubes, share) in itertools.product(games.items(), outcomes_with(killer_name)):
            standing = zip(cast, game, strict=True)
            after[
                tuple(
                    (held + cubes[name], kills + cubes[name] * (name == killer_name))
                    for name, (held, kills) in standing
                )
            ] += chance * share
        games = after
    figures = Counter()
    for game, chance in games.items():
        winners = [name for name, standing in zip(cast, game, strict=True) if standing == max(game)]
        figures.update(dict.fromkeys(winners, chance / len(winners)))
        figures["shared_win"] += chance * (len(winners) > 1)
        figures["killer_cubes"] += chance * sum(kills for _, kills in game) / 3
        figures["survivor_cubes"] += chance * sum(held - kills for held, kills in game) / 6
    return figures
