"""What a designer asks for, from flags, Python arguments or a study file, before any game has checked it."""

import dataclasses
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabletop_balance._study.parameters import AXES, PARAMETERS, ROLES, Form, Kind, parameters_of
from tabletop_balance._study.readers import as_list, blaming
from tabletop_balance.simulate.errors import BalanceError, fold
from tabletop_balance.simulate.files import FULL_PATH, INPUT_SUFFIX, split_around_paths
from tabletop_balance.simulate.options import expand_range, shown
from tabletop_balance.simulate.setting import Slot
from tabletop_balance.simulate.shell import command_line, on_windows

DEFAULT_SEED, DEFAULT_MARGIN = 2024, 1.0
MOST_SETTINGS = 2000
_FILE_NAME = re.compile(rf"{FULL_PATH}|[^+]*?{INPUT_SUFFIX}(?=$|[:+])", re.IGNORECASE)


@dataclass(frozen=True)
class Study:
    game: Any = None  # A name, a file, a designer's Game, or None for every built-in game that fits.
    axes: Mapping[str, list[Any]] = field(default_factory=dict)  # Those of AXES that were given.
    set: Mapping[str, Any] = field(default_factory=dict)
    vary: Mapping[str, list[Any]] = field(default_factory=dict)
    games: int | None = None
    seed: int = DEFAULT_SEED
    margin: float = DEFAULT_MARGIN
    precision: float | None = None
    looks: int | None = None
    experiments: bool | None = None
    learned: bool | None = None
    allow: Mapping[str, list[Any]] = field(default_factory=dict)  # For `tune`, like `target`.
    target: list[str] | None = None
    effort: float | None = None  # For `learn`.
    folder: Path = Path()  # Where relative paths start.
    compared: list[str] | None = None  # The axes that were given as what-ifs, with `vary`.

    def updated(self, **given: Any) -> "Study":
        """With `given` on top, in any form that flags, Python or TOML allow. None means not given."""
        given = {name: value for name, value in given.items() if value is not None}
        axes = {name: _axis(name, given.pop(name)) for name in AXES if name in given}
        fixed = dict(_flatten(given.pop("set", {}), "set"))
        varied = {key: values_of(key, values) for key, values in _flatten(given.pop("vary", {}), "vary")}
        for key in fixed.keys() & varied.keys():
            raise BalanceError(f"{key} is both set and varied. Keep one of the two.")
        compared = [*given.pop("compared", ()), *(name for name in self.compared or () if name not in axes)]
        compared += [fold(key) for key in varied if fold(key) in AXES]
        for source in (fixed, varied):
            for key in [key for key in source if fold(key) in AXES]:
                if fold(key) in axes:
                    raise BalanceError(f"{key} is given twice. Give it once, with --{fold(key)}.")
                axes[fold(key)] = _axis(fold(key), source.pop(key))
        given = {name: _read(name, typed) for name, typed in given.items()}
        if ("games" in given) != ("precision" in given):
            given = {"games": None, "precision": None} | given
        return dataclasses.replace(
            self,
            axes={**self.axes, **axes},
            set={key: value for key, value in self.set.items() if key not in varied} | fixed,
            vary={key: values for key, values in self.vary.items() if key not in fixed} | varied,
            compared=list(dict.fromkeys(compared)) or None,
            **given,
        )

    def to_json(self) -> dict[str, Any]:
        """Arguments for `updated`. Objects that live only in a Python session are stored by name."""
        stored = {**self.axes, **vars(self), "folder": str(self.folder.resolve())}
        return {name: _plain(value) for name, value in stored.items() if name != "axes" and value not in (None, {})}

    def files(self) -> list[Path]:
        """The game, strategy and deck files that it names."""
        texts = _texts(_plain([self.game, self.axes, self.set, self.vary, self.allow]))
        names = (name[0].strip() for text in texts for name in _FILE_NAME.finditer(text))
        return [self.folder / os.path.expanduser(name) for name in names]  # noqa: PTH111

    def in_full(self) -> "Study":
        """With its files named so that they are found from any folder."""
        moved = {name: anchored(getattr(self, name), self.folder) for name in ("game", "axes", "set", "vary", "allow")}
        return dataclasses.replace(self, folder=Path(), **moved)

    def command(self, verb: str) -> str:
        elsewhere = self.folder.resolve() != Path.cwd().resolve() and bool(self.files())
        if elsewhere and on_windows():  # cmd.exe and PowerShell share no way to change folder and go on.
            return self.in_full().command(verb)
        is_sweep = verb == "sweep"  # A tournament has no what-ifs.
        words = ["balance", verb, *([] if self.game is None else [_plain(self.game)])]
        for name, values in self.axes.items():
            if is_sweep and name in (self.compared or ()):
                words += ["--vary", f"{name}={','.join(map(_text, values))}"]
                continue
            for text in map(_text, values) if name in ROLES else [",".join(map(_text, values))]:
                words += [f"--{name}", text]
        for key, value in self.set.items():
            words += ["--set", f"{key}={_text(value)}"]
        for key, values in self.vary.items():
            words += ["--vary", _alternatives(key, values)]
        for row in parameters_of(verb):
            value = getattr(self, row.name) if row.kind is Kind.STUDY else None
            if value is not None and row.form is Form.VALUE:
                words += [f"--{row.name}", _text(value)]
            elif value is not None and row.form is Form.YES_OR_NO:
                words.append(f"--{row.name}" if value else f"--no-{row.name}")
            elif value is not None and row.form is Form.VALUES:
                words += [word for each in value for word in (f"--{row.name}", _text(each))]
        for key, values in self.allow.items() if verb == "tune" else ():
            words += ["--allow", _alternatives(key, values)]
        line = command_line(*words)
        return f"{command_line('cd', self.folder)} && {line}" if elsewhere else line


