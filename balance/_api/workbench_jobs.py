"""What else the page can ask of a draft: a replay, a fix, and files to download."""

import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tabletop_balance._api.init import EXAMPLES
from tabletop_balance._api.replay import seat_number
from tabletop_balance._api.results import Results
from tabletop_balance._api.tune import Tuning
from tabletop_balance._api.workbench import Workbench, for_page
from tabletop_balance._api.workbench_figures import LOOKS, NotReadyError, Table, hasty, runner_for, strongest
from tabletop_balance._api.workbench_records import Download, Draft, Listener, Proposal
from tabletop_balance._api.workbench_sheets import played_file
from tabletop_balance._runs.runner import Runner, describe
from tabletop_balance._study.file import study_text
from tabletop_balance._tune.aims import REPRICE, questions
from tabletop_balance._tune.repricing import Repricer
from tabletop_balance._tune.tuner import Tuner
from tabletop_balance.analysis.results.comparison import Pair, changes_sheet
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.manifest import Manifest
from tabletop_balance.analysis.results.ownership import REPORT
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.targets import CARDS
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Document, Dots, Finding, Section
from tabletop_balance.reports.documents import comparison
from tabletop_balance.reports.paths import short_names, without_paths
from tabletop_balance.reports.sections.advice import AFTER, BEFORE
from tabletop_balance.reports.sections.evidence import Mark, dots
from tabletop_balance.simulate.errors import BalanceError, find_name, listing
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.play import sitting
from tabletop_balance.simulate.play.scene import Data

_LEVER_REACH, _MOST_PICTURED = 2, 4
_ABOVE_ALL = 1e9  # As the size of a finding, which puts it first.
_MOST_LEARNED_GAMES = 100_000  # For each version that a search tries.


def replay(
    bench: Workbench, draft: Draft, number: object, seat: object = None, listener: Listener = lambda *_: None
) -> Data:
    """Game `number`, from 1, of those behind the figures: all of it, or what one seat saw.

    The rules can be checked without waiting for the strongest play to train, since a written style then stands in.
    """
    with runner_for(bench, listener) as runner:
        try:
            table = strongest(hasty(runner) if len(bench.contenders(draft)) > 1 else runner, bench, draft)
        except NotReadyError:
            table = Table.of(bench, bench.quickly(draft))
    side = seat_number(seat, table.setting.players)
    game = whole_number(number, 1, LOOKS[-1]) - 1
    return sitting.replay(table.setting, bench.builder.entry.staging, table.study.seed, game, side)


def tune(bench: Workbench, draft: Draft, levers: Sequence[str], targets: Sequence[str], listener: Listener) -> Proposal:
    """The smallest change to the draft, among the families of settings in `levers`, that meets the targets.

    A designer's cards are mended first, and the other targets are sought for the game with those cards.
    """
    offered = bench.describe()
    aims = [find_name(target, offered.targets, "target") for target in targets]
    families = [find_name(lever, offered.levers, "setting") for lever in levers]
    setting, reprices = Table.of(bench, bench.quickly(draft)).setting, CARDS in aims and bench.has_sheets
    aims = [aim for aim in aims if aim in questions([setting])]
    if not aims and not reprices:
        raise BalanceError("a fix needs an aim that has a meaning at this table. Tick another.")
    found, fixed = [], draft
    with runner_for(bench, listener) as runner:
        if reprices:
            prices = Repricer(bench.study(bench.learning(draft)).updated(target=[CARDS]))
            repriced = prices.propose(runner, None, resume=False)
            found.append(Tuning(repriced.outcome, repriced.candidates))
            fixed = _with(bench, fixed, repriced.sheets)
        if aims:
            proposal = _tuner(runner, bench, fixed, families, aims).propose(runner, None, resume=False)
            found.append(Tuning(proposal.outcome, proposal.candidates))
            fixed = _with(bench, fixed, proposal.changes)
    changed = [name for name in fixed.values if fixed.values[name] != draft.values.get(name)]
    changed += [name for name in fixed.sheets if fixed.sheets[name] != draft.sheets.get(name)]
    findings = "".join(bench.answers(each._document) for each in found)
    return Proposal(all(each.met for each in found), fixed if changed else None, findings, changed)


def _tuner(runner: Runner, bench: Workbench, draft: Draft, families: Sequence[str], aims: Sequence[str]) -> Tuner:
    """For the players behind the figures. To train for each version is too slow, so they learn only the finalists."""
    allow = _allowed(bench, Table.of(bench, bench.quickly(draft)), families, aims)
    table = strongest(runner, bench, draft)
    if table.setting.solvers and bench.perfectly(draft):  # To solve each version would be slower still.
        table = Table.of(bench, bench.learning(draft)).trained(runner)
    study = table.study.updated(allow=allow, target=list(aims))
    if not table.setting.learned:
        return Tuner(study)
    games = None if table.setting.obstacles else min(_MOST_LEARNED_GAMES, bench.game.learned_games)
    return Tuner(study.updated(games=games), [table.setting])


def _allowed(bench: Workbench, table: Table, families: Sequence[str], aims: Sequence[str]) -> dict[str, object]:
    setting, usual = table.setting, bench.usual_levers()
    absent = set(bench.game.characters) - set(setting.cast)
    allow: dict[str, object] = dict.fromkeys(bench.game.repairs(setting.rules) if CARDS in aims else (), REPRICE)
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
    if not allow:
        raise BalanceError("a fix needs something that it may change at this table. Tick another setting.")
    return allow


