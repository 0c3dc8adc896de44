"""`balance check`."""

import re

import pytest

from tabletop_balance._api import checking
from tabletop_balance.simulate.compile import program
from tabletop_balance.simulate.game import checkup
from tests.helpers import write

RACE = """
    import tabletop_balance as tb

    game = tb.Game("Race", players=[2, 3], settings={"goal": 8, "hard": False}, measures={"turns": ""})
    move = game.decision("move", options=["walk", "run", "fly"])

    @move
    def hasty(view, option):
        return option == "run"

    def stride(table, option):
        return 2 if option == "walk" else table.roll(4)

    @game.rules
    def play(table, rules):
        places = [0] * table.players
        for turn in range(100):
            seat = turn % table.players
            places[seat] += stride(table, table.choose(move, seat, allowed=[True, True, turn < 0]))
            if places[seat] > 50:
                places[seat] = 0
            if places[seat] >= rules.goal:
                return seat
        return table.unfinished()
"""


@pytest.fixture(autouse=True)
def few_games(monkeypatch):
    monkeypatch.setattr(checkup, "_MOST_GAMES", 20)


def edited(*changes):
    text = RACE
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    write("race.py", text)


def lines_under(heading, text):
    section = next(each for each in text.split("\n\n") if heading in each.partition("\n")[0])
    return [int(line) for line in re.findall(r"^  \S+, line (\d+)", section, re.MULTILINE)]


def test_a_sound_game_passes_with_what_never_came_up_and_is_translated_once(balance, monkeypatch):
    calls, translate = [], program.translate
    monkeypatch.setattr(program, "translate", lambda *given, **more: calls.append(1) or translate(*given, **more))
    edited()
    said = balance("check race.py").out
    assert len(calls) == 1
    assert 'move: "fly"\n' in said
    assert lines_under("Never ran", said) == [20]
    assert said.endswith("and it compiles. Next: balance sweep race.py\n")


def test_mistakes_of_every_kind_are_listed_at_once_the_commonest_first(balance):
    edited(
        ('option == "run"', 'option == "run" or view.speed'),  # In each of its games.
        ("turn % table.players", "turn % table.players if turn != 2 or not rules.hard else 1 // 0"),
        ("2 if option", "table.rol(2) if option == 'fly' else 2 if option"),
        ("places[seat] = 0", "places[seat] = START"),
        ("return table.unfinished()", "return table.count('trns')"),
        ("[0] * table.players", "[0] * table.players; print(places)"),
    )
    said = balance("check race.py", code=1).out
    found = lines_under("mistakes", said)
    assert (found[:2], sorted(found[2:])) == ([8, 17], [11, 20, 23])
    assert lines_under("obstacle", said) == [15]
    for words in ("hard=on", 'Did you mean "roll"?', '"START" is not defined', 'Did you mean "turns"?', "table.say"):
        assert words in said


def test_loading_goes_on_after_a_mistake_and_passes_over_its_sequels(balance):
    edited(('["walk", "run", "fly"]', "0"), ("as tb\n", "as tb\n    import nowhere"), ("rules.goal", "gaol"))
    assert lines_under("mistakes", balance("check race.py", code=1).out) == [2, 4, 21]
    edited(("    move =", "    game.sheet('two words', 'cards.csv')\n    game.pile('deck', seen_by='all')\n    move ="))
    assert lines_under("1 mistake", balance("check race.py", code=1).out) == [4]
    edited(("range(100)", "range(100"))
    assert lines_under("1 mistake", balance("check race.py", code=1).out) == [16]


def test_an_obstacle_is_no_mistake_and_a_file_of_strategies_finds_its_game(balance):
    edited()
    write(
        "my.py",
        "import random\nfrom race import move\n@move\ndef mine(view, option):\n    return random.random() + option",
    )
    for files in ("my.py", "race.py my.py"):
        said = balance(f"check {files}").out
        assert "1 obstacle to compiling:\n  my.py, line 5" in said
        assert "plain Python" in said


def test_a_game_that_never_ends_is_named_once(balance, monkeypatch):
    monkeypatch.setattr(checking, "_PATIENCE", 20_000)
    edited(("for turn in range(100):", "while not (turn := 0):"), ("rules.goal", "99"))
    assert "1 mistake:\n  race.py, line 16: this loop never ends" in balance("check race.py", code=1).out


def test_a_strategy_for_a_built_in_game(balance):
    write("my.py", "from tabletop_balance import escalpo\n@escalpo.killer\ndef mine(view, card):\n    return -card - 1")
    assert "my.py, line 4: mine gave the negative weight" in balance("check my.py", code=1).out


def test_what_cannot_be_checked(balance, refused):
    assert "no file nowhere.py" in refused("check nowhere.py")
    assert "neither a game nor a strategy" in balance(f"check {write('empty.py', '')}", code=1).out
