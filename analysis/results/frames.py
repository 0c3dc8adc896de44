"""A run as tidy tables: the same rows go into CSV files and pandas frames."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from tabletop_balance.analysis.results.manifest import Rows, SettingRecord
from tabletop_balance.analysis.results.observations import Observations
from tabletop_balance.analysis.results.pairings import pairings_of
from tabletop_balance.analysis.results.rows import places
from tabletop_balance.analysis.results.run import Run, SettingResult, tags_of
from tabletop_balance.analysis.results.story import UNNAMED, deficits_of, matchups_of, sources_of
from tabletop_balance.analysis.results.worth import COLUMNS as WORTH_COLUMNS
from tabletop_balance.analysis.results.worth import earned
from tabletop_balance.simulate.columns import MEASURE_COLUMNS, SETTING_COLUMNS, WIN_RATE_COLUMNS
from tabletop_balance.simulate.files import csv_bytes
from tabletop_balance.simulate.histogram import Histogram
from tabletop_balance.simulate.learning.ensemble import TRAINED, Reward
from tabletop_balance.simulate.learning.portrait import Habit
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.tallies import BEATS, GAIN, LENGTHS, MARGINS, SCORES

if TYPE_CHECKING:
    import pandas as pd

_CHOICE_COLUMNS = ("decision", "option", "offered", "training", "taken")


_HISTOGRAM_COLUMNS = ("quantity", "value", "games")
_BIN_COLUMNS = (*_HISTOGRAM_COLUMNS, "by", "name", "bin_width")
_SCORE_COLUMNS = ("by", "name", "games", "value", "low", "high", "std_dev", "p10", "p50", "p90", "fair", "verdict")
_TAG_COLUMNS = ("name", "games", "tagged_seats", "win_rate", "std_error", "low", "high", "fair")
_PAIRING_COLUMNS = ("by", "name", "character", "games", "value", "low", "high", "fair", "verdict")
_SOURCE_COLUMNS = ("name", "winners", "others")
_MATCHUP_COLUMNS = ("name", "against", "win_rate", "low", "high", "expected")
_COMEBACK_COLUMNS = ("behind_by_up_to", "seats", "win_rate")
_QUANTITIES = {SCORES: "score", MARGINS: "margin", LENGTHS: "length"}


@dataclass(frozen=True)
class Frame:
    columns: Sequence[str]
    rows: Rows

    @classmethod
    def of(cls, rows: Rows) -> "Frame":
        return cls(list(dict.fromkeys(column for row in rows for column in row)), rows)

    def csv(self) -> bytes:
        return csv_bytes(self.columns, ([row.get(column) for column in self.columns] for row in self.rows))

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows, columns=list(self.columns))


def setting_cells(setting: SettingRecord) -> dict[str, Any]:
    specs = {slot: player["spec"] for slot, player in setting.strategies.items()}
    return {
        "game": setting.game,
        "mode": setting.rules.get("mode"),
        "players": setting.players,
        **specs,
        **setting.varied,
    }


def sheet(
    results: Sequence[SettingResult],
    columns: Sequence[str],
    rows_of: Callable[[SettingResult], Iterable[Sequence[object]]],
) -> Frame:
    """A setting's columns, then `columns`, whose values `rows_of` gives."""
    cells = [setting_cells(result.setting) for result in results]
    leading = dict.fromkeys([*SETTING_COLUMNS, *(column for each in cells for column in each)])
    rows = [
        each | dict(zip(columns, values, strict=True))
        for result, each in zip(results, cells, strict=True)
        for values in rows_of(result)
    ]
    return Frame([*leading, *columns], rows)


def _win_rates(result: SettingResult) -> list[tuple[object, ...]]:
    return [(r.by, r.name, r.games, r.value, r.std_error, r.low, r.high, r.fair, r.verdict) for r in result.rates]


def _measures(result: SettingResult) -> list[tuple[object, ...]]:
    return [(name, each.value, each.low, each.high) for name, each in result.measures.items()]


def _histograms(result: SettingResult) -> list[tuple[object, ...]]:
    plain = {name: counts for name, counts in result.tallies.items() if counts.ndim == 1 and ":" not in name}
    return [(name, value, games) for name in sorted(plain) for value, games in enumerate(plain[name]) if games]


