"""What the page can ask of a draft: figures that narrow, a fix, a replay, and files to download."""

import dataclasses
import io
import math
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from tabletop_balance._api.results import Results
from tabletop_balance._api.tune import Tuning
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_records import Download, Draft, Figures, Listener, Proposal, Side
from tabletop_balance._api.workbench_sheets import played_file, whole_file
from tabletop_balance._runs import runner, training
from tabletop_balance._runs.options import RunOptions
from tabletop_balance._runs.progress import Display
from tabletop_balance._study.file import study_text
from tabletop_balance._study.study import Study
from tabletop_balance._tune.aims import questions
from tabletop_balance._tune.tuner import Tuner
from tabletop_balance.reports import wording
from tabletop_balance.reports.render import html
from tabletop_balance.reports.render.html_rates import RateGroup, RateRow, rate_groups
from tabletop_balance.reports.sections import claims
from tabletop_balance.simulate.engine import scheduler
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.results import statistics
from tabletop_balance.simulate.results.comparison import setting_changes
from tabletop_balance.simulate.results.enough import games_for_precision
from tabletop_balance.simulate.results.run import Run, SettingResult
from tabletop_balance.simulate.results.targets import CARDS
from tabletop_balance.simulate.tallies import Progress

# The only numbers of games at which figures are looked at. All looks share one risk, so any may be the last.
LOOKS = (500, 2_000, 8_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000)
_MOST_TIMES_USUAL = 6
_NARROW_ENOUGH = 0.005
_PATIENCE_SECONDS = 45  # A slow game begins no further look after this long.
_REMEMBERED = 200
_LEVER_REACH = 2

# How far each table has been played, so that going back to one costs nothing.
Memory = dict[str, Progress]


def looks(bench: Workbench) -> list[int]:
    least, most = bench.game.first_chunk / 8, _MOST_TIMES_USUAL * bench.builder.entry.games
    return [games for games in LOOKS if least <= games <= most]


class _Table:
    """A draft being played."""

    def __init__(self, bench: Workbench, draft: Draft, memory: Memory) -> None:
        self.study = bench.study(draft)
        self.setting = bench.setting(self.study)
        self.manifest = runner.describe(dataclasses.replace(self.study, folder=Path()), [self.setting], "sweep")
        self._looks, self._memory = looks(bench), memory
        self.name = repr((self.manifest.settings[0].stream, self.setting.plugin_hashes, self.manifest.cohort_ids))
        self._reach(memory.get(self.name, Progress(0)))

    def _reach(self, progress: Progress) -> None:
        self.progress = progress
        self.run = Run(self.manifest, [progress.played], [progress.tallies], self.setting.cohorts)
        # The intervals hold together over every look at both of the tables on the page.
        self.played = dataclasses.replace(self.run.results[0], rows=self.run.results[0].rows * 2 * len(self._looks))
        self.run.everything = self.run.results = [self.played]
        self.groups = rate_groups(self.played) if progress.played else []

    @property
    def is_decided(self) -> bool:
        return all(row.verdict != statistics.UNDECIDED for group in self.groups for row in group.rows)

    @property
    def is_settled(self) -> bool:
        games = self.progress.played
        return bool(games) and self.is_decided and games_for_precision(self.played, _NARROW_ENOUGH) <= games

    @property
    def is_done(self) -> bool:
        return self.is_settled or self.progress.played == self._looks[-1]

    def teach(self, pool: scheduler.Pool, listener: Listener) -> None:
        (self.setting,) = training.teach([self.setting], self.study.seed, pool, _Heard(listener))
        self._reach(self.progress)

    def advance(self, pool: scheduler.Pool, listener: Listener) -> None:
        self.play_to(next(games for games in self._looks if games > self.progress.played), pool, listener)
        self._memory.pop(self.name, None)
        self._memory[self.name] = self.progress
        if len(self._memory) > _REMEMBERED:
            del self._memory[next(iter(self._memory))]

    def play_to(self, games: int, pool: scheduler.Pool, listener: Listener) -> None:
        progress = [dataclasses.replace(self.progress, target=games)]

        def step(_games: int) -> None:
            played = progress[0].played
            listener(*(("Playing", played / games) if played else ("Preparing the game", None)))

        scheduler.play([self.setting], self.study.seed, progress, pool, step)
        self._reach(progress[0])


def play(bench: Workbench, draft: Draft, against: Draft, memory: Memory, listener: Listener) -> Iterator[Figures]:
    """Ever narrower figures for `draft` beside `against`, until the verdicts are settled or the games run out."""
    now, before = (_Table(bench, each, memory) for each in (draft, against))
    tables = [now] if now.name == before.name else [now, before]
    with runner.open_pool(RunOptions()) as pool:
        for table in tables:
            table.teach(pool, listener)
            if not table.progress.played:
                table.advance(pool, listener)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (waiting := [table for table in tables if not table.is_done]) and time.monotonic() < deadline:
            yield _figures(*tables, is_done=False)
            min(waiting, key=lambda table: table.progress.played).advance(pool, listener)
    yield _figures(*tables, is_done=True)


