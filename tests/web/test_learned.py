"""The page goes by the same players as a report, and gives early figures while they train."""

import dataclasses
import io
import random
import re
import zipfile
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import tabletop_balance as tb
from tabletop_balance._api import workbench_figures
from tabletop_balance._api import workbench_jobs as jobs
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_cards import value
from tabletop_balance._api.workbench_figures import play
from tabletop_balance.analysis.worth import examiner
from tabletop_balance.simulate import cache
from tabletop_balance.simulate.learning import assessment, config
from tabletop_balance.simulate.learning import jobs as trainings
from tests.api.test_play import MATCHES
from tests.helpers import ROOT, read_csv, write
from tests.runs.test_earned import RIVALS
from tests.web.browser import FINISHED
from tests.web.test_workbench import opened, unheard, with_cell

# The tests differ by its settings, and not by its code, so that it is compiled once.
CUPS = """
    from typing import NamedTuple
    import tabletop_balance as tb

    class View(NamedTuple):
        seat: int

    game = tb.Game("Cups", players=2, settings={"full": 0, "gift": 0, "second_cup": 1}, measures={"right": ""})
    cup = game.decision("cup", View, options=2)

    @game.rules
    def play(table, rules):
        first = int(table.choose(cup, 0, View(0)) == rules.full)
        second = int(table.choose(cup, 1, View(1)) == rules.full) * rules.second_cup
        table.count("right", first + second)
        return table.highest([first + rules.gift, second + 0.5 * (1 - rules.second_cup)])
"""


def cups(tmp_path, **values):
    write("cups.py", CUPS)
    study = 'game = "cups.py"\n' + "".join(f"set.{name} = {each}\n" for name, each in values.items())
    return opened(write("cups.toml", study).resolve(), tmp_path)


@pytest.fixture
def _short_trainings(unsolved, monkeypatch, tmp_path):
    """No earlier run's trainings are in the cache, but its compiled code is."""
    monkeypatch.setattr(config, "DECISIONS", 150_000)
    monkeypatch.setattr(assessment, "_MOST_GAMES", 10_000)
    kept = {}
    forgetful = SimpleNamespace(fetch=kept.get, keep=kept.__setitem__, digest=cache.digest)
    monkeypatch.setattr("tabletop_balance.simulate.engine.store.cache", forgetful)


def verdicts(side):
    return [row.verdict for row in side.groups[0].rows]


@pytest.mark.usefixtures("_short_trainings")
def test_it_opens_with_the_reports_player_after_early_figures_and_at_once_when_that_is_cached(tmp_path):
    """Only the first seat can find the full cup, which random play does not show."""
    bench, printed = cups(tmp_path, second_cup=0)
    first, *_, last = play(bench, printed, printed, unheard)
    assert ("choose at random" in first.now.early, verdicts(first.now), first.findings) == (True, ["", ""], "")
    assert first.now.groups[0].rows[0].value < 60
    reported = tb.sweep("cups.toml", games=last.now.games, experiments=False).win_rates.query("strategy == 'learned'")
    assert (last.now.early, verdicts(last.now)) == ("", ["overpowered", "underpowered"])
    assert [row.value for row in last.now.groups[0].rows] == pytest.approx(list(100 * reported.win_rate), abs=1e-3)
    assert not next(play(cups(tmp_path, second_cup=0)[0], printed, printed, unheard)).now.early


@pytest.mark.usefixtures("_short_trainings")
def test_the_printed_games_player_plays_until_it_has_retrained(tmp_path):
    bench, printed = cups(tmp_path)
    list(play(bench, printed, printed, unheard))
    first, *_, last = play(bench, dataclasses.replace(printed, values={"full": 1}), printed, unheard)
    assert ("without your changes" in first.now.early, first.state, last.now.early) == (True, "narrowing", "")
    assert [set(verdicts(each.now)) == {""} for each in (first, last)] == [True, False]
    assert first.changes == ["Full was 0, and is now 1"]
    # It still picks the cup that used to be full.
    stale, at_home = (float(side.measures["Right"].split()[0]) for side in (first.now, first.before))
    assert stale < 0.5 < 1.5 < at_home


