"""The page while a learned player retrains."""

import dataclasses

from tabletop_balance._api import workbench_jobs as jobs
from tabletop_balance._api.workbench import Workbench
from tabletop_balance.simulate.learning import course
from tabletop_balance.simulate.learning import jobs as trainings
from tests.helpers import write

CUPS = """
    from typing import NamedTuple
    import tabletop_balance as tb

    class View(NamedTuple):
        seat: int

    game = tb.Game("Cups", players=2, settings={"full": 0}, measures={"right": ""})
    cup = game.decision("cup", View, options=2)

    @game.rules
    def play(table, rules):
        first = int(table.choose(cup, 0, View(0)) == rules.full)
        second = int(table.choose(cup, 1, View(1)) == rules.full)
        table.count("right", first + second)
        return table.highest([first, second])
"""


def test_the_printed_games_player_plays_until_it_has_retrained(tmp_path, monkeypatch):
    for module in (course, trainings):
        monkeypatch.setattr(module, "DECISIONS", 150_000)
    bench = Workbench(str(write("cups.py", CUPS).resolve()), tmp_path)
    printed = dataclasses.replace(bench.describe().start, style={"strategy": "learned play"})
    shown = list(jobs.play(bench, dataclasses.replace(printed, values={"full": 1}), printed, {}, lambda *_: None))
    first, last = shown[0], shown[-1]
    assert (bool(first.now.provisional), first.state, bool(last.now.provisional)) == (True, "narrowing", False)
    assert first.changes == ["full was 0, and is now 1"]
    # It still picks the cup that used to be full.
    stale, at_home = (float(side.measures["right"].split()[0]) for side in (first.now, first.before))
    assert stale < 0.5 < 1.5 < at_home
