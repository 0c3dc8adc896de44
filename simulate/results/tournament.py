"""A tournament's results: how one player with each strategy fares at a table of each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tabletop_balance.simulate.results.frames import Frame
from tabletop_balance.simulate.results.run import SEAT, Rate, Run, SettingResult
from tabletop_balance.simulate.results.statistics import Estimate, allowing_for, win_rate


@dataclass(frozen=True)
class Contest:
    """The strategies of one role, at one table size and mode."""

    role: str
    results: Sequence[SettingResult]
    rows: int  # Figures in the whole tournament, whose intervals hold together.

    @property
    def players(self) -> int:
        return self.results[0].setting.players

    @property
    def fair(self) -> float:
        return 1 / self.players

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each entrant's plain name, by spec."""
        return {each.setting.varied["field"]: each.setting.strategies[self.role]["label"] for each in self.results}

    def _rates(self, challenger: str, *fields: str) -> list[Rate]:
        return [
            each.rate(SEAT, each.setting.varied["seat"])
            for each in self.results
            if each.setting.varied["challenger"] == challenger and each.setting.varied["field"] in fields
        ]

    def win_rate(self, challenger: str, *fields: str) -> Estimate:
        """Pooled over every seat that the challenger takes."""
        outcomes = (rate.outcomes for rate in self._rates(challenger, *fields))
        return win_rate([sum(counts) for counts in zip(*outcomes, strict=True)], self.rows)

    def bounds(self, challenger: str, field: str) -> tuple[float, float]:
        """The result's interval, however the unfinished games would have ended."""
        results, share = [rate.result for rate in self._rates(challenger, field)], self.win_rate(challenger, field)
        unfinished = sum(each.unfinished for each in results) / max(1, sum(each.games for each in results))
        return allowing_for(unfinished, share.low, share.high)

    def beats(self, challenger: str, field: str) -> bool:
        return self.bounds(challenger, field)[0] > self.fair

    @cached_property
    def ranking(self) -> dict[str, Estimate]:
        """By win rate against all the others, the best first."""
        overall = {each: self.win_rate(each, *self._others(each)) for each in self.labels}
        return dict(sorted(overall.items(), key=lambda item: 1 if math.isnan(item[1].value) else -item[1].value))

    @cached_property
    def dominant(self) -> str | None:
        """One that beats the fair share at a table of every other, while none does so at a table of it."""
        for spec in self.ranking:
            if all(self.beats(spec, other) and not self.beats(other, spec) for other in self._others(spec)):
                return spec
        return None

    @property
    def is_open(self) -> bool:
        """Whether some strategy is not yet ruled out from being dominant."""
        return any(
            all(self.bounds(spec, each)[1] > self.fair and not self.beats(each, spec) for each in self._others(spec))
            for spec in self.labels
        )

    def _others(self, spec: str) -> list[str]:
        return [other for other in self.labels if other != spec]


def contests(run: Run) -> list[Contest]:
    groups: dict[tuple[str, int, object], list[SettingResult]] = {}
    for result in run.results:
        setting = result.setting
        groups.setdefault((setting.varied["role"], setting.players, setting.rules.get("mode")), []).append(result)
    entrants = [len({each.setting.varied["field"] for each in results}) for results in groups.values()]
    rows = sum(count * (count + 1) for count in entrants)
    return [Contest(role, results, rows) for (role, _, _), results in groups.items()]


def _cells(contest: Contest, estimate: Estimate, **cells: object) -> dict[str, object]:
    setting = contest.results[0].setting
    where = {"game": setting.game, "mode": setting.rules.get("mode"), "players": setting.players, "role": contest.role}
    figures = {"win_rate": estimate.value, "std_error": estimate.std_error, "low": estimate.low, "high": estimate.high}
    return {**where, **cells, **figures, "fair": contest.fair}


def matrix_sheet(run: Run) -> Frame:
    pairs = ((each, mine, theirs) for each in contests(run) for mine in each.labels for theirs in each.labels)
    return Frame.of(
        [_cells(each, each.win_rate(mine, theirs), challenger=mine, field=theirs) for each, mine, theirs in pairs]
    )


def ranking_sheet(run: Run) -> Frame:
    return Frame.of(
        [
            _cells(each, estimate, rank=rank, strategy=spec, dominant=spec == each.dominant)
            for each in contests(run)
            for rank, (spec, estimate) in enumerate(each.ranking.items(), 1)
        ]
    )
