"""Stepping, with branches taken and undone on the way, plays the same game as running straight through."""

import collections
import gc
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.compile.program import Program
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.compiled_game import CannotPauseError, CompiledGame
from tabletop_balance.simulate.game.pausing import Outcome
from tabletop_balance.simulate.game.stepping import OWN_CHOICE
from tabletop_balance.simulate.game.tape_game import TapeGame
from tests import every
from tests.helpers import EXAMPLES, write
from tests.settings import setting
from tests.simulate.game.made_up_rules import made_up_game

FORMS = [TapeGame, CompiledGame]
EXAMPLE_NAMES = sorted(file.name for file in EXAMPLES.glob("*.py"))
# Seat 0 names a fault, which then happens. Option 0 is none.
FAULTY = """
    from typing import NamedTuple
    import numpy as np
    import tabletop_balance as tb

    class View(NamedTuple):
        total: int

    game = tb.Game("Faulty", players=2, measures={"points": ""})
    fault = game.decision("fault", View, options=7)

    @fault
    def careful(view, option):
        return (option == 0) / (view.total + 1)

    def third(row, place):
        return row[place]

    @game.rules
    def play(table, rules):
        row, total = np.zeros(3, np.int64), 0
        for _ in range(4):
            chosen = table.choose(fault, 0, View(total))
            row[0] += table.roll(6)
            total += third(row, 9 if chosen == 1 else 0) // int(chosen != 2)
            if chosen == 3:
                return 5
            if chosen == 4:
                table.count("points", 2e6)
                return 0
            if chosen == 5:
                total = -1
            if chosen == 6:
                row = np.ones(100_000, np.int64)
        return table.highest([total, 30])
"""
forms = pytest.mark.parametrize("form", FORMS)


def match_of(source, **study):
    return setting(write("game.py", source).resolve(), **study).prepare(3)


def example(name):
    return setting(every.GAMES[name], **every.study(name)).prepare(3)


def told(question, form=TapeGame):
    """So that it can be compared. A compiled game shows no view, but its strategies choose by theirs."""
    return question and question._replace(view=repr(question.view) if form is TapeGame else None)


def view_of(game, match):
    (plain := TapeGame(match)).restore(game.save())
    return plain.question.view


def straight_through(match, number):
    """The questions of a game that is never paused, and its log."""
    asked = []
    return asked, match.play_plain(number, lambda _, question: asked.append(told(question)))


def wander(game, chance, steps):
    """Any options, on any luck."""
    for _ in range(steps):
        if game.question and chance.random() < 0.3:
            game.reseed(chance.getrandbits(64))
        if game.question:
            game.step(chance.choice([None, *game.question.options]))


def check_stepping(match, game, number, branches):
    asked, log = straight_through(match, number)
    chance, saved = random.Random(number), {}
    game.start(number)
    for place, (question, option) in enumerate(zip(asked, log.moves, strict=True)):
        if chance.random() < branches / len(asked):
            saved[place] = game.save()
            wander(game, chance, chance.choice([1, 3, 30]))
            game.restore(saved[chance.choice(list(saved))])
            wander(game, chance, 2)
            game.restore(saved[place])
        shown = question if isinstance(game, TapeGame) else question._replace(view=None)
        assert (told(game.question, type(game)), game.outcome) == (shown, None)
        assert game.step(chance.choice([None, option])) == option
    end = game.save()
    game.start(number + 1)
    game.restore(end)
    assert (game.question, game.outcome) == (None, Outcome.of(log))
    if isinstance(game, TapeGame):
        assert game.log.replay().told() == match.replay(number).told()


@forms
@pytest.mark.parametrize("name", every.cases(EXAMPLE_NAMES))
def test_every_example(form, name):
    match = example(name)
    game = form(match)
    for number in (0, 2**32 + 1):
        check_stepping(match, game, number, branches=2)


@forms
def test_a_branch_counts_toward_no_tally(form):
    match = example("rumour.py")
    before = tallies.to_json(match.play(0, 50))
    check_stepping(match, form(match), 0, branches=6)
    assert tallies.to_json(match.play(0, 50)) == before


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(each, marks=pytest.mark.long) for each in (2, 3))])
def test_made_up_rules(seed):
    match = match_of(made_up_game(seed), strategy="fussy")
    for game in (form(match) for form in FORMS):
        for number in range(15):
            check_stepping(match, game, number, branches=4)


@forms
def test_the_outcome_is_what_a_run_counts(form):
    for name in ("duel.py", "siege.py", "mole.py"):
        match = example(name)
        game, shares = form(match), 0
        for number in range(12):
            game.start(number)
            while game.question:
                game.step()
            shares += np.array(game.outcome.shares)
        by_winners = match.play(0, 12)[tallies.OUTCOMES].sum(axis=1)[:, 1:]
        assert shares == pytest.approx((by_winners / np.arange(1, len(shares) + 1)).sum(axis=1))


@forms
def test_a_mistake_in_a_branch_is_explained_and_undone(form):
    match = match_of(FAULTY, strategy="careful")
    game = form(match)
    game.start(0)
    game.step()
    here = game.save()
    for moves, cause in (
        ([1], "line 16"),
        ([3], "not a seat"),
        ([4], "points"),
        ([5, None], "line 13"),
    ):
        with pytest.raises(BalanceError, match=cause):
            list(map(game.step, moves))
        assert (game.question, game.outcome) == (None, None)
        for misuse in (game.step, game.save, lambda: game.reseed(1)):
            with pytest.raises(ValueError, match="game"):
                misuse()
        game.restore(here)
    with pytest.raises(ValueError, match="option 7"):
        game.step(7)
    while game.question:
        game.step()
    assert game.outcome == Outcome.of(match.play_plain(0))


