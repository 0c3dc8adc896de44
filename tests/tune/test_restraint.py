"""Unless the designer says otherwise, a fix keeps the game that they made."""

import pytest

import tabletop_balance as tb
from tests.helpers import write

# The first seat gains 4 points in each round but the first, so one round is fair. So is a gift of 2.
ROUNDS = """
    import tabletop_balance as tb

    game = tb.Game("Rounds", players=2, settings={{"length": {length}, "gift": 0}}, measures={{"rounds": ""}})

    @game.rules
    def play(table, rules):
        table.count("rounds", rules.length)
        return 0 if table.below(100) < 50 + 4 * (rules.length - 1) - {gift} * rules.gift else 1
"""
POWERS = """
    import tabletop_balance as tb

    game = tb.Game("Powers", players=2, characters=["Owl", "Fox"], settings={{"power": {power}, "rest": 5}})

    @game.rules
    def play(table, rules):
        owl = 0 if table.character(0) == 0 else 1
        return owl if table.below(100) < 50 + 10 * rules.power[0] else 1 - owl
"""


def said(found):
    return " ".join(found.summary().split())


def test_a_far_shorter_game_is_no_fix():
    game = write("rounds.py", ROUNDS.format(length=3, gift=0))
    tuning = tb.tune(game, games=100_000)
    assert (tuning.met, tuning.changes) == (False, {})
    assert "changed the game's length by more than a fifth" in said(tuning)
    assert "Nothing allowed" not in said(tuning)
    assert "none clearly helps" in said(tb.sweep(game))
    assert tb.tune(game, games=100_000, allow={"length": "1..3"}).changes == {"length": 1}
    assert tb.tune(game, games=100_000, target=["seats", "rounds=0.5..4"]).changes == {"length": 1}


@pytest.mark.parametrize(("length", "changes"), [("3", {"gift": 2}), ("tb.Ranged(3, 1, 5)", {"length": 1})])
def test_a_declared_range_permits_it(length, changes):
    game = write("rounds.py", ROUNDS.format(length=length, gift=4 if length == "3" else 0))
    assert tb.tune(game, games=100_000).changes == changes


def test_no_character_loses_its_own_number():
    game = write("powers.py", POWERS.format(power={"Owl": 2, "Fox": 2}))
    assert tb.tune(game, games=100_000, target="characters").changes == {"power.Owl": 1}
    assert "power.Owl=0" not in tb.sweep(game).table("advice").changes.tolist()
    assert tb.tune(game, games=100_000, target="characters", allow={"power.Owl": "0..2"}).changes == {"power.Owl": 0}
