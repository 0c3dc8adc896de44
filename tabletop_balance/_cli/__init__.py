"""The `balance` command. Each command imports what it needs when it runs, so that `--help` answers at once."""

import gc
import io
import os
import sys
import warnings
from typing import Any

import click

from tabletop_balance._cli import exact, lookup, page, playtests, runs, stored
from tabletop_balance.simulate.errors import BalanceError, BalanceWarning

USAGE_ERROR, INTERRUPTED = 2, 130
# Importing and compiling make millions of lasting objects, which the collector would scan again and again.
_OBJECTS_BEFORE_COLLECTING, _OBJECTS_BETWEEN_COLLECTIONS = 800_000, 100_000


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="tabletop-balance")
def balance() -> None:
    """Finds out whether a tabletop game is fair, by playing it millions of times. Start with: balance sweep"""


for _module in (runs, stored, playtests, page, exact, lookup):
    for _command in _module.COMMANDS:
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
            return USAGE_ERROR
        except click.ClickException as error:
            error.show()
            return error.exit_code
        except (click.Abort, KeyboardInterrupt):
            return INTERRUPTED


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # An old console cannot show every name.
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    gc.callbacks.append(lambda *_: gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS))
    code = run()
    if code == INTERRUPTED:
        sys.stdout.flush()
        os._exit(code)  # A normal exit would wait for a thread that is still compiling.
    gc.freeze()  # Or the exit would spend most of a second on them.
    sys.exit(code)
