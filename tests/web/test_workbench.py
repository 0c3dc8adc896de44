"""The layer under the page, without a browser."""

import dataclasses
import io
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from scipy.stats import binomtest

import tabletop_balance as tb
from tabletop_balance._api import workbench_jobs as jobs
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_cards import value
from tabletop_balance._api.workbench_figures import ChangeError, Table, play
from tabletop_balance._api.workbench_records import CardSheet
from tests.helpers import COIN, FIXTURES, ROOT, pdf_pages, read_csv, write
from tests.web.shop import RULES, SHEET, write_shop


def unheard(*_):
    pass


def opened(source, tmp_path):
    (tmp_path / "scratch").mkdir(exist_ok=True)
    bench = Workbench(str(source), tmp_path / "scratch")
    return bench, bench.describe().start


@pytest.fixture
def coin(tmp_path):
    return opened(write("coin.py", COIN).resolve(), tmp_path)


def test_all_looks_at_both_tables_share_one_risk(coin):
    bench, printed = coin
    steps = list(play(bench, dataclasses.replace(printed, values={"edge": 0.53}), printed, unheard))
    intervals = len(Table.of(bench, printed).looks) * 2 * 2
    for side in (step.now for step in steps):
        row = side.groups[0].rows[0]
        exact = binomtest(round(row.value * side.games / 100), side.games).proportion_ci(1 - 0.05 / intervals)
        assert (row.low, row.high) == pytest.approx((100 * exact.low, 100 * exact.high), abs=1e-3)
        assert side.games in Table.of(bench, printed).looks
    assert list(dict.fromkeys(step.now.groups[0].rows[0].verdict for step in steps)) == ["undecided", "overpowered"]
    assert [step.state for step in steps] == ["narrowing"] * (len(steps) - 1) + ["settled"]
    assert (steps[0].moved, steps[-1].moved) == ([[False, False]], [[True, True]])


def test_a_rate_on_the_edge_of_fair_stops_undecided(coin):
    bench, printed = coin
    edge = dataclasses.replace(printed, values={"edge": 0.51})
    *_, last = play(bench, edge, edge, unheard)
    assert (last.state, last.now.games, last.before) == ("exhausted", 3_000_000, None)
    assert last.now.needs_games
    *_, last = play(bench, edge, edge, unheard, more=True)
    assert (last.now.games > 3_000_000, last.now.needs_games) == (True, False)


def test_a_download_tells_the_change_and_gives_the_verdict_on_screen(coin):
    """At these games, an interval for one look would already call the edge unfair."""
    bench, printed = coin
    draft = dataclasses.replace(printed, values={"edge": 0.55})
    for shown in play(bench, draft, printed, unheard):
        beside = printed, shown.before.games
        files = zipfile.ZipFile(io.BytesIO(jobs.export(bench, draft, "csv", shown.now.games, unheard, beside).content))
        rates, changes = (read_csv(io.BytesIO(files.read(name))) for name in ("win_rates.csv", "changes.csv"))
        (row, _), (was, _) = shown.now.groups[0].rows, shown.before.groups[0].rows
        assert (rates.verdict[0], changes.old_verdict[0]) == (row.verdict, was.verdict)
        assert [100 * rates.low[0], 100 * changes.old[0]] == pytest.approx([row.low, was.value], abs=1e-3)
    first, *_ = pdf_pages(io.BytesIO(jobs.export(bench, draft, "pdf", shown.now.games, unheard, beside).content))
    assert first.index("Edge was 0.5, and is now 0.55.") < first.index("Does going first win?")
    assert f"from {was.value:.1f} to {row.value:.1f} wins in 100" in first
    assert "tested no change" not in first


