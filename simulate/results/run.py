"""From tallies to win rates, measures and verdicts."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tabletop_balance.simulate.ending import COOPERATIVE, SCORE
from tabletop_balance.simulate.learning.cohort import Cohort
from tabletop_balance.simulate.results import statistics
from tabletop_balance.simulate.results.manifest import GameRecord, Manifest, Rows, SettingRecord
from tabletop_balance.simulate.results.rows import CHARACTER, SEAT, TABLE, TEAM, Row, row_count, rows_of
from tabletop_balance.simulate.results.scores import Scores, scores_of
from tabletop_balance.simulate.results.statistics import Estimate
from tabletop_balance.simulate.tallies import COLUMN, MEASURE, OUTCOMES, Tallies, measure_sums

__all__ = ["CHARACTER", "SEAT", "TABLE", "TEAM", "Rate", "Run", "SettingResult", "games_for_precision"]


class Rate:
    """How often one character, seat or team, or the whole table, wins in one setting."""

    def __init__(self, result: "SettingResult", row: Row) -> None:
        self.result, self._row = result, row
        self.by, self.name, self.outcomes, self.games = row.by, row.name, row.outcomes, sum(row.outcomes)
        self.value, self.std_error, self.fair = row.estimate.value, row.estimate.std_error, row.fair
        self.low, self.high = max(row.estimate.low, 0.0), min(row.estimate.high, 1.0)
        self.band = result.game.ending.band if row.by == TABLE else None
        self.margin = (self.band[1] - self.band[0]) / 2 if self.band else result.margin
        # Who played in an unfinished game is not tallied, so any character may have been in all of them.
        self.unfinished = self._unfinished_beside(self.games)
        # Like `low` and `high`, but however the unfinished games would have ended.
        self.least, self.most = self.widest(row.estimate.low, row.estimate.high)

    def _unfinished_beside(self, games: int) -> float:
        return self.result.unfinished / max(1, games + self.result.unfinished)

    def widest(self, low: float, high: float) -> tuple[float, float]:
        """These bounds, however the unfinished games would have ended. Those can move a measured `fair` too."""
        least, most = statistics.allowing_for(self.unfinished, low, high)
        share = 0.0 if self._row.fair_games is None else self._unfinished_beside(self._row.fair_games)
        return least - share * (1 - self.fair), most + share * self.fair

    @property
    def is_relative(self) -> bool:
        """Whether it is judged against other win rates, so that only its gap from `fair` speaks of it."""
        return self._row.fair_games is not None

    @property
    def gap(self) -> Estimate:
        own = self._row.estimate
        return Estimate(own.value - self.fair, own.std_error, own.low - self.fair, own.high - self.fair)

    @cached_property
    def verdict(self) -> str:
        if self.band:
            return statistics.difficulty(self.least, self.most, self.band)
        return statistics.verdict(self.least, self.most, self.fair, self.margin)

    @property
    def is_blocked(self) -> bool:
        """Whether the unfinished games keep it undecided, however many are played."""
        return statistics.is_blocked(self, self.unfinished)

    @property
    def excess(self) -> float:
        return 0.0 if math.isnan(self.value) else self.value - self.fair

    @property
    def games_to_decide(self) -> float:
        return self.result.games * statistics.growth_to_decide(self, self.result.rows)


@dataclass(frozen=True, eq=False)
class SettingResult:
    """A setting with its tallies. Its win rates are among `rows` whose intervals hold together."""

    game: GameRecord
    setting: SettingRecord
    games: int
    tallies: Tallies
    rows: int
    margin: float  # As a fraction of 1.
    compared: Sequence[str] = ()  # Which of players, mode and the roles the study varied like any setting.

    @cached_property
    def unfinished(self) -> int:
        return self.games - int(self.tallies[OUTCOMES][0].sum())

    @property
    def kind(self) -> str:
        return self.game.ending.kind(self.setting.players)

    @cached_property
    def rates(self) -> list[Rate]:
        """The table's or the teams' come first."""
        return [Rate(self, row) for row in rows_of(self.game, self.setting, self.tallies, self.rows)]

    @cached_property
    def scores(self) -> list[Scores]:
        """The characters' and then the seats', if the game keeps scores."""
        return scores_of(self.game, self.setting, self.tallies, self.rows, self.margin)

    @property
    def achievement(self) -> Estimate:
        """How well players without rivals do: the table's win rate, or the average score."""
        if self.kind == COOPERATIVE:
            table = self.rates[0]
            return Estimate(table.value, table.std_error, table.low, table.high)
        return self.scores[-1].average if self.kind == SCORE and self.scores else statistics.UNKNOWN

    def rate(self, by: str, name: object) -> Rate:
        return next(rate for rate in self.rates if (rate.by, rate.name) == (by, str(name)))

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        return {
            name: statistics.ratio(measure_sums(self.tallies, name), is_rate=measure["is_rate"])
            for name, measure in self.game.measures.items()
            if MEASURE + name in self.tallies
        }

    def table(self, name: str) -> Rows:
        """One of the game's own tables: its exact columns, then its measured ones."""
        rows, prefix = [dict(row) for row in self.setting.tables.get(name, [])], f"{COLUMN}{name}:"
        for key in sorted(key for key in self.tallies if key.startswith(prefix)):
            for row, (part, whole) in zip(rows, self.tallies[key].tolist(), strict=True):
                row[key.removeprefix(prefix)] = part / whole if whole else math.nan
        return rows


def _family(setting: SettingRecord) -> Hashable:
    """Intervals hold together within a family. Side studies have their own, so they never widen the game's."""
    return bool(setting.experiment)


class Run:
    def __init__(
        self,
        manifest: Manifest,
        games: Sequence[int],
        tallies: Sequence[Tallies],
        cohorts: Mapping[str, Cohort] | None = None,
    ) -> None:
        self.manifest = manifest
        self.cohorts = dict(cohorts or {})  # The learned players, by the ids in the settings.
        rows: Counter[Hashable] = Counter()
        for each in manifest.settings:
            rows[_family(each)] += row_count(manifest.games[each.game], each)
        margin, compared = manifest.margin / 100, manifest.study.get("compared", ())
        self.everything = [
            SettingResult(manifest.games[each.game], each, count, counts, rows[_family(each)], margin, compared)
            for each, count, counts in zip(manifest.settings, games, tallies, strict=True)
        ]
        self.results = [each for each in self.everything if not each.setting.experiment]
        self.experiments = [each for each in self.everything if each.setting.experiment]

    @property
    def rates(self) -> list[Rate]:
        return [rate for result in self.results for rate in result.rates]


def games_for_precision(result: SettingResult, precision: float) -> int:
    """How many games bring every win rate within ± `precision`, going by those played so far.

    In a game played for a score, it is the average scores, as a share of their size.
    """
    known = [rate for rate in result.rates if rate.games]
    reaches = [max(rate.high - rate.value, rate.value - rate.low) for rate in known]
    if result.kind == SCORE:
        scored = [each.average for each in result.scores if each.games > 1]
        reaches = [(each.high - each.value) / result.scores[-1].scale for each in scored]
    reach = max(reaches, default=0.0)
    if reach <= precision:
        return result.games
    # Aim short while the estimate is rough: the next look costs nothing, and games played in excess are lost.
    growth = (reach / precision) ** 2
    return math.ceil(result.games * (min(growth / 2, 50) if growth > 4 else growth * 1.01))
