"""Plays a designer's game at one table: in bulk for tallies, and one game at a time to tell it or to explain it."""

import random
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile.diagnosis import describe_exception, differs_when_compiled, traced
from tabletop_balance.simulate.compile.isolation import Isolation
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.program import StoppedError
from tabletop_balance.simulate.compile.runaway import ENDLESS_FOR, ENDLESS_WHILE, MOST_LAPS, TOO_LONG
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.game import counting
from tabletop_balance.simulate.game.compiled_play import CompiledPlay, difference
from tabletop_balance.simulate.game.counting import (
    GAME_IN_HAND,
    GAMES,
    HISTOGRAMS,
    IS_FULL,
    LEARNER,
    MOST_GAMES_AT_ONCE,
    Counts,
)
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.forward_model import ForwardModel, may_look_ahead
from tabletop_balance.simulate.game.learned_seats import Searches
from tabletop_balance.simulate.game.lessons import lessons_of
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.narrator import Narrator, Texts
from tabletop_balance.simulate.game.scoresheet import EndingError
from tabletop_balance.simulate.game.seating import Policies, seat_players
from tabletop_balance.simulate.game.stepping import OWN_CHOICE
from tabletop_balance.simulate.game.table.base import MeasureError
from tabletop_balance.simulate.game.table.table import Table, play_games, table_class
from tabletop_balance.simulate.game.table.weighing import StrategyError
from tabletop_balance.simulate.game.tape import Move, Question, Reseed
from tabletop_balance.simulate.histogram import width_of
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.options import essence, shown
from tabletop_balance.simulate.rng import WARM_UP, Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Tallies, add

# Games that are told are slow, so the trial also ends with the game that brings its rolls and decisions to this many.
_TRIAL_GAMES, _TRIAL_DRAWS = 50, 500
_MOVES_OF_A_STALL = 2_000

# Is asked before any strategy, and after a `Reseed` is asked again.
Mover = Callable[[GameLog, Question], Move]


