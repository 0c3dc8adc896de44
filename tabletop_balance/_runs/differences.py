"""Why the replay of a run stored before a correction may not be the game that was counted."""

import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tabletop_balance.simulate.errors import BalanceError, BalanceWarning
from tabletop_balance.simulate.game import Match
from tabletop_balance.simulate.options import essence, shown
from tabletop_balance.simulate.results.corrections import PLAYS, SHEETS, Correction
from tabletop_balance.simulate.results.run import SettingResult
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import OUTCOMES

_RECOUNT_SECONDS = 5.0


def predates(lacking: Sequence[Correction], effect: str) -> str:
    words = [each.words for each in lacking if effect in each.effects]
    which = "these corrections" if len(words) > 1 else "this correction"
    return f"The run was made before {which}: {'; '.join(words)}." if words else ""


def notes(result: SettingResult, setting: Setting, match: Match, lacking: Sequence[Correction]) -> list[str]:
    found = []
    if (reason := predates(lacking, PLAYS)) and (doubt := _recount(result, match, setting.game.first_chunk)):
        found.append(f"This may not be the game that was counted: {doubt} {reason}")
    for correction in (each for each in lacking if each.name == SHEETS):
        found += [
            f"This game uses the cards as the run read them, and {file} reads differently today. Either it was edited, "
            f"or the cause is this correction: {correction.words}."
            for file in _read_differently(setting)
        ]
    return found


def _recount(result: SettingResult, match: Match, count: int) -> str | None:
    """Plays the setting's games again. The result is the doubt that remains, if any."""
    deadline, played = time.monotonic() + _RECOUNT_SECONDS, 0
    outcomes = np.zeros_like(result.tallies[OUTCOMES])
    while played < result.games:
        if time.monotonic() > deadline:
            return "the setting has too many games to count again here."
        count = min(count, result.games - played)
        started = time.monotonic()
        try:
            outcomes += match.play(played, count)[OUTCOMES]
        except BalanceError as error:
            return f"another game of this setting stops today. {error}"
        played += count
        count *= 2 if time.monotonic() - started < _RECOUNT_SECONDS / 10 else 1
    return None if np.array_equal(outcomes, result.tallies[OUTCOMES]) else "the setting's wins differ today."


def _read_differently(setting: Setting) -> Iterator[str]:
    for option in setting.game.options:
        stored = setting.rules[option.name]
        if isinstance(stored, dict) and Path(shown(stored)).is_file():
            try:
                with warnings.catch_warnings(action="ignore", category=BalanceWarning):
                    today = essence(option.parse(shown(stored), Path()))
            except BalanceError:
                today = None
            if today != essence(stored):
                yield shown(stored)
