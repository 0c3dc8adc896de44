"""The flags that come from `PARAMETERS`, and how a command's findings are shown."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar, cast

import click

from tabletop_balance._study.parameters import GAME_NAMES, PARAMETERS, Form, Parameter, parameters_of
from tabletop_balance.simulate.errors import BalanceError

if TYPE_CHECKING:
    from tabletop_balance._api.findings import Findings

Command = TypeVar("Command", bound=Callable[..., object])
_DETAILS: dict[Form, dict[str, object]] = {
    Form.VALUE: {},
    Form.OPTIONAL_VALUE: {"is_flag": False, "flag_value": ""},
    Form.VALUES: {"multiple": True},
    Form.PAIRS: {"multiple": True},
    Form.SWITCH: {"is_flag": True, "default": None},
    Form.YES_OR_NO: {"default": None},
}


def with_game(*files: str) -> Callable[[Command], Command]:
    """An optional argument: a built-in game's name, or one of these kinds of file."""
    return click.argument("game", required=False, metavar=f"[{' | '.join([*GAME_NAMES, *files])}]")


def with_flags(verb: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for row in reversed(parameters_of(verb)):
            command = click.option(_flag(row), cls=None, help=row.help, metavar=row.metavar, **_DETAILS[row.form])(
                command
            )
        return command

    return decorate


def _flag(row: Parameter) -> str:
    name = row.name.replace("_", "-")
    return f"--{name}/--no-{name}" if row.form is Form.YES_OR_NO else f"--{name}"


def _key_and_value(text: str) -> tuple[str, str]:
    """A name in the key may hold an equals sign, as in `die.E=mc2=7`.

    So may a strategy's parameters, as in `bold:risk=3`, and its file's name, as in `draft=2/my.py:bold`.
    """
    key, equals, value = text.partition("=")
    if equals and (named := re.match(r"[^.@]*(\.|@(?!\d+$))", key)):
        before_value = text if named[1] == "." else key + re.split(r":\s*\w+\s*=", _before_any_file("=" + value))[0]
        key = before_value.rpartition("=")[0]
    return key.strip(), text[len(key) + 1 :].strip()


def _before_any_file(text: str) -> str:
    """Only the disk can tell where a file's name starts."""
    for found in re.finditer(r"[=+,](?=(.*?\.py)\b)", text, re.IGNORECASE):
        if os.path.isfile(os.path.expanduser(found[1].strip())):  # noqa: PTH111, PTH113  Path's raise on odd names.
            return text[: found.end()]
    return text


def pairs(flag: str, texts: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        key, value = _key_and_value(text)
        if not (key and value):
            raise BalanceError(f'--{flag} "{text}": write it as KEY=VALUE.')
        if found.setdefault(key, value) != value:
            several = "" if flag == "column" else f"; to try several values, use --vary {key}=A,B"
            raise BalanceError(f"--{flag} names {key} twice. Give it once{several}.")
    return found


def given(flags: Mapping[str, object]) -> dict[str, object]:
    """The flags that were typed, as the Python API takes them."""
    return {
        name: pairs(name, cast("Iterable[str]", value)) if PARAMETERS[name].form is Form.PAIRS else value
        for name, value in flags.items()
        if value not in (None, ())
    }


def show(findings: "Findings", *, report: bool) -> None:
    show_answers(findings)
    show_folder(findings, report=report)


def show_answers(findings: "Findings") -> None:
    from tabletop_balance._api.findings import printout

    width = max(min(shutil.get_terminal_size().columns - 1, 120), 40) if sys.stdout.isatty() else None
    click.echo(printout(findings, width, lambda text: click.style(text, bold=True)))


def show_folder(findings: "Findings", *, report: bool) -> None:
    if findings.folder:
        click.echo(f"Report: {findings.folder / 'report.pdf'}" if report else f"Results: {findings.folder}")