def _with(bench: Workbench, draft: Draft, changes: Mapping[str, object]) -> Draft:
    sheets = {name: bench.revised_sheet(draft, name, each) for name, each in changes.items() if isinstance(each, dict)}
    values = {name: for_page(each) for name, each in changes.items() if name not in sheets}
    return replace(draft, values={**draft.values, **values}, sheets={**draft.sheets, **sheets})


class _Changed(Results):
    """A draft's results, which tell how it differs from the version beside it."""

    def __init__(self, run: Run, before: Run, changes: Sequence[str]) -> None:
        super().__init__(run)
        self._pair, self._changes = Pair(before.results[0], run.results[0]), changes

    def _sheets(self) -> Mapping[str, Callable[[], Frame]]:
        return {**super()._sheets(), "changes": lambda: changes_sheet([self._pair])}

    def _compose(self) -> Document:
        document, moves = super()._compose(), comparison.sections([self._pair])[1:]
        moved = next((each.answer for section in moves for each in section.findings), "")
        told = Finding(
            "What was changed?",
            f"{'. '.join(self._changes)}.",
            f"What moved? {moved}" * bool(moved),
            picture=self._picture(),
            size=_ABOVE_ALL,
            is_on_page_one=bool(document.findings),
        )
        opening = Section("Before and after", [told, *(block for each in moves for block in each.printed)])
        game, *rest = document.parts
        sections = [replace(each, blocks=list(map(_after_a_change, each.blocks))) for each in game.sections]
        return replace(document, parts=[replace(game, sections=[opening, *sections]), *rest])

    def _picture(self) -> Dots | None:
        """The rows that moved most, of the kind that moved most."""
        shifts = sorted(
            (each for each in self._pair.shifts if each.old.games and each.new.games),
            key=lambda each: -abs(each.gain.value),
        )
        alike = [each for each in shifts if each.new.by == shifts[0].new.by][:_MOST_PICTURED]
        rows = ((wording.subject(each.new), each) for each in self._pair.shifts if each in alike)
        marks = [mark for row, each in rows for mark in (Mark(each.old, row, BEFORE), Mark(each.new, row, AFTER))]
        return dots(marks) if marks else None


def _after_a_change(block: Block) -> Block:
    """A sweep would advise a search, since it tested no change."""
    if isinstance(block, Finding) and block.target and block.advice:
        return replace(
            block, advice="Try a further change: this is how the game stands with the one above.", command=""
        )
    return block


def export(
    bench: Workbench,
    draft: Draft,
    what: str,
    games: object,
    listener: Listener,
    beside: tuple[Draft, object] | None = None,
) -> Download:
    """`what` is pdf, html, csv, study, or `sheet:` and a sheet's name. `games` is the number behind the figures.

    `beside` is the version that they are set against, with its own games. The intervals and verdicts are the page's.
    """
    if what.startswith("sheet:"):
        return bench.sheet_file(draft, what.removeprefix("sheet:"))
    kind, stem = find_name(what, ("pdf", "html", "csv", "study"), "download"), wording.slug(bench.game.name)
    with runner_for(bench, listener) as runner:
        table = _to_send(runner, bench, draft, games)
        if kind == "study":
            return _study_file(bench, draft, table)
        run = _played(runner, bench, table)
        results = Results(run)
        if beside:
            before = _played(runner, bench, _to_send(runner, bench, *beside))
            results = _Changed(run, before, bench.changes(before.results[0].setting, run.results[0].setting))
    listener("Writing the file", None)
    if kind == "csv":
        return Download(f"{stem}-figures.zip", _zipped(results._csv_files()))
    if kind == "html":
        return Download(f"{stem}-report.html", results._page())
    return Download(f"{stem}-report.pdf", results._drawn(("pdf",))[REPORT])


def _to_send(runner: Runner, bench: Workbench, draft: Draft, games: object) -> Table:
    table = strongest(runner, bench, draft)
    return table._replace(study=table.study.updated(games=whole_number(games, 1, table.looks[-1])))


def _played(runner: Runner, bench: Workbench, table: Table) -> Run:
    manifest = describe(replace(table.study, folder=Path()), [table.setting], "sweep")
    sent = table._replace(manifest=without_paths(manifest, _names_from(bench.home, manifest)))
    return sent.after(runner, table.study.games or 1)


def _study_file(bench: Workbench, draft: Draft, table: Table) -> Download:
    """With the sheets that it plays. An example comes along too, since the designer has no folder that holds it."""
    names, sheets = _names_from(bench.home, table.manifest), bench.sheets(draft)
    files = {bench.played_name(name, sheet): played_file(sheet) for name, sheet in sheets.items() if sheet.rows}
    files |= {file.name: file.read_bytes() for file in map(Path, bench.files) if file.parent == EXAMPLES}
    code = [name for name in dict.fromkeys(names.values()) if name.lower().endswith(".py") and name not in files]
    where = f", in the folder that holds {listing(code)}," if code else ""
    heading = f"Repeat these figures{where} with: balance sweep THIS_FILE"
    heading += "\n# To play more, raise `games`. `looks` keeps the intervals as wide as the page's: delete it then."
    study = bench.as_what_ifs(table.study).updated(looks=table.together)
    text, stem = study_text(without_paths(study, names), heading).encode(), wording.slug(bench.game.name)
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
