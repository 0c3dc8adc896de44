"""What the page can ask of a draft: figures that narrow, a fix, a replay, and files to download."""

import contextlib
import dataclasses
import io
import math
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tabletop_balance._api.init import EXAMPLES
from tabletop_balance._api.replay import seat_number
from tabletop_balance._api.results import Results
from tabletop_balance._api.tune import Tuning
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_records import Download, Draft, Figures, Listener, Proposal, Side
from tabletop_balance._api.workbench_sheets import played_file
from tabletop_balance._runs.output import RunOptions
from tabletop_balance._runs.progress import Display
from tabletop_balance._runs.runner import Runner, describe, games_for_precision, games_worth_playing, open_pool, run_of
from tabletop_balance._study.file import study_text
from tabletop_balance._study.study import Study
from tabletop_balance._tune.aims import questions
from tabletop_balance._tune.tuner import Tuner
from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.comparison import setting_changes
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.targets import CARDS
from tabletop_balance.reports import wording
from tabletop_balance.reports.paths import short_names, without_paths
from tabletop_balance.reports.render import html
from tabletop_balance.reports.render.html_rates import RateRow, rate_groups
from tabletop_balance.reports.sections.play import doubts
from tabletop_balance.reports.sections.verdicts import unfinished_note
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.engine.store import Games, JobStore
from tabletop_balance.simulate.errors import BalanceError, find_name, listing
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.policy import Learned
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress

# The only numbers of games at which figures are looked at. All looks share one risk, so any may be the last.
LOOKS = (500, 2_000, 8_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000)
_PLAIN_LOOKS, _SPAN_OF_PLAIN_LOOKS = (8, 30, 120), 100
_MOST_TIMES_USUAL = 6
_NARROW_ENOUGH = 0.005
_MOST_BYTES_KEPT = 2**26
_PLAYING = "Playing"  # The page knows this word.
_PATIENCE_SECONDS = 45  # A slow game begins no further look after this long.
_PROVISIONAL_SECONDS = 1
_LEVER_REACH = 2
_PROVISIONAL = "Provisional: these are played by the printed game's player, while one is trained for your changes."


def looks(bench: Workbench) -> list[int]:
    least, most = bench.game.first_chunk / 8, _MOST_TIMES_USUAL * bench.builder.entry.games
    return [games for games in LOOKS if least <= games <= most]


def _looks_at(bench: Workbench, setting: Setting) -> list[int]:
    """Plain play begins with fewer games, and ends with those that a sweep would play."""
    if not setting.obstacles:
        return looks(bench)
    most = budget.games(setting, looks(bench)[-1])
    return [games for games in (*_PLAIN_LOOKS, *LOOKS) if most / _SPAN_OF_PLAIN_LOOKS <= games < most] + [most]


class _Table(NamedTuple):
    setting: Setting
    manifest: Manifest

    @classmethod
    def of(cls, bench: Workbench, draft: Draft, learned: Mapping[str, Learned] | None = None) -> "_Table":
        """Players that are given as `learned` play here untrained for any difference."""
        study = bench.study(draft)
        setting = bench.setting(study).knowing(learned or {})
        return cls(setting, describe(dataclasses.replace(study, folder=Path()), [setting], "sweep"))

    @property
    def name(self) -> str:
        return repr((self.manifest.settings[0].stream, self.setting.plugin_hashes, self.manifest.ensemble_ids))

    def trained(self, runner: Runner, *, assess: bool = True) -> "_Table":
        return self._replace(setting=runner.train([self.setting], self.manifest.seed, assess=assess)[0])


class _Look(NamedTuple):
    run: Run
    is_last: bool

    @property
    def result(self) -> SettingResult:
        return self.run.results[0]


