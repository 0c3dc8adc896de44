"""A designer's game as frozen data: all that the code which plays it needs to know."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.compile.snapshot import Snapshot, fingerprint_of
from tabletop_balance.simulate.ending import Ending
from tabletop_balance.simulate.game.box import Box, named
from tabletop_balance.simulate.game.views import Sight, learners_sights
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.options import Option, RuleField, rule_fields
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision

BY_CHARACTER, BY_SEAT, BY_ITEM = "character", "seat", "item"
# What a game's length is counted in: the first of these measures that it has, or else one of the two below.
LENGTH_MEASURES = ("turns", "rounds")
DECISIONS, DRAWS = "decisions", "random draws"
SOLO_SCORE = "score"  # The measure that a game played for a score is given.


@dataclass(frozen=True)
class Split:
    """A measure that is also counted in parts."""

    by: str
    names: tuple[str, ...]
    first: int  # The place of its first part among the parts of all measures.


@dataclass(frozen=True, eq=False)
class Design:
    name: str
    table_sizes: tuple[int, ...]
    characters: tuple[str, ...]
    options: tuple[Option, ...]
    measures: Mapping[str, str]  # Each one's meaning.
    splits: Mapping[str, Split]  # By measure.
    decisions: tuple[Decision, ...]
    ending: Ending
    play: Snapshot
    source: str | None
    box: Box
    prepare: Callable[[Any, Setting], object] | None = None  # From `rules`, what is worked out once a setting.
    # The rest is set for built-in games only.
    table: type | None = None  # A subclass of `Table`.
    own_counts: Callable[[], tuple[Any, ...]] | None = None  # Gives fresh arrays for what that table counts besides.
    # By decision. They are compiled in whether or not they play, so that one compiled game serves every mix of them.
    stock_policies: Mapping[str, Sequence[Policy]] = field(default_factory=dict)
    tallies_choices: bool = True  # What is offered, taken and dealt, in a game with cards.
    learners_shape: Callable[[Setting], GameShape] | None = None  # Where that table lays out a learner's view itself.

    @cached_property
    def fields(self) -> tuple[RuleField, ...]:
        return rule_fields(self.options)

    @cached_property
    def code_hash(self) -> str:
        shapes = [each.shape for each in self.fields]
        splits = [(name, split.by, split.names) for name, split in self.splits.items()]
        kind = (bool(self.ending.band), self.ending.teams, splits)
        parts = (
            self.play.fingerprint,
            fingerprint_of(self.prepare),
            shapes,
            list(self.measures),
            list(self.characters),
        )
        return digest(*parts, kind, self.box.fingerprint, self.table and self.table.__qualname__)

    @cached_property
    def has_rivals(self) -> bool:
        """Alone, a rival plays for a score."""
        return not (self.ending.band or self.ending.teams)

    @cached_property
    def keeps_standings(self) -> bool:
        """Whether the running score is followed from round to round. A built-in game has measures of its own."""
        return self.has_rivals and self.box.points is not None and self.table is None and max(self.table_sizes) > 1

    @cached_property
    def total_names(self) -> tuple[str, ...]:
        """The measures, and then their parts."""
        return *self.measures, *(f"{name}.{part}" for name, split in self.splits.items() for part in split.names)

    @cached_property
    def total_count(self) -> int:
        return len(self.total_names)

    @cached_property
    def measure_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.measures)}

    @cached_property
    def named_characters(self) -> tuple[Named, ...]:
        return named(self.characters)

    @cached_property
    def named_teams(self) -> tuple[Named, ...]:
        return named(self.ending.teams)

    @cached_property
    def learners_sights(self) -> tuple[Sight, ...]:
        return learners_sights(self.box)
