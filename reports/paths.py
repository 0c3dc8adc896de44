"""Reports are made to be sent, so they name a designer's files without saying where those lie."""

import dataclasses
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.simulate.shell import command_line

Content = TypeVar("Content")
# A run may have been made on another system, so both kinds of path are known everywhere.
_FULL = r"[/\\]|[A-Za-z]:[/\\]|~[^/\\]*[/\\]"
_OUTSIDE = rf"{_FULL}|\.\.[/\\]"
_PYTHON_FILE = re.compile(rf"(?:^|\+)((?:{_OUTSIDE}).*?\.py)(?=$|[:+])", re.IGNORECASE)
_CHANGE_OF_FOLDER = re.compile(r"^cd .*? && (?=balance )")
_APOSTROPHES = ("'", "'\"'\"'", "''")  # As it is, and within the quotes of a POSIX shell and of PowerShell.


def short_names(*manifests: Manifest) -> dict[str, str]:
    """By each path that leads out of its run's folder: the file's name, with folders only to tell it from another."""
    full = {typed: place for manifest in manifests for typed, place in _files(manifest)}
    parts = {place: place.split("/") for place in full.values()}

    def shortest(place: str) -> str:
        own, others = parts[place], [each for other, each in parts.items() if other != place]
        unique = (size for size in range(1, len(own)) if all(each[-size:] != own[-size:] for each in others))
        return "/".join(own[-next(unique, 1) :])

    return {typed: shortest(place) for typed, place in full.items() if re.match(_OUTSIDE, typed)}


def _files(manifest: Manifest) -> Iterator[tuple[str, str]]:
    """Each file as it was typed, and in full."""
    folder = manifest.study.get("folder", "")
    for game in manifest.games.values():
        for sheet in _sheets([option["default"] for option in game.options.values()] if game.source else []):
            yield sheet, _in_full(sheet, f"{game.source}/..")
    asked = {name: value for name, value in manifest.study.items() if name != "folder"}
    specs = [
        [each["spec"], each.get("source")] for setting in manifest.settings for each in setting.strategies.values()
    ]
    for text in dict.fromkeys(_texts([asked, specs, [game.source for game in manifest.games.values()]])):
        for typed in _PYTHON_FILE.findall(text) or re.findall(rf"^(?:{_OUTSIDE}).+|^[^+]+?\.[a-zA-Z]+(?=$|:)", text):
            place = _in_full(typed, folder)
            # On Windows, the command of a study in another folder names its files in full.
            yield from ((each, place) for each in (typed, place, place.replace("/", "\\")))


def _sheets(values: list[Any]) -> list[str]:
    return [value["file"] for value in values if isinstance(value, dict)]


def _in_full(typed: str, folder: str) -> str:
    return posixpath.normpath((typed if re.match(_FULL, typed) else f"{folder}/{typed}").replace("\\", "/"))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, str):
        yield value


def without_paths(content: Content, names: Mapping[str, str]) -> Content:
    """A copy of plain data or records, with `names` in place of their paths. Commands no longer change folder."""
    if not names:
        return content
    swaps = {path.replace("'", mark): name.replace("'", mark) for path, name in names.items() for mark in _APOSTROPHES}
    swaps = {command_line(path): command_line(name) for path, name in names.items()} | swaps
    longest_first = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    paths = re.compile(rf"(?<![\w./\\])(?:{longest_first})")

    def copied(value: Any) -> Any:
        if isinstance(value, str):
            return paths.sub(lambda found: swaps[found[0]], _CHANGE_OF_FOLDER.sub("", value))
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = (each.name for each in dataclasses.fields(value))
            return dataclasses.replace(value, **{name: copied(getattr(value, name)) for name in fields})
        if isinstance(value, dict):
            return {copied(key): copied(each) for key, each in value.items()}
        return type(value)(map(copied, value)) if type(value) in (list, tuple) else value

    result: Content = copied(content)
    return result
