from collections import Counter
from fractions import Fraction

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.games.voodoo import odds as exact
from tabletop_balance.simulate.games.voodoo.costs import Cost
from tests.reference.turns import Turn, rolls

KNOWN = [
    ("skull pumpkin", 0.3279, Fraction(3703239857, 4897760256), 0.8284),
    ("skull skull", 0.1962, Fraction(47846585971, 78364164096), 0.6988),
    ("skull pumpkin ghost", 0.1582, Fraction(18285037, 40310784), 0.6673),
    ("skull skull pumpkin", 0.0907, Fraction(60034409, 181398528), 0.5432),
    ("skull pumpkin *", 0.3279, Fraction(64247573, 90699264), None),
    ("skull ★x3", 0.5981, Fraction(8124571, 10077696), None),
    ("skull pumpkin ★x3", 0.3279, Fraction(425, 1296), None),
]


@pytest.mark.parametrize(("cost", "none", "discard", "free"), KNOWN)
def test_known_chances(cost, none, discard, free):
    assert tb.odds(cost) == discard
    assert round(float(tb.odds(cost, reroll="none")), 4) == none
    assert free is None or round(float(tb.odds(cost, reroll="free")), 4) == free


def brute_force(cost):
    needs = Counter(dict(enumerate(cost.counts)))
    return Turn(lambda dice: float(len(dice) >= cost.size and needs <= Counter(dice)))


def chance_from_fresh_roll(turn, dice, free):
    return sum(chance * turn.best(roll, free)[0] for roll, chance in rolls(dice))


def test_the_brute_force_finds_five_of_a_kind():
    """OEIS A096256."""
    turn = Turn(lambda dice: float(len(set(dice)) == 1))
    assert chance_from_fresh_roll(turn, 5, 2) == pytest.approx(347897 / 7558272, abs=1e-12)


@pytest.mark.parametrize("dice", [2, 3, 4])
@pytest.mark.parametrize(("rule", "free"), [("none", 0), ("discard", None), ("free", 2)])
def test_every_shape_against_trying_every_keep(dice, rule, free):
    for cost in exact.shapes(dice):
        expected = chance_from_fresh_roll(brute_force(cost), dice, free)
        assert float(exact.odds(cost, dice, rule).chance) == pytest.approx(expected, abs=1e-12), cost


def test_the_advised_move_is_a_best_one():
    cost = Cost((2, 1, 0, 0, 0, 0))
    turn = brute_force(cost)
    for roll, _ in rolls(5):
        move = exact.best_move(cost, tuple(roll.count(face) for face in range(6)), "discard")
        kept = tuple(face for face, count in enumerate(move.keep) for _ in range(count))
        achieved = turn.keeping(kept, len(kept) + move.rerolled, None) if move.rerolled else turn.stop(roll)
        assert float(move.chance) == pytest.approx(achieved) == pytest.approx(turn.best(roll, None)[0])


def test_dice_left_for_one_skull_with_two_dice():
    # Both dice stay if either is a skull, 11 times in 36. Otherwise one is discarded.
    assert exact.odds(Cost((1, 0, 0, 0, 0, 0)), 2, "discard").dice_left == 1 + Fraction(11, 36)


def test_the_command_prints_all_three_rules(balance):
    said = balance("odds 'skull pumpkin'").said
    assert all(part in said for part in ("printed rule 75.61%", "no reroll 32.79%", "two free rerolls 82.84%"))
    assert "3703239857/4897760256" in balance("odds 'skull pumpkin' --exact").out


def test_the_command_advises_on_a_roll(balance):
    advice = balance("odds 'skull pumpkin' --roll 'skull bat bat crow ghost'").said
    assert "Keep skull, discard one die, and reroll the other 3" in advice
    assert f"{1 - (5 / 6) ** 6:.2%}" in advice
    assert "the cost is paid" in balance("odds 'skull pumpkin' --roll 'skull pumpkin bat'").said


def test_the_table_of_shapes(balance):
    assert "A A B 33.10% 9.07% 54.32%" in balance("odds").said
    assert "A B C D E F any any" in balance("odds --dice 8").said


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("odds skul", 'Did you mean "skull"'),
        ("odds skull --dice 9", "from 2 to 8"),
        ("odds --roll skull", "--roll needs a cost"),
        ("odds skull --roll '6 skull'", "at most 5"),
    ],
)
def test_mistakes(refused, line, expected):
    assert expected in refused(line)
