"""Tuples, lists and constant containers: their lengths, their items, and loops over anything."""

import operator
from abc import ABC
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass
from typing import Any

from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.compile.runaway import ENDLESS_FOR, MOST_STEPS
from tabletop_balance.simulate.compile.set_order import sort_key
from tabletop_balance.simulate.compile.translator.arrays import Arrays, Slice, whole_value
from tabletop_balance.simulate.compile.translator.facts import Raised
from tabletop_balance.simulate.compile.translator.flow import Flow
from tabletop_balance.simulate.compile.translator.library.containers import Buffer, List, Range
from tabletop_balance.simulate.compile.translator.library.natives import is_library
from tabletop_balance.simulate.compile.translator.types import (
    INT,
    NEVER,
    TEXT,
    Array,
    Number,
    Object,
    OneOf,
    Tuple,
    Type,
    choices_of,
    join_all,
)
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    RaisesError,
    UnsupportedError,
    Value,
    content_of,
    shape_of,
    tuple_of,
)

ITEM = "item"  # The one field of a buffer.
Consumer = Callable[[Value], None]
CHANGES_CONSTANT = "this changes something that was made outside the rules.", "Make it, or a copy of it, inside them."
NAME_AS_KEY = (
    "in a dict or a set, an option or a character goes by its name. To find it by number, put int(...) round it."
)
MOST_UNROLLED = 512
_MOST_DENSE_KEYS, _MOST_SELECTS = 4096, 16


@dataclass(eq=False)
class Stream:
    """A generator. Its code is written where it is looped over, so that can be done only once."""

    run: Callable[[Consumer], None]  # Takes the loop's body.
    depth: int  # Of the loops within which it was made.
    longest: Callable[[], Value] | None = None  # A guess at how many items it gives.
    fixed: Callable[[int], Sequence[Value] | None] = lambda _most: None
    is_unrolled: bool = False


def in_order(constant: Any) -> tuple[Any, ...]:
    """A constant's items. Plain play too loops over a set in sorted order."""
    if not isinstance(constant, Sized):
        raise TypeError(f"{type(constant).__name__!r} object cannot be looped over")
    if isinstance(constant, set | frozenset):
        return tuple(sorted(constant, key=sort_key))
    return tuple(constant)  # type: ignore[arg-type]


def _count(constant: Any) -> int:
    return len(in_order(constant))


def _misses_by_number(container: Any, key: Any) -> bool:
    return (
        isinstance(key, Named)
        and isinstance(container, Mapping | set | frozenset)
        and key not in container
        and int(key) in container
    )


def _look_up(container: Any, key: Any) -> Any:
    """A defaultdict would add the key."""
    if getattr(container, "default_factory", None) and key not in container:
        raise KeyError(key)
    return container[key]


