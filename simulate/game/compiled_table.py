"""The methods of `plain_table.py`, compiled. A failed check just raises: plain play then explains it."""

import itertools
from collections.abc import Callable, Mapping
from typing import Any

from numba import types
from numba.extending import models, overload_attribute, overload_method, register_model, typeof_impl

from tabletop_balance.simulate.compile.kernels import rng
from tabletop_balance.simulate.compile.kernels.guards import require
from tabletop_balance.simulate.compile.kernels.jit import OVERLOAD, inline
from tabletop_balance.simulate.compile.kernels.memory import (
    address_of,
    address_of_copy,
    call_native,
    known_by_type,
    record_at,
    record_behind,
)
from tabletop_balance.simulate.compile.kernels.views import as_declared, declared_type, fits_declared
from tabletop_balance.simulate.game.compiled_luck import count_decision, draws
from tabletop_balance.simulate.game.design import BY_CHARACTER, BY_ITEM, BY_SEAT, Design
from tabletop_balance.simulate.game.limits import (
    LARGEST_SCORE,
    MOST_DRAWS,
    MOST_SIDES,
    MOST_TAGS,
    SUREST,
    TOGETHER,
    WINNERS,
)
from tabletop_balance.simulate.game.log import TAG_FACTOR, TAG_MASK, tag_key
from tabletop_balance.simulate.game.state import IN_PLAY, STATE
from tabletop_balance.simulate.strategy import Decision

_in_play = record_behind(IN_PLAY)
_state_at = record_at(STATE)


class TableType(types.Type):  # type: ignore[misc]
    """Points at the game's memory. It knows the design, and each decision's picker if all seats share one."""

    _numbers = itertools.count()
    piece_key = "table"  # A method's code encloses what it needs of the design.

    def __init__(self, design: Design, pickers: Mapping[str, Any]) -> None:
        self.design, self.pickers = design, pickers
        self.askers: dict[Any, Any] = {}  # By decision, so that each is compiled once.
        super().__init__(f"Table{next(self._numbers)}")  # Numba takes types of one name to be the same.


class _DecisionType(types.Type):  # type: ignore[misc]
    def __init__(self, decision: Decision) -> None:
        self.decision, self.view = decision, declared_type(decision.view)
        super().__init__(f"Decision({decision.name}, {len(decision.options)}, {self.view}, {self.view.fields})")
        self.piece_key = self.name


for _kind in (TableType, _DecisionType):
    register_model(_kind)(models.OpaqueModel)
typeof_impl.register(Decision)(lambda decision, _context: _DecisionType(decision))
known_by_type(_DecisionType)


def _method(name: str) -> Callable[[Callable[..., Any]], Any]:
    return lambda typer: overload_method(TableType, name, prefer_literal=name in ("count", "tag"), **OVERLOAD)(typer)


@inline
def _state(table: Any) -> Any:
    return _state_at(_in_play(table).state)


@inline
def _check_seat(table: Any, seat: int) -> None:
    require((seat >= 0) & (seat < _in_play(table).players))


@inline
def _below(in_play: Any, limit: int) -> int:
    require((limit >= 1) & (limit <= MOST_SIDES) & (in_play.stream[3] <= MOST_DRAWS))
    return rng.below(in_play, limit)


overload_attribute(TableType, "players", **OVERLOAD)(lambda table: lambda table: _in_play(table).players)


@_method("roll")
def _roll(table: Any, sides: Any = 6) -> Any:
    return lambda table, sides=6: _below(_in_play(table), sides) + 1


@_method("below")
def _number_below(table: Any, limit: Any) -> Any:
    return lambda table, limit: _below(_in_play(table), limit)


@_method("chance")
def _chance(table: Any, probability: Any) -> Any:
    def chance(table: Any, probability: float) -> bool:
        require((probability >= 0) & (probability <= SUREST) & (_in_play(table).stream[3] <= MOST_DRAWS))
        return rng.fraction(_in_play(table)) < probability

    return chance


