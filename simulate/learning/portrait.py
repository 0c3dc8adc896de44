"""How a learned player plays, as plain data that is stored with its run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Threshold:
    """Of two options, the player turns to one as a field of its view passes some value."""

    field: str
    option: str
    is_rising: bool  # Whether it takes the option above the value, or below.
    # The times are grouped by what moves the turn most: another field, the seat, or if empty the player's own hopes.
    by: str
    groups: Sequence[Sequence[float]]  # The least and most of that in each group.
    # For each group: where it turns, and the option's chance at each of `places`.
    turns: Sequence[float]
    places: Sequence[float]
    chances: Sequence[Sequence[float]]
    usual: float
    share: float  # Of the times. At the others, the rest of the view settles the choice.


@dataclass(frozen=True)
class Trend:
    """How often it takes each option at each value or range of one field."""

    field: str
    ranges: Sequence[Sequence[float]]
    shares: Sequence[Sequence[float]]  # By range and option. They add up to 1 in each range.


@dataclass(frozen=True)
class Situation:
    view: Mapping[str, Sequence[float]]
    share: float  # Of the times that this decision is made.
    chances: Sequence[float]


@dataclass(frozen=True)
class Habit:
    """One decision. Times when only one option was allowed do not count."""

    decision: str
    options: Sequence[str]
    per_game: float
    offered: Sequence[float]  # By option: the share of the times.
    taken: Sequence[Sequence[float | None]]  # By training and option: the share of the times that it was offered.
    sure: float  # The share of the times that it gives one option at least nine chances in ten.
    heeded: Mapping[str, float]  # By term that varies: how much of its choice changes with that of another time.
    varies: bool  # Whether the view was ever different.
    situations: Sequence[Situation]  # The commonest.
    threshold: Threshold | None
    trend: Trend | None
    note: str = ""  # Explains the game's own words.

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Habit":
        parts = {
            "situations": [Situation(**each) for each in stored["situations"]],
            "threshold": stored["threshold"] and Threshold(**stored["threshold"]),
            "trend": stored["trend"] and Trend(**stored["trend"]),
        }
        return cls(**{**stored, **parts})
