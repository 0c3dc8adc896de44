"""The `table` that a designer's game is played on, in plain Python.

It checks every call and tells the story of the game. `compiled_table.py` has the same methods and draws.
"""

import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.characters import Deal
from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.plugins.diagnosis import weight_problem
from tabletop_balance.simulate.plugins.policy import BoundPolicy
from tabletop_balance.simulate.plugins.strategy import Decision, field_kinds
from tabletop_balance.simulate.rng import Stream

MOST_PLAYERS, MOST_OPTIONS = 12, 60
MOST_DRAWS, MOST_SIDES = 1_000_000, 1_000_000
# A game's total for a measure is kept in thousandths, so that sums are whole numbers and add up in any order.
MEASURE_STEPS, LARGEST_MEASURE = 1000, 1_000_000
# A result is a seat, or this flag with one bit for each winner.
WINNERS = 1 << 40
SUREST = 1 + 1e-9  # Chances that add up to 1 can come to a hair more.
WORD_VALUES = 2.0**32
_NAN_CAUSES = "Look for 0/0 or the root of a negative number"


class StrategyError(BalanceError):
    """Already names its own place, which is not in the game's rules."""


class Table:
    def __init__(
        self,
        players: int,
        stream: Stream,
        names: Sequence[str],
        deal: Deal | None,
        measures: Sequence[str],
        strategy: Callable[[str, int, str | None], BoundPolicy],
        *,
        explaining: bool = False,
    ) -> None:
        """`explaining` is for a game known to go wrong, in which it looks for causes that cost more to find."""
        self.players, self._explaining = players, explaining
        self._stream, self._names, self._strategy = stream, names, strategy
        self._totals = dict.fromkeys(measures, 0.0)
        self._story: list[str] = []
        self._dealt = self._deal(deal) if deal else []

    def roll(self, sides: int = 6) -> int:
        """A die: 1 to `sides`."""
        face = self._below(sides) + 1
        self._story.append(f"A die{'' if sides == 6 else f' of {sides} sides'} shows {face}.")
        return face

    def below(self, limit: int) -> int:
        """A random number from 0 to `limit` - 1."""
        number = self._below(limit)
        self._story.append(f"A random number below {limit} comes up {number}.")
        return number

    def chance(self, probability: float) -> bool:
        if not 0 <= probability <= SUREST:
            raise BalanceError(f"a chance is from 0 to 1, not {probability:g}. Write 30% as 0.3")
        self._count_draw()
        happens = self._stream.fraction() < probability
        self._story.append(f"A chance of {probability:g} {'comes off' if happens else 'fails'}.")
        return happens

    def shuffle(self, cards: Any) -> None:
        """Shuffles an array or a list in place."""
        self._shuffle(cards, range(len(cards)))

    def character(self, seat: int) -> int:
        """Who sits there, as a place in the game's list of characters."""
        if not self._dealt:
            raise BalanceError("this game has no characters. List them with Game(..., characters=[...])")
        return self._dealt[self._seat(seat)]

    def choose(self, decision: Decision, seat: int, view: Any, allowed: Any = None) -> int:
        """Asks the strategy in `seat`. `allowed` holds True or False for each option."""
        if not isinstance(decision, Decision):
            raise BalanceError(
                "table.choose takes a decision from game.decision(...) first, then the seat and the view"
            )
        if allowed is not None:
            _check_allowed(allowed, len(decision.options))
        options = [option for option in range(len(decision.options)) if allowed is None or allowed[option]]
        if not options:
            raise BalanceError(f"no option of `{decision.name}` is allowed. Ask only when there is a choice")
        character = self._names[self.character(seat)] if self._dealt else None
        strategy, seen = self._strategy(decision.name, self._seat(seat), character), _as_declared(view, decision)
        try:
            weights = [strategy.ask(seen, option) for option in options]
        except Exception:
            weights = [None]
        if any(map(weight_problem, weights)):
            raise StrategyError(str(strategy.blame(seen, options)))
        if self._explaining and (stop := next(filter(None, (strategy.stop(seen, each) for each in options)), None)):
            raise StrategyError(stop)
        self._count_draw()
        chosen = options[_pick([float(weight) for weight in weights], self._stream.word())]
        known = ", ".join(f"{name} {np.asarray(value).tolist()}" for name, value in seen._asdict().items())
        self._story.append(f"{self._who(seat)} sees {known}; {decision.name}: {decision.options[chosen]}.")
        return chosen

    def count(self, measure: str, amount: float = 1) -> None:
        """Adds to this game's total for one of its measures."""
        if measure not in self._totals:
            raise BalanceError(
                f'unknown measure "{measure}". {suggestion(measure, self._totals)} List it in Game(measures=)'
            )
        self._totals[measure] += amount
        if math.isnan(self._totals[measure]):
            raise BalanceError(f"the amount added to {measure} is NaN. {_NAN_CAUSES}")
        # Only a game's last total is held to the limit.
        if self._explaining and abs(self._totals[measure]) > LARGEST_MEASURE:
            raise BalanceError(f"{measure} reached {self._totals[measure]}, and must stay within ±{LARGEST_MEASURE:,}")

    def say(self, text: str, *values: object) -> None:
        """Adds a line to replays, with `values` in its {} places. It costs nothing in a sweep."""
        self._story.append(text.format(*values))

    def highest(self, scores: Any) -> int:
        """The result in which the highest score wins, and a tie is shared."""
        if len(scores) != self.players:
            raise BalanceError(f"table.highest got {len(scores)} scores for {self.players} players")
        if any(score != score for score in scores):
            raise BalanceError(f"a score is NaN, so none is the highest. {_NAN_CAUSES}")
        return WINNERS | sum(1 << seat for seat in range(self.players) if scores[seat] == max(scores))

    def unfinished(self) -> int:
        """The result of a game that is stopped with no winner."""
        return WINNERS

    def _who(self, seat: int) -> str:
        return f"Seat {seat + 1}" + (f" ({self._names[self._dealt[seat]]})" if self._dealt else "")

    def _seat(self, seat: int) -> int:
        if not isinstance(seat, numbers.Integral) or not 0 <= seat < self.players:
            raise BalanceError(
                f"there is no seat {seat}. With {self.players} players, seats are 0 to {self.players - 1}"
            )
        return int(seat)

    def _count_draw(self) -> None:
        if self._stream.counter > MOST_DRAWS:
            raise BalanceError(
                f"the game has not ended after {MOST_DRAWS:,} rolls and decisions. Make sure that it can"
            )

    def _below(self, limit: int) -> int:
        if not isinstance(limit, numbers.Integral) or not 1 <= limit <= MOST_SIDES:
            raise BalanceError(f"cannot draw from {limit} numbers. Give a whole number from 1 to {MOST_SIDES:,}")
        self._count_draw()
        return self._stream.below(int(limit))

    def _shuffle(self, cards: Any, places: Sequence[int]) -> None:
        if getattr(cards, "ndim", 1) != 1:
            raise BalanceError("table.shuffle takes a flat array or list")
        for last in range(1, len(places)):
            here, there = places[last], places[self._below(last + 1)]
            cards[here], cards[there] = cards[there], cards[here]

    def _deal(self, deal: Deal) -> list[int]:
        lineup = list(deal.lineup)
        self._shuffle(lineup, deal.open_places)
        if deal.reseat:
            self._shuffle(lineup, range(self.players))
        return lineup[: self.players]


