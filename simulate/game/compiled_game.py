"""A pausable game in machine code, as Python holds it."""

import contextlib
from typing import NamedTuple

import numpy as np

from tabletop_balance.simulate.compile.heap import HEAP_BYTES, Heap
from tabletop_balance.simulate.compile.program import StoppedError
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.luck import BRANCH
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.pausing import Outcome, PausableGame, Position
from tabletop_balance.simulate.game.pausing_table import pausing_program, sizes
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.stepping import OWN_CHOICE, Wholes
from tabletop_balance.simulate.game.tape import Move, Question


class CannotPauseError(BalanceError):
    """Only plain Python can play this, so a `TapeGame` must."""


class _Copy(NamedTuple):
    owner: Heap
    words: Wholes


class _EndOfTape(BaseException):
    pass


class CompiledGame(PausableGame):
    """Compiled code plays its `game` through `stepping.py`. The `tape` knows only of steps taken from Python.

    Its questions have no view, which may hold any object. To see one, restore the position in a `TapeGame`.
    """

    def __init__(self, match: CustomMatch, heap_bytes: int = HEAP_BYTES) -> None:
        super().__init__()
        self._match, self._heap, design, inputs = match, Heap(heap_bytes), match.design, match.inputs
        self._words = np.zeros(stepping.console_words(sizes(design, inputs)), np.int64)
        console = stepping.console_at(self._words.ctypes.data, sizes(design, inputs))
        self._program = pausing_program(design, match.policies, inputs, None)
        if not self._program.code:
            raise CannotPauseError(str(self._program.obstacles[0]))
        self._inputs = self._program.pack(inputs, None)
        heap = self._heap.memory.view(np.int64)
        self.game = stepping.Game(console, heap, self._program.code.address, *self._inputs.words)

    @property
    def question(self) -> Question | None:
        words, options, *_ = self.game.console
        if words[stepping.STATUS] != stepping.PAUSED:
            return None
        name = self._match.design.box.questions[words[stepping.QUESTION]].name
        offered = tuple(options[: words[stepping.OPTIONS]].tolist())
        return Question(name, int(words[stepping.SEAT]), None, offered, bool(words[stepping.IS_SECRET]))

    @property
    def outcome(self) -> Outcome | None:
        words, _, seats, totals, _ = self.game.console
        if words[stepping.STATUS] != stepping.ENDED:
            return None
        sheet = Scoresheet(self._match.design, self._match.inputs.players)
        sheet.scores, sheet.totals = seats[stepping.SCORE].tolist(), totals.tolist()
        sheet.dealt, sheet.teams = seats[[stepping.CHARACTER, stepping.SIDE]].astype(int).tolist()
        sheet.scored, sheet.joined = words[[stepping.SCORED, stepping.JOINED]].tolist()
        sheet.settle(words[stepping.RESULT])
        return Outcome.on(sheet)

    def save(self) -> Position:
        tape, words = super().save().tape, np.empty(stepping.saved_words(self.game), np.int64)
        stepping.save(self.game, words)
        return Position(tape, _Copy(self._heap, words))

    def restore(self, position: Position) -> None:
        if isinstance(copy := position.shortcut, _Copy) and copy.owner is self._heap:
            self._number, self._moves = position.tape.number, list(position.tape.moves)
            stepping.restore(self.game, copy.words)
            stepping.look(self.game)
        else:
            super().restore(position)

    def _start(self) -> None:
        stepping.start(self.game, self._number)
        self._check()

    def _step(self, option: int | None) -> int:
        stepping.step(self.game, OWN_CHOICE if option is None else int(option))
        self._check()
        return int(self.game.console.words[stepping.TAKEN])

    def _reseed(self, seed: int) -> None:
        stepping.reseed(self.game, seed % BRANCH)

    def _check(self) -> None:
        """As in a run, plain Python says what is wrong."""
        try:
            self._program.check(self._heap)
        except StoppedError as stop:
            with contextlib.suppress(_EndOfTape):
                self._match.play_plain(self._number, self._from_the_tape)
            problem = f"{stop} {self._match.where(self._number)}"
            raise (BalanceError if stop.is_mistake else CannotPauseError)(problem) from None

    def _from_the_tape(self, log: GameLog, _question: Question) -> Move:
        if len(log.moves) == len(self._moves):
            raise _EndOfTape
        return self._moves[len(log.moves)]
