"""A draft's win rates for the page: who plays it, and figures that narrow as more games are played."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tabletop_balance._api.results import Results
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_records import Draft, Figures, Listener, Side
from tabletop_balance._runs.output import RunOptions
from tabletop_balance._runs.progress import Display
from tabletop_balance._runs.runner import (
    Runner,
    describe,
    excuse,
    games_for_precision,
    games_worth_playing,
    open_pool,
    run_of,
)
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.render.html_rates import RateRow, rate_groups
from tabletop_balance.reports.sections.play import doubts
from tabletop_balance.reports.sections.verdicts import unfinished_note
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.ending import RIVALS, TEAMS
from tabletop_balance.simulate.engine.store import Games, JobStore
from tabletop_balance.simulate.errors import BalanceError, warn
from tabletop_balance.simulate.learning import exploitability
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.policy import LEARNED, Learned
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress

# The only numbers of games at which figures are looked at. All looks share one risk, so any may be the last.
LOOKS = (8, 30, 120, 500, 2_000, 8_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000, 30_000_000)
_FEWEST_COMPILED, _SPAN_OF_PLAIN_LOOKS, _MOST_TIMES_USUAL, _MOST_TIMES_LEARNED = 500, 100, 6, 2
_SPAN_OF_LEARNED_LOOKS = 125
_LOOKS_ON_REQUEST = 2  # The last ones are played only if the designer asks for more.
_LOOK_TO_PICK_A_STYLE = 2
_NARROW_ENOUGH = 0.005
_PATIENCE_SECONDS, _EARLY_SECONDS = 45, 1  # No further look begins after this long.
_MOST_BYTES_KEPT = 2**26
_PLAYING = "Playing"  # The page knows this word.


class ChangeError(BalanceError):
    """The game plays as it is printed, and not with the designer's changes."""


class NotReadyError(Exception):
    """A hasty runner would have had to train."""


class _Heard(Display):
    """Passes on the progress of games, a search or a training."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.say("Getting ready")

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        self._activity, self._share, self._games = activity, share, 0

    def advance(self, games: int) -> None:
        self._games += games
        share = self._share() if self._share else None
        if self._activity == _PLAYING and not share:
            self._listener("Preparing the game", None)
        elif self._games and share is None:
            self._listener(f"{self._activity}: {wording.counted(self._games, 'game')}", None)
        else:
            self._listener(self._activity, share)


class _Hasty(Display):
    """A trainer announces only work that nothing kept spares, and so is stopped just before it."""

    def __init__(self, usual: Display) -> None:
        self._usual = usual

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        raise NotReadyError

    def advance(self, games: int) -> None:
        self._usual.advance(games)


@contextlib.contextmanager
def runner_for(bench: Workbench, listener: Listener) -> Iterator[Runner]:
    if bench.store.size > _MOST_BYTES_KEPT:
        bench.store = JobStore()
    with open_pool(RunOptions()) as pool:
        yield Runner(pool, _Heard(listener), bench.store)


def hasty(runner: Runner) -> Runner:
    """It takes the learned players that come with the game or are cached, and raises NotReadyError for any other."""
    return Runner(runner.pool, _Hasty(runner.display), runner.store)


class Table(NamedTuple):
    """A draft in one style of play."""

    study: Study
    setting: Setting
    manifest: Manifest
    looks: Sequence[int]

    @classmethod
    def of(cls, bench: Workbench, draft: Draft, learned: Mapping[str, Learned] | None = None) -> "Table":
        """Players that are given as `learned` play here untrained for any difference."""
        study = bench.study(draft)
        setting = bench.setting(study).knowing(learned or {})
        return cls(study, setting, describe(replace(study, folder=Path()), [setting], "sweep"), _looks(bench, setting))

    @property
    def together(self) -> int:
        """Intervals hold together over every look at both of the tables on the page."""
        return 2 * len(self.looks)

    def trained(self, runner: Runner, *, assess: bool = True) -> "Table":
        return self._replace(setting=runner.train([self.setting], self.study.seed, assess=assess)[0])

    def after(self, runner: Runner, games: int) -> Run:
        progress = [Progress(games)]
        _say_playing(runner, progress)
        runner.play([self.setting], self.study.seed, progress)
        return run_of(self.manifest, [self.setting], progress, self.together)


def _looks(bench: Workbench, setting: Setting) -> list[int]:
    """A learned player and plain play begin with fewer games, and end near those that a sweep would play."""
    least, most = max(_FEWEST_COMPILED, bench.game.first_chunk / 8), _MOST_TIMES_USUAL * bench.builder.entry.games
    if setting.learned:
        least = max(_FEWEST_COMPILED, min(least, bench.game.learned_games / _SPAN_OF_LEARNED_LOOKS))
        most = min(most, _MOST_TIMES_LEARNED * bench.game.learned_games)
    if setting.obstacles:
        most = budget.games(setting, most)
        least = most / _SPAN_OF_PLAIN_LOOKS
    usual = [games for games in LOOKS if least <= games <= most]
    return usual + [games for games in LOOKS if games > most][:_LOOKS_ON_REQUEST]


def strongest(runner: Runner, bench: Workbench, draft: Draft) -> Table:
    """Ready to play, in the draft's style. If that is the strongest play, it is the one that a report would go by."""
    if (perfect := bench.perfectly(draft)) and _is_solved(runner, bench.setting(bench.study(perfect))):
        return Table.of(bench, perfect)
    first, *others = bench.contenders(draft)
    table = Table.of(bench, first)
    if not others:
        return table.trained(runner)
    is_opposed = bench.game.ending.kind(table.setting.players) in (RIVALS, TEAMS)
    unasked = replace(table.setting, learns_unasked=bool(table.setting.learned))
    try:
        tables = [table._replace(setting=unasked).trained(runner)]
    except UnlearnableError as error:
        excuse([unasked], error)
        tables = []
    for record in (each.record for own in tables for each in own.setting.ensembles.values() if is_opposed):
        if LEARNED in exploitability.strongest(record, set(exploitability.contenders(record))):
            return tables[0]
    tables += [Table.of(bench, each) for each in others]
    # Among rivals the learned player's record tells who is strongest. Other games have to be played.
    settings = [each.setting for each in tables]
    progress = [Progress(0 if is_opposed else each.looks[_LOOK_TO_PICK_A_STYLE]) for each in tables]
    runner.play(settings, table.study.seed, progress)
    manifest = replace(table.manifest, settings=[each.manifest.settings[0] for each in tables])
    results = run_of(manifest, settings, progress).results
    return tables[results.index(bench.builder.entry.playbook.strongest(results)[0])]