def test_a_change_that_stops_the_game_is_told_from_a_mistake_in_its_file(tmp_path):
    bench, printed = opened(write_shop(), tmp_path)
    sheet = bench.sheet(printed, "cards")
    lacking = dataclasses.replace(sheet, rows=sheet.rows[::2], origins=[0, 2])
    for change in ({"sheets": {"cards": lacking}}, {"values": {"extra": 7}}):
        with pytest.raises(ChangeError):
            next(play(bench, dataclasses.replace(printed, **change), printed, unheard))
    with pytest.raises(ChangeError) as caught:
        next(play(bench, with_cell(bench, printed, 1, "cost", "many"), printed, unheard))
    message, at_fault = bench.with_own_files(str(caught.value))
    assert ("shop.csv, row 3" in message, at_fault) == (True, "cards")

    write("shop.py", RULES.replace('"Castle"', '"Palace"'))
    bench, _ = opened(Path("shop.py").resolve(), tmp_path)
    with pytest.raises(tb.BalanceError) as caught:
        next(play(bench, dataclasses.replace(printed, values={"extra": 1}), printed, unheard))
    assert not isinstance(caught.value, ChangeError)


def test_downloads_hold_the_figures_on_screen(coin):
    bench, printed = coin
    shown = next(play(bench, printed, printed, unheard)).now
    files = {what: jobs.export(bench, printed, what, shown.games, unheard).content for what in ("csv", "pdf", "html")}
    rates = read_csv(io.BytesIO(zipfile.ZipFile(io.BytesIO(files["csv"])).read("win_rates.csv")))
    assert list(100 * rates.win_rate) == pytest.approx([row.value for row in shown.groups[0].rows])
    assert "Does going first win?" in pdf_pages(io.BytesIO(files["pdf"]))[0]
    assert b"Does going first win?" in files["html"]
    with pytest.raises(tb.BalanceError, match="from 1 to"):
        jobs.export(bench, printed, "csv", 10**12, unheard)


@pytest.mark.parametrize("game", ["escalpo", "voodoo"])
def test_every_setting_has_a_control_whose_ends_are_allowed(game, tmp_path):
    bench, _ = opened(game, tmp_path)
    controls = bench.describe().controls
    assert [control.name for control in controls] == [
        each.name for each in bench.game.options if each.name != "extra_characters"
    ]
    assert {control.name for control in controls if control.kind == "text"} <= {"permanent_at"}
    for control in controls:
        for end in control.slider[:2] if control.kind == "number" else control.choices:
            bench.builder.read(control.name, end)


@pytest.mark.parametrize(
    "change",
    [
        {"values": {"curses": "mine.csv"}},
        {"values": {"CURSES": "mine.csv"}},
        {"values": {"strategy@1": "mine.py:sly"}},
        {"style": {"strategy": "mine.py:sly"}},
        {"sheets": {"../mine": CardSheet(["name"], [["Itch"]])}},
    ],
)
def test_a_draft_can_name_no_file(change, tmp_path):
    bench, printed = opened("voodoo", tmp_path)
    with pytest.raises(tb.BalanceError, match="offers no"):
        bench.study(dataclasses.replace(printed, **change))


def test_a_change_with_no_effect_at_this_table_is_left_out(tmp_path):
    bench, printed = opened("escalpo", tmp_path)
    values = {"mode": "basic", "killing": "round", "start.6": 2, "start.1": 1}
    study = bench.study(dataclasses.replace(printed, values=values))
    assert (study.set, study.axes["mode"]) == ({"start.1": 1}, ["basic"])


@pytest.mark.parametrize("source", ["dice.toml", "dice"])
def test_a_study_or_a_run_opens_with_its_own_table_and_sheets(source, tmp_path, monkeypatch):
    folder = FIXTURES / "format-1"
    monkeypatch.chdir(folder)
    bench, start = opened(folder / source, tmp_path)
    study, stored = bench.study(start), tb.load(folder / "dice")._run.manifest
    assert (start.players, start.values, study.margin) == (2, {"max_turns": 30}, 2.5)
    assert bench.setting(study).identity["rules"]["curses"] == stored.settings[0].rules["curses"]["content"]
    assert {Path(file).name for file in bench.describe().files} >= {"curses.csv", "players.py"}


MINE = (
    "Number,Title note,Points,Name,Ingredients\n1,a,9,Itch,skull bat\n2,b,1,Ache,skull bat crow\n3,c,9,Itch,skull bat\n"
)