class CustomMatch:
    def __init__(self, design: Design, setting: Setting, key: Key, trial_games: int | None = None) -> None:
        self.design, self._setting, self._texts, self._lessons = design, setting, Texts(), lessons_of(design)
        searchers = {each.member for each in setting.learned.values() if each.member and each.simulations}
        safe = (each for each in searchers if may_look_ahead(design, setting, each))
        self._models = {each: ForwardModel(design, setting, key, each) for each in safe}
        searches: Searches = {each: model.search for each, model in self._models.items()}
        self.policies, self.inputs, self.learned = seat_players(design, setting, key, searches, with_guests=True)
        self._reporting: Counts | None = None
        if games := _games_to_try(setting) if trial_games is None else trial_games:
            self._try(games)

    def _try(self, games: int) -> None:
        """A single game only checks the code, so it is not repeated for other luck, bars or weights.

        Nor is a search's candidate tried again at another table size.
        """
        setting, inputs, draws = self._setting, self.inputs, 0
        seated = [sorted(set(each)) for each in inputs.by_seat.tolist()], inputs.teachers.tolist(), inputs.has_bars
        code = digest(self.policies.code_key, seated, setting.identity["rules"], not setting.luck and setting.players)
        if games == 1 and code in self._lessons.tried:
            return
        for number in range(games):
            draws += self.play_both_ways(number).luck.draws - WARM_UP - 1
            if draws >= _TRIAL_DRAWS:
                break
        self._lessons.tried.add(code)

    def play(self, first: int, count: int) -> Tallies:
        total: Tallies = {}
        end = first + count
        while first < end or not total:
            widths = [width_of(total[name]) if name in total else 1 for name in HISTOGRAMS]
            counts = self.new_counts(widths)
            self._play_in(counts, first, min(end - first, MOST_GAMES_AT_ONCE))
            total = add(total, self.read(counts)) if total else self.read(counts)
            first += int(counts.status[GAMES])
        return total

    def replay(self, number: int) -> Replay:
        return self.play_both_ways(number).replay()

    def report(self, memory: int, first: int, count: int, no_score: float) -> None:
        """Plays for an arena: the memory is told the rewards, and no game is counted. It serves one thread."""
        counts = self._reporting = self._reporting or self.new_counts()
        counts.status[LEARNER], counts.no_score[0] = memory, no_score
        self._play_in(counts, first, count)

    def new_counts(self, bin_widths: Sequence[int] = (1, 1, 1)) -> Counts:
        return counting.new_counts(self.design, self.inputs, bin_widths)

    def read(self, counts: Counts) -> Tallies:
        return counting.read_tallies(self.policies, self._setting, counts, self._learn_texts(counts))

    @cached_property
    def compiled(self) -> CompiledPlay:
        return CompiledPlay(self.design, self.policies, self.inputs, self.new_counts())

    def obstacles(self) -> list[Obstacle]:
        """Compiled code that stops for a mistake is not at fault. The run will meet that, and name it."""
        counts = self.new_counts()
        found = self.compiled.obstacles(counts)
        if found and self.compiled.program.code:
            try:
                self.play_plain(int(counts.status[GAME_IN_HAND]))
            except BalanceError:
                return []
        return found

    def play_both_ways(self, number: int) -> GameLog:
        """Compiled code goes first, since it is far sooner at the limit of a loop that never ends."""
        plain, compiled = self.new_counts(), self.new_counts()
        self._play_in(compiled, number, 1)
        self.audit()
        log = self.play_plain(number, counts=plain)
        if what := difference(compiled, plain):
            raise differs_when_compiled(self.design.play, f"it differs in its {what}. {self.where(number)}")
        return log

    def _play_in(self, counts: Counts, first: int, count: int) -> None:
        """All bulk play comes through here. Python plays each game in which compiled code stops."""
        if not self.compiled.program.code:
            self._play_plainly(counts, first, count)
            return
        end = first + count
        while first < end and not counts.status[IS_FULL]:
            try:
                self.compiled.play(counts, first, end - first)
                return
            except StoppedError as stop:
                stopped = int(counts.status[GAME_IN_HAND])
                if stop.is_mistake:
                    # Python would take very long, or all the memory. It alone tells of learned players who stall.
                    is_endless = stop.place.problem in (ENDLESS_WHILE, ENDLESS_FOR)
                    if is_endless and self._setting.learned:
                        self.play_plain(stopped, self._watch_for_stalling)
                    elif not is_endless and stop.place.problem != TOO_LONG:
                        self.play_plain(stopped)  # It explains a mistake better, if it meets it too.
                    raise BalanceError(f"{stop} {self.where(stopped)}") from None
            self._play_plainly(counts, stopped, 1)
            first = stopped + 1

    def _watch_for_stalling(self, log: GameLog, _question: Question) -> None:
        """For a game that is known never to end. So many decisions show that the loop is one of choices."""
        if len(log.moves) >= _MOVES_OF_A_STALL:
            raise self._stalled()

    def _stalled(self) -> UnlearnableError:
        return UnlearnableError(
            f"with learned players, a game of {self.design.name} has not ended after {MOST_LAPS:,} rolls and "
            "decisions. They may have found a way to stall. Stop a long game with `return table.unfinished()`."
        )

    def _play_plainly(self, counts: Counts, first: int, count: int) -> None:
        self.audit()
        self.play_unaudited(counts, first, count)

    def play_unaudited(self, counts: Counts, first: int, count: int) -> None:
        """In plain Python, whether the game compiles or not."""
        arguments = self.design, self.policies, self.inputs, counts
        try:
            with self.isolation.playing(), np.errstate(all="ignore"):
                for number in range(first, first + count):
                    self.isolation.play(self.seed_of(number), play_games, *arguments, number, 1)
                    if counts.status[IS_FULL]:
                        break
        except Exception as error:
            self._learn_texts(counts)  # If there are too many tags, the game that is told must know of the others.
            self.play_plain(int(counts.status[GAME_IN_HAND]))
            problem = describe_exception(error, self.design.play.files)
            raise BalanceError(f"{problem} {self.where(int(counts.status[GAME_IN_HAND]))}") from None

    @cached_property
    def isolation(self) -> Isolation:
        strategies = [policy.snapshot.function for own in self.policies.by_decision for policy in own]
        table = self._setting.players, repr([essence(value) for value in self._setting.rules.values()])
        return Isolation([self.design.play.function, *self.design.box.choices.values(), *strategies], table)

    def seed_of(self, number: int) -> int:
        return (int(self.inputs.key[0]) + number) % 2**56

    def audit(self) -> None:
        """Now and then, makes sure that the designer's memos change no game."""
        self.isolation.audit(self._audited_game)

    def _audited_game(self) -> object:
        """A learner is not asked, since it would learn from the game, and may have changed."""
        picks = random.Random(0)
        log = self.play_plain(0, (lambda _, asked: picks.choice(asked.options)) if self._setting.learned else None)
        return repr((log.moves, log.luck.draws, log.sheet.result, log.sheet.scores, log.sheet.totals))

    def _learn_texts(self, counts: Counts) -> dict[int, str]:
        """Tallies know a tag or a source of points by a number. Its name comes from telling a game that has it."""
        texts = self._texts
        for key, number in counting.texts_met(counts).items():
            if key not in texts.tags and key not in texts.sources and not self._lessons.recall(key, texts):
                self.play_plain(number)
            if key not in texts.tags and key not in texts.sources:
                raise differs_when_compiled(self.design.play)
        return texts.tags | texts.sources

    def where(self, number: int) -> str:
        players = self._setting.players
        changes = [f"{name}={shown(self._setting.rules[name])}" for name in self._setting.identity["rules"]]
        table = f"{players} players" if players > 1 else "1 player"
        return f"That was game {number + 1:,} with {listing([table, *changes])}."

    @cached_property
    def showing_all(self) -> Policies:
        return self.policies.showing_all()

    def new_table(
        self, number: int, mover: Mover | None = None, counts: Counts | None = None, *, is_explaining: bool = False
    ) -> tuple[Table, GameLog]:
        """A table that tells its game, ready to play."""
        design, log = self.design, GameLog()
        narrator = Narrator(log.events, design.box, self.inputs.rules, self._texts, is_explaining=is_explaining)
        table = table_class(design)(
            design, self.showing_all, self.inputs, counts, number, narrator, _Taping(log, mover, self.isolation)
        )
        log.sheet, log.luck, log.table = table._sheet, table._luck, table
        return table, log

    def play_plain(
        self, number: int, mover: Mover | None = None, counts: Counts | None = None, *, is_explaining: bool = False
    ) -> GameLog:
        """Tells one game, in plain Python. A mistake in it is raised with its place."""
        play, where = self.design.play, self.where(number)
        table, log = self.new_table(number, mover, counts, is_explaining=is_explaining)
        if counts is not None:
            counts.status[GAME_IN_HAND] = number
        try:
            with np.errstate(all="ignore"):
                self.isolation.play(self.seed_of(number), table._play)
        except StrategyError as error:
            raise BalanceError(f"{error} {where}") from None
        except EndingError as error:
            again = self.new_table(number, mover)[0]
            _, place = self.isolation.play(self.seed_of(number), traced, play, again, self.inputs.rules)
            raise BalanceError(f"{place}: {error}. {where}") from None
        except Exception as error:
            if isinstance(error, MeasureError) and not is_explaining:
                return self.play_plain(number, mover, is_explaining=True)
            if isinstance(error, UnlearnableError):
                raise
            if self._setting.learned and log.luck.draws >= MOST_LAPS:
                raise self._stalled() from None
            raise BalanceError(f"{describe_exception(error, play.files)} {where}") from None
        assert table._narrator
        table._narrator.catch_up()
        self._lessons.note(self._texts)
        return log


