"""All that the learner knows of a game: the sizes of its decisions, and a way to have games played."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.learning.layout import MOST_OPTIONS, MOST_VIEW_NUMBERS
from tabletop_balance.simulate.learning.schema import Numbers, Reader, write_view

# Options that a seat does not take while it has another, by seat and decision.
Bars = Mapping[tuple[int, str], Collection[int]]

MOST_NARROW_COST = 5


class UnlearnableError(BalanceError):
    """The game is sound, but beyond a learned player."""


@dataclass(frozen=True)
class Catalogue:
    """The cards of a sheet, or the spaces of a board. Either is an *item*, and item 0 is none."""

    name: str
    items: tuple[str, ...]
    traits: tuple[str, ...]  # Its columns, as numbers.
    values: tuple[tuple[float, ...], ...]  # By trait, then by item.
    neighbours: tuple[tuple[int, ...], ...] = ()  # By space.


class Link(NamedTuple):
    """A field of a view that is about the items of a catalogue."""

    field: str
    catalogue: str
    each: int  # How many numbers in a row belong to one item. With 0, the field is the number of an item.
    is_guess: bool = False  # Then it is read as bare numbers too.


@dataclass(frozen=True)
class DecisionShape:
    """`fields` holds each name in the view with its count of numbers. Decisions share what they learn of a name."""

    name: str
    fields: tuple[tuple[str, int], ...]
    options: int
    # For each field of the view that holds more than numbers. `fields` then has the parts of that, as `me.coins`.
    readers: tuple[tuple[str, Reader], ...] = ()
    among: str = ""  # The catalogue whose items its options are, if any.
    links: tuple[Link, ...] = ()
    by_kind: tuple[str, ...] = ()  # Fields that never have a number for each seat, however long they are.

    def reading(self, readers: Mapping[str, Reader]) -> "DecisionShape":
        """With a reader for each field of its view."""
        fields = (each for field, reader in readers.items() for each in list(reader.fields(field)) or [(field, 0)])
        kept = {field: reader for field, reader in readers.items() if not isinstance(reader, Numbers)}
        return replace(self, fields=tuple(fields), readers=tuple(kept.items()))

    def __post_init__(self) -> None:
        if self.numbers > MOST_VIEW_NUMBERS:
            raise UnlearnableError(
                f"the view of `{self.name}` holds {self.numbers:,} numbers, and a learned player reads at most "
                f"{MOST_VIEW_NUMBERS:,}. Leave some out."
            )
        if self.options > MOST_OPTIONS:
            raise UnlearnableError(
                f"`{self.name}` has {self.options:,} options, and a learned player weighs at most {MOST_OPTIONS:,}. "
                "Split the decision in two."
            )

    @property
    def numbers(self) -> int:
        return sum(length for _, length in self.fields)

    @property
    def places(self) -> dict[str, range]:
        """Where each field's numbers are among the view's."""
        ends = accumulate(length for _, length in self.fields)
        return {name: range(end - length, end) for (name, length), end in zip(self.fields, ends, strict=True)}

    @cached_property
    def lengths(self) -> dict[str, int]:
        """The count of numbers for each field of the view itself."""
        found: dict[str, int] = {}
        for name, length in self.fields:
            field = name.partition(".")[0] if self.readers else name
            found[field] = found.get(field, 0) + length
        return found

    @property
    def flat_readers(self) -> dict[str, Reader]:
        return {name: Numbers(length) for name, length in self.lengths.items()}

    @cached_property
    def schema(self) -> tuple[Reader | None, ...]:
        """As `write_view` takes it."""
        return tuple(map(dict(self.readers).get, self.lengths)) if self.readers else ()

    def flatten(self, view: Any) -> NDArray[np.float32]:
        """A view's numbers, from its fields in order or by name."""
        names = list(self.lengths)
        values = [view[name] for name in names if name in view] if isinstance(view, Mapping) else list(view)
        if len(values) != len(names):
            raise BalanceError(f"a view of `{self.name}` has the fields {', '.join(names)}. Give each of them.")
        return write_view(values, self.schema, list(self.lengths.values()))


@dataclass(frozen=True)
class GameShape:
    players: int
    characters: int  # 0 if the game has none, and then every character is passed as 0.
    decisions: tuple[DecisionShape, ...]
    catalogues: tuple[Catalogue, ...] = ()
    teacher: str = ""  # The name of the script that the table asks for advice on the player's behalf, if any.

    def catalogue(self, name: str) -> Catalogue:
        return next(each for each in self.catalogues if each.name == name)

    def with_catalogues(self, catalogues: Collection[Catalogue]) -> "GameShape":
        """The same game after an edit to its sheets, which may have more cards or spaces, or fewer."""
        given = {each.name: each for each in catalogues}
        edited = replace(self, catalogues=tuple(given.get(each.name, each) for each in self.catalogues))
        before, after = ({each.name: len(each.items) for each in shape.catalogues} for shape in (self, edited))

        def resized(decision: DecisionShape) -> DecisionShape:
            by_item = {link.field: link.catalogue for link in decision.links if link.each}
            fields = tuple(
                (name, length // before[by_item[name]] * after[by_item[name]] if name in by_item else length)
                for name, length in decision.fields
            )
            return replace(decision, fields=fields, options=after.get(decision.among, decision.options))

        return replace(edited, decisions=tuple(map(resized, self.decisions)))

    @property
    def outline(self) -> object:
        """What a player must share with a game to play it, besides the table's size. Arrays are cut to fit."""
        return self.characters, [(each.name, list(each.lengths), each.options) for each in self.decisions]

    @property
    def widths(self) -> list[int]:
        return [each.options for each in self.decisions]

    @property
    def cost(self) -> float:
        """Of the network's work for a decision, which in compiled play is most of a training's. Pig's is about 1."""
        numbers = max((each.numbers for each in self.decisions), default=0)
        options = max((each.options for each in self.decisions if not each.among), default=0)
        items = sum(len(each.items) * (8 if each.neighbours else 1) for each in self.catalogues)
        return 1 + 0.13 * math.sqrt(numbers) + 0.02 * min(options, 100) + 0.35 * math.sqrt(items)

    @property
    def is_wide(self) -> bool:
        """Whether its views are so wide that a training ends while there is still much to learn."""
        return self.cost > MOST_NARROW_COST

    @cached_property
    def schema_key(self) -> str:
        """All of it that compiled code depends on. Empty, if its views hold only numbers."""
        schemas = [each.schema for each in self.decisions]
        return digest(schemas) if any(schemas) else ""

    def number_of(self, decision: str | int) -> int:
        if isinstance(decision, int) and 0 <= decision < len(self.decisions):
            return decision
        names = [each.name for each in self.decisions]
        return names.index(find_name(decision, names, "decision"))


class Arena(Protocol):
    """A table with the learner in some or all of its seats. Who sits in the others is the arena's own affair."""

    @property
    def shape(self) -> GameShape: ...

    @property
    def games_at_once(self) -> int:
        """Games are asked for in multiples of this."""

    def play(self, memory: int, first: int, count: int) -> None:
        """Plays the games of these numbers, asking the `Memory` at this address and telling it the rewards.

        A game must depend on nothing but its number and the players.
        """