@_method("shuffle")
def shuffle_array(table: Any, cards: Any) -> Any:
    def shuffle(table: Any, cards: Any) -> None:
        for last in range(1, len(cards)):
            other = _below(_in_play(table), last + 1)
            cards[last], cards[other] = cards[other], cards[last]

    return shuffle if getattr(cards, "ndim", 1) == 1 else None


@_method("character")
def _character(table: Any, seat: Any) -> Any:
    def character(table: Any, seat: int) -> Any:
        state = _state(table)
        require((seat >= 0) & (seat < state.players) & (state.characters > 0))
        return state.dealt[seat]

    return character


def asking(table: Any, decision: Any) -> Callable[[Any, int, Any, int], Any]:
    """A compiled `ask(table, seat, view, allowed)`, for a checked seat, a view as declared and a mask of options."""
    if decision not in table.askers:
        table.askers[decision] = _asker(table, decision.decision.name)
    ask: Callable[[Any, int, Any, int], Any] = table.askers[decision]
    return ask


def _asker(table: Any, name: str) -> Callable[[Any, int, Any, int], Any]:
    number, shared = list(table.pickers).index(name), table.pickers[name]

    @inline
    def by_address(in_play: Any, view: Any, parameters: int, strategy: int) -> Any:
        return call_native(strategy, address_of(in_play), address_of_copy(view), parameters)

    pick = inline(lambda in_play, view, parameters, _: shared(in_play, view, parameters)) if shared else by_address

    @inline
    def ask(table: Any, seat: int, view: Any, allowed: int) -> Any:
        in_play = _in_play(table)
        require((allowed != 0) & (draws(in_play) <= MOST_DRAWS))
        in_play.allowed, in_play.seat = allowed, seat
        addresses = _state(table).strategy
        chosen = pick(in_play, view, addresses[number, seat, 1], addresses[number, seat, 0])
        count_decision(in_play)
        require(chosen >= 0)
        return chosen

    return ask


@_method("choose")
def _choose(table: Any, decision: Any, seat: Any, view: Any, allowed: Any = None) -> Any:
    options, ask = len(decision.decision.options), asking(table, decision)

    def choose(table: Any, decision: Any, seat: int, view: Any, allowed: Any = None) -> Any:
        mask = (1 << options) - 1
        if allowed is not None:
            require(len(allowed) == options)
            mask = 0
            for option in range(options):
                require((allowed[option] == 0) | (allowed[option] == 1))
                mask |= (1 if allowed[option] else 0) << option
        _check_seat(table, seat)
        require(fits_declared(decision, view))
        return ask(table, seat, as_declared(decision, view), mask)

    return choose


@_method("count")
def _count(table: Any, measure: Any, amount: Any = 1, seat: Any = None, item: Any = None) -> Any:
    if getattr(measure, "literal_value", None) not in table.design.measures:
        return None
    number, split = (
        list(table.design.measures).index(measure.literal_value),
        table.design.splits.get(measure.literal_value),
    )
    by, first, parts = (split.by, split.first, len(split.names)) if split else (None, 0, 0)
    is_complete = (_is_given(seat), _is_given(item)) == (by in (BY_SEAT, BY_CHARACTER), by == BY_ITEM)
    by_character = by == BY_CHARACTER

    def whole(table: Any, measure: str, amount: float = 1, seat: Any = None, item: Any = None) -> None:
        require(is_complete)
        _in_play(table).totals[number] += amount

    def for_seat(table: Any, measure: str, amount: float = 1, seat: Any = None, item: Any = None) -> None:
        _check_seat(table, seat)
        _in_play(table).totals[number] += amount
        _add_to_part(_state(table), first + (_state(table).dealt[seat] if by_character else seat), amount)

    def for_item(table: Any, measure: str, amount: float = 1, seat: Any = None, item: Any = None) -> None:
        require((item >= 0) & (item < parts))
        _in_play(table).totals[number] += amount
        _add_to_part(_state(table), first + item, amount)

    return whole if not (split and is_complete) else for_item if by == BY_ITEM else for_seat


def _is_given(argument: Any) -> bool:
    return argument is not None and not isinstance(argument, types.Omitted | types.NoneType)


