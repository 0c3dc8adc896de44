"""How events are told, and what a designer's own lines add to them."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.events import EVERYONE, NO_ONE, Event, Replay, Thing
from tabletop_balance.simulate.game.box import Box
from tabletop_balance.simulate.game.narrator import SENTENCES, Narrator
from tests.helpers import write

WORDING = {"take": "{seat:Seat} takes {things:idol} from {pile:pile}.", "whisper": "Someone whispers."}
CAST = [Thing("Otter {0}", 0b01), Thing("Seal")]


def take(name, seen_by=EVERYONE, owner=None):
    return Event("take", EVERYONE, {"seat": 0, "pile": ["bag", owner]}, [Thing(name, seen_by)])


def test_an_unseen_event_does_not_even_split_a_sentence():
    events = [take("Moon", 0b01), take("Sun"), Event("whisper", NO_ONE, {}), take("Sun"), take("Star", 0b01, owner=0)]
    replay = Replay(WORDING, CAST, events)
    assert replay.told() == [
        "Seat 1: Otter {0}; Seat 2: Seal.",
        "Otter {0} takes Moon and Sun from the bag.",
        "Someone whispers.",
        "Otter {0} takes Sun from the bag.",
        "Otter {0} takes Star from their bag.",
    ]
    assert replay.told(1) == [
        "Seat 2: Seal.",
        "Seat 1 takes Sun x2 and an idol from the bag.",
        "Seat 1 takes an idol from their bag.",
    ]
    stored = Replay.from_json(json.loads(json.dumps(replay.to_json())))
    assert [stored.told(seat) for seat in (None, 0, 1)] == [replay.told(seat) for seat in (None, 0, 1)]


def said(text, *values, seen_by="nobody"):
    events = []
    Narrator(events, Box(), SimpleNamespace(players=3)).say(text, values, seen_by)
    return Replay(SENTENCES, (), events)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("{} and {:>4} of {:.1f}, {:,}", (np.int64(3), 7, 2.25, 12345)),
        ("{1} {{0}} {0!r} {0!s} {2}", (1, "{things} {0:seat}", True)),
        ("{[1]} {:{}} {}", ((4, 5), 6, 3, np.arange(3))),
    ],
)
def test_a_line_is_filled_in_as_python_would(text, values):
    assert said(text, *values).told() == [text.format(*values)]


def test_a_line_with_no_values_stands_as_it_is():
    line = f"The bank holds { {'amber': 2} }, {{}} and {{0:seat}}."
    assert said(line).told() == [line]


@pytest.mark.parametrize(
    ("seen_by", "seats"),
    [
        ("nobody", []),
        ("all", [0, 1, 2]),
        (0, [0]),
        (np.int64(2), [2]),
        ((1, 2, 1), [1, 2]),
        (np.array([1, 0, 0]), [0, 1]),
        (np.array([True, False, False]), [0]),
        ([], []),
    ],
)
def test_a_line_reaches_its_audience(seen_by, seats):
    replay = said("{:Seat} nods to {:seat}.", 0, 2, seen_by=seen_by)
    assert replay.told() == ["Seat 1 nods to seat 3."]
    assert [seat for seat in range(3) if replay.told(seat)] == seats


@pytest.mark.parametrize(
    "seen_by", ["everyone", 3, -1, True, None, 1.5, (0, 3), [True, False], np.array(1)[None, None]]
)
def test_a_wrong_audience_is_refused(seen_by):
    with pytest.raises(tb.BalanceError, match='seen_by is "all", "nobody", a seat'):
        said("Hush.", seen_by=seen_by)


WHISPERS = """
    import numpy as np
    import tabletop_balance as tb

    game = tb.Game("Whispers", players=3)
    WORDS = ("low", "high")

    @game.rules
    def play(table, rules):
        table.say(WORDS[table.below(1)])
        table.say("{} pair", "a" if table.players else "no", seen_by=(0, 2))
        table.say("last", seen_by=np.arange(3) == 2)
        table.say("drawn", seen_by=table.below(1))
        return 0
"""


def test_audiences_compile_and_a_line_without_one_is_in_no_seats_side(refused):
    write("game.py", WHISPERS)
    results = tb.sweep("game.py", games=10, learned=False)
    sides = [results.replay(seat=seat).splitlines()[3:-1] for seat in (1, 2, 3)]
    assert sides == [["a pair", "drawn"], [], ["a pair", "last"]]
    assert "\nlow\n" in results.replay()
    write("wrong.py", WHISPERS.replace('"last"', '"{:Seat}", 3'))
    assert "line 11: {:Seat} takes a seat, not 3. With 3 players, seats are 0 to 2" in refused("sweep wrong.py")
