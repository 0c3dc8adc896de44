"""The report, read back from its PDF and held against the CSV files."""

import re
from pathlib import Path

import matplotlib
import pypdf
import pytest

import tabletop_balance as tb
from tabletop_balance._api.findings import printout
from tests.helpers import USUAL, USUAL_FLAGS, in_new_process, pdf_pages, read_csv, write, write_deck

LONG_NAME = ("Abracadabra" * 11)[:120]
ODD_NAMES = ["Bocão", "Полин-Зірка", "Ba$$in", "#x *y*", "=1+1", LONG_NAME]


@pytest.fixture(scope="module")
def default_study(tmp_path_factory):
    return tb.sweep(players=[3, 4], games=150_000, learned=False, out=tmp_path_factory.mktemp("default") / "run")


def assert_rates_are_in(text, rates):
    for row in rates.itertuples():
        name = row.name if row.by == "character" else f"Seat {row.name}"
        figures = (100 * each for each in (row.win_rate, row.low, row.high, row.fair))
        assert "{} {:.1f} {:.1f} to {:.1f} {:.1f} {}".format(name, *figures, row.verdict) in text


def test_a_fair_game():
    tb.sweep("escalpo", **USUAL, games="1M", out="run")
    pages, rates = pdf_pages("run/report.pdf"), read_csv("run/win_rates.csv")
    assert set(rates.verdict) == {"fair"}
    assert_rates_are_in(" ".join(pages), rates)
    assert "No. Zeca is fair" in pages[0]
    assert "No. Every seat is fair" in pages[0]
    assert pages[0].count("What to do Leave it.") == 2
    assert "exactly equal by symmetry" in " ".join(pages)
    assert not re.search("(is|be) (over|under)powered", pages[0])
    cubes = read_csv("run/measures.csv").set_index("measure").value
    assert f"{cubes.killer_cubes:.1f} cubes a round and a survivor {cubes.survivor_cubes:.1f}" in pages[0]
    assert len(pages) <= 5
    assert min(map(len, pages)) > 200


def test_a_rigged_game():
    tb.sweep("escalpo", **USUAL, set={"bonus.Zeca": 4, "start.1": 1}, games="300k", out="run")
    pages, rates = pdf_pages("run/report.pdf"), read_csv("run/win_rates.csv")
    text, rate = " ".join(pages), rates.set_index("name").win_rate
    assert_rates_are_in(text, rates)
    assert f"Yes. Zeca is overpowered: wins {100 * rate.Zeca:.0f} games in 100; fair is 33." in pages[0]
    assert f"Seat 1 is overpowered: wins {100 * rate['1']:.0f} games in 100" in pages[0]
    assert "These rules differ from the box: bonus.Zeca=4, start.1=1." in text
    assert "by symmetry" not in text
    assert "forgets" not in text


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (f"{USUAL_FLAGS} --set survivor@2=wary", "The seats differ in more than order here: see survivor@2."),
        (f"{USUAL_FLAGS} --margin 0", "Raise --margin."),
        (f"{USUAL_FLAGS} --vary bonus.Zeca=1,3", "With bonus.Zeca=3: Yes. Zeca is overpowered"),
        (f"{USUAL_FLAGS} --set bonus.Tati=4", "No. Tati is overpowered"),
        (
            "voodoo --players 3 --strategy chaser --vary reroll=discard,free",
            "With reroll=discard, none. Most with reroll=free:",
        ),
    ],
)
def test_the_summary_says_what_a_verdict_rests_on(balance, flags, expected):
    assert expected in balance(f"sweep {flags} --games 50k --no-learned --no-report").said


def test_too_few_games_give_no_verdict():
    results = tb.sweep(players=3, games=1, learned=False, out="run")
    assert "Too close to call" in results.summary()
    assert not re.search(r"\bnan\b|\binf\b|is fair", " ".join(pdf_pages("run/report.pdf")[:1]))


def test_a_figure_from_few_games_comes_with_its_range():
    results = tb.sweep(players=4, games=40, learned=False)
    said, measures = " ".join(results.summary().split()), results.measures
    top = measures.query("measure == 'top_killer_win_rate' and mode == 'essential' and killer == 'hunter:lean=3'")
    value, low, high = (100 * top[column].item() for column in ("value", "low", "high"))
    assert f"the killer wins {value:.0f} games in 100 (or anywhere from {low:.0f} to {high:.0f});" in said
    for subject in ("Without one, Serena", "barred from rerolling"):
        assert re.search(rf"{subject} wins \d+ games in 100 \(or anywhere from", said)
    assert "anywhere from" in " ".join(tb.tournament(survivor=["random", "greedy"], games=20).summary().split())


def test_a_figure_from_many_games_stands_bare(default_study):
    assert "anywhere" not in default_study.summary()


