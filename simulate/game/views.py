"""The classes of views: a designer's own fields, followed by what a seat sees of the components."""

import collections
import dataclasses
import re
import types
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance.simulate.compile.reach import BY_ANY_ATTRIBUTE
from tabletop_balance.simulate.game.box import CHOSEN, Box, Choice, ViewField

# Code that mentions one of these can read a field without naming it.
_READ_ANYTHING = {*BY_ANY_ATTRIBUTE, "attrgetter", "_asdict", "_fields"}
# What Python writes into a NamedTuple or a dataclass.
_OF_EVERY_VIEW = {
    *vars(collections.namedtuple("View", "")),
    *vars(dataclasses.make_dataclass("View", [], frozen=True, order=True, slots=True)),
    "__post_init__",
}


@dataclass(frozen=True, eq=False)
class Sight:
    """One form of a decision's view."""

    view: Any  # Its class.
    fields: tuple[ViewField, ...]  # Those that come from components.
    is_own: bool  # It has only the designer's fields.


def sight(box: Box, choice: Choice, names: Collection[str] | None = None) -> Sight:
    """For written strategies and people. Given the `names` that some code mentions, it leaves out what is not read."""
    is_whole = names is None or not _READ_ANYTHING.isdisjoint(names)
    fields = tuple(each for each in box.view_fields(choice.view) if is_whole or each.name in (names or ()))
    more = [(each.name, _kind(each)) for each in fields]
    more += [(CHOSEN, "list")] if choice.is_several or choice.option else []
    return Sight(_extended(choice, more), fields, bool(choice.view) and not more)


def learners_sights(box: Box) -> tuple[Sight, ...]:
    """By question. What has been chosen so far comes as numbers."""
    return tuple(_learners(box, each, place) for each in box.choices.values() for place in range(len(each.parts)))


def _learners(box: Box, choice: Choice, place: int) -> Sight:
    fields = tuple(each._replace(reader=each.learners_reader or each.reader) for each in box.view_fields(choice.view))
    more = [(each.name, _kind(each)) for each in fields]
    if choice.is_several:
        more += [(re.sub(r"\W", "_", f"{CHOSEN}_in_{choice.name}"), "ndarray"), ("picks_left", "int")]
    elif choice.option:
        more += [(f"{CHOSEN}_{name}", "int") for name in choice.option._fields[:place]]
    return Sight(_extended(choice, more), fields, bool(choice.view) and not more)


def _kind(field: ViewField) -> str:
    return "int" if field.is_number else "ndarray"


def _extended(choice: Choice, more: Iterable[tuple[str, str]]) -> Any:
    own = ((name, kind.__name__ if kind else "object") for name, kind in choice.own_fields)
    return view_class(choice.view, [*own, *more])


def view_class(own: Any, fields: Sequence[tuple[str, object]]) -> Any:
    """A NamedTuple with these fields and their types, and the methods and properties of a designer's class."""
    names = [name for name, _ in fields]
    view: Any = collections.namedtuple(own.__name__ if own else "View", names, rename=True)  # type: ignore[misc]
    view.__annotations__ = dict(zip(view._fields, (kind for _, kind in fields), strict=True))
    for base in reversed(own.__mro__) if own else ():
        for name, value in vars(base).items():
            is_written = isinstance(value, types.FunctionType | property | staticmethod) and base not in (object, tuple)
            if is_written and name not in _OF_EVERY_VIEW:
                setattr(view, name, value)
    return view
