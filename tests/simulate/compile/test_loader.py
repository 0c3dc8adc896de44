"""What a designer's file means: its constants, its helpers, its names and its arguments."""

import itertools
import os
import runpy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance import escalpo, voodoo
from tabletop_balance._catalog import index as _catalog
from tabletop_balance.strategies.roster import Roster
from tests.helpers import assert_measure, assert_rate, measure, win_rate, write

HEAD = "import random, time, numpy as np, tabletop_balance as tb\nDECK = [0, 1, 2]; NAMES = ['a', 'b', 'c']\n"
RULES = "\ngame = tb.Game('Top', players=2)\n@game.rules\ndef play(table, rules):\n    return DECK[0] % 2\n"


@pytest.mark.parametrize(
    ("top", "line", "cure"),
    [
        ("random.shuffle(DECK)", 3, "table.shuffle"),
        ("from random import shuffle as mix\nmix(DECK)", 4, "table.shuffle"),
        ("DECK = np.random.permutation(3)", 3, "table.shuffle"),
        ("rng = np.random.default_rng()\nrng.shuffle(DECK)", 3, "table.shuffle"),
        ("random.seed(time.time())\nrandom.shuffle(DECK)", 4, "table.shuffle"),
        ("n = int(time.time())\nDECK = [n, n + 1]", 3, "table.shuffle"),
        ("for i in range(3):\n    if random.random() < 0.5:\n        DECK[i] = 9", 4, "table.shuffle"),
        ("def make():\n    d = [0, 1]\n    random.shuffle(d)\n    return d\nDECK = make()", 5, "table.shuffle"),
        ("def mix():\n    random.shuffle(DECK)\nmix()", 4, "table.shuffle"),
        ("def mix(cards):\n    random.shuffle(cards)\nmix(DECK)", 4, "table.shuffle"),
        ("from cards import DECK", 3, "table.shuffle"),
        ("import cards\nDECK = cards.DECK[:2]", 3, "table.shuffle"),
        ("DECK = [NAMES.index(name) for name in set(NAMES)]", 3, "sorted"),
        ("COSTS = {name: 1 for name in set(NAMES)}\nDECK = [NAMES.index(each) for each in COSTS]", 3, "sorted"),
        ("ORDER = list({'a', 'b'})\nDECK = [ORDER.index('a')]", 3, "sorted"),
    ],
)
def test_chance_at_the_top_of_a_file_is_refused(refused, top, line, cure):
    write("cards.py", "import random\nDECK = [0, 1]\nrandom.shuffle(DECK)")
    write("game.py", HEAD + top + RULES)
    message = refused("sweep game.py")
    assert f"{'cards' if 'import cards' in top or 'from cards' in top else 'game'}.py, line {line}: DECK" in message
    assert cure in message


@pytest.mark.parametrize(
    "top",
    [
        "random.seed(4)\nrandom.shuffle(DECK)",
        "np.random.default_rng(4).shuffle(DECK)",
        "started = time.time()\nrandom.shuffle(NAMES)\nprint(random.choice(DECK), time.time() - started)",
        "if __name__ == '__main__':\n    random.shuffle(DECK)",
        "def demonstrate():\n    random.shuffle(DECK)",
        "DECK = [NAMES.index(name) for name in sorted(set(NAMES))] + list(set(DECK))",
        "ORDER = list(set(NAMES))\nORDER.sort()\nDECK = [ORDER.index('a'), sum(len(n) for n in set(NAMES))]",
    ],
)
def test_what_is_repeatable_or_unused_is_accepted(top):
    write("game.py", HEAD + top + RULES)
    assert len({_catalog.find("game.py", Path()).game.code_hash for _ in range(3)}) == 1


def test_chance_at_the_top_of_a_script_is_warned_of():
    game = runpy.run_path(str(write("game.py", HEAD + "random.shuffle(DECK)" + RULES).resolve()))["game"]
    with pytest.warns(tb.BalanceWarning, match="line 3: DECK.*table.shuffle"):
        _catalog.find(game, Path())


