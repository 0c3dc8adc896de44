"""Whole sweeps of small games with a planted way to win, early end or pair of cards, and of games with none."""

import json
import re
from dataclasses import replace

import pytest

import tabletop_balance as tb
from tabletop_balance._api.results import Results
from tabletop_balance._runs.runner import as_played
from tabletop_balance.analysis.results.observations import Observations
from tabletop_balance.analysis.story import plans
from tabletop_balance.analysis.story.observer import Observer
from tabletop_balance.analysis.worth.subjects import subjects_of
from tabletop_balance.simulate.engine.trainer import Trainer
from tests.helpers import FIXTURES, pdf_pages, write
from tests.reports.test_ending_sentences import assert_has_no_gaps
from tests.reports.test_sentences import answers

WAYS, DECIDED = "Is there more than one way to win?", "When is the game decided?"
PAIRS = "Are any two cards worth far more together than apart?"
QUICK, THOROUGH = "learned:effort=0.02", {"strategy": "learned:effort=0.16", "games": 12_000}


@pytest.fixture(scope="module")
def guilds():
    """Each round a seat waves a flag, to no effect, and then farms or trades. Wages come whatever it does."""
    game = tb.Game("Guilds", players=2, settings={"trade": 2.0, "legacy": 0.0})
    game.counter("points", per_seat=True, start=0.0)
    game.counter("round")
    flag, work = game.decision("flag", options=["red", "blue"]), game.decision("work", options=["farm", "trade"])

    @game.rules
    def play(table, rules):
        for number in range(6):
            table.round = number
            for seat in range(2):
                table.choose(flag, seat)
                is_farming, luck = table.choose(work, seat) == "farm", table.roll(4)
                table.gain(seat, 2.0 * luck * is_farming, "farms")
                table.gain(seat, rules.trade * luck * (not is_farming), "trade")
                table.gain(seat, 2, "wages")
            if number == 0:
                table.gain(table.below(2), rules.legacy, "wages")
        return table.highest()

    return game


def observed(game, points=None, *, is_dealt=False, **settings):
    """Its plans and pairs, without the long training and valuation that a sweep would make first."""
    results = tb.sweep(game, set=settings, games=100, experiments=False, strategy="random" if is_dealt else QUICK)
    run, setting = results._run, as_played(results._settings[0], results._run, results._run.everything[0])
    setting = setting.knowing({slot: replace(each, effort=0.16) for slot, each in setting.learned.items()})
    gained = {each: 1.0 for each in subjects_of(setting) if each.sheet and each.is_dealt == is_dealt}
    observer = Observer(setting, 0, 10_000, lambda groups, _: [list(map(done, group)) for group in groups])
    tried = [] if is_dealt else observer.plans(points or {}, 42, gained, 24)
    run.observations = [Observations(0, None, None, tried, *observer.combos(gained, 12))]
    return Results(run)


def done(job):
    return job.work(job.setting, *job.arguments, lambda _: None)


def verdicts(results):
    return dict(results.table("plans")[["name", "verdict"]].to_numpy())


@pytest.mark.long
def test_a_plan_that_dominates_is_on_page_one_and_is_stored(guilds, monkeypatch):
    results = tb.sweep(guilds, set={"trade": 1.2}, out="run", **THOROUGH)
    assert_has_no_gaps(results)
    assert verdicts(results) == {"farms": "dominates", "trade": "falls short", "wages": "is no plan"}
    first = pdf_pages("run/report.pdf")[0]
    assert re.search(r"No\. With 2 players, going for “farms” gets (4[6-9]|5[0-4]) wins in 100", first)
    assert "Pay more for “trade”, or less for “farms”" in first
    story = results.table("story").set_index("measure").value
    assert 0.3 < story.real_choices <= 0.55  # No flag matters, nor any work once the game is decided.
    assert not answers(results)[DECIDED].advice
    assert tb.load("run").summary() == results.summary()

    monkeypatch.setattr(Trainer, "_run", None)  # Nothing is left to do.
    assert tb.sweep(guilds, set={"trade": 1.2}, **THOROUGH).summary() == results.summary()


@pytest.mark.parametrize(
    ("trade", "expected", "answer"), [(1.2, ["dominates", "falls short"], "No. "), (2, ["holds its own"] * 2, "Yes.")]
)
def test_one_way_to_win_is_told_from_two(guilds, trade, expected, answer):
    results = observed(guilds, {"farms": 30, "trade": 7.5 * trade, "wages": 12}, trade=trade)
    assert verdicts(results) == dict(zip(["farms", "trade", "wages"], [*expected, "is no plan"], strict=True))
    assert answers(results)[WAYS].answer[:4] == answer
    assert answers(results)[WAYS].is_on_page_one == (answer == "No. ")


def test_a_game_whose_choices_do_not_matter(guilds):
    results = tb.sweep(guilds, strategy=QUICK, games=8000)
    found = answers(results)
    assert_has_no_gaps(results)
    assert "A pick at random does about as well" in found["How many decisions are real choices?"].answer
    assert re.search(r"skill settles [0-5] games", found["How much is skill, and how much luck?"].answer)
    assert not found[DECIDED].advice
    results.save("run")
    assert tb.load("run").summary() == results.summary()


