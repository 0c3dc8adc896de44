"""Python's operators on any values: truth, equality, order, membership, and the ways in which they are overloaded."""

import collections
import dataclasses
import inspect
import math
import operator
from abc import ABC
from collections.abc import Callable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.compile.translator.arrays import fixed_size
from tabletop_balance.simulate.compile.translator.library.natives import is_library, python_class
from tabletop_balance.simulate.compile.translator.numbers import COMPARISONS, OVERFLOW
from tabletop_balance.simulate.compile.translator.sequences import CHANGES_CONSTANT, NAME_AS_KEY, Sequences, is_list
from tabletop_balance.simulate.compile.translator.types import (
    BOOL,
    INT,
    NEVER,
    PYTHON_BOOL,
    TEXT,
    Array,
    Lazy,
    Number,
    Object,
    OneOf,
    Tuple,
    Union,
    join,
)
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    RaisesError,
    UnsupportedError,
    Value,
    shape_of,
    tuple_of,
)

MUTABLE = list, dict, set, collections.deque, np.ndarray
NUMBER_AND_NAME = (
    "this compares a number with a name, so it is never true. Cards, and whatever was kept in an array, are numbers: "
    'write card == rules.cards["Gold"], or keep names in a list.'
)
_REFLECTED = {"lt": "gt", "gt": "lt", "le": "ge", "ge": "le", "eq": "eq", "ne": "ne"}
_OF_NUMBERS = {operator.eq: lambda a, b: +a == +b, operator.ne: lambda a, b: +a != +b}
_MOST_FOLDED = 4096


def _goes_by_identity(constant: Any) -> bool:
    """Equal strings share a number, so they do too."""
    return type(constant) is str or inspect.getattr_static(constant, "__eq__") is vars(object)["__eq__"]


def bool_value(word: str) -> Value:
    return Value(PYTHON_BOOL, (word,))


