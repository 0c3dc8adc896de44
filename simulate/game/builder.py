"""`tabletop_balance.Game`: how a designer describes a game of their own."""

import dataclasses
import enum
import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from tabletop_balance.simulate.characters import cast_options
from tabletop_balance.simulate.compile.loader import load_file
from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game import components, declarations
from tabletop_balance.simulate.game.box import Box, Counter, Dice, Pile
from tabletop_balance.simulate.game.declarations import in_order, mistake
from tabletop_balance.simulate.game.design import DECISIONS, DRAWS, LENGTH_MEASURES, Design
from tabletop_balance.simulate.game.limits import MOST_CHARACTERS, MOST_MEASURES
from tabletop_balance.simulate.game.settings import Default, Ranged, read_settings
from tabletop_balance.simulate.game.setups import with_setup
from tabletop_balance.simulate.game.sheet_declarations import read_board, read_grid, read_sheet
from tabletop_balance.simulate.options import Option
from tabletop_balance.simulate.strategy import Decision, Strategy, place_of, with_namesake

Play = TypeVar("Play", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=str | enum.Enum)
Options = int | str | Iterable[object] | Pile | Counter | Dice
Columns = Sequence[str] | Mapping[str, type | Sequence[str] | Mapping[str, str | type]]


class Game:
    """A designer's own game. docs/own-game.md is the tutorial, and docs/rules.md the reference.

    `settings` maps each name to its default: a number, True or False, a list of numbers, `OneOf` some words, or a dict
    of those by table size, by character or by any names. `Ranged` adds an allowed range.
    `measures` maps each name to what it means, and `split` maps
    some of them to "character", "seat" or a list of names. The players are rivals, unless the game has `teams`, or is
    `cooperative` with the least and the most of their games that they should win. With `narrated=False`, a replay has
    only the lines that the rules `say`.
    """

    def __init__(
        self,
        name: str,
        *,
        players: int | Iterable[int],
        settings: Mapping[str, Default | Option] | None = None,
        characters: Sequence[str] = (),
        measures: Mapping[str, str] | None = None,
        split: Mapping[str, str | Sequence[str]] | None = None,
        cooperative: tuple[float, float] | None = None,
        teams: Sequence[str] | Mapping[str, float] = (),
        narrated: bool = True,
    ) -> None:
        self.name = name
        self._table_sizes = sizes = declarations.read_table_sizes(players)
        self._characters = in_order(characters, "characters")
        self._measures = declarations.read_meanings(measures)
        self._decisions: list[Decision] = []
        self._strategies: dict[str, Strategy] = {}
        self._play: Callable[..., Any] | None = None
        self._prepare: Callable[..., Any] | None = None
        self._box = Box(is_narrated=bool(narrated))
        self._check_table()
        self._options = read_settings(settings, self._characters, sizes)
        self._splits = declarations.read_splits(split, list(self._measures), self._characters, sizes[-1])
        self._ending = declarations.read_ending(cooperative, teams)

    def sheet(
        self,
        name: str,
        file: str | Path,
        *,
        columns: Columns = (),
        price: str | Mapping[str, str] | Sequence[str] | None = None,
        plain: str | None = None,
        tab: str | None = None,
    ) -> None:
        """Declares a sheet of cards, which is a setting and is read as `rules.NAME`. docs/cards.md explains it."""
        sheet = read_sheet(name, file, columns, self._setting_names(), price=price, plain=plain, tab=tab)
        self._box = components.with_sheet(self._box, sheet)

    def board(
        self,
        name: str,
        file: str | Path,
        *,
        neighbours: str | None = None,
        columns: Columns = (),
        tab: str | None = None,
    ) -> None:
        """Declares a board whose spaces are the rows of a sheet. It is a setting, and is read as `rules.NAME`."""
        self._options.append(read_board(name, file, columns, self._setting_names(), neighbours=neighbours, tab=tab))
        self._box = dataclasses.replace(self._box, boards=(*self._box.boards, name))

    def grid(self, name: str, width: int, height: int, *, shape: str = "square", diagonal: bool = False) -> None:
        """Declares a board of "square" or "hex" spaces, or a "hexagon" of hexes. It is read as `rules.NAME`."""
        self._options.append(read_grid(name, width, height, self._setting_names(), shape, diagonal))
        self._box = dataclasses.replace(self._box, boards=(*self._box.boards, name))

    def _setting_names(self) -> list[str]:
        others = [each.name for each in self._box.sheets] + [each.name for each in self._box.setups]
        return [*(option.name.partition(".")[0] for option in self._options), *others]

    def setup(self, name: str, values: Iterable[Hashable], *, per_seat: bool = True, seen_by: str = "all") -> None:
        """Declares something that is dealt before play, and judged as characters are. Rules read it as `table.NAME`."""
        seats, taken = self._table_sizes[-1], self._setting_names()
        self._box = with_setup(self._box, name, values, seats, seen_by, taken, per_seat=bool(per_seat))

    def pile(
        self, name: str, *, seen_by: str, per_seat: bool = False, refill: Pile | None = None, sheet: str | None = None
    ) -> Pile:
        """Declares a deck, hand, discard or row, which is `seen_by` "all", its "owner" or "nobody"."""
        self._box = components.with_pile(self._box, name, seen_by, self._seats(per_seat), refill, sheet)
        return self._box.piles[-1]

    def counter(
        self,
        name: str,
        *,
        kinds: Iterable[Kind] | None = None,
        per_seat: bool = False,
        on: str | None = None,
        seen_by: str = "all",
        start: float | Sequence[float] | Mapping[Kind, float] = 0,
    ) -> Counter:
        """Declares numbers that the table keeps as `table.NAME`: by seat, by space of the board `on`, and by kind."""
        self._box = components.with_counter(self._box, name, kinds, bool(per_seat), on, seen_by, start)
        return self._box.counters[-1]

    def dice(
        self,
        name: str,
        count: int = 1,
        faces: int | Iterable[Hashable] = 6,
        *,
        per_seat: bool = False,
        seen_by: str = "all",
    ) -> Dice:
        """Declares a set of dice for `table.roll`. The faces that show are `table.NAME`."""
        self._box = components.with_dice(self._box, name, count, faces, self._seats(per_seat), seen_by)
        return self._box.dice[-1]

    def _seats(self, per_seat: bool) -> int:
        return self._table_sizes[-1] if per_seat else 0

    def decision(
        self,
        name: str,
        view: type | None = None,
        *,
        options: Options | Mapping[str, Options],
        may_pass: bool = False,
        several: bool = False,
        shown: Callable[..., object] | None = None,
        highest: bool = False,
        optional: bool = False,
    ) -> Decision:
        """Declares something that players decide. `view` is a NamedTuple class of what they know besides components.

        `options` is a count, a range, a list or an Enum; one or more piles, a counter or dice; the name of a sheet or
        a board; "players" for any other player; or for a decision in parts, a dict of those.

        A written strategy weighs `shown(view, option)` in the place of the option. With `highest` it gives scores, and
        the first of the highest is taken. An `optional` decision is put only to the seats that `table.asks`.
        """
        self._box = components.with_decision(
            self._box,
            name,
            view,
            options,
            self._table_sizes[-1],
            may_pass=bool(may_pass),
            several=bool(several),
            shown=shown,
            takes_highest=bool(highest),
            is_optional=bool(optional),
        )
        (part, *more), own = self._box.choices[name].parts, view or tuple
        names = () if more or part.is_from_setting or part.passing else part.names
        self._decisions.append(Decision(self.name, name, "strategy", own, names, self._remember))
        return self._decisions[-1]

    def rules(self, play: Play) -> Play:
        """Marks `play(table, rules)`, which plays one game and returns how it ended."""
        if not inspect.isfunction(play) or play.__code__.co_argcount != 2:
            place = f"{place_of(play)}: " if inspect.isfunction(play) else ""
            raise BalanceError(
                f"{place}@game.rules goes above a plain function of two arguments: def play(table, rules)."
            )
        self._play = play
        return play

    def show(self, **fields: Callable[..., object]) -> None:
        """Gives every view these fields. Each is `function(table, rules, seat)`, and runs only if a player reads it."""
        self._box = components.with_shown(self._box, fields)

    def prepare(self, prepare: Play) -> Play:
        """Marks `prepare(rules, setting)`, which runs once a setting. Rules read its result as `table.prepared`."""
        self._prepare = prepare
        return prepare

    def player(
        self,
        name: str,
        summary: str,
        functions: Mapping[str, Callable[..., object]],
        *traits: str,
        **parameters: Ranged,
    ) -> Strategy:
        """Declares a strategy with a function for each of several decisions. `prepare` can read its traits."""
        defaults: dict[str, Any] = {key: each.default for key, each in parameters.items()}
        limits = {key: (each.low, each.high) for key, each in parameters.items()}
        return self._remember(
            Strategy(name, summary, self.name, "strategy", functions, defaults, traits=frozenset(traits), limits=limits)
        )

    def _remember(self, strategy: Strategy) -> Strategy:
        if strategy.name == "random":
            raise mistake('"random" is the built-in player who picks any option. Give your strategy another name.')
        self._strategies[strategy.name] = with_namesake(self._strategies.get(strategy.name), strategy)
        return self._strategies[strategy.name]

    def _check_table(self) -> None:
        sizes = self._table_sizes
        if not isinstance(self.name, str) or not self.name.strip():
            raise mistake('a game needs a name, as in Game("Pig", players=2).')
        if len({each for each in self._characters if isinstance(each, str)}) < len(self._characters):
            raise mistake("characters must be a list of different names.")
        if 0 < len(self._characters) < sizes[-1]:
            raise mistake(
                f"{sizes[-1]} players need as many characters, and there are {len(self._characters)}. Add some."
            )
        if len(self._characters) > MOST_CHARACTERS or len(self._measures) > MOST_MEASURES:
            raise mistake(f"a game has at most {MOST_CHARACTERS} characters and {MOST_MEASURES} measures. Remove some.")
        for name in self._measures.keys() & {"shared_win", "unfinished"}:
            raise mistake(f'"{name}" is measured for every game. Remove it from measures.')


