"""The independent trainings of one table's learned player, and the record of how they went."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import fingerprint
from tabletop_balance.simulate.learning import storage
from tabletop_balance.simulate.learning.player import LearnedPlayer

FORMAT = 2  # Format 1 lacks `cross_play`, `unfinished` and what is about search, which are read as none.
TRAININGS = 4
RANDOM, HALF_TRAINED, TRAINED = "random", "half-trained", "trained"
_RECORD, _HALF = "record.json", "half-trained.npz"


@dataclass(frozen=True)
class Reward:
    """What a seat gets from a finished game on average: its share of the win, or its score. NaN without any."""

    value: float
    std_error: float
    games: int
    unfinished: float = 0.0  # The share of games whose end could move a share of the wins.
    by_seat: Sequence[float] = ()


@dataclass(frozen=True)
class Gain:
    """How much more one visitor gets than the learned player would in its place, with a 95% interval."""

    name: str
    is_challenger: bool
    value: float
    low: float
    high: float
    games: int
    by_seat: Sequence[float] = ()  # The visitor's own reward in each.


@dataclass(frozen=True)
class Rung:
    """One player's reward at a table of another, or of its own kind."""

    player: str
    table: str
    reward: Reward

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Rung":
        return cls(stored["player"], stored["table"], Reward(**stored["reward"]))


def style_name(specs: Iterable[str]) -> str:
    """How a record names a table's strategies, given the spec of each role."""
    return ", ".join(dict.fromkeys(specs))


@dataclass(frozen=True)
class TrainingRecord:
    effort: float
    decisions: int  # Of each training.
    start: str  # Empty, or how the player that it began as differed: in `rules`, table `size` or `effort`.
    is_score: bool
    # By training: decisions and reward. Rivals and teams meet the finished player, and others play by themselves.
    curves: Sequence[Sequence[tuple[int, float]]]
    # The rest is measured on the first training. These are absent until it has been assessed.
    baseline: Reward | None = None
    gains: Sequence[Gain] = ()
    ladder: Sequence[Rung] = ()
    cross_play: Sequence[Rung] = ()  # `learned` and the written strategies, at each other's tables and their own.
    # If it looks ahead in play: the simulations for each decision, and what they gain on its network alone.
    simulations: int = 0
    search_gain: Gain | None = None

    @property
    def best_gain(self) -> Gain | None:
        return max(
            (gain for gain in self.gains if math.isfinite(gain.value)), key=lambda gain: gain.value, default=None
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "TrainingRecord":
        parts = {
            "curves": [[(decisions, reward) for decisions, reward in curve] for curve in stored["curves"]],
            "baseline": stored["baseline"] and Reward(**stored["baseline"]),
            "search_gain": (found := stored.get("search_gain")) and Gain(**found),
            "gains": [Gain(**each) for each in stored["gains"]],
            "ladder": list(map(Rung.from_json, stored["ladder"])),
            "cross_play": list(map(Rung.from_json, stored.get("cross_play", ()))),
        }
        return cls(**{**stored, **parts})


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Players are held as `storage.py` writes them, so a report never has to read them."""

    id: str
    weights: tuple[bytes, ...] = field(repr=False)
    half_trained: bytes = field(repr=False)  # The first training, early on.
    record: TrainingRecord = field(repr=False)

    @cached_property
    def players(self) -> tuple[LearnedPlayer, ...]:
        return tuple(storage.from_bytes(each, f"the player {self.id}") for each in self.weights)

    @cached_property
    def name(self) -> str:
        """As a strategy. Equal names play alike."""
        return f"learned-{fingerprint(b''.join(self.weights))[:8]}"

    def chances(
        self, decision: str | int, view: object, allowed: object = None, seat: int = 0, character: int = 0
    ) -> NDArray[np.float64]:
        """The chance that the first training picks each option."""
        return self.players[0].chances(decision, view, allowed, seat, character)

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "id": self.id, "trainings": len(self.weights), "record": asdict(self.record)}
        members = {_RECORD: json.dumps(header, indent=1).encode(), _HALF: self.half_trained}
        members |= {f"{number + 1}.npz": each for number, each in enumerate(self.weights)}
        stored = io.BytesIO()
        with zipfile.ZipFile(stored, "w") as archive:
            for name, content in members.items():
                member = zipfile.ZipInfo(name)
                member.create_system = 3  # Like its fixed date, so that the bytes are the same everywhere.
                archive.writestr(member, content)
        return stored.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes, place: object) -> "Ensemble":
        """`place` says where the bytes came from."""
        try:
            with zipfile.ZipFile(io.BytesIO(stored)) as archive:
                header = json.loads(archive.read(_RECORD))
                if header["format"] > FORMAT:
                    raise BalanceError(
                        f"{place} holds a learned player from a later release. Upgrade tabletop-balance."
                    )
                weights = tuple(archive.read(f"{number + 1}.npz") for number in range(header["trainings"]))
                return cls(header["id"], weights, archive.read(_HALF), TrainingRecord.from_json(header["record"]))
        except (ValueError, KeyError, TypeError, OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
            raise BalanceError(f"{place} is damaged. Restore it from a copy, or repeat the run.") from None


class Trained:
    """Stands for an ensemble wherever a strategy goes, without making the ensemble's members public."""

    _ensemble: Ensemble


def ensemble_in(spec: Ensemble | Trained) -> Ensemble:
    return spec._ensemble if isinstance(spec, Trained) else spec
