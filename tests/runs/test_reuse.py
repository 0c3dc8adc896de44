"""A study that is run again takes its games and its report from the cache, unless what they depend on has changed."""

import os
import warnings
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile import program
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.translator.translation import Translation
from tabletop_balance.simulate.game.match import CustomMatch
from tests.helpers import python, stored_bytes, write

RULES = """from pathlib import Path
import tabletop_balance as tb
game = tb.Game("Ladder", players=[2], settings={"top": 4})
game.sheet("cards", "cards.csv", columns=["points"])
deck = game.pile("deck", seen_by="nobody", sheet="cards")
hand = game.pile("hand", per_seat=True, seen_by="owner", sheet="cards")
keep = game.decision("keep", options=hand)
BONUS = int(Path("bonus.txt").read_text())


@keep
def greedy(view, option, rules, lean=2.0):
    return rules.cards.points[option] ** lean


@game.rules
def play(table, rules):
    table.fill(deck)
    table.shuffle(deck)
    table.deal(deck, hand, 2)
    scores = [rules.cards.points[table.choose(keep, seat)] + table.below(rules.top) for seat in range(2)]
    scores[0] += BONUS
    return table.highest(scores)
"""
PLAIN = RULES.replace("    scores[0] += BONUS\n", '    scores[0] += eval("BONUS")\n')
FILES = {"ladder.py": PLAIN, "cards.csv": "name,qty,points\nAnt,3,1\nBee,2,2\nCat,1,5\n", "bonus.txt": "0"}

pytestmark = pytest.mark.filterwarnings("ignore:Ladder is played in plain Python")


@pytest.fixture(autouse=True)
def _reusing(monkeypatch):
    monkeypatch.setenv("BALANCE_CACHE_DIR", str(Path("cache").resolve()))
    monkeypatch.delenv("BALANCE_REUSE")
    for name, text in FILES.items():
        write(name, text)


@pytest.fixture
def played(monkeypatch):
    """The sizes of the chunks that are played."""
    counts, play = [], CustomMatch.play
    monkeypatch.setattr(
        CustomMatch, "play", lambda self, first, count: counts.append(count) or play(self, first, count)
    )
    return counts


@pytest.fixture
def untranslated(monkeypatch):
    """The game is played in plain Python, without the seconds that it takes to find out why."""
    monkeypatch.setattr(program, "translate", lambda *_, **__: Translation("", [Obstacle("", 0, "no", "")], [], []))


def sweep(**more):
    study = {"strategy": "greedy", "games": 40, "threads": 1, "out": "run", "overwrite": True, "report": False}
    tb.sweep("ladder.py", **study | more)
    return stored_bytes("run")


def edit(name, old, new):
    text = Path(name).read_text("utf-8")
    assert old in text
    write(name, text.replace(old, new))


@pytest.mark.parametrize("rules", [RULES, PLAIN], ids=["compiled", "plain"])
def test_a_second_run_gives_the_same_files_and_neither_translates_nor_plays_nor_draws(rules):
    write("ladder.py", rules)
    sweep(report=True)
    code = """
        import sys
        import tabletop_balance as tb
        from tabletop_balance.simulate.compile import program
        from tabletop_balance.simulate.game.match import CustomMatch
        program.translate = CustomMatch.__init__ = None
        tb.sweep("ladder.py", strategy="greedy", games=40, threads=1, out="again")
        print("matplotlib" in sys.modules)
    """
    assert "False" in python(code).splitlines()
    first, again = ({file.name: file.read_bytes() for file in Path(name).rglob("[!.]*.*")} for name in ("run", "again"))
    assert {"report.pdf", "replays.json", "tallies.json"} <= first.keys()
    assert again == first


@pytest.mark.parametrize(
    "change",
    [
        ("ladder.py", "hand, 2)", "hand, 3)"),
        ("ladder.py", '"top": 4', '"top": 9'),
        ("ladder.py", "lean=2.0", "lean=0.0"),
        ("ladder.py", "** lean", "** -lean"),
        ("cards.csv", "Bee,2,2", "Bee,2,7"),
        ("cards.csv", "Bee", "Boa"),
        ("bonus.txt", "0", "2"),
    ],
    ids=lambda change: change[2],
)
def test_after_an_edit_the_results_are_those_of_an_empty_cache(change, untranslated, monkeypatch):
    before = sweep()
    edit(*change)
    after = sweep()
    monkeypatch.setenv("BALANCE_REUSE", "off")
    assert before != after == sweep()


def test_games_are_played_again_only_for_another_seed_or_release_or_a_damaged_cache(played, untranslated, monkeypatch):
    def plays(**more):
        played.clear()
        return sweep(**more), sum(played) >= 40

    first, _ = plays()
    edit("ladder.py", "@game.rules", "# A comment.\n@game.rules")
    assert not plays()[1]
    assert plays(seed=7)[1]
    for entry in Path("cache").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    again, was_played = plays()
    assert was_played
    assert again["win_rates.csv"] == first["win_rates.csv"]
    monkeypatch.setattr(cache, "SOURCE_DIGEST", "the next release")
    assert plays()[1]


def test_a_file_that_is_named_only_in_play_is_read_afresh(untranslated):
    edit("ladder.py", 'eval("BONUS")', 'int(Path(f"bonus{table.players}.txt").read_text())')
    write("bonus2.txt", "0")
    before = sweep()
    write("bonus2.txt", "9")
    assert sweep()["win_rates.csv"] != before["win_rates.csv"]


def test_a_second_run_warns_as_the_first_did_and_of_the_lines_as_they_now_stand():
    def warned():
        with warnings.catch_warnings(record=True, action="always") as said:
            sweep()
        return " ".join(str(each.message) for each in said)

    edit("ladder.py", "** lean", "* 0")
    first = warned()
    assert "the weight 0" in first
    assert "ladder.py, line 22" in first
    assert warned() == first
    edit("ladder.py", "    table.fill", "    # A comment.\n    table.fill")
    assert warned() == first.replace("line 22", "line 23")


def test_the_cache_keeps_to_its_size_and_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(cache, "_MOST_BYTES", 10 * 2**17)
    for number in range(30):
        cache.keep(f"entry {number}", bytes(2**17 - 32))
        for entry in Path("cache").iterdir():
            os.utime(entry, (entry.stat().st_mtime - 60,) * 2)
        assert cache.fetch("entry 0")
    assert [number for number in range(30) if cache.fetch(f"entry {number}")] == [0, *range(21, 30)]
