"""The methods of `plain_table.py`, compiled. A failed check just raises: plain play then explains it."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from numba import types
from numba.extending import models, overload_attribute, overload_method, register_model, typeof_impl

from tabletop_balance.simulate.games.custom.plain_table import MOST_DRAWS, MOST_SIDES, SUREST, WINNERS
from tabletop_balance.simulate.games.custom.state import IN_PLAY, TABLE
from tabletop_balance.simulate.native import rng
from tabletop_balance.simulate.native.guards import require
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import (
    address_of,
    address_of_copy,
    call_native,
    known_by_type,
    record_at,
    record_behind,
)
from tabletop_balance.simulate.native.views import as_declared, declared_type, fits_declared
from tabletop_balance.simulate.plugins.strategy import Decision

_state = record_behind(IN_PLAY)
_table_at = record_at(TABLE)


class TableType(types.Type):  # type: ignore[misc]
    """Points at the game's memory. It knows the measures' names, and each decision's picker if all seats share one."""

    _numbers = itertools.count()

    def __init__(self, pickers: Mapping[str, Any], measures: tuple[str, ...]) -> None:
        self.pickers, self.measures = pickers, measures
        super().__init__(f"Table{next(self._numbers)}")  # Numba takes types of one name to be the same.


class _DecisionType(types.Type):  # type: ignore[misc]
    def __init__(self, decision: Decision) -> None:
        self.decision, self.view = decision, declared_type(decision.view)
        super().__init__(f"Decision({decision.name}, {len(decision.options)}, {self.view})")


for _kind in (TableType, _DecisionType):
    register_model(_kind)(models.OpaqueModel)
typeof_impl.register(Decision)(lambda decision, _context: _DecisionType(decision))
known_by_type(_DecisionType)


def _method(name: str) -> Callable[[Callable[..., Any]], Any]:
    options = {"jit_options": {"forceinline": True}, "strict": False, "prefer_literal": name == "count"}
    return lambda typer: overload_method(TableType, name, **options)(typer)


@inline
def _below(state: Any, limit: int) -> int:
    require((limit >= 1) & (limit <= MOST_SIDES) & (state.stream[3] <= MOST_DRAWS))
    return rng.below(state, limit)


overload_attribute(TableType, "players", jit_options={"forceinline": True})(
    lambda table: lambda table: _state(table).players
)


@_method("roll")
def _roll(table: Any, sides: Any = 6) -> Any:
    return lambda table, sides=6: _below(_state(table), sides) + 1


@_method("below")
def _number_below(table: Any, limit: Any) -> Any:
    return lambda table, limit: _below(_state(table), limit)


@_method("chance")
def _chance(table: Any, probability: Any) -> Any:
    def chance(table: Any, probability: float) -> bool:
        require((probability >= 0) & (probability <= SUREST) & (_state(table).stream[3] <= MOST_DRAWS))
        return rng.fraction(_state(table)) < probability

    return chance


@_method("shuffle")
def _shuffle(table: Any, cards: Any) -> Any:
    def shuffle(table: Any, cards: Any) -> None:
        for last in range(1, len(cards)):
            other = _below(_state(table), last + 1)
            cards[last], cards[other] = cards[other], cards[last]

    return shuffle if getattr(cards, "ndim", 1) == 1 else None


@_method("character")
def _character(table: Any, seat: Any) -> Any:
    def character(table: Any, seat: int) -> Any:
        state = _table_at(_state(table).table)
        require((seat >= 0) & (seat < state.players) & (state.characters > 0))
        return state.dealt[seat]

    return character


@_method("choose")
def _choose(table: Any, decision: Any, seat: Any, view: Any, allowed: Any = None) -> Any:
    name, options = decision.decision.name, len(decision.decision.options)
    number, shared = list(table.pickers).index(name), table.pickers[name]

    @inline
    def by_address(state: Any, view: Any, parameters: int, strategy: int) -> Any:
        return call_native(strategy, address_of(state), address_of_copy(view), parameters)

    pick = inline(lambda state, view, parameters, _: shared(state, view, parameters)) if shared else by_address

    def choose(table: Any, decision: Any, seat: int, view: Any, allowed: Any = None) -> Any:
        state, mask = _state(table), (1 << options) - 1
        if allowed is not None:
            require(len(allowed) == options)
            mask = 0
            for option in range(options):
                require((allowed[option] == 0) | (allowed[option] == 1))
                mask |= (1 if allowed[option] else 0) << option
        require((seat >= 0) & (seat < state.players) & (mask != 0) & (state.stream[3] <= MOST_DRAWS))
        require(fits_declared(decision, view))
        state.allowed = mask
        addresses = _table_at(state.table).strategy
        strategy, parameters = addresses[number, seat, 0], addresses[number, seat, 1]
        chosen = pick(state, as_declared(decision, view), parameters, strategy)
        require(chosen >= 0)
        return chosen

    return choose


@_method("count")
def _count(table: Any, measure: Any, amount: Any = 1) -> Any:
    if getattr(measure, "literal_value", None) not in table.measures:
        return None
    number = table.measures.index(measure.literal_value)

    def count(table: Any, measure: str, amount: float = 1) -> None:
        _state(table).totals[number] += amount

    return count


@_method("say")
def _say(table: Any, text: Any, *values: Any) -> Any:
    return lambda table, text, *values: None


@_method("highest")
def _highest(table: Any, scores: Any) -> Any:
    def highest(table: Any, scores: Any) -> int:
        require(len(scores) == _state(table).players)
        best, result = max(scores), WINNERS
        for seat in range(len(scores)):
            require(scores[seat] == scores[seat])  # Not NaN.
            result |= (scores[seat] == best) << seat
        return result

    return highest


@_method("unfinished")
def _unfinished(table: Any) -> Any:
    return lambda table: WINNERS
