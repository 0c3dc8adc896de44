"""Constants. What is done to one is done in Python while compiling. What is done to one of several becomes a table."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.translator.facts import Raised
from tabletop_balance.simulate.compile.translator.flow import Flow
from tabletop_balance.simulate.compile.translator.library.natives import is_library
from tabletop_balance.simulate.compile.translator.module import ZEROS, float_word
from tabletop_balance.simulate.compile.translator.types import (
    BOOL,
    DTYPES,
    FLOAT,
    INT,
    PYTHON_BOOL,
    PYTHON_FLOAT,
    PYTHON_INT,
    Array,
    Number,
    OneOf,
    Tuple,
    Type,
    Union,
    join_all,
    place_among,
    scalar_of,
)
from tabletop_balance.simulate.compile.translator.values import UNKNOWN, RaisesError, UnsupportedError, Value

MOST_ANSWERS = 300_000  # In one table.
_PYTHON_NUMBERS = {bool: PYTHON_BOOL, int: PYTHON_INT, float: PYTHON_FLOAT}


def number_word(number: Any, kind: str) -> str:
    return (
        ("true" if number else "false") if kind == BOOL else float_word(number) if kind == FLOAT else str(int(number))
    )


def number_type(thing: Any) -> Number | None:
    if type(thing) in _PYTHON_NUMBERS and (type(thing) is not int or -(2**63) <= thing < 2**63):
        return _PYTHON_NUMBERS[type(thing)]
    return scalar_of(thing.dtype.name) if isinstance(thing, np.generic) and thing.dtype.name in DTYPES else None


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).rstrip('.')}."


class Constants(Flow, ABC):
    """The layers above this one call each other through its abstract methods."""

    @abstractmethod
    def call(self, callee: Value, arguments: Sequence[Value], keywords: Mapping[str, Value] = {}) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def special(self, owner: Value, name: str, *arguments: Value) -> Value | None:
        """Calls a method such as `__add__`, if the value's class has one of its own."""

    @abstractmethod
    def library(self, name: str, *arguments: Value) -> Value:
        """Calls a function of `library/`."""

    @abstractmethod
    def binary(self, operation: Any, left: Value, right: Value) -> Value:
        """Any operator of the `operator` module, comparisons too."""

    @abstractmethod
    def truth(self, value: Value) -> Value: ...

    def constant(self, thing: Any) -> Value:
        made = self.module.constants
        if id(thing) not in made:
            kind = self._type_of(thing)
            words = self._array_words(thing) if isinstance(kind, Array) else ()
            made[id(thing)] = Value(
                kind, (number_word(thing, kind.kind),) if isinstance(kind, Number) else words, thing
            )
        return made[id(thing)]

    def _type_of(self, thing: Any) -> Type:
        if kind := number_type(thing):
            return kind
        if isinstance(thing, np.ndarray) and thing.ndim and thing.dtype.name in DTYPES:
            return Array(thing.dtype.name, thing.ndim, is_read_only=True, labels=labels_of(thing))
        return OneOf(frozenset([self.facts.number(thing)]))

    def _array_words(self, array: Any) -> tuple[str, ...]:
        held, key = DTYPES[array.dtype.name], ("entries", self.facts.number(array))
        if key not in self.facts.memo:
            kind = FLOAT if array.dtype.kind == "f" else INT
            self.facts.memo[key] = [number_word(each, kind) for each in array.ravel().tolist()]
        return self.module.table(held, self.facts.memo[key]), *map(str, array.shape)

    def _words_as(self, thing: Any, kind: Any) -> Sequence[str | None]:
        """None stands for a word that nothing reads."""
        if isinstance(kind, Union):
            own = place_among(kind.choices, self._type_of(thing))
            each = (
                self._words_as(thing, choice) if place == own else [None] * len(choice.words)
                for place, choice in enumerate(kind.choices)
            )
            return [str(own), *itertools.chain.from_iterable(each)]
        if isinstance(kind, OneOf):
            return [str(self.facts.number(thing))] * len(kind.words)
        return [number_word(thing, kind.kind)] if isinstance(kind, Number) else self._array_words(thing)

    def candidates(self, value: Value) -> list[Any] | None:
        """The constants that a value may be, if they are known."""
        if value.is_known:
            return [value.known]
        if isinstance(value.type, OneOf):
            return [self.facts.constants[number] for number in sorted(value.type.numbers)]
        if isinstance(value.type, Tuple) and value.parts is not None and not is_library(value.type.cls):
            parts = [self.candidates(part) for part in value.parts]
            if all(part and len(part) == 1 for part in parts):
                return [tuple.__new__(value.type.cls, [part[0] for part in parts if part])]
        return None

    def known(self, value: Value, what: str) -> Any:
        found = self.candidates(value)
        if not found or len(found) > 1:
            raise UnsupportedError(f"{what} is known only in play.", "Write it out.")
        return found[0]

    def rank(self, value: Value) -> str:
        """The value's place among its candidates."""
        if not isinstance(value.type, OneOf) or value.is_known:
            return "0"
        numbers = sorted(value.type.numbers)
        ranks: list[str | None] = [None] * (numbers[-1] - numbers[0] + 1)
        for rank, number in enumerate(numbers):
            ranks[number - numbers[0]] = str(rank)
        return self.column(ranks, INT, self.emit(f"sub nsw i64 {value.word}, {numbers[0]}"))

    def answers(self, function: Callable[..., Any], *values: Value) -> list[Any] | None:
        """For each combination of candidates."""
        each = [self.candidates(value) or [] for value in values]
        if not 0 < math.prod(map(len, each)) <= MOST_ANSWERS:
            return None
        key = "answers", function, *(tuple(map(self.facts.number, own)) for own in each)
        if key not in self.facts.memo:
            self.facts.memo[key] = [self.facts.answer(function, *own) for own in itertools.product(*each)]
        found: list[Any] = self.facts.memo[key]
        return found

    def fold(self, function: Callable[..., Any], *values: Value) -> Value | None:
        """A pure function of constants, or None if the values are not such."""
        if all(each.known is not UNKNOWN for each in values):
            answer = self.facts.answer(function, *[each.known for each in values])
            return self.select([answer], "0") if isinstance(answer, Raised) else self.constant(answer)
        answers = self.answers(function, *values)
        if answers is None:
            return None
        index = "0"
        for value in (each for each in values if isinstance(each.type, OneOf) and not each.is_known):
            rank = self.rank(value)
            index = (
                rank
                if index == "0"
                else self.emit(f"add nsw i64 {self.times(index, str(len(value.type.numbers)))}, {rank}")
            )
        return self.select(answers, index)

    def folded(self, function: Callable[..., Any], *values: Value) -> Value:
        found = self.fold(function, *values)
        if found is None:
            raise UnsupportedError("this works only on constants when compiled, and not on what is made in play.")
        return found

    def select(self, answers: Sequence[Any], index: str) -> Value:
        """The constant at an index that is in range. It stops at one that is `Raised`."""
        good = {id(each): each for each in answers if not isinstance(each, Raised)}
        if not good:
            raise RaisesError(describe(answers[0].error))
        if any(isinstance(each, Raised) for each in answers):
            self.require(
                self.column([number_word(not isinstance(each, Raised), BOOL) for each in answers], BOOL, index)
            )
        if len({self.facts.number(each) for each in good.values()}) == 1:
            return self.constant(next(iter(good.values())))
        kinds = dict.fromkeys(map(self._type_of, good.values()))
        numbers = [number for each in kinds if isinstance(each, OneOf) for number in each.numbers]
        kind = join_all(
            [*(each for each in kinds if not isinstance(each, OneOf)), *[OneOf(frozenset(numbers))] * bool(numbers)]
        )
        words = {address: self._words_as(each, kind) for address, each in good.items()}
        rows = [words.get(id(each), [None] * len(kind.words)) for each in answers]
        return self.value(kind, [self.column(each, word, index) for word, *each in zip(kind.words, *rows, strict=True)])

    def column(self, entries: Sequence[str | None], kind: str, index: str) -> str:
        given = {place: entry for place, entry in enumerate(entries) if entry is not None}
        if len(set(given.values())) <= 1:
            return next(iter(given.values()), ZEROS[kind])
        held = kind
        if kind == INT:
            if len(steps := {int(entry) - place for place, entry in given.items()}) == 1:
                return self.emit(f"add nsw i64 {index}, {steps.pop()}")
            largest = max(abs(int(entry)) for entry in given.values())
            held = next((f"i{bits}" for bits in (8, 16, 32) if largest < 2 ** (bits - 1)), INT)
        if kind == BOOL and len(entries) < 64:
            bits = sum(1 << place for place, entry in given.items() if entry == "true")
            return self.emit(f"trunc i64 {self.emit(f'lshr i64 {bits}, {index}')} to i1")
        table = self.module.table(held, [ZEROS[kind] if entry is None else entry for entry in entries])
        address = self.emit(f"getelementptr inbounds {held}, ptr {table}, i64 {index}")
        loaded = self.emit(f"load {held}, ptr {address}, !tbaa {self.module.tag(None)}")
        return loaded if held == kind else self.emit(f"sext {held} {loaded} to i64")

    def by_group(self, value: Value, group_of: Callable[[Any], Hashable], step: Callable[[Value], Any]) -> Value:
        """Calls `step` for each group of a value's candidates, with the value as one of that group alone."""
        groups: dict[Hashable, list[int]] = {}
        keys = [group_of(each) for each in self.candidates(value) or ()]
        for number, key in zip(sorted(value.type.numbers), keys, strict=True):
            groups.setdefault(key, []).append(number)
        if len(groups) == 1:
            return step(value) or self.constant(None)
        places = {key: str(place) for place, key in enumerate(groups)}
        kinds = [OneOf(frozenset(numbers)) for numbers in groups.values()]
        steps = [lambda kind=kind: step(self.value(kind, value.words)) for kind in kinds]
        return self.switch(self.column([places[key] for key in keys], INT, self.rank(value)), steps)


def labels_of(array: Any) -> tuple[tuple[Hashable, ...] | None, ...]:
    labels = tuple(tuple(names) if names else None for names in getattr(array, "labels", ()))
    return labels if any(labels) else ()