@pytest.mark.usefixtures("_short_trainings")
def test_a_downloaded_study_plays_the_pages_games_to_its_verdicts(tmp_path, monkeypatch):
    """What the study sets is trained from nothing, and what the page changes from that player."""
    bench, start = cups(tmp_path, second_cup=0)
    draft = dataclasses.replace(start, values={**start.values, "full": 1})
    *_, last = play(bench, draft, start, unheard)
    files = zipfile.ZipFile(io.BytesIO(jobs.export(bench, draft, "csv", last.now.games, unheard).content))
    shown = read_csv(io.BytesIO(files.read("win_rates.csv")))
    study = write("sent.toml", jobs.export(bench, draft, "study", last.now.games, unheard).content.decode())
    monkeypatch.setattr(trainings, "train", lambda *_, **__: pytest.fail("it trained another player"))
    repeated = tb.sweep(study).win_rates
    for column in ("win_rate", "low", "high"):
        assert list(repeated[column]) == pytest.approx(list(shown[column]), abs=1e-5)
    assert list(repeated.verdict) == verdicts(last.now)


@pytest.mark.usefixtures("_short_trainings")
def test_a_fix_is_for_the_players_behind_the_figures(tmp_path):
    """Those who find the full cup all tie, but for the first seat's gift."""
    bench, printed = cups(tmp_path, gift=1)
    found = jobs.tune(bench, printed, ["gift"], ["seats"], unheard)
    assert (found.draft.values, found.changed) == ({"gift": 0}, ["gift"])
    assert re.search(r"Before:</h3><p>Seat 1 is overpowered: wins (99|100)", found.findings), found.findings


@pytest.mark.parametrize("game", ["escalpo", "voodoo"])
def test_a_built_in_game_opens_with_its_shipped_player_and_shows_none_of_our_keys(game, tmp_path, monkeypatch):
    monkeypatch.setattr(trainings, "train", lambda *_, **__: pytest.fail("it trained"))
    monkeypatch.setattr(workbench_figures, "_PATIENCE_SECONDS", 0)
    bench, printed = opened(game, tmp_path)
    (shown,) = play(bench, printed, printed, unheard)
    assert (shown.now.early, "taught themselves" in shown.now.players) == ("", True)
    words = [re.sub("<[^>]*>", " ", shown.findings), *shown.now.measures]
    words += [text for each in bench.describe().controls for text in (each.label, each.member)]
    assert re.findall(r"--[a-z]+|\w+=\w+|[a-z]+_[a-z]+|\w+\.csv|[a-z]{3}\.[A-Z]\w+", " ".join(words)) == []
    assert re.findall("challeng|half-trained|learned player", words[0], re.IGNORECASE) == []


def test_a_game_that_can_be_solved_goes_by_perfect_play_as_its_report_does(tmp_path):
    """Whoever starts at a multiple of four loses, which random play does not show."""
    bench, printed = opened(write("matches.py", MATCHES.replace("start=22", "start=20")).resolve(), tmp_path)
    *_, last = play(bench, printed, printed, unheard)
    assert ([row.value for row in last.now.groups[0].rows], "best choice" in last.now.players) == ([0, 100], True)
    assert not next(play(bench, printed, printed, unheard)).now.early


def test_a_game_that_cannot_be_solved_still_has_figures(tmp_path):
    bench, printed = opened(ROOT / "examples" / "pig.py", tmp_path)
    assert bench.perfectly(printed)
    assert "best choice" not in next(play(bench, printed, printed, unheard)).now.players


SNACKS = """
    import tabletop_balance as tb

    game = tb.Game("Snacks", players=2)
    game.sheet("cards", "snacks.csv", columns=["cost", "points"], price="cost")
    buy = game.decision("buy", options="cards")

    @game.rules
    def play(table, rules):
        scores = [0, 0]
        for seat in range(2):
            card = table.choose(buy, seat, budget=3)
            scores[seat] = rules.cards.points[card] + table.roll(10)
        return table.highest(scores)
"""


