"""Real Dask clusters on the loopback interface, whose workers have none of the designer's files."""

import contextlib
import os
import shutil
import signal
import socket
import sys
import time
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster, get_client

import tabletop_balance as tb
from tabletop_balance import escalpo
from tabletop_balance.analysis.worth import examiner, probes
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.engine import cluster, store
from tabletop_balance.simulate.learning import jobs
from tests.helpers import EXAMPLES, USUAL, USUAL_FLAGS, Forgetful, stored_bytes, write, write_deck
from tests.runs.test_perfect import NIM
from tests.simulate.game.test_plain_play import GUESS, MINE


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    if sys.platform == "win32" and "WINEPREFIX" in os.environ:
        pytest.skip("Dask waits for Windows' coarse clock to give one time five times over, which Wine's never does")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    # On a busy machine a killed worker takes longer to come back than Dask would wait.
    patient = dask.config.set({"distributed.deploy.lost-worker-timeout": "5 minutes"})
    with patient, LocalCluster(**options) as local, Client(local, set_as_default=False) as connected:
        connected.run(os.chdir, str(tmp_path_factory.mktemp("workers")))
        yield connected


def assert_same_bytes(client, run, game, **study):
    run(game, **study, out="here", report=False)
    run(game, **study, out="there", report=False, scheduler=client)
    assert stored_bytes("there") == stored_bytes("here")


def test_an_address_on_the_command_line(client, balance):
    line = f"sweep {USUAL_FLAGS} --killer optimal --games 300001 --no-report"
    balance(f"{line} --out here")
    balance(f"{line} --out there --scheduler {client.scheduler.address}")
    assert stored_bytes("there") == stored_bytes("here")
    with pytest.raises(ValueError, match="No global client"):
        get_client()


def test_a_plugin_its_helper_and_a_deck_travel_even_once_the_files_are_gone(client, monkeypatch):
    files = [
        write("helper.py", "def spite(score):\n    return 1 + 3 * score"),
        write(
            "my.py",
            "import helper\nfrom tabletop_balance import voodoo\n@voodoo.victim\n"
            "def mine(view, seat):\n    return helper.spite(view.scores[seat])",
        ),
        write_deck("deck.csv", "Itch,skull bat,2,20"),
    ]
    study = {"players": 3, "strategy": "planner+my.py:mine", "set": {"curses": "deck.csv"}, "games": 20_000}
    tb.sweep("voodoo", **study, out="here", report=False)
    check = cluster.Cluster._check_workers
    monkeypatch.setattr(
        cluster.Cluster, "_check_workers", lambda pool: ([each.unlink() for each in files], check(pool))
    )
    tb.sweep("voodoo", **study, out="there", report=False, scheduler=client)
    assert stored_bytes("there") == stored_bytes("here")


def test_an_own_game_in_a_tournament(client):
    assert_same_bytes(client, tb.tournament, write("duel.py", (EXAMPLES / "duel.py").read_text("utf-8")), games=3000)


def test_tuning(client):
    study = USUAL | {"set": {"bonus.Zeca": 2}, "allow": {"bonus.Zeca": "0..2"}, "games": 200_000}
    here, there = (tb.tune("escalpo", **study, scheduler=each) for each in (None, client))
    assert there.changes == {"bonus.Zeca": 1}
    assert there.table("candidates").equals(here.table("candidates"))


def test_a_strategys_mistake_comes_back_as_it_would_locally(client):
    @escalpo.killer
    def sour(view, _card):
        return -1.0

    with pytest.raises(tb.BalanceError, match="sour gave the negative weight"):
        tb.sweep("escalpo", **USUAL | {"killer": sour}, games=10, scheduler=client)


def test_a_worker_killed_in_mid_run_changes_nothing(client, monkeypatch):
    submit, submitted = cluster.Cluster.submit, []
    victim = next(iter(client.run(os.getpid).values()))

    def submit_and_kill(pool, *chunk):
        submitted.append(chunk)
        if len(submitted) == 9:
            os.kill(victim, signal.SIGKILL)
        return submit(pool, *chunk)

    monkeypatch.setattr(cluster.Cluster, "submit", submit_and_kill)
    monkeypatch.setattr(cluster.Cluster, "chunk_seconds", 0.005)  # Many chunks from few games.
    assert_same_bytes(client, tb.sweep, "escalpo", **USUAL, vary={"bonus": "0..3"}, games="1M")
    client.wait_for_workers(2, timeout=120)
    assert len(submitted) > 9
    assert victim not in client.run(os.getpid).values()


