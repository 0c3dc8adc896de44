"""What the page can ask of a draft: figures that narrow, a fix, a replay, and files to download."""

import contextlib
import dataclasses
import io
import math
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tabletop_balance._api.init import EXAMPLES
from tabletop_balance._api.replay import seat_number
from tabletop_balance._api.results import Results
from tabletop_balance._api.tune import Tuning
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_records import Download, Draft, Figures, Listener, Proposal, Side
from tabletop_balance._api.workbench_sheets import played_file
from tabletop_balance._runs import runner, training
from tabletop_balance._runs.output import RunOptions
from tabletop_balance._runs.progress import Display
from tabletop_balance._study.file import study_text
from tabletop_balance._study.study import Study
from tabletop_balance._tune.aims import questions
from tabletop_balance._tune.tuner import Tuner
from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.comparison import setting_changes
from tabletop_balance.analysis.results.enough import games_for_precision, games_worth_playing
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.targets import CARDS
from tabletop_balance.reports import wording
from tabletop_balance.reports.paths import short_names, without_paths
from tabletop_balance.reports.render import html
from tabletop_balance.reports.render.html_rates import RateGroup, RateRow, rate_groups
from tabletop_balance.reports.sections.play import doubts
from tabletop_balance.reports.sections.verdicts import unfinished_note
from tabletop_balance.simulate.engine import scheduler
from tabletop_balance.simulate.errors import BalanceError, find_name, listing
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress

# The only numbers of games at which figures are looked at. All looks share one risk, so any may be the last.
LOOKS = (500, 2_000, 8_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000)
_MOST_TIMES_USUAL = 6
_NARROW_ENOUGH = 0.005
_REMEMBERED = 200

# How far each table has been played, so that going back to one costs nothing.
Memory = dict[str, Progress]
_PATIENCE_SECONDS = 45  # A slow game begins no further look after this long.
_PROVISIONAL_SECONDS = 1
_LEVER_REACH = 2
_PROVISIONAL = "Provisional: these are played by the printed game's player, while one is trained for your changes."


def looks(bench: Workbench) -> list[int]:
    least, most = bench.game.first_chunk / 8, _MOST_TIMES_USUAL * bench.builder.entry.games
    return [games for games in LOOKS if least <= games <= most]


class LiveTable:
    """A draft being played."""

    def __init__(self, bench: Workbench, draft: Draft, memory: Memory, players_of: "LiveTable | None" = None) -> None:
        """With `players_of`, that table's learned players play here untrained for any difference."""
        self.study = bench.study(draft)
        self.setting: Setting = bench.setting(self.study).knowing(players_of.setting.learned if players_of else {})
        self.manifest = runner.describe(dataclasses.replace(self.study, folder=Path()), [self.setting], "sweep")
        self._looks, self._memory = looks(bench), memory
        self.name = repr((self.manifest.settings[0].stream, self.setting.plugin_hashes, self.manifest.ensemble_ids))
        self._reach(memory.get(self.name, Progress(0)))

    def _reach(self, progress: Progress) -> None:
        self.progress = progress
        self.run = Run(self.manifest, [progress.played], [progress.tallies], self.setting.ensembles)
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
        games = self.progress.played
        # No number of games removes the difference between a learned player's trainings.
        is_spent = self.setting.learned and games and games_worth_playing(self.played, _NARROW_ENOUGH) <= games
        return self.is_settled or bool(is_spent) or games == self._looks[-1]

    def train(self, pool: scheduler.Pool, listener: Listener, *, assess: bool = False) -> None:
        """A verdict needs `assess`, by which the player is challenged too."""
        if not self.setting.learned:
            return
        trainer = training.open_trainer(self.study.seed, pool, Heard(listener))
        (self.setting,) = trainer.train([self.setting], assess=assess)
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


class Heard(Display):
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


