"""Gets settings their learned players: from the package, from what is kept, or by training on the pool."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.engine.scheduler import POLL_SECONDS, Pool
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import write_whole
from tabletop_balance.simulate.learning import jobs
from tabletop_balance.simulate.learning.cohort import Cohort
from tabletop_balance.simulate.learning.course import Course
from tabletop_balance.simulate.learning.jobs import Job
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.setting import Setting


class Shelf(Protocol):
    """Where an unfinished run keeps its trainings, since the cache may be gone when it is resumed."""

    def kept_work(self) -> Mapping[str, bytes]: ...

    def keep_work(self, key: str, content: bytes) -> None: ...


class School:
    def __init__(
        self,
        pool: Pool,
        seed: int,
        on_step: Callable[[int], None] = lambda _games: None,
        shelf: Shelf | None = None,
        on_start: Callable[[str, Callable[[], float]], None] = lambda _activity, _share: None,
    ) -> None:
        """`on_step` is called four times a second, and may raise. `on_start` hears of work that nothing kept spares."""
        self._pool, self._seed, self._on_step, self._shelf, self._on_start = pool, seed, on_step, shelf, on_start
        self._kept = dict(shelf.kept_work()) if shelf else {}
        self._cohorts: dict[str, Cohort] = {}

    def teach(self, settings: Sequence[Setting], *, assess: bool = True) -> list[Setting]:
        """The same settings, ready to play. The players of side studies and of barred seats are not assessed."""
        courses = [
            {
                slot: Course(setting, self._seed, each.effort)
                for slot, each in setting.learned.items()
                if not each.cohort
            }
            for setting in settings
        ]
        for setting in settings:
            _check_given(setting)
        wanted = [course for each in courses for course in each.values()]
        self._train(wanted)
        if assess:
            self._assess(wanted)
        return [
            setting.knowing(
                {slot: replace(setting.learned[slot], cohort=self._cohorts[course.id]) for slot, course in own.items()}
            )
            for setting, own in zip(settings, courses, strict=True)
        ]

    def ship(self, settings: Sequence[Setting], effort: float, challenge: int) -> list[Path]:
        """Trains these tables afresh, and writes the weights that come with their game.

        Their challengers train for `challenge` decisions.
        """
        courses = [Course(setting, self._seed, effort, challenge) for setting in settings]
        self._train(courses)
        self._assess(courses)
        files = {}
        for course in courses:
            assert course.setting.game.weights
            files[course.setting.game.weights / course.file_name] = self._cohorts[course.id]
        for file, cohort in files.items():
            write_whole(file, cohort.to_bytes())
        return list(files)

    def _train(self, courses: Iterable[Course]) -> None:
        """All that start from nobody, or from a finished player, train side by side."""
        waiting: dict[str, Course] = {}
        for course in courses:
            each: Course | None = course
            while each and each.id not in self._cohorts:
                if each.shipped:
                    self._cohorts[each.id] = replace(
                        Cohort.from_bytes(each.shipped.read_bytes(), each.shipped), id=each.id
                    )
                else:
                    waiting.setdefault(each.id, each)
                each = each.start.course if each.start else None
        while waiting:
            ready = [each for each in waiting.values() if not (each.start and each.start.course.id in waiting)]
            parents = [self._cohorts[each.start.course.id] if each.start else None for each in ready]
            work = [jobs.trainings(*pair) for pair in zip(ready, parents, strict=True)]
            activity = f"Training the learned player for {_tables(ready)}, which a later run will not repeat"
            for course, parent, done in zip(ready, parents, self.do(work, activity), strict=True):
                self._cohorts[course.id] = jobs.cohort_of(waiting.pop(course.id), parent, done)

    def _assess(self, courses: Iterable[Course]) -> None:
        main = (each for each in courses if not (each.setting.experiment or each.setting.bars or each.setting.swaps))
        distinct = {each.id: each for each in main}
        due = [each for each in distinct.values() if not self._cohorts[each.id].record.baseline]
        work = [list(jobs.challenges(course, self._cohorts[course.id])) for course in due]
        for course, done in zip(due, self.do(work, "Challenging the learned player"), strict=True):
            self._cohorts[course.id] = jobs.challenged(self._cohorts[course.id], done)
        while any(meetings := [jobs.meetings(course, self._cohorts[name]) for name, course in distinct.items()]):
            played = self.do([list(each.values()) for each in meetings], "Seating the players at each other's tables")
            for course, pairs, done in zip(distinct.values(), meetings, played, strict=True):
                self._cohorts[course.id] = jobs.met(
                    course, self._cohorts[course.id], dict(zip(pairs, done, strict=True))
                )

    def do(self, groups: Sequence[Sequence[Job]], activity: str) -> list[list[bytes]]:
        """What each job returns. Only those that are not kept are run."""
        every = {job.key: job for group in groups for job in group}
        for key in every:
            if key not in self._kept and (cached := cache.fetch(key)):
                self._keep(key, cached)
        if missing := [job for key, job in every.items() if key not in self._kept]:
            self._run(missing, activity)
        return [[self._kept[job.key] for job in group] for group in groups]

    def _run(self, missing: Sequence[Job], activity: str) -> None:
        made, is_over = {job.key: 0 for job in missing}, False

        def listener(job: Job) -> Callable[[int], None]:
            def told(decisions: int) -> None:
                if is_over:
                    raise CancelledError
                made[job.key] = max(made[job.key], decisions)

            return told

        self._on_start(activity, lambda: sum(made.values()) / sum(job.size for job in missing))
        try:
            pending = [(job, self._pool.run(job, listener(job))) for job in missing]
            while pending:
                for place, (job, running) in enumerate(pending[: 2 * self._pool.width]):
                    with contextlib.suppress(TimeoutError):
                        content = running.result(0 if place else POLL_SECONDS)
                        cache.keep(job.key, content)
                        self._keep(job.key, content)
                        made[job.key] = job.size
                pending = [each for each in pending if each[0].key not in self._kept]
                self._on_step(0)
        finally:
            is_over = True

    def _keep(self, key: str, content: bytes) -> None:
        self._kept[key] = content
        if self._shelf:
            self._shelf.keep_work(key, content)


def _check_given(setting: Setting) -> None:
    """A player from Python may have learned at any table, and compiled code reads its weights unchecked."""
    for cohort in setting.cohorts.values():
        theirs, game = cohort.players[0].shape, setting.game
        if theirs.players != setting.players:
            raise BalanceError(
                f"{cohort.name} learned at a table of {theirs.players}, and this one seats {setting.players}. "
                f'Give players={theirs.players}, or the strategy "learned", which trains for each size.'
            )
        if theirs.outline != game.arena(self_play(setting), setting.key(0)).shape.outline:
            raise BalanceError(f"{cohort.name} learned other decisions or views than {game.name} has. Train it again.")


def _tables(courses: Sequence[Course]) -> str:
    players = courses[0].setting.players
    return f"{len(courses):,} tables" if len(courses) > 1 else f"a table of {players}"
