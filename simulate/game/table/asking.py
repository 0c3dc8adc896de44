"""How the table puts one question: to a driver, to a learned player or to a written strategy."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from tabletop_balance.simulate.compile.diagnosis import describe_answer, differs_when_compiled, weight_problem
from tabletop_balance.simulate.compile.intrinsics import call_strategy, is_compiled, read_only, unrolled
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import PLAYERS, Choice, Part
from tabletop_balance.simulate.game.counting import OFFERED, TAKEN
from tabletop_balance.simulate.game.learned_choice import learned_choice
from tabletop_balance.simulate.game.seating import BY_SEAT
from tabletop_balance.simulate.game.table.counters import CounterTable
from tabletop_balance.simulate.game.values import NAN_CAUSES, NUMBERS, is_whole, seat_after
from tabletop_balance.simulate.game.view_watch import describe_change, watch_view
from tabletop_balance.simulate.game.views import Sight
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, Policy

OWN_CHOICE = -1  # In place of an option, it leaves a question to the seat's strategy.
_USUAL_OPTIONS = 8
_PER_WORD = 2.0**-32
_CURES = {
    int: "Declare it as float, or round it",
    float: NAN_CAUSES,
    bool: "Declare it as int, or compare it: count > 0",
}


class Driver(Protocol):
    """Is asked every question before any strategy is. Options go by their numbers, as in `box.Part`."""

    def ask(self, table: Any, question: int, seat: int, view: Any, options: Sequence[int], is_secret: bool) -> int:
        """One of the options, or OWN_CHOICE. It may first call `table._reseed`.

        A secret question is one of those that seats answer at once.
        """

    def note(self, option: int) -> None:
        """Learns what was taken."""


class StrategyError(BalanceError):
    """Already names its own place, which is not in the game's rules."""


class Picks:
    """A decision of several options, as far as it has come."""

    def __init__(self, most: int) -> None:
        self.numbers: list[int] = []
        self.most = most


class Tuples:
    """A decision in parts, as far as it has come. A written strategy weighs each whole option once."""

    def __init__(self, rows: list[tuple[int, ...]]) -> None:
        self.rows = rows  # The options that agree with the parts chosen so far, as the numbers of their parts.
        self.weights: list[float] = []  # Theirs, once they are weighed.

    def keep(self, place: int, number: int) -> None:
        if self.weights:
            self.weights = [self.weights[at] for at in range(len(self.rows)) if self.rows[at][place] == number]
        self.rows = [row for row in self.rows if row[place] == number]


