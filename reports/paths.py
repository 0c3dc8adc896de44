"""Reports are made to be sent, so they do not say where a designer's files lie, and page one needs no manual."""

import dataclasses
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any, TypeVar

from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.reports.document import Document, Finding, Part, is_technical, sentences
from tabletop_balance.reports.wording import sentence
from tabletop_balance.simulate.setting import Slot
from tabletop_balance.simulate.shell import command_line

Content = TypeVar("Content")
# A run may have been made on another system, so both kinds of path are known everywhere.
_FULL = r"[/\\]|[A-Za-z]:[/\\]|~[^/\\]*[/\\]"
_OUTSIDE = rf"{_FULL}|\.\.[/\\]"
_PYTHON_FILE = re.compile(rf"(?:^|\+)((?:{_OUTSIDE}).*?\.py)(?=$|[:+])", re.IGNORECASE)
_CHANGE_OF_FOLDER = re.compile(r"^cd .*? && (?=balance )")
_APOSTROPHES = ("'", "'\"'\"'", "''")  # As it is, and within the quotes of a POSIX shell and of PowerShell.
_OUR_WORDS = {
    "a challenger": "a specially trained rival",
    "no challenger": "no specially trained rival",
    "half-trained": "less practised",
    "learned player": "self-taught player",
    "sweep again": "test again",
    "games a setting": "games a table",
    "the trainings differ": "the self-taught players differ",
}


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


def plain_words(text: str, keys: Collection[str]) -> str:
    """Without the sentences that hold a command or our words, and with the settings' `keys` put into words."""
    return _in_words(" ".join(each for each in sentences(text) if not is_technical(each)), keys)


def _in_words(text: str, keys: Collection[str]) -> str:
    key = "|".join(map(re.escape, sorted(keys, key=len, reverse=True))) or "(?!)"
    text = re.sub(rf" \((?:{key})=[^\s()]+\)", "", text)
    text = re.sub(rf"(?<![\w.@])({key})(?![\w@]|\.\w)(=?)", lambda at: _key_in_words(at[1]) + " " * len(at[2]), text)
    for ours, plain in _OUR_WORDS.items():
        text = text.replace(ours, plain).replace(sentence(ours), sentence(plain))
    return text


def for_a_publisher(document: Document) -> tuple[list[tuple[Part, list[Finding]]], str]:
    """Page one's games with their findings, and its notes, with no command, no setting's key and none of our words."""
    in_words, plain = (partial(each, keys=document.keys) for each in (_in_words, plain_words))

    def sent(finding: Finding) -> Finding:
        question, answer, picture = in_words(finding.question), in_words(finding.answer), finding.picture
        if picture:
            (panel,) = picture.panels
            points = [dataclasses.replace(each, position=in_words(str(each.position))) for each in panel.points]
            picture = dataclasses.replace(picture, panels=[dataclasses.replace(panel, points=points)])
        changes, advice = plain(finding.changes), plain(finding.advice)
        return Finding(question, answer, changes, picture=picture, advice=advice, size=finding.size)

    return [(part, list(map(sent, findings))) for part, findings in document.page_one], plain(" ".join(document.notes))


def _key_in_words(key: str) -> str:
    """`cards.Gold.cost` as Gold's cost, `strategy@2` as seat 2's strategy, and `head_start.3` as “head start (3)”."""
    if (slot := Slot.parse(key)).who:
        return f"{'seat ' * slot.who.isdecimal()}{slot.who}'s {slot.role}"
    first, *rest = key.replace("_", " ").split(".")
    if len(rest) > 1:
        return f"{'.'.join(rest[:-1])}'s {rest[-1]}"
    words = first + "".join(f" ({each})" for each in rest)
    return f"“{words}”" if " " in words else words