class Operators(Sequences, ABC):
    def truth(self, value: Value) -> Value:
        def of(each: Value) -> Value:
            if each.is_known or isinstance(each.type, OneOf):
                return self.folded(bool, each)
            if isinstance(each.type, Number):
                return bool_value(self.as_kind(each, BOOL))
            if isinstance(each.type, Array):
                self.require(self.emit(f"icmp eq i64 {self.size(shape_of(each))}, 1"))
                return self.truth(self.load_entry(each.type.dtype, each.word))
            if each.type is TEXT:
                raise self.refusal(each, "")
            found = self.special(each, "__bool__") or self.special(each, "__len__")
            if found is None:
                return self.constant(not isinstance(each.type, Tuple) or bool(each.type.items))
            return self.truth(found)

        return self.split(of, value)

    def negation(self, value: Value) -> Value:
        truth = self.truth(value)
        if truth.is_known:
            return self.constant(not truth.known)
        return truth if truth.type is NEVER else bool_value(self.emit(f"xor i1 {truth.word}, true"))

    def all_of(self, tests: Sequence[Callable[[], Value]]) -> Value:
        if not tests:
            return self.constant(True)
        first = self.truth(tests[0]())
        return self.branch(first, lambda: self.all_of(tests[1:]), lambda: self.constant(False)) if tests[1:] else first

    def without(self, value: Value, constant: Any) -> tuple[str, Value]:
        """Whether a value is anything but this constant, and what it is then."""
        if not isinstance(value.type, OneOf | Union):
            return "true", value
        number, choices = self.facts.number(constant), self.choices(value)
        place = next((at for at, each in enumerate(choices) if number in getattr(each.type, "numbers", ())), None)
        if place is None:
            return "true", value
        differs = self.emit(f"icmp ne i64 {choices[place].word}, {number}") if choices[place].words else "false"
        if isinstance(value.type, Union):
            differs = self.emit(f"or i1 {differs}, {self.emit(f'icmp ne i64 {value.word}, {place}')}")
        return differs, self.narrowed(value, lambda each: each.known is not constant)

    def narrowed(self, value: Value, may_be: Callable[[Value], bool]) -> Value:
        """A value that a test has shown to be only some of its types or constants."""
        kept: dict[int, Value] = {}
        for place, choice in enumerate(self.choices(value)):
            if isinstance(choice.type, OneOf):
                numbers = frozenset(
                    each for each in choice.type.numbers if may_be(self.value(OneOf(frozenset([each])), ()))
                )
                kept |= {place: self.value(OneOf(numbers), choice.words)} if numbers else {}
            elif may_be(choice):
                kept[place] = choice
        if len(kept) < 2:
            return next(iter(kept.values()), NO_VALUE)
        tag = self.column(
            [str(list(kept).index(each)) if each in kept else None for each in range(max(kept) + 1)], INT, value.word
        )
        return Value(
            Union(tuple(each.type for each in kept.values())),
            (tag, *(word for each in kept.values() for word in each.words)),
        )

    def identical(self, left: Value, right: Value) -> Value:
        if right.known is None and left.type is not NEVER:
            differs, _ = self.without(left, None)
            return self.negation(bool_value(differs)) if differs.startswith("%") else self.constant(differs == "false")

        def of(first: Value, second: Value) -> Value:
            if first.type.family != second.type.family:
                return self.constant(False)
            if isinstance(first.type, OneOf):
                return self._same_constant(first, second)
            if isinstance(first.type, Object):
                return bool_value(self.emit(f"icmp eq ptr {first.word}, {second.word}"))
            if first.type == second.type == PYTHON_BOOL:
                return self.arithmetic(operator.eq, first, second)
            raise UnsupportedError(
                "compiled code cannot tell whether these are the very same object.", "Use == in place of `is`."
            )

        return self.split(of, left, right)

    def _same_constant(self, left: Value, right: Value) -> Value:
        both = OneOf(left.type.numbers | right.type.numbers)
        if not both.words or not left.type.numbers & right.type.numbers:
            return self.constant(not both.words)
        return bool_value(self.emit(f"icmp eq i64 {self.convert(left, both)[0]}, {self.convert(right, both)[0]}"))

    def binary(self, operation: Any, left: Value, right: Value) -> Value:
        return self.split(lambda first, second: self._binary(operation, first, second), left, right)

    def _binary(self, operation: Any, left: Value, right: Value) -> Value:
        is_equality = operation in (operator.eq, operator.ne)
        if is_equality and self.kind_of(left) is not Number and self.kind_of(right) is not Number:
            self.facts.memo["compares names", self.node] = True
        if isinstance(left.type, Number) and isinstance(right.type, Number):
            return self.arithmetic(operation, left, right)
        if isinstance(left.type, Array) or isinstance(right.type, Array):
            return self._of_arrays(operation, left, right)
        if is_equality and (names := self._names_compared(left, right)):
            return names if operation is operator.eq else self.negation(names)
        if (found := self._folded_operation(operation, left, right)) is not None:
            return found
        name = operation.__name__.strip("_")
        found = self.special(left, f"__{name}__", right) or self.special(
            right, f"__{_REFLECTED.get(name, 'r' + name)}__", left
        )
        if found is not None:
            return self._implemented(found, operation)
        if operation is operator.ne:
            return self.negation(self._binary(operator.eq, left, right))
        kinds = self.kind_of(left), self.kind_of(right)
        if None in kinds:  # Constants of several classes.
            if kinds[0] is None:
                return self.by_group(left, _kind_of_constant, lambda group: self._binary(operation, group, right))
            return self.by_group(right, _kind_of_constant, lambda group: self._binary(operation, left, group))
        if kinds == (Number, Number):
            return self.arithmetic(operation, left, right)
        return self._equal(left, right) if is_equality else self._of_containers(operation, left, right)

    def _implemented(self, found: Value, operation: Any) -> Value:
        if self.facts.number(NotImplemented) not in {
            number for each in self.choices(found) for number in getattr(each.type, "numbers", ())
        }:
            return found
        if found.is_known and operation in (operator.eq, operator.ne):
            return self.constant(operation is operator.ne)
        is_implemented, found = self.without(found, NotImplemented)
        self.require(is_implemented)
        return found

    def kind_of(self, value: Value) -> Any:
        """Number, or the Python class. None for constants of several kinds."""
        if isinstance(value.type, OneOf):
            kinds = {_kind_of_constant(each) for each in self.candidates(value) or ()}
            return kinds.pop() if len(kinds) == 1 else None
        if isinstance(value.type, Object | Tuple):
            return python_class(value.type.cls)
        return str if value.type is TEXT else np.ndarray if isinstance(value.type, Array) else type(value.type)

    def _names_compared(self, left: Value, right: Value) -> Value | None:
        for number, name in ((left, right), (right, left)):
            if isinstance(number.type, Number) and self.kind_of(name) is str:
                # A helper may well be given a number here and a name there.
                if self.frame.is_checked and not self.splits and ("compares names", self.node) not in self.facts.memo:
                    self.function.obstacles.append(self.here(NUMBER_AND_NAME, is_mistake=True))
                    return self.stop(NUMBER_AND_NAME, is_mistake=True)
                return self.constant(False)
        are_constants = isinstance(left.type, OneOf) and isinstance(right.type, OneOf)
        if are_constants and all(
            map(_goes_by_identity, [*(self.candidates(left) or ()), *(self.candidates(right) or ())])
        ):
            return self._same_constant(left, right)
        return None

    def _folded_operation(self, operation: Any, left: Value, right: Value) -> Value | None:
        counts = [len(self.candidates(each) or ()) for each in (left, right)]
        are_numbers = self.kind_of(left) is self.kind_of(right) is Number
        if (are_numbers and min(counts) > 1 and operation not in (operator.eq, operator.ne)) or (
            counts[0] * counts[1] > _MOST_FOLDED and operation not in COMPARISONS
        ):
            return None
        answers = self.answers(operation, left, right)
        if answers is None or any(isinstance(each, MUTABLE) for each in answers):  # The rules may go on to change it.
            return None
        if are_numbers and min(counts) > 1 and answers == self.answers(_OF_NUMBERS[operation], left, right):
            return None
        if operation is operator.eq and min(counts) > 1 and answers == self.answers(operator.is_, left, right):
            return self._same_constant(left, right)
        return self.fold(operation, left, right)

    def _of_arrays(self, operation: Any, left: Value, right: Value) -> Value:
        if operation is operator.matmul:
            return self.library("dot", left, right)
        if str in (self.kind_of(left), self.kind_of(right)) and operation in (operator.eq, operator.ne):
            return self.stop(NUMBER_AND_NAME, is_mistake=True)
        if operation in (operator.add, operator.sub) and _is_long_row(left) and _is_long_row(right):
            self.require(self.emit(f"icmp eq i64 {shape_of(left)[0]}, {shape_of(right)[0]}"))
            found, fits = self.parts(self.library("summed", self.constant(operation), left, right))
            self.check(fits.word, OVERFLOW)
            return found
        return self.map_entries(lambda first, second: self.arithmetic(operation, first, second), [left, right])

    def _equal(self, left: Value, right: Value) -> Value:
        first, second = self.kind_of(left), self.kind_of(right)
        if first is second is str or Lazy in (first, second):
            raise self.refusal(left if left.type is TEXT or first is Lazy else right, "cannot be compared")
        if any(issubclass(first, each) and issubclass(second, each) for each in (tuple, list)):
            if isinstance(left.type, Tuple) and isinstance(right.type, Tuple):
                pairs = zip(self.parts(left), self.parts(right), strict=False)
                tests = [lambda pair=pair: self.binary(operator.eq, *pair) for pair in pairs]
                return self.all_of(tests) if len(left.type.items) == len(right.type.items) else self.constant(False)
            return self.library("are_equal", left, right)
        if first is second and _compares_fields(first, "eq"):
            return self.binary(operator.eq, self._compared_fields(left), self._compared_fields(right))
        return self.identical(left, right) if first is second else self.constant(False)

    def _compared_fields(self, value: Value) -> Value:
        return tuple_of(
            [self.attribute(value, each.name) for each in dataclasses.fields(self.kind_of(value)) if each.compare]
        )

    def _of_containers(self, operation: Any, left: Value, right: Value) -> Value:
        first, second = self.kind_of(left), self.kind_of(right)
        is_sequence = [issubclass(each, tuple | list) for each in (first, second)]
        if str in (first, second) and operation in (operator.add, operator.mul, operator.mod):
            return Value(TEXT)
        if operation in COMPARISONS and first is second and _compares_fields(first, "order"):
            return self.binary(operation, self._compared_fields(left), self._compared_fields(right))
        if all(is_sequence) and issubclass(first, list) == issubclass(second, list):
            fixed = [self.fixed_items(each, 16) if issubclass(first, tuple) else None for each in (left, right)]
            if operation is operator.add:
                return self.library("joined", left, right) if None in fixed else tuple_of([*fixed[0], *fixed[1]])  # type: ignore[misc]
            if operation in COMPARISONS:
                if None in fixed:
                    return self.library("compare", self.constant(operation), left, right)
                return self._in_order(operation, *fixed)  # type: ignore[arg-type]
        if operation is operator.mul and any(is_sequence) and Number in (first, second):
            items, count = (left, right) if is_sequence[0] else (right, left)
            if isinstance(items.type, Tuple) and count.is_known and count.known <= 16:
                return tuple_of(self.parts(items) * count.known)
            return self.library("repeated", items, count)
        if isinstance(left.type, OneOf) and issubclass(first, Mapping | AbstractSet):
            return self.binary(operation, self.library("thawed", left), right)
        if TEXT in (left.type, right.type):
            raise self.refusal(Value(TEXT), "")
        if not any(
            isinstance(each.type, Object) and is_library(each.type.cls) and not is_list(each.type)
            for each in (left, right)
        ):
            raise RaisesError(
                f"TypeError: a {first.__name__} and a {second.__name__} have no `{operation.__name__.strip('_')}`."
            )
        raise self.refusal(left, f"has no `{operation.__name__.strip('_')}`")

    def _in_order(self, operation: Any, left: Sequence[Value], right: Sequence[Value]) -> Value:
        if not (left and right):
            return self.constant(operation(len(left), len(right)))
        if len(left) == len(right) == 1 and self.kind_of(left[0]) is Number:
            return self.binary(operation, left[0], right[0])
        is_level = self.truth(self.binary(operator.eq, left[0], right[0]))
        return self.branch(
            is_level,
            lambda: self._in_order(operation, left[1:], right[1:]),
            lambda: self.binary(operation, left[0], right[0]),
        )

    def masked_product(self, left: Value, right: Value, mask: Value) -> Value:
        """The low bits of a product are right even where it overflows."""
        if (
            all(getattr(each.type, "kind", "") == INT for each in (left, right))
            and isinstance(mask.known, int)
            and 0 <= mask.known < 2**63
        ):
            return self.binary(
                operator.and_,
                Value(join(left.type, right.type), (self.emit(f"mul i64 {left.word}, {right.word}"),)),
                mask,
            )
        return self.binary(operator.and_, self.binary(operator.mul, left, right), mask)

    def same_key(self, left: Value, right: Value) -> Value:
        """Equality, as a dict or a set sees it: a Named has the hash of its name."""

        def of(first: Value, second: Value) -> Value:
            self.splits += 1  # Keys may be of several kinds.
            found = self.truth(self.attempt(lambda: self.binary(operator.eq, first, second)))
            self.splits -= 1
            kinds = [
                {isinstance(each, Named) for each in self.candidates(own) or [0]}
                for own in (first, second)
                if self.kind_of(own) is Number
            ]
            if (
                len(kinds) == 2
                and kinds[0] != kinds[1]
                and len(kinds[0]) == len(kinds[1]) == 1
                and found.type is not NEVER
            ):
                self.require(self.negation(found).word, NAME_AS_KEY, is_mistake=True)
            return found

        return self.split(of, left, right)

    def in_place(self, operation: Any, target: Value, other: Value) -> Value:
        def of(first: Value, second: Value) -> Value:
            if isinstance(first.type, Array):
                return self.update_entries(operation, first, second)
            if isinstance(first.type, OneOf) and any(
                isinstance(each, MUTABLE) for each in self.candidates(first) or ()
            ):
                raise UnsupportedError(*CHANGES_CONSTANT)
            found = self.special(first, f"__i{operation.__name__.strip('_')}__", second)
            return found or self._binary(operation, first, second)

        return self.split(of, target, other)

    def unary(self, operation: Any, value: Value) -> Value:
        def of(each: Value) -> Value:
            if isinstance(each.type, Array):
                return self.map_entries(lambda entry: self.sign_operation(operation, entry), [each])
            if isinstance(each.type, OneOf) and not issubclass(self.kind_of(each) or object, MUTABLE):
                return self.folded(operation, each)
            return self.special(each, f"__{operation.__name__}__") or self.sign_operation(operation, each)

        return self.split(of, value)

    def contains(self, container: Value, item: Value) -> Value:
        def of(each: Value) -> Value:
            self.check_key(each, item)
            if not isinstance(each.type, Array) and (found := self.fold(operator.contains, each, item)) is not None:
                return found
            if self.kind_of(each) is str:
                raise self.refusal(Value(TEXT), "")
            if (found := self.special(each, "__contains__", item)) is not None:
                return self.truth(found)
            if isinstance(each.type, Tuple):
                tests = [lambda part=part: self.binary(operator.ne, item, part) for part in self.parts(each)]
                return self.negation(self.all_of(tests))
            return self.library("contains", each, item)

        return NO_VALUE if item.type is NEVER else self.split(of, container)


def _is_long_row(value: Value) -> bool:
    """Such as a count for each card."""
    kind = value.type
    is_row = isinstance(kind, Array) and (kind.dtype, kind.ndim, kind.is_contiguous) == ("int64", 1, True)
    return is_row and fixed_size(shape_of(value)) == math.inf


def _kind_of_constant(constant: Any) -> Any:
    if isinstance(constant, int | float):
        return Number
    return str if isinstance(constant, str) else type(constant)


def _compares_fields(cls: Any, how: str) -> bool:
    return bool(getattr(getattr(cls, "__dataclass_params__", None), how, False))
