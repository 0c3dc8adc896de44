"""The store of finished jobs, and its log."""

from pathlib import Path

import numpy as np

from tabletop_balance.simulate.engine.store import Games, JobStore
from tabletop_balance.simulate.tallies import Progress

LOG = Path("log")


def after(games, target):
    return Progress(target, games, {"wins": np.arange(2000, dtype=object) + games})


def test_a_job_starts_from_its_checkpoint_or_a_shorter_job_and_never_a_longer_one():
    store = JobStore()
    store.put_progress([(Games("a", 100, False), after(100, 100)), (Games("a", 900, False), after(500, 900))])
    assert [store.progress(Games("a", target, False)).played for target in (99, 100, 400, 900)] == [0, 100, 100, 500]
    assert store.progress(Games("a", 400, False)).tallies["wins"][0] == 100
    assert store.progress(Games("b", 900, False)).played == 0


def test_a_log_that_is_cut_or_damaged_loses_only_those_jobs():
    jobs = [Games(name, 10, False) for name in "abc"]
    JobStore(LOG).put_progress((job, after(10, 10)) for job in jobs)
    content = bytearray(LOG.read_bytes()[:-4])
    content[200] = ord("A") if content[200] != ord("A") else ord("B")
    LOG.write_bytes(content)
    store = JobStore(LOG)
    assert [store.progress(job).played for job in jobs] == [0, 10, 0]
    store.put_progress([(jobs[2], after(7, 10))])
    assert [JobStore(LOG).progress(job).played for job in jobs] == [0, 10, 7]


def test_the_log_of_an_endless_job_stays_short(monkeypatch):
    monkeypatch.setattr("tabletop_balance.simulate.engine.store._LEAST_TO_COMPACT", 0)
    done, endless, store = Games("a", 10, False), Games("b", 10**12, False), JobStore(LOG)
    store.put_progress([(done, after(10, 10))])
    for games in range(1, 30):
        store.put_progress([(endless, after(games, 10**12))])
        assert LOG.stat().st_size < 3 * store.size
        assert [JobStore(LOG).progress(job).played for job in (done, endless)] == [10, games]
