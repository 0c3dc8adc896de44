"""Plays a game out many times from one position, on fresh luck. It is compiled if the game compiles."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import while_compiling
from tabletop_balance.simulate.compile.isolation import Isolation
from tabletop_balance.simulate.compile.program import Program, StoppedError
from tabletop_balance.simulate.compile.translator.inputs import Packed
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.luck import BRANCH, Luck
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.table.asking import OWN_CHOICE
from tabletop_balance.simulate.game.table.table import Table, table_class
from tabletop_balance.simulate.rng import Key

TAKEN, REWARDS = 0, 1  # The columns of a playout's row: the last scripted move, and then each seat's reward.


class World(NamedTuple):
    """One way in which a game has come to a question: every random number, and every move."""

    luck: Sequence[float]
    moves: Sequence[int]


class _Task(NamedTuple):
    luck: NDArray[np.float64]
    moves: NDArray[np.int64]
    rows: NDArray[np.float64]


class _ScriptedLuck(Luck):
    def __init__(self, key: Key, game: int, script: NDArray[np.float64]) -> None:
        super().__init__(key, game)
        self._script, self._used = script, 0

    def below(self, limit: int) -> int:
        if self._used == len(self._script):
            return super().below(limit)
        self._used += 1
        return min(int(self._script[self._used - 1]), limit - 1)

    def fraction(self) -> float:
        if self._used == len(self._script):
            return super().fraction()
        self._used += 1
        return float(self._script[self._used - 1])


class _ScriptedMoves:
    def __init__(self, moves: NDArray[np.int64], isolation: Isolation | None, seed: int) -> None:
        self._moves, self._isolation, self._seed = moves, isolation, seed
        self._made, self.taken = 0, OWN_CHOICE

    def ask(
        self, _table: Any, _question: int, _seat: int, _view: Any, _options: Sequence[int], _is_secret: bool
    ) -> int:
        self._made += 1
        if self._isolation is not None and self._made == len(self._moves):
            self._isolation.reseed(self._seed)
        return int(self._moves[self._made - 1]) if self._made <= len(self._moves) else OWN_CHOICE

    def note(self, option: int) -> None:
        if self._made == len(self._moves):
            self.taken = option


@while_compiling
def _scripted_table(design: Design) -> Any:
    class ScriptedTable(table_class(design)):  # type: ignore[misc]
        def __init__(self, script: NDArray[np.float64], *arguments: Any) -> None:
            self._script = script
            super().__init__(*arguments)

        def _new_luck(self) -> Luck:
            return _ScriptedLuck(self._inputs.key, self._game, self._script)

    return ScriptedTable


def _play_out(
    design: Design, policies: Policies, kind: Any, isolation: Any, inputs: Inputs, task: _Task, first: int, count: int
) -> None:
    for row in range(count):
        driver = _ScriptedMoves(task.moves, isolation, first + row)
        table: Table = kind(task.luck, design, policies, inputs, None, BRANCH | first + row, None, driver)
        table._play()
        sheet = table._sheet
        task.rows[row, TAKEN] = driver.taken
        for seat in range(inputs.players):
            task.rows[row, REWARDS + seat] = sheet.scores[0] if sheet.is_for_score else sheet.share(seat)


class Playouts:
    """A reward is a seat's share of the win, or in a solo game its score."""

    def __init__(self, match: CustomMatch) -> None:
        self.match, design = match, match.design
        self._constants, self._inputs = (design, match.policies, _scripted_table(design)), Packed(match.inputs)
        name = "playouts", design.name, design.code_hash, match.policies.code_key
        sample = self._inputs, self._task(World([], []), OWN_CHOICE, 1)
        self._program = Program(_play_out, (*self._constants, None), sample, name, numbers=2)

    @property
    def is_compiled(self) -> bool:
        return bool(self._program.code)

    def _task(self, world: World, option: int, count: int) -> _Task:
        rows = np.full((count, REWARDS + self.match.inputs.players), np.nan)
        return _Task(np.array(world.luck, np.float64), np.array([*world.moves, option], np.int64), rows)

    def play(self, world: World, option: int, first: int, count: int) -> NDArray[np.float64]:
        """A row for each playout after this option, or OWN_CHOICE. Those of one number share their luck.

        One in which the rules go wrong is left as NaN: it is the real game's part to say so, should it get there.
        """
        task, match = self._task(world, option, count), self.match
        if self.is_compiled:
            with contextlib.suppress(StoppedError):
                self._program.run(self._program.pack(self._inputs, task), first, count)
                return task.rows
        for row in np.flatnonzero(np.isnan(task.rows[:, TAKEN]))[: 1 if self.is_compiled else None].tolist():
            arguments = match.isolation, match.inputs, task._replace(rows=task.rows[row:]), first + row, 1
            with contextlib.suppress(Exception), np.errstate(all="ignore"):
                match.isolation.play(match.seed_of(0), _play_out, *self._constants, *arguments)
        return task.rows
