"""Games that people play, through the calls that the page makes."""

import collections
import itertools
import json
import shutil
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance._api import play, workbench_jobs
from tests.helpers import FIXTURES, ROOT, write
from tests.playing import SECRET_CARDS, SECRETS, Chair, rows_of

EXAMPLES = sorted(map(str, (ROOT / "examples").glob("*.py")))

# Take one to three matches. Whoever takes the last wins, so a multiple of four is lost.
MATCHES = """
import tabletop_balance as tb

game = tb.Game("Matches", players=2)
game.counter("matches", start=22)
take = game.decision("take", options=range(1, 4))


@take
def sharp(view, option):
    return option == (view.matches % 4 or 1)


@game.rules
def play(table, rules):
    while True:
        for seat in range(2):
            table.matches -= table.choose(take, seat, allowed=lambda count: count <= table.matches)
            if table.matches == 0:
                return seat
"""


@pytest.fixture(autouse=True)
def seeds(monkeypatch):
    numbers = itertools.count()
    monkeypatch.setattr(play.secrets, "randbelow", lambda _: next(numbers))


@pytest.fixture
def matches():
    chair = Chair(write("matches.py", MATCHES))
    chair.start()
    return chair


@pytest.fixture
def secrets():
    write("secrets.csv", SECRET_CARDS)
    return Chair(write("hidden.py", SECRETS))


def briefly_trained(game, first="random"):
    return Chair(write("brief.toml", f'game = "{game}"\nstrategy = ["{first}", "learned:effort=0.1"]').resolve())


def saved_test_holds(chair, swap=("", "")):
    """Every line of it holds, up to the one that the designer is to delete."""
    test = Path(chair.ask("test", note="")["file"])
    exec(test.read_text("utf-8").replace(*swap), names := {"__file__": str(test)})
    with pytest.raises(pytest.fail.Exception, match="Write your rule"):
        names["test_my_rule"]()


def left(chair):
    return chair.thing("matches")["amounts"][0]


def stored(chair):
    (file,) = chair.home.glob("plays/*/game.json")
    return file


def log_of(chair):
    return stored(chair).with_name("plays.csv")


@pytest.mark.parametrize("source", [*EXAMPLES, "escalpo", "voodoo"], ids=lambda source: Path(source).stem)
def test_a_whole_game_is_played_resumed_and_logged(source):
    chair = Chair(source)
    chair.start()
    midway = chair.play(4)
    assert chair.open().ask("look")["scene"] == midway["scene"]
    saved_test_holds(chair)
    ending = chair.play()["scene"]["ending"]
    rows = rows_of(log_of(chair))
    assert [seat for seat, row in enumerate(rows) if row["winner"] == "yes"] == ending["winners"]


def sent_to_seat_0(**changes):
    """All that the browser is sent in a game whose rules are changed only in what seat 0 does not see."""
    rules = SECRETS
    for line in changes.values():
        rules = rules.replace("    for _ in range(rules.rounds):", f"    {line}\n    for _ in range(rules.rounds):")
    chair = Chair(write("hidden.py", rules))
    play.secrets.randbelow = lambda _: 1
    sent = [chair.start(), chair.choose("1"), chair.ask("look"), chair.ask("undo"), *map(chair.choose, "20")]
    return json.dumps([{**each, "mark": "", "has_replaced": ""} for each in sent])


def test_nothing_that_a_seat_cannot_see_changes_what_it_is_sent(secrets):
    hidden = {
        "card": "a, b = table._stack(hand[1]), table._stack(deck); x, y = a.cards[0], b.cards[0]; "
        "a.cards[0], b.cards[0] = y, x; a.counts[[x, y]] = 0, 1; b.counts[[x, y]] = 1, 0",
        "dice": "table._dice[0][1] = table._dice[0][1][[1, 2, 3, 4, 5, 0]]",
        "counter": "table.purse[1] += 9",
        "setup": "table.oath[1] = table.oath[0]",
        "character": "table._sheet.dealt[1] = table._sheet.dealt[0]",
        "line": "table.say('A whisper.', seen_by=1)",
        "choice": "table.choose(guess, 1)",
    }
    usual = sent_to_seat_0()
    assert sent_to_seat_0(**hidden) == usual
    for seen in ("table.purse[0] += 9", "table.oath[0] = table.oath[1]", "table.peek(0, hand[1])"):
        assert sent_to_seat_0(seen=seen) != usual
    assert "Worth 3." in usual
    assert "too strong" not in usual


def test_a_curtain_sends_nothing_until_the_next_person_looks(secrets):
    first = secrets.start(people=2, has_curtain=True)
    assert (first["seat"], first["is_curtained"], "scene" in first) == (1, True, False)
    secrets.ask("look", viewer=1)
    assert secrets.thing("hand", 1)["cards"]
    assert not secrets.thing("hand", 0)["cards"]
    assert "scene" not in secrets.choose("2")
    assert "chooses" not in json.dumps(secrets.ask("look", viewer=0))


