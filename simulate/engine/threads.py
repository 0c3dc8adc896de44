"""The pool that plays on this machine's cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

from tabletop_balance.simulate.cores import available_cores
from tabletop_balance.simulate.engine.scheduler import EXPECTED, Pending, Timed, play_timed
from tabletop_balance.simulate.game import Match
from tabletop_balance.simulate.setting import Setting

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.jobs import Job


class Threads:
    """The default pool. It lives for one run, so that a process forked later inherits no dead threads."""

    chunk_seconds = 0.1

    def __init__(self, count: int | None = None) -> None:
        self.width = count or available_cores()
        self._players = ThreadPoolExecutor(self.width, "balance-play")
        # Not the main thread, which must stay free to notice Ctrl-C.
        self._compiler = ThreadPoolExecutor(1, "balance-compile")
        self._scout = ThreadPoolExecutor(1, "balance-scout")
        self._matches: dict[tuple[Setting, int], Future[Match]] = {}
        self._foreseen: set[object] = set()

    def foresee(self, settings: Sequence[Setting], seed: int) -> None:
        def compile_only(setting: Setting) -> None:
            setting.prepare(seed)  # Any mistake shows again when the setting's turn comes.

        for position, setting in enumerate(settings):
            policies = (policy for player in setting.strategies.values() for policy in player.policies.values())
            code = {(setting.game.name, setting.players, policy.code_key) for policy in policies}
            if position >= EXPECTED and code - self._foreseen and self.width > 1:
                self._scout.submit(compile_only, setting)
            self._foreseen |= code

    def expect(self, setting: Setting, seed: int) -> None:
        if (setting, seed) not in self._matches:
            self._matches = dict(list(self._matches.items())[-1:])
            self._matches[setting, seed] = self._compiler.submit(setting.prepare, seed)

    def submit(self, setting: Setting, seed: int, first: int, count: int) -> Pending[Timed]:
        self.expect(setting, seed)
        match = self._matches[setting, seed]
        return self._players.submit(lambda: play_timed(match.result(), first, count))

    def run(self, job: "Job", told: Callable[[int], None]) -> Pending[bytes]:
        def work() -> bytes:
            told(0)
            return job.work(job.setting, *job.arguments, told)

        return self._players.submit(work)

    def close(self) -> None:
        self._matches = {}
        for executor in (self._scout, self._compiler, self._players):
            executor.shutdown(wait=False, cancel_futures=True)
