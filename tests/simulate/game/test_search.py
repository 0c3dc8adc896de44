"""A learned player who looks ahead: what it finds with a blank network, and that it knows no more than its seat."""

import functools
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.game.tape import Reseed
from tabletop_balance.simulate.learning import config
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.strength import rewards
from tabletop_balance.simulate.learning.tables import Visiting, learner, self_play
from tests.helpers import ROOT, write
from tests.settings import setting

HEAD = """
from typing import NamedTuple

import numpy as np

import tabletop_balance as tb


class View(NamedTuple):
    shown: int
    turn: int


game = tb.Game("Trial", players={players}, measures={{"noted": "For the report."}})
game.sheet("cards", "cards.csv", columns=["points"])
deck = game.pile("deck", seen_by="nobody")
drawn = game.pile("drawn", seen_by="all")
pick = game.decision("pick", View, options=3)


@game.rules
def play(table, rules):
"""
GUESS = "return 1 if table.choose(pick, 1, View(shown, 0)) == hidden else 0"
HIDING = {
    "a roll": f"shown, hidden = 0, table.below(3); {GUESS}",
    "a part of a roll": f"roll = table.below(900); shown, hidden = roll // 3, roll % 3; {GUESS}",
    "a choice": f"shown, hidden = 0, table.choose(pick, 0, View(0, 1)); {GUESS}",
    "a list that was shuffled": f"own = np.arange(9) % 3; table.shuffle(own); shown, hidden = own[0], own[8]; {GUESS}",
    "a late and rare roll": "shown = sum([table.choose(pick, 0, View(0, 1)) * 0 + table.below(40) // 39]); "
    f"hidden = table.below(3) if shown else 0; {GUESS}",
}
OPEN = {
    "a roll that is shown": f"shown = hidden = table.below(3); {GUESS}",
    "a roll that is still to come": "return int(table.choose(pick, 1, View(0, 0)) == table.below(3))",
    "a deck that is shuffled": "table.fill(deck); table.shuffle(deck); "
    "return int(table.choose(pick, 1, View(0, 0)) == table.draw(deck, drawn) % 3)",
    "a roll that is only counted": "noted = table.below(3); picked = table.choose(pick, 1, View(0, 0)); "
    'table.count("noted", noted); return picked % 2',
}
NIM = """
from typing import NamedTuple

import tabletop_balance as tb


class View(NamedTuple):
    heaps: tuple


game = tb.Game("Nim", players=2)
take = game.decision("take", View, options=12)


@game.rules
def play(table, rules):
    heaps, seat = [1 + table.below(3) for _ in range(3)], 0
    while True:
        move = table.choose(take, seat, View((heaps[0], heaps[1], heaps[2])), lambda each: each % 4 < heaps[each // 4])
        heaps[move // 4] -= 1 + move % 4
        if sum(heaps) == 0:
            return seat
        seat = 1 - seat
"""
ROWS = """
from typing import NamedTuple

import numpy as np

import tabletop_balance as tb


class View(NamedTuple):
    mine: np.ndarray
    theirs: np.ndarray


game = tb.Game("Three in a ring", players=2)
mark = game.decision("mark", View, options=13)


@game.rules
def play(table, rules):
    marks = np.zeros((2, 13), np.int64)
    for turn in range(13):
        mine = marks[turn % 2]
        mine[table.choose(mark, turn % 2, View(mine, marks[1 - turn % 2]), marks[0] + marks[1] == 0)] = 1
        if any(mine[at] and mine[(at + 1) % 13] and mine[(at + 4) % 13] for at in range(13)):
            return turn % 2
    return table.highest([0, 0])
"""


def blank(file, simulations=300, **study):
    """A table of players whose network knows nothing, and its player."""
    table = self_play(setting(file, strategy="random", **study))
    player = LearnedPlayer.untrained(table.game.arena(table, table.key(0)).shape)
    return self_play(table, player, simulations), player


def trial(folder, rules, players=2):
    write(folder / "cards.csv", "name,points\nAce,1\nTwo,2\nThree,3")
    return blank(write(folder / "trial.py", HEAD.format(players=players) + f"    {rules}\n"))


def shares(table, player, games):
    return rewards(table.game.arena(table, table.key(1)), player, games).mean(axis=0)


