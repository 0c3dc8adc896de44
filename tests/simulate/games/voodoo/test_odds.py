from collections import Counter
from fractions import Fraction

import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.games.voodoo import odds as exact
from tabletop_balance.simulate.games.voodoo.costs import Cost
from tabletop_balance.simulate.games.voodoo.dice import PRINTED_REROLLS, Rerolls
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


def brute_force(cost, reroll_cost=1):
    needs = Counter(dict(enumerate(cost.counts)))
    return Turn(lambda dice: float(len(dice) >= cost.size and needs <= Counter(dice)), reroll_cost)


def chance_from_fresh_roll(turn, dice, free):
    return sum(chance * turn.best(roll, free)[0] for roll, chance in rolls(dice))


def test_the_brute_force_finds_five_of_a_kind():
    """OEIS A096256."""
    turn = Turn(lambda dice: float(len(set(dice)) == 1), None)
    assert chance_from_fresh_roll(turn, 5, 2) == pytest.approx(347897 / 7558272, abs=1e-12)
    # With a die to pay for each further reroll, five can no longer be alike.
    paying = Turn(lambda dice: float(len(dice) == 5 and len(set(dice)) == 1))
    assert chance_from_fresh_roll(paying, 5, 2) == pytest.approx(347897 / 7558272, abs=1e-12)


def test_one_named_five_of_a_kind_with_two_free_rerolls():
    """Each die has three tries, and a reroll that costs one of five dice puts the cost out of reach."""
    assert tb.odds("5 skull", free_rerolls=2) == (1 - Fraction(5, 6) ** 3) ** 5


@pytest.mark.parametrize("dice", [2, 3, 4])
@pytest.mark.parametrize(
    ("rule", "cost", "free"),
    [
        ({"reroll": "none"}, None, 0),
        ({"reroll": "free"}, None, 2),
        *(({"reroll_cost": cost, "free_rerolls": free}, cost, free) for cost in (1, 2, 3) for free in (0, 1, 3)),
    ],
    ids=str,
)
def test_every_shape_against_trying_every_keep(dice, rule, cost, free):
    for shape in exact.shapes(dice):
        expected = chance_from_fresh_roll(brute_force(shape, cost), dice, free)
        assert float(tb.odds(shape.shape, dice=dice, **rule)) == pytest.approx(expected, abs=1e-12), shape


def test_a_needed_die_is_sometimes_better_rerolled(balance):
    expected = chance_from_fresh_roll(brute_force(Cost((4, 1, 0, 0, 0, 0)), None), 5, 2)
    assert float(tb.odds("4 skull, bat", reroll="free")) == pytest.approx(expected, abs=1e-12)
    assert "Keep nothing, and reroll" in balance("odds '4 skull, bat' --free-rerolls 2 --roll 'bat, 4 crow'").said


def test_a_reroll_that_would_leave_no_die_cannot_be_taken():
    assert tb.odds("skull", reroll_cost=5) == tb.odds("skull", reroll="none")
    assert tb.odds("skull", reroll_cost=4) == 1 - Fraction(5, 6) ** 6
    assert tb.odds("skull bat", reroll_cost=5, free_rerolls=2) == tb.odds("skull bat", reroll="free")


def test_the_costs_belong_to_the_discard_rule():
    with pytest.raises(tb.BalanceError, match='belong to reroll="discard"'):
        tb.odds("skull", reroll="free", reroll_cost=2)


@pytest.mark.parametrize("rule", [PRINTED_REROLLS, Rerolls(cost=2), Rerolls(cost=2, free=1)], ids=str)
def test_the_advised_move_is_a_best_one(rule):
    cost = Cost((2, 1, 0, 0, 0, 0))
    turn = brute_force(cost, rule.cost)
    for roll, _ in rolls(5):
        move = exact.best_move(cost, tuple(roll.count(face) for face in range(6)), rule)
        kept = tuple(face for face, count in enumerate(move.keep) for _ in range(count))
        achieved = turn.keeping(kept, len(kept) + move.rerolled, 0) if move.rerolled else turn.stop(roll)
        assert float(move.chance) == pytest.approx(achieved) == pytest.approx(turn.best(roll, rule.free)[0])


def test_the_command_sets_another_rule_beside_the_printed_one(balance):
    said = balance("odds 'skull pumpkin' --reroll-cost 2 --roll 'skull bat bat crow ghost'").said
    assert f"your rule {float(tb.odds('skull pumpkin', reroll_cost=2)):.2%}" in said
    assert "printed rule 75.61%" in said
    assert "Keep skull, discard 2 dice, and reroll the other 2. The chance is then 30.56%" in said
    assert "Keep skull, and reroll the other 2" in balance("odds '2 skull' --free-rerolls 1 --roll 'skull 2 bat'").said
    assert "cost your rule printed rule" in balance("odds --free-rerolls 1").said


def test_dice_left_for_one_skull_with_two_dice():
    # Both dice stay if either is a skull, 11 times in 36. Otherwise one is discarded.
    assert exact.odds(Cost((1, 0, 0, 0, 0, 0)), 2, PRINTED_REROLLS).dice_left == 1 + Fraction(11, 36)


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
        ("odds skull --reroll-cost 0", 'reroll_cost: "0" is not a whole number from 1'),
        ("odds skull --free-rerolls -1", "from 0 to 10"),
        ("odds --roll skull", "--roll needs a cost"),
        ("odds skull --roll '6 skull'", "at most 5"),
    ],
)
def test_mistakes(refused, line, expected):
    assert expected in refused(line)