class AskingTable(CounterTable):
    def _prepare_asking(self, driver: Driver | None) -> None:
        self._driver = driver
        # Room that each question uses afresh.
        self._edges = [0.0] * _USUAL_OPTIONS
        self._unbarred: list[int] = []

    def _reseed(self, seed: int) -> None:
        """Replaces all the luck to come."""
        self._luck.reseed(self._inputs.key, seed)
        if self._design.box.piles:
            self._spare = self._luck.word()

    def _ask(
        self, choice: Choice, part: Part, seat: int, own: Any, allowed: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        """The number of the option taken. `own` is the designer's view, and `so_far` is `Picks`, `Tuples` or None."""
        options = self._without_bars(part, seat, allowed) if self._policies.counts_choices else allowed
        answer = OWN_CHOICE
        if self._driver is not None:
            view = self._view(choice, seat, own, self._chosen(choice, part, so_far))
            answer = self._driver.ask(self, part.number, seat, view, options, is_secret)
        word = self._luck.next_choice()
        if answer == OWN_CHOICE:
            answer = self._ask_player(choice, part, seat, own, allowed, options, so_far, word)
        if self._policies.counts_choices and self._counts is not None:
            counts = self._counts.choices[part.number][seat]
            for option in options:
                counts[option, OFFERED] += 1
            counts[answer, TAKEN] += 1
        if self._driver is not None:
            self._driver.note(answer)
        if self._design.box.piles:
            self._hide_hands(seat)
        return answer

    def _ask_player(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        allowed: Sequence[int],
        options: Sequence[int],
        so_far: Any,
        word: int,
    ) -> int:
        """`options` are those of the `allowed` that are not barred."""
        policies = self._policies.by_decision[choice.number]
        seated = self._seated(choice, seat) if len(policies) > 1 or choice.is_optional else 0
        for place, policy in unrolled(enumerate(policies)):
            if place == seated:
                arguments = self._inputs.arguments[choice.number][place]
                if policy.learned:
                    return self._ask_learned(choice, part, seat, own, allowed, so_far, policy, arguments, word)
                if len(options) == 1:
                    return options[0]
                if choice.takes_highest:
                    return self._highest_scored(choice, part, seat, own, options, so_far, policy, arguments)
                self._weigh(choice, part, seat, own, options, so_far, policy, arguments)
                return options[self._pick(len(options), word, choice.is_several and len(so_far.numbers) > 0)]
        raise BalanceError(f"this player leaves `{choice.name}` to the rules. Check first with table.asks")

    def _without_bars(self, part: Part, seat: int, allowed: Any) -> Any:
        """A bar yields where it would leave nothing."""
        if not self._inputs.has_bars:
            return allowed
        barred, unbarred = self._inputs.barred[part.number][seat], self._unbarred
        unbarred.clear()
        for option in allowed:
            if not barred[option]:
                unbarred.append(option)
        return unbarred if unbarred else allowed

    def _seated(self, choice: Choice, seat: int) -> int:
        """A character's policy goes before a seat's."""
        if self._design.characters:
            own = int(self._inputs.by_character[choice.number, self._sheet.dealt[seat]])
            if own != BY_SEAT:
                return own
        return int(self._inputs.by_seat[choice.number, seat])

    def _weigh(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        options: Sequence[int],
        so_far: Any,
        policy: Policy,
        arguments: tuple[Any, ...],
    ) -> None:
        """Asks a written strategy about all its options, and leaves the running total of their weights in `_edges`."""
        edges, total = self._edges, 0.0
        while len(edges) < len(options):
            edges.append(0.0)
        before = watch_view(policy.snapshot, own) if not is_compiled() and None in choice.own_kinds else None
        if choice.option is None:
            view = self._view(choice, seat, own, self._chosen(choice, part, so_far))
            for place, number in enumerate(options):
                total += self._weight(policy, view, _weighed(choice, part, view, number), arguments)
                edges[place] = total
            if before is not None and before.differs():
                calls = [(view, _weighed(choice, part, view, number), *arguments) for number in options]
                raise StrategyError(describe_change(before, policy.snapshot, calls))
            return
        if not so_far.weights:
            view = self._view(choice, seat, own, ())
            so_far.weights = [self._weight(policy, view, _shown_tuple(choice, row), arguments) for row in so_far.rows]
            if before is not None and before.differs():
                calls = [(view, _shown_tuple(choice, row), *arguments) for row in so_far.rows]
                raise StrategyError(describe_change(before, policy.snapshot, calls))
        by_number = [0.0] * int(self._inputs.widths[part.number])
        for at, row in enumerate(so_far.rows):
            by_number[row[part.place]] += so_far.weights[at]
        for place, number in enumerate(options):
            total += by_number[number]
            edges[place] = total

    def _highest_scored(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        options: Sequence[int],
        so_far: Any,
        policy: Policy,
        arguments: tuple[Any, ...],
    ) -> int:
        view, chosen, best = self._view(choice, seat, own, self._chosen(choice, part, so_far)), options[0], -math.inf
        for number in options:
            score = self._weight(policy, view, _weighed(choice, part, view, number), arguments, is_score=True)
            chosen, best = number if score > best else chosen, max(best, score)
        return chosen

    def _weight(
        self, policy: Policy, view: Any, option: Any, arguments: tuple[Any, ...], is_score: bool = False
    ) -> float:
        if self._narrator:
            return _explained_weight(policy, view, option, arguments, is_score)
        weight = call_strategy(policy.snapshot.function, view, option, *arguments)
        if not (weight == weight if is_score else 0 <= weight <= LARGEST_WEIGHT):
            raise StrategyError("a weight is out of range")
        return float(weight)

    def _pick(self, count: int, word: int, is_later_pick: bool) -> int:
        """A place among the first `count` edges, in proportion to the weights, or evenly if all are 0."""
        edges, total = self._edges, self._edges[count - 1]
        if total == 0:
            self._sheet.all_zero |= not is_later_pick  # A strategy may well want fewer than it must take.
            return word * count >> 32
        drawn, picked = word * _PER_WORD * total, 0
        for place in range(count - 1):
            # Where a total is tiny, what is drawn can round up to it.
            picked += (edges[place] <= drawn) & (edges[place] < total)
        return picked

    def _ask_learned(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        allowed: Sequence[int],
        so_far: Any,
        policy: Policy,
        reading: Any,
        word: int,
    ) -> int:
        width = int(self._inputs.widths[part.number])
        more: tuple[Any, ...]
        if choice.is_several:
            picked = np.zeros(width, np.int64)
            for number in so_far.numbers:
                picked[number] += 1
            more = (picked, so_far.most - len(so_far.numbers))
        elif choice.option is not None:
            more = tuple(so_far.rows[0][place] for place in unrolled(range(part.place)))
        else:
            more = ()
        view = self._seen(self._design.learners_sights[part.number], seat, own, more)
        return learned_choice(
            policy.learned, reading, self._game, part.number, seat, self._sheet.dealt[seat], view, allowed, width, word
        )

    def _chosen(self, choice: Choice, part: Part, so_far: Any) -> Any:
        """What `view.chosen` holds."""
        if choice.is_several:
            return [value_of(part, number) for number in so_far.numbers]
        if choice.option is not None:
            return tuple(value_of(each, so_far.rows[0][each.place]) for each in unrolled(choice.parts[: part.place]))
        return None

    def _view(self, choice: Choice, seat: int, own: Any, chosen: Any) -> Any:
        sight = self._policies.sights[choice.number]
        if chosen is None:
            return self._seen(sight, seat, own, ())
        return self._seen(sight, seat, own, (chosen,))

    def _seen(self, sight: Sight, seat: int, own: Any, more: tuple[Any, ...]) -> Any:
        if sight.is_own:
            return own
        fields = tuple(getattr(self, field.reader)(field.component, seat) for field in unrolled(sight.fields))
        return sight.view(*own, *fields, *more)

    def _taken(self, part: Part, seat: int, number: int) -> Any:
        """An option other than a pass, as the rules get it. They know a player by seat, and not by steps."""
        return seat_after(seat, number, self.players) if part.among == PLAYERS else value_of(part, number)


def shown_option(part: Part, number: int) -> Any:
    """An option as a strategy gets it."""
    if part.passing and not part.is_from_setting and number == part.nothing:
        return None
    return value_of(part, number)


def _weighed(choice: Choice, part: Part, view: Any, number: int) -> Any:
    return shown_option(part, number) if choice.shown is None else choice.shown(view, shown_option(part, number))


def value_of(part: Part, number: int) -> Any:
    """The same for an option that is not a pass."""
    return number if part.is_from_setting else part.values[number]


def is_pass(choice: Choice, row: tuple[int, ...]) -> bool:
    """Of a decision in parts, whose first part is the one that may be passed."""
    return bool(choice.parts[0].passing) and row[0] == choice.parts[0].nothing


def _shown_tuple(choice: Choice, row: tuple[int, ...]) -> Any:
    if choice.parts[0].passing and is_pass(choice, row):
        return None
    return choice.option(*tuple(value_of(part, row[part.place]) for part in unrolled(choice.parts)))


def _explained_weight(policy: Policy, view: Any, option: Any, arguments: tuple[Any, ...], is_score: bool) -> float:
    try:
        weight = policy.snapshot.function(view, option, *arguments)
    except Exception:
        weight = None
    if weight_problem(weight, scores=is_score):
        problem = describe_answer(policy.snapshot, (view, option, *arguments), scores=is_score)
        raise StrategyError(problem or differs_when_compiled(policy.snapshot))
    return float(weight)


def as_declared(choice: Choice, view: Any) -> Any:
    """The designer's view, with each number of the kind that its field names, and its arrays read-only."""
    if choice.view is None:
        if view is not None:
            raise BalanceError(f"`{choice.name}` is declared with no view of its own. Pass none, or name the rest")
        return ()
    if not is_compiled() and type(view) is choice.view and tuple(map(type, view)) == choice.own_kinds:
        return view
    if not isinstance(view, tuple) or getattr(view, "_fields", None) != choice.view._fields:
        raise BalanceError(f"the decision `{choice.name}` needs a {choice.view.__name__}(...) as its view")
    return choice.view(
        *tuple(_as_field(choice, name, kind, getattr(view, name)) for name, kind in unrolled(choice.own_fields))
    )


def _as_field(choice: Choice, name: str, kind: type | None, value: Any) -> Any:
    if kind is None:
        return read_only(value) if isinstance(value, np.ndarray) else value
    if not isinstance(value, NUMBERS):
        raise BalanceError(_misfit(choice, name, kind, value))
    if value != value or (kind is not float and not is_whole(value)) or (kind is bool and value != 0 and value != 1):
        raise BalanceError(_misfit(choice, name, kind, value))
    return kind(value)


def _misfit(choice: Choice, name: str, kind: type, value: object) -> str:
    cure = f". {_CURES[kind]}" if isinstance(value, NUMBERS) else ""
    got = value.item() if isinstance(value, np.generic) else value
    return f"{choice.view.__name__}.{name} is declared as {kind.__name__}, and got {got!r}{cure}"