class _Heard(Display):
    """Passes on the progress of games, a search or a training."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.say("Searching")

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


@contextlib.contextmanager
def _runner(bench: Workbench, listener: Listener) -> Iterator[Runner]:
    if bench.store.size > _MOST_BYTES_KEPT:
        bench.store = JobStore()
    with open_pool(RunOptions()) as pool:
        yield Runner(pool, _Heard(listener), bench.store)


def _narrowing(runner: Runner, table: _Table, ladder: Sequence[int]) -> Iterator[_Look]:
    """A look at each number of games in `ladder`, from where the table was last left, while more would tell more."""

    def next_target(run: Run) -> list[int]:
        (result,) = run.results
        is_settled = _is_decided(result) and games_for_precision(result, _NARROW_ENOUGH) <= result.games
        # No number of games removes the difference between a learned player's trainings.
        is_spent = result.setting.learned and games_worth_playing(result, _NARROW_ENOUGH) <= result.games
        more = (games for games in ladder if games > result.games and not (is_settled or is_spent))
        return [next(more, result.games)]

    reached = runner.store.reached(Games.of(table.setting, table.manifest.seed, ladder[-1]))
    progress = [Progress(next(games for games in ladder if games >= reached))]
    _say_playing(runner, progress)
    # The intervals hold together over every look at both of the tables on the page.
    for run in runner.looks(table.manifest, [table.setting], progress, next_target, together=2 * len(ladder)):
        yield _Look(run, progress[0].played == progress[0].target)
        _say_playing(runner, progress)


def _say_playing(runner: Runner, progress: Sequence[Progress]) -> None:
    runner.display.say(_PLAYING, lambda: progress[0].played / progress[0].target)


def _is_decided(result: SettingResult) -> bool:
    return all(row.verdict != statistics.UNDECIDED for group in rate_groups(result) for row in group.rows)


def play(bench: Workbench, draft: Draft, against: Draft, listener: Listener) -> Iterator[Figures]:
    """Ever narrower figures for `draft` beside `against`, until the verdicts are settled or the games run out."""
    now, before = (_Table.of(bench, each) for each in (draft, against))
    tables = [now] if now.name == before.name else [now, before]
    budget.announce([now.setting])
    with _runner(bench, listener) as runner:
        if now.setting.learned and now.name not in bench.played:
            yield from _provisional(runner, bench, draft, *tables)
        series = [_narrowing(runner, table.trained(runner), _looks_at(bench, table.setting)) for table in tables]
        latest = [next(each) for each in series]
        bench.played.update(table.name for table in tables)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (waiting := [each for each in latest if not each.is_last]) and time.monotonic() < deadline:
            yield _figures(*latest, is_done=False)
            behind = latest.index(min(waiting, key=lambda look: look.result.games))
            latest[behind] = next(series[behind])
    yield _figures(*latest, is_done=True)


def _provisional(
    runner: Runner, bench: Workbench, draft: Draft, now: _Table, before: _Table | None = None
) -> Iterator[Figures]:
    """The draft as the printed game's learned player plays it, where that player can."""
    printed = _Table.of(bench, Draft(draft.players, draft.style))
    if printed.name == now.name:
        return
    printed = printed.trained(runner, assess=False)
    changes = list(setting_changes(before.manifest.settings[0], now.manifest.settings[0])) if before else []
    # A changed sheet may have other cards than it learned, and a mistake will show again in the true games.
    with contextlib.suppress(BalanceError):
        stand_in = _Table.of(bench, draft, printed.setting.learned).trained(runner, assess=False)
        beside = (
            [next(_narrowing(runner, printed, _looks_at(bench, printed.setting)))]
            if before and before.name == printed.name
            else []
        )
        deadline = math.inf
        for look in _narrowing(runner, stand_in, _looks_at(bench, stand_in.setting)):
            deadline = min(deadline, time.monotonic() + _PROVISIONAL_SECONDS)
            figures = _figures(look, *beside, is_done=False)
            side = dataclasses.replace(_unjudged(figures.now), provisional=_PROVISIONAL)
            before_side = figures.before and _unjudged(figures.before)
            yield dataclasses.replace(figures, now=side, before=before_side, changes=changes)
            if time.monotonic() > deadline:
                return


