"""Nothing that balance did not write is deleted or replaced, and an overwrite that fails leaves the old run whole."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.results import ownership, transaction
from tabletop_balance.analysis.results.folder import claim
from tabletop_balance.reports.render import pdf
from tabletop_balance.simulate import files
from tests.helpers import FIXTURES, USUAL, USUAL_FLAGS, stored_bytes, write, write_deck

SWEEP = f"sweep {USUAL_FLAGS} --games 500"
DICE = "voodoo --players 3 --strategy chaser --games 200 --no-report"
TUNE = f"tune {USUAL_FLAGS} --games 500 --allow bonus=1,2"
TOURNAMENT = "tournament escalpo --players 3 --killer hunter --killer random --survivor greedy --games 50"
COMPARE = f"compare {FIXTURES.as_posix()}/format-1/cards {FIXTURES.as_posix()}/format-1/cards"


@pytest.fixture(autouse=True)
def _quick_reports(monkeypatch):
    def render(document, formats):
        text = repr(document).encode()
        return pdf.Rendering(text if "pdf" in formats else None, {"chart.png": text} if "png" in formats else {})

    monkeypatch.setattr(pdf, "start", lambda *given: lambda: render(*given))


@pytest.fixture
def no_games(monkeypatch):
    return lambda: monkeypatch.setattr("tabletop_balance.simulate.setting.Setting.prepare", None)


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()
    }


def plant(folder, *names):
    return {name: write(Path(folder, name), f"my {name}").read_bytes() for name in names}


def test_each_command_replaces_the_last_ones_files_and_no_others(balance):
    mine = plant("run", "cards.csv", "odds.csv", "figures/box.png", ".notes.partial", "experiments.csv")
    for number, line in enumerate([SWEEP, TUNE, TOURNAMENT, COMPARE, f"{SWEEP} --no-report"]):
        balance(f"{line} --out run {'--overwrite' * bool(number)}")
        balance(f"{line} --out alone{number}")
        assert contents("run") == contents(f"alone{number}") | mine


def test_a_designers_report_is_kept_and_not_passed_off_as_ours(balance):
    mine = plant("run", "report.pdf", "changes.csv", "figures")
    assert "Report:" not in balance(f"{SWEEP} --out run --overwrite --no-report").out
    assert mine.items() <= contents("run").items()


@pytest.mark.parametrize(
    ("line", "name"),
    [
        *((SWEEP, name) for name in ("win_rates.csv", "histograms.csv", "run.json", "report.pdf", "figures", ".lock")),
        *((SWEEP, name) for name in ("unfinished.json", "replays.json", ".written.json", "measures.csv/inside")),
        (f"sweep {DICE}", "cards.csv"),
        (TOURNAMENT, "ranking.csv"),
        (TUNE, "tuned.toml"),
        (COMPARE, "changes.csv"),
    ],
)
def test_a_clash_is_refused_before_playing(refused, no_games, line, name):
    mine = plant("run", name)
    no_games()
    assert f"{name.partition('/')[0]} is in the way" in refused(f"{line} --out run --overwrite")
    assert contents("run") == mine


def test_a_file_of_ours_that_was_edited_is_the_designers(balance, refused):
    balance(f"sweep {DICE} --out run")
    rates = Path("run/win_rates.csv")
    rates.write_bytes(rates.read_bytes().replace(b"\n", b"\r\n"))  # Git's doing, and no edit.
    mine = plant("run", "cards.csv")
    assert "cards.csv is in the way" in refused(f"sweep {DICE} --out run --overwrite")
    mine |= plant("run", "figures/chart.png")
    assert "keeps figures/chart.png, which you may have edited" in balance(f"{SWEEP} --out run --overwrite").err
    assert mine.items() <= contents("run").items()
    assert not Path("run/odds.csv").exists()


def test_an_input_is_never_written_over_or_removed(balance, refused):
    deck = write_deck("cards.csv", "Itch,skull bat,9,2", "Hum,bat bat,1,20").read_bytes()
    assert "this run reads cards.csv" in refused(f"sweep {DICE} --set curses=cards.csv --out . --overwrite")
    assert Path("cards.csv").read_bytes() == deck
    balance(f"tune {DICE} --set curses=cards.csv --target cards --out fix")
    inputs = {name: contents("fix")[name] for name in ("tuned.toml", "curses-repriced.csv")}
    assert "this run reads" in refused("tune fix/tuned.toml --out fix --overwrite")
    shutil.copytree("fix", "copy")
    tb.sweep("copy/tuned.toml").save("copy", overwrite=True)
    assert inputs.items() <= contents("copy").items()
    balance("sweep fix/tuned.toml --out fix --overwrite --no-report")
    assert inputs.items() <= contents("fix").items()
    assert not Path("fix/candidates.csv").exists()


def test_a_folder_without_a_list_is_never_written_over(refused):
    """Nothing shows whether its files were edited."""
    shutil.copytree(FIXTURES / "format-1" / "cards", "run")
    before = contents("run")
    assert "win_rates.csv is in the way" in refused(f"{SWEEP} --no-report --out run --overwrite")
    assert contents("run") == before


def test_the_stored_sample_of_a_list():
    assert list(ownership.our_files(FIXTURES / "written-1")) == ["changes.csv"]


def failing(monkeypatch, when, error):
    """Makes calls that rename or delete raise `error` if `when` says so of their paths."""
    for owner, name in ((os, "replace"), (os, "unlink")):

        def call(*paths, real=getattr(owner, name), **rest):  # noqa: B008
            if when([Path(each) for each in paths]):
                raise error
            return real(*paths, **rest)

        monkeypatch.setattr(owner, name, call)


@pytest.mark.parametrize(
    ("line", "name"),
    [(SWEEP, "win_rates.csv"), (SWEEP, "odds.csv"), (SWEEP, "report.pdf"), (SWEEP, "run.json"), (TUNE, "report.pdf")],
)
def test_a_file_open_in_excel_costs_neither_run(balance, refused, monkeypatch, no_games, line, name):
    balance(f"sweep {DICE} --report --out run")
    balance(f"{line} --out alone")
    before = contents("run")
    with monkeypatch.context() as patch:
        failing(patch, lambda paths: Path("run", name) in paths, PermissionError(errno.EACCES, "Access is denied"))
        message = refused(f"{line} --out run --overwrite")
    assert f"{name}: Access is denied. Close the file" in message
    assert before.items() <= contents("run").items()
    no_games()
    balance(message.partition("run: balance ")[2])
    assert contents("run") == contents("alone")


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
@pytest.mark.parametrize("crashes", [False, True])
def test_a_failure_at_any_step_leaves_the_old_files_or_the_new(monkeypatch, error, crashes):
    old, new = (
        {"a.csv": b"1", "b.csv": b"2", "same": b"", "pages/c": b"3"},
        {"a.csv": b"4", "same": b"", "more/d": b"5"},
    )
    for step in itertools.count():
        folder, calls = Path(f"run{step}"), itertools.count()
        with claim(folder) as claimed:
            claimed.replace(old)
        with claim(folder, overwrite=True) as claimed, monkeypatch.context() as patch:
            failing(patch, lambda _paths, calls=calls, step=step: next(calls) == step, error)
            if crashes:
                patch.setattr(transaction, "undo", lambda _folder: None)
            try:
                claimed.replace(new)
            except (tb.BalanceError, KeyboardInterrupt):
                pass
            else:
                break
        if crashes or isinstance(error, KeyboardInterrupt):
            with claim(folder, overwrite=True):
                pass
        found = contents(folder)
        assert ownership.our_files(folder).keys() == found.keys() - {ownership.WRITTEN}
        del found[ownership.WRITTEN]
        assert found == old or (found == new and isinstance(error, KeyboardInterrupt) and step > 20)
    assert step > 20


def test_on_windows_a_file_that_is_held_for_a_moment_is_waited_for(monkeypatch):
    calls = itertools.count()
    failing(monkeypatch, lambda _paths: next(calls) == 0, PermissionError(errno.EACCES, "Access is denied"))
    monkeypatch.setattr(files, "on_windows", lambda: True)
    files.write_whole(Path("file"), b"new")
    assert contents(".") == {"file": b"new"}


def test_a_run_opens_after_a_crash_in_the_middle_of_its_replacement(balance, monkeypatch):
    balance(f"{SWEEP} --out run")
    before = tb.load("run").win_rates
    with monkeypatch.context() as patch:
        failing(patch, lambda paths: Path("run/run.json") in paths, KeyboardInterrupt())
        patch.setattr(transaction, "undo", lambda _folder: None)
        balance(f"{SWEEP} --seed 1 --out run --overwrite", code=130)
    assert tb.load("run").win_rates.equals(before)


def test_report_keeps_the_designers_files_and_advises_only_its_own_flags(balance, refused):
    balance(f"{SWEEP} --out run --no-report")
    before = stored_bytes("run")
    balance("report run --out pages")
    assert "--overwrite" not in refused("report run --out pages")
    mine = plant("run", "report.pdf")
    assert "report.pdf is in the way" in refused("report run")
    with pytest.raises(tb.BalanceError, match="in the way"):
        tb.sweep("escalpo", **USUAL, games=10).report("run/report.pdf")
    assert mine.items() <= contents("run").items()
    assert stored_bytes("run") == before


def test_a_real_report_is_known_without_a_list_until_someone_adds_notes(monkeypatch):
    monkeypatch.undo()
    content = pdf.render(tb.compare(*[FIXTURES / "format-1/cards"] * 2)._document, ("pdf",)).pdf
    assert ownership.is_report(content)
    assert not ownership.is_report(content + b"\n9 0 obj <</Subtype/Text>> endobj\n%%EOF")


def test_resume_remembers_how_the_run_was_asked_for(balance, monkeypatch):
    with monkeypatch.context() as patch:
        failing(patch, lambda paths: Path("run/run.json") in paths, KeyboardInterrupt())
        balance(f"{SWEEP} --no-report --check --out run", code=130)
    for _ in ("unfinished", "finished"):
        assert "Check undecided" in balance("sweep --resume run", code=3).out
        assert not Path("run/report.pdf").exists()
    balance("sweep --resume run --report", code=3)
    assert Path("run/report.pdf").exists()
