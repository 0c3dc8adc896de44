"""How compiled code holds a sheet of cards, a pile, and a view of the piles. Each of the first two is one word."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_cast, lower_constant, lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, overload, register_model

from tabletop_balance.simulate.compile.kernels.guards import require
from tabletop_balance.simulate.compile.kernels.jit import OVERLOAD, inline, intrinsic
from tabletop_balance.simulate.compile.kernels.memory import INT64, array_at, make_array
from tabletop_balance.simulate.spreadsheets.card_columns import NAME
from tabletop_balance.simulate.spreadsheets.card_values import (
    ALL,
    DTYPES,
    FIRST_ARRAY,
    FIRST_NAME,
    NAME_SLOTS,
    name_key,
)

_words_at = array_at(np.int64)


class CardsType(types.Type):  # type: ignore[misc]
    """The address of a `Cards`. Only its columns are compiled in, so a sheet's values and rows are free to change."""

    def __init__(self, layout: tuple[tuple[str, str], ...]) -> None:
        self.arrays = {name: (place, kind) for place, (name, kind) in enumerate(layout)}
        # Names are only ever told in plain play, so any array will do for them.
        self.arrays[NAME] = self.arrays[ALL]
        super().__init__(f"Cards({', '.join(f'{name} {kind}' for name, kind in layout)})")
        self.piece_key = self.name


class PileType(types.Type):  # type: ignore[misc]
    """A slot, or the first of as many as `seats`."""

    def __init__(self, seats: int) -> None:
        self.seats = seats
        super().__init__(f"Piles({seats})" if seats else "Pile")
        self.piece_key = self.name


class _WordModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, INT64)


for _kind in (CardsType, PileType):
    register_model(_kind)(_WordModel)
lower_cast(types.Integer, CardsType)(lambda _context, _builder, _from, _to, word: word)
lower_constant(PileType)(lambda _context, _builder, _kind, pile: INT64(pile.slot))


def _same_word(_context: Any, _builder: Any, _signature: Any, arguments: Any) -> Any:
    return arguments[0]


@intrinsic
def _word(_typing: Any, value: Any) -> Any:
    return types.int64(value), _same_word


@intrinsic
def _pile_in(_typing: Any, _slot: Any) -> Any:
    return PileType(0)(types.int64), _same_word


@intrinsic
def slot_of(_typing: Any, pile: Any) -> Any:
    return (types.int64(pile), _same_word) if pile == PileType(0) else None


def _array_type(kind: str) -> Any:
    return types.Array(numba.from_dtype(np.dtype(DTYPES[kind])), 1, "C", readonly=True)


@infer_getattr
class _Columns(AttributeTemplate):  # type: ignore[misc]
    key = CardsType

    def generic_resolve(self, cards: CardsType, name: str) -> Any:
        return _array_type(cards.arrays[name][1]) if name in cards.arrays else None


@lower_getattr_generic(CardsType)  # type: ignore[untyped-decorator]
def _column(context: Any, builder: Any, cards: CardsType, address: Any, name: str) -> Any:
    (place, kind), skipped = cards.arrays[name], INT64(int(name == ALL))
    width = builder.load(builder.inttoptr(address, INT64.as_pointer()))
    width.set_metadata("invariant.load", builder.module.add_metadata([]))
    word = builder.add(builder.add(builder.mul(width, INT64(place)), INT64(FIRST_ARRAY)), skipped)
    start = builder.add(address, builder.mul(word, INT64(8)))
    return make_array(context, builder, _array_type(kind), start, builder.sub(width, skipped))


@inline
def _card_with(address: int, key: int) -> Any:
    words, slot = _words_at(address), key
    while words[FIRST_NAME + 2 * (slot & NAME_SLOTS - 1)] != key:
        require(words[FIRST_NAME + 2 * (slot & NAME_SLOTS - 1)] != 0)
        slot += 1
    return words[FIRST_NAME + 2 * (slot & NAME_SLOTS - 1) + 1]


@overload(operator.getitem, prefer_literal=True, **OVERLOAD)  # type: ignore[untyped-decorator]
def _item(holder: Any, index: Any) -> Any:
    if isinstance(holder, CardsType) and isinstance(index, types.StringLiteral):
        key = name_key(index.literal_value)
        return lambda holder, index: _card_with(_word(holder), key + 0)
    if not (isinstance(holder, PileType) and holder.seats and isinstance(index, types.Integer)):
        return None
    seats = holder.seats

    def seats_own(holder: Any, index: int) -> Any:
        require((index >= 0) & (index < seats))
        return _pile_in(_word(holder) + index)

    return seats_own


@overload(len, **OVERLOAD)  # type: ignore[untyped-decorator]
def _length(cards: Any) -> Any:
    return (lambda cards: _words_at(_word(cards))[0] - 1) if isinstance(cards, CardsType) else None


def view_maker(declared: Any, fields: Sequence[tuple[bool, int | None]]) -> Callable[..., Any]:
    """A compiled `make(own, numbers, widths, others)`: the tuple `own`, if any, and then fields cut from `numbers`.

    A field says whether it has an entry for each of the `others`, and which of the `widths` it has, if any. Both
    `numbers` and `widths` are addresses.
    """

    def typer(_typing: Any, own: Any, _numbers: Any, _widths: Any, _others: Any) -> Any:
        kinds = list(own) if isinstance(own, types.BaseTuple) else []

        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            given = zip(cgutils.unpack_tuple(builder, arguments[0], len(kinds)), kinds, declared, strict=False)
            values = [context.cast(builder, *field) for field in given]
            at, widths = (builder.inttoptr(each, INT64.as_pointer()) for each in arguments[1:3])
            for (by_player, sheet), kind in zip(fields, list(declared)[len(kinds) :], strict=True):
                shape = [arguments[3]] * by_player
                shape += [] if sheet is None else [builder.load(builder.gep(widths, [INT64(sheet)]))]
                values.append(_numbers_at(context, builder, kind, at, shape))
                at = builder.gep(at, [builder.mul(*[*shape, INT64(1), INT64(1)][:2])])
            view = context.make_tuple(builder, declared, values)
            context.nrt.incref(builder, declared, view)
            return view

        return declared(own, types.int64, types.int64, types.int64), generate

    return intrinsic(typer)


def _numbers_at(context: Any, builder: Any, kind: Any, pointer: Any, shape: Sequence[Any]) -> Any:
    if not shape:
        return builder.load(pointer)
    array, size = context.make_array(kind)(context, builder), INT64(8)
    strides = [*(builder.mul(length, size) for length in shape[1:]), size]
    context.populate_array(array, data=pointer, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()
