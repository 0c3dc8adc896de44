"""Results that do not depend on how the work is divided."""

import math
import multiprocessing
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace

import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.results import statistics
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.engine import scheduler
from tabletop_balance.simulate.tallies import Progress
from tests.helpers import USUAL
from tests.settings import setting


def test_seeds_differ_and_other_settings_do_not_matter():
    def rates(**study):
        return tb.sweep("escalpo", **USUAL | study, games=5000).win_rates.query("players == 3").win_rate.tolist()

    assert rates(seed=1) == rates(seed=1, players=[4, 3]) != rates(seed=2)
    assert rates() == rates(killer="hunter", set={"bonus": 1})


def test_the_largest_figures_do_not_overflow_in_one_long_chunk():
    rules = {"bonus": 20, "killer_cards": [0, 0, 0], **{f"start.{seat}": 50 for seat in range(1, 7)}}
    table = setting("escalpo", **USUAL | {"players": 6, "survivor": "greedy:lean=1000000"}, set=rules)
    games, cubes = 1_000_000, 6 * (50 + 5 * (3 + 20))
    assert table.prepare(1).play(0, games)["measure:cubes_used"].tolist() == [
        *(games, games * cubes, games),
        *(games * cubes**2, games * cubes, games),
    ]


def test_tallies_hold_far_more_than_a_billion_games():
    total = some = setting("escalpo", **USUAL).prepare(1).play(0, 1000)
    for _ in range(60):
        total = tallies.add(tallies.add({}, total), total)
    total = tallies.from_json(tallies.to_json(total))
    assert total["outcomes"].sum() == 3 * 1000 * 2**60
    before, after = (statistics.ratio(each["measure:killer_cubes"], is_rate=False) for each in (some, total))
    assert after.value == before.value
    assert after.std_error == pytest.approx(before.std_error / 2**30, rel=0.01)


def test_work_in_flight_does_not_grow_with_the_games():
    class Pool:
        width, chunk_seconds, waiting, most = 2, 0.1, 0, 0

        def expect(self, *_):
            pass

        foresee = expect

        def submit(self, *_):
            self.waiting += 1
            self.most = max(self.most, self.waiting)
            return self

        def result(self, _timeout):
            self.waiting -= 1
            return {}, 0.1

    pool, progress = Pool(), [Progress(10**9)]
    scheduler.play([setting("escalpo", **USUAL)], 1, progress, pool)
    assert (progress[0].played, pool.most) == (10**9, 6)


class Clocked:
    """A pool that plays nothing, and says that a chunk took `cost(games)` seconds."""

    width, chunk_seconds = 2, 0.1

    def __init__(self, cost):
        self.cost, self.chunks = cost, []

    def expect(self, *_):
        pass

    foresee = expect

    def submit(self, _setting, _seed, _first, count):
        self.chunks.append(count)
        assert len(self.chunks) < 50_000, "the chunks have dwindled"
        played = Future()
        played.set_result(({}, self.cost(count)))
        return played


@pytest.mark.parametrize(
    ("cost", "longest"),
    [
        (lambda games: 0.4 * math.ceil(games / 512), 0.8),
        (lambda games: 0.15 * math.ceil(games / 128), 1.2),
        (lambda games: 0.5 + games * 1e-4, 5),
        (lambda games: games * 1e-3, 0.4),
    ],
    ids=["large blocks", "small blocks", "a fixed cost", "no fixed cost"],
)
def test_chunks_get_short_but_do_not_dwindle(cost, longest):
    pool, games = Clocked(cost), 3_000_000
    scheduler.play([setting("escalpo", **USUAL)], 1, [Progress(games)], pool)
    assert sum(map(cost, pool.chunks)) < 1.3 * cost(games)
    assert cost(pool.chunks[-2]) <= longest


def test_a_short_play_has_short_chunks_so_that_all_cores_share_it():
    pool = Clocked(lambda games: games * 1e-6)
    scheduler.play([setting("voodoo", players=3, strategy="chaser")], 1, [Progress(2_000_000)], pool)
    assert max(pool.chunks) <= 100_000


def test_a_chunk_is_not_charged_for_the_wait_on_a_busy_machine(monkeypatch):
    clocks = {"wall": 0.0, "processor": 0.0}
    fake = SimpleNamespace(perf_counter=lambda: clocks["wall"], thread_time=lambda: clocks["processor"])
    monkeypatch.setattr(scheduler, "time", fake)
    match = SimpleNamespace(play=lambda *_: clocks.update(wall=7.0, processor=1.0))
    assert scheduler.play_timed(match, 0, 100)[1] == 1.0


def sweep_with(seed):
    return tb.sweep("escalpo", **USUAL, games=300_000, seed=seed).win_rates.win_rate.tolist()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_pool_works_after_a_run_in_the_parent():
    expected = [sweep_with(1), sweep_with(2)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(sweep_with, [1, 2]).get(120) == expected


def test_python_writes_nothing_unasked():
    sweep_with(1)
    assert not list(Path().iterdir())
