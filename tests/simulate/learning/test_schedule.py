"""The schedules do what docs/learner.md says of them."""

import pytest

from tabletop_balance.simulate.learning.config import DECISIONS
from tabletop_balance.simulate.learning.schedule import Change, Schedule


def beginner(decisions=DECISIONS, **kind):
    usual = dict.fromkeys(("is_taught", "is_tabled", "is_wide", "is_deep"), False)
    return Schedule.of_beginner(decisions, **usual | kind)


def warm(schedule, change=Change.RULES, players=2, **kind):
    return schedule.warmed(change, players, **{"is_unsure": False, "is_guessing": False} | kind)


def lesson(schedule):
    """In hundredths of the training."""
    return sum(schedule.taught(schedule.decisions * part // 100) > 1e-9 for part in range(100))


def test_a_wide_game_makes_an_eighth_as_many_random_moves_unless_it_has_no_luck():
    usual = beginner().exploration(0.5, 40)
    assert beginner(is_wide=True).exploration(0.5, 40) == pytest.approx(usual / 8)
    assert beginner(is_wide=True, is_deep=True).exploration(0.5, 40) == usual


def test_the_lesson_is_a_third_as_long_after_a_table_of_three():
    taught = beginner(is_taught=True)
    assert [lesson(each) for each in (taught, warm(taught, players=2), warm(taught, players=3))] == [30, 30, 10]
    assert lesson(warm(beginner(), players=3)) == 0


def test_a_player_who_is_guessing_imitates_no_script():
    assert lesson(warm(beginner(is_taught=True), is_unsure=True, is_guessing=True)) == 0


def test_a_short_warm_start_takes_small_steps_unless_it_has_much_to_unlearn():
    def first_step(schedule):
        return schedule.rate(schedule.age(0))

    short, taught = beginner(DECISIONS // 10), beginner(DECISIONS // 10, is_taught=True)
    assert first_step(warm(short)) < first_step(warm(beginner())) / 2
    for bold in (warm(short, Change.AIM), warm(short, is_unsure=True), warm(taught)):
        assert first_step(bold) >= first_step(warm(beginner()))


def test_a_very_short_training_is_not_softened():
    assert warm(beginner(DECISIONS // 8), Change.RIVALS).softens
    assert not warm(beginner(DECISIONS // 100)).softens
