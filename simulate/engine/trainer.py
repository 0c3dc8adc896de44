"""Gets settings their learned players: from the package, from what is kept, or by training on the pool."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from pathlib import Path

from tabletop_balance.simulate import budget
from tabletop_balance.simulate.cache import source_digest
from tabletop_balance.simulate.engine.scheduler import POLL_SECONDS, Pool
from tabletop_balance.simulate.engine.store import JobStore
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import write_whole
from tabletop_balance.simulate.game.shapes import known_shape
from tabletop_balance.simulate.learning import jobs
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.learning.exploitability import exploiter
from tabletop_balance.simulate.learning.jobs import Job
from tabletop_balance.simulate.policy import Learned
from tabletop_balance.simulate.setting import Setting

_WORTH_SAYING = 40  # Seconds.
_ANALYSIS = source_digest("analysis")


class Trainer:
    def __init__(
        self,
        pool: Pool,
        seed: int,
        on_step: Callable[[int], None] = lambda _games: None,
        store: JobStore | None = None,
        on_start: Callable[[str, Callable[[], float]], None] = lambda _activity, _share: None,
    ) -> None:
        """`on_step` is called four times a second, and may raise. `on_start` hears of work that nothing kept spares."""
        self._pool, self._seed, self._on_step, self._on_start = pool, seed, on_step, on_start
        self._store = store or JobStore()
        self._ensembles: dict[str, Ensemble] = {}

    def train(self, settings: Sequence[Setting], *, assess: bool = True, look_ahead: bool = False) -> list[Setting]:
        """The same settings, ready to play. A verdict needs `assess`, by which the players are challenged.

        With `look_ahead` they do so wherever it is safe and pays. Neither is for side studies or barred seats.
        """
        configs = [
            {
                slot: TrainingConfig(setting, self._seed, each.effort)
                for slot, each in setting.learned.items()
                if not each.ensemble
            }
            for setting in settings
        ]
        for setting in settings:
            _check_given(setting)
            budget.check_learnable(setting)
        wanted = [config for each in configs for config in each.values()]
        self._train(wanted)
        main = {
            each.id: each for each in wanted if not (each.setting.experiment or each.setting.bars or each.setting.swaps)
        }
        if look_ahead:
            self._try_searches(main.values())
        if assess:
            self._assess(main)

        def trained(config: TrainingConfig) -> Learned:
            return replace(Learned.as_trained(self._ensembles[config.id]), effort=config.effort)

        return [
            setting.knowing({slot: trained(config) for slot, config in own.items()})
            for setting, own in zip(settings, configs, strict=True)
        ]

    def ship(self, settings: Sequence[Setting], effort: float, challenge: int) -> list[Path]:
        """Trains these tables afresh, and writes the weights that come with their game.

        Their challengers train for `challenge` decisions.
        """
        configs = [TrainingConfig(setting, self._seed, effort, challenge) for setting in settings]
        self._train(configs)
        self._assess({each.id: each for each in configs})
        files = {}
        for config in configs:
            assert config.setting.game.weights
            files[config.setting.game.weights / config.file_name] = self._ensembles[config.id]
        for file, ensemble in files.items():
            write_whole(file, ensemble.to_bytes())
        return list(files)

    def _train(self, configs: Iterable[TrainingConfig]) -> None:
        """All that start from nobody, or from a finished player, train side by side."""
        waiting: dict[str, TrainingConfig] = {}
        for config in configs:
            each: TrainingConfig | None = config
            while each and each.id not in self._ensembles:
                if each.shipped:
                    self._ensembles[each.id] = replace(
                        Ensemble.from_bytes(each.shipped.read_bytes(), each.shipped), id=each.id
                    )
                else:
                    waiting.setdefault(each.id, each)
                each = each.start.config if each.start else None
        while waiting:
            ready = [each for each in waiting.values() if not (each.start and each.start.config.id in waiting)]
            # Second rounds come last, so that the challenges which decide them are played side by side.
            ready = [each for each in ready if each.sure_to_train is each] or ready
            if finished := self._finished_early(ready):
                for config, ensemble in finished.items():
                    self._ensembles[config.id] = replace(ensemble, id=waiting.pop(config.id).id)
                continue
            parents = [self._ensembles[each.start.config.id] if each.start else None for each in ready]
            work = [jobs.trainings(*pair) for pair in zip(ready, parents, strict=True)]
            activity = self._training(dict(zip(ready, work, strict=True)))
            for config, parent, done in zip(ready, parents, self.do(work, activity), strict=True):
                self._ensembles[config.id] = jobs.ensemble_of(waiting.pop(config.id), parent, done)

    def _training(self, work: Mapping[TrainingConfig, Sequence[Job]]) -> str:
        """In words, without the jobs that are kept."""
        due = [(each, job) for each, own in work.items() for job in own if self._store.get(job.key) is None]
        if not due:
            return ""
        length = _about(
            sum(budget.seconds(each.table, job.size) for each, job in due) / min(self._pool.width, len(due))
        )
        tables = _tables(list(dict(due)))
        return f"Training the learned player for {tables}, which {length}a later run will not repeat"

    def _finished_early(self, configs: Sequence[TrainingConfig]) -> dict[TrainingConfig, Ensemble]:
        """The first round of each of these that can afford no second, or needs none."""
        firsts = {each: each.sure_to_train for each in configs if each.sure_to_train is not each}
        afforded = [each for each in firsts if not each.table.obstacles]
        self._challenge([firsts[each] for each in afforded])
        done = {each: self._ensembles[first.id] for each, first in firsts.items()}
        return {each: own for each, own in done.items() if not (each in afforded and each.goes_on(own.record))}

    def _challenge(self, configs: Iterable[TrainingConfig]) -> None:
        due = [each for each in configs if not self._ensembles[each.id].record.baseline]
        work = [list(jobs.challenges(config, self._ensembles[config.id])) for config in due]
        for config, done in zip(due, self.do(work, "Challenging the learned player"), strict=True):
            self._ensembles[config.id] = jobs.challenged(self._ensembles[config.id], done)

    def _try_searches(self, configs: Iterable[TrainingConfig]) -> None:
        hopeful = (each for each in configs if not each.setting.game.weights and self._may_gain_by_search(each))
        due = {each: count for each in hopeful if (count := budget.simulations(each.table, each.effort))}
        work = [[jobs.search_trial(each, self._ensembles[each.id], count)] for each, count in due.items()]
        for (config, count), (done,) in zip(
            due.items(), self.do(work, "Trying whether it pays to look ahead"), strict=True
        ):
            self._ensembles[config.id] = jobs.searching(self._ensembles[config.id], count, done)

    def _may_gain_by_search(self, config: TrainingConfig) -> bool:
        """In a deep game, or where a challenger beat the network or one that it started from.

        The sizes between its own and the smallest do not count, since they are challenged only if they are played.
        """
        line = [config]
        while start := line[-1].start:
            line.append(start.config)
        return any(
            exploiter(self._ensembles[each.id].record) or each.table.game.is_deep(each.table)
            for each in line
            if each.setting.players in (config.setting.players, line[-1].setting.players)
        )

    def _assess(self, distinct: Mapping[str, TrainingConfig]) -> None:
        self._challenge(distinct.values())
        while any(meetings := [jobs.meetings(config, self._ensembles[name]) for name, config in distinct.items()]):
            played = self.do([list(each.values()) for each in meetings], "Seating the players at each other's tables")
            for config, pairs, done in zip(distinct.values(), meetings, played, strict=True):
                self._ensembles[config.id] = jobs.met(
                    config, self._ensembles[config.id], dict(zip(pairs, done, strict=True))
                )

    def do(self, groups: Sequence[Sequence[Job]], activity: str) -> list[list[bytes]]:
        """What each job returns. Only those that are not kept are run."""
        groups = [list(map(_with_its_code, group)) for group in groups]
        every = {job.key: job for group in groups for job in group}
        if missing := [job for key, job in every.items() if self._store.get(key) is None]:
            self._run(missing, activity)
        return [[self._store[job.key] for job in group] for group in groups]

    def _run(self, missing: Sequence[Job], activity: str) -> None:
        made, is_over = {job.key: 0 for job in missing}, False

        def listener(job: Job) -> Callable[[int], None]:
            def told(decisions: int) -> None:
                if is_over:
                    raise CancelledError
                made[job.key] = max(made[job.key], min(decisions, job.size))

            return told

        self._on_start(activity, lambda: sum(made.values()) / sum(job.size for job in missing))
        try:
            pending = [(job, self._pool.run(job, listener(job))) for job in missing]
            while pending:
                for place, (job, running) in enumerate(pending[: 2 * self._pool.width]):
                    with contextlib.suppress(TimeoutError):
                        self._store.put(job.key, running.result(0 if place else POLL_SECONDS))
                        made[job.key] = job.size
                pending = [each for each in pending if each[0].key not in self._store]
                self._on_step(0)
        finally:
            is_over = True


def _with_its_code(job: Job) -> Job:
    """The cache's keys cover only the code that plays."""
    is_analysis = job.work.__module__.startswith("tabletop_balance.analysis.")
    return replace(job, key=f"{job.key}-{_ANALYSIS[:16]}") if is_analysis else job


def _check_given(setting: Setting) -> None:
    """A player from Python may have learned at any table, and compiled code reads its weights unchecked."""
    for ensemble in setting.ensembles.values():
        theirs, game = ensemble.players[0].shape, setting.game
        if theirs.players != setting.players:
            raise BalanceError(
                f"{ensemble.name} learned at a table of {theirs.players}, and this one seats {setting.players}. "
                f'Give players={theirs.players}, or the strategy "learned", which trains for each size.'
            )
        ours = known_shape(setting)
        if theirs.with_catalogues(ours.catalogues).outline != ours.outline:
            raise BalanceError(
                f"{ensemble.name} learned other decisions or views than {game.name} has. Train it again."
            )


def _about(seconds: float) -> str:
    """Nothing, for a wait that is not worth a word."""
    if seconds < _WORTH_SAYING:
        return ""
    minutes = max(1, round(seconds / 60))
    return f"takes about {'a minute' if minutes == 1 else f'{minutes} minutes'}, and "


def _tables(configs: Sequence[TrainingConfig]) -> str:
    players = configs[0].setting.players
    return f"{len(configs):,} tables" if len(configs) > 1 else f"a table of {players}"
