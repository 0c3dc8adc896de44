"""What a study found by watching a table's learned players, and by experiments on them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from tabletop_balance.analysis.results.statistics import Estimate

# The figures of suspense. The first is a share of the game, and the last two are of the sides at halfway.
DECIDED_AT, FAVOURITE_CHANGES, FAVOURITE_WINS, OUTSIDER_WINS = SUSPENSE = (
    "decided_at",
    "favourite_changes",
    "favourite_wins",
    "outsider_wins",
)
POINTS = "points"  # The family of the plans that go for a source of points. Any other is a column of a sheet.
DOMINATES, HOLDS, LAGS, FAILS, NO_PLAN = "dominates", "holds its own", "lags", "falls short", "is no plan"


@dataclass(frozen=True)
class Suspense:
    """From the players' own chances of winning. It has no figures unless those are calibrated."""

    games: int  # They were not used to fit anything.
    calibration_error: float  # The share of the win that the chances misplace, on average.
    figures: Mapping[str, Estimate] = field(default_factory=dict)
    by_luck: Mapping[str, float] = field(default_factory=dict)  # The same in a race of pure luck.


@dataclass(frozen=True)
class Stakes:
    """What a pick at random costs, in the decisions that have several options."""

    real: float  # The share of them in which it is shown to cost something.
    cost: float  # On average in those, as a reward.
    idle_cost: float  # The most that it may cost on average in the rest.


@dataclass(frozen=True)
class Plan:
    """A player who was pushed toward a source of points or a kind of card, at a table of learned players."""

    family: str
    name: str
    reward: Estimate
    usual: float  # The reward of a player who trained for as long with no push.
    verdict: str


@dataclass(frozen=True)
class Combo:
    """Two cards, and what they add to the reward of a seat that would have neither."""

    first: str
    second: str
    together: float
    apart: float  # The sum of what each adds without the other.
    synergy: Estimate  # The difference.
    is_found: bool


@dataclass(frozen=True)
class Observations:
    setting: int  # Its place in the run.
    suspense: Suspense | None = None
    stakes: Stakes | None = None
    plans: Sequence[Plan] = ()
    combos: Sequence[Combo] = ()  # The pairs that were retested.
    pairs: int = 0  # Those that were screened.

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Observations":
        parts = {
            "suspense": stored["suspense"] and suspense_from_json(stored["suspense"]),
            "stakes": stored["stakes"] and Stakes(**stored["stakes"]),
            "plans": [Plan(**{**each, "reward": Estimate(**each["reward"])}) for each in stored["plans"]],
            "combos": [Combo(**{**each, "synergy": Estimate(**each["synergy"])}) for each in stored["combos"]],
        }
        return cls(**{**stored, **parts})


def suspense_from_json(stored: Mapping[str, Any]) -> Suspense:
    return Suspense(**{**stored, "figures": {name: Estimate(**each) for name, each in stored["figures"].items()}})
