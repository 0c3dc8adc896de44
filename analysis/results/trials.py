"""The changes that a study tested for what it found unfair, each with the games before and after it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from tabletop_balance.analysis.results.manifest import Manifest, SettingRecord
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.simulate import tallies
from tabletop_balance.simulate.learning.ensemble import TrainingRecord


@dataclass(frozen=True)
class Trial:
    game: str
    target: str  # One of `targets.FAIRNESS`.
    tried: int  # Versions, besides the game as it is.
    changes: dict[str, Any]  # The best of them, as typed. Empty if none helped.
    runs: Sequence[Run]  # Before and after the changes, if there are any, on a fresh seed.
    is_retrained: bool = True  # False only in runs of release 1.0.0, whose players had not learned the change.

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "runs": [_stored(run) for run in self.runs]}

    @classmethod
    def from_json(cls, stored: dict[str, Any], manifest: Manifest) -> "Trial":
        return cls(**{**stored, "runs": [_loaded(each, manifest) for each in stored["runs"]]})


def _stored(run: Run) -> dict[str, Any]:
    return {
        "seed": run.manifest.seed,
        "settings": [vars(each.setting) for each in run.results],
        "games": [each.games for each in run.results],
        "tallies": [tallies.to_json(each.tallies) for each in run.results],
        "records": {name: asdict(record) for name, record in run.records.items()},
    }


def _loaded(stored: dict[str, Any], manifest: Manifest) -> Run:
    own = replace(manifest, seed=stored["seed"], settings=[SettingRecord(**each) for each in stored["settings"]])
    records = {name: TrainingRecord.from_json(each) for name, each in stored.get("records", {}).items()}
    return Run(own, stored["games"], [tallies.from_json(each) for each in stored["tallies"]], records=records)
