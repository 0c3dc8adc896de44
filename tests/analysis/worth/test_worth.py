"""Whole valuations of Stall, whose worths are known exactly."""

import csv
import json
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance._runs.output import RunOptions
from tabletop_balance._runs.runner import open_runner
from tabletop_balance.analysis.results.worth import Edit, Valuation
from tabletop_balance.analysis.worth import prices, probes, subjects
from tabletop_balance.analysis.worth.examiner import Examiner
from tabletop_balance.simulate.learning import exploitability
from tests.helpers import Forgetful
from tests.settings import setting

STALL = Path(__file__).with_name("stall.py")
STUDY = {"players": 2, "strategy": "learned:effort=0.02", "games": 400}
# To confirm a lower price, players must take up a card that they had given up, which takes a longer training.
PRICING = STUDY | {"strategy": "learned:effort=0.04"}
OMENS = {"Calm": 0, "Breeze": 2, "Sun": 3, "Star": 4, "Moon": 5, "Comet": 18, "Storm": -5}
# The points by which each beats the next best choice, times the chance that it is the best.
EXACT = {"Bargain": (12 + 6) / 4, "Duck": 6 / 4, "gold": 8} | {name: points / 7 for name, points in OMENS.items()}
FREE = """
import tabletop_balance as tb

game = tb.Game("Free", players=2)
game.sheet("cards", "free.csv", columns=["weight", "points"])
deck, shelf = game.pile("deck", seen_by="nobody"), game.pile("shelf", seen_by="all")
take = game.decision("take", options=shelf)


@game.rules
def play(table, rules):
    table.fill(deck)
    table.shuffle(deck)
    for _ in range(3):
        table.draw(deck, shelf)
    lead = rules.cards.points[table.choose(take, 0)] - rules.cards.points[table.choose(take, 1)]
    return 0 if table.roll(100) <= 50 + 10 * lead else 1
"""


def _rows(results):
    return results.table("worth").set_index("name")


def _cells(file):
    return list(csv.reader(Path(file).read_text("utf-8-sig").splitlines()))


def _seek_only_prices(patch):
    """The search through other numbers would take as long again for the omens. It has tests of its own."""
    patch.setattr(prices, "other_ladders", lambda *_arguments, **_keywords: [])


