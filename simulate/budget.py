"""How much a game plays and trains when nobody says. Work is counted and never timed, so that a seed repeats."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.errors import warn
from tabletop_balance.simulate.learning.shape import MOST_NARROW_COST, GameShape, UnlearnableError
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.setting import Setting, script_name
from tabletop_balance.simulate.shell import command_line

if TYPE_CHECKING:
    from tabletop_balance.simulate.game.work import Work

# Lines of Python for one strategy's games: at all table sizes together, and at most at one.
_LINES, _MOST_AT_ONE_SIZE = 900_000_000, 400_000_000
_COMPILED_LINES = 100_000_000_000  # At one table. That is seldom over a minute of one core.
_SHARE_FOR_A_TRAINING = 1 / 2
_FEWEST_GAMES, _FEWEST_TO_LEARN_FROM = 10, 100
# The most that a training's first round may cost, and all its rounds together. A round of Pig costs about 1.
# Only a narrow game can afford a second as a matter of course.
_FOR_ONE_ROUND, _FOR_ALL_ROUNDS = 6, 2 * MOST_NARROW_COST
_MOST_FURTHER_ROUNDS = 3
_SECONDS_FOR_PIG, _SECONDS_FOR_A_LINE = 1e-6, 1e-7  # Roughly, for a decision and in plain play. They only foretell.
_SECONDS_FOR_A_COMPILED_LINE = 5e-11  # Many lines of plain play leave no machine code.
_SEARCH_FOR_A_GAME, _SEARCH_FOR_A_TABLE = 0.15, 60  # In such rough seconds.
_FEWEST_SIMULATIONS, _MOST_SIMULATIONS, _FEWEST_SEARCHED = 150, 1000, 400
_MOST_KEPT = 4096
_counted: dict[str, "Work"] = {}


def games(setting: Setting, usual: int = sys.maxsize) -> int:
    """`usual` is for a game that compiles, and whose rules and scripts do not work very hard."""
    if setting.obstacles:
        return min(usual, max(_FEWEST_GAMES, _rounded(_lines(setting) / _work(setting).lines)))
    if setting.solvers or not setting.game.code_hash:
        return usual
    if setting.learned:  # Once it is trained, it may turn out to ask a script at every decision.
        teachers = {player.shape.teacher for each in setting.ensembles.values() for player in each.players}
        asked = [replace(setting, strategies=each) for each in setting.scripts if script_name(each) in teachers]
        return min([usual, *map(games, asked)])
    from tabletop_balance.simulate.game.work import lines_of_a_game

    lines = setting.remembered("lines of a game", lambda: lines_of_a_game(setting))
    return min(usual, _rounded(_COMPILED_LINES / max(1, lines)))


def games_at_all(settings: Sequence[Setting], usual: int, part: float) -> int:
    """One number for all these settings: what the slowest is afforded, and in plain play only a part of that."""
    afforded = [int(games(each) * part) if each.obstacles else games(each) for each in settings]
    return min([usual, *(max(_FEWEST_GAMES, each) for each in afforded)])


def share(setting: Setting, usual_decisions: int) -> float:
    """Of a training of this length, what is afforded."""
    if not setting.obstacles:
        return min(1.0, max(0.1, round(_FOR_ONE_ROUND / _cost(setting), 1)))
    return min(
        1.0, _rounded(_SHARE_FOR_A_TRAINING * games(setting) * max(1.0, _work(setting).decisions)) / usual_decisions
    )


def further_rounds(setting: Setting) -> int:
    """How many times its first round a training can well afford to add."""
    return 0 if setting.obstacles else min(max(int(_FOR_ALL_ROUNDS / _cost(setting)) - 1, 0), _MOST_FURTHER_ROUNDS)


def is_wide(setting: Setting) -> bool:
    return _shape(setting).is_wide


def simulations(setting: Setting, effort: float) -> int:
    """How many a search affords at each decision. 0 if they are too few to help."""
    if setting.obstacles or is_wide(setting):
        return 0
    afforded = effort * min(_MOST_SIMULATIONS, _rounded(_SEARCH_FOR_A_GAME / _seconds_a_game(setting)))
    return int(afforded) if afforded >= _FEWEST_SIMULATIONS else 0


def searched_games(setting: Setting) -> int:
    """The most that a table plays when nobody says, if any of its learned players looks ahead."""
    if not (most := max((each.simulations for each in setting.learned.values()), default=0)):
        return sys.maxsize
    return max(_FEWEST_SEARCHED, _rounded(_SEARCH_FOR_A_TABLE / most / _seconds_a_game(self_play(setting))))


def _seconds_a_game(setting: Setting) -> float:
    """For one simulation at each decision. That asks the network once, and may play half a game."""
    lines, decisions = _work(setting)
    return max(1.0, decisions) * (_cost(setting) * _SECONDS_FOR_PIG / 2 + lines / 2 * _SECONDS_FOR_A_COMPILED_LINE)


def seconds(setting: Setting, decisions: int) -> float:
    """About how long one core trains for so many."""
    if not setting.obstacles:
        return decisions * _cost(setting) * _SECONDS_FOR_PIG
    return decisions * _work(setting).lines / max(1.0, _work(setting).decisions) * _SECONDS_FOR_A_LINE


def _cost(setting: Setting) -> float:
    return _shape(setting).cost


def _shape(setting: Setting) -> GameShape:
    return setting.game.arena(setting, setting.key(0)).shape


def check_learnable(setting: Setting) -> None:
    """Even the least that a training and its assessment play would take hours of a very slow game."""
    if setting.learns_unasked and setting.obstacles and games(setting) < _FEWEST_TO_LEARN_FROM:
        raise UnlearnableError(
            f"{setting.game.name} is too slow in plain Python. To train it all the same, add --strategy learned."
        )


def announce(settings: Sequence[Setting], usual: int | None = None) -> None:
    """Says what keeps these from compiling, if anything. `usual` is the games for each, if the budget decides them."""
    plain = [each for each in settings if each.obstacles]
    if not plain:
        return
    _work(plain[0])  # It plays a game or two, and a mistake is more to the point.
    first, *others = dict.fromkeys(obstacle for each in plain for obstacle in each.obstacles)
    game, gain = plain[0].game, "Compiled, a game is played about a hundred times as fast"
    who = game.title if len(plain) == len(settings) else f"In {len(plain)} of {len(settings)} settings, {game.title}"
    if usual and (fewest := min(games(each, usual) for each in plain)) < usual:
        gain += f", and a setting would get {usual:,} games in place of as few as {fewest:,}"
    is_theirs = game.source and first.file in {*(game.play.files if game.play else ()), game.source}
    files = dict.fromkeys([game.source, first.file] if game.source and not is_theirs else [game.source or first.file])
    command = command_line("balance", "check", *(_short(each) for each in files if each))
    more = f"all {len(others) + 1} obstacles" if others else "more about it"
    pointer = f" `{command}` tells {more}." if all(Path(each or "").is_file() for each in files) else ""
    warn(f"{who} is played in plain Python, since it does not compile.\n  {first}\n  {gain}.{pointer}")


def _short(file: str) -> Path:
    path = Path(file).resolve()
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _lines(setting: Setting) -> float:
    return min(_LINES / len(setting.game.table_sizes), _MOST_AT_ONE_SIZE)


def _work(setting: Setting) -> "Work":
    """Bars and swaps hardly change it."""
    from tabletop_balance.simulate.game.work import Work, count_work

    players = {slot: (each.identity, each.plugin_hash) for slot, each in setting.strategies.items()}
    rules = [essence(value) for value in setting.rules.values()]
    name = digest(setting.game.name, setting.game.code_hash, setting.players, rules, players)
    if name not in _counted:
        if len(_counted) >= _MOST_KEPT:
            _counted.clear()
        _counted[name] = Work(*setting.remembered("work", lambda: count_work(setting)))
    return _counted[name]


def _rounded(amount: float) -> int:
    """To one figure."""
    unit: int = 10 ** math.floor(math.log10(max(amount, 1)))
    return max(1, round(amount / unit) * unit)