def test_a_partly_decided_figure_says_how_much_is_fair():
    results = tb.sweep("escalpo", **USUAL | {"players": [3, 6]}, games=20_000)
    fair = (results.win_rates.query("by == 'seat'").verdict == "fair").sum()
    assert results.figure("seats").get_suptitle().startswith(f"Fair in {fair} of 9 win rates")


def test_a_heat_map_of_mere_noise_stays_pale():
    results = tb.sweep("escalpo", **USUAL, vary={"bonus": "1,2", "killer.lean": "1,2"}, games=100_000)
    (mesh,) = results.figure("heat-seats").axes[0].collections
    assert mesh.norm(mesh.get_array()).max() < 0.25


def test_page_one_is_a_decision(default_study):
    first, rates = pdf_pages(default_study.folder / "report.pdf")[0], default_study.win_rates
    zeca = rates.query("name == 'Zeca' and players == 3 and killer == 'forgetful:lean=3'").win_rate.item()
    assert "Is Zeca overpowered? No. Zeca is fair" in first
    assert f"With killers who forget which action Zeca stole, Zeca wins {100 * zeca:.0f} games in 100" in first
    assert "With killers who favour their own preferred card" in first
    assert "With killers who go after the leader" in first
    asked = ["Does going first win?", "What is the reroll rule worth?", "Is Zeca overpowered?"]
    assert sorted(asked, key=first.index) == asked  # Each game's together, and the game with the worst flaw first.
    assert "What is wrong Seat 1 is overpowered." in first
    assert first.count("What to do") == 5
    assert len(pdf_pages(default_study.folder / "report.pdf")) <= 10
    assert not re.search("hunter|own-card|forgetful|planner|greedy|optimal|=|--", first)


def test_page_one_says_what_to_print(default_study):
    first, retest = pdf_pages(default_study.folder / "report.pdf")[0], default_study.table("advice")
    before, after = 100 * retest.query("players == 3 and name == '1'").win_rate
    assert set(retest.changes) == {"equal_turns=on"}
    assert (before, after) == pytest.approx((41.4, 34.6), abs=0.8)
    assert "What to do One thing to try is to finish the round once the goal is reached" in first
    assert f"seat 1 goes from {before:.0f} wins in 100 to {after:.0f}" in first
    assert "That removes most of the gap" in first
    rest = " ".join(pdf_pages(default_study.folder / "report.pdf")[1:])
    assert "balance sweep voodoo --players 3,4 --strategy learned --set equal_turns=on" in rest
    assert "balance sweep" not in first


def test_the_reroll_is_told_by_the_exact_odds_of_the_decks_middle_curse(default_study):
    cards = default_study.cards.query("players == 3 and strategy == 'planner'").sort_values("chance")
    middle = cards.loc[cards.index.repeat(cards.qty)].iloc[cards.qty.sum() // 2].ingredients
    rules = ({"reroll": "none"}, {"reroll_cost": 2}, {}, {"free_rerolls": 1})
    without, dearer, printed, freer = (round(100 * tb.odds(middle, **rule)) for rule in rules)
    said = " ".join(default_study.summary().split())
    assert f"you cast a typical curse in {printed} turns of 100. Without it, in {without}." in said
    assert f"A price of 2 dice would make that {dearer}, and a free reroll first {freer}." in said


def test_the_summary_holds_every_answer(default_study):
    said = " ".join(default_study.summary().split())
    for question in ("role earn more", "decide the game", "preferred action worth", "modes differ", "for a Killing"):
        assert question in said
    for question in ("How close", "reroll rule worth", "first or last?", "How long", "mispriced", "How sure"):
        assert question in said


def test_the_habit_that_tips_zeca_is_the_one_measured(default_study):
    text = " ".join(pdf_pages(default_study.folder / "report.pdf"))
    tipping, wins = map(float, re.search(r"has a preferred action (\d+) \(([\d.]+)\)", text).groups())
    assert wins == pytest.approx(40.55, abs=0.7)
    assert tipping == pytest.approx(100 / (40.55 - 33.33), abs=7)  # The effect is nearly linear in the share.


def test_the_form(default_study):
    pages = pdf_pages(default_study.folder / "report.pdf")
    assert all(page.endswith(f"{number} of {len(pages)}") for number, page in enumerate(pages, 1))
    assert "Contents" in pages[0] + pages[1]
    assert not any(page.images for page in pypdf.PdfReader(default_study.folder / "report.pdf").pages)
    assert "balance sweep --players 3,4 --games 150000 --seed 2024" in " ".join(pages)
    assert sorted(each.stem for each in default_study.folder.glob("figures/*.png")) == sorted(default_study.figures)


def test_the_terminal_gives_the_short_list(default_study):
    lines = printout(default_study).splitlines()
    assert sum(line.startswith("- ") for line in lines) == 5
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 100


def assert_nothing_is_clipped(results):
    for name in results.figures:
        figure = results.figure(name)
        figure.draw_without_rendering()
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) > -0.02, name
        assert figure.get_suptitle()
        assert figure.axes[0].get_xlabel()


