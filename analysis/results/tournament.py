"""A tournament's results: how one player with each strategy fares at a table of each other."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.run import SEAT, Rate, Run, SettingResult
from tabletop_balance.analysis.results.statistics import Estimate, allowing_for, difference, win_rate
from tabletop_balance.analysis.results.trainings import FEWEST_TRAININGS, across
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS


@dataclass(frozen=True)
class Contest:
    """The strategies of one role, at one table size and mode."""

    role: str
    results: Sequence[SettingResult]
    rows: int  # Figures in the whole tournament, whose intervals hold together.
    learned_rows: int = 0  # Those with a learned player, which are a family of their own.

    @property
    def players(self) -> int:
        return self.results[0].setting.players

    @property
    def in_teams(self) -> bool:
        return self.results[0].kind == TEAMS

    def fair(self, *fields: str) -> float:
        """What a player no better than those tables wins. In teams that depends on how they play, so it is measured."""
        if not self.in_teams:
            return 1 / self.players
        return sum(self.win_rate(field, field).value for field in fields) / len(fields)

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
        rates = self._rates(challenger, *fields)
        outcomes = [sum(counts) for counts in zip(*(rate.outcomes for rate in rates), strict=True)]
        if not (taught := [rate for rate in rates if rate.result.setting.learned]):
            return win_rate(outcomes, self.rows)
        # Games without a learned player count alike for every training.
        written = [(rate.value * rate.games, rate.games) for rate in rates if rate.games and rate not in taught]
        parts = []
        for own in zip(*(rate.by_training for rate in taught), strict=False):
            shares = [*own, *((wins / FEWEST_TRAININGS, games / FEWEST_TRAININGS) for wins, games in written)]
            parts.append([sum(each) for each in zip(*shares, strict=True)])
        return across(win_rate(outcomes, self.learned_rows), parts, is_rate=True, family=self.learned_rows)

    def bounds(self, challenger: str, field: str) -> tuple[float, float]:
        """The result's interval, however the unfinished games would have ended, and with any doubt about `fair`."""
        own = self._widest(challenger, field)
        if not self.in_teams or math.isnan(own.value + self.fair(field)):
            return (0.0, 1.0) if self.in_teams else (own.low, own.high)
        gap = difference(own, self._widest(field, field))
        return self.fair(field) + gap.low, self.fair(field) + gap.high

    def _widest(self, challenger: str, field: str) -> Estimate:
        results, share = [rate.result for rate in self._rates(challenger, field)], self.win_rate(challenger, field)
        unfinished = sum(each.unfinished for each in results) / max(1, sum(each.games for each in results))
        return Estimate(share.value, share.std_error, *allowing_for(unfinished, share.low, share.high))

    def beats(self, challenger: str, field: str) -> bool:
        return self.bounds(challenger, field)[0] > self.fair(field)

    @cached_property
    def ranking(self) -> dict[str, Estimate]:
        """The win rates against all the others, the furthest above fair first."""
        overall = {each: self.win_rate(each, *self.others(each)) for each in self.labels}
        return _best_first(overall, lambda spec: overall[spec].value - self.fair(*self.others(spec)))

    @cached_property
    def dominant(self) -> str | None:
        """One that beats the fair share at a table of every other, while none does so at a table of it."""
        for spec in self.ranking:
            if all(self.beats(spec, other) and not self.beats(other, spec) for other in self.others(spec)):
                return spec
        return None

    @property
    def is_open(self) -> bool:
        """Whether some strategy is not yet ruled out from being dominant."""
        return any(
            not any(
                self.bounds(spec, each)[1] <= self.fair(each) or self.beats(each, spec) for each in self.others(spec)
            )
            for spec in self.labels
        )

    def others(self, spec: str) -> list[str]:
        return [other for other in self.labels if other != spec]


