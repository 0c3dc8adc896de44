"""A table for a designer's tests, on which the test fixes luck and choices. It is played in plain Python.

A helper of the rules is simply called with it. The whole rules run on a thread, which waits at each decision that has
no fixed choice. If the test changes the table there, the options that the rules have worked out are stale. So the game
is played again, and the change is made earlier: just after the last thing that the rules changed themselves.
"""

import copy
import pickle
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any, NamedTuple

from tabletop_balance.simulate.errors import BalanceError, listing, suggestion
from tabletop_balance.simulate.game import position_values as values
from tabletop_balance.simulate.game.box import Choice, Dice, Part, Pile
from tabletop_balance.simulate.game.cards.stack import SEATS, Stack
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.stepping import OWN_CHOICE
from tabletop_balance.simulate.game.table.table import Table, table_class
from tabletop_balance.simulate.game.table.weighing import is_pass
from tabletop_balance.simulate.game.values import WHOLES

_MOST_LISTED = 20
_BY_STRATEGY = ...  # In the place of a choice.


class Question(NamedTuple):
    """A decision that the rules asked, with its options as a test names them."""

    decision: str
    seat: int
    options: list[Any]
    view: Any


class _ChoiceError(BalanceError):
    pass


class _Abandoned(BaseException):
    """Unwinds rules that nobody will step again. No `except Exception` catches it."""


@dataclass
class _Fixed:
    """What is still to come."""

    rolls: list[Any] = field(default_factory=list)
    draws: dict[str, Any] = field(default_factory=dict)
    choices: list[Any] = field(default_factory=list)


class _Script:
    """What the table asks for its luck and its choices. It knows no `Position`, so that one can be collected."""

    def __init__(self, has_strategy: bool) -> None:
        self.fixed, self.has_strategy = _Fixed(), has_strategy
        self.asked: list[Question] = []
        self.wait: Callable[[Question], None] | None = None  # Set while the whole rules run.
        self.on_touch: Callable[[], None] | None = None  # Called whenever those reach for the table.
        self.dice: Dice | None = None  # Those being rolled.
        self.answer: Any = None  # What is left of the choice in hand.
        self.number = OWN_CHOICE

    def ask(self, *_: object) -> int:
        return self.number

    def note(self, _option: int) -> None:
        pass

    def next_choice(self, question: Question) -> Any:
        self.asked.append(question)
        while not self.fixed.choices and self.wait:
            self.wait(question)
        if not self.fixed.choices and not self.has_strategy:
            raise _ChoiceError(f"{_told(question)}, and no choice is left. Add one to `choices`, or give a `strategy`.")
        return self.fixed.choices.pop(0) if self.fixed.choices else _BY_STRATEGY


