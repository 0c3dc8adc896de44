"""A player who reads cards and spaces: the compiled network against the plain one, and what it makes of a new card."""

import dataclasses
import hashlib

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.game import catalogues
from tabletop_balance.simulate.learning import storage, survey
from tabletop_balance.simulate.learning.memory import Memory
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.learning.weights import refitted
from tests.helpers import FIXTURES, write
from tests.settings import setting
from tests.simulate.learning.test_network import checked_parts, played, questions, scrambled

RULES = """
import tabletop_balance as tb

game = tb.Game("Orchard", players=2)
game.sheet("cards", "trees.csv", columns={"fruit": ["plum", "pear"], "crop": int, "height": int})
game.grid("field", 3, 3)
deck = game.pile("deck", seen_by="nobody")
hand = game.pile("hand", per_seat=True, seen_by="owner")
barn = game.pile("barn", seen_by="all")
game.counter("shade", on="field", per_seat=True, start=0.0)
game.counter("trees", on="field", kinds=["plum", "pear"])
plant = game.decision("plant", options={"card": hand, "space": "field"})
water = game.decision("water", options=["no", "yes"])


@game.rules
def play(table, rules):
    table.fill(deck)
    table.shuffle(deck)
    table.deal(deck, hand, 4)
    for turn in range(4):
        seat = turn % 2
        card, space = table.choose(plant, seat)
        table.move(card, hand[seat], barn)
        table.gain(seat, rules.cards.crop[card], "crops")
        table.trees[space, rules.cards.fruit[card]] += 1
        table.shade[seat, space] += rules.cards.height[card] / 2 - table.choose(water, seat)
    return table.highest()
"""
TREES = [f"Tree {n},{['plum', 'pear'][n % 2]},{n * 7 % 10},{n * 3 % 23}" for n in range(30)]


def orchard(folder, trees):
    write(folder / "trees.csv", "\n".join(["name,fruit,crop,height", *trees]))
    return write(folder / "orchard.py", RULES)


def arena_of(file):
    table = self_play(setting(file, players=2, strategy="random"))
    return table.game.arena(table, table.key(1))


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    return arena_of(orchard(tmp_path_factory.mktemp("orchard"), TREES))


def surveyed(arena):
    novice = Memory(LearnedPlayer.untrained(arena.shape))
    return survey.survey(played(arena, novice, 30), novice.encoding)


@pytest.fixture(scope="module")
def player(arena):
    return scrambled(surveyed(arena), 0, 0.08)


def assert_plays_as_the_plain_network(arena, player, grades=lambda _allowed: None):
    rollout = played(arena, Memory(player), 30, first=1000)
    assert len(rollout.steps) > 300
    for number, step, values, allowed in questions(rollout):
        outputs = player.outputs(number, values[None], step["seat"], 0, grades(allowed))[0]
        chances = np.exp(outputs[:-1]) * allowed
        assert step["chance"] == pytest.approx(chances[step["option"]] / chances.sum(), rel=1e-3)
        assert step["expected"] == pytest.approx(outputs[-1], abs=1e-4)


def test_compiled_play_has_the_plain_chances(arena, player):
    channels = {"hand[0] of cards", "chosen_card of cards", "trees[1] of field", "others_shade[0] of field"}
    assert channels <= player.encoding.channels.keys()
    assert_plays_as_the_plain_network(arena, player)


def test_past_its_limit_it_reads_fewer_channels_item_by_item(arena, monkeypatch):
    monkeypatch.setattr(survey, "MOST_LOCAL_INPUTS", 150)
    encoding = surveyed(arena)
    assert {bool(each.bins) for each in encoding.channels.values()} == {True, False}
    assert max(map(encoding.most_local_inputs, arena.shape.decisions)) <= 150
    assert_plays_as_the_plain_network(arena, scrambled(encoding, 0, 0.08))


def test_past_its_limit_of_items_it_reads_none(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogues, "MOST_ITEMS", 20)
    arena = arena_of(orchard(tmp_path, TREES[:29]))
    player = scrambled(surveyed(arena), 0, 0.08)
    assert not player.encoding.traits
    assert "hand[3]" in player.encoding.columns
    assert_plays_as_the_plain_network(arena, player)


def test_the_gradient_is_that_of_the_objective(arena, player):
    about_items = {"context", "pool", "item", "item traits", "channel", "channel traits", "local", "near", "query"}
    assert checked_parts(player, arena, 6) >= about_items | {"offered", "option traits", "hidden"}


