"""Corrected faults that can change the games of a run stored earlier. A run records the names of those it had.

Add one whenever a fix makes the same setting and seed play differently, or refuses code that used to run.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabletop_balance.simulate.results.manifest import GameRecord, SettingRecord

# What a correction can do to a replay.
PLAYS, REFUSES, UNRECOGNISED = "other games are played", "the code is refused", "the code looks edited"
SHEETS, HELPERS, TRAITS = "sheets", "compiled-helpers", "traits"


@dataclass(frozen=True)
class Correction:
    name: str
    words: str
    effects: tuple[str, ...]
    can_touch: Callable[["GameRecord", "SettingRecord"], bool]


def _has_code(game: "GameRecord", setting: "SettingRecord") -> bool:
    return bool(game.code_hash) or any(each["plugin_hash"] for each in setting.strategies.values())


def has_layers(setting: "SettingRecord") -> bool:
    return any(each["plugin_hash"] or "+" in each["identity"] for each in setting.strategies.values())


def _may_plan(game: "GameRecord", setting: "SettingRecord") -> bool:
    return game.name == "voodoo" and has_layers(setting)


def _forgets_otherwise(game: "GameRecord", setting: "SettingRecord") -> bool:
    forgets = any("forgetful" in each["identity"] for each in setting.strategies.values())
    actions = {name: setting.rules.get(f"preferred.{name}") for name in setting.cast}
    unusual = any(action and (action == "steal") != (name == "Zeca") for name, action in actions.items())
    return game.name == "escalpo" and forgets and unusual


def _has_many_rerolls(game: "GameRecord", setting: "SettingRecord") -> bool:
    """With fewer, it is always best to keep every die that a cost needs."""
    return game.name == "voodoo" and (setting.rules["reroll"] == "free" or setting.rules["dice"] >= 7)


def _has_sheets(_game: "GameRecord", setting: "SettingRecord") -> bool:
    return any(isinstance(value, dict) for value in setting.rules.values())


CORRECTIONS = (
    Correction("arithmetic", "compiled code calculates as Python does, or stops", (PLAYS, REFUSES), _has_code),
    Correction("unseeded", "chance outside the rules is refused", (REFUSES,), _has_code),
    Correction("namesakes", "strategies of one name are joined or refused", (REFUSES, UNRECOGNISED), _has_code),
    Correction("whole-numbers", "whole numbers in a list stay whole", (PLAYS,), _has_code),
    Correction(HELPERS, "an edit to a helper that Numba compiles takes effect", (PLAYS,), _has_code),
    Correction("parameters", "a parameter reaches only its own strategy", (PLAYS,), _may_plan),
    Correction(TRAITS, "a strategy that another replaces has no say", (PLAYS,), _may_plan),
    Correction("forgetful", "forgetful killers overlook only a stolen action", (PLAYS,), _forgets_otherwise),
    Correction("odds", "a curse's chance allows for rerolling a die that it needs", (PLAYS,), _has_many_rerolls),
    Correction(SHEETS, "merged cells, error cells, tabs, quotes and headings are read with more care", (), _has_sheets),
)


def names() -> list[str]:
    return [each.name for each in CORRECTIONS]


def lacking(had: Collection[str], game: "GameRecord", setting: "SettingRecord") -> Iterator[Correction]:
    """Those that a run did not have, and that can touch this setting."""
    return (each for each in CORRECTIONS if each.name not in had and each.can_touch(game, setting))
