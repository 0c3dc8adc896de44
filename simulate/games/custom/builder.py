"""`tabletop_balance.Game`: how a designer describes a game of their own."""

import inspect
import itertools
import keyword
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.games.custom.game import CustomGame, RuleField
from tabletop_balance.simulate.games.custom.plain_table import MOST_OPTIONS, MOST_PLAYERS
from tabletop_balance.simulate.games.custom.state import MOST_CHARACTERS, MOST_DECISIONS, MOST_MEASURES
from tabletop_balance.simulate.plugins.loader import load_file
from tabletop_balance.simulate.plugins.snapshot import take_snapshot
from tabletop_balance.simulate.plugins.strategy import (
    Decision,
    Strategy,
    field_kinds,
    place_of,
    plain_number,
    with_namesake,
)
from tabletop_balance.simulate.results.frames import MEASURE_COLUMNS, SETTING_COLUMNS, WIN_RATE_COLUMNS

Play = TypeVar("Play", bound=Callable[..., Any])
_RESERVED = {*SETTING_COLUMNS, *WIN_RATE_COLUMNS, *MEASURE_COLUMNS, "cast", "seating", "quantity"}
_SEQUENCES = ("Sequence", "ndarray", "NDArray", "np.ndarray")


class Game:
    """A designer's own game. docs/own-game.md is the tutorial and the reference.

    `settings` maps each name to its default: a number, True or False, or a dict with a number for each character.
    `measures` maps each name to what it means.
    """

    def __init__(
        self,
        name: str,
        *,
        players: int | Iterable[int],
        settings: Mapping[str, Any] | None = None,
        characters: Sequence[str] = (),
        measures: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self._table_sizes = _table_sizes(players)
        self._characters = _in_order(characters, "characters")
        self._measures = _meanings(measures)
        self._decisions: list[Decision] = []
        self._strategies: dict[str, Strategy] = {}
        self._play: Callable[..., Any] | None = None
        self._check_table()
        if not isinstance(settings, Mapping) and (settings is not None and _listed(settings) != []):
            raise _mistake('settings must be a dict of names and defaults, such as {"goal": 100}.')
        self._fields = [self._field(key, default) for key, default in (settings or {}).items()]

    def decision(self, name: str, view: type, *, options: int | Sequence[str]) -> Decision:
        """Declares something that players decide. `view` is a NamedTuple class of what they may know."""
        if not isinstance(name, str) or not name.strip():
            raise _mistake('a decision needs a name, as in game.decision("move", View, options=["roll", "hold"]).')
        count = _whole(options)
        listed = _in_order(options, "options") if count is None else range(count)
        count = len(listed) if count is None else count
        if not 1 <= count <= MOST_OPTIONS:
            raise _mistake(f"a decision has 1 to {MOST_OPTIONS} options, not {count}.")
        names = tuple(map(str, listed))
        if len(self._decisions) == MOST_DECISIONS:
            raise _mistake(f"a game has at most {MOST_DECISIONS} decisions. Merge some.")
        if any(decision.name == name for decision in self._decisions):
            raise _mistake(f'there is already a decision called "{name}". Rename one.')
        fields = getattr(view, "_fields", None) if isinstance(view, type) else None
        if not fields or not getattr(view, "__annotations__", {}).keys() >= set(fields):
            raise _mistake("a decision's view must be a class such as `class View(NamedTuple): score: int`.")
        for field, kind in zip(fields, field_kinds(view), strict=True):
            if kind not in ("int", "float", "bool") and not kind.startswith(_SEQUENCES):
                raise _mistake(
                    f"{view.__name__}.{field} must be an int, a float, a bool or an np.ndarray of whole numbers."
                )
        self._decisions.append(Decision(self.name, name, "strategy", view, names, self._remember))
        return self._decisions[-1]

    def rules(self, play: Play) -> Play:
        """Marks `play(table, rules)`, which plays one game and returns the winner's seat."""
        if not inspect.isfunction(play) or play.__code__.co_argcount != 2:
            place = f"{place_of(play)}: " if inspect.isfunction(play) else ""
            raise BalanceError(
                f"{place}@game.rules goes above a plain function of two arguments: def play(table, rules)."
            )
        self._play = play
        return play

    def _remember(self, strategy: Strategy) -> Strategy:
        if strategy.name == "random":
            raise _mistake('"random" is the built-in player who picks any option. Give your strategy another name.')
        self._strategies[strategy.name] = with_namesake(self._strategies.get(strategy.name), strategy)
        return self._strategies[strategy.name]

    def _check_table(self) -> None:
        sizes = self._table_sizes
        if not isinstance(self.name, str) or not self.name.strip():
            raise _mistake('a game needs a name, as in Game("Pig", players=2).')
        if len({each for each in self._characters if isinstance(each, str)}) < len(self._characters):
            raise _mistake("characters must be a list of different names.")
        if 0 < len(self._characters) < sizes[-1]:
            raise _mistake(
                f"{sizes[-1]} players need as many characters, and there are {len(self._characters)}. Add some."
            )
        if len(self._characters) > MOST_CHARACTERS or len(self._measures) > MOST_MEASURES:
            raise _mistake(
                f"a game has at most {MOST_CHARACTERS} characters and {MOST_MEASURES} measures. Remove some."
            )
        for name in self._measures.keys() & {"shared_win", "unfinished"}:
            raise _mistake(f'"{name}" is measured for every game. Remove it from measures.')

    def _field(self, name: str, default: Any) -> RuleField:
        if not isinstance(name, str):
            raise _mistake(f'a setting needs a name in quotes, such as "goal", not {name!r}.')
        if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_") or name in _RESERVED:
            raise _mistake(
                f'a setting cannot be called "{name}". Use another plain word, such as {name.strip("_")}_rule.'
            )
        if isinstance(default, Mapping) and set(default) != set(self._characters):
            raise _mistake(f'the setting "{name}" needs a number for each character, and for nobody else.')
        values = (
            {f"{name}.{c}": default[c] for c in self._characters} if isinstance(default, Mapping) else {name: default}
        )
        numbers = {key: plain for key, value in values.items() if (plain := plain_number(value)) is not None}
        if not values or len(numbers) < len(values):
            raise _mistake(
                f'the setting "{name}" must be a number of at most 18 digits, True or False, or a dict of numbers by '
                "character."
            )
        return RuleField(name, numbers, per_character=isinstance(default, Mapping))

    def _build(self, source: str | None) -> tuple[CustomGame, list[Strategy]]:
        if self._play is None:
            raise BalanceError(
                f"{source or self.name} has no rules. Put @game.rules above the function that plays a game."
            )
        parts = (self._table_sizes, self._characters, self._fields, self._measures, self._decisions)
        return CustomGame(self.name, *parts, take_snapshot(self._play), source), list(self._strategies.values())


def _whole(value: object) -> int | None:
    number = plain_number(value)
    return int(number) if number is not None and not isinstance(number, bool) and number % 1 == 0 else None


def _listed(values: Any) -> list[Any] | None:
    """Stops well past every limit, so that an endless series is refused like a long one."""
    try:
        listed = None if isinstance(values, str | bytes) else list(itertools.islice(values, 10_000))
    except TypeError:
        return None
    return listed and [str(each) if isinstance(each, str) and hasattr(each, "dtype") else each for each in listed]


def _table_sizes(players: object) -> list[int]:
    sizes = {_whole(each) or 0 for each in _listed(players) or [players]}
    if not all(2 <= size <= MOST_PLAYERS for size in sizes):
        raise _mistake(f"players must be whole numbers from 2 to {MOST_PLAYERS}, such as [2, 3, 4].")
    return sorted(sizes)


def _in_order(names: object, what: str) -> list[Any]:
    listed = [] if names is None or (isinstance(names, str) and not names) else _listed(names)
    if listed is None:
        raise _mistake(f'{what} must be a list of names, such as ["first", "second"].')
    if isinstance(names, set | frozenset) and len(listed) > 1 and any(isinstance(each, str) for each in listed):
        raise _mistake(f"{what} are numbered in order, and a set has none. Write them in square brackets.")
    return listed


def _meanings(measures: Any) -> dict[str, str]:
    names = [] if measures is None else [measures] if isinstance(measures, str) else _listed(measures)
    given = measures if isinstance(measures, Mapping) else {}
    if names is None or not all(isinstance(name, str) and isinstance(given.get(name), str | None) for name in names):
        raise _mistake('measures must be a dict of names and meanings, such as {"turns": "Turns in a game."}.')
    ordered = sorted(names) if isinstance(measures, set | frozenset) else names
    return {name: given.get(name) or "" for name in ordered if name}


def _mistake(problem: str) -> BalanceError:
    """With the place in the designer's file that called this module."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") in (__name__, Decision.__module__):
        frame = frame.f_back
    return BalanceError(f"{frame.f_code.co_filename}, line {frame.f_lineno}: {problem}" if frame else problem)


def load_game(path: Path) -> Game:
    games = {id(value): value for value in vars(load_file(path)).values() if isinstance(value, Game)}
    if len(games) != 1:
        raise BalanceError(
            f"{path} must define one game = tabletop_balance.Game(...), and has {len(games)}. "
            "`balance init --game NAME` writes one to start from."
        )
    return next(iter(games.values()))
