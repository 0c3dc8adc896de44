"""The commands that play games: sweep, tournament, tune and learn."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from tabletop_balance._cli.flags import given, show, show_answers, show_folder, with_flags, with_game

if TYPE_CHECKING:
    from tabletop_balance._api.request import Request

_EXIT_CODES = {"passed": 0, "failed": 1, "undecided": 3}
_GAME_FILES = ("STUDY.toml", "GAME.py")


@contextlib.contextmanager
def _request(verb: str, game: str | None, flags: dict[str, object]) -> Iterator["Request"]:
    """With a folder to write to."""
    from tabletop_balance._api.request import read_request

    if isinstance(folder := flags.get("resume"), str):
        flags["resume"] = True
        if folder and flags.get("out"):  # In `--resume GAME --out DIR` the word is the game.
            game = game or folder
        elif folder:
            flags["out"] = folder
    with read_request(game, progress=True, **flags).with_folder(verb) as request:
        try:
            yield request
        except KeyboardInterrupt:
            command = request.command_to_finish()
            click.echo(f"Stopped. To finish: {command}" if command else "Stopped.", err=True)
            raise


@click.command()
@with_game(*_GAME_FILES)
@with_flags("sweep")
def sweep(game: str | None, **flags: object) -> int:
    """Play a study, and report who is overpowered.

    The flags form a cross product, and what you leave out takes the default study's values. A SPEC is a name with any
    parameters, such as hunter:lean=3, or your own FILE.py:NAME.
    """
    from tabletop_balance._api.results import check
    from tabletop_balance._api.sweep import run_sweep

    with _request("sweep", game, given(flags)) as request:
        results = run_sweep(request, show_answers)
    show_folder(results, report=request.options.report)
    if not request.options.check:
        return 0
    outcome, sentence = check(results)
    click.echo(sentence)
    return _EXIT_CODES[outcome]


@click.command()
@with_game(*_GAME_FILES)
@with_flags("tournament")
def tournament(game: str | None, **flags: object) -> None:
    """Seat each strategy against a table of each other.

    Name two or more strategies for a role to match just those. Name one to match it against the built-in ones.
    """
    from tabletop_balance._api.sweep import matrices, run_tournament

    with _request("tournament", game, given(flags)) as request:
        results = run_tournament(request)
    for matrix in matrices(results):
        click.echo(matrix)
    show(results, report=request.options.report)


@click.command()
@with_game(*_GAME_FILES)
@with_flags("tune")
def tune(game: str | None, **flags: object) -> None:
    """Find the smallest printable change that makes the game fair.

    The targets must hold at every table size and against every style of play that you name.
    """
    from tabletop_balance._api.tune import command_to_repeat, run_tuning

    with _request("tune", game, given(flags)) as request:
        tuning = run_tuning(request)
    show(tuning, report=request.options.report)
    if tuning.folder:
        click.echo(f"To repeat it: {command_to_repeat(tuning.folder)}")


@click.command()
@with_game("GAME.py")
@with_flags("learn")
def learn(game: str | None, **flags: object) -> None:
    """Train a player, and show how strong it is and how it plays.

    It learns at one table size, by default the nearest to four.
    """
    from tabletop_balance._api.learn import run_learning

    with _request("learn", game, given(flags)) as request:
        player = run_learning(request)
    show(player, report=request.options.report)


COMMANDS = [sweep, tournament, tune, learn]