@pytest.mark.usefixtures("_short_trainings")
def test_a_changed_card_gets_an_early_figure_and_then_the_reports_verdict(tmp_path, monkeypatch):
    monkeypatch.setattr(examiner, "_ROUNDS", (100_000, 100_000))
    for name in ("_GLANCE", "_RETRAINING", "_REPRICING", "_RELEARNING"):
        monkeypatch.setattr(examiner, name, 100_000)
    write("snacks.csv", "name,cost,points\nApple,2,3\nBun,2,3\nCake,2,9\n")
    bench, printed = opened(write("snacks.py", SNACKS).resolve(), tmp_path)

    def worths(draft, wait):
        return [
            (each.is_early, {card.name: card for card in each.now})
            for each in value(bench, draft, printed, unheard, wait=wait)
        ]

    assert (bench.describe().valued, "cards" in bench.describe().targets, worths(printed, False)) == (
        ["cards"],
        True,
        [],
    )
    ((is_early, cards),) = worths(printed, True)
    reported = tb.sweep("snacks.py", strategy="learned", games=100).table("worth").set_index("name").loc["Cake"]
    assert (is_early, reported.verdict, cards["Cake"].verdict) == (False, "dominant", "too strong")
    assert float(cards["Cake"].figure.split()[0]) == pytest.approx(reported.worth, abs=0.06)
    assert worths(printed, False) == [(False, cards)]
    assert [f"{column}={cell}" for column, cell in cards["Cake"].fix.items()] == [
        reported.suggested_change
        if isinstance(reported.suggested_change, str)
        else f"cost={reported.suggested_price:g}"
    ]
    (is_early, mended), (_, judged) = worths(with_cell(bench, printed, 2, "points", "3"), False)
    assert (is_early, mended["Cake"].verdict) == (True, "")
    assert {name: card.verdict for name, card in judged.items()} == {"Apple": "", "Bun": "", "Cake": "fine"}
    fix = jobs.tune(bench, printed, [], ["cards"], unheard)
    assert "Cake is too strong" in fix.findings
    assert abs(float(mended["Cake"].figure.split()[0])) < 3 < 30 < reported.worth


def test_a_script_that_beats_the_learned_player_leaves_its_verdict_open(tmp_path, untaught):
    """The first seat wins every game by opening the safe, which a learner that never has cannot know."""
    write("safe.py", RIVALS)
    study = write("safe.toml", 'game = "safe.py"\nstrategy = "learned:effort=0.01"')
    bench = Workbench(str(study.resolve()), tmp_path)
    described = bench.describe()
    (learned,) = (style.key for style in described.styles["strategy"] if "0.01" in style.key)
    draft = dataclasses.replace(described.start, style={"strategy": learned})
    shown = [figures.now for figures in play(bench, draft, draft, unheard) if not figures.now.early]
    assert {row.verdict for side in shown for row in side.groups[0].rows} == {"undecided"}
    assert ("cracker gains" in shown[-1].caveat, shown[-1].needs_games) == (True, False)


def test_the_strongest_play_is_a_script_that_beats_the_learned_player(tmp_path, untaught):
    write("safe.py", RIVALS)
    study = write("safe.toml", 'game = "safe.py"\nstrategy = ["random", "learned:effort=0.01", "cracker"]')
    bench, printed = opened(study.resolve(), tmp_path)
    *_, last = play(bench, printed, printed, unheard)
    assert ("cracker" in last.now.players, verdicts(last.now)) == (True, ["overpowered", "underpowered"])


NOTE_NOTICES = """() => {
  const panel = document.querySelector(".figures");
  new MutationObserver(() => (window.seen ||= panel.querySelector(".early ~ *") && panel.innerText))
    .observe(panel, { childList: true, subtree: true });
}"""


def test_a_training_is_shown_stopped_and_never_waited_for_at_first(page, address, designs):
    write(designs / "cups.py", CUPS)
    seed = f"seed = {random.randrange(10**9)}\n"  # So that no earlier run's training is in the cache.
    write(designs / "cups.toml", seed + 'game = "cups.py"\nstrategy = ["learned:effort=0.01", "learned:effort=50"]')
    page.goto(address)
    page.get_by_role("link", name="cups.toml").click()
    page.wait_for_selector(FINISHED)
    style = page.get_by_label("Style of play")
    expect(style).to_have_value("random play")

    style.select_option(label="Learned play (effort 50)")
    expect(page.locator(".status")).to_contain_text("Training the player")
    page.get_by_role("button", name="Stop training").click()
    expect(page.locator(".status")).to_contain_text("Training stopped")

    style.select_option(label="Learned play (effort 0.01)")
    page.wait_for_selector(FINISHED)
    page.evaluate(NOTE_NOTICES)
    page.locator("[data-setting=full] [type=range]").fill("1")
    page.wait_for_function("() => window.seen")
    page.wait_for_selector(FINISHED)
    assert "These early figures come from players who learned the game without" in page.evaluate("window.seen")
    assert page.locator(".early").count() == 0
