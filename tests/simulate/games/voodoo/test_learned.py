"""A learned player at Vudù: the odds that it is shown, and what it is rewarded with."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.games.voodoo import habits, pieces
from tabletop_balance.simulate.games.voodoo.dice import counts_of, packed, rerolls_of
from tabletop_balance.simulate.games.voodoo.learned import glossary, shape
from tabletop_balance.simulate.learning import strength, tables, training
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.watching import watch
from tests.reference.turns import Turn, ending_value
from tests.reference.voodoo import curses_of
from tests.settings import setting

KEY = (1, 2, 3)
ODD_RULES = [
    {"reroll": "none", "artifacts": "none"},
    {"dice": 8, "reroll_cost": 3, "free_rerolls": 1, "equal_turns": "on"},
    {"dice": 2, "no_reroll": "random", "max_turns": 150, "break_chance": 1},
]


def table(players=4, **rules):
    return tables.self_play(setting("voodoo", players=players, strategy="planner", set=rules))


@pytest.mark.parametrize("rules", [{}, {"reroll_cost": 2, "free_rerolls": 2}, {"reroll": "free", "dice": 4}], ids=str)
def test_the_gain_from_a_reroll_is_exact(rules):
    seated, luck = table(**rules), random.Random(1)
    match, deck = seated.game.prepare(seated, KEY), curses_of(seated.rules)
    rule, dice, worth = rerolls_of(seated.rules), seated.rules["dice"], 0.25
    mean_points = np.mean([curse.points for curse in deck])
    for held in (1, 2, 4):
        kinds = luck.sample(range(len(deck)), held)
        sets = [each for size in range(3) for each in itertools.combinations([deck[kind] for kind in kinds], size)]

        def stop(roll, sets=sets):
            return max(ending_value(each, Counter(roll), 999, worth * mean_points) for each in sets)

        turn = Turn(stop, rule.cost if rule.cost < dice else None)
        for _ in range(10):
            roll, (real, _) = tuple(sorted(luck.choices(range(6), k=dice))), match.new_table(0)
            state, after = pieces.State(4), dice - rule.next_reroll()[0]
            state.dice = packed(map(roll.count, range(6)))
            for kind in kinds:
                real.add(kind + 1, pieces.hand[0])
            advice = habits.Balancing(worth).advise(real, match.inputs.rules, state, after)
            best = turn.best(roll, rule.free)[0]
            assert stop(roll) + max(advice.outlook[0].gain, 0) == pytest.approx(best)
            if advice.promising:
                kept = tuple(face for face, count in enumerate(counts_of(advice.keep)) for _ in range(count))
                assert turn.keeping(kept, after, max(0, rule.free - 1)) == pytest.approx(best)


def test_it_makes_every_decision():
    seated = table()
    arena = seated.game.arena(seated, KEY)
    rollout = Rollout(arena.shape)
    rollout.play(arena, Memory(LearnedPlayer.untrained(arena.shape)), 0, 100)
    picked = [set(rollout.views(number)[0]["option"].tolist()) for number in range(len(arena.shape.decisions))]
    assert picked == [{0, 1, 2, 3}, {0, 1}, {0, 1, 2}, {0, 1, 2}, {0, 1, 2, 3}, {0, 1}]


@pytest.mark.parametrize("rules", ODD_RULES, ids=str)
@pytest.mark.parametrize("players", [2, 6])
def test_any_rules_can_be_learned_and_played_in_any_chunks(players, rules):
    learners = table(players, **rules)
    player = training.train(learners.game.arena(learners, KEY), 1, 3000).player
    played = learners.game.prepare(tables.self_play(learners, player), KEY)
    whole = played.play(0, 60)
    assert tallies.to_json(whole) == tallies.to_json(tallies.add(played.play(0, 7), played.play(7, 53)))
    rewards = strength.rewards(learners.game.arena(learners, KEY), player, 60)
    assert rewards.sum(axis=0) == pytest.approx(whole[tallies.OUTCOMES][:, 0, 1:] @ (1 / np.arange(1, players + 1)))
    assert played.play_plain(50).sheet.winners == (rewards[50] > 0) @ 2 ** np.arange(players)


def test_it_is_said_to_roll_again_as_often_as_the_game_counts():
    novice = LearnedPlayer.untrained(shape(4))
    seated = tables.self_play(table(max_turns=20), novice)
    games, seen = watch(seated, [novice], 1)
    counted, roll = seated.game.prepare(seated, KEY).play(0, 2000), seen[1]
    said = (roll.taken == roll.glossary.moves.index("roll again")).sum() / games
    assert said == pytest.approx(counted["measure:rerolls"][1] / 2000, rel=0.05)


@pytest.mark.parametrize(
    ("decision", "view", "moves"),
    [
        (
            "victim",
            {"victim 1: my penalties": 2, "victim 1: rivals' penalties": 1, "victim 2: rivals' penalties": 1},
            ["add to its own curses", "add to others' curses", "curse someone uncursed"],
        ),
        (
            "victim",
            {"robbing": 1, "victim 1: needs": 2, "victim 2: needs": 2, "victim 3: needs": 5},
            ["rob the richest", "rob the richest", "rob another"],
        ),
        (
            "cast",
            {"casting 1: points": 3, "casting 2: points": 3, "casting 3: points": 1},
            ["nothing", "the most points", "the most points", "fewer points"],
        ),
        ("use", {"advised": 1}, ["keep it when due", "use it when due"]),
        ("use", {}, ["keep it until due", "use it early"]),
    ],
)
def test_options_are_told_by_what_they_do(decision, view, moves):
    made = shape(4).decisions[shape(4).number_of(decision)]
    words = glossary(made)
    told = words.move_of({name: np.array([view.get(name, 0)]) for name, _ in made.fields})
    assert [words.moves[each] for each in told[0, : len(moves)]] == moves
