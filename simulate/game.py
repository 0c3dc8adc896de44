"""The game interface. To the engine a game is only this: a setting in, a range of games played, tallies out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.characters import possible_cast
from tabletop_balance.simulate.options import Option, Rules, essence
from tabletop_balance.simulate.plugins.inputs import digests, watching
from tabletop_balance.simulate.plugins.policy import BoundPolicy, Player, Policy
from tabletop_balance.simulate.plugins.strategy import Decision
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.tallies import Tallies


@dataclass(frozen=True)
class Measure:
    name: str
    meaning: str
    is_rate: bool = False  # It lies between 0 and 1.


class Match(Protocol):
    """A setting made ready to play. Games are numbered from 0, and each depends on nothing but its number."""

    def play(self, first: int, count: int) -> Tallies:
        """Called from many threads at once."""

    def replay(self, number: int) -> list[str]: ...


class GameSpec(ABC):
    name: str
    title: str
    table_sizes: Sequence[int]
    characters: Sequence[str] = ()
    decisions: Sequence[Decision]
    options: Sequence[Option]
    measures: Sequence[Measure]
    # What the rulebook leaves open and no setting covers.
    assumptions: Sequence[str] = ()
    # Games in the first chunk, before the engine knows how fast they are.
    first_chunk: int = 256
    # For a designer's own game: its file, if it has one, and the fingerprint of its code.
    source: str | None = None
    code_hash: str | None = None
    inputs: Mapping[str, str] = {}  # Digests of the files that its code read.

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(decision.role for decision in self.decisions))

    @abstractmethod
    def prepare(self, setting: "Setting", key: Key) -> Match: ...

    @abstractmethod
    def check(self, players: int, rules: Rules) -> None:
        """Refuses rules that make sense one by one but not together."""

    def symmetries(self, setting: "Setting") -> list[str]:
        """Which of `seat` and `character` the rules and strategies make exactly equal."""
        return []

    def repairs(self, rules: Rules) -> dict[str, Any]:
        """Values that correct the flaws which `tables` shows, by setting, for `balance tune` to propose."""
        return {}

    def tables(self, setting: "Setting") -> dict[str, list[dict[str, Any]]]:
        """Tables of exact figures about a setting, by name. They are stored, so that reports need only the results."""
        return {}


@dataclass(frozen=True, eq=False)
class Setting:
    """One table to simulate. A rule that has no effect at this table is None."""

    game: GameSpec
    players: int
    rules: Rules
    # By role (`killer`), and for a mixed table by role and seat or character (`killer@2`, `killer@Zeca`).
    strategies: Mapping[str, Player]
    varied: Mapping[str, Any] = field(default_factory=dict)
    style: str = ""  # The strategies' plain name, before any of their parameters is varied.
    # Set on the side studies that answer a report's questions. They count toward no verdict on the game itself.
    experiment: str | None = None

    def player(self, role: str, seat: int, character: str | None = None) -> Player:
        """Who plays `role` in a seat counted from 0. A character's strategy goes before a seat's."""
        slots = (f"{role}@{character}", f"{role}@{seat + 1}", role)
        return next(self.strategies[slot] for slot in slots if slot in self.strategies)

    @cached_property
    def cast(self) -> list[str]:
        """The characters that can be dealt."""
        return possible_cast(self.game.characters, self.players, self.rules) if self.game.characters else []

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Leaves out defaults, so that a later release can add a rule without changing anybody's games."""
        changed = {}
        for option in self.game.options:
            value, default = self.rules[option.name], self.rules[option.follows] if option.follows else option.default
            if value is not None and essence(value) != essence(default):
                changed[option.name] = essence(value)
        strategies = {slot: player.identity for slot, player in self.strategies.items()}
        return {"game": self.game.name, "players": self.players, "rules": changed, "strategies": strategies}

    @cached_property
    def plugin_hashes(self) -> dict[str, str | None]:
        """By slot. A plug-in's tables count by their content, which may come from any file."""

        def with_tables(player: Player) -> str | None:
            theirs = [each for each in player.policies.values() if each.table and each.checks_bounds]
            tables = [digest(each.build_table(self.players, self.rules).tobytes()) for each in theirs]
            return digest(player.plugin_hash, tables) if tables else player.plugin_hash

        return {slot: with_tables(player) for slot, player in self.strategies.items()}

    def plugin_inputs(self, slot: str) -> dict[str, str]:
        """Digests of the files that a plug-in read when it was loaded, or reads for its tables."""
        found: dict[str, str] = {}
        for policy in self.strategies[slot].policies.values():
            found |= policy.snapshot.inputs
            if policy.table and policy.checks_bounds:
                with watching() as opened:
                    policy.build_table(self.players, self.rules)
                found |= digests(opened, Path(policy.snapshot.function.__code__.co_filename).parent)
        return found

    def bound_policies(self) -> dict[Policy, BoundPolicy]:
        policies = {policy for player in self.strategies.values() for policy in player.policies.values()}
        return {policy: policy.pack(self.players, self.rules) for policy in policies}

    def key(self, seed: int) -> Key:
        return stream_key(seed, self.identity)

    def prepare(self, seed: int) -> Match:
        return self.game.prepare(self, self.key(seed))
