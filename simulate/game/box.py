"""The things in a game's box, and what its decisions choose among, as frozen data."""

import dataclasses
import numbers
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from tabletop_balance.simulate.characters import Setup
from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.compile.snapshot import fingerprint_of
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.cards import CardSheet
from tabletop_balance.simulate.strategy import field_kinds

ALL, OWNER, NOBODY = "all", "owner", "nobody"
LISTED, CARDS, SPACES, PLAYERS = "listed", "cards", "spaces", "players"
PASS, DONE, POINTS, CHOSEN = "pass", "done", "points", "chosen"
NO_CARD, NO_SLOT = 0, -1
USUAL_ROOM = 12  # For the options of one question.
NUMBER_KINDS = {"int": int, "float": float, "bool": bool}


def named(names: Sequence[str]) -> tuple[Named, ...]:
    return tuple(Named(number, name, names) for number, name in enumerate(names))


class ViewField(NamedTuple):
    """What a view shows of a component. The table's method called `reader` takes the component and the seat."""

    name: str
    component: Any
    reader: str
    is_number: bool = False
    learners_reader: str = ""  # Where a learned player reads it in another form.
    needs_memory: bool = False  # It holds what the seat remembers of cards that it cannot see.
    needs_places: bool = False  # It depends on who knows where in a pile a card lies.


