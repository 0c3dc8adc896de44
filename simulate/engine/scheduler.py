"""Plays settings in short chunks and adds up their tallies.

A game depends only on its number and tallies are whole numbers, so no result depends on how the games are divided.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from tabletop_balance.simulate.errors import warn
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import Match
from tabletop_balance.simulate.tallies import ALL_ZERO, Progress, Tallies, add

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.jobs import Job

_WHOLE_BLOCKS = 512  # A block of 128 games for each of the four trainings that may take turns.
_MOST_GROWTH, _LEARNED_SLOWER, _FEWEST_AT_FIRST = 8, 64, 16
_NEARLY_BEST = 0.8
# Chunks lengthen as play goes on, since each costs some milliseconds with the GIL held.
_SHARE, _LONGEST_CHUNK = 1 / 50, 0.4  # Of the time so far, and in seconds.
POLL_SECONDS = 0.25
EXPECTED = 2  # Settings that are kept ready: the one in play, and the next.

Timed = tuple[Tallies, float]
Result_co = TypeVar("Result_co", covariant=True)


class Pending(Protocol[Result_co]):
    def result(self, timeout: float) -> Result_co:
        """Raises TimeoutError while the work is still being done."""


class Pool(Protocol):
    chunk_seconds: float

    @property
    def width(self) -> int:
        """How many chunks it plays at once."""

    def foresee(self, settings: Sequence[Setting], seed: int) -> None:
        """Names all that will be played, so that their code can be compiled while the first ones play."""

    def expect(self, setting: Setting, seed: int) -> None:
        """Says which setting comes next, so that it can be made ready."""

    def submit(self, setting: Setting, seed: int, first: int, count: int) -> Pending[Timed]: ...

    def run(self, job: "Job", told: Callable[[int], None]) -> Pending[bytes]:
        """Where it can, the job calls `told` as it goes, and ends if that raises."""

    def close(self) -> None: ...


def play_timed(match: Match, first: int, count: int) -> Timed:
    """By the processor's time, which does not grow while other programs keep this thread waiting."""
    start = time.thread_time()
    return match.play(first, count), time.thread_time() - start


class Pace:
    """The size of a setting's next chunk: short, but not so short that its fixed cost outweighs its games."""

    def __init__(self, size: int) -> None:
        self.size, self._least = size, 1
        self._best_speed, self._efficient = 0.0, 0  # The latest size that ran at nearly the best speed.

    def learn(self, count: int, seconds: float, wanted_seconds: float) -> None:
        speed = count / max(seconds, 1e-6)
        if speed >= _NEARLY_BEST * self._best_speed:
            self._best_speed, self._efficient = max(speed, self._best_speed), count
        else:  # Fewer games saved too little time, as when a kernel plays a whole block for a part of one.
            self._least = max(self._least, min(2 * count, self._efficient))
        size = int(min(count * _MOST_GROWTH, speed * wanted_seconds))
        self.size = max(self._least, size - size % _WHOLE_BLOCKS or size)


class Paces:
    """Each setting's own. If they are `shared`, settings that differ only in their rules have one between them.

    That is for short plays of near versions, where each chunk's cost tells.
    """

    def __init__(self, *, shared: bool = False) -> None:
        self.spent, self._shared = 0.0, shared  # In seconds of play.
        self._known: dict[object, Pace] = {}

    def of(self, setting: Setting) -> Pace:
        if (kind := _kind(setting) if self._shared else setting) not in self._known:
            self._known[kind] = Pace(_first_chunk(setting))
        return self._known[kind]


def play(
    settings: Sequence[Setting],
    seed: int,
    progress: list[Progress],
    pool: Pool,
    on_step: Callable[[int], None] = lambda _games: None,
    *,
    paces: Paces | None = None,
) -> None:
    """Brings each entry of `progress` to its target. `on_step` hears of new games, and at least four times a second.

    It keeps up the `paces`, so that a later play need not start with short chunks again.
    """
    known = paces or Paces()
    in_flight: deque[tuple[int, int, Pending[Timed]]] = deque()
    warned: set[str] = set()
    for setting, each in zip(settings, progress, strict=True):
        _warn_of_zero_weights(setting, each, warned)

    def collect() -> None:
        # In order, so that progress is always a whole prefix of a setting's games.
        index, count, pending = in_flight.popleft()
        tallies, seconds = _wait(pending, on_step)
        before = progress[index]
        had_no_weight = any(tallies.pop(ALL_ZERO, ())) or before.had_no_weight
        progress[index] = Progress(before.target, before.played + count, add(before.tallies, tallies), had_no_weight)
        _warn_of_zero_weights(settings[index], progress[index], warned)
        known.spent += seconds
        wanted = max(pool.chunk_seconds, min(known.spent * _SHARE, _LONGEST_CHUNK))
        known.of(settings[index]).learn(count, seconds, wanted)
        on_step(count)

    def chunks() -> Iterator[tuple[int, int, int]]:
        waiting = [index for index, each in enumerate(progress) if each.played < each.target]
        # Slow games give the compiler most time, and learned players need most of it.
        waiting.sort(key=lambda index: (bool(settings[index].learned), settings[index].game.first_chunk))
        pool.foresee([settings[index] for index in waiting], seed)
        for position, index in enumerate(waiting):
            for upcoming in waiting[position : position + EXPECTED]:
                pool.expect(settings[upcoming], seed)
            first, target = progress[index].played, progress[index].target
            pace = known.of(settings[index])
            while first < target:
                count = min(pace.size, target - first)
                yield index, first, count
                first += count

    for index, first, count in chunks():
        in_flight.append((index, count, pool.submit(settings[index], seed, first, count)))
        while len(in_flight) >= 3 * pool.width:
            collect()
    while in_flight:
        collect()


def _first_chunk(setting: Setting) -> int:
    if setting.obstacles:
        return 1
    usual = setting.game.first_chunk
    return min(usual, max(usual // _LEARNED_SLOWER, _FEWEST_AT_FIRST)) if setting.learned else usual


def _kind(setting: Setting) -> object:
    return setting.game.name, setting.players, *(player.identity for player in setting.strategies.values())


def try_out(settings: Sequence[Setting], seed: int, pool: Pool, on_step: Callable[[int], None]) -> None:
    """Plays a few games with each piece of the designer's code, so that its mistakes show before the long run."""
    seen: set[object] = set()
    for setting in settings:
        theirs = {setting.game.code_hash, *(player.plugin_hash for player in setting.strategies.values())} - {None}
        if theirs - seen:
            seen |= theirs
            _wait(pool.submit(setting, seed, 0, 1), on_step)


def _wait(pending: Pending[Timed], on_step: Callable[[int], None]) -> Timed:
    while True:
        try:
            return pending.result(POLL_SECONDS)
        except TimeoutError:
            on_step(0)


def _warn_of_zero_weights(setting: Setting, progress: Progress, warned: set[str]) -> None:
    if not progress.had_no_weight:
        return
    names = " or ".join(sorted({player.spec for player in setting.strategies.values() if player.plugin_hash}))
    if names and names not in warned:
        warned.add(names)
        warn(f"{names} sometimes gave every option the weight 0. Each time, one was picked at random.")
