"""Playthroughs, so that a change to the rules shows as a readable diff."""

import shutil
from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.helpers import EXAMPLES, FIXTURES, USUAL, write, write_deck

PLAYTHROUGHS = {
    "escalpo-essential": ("escalpo", USUAL | {"set": {"killing": "round", "cast": "Zeca/Bocão/Tati"}}, 3),
    "escalpo-basic": ("escalpo", {"players": 4, "mode": "basic", "survivor": "random", "killer": "random"}, 1),
    "voodoo-planner": ("voodoo", {"players": 3, "strategy": "planner"}, 1),
    "voodoo-chaser": ("voodoo", {"players": 2, "strategy": "chaser", "set": {"break_chance": 0.3, "goal": 7}}, 1),
    "duel": (EXAMPLES / "duel.py", {"strategy": "finisher"}, 1),
}


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_playthrough(name, request):
    game, study, number = PLAYTHROUGHS[name]
    told, stored = tb.sweep(game, **study, games=10).replay(number) + "\n", FIXTURES / "playthroughs" / f"{name}.txt"
    if request.config.getoption("rewrite_playthroughs"):
        stored.write_text(told, "utf-8")
    assert told == stored.read_text("utf-8")


def test_a_stored_run_keeps_its_deck_and_settings_can_be_chosen(balance, refused):
    write_deck("deck.csv", "Lost Voice,skull bat,4,12")
    balance("sweep voodoo --players 2,3 --strategy chaser --set curses=deck.csv --games 5 --no-report --out run")
    Path("deck.csv").unlink()
    told = balance("replay run 5 --where players=3").out
    assert "Seat 3 draws the curse Lost Voice" in told
    assert "from 1 to 5" in refused("replay run 6")
    assert "It can be 2 or 3" in refused("replay run --where players=4")


def test_a_changed_plugin_is_not_passed_off_as_the_same_game(balance, refused):
    code = "from tabletop_balance import escalpo\n@escalpo.killer\ndef mine(view, card):\n    return 1 + card"
    write("my.py", code)
    balance("sweep --players 3 --mode basic --killer my.py:mine --games 5 --no-report --out run")
    write("my.py", f"# A comment changes nothing.\n{code}")
    assert "Round 3" in balance("replay run").out
    write("my.py", f"{code} * 2")
    assert "has changed since this run" in refused("replay run")


READER = """
    from pathlib import Path
    import tabletop_balance as tb

    CARDS = [int(word) for word in Path("cards.csv").read_text().split()]
    game = tb.Game("Reader", players=2)

    @game.rules
    def play(table, rules):
        return CARDS[table.below(len(CARDS))]
"""


def test_the_file_that_changed_is_the_one_named(balance, refused):
    write("game.py", READER)
    write("cards.csv", "0 1 1")
    balance("sweep game.py --games 5 --no-report --out run")
    write("cards.csv", "0 0 1")
    assert refused("replay run").startswith("Error: cards.csv has changed since")
    assert "cards.csv has changed" in refused("sweep game.py --games 5 --no-report --out run --resume")
    write("cards.csv", "0 1 1")
    write("game.py", READER.replace("return ", "return 1 - "))
    assert refused("replay run").startswith("Error: game.py has changed since")


@pytest.fixture
def uncorrected():
    """Runs that the first release made, each touched by a fault."""
    shutil.copytree(FIXTURES / "uncorrected", ".", dirs_exist_ok=True)


@pytest.mark.usefixtures("uncorrected")
def test_a_run_that_a_correction_touched_says_why_its_replay_differs(balance):
    told = balance("replay forgetful --where preferred.Zeca=tent").said
    assert "wins differ today. The run was made before this correction: forgetful killers overlook only" in told
    assert "correction" not in balance("replay forgetful --where preferred.Zeca=steal").said
    assert "a parameter reaches only its own strategy" in balance("replay planner").said
    assert "deck.csv reads differently today" in balance("replay planner").said


@pytest.mark.usefixtures("uncorrected")
def test_a_run_whose_code_is_refused_today_opens_and_says_why(balance, refused):
    assert len(tb.load("shuffled").win_rates) == 2
    assert "chance outside the rules is refused" in refused("replay shuffled")
    told = balance("replay helped").said
    assert "wins." in told
    assert "correction" not in told


@pytest.mark.usefixtures("uncorrected")
def test_an_old_run_keeps_no_claim_of_symmetry_from_a_replaced_strategy():
    assert '"character"' in Path("layered/run.json").read_text("utf-8").partition("symmetries")[2]
    assert tb.load("layered")._run.results[0].setting.symmetries == []