def test_no_figure_is_clipped(default_study):
    assert_nothing_is_clipped(default_study)


def test_200_settings_lead_with_their_extremes():
    results = tb.sweep("escalpo", **USUAL, vary={"bonus.Zeca": "0..19", "killer.lean": "1..10"}, games=5000, out="run")
    pages = pdf_pages("run/report.pdf")
    assert len(pages) <= 14
    most = results.win_rates.query("name == 'Zeca'").win_rate.max()
    assert f"wins {100 * most:.0f} games in 100" in pages[0]
    assert re.search(r"at bonus.Zeca=\d+\. That is for killer.lean=\d+\.", " ".join(results.summary().split()))
    assert_nothing_is_clipped(results)


def test_odd_card_names_stay_as_typed():
    deck = write_deck("deck.csv", *(f"{name},skull bat,{points},2" for points, name in enumerate(ODD_NAMES, 1)))
    results = tb.sweep("voodoo", players=3, strategy="chaser", set={"curses": deck}, games=500, out="run")
    text = " ".join(pdf_pages("run/report.pdf"))
    assert [name for name in ODD_NAMES if name not in text] == []
    assert results.cards.name.tolist() == tb.load("run").cards.name.tolist() == ODD_NAMES
    assert ",'=1+1," in Path("run/cards.csv").read_text("utf-8")


def test_odd_character_names_stay_as_typed_and_negative_numbers_stay_numbers():
    write(
        "odd.py",
        f"""
        import tabletop_balance as tb

        game = tb.Game("-Odd $game$", players=2, characters={ODD_NAMES}, measures={{"debt": "_Owed_ <b>"}})

        @game.rules
        def play(table, rules):
            table.count("debt", -2)
            return 0 if table.character(0) > table.character(1) else 1
        """,
    )
    results = tb.sweep("odd.py", games=2000, learned=False, out="run")
    text = " ".join(pdf_pages("run/report.pdf"))
    assert [name for name in [*ODD_NAMES, "-Odd $game$", "_Owed_ <b>"] if name not in text] == []
    assert "'-Odd $game$,,2,,,random,debt,-2,-2,-2" in Path("run/measures.csv").read_text("utf-8")
    assert_nothing_is_clipped(results)


def test_a_letter_that_no_font_has_gives_one_warning(balance, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    write_deck("deck.csv", "骷髏,skull bat,1,9")
    errors = balance("sweep voodoo --players 3 --strategy chaser --set curses=deck.csv --games 50").err
    (warning,) = [line for line in errors.splitlines() if "warning" in line.lower()]
    assert warning.startswith("Warning: no installed font has 骷髏")


def test_a_stored_run_renders_again_without_simulating(balance, monkeypatch):
    balance(f"sweep {USUAL_FLAGS} --games 1000 --out run")
    before = Path("run/report.pdf").read_bytes()
    Path("run/report.pdf").unlink()
    monkeypatch.setattr("tabletop_balance.simulate.setting.Setting.prepare", None)
    balance("report run --format svg")
    assert "<svg" in Path("run/figures/escalpo-seats.svg").read_text("utf-8")
    assert not Path("run/report.pdf").exists()
    balance("report run --format pdf")
    assert Path("run/report.pdf").read_bytes() == before


def test_no_display_a_gui_backend_and_an_old_console():
    write_deck("deck.csv", "Полин-Зірка,skull bat,9,1", "Plain,bat bat,1,9")
    flags = "sweep voodoo --players 3 --strategy chaser --set curses=deck.csv --games 50 --out run"
    output = in_new_process(*flags.split(), MPLBACKEND="TkAgg", DISPLAY="", PYTHONIOENCODING="cp1252")
    assert "?????-????? is underpriced" in output
    assert "\x1b" not in output
    assert "Полин-Зірка is underpriced" in pdf_pages("run/report.pdf")[0]


def test_a_notebook_gets_tables_and_figures_and_keeps_its_settings():
    results = tb.sweep("escalpo", **USUAL, games=1000)
    with matplotlib.rc_context({"font.size": 31, "text.usetex": True, "backend": "agg"}):
        before = dict(matplotlib.rcParams)
        results.report("mine.pdf")
        assert dict(matplotlib.rcParams) == before
    assert results.figure("seats")._repr_png_().startswith(b"\x89PNG")
    assert results._repr_html_().count("<table") == 2
