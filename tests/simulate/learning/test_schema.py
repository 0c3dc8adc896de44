"""Any view becomes numbers: different views differ, and compiled code agrees with Python."""

import collections
import enum
import json
import random
from dataclasses import dataclass, field, make_dataclass, replace
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

from tabletop_balance.simulate.compile.program import Program
from tabletop_balance.simulate.learning import schema
from tabletop_balance.simulate.learning.inference import Samples
from tabletop_balance.simulate.learning.shape import DecisionShape
from tabletop_balance.simulate.learning.storage import from_bytes
from tests.helpers import FIXTURES


class Suit(enum.Enum):
    CUPS = "c"
    COINS = "o"
    WANDS = "w"


@dataclass(frozen=True)
class Card:
    name: str
    suit: Suit
    points: int
    cost: dict


class Pip(NamedTuple):
    suit: Suit
    rank: int


@dataclass
class Player:
    coins: int
    hand: list = field(default_factory=list)
    best: Card | None = None


SUITS, NAMES = list(Suit), ["wood", "clay", "ore"]
CARDS = [Card(f"card {n}", SUITS[n % 3], n % 4, {Suit.CUPS: n % 2, Suit.COINS: 1}) for n in range(9)]
# Each makes another value of every pair of numbers below 3.
VIEWS = {
    "table": lambda a, b: [[a, 0], [0, b]],
    "array": lambda a, b: np.full((2, 2), a * 3 + b),
    "numbers": lambda a, b: [b] * (a + 1),
    "names": lambda a, b: (NAMES[a], SUITS[b]),
    "mixed tuple": lambda a, b: (NAMES[a], b + 0.1),
    "card": lambda a, b: CARDS[a * 3 + b] if a or b else None,
    "hand": lambda a, b: [CARDS[b]] * (a + 1),
    "made cards": lambda a, b: [Pip(SUITS[a], 1), Pip(SUITS[b], 2)] + [Pip(Suit.CUPS, 3)] * a,
    "counter": lambda a, b: collections.Counter({SUITS[a]: b + 1}),
    "grid": lambda a, b: {(a, b): NAMES[a]},
    "set": lambda a, b: {a, 3 + b},
    "record": lambda a, b: {"coins": a, "hand": [CARDS[b]]},
    "players": lambda a, b: [Player(a, [CARDS[0]] * b, CARDS[a] if b else None), Player(1, [CARDS[1]])],
}
PAIRS = [(a, b) for a in range(3) for b in range(3)]


def shape_for(values, constants=CARDS):
    samples = Samples(constants)
    for value in values:
        samples.add({"it": value})
    return DecisionShape("move", (), 2).reading(samples.readers(["it"]))


def flatten_made(make, readers, lengths, out, a, b):
    out[:] = schema.write_view((make(a, b),), readers, lengths)
    return 0


@pytest.mark.parametrize("kind", VIEWS)
def test_different_views_give_different_numbers_compiled_or_stored(kind):
    shape = shape_for(VIEWS[kind](*pair) for pair in PAIRS)
    rows = [shape.flatten([VIEWS[kind](*pair)]).tolist() for pair in PAIRS]
    assert len(set(map(tuple, rows))) == len(PAIRS)
    assert len(dict(shape.fields)) == len(shape.fields)
    assert schema.from_json(json.loads(json.dumps(schema.to_json(shape.readers)))) == shape.readers

    inputs = np.array([shape.numbers]), np.zeros(shape.numbers, np.float32)
    program = Program(flatten_made, (VIEWS[kind], shape.schema), inputs, (kind, shape.readers), numbers=2)
    assert program.obstacles == []
    for pair, row in zip(PAIRS, rows, strict=True):
        program.run(program.pack(*inputs), *pair)
        assert inputs[1].tolist() == row


def test_a_hand_is_counted_by_card_and_by_the_cards_numbers():
    luck = random.Random(1)
    shape = shape_for(luck.sample(CARDS[:6], luck.randrange(5)) for _ in range(50))

    def read(hand):
        return dict(zip(dict(shape.fields), shape.flatten([hand]).tolist(), strict=True))

    hand = [CARDS[7], CARDS[1], CARDS[7], CARDS[2]]  # Random play never showed the first.
    found = read(hand)
    assert found["it.(all).(count)"] == 4
    assert found["it.(all).has /points"] == sum(card.points for card in hand)
    assert found["it.(all).has /suit=COINS"] == 3
    assert [count for name, count in found.items() if "is card 7" in name] == [2]
    assert read([replace(card, points=9) for card in hand]) == found  # An edited card goes by its name.
    assert not any(read(None).values())


def test_an_object_from_before_the_game_that_changes_is_read_by_what_it_holds():
    player = Player(0)

    def values():
        for player.coins in range(5):
            yield player

    shape = shape_for(values(), [player])
    assert shape.flatten([Player(3)]).tolist() == [3]


def test_a_stored_player_still_reads_its_views():
    """It learned to name the suit of the one card that the hint holds."""
    player = from_bytes((FIXTURES / "learned-format-2.npz").read_bytes(), "the sample")
    for number, suit in enumerate(enum.Enum("Suit", "SUN MOON STAR")):
        card = make_dataclass("Card", ["suit", "marks"])(suit, {"n": number})
        assert player.chances("name", [SimpleNamespace(cards=[card])])[number] > 0.6


def test_a_large_view_is_read_in_less_detail():
    cards, luck = [Card(f"card {n}", SUITS[n % 3], n % 4, {}) for n in range(400)], random.Random(1)
    tables = [[Player(0, luck.sample(cards, luck.randrange(9))) for _ in range(8)] for _ in range(20)]
    shape = shape_for(tables, cards)
    assert len({shape.flatten([each]).tobytes() for each in tables}) == len(tables)