def _unjudged(side: Side) -> Side:
    """Its figures alone, since a player who has learned this game, and been challenged, may earn other verdicts."""
    groups = [
        dataclasses.replace(
            group,
            finding="No verdict until the player has retrained",
            rows=[dataclasses.replace(row, verdict="", tone="open") for row in group.rows],
        )
        for group in side.groups
    ]
    return dataclasses.replace(side, groups=groups, caveat="")


def _figures(now: _Look, before: _Look | None = None, *, is_done: bool) -> Figures:
    side, before_side = _side(now.result), _side(before.result) if before else None
    earlier = {(each.by, row.name): row for each in before_side.groups for row in each.rows} if before_side else {}
    return Figures(
        now=side,
        before=before_side,
        changes=list(setting_changes(before.result.setting, now.result.setting)) if before else [],
        moved=[[_has_moved(row, earlier.get((each.by, row.name), row)) for row in each.rows] for each in side.groups],
        state="narrowing" if not is_done else "settled" if _is_decided(now.result) else "exhausted",
        findings=html.answers(Results(now.run)._document.parts[0]) if is_done else "",
    )


def _has_moved(now: RateRow, before: RateRow) -> bool:
    shift = statistics.difference(*(statistics.Estimate(row.value, 0.0, row.low, row.high) for row in (now, before)))
    return shift.low > 0 or shift.high < 0


def _side(table: SettingResult) -> Side:
    measures = {}
    for name, estimate in table.measures.items():
        about = table.game.measures[name]
        scale, unit = (100, " in 100") if about["is_rate"] else (1, "")
        if not math.isnan(estimate.value):
            reach = wording.figure(scale * (estimate.high - estimate.low) / 2, 2)
            doubt = f" ± {reach}" * (reach not in ("0.00", wording.NO_FIGURE))
            label = about["meaning"] if about["meaning"] and about["meaning"] not in measures else name
            measures[label] = f"{wording.figure(scale * estimate.value, 2)}{doubt}{unit}"
    caveat = wording.joined(unfinished_note([table]), doubts([table]))
    if table.rates:
        undecided = (rate for rate in table.rates if rate.verdict == statistics.UNDECIDED and rate.games)
        needs_games = any(not (rate.is_outplayed or rate.needs_effort or rate.is_blocked) for rate in undecided)
    else:
        needs_games = bool(table.scores) and not table.slack
    return Side(table.games, rate_groups(table), measures, caveat, needs_games)


def replay(
    bench: Workbench, draft: Draft, number: object, seat: object = None, listener: Listener = lambda *_: None
) -> list[str]:
    """Game `number`, from 1, of those behind the figures: all of it, or what one seat saw."""
    table = _Table.of(bench, draft)
    side = seat_number(seat, table.setting.players)
    with _runner(bench, listener) as runner:
        table = table.trained(runner, assess=False)
    return table.setting.prepare(table.manifest.seed).replay(whole_number(number, 1, LOOKS[-1]) - 1).told(side)


def tune(bench: Workbench, draft: Draft, levers: Sequence[str], targets: Sequence[str], listener: Listener) -> Proposal:
    """The smallest change to the draft, among the families of settings in `levers`, that meets the targets."""
    study, offered = bench.study(draft), bench.describe()
    aims = [find_name(target, offered.targets, "target") for target in targets]
    if not (aims := [aim for aim in aims if aim in questions([bench.setting(study)])]):
        raise BalanceError("a fix needs an aim that has a meaning at this table. Tick another.")
    allow = _allowed(bench, study, [find_name(lever, offered.levers, "setting") for lever in levers])
    if CARDS in aims:
        allow |= dict.fromkeys(bench.game.repairs(bench.setting(study).rules), "reprice")
    if not allow:
        raise BalanceError("a fix needs something that it may change at this table. Tick another setting.")
    values, sheets = dict(draft.values), dict(draft.sheets)
    with _runner(bench, listener) as runner:
        proposal = Tuner(study.updated(allow=allow, target=aims)).propose(runner, None, resume=False)
    found = Tuning(proposal.outcome, proposal.candidates)
    for name, value in proposal.changes.items():
        if isinstance(value, dict):
            sheets[name] = bench.revised_sheet(draft, name, value)
        else:
            values[name] = value
    fixed = dataclasses.replace(draft, values=values, sheets=sheets) if found.changes else None
    return Proposal(found.met, fixed, html.answers(found._document.parts[0]))