class Sequences(Arrays, ABC):
    def field(self, owner: Value, name: str) -> Value:
        layout = owner.type.layout.root
        address = self.offset(self._fields_of(owner), layout.offset(name))
        return self.load(layout.fields.get(name, NEVER), address, (layout, name))

    def set_field(self, owner: Value, name: str, value: Value) -> None:
        kind, layout = owner.type.layout.widen(name, self.storable(value)), owner.type.layout.root
        address = self.offset(self._fields_of(owner), layout.offset(name))
        self.store(value, kind, address, (layout, name), owner.word)

    def _fields_of(self, owner: Value) -> str:
        layout = owner.type.layout.root
        is_fixed = any(each.root is layout for each in self.facts.fixed)
        return (self.below_heap(layout, layout.offset()) if is_fixed else None) or owner.word

    def storable(self, value: Value) -> Type:
        if not value.type.is_storable:
            raise UnsupportedError(
                "compiled code cannot keep a generator, a method or an inner function in a list or an object.",
                "Put list(...) round a generator, and move a function to the top of the file.",
            )
        kind: Type = value.type
        return kind

    def slot(self, buffer: Value, place: str) -> str:
        size = buffer.type.layout.offset()
        return self.offset(buffer.word, self.times(place, str(size)) if size else 0)

    def _in_buffer(self, buffer: Value, place: str) -> Value:
        layout = buffer.type.layout.root
        return self.load(layout.fields.get(ITEM, NEVER), self.slot(buffer, place), (layout, ITEM))

    def _put_in_buffer(self, buffer: Value, place: str, value: Value) -> None:
        kind = buffer.type.layout.widen(ITEM, self.storable(value))
        self.store(value, kind, self.slot(buffer, place), (buffer.type.layout.root, ITEM))

    def is_indexable(self, value: Value) -> bool:
        """Whether `length` and `at` work on it."""
        return all(
            isinstance(each, Tuple | Array | OneOf) or is_list(each) for each in choices_of(value.type)
        ) and not any(
            isinstance(each, Tuple) and each.cls is not Range and overrides(each.cls, "__iter__")
            for each in choices_of(value.type)
        )

    def length(self, value: Value) -> Value:
        def of(each: Value) -> Value:
            if isinstance(each.type, Array):
                return whole_value(shape_of(each)[0])
            if isinstance(each.type, OneOf):
                return self.folded(len, each)
            if is_list(each.type):
                return self.field(each, "size")
            if (found := self.special(each, "__len__")) is not None:
                return found
            if isinstance(each.type, Tuple):
                return self.constant(len(each.type.items))
            raise self.refusal(each, "has no len()")

        return self.split(of, value)

    def refusal(self, value: Value, problem: str) -> Exception:
        kind = value.type
        if kind is TEXT:
            return UnsupportedError(
                "compiled code cannot read a string that is put together in play.", "Use a tuple instead."
            )
        if isinstance(kind, Number | OneOf):
            what = "a number" if isinstance(kind, Number) else repr((self.candidates(value) or [])[0])[:60]
            return RaisesError(f"TypeError: {what} {problem}.")
        if isinstance(kind, Object) and not is_library(kind.cls):
            return RaisesError(f"TypeError: a {kind.cls.__name__} {problem}.")
        what = getattr(getattr(kind, "cls", None), "__name__", "array" if isinstance(kind, Array) else "value").lower()
        return UnsupportedError(f"in compiled code, this {what} {problem}.")

    def at(self, value: Value, place: str) -> Value:
        """The item that a loop would meet at a place that is in range."""

        def of(each: Value) -> Value:
            if isinstance(each.type, Array):
                return self.row(each, place)
            if isinstance(each.type, OneOf):
                return self._constant_at(each, place)
            if is_list(each.type):
                buffer = self.field(each, "items")
                return buffer if buffer.type is NEVER else self._in_buffer(buffer, place)
            if each.type.cls is Range:
                start, _, step = map(self.whole, self.parts(each))
                number = self.emit(f"add nsw i64 {start}, {self.times(place, step)}")
                if start.isdecimal() and step.isdecimal():
                    self.naturals.add(number)
                return whole_value(number)
            return self._tuple_at(each, place)

        return self.split(of, value)

    def _constant_at(self, value: Value, place: str) -> Value:
        rows = [() if isinstance(each, Raised) else each for each in self.answers(in_order, value) or ()]
        if not any(rows):
            return self.stop()
        if not place.startswith("%"):
            beyond = Raised(IndexError("index out of range"))
            return self.select([row[int(place)] if int(place) < len(row) else beyond for row in rows], self.rank(value))
        starts, items = [], list[Any]()
        for row in rows:
            starts.append(str(len(items)))
            items += row
        return self.select(items, self.emit(f"add nsw i64 {self.column(starts, INT, self.rank(value))}, {place}"))

    def _tuple_at(self, value: Value, place: str) -> Value:
        items = value.type.items
        if not items or not place.startswith("%"):
            return self.part(value, int(place)) if items and int(place) < len(items) else self.stop()
        if value.type.packed and len(set(items)) == 1:
            return self.input_at(items[0], self.offset(value.word, self.times(place, str(value.type.offsets[1]))))
        kind, parts = join_all(items), self.parts(value)
        if len(parts) > _MOST_SELECTS or not kind.is_storable:
            return self.switch(place, [lambda part=part: part for part in parts])
        words = self.convert(parts[0], kind)
        for number, part in enumerate(parts[1:], 1):
            is_this, own = self.emit(f"icmp eq i64 {place}, {number}"), self.convert(part, kind)
            words = tuple(self.pick(is_this, *each) for each in zip(kind.words, own, words, strict=True))
        return self.value(kind, words)

    def item(self, owner: Value, index: Value) -> Value:
        def of(each: Value) -> Value:
            kind, cut = each.type, content_of(index)
            if isinstance(kind, Array):
                return self.array_item(each, index)
            if isinstance(kind, Object) and kind.cls is Buffer:
                return self._in_buffer(each, self.whole(index))
            if isinstance(kind, OneOf) and not isinstance(cut, Slice):
                return self.split(lambda key: self._constant_item(each, key), index)
            if not is_list(kind) and getattr(kind, "cls", None) is not Range and not isinstance(kind, OneOf):
                if (found := self.special(each, "__getitem__", index)) is not None:
                    return found
                if not isinstance(kind, Tuple):
                    raise self.refusal(each, "has no [...]")
            return self._cut(each, cut) if isinstance(cut, Slice) else self._sequence_item(each, index)

        return NO_VALUE if index.type is NEVER else self.split(of, owner)

    def _sequence_item(self, sequence: Value, index: Value) -> Value:
        length, number = self.length(sequence), self.number(index)
        if length.is_known and number.is_known and number.type.kind == INT:
            if not -length.known <= number.known < length.known:
                raise RaisesError(f"IndexError: there is no entry {number.known} among {length.known}.")
            return self.at(sequence, str(number.known % length.known))
        return self.at(sequence, self.checked_index(number, self.whole(length)))

    def check_key(self, container: Value, key: Value) -> None:
        if isinstance(key.type, OneOf) and any(
            each is True for each in self.answers(_misses_by_number, container, key) or ()
        ):
            self.function.obstacles.append(self.here(NAME_AS_KEY, is_mistake=True))
            self.require(
                self.emit(f"xor i1 {self.folded(_misses_by_number, container, key).word}, true"),
                NAME_AS_KEY,
                is_mistake=True,
            )

    def _constant_item(self, container: Value, key: Value) -> Value:
        self.check_key(container, key)
        if (found := self.fold(_look_up, container, key)) is not None:
            return found

        def of(group: Value) -> Value:
            if (own := self.special(group, "__getitem__", key)) is not None:
                return own
            first = (self.candidates(group) or [])[0]
            if isinstance(first, Mapping):
                return self._dense_item(group, key) or self.library("mapping_item", group, key)
            if not isinstance(first, Sequence):
                raise self.refusal(group, "has no [...]")
            return self._sequence_item(group, key)

        return self.by_group(container, type, of)

    def _dense_item(self, mapping: Value, key: Value) -> Value | None:
        """A dict by small whole numbers is a table."""
        if not (mapping.is_known and type(mapping.known) is dict and getattr(key.type, "kind", None) == INT):
            return None
        keys = list(mapping.known)
        if not (keys and all(isinstance(each, int) for each in keys) and max(keys) - min(keys) < _MOST_DENSE_KEYS):
            return None
        self.require(self.within(key.word, int(min(keys)), int(max(keys))))
        answers = [self.facts.answer(_look_up, mapping.known, each) for each in range(min(keys), max(keys) + 1)]
        return self.select(answers, self.emit(f"sub nsw i64 {key.word}, {int(min(keys))}"))

    def _cut(self, sequence: Value, cut: Slice) -> Value:
        ends = cut.start, cut.stop, cut.step
        if isinstance(sequence.type, Tuple) and sequence.type.cls is not Range and all(each.is_known for each in ends):
            return tuple_of(self.parts(sequence)[slice(*(each.known for each in ends))])
        if isinstance(sequence.type, OneOf) and not any(
            isinstance(each, list) for each in self.candidates(sequence) or ()
        ):
            found = self.fold(_slice, sequence, *ends)
            if found is not None:
                return found
        return self.library("cut", sequence, *ends)

    def set_item(self, owner: Value, index: Value, value: Value) -> None:
        def of(each: Value) -> None:
            kind, cut = each.type, content_of(index)
            if isinstance(kind, Array):
                self.set_array_item(each, index, value)
            elif isinstance(kind, Object) and kind.cls is Buffer:
                self._put_in_buffer(each, self.whole(index), value)
            elif is_list(kind) and isinstance(cut, Slice):
                self.special(each, "replace", cut.start, cut.stop, cut.step, value)
            elif is_list(kind) and kind.cls is List:
                place, buffer = self.checked_index(index, self.whole(self.length(each))), self.field(each, "items")
                self.split(lambda own: self._put_in_buffer(own, place, value), buffer)
            elif isinstance(kind, OneOf) and each.known is not None:
                raise UnsupportedError(*CHANGES_CONSTANT)
            elif self.special(each, "__setitem__", index, value) is None:
                raise self.refusal(each, "cannot be changed")

        if NEVER not in (index.type, value.type):
            self.split(of, owner)

    def fixed_items(self, value: Value, most: int = MOST_UNROLLED) -> Sequence[Value] | None:
        """Each item, if it is known while compiling how many there are."""
        if isinstance(stream := content_of(value), Stream):
            return stream.fixed(MOST_UNROLLED if stream.is_unrolled else most)
        if isinstance(value.type, Array | Tuple | OneOf) and self.is_indexable(value):
            counts = self.answers(_count, value) if isinstance(value.type, OneOf) else None
            if counts is not None and len({each for each in counts if not isinstance(each, Raised)}) != 1:
                return None
            if (length := self.length(value)).is_known and length.known <= most:
                return [self.at(value, str(place)) for place in range(length.known)]
        return None

    def unpack(self, value: Value, count: int, star: int | None = None) -> Sequence[Value]:
        """For `a, b = value`. The entry at `star` is a list of the rest."""
        if isinstance(value.type, Tuple) and star is None and (items := self.fixed_items(value)) is not None:
            if len(items) != count:
                raise RaisesError(f"ValueError: {len(items)} values cannot be unpacked into {count} names.")
            return items
        value = value if self.is_indexable(value) else self.library("to_list", value)
        length = self.whole(self.length(value))
        self.require(self.emit(f"icmp {'eq' if star is None else 'sge'} i64 {length}, {count - (star is not None)}"))
        if star is None:
            return [self.at(value, str(place)) for place in range(count)]
        tail = [self.emit(f"sub i64 {length}, {count - place}") for place in range(star, count)]
        rest = self.library(
            "cut",
            self.library("to_list", value),
            *map(whole_value, (str(star), self.emit(f"add i64 {tail[0]}, 1"), "1")),
        )
        return [
            *(self.at(value, str(place)) for place in range(star)),
            rest,
            *(self.at(value, each) for each in tail[1:]),
        ]

    def iterate(self, value: Value, body: Consumer) -> None:
        """Writes a loop. `body` may jump out of it, and otherwise leaves the code reachable or not, as it ends."""
        if value.type is NEVER:
            self.stop()
            body(NO_VALUE)
        elif isinstance(stream := content_of(value), Stream):
            self._consume(stream, body)
        elif isinstance(value.type, Tuple) and (not value.type.is_storable or _is_mixed(value.type)):
            self.unroll(self.parts(value), body)
        elif self.is_indexable(value):
            self._count_through(value, body)
        else:
            self.split(lambda each: self._iterate_object(each, body), value)

    def _iterate_object(self, value: Value, body: Consumer) -> None:
        items = value if self.is_indexable(value) else self.special(value, "__iter__")
        if items is None:
            raise self.refusal(value, "cannot be looped over")
        self.iterate(items, body)

    def _count_through(self, value: Value, body: Consumer) -> None:
        if not isinstance(value.type, Tuple) or value.type.cls is not Range:
            self.count_up(lambda: self.whole(self.length(value)), lambda place: body(self.at(value, place.word)))
            return
        # The limit on laps is checked after the loop, so that it costs nothing within.
        count = laps = self.whole(self.length(value))
        if is_limited := self.frame.is_checked and not (count.isdecimal() and int(count) <= MOST_STEPS):
            laps = self.intrinsic("llvm.smin.i64", INT, INT, count, str(MOST_STEPS))
        self.count_up(lambda: laps, lambda place: body(self.at(value, place.word)))
        if is_limited:
            self.require(self.emit(f"icmp sle i64 {count}, {MOST_STEPS}"), ENDLESS_FOR, is_mistake=True)

    def unroll(self, items: Sequence[Value], body: Consumer) -> None:
        outer = self.unrolling
        for number, item in enumerate(items):
            if self.is_reachable:
                self.unrolling = *outer, number
                body(item)
        self.unrolling = outer

    def _consume(self, stream: Stream, body: Consumer) -> None:
        spent: Any = (stream, "")
        if spent in self.variables or len(self.loops) > stream.depth:
            raise UnsupportedError("compiled code can go through a generator only once.", "Put list(...) round it.")
        self.variables[spent] = self.unbound
        own = _place_of(self)

        def resume(item: Value) -> None:
            generators = _place_of(self)
            self.frame, self.node, self.assigning = own
            try:
                body(item)
            finally:
                self.frame, self.node, self.assigning = generators

        try:
            stream.run(resume)
        finally:
            self.frame, self.node, self.assigning = own


def _is_mixed(kind: Tuple) -> bool:
    """A loop over such a tuple is unrolled, or lists that only share it would be taken to hold the same things."""
    kinds = {each.family for each in kind.items}
    return len(kind.items) <= _MOST_SELECTS and len(kinds) > 1 and any(isinstance(each, Object) for each in kind.items)


def _place_of(flow: Flow) -> tuple[Any, Any, Any]:
    return flow.frame, flow.node, flow.assigning


def _slice(sequence: Any, start: Any, stop: Any, step: Any) -> Any:
    return operator.getitem(sequence, slice(start, stop, step))


def is_list(kind: Type) -> bool:
    return isinstance(kind, Object) and issubclass(kind.cls, List)


def overrides(cls: type, name: str) -> bool:
    return hasattr(getattr(cls, name, None), "__code__")
