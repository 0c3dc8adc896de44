"""The page while a learned player retrains."""

import dataclasses

from playwright.sync_api import expect

from tabletop_balance._api import workbench_jobs as jobs
from tabletop_balance._api.workbench import Workbench
from tabletop_balance.simulate.learning import config
from tabletop_balance.simulate.learning import jobs as trainings
from tests.helpers import write
from tests.runs.test_earned import RIVALS
from tests.web.browser import FINISHED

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
    for module in (config, trainings):
        monkeypatch.setattr(module, "DECISIONS", 150_000)
    bench = Workbench(str(write("cups.py", CUPS).resolve()), tmp_path)
    printed = dataclasses.replace(bench.describe().start, style={"strategy": "learned play"})
    shown = list(jobs.play(bench, dataclasses.replace(printed, values={"full": 1}), printed, lambda *_: None))
    first, last = shown[0], shown[-1]
    assert (bool(first.now.provisional), first.state, bool(last.now.provisional)) == (True, "narrowing", False)
    assert [{row.verdict for row in each.now.groups[0].rows} == {""} for each in (first, last)] == [True, False]
    assert first.changes == ["full was 0, and is now 1"]
    # It still picks the cup that used to be full.
    stale, at_home = (float(side.measures["right"].split()[0]) for side in (first.now, first.before))
    assert stale < 0.5 < 1.5 < at_home


def test_a_script_that_beats_the_learned_player_leaves_its_verdict_open(tmp_path):
    """The first seat wins every game by opening the safe, which a learner that never has cannot know."""
    write("safe.py", RIVALS)
    study = write("safe.toml", 'game = "safe.py"\nstrategy = "learned:effort=0.01"')
    bench = Workbench(str(study.resolve()), tmp_path)
    described = bench.describe()
    (learned,) = (style.key for style in described.styles["strategy"] if "0.01" in style.key)
    draft = dataclasses.replace(described.start, style={"strategy": learned})
    shown = [figures.now for figures in jobs.play(bench, draft, draft, lambda *_: None)]
    assert {row.verdict for side in shown for row in side.groups[0].rows} == {"undecided"}
    assert ("cracker gains" in shown[-1].caveat, shown[-1].needs_games) == (True, False)


NOTE_NOTICES = """() => {
  const panel = document.querySelector(".figures");
  new MutationObserver(() => (window.seen ||= panel.querySelector(".provisional ~ *") && panel.innerText))
    .observe(panel, { childList: true, subtree: true });
}"""


def test_a_training_is_shown_stopped_and_never_waited_for_at_first(page, address, designs):
    write(designs / "cups.py", CUPS)
    write(designs / "cups.toml", 'game = "cups.py"\nstrategy = ["learned:effort=0.01", "learned:effort=50"]')
    page.goto(address)
    page.get_by_role("link", name="cups.toml").click()
    page.wait_for_selector(FINISHED)
    style = page.get_by_label("Style of play")
    expect(style).to_have_value("random play")

    style.select_option(index=2)
    expect(page.locator(".status")).to_contain_text("Training the player")
    page.get_by_role("button", name="Stop training").click()
    expect(page.locator(".status")).to_contain_text("Training stopped")

    style.select_option(index=1)
    page.wait_for_selector(FINISHED)
    page.evaluate(NOTE_NOTICES)
    page.locator("[data-setting=full] [type=range]").fill("1")
    page.wait_for_selector(FINISHED)
    assert "Provisional: these are played by the printed game's player" in page.evaluate("window.seen")
    assert page.locator(".provisional").count() == 0