def _bins(result: SettingResult) -> Iterator[tuple[object, ...]]:
    yield from ((*row, None, None, 0) for row in _histograms(result))
    for key in filter(result.tallies.__contains__, _QUANTITIES):
        histogram = Histogram.of(result.tallies[key])
        for by, name, column in places(result.game, result.setting) if key == SCORES else [(None, None, 0)]:
            for value, games in zip(histogram.values, histogram.counts[:, column].tolist(), strict=True):
                if games:
                    yield _QUANTITIES[key], shown(value), games, by, name, shown(histogram.width)


def _scores(result: SettingResult) -> Iterator[tuple[object, ...]]:
    for each in result.scores:
        figures = each.average.value, each.average.low, each.average.high, each.deviation, *each.deciles
        judged = (each.edge.others, each.edge.verdict) if each.edge else (None, None)
        yield each.by, each.name, each.games, *figures, *judged


def _tags(result: SettingResult) -> list[tuple[object, ...]]:
    return [(each.name, each.games, each.seats, *vars(each.wins).values(), each.usual) for each in tags_of(result)]


def _pairings(result: SettingResult) -> Iterator[tuple[object, ...]]:
    for each in pairings_of(result):
        figures = each.estimate.value, each.estimate.low, each.estimate.high
        yield each.setup, each.name, each.character, each.games, *figures, each.fair, each.verdict


def _experiment(result: SettingResult) -> list[tuple[object, ...]]:
    rates = [(f"win_rate.{rate.by}.{rate.name}", rate.value, rate.low, rate.high) for rate in result.rates]
    return [(result.setting.experiment, *row) for row in [*rates, *_measures(result)]]


def _advice(run: Run) -> Frame:
    """The win rates before and after each change that was tested."""
    about = {
        result: (trial.target, ", ".join(f"{key}={value}" for key, value in trial.changes.items()), when)
        for trial in run.trials
        for when, retest in zip(("before", "after"), trial.runs, strict=False)
        for result in retest.results
    }
    columns = ("target", "changes", "when", *WIN_RATE_COLUMNS)
    return sheet(list(about), columns, lambda result: [(*about[result], *row) for row in _win_rates(result)])


def _own_table(results: Sequence[SettingResult], name: str) -> Frame:
    having = [result for result in results if name in result.setting.tables]
    columns = Frame.of(having[0].table(name)).columns
    return sheet(
        having, columns, lambda result: ([row.get(column) for column in columns] for row in result.table(name))
    )


def _worth(run: Run) -> Frame:
    """With a setting's columns only if there are several to tell apart."""
    rows = {
        run.everything[each.setting]: [[getattr(row, column) for column in WORTH_COLUMNS] for row in each.rows]
        for each in earned(run)
    }
    whole = sheet(list(rows), WORTH_COLUMNS, rows.__getitem__)
    return whole if len(rows) > 1 else Frame(WORTH_COLUMNS, whole.rows)


def _curves(result: SettingResult) -> Iterator[tuple[object, ...]]:
    for number, curve in enumerate(result.record.curves if result.record else (), 1):
        yield from ((number, decisions, reward) for decisions, reward in curve)


def _ladder(result: SettingResult) -> Iterator[tuple[object, ...]]:
    rewards: dict[tuple[str, ...], Reward] = {}
    for each in (*result.record.ladder, *result.record.cross_play) if result.record else ():
        rewards.setdefault(
            tuple(TRAINED if name == LEARNED else name for name in (each.player, each.table)), each.reward
        )
    yield from ((*pair, each.games, each.value, each.std_error) for pair, each in rewards.items())


def _challengers(result: SettingResult) -> Iterator[tuple[object, ...]]:
    for each in result.record.gains if result.record else ():
        yield each.name, each.games, each.value, each.low, each.high


def _choices(habits: Sequence[Mapping[str, Any]]) -> Iterator[tuple[object, ...]]:
    for habit in map(Habit.from_json, habits):
        for option, name in enumerate(habit.options):
            for number, taken in enumerate(habit.taken, 1):
                yield habit.decision, name, habit.offered[option], number, taken[option]


_LEARNING_SHEETS = {
    "learning_curve": (("training", "decisions", "value"), _curves),
    "ladder": (("player", "among", "games", "value", "std_error"), _ladder),
    "challengers": (("name", "games", "gain", "low", "high"), _challengers),
}


def _sources(results: Sequence[SettingResult]) -> Frame:
    """With a setting's columns only if there are several to tell apart."""
    whole = sheet(
        results, _SOURCE_COLUMNS, lambda t: [(s.name, s.winners.value, s.others.value) for s in sources_of(t)]
    )
    return whole if len(results) > 1 else Frame(_SOURCE_COLUMNS, whole.rows)


