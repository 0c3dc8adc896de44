"""The `balance` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import gc
import os
import sys
import traceback
import warnings
from typing import Any

import click

from tabletop_balance._cli import commands, exact, streams
from tabletop_balance.simulate.errors import BalanceError, BalanceWarning

ERROR, INTERRUPTED = 2, 130  # Never 1, by which `--check` says that a game is unfair.
# Importing and compiling make millions of lasting objects, which the collector would scan again and again.
_OBJECTS_BEFORE_COLLECTING, _OBJECTS_BETWEEN_COLLECTIONS = 800_000, 100_000


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="tabletop-balance")
def balance() -> None:
    """Finds out whether a tabletop game is fair, by playing it millions of times.

    To start a game of your own: balance init --game NAME

    To see a report on the two built-in games: balance sweep
    """


for _command in (*commands.COMMANDS, *exact.COMMANDS):
    balance.add_command(_command)


def run(arguments: list[str] | None = None) -> int:
    """The exit code."""
    said: set[str] = set()
    usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *rest: Any) -> None:
        if not issubclass(category, BalanceWarning):
            usual(message, category, *rest)
        elif str(message) not in said:
            said.add(str(message))
            click.echo(f"Warning: {message}", err=True)

    with warnings.catch_warnings():
        warnings.simplefilter("always", BalanceWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        try:
            return int(balance.main(arguments, "balance", standalone_mode=False, windows_expand_args=False) or 0)
        except BalanceError as error:
            click.echo(f"Error: {error}", err=True)
            return ERROR
        except click.ClickException as error:
            error.show()
            return ERROR
        except (click.Abort, KeyboardInterrupt):
            return INTERRUPTED


def main() -> None:
    sys.stdout, sys.stderr = streams.sturdy(sys.stdout), streams.sturdy(sys.stderr)
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    gc.callbacks.append(lambda *_: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    try:
        code = run()
    except Exception:
        traceback.print_exc()
        code = ERROR
    if lost := streams.loss_in(sys.stdout):
        click.echo(f"Error: cannot write to standard output: {lost.strerror}. Any files were still written.", err=True)
        code = code or ERROR
    if code == INTERRUPTED:
        os._exit(code)  # A normal exit would wait for a thread that is still compiling.
    gc.freeze()  # Or the exit would spend most of a second on them.
    sys.exit(code)