def test_a_game_that_one_early_stroke_of_luck_decides(guilds):
    results = tb.sweep(guilds, set={"legacy": 40}, strategy=QUICK, games=4000)
    found = answers(results)[DECIDED]
    assert re.match(r"Early\. With 2 players, it is as good as decided after 1[5-9]%", found.answer)
    assert found.is_on_page_one
    assert "plans" not in results.tables


def test_a_quick_sweep_is_spared_it_all(guilds):
    assert "story" not in tb.sweep(guilds, set={"legacy": 40}, strategy=QUICK, games=500).tables


def judged(**outcomes):
    """Each is a pushed player's wins, and its points from the sources a, b and c."""
    pushes = [plans.Push("points" * (name != "free"), name) for name in outcomes]
    done = [
        json.dumps([{"value": wins, "std_error": 0.005, "games": 10_000}, dict(zip("abc", points, strict=False))])
        for wins, *points in outcomes.values()
    ]
    return [each.verdict for each in plans.judged(pushes, done, is_score=False)]


def test_a_plan_that_needs_the_other_source_too_does_not_dominate():
    assert judged(free=(0.5, 10, 10), a=(0.48, 12, 8), b=(0.1, 2, 14)) == ["holds its own", "falls short"]
    assert judged(free=(0.5, 10, 10), a=(0.2, 14, 2), b=(0.1, 2, 14)) == ["falls short", "falls short"]


def test_a_minor_source_that_fails_makes_no_other_dominant():
    mixed = judged(free=(0.5, 12, 10, 2), a=(0.5, 14, 9, 1), b=(0.45, 11.5, 12, 2), c=(0.27, 8, 8, 7))
    assert mixed == ["holds its own", "holds its own", "falls short"]
    assert judged(free=(0.5, 30, 0), a=(0.5, 30, 0), b=(0.1, 20, 4)) == ["holds its own", "falls short"]


def test_two_sources_from_the_same_deeds_are_one_plan():
    found = judged(free=(0.5, 20, 10, 0), a=(0.5, 20, 10, 0), b=(0.5, 20, 10, 0), c=(0.1, 0, 0, 20))
    assert found == ["dominates", "is no plan", "falls short"]


def test_plans_are_held_against_a_player_who_trained_as_briefly():
    assert judged(free=(0.3, 10, 10), a=(0.3, 20, 0), b=(0.28, 0, 20)) == ["holds its own", "holds its own"]


CARDS = """
    name,suit,points,qty
    Key,iron,1,3
    Lock,iron,1,3
    Nail,iron,1,3
    Pin,iron,1,3
    Crown,gold,7,3
    Ring,gold,7,3
    Chain,gold,3,3
    Cup,gold,2,3
"""


def hoard(*, is_dealt):
    """Each seat ends with four cards. Whoever has both the Key and the Lock gets the treasure."""
    game = tb.Game("Hoard", players=3, settings={"treasure": 0})
    game.sheet("cards", str(write("hoard.csv", CARDS).resolve()), columns={"suit": ["iron", "gold"], "points": int})
    deck, hand = (
        game.pile("deck", seen_by="nobody" if is_dealt else "all"),
        game.pile("hand", per_seat=True, seen_by="all"),
    )
    take = None if is_dealt else game.decision("take", options=deck)

    @game.rules
    def play(table, rules):
        cards = rules.cards
        table.fill(deck)
        if is_dealt:
            table.shuffle(deck)
            table.deal(deck, hand, 4)
        else:
            for turn in range(12):
                table.move(table.choose(take, turn % 3), deck, hand[turn % 3])
        for seat in range(3):
            has_both = table.copies(cards["Key"], hand[seat]) > 0 and table.copies(cards["Lock"], hand[seat]) > 0
            table.gain(seat, table.total(cards.points, hand[seat]) + rules.treasure * has_both + table.roll(10))
        return table.highest()

    return game


def test_a_pair_of_cards_is_found_and_two_strong_cards_are_no_pair():
    game = hoard(is_dealt=True)
    planted, plain = (observed(game, is_dealt=True, treasure=each) for each in (20, 0))
    (found,) = planted.table("combos").query("verdict == 'combo'").to_dict("records")
    assert (found["name"], found["with"]) == ("Key", "Lock")
    assert answers(planted)[PAIRS].answer.startswith("Yes. Key and Lock add")
    assert answers(plain)[PAIRS].reading.endswith(
        "None that we can show. That is with 3 players. Of 28 pairs, the likeliest were retested on fresh games."
    )


@pytest.mark.long
def test_cards_that_are_chosen_have_their_kinds_and_pairs_tried():
    game = hoard(is_dealt=False)
    plain, planted = (observed(game, treasure=each) for each in (0, 20))
    assert verdicts(plain) == {"gold": "dominates", "iron": "falls short"}
    assert answers(plain)[PAIRS].answer == "None that we can show."
    assert answers(planted)[PAIRS].answer.startswith("Yes. Key and Lock add")


def test_what_a_run_stored_reads_back_whole():
    stored = json.loads((FIXTURES / "observations-format-3.json").read_text())
    assert Observations.from_json(stored).to_json() == stored
