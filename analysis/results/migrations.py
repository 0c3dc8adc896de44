"""How what earlier releases stored becomes what this one reads. tests/fixtures/format-*/ hold samples of each format.

A step takes the content of one JSON file of a results folder, and returns it as the next format has it. Learned
players and the record of playtests carry formats of their own.
"""

from collections.abc import Callable
from typing import Any

Content = dict[str, Any]


def _from_format_1(stored: Content) -> Content:
    if not _is_manifest(stored):
        return stored
    games = {name: {"inputs": {}, "ending": {}, "has_decisions": True} | game for name, game in stored["games"].items()}
    absent: Content = {"bars": [], "swaps": [], "luck": None, "learned": {}, "characters": []}
    settings = [absent | each for each in stored["settings"]]
    for setting in settings:
        # Format 1 could claim a symmetry on the word of a strategy that a later layer had replaced.
        if any(each["plugin_hash"] or "+" in each["identity"] for each in setting["strategies"].values()):
            setting["symmetries"] = []
    return {"habits": [], **stored, "games": games, "settings": settings}


def _from_format_2(stored: Content) -> Content:
    if _is_manifest(stored):
        return {name: each for name, each in stored.items() if name not in ("streams_version", "corrections")}
    if _is_tallies(stored):
        return {"trials": [], "worth": []} | stored
    return stored


def _is_manifest(stored: Content) -> bool:
    """As `run.json` of a simulation and `unfinished.json` are."""
    return "study" in stored


def _is_tallies(stored: Content) -> bool:
    return "streams" in stored


# By the format that a step reads. Even a new field needs a new format, or an earlier release would call it damage.
MIGRATIONS: dict[int, Callable[[Content], Content]] = {1: _from_format_1, 2: _from_format_2}
