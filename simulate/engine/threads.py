"""The pool that plays on this machine's cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING

from tabletop_balance.simulate.cores import available_cores
from tabletop_balance.simulate.engine.compiling import SecondCompiler
from tabletop_balance.simulate.engine.scheduler import EXPECTED, Pending, Timed, play_timed
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import Match

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.jobs import Job

_MUCH_TO_COMPILE, _SECONDS_IF_CACHED = 16, 1.5  # In settings that need new code.


class Threads:
    """The default pool. It lives for one run, so that a process forked later inherits no dead threads."""

    chunk_seconds = 0.1

    def __init__(self, count: int | None = None) -> None:
        self.width = count or available_cores()
        self._players = ThreadPoolExecutor(self.width, "balance-play")
        # Not the main thread, which must stay free to notice Ctrl-C.
        self._compiler = ThreadPoolExecutor(1, "balance-compile")
        self._scout = ThreadPoolExecutor(1, "balance-scout")
        self._waiter = ThreadPoolExecutor(1, "balance-second-compiler")
        self._second: SecondCompiler | None = None
        self._matches: dict[tuple[Setting, int], Future[Match]] = {}
        self._foreseen: set[object] = set()

    def foresee(self, settings: Sequence[Setting], seed: int) -> None:
        fresh = []
        for position, setting in enumerate(settings):
            policies = (policy for player in setting.strategies.values() for policy in player.policies.values())
            code = {(setting.game.name, setting.players, policy.code_key) for policy in policies}
            if position >= EXPECTED and code - self._foreseen and self.width > 1:
                fresh.append(setting)
            self._foreseen |= code
        ahead = [self._scout.submit(_compile, setting, seed) for setting in fresh]
        if len(fresh) >= _MUCH_TO_COMPILE and not self._second:
            self._second = SecondCompiler(fresh[: len(fresh) // 3 : -1], seed)  # From the other end.
            self._waiter.submit(_run_unless_cached, self._second, ahead[0])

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
        if self._second:
            self._second.stop()
        for executor in (self._waiter, self._scout, self._compiler, self._players):
            executor.shutdown(wait=False, cancel_futures=True)


def _compile(setting: Setting, seed: int) -> None:
    """The match is dropped, to spare memory. Any mistake shows again when the setting's turn comes."""
    setting.prepare(seed)


def _run_unless_cached(second: SecondCompiler, first: Future[None]) -> None:
    if not wait([first], _SECONDS_IF_CACHED).done:
        second.run()