def _figures(now: _Table, before: _Table | None = None, *, is_done: bool) -> Figures:
    earlier = {(each.by, row.name): row for each in before.groups for row in each.rows} if before else {}
    return Figures(
        now=_side(now.played, now.groups),
        before=_side(before.played, before.groups) if before else None,
        changes=list(setting_changes(before.played.setting, now.played.setting)) if before else [],
        moved=[[_has_moved(row, earlier.get((each.by, row.name), row)) for row in each.rows] for each in now.groups],
        state="narrowing" if not is_done else "settled" if now.is_decided else "exhausted",
        findings=html.answers(Results(now.run)._document.parts[0]) if is_done else "",
    )


def _has_moved(now: RateRow, before: RateRow) -> bool:
    shift = statistics.difference(*(statistics.Estimate(row.value, 0.0, row.low, row.high) for row in (now, before)))
    return shift.low > 0 or shift.high < 0


def _side(table: SettingResult, groups: Sequence[RateGroup]) -> Side:
    measures = {}
    for name, estimate in table.measures.items():
        about = table.game.measures[name]
        scale, unit = (100, " in 100") if about["is_rate"] else (1, "")
        if not math.isnan(estimate.value):
            reach = wording.figure(scale * (estimate.high - estimate.low) / 2, 2)
            doubt = f" ± {reach}" * (reach not in ("0.00", wording.NO_FIGURE))
            label = about["meaning"] if about["meaning"] and about["meaning"] not in measures else name
            measures[label] = f"{wording.figure(scale * estimate.value, 2)}{doubt}{unit}"
    return Side(table.games, groups, measures, claims.unfinished_note([table]))


def replay(bench: Workbench, draft: Draft, number: object) -> list[str]:
    """Game `number`, from 1, of those behind the figures."""
    study = bench.study(draft)
    with runner.open_pool(RunOptions()) as pool:
        (setting,) = training.teach([bench.setting(study)], study.seed, pool, Display())
    return setting.prepare(study.seed).replay(whole_number(number, 1, LOOKS[-1]) - 1)


class _Heard(Display):
    """Passes on the progress of a search or a training."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self.say("Searching")

    def say(self, activity: str, share: Callable[[], float] | None = None) -> None:
        self._activity, self._share, self._games = activity, share, 0

    def advance(self, games: int) -> None:
        self._games += games
        played = f": {wording.counted(self._games, 'game')}" if self._games else ""
        self._listener(self._activity + played, self._share() if self._share else None)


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
    with runner.open_pool(RunOptions()) as pool:
        proposal = Tuner(study.updated(allow=allow, target=aims)).propose(pool, _Heard(listener), None, resume=False)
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
        elif bounds and now is not None and name.partition(".")[2] not in absent:
            least = max(int(bounds[0]), min(now, max(now - _LEVER_REACH, 0)))
            near = f"{least}..{min(int(bounds[1]), now + _LEVER_REACH)}"
            allow[name] = usual.get(name, near) if now == bench.builder.options[name].default else near
    return allow


def export(bench: Workbench, draft: Draft, what: str, games: object, listener: Listener) -> Download:
    """`what` is pdf, html, csv, study, or `sheet:` and a sheet's name. `games` is the number behind the figures."""
    if what.startswith("sheet:"):
        name = what.removeprefix("sheet:")
        return Download(f"{name}.csv", whole_file(bench.sheet(draft, name)))
    kind, count = find_name(what, ("pdf", "html", "csv", "study"), "download"), whole_number(games, 1, looks(bench)[-1])
    study, stem = bench.study(draft).updated(games=count), wording.slug(bench.game.name)
    sheets = {f"{name}.csv": played_file(sheet) for name, sheet in bench.sheets(draft).items() if sheet.rows}
    if kind == "study":
        text = study_text(study, "Repeat these figures with: balance sweep THIS_FILE").encode()
        files = {f"{stem}.toml": text, **sheets}
        return Download(f"{stem}-study.zip", _zipped(files)) if sheets else Download(f"{stem}.toml", text)
    table = _Table(bench, draft, {})
    with runner.open_pool(RunOptions()) as pool:
        table.teach(pool, listener)
        table.play_to(count, pool, listener)
    manifest = runner.describe(dataclasses.replace(study, folder=Path()), [table.setting], "sweep")
    results = Results(Run(manifest, [count], [table.progress.tallies], table.setting.cohorts))
    listener("Writing the file", None)
    if kind == "csv":
        return Download(f"{stem}-figures.zip", _zipped(results._csv_files()))
    if kind == "html":
        return Download(f"{stem}-report.html", results._page())
    return Download(f"{stem}-report.pdf", results.report(bench.scratch / "report.pdf").read_bytes())


def _zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()
