"""Teams, co-operation, solo play, scores, tags and split measures, against recounts and exact answers."""

import collections
import functools
import json
from pathlib import Path

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate import tallies as names
from tabletop_balance.simulate.histogram import Histogram
from tests.helpers import EXAMPLES, write

GAMES = 600
KINDS = [f"kind {number}" for number in range(70)]
NAMES = ("Ann", "Bob", "Cy", "Di")


def match_of(game, players, strategy="random", **rules):
    builder = SettingBuilder(index.find(game, Path()), Path())
    return builder.make(players, {"strategy": strategy}, rules)[0].prepare(1)


def in_chunks(match, *edges):
    chunks = [match.play(first, end - first) for first, end in edges]
    return functools.reduce(names.add, chunks, {})


def counted(tally, column=0):
    histogram = Histogram.of(tally)
    return {value: count for value, count in zip(histogram.values, histogram.counts[:, column], strict=True) if count}


@pytest.fixture(scope="module")
def factions():
    game = tb.Game(
        "Factions",
        players=3,
        characters=NAMES,
        teams=["Red", "Blue", "Lone"],
        settings={"rare": 0.01, "kinds": 2},
        measures={"hits": "", "gold": "", "bought": ""},
        split={"hits": "character", "gold": "seat", "bought": ["Axe", "Bow"]},
    )

    @game.rules
    def play(table, rules):
        for seat in range(table.players):
            table.join(seat, "Red")
            table.join(seat, table.below(3))
            table.count("hits", table.character(seat) + 1, seat=seat)
            table.count("gold", seat / 7, seat)
            table.count("bought", item=table.chance(0.25) * 1)
            table.score(seat, table.roll(6) / 4 - 1)
            table.tag(seat, KINDS[table.below(rules.kinds)])
            if table.chance(rules.rare):
                table.tag(seat, "lucky")
        return table.unfinished() if table.chance(0.1) else table.team_wins(table.below(3))

    return game


def test_teams_tags_and_scores_are_what_a_plain_recount_finds(factions):
    match = match_of(factions, 3)
    found, logs = match.play(0, GAMES), [match.play_plain(number) for number in range(GAMES)]
    expected = {
        name: np.zeros_like(counts) for name, counts in found.items() if name.startswith(("team", "tag", "out"))
    }
    scores = collections.defaultdict(list)
    for log in (log for log in logs if "unfinished" not in log.replay().told()[-1]):
        winner = next(
            team for team, name in enumerate(("Red", "Blue", "Lone")) if f"Team {name} wins" in log.replay().told()[-1]
        )
        sheet = log.sheet
        sizes = np.bincount(sheet.teams, minlength=3)
        expected[names.TEAM_WINS][sum(1 << team for team in set(sheet.teams)), winner] += 1
        expected[names.TEAM_SIZES][winner] += np.outer(sizes, sizes)
        for seat, team in enumerate(sheet.teams):
            expected[names.OUTCOMES][seat, sheet.dealt[seat], int(team == winner)] += 1
            expected[names.TEAM_OUTCOMES][seat, sheet.dealt[seat], team, winner] += 1
            for row in (seat, 3 + sheet.dealt[seat]):
                expected[names.TEAM_COMPANY][row, team, winner] += sizes
                scores[row].append(sheet.scores[seat])
        for tag, mask in zip(map(match._texts.tags.get, sheet.tags), sheet.tagged, strict=True):
            teams = [team for seat, team in enumerate(sheet.teams) if mask >> seat & 1]
            x, y = teams.count(winner) * names.SHARE_STEPS, len(teams) * names.SHARE_STEPS
            expected[names.TAG + tag] += [1, x, y, x * x, x * y, y * y]
            expected[names.TAG_TEAMS + tag] += np.bincount(teams, minlength=3)
    assert {"tag:lucky", "tag:kind 0", "tag:kind 1"} < expected.keys()
    assert {name: found[name].tolist() for name in expected} == {name: each.tolist() for name, each in expected.items()}
    for row in range(7):
        steps = [round(score * 1000) for score in scores[row]]
        assert counted(found[names.SCORES], row) == collections.Counter(scores[row])
        assert found[names.SCORE_SUMS][row].tolist() == [len(steps), sum(steps), sum(each**2 for each in steps)]
    assert names.MARGINS not in found
    story = "\n".join(match.replay(0).told())
    assert all(words in story for words in ("joins team", "ends with a score of"))