STONES = """
import tabletop_balance as tb

game = tb.Game("Stones", players=2)
game.grid("field", 4, 5)
game.counter("stones", on="field", per_seat=True)
game.counter("moss", on="field")
place = game.decision("place", options="field")


@place(highest=True)
def corner(view, option):
    return option % 7


@game.rules
def play(table, rules):
    for turn in range(14):
        free = [space for space in rules.field.all if not table.stones[:, space].any()]
        table.stones[turn % 2, table.choose(place, turn % 2, among=free)] = 1
        table.moss[1 + table.below(20)] += turn % 3 == 0
    return table.highest([len(rules.field.groups(table.stones[seat])) for seat in range(2)])
"""


def test_it_reads_joined_spaces_and_its_teachers_advice_as_the_plain_network_does(tmp_path):
    table = self_play(setting(write(tmp_path / "stones.py", STONES), strategy="learned"))
    arena = table.game.arena(table, table.key(1))
    player = scrambled(surveyed(arena).taught_by("corner"), 0, 0.08)
    assert [name for name, each in player.encoding.channels.items() if each.has_groups] == [
        "stones[0] of field",
        "others_stones[0] of field",
    ]

    def grades(allowed):
        scores = np.arange(len(allowed)) % 7
        gaps = scores[allowed].max() - scores
        return np.where(gaps > 0, 128 + np.round(8 * np.log2(np.maximum(gaps, 1))), 3)

    assert_plays_as_the_plain_network(arena, player, grades)
    assert checked_parts(player, arena, 5, grades) >= {"groups", "advice"}
    assert storage.from_bytes(storage.to_bytes(player), "it").encoding.blocks == player.encoding.blocks


def test_a_board_with_too_many_channels_has_no_groups(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "MOST_MARKS", 2)
    encoding = surveyed(arena_of(write(tmp_path / "stones.py", STONES)))
    assert len(encoding.marks["field"]) == 3
    assert not any(each.has_groups for each in encoding.channels.values())


def test_a_stored_player_plays_the_same_games(arena, player):
    rounded = dataclasses.replace(player, weights=player.weights.astype(np.float16).astype(np.float32))
    opened = storage.from_bytes(storage.to_bytes(rounded), "it")
    assert opened.shape == player.shape
    first, second = (played(arena, Memory(each), 50).steps for each in (rounded, opened))
    assert first.tobytes() == second.tobytes()


def test_the_stored_sample_gives_the_same_bits_on_every_processor(arena):
    sample = storage.from_bytes((FIXTURES / "learned-format-3.npz").read_bytes(), "the sample")
    steps = played(arena, Memory(sample), 200).steps
    bits = b"".join(steps[name].tobytes() for name in ("option", "chance", "expected"))
    assert hashlib.sha256(bits).hexdigest()[:16] == "5cab599985b8f8a6"


def test_cards_keep_what_was_learned_of_them_when_the_sheet_is_sorted(player, tmp_path):
    other = arena_of(orchard(tmp_path, TREES[::-1]))
    turned, shape = refitted(player, other.shape.catalogues), player.shape.decisions[0]

    def chances(player, cards):
        view = np.zeros((1, shape.numbers))
        view[0, np.array(shape.places["hand"])[cards]] = 1
        return player.many_chances(0, view, np.isin(range(31), cards))[0, cards]

    assert chances(turned, [30, 26, 11]) == pytest.approx(chances(player, [1, 5, 20]))
    assert np.ptp(chances(player, [1, 5, 20])) > 0.01


def test_it_plays_a_card_that_it_has_never_seen_by_its_columns(arena, tmp_path):
    player = train(arena, 1, 200_000).player
    more = arena_of(orchard(tmp_path, ["Giant,plum,9,4", *TREES, "Stump,plum,0,4"]))
    steps, values = played(more, Memory(refitted(player, more.shape.catalogues)), 3000).views(0)
    offered = values[:, -33:] > 0
    giant, stump = ((steps["option"] == card).sum() / offered[:, card].sum() for card in (1, 32))
    assert giant > 0.7
    assert stump < 0.1  # A blind choice would take either 28 times in 100.


def test_a_player_from_python_sits_at_a_table_with_more_cards(tmp_path):
    (tmp_path / "more").mkdir()
    player = tb.learn(orchard(tmp_path, TREES), effort=0.02, games=100)
    edited = orchard(tmp_path / "more", [f"New {each}" for each in TREES] + TREES[:3])
    rates = tb.sweep(edited, strategy="random", set={"strategy@1": player}, games=2000).win_rates
    assert rates.win_rate.iloc[0] > 0.65
