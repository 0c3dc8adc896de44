"""Interrupted runs."""

import errno
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance._runs import progress, runner
from tabletop_balance.analysis.results.folder import Folder, claim
from tabletop_balance.simulate import files
from tests.helpers import BALANCE, COIN, USUAL_FLAGS, logged, pdf_pages, stored_bytes, write, write_deck
from tests.tune.test_advice import GIFTS

PLUGIN = "from tabletop_balance import voodoo\n@voodoo.victim\ndef mine(view, seat):\n    return 1 + seat"
DICE = "sweep voodoo --players 2,3 --strategy my.py:mine --set curses=deck.csv --games 40k --no-report"


def played(folder):
    """The games of each setting's furthest job, added up."""
    jobs = sorted((json.loads(content)[0], key.rpartition("-")[0]) for key, content in logged(folder).items())
    return sum({series: games for games, series in jobs}.values())


@pytest.mark.skipif(os.name != "posix", reason="it uses POSIX's signals")
@pytest.mark.parametrize(("how", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_signal_stops_an_endless_run_and_keeps_its_work(refused, how, code):
    command = [*BALANCE, *f"sweep {USUAL_FLAGS} --games 1e12 --out run".split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            deadline = time.monotonic() + 300
            while not played("run"):
                assert time.monotonic() < deadline, "no checkpoint was written"
                assert process.poll() is None
                time.sleep(0.05)
            assert "another run is writing to run" in refused(f"sweep {USUAL_FLAGS} --out run --overwrite")
            process.send_signal(signal.Signals[how])
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == code
    assert "Traceback" not in errors
    assert how == "SIGKILL" or "balance sweep --resume run" in errors
    assert played("run") > 0
    assert not list(Path("run").glob("*.csv"))
    assert "is unfinished" in refused("report run")
    assert "--resume" in refused(f"sweep {USUAL_FLAGS} --out run")


@pytest.fixture
def interrupt(balance, monkeypatch):
    """Runs a command, with Ctrl-C once it has played so many games."""

    def run(line, games):
        counts = []

        def advance(_display, count):
            counts.append(count)
            if sum(counts) >= games:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr("tabletop_balance._runs.progress._Lines.advance", advance)
            balance(line, code=130)

    write("my.py", PLUGIN)
    write_deck("deck.csv", "Itch,skull bat,2,20")
    return run


@pytest.mark.parametrize(
    ("line", "games"),
    [
        (DICE, 45_000),
        (f"sweep {USUAL_FLAGS} --vary bonus=1,2 --precision 0.3 --no-report", 50_000),
        ("tournament escalpo --survivor random --survivor greedy --games 2000 --no-report", 9000),
    ],
)
def test_resuming_gives_the_bytes_of_an_unbroken_run(balance, interrupt, line, games):
    balance(f"{line} --out whole")
    interrupt(f"{line} --out broken", games)
    first = played("broken")
    interrupt(f"{line} --out broken --resume --threads 1", 1)
    assert games <= first < played("broken")
    balance(f"{line.split()[0]} --resume broken --no-report --threads 3")
    assert stored_bytes("broken") == stored_bytes("whole")
    assert Path("broken/run.json").read_bytes() == Path("whole/run.json").read_bytes()
    assert sorted(each.name for each in Path("broken").iterdir()) == sorted(
        each.name for each in Path("whole").iterdir()
    )


@pytest.mark.parametrize(
    ("flags", "file", "content", "expected"),
    [
        ("--set goal=9", "my.py", PLUGIN, "goal was 11, and is now 9"),
        ("--seed 1", "my.py", PLUGIN, "seed was 2024, and is now 1"),
        ("", "my.py", f"{PLUGIN} * 2", "the code of the plug-in my.py:mine"),
        ("", "deck.csv", "name,ingredients,points,qty\nItch,skull bat,3,20", "Itch, points 2 to 3"),
    ],
)
def test_resuming_refuses_a_change_and_loses_nothing(interrupt, refused, flags, file, content, expected):
    interrupt(f"{DICE} --out run", 1000)
    before = played("run")
    write(file, content)
    assert expected in refused(f"{DICE} --out run --resume {flags}")
    assert played("run") == before


def test_a_resumed_tuning_plays_only_what_is_left_and_gives_the_same_files(balance, interrupt, refused, monkeypatch):
    line = f"tune {USUAL_FLAGS} --set bonus.Serena=3 --allow bonus.Serena=0..3 --target characters --games 300k"
    counts = []
    monkeypatch.setattr("tabletop_balance._runs.progress._Lines.advance", lambda _display, count: counts.append(count))
    balance(f"{line} --out whole")
    needed = sum(counts)
    interrupt(f"{line} --out broken", needed // 2)
    assert "balance tune --resume broken" in refused("report broken")
    assert "target was" in refused(f"{line} --target seats --out broken --resume")
    with Folder(Path("broken")).jobs.open("ab") as log:
        log.write(b"\ngames-1 cut sh")
    counts.clear()
    interrupt("tune --resume broken", 1)
    balance("tune --resume broken")
    assert 0 < sum(counts) < needed // 2
    assert {each.name for each in Path("broken").iterdir()} == {each.name for each in Path("whole").iterdir()}
    for name in ("candidates.csv", "changes.csv", "tuned.toml"):
        assert Path("broken", name).read_bytes() == Path("whole", name).read_bytes()
    assert pdf_pages("broken/report.pdf") == pdf_pages("whole/report.pdf")


def test_resuming_refuses_changed_rules_in_a_game_file(interrupt, refused):
    write("coin.py", COIN)
    interrupt("sweep coin.py --out run", 1000)
    write("coin.py", COIN.replace("0 if", "1 if"))
    assert "coin.py have changed" in refused("sweep --resume run")


def test_a_disk_that_fills_at_any_write_leaves_no_false_result(balance, refused, monkeypatch):
    line = f"sweep {USUAL_FLAGS} --games 131073 --no-report"
    monkeypatch.setattr(runner, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    balance(f"{line} --out whole")
    for room in range(11):  # The plan, two checkpoints, seven files, and the plan for putting those in place.
        writes = iter(range(room))

        def fsync(_file, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with monkeypatch.context() as patch:
            patch.setattr(files.os, "fsync", fsync)
            assert "No space left" in refused(f"{line} --out run{room}")
        with pytest.raises(tb.BalanceError):
            tb.load(f"run{room}")
        balance(f"{line} --out run{room} --resume")
        assert stored_bytes(f"run{room}") == stored_bytes("whole")


@pytest.mark.parametrize("error", [KeyboardInterrupt(), files.WriteError("cannot write run: No space left.")])
def test_a_sweep_stopped_while_it_tries_changes_is_finished(balance, monkeypatch, error):
    write("gifts.py", GIFTS)
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    balance("sweep gifts.py --games 50k --no-report --out whole")

    def note(_display, line):
        if line.startswith("Trying small changes"):
            raise error

    with monkeypatch.context() as patch:
        patch.setattr(progress._Lines, "note", note)
        stopped = balance("sweep gifts.py --games 50k --no-report --out run", 2 if error.args else 130)
    assert "balance sweep --resume run" in stopped.err
    balance("sweep --resume run")
    assert stored_bytes("run") == stored_bytes("whole")


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_may_come_before_any_activity_and_claims_no_compiling(monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", -1)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    with progress.display(True) as shown:
        shown.advance(0)
        shown.say("Playing", lambda: 0.04)
        shown.advance(0)
    assert is_terminal or capsys.readouterr().err.endswith("Playing\n  4% done\n")


def test_an_interrupted_overwrite_keeps_the_old_results(balance, interrupt):
    balance(f"{DICE} --out run --seed 1")
    before = stored_bytes("run")
    interrupt(f"{DICE} --out run --overwrite", 1000)
    assert stored_bytes("run") == before
    assert len(tb.load("run").win_rates) == 5


def test_one_process_cannot_claim_a_folder_twice():
    with claim(Path("run")), pytest.raises(tb.BalanceError, match="another run"):
        tb.sweep("escalpo", games=1, out="run")