def _matchups(result: SettingResult) -> list[tuple[object, ...]]:
    return [(m.winner, m.loser, m.share.value, m.share.low, m.share.high, m.expected) for m in matchups_of(result)]


def _comebacks(result: SettingResult) -> list[tuple[object, ...]]:
    return [(each.up_to, each.seats, each.wins) for each in deficits_of(result)]


def _story(seen: Observations) -> Iterator[tuple[object, ...]]:
    if suspense := seen.suspense:
        yield "calibration_error", suspense.calibration_error, None, None, None
        yield from ((name, e.value, e.low, e.high, suspense.by_luck[name]) for name, e in suspense.figures.items())
    if stakes := seen.stakes:
        yield "real_choices", stakes.real, None, None, None
        yield "cost_of_a_slip", stakes.cost, None, None, None


def _plans(seen: Observations) -> Iterator[tuple[object, ...]]:
    for each in seen.plans:
        figures = each.reward.value, each.reward.low, each.reward.high
        yield each.family, each.name or UNNAMED, *figures, each.usual, each.verdict


def _combos(seen: Observations) -> Iterator[tuple[object, ...]]:
    for each in seen.combos:
        figures = (
            round(f, 6) for f in (each.together, each.apart, each.synergy.value, each.synergy.low, each.synergy.high)
        )
        yield each.first, each.second, *figures, "combo" if each.is_found else "not shown"


_OBSERVED_SHEETS = {
    "story": ((*MEASURE_COLUMNS, "by_luck"), _story),
    "plans": (("by", "name", "value", "low", "high", "usual", "verdict"), _plans),
    "combos": (("name", "with", "together", "apart", "synergy", "low", "high", "verdict"), _combos),
}


def sheets(run: Run) -> dict[str, Callable[[], Frame]]:
    """How to build each table that this run has, by the name of its CSV file."""
    results = run.results
    builders: dict[str, Callable[[], Frame]] = {
        "win_rates": lambda: sheet(results, WIN_RATE_COLUMNS, _win_rates),
        "measures": lambda: sheet(results, MEASURE_COLUMNS, _measures),
    }
    if any(_QUANTITIES.keys() & result.tallies.keys() for result in results):
        builders["histograms"] = lambda: sheet(results, _BIN_COLUMNS, _bins)
    elif any(_histograms(result) for result in results):
        builders["histograms"] = lambda: sheet(results, _HISTOGRAM_COLUMNS, _histograms)
    if any(SCORES in result.tallies for result in results):
        builders["scores"] = lambda: sheet(results, _SCORE_COLUMNS, _scores)
    if run.worth:
        builders["worth"] = lambda: _worth(run)
    if any(key.startswith(GAIN) for result in results for key in result.tallies):
        builders["sources"] = partial(_sources, results)
    if any(map(deficits_of, results)):
        builders["comebacks"] = lambda: sheet(results, _COMEBACK_COLUMNS, _comebacks)
    for name, (columns, rows_of) in _OBSERVED_SHEETS.items():
        if rows := {run.everything[each.setting]: own for each in run.observations if (own := list(rows_of(each)))}:
            builders[name] = partial(sheet, list(rows), columns, rows.__getitem__)
    if any(BEATS in result.tallies for result in results):
        builders["matchups"] = lambda: sheet(results, _MATCHUP_COLUMNS, _matchups)
    if any(map(tags_of, results)):
        builders["tags"] = lambda: sheet(results, _TAG_COLUMNS, _tags)
    if any(result.game.setups and result.game.characters for result in results):
        builders["pairings"] = lambda: sheet(results, _PAIRING_COLUMNS, _pairings)
    if any(result.record for result in results):
        builders |= {name: partial(sheet, results, *how) for name, how in _LEARNING_SHEETS.items()}
    if habits := run.manifest.habits:
        builders["choices"] = lambda: sheet(results, _CHOICE_COLUMNS, lambda _: _choices(habits))
    if run.experiments:
        builders["experiments"] = lambda: sheet(run.experiments, ("experiment", *MEASURE_COLUMNS), _experiment)
    if any(trial.runs for trial in run.trials):
        builders["advice"] = partial(_advice, run)
    for name in dict.fromkeys(name for result in results for name in result.setting.tables):
        builders[name] = partial(_own_table, results, name)
    return builders