class _Taping:
    """The driver of a game that is told. It keeps the moves, and takes them from a `Mover` if there is one."""

    def __init__(self, log: GameLog, mover: Mover | None, isolation: Isolation) -> None:
        self._log, self._mover, self._isolation = log, mover, isolation

    def ask(self, table: Table, question: int, seat: int, view: Any, options: Sequence[int], is_secret: bool) -> int:
        if not self._mover:
            return OWN_CHOICE
        asked = Question(table._design.box.questions[question].name, seat, view, tuple(options), is_secret)
        while isinstance(move := self._move(self._mover, asked), Reseed):
            self._log.moves.append(move)
            table._reseed(move.seed)
            self._isolation.reseed(move.seed % 2**56)
        return OWN_CHOICE if move is None else move

    def _move(self, mover: Mover, asked: Question) -> Move:
        """A mover may wait for a long time, while other games are played."""
        with self._isolation.paused():
            return mover(self._log, asked)

    def note(self, option: int) -> None:
        self._log.moves.append(option)


def _games_to_try(setting: Setting) -> int:
    """An ensemble's members all run the same code. A search's candidates have been tried but for a rule."""
    if setting.is_tried or not all(each.is_first for each in setting.learned.values()):
        return 0
    return 1 if setting.luck else _TRIAL_GAMES