def _is_solved(runner: Runner, setting: Setting) -> bool:
    def told(share: float) -> None:
        runner.display.say("Trying to solve the game", lambda: share)
        runner.display.advance(0)

    return bool(setting.solvers[0].attempt(setting.players, setting.rules, 1, told))


def with_printed_player(runner: Runner, bench: Workbench, draft: Draft) -> Table | None:
    """A draft of a learned style, as the player of the game as it was opened plays it, if that is at hand and can."""
    with contextlib.suppress(NotReadyError, BalanceError):  # A changed sheet may have other cards than it learned.
        printed = Table.of(bench, bench.as_opened(draft)).trained(hasty(runner), assess=False)
        return Table.of(bench, draft, printed.setting.learned).trained(runner, assess=False)
    return None


class _Look(NamedTuple):
    run: Run
    is_last: bool
    has_more: bool  # Whether a further look, should the designer ask for one, could decide a verdict.

    @property
    def result(self) -> SettingResult:
        return self.run.results[0]


def play(
    bench: Workbench, draft: Draft, against: Draft, listener: Listener, *, more: bool = False
) -> Iterator[Figures]:
    """Ever narrower figures for `draft` beside `against`, until the verdicts are settled or the games run out.

    With `more`, they go on beyond the usual games.
    """
    with runner_for(bench, listener) as runner:
        try:
            yield from _play(runner, bench, [draft] if draft == against else [draft, against], more)
        except BalanceError as error:
            quick = bench.quickly(draft)
            if _fails(runner, bench, quick) and not _fails(runner, bench, Draft(quick.players, quick.style)):
                raise ChangeError(str(error)) from None
            raise


def _fails(runner: Runner, bench: Workbench, draft: Draft) -> bool:
    try:
        table = Table.of(bench, draft)
        table.after(runner, table.looks[1])
    except BalanceError:
        return True
    return False


def _play(runner: Runner, bench: Workbench, drafts: Sequence[Draft], more: bool) -> Iterator[Figures]:
    try:
        tables = [strongest(hasty(runner), bench, each) for each in drafts]
    except NotReadyError:
        with contextlib.suppress(BalanceError):  # A mistake will show again in the true games.
            yield from _early(runner, bench, drafts)
        tables = [strongest(runner, bench, each) for each in drafts]
    if tables[0].setting.obstacles:
        warn("This game is played slowly, as its code does not compile. So its figures come from fewer games.")
    series = [_narrowing(runner, table, more) for table in _distinct(bench, tables)]
    latest = [next(each) for each in series]
    deadline = time.monotonic() + _PATIENCE_SECONDS
    is_fresh = more  # Asked for more, it plays at least one look, however slow.
    while (waiting := [each for each in latest if not each.is_last]) and (is_fresh or time.monotonic() < deadline):
        yield _figures(bench, *latest, is_done=False)
        behind, is_fresh = latest.index(min(waiting, key=lambda look: look.result.games)), False
        latest[behind] = next(series[behind])
    yield _figures(bench, *latest, is_done=True)


def _distinct(bench: Workbench, tables: Sequence[Table]) -> Sequence[Table]:
    """Changes may have no effect at this table."""
    records = [each.manifest.settings[0] for each in tables]
    return tables if bench.changes(records[-1], records[0]) else tables[:1]


