"""From tallies to win rates, measures and verdicts."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from tabletop_balance.analysis.results import statistics, trainings
from tabletop_balance.analysis.results.manifest import GameRecord, Manifest, Rows, SettingRecord, table_key
from tabletop_balance.analysis.results.observations import Observations
from tabletop_balance.analysis.results.rows import (
    CHARACTER,
    SEAT,
    TABLE,
    TEAM,
    Row,
    members_win_rates,
    peers_of,
    row_count,
    rows_of,
    with_slack,
    with_trainings,
)
from tabletop_balance.analysis.results.scores import Edge, Scores, scores_of
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.analysis.results.trainings import Peers, Spread
from tabletop_balance.analysis.results.worth import Valuation
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE, TEAMS
from tabletop_balance.simulate.histogram import Histogram
from tabletop_balance.simulate.learning import exploitability
from tabletop_balance.simulate.learning.ensemble import Ensemble, TrainingRecord
from tabletop_balance.simulate.tallies import (
    COLUMN,
    LENGTHS,
    MEASURE,
    OUTCOMES,
    SHARE_STEPS,
    TAG,
    TAG_TEAMS,
    Tallies,
    by_training,
    from_json,
    measure_sums,
    to_json,
)

__all__ = ["CHARACTER", "SEAT", "TABLE", "TEAM", "Average", "Rate", "Run", "SettingResult"]


_FIRST = SEAT, "1"
_NEAR, _ANY_SHARE = 0.05, 1.0  # As shares of a win.


class Rate:
    """How often one character, seat or team, or the whole table, wins in one setting."""

    unit = 100.0  # What a report multiplies its figures by.

    def __init__(self, result: "SettingResult", row: Row) -> None:
        row = with_slack(row, result.slack) if result.slack else row
        self.result, self._row = result, row
        self.by, self.name, self.outcomes, self.games = row.by, row.name, row.outcomes, sum(row.outcomes)
        self.value, self.std_error, self.fair = row.estimate.value, row.estimate.std_error, row.fair
        self.low, self.high = max(row.estimate.low, 0.0), min(row.estimate.high, 1.0)
        self.lasting = row.lasting + result.slack
        self.band = result.game.ending.band if row.is_of_table else None
        self.within = row.within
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
        return self._judged(self.least, self.most)

    def _judged(self, least: float, most: float) -> str:
        if self.band:
            return statistics.difficulty(least, most, self.band)
        return statistics.verdict(least, most, self.fair, self.margin)

    @property
    def is_outplayed(self) -> bool:
        """Whether it stays undecided, however many games are played, because better players were found."""
        if not self.result.slack or self.verdict != statistics.UNDECIDED or not self.games:
            return False
        exact = with_slack(
            replace(self._row, estimate=Estimate(self.value, 0, self.value, self.value)), self.result.slack
        )
        is_stuck = self._judged(exact.estimate.low, exact.estimate.high) == statistics.UNDECIDED
        return is_stuck or math.isinf(self.games_to_decide)

    @property
    def is_blocked(self) -> bool:
        """Whether the unfinished games keep it undecided, however many are played."""
        return statistics.is_blocked(self, self.unfinished)

    @property
    def needs_effort(self) -> bool:
        """Whether the trainings differ so much that it stays undecided, however many games are played."""
        is_open = self.verdict == statistics.UNDECIDED and not self.is_blocked and not self.is_outplayed
        return is_open and self.lasting > 0 and math.isinf(self.games_to_decide)

    @property
    def by_training(self) -> list[tuple[float, int]]:
        """Each training's wins and games."""
        rows = [
            row for each in self.result.rows_by_training for row in each if (row.by, row.name) == (self.by, self.name)
        ]
        return [(row.estimate.value * games if (games := sum(row.outcomes)) else 0.0, games) for row in rows]

    @property
    def excess(self) -> float:
        return 0.0 if math.isnan(self.value) else self.value - self.fair

    @property
    def games_to_decide(self) -> float:
        return self.result.games * statistics.growth_to_decide(self, self.result.rows)


