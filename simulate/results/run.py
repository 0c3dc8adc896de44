"""From tallies to win rates, measures and verdicts."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tabletop_balance.simulate.results import statistics
from tabletop_balance.simulate.results.manifest import GameRecord, Manifest, Rows, SettingRecord
from tabletop_balance.simulate.results.statistics import Estimate
from tabletop_balance.simulate.tallies import COLUMN, MEASURE, OUTCOMES, Tallies, measure_sums

CHARACTER, SEAT = "character", "seat"


@dataclass(frozen=True, eq=False)
class Rate:
    """How often one character or seat wins in one setting."""

    result: "SettingResult"
    by: str
    name: str
    outcomes: Sequence[int]
    games: int
    value: float
    std_error: float
    low: float
    high: float
    fair: float
    unfinished: float  # The share of its games that may have stopped without a winner.

    @property
    def least(self) -> float:
        """Like `low` and `most` like `high`, but however the unfinished games would have ended."""
        return statistics.allowing_for(self.unfinished, self.low, self.high)[0]

    @property
    def most(self) -> float:
        return statistics.allowing_for(self.unfinished, self.low, self.high)[1]

    @cached_property
    def verdict(self) -> str:
        return statistics.verdict(self.least, self.most, self.fair, self.result.margin)

    @property
    def is_blocked(self) -> bool:
        """Whether the unfinished games keep it undecided, however many are played."""
        return statistics.is_blocked(self, self.result.margin, self.unfinished)

    @property
    def excess(self) -> float:
        return 0.0 if math.isnan(self.value) else self.value - self.fair

    @property
    def games_to_decide(self) -> float:
        return self.result.games * statistics.growth_to_decide(
            self, self.result.margin, self.result.rows, self.unfinished
        )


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

    @cached_property
    def rates(self) -> list[Rate]:
        outcomes = self.tallies[OUTCOMES]
        by_character, by_seat = outcomes.sum(axis=0), outcomes.sum(axis=1)
        return [
            *(
                self._rate(CHARACTER, name, by_character[self.game.characters.index(name)])
                for name in self.setting.cast
            ),
            *(self._rate(SEAT, str(seat + 1), counts) for seat, counts in enumerate(by_seat)),
        ]

    def _rate(self, by: str, name: str, counts: Iterable[int]) -> Rate:
        outcomes, fair = [int(count) for count in counts], 1 / self.setting.players
        rate = statistics.win_rate(outcomes, self.rows)
        # Who played in an unfinished game is not tallied, so any character may have been in all of them.
        unfinished = self.unfinished / max(1, sum(outcomes) + self.unfinished)
        return Rate(self, by, name, outcomes, sum(outcomes), **vars(rate), fair=fair, unfinished=unfinished)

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


class Run:
    def __init__(self, manifest: Manifest, games: Sequence[int], tallies: Sequence[Tallies]) -> None:
        self.manifest = manifest
        # The side studies have their own family of intervals, so that they never widen the game's own.
        rows = [sum(each.rows for each in manifest.settings if bool(each.experiment) == side) for side in (False, True)]
        margin, compared = manifest.margin / 100, manifest.study.get("compared", ())
        self.everything = [
            SettingResult(manifest.games[each.game], each, count, counts, rows[bool(each.experiment)], margin, compared)
            for each, count, counts in zip(manifest.settings, games, tallies, strict=True)
        ]
        self.results = [each for each in self.everything if not each.setting.experiment]
        self.experiments = [each for each in self.everything if each.setting.experiment]

    @property
    def rates(self) -> list[Rate]:
        return [rate for result in self.results for rate in result.rates]


def games_for_precision(result: SettingResult, precision: float) -> int:
    """How many games bring every win rate within ± `precision`, going by those played so far."""
    known = [rate for rate in result.rates if rate.games]
    reach = max((max(rate.high - rate.value, rate.value - rate.low) for rate in known), default=0.0)
    if reach <= precision:
        return result.games
    # Aim short while the estimate is rough: the next look costs nothing, and games played in excess are lost.
    growth = (reach / precision) ** 2
    return math.ceil(result.games * (min(growth / 2, 50) if growth > 4 else growth * 1.01))