def test_split_measures_have_their_exact_values(factions):
    found = match_of(factions, 3).play(0, 40_000)
    means = {
        name.removeprefix(names.MEASURE): np.divide(*names.measure_sums(found, name.removeprefix(names.MEASURE))[1:3])
        for name in found
        if name.startswith(names.MEASURE)
    }
    assert [means[f"hits.{name}"] for name in NAMES] == [1, 2, 3, 4]
    assert [means[f"gold.{seat}"] for seat in (1, 2, 3)] == pytest.approx([0, 1 / 7, 2 / 7], abs=1e-9)
    assert (means["bought"], means["bought.Bow"]) == (3, pytest.approx(0.75, abs=0.015))
    assert "shared_win" not in means


def test_too_many_tags_are_refused_at_their_line(factions):
    with pytest.raises(tb.BalanceError, match=r"test_endings.py, line \d+: .* is one tag too many"):
        match_of(factions, 3, kinds=70).play(0, 5000)


@pytest.fixture(scope="module")
def darts():
    game = tb.Game("Darts", players=[1, 2, 3], settings={"sides": 6, "scale": 1.0}, measures={"turns": ""})

    @game.rules
    def play(table, rules):
        scores = np.array([(table.roll(rules.sides) - 3) * rules.scale for _ in range(table.players)])
        table.count("turns", table.roll(rules.sides))
        if table.chance(0.001):
            table.tag(0, "rare")
        table.tag(table.players - 1, "last")
        return table.highest(scores)

    return game


def test_margins_lengths_and_shared_wins_of_two_dice(darts):
    found, games = match_of(darts, 2).play(0, 360_000), 360_000
    for tally, exact in (
        (names.MARGINS, {0: 6 / 36} | {gap: (6 - gap) / 18 for gap in range(1, 6)}),
        (names.LENGTHS, dict.fromkeys(range(1, 7), 1 / 6)),
        (names.SCORES, dict.fromkeys(range(-2, 4), 1 / 6)),
    ):
        assert {value: count / games for value, count in counted(found[tally]).items()} == pytest.approx(
            exact, abs=3e-3
        )
    _, wins, seats, *_ = found["tag:last"]
    lost, won, shared = found[names.OUTCOMES][1, 0]
    assert wins / seats == pytest.approx((won + shared / 2) / (lost + won + shared), abs=1e-12)


def test_fine_scores_keep_few_bins_and_the_same_bytes_in_any_chunks(darts):
    match = match_of(darts, 3, sides=1_000_000, scale=-0.137)
    whole = in_chunks(match, (0, 9000))
    assert 25 < len(counted(whole[names.SCORES])) <= 250
    assert sum(counted(whole[names.SCORES]).values()) == sum(counted(whole[names.LENGTHS]).values()) == 9000
    assert "tag:rare" in whole
    for edges in ([(0, 1), (1, 70), (70, 9000)], [(8990, 9000), (100, 8990), (0, 100)]):
        assert json.dumps(names.to_json(in_chunks(match, *edges))) == json.dumps(names.to_json(whole))
    steps = [round(match.play_plain(number).sheet.scores[0] * 1000) for number in range(50)]
    assert match.play(0, 50)[names.SCORE_SUMS][0].tolist() == [50, sum(steps), sum(each**2 for each in steps)]


def test_alone_a_game_of_rivals_is_played_for_a_score(darts):
    match = match_of(darts, 1)
    _, total, games, *_ = names.measure_sums(match.play(0, 100_000), "score")
    assert total / games == pytest.approx(0.5, abs=0.022)
    assert match.replay(0).told()[-1] == f"The game ends with a score of {match.play_plain(0).sheet.scores[0]:g}."


def test_shut_the_box_with_best_play():
    """The figure is from dynamic programming."""
    match, games = match_of(str(EXAMPLES / "shut_the_box.py"), 1, "perfect"), 1_000_000
    found = match.play(0, games)
    lost, won = found[names.OUTCOMES][0, 0]
    assert won / games == pytest.approx(0.0714316, abs=4 * (0.0714 * 0.9286 / games) ** 0.5)
    assert (lost + won, counted(found[names.SCORES])[45]) == (games, won)
    assert {match.replay(number).told()[-1] for number in range(60)} == {"The player wins.", "The player loses."}


