"""What `tune` hands back: the versions that it tried, and the files that repeat the best."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance._study.file import study_text
from tabletop_balance._study.study import Study, anchored
from tabletop_balance._tune.search import Search
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.reports.documents.tuning import Outcome
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.spreadsheets.writer import file_of

STUDY_FILE = "tuned.toml"


@dataclass(frozen=True)
class Proposal:
    outcome: Outcome
    candidates: Frame
    study: Study  # As it was retested, without the changes.
    changes: Mapping[str, Any]
    decks: Sequence[str]  # Files that exist only as the game's own repairs.

    def files(self) -> dict[str, bytes]:
        """The study file lies in another folder than the designer's files, so it names them in full."""
        typed, files = {}, {}
        for key, value in self.changes.items():
            if shown(value) in self.decks:
                typed[key] = shown(value)
                files[shown(value)] = file_of(value)
            else:
                typed[key] = anchored(shown(value), self.study.folder)
        moved = self.study.in_full()
        changed = dataclasses.replace(moved, set={**moved.set, **typed})
        return files | {STUDY_FILE: study_text(changed, "The proposal of `balance tune`, as it was retested.").encode()}


def candidates_of(search: Search) -> Frame:
    rows = [
        {
            "changes": ", ".join(f"{key}={shown(value)}" for key, value in search.changes(version).items()),
            "size": search.size(version),
            "games": search.games[version],
            "miss": max(found.value, 0.0),
            "low": max(found.low, 0.0),
            "high": max(found.high, 0.0),
        }
        for version, found in sorted(
            search.misses.items(), key=lambda item: (max(item[1].value, 0), search.size(item[0]))
        )
    ]
    return Frame.of(rows)
