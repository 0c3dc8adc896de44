"""Instances of classes: making them, their attributes and their methods."""

import dataclasses
import enum
import functools
import inspect
import types
from abc import ABC
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance.simulate.compile.translator.library.natives import is_library
from tabletop_balance.simulate.compile.translator.operators import Operators
from tabletop_balance.simulate.compile.translator.scopes import is_foreign, is_ours, is_translatable, surely_set
from tabletop_balance.simulate.compile.translator.sequences import CHANGES_CONSTANT
from tabletop_balance.simulate.compile.translator.types import NEVER, Array, Object, OneOf, Record, Tuple
from tabletop_balance.simulate.compile.translator.values import (
    NO_VALUE,
    UNBOUND,
    UNKNOWN,
    RaisesError,
    UnsupportedError,
    Value,
    content_of,
    lazy,
    tuple_of,
)
from tabletop_balance.simulate.errors import suggestion


@dataclass(frozen=True)
class Method:
    owner: Value
    name: str
    function: Any = None  # None for a method of a constant, a number, an array or a tuple.


@dataclass(frozen=True)
class Super:
    owner: Value
    cls: type


def member_of(cls: type, name: str, after: type | None = None) -> Any:
    order = cls.__mro__[cls.__mro__.index(after) + 1 :] if after else cls.__mro__
    found = next((vars(each)[name] for each in order if name in vars(each)), UNKNOWN)
    return UNKNOWN if isinstance(found, types.MemberDescriptorType) else found


def _is_method(owner: Any, name: str) -> bool:
    found = getattr(owner, name)
    return inspect.isroutine(found) and getattr(found, "__self__", UNKNOWN) is owner and not inspect.ismodule(owner)