@pytest.fixture(scope="module")
def stall(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        _seek_only_prices(patch)
        return tb.sweep(STALL, **PRICING, out=tmp_path_factory.mktemp("stall"), report=False)


def test_every_interval_holds_the_exact_worth(stall):
    rows = _rows(stall)
    assert len(rows) == 6 + 3 + 2 + len(OMENS)
    for name, row in rows.iterrows():
        assert row.low <= EXACT.get(name, 0) <= row.high, name
        assert row.worth == pytest.approx(EXACT.get(name, 0), abs=1), name
    assert list(rows.offered[["Apple", "Bread", "Duck", "Sun"]]) == pytest.approx([1, 3 / 4, 1 / 4, 1 / 7], abs=0.02)


def test_the_faulty_are_named_and_their_victims_are_not(stall):
    rows = _rows(stall)
    chosen = rows[rows.decision != "dealt"]
    faulty = {"Bargain": "dominant", "Dud": "dead", "gold": "dominant", "tin": "dead"}
    never_asked = {"go on": "undecided", "stop": "undecided"}
    assert dict(chosen.verdict) == dict.fromkeys(chosen.index, "fine") | faulty | never_asked
    assert dict(rows.verdict[list(OMENS)]) == dict.fromkeys(OMENS, "fine") | {"Comet": "dominant", "Storm": "dead"}
    # Each then costs what the sound card of the same points does.
    assert dict(rows.suggested_price.dropna()) == {"Bargain": 3, "Dud": 2}


def test_it_is_stored_and_told(stall):
    header = "decision,name,offered,taken,worth,low,high,verdict,suggested_price,suggested_change"
    assert _cells(stall.folder / "worth.csv")[0] == header.split(",")
    loaded = tb.load(stall.folder)
    assert loaded.table("worth").equals(stall.table("worth"))
    assert "Price Bargain at 3 (it is 1) and Dud at 2 (it is 4)." in " ".join(loaded.summary().split())
    names = {text.get_text() for text in loaded.figure("worth").axes[0].texts}
    assert names == {"Apple", "Bread", "Cheese", "Duck", "Bargain", "Dud"}


def test_the_sweeps_own_players_judge_an_edited_card(stall):
    """They had given up Dud, which now costs what Bread does."""
    rows = tb.recheck(stall.folder, set={"cards.Dud.cost": 2, "cards.Bargain.cost": 3}).set_index("name")
    assert dict(rows.verdict_before) == {"Bargain": "dominant", "Dud": "dead"}
    assert set(rows.verdict) == {"fine"}
    # Each has an equal, so only the players' own slips give it any worth. Bargain had 4.5.
    assert all((rows.low <= 0.1) & (rows.high >= 0) & (rows.worth < 0.3))


@pytest.mark.parametrize("gain", [0.05, 3.5, 25])
def test_no_verdict_or_price_stands_that_a_better_player_could_overturn(stall, monkeypatch, gain):
    before = _rows(stall)
    monkeypatch.setattr(exploitability, "slack", lambda _record: gain / 100)
    loaded = tb.load(stall.folder)
    after, said = _rows(loaded), " ".join(loaded.summary().split())
    assert list(after.worth) == list(before.worth)
    assert list(after.low) == pytest.approx(list(before.low - gain))
    assert list(after.high) == pytest.approx(list(before.high + gain))
    chosen = after[after.decision != "dealt"]
    assert all(chosen.low[chosen.verdict == "dominant"] > 1)
    assert all(chosen.high[chosen.verdict == "dead"] < 1)
    # Gold is worth 8, and Bargain 4.5.
    stands = {0.05: {"gold", "Bargain", "Dud", "Duck"}, 3.5: {"gold"}, 25: set()}[gain]
    for name in ("gold", "Bargain", "Dud", "Duck"):
        assert after.verdict[name] == (before.verdict[name] if name in stands else "undecided"), name
    assert after.suggested_price.notna().any() == ("Price Bargain" in said) == (gain < 1)
    assert ("Among players of this strength, Bargain" in said) == (gain > 1)


@pytest.mark.long
def test_a_card_gets_one_price_that_mends_it_at_every_table():
    """Alone, a player would buy Dud at 3. With two, Cheese is the better buy at that price."""
    Path("sizes.csv").write_text("name,cost,points,players\nApple,1,6,\nCheese,3,18,2 only\nDuck,4,24,\nDud,4,12,\n")
    Path("calm.csv").write_text("name,points\nCalm,0\n")
    sheets = {"cards": "sizes.csv", "omens": "calm.csv"}
    table = tb.sweep(STALL, **STUDY | {"players": [1, 2]}, set=sheets, report=False).table("worth")
    dud = table[table.name == "Dud"]
    assert list(zip(dud.players, dud.verdict, dud.suggested_price, strict=True)) == [(1, "dead", 2), (2, "dead", 2)]
    assert list(table.players[table.name == "Cheese"]) == [2]


@pytest.mark.long
def test_a_card_without_a_price_is_told_what_to_print():
    """Every card is free. At 7 points Gem would still be the one to take, and at 6 it is like the others."""
    Path("free.py").write_text(FREE)
    Path("free.csv").write_text("name,points,weight\nGem,9,2\nCup,6,1\nRing,6,3\nBowl,6,2\n")
    tuned = tb.tune("free.py", **STUDY, target="cards", out="tuned", report=False)
    assert tuned.changes == {"cards.Gem.points": 6}
    assert set(_rows(tuned.after).verdict) == {"fine"}
    assert _cells("tuned/cards-repriced.csv")[1] == ["Gem", "6", "2"]
    assert "Change Gem's points to 6 (it is 9), as in" in " ".join(tuned.summary().split())
    assert dict(_rows(tuned.before).suggested_change.dropna()) == {"Gem": "points=6"}
    assert "Change Gem's points to 6 (it is 9). Retested" in " ".join(tuned.before.summary().split())
    (valuation,) = tuned.before._run.worth
    assert Valuation.from_json(json.loads(json.dumps(valuation.to_json()))).repairs == tuned.changes


@pytest.mark.parametrize(("points", "verdict"), [(6, "fine"), pytest.param(5, "dead", marks=pytest.mark.long)])
def test_a_card_that_players_only_overlook_is_not_dead(points, verdict):
    """The players learned to leave Bowl when it was poor. Now it is as good as the others, or nearly."""
    Path("free.py").write_text(FREE)
    Path("free.csv").write_text("name,points,weight\nGem,6,2\nCup,6,1\nRing,6,3\nBowl,2,2\n")
    table = setting(Path("free.py").resolve(), strategy="learned:effort=0.01")
    with open_runner(RunOptions(threads=1)) as runner:
        (taught,) = runner.train([table], 1, assess=False)
        edited = subjects.edited(taught, {("cards", "Bowl"): Edit("points", 2, points, points - 2)})
        examiner = Examiner(edited, 1, 0.01, 0, runner.trainer(1).do)
        look = examiner.first_look()
    bowl = examiner.subjects[-1]
    assert max(look.evidence[bowl].uses) < 1
    assert look.verdict(bowl) == verdict


@pytest.mark.long
def test_a_varied_card_is_valued_in_each_version():
    """At 12 points, Duck is worse than a cheaper card, but players who began on the printed game may still buy it."""
    study = {"vary": {"cards.Duck.points": [12, 30]}, "report": False}
    results = tb.sweep(STALL, **STUDY, **study)
    rows = results.table("worth").set_index("cards.Duck.points")
    assert list(zip(rows.name, rows.verdict == "fine", strict=True)) == [("Duck", False), ("Duck", True)]
    assert rows.low[30] <= (30 - 18) / 4 <= rows.high[30]
    said = " ".join(results.summary().split())
    assert "does not say whether Duck is too strong or too weak" in said
    assert "It is fine at points=30." in said
    unvalued = tb.sweep(STALL, **STUDY | {"strategy": "random"}, **study)
    assert "Unknown: this run did not value it." in " ".join(unvalued.summary().split())


@pytest.mark.usefixtures("stall")
@pytest.mark.long
def test_tune_writes_the_sheet_with_only_the_prices_changed(monkeypatch):
    _seek_only_prices(monkeypatch)
    tuned = tb.tune(STALL, **PRICING, target="cards", set={"cards.Dud.cost": 4}, out="tuned", report=False)
    assert tuned.changes == {"cards.Bargain.cost": 3, "cards.Dud.cost": 2}
    wanted = _cells(STALL.with_suffix(".csv"))
    wanted[-2][2], wanted[-1][2] = "3", "2"
    assert _cells("tuned/cards-repriced.csv") == wanted
    assert "Dud" not in Path("tuned/tuned.toml").read_text("utf-8")
    after = _rows(tuned.after)
    assert set(after.verdict[after.decision == "buy"]) == {"fine"}
    assert "Bargain at 3 (it is 1)" in " ".join(tuned.summary().split())


@pytest.mark.long
def test_a_lone_player_loses_score_and_a_resumed_run_gives_the_same(monkeypatch):
    Path("sound.csv").write_text("name,cost,points\nApple,1,6\nDuck,3,24\n")
    Path("calm.csv").write_text("name,points\nCalm,0\n")
    sheets = {"cards": "sound.csv", "omens": "calm.csv", "haggle": True}
    study = {"players": 1, "strategy": "learned:effort=0.01", "games": 400, "set": sheets, "report": False}
    whole = tb.sweep(STALL, **study, threads=2)
    rows = _rows(whole)
    assert list(rows.worth[["Apple", "Duck"]]) == pytest.approx([6 / 2, (24 - 6) / 2], abs=0.7)
    assert rows.low["gold"] <= 8 <= rows.high["gold"]
    assert list(rows.verdict[["Apple", "Duck"]]) == ["fine", "fine"]
    assert (rows.worth.isna()["stop"], rows.verdict["stop"]) == (True, "fine")

    def stop(*_arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("tabletop_balance.analysis.worth.examiner.Examiner._retrain", stop)
        with pytest.raises(KeyboardInterrupt):
            tb.sweep(STALL, **study, out="cut")
    # Only the folder can spare it the first screening.
    monkeypatch.setattr("tabletop_balance.simulate.engine.store.cache", Forgetful)
    screened, screen = [], probes._screened
    monkeypatch.setattr(probes, "_screened", lambda lab, *more: screened.append(len(more[0])) or screen(lab, *more))
    assert tb.sweep(STALL, **study, out="cut", resume=True, threads=1).table("worth").equals(whole.table("worth"))
    assert 0 < max(screened) < len(rows)


def test_what_cannot_be_valued_is_refused_at_once(refused, monkeypatch):
    assert "Leave out --strategy" in refused(f"tune {STALL} --target cards --strategy random")
    assert "Run it alone" in refused(f"tune {STALL} --target cards --target seats")
    monkeypatch.setattr(subjects, "MOST_SUBJECTS", 10)
    assert "has 18 cards and options to value" in refused(f"sweep {STALL} --strategy learned")
