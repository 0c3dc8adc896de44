"""A log as plain data: all that its tables and its report are made from. docs/playtests.md describes the format."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from tabletop_balance.simulate.errors import BalanceError

FORMAT = 2  # Adds diaries to format 1, whose records are read as they stand.
UNKNOWN = -1
NO_SIZE = 0  # Of the tables of a diary that does not give them.


@dataclass(frozen=True)
class Tables:
    """The plays of one version at one table size. Each list has `size` entries for a play, one play after another."""

    version: str
    size: int
    players: list[int]  # Places in `Record.players`, or UNKNOWN.
    hands: list[int]  # Places in `Record.hands`.
    seats: list[int]  # From 1, or 0 if unknown.
    won: list[int]

    @property
    def plays(self) -> int:
        return len(self.won) // self.size


@dataclass(frozen=True)
class Count:
    size: int
    by: str
    name: str
    games: int
    wins: int
    fair: float | None
    is_tied: bool  # To a player.


@dataclass(frozen=True)
class Joint:
    """One version's team plays, its co-operative ones, or those of a diary."""

    version: str
    ending: str
    plays: list[list[int]]  # Each table size, and its number of plays.
    counts: list[Count]


@dataclass(frozen=True)
class SetAside:
    file: str
    place: str
    reason: str
    plays: int


@dataclass(frozen=True)
class Simulated:
    """One win rate of the run that the log is set against."""

    style: str
    size: int
    by: str
    name: str
    value: float
    low: float
    high: float
    verdict: str


@dataclass(frozen=True)
class Record:
    title: str
    files: list[str]
    margin: float  # In percentage points.
    players: list[str]  # Stand-ins, unless `has_names`.
    has_names: bool
    characters: list[str]
    hands: list[list[int]]  # The characters that one player held at once: none, one or several.
    tables: list[Tables]  # The oldest version first.
    set_aside: list[SetAside]
    other_games: int  # Plays of them in the same files.
    assumptions: list[str]
    warnings: list[str]
    simulated: list[Simulated] = field(default_factory=list)
    joint: list[Joint] = field(default_factory=list)
    # The run's targets: for a co-operative table, and for each team.
    band: list[float] = field(default_factory=list)
    shares: dict[str, float] = field(default_factory=dict)

    @property
    def plays_by_size(self) -> Counter[int]:
        found: Counter[int] = Counter()
        for size, plays in (*((t.size, t.plays) for t in self.tables), *(p for j in self.joint for p in j.plays)):
            found[size] += plays
        return found

    @property
    def used(self) -> int:
        return self.plays_by_size.total()

    @property
    def unused(self) -> int:
        return sum(each.plays for each in self.set_aside)

    def to_json(self) -> dict[str, Any]:
        nested = {name: [vars(each) for each in getattr(self, name)] for name in _NESTED}
        return {"playtests_format": FORMAT, **vars(self), **nested, "joint": list(map(asdict, self.joint))}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Record":
        fields = {name: each for name, each in stored.items() if name != "kind"}
        if (version := fields.pop("playtests_format")) > FORMAT:
            raise BalanceError(
                f"these playtests have format {version}, from a newer release. This one reads up to format {FORMAT}: "
                "upgrade tabletop-balance."
            )
        nested = {name: [kind(**each) for each in fields[name]] for name, kind in _NESTED.items()}
        joint = [Joint(**each | {"counts": [Count(**c) for c in each["counts"]]}) for each in fields.get("joint", ())]
        return cls(**{**fields, **nested, "joint": joint})


_NESTED: dict[str, type] = {"tables": Tables, "set_aside": SetAside, "simulated": Simulated}