class Average(Rate):
    """An average score in a game played for one. It has the shape of a win rate, so that reports tell both alike.

    A character's is set against the others', and its figures are shares of `unit`, as the margin is. Without an edge it
    is the lone player's, which gets no verdict.
    """

    is_blocked, games_to_decide, within = False, math.nan, None

    def __init__(self, result: "SettingResult", scores: Scores) -> None:
        self.result, self._edge, self.band, self.margin = result, scores.edge, None, result.margin
        own = scores.edge or Edge(scores.average, 0.0, 1.0, "")
        self.by, self.name = (scores.by, scores.name) if scores.edge else (SCORE, SCORE)
        self.unit, self.verdict, self._is_stuck = own.scale, own.verdict, own.needs_effort
        self.fair = 0.0 if math.isnan(own.others) else own.others / self.unit
        self._gap = Estimate(*(each / self.unit for each in vars(own.gap).values()))
        self.value, self.low, self.high = (
            self.fair + each for each in (self._gap.value, self._gap.low, self._gap.high)
        )
        self.std_error, self.games = self._gap.std_error, 0 if math.isnan(self.value + self.low) else scores.games

    @property
    def is_relative(self) -> bool:
        return bool(self._edge)

    @property
    def gap(self) -> Estimate:
        return self._gap

    @property
    def is_outplayed(self) -> bool:
        return self._is_stuck and bool(self.result.slack)

    @property
    def needs_effort(self) -> bool:
        return self._is_stuck and not self.result.slack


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
    spread: Spread = trainings.UNMEASURED  # Between trainings, over the whole family.
    record: TrainingRecord | None = None  # How its learned player's training went.

    @cached_property
    def slack(self) -> float:
        """How far better play could move its figures. A table that seats a written strategy is true of that style."""
        is_self_play = self.setting.learned.keys() == self.setting.strategies.keys()
        if self.is_unsettled:
            return _ANY_SHARE
        return exploitability.slack(self.record) if self.record and is_self_play else 0.0

    @cached_property
    def is_unsettled(self) -> bool:
        """Whether self-play in a game with no luck says nothing of best play.

        It follows a few lines, so its win rate can be anything. Best play always has one result. So every training must
        have the same one, and no challenger may overturn it from either seat.
        """
        if not (self.setting.is_deep and self.record and self.setting.learned.keys() == self.setting.strategies.keys()):
            return False
        shares = [row.estimate.value for each in self.rows_by_training for row in each if (row.by, row.name) == _FIRST]
        # Half of the wins is a result only if they come from draws.
        is_drawn = "shared_win" in self.measures and self.measures["shared_win"].value >= 1 - 2 * _NEAR
        results = (0.5,) if is_drawn else (0, 1)
        is_agreed = any(all(abs(share - result) <= _NEAR for share in shares) for result in results)
        usual = (shares[0], 1 - shares[0])  # Challengers meet the first training.
        challengers = [each.by_seat for each in self.record.gains if each.is_challenger and each.by_seat]
        is_overturned = any(got - own > _NEAR for each in challengers for got, own in zip(each, usual, strict=True))
        return not (is_agreed and challengers and not is_overturned)

    @cached_property
    def trainings(self) -> list[Tallies]:
        """Each training's part of the tallies. Empty without a learned player."""
        return [part for _, part in by_training(self.tallies)]

    @cached_property
    def rows_by_training(self) -> list[list[Row]]:
        return [rows_of(self.game, self.setting, each, self.rows) for each in self.trainings]

    @cached_property
    def dice_rows(self) -> list[Row]:
        """With intervals that allow for the dice alone."""
        return rows_of(self.game, self.setting, self.tallies, self.rows)

    @cached_property
    def peers(self) -> dict[str, Peers]:
        return peers_of(self.dice_rows, self.rows_by_training, self.rows) if self.trainings else {}

    @cached_property
    def unfinished(self) -> int:
        return self.games - int(self.tallies[OUTCOMES][0].sum())

    @cached_property
    def table_key(self) -> Hashable:
        """Equal for the settings of a study that differ only in who plays, and for the same table in a tested fix."""
        return table_key(self.setting, ["mode"]), repr(self.setting.varied)

    @property
    def kind(self) -> str:
        return self.game.ending.kind(self.setting.players)

    @cached_property
    def rates(self) -> list[Rate]:
        """The table's or the teams' come first."""
        rows = with_trainings(self.dice_rows, self.peers, self.spread) if self.trainings else self.dice_rows
        return [Rate(self, self._exact(row)) for row in rows]

    def _exact(self, row: Row) -> Row:
        """A side's share of the wins under perfect play is proved, and needs no interval."""
        teams = self.game.ending.teams
        sides = [(TEAM, name) for name in teams] or [_FIRST, (SEAT, "2"), (TABLE, TABLE)]
        if not self.setting.proof or (row.by, row.name) not in sides or sum(row.outcomes) < self.games:
            return row
        value = self.setting.proof["value"]
        value = 1 - value if (row.by, row.name) == sides[1] else value
        return replace(row, estimate=Estimate(value, 0.0, value, value))

    @cached_property
    def scores(self) -> list[Scores]:
        """The characters' and then the seats', if the game keeps scores."""
        return scores_of(self.game, self.setting, self.tallies, self.rows, self.margin, self.trainings, self.slack)

    @cached_property
    def estimates(self) -> Sequence[Rate]:
        """Its win rates. In a game played for a score, the average in their place, and then the characters'."""
        if self.kind != SCORE:
            return self.rates
        alone = self.scores[-1] if self.scores else Scores(SEAT, "1", 0, statistics.UNKNOWN, math.nan, (), None)
        return [Average(self, each) for each in (alone, *(each for each in self.scores if each.edge))]

    @property
    def achievement(self) -> Estimate:
        """How well players without rivals do: the table's win rate, or the average score."""
        if self.kind == COOPERATIVE:
            table = self.rates[0]
            return Estimate(table.value, table.std_error, table.low, table.high)
        return self.scores[-1].average if self.kind == SCORE and self.scores else statistics.UNKNOWN

    @cached_property
    def length(self) -> float:
        """Of an average game, in whatever the game counts it in. NaN if it counts none."""
        if LENGTHS not in self.tallies:
            return self.measures.get("turns", statistics.UNKNOWN).value
        histogram = Histogram.of(self.tallies[LENGTHS])
        games = histogram.counts[:, 0].astype(float)
        return float(games @ histogram.values / games.sum()) + histogram.width / 2 if games.any() else math.nan

    def rate(self, by: str, name: object) -> Rate:
        return next(rate for rate in self.rates if (rate.by, rate.name) == (by, str(name)))

    @cached_property
    def measures(self) -> dict[str, Estimate]:
        def parts(name: str) -> list[list[int]]:
            return [measure_sums(each, name) if MEASURE + name in each else [0, 0, 0] for each in self.trainings]

        return {
            name: trainings.ratio(measure_sums(self.tallies, name), parts(name), is_rate=measure["is_rate"])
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
    """Intervals hold together within a family. Side studies and learned play have their own, so they widen no other."""
    return bool(setting.experiment), bool(setting.learned)


def _pooled(results: Sequence[SettingResult], records: Mapping[str, TrainingRecord]) -> Iterator[SettingResult]:
    """Each learned setting, with its family's spread and its player's record."""
    spreads: dict[Hashable, list[Spread]] = {}
    for result in results:
        spreads.setdefault(_family(result.setting), []).extend(each.spread for each in result.peers.values())
    pooled = {family: Spread.pooled(each) for family, each in spreads.items()}
    for result in results:
        own = (records[each] for each in result.setting.learned.values() if each in records)
        spread = pooled[_family(result.setting)]
        yield replace(result, spread=spread, record=next(own, None)) if result.setting.learned else result


class Run:
    def __init__(
        self,
        manifest: Manifest,
        games: Sequence[int],
        tallies: Sequence[Tallies],
        ensembles: Mapping[str, Ensemble] | None = None,
        records: Mapping[str, TrainingRecord] | None = None,
        together: int = 1,
    ) -> None:
        """`records` are for learned players whose weights were not kept.

        The intervals of `together` runs like this one hold together, as when it is one of several looks.
        """
        self.manifest = manifest
        self.worth: Sequence[Valuation] = ()
        self.observations: Sequence[Observations] = ()
        self.ensembles = dict(ensembles or {})  # The learned players, by the ids in the settings.
        rows: Counter[Hashable] = Counter()
        together *= manifest.study.get("looks", 1)
        for each in manifest.settings:
            rows[_family(each)] += together * row_count(manifest.games[each.game], each)
        margin, compared = manifest.margin / 100, manifest.study.get("compared", ())
        alone = [
            SettingResult(manifest.games[each.game], each, count, counts, rows[_family(each)], margin, compared)
            for each, count, counts in zip(manifest.settings, games, tallies, strict=True)
        ]
        self.records = {**(records or {}), **{name: each.record for name, each in self.ensembles.items()}}
        self.everything = list(_pooled(alone, self.records))
        self.results = [each for each in self.everything if not each.setting.experiment]
        self.experiments = [each for each in self.everything if each.setting.experiment]
        self.trials: Sequence[Trial] = ()

    @property
    def rates(self) -> list[Rate]:
        return [rate for result in self.results for rate in result.rates]


@dataclass(frozen=True)
class Tag:
    """How often the seats with a tag win. A tag is not dealt at random, so it counts toward no verdict."""

    name: str
    games: int  # Those in which a seat had it.
    seats: int
    wins: Estimate  # Unknown in a game played for a score, which nobody wins.
    usual: float  # What any seat wins, or in a team game any seat of the same teams.


def tags_of(result: SettingResult) -> list[Tag]:
    return [_tag(result, key.removeprefix(TAG)) for key in sorted(result.tallies) if key.startswith(TAG)]


def _tag(result: SettingResult, name: str) -> Tag:
    sums = [int(each) for each in result.tallies[TAG + name]]
    parts = [list(each.get(TAG + name, [0, 0, 0])) for each in result.trainings]
    wins, usual = trainings.ratio(sums, parts, is_rate=True), 1 / result.setting.players
    if result.kind == SCORE:
        wins, usual = statistics.UNKNOWN, math.nan
    elif result.kind == COOPERATIVE:
        usual = result.rates[0].value
    elif result.kind == TEAMS:
        by_team = result.tallies[TAG_TEAMS + name].astype(float)
        usual = float(by_team @ members_win_rates(result.tallies) / by_team.sum())
    return Tag(name, sums[0], sums[2] // SHARE_STEPS, wins, usual)


@dataclass(frozen=True)
class Trial:
    """A change that a study tested for what it found unfair, with the games before and after it."""

    game: str
    target: str  # One of `targets.fairness_targets`.
    tried: int  # Versions, besides the game as it is.
    changes: dict[str, Any]  # The best of them, as typed. Empty if none helped.
    runs: Sequence[Run]  # Before and after the changes, if there are any. The second is on a fresh seed.
    is_retrained: bool = True  # False only in runs of release 1.0.0, whose players had not learned the change.

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "runs": [_stored(run) for run in self.runs]}

    @classmethod
    def from_json(cls, stored: dict[str, Any], manifest: Manifest) -> "Trial":
        return cls(**{**stored, "runs": [_loaded(each, manifest) for each in stored["runs"]]})


def _stored(run: Run) -> dict[str, Any]:
    return {
        "seed": run.manifest.seed,
        "settings": [vars(each.setting) for each in run.results],
        "games": [each.games for each in run.results],
        "tallies": [to_json(each.tallies) for each in run.results],
        "records": {name: asdict(record) for name, record in run.records.items()},
    }


def _loaded(stored: dict[str, Any], manifest: Manifest) -> Run:
    own = replace(manifest, seed=stored["seed"], settings=[SettingRecord(**each) for each in stored["settings"]])
    records = {name: TrainingRecord.from_json(each) for name, each in stored.get("records", {}).items()}
    return Run(own, stored["games"], [from_json(each) for each in stored["tallies"]], records=records)
