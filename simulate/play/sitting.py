"""A game that people play. Strategies move at once, so it always waits for a person or has ended."""

import contextlib
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tabletop_balance.simulate.events import Event
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.pausing import Outcome
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.game.tape import Question
from tabletop_balance.simulate.game.tape_game import TapeGame
from tabletop_balance.simulate.learning.turns import training_key
from tabletop_balance.simulate.play import scene
from tabletop_balance.simulate.play.scene import Data
from tabletop_balance.simulate.play.staging import Staging, question_of
from tabletop_balance.simulate.setting import Setting

_MOST_FRAMES, _MOST_EARLIER_LINES = 500, 2000


class Step(NamedTuple):
    """A move as it is stored. It goes by names, so that it keeps its meaning when the rules are edited."""

    question: str
    seat: int
    option: str
    number: int  # It tells apart options of one name.
    is_chosen: bool = False  # By a person, who had more than one option.


class _EndOfMoves(BaseException):
    """No `except Exception` in the rules catches it."""


class _Moves:
    """A driver that makes these moves, and then stops the game."""

    def __init__(self, moves: Sequence[int]) -> None:
        self._moves = list(reversed(moves))

    def ask(self, *_: object) -> int:
        if not self._moves:
            raise _EndOfMoves
        return self._moves.pop()

    def note(self, _option: int) -> None:
        pass


class Sitting:
    def __init__(self, match: CustomMatch, staging: Staging, people: Sequence[int], slips: Mapping[int, float]) -> None:
        """`slips` are by seat: how often a weakened player picks at random."""
        self.match, self.staging, self.people, self._slips = match, staging, people, slips
        self._game = TapeGame(match)
        self.steps: list[Step] = []
        self._marks: list[int] = []  # By step, the events before it.
        self._is_sound = False  # It has started, and the rules have not gone wrong.

    def _restart(self) -> None:
        self.steps, self._marks, self._is_sound = [], [], False
        self._game.start(0)
        self._is_sound = True

    @property
    def question(self) -> Question | None:
        return self._game.question

    @property
    def outcome(self) -> Outcome | None:
        return self._game.outcome

    @property
    def table(self) -> Table:
        table: Table = self._game.log.table
        return table

    def follow(self, steps: Sequence[Step]) -> int:
        """Plays these steps from the start, as far as the rules allow them. Gives how many that is."""
        if not self._is_sound or list(steps[: len(self.steps)]) != self.steps:
            self._restart()
        for step in steps[len(self.steps) :]:
            if (number := self._number_of(step)) is None:
                break
            self._step(number, is_chosen=step.is_chosen)
        return len(self.steps)

    def play_again(self, kind: type[Table], steps: int) -> Table:
        """The first so many steps, on a table of this kind, which is left at the next question."""
        match, moves = self.match, _Moves([step.number for step in self.steps[:steps]])
        table = kind(match.design, match.showing_all, match.inputs, None, 0, None, moves)
        with contextlib.suppress(_EndOfMoves), np.errstate(all="ignore"):
            match.isolation.play(match.seed_of(0), table._play)
        return table

    def _number_of(self, step: Step) -> int | None:
        question = self.question
        if not question or (question.decision, question.seat) != (step.question, step.seat):
            return None
        names = self._names(question)
        return next(
            (n for n in (step.number, *question.options) if n in question.options and names[n] == step.option), None
        )

    def _names(self, question: Question) -> Sequence[str]:
        return question_of(self.table, question.decision)[1].option_names(self.match.inputs.rules)

    def as_chosen(self, option: int) -> Step:
        question = self.question
        assert question
        return Step(question.decision, question.seat, self._names(question)[option], option, is_chosen=True)

    def play_on(self) -> None:
        """Up to a person's next real choice. A slip goes by its place in the game, so an undo meets it again."""
        while (question := self.question) and not (question.seat in self.people and question.options[1:]):
            luck = random.Random(f"{self.match.inputs.key} {len(self.steps)}")
            slips = question.seat in self.people or luck.random() < self._slips.get(question.seat, 0)
            self._step(luck.choice(question.options) if slips else None)

    def _step(self, option: int | None, *, is_chosen: bool = False) -> None:
        question = self.question
        assert question
        mark, self._is_sound = len(self._events), False
        taken = self._game.step(option)
        self.steps.append(Step(question.decision, question.seat, self._names(question)[taken], taken, is_chosen))
        self._marks.append(mark)
        self._is_sound = True

    @property
    def _events(self) -> Sequence[Event]:
        return self._game.log.replay().events if self.outcome else _events(self.table)

    @property
    def decision_start(self) -> int:
        """The place of the first step of the decision in hand."""
        if not (question := self.question):
            return len(self.steps)
        return len(self.steps) - len(scene.picks_so_far(question_of(self.table, question.decision)[0], question))

    def lines(self, seat: int | None, first: int = 0, end: int | None = None) -> list[str]:
        """What a seat saw from before one step to before another."""
        events = self._events
        marks = [*self._marks, len(events)]
        return scene.lines(self.table, self.staging, seat, events[marks[first] : None if end is None else marks[end]])

    def seen_by(self, seat: int) -> Data:
        """`news` is what has happened since the seat's last decision."""
        events = self._events
        own = [at for at, step in enumerate(self.steps[: self.decision_start]) if step.is_chosen and step.seat == seat]
        mark = self._marks[own[-1]] if own else 0
        earlier, news = (scene.lines(self.table, self.staging, seat, each) for each in (events[:mark], events[mark:]))
        seen = scene.scene(self.table, self.staging, seat, self.question)
        seen["things"] += scene.last_roll(events[mark:], seat)
        return seen | {
            "earlier": earlier[-_MOST_EARLIER_LINES:],
            "news": news,
            "ending": _ending(self._game.log, self.outcome),
        }


