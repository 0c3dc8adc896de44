"""What finished jobs returned, so that none is done twice: in one run, in a resumed run, or in a later one.

A job depends only on what its key stands for. So losing an entry costs time, and never changes a result.
"""

import base64
import contextlib
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from tabletop_balance.simulate import cache, tallies
from tabletop_balance.simulate.cache import reuses_results
from tabletop_balance.simulate.files import append, write_whole
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress

_GAMES = "games-"
_LEAST_TO_COMPACT = 2**20  # In bytes.


class Games(NamedTuple):
    """The job of playing a setting's first `target` games."""

    series: str  # Equal for settings that play the same games.
    target: int
    is_cached: bool

    @classmethod
    def of(cls, setting: Setting, seed: int, target: int) -> "Games":
        return cls(cache.digest(setting.fingerprint, seed), target, reuses_results() and setting.is_self_contained)

    @property
    def key(self) -> str:
        return f"{_GAMES}{self.series}-{self.target}"


class JobStore:
    """Serves one version of a designer's code. An unfinished run gives it a `log`, since the cache may be cleared."""

    def __init__(self, log: Path | None = None) -> None:
        self._log, self._results = log, _read(log) if log else {}
        self._targets: dict[str, set[int]] = defaultdict(set)  # By series: those that were reached.
        self._logged = self.size

    @property
    def size(self) -> int:
        return sum(map(len, self._results.values()))

    @property
    def has_games(self) -> bool:
        return any(key.startswith(_GAMES) for key in self._results)

    def __contains__(self, key: str) -> bool:
        return key in self._results

    def __getitem__(self, key: str) -> bytes:
        return self._results[key]

    def get(self, key: str, *, is_cached: bool = True) -> bytes | None:
        if is_cached and key not in self._results and (content := cache.fetch(key)):
            self._keep({key: content})
        return self._results.get(key)

    def put(self, key: str, content: bytes) -> None:
        cache.keep(key, content)
        self._keep({key: content})

    def progress(self, job: Games) -> Progress:
        """As far as it is known: from this very job, or else from a shorter one of the same games."""
        shorter = job._replace(target=self.reached(job))
        if not (content := self.get(job.key, is_cached=job.is_cached) or self._results.get(shorter.key)):
            return Progress(job.target)
        played, counts, had_no_weight = json.loads(content)
        self._targets[job.series].add(job.target if played == job.target else 0)
        return Progress(job.target, played, tallies.from_json(counts), had_no_weight)

    def reached(self, job: Games) -> int:
        """The longest finished job of the same games that is no longer than this one."""
        return max((target for target in self._targets[job.series] if target <= job.target), default=0)

    def put_progress(self, jobs: Iterable[tuple[Games, Progress]]) -> None:
        """An unfinished job's entry is a checkpoint, which the next one replaces."""
        results = {}
        for job, progress in jobs:
            stored = progress.played, tallies.to_json(progress.tallies), progress.had_no_weight
            results[job.key] = json.dumps(stored).encode()
            if progress.played == job.target:
                self._targets[job.series].add(job.target)
                if job.is_cached:
                    cache.keep(job.key, results[job.key])
        self._keep(results)

    def _keep(self, results: Mapping[str, bytes]) -> None:
        self._results |= results
        if not (self._log and results):
            return
        self._logged += sum(map(len, results.values()))
        if self._logged > max(_LEAST_TO_COMPACT, 2 * self.size):  # Most of the log is replaced checkpoints.
            write_whole(self._log, _lines(self._results))
            self._logged = self.size
        else:
            append(self._log, _lines(results))


def _lines(results: Mapping[str, bytes]) -> bytes:
    """Each starts with a line break, since a crash may have cut the last one short."""
    return b"".join(
        f"\n{key} {_checksum(key, content)} ".encode() + base64.b64encode(content) for key, content in results.items()
    )


def _checksum(key: str, content: bytes) -> str:
    return hashlib.sha256(key.encode() + content).hexdigest()


def _read(log: Path) -> dict[str, bytes]:
    """Passes over a damaged line: its job is simply done again."""
    results = {}
    for line in log.read_bytes().splitlines() if log.is_file() else ():
        with contextlib.suppress(ValueError):
            key, checksum, encoded = line.decode().split(" ")
            if _checksum(key, content := base64.b64decode(encoded)) == checksum:
                results[key] = content
    return results