@pytest.mark.parametrize(
    ("kind", "body", "line", "expected"),
    [
        ("players=2", ["end = table.all_win()", "return end"], 5, "or add cooperative=(0.4, 0.6)"),
        ("players=2", ["table.join(0, 0)", "return 0"], 5, "List them with Game(..., teams="),
        ("players=1", ["return 0"], 5, "ended with no score"),
        ("players=1", ["return table.highest(3)"], 5, "write [score]"),
        ("players=2, cooperative=(0, 1)", ["return 0"], 5, "Return table.all_win()"),
        ("players=2, cooperative=(0, 1)", ["return table.highest([1, 2])"], 5, "ends a game of rivals"),
        ("players=2, cooperative=(0, 1)", ["return table.all_win() if table.chance(0.9999) else 1"], 5, "cannot end"),
        ("players=2, teams=['A', 'B']", ["return table.all_lose()"], 5, "Return table.team_wins(team)"),
        ("players=2, teams=['A', 'B']", ["table.join(0, 2)"], 5, "numbered from 0 (A) to 1 (B)"),
        ("players=2, teams=['Ash', 'Elm']", ["table.join(0, 'Ahs')"], 5, 'Did you mean "Ash"?'),
        (
            "players=2, teams=['A', 'B']",
            ["table.join(0, 0)", "if table.chance(0.9999):", "    table.join(1, 1)", "return table.team_wins(0)"],
            8,
            "seat 1, counted from 0, is on no team",
        ),
        ("players=2, measures=['a'], split={'a': 'seat'}", ["table.count('a')"], 5, 'table.count("a", seat=...)'),
        ("players=2, measures=['a'], split={'a': ['x']}", ["table.count('a', item=1)"], 5, "there is no item 1"),
        ("players=2, measures=['a']", ["table.count('a', seat=0)"], 5, "a is not split"),
        ("players=2", ["table.tag('crown', 0)"], 5, "a seat and a few words"),
        ("players=2", ["table.score(0, 1e10)"], 5, "a score must be a number within"),
        ("players=2, cooperative=True", ["return 0"], 2, "such as cooperative=(0.4, 0.6)"),
        ("players=2, cooperative=(40, 60)", ["return 0"], 2, "from 0 to 1"),
        ("players=2, cooperative=(0, 1), teams=['A', 'B']", ["return 0"], 2, "not both"),
        ("players=2, teams=['A', 'a']", ["return 0"], 2, "different names"),
        ("players=2, teams={'A': 0.5, 'B': 0.2}", ["return 0"], 2, "add up to 1"),
        ("players=2, measures=['turns'], split={'trns': 'seat'}", ["return 0"], 2, 'Did you mean "turns"?'),
        ("players=2, measures=['a'], split={'a': 'character'}", ["return 0"], 2, "the game has none"),
        ("players=[2, 3], settings={'goal': {2: 5}}", ["return 0"], 2, "has none for 3"),
        ("players=2, settings={'goal': tb.Ranged(5, 6, 9)}", ["return 0"], 2, "outside its range of 6 to 9"),
    ],
)
def test_a_mistake_is_explained_at_its_line(kind, body, line, expected):
    head = [
        "import tabletop_balance as tb",
        f"game = tb.Game('Mine', {kind})",
        "@game.rules",
        "def play(table, rules):",
    ]
    write("mine.py", "\n".join([*head, *(f"    {each}" for each in body)]))
    with pytest.raises(tb.BalanceError) as refusal:
        match_of("mine.py", 1 if kind == "players=1" else 2).play(0, 100_000)
    assert f"mine.py, line {line}:" in str(refusal.value)
    assert expected in str(refusal.value)


def test_scores_that_are_no_plain_numbers_still_decide_and_only_numbers_are_kept():
    game = tb.Game("Odd", players=2, settings={"way": 0})

    @game.rules
    def play(table, rules):
        if rules.way == 0:
            return table.highest([(1, 2), (1, 3)])
        if rules.way == 1:
            return table.highest(np.array([False, True]))
        if rules.way == 2:
            return table.highest((-np.inf, 4.0))
        table.score(0, 9)
        table.score(1, 2)
        return table.highest((-9, -2))

    found = [match_of(game, 2, way=way).play(0, 10) for way in range(4)]
    assert [each[names.OUTCOMES][1, 0, 1] for each in found] == [10] * 4
    assert [names.SCORES in each for each in found] == [True, False, True, True]
    assert counted(found[0][names.SCORES], 1) == {1: 10}
    assert [counted(found[2][names.SCORES], seat) for seat in (0, 1)] == [{}, {4: 10}]
    assert names.MARGINS not in found[2]
    assert (counted(found[3][names.SCORES], 1), counted(found[3][names.MARGINS])) == ({2: 10}, {7: 10})
    assert counted(found[0][names.LENGTHS]) == {0: 10}