def _events(table: Table) -> Sequence[Event]:
    assert table._narrator
    table._narrator.catch_up()
    return table._narrator._said


def _ending(log: GameLog, outcome: Outcome | None) -> Data | None:
    """Who is on which team is a secret, unless the rules tell it. The game's end is taken to tell who won."""
    if not outcome:
        return None
    sheet = log.sheet
    return {
        "is_finished": outcome.is_finished,
        "kind": sheet.kind,
        "winners": [seat for seat, share in enumerate(outcome.shares) if share],
        "score": sheet.scores[0] if sheet.is_for_score else None,
    }


def replay(setting: Setting, staging: Staging, seed: int, number: int, seat: int | None) -> Data:
    """A game of a run, as a frame for each question at which something has happened, and one for the end."""
    key = setting.key(seed)
    if ensembles := list(setting.ensembles.values()):  # Its trainings take turns, as in `TakingTurns`.
        number, turn = divmod(number, len(ensembles[0].players))
        setting, key = setting.with_member(turn), training_key(key, turn)
    stops: list[tuple[int, Data]] = []  # Each with the events before it.
    asked, stride = 0, 1

    def watcher(table: Table, question: Question) -> None:
        nonlocal asked, stride
        asked += 1
        if (asked - 1) % stride == 0:
            stops.append((len(_events(table)), scene.scene(table, staging, seat, question)))
        if len(stops) > _MOST_FRAMES:  # A very long game is shown in longer steps.
            stops[:], stride = stops[::2], 2 * stride

    log = staging.watch(setting, key, number, watcher)
    events = log.replay().events
    last = scene.scene(log.table, staging, seat, None) | {"ending": _ending(log, Outcome.of(log))}

    def frames() -> Iterator[Data]:
        told = 0
        for mark, seen in (*stops, (len(events), last)):
            news = scene.lines(log.table, staging, seat, events[told:mark])
            if news or seen is last or (seen["question"] and not seen["question"]["chosen"]):
                told = mark
                yield seen | {"news": news}

    return {"box": scene.box_of(log.table, setting), "players": setting.players, "frames": list(frames())}