@inline
def _add_to_part(state: Any, part: int, amount: float) -> None:
    state.parts[part] += amount
    if not state.is_touched[part]:
        state.is_touched[part], state.touched[state.touched_count] = 1, part
        state.touched_count += 1


@_method("say")
def _say(table: Any, text: Any, *values: Any) -> Any:
    return lambda table, text, *values: None


@_method("tag")
def _tag(table: Any, seat: Any, fact: Any) -> Any:
    if isinstance(fact, types.StringLiteral) and fact.literal_value:
        key = tag_key(fact.literal_value)
        return lambda table, seat, fact: _mark(table, seat, key)

    def tag(table: Any, seat: int, fact: str) -> None:
        require(len(fact) > 0)
        key = 1
        for letter in fact:
            key = (key * TAG_FACTOR + ord(letter)) & TAG_MASK
        _mark(table, seat, key)

    return tag if isinstance(fact, types.UnicodeType | types.StringLiteral) else None


@inline
def _mark(table: Any, seat: int, key: int) -> None:
    _check_seat(table, seat)
    state, tag = _state(table), 0
    while tag < state.tag_count and state.tag_keys[tag] != key:
        tag += 1
    if tag == state.tag_count:
        require(tag < MOST_TAGS)
        state.tag_keys[tag], state.tag_games[tag], state.tag_count = key, state.number, tag + 1
        state.tagged[tag] = 0  # A branch that was undone may have had another tag here.
    state.tagged[tag] |= 1 << seat


@_method("join")
def _join(table: Any, seat: Any, team: Any) -> Any:
    teams = len(table.design.ending.teams)

    def join(table: Any, seat: int, team: int) -> None:
        _check_seat(table, seat)
        require((team >= 0) & (team < teams))
        _state(table).team[seat] = team
        _state(table).joined |= 1 << seat

    return join if isinstance(team, types.Integer | types.Boolean) else None


@_method("score")
def _score(table: Any, seat: Any, points: Any) -> Any:

    def score(table: Any, seat: int, points: float) -> None:
        _check_seat(table, seat)
        require(abs(float(points)) <= LARGEST_SCORE)
        _state(table).scores[seat] = points
        _state(table).scored |= 1 << seat

    return score


@_method("highest")
def _highest(table: Any, scores: Any) -> Any:
    are_rivals = not (table.design.ending.band or table.design.ending.teams)
    are_numbers = isinstance(getattr(scores, "dtype", None), types.Integer | types.Float)
    keep = _keep_ranked if are_numbers and getattr(scores, "ndim", 1) == 1 else _forget_ranked

    def highest(table: Any, scores: Any) -> int:
        require(are_rivals & (len(scores) == _in_play(table).players))
        best, result = max(scores), WINNERS
        for seat in range(len(scores)):
            require(scores[seat] == scores[seat])  # Not NaN.
            result |= (scores[seat] == best) << seat
            keep(_state(table), seat, scores[seat])
        return result

    return highest


@inline
def _keep_ranked(state: Any, seat: int, score: float) -> None:
    state.is_ranked, state.ranked[seat] = 1, score


@inline
def _forget_ranked(state: Any, _seat: int, _score: object) -> None:
    state.is_ranked = 0


def _together(result: int) -> Callable[[Any], Any]:
    def typer(table: Any) -> Any:
        is_cooperative = bool(table.design.ending.band)

        def end(table: Any) -> int:
            require(is_cooperative)
            return result

        return end

    return typer


_method("all_win")(_together(TOGETHER + 1))
_method("all_lose")(_together(TOGETHER))


@_method("team_wins")
def _team_wins(table: Any, team: Any) -> Any:
    teams = len(table.design.ending.teams)

    def team_wins(table: Any, team: int) -> int:
        require((team >= 0) & (team < teams) & (_state(table).joined == (1 << _in_play(table).players) - 1))
        return TOGETHER + team

    return team_wins if isinstance(team, types.Integer | types.Boolean) else None


@_method("unfinished")
def _unfinished(table: Any) -> Any:
    return lambda table: WINNERS