def _millrace(*, is_plain):
    for sheet in EXAMPLES.glob("millrace_*.csv"):
        shutil.copy(sheet, sheet.name)
    rules = (EXAMPLES / "millrace.py").read_text("utf-8")
    plain = rules.replace("import numpy", "import fractions\n\nimport numpy")
    plain = plain.replace("table.deal(deck, plans, 3)", "table.deal(deck, plans, int(fractions.Fraction(6, 2)))")
    return write("millrace.py", plain if is_plain else rules)


@pytest.mark.long
@pytest.mark.parametrize("is_plain", [False, True])
def test_a_study_of_real_size_outlives_its_workers(client, monkeypatch, is_plain):
    """One is killed at work in training, one in the games, and where the cards are valued, one in that."""
    doomed = {jobs._train, "games"} | (set() if is_plain else {probes.screen})
    run, submit = cluster.Cluster.run, cluster.Cluster.submit

    def killing(work, start):
        if work not in doomed:
            return start()
        doomed.remove(work)
        client.wait_for_workers(2, timeout=120)
        processes, task = client.run(os.getpid), start()
        while not (busy := [worker for worker, keys in client.processing().items() if task.future.key in keys]):
            task = start() if task.future.done() else task
        os.kill(processes[busy[0]], signal.SIGKILL)
        return task

    monkeypatch.setattr(cluster.Cluster, "run", lambda pool, job, told: killing(job.work, lambda: run(pool, job, told)))
    monkeypatch.setattr(cluster.Cluster, "submit", lambda *chunk: killing("games", lambda: submit(*chunk)))
    monkeypatch.setattr(examiner, "_LEAST_BUDGET", 20_000)
    monkeypatch.setattr(budget, "_LINES", budget._LINES // 20)
    study = {"players": 2, "strategy": ["miller", "learned:effort=0.004"], "games": 2000}
    study |= {"games": 40, "set": {"rounds": 2}} if is_plain else {}  # Its whole games would take minutes.
    with pytest.warns(tb.BalanceWarning, match="plain Python") if is_plain else contextlib.nullcontext():
        tb.sweep(_millrace(is_plain=is_plain), **study, out="here", report=False)
        monkeypatch.setattr(store, "cache", Forgetful)  # Or no job would be done again.
        tb.sweep("millrace.py", **study, out="there", report=False, scheduler=client)
    assert stored_bytes("there") == stored_bytes("here")
    assert not doomed
    assert ("worth.csv" in stored_bytes("there")) != is_plain
    here, there = ([file.read_bytes() for file in Path(run, "learned").iterdir()] for run in ("here", "there"))
    assert here == there != []
    client.wait_for_workers(2, timeout=120)


@pytest.mark.parametrize("name", ["numba", "tabletop-balance"])
def test_a_worker_with_another_version_is_refused(client, monkeypatch, name):
    ours = cluster.environment() | {name: "0.1"}
    monkeypatch.setattr(cluster, "environment", lambda: ours)
    with pytest.raises(tb.BalanceError, match=f"has {name} .*, and this machine 0.1"):
        tb.sweep("escalpo", **USUAL, games=10, scheduler=client)


def test_an_unreachable_scheduler(refused):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert f"cannot reach a Dask scheduler at {address}" in refused(f"sweep {USUAL_FLAGS} --scheduler {address}")


def test_a_finished_chunk_lost_with_the_last_worker_ends_the_wait(monkeypatch):
    options = {
        "n_workers": 1,
        "processes": False,
        "protocol": "tcp://",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as local, Client(local, set_as_default=False) as connected:
        pool = cluster.Cluster(connected)
        chunk = cluster._Task(pool, connected.submit(int))
        chunk.future.result(60)
        local.sync(local.workers[0].close)
        deadline = time.monotonic() + 60
        while chunk.future.status != "lost":
            assert time.monotonic() < deadline
            time.sleep(0.01)
        monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.1)
        monkeypatch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 0)
        pool._counted -= 10
        with pytest.raises(tb.BalanceError, match="no workers"):
            chunk.result(0.1)


@pytest.mark.filterwarnings("ignore:Guess is played in plain Python")
def test_a_plain_game_and_a_strategy_that_shares_its_classes(client):
    write("my.py", MINE.format("return option is Suit.SUN or option is view.hint.cards[0].suit"))
    assert_same_bytes(client, tb.sweep, write("guess.py", GUESS), strategy="my.py:mine", games=300)


def test_each_worker_has_the_same_perfect_player(client):
    assert_same_bytes(
        client, tb.sweep, write("nim.py", NIM), strategy="random", set={"strategy@1": "perfect"}, games=9000
    )
