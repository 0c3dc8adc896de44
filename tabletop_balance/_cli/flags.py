"""Flags that several commands share, and how their output is shown."""

import shutil
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import cannot_write

_SWITCH: dict[str, Any] = {"is_flag": True, "default": None}
_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "players": ("Table sizes, such as 3,5 or 3..6.", {"metavar": "SIZES", "multiple": True}),
    "mode": ("Card game: basic, intermediate, essential.", {"metavar": "MODES", "multiple": True}),
    "survivor": ("Card game: how survivors play. Repeatable.", {"metavar": "SPEC", "multiple": True}),
    "killer": ("Card game: how killers play. Repeatable.", {"metavar": "SPEC", "multiple": True}),
    "strategy": ("Other games: how people play. Repeatable.", {"metavar": "SPEC", "multiple": True}),
    "set": ("Change a setting; see `balance rules`. Repeatable.", {"metavar": "KEY=VALUE", "multiple": True}),
    "vary": ("Try each value: bonus=0,1,2 or dice=4..6. Repeatable.", {"metavar": "KEY=A,B,C", "multiple": True}),
    "games": ("Games for each setting, such as 2e6 or 2M.", {"metavar": "N"}),
    "precision": ("Play until every win rate is known to this many points.", {"metavar": "POINTS"}),
    "seed": ("The same seed plays the same games.", {"metavar": "S"}),
    "margin": ("The smallest gap that matters to you. Default: 1 point.", {"metavar": "POINTS"}),
    "experiments/--no-experiments": ("Side studies. Default: unless you vary or name strategies.", {"default": None}),
    "threads": ("Default: one for each core.", {"metavar": "T"}),
    "scheduler": ("Play on a Dask cluster.", {"metavar": "ADDRESS"}),
    "out": ("Default: a new folder under results/.", {"metavar": "DIR"}),
    "overwrite": ("Replace the results that --out holds, and no other file.", _SWITCH),
    "resume": (
        "Finish an interrupted run, here or in --out.",
        {"metavar": "[DIR]", "is_flag": False, "flag_value": ""},
    ),
    "report/--no-report": ("Whether to write the PDF and the figures.", {"default": None}),
    "check": ("Exit with 1 if anything is unfair, or 3 if undecided.", _SWITCH),
}
STUDY = "players mode survivor killer strategy set games seed"
RUNNING = "threads scheduler out overwrite report"


def with_flags(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    wanted = " ".join(names).split()

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for name, (meaning, details) in reversed(_FLAGS.items()):
            if name.partition("/")[0] in wanted:
                command = click.option(f"--{name}", help=meaning, **details)(command)
        return command

    return decorate


def pairs(flag: str, texts: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            raise BalanceError(f'--{flag} "{text}": write it as KEY=VALUE.')
        if found.setdefault(key, value) != value:
            raise BalanceError(
                f"--{flag} names {key} twice. Give it once; to try several values, use --vary {key}=A,B."
            )
    return found


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were typed, as the Python API takes them."""
    typed = {name: value for name, value in flags.items() if value not in (None, ())}
    return typed | {name: pairs(name, typed[name]) for name in ("set", "vary", "allow") if name in typed}


def new_folder(label: str) -> Path:
    """Made here, so that two runs started in one second get different ones."""
    stem = Path("results", f"{time.strftime('%Y-%m-%d-%H%M%S')}-{label}")
    for attempt in range(1, 10_000):
        folder = stem.with_name(stem.name + f"-{attempt}" * (attempt > 1))
        try:
            folder.parent.mkdir(exist_ok=True)
            if not folder.exists():
                folder.mkdir()
                return folder
        except OSError as error:
            if not folder.exists():
                raise cannot_write(folder, error) from None
    raise BalanceError("cannot find a free name under results/. Choose one with --out.")


def show(findings: Any, how: dict[str, Any]) -> None:
    from tabletop_balance.reports.render import terminal

    width = min(shutil.get_terminal_size().columns - 1, 120) if sys.stdout.isatty() else terminal.WIDTH
    click.echo(terminal.summary(findings._document, max(width, 40), lambda text: click.style(text, bold=True)))
    if findings.folder:
        report = findings.folder / "report.pdf"
        click.echo(f"Report: {report}" if how.get("report", True) else f"Results: {findings.folder}")