@pytest.mark.parametrize("kind", HIDING)
def test_it_does_not_look_ahead_where_the_rules_keep_a_secret(tmp_path, kind):
    table, player = trial(tmp_path, HIDING[kind])
    assert not table.game.may_look_ahead(table, player)
    if kind == "a roll":
        assert shares(table, player, 900)[1] == pytest.approx(1 / 3, abs=0.06)


@pytest.mark.parametrize(
    ("name", "players", "is_safe"), [("mole", 5, False), ("pig_race", 2, True), ("pig_race", 3, False)]
)
def test_of_the_examples_only_one_that_hides_nothing_is_searched(name, players, is_safe):
    """With three, Pig's view has only the leading rival's score."""
    table, player = blank(ROOT / "examples" / f"{name}.py", players=players)
    assert table.game.may_look_ahead(table, player) == is_safe


@pytest.mark.parametrize(("kind", "best"), list(zip(OPEN, (1, 1 / 3, 1 / 3, 1), strict=True)))
def test_it_looks_ahead_where_nothing_is_hidden_and_never_knows_the_luck_to_come(tmp_path, kind, best):
    table, player = trial(tmp_path, OPEN[kind])
    assert table.game.may_look_ahead(table, player)
    assert shares(table, player, 900)[1] == pytest.approx(best, abs=0.06 * (best < 1))


def test_it_weighs_luck_by_its_chances_and_its_own_answers_to_it(tmp_path):
    """The second way pays 1 only to a player who then names the roll. The first pays 0.7 on average."""
    rules = (
        "way = table.choose(pick, 0, View(0, 0)); roll = table.below(3); "
        "got = table.choose(pick, 0, View(roll, 1)) == roll if way == 1 else table.chance(0.7 - 0.3 * way); "
        "return table.highest([int(got)])"
    )
    assert shares(*trial(tmp_path, rules, players=1), 200)[0] > 0.93


@pytest.fixture(scope="module")
def nim(tmp_path_factory):
    return blank(write(tmp_path_factory.mktemp("nim") / "nim.py", NIM), 2000)


def test_it_makes_every_winning_move_in_nim(nim):
    match, moves = nim[0].game.prepare(nim[0], nim[0].key(1)), 0
    for number in range(25):
        sums = []
        match.play_plain(number, lambda _, asked, sums=sums: sums.append(functools.reduce(int.__xor__, asked.view[0])))
        assert all(not (before and after) for before, after in itertools.pairwise(sums))
        moves += sum(map(bool, sums))
    assert moves > 40


def test_it_follows_a_game_whose_luck_was_replaced(tmp_path):
    table, _ = trial(tmp_path, f"table.choose(pick, 0, View(0, 1)); {OPEN['a roll that is shown']}")
    match = table.game.prepare(table, table.key(1))
    for seed in range(12):
        log = match.play_plain(0, lambda log, _, seed=seed: None if log.moves else Reseed(seed))
        assert log.sheet.share(1) == 1


def test_its_games_are_the_same_on_any_number_of_threads(nim):
    table, player = nim
    visited = Visiting(self_play(table, player), learner(table, player, 50), table.key(2))
    assert np.nanmean(rewards(visited, player, 200)) > 0.8
    match = table.game.prepare(self_play(table, player, 20), table.key(1))
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda first: match.play(first, 40), range(0, 240, 40)))
    for first, tallies in zip(range(0, 240, 40), together, strict=True):
        assert all(np.array_equal(each, match.play(first, 40)[name]) for name, each in tallies.items())


@pytest.mark.usefixtures("unsolved")
def test_a_sweep_looks_ahead_where_that_pays_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "DECISIONS", 3000)
    monkeypatch.setattr(budget, "_SEARCH_FOR_A_TABLE", 0)
    monkeypatch.setattr(budget, "_MOST_SIMULATIONS", 200)
    file = write(tmp_path / "ring.py", ROWS)
    results = tb.sweep(file, strategy="learned", seed=81, out=tmp_path / "out", report=False)
    assert results.win_rates.games.max() <= 400
    gains = results.table("challengers").set_index("name").gain
    assert gains["a fresh challenger"] < -0.1
    assert "a challenger that looks further ahead" in gains
    opened = tb.load(tmp_path / "out")
    assert "It tries 200 ways for the game to go on" in opened.report(tmp_path / "report.html").read_text()
    assert opened.replay(50) == results.replay(50)
