"""A game in progress, which stops at each decision and can be saved, restored and branched.

It plays the very games of its match, whether in plain Python or in machine code.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from tabletop_balance.simulate.game.limits import WINNERS
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.tape import Move, Question, Reseed, Tape


@dataclass(frozen=True)
class Outcome:
    """How a game ended. Seats are counted from 0."""

    is_finished: bool
    shares: tuple[float, ...]  # Of the win, by seat. Rivals who tie share it, and each member of a team has it whole.
    scores: dict[int, float]
    characters: tuple[int, ...]
    teams: dict[int, int]
    measures: dict[str, float]  # Those that are not 0, and likewise their parts.

    @classmethod
    def of(cls, log: GameLog) -> "Outcome":
        return cls.on(log.sheet)

    @classmethod
    def on(cls, sheet: Scoresheet) -> "Outcome":
        seats, totals = range(sheet.players), zip(sheet.design.total_names, sheet.totals, strict=True)
        return cls(
            sheet.result != WINNERS,
            tuple(map(sheet.share, seats)),
            {seat: sheet.scores[seat] for seat in seats if sheet.scored >> seat & 1},
            tuple(sheet.dealt) if sheet.design.characters else (),
            {seat: sheet.teams[seat] for seat in seats if sheet.joined >> seat & 1},
            {name: total for name, total in totals if total},
        )


@dataclass(frozen=True)
class Position:
    """A saved game. Any game of the same match can restore it from its tape. The one that saved it may be faster."""

    tape: Tape
    shortcut: object = field(default=None, compare=False, repr=False)


class PausableGame(ABC):
    """It serves one thread at a time. Nothing that it plays reaches the tallies of its match.

    A mistake in the rules or in a strategy raises `BalanceError`. The game must then be restored, or started again.
    """

    def __init__(self) -> None:
        self._number = 0
        self._moves: list[Move] = []

    @property
    @abstractmethod
    def question(self) -> Question | None:
        """The decision at which the game waits, if it does."""

    @property
    @abstractmethod
    def outcome(self) -> Outcome | None:
        """None until the game has ended."""

    @property
    def tape(self) -> Tape:
        return Tape(self._number, tuple(self._moves))

    def start(self, number: int) -> None:
        """Plays the match's game of this number up to its first decision."""
        self._number, self._moves = number, []
        self._start()

    def step(self, option: int | None = None) -> int:
        """Plays on to the next decision or the end. Gives the option, which by default the seat's strategy picks."""
        question = self._waiting()
        if option is not None and option not in question.options:
            raise ValueError(f"option {option} of `{question.decision}` is not among {question.options}")
        self._moves.append(None if option is None else int(option))
        taken = self._moves[-1] = self._step(option)
        return taken

    def reseed(self, seed: int) -> None:
        """Replaces all the luck to come. Branches that are given the same seed share theirs."""
        self._waiting()
        self._moves.append(Reseed(seed))
        self._reseed(seed)

    def save(self) -> Position:
        if not (self.question or self.outcome):
            raise ValueError("a game that has not started, or has gone wrong, cannot be saved")
        return Position(self.tape)

    def restore(self, position: Position) -> None:
        """Goes back or forward to a saved position, with the luck that it had."""
        self.start(position.tape.number)
        for move in position.tape.moves:
            self.reseed(move.seed) if isinstance(move, Reseed) else self.step(move)

    def _waiting(self) -> Question:
        if not (question := self.question):
            raise ValueError("the game is not at a decision")
        return question

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _step(self, option: int | None) -> int: ...

    @abstractmethod
    def _reseed(self, seed: int) -> None: ...
