"""`balance check`: every mistake in a game or a file of strategies, and all that keeps it from compiling."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.reports.wording import counted
from tabletop_balance.simulate.compile import reading
from tabletop_balance.simulate.compile.inputs import LIBRARY_FOLDERS
from tabletop_balance.simulate.compile.loader import family_of, load_file
from tabletop_balance.simulate.compile.obstacles import Obstacle, collecting
from tabletop_balance.simulate.compile.runaway import LineCounter
from tabletop_balance.simulate.compile.source import SOURCE_NAME
from tabletop_balance.simulate.errors import BalanceError, BalanceWarning, listing
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.game.builder import Game
from tabletop_balance.simulate.game.checkup import Checkup
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.shell import command_line
from tabletop_balance.simulate.strategy import Strategy

_PATIENCE = 20_000_000  # In lines of the designer's code, for one game.
_MOST_NAMES = 12


@dataclass
class Diagnosis:
    name: str
    mistakes: list[str] = field(default_factory=list)  # The worst first.
    obstacles: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    games: int = 0
    plain_games: int = 0
    next_command: str = ""

    def printout(self) -> str:
        sections = {
            f"{counted(len(self.mistakes), 'mistake')}:": self.mistakes,
            f"{counted(len(self.obstacles), 'obstacle')} to compiling:": self.obstacles,
            "Doubts:": self.doubts,
            f"Never allowed in {counted(self.games, 'game')}:": self.options,
            f"Never ran in the {counted(self.plain_games, 'game')} followed line by line:": self.lines,
        }
        parts = ["\n".join([title, *(f"  {each}" for each in found)]) for title, found in sections.items() if found]
        return "\n\n".join([*parts, self._verdict()])

    def _verdict(self) -> str:
        if self.mistakes:
            return f"Mend {'that' if len(self.mistakes) == 1 else 'those'} and check again" + (
                ", since a mistake can hide others." if self.games else ". No game could be played yet."
            )
        found = f"{self.name} has no mistake that {counted(self.games, 'game')} could show"
        if self.obstacles:
            return f"{found}. It runs in plain Python, about a hundred times slower than if it compiled."
        return f"{found}, and it compiles. Next: {self.next_command}"


def check_files(names: Sequence[str]) -> Diagnosis:
    """A game, with any files of strategies for it, or only such files."""
    files = [as_path(name, "the file") for name in names if name.lower().endswith(".py")]
    for file in (each for each in files if not each.is_file()):
        raise BalanceError(f"there is no file {file}. Check its name and folder.")
    if others := [name for name in names[1:] if not name.lower().endswith(".py")]:
        raise BalanceError(f"{others[0]} is no Python file. Give the game, and then any files of strategies.")
    built_in = None if names[0].lower().endswith(".py") else index.find(names[0], Path()).game.name
    with (
        collecting() as mistakes,
        warnings.catch_warnings(record=True, action="always", category=BalanceWarning) as said,
    ):
        diagnosis = _Checker(files, built_in, mistakes).diagnosis()
    doubts = [str(each.message) for each in said if issubclass(each.category, BalanceWarning)]
    diagnosis.doubts = list(dict.fromkeys([*doubts, *diagnosis.doubts]))
    return diagnosis


class _Checker:
    def __init__(self, files: Sequence[Path], built_in: str | None, refused: list[Obstacle]) -> None:
        self._files, self._game, self._refused = list(files), built_in, refused
        self._folders = tuple({str(each.resolve().parent) for each in files})
        self._counter = LineCounter(self._is_theirs, _PATIENCE)
        self._loading = LineCounter(self._is_theirs)
        self._static: list[Obstacle] = []

    def _is_theirs(self, file: str) -> bool:
        path = Path(file).resolve()
        is_library = path.is_relative_to(sys.base_prefix) or not set(LIBRARY_FOLDERS).isdisjoint(path.parts)
        is_near = path.suffix == ".py" and not is_library and any(map(path.is_relative_to, self._folders))
        return Path(file) in self._files or (is_near and not path.is_relative_to(Path(__file__).parents[2]))

    def diagnosis(self) -> Diagnosis:
        settings: list[Setting] = []
        try:
            with self._loading.counting():
                settings = self._load()
        except BalanceError as error:
            self._refused.append(Obstacle.of(error, str(self._files[0]) if self._files else ""))
        if not settings:
            return Diagnosis(str(self._game), self._listed([*self._refused, *self._static], {}))
        game = settings[0].game
        checkup = Checkup(settings, self._counter)
        read = [*self._refused, *self._static]
        worded = {_place(each): each for each in [*checkup.flaws, *read][::-1]}
        # Python's own words for a wrong name have no cure.
        met = {
            worded[_place(each)] if "NameError" in each.problem and _place(each) in worded else each: games
            for each, games in checkup.failures.most_common()
        }
        mistakes = self._listed([*met, *read, *checkup.flaws], met if checkup.plain_games else {})
        # The rules' obstacles slow every setting, and a strategy's only its own.
        own = {each.__code__.co_filename for each in checkup.functions}
        wrong = set(map(_place, [*met, *read, *checkup.flaws]))
        obstacles = [each for each in dict.fromkeys(checkup.obstacles) if _place(each) not in wrong]
        diagnosis = Diagnosis(game.title, mistakes, list(map(_shown, obstacles)), checkup.doubts)
        diagnosis.games, diagnosis.plain_games = checkup.games, checkup.plain_games
        diagnosis.next_command = command_line("balance", "sweep", _short(str(self._game)))
        if sum(checkup.failures.values()) * 2 < checkup.plain_games:  # Or most of the game was never reached.
            run = {file: self._loading.run[file] | self._counter.run[file] for file in own}
            diagnosis.lines = [_stretch(*each) for each in reading.never_run(checkup.functions, run)]
            if any(reading.never_run(set(checkup.functions) & set(checkup.strategies), run)):
                diagnosis.lines.append("(A strategy is not asked when only one option is allowed.)")
            diagnosis.options = [_never(*each) for each in checkup.never_allowed()] if game.code_hash else []
        return diagnosis

    def _load(self) -> list[Setting]:
        """None, if a file fails before the end."""
        guests: dict[Path, list[Strategy]] = {}
        for file in self._files:
            module = load_file(file)
            for each in family_of(module).values():
                self._static += reading.mistakes_in(vars(each).get(SOURCE_NAME, ""), str(each.__file__))
            home = _home_of_game(module)
            self._game = self._game or home
            if home != str(file):
                guests[file] = [each for each in vars(module).values() if isinstance(each, Strategy)]
        if self._refused:
            return []
        self._game = self._game or next((each.game for own in guests.values() for each in own), None)
        if not self._game:
            raise BalanceError(
                f"{self._files[0]} has neither a game nor a strategy. `balance init --game NAME` writes a game."
            )
        builder = SettingBuilder(index.find(self._game, Path()), Path())
        return list(_tables(builder, guests))

    def _listed(self, mistakes: Iterable[Obstacle], games: Mapping[Obstacle, int]) -> list[str]:
        """A line is named once by play, and once for each other thing that is wrong with it."""
        listed: dict[object, str] = {}
        met = set(map(_place, games))
        for each in mistakes:
            if each in games:
                often = f" It stopped {counted(games[each], 'game')}." if games[each] > 1 else ""
                listed.setdefault(_place(each), _shown(each) + often)
            elif _place(each) not in met:
                is_name = "is not defined" in each.problem
                name = each.problem.replace("'", '"').partition('"')[2].partition('"')[0]
                listed.setdefault((_place(each), name) if is_name else _place(each), _shown(each))
        return list(listed.values())


def _home_of_game(module: Any) -> str | None:
    """The file that holds the whole game: this one, or one that it imports."""
    family = family_of(module).values()
    games = {id(value): value for each in family for value in vars(each).values() if isinstance(value, Game)}
    homes = [each for each in family if games.keys() & set(map(id, vars(each).values()))]
    rules = [game._play.__globals__ for game in games.values() if game._play]
    whole = [each for each in homes if any(vars(each) is scope for scope in rules)]
    return next((str(each.__file__) for each in (*whole, *homes[::-1])), None)


def _tables(builder: SettingBuilder, guests: Mapping[Path, Sequence[Strategy]]) -> Iterator[Setting]:
    """Each size with each strategy, and then each other value of a switch."""
    entry, game = builder.entry, builder.game
    styles = [style for style in entry.styles if not builder.is_learned(style)] if game.code_hash else []
    for file in guests:
        for name, strategy in builder.roster.in_file(str(file)).items():
            for role in game.roles:
                fitting = strategy.in_role(role)
                if (
                    (fitting.game, fitting.role) == (game.name, role)
                    and not fitting.label
                    and strategy not in entry.library
                ):
                    styles.append({**entry.typical, role: f"{file}:{name}"})
    styles = styles or [entry.typical]
    for style in styles:
        for players in game.table_sizes:
            yield builder.make(players, style, {})[0]
    for option in game.options if game.code_hash else ():
        values = [not option.default] if isinstance(option.default, bool) else option.domain.choices
        for value in values if isinstance(option.default, bool | str) else ():
            if value != option.default:
                changed = dict([builder.read(option.name, value)])
                yield builder.make(option.players or game.table_sizes[-1], styles[-1], changed)[0]


def _place(found: Obstacle) -> tuple[Path, int]:
    return Path(found.file).resolve(), found.line


def _short(text: str) -> str:
    return text.replace(f"{Path.cwd()}{Path('/')}", "")


def _shown(found: Obstacle) -> str:
    return _short(str(found))


def _stretch(file: str, first: int, last: int, beginning: str) -> str:
    return _short(f"{file}, {f'line {first}' if first == last else f'lines {first} to {last}'}: {beginning}")


def _never(decision: str, options: Sequence[str] | None) -> str:
    if options is None:
        return f"{decision}: the rules never asked for this decision"
    shown = [f'"{each}"' if len(each) <= 40 else f'"{each[:37]}..."' for each in options[:_MOST_NAMES]]
    return f"{decision}: {listing(shown + [f'{len(options) - _MOST_NAMES} more'] * (len(options) > _MOST_NAMES))}"