@dataclass(frozen=True, kw_only=True)
class _Owned:
    """Something that is shared, or that each seat has. Then `thing[seat]` is that seat's."""

    name: str
    seen_by: str
    seats: int  # Those of the largest table, or 0 for a single one.
    owner: int | None = None
    _by_seat: tuple[Self, ...] = field(default=(), init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_by_seat", tuple(map(self._of_seat, range(self.seats))))

    @cached_property
    def seat(self) -> int:
        """The owner, or 0 for what is shared."""
        return self.owner or 0

    def _of_seat(self, seat: int) -> Self:
        return dataclasses.replace(self, seats=0, owner=seat)

    def __getitem__(self, seat: int) -> Self:
        if not isinstance(seat, (int, np.integer)) or not 0 <= seat < self.seats:
            raise BalanceError(self._why_not(seat))
        return self._by_seat[seat]

    def _why_not(self, seat: object) -> str:
        return f"there is no {self.name}[{seat}]. Seats are counted from 0"


@dataclass(frozen=True, kw_only=True)
class Pile(_Owned):
    """A deck, hand, discard or row. A *slot* is a shared pile, or one seat's pile of a kind that each seat has."""

    sheet: int
    slot: int  # The first, if each seat has one.
    refill: int = NO_SLOT  # Likewise.

    def _of_seat(self, seat: int) -> Self:
        refill = NO_SLOT if self.refill == NO_SLOT else self.refill + seat
        return dataclasses.replace(self, slot=self.slot + seat, refill=refill, seats=0, owner=seat)

    def _why_not(self, seat: object) -> str:
        if not self.seats:
            return f"{self.name} is a single pile, so it takes no [...]. For a card, use table.top(pile)"
        return super()._why_not(seat)

    def __iter__(self) -> Iterator[int]:
        raise BalanceError("to go through a pile, write `for card in table.cards(pile)`")

    @property
    def may_be_sorted(self) -> bool:
        """See `Stack.is_sorted`."""
        return self.owner is None and self.seen_by != NOBODY

    @property
    def label(self) -> str:
        return f"the {self.name}" if self.owner is None else f"seat {self.owner + 1}'s {self.name}"

    def view_fields(self) -> Iterator[ViewField]:
        name = self.name
        yield ViewField(name, self, "_cards_known", needs_memory=self.seen_by == NOBODY)
        yield ViewField(f"{name}_size", self, "_own_size", is_number=True)
        yield ViewField(f"{name}_top", self, "_top_known", is_number=True, needs_places=True)
        if self.seats:
            yield ViewField(f"others_{name}", self, "_others_cards_known", needs_memory=self.seen_by != ALL)
            yield ViewField(f"others_{name}_size", self, "_others_sizes")


@dataclass(frozen=True, kw_only=True)
class Dice(_Owned):
    """Dice that are all alike, and stay on the table as they fell."""

    number: int
    count: int
    faces: tuple[Hashable, ...]  # The different ones.
    sides: tuple[int, ...]  # For each side of a die, its place among the faces.

    @cached_property
    def places(self) -> dict[Hashable, int]:
        return {face: place for place, face in enumerate(self.faces)}

    def _why_not(self, seat: object) -> str:
        if not self.seats:
            return f"{self.name} takes no [...], as it is shared. The faces that show are table.{self.name}"
        return super()._why_not(seat)

    def __iter__(self) -> Iterator[int]:
        raise BalanceError(f"the faces that show are table.{self.name}")

    def view_fields(self) -> Iterator[ViewField]:
        name = self.name
        if self.seen_by != NOBODY:
            yield ViewField(name, self, "_own_faces", learners_reader="_own_face_counts")
        yield ViewField(f"{name}_size", self, "_own_dice", is_number=True)
        if self.seats and self.seen_by == ALL:
            yield ViewField(f"others_{name}", self, "_others_faces", learners_reader="_others_face_counts")
        if self.seats:
            yield ViewField(f"others_{name}_size", self, "_others_dice")


@dataclass(frozen=True, kw_only=True)
class Counter:
    """Numbers that the table keeps: by seat, then by space, then by kind, as far as it has each."""

    name: str
    number: int
    seen_by: str = ALL
    per_seat: bool = False
    board: str = ""
    kinds: tuple[Hashable, ...] = ()
    start: float | tuple[float, ...] = 0  # A tuple is by kind.

    @cached_property
    def kind(self) -> type:
        """It holds fractions only if it starts with one, such as 0.0."""
        starts = self.start if isinstance(self.start, tuple) else [self.start]
        return int if all(isinstance(each, numbers.Integral) for each in starts) else float

    @cached_property
    def dtype(self) -> type:
        return np.int64 if self.kind is int else np.float64

    @cached_property
    def starts(self) -> Any:
        """As it is added to zeros, or None if that would change nothing."""
        return None if not np.any(self.start) else np.array(self.start) if isinstance(self.start, tuple) else self.start

    @cached_property
    def axes(self) -> tuple[str, ...]:
        """A single number is kept as if it were of one kind."""
        return ("seat",) * self.per_seat + ("space",) * bool(self.board) + ("kind",) * bool(self.kinds) or ("kind",)

    @cached_property
    def labels(self) -> tuple[tuple[Hashable, ...] | None, ...]:
        """By axis."""
        return (None,) * (self.per_seat + bool(self.board)) + (self.kinds,) * bool(self.kinds)

    @cached_property
    def own_labels(self) -> tuple[tuple[Hashable, ...] | None, ...]:
        """Those of what one seat has."""
        return self.labels[self.per_seat :]

    def __getitem__(self, index: object) -> int:
        raise BalanceError(f"a counter's numbers are on the table. Write table.{self.name}[...]")

    def view_fields(self) -> Iterator[ViewField]:
        if self.seen_by != NOBODY:
            yield ViewField(self.name, self, "_own_count", is_number=not self.own_labels)
        if self.per_seat and self.seen_by == ALL:
            yield ViewField(f"others_{self.name}", self, "_others_counts")


@dataclass(frozen=True)
class Dealt:
    """A setup, as the table keeps it."""

    setup: Setup
    number: int
    first: int  # The place of its first value among those of all setups.
    values: tuple[Hashable, ...]  # As they were declared.

    @property
    def name(self) -> str:
        return self.setup.key

    @cached_property
    def places(self) -> dict[Hashable, int]:
        return {value: place for place, value in enumerate(self.values)}

    def shown(self, sheets: Sequence[Container[str]]) -> tuple[Hashable, ...]:
        """The values as the rules get them. A name is also its place in the list, as a character is.

        Not so if they name the rows of a sheet or a board: the number would pass for another row, and no error show.
        """
        names = self.setup.values
        if not all(type(each) is str for each in self.values) or any(
            all(name in rows for name in names) for rows in sheets
        ):
            return self.values
        return tuple(Named(*each, among=names) for each in enumerate(names))

    def view_fields(self) -> Iterator[ViewField]:
        if self.setup.seen_by != NOBODY:
            yield ViewField(self.name, self, "_own_setup", learners_reader="_own_setup_marked")
        if self.setup.per_seat and self.setup.seen_by == ALL:
            yield ViewField(f"others_{self.name}", self, "_others_setups", learners_reader="_others_setups_marked")


@dataclass(frozen=True, kw_only=True, eq=False)
class Part:
    """One *question*: a decision, or a part of one. Bars, tallies, tapes and learned players number its options.

    A card or a space is its own number, and another player is numbered by steps round the table. Passing is 0 among
    cards and spaces, and otherwise comes after the rest.
    """

    name: str = ""  # Such as "buy", or "attack.target".
    number: int = 0  # Among the game's questions.
    place: int = 0  # Among the decision's.
    among: str = LISTED
    names: tuple[str, ...] = ()  # Unless a sheet or a board gives them.
    values: Sequence[Any] = ()  # What a listed option is to the rules and to strategies.
    is_numbered: bool = False  # The values are 0, 1, 2 and so on, with names or without.
    setting: str = ""  # The sheet or the board.
    sheet: int = 0
    piles: tuple[Pile, ...] = ()
    stock: Counter | Dice | None = None  # If only the kinds that it holds, or the faces that show, are offered.
    price: str = ""  # The attribute of the cards that a budget is held against.
    keeps_order: bool = False  # Its options come as the rules list them.
    passing: str = ""  # The name of the option of choosing nothing, if it has one.

    @cached_property
    def is_from_setting(self) -> bool:
        return self.among in (CARDS, SPACES)

    @cached_property
    def is_plain(self) -> bool:
        """Unless the rules say otherwise, it offers all its options and no other."""
        return self.among == LISTED and self.stock is None and not self.passing

    @cached_property
    def is_small(self) -> bool:
        """Whether it surely fits the room that a table starts with."""
        return not self.is_from_setting and self.count < USUAL_ROOM

    @cached_property
    def first(self) -> int:
        """The number of the first option that is not a pass."""
        return int(self.is_from_setting)

    @cached_property
    def count(self) -> int:
        """Of its own options, without passing."""
        return len(self.names)

    @cached_property
    def nothing(self) -> int:
        """The number of passing."""
        return 0 if self.is_from_setting else self.count

    @cached_property
    def numbers(self) -> Mapping[Hashable, int] | None:
        """By value, or by name where the values are numbers. None if the values cannot be keys."""
        keys = self.names if self.is_numbered else self.values
        try:
            return {key: number for number, key in reversed(list(enumerate(keys)))}
        except TypeError:
            return None

    def option_names(self, rules: Any) -> tuple[str, ...]:
        """In the order of their numbers. `rules` are as the game's own code reads them."""
        if self.is_from_setting:
            return self.passing or PASS, *getattr(rules, self.setting).name[1:]
        return *self.names, *[self.passing] * bool(self.passing)


@dataclass(frozen=True, kw_only=True, eq=False)
class Choice:
    """A decision, as the table asks it."""

    name: str
    number: int
    parts: tuple[Part, ...]
    view: Any = None  # The designer's own NamedTuple class, if there is one.
    given_view: Any = None  # The class as it was declared, which may be a dataclass.
    option: Any = None  # For a decision in parts, the NamedTuple class of a whole option.
    is_several: bool = False
    shown: Any = None  # Gives what a written strategy weighs in the place of an option, from the view and the option.
    takes_highest: bool = False  # Strategies give scores, and not weights.
    is_optional: bool = False  # A player need not make it.

    @cached_property
    def own_kinds(self) -> tuple[type | None, ...]:
        """For each field of the designer's view: the kind of number that it is declared as, if it is one."""
        if not getattr(self.view, "__annotations__", {}).keys() >= set(getattr(self.view, "_fields", ())):
            return (None,) * len(self.view._fields)
        return tuple(NUMBER_KINDS.get(kind) for kind in field_kinds(self.view)) if self.view else ()

    @cached_property
    def own_fields(self) -> tuple[tuple[str, type | None], ...]:
        return tuple(zip(self.view._fields, self.own_kinds, strict=True)) if self.view else ()


@dataclass(frozen=True, eq=False)
class Box:
    sheets: tuple[CardSheet, ...] = ()
    boards: tuple[str, ...] = ()  # Their names.
    piles: tuple[Pile, ...] = ()
    counters: tuple[Counter, ...] = ()
    dice: tuple[Dice, ...] = ()
    setups: tuple[Dealt, ...] = ()
    choices: Mapping[str, Choice] = field(default_factory=dict)  # By decision.
    shown: tuple[ViewField, ...] = ()  # By `game.show`.
    is_narrated: bool = True  # Otherwise a replay has only what the rules say.

    @property
    def components(self) -> tuple[Pile | Counter | Dice | Dealt, ...]:
        return *self.piles, *self.counters, *self.dice, *self.setups

    @cached_property
    def questions(self) -> tuple[Part, ...]:
        return tuple(part for choice in self.choices.values() for part in choice.parts)

    @cached_property
    def points(self) -> Counter | None:
        """The counter that `table.gain` adds to."""
        return next((each for each in self.counters if (each.name, each.labels, each.per_seat) == _POINTS), None)

    @property
    def counts_choices(self) -> bool:
        """Whether every run tallies how often each option is offered and taken."""
        return bool(self.sheets) or any(part.among != LISTED for part in self.questions)

    @cached_property
    def setup_values(self) -> int:
        """How many all its setups have."""
        return sum(len(each.values) for each in self.setups)

    @property
    def slots(self) -> int:
        return sum(pile.seats or 1 for pile in self.piles)

    @property
    def fingerprint(self) -> str:
        """Of all that the machine code and the meaning of a stored game depend on."""
        sheets = [(sheet.name, sheet.price) for sheet in self.sheets]
        return fingerprint_of(sheets, self.components, list(self.choices.values()), self.shown)

    @property
    def private(self) -> list[str]:
        """The names of the components that only their owner sees."""
        declared = {each.name: each.setup if isinstance(each, Dealt) else each for each in self.components}
        return [name for name, each in declared.items() if each.seen_by == OWNER]

    def view_fields(self, own: Any = None) -> Iterator[ViewField]:
        """Those that follow the fields of `own`, a designer's view class. Only its `points` may replace one."""
        for component in self.components:
            for each in component.view_fields():
                if not (each.name == POINTS and POINTS in getattr(own, "_fields", ())):
                    yield each
        yield from self.shown


_POINTS = POINTS, (None,), True