def _allowed(bench: Workbench, study: Study, families: Sequence[str]) -> dict[str, object]:
    setting, usual = bench.setting(study), bench.usual_levers()
    absent = set(bench.game.characters) - set(setting.cast)
    allow: dict[str, object] = {}
    for name in (name for family in families for name in bench.levers()[family]):
        now, bounds = setting.rules[name], bench.builder.options[name].domain.bounds
        if isinstance(now, bool):
            allow[name] = "off,on"
        elif isinstance(now, str | list):
            allow[name] = usual[name]
        elif bounds and now is not None and name.partition(".")[2] not in absent:
            least = max(int(bounds[0]), min(now, max(now - _LEVER_REACH, 0)))
            near = f"{least}..{min(int(bounds[1]), now + _LEVER_REACH)}"
            allow[name] = usual.get(name, near) if now == bench.builder.options[name].default else near
    return allow


def export(bench: Workbench, draft: Draft, what: str, games: object, listener: Listener) -> Download:
    """`what` is pdf, html, csv, study, or `sheet:` and a sheet's name. `games` is the number behind the figures."""
    if what.startswith("sheet:"):
        return bench.sheet_file(draft, what.removeprefix("sheet:"))
    kind, count = find_name(what, ("pdf", "html", "csv", "study"), "download"), whole_number(games, 1, looks(bench)[-1])
    study, stem = bench.study(draft).updated(games=count), wording.slug(bench.game.name)
    table = _Table.of(bench, draft)
    names = _names_from(bench.home, table.manifest)
    if kind == "study":
        return _study_file(bench, draft, without_paths(study, names), names.values())
    with _runner(bench, listener) as runner:
        settings, progress = [table.trained(runner).setting], [Progress(count)]
        _say_playing(runner, progress)
        runner.play(settings, study.seed, progress)
    manifest = without_paths(describe(dataclasses.replace(study, folder=Path()), settings, "sweep"), names)
    results = Results(run_of(manifest, settings, progress))
    listener("Writing the file", None)
    if kind == "csv":
        return Download(f"{stem}-figures.zip", _zipped(results._csv_files()))
    if kind == "html":
        return Download(f"{stem}-report.html", results._page())
    return Download(f"{stem}-report.pdf", results.report(bench.scratch / "report.pdf").read_bytes())


def _study_file(bench: Workbench, draft: Draft, study: Study, named: Iterable[str]) -> Download:
    """With the sheets that it plays. An example comes along too, since the designer has no folder that holds it."""
    files = {f"{name}.csv": played_file(sheet) for name, sheet in bench.sheets(draft).items() if sheet.rows}
    files |= {file.name: file.read_bytes() for file in map(Path, bench.files) if file.parent == EXAMPLES}
    code = [name for name in dict.fromkeys(named) if name.lower().endswith(".py") and name not in files]
    where = f", in the folder that holds {listing(code)}," if code else ""
    text = study_text(study, f"Repeat these figures{where} with: balance sweep THIS_FILE").encode()
    stem = wording.slug(bench.game.name)
    if not files:
        return Download(f"{stem}.toml", text)
    return Download(f"{stem}-study.zip", _zipped({f"{stem}.toml": text, **files}))


def _names_from(home: Path, manifest: Manifest) -> dict[str, str]:
    """By path: what a download calls each of the designer's files. Those under `home` keep their place in it."""
    return {
        path: Path(path).relative_to(home).as_posix() if Path(path).is_relative_to(home) else name
        for path, name in short_names(manifest).items()
    }


def _zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()