@dataclass(frozen=True)
class Race:
    """Where players have no rivals, each strategy plays a whole table, and is ranked by its wins or its score."""

    role: str
    results: Sequence[SettingResult]

    @property
    def for_score(self) -> bool:
        return self.results[0].kind == SCORE

    @cached_property
    def tables(self) -> dict[str, SettingResult]:
        return {each.setting.varied["field"]: each for each in self.results}

    @cached_property
    def ranking(self) -> dict[str, Estimate]:
        figures = {spec: result.achievement for spec, result in self.tables.items()}
        return _best_first(figures, lambda spec: figures[spec].value)

    def bounds(self, spec: str) -> tuple[float, float]:
        """A win rate's hold however the unfinished games would have ended."""
        result, figure = self.tables[spec], self.ranking[spec]
        return (figure.low, figure.high) if self.for_score else (result.rates[0].least, result.rates[0].most)

    def level_with(self, spec: str) -> list[str]:
        """Those that it is not clearly ahead of."""
        return [each for each in self.ranking if each != spec and not self.bounds(spec)[0] > self.bounds(each)[1]]

    @property
    def dominant(self) -> str | None:
        return next((spec for spec in self.ranking if not self.level_with(spec)), None)


def _best_first(figures: Mapping[str, Estimate], merit: Callable[[str], float]) -> dict[str, Estimate]:
    order = sorted(figures, key=lambda spec: math.inf if math.isnan(merit(spec)) else -merit(spec))
    return {spec: figures[spec] for spec in order}


def contests(run: Run) -> list[Contest | Race]:
    groups: dict[tuple[str, int, object], list[SettingResult]] = {}
    for result in run.results:
        setting = result.setting
        groups.setdefault((setting.varied["role"], setting.players, setting.rules.get("mode")), []).append(result)
    opposed = {key: results for key, results in groups.items() if results[0].kind in (RIVALS, TEAMS)}
    rows = sum(_figures([each for each in results if not each.setting.learned]) for results in opposed.values())
    learned = sum(map(_figures, opposed.values())) - rows
    # Each entrant's result against all the others then rests on a learned player too.
    learned += sum(len(_entrants(results)) for results in opposed.values()) if learned else 0
    return [
        Contest(key[0], each, rows, learned) if key in opposed else Race(key[0], each) for key, each in groups.items()
    ]


def _entrants(results: Sequence[SettingResult]) -> set[str]:
    return {each.setting.varied["field"] for each in results}


def _figures(results: Sequence[SettingResult]) -> int:
    count = len(_entrants(results))
    return count * (count + 1)


def _cells(contest: Contest | Race, estimate: Estimate, fields: Sequence[str], **cells: object) -> dict[str, object]:
    first = contest.results[0]
    setting, name = first.setting, "score" if first.kind == SCORE else "win_rate"
    where = {"game": setting.game, "mode": setting.rules.get("mode"), "players": setting.players, "role": contest.role}
    figures = {name: estimate.value, "std_error": estimate.std_error, "low": estimate.low, "high": estimate.high}
    if isinstance(contest, Contest):
        figures["fair"] = contest.fair(*fields)
    elif first.kind == COOPERATIVE:
        figures["fair"] = first.rates[0].fair
    return {**where, **cells, **figures}


def matrix_sheet(run: Run) -> Frame:
    rows = []
    for each in contests(run):
        if isinstance(each, Race):
            figures = {(spec, spec): each.ranking[spec] for spec in each.tables}
        else:
            figures = {(mine, theirs): each.win_rate(mine, theirs) for mine in each.labels for theirs in each.labels}
        rows += [_cells(each, figure, [b], challenger=a, field=b) for (a, b), figure in figures.items()]
    return Frame.of(rows)


def ranking_sheet(run: Run) -> Frame:
    rows = []
    for each in contests(run):
        for rank, (spec, estimate) in enumerate(each.ranking.items(), 1):
            others = [other for other in each.ranking if other != spec]
            rows.append(_cells(each, estimate, others, rank=rank, strategy=spec, dominant=spec == each.dominant))
    return Frame.of(rows)
