"""The built-in games, written again as examples on the designer's interface, must play as the fast kernels do."""

import csv
import functools
import math
import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import tabletop_balance as tb
from tabletop_balance._catalog import index
from tests.helpers import EXAMPLES, ROOT, measure, win_rate

VOODOO = EXAMPLES / "my_voodoo.py"
GAMES = 20_000
sweep = functools.partial(tb.sweep, seed=3, experiments=False)


def error_of(row):
    return (row.high - row.low) / 3.92


def gaps(example, kernel, measures):
    """In standard errors. `measures` gives the kernel's name for each, and how many of its units make a game."""
    found = {}
    rates = kernel.win_rates[kernel.win_rates.by.isin(["seat", "character"])]
    for fast in rates.itertuples():
        row = win_rate(example, fast.name)
        found[fast.name] = (row.win_rate - fast.win_rate) / math.hypot(row.std_error, fast.std_error)
    for name, (kernel_name, units) in measures.items():
        row, fast = measure(example, name), measure(kernel, kernel_name)
        found[name] = (row.value - units * fast.value) / math.hypot(error_of(row), units * error_of(fast))
    return found


def beyond_luck(found):
    return {name: round(gap, 1) for name, gap in found.items() if not abs(gap) <= 4}


def voodoo_gaps(players, changes, kernel_changes, games=GAMES, least_casts=0):
    example = sweep(VOODOO, players=players, strategy="chaser", set=changes, games=games)
    kernel = sweep("voodoo", players=players, strategy="chaser", set=kernel_changes, games=10 * games)
    assert measure(example, "casts").value >= least_casts
    turns = measure(kernel, "turns").value
    measures = {name: (name, 1) for name in ("turns", "broken_curses")}
    found = gaps(example, kernel, measures | {name: (name, turns) for name in ("rerolls", "casts")})
    assert len(found) == players + 4
    return found


@pytest.mark.parametrize("players", [3, 5])
def test_the_dice_game_agrees_with_its_kernel(players):
    assert beyond_luck(voodoo_gaps(players, {}, {})) == {}


def test_the_dice_game_agrees_when_the_deck_runs_out():
    changes = {"goal": 30, "dice": 6, "break_chance": 0.1, "free_rerolls": 1, "reroll_cost": 2}
    assert beyond_luck(voodoo_gaps(4, changes, changes, games=4000, least_casts=37)) == {}


def test_a_wrong_rule_in_the_dice_game_would_show():
    """Permanent curses are a small rule: each costs a die in one turn of twenty."""
    assert beyond_luck(voodoo_gaps(3, {"permanent_every": 20}, {}))


def test_the_example_has_the_stand_in_decks():
    def rows(path):
        return list(csv.DictReader(path.read_text("utf-8").splitlines()))

    stand_in = ROOT / "simulate" / "games" / "voodoo" / "stand_in"
    for deck in ("artifacts.csv", "permanent.csv"):
        assert rows(EXAMPLES / f"voodoo_{deck}") == rows(stand_in / deck)
    for card, original in zip(rows(EXAMPLES / "voodoo_curses.csv"), rows(stand_in / "curses.csv"), strict=True):
        cost = original.pop("ingredients").replace("any", "stars").split()
        assert {column: text for column, text in card.items() if text} == original | {
            face: str(cost.count(face)) for face in cost
        }


@pytest.mark.parametrize(("game", "sheets"), [("voodoo", 3)])
def test_init_finds_them_by_the_built_in_name(balance, game, sheets):
    balance(f"init new --game Mine --like {game}")
    assert len(list(Path("new").glob("*.csv"))) == sheets
    copy, model = (index.find(file, Path()).game for file in ("new/Mine.py", EXAMPLES / f"my_{game}.py"))
    assert copy.code_hash == model.code_hash


def test_the_edit_in_the_manual_makes_a_curse_take_a_die():
    """In plain Python, which spares a compile."""
    diff = re.search(r"```diff\n(.*?)```", (ROOT / "docs" / "voodoo.md").read_text("utf-8"), re.DOTALL)[1].splitlines()
    before, after = ("\n".join(line[1:] for line in diff if line[0] != other) for other in "+-")
    text, edited = VOODOO.read_text("utf-8"), {"__file__": str(VOODOO), "__name__": "edited"}
    assert text.count(before) == 1
    exec(compile(text.replace(before, after), "edited", "exec"), edited)
    rules = SimpleNamespace(dice=5, curses={"Wooden Arm": 21})
    on_table = {(21, edited["lying"][0]), (21, edited["lying"][1]), (7, edited["lying"][2])}
    table = SimpleNamespace(size=lambda _pile: 0, copies=lambda card, pile: int((card, pile) in on_table))
    dice = [
        [edited["dice_for_turn"](table, rules, SimpleNamespace(target=target), seat) for seat in range(3)]
        for target in ([1, 0, 0], [0, 0, 1])
    ]
    assert dice == [[4, 5, 5], [5, 5, 5]]
