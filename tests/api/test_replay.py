"""Playthroughs, so that a change to the rules shows as a readable diff."""

import contextlib
import itertools
import shlex
import shutil
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.results import manifest
from tests.helpers import COIN, EXAMPLES, FIXTURES, USUAL, write, write_deck

PLAYTHROUGHS = {
    "escalpo-essential": ("escalpo", USUAL | {"set": {"killing": "round", "cast": "Zeca/Bocão/Tati"}}, 3),
    "escalpo-basic": ("escalpo", {"players": 4, "mode": "basic", "survivor": "random", "killer": "random"}, 1),
    "voodoo-planner": ("voodoo", {"players": 3, "strategy": "planner"}, 1),
    "voodoo-chaser": ("voodoo", {"players": 2, "strategy": "chaser", "set": {"break_chance": 0.3, "goal": 7}}, 1),
    "duel": (EXAMPLES / "duel.py", {"strategy": "finisher"}, 1),
    "mole": (EXAMPLES / "mole.py", {"players": 6, "strategy": "wary"}, 1),
    "rumour": (EXAMPLES / "rumour.py", {"players": 4, "strategy": "sleuth"}, 1),
}
WITH_SECRETS = ("voodoo-chaser", "duel", "mole", "rumour")


@pytest.mark.parametrize("name", PLAYTHROUGHS)
def test_playthrough(name, request):
    game, study, number = PLAYTHROUGHS[name]
    results, stored = tb.sweep(game, **study, games=10, experiments=False), FIXTURES / "playthroughs" / f"{name}.txt"
    told = "\n".join(results.replay(number, seat=seat) + "\n" for seat in (None, 2)[: 1 + (name in WITH_SECRETS)])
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
    assert "Round 3" in balance("replay run 4").out
    write("my.py", f"{code} * 2")
    assert "has changed since this run" in refused("replay run 4")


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
    balance("sweep game.py --games 5 --no-learned --no-report --out run")
    write("cards.csv", "0 0 1")
    assert "and cards.csv has changed since" in refused("replay run 4")
    assert "cards.csv has changed" in refused("sweep game.py --games 5 --no-learned --no-report --out run --resume")
    write("cards.csv", "0 1 1")
    write("game.py", READER.replace("return ", "return 1 - "))
    assert "and game.py has changed since" in refused("replay run 4")


def test_the_first_games_outlive_the_games_file(balance, refused):
    game = Path(shutil.copy(EXAMPLES / "duel.py", "duel.py"))
    balance("sweep duel.py --strategy finisher --strategy random --games 5 --no-report --out run")
    fresh = tb.sweep("duel.py", strategy="random", games=5)
    game.unlink()
    tb.load("run").save("copy")
    for folder, number in itertools.product(("run", "copy"), (1, 2, 3)):
        assert balance(f"replay {folder} {number} --where strategy=random").out.strip() == fresh.replay(number)
        side = balance(f"replay {folder} {number} --where strategy=random --seat 2").out.strip()
        assert side == fresh.replay(number, seat=2) != fresh.replay(number, seat=1)
    for seat in ("0", "3", "Ogre"):
        assert f'seat: "{seat}" is not a whole number from 1 to 2' in refused(f"replay run --seat {seat}")
    assert "keeps only games 1 to 3, and there is no file" in refused("replay run 4")


def test_a_later_release_tells_the_kept_games_and_how_to_repeat_the_rest(balance, refused, monkeypatch):
    write("project/coin.py", COIN)
    with contextlib.chdir("project"):
        balance("sweep coin.py --set edge=0.9 --games 50 --no-report --out ../run")
    told = balance("replay run 3").out
    later = manifest.versions() | {"tabletop-balance": "99"}
    monkeypatch.setattr(manifest, "versions", lambda: later)
    assert balance("replay run 3").out == told
    command = refused("replay run 4").partition("To repeat the run: ")[2]
    assert shlex.split(command)[:6] == ["cd", str(Path("project").resolve()), "&&", "balance", "sweep", "coin.py"]


def test_a_game_from_a_notebook_keeps_its_first_games():
    game = tb.Game("Toss", players=2)

    @game.rules
    def play(table, rules):
        table.say("The die shows {}.", table.roll(1000))
        return table.below(2)

    results = tb.sweep(game, games=2, learned=False)
    stored = tb.load(results.save("run"))
    assert [stored.replay(1), stored.replay(2)] == [results.replay(1), results.replay(2)]
    assert stored.replay(1).splitlines()[2] != stored.replay(2).splitlines()[2]