class Objects(Operators, ABC):
    def attribute(self, owner: Value, name: str) -> Value:
        def of(each: Value) -> Value:
            kind = each.type
            if isinstance(kind, OneOf):
                return self._of_constant(each, name)
            if isinstance(kind, Record):
                field = self.record_field(each, name)
                return self.entry_or_view(field) if isinstance(field.type, Array) else field
            if isinstance(kind, Tuple) and name in kind.names:
                return self.part(each, kind.names.index(name))
            if isinstance(kind, Object) and name in kind.layout.root.fields:
                is_set, found = self.without(self.field(each, name), UNBOUND)
                self.require(is_set)
                return found
            if isinstance(above := content_of(each), Super):
                return self._of_class(above.owner, name, above.cls)
            if isinstance(kind, Object | Tuple):
                return self._of_class(each, name)
            return (self.array_attribute(each, name) if isinstance(kind, Array) else None) or lazy(Method(each, name))

        return self.split(of, owner)

    def _of_constant(self, owner: Value, name: str) -> Value:
        if owner.is_known and self.facts.answer(_is_method, owner.known, name) is False:
            return self.constant(self.facts.answer(getattr, owner.known, name))
        is_method = self.answers(_is_method, owner, self.constant(name)) or []
        if any(each is True for each in is_method):
            return lazy(Method(owner, name))
        first = (self.candidates(owner) or [])[0]
        if owner.is_known:
            raise _no_attribute(getattr(first, "__name__", type(first).__name__), name, dir(first))
        return self.folded(getattr, owner, self.constant(name))

    def _of_class(self, owner: Value, name: str, after: type | None = None) -> Value:
        cls = owner.type.cls if not isinstance(owner.type, OneOf) else type((self.candidates(owner) or [])[0])
        member = member_of(cls, name, after)
        if isinstance(member, property):
            return self.call(self.constant(member.fget), [owner])
        if isinstance(member, functools.cached_property):
            raise UnsupportedError("compiled code has no cached_property.", "Use @property.")
        if isinstance(member, classmethod):
            return lazy(Method(self.constant(cls), name, member.__func__))
        if isinstance(member, staticmethod):
            return self.constant(member.__func__)
        if callable(member) and not isinstance(member, type):
            return lazy(
                Method(owner, name, None if isinstance(owner.type, Tuple) and not is_translatable(member) else member)
            )
        if member is not UNKNOWN:
            return self.constant(cls if name == "__class__" else member)
        if (found := self.special(owner, "__getattr__", self.constant(name))) is not None:
            return found
        if is_library(cls):
            raise self.refusal(owner, f"has no .{name}")
        fields = owner.type.layout.root.fields if isinstance(owner.type, Object) else ()
        raise _no_attribute(cls.__name__, name, [*fields, *getattr(owner.type, "names", ()), *dir(cls)])

    def special(self, owner: Value, name: str, *arguments: Value) -> Value | None:
        if isinstance(owner.type, OneOf):
            members = {member_of(type(each), name) for each in self.candidates(owner) or ()}
            member = members.pop() if len(members) == 1 else None
            member = (
                None if isinstance(getattr(member, "__code__", None), types.CodeType) and _is_named(member) else member
            )
        else:
            member = member_of(owner.type.cls, name) if isinstance(owner.type, Object | Tuple) else None
        if is_translatable(member):
            return self.call(self.constant(member), [owner, *arguments])
        if inspect.isfunction(member) and member.__module__ == "functools":
            raise UnsupportedError("compiled code has no total_ordering.", f"Write {name} out.")
        return None

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        def of(each: Value) -> None:
            if isinstance(each.type, Record):
                self.set_array_item(self.record_field(each, name), tuple_of([]), value)
                return
            if isinstance(each.type, OneOf) and each.known is not None:
                raise UnsupportedError(*CHANGES_CONSTANT)
            if not isinstance(each.type, Object):
                raise RaisesError(f"AttributeError: .{name} cannot be set here.")
            member, setter = member_of(each.type.cls, name), member_of(each.type.cls, "__setattr__")
            if is_translatable(setter):
                raise UnsupportedError("compiled code has no __setattr__.", "Use a property.")
            if inspect.isfunction(setter) or (isinstance(member, property) and not member.fset):
                raise RaisesError(f"AttributeError: {each.type.cls.__name__}.{name} cannot be changed.")
            if isinstance(member, property):
                self.call(self.constant(member.fset), [each, value])
            else:
                self.set_field(each, name, value)

        if value.type is not NEVER:
            self.split(of, owner)

    def new_object(self, cls: type, fields: Mapping[str, Value], later: frozenset[str] | None = frozenset()) -> Value:
        """Those to be set `later` are set before they can be read. None stands for all."""
        layout = self.facts.layout(self.site, cls)
        for name, value in fields.items():
            layout.widen(name, self.storable(value))
        rest = {name: member_of(cls, name) for name in layout.root.fields if name not in fields}
        defaults = {name: self.constant(each) for name, each in rest.items() if each is not UNKNOWN}
        unset = {
            name: self.unbound for name in rest.keys() - defaults.keys() if later is not None and name not in later
        }
        made = Value(Object(layout), (self.allocate(str(max(8, layout.offset()))),))
        for name, value in {**fields, **defaults, **dict(sorted(unset.items()))}.items():
            self.set_field(made, name, value)
        return made

    def construct(self, cls: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        if issubclass(cls, enum.Enum):
            return self.fold(cls, *arguments) or self.library("member_with_value", self.constant(cls), *arguments)
        if issubclass(cls, tuple) and hasattr(cls, "_fields") and not is_translatable(cls.__new__):
            given = _by_name(cls, cls._fields, arguments, keywords)
            defaults = {name: self.constant(each) for name, each in cls._field_defaults.items()}
            return tuple_of(_all_of(cls, cls._fields, defaults | given), cls)
        if any(is_foreign(each) and each not in (object, ABC) and each.__module__ != "typing" for each in cls.__mro__):
            raise UnsupportedError(
                f"compiled code cannot make a {cls.__name__}, which builds on one of Python's classes.",
                "Keep that as an attribute.",
            )
        if is_translatable(cls.__new__):
            raise UnsupportedError("compiled code has no __new__.", "Use __init__.")
        if dataclasses.is_dataclass(cls) and not is_translatable(cls.__init__):  # type: ignore[misc]
            return self._dataclass(cls, arguments, keywords)
        if not is_translatable(cls.__init__):
            return self.new_object(cls, {})
        made = self.new_object(cls, {}, None if is_ours(cls.__init__) else surely_set(cls))
        done = self.call(lazy(Method(made, "__init__", cls.__init__)), arguments, keywords)
        return NO_VALUE if done.type is NEVER else made

    def _dataclass(self, cls: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> Value:
        fields = dataclasses.fields(cls)
        parameters = list(inspect.signature(cls.__init__).parameters)[1:]
        if set(parameters) - {each.name for each in fields}:
            raise UnsupportedError("compiled code has no InitVar.", "Make it a field, or write __init__ yourself.")
        given, outer = _by_name(cls, parameters, arguments, keywords), self.unrolling
        for number, field in enumerate(fields):
            if field.name not in given and field.default is not dataclasses.MISSING:
                given[field.name] = self.constant(field.default)
            elif field.name not in given and field.default_factory is not dataclasses.MISSING:
                self.unrolling = *outer, number  # So that two lists need not hold the same kind of thing.
                given[field.name] = self.attempt(functools.partial(self.call, self.constant(field.default_factory), []))
        self.unrolling = outer
        if any(each.type is NEVER for each in [*_all_of(cls, parameters, given), *given.values()]):
            return NO_VALUE
        made = self.new_object(cls, given)
        done = self.special(made, "__post_init__") or made
        return NO_VALUE if done.type is NEVER else made


def _is_named(method: Any) -> bool:
    """A Named differs from its number only beside a string, and that is always folded."""
    return bool(method.__qualname__.startswith("Named."))


def _by_name(
    cls: type, names: Sequence[str], arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> dict[str, Value]:
    if len(arguments) > len(names) or not keywords.keys() <= set(names[len(arguments) :]):
        raise RaisesError(f"TypeError: {cls.__name__} takes {', '.join(names) or 'nothing'}.")
    return dict(zip(names, arguments, strict=False)) | dict(keywords)


def _all_of(cls: type, names: Sequence[str], given: Mapping[str, Value]) -> list[Value]:
    if missing := [name for name in names if name not in given]:
        raise RaisesError(f"TypeError: {cls.__name__} needs its {missing[0]}.")
    return [given[name] for name in names]


def _no_attribute(owner: str, name: str, known: Sequence[str]) -> RaisesError:
    return RaisesError(f"{owner} has no .{name}. {suggestion(name, [each for each in known if each[0] != '_'])}")
