"""report.html: every block and plot, the release's runs, and the sliders."""

import math
from html import escape
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tabletop_balance as tb
from tabletop_balance.reports import document as d
from tabletop_balance.reports.document import sentences
from tabletop_balance.reports.paths import plain_words
from tabletop_balance.reports.render import html
from tabletop_balance.reports.render.html_rates import explorer
from tests.helpers import FIXTURES, read_csv, write
from tests.web.shop import RULES, write_shop

NAME = "</script><img src=x onerror=alert(1)>'\"&amp;"


def visit(page, file):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(Path(file).resolve().as_uri())
    assert len(asked) == 1


@pytest.mark.parametrize("run", ["cards", "dice", "own", "tournament"])
def test_a_run_of_the_release_has_the_same_findings_and_charts(run, balance, page):
    folder = FIXTURES / "format-1" / run
    assert balance(f"report {folder} --format html --out sent").said == str(Path("sent/report.html"))
    assert [each.name for each in Path("sent").glob("[!.]*")] == ["report.html"]
    document = tb.load(folder)._document
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, "sent/report.html")
    text = page.locator("main").text_content()
    answers = [answer for part in document.parts for answer in part.findings]
    assert answers
    found = {finding.question: finding for _, finding in document.findings}
    # Page one puts keys into words, and leaves commands to the sections.
    told = [part for each in found.values() for part in sentences(f"{each.answer} {each.advice}")]
    assert [each for each in told if each not in text and (plain_words(each, document.keys) or each) not in text] == []
    assert [each.command for each in found.values() if each.command.rpartition("&& ")[2] not in text] == []
    assert [each for each in answers if each.answer not in text and each.question not in found] == []
    plots = [chart.is_printed for chart in document.charts] + [bool(each.picture) for each in found.values()]
    assert page.locator(".plot:not(:empty)").count() == sum(plots)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_slider_shows_the_figures_that_were_played(balance, page):
    folder = FIXTURES / "format-1" / "cards"
    balance(f"report {folder} --format html --out sent")
    visit(page, "sent/report.html")
    page.get_by_label("Style of play").select_option(index=0)
    rates = read_csv(folder / "win_rates.csv").query("survivor == 'greedy:lean=3' and name == 'Zeca'")
    printed, changed = (f"{100 * rates[rates.bonus == bonus].win_rate.item():.1f}" for bonus in (1, 2))
    zeca, slider = page.locator(".explorer [role=row]", has_text="Zeca"), page.get_by_role("slider", name="bonus")
    expect(zeca.locator(".value")).to_have_text(printed)
    slider.press("ArrowRight")
    expect(zeca).to_contain_text(f"{changed}was {printed}")


@pytest.mark.parametrize(
    ("vary", "printed"),
    [
        ({"cards.Castle.cost": [4, 8], "extra": [0, 1]}, {2: [8, 0], 3: [8, 1]}),
        ({"cards.Hut.cost": [1, 2], "cards.Castle.cost": [8, 4]}, {2: [2, 8], 3: [2, 8]}),
        ({"extra.3": [0, 1], "cards": ["shop.csv", "cheap.csv"]}, {2: [None, "shop.csv"], 3: [1, "shop.csv"]}),
        ({"cards.Castle.cost": [4, 5], "extra": [0, 1]}, {2: None, 3: None}),
    ],
)
def test_as_printed_is_the_printed_game_at_that_table(vary, printed):
    write_shop()
    write("cheap.csv", "name,cost,points\nCastle,1,6")
    write("shop.py", RULES.replace("players=2", "players=[2, 3]").replace('"extra": 0', '"extra": {2: 0, 3: 1}'))
    found = explorer(tb.sweep("shop.py", vary=vary, games=100)._explored)
    for stop in found.stops:
        players = stop.at[0]
        rings = None if stop.printed is None else list(found.stops[stop.printed].at[1:])
        assert rings == printed[players]
        assert all(stop.is_printed[1:]) == (list(stop.at[1:]) == printed[players])
    assert found.printed_name == "as printed"


def test_a_run_that_set_another_rule_never_played_the_printed_game():
    results = tb.sweep(write_shop(), vary={"extra": [0, 1]}, set={"cards.Castle.cost": 4}, games=100)
    assert explorer(results._explored).printed_name == "extra as printed"


def test_every_block_and_plot_keeps_names_as_text(page):
    points = [d.Point(NAME, 2, 1, 3, NAME, NAME), d.Point("unknown", math.nan, math.nan, math.nan, "undecided")]
    plots = [
        d.Dots([d.Panel(NAME, points, 2)], NAME, 1),
        d.Curves([d.Panel(NAME, points)], NAME, NAME, 2, 1),
        d.Bars([0, 1, 2], [0, 3, 1], NAME, NAME),
        d.Heat([NAME], [NAME, "b"], [[1, math.nan]], [[0.1, math.nan]], NAME, NAME, NAME, 1),
    ]
    charts = [d.Chart("chart", NAME, plot, NAME) for plot in plots]
    blocks = [NAME, d.Subheading(NAME), d.Code(NAME), d.Bullets([NAME]), d.TextTable([NAME], [[NAME]], NAME), *charts]
    section = d.Section(NAME, [d.Finding(NAME, NAME, NAME), *blocks])
    Path("report.html").write_bytes(html.render(d.Document(NAME, NAME, [d.Part(NAME, [section])])))
    visit(page, "report.html")
    assert page.title() == NAME
    assert page.locator("img").count() == 0
    # Besides the blocks there are a heading, a finding and a caption.
    assert page.locator(".evidence section > *", has_text=NAME).count() == len(blocks) + 3
    assert page.locator(".plot", has_text=NAME).count() == len(plots)
    assert "NaN" not in page.locator("main").inner_html()


def test_bars_stand_at_their_values_and_a_target_is_not_called_a_margin(page):
    scores = d.Bars([27.5, 30, 32.5], [20, 50, 30], "Score", "Games in 100")
    difficulty = d.Curves([d.Panel("", [d.Point(2, 70, 69, 71)])], "Players", "Wins", 50, 10, "", "target")
    section = d.Section("Charts", [d.Chart("chart", "Title", plot) for plot in (scores, difficulty)])
    Path("report.html").write_bytes(html.render(d.Document("Report", "", [d.Part("Game", [section])])))
    visit(page, "report.html")
    assert page.locator(".bar title").all_text_contents() == ["27.5: 20", "30: 50", "32.5: 30"]
    assert page.locator(".legend").all_text_contents() == ["target"]


def test_a_finding_can_carry_a_chart_and_advice():
    picture = d.Dots([d.Panel("", [d.Point.exact("Ada", 1, "fair")])], "x")
    finding = d.Finding("Who?", "Nobody.", picture=picture, advice=NAME, is_on_page_one=True)
    markup = html.markup(d.Document("Report", "", [d.Part("Game", [d.Section("Seats", [finding])])]))
    assert f"What to do</strong> {escape(NAME)}" in markup
    assert "data-plot" in markup


def test_a_phone_shows_every_cell_of_every_table(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(tb.load(FIXTURES / "format-2" / "cards").report("report.html").resolve().as_uri())
    edges = page.locator("td[data-label]").evaluate_all(
        "cells => cells.map((cell) => cell.getBoundingClientRect().right)"
    )
    assert len(edges) > 20
    assert max(edges) <= 360
