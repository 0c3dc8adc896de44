"""The methods of this folder's `plain_table.py`, compiled from the same `piles.py` and `decisions.py`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import models, overload_method, register_model, typeof_impl

from tabletop_balance.simulate.compile.copier import Copier
from tabletop_balance.simulate.compile.kernels.cards import PileType, slot_of, view_maker
from tabletop_balance.simulate.compile.kernels.guards import require
from tabletop_balance.simulate.compile.kernels.jit import OVERLOAD, inline, step
from tabletop_balance.simulate.compile.kernels.memory import address_of, record_at, record_behind
from tabletop_balance.simulate.compile.kernels.views import fits_declared
from tabletop_balance.simulate.game.cards import decisions, piles
from tabletop_balance.simulate.game.cards.box import CARDS, PLAYERS, Pile
from tabletop_balance.simulate.game.cards.state import PILES
from tabletop_balance.simulate.game.compiled_table import TableType, asking, shuffle_array
from tabletop_balance.simulate.game.state import IN_PLAY
from tabletop_balance.simulate.spreadsheets.decks import MOST_CARDS

_in_play, _piles_at = record_behind(IN_PLAY), record_at(PILES)
_compiled = Copier(step).copy
_VIEW_AT, _WIDTHS_AT = (dict(PILES.fields or ())[name][1] for name in ("seen", "width"))
_look, _list_offer, _take, _seat_after = map(
    _compiled, (decisions.look, decisions.list_offer, decisions.take, decisions.seat_after)
)
_offer_cards, _offer_players, _offer_named = map(
    _compiled, (decisions.offer_cards, decisions.offer_players, decisions.offer_named)
)
_begin, _fill, _add, _shuffle, _draw, _deal, _move, _move_all = map(
    _compiled, (piles.begin, piles.fill, piles.add, piles.shuffle, piles.draw, piles.deal, piles.move, piles.move_all)
)
_peek, _reveal, _size, _copies, _total, _top = map(
    _compiled, (piles.peek, piles.reveal, piles.size, piles.copies, piles.total, piles.top)
)


class CardTableType(TableType):
    pass


register_model(CardTableType)(models.OpaqueModel)
typeof_impl.register(Pile)(lambda pile, _context: PileType(pile.seats))


def _method(typer: Callable[..., Any]) -> Any:
    return overload_method(CardTableType, typer.__name__, **OVERLOAD)(typer)


@inline
def _state(table: Any) -> Any:
    return _piles_at(_in_play(table).piles)


@inline
def begin(address: int, word: int) -> None:
    _begin(_piles_at(address), word)


@_method
def fill(table: Any, pile: Any, only: Any = None) -> Any:
    return lambda table, pile, only=None: _fill(_state(table), slot_of(pile), only)


@_method
def add(table: Any, card: Any, pile: Any, count: Any = 1) -> Any:
    return lambda table, card, pile, count=1: _add(_state(table), card + 0, slot_of(pile), count + 0)


@_method
def shuffle(table: Any, cards: Any) -> Any:
    if not isinstance(cards, PileType):
        return shuffle_array(table, cards)
    return lambda table, cards: _shuffle(_state(table), slot_of(cards))


@_method
def draw(table: Any, source: Any, target: Any, count: Any = 1) -> Any:
    def run(table: Any, source: Any, target: Any, count: int = 1) -> Any:
        return _draw(_state(table), table, slot_of(source), slot_of(target), count + 0)

    return run


@_method
def deal(table: Any, source: Any, target: Any, count: Any = 1) -> Any:
    def run(table: Any, source: Any, target: Any, count: int = 1) -> None:
        _deal(_state(table), table, slot_of(source), slot_of(target[0]), count + 0)

    return run


@_method
def move(table: Any, card: Any, source: Any, target: Any, under: Any = False) -> Any:
    def run(table: Any, card: int, source: Any, target: Any, under: bool = False) -> None:
        _move(_state(table), table, card + 0, slot_of(source), slot_of(target), bool(under))

    return run


@_method
def move_all(table: Any, source: Any, target: Any) -> Any:
    return lambda table, source, target: _move_all(_state(table), table, slot_of(source), slot_of(target))


@_method
def peek(table: Any, seat: Any, pile: Any, count: Any = MOST_CARDS) -> Any:
    return lambda table, seat, pile, count=MOST_CARDS: _peek(_state(table), table, seat + 0, slot_of(pile), count + 0)


@_method
def reveal(table: Any, pile: Any, count: Any = MOST_CARDS) -> Any:
    return lambda table, pile, count=MOST_CARDS: _reveal(_state(table), table, slot_of(pile), count + 0)


@_method
def size(table: Any, pile: Any) -> Any:
    return lambda table, pile: _size(_state(table), slot_of(pile))


@_method
def copies(table: Any, card: Any, pile: Any) -> Any:
    return lambda table, card, pile: _copies(_state(table), card + 0, slot_of(pile))


@_method
def total(table: Any, column: Any, pile: Any) -> Any:
    return lambda table, column, pile: _total(_state(table), column, slot_of(pile))


@_method
def top(table: Any, pile: Any, depth: Any = 0) -> Any:
    return lambda table, pile, depth=0: _top(_state(table), table, slot_of(pile), depth + 0)


@_method
def cards(table: Any, pile: Any) -> Any:
    def run(table: Any, pile: Any) -> Any:
        found = np.empty(_size(_state(table), slot_of(pile)), np.int64)
        for depth in range(len(found)):
            found[depth] = _top(_state(table), table, slot_of(pile), depth)
        return found

    return run


@_method
def choose(table: Any, decision: Any, seat: Any, view: Any = None, allowed: Any = None, budget: Any = None) -> Any:
    box, name, options = table.design.box, decision.decision.name, len(decision.decision.options)
    choice, number, ask = box.choices[name], list(box.choices).index(name), asking(table, decision)
    is_cards, is_players, own = choice.among == CARDS, choice.among == PLAYERS, choice.own
    sheet, slot, may_pass = choice.sheet, choice.slot, choice.may_pass
    has_price = is_cards and box.sheets[sheet].price is not None
    make_view = view_maker(decision.view, [(field.by_player, field.sheet) for field in box.view_fields()])
    if (own is None) != (view is None or isinstance(view, types.Omitted | types.NoneType)):
        return None

    def run(table: Any, decision: Any, seat: int, view: Any = None, allowed: Any = None, budget: Any = None) -> Any:
        state = _state(table)
        require(has_price or budget is None)
        if is_cards:
            _offer_cards(state, seat, sheet + 0, slot + 0, bool(may_pass), allowed, budget)
        elif is_players:
            _offer_players(state, seat, options + 0, allowed)
        else:
            _offer_named(state, seat, options + 0, allowed)
        _list_offer(state, number + 0, seat)
        offered = address_of(state.offer) if is_cards else 0
        for place in range(0 if is_cards else state.offer.count):
            offered |= 1 << state.offer.options[place]
        if view is not None:
            require(fits_declared(own, view))
        _look(state, seat)
        address = address_of(state)
        seen = make_view(view, address + _VIEW_AT, address + _WIDTHS_AT, state.players - 1)
        chosen = ask(table, seat, seen, offered)
        _take(state, number + 0, seat, chosen)
        return _seat_after(state, seat, chosen) if is_players else chosen

    return run