@pytest.mark.filterwarnings("ignore:Mixed is played in plain Python")
def test_edited_helpers_run_and_whole_numbers_stay_whole():
    write(
        "game.py",
        """
        import tabletop_balance as tb
        from helper import Costs, more, value

        CARD, CARDS, WEIGHTS = [6, 0.25], [(0, 1.5), (1, 2)], [1, 0.5]
        game = tb.Game("Mixed", players=2, measures=["helped", "die", "weight"])

        @game.rules
        def play(table, rules):
            table.count("helped", value(0) + more(0) + Costs.of(0))
            table.count("die", table.roll(CARD[0]) * CARD[1])
            place, worth = CARDS[table.below(2)]
            table.count("weight", WEIGHTS[place] * worth)
            return place
        """,
    )
    helper = """
        import functools, numba

        @numba.vectorize
        def value(x):
            return x + {}

        more = functools.partial(lambda y, x: x + y, 10)

        class Costs:
            @staticmethod
            def of(x):
                return x + 100
    """
    for number in (1, 2):
        os.utime(write("helper.py", helper.format(number)), (1, 1))
        results = tb.sweep("game.py", games=4000)
        assert measure(results, "helped").value == 110 + number
    assert_measure(measure(results, "die"), 3.5 / 4)
    assert_measure(measure(results, "weight"), (1.5 + 1) / 2)


TRICKS = """
    from typing import NamedTuple
    import numpy as np
    import tabletop_balance as tb

    class View(NamedTuple):
        seat: int

    game = tb.Game("Tricks", players=np.int64(2), settings={"first": np.int32(0)}, measures={"bids": None, "leads": ""})
    bid, lead = game.decision("bid", View, options=np.int64(2)), game.decision("lead", View, options=2)

    @game.rules
    def play(table, rules):
        table.count("bids", table.choose(bid, 0, View(0)))
        table.count("leads", table.choose(lead, 1, View(1)))
        return rules.first

    @bid
    def smart(view, option, lean=np.sqrt(9)):
        return lean if option else 1

    @lead
    def smart(view, option, lean=np.int64(4)):
        return lean if option else 1
"""


def test_functions_of_one_name_are_one_player_and_one_seat_takes_a_parameter():
    write("game.py", TRICKS)
    for spec, bids, leads in [("smart", 3 / 4, 4 / 5), ("game.py:smart:lean=9", 0.9, 0.9)]:
        results = tb.sweep("game.py", strategy=spec, games=20_000)
        assert_measure(measure(results, "bids"), bids)
        assert_measure(measure(results, "leads"), leads)
    measures = tb.sweep("game.py", strategy="smart", vary={"strategy@1.lean": "1..2"}, games=20_000).measures
    rows = {(row["strategy@1.lean"], row.measure): row for _, row in measures.iterrows()}
    for lean in (1, 2):
        assert_measure(rows[lean, "bids"], lean / (lean + 1))
        assert_measure(rows[lean, "leads"], 4 / 5)


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("@bid\ndef smart(view, option):\n    return option", "line 24: smart already makes this decision"),
        ("@bid\ndef random(view, option):\n    return option", 'line 24: "random" is the built-in player'),
        ("@bid(base=3)\ndef other(view, option):\n    return option", "line 24: base must be"),
        ("@bid(table=[1])\ndef other(view, option, table):\n    return option", "line 24: table must be"),
        ("@bid\ndef other(view, option, n=10**400):\n    return option", "line 24: a strategy takes"),
        ("@bid\ndef other(*view, option):\n    return option", "line 24: a strategy takes"),
    ],
)
def test_a_strategy_that_would_be_lost_or_cannot_run_is_refused(refused, more, expected):
    write("game.py", write("game.py", TRICKS).read_text("utf-8") + more)
    assert expected in refused("sweep game.py")


def roster(game):
    entry = _catalog.find(game, Path())
    return Roster(entry.game, entry.library, entry.typical, Path())


def test_strategy_files_share_the_games_classes_and_leave_the_game_alone():
    head = "import enum\nGem = enum.Enum('Gem', 'JADE ONYX')\nORDER = [1, 0]\n"
    write("game.py", head + write("game.py", TRICKS).read_text("utf-8").replace("rules.first", "ORDER[0] or Gem"))
    mine = "from game import ORDER, Gem, bid\nORDER.sort()\n@bid\ndef mine(view, option):\n    return option, Gem, {}"
    write("first.py", mine.format(1))
    write("second.py", mine.format(2))
    entry = _catalog.find("game.py", Path())
    found, scope = Roster(entry.game, entry.library, entry.typical, Path()), entry.game.play.function.__globals__
    for number, file in enumerate(("first.py", "second.py"), 1):
        snapshot = found.player("strategy", f"{file}:mine").policies["bid"].snapshot
        assert snapshot.function(None, 0) == (0, scope["Gem"], number)
        assert snapshot.inputs.keys() == {"game.py", file}
    assert scope["ORDER"] == [1, 0]
    assert found.player("strategy", "game.py:smart").policies["bid"].snapshot.function.__globals__ is scope