class _ScriptedTable(Table):
    _script: _Script

    def _reset(self, match: CustomMatch, script: _Script) -> None:
        """As a game begins. It stays the same object, which the test may be holding."""
        vars(self).clear()
        self._script = script
        super().__init__(match.design, match.showing_all, match.inputs, None, 0, None, script)

    def __getattribute__(self, name: str) -> Any:
        if name[0] != "_" and name != "players" and self._script.on_touch:
            self._script.on_touch()
        return super().__getattribute__(name)

    def below(self, limit: int) -> int:
        return self._fixed_roll(range(limit), f"a number below {limit}", super().below(limit))  # type: ignore[no-any-return]

    def chance(self, probability: float) -> bool:
        possible = [*[True] * bool(probability > 0), *[False] * bool(probability < 1)]
        return bool(self._fixed_roll(possible, f"a chance of {probability:g}", super().chance(probability)))

    def _roll_dice(self, dice: Dice, *rest: Any) -> list[Any]:
        self._script.dice = dice
        try:
            return super()._roll_dice(dice, *rest)
        finally:
            self._script.dice = None

    def _die(self, sides: int) -> int:
        side, dice = super()._die(sides), self._script.dice
        faces = [dice.faces[each] for each in dice.sides] if dice else range(1, sides + 1)
        return faces.index(self._fixed_roll(faces, f"one of {dice.name}" if dice else f"a d{sides}", faces[side]))

    def _fixed_roll(self, possible: Sequence[Any], what: str, by_luck: Any) -> Any:
        if not self._script.fixed.rolls:
            return by_luck
        given = self._script.fixed.rolls.pop(0)
        alike = [each for each in possible if isinstance(each, bool) == isinstance(given, bool)]
        if (place := values.find(alike, given)) is None:
            is_range = isinstance(possible, range)
            shows = (
                f"{possible[0]} to {possible[-1]}" if is_range else listing(map(repr, dict.fromkeys(possible)), "or")
            )
            raise BalanceError(f"the rules roll {what}, which gives {shows}, and the next of `rolls` is {given!r}.")
        return alike[place]

    def _stack(self, pile: Pile) -> Stack:
        stack = super()._stack(pile)
        self._put_draws_on_top(pile, stack)
        return stack

    def _draw(self, source: Pile, giver: Stack, taker: Stack) -> int:
        coming = self._draws_from(source)
        if coming and (giver.size or self._refill(source, giver)):
            if not self._put_draws_on_top(source, giver):
                raise BalanceError(f"the next of `draws` is {coming[0]!r}, and {source.label} has none of that card.")
            del coming[0]
        return super()._draw(source, giver, taker)

    def _draws_from(self, pile: Pile) -> list[Any]:
        given = self._script.fixed.draws.get(pile.name)
        if given and pile.owner is not None:
            given = values.by_seat(self, pile.name, given).get(pile.owner)
        return given or []

    def _put_draws_on_top(self, pile: Pile, stack: Stack) -> int:
        """As many as the pile holds, so that a look at it agrees with the draws. Gives how many."""
        coming = values.numbers_of(self, pile, self._draws_from(pile))
        for depth, card in enumerate(coming):
            stack.spread()
            top = stack.size - 1 - depth
            found = next((place for place in range(top, -1, -1) if stack.cards[place] == card), None)
            if found is None:
                return depth
            stack.cards[top], stack.cards[found] = card, stack.cards[top]
            stack.placed[top] &= SEATS
        return len(coming)

    def _ask(
        self, choice: Choice, part: Part, seat: int, own: Any, allowed: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        script, allowed = self._script, list(allowed)
        if not (part.place or (choice.is_several and so_far.numbers)):
            view = copy.deepcopy(self._view(choice, seat, own, self._chosen(choice, part, so_far)))
            script.answer = script.next_choice(
                Question(choice.name, seat, self._named(choice, seat, allowed, so_far), view)
            )
            script.answer = self._as_steps(choice, seat, script.answer, so_far)
        script.number = OWN_CHOICE
        if script.answer is not _BY_STRATEGY:
            given = script.answer.pop(0) if script.answer else None
            if (number := given if choice.option else values.number_of(self, part, seat, allowed, given)) is None:
                options = [values.option(self, part, seat, each) for each in allowed]
                raise _refusal(script.asked[-1]._replace(options=options), part.passing if given is None else given)
            script.number = number
        taken = super()._ask(choice, part, seat, own, allowed, so_far, is_secret)
        if script.on_touch:
            script.on_touch()
        return taken

    def _choose_several(self, choice: Choice, *rest: Any) -> list[Any]:
        self._script.answer = []
        picked = super()._choose_several(choice, *rest)
        if isinstance(left := self._script.answer, list) and left not in ([], [None], [choice.parts[0].passing]):
            raise _ChoiceError(f"`{choice.name}` was over after {len(picked)} chosen, and the test also chose {left}.")
        return picked

    def _named(self, choice: Choice, seat: int, allowed: Sequence[int], so_far: Any) -> list[Any]:
        if not choice.option:
            return [values.option(self, choice.parts[0], seat, number) for number in allowed]
        return [
            choice.parts[0].passing
            if is_pass(choice, row)
            else tuple(values.option(self, part, seat, row[part.place]) for part in choice.parts)
            for row in so_far.rows
        ]

    def _as_steps(self, choice: Choice, seat: int, given: Any, so_far: Any) -> Any:
        """An answer for each question that the decision comes to. Those of a decision in parts are numbers."""
        if given is _BY_STRATEGY:
            return given
        if not choice.option:
            return list(given) if choice.is_several and isinstance(given, list) else [given]
        rows, first = so_far.rows, choice.parts[0]
        if isinstance(given, tuple | list) and len(given) == len(choice.parts):
            for part, each in zip(choice.parts, given, strict=True):
                number = values.number_of(self, part, seat, sorted({row[part.place] for row in rows}), each)
                rows = [row for row in rows if row[part.place] == number]
        else:
            rows = [row for row in rows if is_pass(choice, row) and given in (None, first.passing)]
        if not rows:
            raise _refusal(self._script.asked[-1], given)
        return list(rows[0])

    def _saved(self) -> bytes:
        """All that a game changes."""
        state = {name: vars(self).get(name) for name in ("_stacks", "_dice", "_counters", "_setups", "_luck")}
        return pickle.dumps((state, {name: each for name, each in vars(self._sheet).items() if name != "design"}))

    def _restore(self, saved: bytes) -> None:
        state, sheet = pickle.loads(saved)
        for counter, numbers in zip(vars(self).get("_counters", ()), state.pop("_counters") or (), strict=True):
            counter[...] = numbers  # The rules may hold these arrays.
        vars(self).update({name: each for name, each in state.items() if each is not None})
        vars(self._sheet).update(sheet)


def _told(question: Question) -> str:
    options = [repr(each) for each in question.options]
    if len(options) > _MOST_LISTED:
        options[_MOST_LISTED:] = [f"{len(options) - _MOST_LISTED:,} more"]
    return f"`{question.decision}` offers seat {question.seat} {listing(options, 'or')}"


def _refusal(question: Question, given: object) -> _ChoiceError:
    return _ChoiceError(f"{_told(question)}, and the test chose {given!r}.")


class _Game:
    """The whole rules on a thread. It keeps what the test did at each stop, so that it can be played again."""

    def __init__(self, match: CustomMatch, table: _ScriptedTable) -> None:
        self._match, self._table, self._script = match, table, table._script
        self.question: Question | None = None
        self.has_ended = False
        self._steps = [copy.deepcopy(self._script.fixed)]  # What was fixed at the start, and at each stop since.
        self._changes = {0: (table._saved(), self._steps[0])}  # By the count of touches at which each is made.
        self._orders: SimpleQueue[bool] = SimpleQueue()  # Whether to go on.
        self._stops: SimpleQueue[Question | BaseException | None] = SimpleQueue()
        self._thread: threading.Thread | None = None
        self._touches = self._stopped = self._last_went_on = 0
        self._states: list[tuple[int, bytes]] | None = None  # By touch since the last stop, while those are sought.
        self._left = b""  # The table as the rules left it.

    def start(self) -> None:
        self.abandon()
        if self._thread:
            self._thread.join()
        self._table._reset(self._match, self._script)
        self._script.asked.clear()
        self._touches = self._stopped = 0
        self._thread = threading.Thread(target=self._play, name="position", daemon=True)
        self._thread.start()
        self._wait_for_the_rules()

    def abandon(self) -> None:
        if self.question:
            self.question = None
            self._orders.put(False)

    def go_on(self) -> None:
        """With the choices that the test has added. One that is refused leaves the game where it was."""
        self._steps.append(copy.deepcopy(self._script.fixed))
        self._orders.put(True)
        try:
            self._wait_for_the_rules()
        except _ChoiceError:
            fixed = self._steps.pop()
            self.start()
            self._script.fixed = _Fixed(fixed.rolls, fixed.draws)
            raise

    def take_in_changes(self) -> None:
        if not self.question or (changed := self._table._saved()) == self._left:
            return
        fixed, before = self._script.fixed, self._left
        states: list[tuple[int, bytes]] = []
        self._states = states
        self.start()
        self._states = None
        since = max((touch for touch, state in states if state != before), default=self._last_went_on) + 1
        self._changes[since] = changed, _Fixed(*copy.deepcopy((fixed.rolls, fixed.draws)))
        self.start()
        self._script.fixed.choices += fixed.choices

    def _wait_for_the_rules(self) -> None:
        self.question = None
        if isinstance(stop := self._stops.get(), BaseException):
            raise stop
        self.question, self.has_ended, self._left = stop, stop is None, self._table._saved()

    def _play(self) -> None:
        table, script = self._table, self._script
        script.wait, script.on_touch = self._stop, self._touch
        stop: BaseException | None = None
        try:
            self._touch()
            self._match.isolation.play(self._match.seed_of(0), table._play)
        except BaseException as error:
            stop = error
        script.wait = script.on_touch = None
        if not isinstance(stop, _Abandoned):
            self._stops.put(stop)

    def _touch(self) -> None:
        if self._touches in self._changes:
            saved, fixed = self._changes[self._touches]
            self._table._restore(saved)
            self._script.fixed = copy.deepcopy(fixed)
        if self._states is not None and self._stopped == len(self._steps) - 1:
            self._states.append((self._touches, self._table._saved()))
        self._touches += 1

    def _stop(self, question: Question) -> None:
        script = self._script
        if self._stopped == len(self._steps) - 1:
            script.wait = script.on_touch = None
            with self._match.isolation.paused():
                self._stops.put(question)
                if not self._orders.get():
                    raise _Abandoned
            script.wait, script.on_touch = self._stop, self._touch
        self._stopped, self._last_went_on = self._stopped + 1, self._touches - 1
        script.fixed = copy.deepcopy(self._steps[self._stopped])


class Position:
    """A table that a test sets up. `tabletop_balance.position` makes one, and docs/testing.md explains it."""

    def __init__(self, match: CustomMatch, *, has_strategy: bool) -> None:
        kind: type[_ScriptedTable] = type("Table", (_ScriptedTable, table_class(match.design)), {})
        self._match, self._script, self._table = match, _Script(has_strategy), kind.__new__(kind)
        self._table._reset(match, self._script)
        self._game: _Game | None = None

    @property
    def table(self) -> Any:
        """As the rules get it."""
        return self._table

    @property
    def rules(self) -> Any:
        return self._table._inputs.rules

    @property
    def asked(self) -> list[Question]:
        """Every decision so far."""
        self._take_in_changes()
        return list(self._script.asked)

    @property
    def question(self) -> Question:
        """The decision at which `play` or `choose` has stopped."""
        return self._waiting()[1]

    @property
    def is_over(self) -> bool:
        self._take_in_changes()
        return bool(self._game and self._game.has_ended)

    def __getitem__(self, name: str) -> Any:
        return values.read(self._table, self._component(name))

    def __setitem__(self, name: str, value: object) -> None:
        values.write(self._table, self._component(name), value)

    def fix(
        self,
        *,
        rolls: Sequence[object] = (),
        draws: Mapping[str, object] | None = None,
        choices: Sequence[object] = (),
    ) -> None:
        """Adds to the rolls and choices that are to come, and says which cards are drawn next from these piles."""
        fixed = self._script.fixed
        if not isinstance(draws, Mapping | None):
            raise BalanceError('draws is a dict by pile, such as {"deck": ["Gold", "Moat"]}.')
        for name, cards in (draws or {}).items():
            if not isinstance(pile := self._component(name), Pile):
                raise BalanceError(f"draws is a dict by pile, and {name} is not one.")
            own = values.by_seat(self._table, name, cards) if pile.seats else {0: cards}
            lists = {seat: values.as_list(name, each) for seat, each in own.items()}
            for each in lists.values():
                values.numbers_of(self._table, pile, each)
            fixed.draws[name] = lists if pile.seats else lists[0]
        fixed.rolls += values.as_list("rolls", rolls)
        fixed.choices += values.as_list("choices", choices)

    def play(self) -> None:
        """Starts the whole rules on this table, and stops at the first decision for which no choice is fixed."""
        if self._game:
            raise BalanceError("this game has been started. Go on with choose(...), or make another position.")
        self._game = _Game(self._match, self._table)
        weakref.finalize(self, self._game.abandon)
        self._game.start()

    def choose(self, *options: object) -> None:
        """Answers this decision and any that follow, and stops at the next. With no option, the strategy chooses."""
        game, _ = self._waiting()
        self._script.fixed.choices[:0] = options or [_BY_STRATEGY]
        game.go_on()

    def winners(self, result: int | None = None) -> list[int]:
        """The seats that won the game, or that win by a result which a helper returned."""
        if result is None and not self.is_over:
            waiting = _told(self.question) if self._game and self._game.question else self._why_not_waiting()
            raise BalanceError(f"the game has not ended: {waiting.rstrip('.')}.")
        sheet = self._table._sheet
        if result is not None:
            sheet = copy.copy(sheet)
            sheet.winners = 0
            sheet.settle(result if isinstance(result, WHOLES) else None)
        return [seat for seat in range(sheet.players) if sheet.winners >> seat & 1]

    def __repr__(self) -> str:
        saved = self._table._saved()
        shown = ", ".join(f"{name}={self[name]!r}" for name in values.components(self._table))
        self._table._restore(saved)  # To read a shuffled pile decides its order.
        return f"position({shown})"

    def _component(self, name: str) -> values.Component:
        known = values.components(self._table)
        if name not in known:
            raise BalanceError(f'the game has no pile, counter, dice or setup "{name}". {suggestion(str(name), known)}')
        return known[name]

    def _waiting(self) -> tuple[_Game, Question]:
        self._take_in_changes()
        if not (self._game and self._game.question):
            raise BalanceError(f"no decision is waiting: {self._why_not_waiting()}")
        return self._game, self._game.question

    def _take_in_changes(self) -> None:
        if self._game:
            self._game.take_in_changes()

    def _why_not_waiting(self) -> str:
        if not self._game:
            return "the rules have not been started with play(). What a helper asked is in `asked`."
        return "the game is over." if self._game.has_ended else "the rules stopped with an error."
