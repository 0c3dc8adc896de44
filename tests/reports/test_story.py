"""How a game plays, in games whose answers are planted, and in games that have none."""

import itertools
import re

import numpy as np
import pytest

import tabletop_balance as tb
from tests import made_up
from tests.reports.test_ending_sentences import assert_has_no_gaps
from tests.reports.test_sentences import answers

RUNS_AWAY = "Does the leader run away?"
ROUNDS, PLAYERS = 4, 3


def race(**declared):
    """Each round, each seat tosses a coin for a point. The settings add a snowball, a goal, or a score at the end."""
    settings = {"interest": 0, "goal": 0, "rounds": ROUNDS, "counts": 0, "penalties": False, "bonus": 0}
    game = tb.Game("Race", players=[2, 3], settings=settings, measures={"rounds": "Rounds."} | declared)

    @game.rules
    def play(table, rules):
        for _ in range(rules.rounds):
            if rules.counts == 1:
                table.count("rounds")
            for seat in range(table.players):
                table.gain(seat, table.below(2) + table.points[seat] * rules.interest // 2, "coins")
                if 0 < rules.goal <= table.points[seat]:
                    return seat
            if rules.counts == 2:
                table.count("rounds")
        for seat in range(table.players):
            table.gain(seat, rules.bonus, "bonus")
        return table.highest([-each for each in table.points]) if rules.penalties else table.highest()

    return game


@pytest.fixture(scope="module")
def game():
    return race()


def swept(game, players=PLAYERS, games=20_000, **settings):
    results = tb.sweep(game, players=players, games=games, strategy="random", set=settings)
    assert_has_no_gaps(results)
    return results


def exact_race():
    """Over every way that the coins can fall."""
    found = {"lead_changes": [], "comeback": [], "runaway": [], "snowball": []}
    for coins in itertools.product((0, 1), repeat=ROUNDS * PLAYERS):
        scores = np.reshape(coins, (ROUNDS, PLAYERS)).cumsum(axis=0)
        tops = [set(np.flatnonzero(each == each.max())) for each in scores]
        half, sole = scores[ROUNDS // 2 - 1], [each for each in tops if len(each) == 1]
        found["lead_changes"].append(sum(one != other for one, other in itertools.pairwise(sole)))
        found["comeback"].append(half.min() < half.max() and any(half[seat] == half.min() for seat in tops[-1]))
        early = tops[ROUNDS // 2 - 1]
        found["runaway"].append(len(early) == 1 and all(each == early for each in tops[ROUNDS // 2 :]))
    return {name: np.mean(each) if each else 1 / PLAYERS for name, each in found.items()}


EXACT = exact_race()


@pytest.mark.parametrize("settings", [{}, {"counts": 1}, {"counts": 2}, {"penalties": True}, {"bonus": 3}], ids=str)
def test_the_measures_of_the_race_are_exact_however_the_rules_keep_it(game, settings):
    results = swept(game, **settings)
    for row in results.measures[results.measures.measure.isin(EXACT)].itertuples():
        assert row.value == pytest.approx(EXACT[row.measure], abs=row.high - row.low), row.measure
    assert set(results.measures.measure) > set(EXACT)
    assert answers(results)[RUNS_AWAY].answer.startswith("No.")


def test_the_chance_of_a_comeback_from_each_deficit_is_exact(game):
    scores = np.reshape(list(itertools.product((0, 1), repeat=ROUNDS * PLAYERS)), (-1, ROUNDS, PLAYERS)).cumsum(axis=1)
    half, won = scores[:, ROUNDS // 2 - 1], scores[:, -1] == scores[:, -1].max(axis=1, keepdims=True)
    behind, shares = half.max(axis=1, keepdims=True) - half, won / won.sum(axis=1, keepdims=True)
    exact = {deficit: shares[behind == deficit].mean() for deficit in range(3)}
    for settings in ({}, {"penalties": True}):
        found = swept(game, **settings).table("comebacks").set_index("behind_by_up_to").win_rate
        assert dict(found) == pytest.approx(exact, abs=0.01)


def test_it_all_compiles(game):
    (setting,) = swept(game, games=10)._settings
    assert not setting.game.obstacles(setting)


def test_a_snowball_is_called_one(game):
    results = swept(game, interest=1, rounds=10)
    found = answers(results)[RUNS_AWAY]
    assert (found.answer[:4], found.is_on_page_one) == ("Yes.", True)
    assert dict(results._document.parts[0].facts)["What is wrong"] == "An early lead snowballs."


@pytest.mark.parametrize("players", [2, 3])
def test_a_race_of_luck_to_a_goal_is_not(game, players):
    found = answers(swept(game, players, goal=8, rounds=100))[RUNS_AWAY]
    assert (found.answer[:3], found.is_on_page_one) == ("No.", False)


def test_a_designers_own_measure_keeps_its_name():
    results = swept(race(comeback="Never counted."), games=500)
    assert results.measures.set_index("measure").value["comeback"] == 0
    assert "last at halfway" not in answers(results)[RUNS_AWAY].changes


def test_points_are_traced_to_their_sources():
    game = tb.Game("Fair", players=3)
    pick = game.decision("pick", options=2)

    @game.rules
    def play(table, rules):
        for seat in range(3):
            table.choose(pick, seat, among=[0])
            table.gain(
                seat, 6 + 0 * table.choose(pick, seat) * table.choose(pick, seat) * table.choose(pick, seat), "wages"
            )
        table.gain(table.below(3), 2, "the prize")
        return table.highest()

    results = swept(game, games=300)
    assert results.table("sources").to_dict("split")["data"] == [["wages", 6, 6], ["the prize", 2, 0]]
    assert list(results.table("sources")) == ["name", "winners", "others"]
    found = answers(results)
    assert re.match(
        r"“wages” gives 75 in 100 .* is “the prize”: they get 2",
        found["Where do the winners' points come from?"].answer,
    )
    assert re.match(
        r".* about 3\.0 choices a game\. In 25 decisions", found["How many decisions are real choices?"].answer
    )
    assert RUNS_AWAY not in found


def test_characters_who_beat_each_other_are_told_from_a_strong_one():
    game = tb.Game("Ring", players=2, characters=["Rock", "Paper", "Shears"], settings={"ring": 0, "might": 0})

    @game.rules
    def play(table, rules):
        one, other = int(table.character(0)), int(table.character(1))
        first = 1 + rules.ring * ((one - other) % 3 == 1) + rules.might * (one == 0)
        second = 1 + rules.ring * ((other - one) % 3 == 1) + rules.might * (other == 0)
        return 0 if table.chance(first / (first + second)) else 1

    question = "Does any character beat another in particular?"
    ring, strong = swept(game, 2, ring=2), swept(game, 2, might=4)
    found = answers(ring)[question]
    assert re.match(r"Yes\. \w+ beats \w+ in 7[3-7] of 100 .* suggest (49|50|51)\.", found.answer)
    assert set(re.findall(r"(\w+) beats (\w+)", found.reading)) == {
        ("Paper", "Rock"),
        ("Shears", "Paper"),
        ("Rock", "Shears"),
    }
    assert answers(strong)[question].answer.startswith("That is not shown.")
    rock = strong.table("matchups").query("name == 'Rock'")
    assert ((rock.low < 5 / 6) & (rock.high > 5 / 6)).all()


@pytest.mark.parametrize(
    ("gaps", "said", "players"),
    [
        (
            {2: 0.1},
            r"It is fairest with 3 or 4 players\. With 2 players, seat \d wins [46]0 games",
            "2 to 4; fairest with 3 or 4.",
        ),
        (
            {2: 0.1, 3: 0.03, 4: 0.1},
            r"It is fairest with 3 players\. .* Every size shows a flaw\.",
            "2 to 4; fairest with 3.",
        ),
        ({}, "They are alike: none shows a flaw", "2 to 4."),
        (dict.fromkeys((2, 3, 4), 0.05), "They are alike: none is clearly fairer", "2 to 4."),
    ],
)
def test_the_fairest_table_sizes_are_named(gaps, said, players):
    plan = made_up.plan(players=[2, 3, 4], strategy="bold")
    results = made_up.results(plan, lambda setting: {"1": gaps.get(setting.players, 0)})
    assert re.match(said, answers(results)["Which table sizes play best?"].answer)
    assert dict(results._document.parts[0].facts)["Players"] == players