def test_a_hint_finds_the_winning_move_and_a_blunder_is_the_swing():
    write("matches.py", MATCHES.replace("start=22", "start=14"))
    chair = briefly_trained("matches.py", "sharp")
    before = chair.start()["mark"]
    hint = chair.ask("hint")
    assert (hint["options"][0]["label"], hint["options"][0]["how_often"] > 0.9) == ("2", True)
    assert hint["estimate"]["value"] == pytest.approx(1, abs=0.1)
    for label in "231":  # The last leaves 6, and not 4.
        chair.choose(label)
    assert (chair.ask("hint", mark=before), chair.ask("look")["hints"]) == (None, 1)
    review = chair.play() and chair.ask("review")
    assert [each["value"] for each in review["estimates"]][:4] == pytest.approx([1, 1, 1, 0], abs=0.1)
    assert [each["turn"] for each in review["swings"]] == [3]


def test_a_hint_knows_no_secret():
    """One face of three wins, and the player is shown which only if `shown` is on."""
    rules = """
        from typing import NamedTuple
        import tabletop_balance as tb

        class View(NamedTuple):
            clue: int

        game = tb.Game("Guess", players=2, settings={"shown": False})
        guess = game.decision("guess", View, options=3)

        @game.rules
        def play(table, rules):
            secret = table.below(3)
            return 0 if table.choose(guess, 0, View(secret if rules.shown else 0)) == secret else 1
    """
    chair = briefly_trained(write("guess.py", rules).name)

    def followed(**values):
        chair.start(values=values)
        hint = chair.ask("hint") | {"mark": ""}
        return hint, chair.ask("move", option=hint["options"][0]["number"])["scene"]["ending"]["winners"] == [0]

    hints, wins = zip(*(followed() for _ in range(6)), strict=True)
    assert (hints, set(wins)) == (hints[:1] * 6, {True, False})
    assert hints[0]["estimate"]["value"] == pytest.approx(1 / 3, abs=0.06)
    for hint, wins in (followed(shown=True) for _ in range(4)):
        assert (hint["estimate"]["value"] > 2 / 3, wins) == (True, True)


@pytest.mark.parametrize("game", ["escalpo", "voodoo"])
def test_a_built_in_games_hints_can_be_followed_to_the_end(game):
    chair = Chair(game)
    chair.start(3)
    assert chair.ask("hint")["estimate"]["value"] == pytest.approx(1 / 3, abs=0.2)
    for _ in range(12):
        if chair.question:
            chair.ask("move", option=chair.ask("hint")["options"][0]["number"])
    won = 0 in chair.play()["scene"]["ending"]["winners"]
    *_, last_turn, end = (each["value"] for each in chair.ask("review")["estimates"])
    assert (end > 0, 0 <= last_turn <= 1) == (won, True)


def test_a_person_keeps_the_dice_that_they_pick():
    chair = Chair("voodoo")
    chair.start()
    first, *_, last = rolled = chair.thing("dice")["faces"]
    chair.choose("discard a die to reroll")
    assert {each["label"] for each in chair.question["options"]} == {*rolled, "keep none"}
    for label in (first, last, "roll the others"):
        chair.choose(label)
    assert f"keeps {first} {last}, discards a die" in chair.seen["scene"]["news"][0]
    assert not collections.Counter([first, last]) - collections.Counter(now := chair.thing("dice")["faces"])
    assert len(now) == len(rolled) - 1


@pytest.mark.parametrize(("game", "is_learned"), [("escalpo", False), ("voodoo", False), ("voodoo", True)])
def test_a_built_in_games_position_holds_for_its_copy_too(game, is_learned, balance):
    chair = Chair(game)
    offered = chair.ask("offer")["opponents"]
    style = {
        role: next(e["style"]["key"] for e in own if e["is_learned"] == is_learned) for role, own in offered.items()
    }
    chair.start(3, style=style)
    chair.play(7)
    saved_test_holds(chair)
    balance(f"init --game Mine --like {game}")
    saved_test_holds(chair, (f"GAME = {game!r}", "GAME = 'Mine.py'"))


def test_the_log_is_read_by_playtests_and_keeps_helped_games_apart(matches):
    matches.play()
    matches.start()
    matches.play()
    matches.ask("undo")
    matches.play()
    rows = rows_of(log_of(matches))
    assert (
        sorted((row["undos"], "hints or undo" in row["version"]) for row in rows)
        == [("0", False)] * 2 + [("1", True)] * 2
    )
    rates = tb.playtests(log_of(matches), report=False).win_rates
    assert set(rates.version) == {row["version"] for row in rows}


def test_undo_meets_the_same_luck_and_a_step_back_in_a_decision_is_free():
    chair = Chair(ROOT / "examples" / "fenmark.py")
    chair.start()
    while not chair.question["chosen"]:
        before = chair.seen["scene"]
        chair.ask("move", option=chair.question["options"][-1]["number"])
    assert (chair.ask("undo")["scene"], chair.seen["undos"]) == (before, 0)
    after = chair.play(6)["scene"]
    while chair.seen["scene"] != before:
        chair.ask("undo")
    assert chair.play(6)["scene"] == after
    assert chair.seen["undos"] > 0


