"""`tune` for games that are not each against all."""

import pytest

import tabletop_balance as tb
from tests.helpers import ROOT, read_csv
from tests.made_up_endings import ALONE, SIDES, TOGETHER

SIEGE = ROOT / "examples" / "siege.py"


def test_the_cooperative_example_comes_into_its_band_at_every_table_size(balance):
    tuning = tb.tune(
        SIEGE,
        set={"walls.1": 60, "walls.2": 20, "walls.3": 25, "walls.4": 60},
        games=20_000,
        learned=False,
        out="fix",
        report=False,
    )
    assert set(tuning.before.win_rates.query("by == 'table'").verdict) == {"too easy", "too hard"}
    assert tuning.met
    assert list(tuning.changes) == ["walls.1", "walls.2", "walls.3", "walls.4"]
    balance("sweep fix/tuned.toml --seed 77 --no-report --out again")
    again = read_csv("again/win_rates.csv").query("by == 'table'")
    assert (again.players.tolist(), set(again.verdict), set(again.strategy)) == (
        [1, 2, 3, 4],
        {"on target"},
        {"steady"},
    )


def test_a_size_that_is_on_target_is_left_alone_and_a_range_is_kept_to():
    walls = tb.tune(SIEGE, players=1, set={"walls.1": 20}, games=20_000, learned=False).changes["walls.1"]
    tuning = tb.tune(SIEGE, players=[1, 2], set={"walls.1": walls, "walls.2": 20}, games=20_000, learned=False)
    assert list(tuning.changes) == ["walls.2"]
    with pytest.raises(tb.BalanceError, match="20 to 60"):
        tb.tune(SIEGE, allow={"walls.2": "50..70"})


@pytest.mark.parametrize(
    ("game", "given", "expected"),
    [
        (TOGETHER, {"target": "seats"}, 'unknown target "seats"'),
        (TOGETHER, {"target": "characters", "players": 5}, 'unknown target "characters"'),
        (SIDES, {"target": "difficulty"}, 'unknown target "difficulty"'),
        (ALONE, {"set": {"cast": "Ada"}}, "--target score=20..30"),
    ],
)
def test_a_target_that_does_not_apply_is_refused(game, given, expected):
    with pytest.raises(tb.BalanceError, match=expected):
        tb.tune(game, **given)
