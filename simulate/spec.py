"""The game interface. To the engine a game is only this: a setting in, a range of games played, tallies out."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from tabletop_balance.simulate.characters import Setup
from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.ending import Ending
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.learning.glossary import Glossary, as_declared
from tabletop_balance.simulate.learning.shape import Arena, DecisionShape, UnlearnableError
from tabletop_balance.simulate.options import Option, Rules
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision
from tabletop_balance.simulate.tallies import Tallies

if TYPE_CHECKING:
    from tabletop_balance.simulate.game.match import CustomMatch
    from tabletop_balance.simulate.learning.player import LearnedPlayer
    from tabletop_balance.simulate.solving.solver import Solver


@dataclass(frozen=True)
class Measure:
    name: str
    meaning: str
    is_rate: bool = False  # It lies between 0 and 1.
    # For one part of a split measure: the measure, and whether it is split by `character`, `seat` or `item`.
    whole: str | None = None
    split: str | None = None


# Those of any game of rivals that keeps a running score.
STORY_MEASURES = (
    Measure("lead_changes", "Times in a game that a round ends with a new sole leader."),
    Measure("comeback", "Games won by someone who was last at the halfway point.", is_rate=True),
    Measure("runaway", "Games in which one player leads alone from the halfway point to the end.", is_rate=True),
    Measure("snowball", "Games in which the sole leader at halfway also scores the most after it.", is_rate=True),
)


class Match(Protocol):
    """A setting made ready to play. Games are numbered from 0, and each depends on nothing but its number."""

    def play(self, first: int, count: int) -> Tallies:
        """Called from many threads at once."""

    def replay(self, number: int) -> Replay: ...


class GameSpec(ABC):
    name: str
    title: str
    table_sizes: Sequence[int]
    characters: Sequence[str] = ()
    setups: Sequence[Setup] = ()
    decisions: Sequence[Decision]
    # Names of the decisions that the game makes in its own usual way, for a player who has no policy for them.
    optional_decisions: frozenset[str] = frozenset()
    # Traits for a part of play that is no decision. They come from the last whole player, beneath any add-ons.
    whole_player_traits: frozenset[str] = frozenset()
    options: Sequence[Option]
    measures: Sequence[Measure]
    ending: Ending = Ending()
    # What the rulebook leaves open and no setting covers.
    assumptions: Sequence[str] = ()
    # Games in the first chunk, before the engine knows how fast they are.
    first_chunk: int = 256
    # For a designer's own game: its file, if it has one, and the fingerprint of its code.
    source: str | None = None
    code_hash: str | None = None
    play: Snapshot | None = None  # Its rules.
    inputs: Mapping[str, str] = {}  # Digests of the files that its code read.
    weights: Path | None = None  # The folder of the learned players that come with it.
    learned_games = sys.maxsize  # The most that those play at a table of the default study, since they are slow.

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(decision.role for decision in self.decisions))

    def extended(self, values: Iterable[tuple[str, object]]) -> "GameSpec":
        """The game with the characters that these keys and values add to it, and with those characters' options."""
        return self

    def characters_under(self, rules: Rules) -> Sequence[str]:
        """The characters in the box under these rules, in the order in which tallies and views number them."""
        return self.characters

    @abstractmethod
    def prepare(self, setting: Setting, key: Key) -> Match: ...

    def obstacles(self, setting: Setting) -> Sequence[Obstacle]:
        """What keeps a setting's rules or strategies from being compiled."""
        return ()

    def sample(self, setting: Setting, key: Key) -> "CustomMatch":
        """A table at which no game has been tried, and which can play in Python: to count its work, or to check it."""
        raise NotImplementedError

    def arena(self, setting: Setting, key: Key) -> Arena:
        """The table that `prepare` sets, for a player to learn at. It reports every seat's reward, whoever holds it."""
        raise UnlearnableError(f"{self.name} has no learned player. Name another strategy.")

    def why_unsolvable(self, players: int) -> str:
        """What rules out a perfect player at a table of this size, if the game's declarations show anything."""
        return "it hides its cards"

    def solver(self, effort: float) -> "Solver":
        raise NotImplementedError

    def is_deep(self, setting: Setting) -> bool:
        """Whether two sides play it with no luck and no declared secret, along more lines than self-play covers."""
        return False

    def may_look_ahead(self, setting: Setting, player: "LearnedPlayer") -> bool:
        """Whether its rules can be searched, and hide nothing but the luck to come."""
        return False

    def glossary(self, setting: Setting, decision: DecisionShape) -> Glossary:
        """The words for one of the arena's decisions."""
        return as_declared(decision, [str(option) for option in range(decision.options)])

    @abstractmethod
    def check(self, players: int, rules: Rules) -> None:
        """Refuses rules that make sense one by one but not together."""

    def symmetries(self, setting: Setting) -> list[str]:
        """Which of `seat` and `character` the rules and strategies make exactly equal."""
        return []

    def repairs(self, rules: Rules) -> dict[str, Any]:
        """Values that correct the flaws which `tables` shows, by setting, for `balance tune` to propose."""
        return {}

    def tables(self, setting: Setting) -> dict[str, list[dict[str, Any]]]:
        """Tables of exact figures about a setting, by name. They are stored, so that reports need only the results."""
        return {}
