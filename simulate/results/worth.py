"""What a study found each card and option to be worth."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

DOMINANT, DEAD, FINE = "dominant", "dead", "fine"
DEALT = "dealt"  # In the place of a decision.
COLUMNS = ("decision", "name", "offered", "taken", "worth", "low", "high", "verdict", "suggested_price")


@dataclass(frozen=True)
class Worth:
    decision: str
    name: str
    offered: float  # Times a game, to one seat.
    taken: float
    worth: float  # In points of win rate, or of the score in a game played for one.
    low: float
    high: float
    verdict: str
    suggested_price: int | None
    price: int | None
    cell: str  # The price's key, such as `cards.Gold.cost`.
    sheet: str  # Empty for a named option.
    is_card: bool  # Whether it speaks of the card itself, and not of naming or discarding it.
    is_retrained: bool
    victims: Sequence[str]  # What it crowds out, if it is dominant.

    @property
    def is_faulty(self) -> bool:
        return self.verdict in (DOMINANT, DEAD)


@dataclass(frozen=True)
class Valuation:
    setting: int  # Its place in the run.
    margin: float  # In the units of a worth.
    rows: Sequence[Worth]

    @property
    def deciding(self) -> list[Worth]:
        """The rows that judge a card or option. If nobody gains a sheet's cards, the choices made of them do."""
        gained = {each.sheet for each in self.rows if each.is_card and each.sheet}
        return [each for each in self.rows if each.is_card or each.sheet not in gained]

    @property
    def repairs(self) -> dict[str, int]:
        return {each.cell: each.suggested_price for each in self.rows if each.suggested_price is not None}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Valuation":
        return cls(**{**stored, "rows": [Worth(**each) for each in stored["rows"]]})


def corrected_name(sheet: str) -> str:
    """The file that `balance tune` writes for a sheet."""
    return f"{sheet}-repriced.csv"