def test_a_sheet_keeps_the_designers_columns_and_order(tmp_path):
    bench, printed = opened("voodoo", tmp_path)
    with pytest.warns(tb.BalanceWarning, match='mine.csv: the column "Number" was not read'):
        sheet = bench.read_sheet("curses", "mine.csv", MINE.encode())
    draft = dataclasses.replace(printed, players=2, sheets={"curses": sheet})
    assert jobs.export(bench, draft, "sheet:curses", 1, unheard).content.decode("utf-8-sig").split() == MINE.split()

    repaired = bench.game.repairs(bench.setting(bench.study(draft)).rules)["curses"]
    points = {card["name"]: str(card["points"]) for card in repaired["content"]}
    assert points != {"Itch": "9", "Ache": "1"}
    expected = [[*row[:2], points[row[3]], *row[3:]] for row in sheet.rows]
    assert bench.revised_sheet(draft, "curses", repaired).rows == expected

    # With a row gone, 1 and 3 no longer look like serial numbers.
    shorter = dataclasses.replace(draft, sheets={"curses": dataclasses.replace(sheet, rows=sheet.rows[::2])})
    assert [card["qty"] for card in bench.setting(bench.study(shorter)).rules["curses"]["content"]] == [2]


def test_a_setting_of_one_table_size_has_its_declared_range(tmp_path):
    bench, _ = opened(ROOT / "examples" / "siege.py", tmp_path)
    described = bench.describe()
    control = next(each for each in described.controls if each.name == "walls.2")
    assert (list(control.printed), control.slider[:2]) == ([2], bench.builder.options["walls.2"].limits)
    assert described.targets[0] == "difficulty"


def test_a_studys_new_character_has_controls(tmp_path):
    study = write("new.toml", 'game = "escalpo"\n[set]\nextra_characters = "Maria"')
    bench, start = opened(study.resolve(), tmp_path)
    assert "bonus.Maria" in [control.name for control in bench.describe().controls]
    setting = bench.setting(bench.study(dataclasses.replace(start, values={"bonus.Maria": 3})))
    assert ("Maria" in setting.cast, setting.rules["bonus.Maria"]) == (True, 3)


def test_a_wider_margin_changes_the_verdict(coin):
    bench, printed = coin
    draft = dataclasses.replace(printed, values={"edge": 0.53}, margin=5)
    *_, last = play(bench, draft, draft, unheard)
    assert (last.now.groups[0].rows[0].verdict, last.now.groups[0].rows[0].band) == ("fair", (45, 55))


def test_a_games_own_sheet_is_edited_in_its_layout_and_read_again_when_saved(tmp_path):
    for name in ("market.py", "market.csv"):
        shutil.copy(ROOT / "examples" / name, name)
    bench, printed = opened(Path("market.py").resolve(), tmp_path)
    assert str(Path("market.csv").resolve()) in bench.describe().files
    sheet, original = bench.sheet(printed, "cards"), read_csv("market.csv")
    assert (sheet.columns, len(sheet.rows)) == (list(original.columns), len(original))

    rows = [list(row) for row in sheet.rows]
    rows[0][sheet.read["cost"]] = "17"
    draft = dataclasses.replace(printed, sheets={"cards": dataclasses.replace(sheet, rows=rows)})
    cards = bench.setting(bench.study(draft)).rules["cards"]["content"]
    first, *rest = bench.setting(bench.study(printed)).rules["cards"]["content"]
    assert cards == [first | {"cost": 17}, *rest]

    Path("market.csv").write_bytes(jobs.export(bench, draft, "sheet:cards", 1, unheard).content)
    assert opened(Path("market.py").resolve(), tmp_path)[0].sheet(printed, "cards").rows == rows


def with_cell(bench, draft, row, column, text):
    sheet = bench.sheet(draft, "cards")
    rows = [list(each) for each in sheet.rows]
    rows[row][sheet.read[column]] = text
    return dataclasses.replace(draft, sheets={"cards": dataclasses.replace(sheet, rows=rows)})


