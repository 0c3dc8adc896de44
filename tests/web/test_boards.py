"""Boards, lists, words and setups on the page."""

import dataclasses
from pathlib import Path

import tabletop_balance as tb
from tabletop_balance._api import workbench_jobs as jobs
from tests.helpers import write
from tests.web.test_workbench import opened, unheard

RULES = """
    import tabletop_balance as tb

    settings = {"steps": [1, 2], "rule": tb.OneOf("sum", "last"), "price": {"wood": {2: 1}}}
    game = tb.Game("Italy", players=2, settings=settings)
    game.board("map", "map.csv", neighbours="borders", columns=["value"])
    game.grid("field", 3, 3)
    game.setup("home", ["Rome", "Bari"])

    @game.rules
    def play(table, rules):
        return 0 if table.chance(rules.map.distance("Rome", "Pisa") / 4) else 1
"""
MAP = "Region,Value,Borders,Art\nRome,3,Bari,r.png\nBari,1,Pisa,b.png\nPisa,2,,p.png\n"


def test_each_has_a_control_whose_value_is_played(tmp_path):
    write("map.csv", MAP)
    bench, printed = opened(write("italy.py", RULES).resolve(), tmp_path)
    kinds = {each.name: each.kind for each in bench.describe().controls}
    simple = {"steps": "text", "rule": "choice", "price.wood.2": "number", "field": "text", "seating": "choice"}
    assert kinds == simple | {"map": "sheet", "home": "names"}
    assert list(bench.levers()) == ["steps", "rule", "price.*"]
    sheet = bench.sheet(printed, "map")
    rows = [["Rome", "3", "Bari; Pisa", "r.png"], *sheet.rows[1:]]
    values = {"steps": "3/4/5", "rule": "last", "price.wood.2": 7, "field": "4x5", "home": "Bari"}
    draft = dataclasses.replace(printed, values=values, sheets={"map": dataclasses.replace(sheet, rows=rows)})
    rules = bench.setting(bench.study(draft)).rules
    assert [rules[name] for name in values] == [[3, 4, 5], "last", 7, "4x5", ["Bari"]]
    assert rules["map"]["content"][2] == {"name": "Pisa", "value": 2, "borders": ["Rome", "Bari"]}
    assert "Rome,3,Bari; Pisa,r.png" in jobs.export(bench, draft, "sheet:map", 1, unheard).content.decode()


def test_a_run_keeps_its_board_once_the_file_is_gone(tmp_path):
    write("map.csv", MAP)
    changes = {"map.Rome.borders": "Pisa", "steps": [2, 2, 2]}
    results = tb.sweep(write("italy.py", RULES), set=changes, games=100, out="run", report=False)
    Path("map.csv").unlink()
    assert tb.load("run").replay(77) == results.replay(77)
    assert "A chance of 25%" in results.replay(77)
    bench, start = opened(Path("run").resolve(), tmp_path)
    rules = bench.setting(bench.study(start)).rules
    assert (rules["steps"], rules["map"]["content"][0]["borders"]) == ([2, 2, 2], ["Pisa"])
