"""`balance learn` and `tb.learn`, on a game whose best play is known."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import tabletop_balance as tb
from tests.helpers import write

# A seat wins if it keeps just the numbers from its own bar up, and then names the suit that it was shown.
GAME = """
from typing import NamedTuple
import numpy as np
import tabletop_balance as tb

class Offer(NamedTuple):
    number: int
    weather: int

class Card(NamedTuple):
    suit: int

class Nothing(NamedTuple):
    zero: int

game = tb.Game("Bars", players=[2], characters=["Ada", "Bo"], settings={"bar": 6})
offer = game.decision("offer", Offer, options=["pass", "keep"])
name = game.decision("name", Card, options=["cups", "coins", "swords", "none"])
guess = game.decision("guess", Nothing, options=2)

@game.rules
def play(table, rules):
    points = np.zeros(2)
    for seat in range(2):
        number, suit = table.roll(8), table.roll(3) - 1
        points[seat] += table.choose(offer, seat, Offer(number, table.roll(5))) == (number >= rules.bar)
        points[seat] += table.choose(name, seat, Card(suit)) == suit
        points[seat] += table.choose(guess, seat, Nothing(0)) == table.roll(2) - 1
    return table.highest(points)
"""
QUICK = "--effort 0.04 --games 4000 --seed 1"


@pytest.fixture
def game():
    return write("bars.py", GAME)


def test_the_command_tells_the_known_best_play_and_its_folder_opens_as_a_player(game, balance):
    said = balance(f"learn {game} {QUICK} --out run").said
    assert 'It picks "keep" once number reaches about 6. It looks most at number, and hardly at weather.' in said
    assert 'goes by suit: "cups" at 0, "coins" at 1 and "swords" at 2. It hardly ever picks "none".' in said
    assert "Its view never changes, which may be too little to play from." in said
    # With two sure points against a half and a quarter, and a toss of a coin each: 7 of 8.
    assert int(re.search(r"a trained one wins (\d+) games", said)[1]) == pytest.approx(87.5, abs=5)
    assert Path("run/report.pdf").is_file()
    player = tb.load("run")
    assert {"learning_curve", "ladder", "challengers", "choices", "win_rates"} <= set(player.tables)
    assert " ".join(player.summary().split()) in said
    assert player.chances("offer", (8, 1))[1] > 0.9
    assert "Seat 1" in balance("replay run 1").said
    assert balance("learn --resume run").said == said
    assert len(player.figures) == len(list(Path("run/figures").iterdir()))


def test_the_player_gives_chances_and_plays_as_a_strategy(game):
    scope = {}
    exec(compile(GAME, str(Path(game).resolve()), "exec"), scope)
    player = tb.learn(game, players=2, seed=1, set={"bar": 3}, effort=0.04, games=400)
    assert not Path("results").exists()
    view = scope["Offer"](number=4, weather=2)
    chances = player.chances(scope["offer"], view, seat=1, character="Bo")
    assert chances[1] > 0.9
    assert np.array_equal(chances, player.chances("offer", view, None, 1, 1))
    assert player.chances("name", [0], allowed=[False, True, True, False])[[0, 3]].tolist() == [0, 0]
    copy = pickle.loads(pickle.dumps(player))
    mixed = tb.sweep(game, strategy="random", set={"bar": 3, "strategy@1": copy}, games=4000).win_rates
    assert mixed.query("name == '1'").win_rate.item() == pytest.approx(7 / 8, abs=0.03)
    assert set(tb.sweep(game, strategy=player, games=40).win_rates.strategy) == {player.name}
    with pytest.raises(tb.BalanceError, match="Bo"):
        player.chances("offer", view, character="Bob")


PICK = """
import tabletop_balance as tb

game = tb.Game("Pick", players=2)
game.sheet("cards", "pick.csv", columns=["points"])
row = game.pile("row", seen_by="all")
take = game.decision("take", options=row, may_pass=True)

@game.rules
def play(table, rules):
    table.fill(row)
    first = rules.cards.points[table.choose(take, 0)]
    return table.highest([first, rules.cards.points[table.choose(take, 1)]])
"""


def test_cards_are_told_by_name():
    write("pick.csv", "name,points\nPebble,1\nCrown,9\nRing,3\n")
    player = tb.learn(write("pick.py", PICK), effort=0.01, games=400)
    assert 'it picks "Crown" most' in " ".join(player.summary().split())
    assert player.table("choices").option.unique().tolist() == ["pass", "Pebble", "Crown", "Ring"]


@pytest.mark.parametrize(
    ("flags", "fix"),
    [
        ("", "name the game"),
        ("voodoo --players 3,4", "give one value of players"),
        ("voodoo --set strategy@1=planner", "takes no strategy"),
        ("voodoo --effort 0", "effort"),
    ],
)
def test_what_cannot_be_learned_is_refused(flags, fix, refused):
    assert fix in refused(f"learn {flags}")