def played(bench, draft, column):
    return [card[column] for card in bench.setting(bench.study(draft)).rules["cards"]["content"]]


@pytest.mark.parametrize(
    "given",
    [
        {"set": {"cards.Castle.cost": 4}},
        {"vary": {"CARDS.castle.cost": [4, 5]}},
        {"set": {"cards": "other.csv", "cards.Castle.cost": 4, "cards.Hut.qty": 2}},
    ],
)
def test_a_run_that_set_a_cell_shows_and_edits_what_it_plays(given, tmp_path):
    write("other.csv", SHEET.replace("+1 Card", "Another"))
    tb.sweep(write_shop(), games=100, out="run", report=False, **given)
    bench, start = opened(Path("run").resolve(), tmp_path)
    (printed,) = (control.sheet for control in bench.describe().controls if control.sheet)
    assert (printed.rows[1][1], start.sheets["cards"].rows[1][1], bench.describe().fixed) == ("8", "4", [])
    assert played(bench, start, "cost") == [2, 4, 5]
    assert played(bench, start, "qty") == [given.get("set", {}).get("cards.Hut.qty", 1), 1, 1]
    assert played(bench, with_cell(bench, start, 1, "cost", "6"), "cost") == [2, 6, 5]
    assert played(bench, dataclasses.replace(start, sheets={}), "cost") == [2, 8, 5]
    assert "Castle,4,6,Unreleased" in bench.sheet_file(start, "cards").content.decode()


def test_a_setting_that_a_study_gives_for_every_table_size_opens_as_a_change(tmp_path):
    study = write("walls.toml", f'game = "{(ROOT / "examples" / "siege.py").as_posix()}"\nset.walls = 25\nplayers = 2')
    bench, start = opened(study.resolve(), tmp_path)
    drafts = start, dataclasses.replace(start, values={})
    assert start.values["walls.2"] == 25
    assert [bench.setting(bench.study(draft)).rules["walls.2"] for draft in drafts] == [25, 30]


def test_a_mistake_in_the_saved_sheet_is_not_hidden_by_an_edit(tmp_path):
    bench, printed = opened(write_shop(), tmp_path)
    draft = with_cell(bench, printed, 1, "cost", "4")
    write("shop.csv", SHEET.replace("Hut,2", "Hut,two"))
    with pytest.raises(tb.BalanceError, match=r"shop\.csv, row 2"):
        opened(Path("shop.py").resolve(), tmp_path)[0].study(draft)


def test_an_uploaded_workbook_comes_back_as_one_after_a_restart(tmp_path):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["My cards"], ["Name", "Cost", "Points", "Text"], ["Castle", 8, 6, "+1 Card"]):
        book.active.append(row)
    book.save(content)
    bench, printed = opened(write_shop(), tmp_path)
    draft = dataclasses.replace(printed, sheets={"cards": bench.read_sheet("cards", "mine.xlsx", content.getvalue())})
    again, _ = opened(Path("shop.py").resolve(), tmp_path)
    file = jobs.export(again, with_cell(bench, draft, 0, "cost", "4"), "sheet:cards", 1, unheard)
    title, _, card = openpyxl.load_workbook(io.BytesIO(file.content)).active.values
    assert (file.name, title[0], card) == ("mine.xlsx", "My cards", ("Castle", 4, 6, "+1 Card"))


