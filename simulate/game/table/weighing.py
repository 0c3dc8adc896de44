"""How a written strategy's weights or scores become one option."""

import math
from collections.abc import Sequence
from typing import Any

from tabletop_balance.simulate.compile.diagnosis import describe_answer, differs_when_compiled, weight_problem
from tabletop_balance.simulate.compile.intrinsics import call_strategy, is_compiled, show_new_view, unrolled
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.recall import Recall
from tabletop_balance.simulate.game.table.counters import CounterTable
from tabletop_balance.simulate.game.values import zeros
from tabletop_balance.simulate.game.view_watch import describe_change, watch_view
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, Policy

_WORDS = 2.0**32
_FEW = 4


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


class WeighingTable(CounterTable):
    """`edges` has, by place among a question's options, the running total of their weights, or else their scores."""

    _recall: Recall | None

    def _weigh(
        self,
        choice: Choice,
        part: Part,
        own: Any,
        view: Any,
        options: Sequence[int],
        so_far: Any,
        policy: Policy,
        arguments: tuple[Any, ...],
        edges: Any,
    ) -> int:
        """Asks a written strategy about all its options, and fills `edges`. `own` is the designer's part of `view`.

        Where a decision has few options and just one of them has any weight, it gives that place, and otherwise -1.
        """
        before = (
            watch_view(policy.snapshot, self._design.play, own)
            if not is_compiled() and None in choice.own_kinds
            else None
        )
        is_score = choice.takes_highest or policy.takes_highest
        wanted = last_wanted = 0
        show_new_view()
        if choice.option is None:
            kept, total = None if self._recall is None else self._recall.kept(policy, part, view), 0.0
            for place in range(len(options)):
                number = int(options[place])
                if kept is not None and kept.has(number):
                    weight = kept.weight(number)
                else:
                    weight = self._weight(choice, policy, view, _weighed(choice, part, view, number), arguments)
                    if kept is not None:
                        kept.put(number, weight)
                total = weight if is_score else total + weight
                edges[place] = total
                if not is_score and 0 < part.count <= _FEW:
                    wanted, last_wanted = wanted + (weight > 0), place if weight > 0 else last_wanted
        elif not so_far.weights:
            so_far.weights = [
                self._weight(choice, policy, view, _shown_tuple(choice, row), arguments) for row in so_far.rows
            ]
        if before is not None and before.differs():
            if choice.option is None:
                asked = [_weighed(choice, part, view, number) for number in options]
            else:
                asked = [_shown_tuple(choice, row) for row in so_far.rows]
            raise StrategyError(describe_change(before, policy.snapshot, [(view, each, *arguments) for each in asked]))
        if choice.option is not None:
            self._weigh_part(part, options, so_far, policy, edges)
        return last_wanted if wanted == 1 else -1

    def _weight(self, choice: Choice, policy: Policy, view: Any, option: Any, arguments: tuple[Any, ...]) -> float:
        is_score = choice.takes_highest or policy.takes_highest
        if self._narrator:
            return _explained_weight(policy, view, option, arguments, is_score)
        weight = call_strategy(policy.snapshot.function, view, option, *arguments)
        if not (weight == weight + 0 if is_score else 0 <= weight <= LARGEST_WEIGHT):
            raise StrategyError("a weight is out of range")
        return float(weight)

    def _weigh_part(self, part: Part, options: Sequence[int], tuples: Tuples, policy: Policy, edges: Any) -> None:
        """A value of one part has the weights of all the whole options with it, or counts the best of them."""
        rows, weights, highest = tuples.rows, tuples.weights, -math.inf
        by_number, total = zeros(int(self._inputs.widths[part.number]), 0.0), 0.0
        if policy.takes_highest:
            is_offered = zeros(len(by_number))
            for number in options:
                is_offered[number] = 1
            for at in range(len(rows)):
                highest = max(highest, weights[at]) if is_offered[rows[at][part.place]] else highest
        for at in range(len(rows)):
            by_number[rows[at][part.place]] += float(weights[at] == highest) if policy.takes_highest else weights[at]
        for place in range(len(options)):
            total += by_number[options[place]]
            edges[place] = total

    def _pick(self, choice: Choice, policy: Policy, edges: Any, count: int, so_far: Any, word: int) -> int:
        """A place among `count` options, in proportion to their weights, or evenly if all are 0."""
        if choice.option is None and (choice.takes_highest or policy.takes_highest):
            return _highest(edges, count, 0 if choice.takes_highest else word)
        total = edges[count - 1]
        if total == 0:
            if not (choice.is_several and so_far.numbers):  # A strategy may well want fewer than it must take.
                self._sheet.all_zero = True
            return word * count >> 32
        if count == 2:  # In whole numbers, so that the game's branch on the answer is settled sooner.
            return 1 if edges[0] == 0 else 0 if edges[0] == total else int(word >= int(edges[0] / total * _WORDS))
        drawn, picked = word / _WORDS * total, 0
        if drawn == total:  # Where a total is tiny, what is drawn can round up to it.
            while edges[picked] < total:
                picked += 1
            return picked
        for place in range(count - 1):
            picked += edges[place] <= drawn
        return picked


def _highest(scores: Any, count: int, word: int) -> int:
    """The word draws among ties, and 0 takes the first."""
    highest, place, ties = scores[0], 0, 1
    for other in range(1, count):
        score = scores[other]
        is_higher = score > highest
        ties = (0 if is_higher else ties) + (score >= highest)
        place, highest = other if is_higher else place, max(highest, score)
    passed = word * ties >> 32
    while passed:
        place += 1
        passed -= scores[place] == highest
    return place


def shown_option(part: Part, number: int) -> Any:
    """An option as a strategy gets it."""
    if part.passing and not part.is_from_setting and number == part.nothing:
        return None
    return value_of(part, number)


def _weighed(choice: Choice, part: Part, view: Any, number: int) -> Any:
    return shown_option(part, number) if choice.shown is None else choice.shown(view, shown_option(part, number))


def value_of(part: Part, number: int) -> Any:
    """The same for an option that is not a pass."""
    return int(number) if part.is_from_setting else part.values[number]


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
