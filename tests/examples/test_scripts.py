"""The examples of real size: each compiles, always ends, can be copied, and has a script that beats random play."""

from pathlib import Path

import pytest

from tabletop_balance.simulate.tallies import OUTCOMES
from tests import every
from tests.helpers import EXAMPLES
from tests.settings import setting

GAMES = 400


@pytest.mark.parametrize("name", every.OF_REAL_SIZE)
@pytest.mark.long
def test_the_script_wins_three_duels_in_four_against_random_play(name):
    wins = 0
    for seat in (0, 1):
        script = {f"strategy@{seat + 1}": every.study(name)["strategy"]}
        duel = setting(EXAMPLES / name, players=2, strategy="random", set=script)
        assert duel.obstacles == []
        outcomes = duel.prepare(1).play(0, GAMES)[OUTCOMES][seat].sum(axis=0)
        assert outcomes.sum() == GAMES  # None is unfinished.
        wins += outcomes[1]
    assert wins > 0.75 * 2 * GAMES


@pytest.mark.parametrize("name", every.cases(every.OF_REAL_SIZE))
def test_a_copy_comes_with_its_sheets(name, balance):
    balance(f"init new --game Mine --like {name}")
    copy = setting(Path("new", "Mine.py"), players=2, strategy="random")
    assert "win" in copy.prepare(1).replay(0).told()[-1]