def test_namesakes_join_across_files_and_roles():
    head = "from tabletop_balance import escalpo, voodoo\n"
    write("first.py", head + "@voodoo.aim\ndef smart(view, curse):\n    return curse.points")
    write("my.py", head + "from first import smart\n@voodoo.victim\ndef smart(view, seat):\n    return seat")
    policies = roster("voodoo").player("strategy", "my.py:smart").policies
    assert {name for name, each in policies.items() if each.snapshot.function.__name__ == "smart"} == {"aim", "victim"}
    sly = "@escalpo.{}\ndef sly(view, card):\n    return {}\n"
    write("my.py", head + sly.format("survivor", "card") + sly.format("killer", "9 - card"))
    for role, weight in [("survivor", 2), ("killer", 7)]:
        assert roster("escalpo").player(role, "my.py:sly").policies[role].snapshot.function(None, 2) == weight


def test_a_strategy_that_never_reads_its_option_is_warned_of():
    with pytest.warns(tb.BalanceWarning, match="never reads `card`.*must weigh"):
        roster("escalpo").player("killer", escalpo.killer(lambda view, card: view.preferred))
    for reading in (lambda view, _card: 1, lambda view, card: sum(card == each for each in view.preferences)):
        roster("escalpo").player("killer", escalpo.killer(reading))


@pytest.mark.parametrize("cards", [0, 6])
def test_a_parameter_reaches_only_its_own_strategy(cards):
    @voodoo.draw(base="planner")
    def b(view, deck, cards=6, worth=50.0):
        return deck == (voodoo.CURSE if view.curses < 2 else voodoo.ARTIFACT)

    player = roster("voodoo").player("strategy", b.using(cards=cards))
    assert (player.parameters, player.policies["draw"].parameters["cards"]) == ({"worth": 0.5, "cards": 2}, cards)


def test_a_plugin_that_copies_the_planners_draw_plays_as_the_planner():
    body = "return deck == (1 if view.curses < 2 and view.curse_deck else 2 if view.artifact_deck else 0)"
    write("my.py", f"from tabletop_balance import voodoo\n@voodoo.draw\ndef b(view, deck, cards=6):\n    {body}")
    planner, layered = (
        tb.sweep("voodoo", players=3, strategy=spec, games=4000) for spec in ("planner", "planner+my.py:b")
    )
    first, second = measure(planner, "turns"), measure(layered, "turns")
    assert abs(first.value - second.value) < 1.5 * (first.high - first.low)


def test_one_characters_parameter_can_be_set(refused):
    study = {"players": 3, "mode": "essential", "survivor": "greedy", "killer": "hunter", "games": 100_000}
    spelled_out = tb.sweep("escalpo", **study, set={"survivor@Tati": "greedy:lean=9"})
    short = tb.sweep("escalpo", **study, set={"survivor@tati.lean": 9})
    assert win_rate(short, "Tati").win_rate == win_rate(spelled_out, "Tati").win_rate
    assert_rate(win_rate(short, 1), 1 / 3)
    assert 'Did you mean "lean"?' in refused("sweep escalpo --vary survivor@1.leen=1..3")
    assert "names a seat that no table" in refused("sweep escalpo --players 3 --vary survivor@5.lean=1..3")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("players", each) for each in (None, "two", 2.5, True, [], [[2]], itertools.count(2), np.array([0]))),
        *(("settings", each) for each in (["a"], "a", 3, {1: 1}, {"a": 10**30}, {"a": np.nan}, {"a": None})),
        *(("measures", each) for each in (3, {1: "a"}, {"a": 3}, [["a"]])),
        *(("characters", each) for each in ("Knight", 2, [["a"], ["b"]], {"a", "b"}, ["a", "a"])),
    ],
)
def test_a_wrong_argument_of_a_game(name, value):
    with pytest.raises(tb.BalanceError, match=rf"test_loader.py, line \d+: .*{name[:-1]}"):
        tb.Game("Wrong", **{"players": 2, name: value})


class View(NamedTuple):
    score: int


@pytest.mark.parametrize(
    ("name", "view", "options"),
    [(None, View, 2), ("a", View(1), 2), ("a", dict, 2), *(("a", View, each) for each in (None, "ab", 2.5, 10**12))],
)
def test_a_wrong_argument_of_a_decision(name, view, options):
    with pytest.raises(tb.BalanceError, match=r"test_loader.py, line \d+: "):
        tb.Game("Wrong", players=2).decision(name, view, options=options)


def test_the_obvious_readings():
    game = tb.Game("Plain", players=np.arange(2, 4), measures="turns", settings={"on": np.True_, "x": np.float32(0.5)})
    game.rules(lambda table, rules: 0)
    built = _catalog.find(game, Path()).game
    assert repr((built.table_sizes, built.measures[0].name)) == "((2, 3), 'turns')"
    assert repr([each.default for each in built.options]) == "[True, 0.5]"
