"""The commands that work for any game."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from tabletop_balance._cli.flags import given, pairs, show, show_answers, show_folder, with_flags, with_game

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
    """Play a game many times, and report what is unfair.

    Every combination of the values that you give is played. Without flags, that is every table size and every
    strategy. A SPEC is a strategy's name with any parameters, such as hunter:lean=3, or your own FILE.py:NAME.
    """
    from tabletop_balance._api.recheck import how_to_recheck
    from tabletop_balance._api.results import check
    from tabletop_balance._api.sweep import run_sweep

    with _request("sweep", game, given(flags)) as request:
        results = run_sweep(request, show_answers)
    show_folder(results, report=request.options.report)
    if command := how_to_recheck(results):
        click.echo(f"After you edit a card, for its new verdict: {command}", err=True)
    if not request.options.check:
        return 0
    outcome, sentence = check(results)
    click.echo(sentence)
    return _EXIT_CODES[outcome]


@click.command()
@with_game(*_GAME_FILES)
@with_flags("tournament")
def tournament(game: str | None, **flags: object) -> None:
    """Play strategies against each other, to find the best.

    For each pair, one player uses the first and all the others use the second. Name two or more strategies to match
    just those, or name one to match it against the game's own.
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
    """Find the smallest change that makes the game fair.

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


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--format",
    "formats",
    type=click.Choice(["pdf", "html", "png", "svg"], case_sensitive=False),
    multiple=True,
    help="Default: pdf, html and png. Repeatable.",
)
@click.option("--out", metavar="DIR", help="Default: the run's own folder.")
def report(folder: str, formats: tuple[str, ...], out: str | None) -> None:
    """Draw the report of a results folder again, without playing."""
    from tabletop_balance._api.load import write_report

    written = write_report(folder, formats, out)
    click.echo("\n".join(map(str, written)) or "This run has no figures.")


@click.command()
@click.argument("old")
@click.argument("new")
@with_flags("compare")
def compare(old: str, new: str, **flags: object) -> None:
    """Say what changed between two results folders, and its effect."""
    from tabletop_balance._api.compare import compare_and_store, what_changed

    comparison = compare_and_store(old, new, **given(flags))
    click.echo(what_changed(comparison))
    show(comparison, report=flags["report"] is not False)


@click.command()
@click.argument("folder", metavar="DIR")
@click.option(
    "--set", "cells", metavar="KEY=VALUE", multiple=True, help="A cell, such as cards.Gold.cost=5. Repeatable."
)
@click.option("--threads", metavar="T", help="Default: one for each core.")
def recheck(folder: str, cells: tuple[str, ...], threads: str | None) -> None:
    """Judge the cards that you have edited since a sweep.

    Its players learn the edit, which takes a small part of the time of another sweep.
    """
    from tabletop_balance._api.recheck import run_recheck

    click.echo(run_recheck(folder, pairs("set", cells), threads, progress=True).printout())


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("number", metavar="[N]", default="1")
@click.option(
    "--where",
    metavar="COLUMN=VALUE",
    multiple=True,
    help="Choose the table by a column of win_rates.csv, such as players=3. Repeatable.",
)
@click.option("--seat", metavar="N", help="Tell only what this seat saw. Seats are counted from 1.")
def replay(folder: str, number: str, seat: str | None, where: tuple[str, ...]) -> None:
    """Tell game number N of a results folder, turn by turn."""
    from tabletop_balance._api.replay import replay_stored

    click.echo(replay_stored(folder, number, seat, pairs("where", where)))


@click.command()
@click.argument("logs", nargs=-1, required=True, metavar="LOG...")
@with_flags("playtests")
def playtests(logs: tuple[str, ...], **flags: object) -> None:
    """Say what logs of real games show.

    With --against, also say whether they agree with a sweep.
    """
    from tabletop_balance._api.playtests import run_playtests

    show(run_playtests(logs, needs_folder=True, **given(flags)), report=flags["report"] is not False)


_port = click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="0 takes any free one. Default: 8642 if free."
)
_no_browser = click.option("--no-browser", is_flag=True, help="Only print the address.")


@click.command("open")
@click.argument("source", required=False, metavar="[GAME | STUDY | RESULTS]")
@_port
@_no_browser
def open_page(source: str | None, port: int | None, no_browser: bool) -> None:
    """Open a page where you move a slider, and see the balance."""
    _serve(source, port, no_browser, to_play=False)


@click.command()
@click.argument("source", required=False, metavar="[GAME | STUDY]")
@_port
@_no_browser
def play(source: str | None, port: int | None, no_browser: bool) -> None:
    """Play a game in the browser, against the computer or people."""
    _serve(source, port, no_browser, to_play=True)


def _serve(source: str | None, port: int | None, no_browser: bool, *, to_play: bool) -> None:
    import threading
    import webbrowser

    from tabletop_balance._web.server import serve

    def announce(address: str, launcher: str) -> None:
        click.echo(address)
        click.echo("If no page opens, paste that into a browser. It works while this runs; Ctrl-C stops it.", err=True)
        if not no_browser:
            # Some browsers keep the caller waiting until they close.
            threading.Thread(target=webbrowser.open, args=(launcher,), daemon=True).start()

    serve(source, port, announce, to_play=to_play)


@click.command()
@with_game("GAME.py")
def rules(game: str | None) -> None:
    """List a game's settings, which --set and --vary can change."""
    from tabletop_balance._api.listings import rules_printout

    click.echo(rules_printout(game))


@click.command()
@with_game("FILE.py")
def strategies(game: str | None) -> None:
    """List a game's strategies, with their parameters.

    Give your game's file, or a file of strategies. Without one, the built-in games' are listed.
    """
    from tabletop_balance._api.listings import strategies_printout

    click.echo(strategies_printout(game))


@click.command()
@click.argument("folder", default=".", metavar="[DIR]")
@click.option("--game", metavar="NAME", help="Write a small working game, NAME.py.")
@click.option("--like", metavar="EXAMPLE", help="Start that game from an example, such as millrace, siege or voodoo.")
def init(folder: str, game: str | None, like: str | None) -> None:
    """Write files to start from. No file is replaced.

    With --game, it writes a game of your own. Without, it writes a study file, example strategies and Vudù's decks,
    for the built-in games.
    """
    from tabletop_balance._api.init import init

    started = init(folder, game=game, like=like)
    for path in started.files:
        click.echo(f"Kept {path}, which was already there" if path in started.kept else f"Wrote {path}")
    click.echo(f"Next: {started.next_command}")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="GAME.py [STRATEGIES.py ...]")
def check(files: tuple[str, ...]) -> int:
    """List every mistake in your game or strategies.

    Also lists whatever keeps them from compiling, which makes them slow.
    """
    from tabletop_balance._api.checking import check_files

    diagnosis = check_files(files)
    click.echo(diagnosis.printout())
    return int(bool(diagnosis.mistakes))


COMMANDS = [
    check,
    sweep,
    recheck,
    tournament,
    tune,
    learn,
    report,
    compare,
    replay,
    playtests,
    open_page,
    play,
    rules,
    strategies,
    init,
]
