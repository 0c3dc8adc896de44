"""The rows that tell of a run's learned players: their curves, their ladders, their challengers and their choices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.simulate.learning.ensemble import TRAINED, Reward
from tabletop_balance.simulate.learning.portrait import Habit
from tabletop_balance.simulate.policy import LEARNED

Rows = Iterator[tuple[object, ...]]
CHOICE_COLUMNS = ("decision", "option", "offered", "training", "taken")


def _curves(result: SettingResult) -> Rows:
    for number, curve in enumerate(result.record.curves if result.record else (), 1):
        yield from ((number, decisions, reward) for decisions, reward in curve)


def _ladder(result: SettingResult) -> Rows:
    rewards: dict[tuple[str, ...], Reward] = {}
    for each in (*result.record.ladder, *result.record.cross_play) if result.record else ():
        rewards.setdefault(
            tuple(TRAINED if name == LEARNED else name for name in (each.player, each.table)), each.reward
        )
    yield from ((*pair, each.games, each.value, each.std_error) for pair, each in rewards.items())


def _challengers(result: SettingResult) -> Rows:
    for each in result.record.gains if result.record else ():
        yield each.name, each.games, each.value, each.low, each.high


def choices(habits: Sequence[Mapping[str, Any]]) -> Rows:
    for habit in map(Habit.from_json, habits):
        for option, name in enumerate(habit.options):
            for number, taken in enumerate(habit.taken, 1):
                yield habit.decision, name, habit.offered[option], number, taken[option]


SHEETS = {
    "learning_curve": (("training", "decisions", "value"), _curves),
    "ladder": (("player", "among", "games", "value", "std_error"), _ladder),
    "challengers": (("name", "games", "gain", "low", "high"), _challengers),
}
