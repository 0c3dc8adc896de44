"""The pool that plays on this machine's cores."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from tabletop_balance.simulate.cores import available_cores
from tabletop_balance.simulate.engine import ahead, remote
from tabletop_balance.simulate.engine.processes import Processes
from tabletop_balance.simulate.engine.scheduler import Pending, Timed, play_timed
from tabletop_balance.simulate.errors import BalanceError, warn
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import Match

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.jobs import Job

Result = TypeVar("Result")


class Threads:
    """The default pool. It lives for one run, so that a process forked later inherits no dead threads.

    Compiled games run on its threads. For a plain game each thread waits for a process.
    """

    chunk_seconds = 0.1

    def __init__(self, count: int | None = None) -> None:
        self.width = count or available_cores()
        self._players = ThreadPoolExecutor(self.width, "balance-play")
        # Not the main thread, which must stay free to notice Ctrl-C.
        self._compiler = ThreadPoolExecutor(1, "balance-compile")
        self._scout = ThreadPoolExecutor(1, "balance-scout")
        self._processes, self._can_send = Processes(), self.width > 1
        self._ready: dict[tuple[Setting, int], Future[Callable[[int, int], Timed]]] = {}
        self._foreseen: set[object] = set()
        self._tried: set[tuple[str, int]] = set()

    def foresee(self, settings: Sequence[Setting], seed: int) -> None:
        """A built-in game is compiled while the first tables play. A designer's was when it was checked."""
        ours = [each for each in settings[1:] if not each.game.code_hash and self.width > 1]
        if ours and not settings[0].learned:
            learned = (each for each in ours if each.learned and not any(each.plugin_hashes.values()))
            ahead.start({_code_name(each): functools.partial(remote.pack_games, each, seed) for each in learned})
        # Tables like the first mostly share its code, so the scout would only wait for that.
        for setting in sorted((each for each in ours if not each.learned), key=lambda e: e.game is settings[0].game):
            code = {(setting.players, each) for each in _code_of(setting)}
            if code - self._foreseen:
                self._scout.submit(_compile, setting, seed)
            self._foreseen |= code

    def expect(self, setting: Setting, seed: int) -> None:
        if (setting, seed) not in self._ready:
            self._ready = dict(list(self._ready.items())[-1:])
            self._ready[setting, seed] = self._compiler.submit(self._prepare, setting, seed)

    def submit(self, setting: Setting, seed: int, first: int, count: int) -> Pending[Timed]:
        self.expect(setting, seed)
        ready = self._ready[setting, seed]
        return self._players.submit(lambda: ready.result()(first, count))

    def run(self, job: "Job", told: Callable[[int], None]) -> Pending[bytes]:
        def here() -> bytes:
            return job.work(job.setting, *job.arguments, told)

        def work() -> bytes:
            ahead.wait_for(ahead.LEARNING)
            told(0)
            if not job.setting.obstacles:
                return here()
            return self._if_sendable(lambda: self._processes.run(remote.pack_job(job), told), here)

        return self._players.submit(work)

    def close(self) -> None:
        self._ready = {}
        for executor in (self._scout, self._compiler, self._players):
            executor.shutdown(wait=False, cancel_futures=True)
        self._processes.close()

    def _prepare(self, setting: Setting, seed: int) -> Callable[[int, int], Timed]:
        """What plays a chunk of its games."""
        if not setting.obstacles:
            ahead.wait_for(_code_name(setting))
            compiled = replace(setting, is_tried=(setting.fingerprint, seed) in self._tried).prepare(seed)
            self._tried.add((setting.fingerprint, seed))
            return lambda first, count: play_timed(compiled, first, count)
        payload = self._if_sendable(lambda: remote.pack_games(setting, seed), bytes)
        match: Callable[[], Match] = functools.cache(lambda: setting.prepare(seed))
        return lambda first, count: self._if_sendable(
            lambda: self._processes.play(payload, first, count), lambda: play_timed(match(), first, count)
        )

    def _if_sendable(self, there: Callable[[], Result], here: Callable[[], Result]) -> Result:
        if self._can_send:
            try:
                return there()
            except remote.UnsendableError as error:
                self._can_send = False
                warn(f"only one core plays: {error}")
        return here()


def compile_ahead(settings: Sequence[Setting], cores: int) -> None:
    """Translates each mix of strategies in a designer's game, while LLVM works on the one before.

    If a player is to be trained on these `cores`, one of them compiles its update meanwhile.
    """
    learners = (learner for each in settings if each.game.code_hash for learner in each.learned.values())
    if cores > 1 and any(not each.ensemble for each in learners):
        ahead.start({ahead.LEARNING: bytes})

    def start(setting: Setting) -> None:
        setting.game.sample(setting, setting.key(0)).compiled.program.start()

    mixes = {_code_of(each): each for each in reversed(settings) if each.game.code_hash and not each.solvers}
    for setting in reversed(mixes.values()) if len(mixes) > 1 else ():
        with contextlib.suppress(BalanceError):  # It shows again when the setting's turn comes.
            setting.remembered("compiled", functools.partial(start, setting))


def _code_of(setting: Setting) -> frozenset[object]:
    policies = (policy for player in setting.strategies.values() for policy in player.policies.values())
    return frozenset((setting.game.name, policy.code_key) for policy in policies)


def _code_name(setting: Setting) -> str:
    return repr(sorted(map(repr, _code_of(setting))))


def _compile(setting: Setting, seed: int) -> None:
    """The match is dropped, to spare memory. Any mistake shows again when the setting's turn comes."""
    if not setting.obstacles:
        setting.prepare(seed).play(0, 1)  # Some code is compiled only for its first game.
