"""`balance init --like voodoo` gives a game that plays as the built-in one, and whose rules can change."""

import math
import re
from pathlib import Path

import pytest

import tabletop_balance as tb
from tests.helpers import ROOT, measure
from tests.settings import setting


@pytest.mark.parametrize(("name", "file"), [("Hex", "Hex.py"), ("7 Hexes", "7_Hexes.py")])
def test_the_copy_needs_only_public_names(balance, name, file):
    assert f"balance sweep {file} --players 4 --strategy chaser" in balance(f"init --game '{name}' --like voodoo").said
    assert len(list(Path().glob("*.csv"))) == 3
    imports = {
        line for each in Path().glob("*.py") for line in re.findall(".*tabletop_balance.*", each.read_text("utf-8"))
    }
    assert imports == {"import tabletop_balance as tb"}
    assert setting(file, players=4, strategy="planner+leveller").game.name == name


def test_the_copy_plays_as_the_built_in_game_but_for_the_edit_in_the_manual(balance):
    balance("init --game Hex --like voodoo")
    diff = re.search(r"```diff\n(.*?)```", (ROOT / "docs" / "voodoo.md").read_text("utf-8"), re.DOTALL)[1].splitlines()
    before, after = ("\n".join(line[1:] for line in diff if line[0] != other) for other in "+-")
    text = Path("Hex.py").read_text("utf-8")
    assert text.count(before) == 1
    Path("Hex.py").write_text(text.replace(before, after), "utf-8")
    study = {"players": 3, "strategy": "planner", "games": 30_000, "experiments": False}
    changes = {"equal_turns": True, "start.2": 2, "free_rerolls": 1, "break_chance": 0}
    turns = [
        measure(tb.sweep(game, **study, set=changes | cells), "turns")
        for game, cells in [("voodoo", {}), ("Hex.py", {}), ("Hex.py", {"curses.Wooden Arm.stars": 9})]
    ]
    Path("dear.csv").write_text(
        re.sub("(?m)^(Wooden Arm(?:,[^,]*){6}),", r"\1,9", Path("voodoo_curses.csv").read_text()).replace(
            "stars", "any"
        )
    )
    turns.append(measure(tb.sweep("voodoo", **study, set=changes | {"curses": "dear.csv"}), "turns"))
    error = math.sqrt(2) * (turns[0].high - turns[0].low) / 3.92
    assert turns[1].value > turns[0].value + 4 * error
    # Where nobody can cast Wooden Arm, the edit changes nothing.
    assert turns[2].value == pytest.approx(turns[3].value, abs=4 * error)


@pytest.mark.long
def test_a_copys_strategy_may_pick_its_dice_and_still_compiles(balance):
    balance("init --game Hex --like voodoo")
    table = setting("Hex.py", players=3, strategy="random")
    assert not table.obstacles
    assert "rerolls the rest" in "\n".join(table.prepare(1).replay(0).told(None))