def design_of(game: Game, source: str | None) -> tuple[Design, list[Strategy]]:
    """The game as it stands, with the strategies that were declared for it."""
    if game._play is None:
        raise BalanceError(f"{source or game.name} has no rules. Put @game.rules above the function that plays a game.")
    counted = (name for name in LENGTH_MEASURES if name in game._measures)
    length = next(counted, DECISIONS if game._decisions else DRAWS)
    play = take_snapshot(game._play)
    box = game._box
    design = Design(
        name=game.name,
        table_sizes=tuple(game._table_sizes),
        characters=tuple(game._characters),
        options=(
            *game._options,
            *(sheet.option() for sheet in box.sheets),
            *cast_options(game._characters, [each.setup for each in box.setups]),
        ),
        measures=game._measures,
        splits=game._splits,
        decisions=tuple(game._decisions),
        ending=dataclasses.replace(game._ending, length=length),
        play=play,
        prepare=game._prepare,
        source=source,
        box=components.with_points(box) if "gain" in play.methods else box,
    )
    return design, list(game._strategies.values())


def load_game(path: Path) -> Game:
    games = {id(value): value for value in vars(load_file(path)).values() if isinstance(value, Game)}
    if len(games) != 1:
        raise BalanceError(
            f"{path} must define one game = tabletop_balance.Game(...), and has {len(games)}. "
            "`balance init --game NAME` writes one to start from."
        )
    return next(iter(games.values()))