def test_a_stale_tab_moves_nothing(matches):
    other = Chair(matches.source)
    other.ask("look")
    matches.choose("2")
    assert "another tab" in other.choose("1")["notice"]
    assert left(other) == left(matches) == 19
    with pytest.raises(tb.BalanceError, match="not on offer"):
        other.ask("move", option=7)


def test_a_game_goes_on_under_edited_rules_as_far_as_it_can(matches):
    for label in "231":
        matches.choose(label)
    assert left(matches) == 12
    write("matches.py", MATCHES.replace("start=22", "start=30"))
    assert "all been played again" in matches.open().ask("look")["notice"]
    assert left(matches) == 20
    write("matches.py", MATCHES.replace("count <= table.matches", "count < 3"))
    assert "last 2 moves" in matches.open().ask("look")["notice"]
    assert left(matches) == 19
    write("matches.py", MATCHES)
    assert not matches.open().ask("look")["notice"]
    assert left(matches) == 12


def test_a_move_that_breaks_the_rules_is_kept_until_they_are_mended_or_it_is_undone():
    broken = MATCHES.replace(
        "            if table.matches == 0", "            1 / (table.matches - 19)\n            if table.matches == 0"
    )
    chair = Chair(write("matches.py", broken))
    chair.start()
    with pytest.raises(tb.BalanceError, match=r"matches\.py, line"):
        chair.choose("3")
    chair.ask("undo", mark=None)
    assert left(chair) == 22
    with pytest.raises(tb.BalanceError):
        chair.choose("3")
    write("matches.py", MATCHES)
    chair.open().ask("look")
    assert left(chair) == 16


def test_a_new_game_can_be_taken_back(matches):
    matches.choose("2")
    assert matches.start()["has_replaced"]
    matches.ask("go back")
    assert left(matches) == 19


def test_a_stored_game_of_format_1_opens_and_a_later_or_damaged_one_says_so(matches):
    shutil.copy(FIXTURES / "played-game-1.json", stored(matches))
    assert matches.open().ask("look")["seats"][0]["name"] == "Zoë"
    assert (left(matches), matches.seen["hints"]) == (12, 1)
    for text, cause in (('{"format": 99}', "later release"), ("[", "damaged")):
        stored(matches).write_text(text)
        with pytest.raises(tb.BalanceError, match=cause):
            matches.ask("look")
    assert matches.start()["scene"]


def test_a_weakened_learned_player_slips():
    chair, tapes = Chair("escalpo"), set()
    offered = chair.ask("offer")["opponents"]
    style = {role: next(each["style"]["key"] for each in own if each["is_learned"]) for role, own in offered.items()}
    for strength in ("Full strength", "Full strength", "Beginner"):
        play.secrets.randbelow = lambda _: 5
        chair.start(style=style, strength=strength)
        chair.play()
        tapes.add(repr(json.loads(stored(chair).read_text())["steps"]))
    assert len(tapes) == 2
    assert "beginner" in chair.seen["seats"][1]["name"]


@pytest.mark.parametrize(("source", "seat"), [("escalpo", None), (str(ROOT / "examples" / "rumour.py"), 2)])
def test_the_replay_tab_ends_as_the_game_behind_the_figures_does(source, seat):
    bench = Chair(source).bench
    draft = bench.quickly(bench.describe().start)
    frames = workbench_jobs.replay(bench, draft, 3, seat)["frames"]
    told = bench.setting(study := bench.study(draft)).prepare(study.seed).replay(2).told(seat and seat - 1)
    assert frames[-1]["news"][-2:] == [line for line in told if line][-2:]
    hands = [each for frame in frames for each in frame["things"] if each["name"] == "hand"]
    assert all(each["is_open"] == (each["seat"] == 1) for each in hands)


def test_a_perfect_opponent_punishes_the_first_mistake():
    chair = Chair(write("matches.py", MATCHES))
    chair.start(style={"strategy": "perfect play"})
    seen = []
    while chair.question:
        chair.ask("move", option=chair.question["options"][0]["number"])
        seen.append(left(chair))
    assert seen == [20, 16, 12, 8, 4, 0]


@pytest.mark.usefixtures("untaught")
def test_a_learned_opponent_looks_ahead_and_so_finds_what_it_was_never_taught(monkeypatch):
    monkeypatch.setattr("tabletop_balance.simulate.learning.config.DECISIONS", 100)
    chair = Chair(write("matches.py", MATCHES.replace("start=22", "start=38")))
    (key,) = (each["style"]["key"] for each in chair.ask("offer")["opponents"]["strategy"] if each["is_learned"])
    chair.start(style={"strategy": key})
    seen = []
    while chair.question:
        chair.ask("move", option=chair.question["options"][0]["number"])
        seen.append(left(chair))
    assert seen[-4:] == [12, 8, 4, 0]