@forms
def test_a_branch_has_the_luck_of_its_seed(form):
    game = form(match_of(FAULTY.replace("range(4)", "range(1)"), strategy="careful"))
    game.start(0)
    here = game.save()

    def first_roll(seed):
        game.restore(here)
        game.reseed(seed)
        game.step()
        return game.outcome.scores[0]

    rolls = [first_roll(seed) for seed in range(300)]
    assert rolls[:20] == [first_roll(seed) for seed in range(20)]
    assert all(25 < rolls.count(face) < 75 for face in range(1, 7))


def test_a_check_that_only_compiled_play_makes_names_its_line():
    game = CompiledGame(match_of(FAULTY, strategy="careful"))
    game.start(0)
    here = game.save()
    game.step()
    game.reseed(-1)
    with pytest.raises(BalanceError, match=r"line 24.*zero"):  # NumPy's number divides by it quietly.
        game.step(2)
    game.restore(here)
    assert game.step() == 0


def test_a_heap_that_fills_stops_only_its_branch():
    match = match_of(FAULTY, strategy="careful")
    small, large = CompiledGame(match, heap_bytes=100_000), CompiledGame(match)
    small.start(0)
    here = small.save()
    with pytest.raises(CannotPauseError, match=r"line 33.*more memory"):
        small.step(6)
    small.restore(here)
    while small.question:
        small.step()
    assert small.outcome == Outcome.of(match.play_plain(0))
    large.restore(here)
    assert (large.step(6), large.step(6)) == (6, 6)


@pytest.mark.parametrize("step", [448, pytest.param(64, marks=pytest.mark.long)])
def test_lists_that_fill_the_heap_at_any_point_spoil_nothing(step):
    match, filled = match_of(made_up_game(0), strategy="fussy"), collections.Counter()
    for size in range(0, 40_000, step):
        game = CompiledGame(match, heap_bytes=size)
        try:
            game.start(1)
            while game.question:
                game.step()
        except CannotPauseError:
            filled[len(game.tape.moves)] += 1
        else:
            assert game.outcome == Outcome.of(match.play_plain(1))
            break
    assert len(filled) > 1
    assert game.outcome


def test_rules_that_do_not_compile_are_left_to_the_tape():
    source = FAULTY.replace("return row[place]", "return int(str(row[place]))").replace("options=7", "options=1")
    match = match_of(source, strategy="careful")
    with pytest.raises(CannotPauseError, match=r"line 16.*string"):
        CompiledGame(match)
    check_stepping(match, TapeGame(match), 0, branches=2)


@forms
def test_the_dice_fall_the_same_however_many_decisions_come_between(form):
    source = FAULTY.replace(
        "if chosen == 3:\n                return 5", "if chosen == 3:\n                table.choose(fault, 1, View(0))"
    )
    game = form(match_of(source, strategy="careful"))
    for number in range(10):
        totals = []
        for option in (0, 3):
            game.start(number)
            while game.question:
                game.step(option)
            totals.append(game.outcome.scores[0])
        assert totals[0] == totals[1]


@forms
def test_a_saved_game_does_not_hold_the_next_card(form):
    game = form(match := example("rumour.py"))
    game.start(0)
    here, hands = game.save(), set()
    for seed in range(30):
        game.restore(here)
        game.reseed(seed)
        while game.question.seat == 0:
            game.step(game.question.options[0])
        hands.add(view_of(game, match).hand.tobytes())
    assert len(hands) > 3


def search(game, saved, number):
    """It tries each option of each decision on luck of its own, and then lets the strategy choose."""
    status, tried = stepping.start(game, number), 0
    while status == stepping.PAUSED:
        stepping.save(game, saved)
        for place, option in enumerate(game.console.options[: game.console.words[stepping.OPTIONS]].copy()):
            stepping.reseed(game, place)
            tried += stepping.step(game, option) in (stepping.PAUSED, stepping.ENDED)
            stepping.restore(game, saved)
        if stepping.step(game, 9999) != stepping.REFUSED:
            return -1
        status = stepping.step(game, OWN_CHOICE)
    return 1000 * tried + int(100 * game.console.seats[stepping.SHARE, 0])


def test_compiled_code_searches_a_game():
    saved = np.zeros(2**17, np.int64)
    for match in (example("rumour.py"), match_of(made_up_game(0), strategy="fussy")):
        game = CompiledGame(match)
        program = Program(search, (), (game.game, saved), "a search", numbers=1)
        for number in range(5):
            asked, log = straight_through(match, number)
            found = program.run(program.pack(game.game, saved), number)
            assert divmod(found, 1000) == (sum(len(each.options) for each in asked), int(100 * game.outcome.shares[0]))
            assert game.outcome == Outcome.of(log)


def test_a_position_moves_between_games_forms_and_threads():
    match = example("rumour.py")
    for number, (first, second) in enumerate(itertools.product(FORMS, repeat=2)):
        one, other = first(match), second(match)
        one.start(number)
        wander(one, random.Random(number), 8)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(other.restore, one.save()).result()
        while one.question:
            assert (told(one.question, None), one.step()) == (told(other.question, None), other.step())
        assert one.outcome == other.outcome


@forms
def test_threads_branch_at_once(form):
    match = match_of(made_up_game(0), strategy="fussy")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: check_stepping(match, form(match), number, branches=6), range(12)))


def test_a_dropped_game_leaves_no_thread():
    gc.collect()
    game, before = TapeGame(example("pig.py")), set(threading.enumerate())
    for number in range(5):
        game.start(number)
    del game
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()
