"""How a game ends: who can win it, and what the designer would call balanced."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

RIVALS, COOPERATIVE, TEAMS, SCORE = "rivals", "cooperative", "teams", "score"


@dataclass(frozen=True)
class Ending:
    """Each against all, unless it has a band or teams."""

    band: tuple[float, float] | None = None  # The least and the most of its games that the table should win.
    teams: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()  # Each team's fair share of the wins.
    length: str = ""  # What a game's length is counted in, such as `turns`, if it is counted.

    def kind(self, players: int) -> str:
        """Alone, with nobody to beat and no band, one plays for a score."""
        if self.band:
            return COOPERATIVE
        if self.teams:
            return TEAMS
        return RIVALS if players > 1 else SCORE

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Ending":
        fields: dict[str, Any] = {
            name: tuple(each) if isinstance(each, list) else each for name, each in stored.items()
        }
        return cls(**fields)