def _pick(weights: Sequence[float], word: int) -> int:
    """In proportion to the weights, or evenly if all are 0."""
    weights = weights if any(weights) else [1.0] * len(weights)
    edges = np.cumsum(weights)
    return int((word >= np.floor(edges[:-1] / edges[-1] * WORD_VALUES)).sum())


def _check_allowed(allowed: Any, options: int) -> None:
    fix = "It holds True or False for each option, not option numbers or counts: write [True, False, ...] or counts > 0"
    if len(allowed) != options:
        raise BalanceError(f"`allowed` has {len(allowed)} entries for {options} options. {fix}")
    for entry in allowed:
        if entry not in (0, 1):
            raise BalanceError(f"`allowed` holds {entry}. {fix}")


def is_whole(value: Any) -> bool:
    """2.0 counts, since compiled code cannot tell it from 2 in a variable that may hold either."""
    if isinstance(value, float | np.floating):
        return float(value).is_integer() and abs(float(value)) < 2**63
    return isinstance(value, numbers.Integral | np.bool_) and -(2**63) <= int(value) < 2**63


# For each kind of field: its conversion, the values which that leaves as they are, and what to do about others.
_CONVERSIONS: Mapping[str, tuple[Callable[[Any], Any], Callable[[Any], bool], str]] = {
    "int": (int, is_whole, "Declare it as float, or round it"),
    "float": (float, lambda value: isinstance(value, numbers.Real | np.bool_) and value == value, _NAN_CAUSES),
    "bool": (bool, lambda value: is_whole(value) and value in (0, 1), "Declare it as int, or compare it: count > 0"),
}


def _as_declared(view: Any, decision: Decision) -> Any:
    declared: Any = decision.view
    if getattr(view, "_fields", None) != declared._fields:
        raise BalanceError(f"the decision `{decision.name}` needs a {declared.__name__}(...) as its view")
    values = []
    for name, kind, value in zip(declared._fields, field_kinds(declared), view, strict=True):
        if kind in _CONVERSIONS and _CONVERSIONS[kind][1](value):
            values.append(_CONVERSIONS[kind][0](value))
        elif kind not in _CONVERSIONS and isinstance(value, np.ndarray) and (value.dtype, value.ndim) == (np.int64, 1):
            values.append(np.broadcast_to(value, value.shape))  # Read-only.
        else:
            wanted = kind if kind in _CONVERSIONS else "a flat array of np.int64"
            fix = f". {_CONVERSIONS[kind][2]}" if kind in _CONVERSIONS and isinstance(value, numbers.Real) else ""
            got = value.item() if isinstance(value, np.generic) else value
            raise BalanceError(f"{declared.__name__}.{name} is declared as {wanted}, and got {got!r}{fix}")
    return declared(*values)
