"""The commands that play games: sweep, tournament and tune."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from tabletop_balance._cli.flags import RUNNING, STUDY, given, new_folder, show, with_flags
from tabletop_balance.simulate.shell import command_line

UNFAIR, UNDECIDED = 1, 3
_game = click.argument("game", required=False, metavar="[escalpo | voodoo | STUDY.toml | GAME.py]")


@contextlib.contextmanager
def _request(verb: str, game: str | None, flags: dict[str, Any]) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The study and how to run it, with a folder to write to."""
    from tabletop_balance._runs.request import request
    from tabletop_balance._runs.resume import resume_command
    from tabletop_balance.simulate.results.folder import Folder

    if (folder := flags.get("resume")) is not None:
        flags["resume"] = True
        if folder and flags.get("out"):  # In `--resume escalpo --out DIR` the word is the game.
            game = game or folder
        elif folder:
            flags["out"] = folder
    study, how = request(game, flags)
    made = None if "out" in how or how.get("resume") else how.setdefault("out", new_folder(verb))
    try:
        yield study, how
    except KeyboardInterrupt:
        resumable = "out" in how and Folder(Path(how["out"])).is_unfinished
        click.echo(f"Stopped. To finish: {resume_command(verb, how['out'])}" if resumable else "Stopped.", err=True)
        raise
    finally:
        if made:
            with contextlib.suppress(OSError):  # Only if nothing was written.
                made.rmdir()
                made.parent.rmdir()


@click.command()
@_game
@with_flags(STUDY, "vary precision margin experiments resume check", RUNNING)
def sweep(game: str | None, **flags: Any) -> int:
    """Play a study, and report who is overpowered.

    The flags form a cross product, and what you leave out takes the default study's values. A SPEC is a name with any
    parameters, such as hunter:lean=3, or your own FILE.py:NAME.
    """
    from tabletop_balance._api.sweep import run_sweep

    with _request("sweep", game, given(flags)) as (study, how):
        results = run_sweep(study, how, progress=True)
    show(results, how)
    return _check(results._run.rates) if how.get("check") else 0


def _check(rates: Any) -> int:
    from tabletop_balance.reports.sections.fairness import is_unfair, undecided_note, unfair_note
    from tabletop_balance.simulate.results.statistics import FAIR

    if any(map(is_unfair, rates)):
        click.echo(f"Check failed: {unfair_note(rates)}")
        return UNFAIR
    if any(rate.verdict != FAIR for rate in rates):
        click.echo(f"Check undecided. {undecided_note(rates)}".strip())
        return UNDECIDED
    click.echo(f"Check passed: all {len(rates):,} win rates are fair.")
    return 0


@click.command()
@_game
@with_flags(STUDY, "resume", RUNNING)
def tournament(game: str | None, **flags: Any) -> None:
    """Seat each strategy against a table of each other.

    Name two or more strategies for a role to match just those. Name one to match it against the built-in ones.
    """
    from tabletop_balance._api.tournament import run_tournament
    from tabletop_balance.reports.documents.tournament import matrix, title_of
    from tabletop_balance.reports.render.columns import columns
    from tabletop_balance.simulate.results.tournament import contests

    with _request("tournament", game, given(flags)) as (study, how):
        results = run_tournament(study, how, progress=True)
    for contest in contests(results._run):
        table = matrix(contest)
        click.echo(f"{title_of(contest)}\n{columns(table.header, table.rows)}\n{table.caption}\n")
    show(results, how)


@click.command()
@_game
@click.option(
    "--allow",
    metavar="KEY=VALUES",
    multiple=True,
    help='What may change: bonus.Zeca=0..3, "start.*=0..2" or curses=reprice. Repeatable.',
)
@click.option(
    "--target",
    metavar="GOAL",
    multiple=True,
    help="characters, seats, cards, or a range such as turns=20..30. Repeatable.",
)
@with_flags(STUDY, "margin resume", RUNNING)
def tune(game: str | None, **flags: Any) -> None:
    """Find the smallest printable change that makes the game fair.

    The targets must hold at every table size and against every style of play that you name.
    """
    from tabletop_balance._api.tune import STUDY_FILE, run_tuning

    with _request("tune", game, given(flags)) as (study, how):
        tuning = run_tuning(study, how, progress=True)
    show(tuning, how)
    click.echo(f"To repeat it: {command_line('balance', 'sweep', Path(how['out'], STUDY_FILE))}")


COMMANDS = [sweep, tournament, tune]