def _early(runner: Runner, bench: Workbench, drafts: Sequence[Draft]) -> Iterator[Figures]:
    """Figures with no verdict, since a player who has learned this game, and been challenged, may earn others."""
    kept = [with_printed_player(runner, bench, bench.contenders(each)[0]) for each in drafts]
    tables = list(filter(None, kept)) if all(kept) else [Table.of(bench, bench.quickly(each)) for each in drafts]
    now, *others = _distinct(bench, tables)
    beside, deadline = [next(_narrowing(runner, each)) for each in others], math.inf
    for look in _narrowing(runner, now):
        deadline = min(deadline, time.monotonic() + _EARLY_SECONDS)
        figures = _figures(bench, look, *beside, is_done=False)
        who = "players who learned the game without your changes" if all(kept) else figures.now.players
        note = f"These early figures come from {who}. Verdicts follow once a player has learned this very game."
        before = figures.before and _unjudged(figures.before)
        yield replace(figures, now=replace(_unjudged(figures.now), early=note), before=before)
        if time.monotonic() > deadline:
            return


def _unjudged(side: Side) -> Side:
    groups = [
        replace(each, finding="No verdict yet", rows=[replace(row, verdict="", tone="open") for row in each.rows])
        for each in side.groups
    ]
    return replace(side, groups=groups, caveat="")


def _narrowing(runner: Runner, table: Table, more: bool = False) -> Iterator[_Look]:
    """A look after each number of games, from where the table was last left, while more would tell more."""

    def next_target(run: Run, more: bool = more) -> list[int]:
        (result,) = run.results
        is_narrow = games_for_precision(result, _NARROW_ENOUGH) <= result.games
        # No number of games removes the difference between a learned player's trainings.
        is_spent = result.setting.learned and games_worth_playing(result, _NARROW_ENOUGH) <= result.games
        is_over = (is_narrow and _is_decided(result)) or (is_spent and not (more and _needs_games(result)))
        looks = () if is_over else table.looks if more else table.looks[:-_LOOKS_ON_REQUEST]
        return [next((games for games in looks if games > result.games), result.games)]

    reached = runner.store.reached(Games.of(table.setting, table.study.seed, table.looks[-1]))
    progress = [Progress(max([table.looks[0], *(games for games in table.looks if games <= reached)]))]
    _say_playing(runner, progress)
    for run in runner.looks(table.manifest, [table.setting], progress, next_target, table.together):
        games = progress[0].played
        yield _Look(run, games == progress[0].target, _needs_games(run.results[0]) and games < table.looks[-1])
        _say_playing(runner, progress)


def _say_playing(runner: Runner, progress: Sequence[Progress]) -> None:
    runner.display.say(_PLAYING, lambda: progress[0].played / progress[0].target)


def _is_decided(result: SettingResult) -> bool:
    return all(rate.verdict != statistics.UNDECIDED for rate in result.estimates)


def _needs_games(result: SettingResult) -> bool:
    if not result.rates:
        return bool(result.scores) and not result.slack
    undecided = (rate for rate in result.rates if rate.verdict == statistics.UNDECIDED and rate.games)
    return any(not (rate.is_outplayed or rate.needs_effort or rate.is_blocked) for rate in undecided)


def _figures(bench: Workbench, now: _Look, before: _Look | None = None, *, is_done: bool) -> Figures:
    side, before_side = _side(bench, now), _side(bench, before) if before else None
    earlier = {(each.by, row.name): row for each in before_side.groups for row in each.rows} if before_side else {}
    return Figures(
        now=side,
        before=before_side,
        changes=bench.changes(before.result.setting, now.result.setting) if before else [],
        moved=[[_has_moved(row, earlier.get((each.by, row.name), row)) for row in each.rows] for each in side.groups],
        state="narrowing" if not is_done else "settled" if _is_decided(now.result) else "exhausted",
        findings=bench.answers(Results(now.run)._document) if is_done else "",
    )


def _has_moved(now: RateRow, before: RateRow) -> bool:
    shift = statistics.difference(*(statistics.Estimate(row.value, 0.0, row.low, row.high) for row in (now, before)))
    return shift.low > 0 or shift.high < 0


def _side(bench: Workbench, look: _Look) -> Side:
    table, measures = look.result, {}
    for name, estimate in table.measures.items():
        about = table.game.measures[name]
        scale, unit = (100, " in 100") if about["is_rate"] else (1, "")
        if not math.isnan(estimate.value):
            reach = wording.figure(scale * (estimate.high - estimate.low) / 2, 2)
            doubt = f" ± {reach}" * (reach not in ("0.00", wording.NO_FIGURE))
            is_told = about["meaning"] and about["meaning"] not in measures
            label = about["meaning"] if is_told else wording.sentence(name.replace("_", " ").replace(".", ": ", 1))
            measures[label] = f"{wording.figure(scale * estimate.value, 2)}{doubt}{unit}"
    caveat = bench.plain(wording.joined(unfinished_note([table]), doubts([table])))
    players = bench.builder.entry.playbook.players([table]) if table.game.has_decisions else ""
    return Side(table.games, rate_groups(table), measures, caveat, look.has_more, players)