def _read(name: str, typed: Any) -> Any:
    if name == "folder":
        return Path(typed)
    if name == "game":
        return typed
    if PARAMETERS[name].form is Form.PAIRS:
        with blaming(name):
            return {key: values_of(key, values) for key, values in _flatten(typed, name)}
    return PARAMETERS[name].read(typed)


def role_in(key: str) -> str:
    """The role that a key is about, if it is about one."""
    return Slot.with_parameter(key)[0].role


def anchored(value: Any, folder: Path) -> Any:
    """`value` with the files that it names made absolute, starting from `folder`."""
    if isinstance(value, Mapping):
        return {key: anchored(each, folder) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [anchored(each, folder) for each in value]
    if isinstance(value, str | Path):
        return _FILE_NAME.sub(lambda name: str((folder / Path(name[0]).expanduser()).resolve()), str(value))
    return value


def _flatten(table: Any, name: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `bonus.Zeca = 2` as a table within a table."""
    if not isinstance(table, Mapping):
        raise BalanceError(f"{name} must be a table of settings, such as {{'bonus': 2}} or a [{name}] section.")
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, name, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".strip(), value


def _axis(name: str, values: Any) -> list[Any]:
    listed = [values] if isinstance(values, range) and values else as_list(values)
    parts = [part for value in listed for part in values_of(name, value)]
    if not parts:
        raise BalanceError(f"{name} is empty. Give it a value, or leave it out.")
    return parts


def values_of(key: str, values: Any) -> list[Any]:
    if isinstance(values, range) and len(values) > MOST_SETTINGS:
        values = f"{values[0]}..{values[-1]}"
    if isinstance(values, str):
        # In `bold:risk=3,depth=4,random` only the second comma parts two values.
        is_spec = fold(Slot.parse(key).role) in ROLES
        parts = split_around_paths(r",(?!\s*\w+\s*=)" if is_spec else ",", values)
        values = [part.strip() for part in parts if part.strip()]
    with blaming(key):
        expanded = [each for value in as_list(values) for each in expand_range(value, MOST_SETTINGS)]
    if not expanded:
        raise BalanceError(f"{key} has no values. Write them as {key}=A,B,C.")
    return expanded


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Path) or not hasattr(value, "name"):
        return value if type(value) in (bool, int, float, str) else str(value)
    given = ",".join(f"{key}={shown(each)}" for key, each in getattr(value, "given", {}).items())
    return f"<{value.name}:{given} from Python>" if given else f"<{value.name} from Python>"


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value


def _alternatives(key: str, values: list[Any]) -> str:
    """Commas part them, so the name of a character or of a setup's value is written without its own."""
    texts = [_text(each) for each in values]
    texts = [each if role_in(key) in ROLES or _FILE_NAME.search(each) else each.replace(",", "") for each in texts]
    return f"{key}={','.join(texts)}"


def _text(value: Any) -> str:
    return str(shown(_plain(value)))
