"""The search for a fix, with judges that know each version's true miss."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabletop_balance.analysis.results.targets import Miss
from tabletop_balance.analysis.search import UNCHANGED, Lever, Search, changes_of


class Judge:
    """`gap` takes the changes. The interval round it narrows with the games."""

    def __init__(self, levers, gap):
        self.levers, self.gap, self.played = levers, gap, {}

    def __call__(self, versions, games):
        self.played |= {each: max(games, self.played.get(each, 0)) for each in versions}
        gaps, reach = [self.gap(changes_of(each, self.levers)) for each in versions], 50 / games**0.5
        return [None if gap is None else Miss(gap, gap - reach, gap + reach, gap) for gap in gaps]


@pytest.mark.parametrize("best", [0, 3, 17, 29, 40])
def test_a_long_range_is_crossed_within_the_budget(best):
    levers = [Lever("far", [20, *range(20), *range(21, 41)]), Lever("idle", [0, 1, 2])]
    judge = Judge(levers, lambda changes: max(abs(changes.get("far", 20) - best) - 1, 0))
    found = changes_of(Search(levers, judge, 100_000, 100_000).climb(UNCHANGED), levers)
    assert list(found) == ["far"]
    assert abs(found["far"] - best) <= 1 + 0.2 * abs(20 - best)
    assert sum(judge.played.values()) <= 100_000


@given(st.integers(0, 10**6), st.lists(st.integers(-5, 5), min_size=1, max_size=30))
def test_a_climb_keeps_to_any_budget_and_only_gains(budget, effects):
    levers = [Lever(str(place), [0, 1, 2]) for place in range(len(effects))]
    judge = Judge(levers, lambda changes: abs(12 + sum(effects[int(name)] * each for name, each in changes.items())))
    found = changes_of(Search(levers, judge, budget, budget).climb(UNCHANGED), levers)
    assert sum(judge.played.values()) <= budget
    assert all(effects[int(name)] for name in found)
    assert not found or judge.gap(found) < 12


def test_a_joint_move_crosses_a_plateau_that_single_steps_cannot():
    levers = [Lever(name, [0, 1, 2]) for name in "abcd"]
    judge = Judge(levers, lambda changes: 0 if changes == dict.fromkeys("abc", 1) else 9)
    joint = [(("a", 1), ("elsewhere", 1)), *(tuple((name, step) for name in "abc") for step in (2, 1))]
    assert Search(levers, judge, 10**5, 10**5).climb(UNCHANGED) == UNCHANGED
    assert changes_of(Search(levers, judge, 10**5, 10**5, joint).climb(UNCHANGED), levers) == dict.fromkeys("abc", 1)


@given(st.lists(st.integers(-5, 5), min_size=3, max_size=3), st.integers(2, 12))
def test_without_a_budget_the_smallest_fix_is_found(effects, start):
    def gap(changes):
        is_refused = changes.get("a") == 2
        return None if is_refused else abs(start + sum(effects["abc".index(k)] * v for k, v in changes.items())) - 0.5

    levers = [Lever(name, [0, 1, 2, 3]) for name in "abc"]
    search = Search(levers, Judge(levers, gap), 100_000)
    search.race([UNCHANGED])
    search.explore()
    every = (dict(zip("abc", each, strict=True)) for each in itertools.product(range(4), repeat=3))
    least = min((gap(each), sum(each.values())) for each in every if gap(each) is not None)
    best = search.ranked(search.misses)[0]
    assert (search.misses[best].value, search.size(best)) == least