def play(bench: Workbench, draft: Draft, against: Draft, memory: Memory, listener: Listener) -> Iterator[Figures]:
    """Ever narrower figures for `draft` beside `against`, until the verdicts are settled or the games run out."""
    now, before = (LiveTable(bench, each, memory) for each in (draft, against))
    tables = [now] if now.name == before.name else [now, before]
    with runner.open_pool(RunOptions()) as pool:
        if now.setting.learned and not now.progress.played:
            yield from _provisional(bench, draft, before if tables[1:] else None, memory, pool, listener)
        for table in tables:
            table.train(pool, listener, assess=True)
            if not table.progress.played:
                table.advance(pool, listener)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (waiting := [table for table in tables if not table.is_done]) and time.monotonic() < deadline:
            yield _figures(*tables, is_done=False)
            min(waiting, key=lambda table: table.progress.played).advance(pool, listener)
    yield _figures(*tables, is_done=True)


def _provisional(
    bench: Workbench, draft: Draft, before: LiveTable | None, memory: Memory, pool: scheduler.Pool, listener: Listener
) -> Iterator[Figures]:
    """The draft as the printed game's learned player plays it, where that player can."""
    printed = LiveTable(bench, Draft(draft.players, draft.style), memory)
    if printed.name == LiveTable(bench, draft, memory).name:
        return
    printed.train(pool, listener)
    beside = [printed] if before and before.name == printed.name else []
    # A changed sheet may have other cards than it learned, and a mistake will show again in the true games.
    with contextlib.suppress(BalanceError):
        now = LiveTable(bench, draft, memory, printed)
        now.train(pool, listener)
        for table in (table for table in (now, *beside) if not table.progress.played):
            table.advance(pool, listener)
        deadline = time.monotonic() + _PROVISIONAL_SECONDS
        changes = list(setting_changes(before.played.setting, now.played.setting)) if before else []
        while True:
            figures = _figures(now, *beside, is_done=False)
            side = dataclasses.replace(_unjudged(figures.now), provisional=_PROVISIONAL)
            before_side = figures.before and _unjudged(figures.before)
            yield dataclasses.replace(figures, now=side, before=before_side, changes=changes)
            if now.is_done or time.monotonic() > deadline:
                return
            now.advance(pool, listener)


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


def _figures(now: LiveTable, before: LiveTable | None = None, *, is_done: bool) -> Figures:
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
    caveat = wording.joined(unfinished_note([table]), doubts([table]))
    if table.rates:
        undecided = (rate for rate in table.rates if rate.verdict == statistics.UNDECIDED and rate.games)
        needs_games = any(not (rate.is_outplayed or rate.needs_effort or rate.is_blocked) for rate in undecided)
    else:
        needs_games = bool(table.scores) and not table.slack
    return Side(table.games, groups, measures, caveat, needs_games)


def replay(
    bench: Workbench, draft: Draft, number: object, seat: object = None, listener: Listener = lambda *_: None
) -> list[str]:
    """Game `number`, from 1, of those behind the figures: all of it, or what one seat saw."""
    table = LiveTable(bench, draft, {})
    side = seat_number(seat, table.setting.players)
    with runner.open_pool(RunOptions()) as pool:
        table.train(pool, listener)
    return table.setting.prepare(table.study.seed).replay(whole_number(number, 1, LOOKS[-1]) - 1).told(side)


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
        proposal = Tuner(study.updated(allow=allow, target=aims)).propose(pool, Heard(listener), None, resume=False)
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
        return bench.sheet_file(draft, what.removeprefix("sheet:"))
    kind, count = find_name(what, ("pdf", "html", "csv", "study"), "download"), whole_number(games, 1, looks(bench)[-1])
    study, stem = bench.study(draft).updated(games=count), wording.slug(bench.game.name)
    table = LiveTable(bench, draft, {})
    names = _names_from(bench.home, table.manifest)
    if kind == "study":
        return _study_file(bench, draft, without_paths(study, names), names.values())
    with runner.open_pool(RunOptions()) as pool:
        table.train(pool, listener, assess=True)
        table.play_to(count, pool, listener)
    manifest = runner.describe(dataclasses.replace(study, folder=Path()), [table.setting], "sweep")
    manifest = without_paths(manifest, names)
    results = Results(Run(manifest, [count], [table.progress.tallies], table.setting.ensembles))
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
