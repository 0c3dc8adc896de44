"""A pausable game in plain Python. It is saved as its tape, and restored by playing that again from the start.

The rules run on a thread of their own, which waits inside `table.choose`. So a step costs only the rules that it runs.
"""

import copy
import threading
import weakref
from queue import SimpleQueue

from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.pausing import Outcome, PausableGame, Position
from tabletop_balance.simulate.game.tape import Move, Question, Reseed, Tape

_MOST_CAUGHT = 1000


class _Abandoned(BaseException):
    """Unwinds rules that nobody will step again. No `except Exception` catches it."""


class _Run:
    """One playing of the rules, from the end of a tape onwards."""

    def __init__(self, match: CustomMatch, tape: Tape) -> None:
        self.log: GameLog | None = None
        self._moves, self._unwound = list(tape.moves), 0
        self._orders: SimpleQueue[Move | _Abandoned] = SimpleQueue()
        self._stops: SimpleQueue[Question | BaseException | None] = SimpleQueue()
        threading.Thread(target=self._play, args=(match, tape.number), name="paused game", daemon=True).start()

    def send(self, move: Move) -> None:
        self._orders.put(move)

    def abandon(self) -> None:
        self._orders.put(_Abandoned())

    def next_question(self) -> Question | None:
        """Waits for the rules to stop. None is the end of the game."""
        if isinstance(stop := self._stops.get(), BaseException):
            raise stop
        return stop

    def _play(self, match: CustomMatch, number: int) -> None:
        try:
            self.log = match.play_plain(number, self._next_move)
            self._stops.put(None)
        except _Abandoned:
            pass
        except BaseException as error:
            self._stops.put(error)

    def _next_move(self, log: GameLog, question: Question) -> Move:
        """It goes by the log's own place on the tape, since a game that went wrong is played again to explain it."""
        if len(log.moves) < len(self._moves):
            return self._moves[len(log.moves)]
        if not self._unwound:
            self.log = log
            self._stops.put(question._replace(view=copy.deepcopy(question.view)))  # Its arrays are the rules' own.
            if not isinstance(order := self._orders.get(), _Abandoned):
                self._moves.append(order)
                return order
        self._unwound += 1
        if self._unwound > _MOST_CAUGHT:  # A loop round a bare `except` would keep a core busy for ever.
            threading.Event().wait()
        raise _Abandoned


class TapeGame(PausableGame):
    def __init__(self, match: CustomMatch) -> None:
        super().__init__()
        self._match, self._has_ended = match, False
        self._question: Question | None = None
        self._abandon: weakref.finalize[[], TapeGame] | None = None

    @property
    def question(self) -> Question | None:
        return self._question

    @property
    def outcome(self) -> Outcome | None:
        return Outcome.of(self.log) if self._has_ended else None

    @property
    def log(self) -> GameLog:
        """The game so far."""
        assert self._run.log
        return self._run.log

    def restore(self, position: Position) -> None:
        self._number, self._moves = position.tape.number, list(position.tape.moves)
        self._start()

    def _start(self) -> None:
        if self._abandon:
            self._abandon()
        self._run = _Run(self._match, self.tape)
        self._abandon = weakref.finalize(self, self._run.abandon)
        self._wait()

    def _step(self, option: int | None) -> int:
        self._run.send(self._moves[-1])
        self._wait()
        taken = self.log.moves[-1]
        assert isinstance(taken, int)
        return taken

    def _reseed(self, seed: int) -> None:
        self._run.send(Reseed(seed))
        self._wait()

    def _wait(self) -> None:
        self._question, self._has_ended = None, False
        self._question = self._run.next_question()
        self._has_ended = not self._question
