"""A strategy's loop takes short cuts where it can prove them right. These are at the edges of those proofs."""

import numpy as np
import pytest

from tabletop_balance.simulate.compile import lane_widths
from tabletop_balance.simulate.compile.machine import new_machine
from tabletop_balance.simulate.compile.vectors import vectorised
from tabletop_balance.simulate.games.escalpo.accelerator import Weigher
from tabletop_balance.simulate.games.escalpo.state import BLOCK, view_at
from tabletop_balance.simulate.games.escalpo.weighing import is_steady, weighing_loop
from tests.helpers import USUAL, write
from tests.settings import setting


def policy_of(body, parameters=""):
    head = "from tabletop_balance import escalpo\ndef helper(view):\n    return view.turn\n@escalpo.survivor\n"
    write("my.py", f"{head}def mine(view, card, lean=2.0):\n    return {body}\n")
    table = setting("escalpo", **USUAL | {"survivor": f"my.py:mine{parameters}"})
    return table.strategies["survivor"].policies["survivor"].bind(3, table.rules)


@pytest.fixture
def state():
    return setting("escalpo", **USUAL).prepare(1).watch(0)


def each_holder(weight):
    return " + ".join(f"({weight} if view.hands[{seat}][card] else 0.0)" for seat in range(3))


@pytest.mark.parametrize(
    ("body", "parameters", "is_in_bytes"),
    [
        (each_holder(85.0), "", True),
        (each_holder(86.0), "", False),
        (each_holder(1.5), "", False),
        (each_holder("lean"), ":lean=15", True),
        (each_holder("lean"), ":lean=16", False),
        (each_holder("lean"), ":lean=2.5", False),
        (each_holder("lean * lean"), ":lean=15", False),
        (f"({each_holder(5.0)}) * ({each_holder(5.0)})", "", True),
        (f"({each_holder(6.0)}) * ({each_holder(5.0)})", "", False),
        (f"{each_holder(0.5)} + (view.preferences[2] < card) + (view.scores[1] > 3)", "", False),
        (f"{each_holder(-1.0)} + 2.0", "", False),
        (f"{each_holder('lean')} + 2.0", ":lean=-1", False),
    ],
)
def test_narrow_lanes_give_pythons_weights(state, monkeypatch, body, parameters, is_in_bytes):
    bound, answers = policy_of(body, parameters), []
    weigher = Weigher(bound, 3)
    weigher.loop(state.ctypes.data, 1, weigher.addresses[1])
    expected = np.array([[bound.ask(view_at(state, 1, game), card) for game in range(BLOCK)] for card in range(5)])
    np.testing.assert_allclose(state["weights"][1], np.where(expected < 0, np.nan, expected), atol=1e-20)

    in_8_bits = lane_widths.in_8_bits
    monkeypatch.setattr(lane_widths, "in_8_bits", lambda text: answers.append(in_8_bits(text)) or answers[-1])
    vectorised(weighing_loop(bound, 3).translation.code, new_machine())
    assert bool(answers[0]) == is_in_bytes


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("lean if view.prefers[card] else view.starting_scores[view.seat]", True),
        ("view.turn + card", False),
        ("view.hands[0][card]", False),
        ("view[0] + card", False),
        ("helper(view) + card", False),
        ("(lambda: view.score)() + card", False),
    ],
)
def test_only_a_survivor_who_cannot_see_the_turn_is_asked_once_a_round(body, expected):
    assert is_steady(policy_of(body).policy) == expected