def test_downloads_hold_no_path_and_no_unread_column_and_the_study_still_runs(tmp_path, monkeypatch):
    for name in ("market.py", "market.csv"):
        write(f"Hush/{name}", (ROOT / "examples" / name).read_text("utf-8"))
    write("Hush/market.csv", Path("Hush/market.csv").read_text("utf-8").replace("\n", ",Hush\n"))
    write("Hush/mine.py", "from market import buy\n\n@buy\ndef dear(view, option):\n    return 1.0 + option")
    study = write("Hush/study.toml", 'game = "market.py"\nplayers = 2\nstrategy = "mine.py:dear"')
    bench, printed = opened(study.resolve(), tmp_path)
    draft = with_cell(bench, printed, 5, "cost", "4")
    files = {what: jobs.export(bench, draft, what, 500, unheard).content for what in ("study", "csv", "html", "pdf")}
    for what in ("study", "csv"):
        zipfile.ZipFile(io.BytesIO(files[what])).extractall("sent")
    texts = [files["html"].decode(), *pdf_pages(io.BytesIO(files["pdf"]))]
    texts += [file.read_text("utf-8") for file in Path("sent").iterdir()]
    assert [text for text in texts if "Hush" in text or tmp_path.name in text] == []

    monkeypatch.chdir("Hush")
    repeated = tb.sweep("../sent/market.toml").win_rates
    assert list(repeated.win_rate) == pytest.approx(list(read_csv("../sent/win_rates.csv").win_rate))


def test_an_examples_study_brings_the_example(tmp_path):
    bench, printed = opened(ROOT / "examples" / "market.py", tmp_path)
    printed = bench.quickly(printed)
    zipfile.ZipFile(io.BytesIO(jobs.export(bench, printed, "study", 500, unheard).content)).extractall("sent")
    again, start = opened(Path("sent/market.toml").resolve(), tmp_path)
    assert Path(again.game.source).parent.name == "sent"
    assert again.setting(again.study(start)).identity == bench.setting(bench.study(printed)).identity


@pytest.mark.parametrize(
    ("given", "saved", "cause"),
    [({}, SHEET.replace("Hut,2", "Hut,two"), "row 2"), ({"cards": "shop.csv"}, SHEET.replace("8", "4"), "has changed")],
)
def test_a_run_says_when_it_plays_its_stored_cards(given, saved, cause, tmp_path):
    tb.sweep(write_shop(), set=given, games=100, out="run", report=False)
    write("shop.csv", saved)
    bench, start = opened(Path("run").resolve(), tmp_path)
    assert (played(bench, start, "cost"), cause in bench.describe().notices[0]) == ([2, 8, 5], True)
    assert bench.sheet_file(start, "cards").content.decode("utf-8-sig") == SHEET


def test_a_name_may_hold_an_equals_sign(tmp_path):
    rules = COIN.replace(
        'settings={"edge": 0.5}', 'characters=["E=mc2", "Elm"], settings={"edge": {"E=mc2": 1, "Elm": 2}}'
    )
    bench, _ = opened(write("coin.py", rules.replace("rules.edge", "0.5")).resolve(), tmp_path)
    assert list(bench.usual_levers()) == ["edge.E=mc2", "edge.Elm"]


def test_a_rule_that_is_not_played_is_not_called_this_rule(tmp_path):
    bench, printed = opened("voodoo", tmp_path)
    draft = bench.quickly(dataclasses.replace(printed, players=2, values={"reroll": "none"}))
    told = jobs.export(bench, draft, "html", 500, unheard).content.decode()
    assert ("With no reroll, as played here" in told, "This rule" in told) == (True, False)


def test_a_curse_shows_its_exact_price_at_once(tmp_path):
    bench, printed = opened("voodoo", tmp_path)
    sheet = bench.sheet(printed, "curses")
    rows = [list(row) for row in sheet.rows]
    was, rows[0][sheet.read["points"]] = rows[0][sheet.read["points"]], "5"
    draft = dataclasses.replace(printed, sheets={"curses": dataclasses.replace(sheet, rows=rows)})
    (worths,) = value(bench, draft, printed, unheard, wait=False)
    assert (worths.before[0].verdict, worths.now[0].verdict) == ("fair", "underpriced")
    assert worths.now[0].fix == {"points": int(was)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "Set bonus.Serena=1, start.2=1. That meets it.",
            "Set bonus of Serena at 1, start of seat 2 at 1. That meets it.",
        ),
        ("It is close. More --games may tell.", "It is close."),
        ("Give it one (bonus.Zeca=1).", "Give it one."),
    ],
)
def test_keys_are_put_into_words_and_flags_left_out(tmp_path, text, words):
    assert opened("escalpo", tmp_path)[0].plain(text) == words
