"""The kernel against the plain rules. On one random stream they play the same games, so they agree to the last cube."""

import itertools
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.reference.chance import KernelChance
from tests.reference.escalpo import CARDS, KILLERS, SURVIVORS, Game, box_of
from tests.settings import setting


def both_ways(players, survivor, killer, rules, first, count):
    table = setting("escalpo", players=players, survivor=survivor, killer=killer, set={"mode": "essential"} | rules)
    chances = (KernelChance(table.key(7), number) for number in range(first, first + count))
    return table.prepare(7).play(first, count), [Game(players, survivor, killer, rules, each) for each in chances]


def ratios_of(game):
    """Each measure's numerator and denominator in one game."""
    players, cubes = len(game.players), [each.cubes for each in game.players]
    kills, survivor_rounds = [each.kills for each in game.players], players * (players - 1)
    starts = sum(each.given for each in game.players)
    second, first = sorted(cubes)[-2:]
    leaders = [
        standing.index(max(standing)) if standing.count(max(standing)) == 1 else None for standing in game.standings
    ]
    sole = [leader for leader in leaders if leader is not None]
    half = (players + 1) // 2 - 1
    halfway = game.standings[half]
    top_killer = kills.index(max(kills))
    ratios = {
        "killer_cubes": (sum(kills), players),
        "survivor_cubes": (sum(cubes) - sum(kills) - starts, survivor_rounds),
        "shared_win": (len(game.winners) > 1, 1),
        "tie_before_tiebreak": (first == second, 1),
        "wipeout_rounds": (game.wipeout_rounds, players),
        "lead_changes": (sum(one != other for one, other in itertools.pairwise(sole)), 1),
        "comeback": (any(halfway[seat] == min(halfway) < max(halfway) for seat in game.winners), 1),
        "runaway": (leaders[half] is not None and len(set(leaders[half:])) == 1, 1),
        "winning_margin": (first - second, 1),
        "cubes_used": (sum(cubes), 1),
        "over_supply": (sum(cubes) > 120, 1),
        "last_killer_win_rate": (60 * (game.players.index(game.killers[-1]) in game.winners) // len(game.winners), 60),
        **{f"hit_rate.{each.name}": (each.times_hit, 3 * (players - 1)) for each in game.players},
    }
    if kills.count(max(kills)) == 1:
        ratios["top_killer_win_rate"] = (60 * (top_killer in game.winners) // len(game.winners), 60)
    escapes = sum(not hit for _, _, hit in game.plays)
    ratios["preferred_cubes"] = (ratios["survivor_cubes"][0] - escapes, survivor_rounds)
    for turn in (1, 2, 3):
        own, other = ([hit for *play, hit in game.plays if play == [turn, kind]] for kind in (True, False))
        ratios[f"preferred_played.turn{turn}"] = (len(own), survivor_rounds)
        ratios[f"preferred_hit_rate.turn{turn}"] = (sum(own), len(own))
        ratios[f"other_hit_rate.turn{turn}"] = (sum(other), len(other))
    return ratios


def assert_same(tallies, games, rules):
    expected = Counter(
        (seat, box_of(rules).index(player.name), len(game.winners) * (seat in game.winners))
        for game in games
        for seat, player in enumerate(game.players)
    )
    assert {place: tallies["outcomes"][place] for place in expected} == expected
    assert tallies["outcomes"].sum() == expected.total()
    ratios = [ratios_of(game) for game in games]
    for name in (name for name in tallies if name.startswith("measure:")):
        pairs = [each.get(name.removeprefix("measure:"), (0, 0)) for each in ratios]
        sums = [sum(column) for column in zip(*((x, y, x * x, x * y, y * y) for x, y in pairs), strict=True)]
        assert tallies[name].tolist() == [len(games), *sums], name


@pytest.mark.parametrize("players", [3, 4, 5, 6])
@pytest.mark.parametrize("mode", ["basic", "intermediate", "essential"])
@pytest.mark.parametrize("killer", ["random", "hunter:lean=3,focus=4", "forgetful:lean=3", "habit:lean=3"])
def test_every_tally_matches(players, mode, killer):
    assert_same(*both_ways(players, "greedy:lean=3", killer, {"mode": mode}, first=5, count=150), {})


@pytest.mark.parametrize("extra", [1, 6])
@pytest.mark.parametrize("players", [3, 6])
@pytest.mark.parametrize("killer", ["hunter:lean=3", "forgetful:lean=3", "habit:lean=3"])
def test_new_characters_match(extra, players, killer):
    kinds = {"Maria": "tent/food", "Rui": "choose", "Ana": "steal", "Lia": "canoe", "Téo": "none", "Bia": "food/tent"}
    names = list(kinds)[:extra]
    rules = {"extra_characters": names, "bonus.Maria": 20} | {f"preferred.{name}": kinds[name] for name in names}
    tallies, games = both_ways(players, "greedy:lean=3", killer, rules, first=0, count=150)
    assert_same(tallies, games, rules)
    assert tallies["cubes"].sum() == 150


def test_game_numbers_may_pass_32_bits():
    assert_same(*both_ways(3, "random", "random", {}, first=2**32 - 70, count=140), {})


actions = st.sampled_from([*CARDS, "steal", "none", "choose", "tent/food", "/".join(CARDS)])
what_ifs = st.fixed_dictionaries(
    {},
    optional={
        "bonus": st.integers(0, 20),
        "bonus.Zeca": st.integers(0, 20),
        "killing": st.sampled_from(["off", "round", "survivor"]),
        "killer_cards": st.lists(st.integers(0, 5), min_size=3, max_size=3),
        "start.1": st.integers(0, 50),
        "start.3": st.integers(0, 3),
        **{f"preferred.{name}": actions for name in ("Zeca", "Tati", "Serena")},
    },
)


@given(st.sampled_from([3, 6]), st.sampled_from(list(SURVIVORS)), st.sampled_from(list(KILLERS)), what_ifs)
def test_any_rules_match_and_conserve_cubes_and_wins(players, survivor, killer, rules):
    tallies, games = both_ways(players, survivor, killer, rules, first=0, count=20)
    assert_same(tallies, games, rules)
    staked = 3 * players * (players - 1) + rules.get("start.1", 0) + rules.get("start.3", 0)
    held = Counter({cubes: count for cubes, count in enumerate(tallies["cubes"]) if count})
    assert held == Counter(staked + game.from_supply for game in games)
    by_winners = tallies["outcomes"].sum(axis=(0, 1))
    assert sum(Fraction(int(count), winners) for winners, count in enumerate(by_winners) if winners) == 20
