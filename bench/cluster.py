"""What one Dask task costs, and so how many worker threads one run can keep busy."""

import time

from bench.timing import figure, seconds, skipped
from tabletop_balance.simulate.engine.cluster import Cluster
from tests.settings import setting

_TASKS, _IN_FLIGHT = 1200, 12


def dask() -> None:
    """Tasks of one game each, on a local Dask cluster with one worker process"""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        skipped("Dask", "distributed is not installed")
        return
    table = setting("escalpo", players=6, mode="essential", survivor="greedy", killer="hunter")
    local = LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with local, Client(local, set_as_default=False) as client:
        pool = Cluster(client)
        pool.submit(table, 1, 0, 1).result(120)

        def play() -> None:
            for _ in range(_TASKS // _IN_FLIGHT):
                for task in [pool.submit(table, 1, first, 1) for first in range(_IN_FLIGHT)]:
                    task.result(60)

        # The client and the scheduler share this process, and are the parts that more workers do not relieve.
        before = time.process_time()
        elapsed = seconds(play)
        cost = (time.process_time() - before) / _TASKS
    figure("one task, end to end", f"{1000 * elapsed / _TASKS:.1f} ms")
    figure("one task, in the client and the scheduler", f"{1000 * cost:.1f} ms")
    figure(f"worker threads that tasks of {pool.chunk_seconds} s keep busy", f"about {pool.chunk_seconds / cost:.0f}")
