"""The worlds behind a hint, against what a seat could work out by hand."""

import random

import numpy as np
import pytest

from tabletop_balance._api.play_records import Seat
from tabletop_balance._api.play_seating import Seating
from tabletop_balance.simulate.game.table.asking import OWN_CHOICE
from tabletop_balance.simulate.play import playouts
from tabletop_balance.simulate.play import worlds as worlds_module
from tabletop_balance.simulate.play.sitting import Sitting
from tabletop_balance.simulate.play.worlds import Worlds
from tests.helpers import ROOT, write
from tests.playing import SECRET_CARDS, SECRETS, Chair

# Seat 0 wins by naming what seat 1 has hidden.
HIDDEN = """
import tabletop_balance as tb

game = tb.Game("Hidden", players=2)
game.counter("pot")
hide = game.decision("hide", options=3)
wait = game.decision("wait", options=2)
guess = game.decision("guess", options=3)


@game.rules
def play(table, rules):
    numbers = [0, 1, 2]
    table.choose(wait, 0) if {late} else None
    {hiding}
    for _ in range({rounds}):
        table.pot += table.roll(6) // 4 + table.choose(wait, 1) * 2
        table.choose(wait, 0)
    return 0 if table.choose(guess, 0) == secret else 1
"""
# Only the spy may wreck, and all are told is whether someone did.
SPY = """
import tabletop_balance as tb

game = tb.Game("Spy", players=3)
act = game.decision("act", options=["help", "wreck"])
guess = game.decision("guess", options=range(1, 3))


@game.rules
def play(table, rules):
    spy = 1 + table.below(2)
    for _ in range({missions}):
        table.choose(act, 0, allowed=[True, False])
        wrecks = sum(table.choose(act, seat, allowed=[True, seat == spy]) for seat in (1, 2))
        table.say("{{}} wrecked.", wrecks, seen_by="all")
    return 0 if table.choose(guess, 0) == spy else spy
"""


def sit(source, seed, players=2, moves=None, until=None):
    bench = Chair(source).bench
    seating = Seating(
        bench, bench.describe().start, [Seat("Me"), *[Seat(style={"strategy": "random"})] * (players - 1)]
    )
    sitting = Sitting(seating.match(seating.key(seed), bench.scratch / "none", print), seating.staging, [0], {})
    sitting.follow([])
    sitting.play_on()
    luck = random.Random(seed)
    while sitting.question.decision != until and sum(step.is_chosen for step in sitting.steps) != moves:
        sitting.follow([*sitting.steps, sitting.as_chosen(luck.choice(sitting.question.options))])
        sitting.play_on()
    return sitting, Worlds(sitting.match, [step.number for step in sitting.steps], 0)


@pytest.fixture
def plainly(monkeypatch):
    monkeypatch.setattr(playouts.Playouts, "is_compiled", False)


def wins(sitting, worlds):
    """By option, the share of the worlds in which it wins."""
    ahead = playouts.Playouts(sitting.match)
    return [np.mean([ahead.play(each, option, 0, 1)[0, 1] for each in worlds]) for option in sitting.question.options]


@pytest.mark.usefixtures("plainly")
@pytest.mark.parametrize(
    ("hiding", "late", "rounds"),
    [
        ("secret = table.below(3)", False, 2),
        ("secret = table.below(3)", False, 36),
        ("secret = table.roll(3) - 1", True, 8),
        ("secret = table.choose(hide, 1)", True, 8),
        ("table.shuffle(numbers); secret = numbers[0]", False, 2),
        ("secret = table.choose_all(hide, seats=[1])[1]", True, 0),
    ],
)
def test_a_secret_in_the_rules_own_variables_is_drawn_afresh(hiding, late, rounds):
    sitting, search = sit(write("hidden.py", HIDDEN.format(hiding=hiding, late=late, rounds=rounds)), 1, until="guess")
    assert sorted(wins(sitting, [search.real()])) == [0, 0, 1]
    assert wins(sitting, search.sample(60)) == pytest.approx([1 / 3] * 3, abs=0.2)


@pytest.mark.usefixtures("plainly")
def test_a_secret_that_was_told_is_known():
    told = 'secret = table.below(3); table.say("It is {}.", secret, seen_by=0)'
    sitting, search = sit(write("hidden.py", HIDDEN.format(hiding=told, late=False, rounds=2)), 1, until="guess")
    assert wins(sitting, search.sample(20)) == wins(sitting, [search.real()])


def test_a_hidden_card_is_any_that_the_seat_has_not_seen_and_compiled_playouts_agree(monkeypatch):
    write("secrets.csv", SECRET_CARDS)
    sitting, search = sit(write("hidden.py", SECRETS), 3, until="guess")
    table, worlds = sitting.table, search.sample(60)
    _, hand, shown = table._design.box.piles
    seen = {table.top(hand[0]), table.top(shown)}
    compiled = wins(sitting, worlds)
    assert compiled == pytest.approx([0 if card in seen else 1 / 3 for card in range(1, 6)], abs=0.2)
    assert [compiled[card - 1] for card in seen] == [0, 0]
    assert playouts.Playouts(sitting.match).is_compiled
    monkeypatch.setattr(playouts.Playouts, "is_compiled", False)
    assert wins(sitting, worlds) == compiled


@pytest.mark.usefixtures("plainly")
@pytest.mark.parametrize("missions", [3, 8])
def test_a_role_is_not_given_away_by_moves_that_either_suspect_could_have_made(missions, monkeypatch):
    monkeypatch.setattr(worlds_module, "_SHORT_GAME", 15)
    sitting, search = sit(write("spy.py", SPY.format(missions=missions)), 1, players=3, until="guess")
    assert wins(sitting, search.sample(40)) == pytest.approx([0.5, 0.5], abs=0.25)


@pytest.mark.usefixtures("plainly")
@pytest.mark.parametrize("name", ["low_tide", "rumour"])
def test_worlds_of_a_card_game_differ_and_can_be_played_on(name):
    sitting, search = sit(ROOT / "examples" / f"{name}.py", 2, players=3, moves=5)
    worlds, ahead = search.sample(4), playouts.Playouts(sitting.match)
    assert len({tuple(world.luck) for world in (*worlds, search.real())}) == 5
    assert all(ahead.play(world, OWN_CHOICE, 0, 1)[0, playouts.TAKEN] in sitting.question.options for world in worlds)
