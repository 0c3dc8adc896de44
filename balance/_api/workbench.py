"""Opens a game, a study or a run for the page: says what can be changed, and turns a draft into a study."""

import contextlib
import dataclasses
import hashlib
import math
import warnings
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabletop_balance._api.load import load
from tabletop_balance._api.results import load_run
from tabletop_balance._api.workbench_records import CardSheet, Control, Description, Download, Draft, Style, Value
from tabletop_balance._api.workbench_sheets import (
    as_sheet,
    is_sheet,
    laid_over,
    played_file,
    printed_and_edited,
    with_changes,
)
from tabletop_balance._catalog import index
from tabletop_balance._study import grid
from tabletop_balance._study.file import gather
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study, anchored
from tabletop_balance._tune.aims import questions
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.reports.render import html
from tabletop_balance.simulate.characters import EXTRA
from tabletop_balance.simulate.engine.store import JobStore
from tabletop_balance.simulate.errors import BalanceError, BalanceWarning, fold, warn
from tabletop_balance.simulate.files import WriteError, write_whole
from tabletop_balance.simulate.options import Option, essence, shown
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Original
from tabletop_balance.simulate.spreadsheets.writer import from_table, write_back, written_suffix

_USUAL_TABLE = 4
_SHORT_RANGE = 12


def built_in_games() -> dict[str, str]:
    """Titles by name."""
    return {entry.game.name: entry.game.title for entry in index.built_in()}


def built_in_name(typed: str) -> str:
    return index.find(typed, Path()).game.name


def holds_playtests(folder: Path) -> bool:
    return Folder(folder).holds_playtests


def stored_report(folder: Path) -> str:
    """A run's report as markup. None of the designer's code is run."""
    results = load(folder)
    return html.markup(results._document, results._explored)


class Workbench:
    """Loading it runs the designer's code. Edited sheets are written in `scratch`."""

    def __init__(self, source: str, scratch: Path, part: int = 0, uploads: Path | None = None) -> None:
        """`part` picks a game where the study or the run has several. Uploaded files are kept in `uploads`."""
        study, stored_rules = _read(source)
        builders = grid.builders(study)
        found = builders[min(part, len(builders) - 1)]
        self.scratch, self.game, self._titles = scratch, found.game, [each.game.title for each in builders]
        self.builder, self._uploads = SettingBuilder(found.entry, scratch), uploads or scratch
        # What has been done, and the names of the tables that have been played, so that going back costs nothing.
        self.store, self.played = JobStore(), set[str]()
        self._base = Study(self.game.source or self.game.name, seed=study.seed, margin=study.margin, folder=scratch)
        self._axes = anchored(study.axes, study.folder)
        firsts = {key: values[0] for key, values in {**study.vary, **study.axes}.items() if found.is_rule(key)}
        given = anchored({**firsts, **study.set}, study.folder)
        self._fixed: dict[str, Any] = {}
        self._start: dict[str, Value] = {}
        self._sheets = {option.name: option.default for option in self.game.options if is_sheet(option)}
        self._notices: list[str] = []
        self._printed: dict[str, CardSheet] = {}
        self._start_sheets: dict[str, CardSheet] = {}
        self._take(given, stored_rules.get(self.game.name, {}))
        self._styles = {role: self._offered(role) for role in self.game.roles}
        home = Path(self.game.source or "").parent
        self.home = home if self.game.source else study.folder.resolve()
        own_sheets = [home / option.default["file"] for option in self.game.options if option.sheet]
        named = [
            self.game.source,
            *own_sheets,
            *given.values(),
            *(spec for specs in self._styles.values() for spec in specs),
        ]
        files = (str(name).partition(".py:")[0] + ".py" * (".py:" in str(name)) for name in named)
        self.files = [name for name in files if Path(name).is_absolute()]

    def _take(self, given: Mapping[str, Any], stored_rules: Mapping[str, Any]) -> None:
        """The study's sheets count as the printed ones. Its other values open as changes."""
        sheets, files = {fold(name): name for name in self._sheets}, {}
        values: dict[str, Any] = {}
        for key, typed in given.items():
            # New characters bring settings of their own, so only a study adds them.
            if not self.builder.is_rule(key) or fold(key) == EXTRA:
                self._fixed |= {key: typed} if self.builder.knows(key) else {}
            elif fold(key) in sheets:
                files[sheets[fold(key)]] = typed
            else:
                values.update([self.builder.read(key, typed)])
        for name, option in self.builder.options.items():
            # The bare name of a setting that differs by table size sets it for every size.
            if keys := [key for key in (name, option.for_all_sizes) if key in values]:
                self._start[name] = for_page(values[keys[0]])
        # A run has its own copy of the game's sheet, should that no longer be readable.
        unread = {name: own["file"] for name, own in self._sheets.items() if "problem" in own and name in stored_rules}
        for name, typed in (unread | files).items():
            self._sheets[name] = self._study_sheet(name, typed, values, stored_rules.get(name))
        for name, value in self._sheets.items():
            edited = self._with_cells(name, value, values)
            self._printed[name], start = printed_and_edited(value, edited, self.builder.options[name])
            if start.rows != self._printed[name].rows:
                self._start_sheets[name] = start

    def _with_cells(self, name: str, sheet: Any, values: Mapping[str, Any]) -> Any:
        """With those of `values` that are its cells, such as `cards.Gold.cost`."""
        cells = {key: value for key, value in values.items() if key.startswith(f"{name}.")}
        declared = self.builder.options[name].sheet
        return declared.edited(sheet, cells) if declared else sheet

    def _study_sheet(self, name: str, typed: object, values: Mapping[str, Any], stored: Any) -> Any:
        """A run keeps only the cards, so its file is preferred for as long as that holds the same ones."""
        if not stored:
            return self.builder.read(name, typed)[1]
        try:
            found = self.builder.read(name, typed)[1]
            if essence(self._with_cells(name, found, values)) == essence(stored):
                return found
            cause = f"{Path(stored['file']).name} has changed since. To play it, open the game or its study."
        except BalanceError as error:
            cause = str(error)
        self._notices.append(f"These are the cards that the run stored. Their file is not used: {cause}")
        return stored

    def _offered(self, role: str) -> dict[str, Style]:
        """By spec, the one to start with first."""
        entry = self.builder.entry
        usual = sorted(
            (style[role] for style in entry.styles),
            key=lambda spec: (spec == "random", spec.partition(":")[0] != entry.typical[role]),
        )
        library = list(self.builder.roster.known(role))
        named = [spec for spec in self._axes.get(role, ()) if not spec.endswith("from Python>")]
        styles: dict[str, tuple[str, Style]] = {}
        players = {spec: self.builder.roster.player(role, spec) for spec in [*named, *usual, *library]}
        # A learned player comes last, so that the first figures wait for no training.
        for spec, player in sorted(players.items(), key=lambda each: bool(each[1].learned)):
            styles.setdefault(player.label, (spec, Style(player.label, player.label, player.summary)))
        return dict(styles.values())

    def describe(self) -> Description:
        game, sizes = self.game, list(self.game.table_sizes)
        usual = min(sizes, key=lambda size: abs(size - _USUAL_TABLE))
        players = self.builder.table_size(self._axes.get("players", [usual])[0])
        styles = {role: list(offered.values()) for role, offered in self._styles.items()}
        style = {role: each[0].key for role, each in styles.items()}
        start = Draft(players, style, self._start, self._start_sheets, self._base.margin)
        return Description(
            name=game.name,
            title=game.title,
            table_sizes=sizes,
            styles=styles,
            controls=[
                control(each, self._sheets.get(each.name, each.default), sizes, self._printed.get(each.name))
                for each in game.options
                if each.name != EXTRA
            ],
            start=start,
            fixed=[f"{key}={shown(value)}" for key, value in self._fixed.items()],
            assumptions=list(game.assumptions),
            levers={family: bool(set(names) & set(self.usual_levers())) for family, names in self.levers().items()},
            targets=self._targets(start),
            games=self._titles,
            files=self.files,
            notices=self._notices,
        )

    def _targets(self, start: Draft) -> list[str]:
        """What a fix can aim for at some table."""
        sizes = {self.game.ending.kind(size): size for size in (*self.game.table_sizes, start.players)}
        settings = []
        for size in sizes.values():
            with contextlib.suppress(BalanceError):  # Playing it will say what is wrong.
                settings.append(self.setting(self.study(Draft(size, start.style))))
        return questions(settings) if settings else []

    def levers(self) -> dict[str, list[str]]:
        """The settings that can be printed as whole numbers or switches, by family, such as `start.*`."""
        families: dict[str, list[str]] = {}
        usual = self.usual_levers() if self.game.code_hash else {}  # With a designer's lists and words.
        for option in self.game.options:
            if isinstance(option.default, int) or option.name in usual:
                family, dot, _ = option.name.partition(".")
                families.setdefault(family + ".*" * bool(dot), []).append(option.name)
        return families

    def usual_levers(self) -> dict[str, str]:
        pairs = (lever.rsplit("=", 1) for lever in self.builder.entry.levers)
        return {name: values for pattern, values in pairs for name in self.builder.matching(pattern)}

    def sheets(self, draft: Draft) -> dict[str, CardSheet]:
        """Those that are not the game's own."""
        others = [name for name, value in self._sheets.items() if value != self.builder.options[name].default]
        return {name: self.sheet(draft, name) for name in (*others, *draft.sheets)}

    def sheet(self, draft: Draft, name: str) -> CardSheet:
        self._refuse_unknown([name], self._sheets, "card sheet")
        printed = self._printed[name]
        sheet = draft.sheets.get(name, dataclasses.replace(printed, base=printed))
        if sheet.base and "problem" in self._sheets[name]:
            raise BalanceError(self._sheets[name]["problem"])
        return laid_over(sheet, printed)[0]

    def sheet_file(self, draft: Draft, name: str) -> Download:
        """A copy of the designer's own file with the page's edits, wherever that file is still known."""
        sheet = self.sheet(draft, name)
        table = [sheet.columns, *sheet.rows]
        if original := self._original(name, sheet):
            file_name = Path(original.name).stem + written_suffix(original)
            return Download(file_name, write_back(original, table, sheet.origins))
        return Download(f"{name}.csv", from_table(name, table).content)

    def _original(self, name: str, sheet: CardSheet) -> Original | None:
        if sheet.upload and (self._uploads / sheet.upload).is_file():
            with warnings.catch_warnings(action="ignore", category=BalanceWarning):  # They were told at the upload.
                original: Original = self.builder.options[name].parse(sheet.upload, self._uploads).original
            return dataclasses.replace(original, name=sheet.upload_name)
        value = self._sheets[name]
        return value.original if sheet.base and isinstance(value, FileValue) else None

    def read_sheet(self, name: str, file_name: str, content: bytes) -> CardSheet:
        """An uploaded file, however it was saved. Its name serves only in messages and downloads."""
        self._refuse_unknown([name], self._sheets, "card sheet")
        stored = "upload.csv"  # A workbook is known by its content.
        write_whole(self.scratch / stored, content)
        try:
            with warnings.catch_warnings(record=True, action="always", category=BalanceWarning) as doubts:
                value = self.builder.options[name].parse(stored, self.scratch)
        except BalanceError as error:
            raise BalanceError(str(error).replace(stored, file_name)) from None
        for doubt in (each for each in doubts or () if each.category is BalanceWarning):
            warn(str(doubt.message).replace(stored, file_name))
        digest = hashlib.sha256(content).hexdigest()[:32]
        try:
            write_whole(self._uploads / digest, content)
        except WriteError as error:
            warn(f"A download will hold only its cells: {error}")
        return dataclasses.replace(as_sheet(value, self.builder.options[name]), upload=digest, upload_name=file_name)

    def revised_sheet(self, draft: Draft, name: str, value: Mapping[str, Any]) -> CardSheet:
        """The draft's sheet with the cards of `value`, in the designer's own layout if that can say the same."""

        def cards(sheet: CardSheet) -> Any:
            write_whole(self.scratch / "revised.csv", played_file(sheet))
            return essence(option.parse("revised.csv", self.scratch))

        option, now = self.builder.options[name], self.sheet(draft, name)
        with contextlib.suppress(BalanceError):
            if cards(revised := with_changes(now, cards(now), essence(value))) == essence(value):
                return revised
        return as_sheet(value, option)

    def study(self, draft: Draft) -> Study:
        """One table. Changes that have no effect there are left out."""
        self._refuse_unknown(list(draft.values), self.builder.options.keys() - self._sheets.keys(), "setting")
        self._refuse_unknown(list(draft.sheets), self._sheets, "card sheet")
        players, specs = self.builder.table_size(draft.players), {}
        for role, offered in self._styles.items():
            by_key = {style.key: spec for spec, style in offered.items()}
            self._refuse_unknown([draft.style.get(role, "")], by_key, "style of play")
            specs[role] = by_key[draft.style[role]]
        given = dict(self.builder.read(*pair) for pair in {**self._fixed, **draft.values}.items())
        rules = self.builder.rules(given, players)
        values = {name: value for name, value in draft.values.items() if rules[name] is not None}
        for name, sheet in self.sheets(draft).items():
            values[name] = f"{name}.csv" if sheet.rows else "none"
            (self.scratch / f"{name}.csv").write_bytes(played_file(sheet))
        if "mode" in rules:
            values["mode"] = rules["mode"]
        # A parameter or a seat's own strategy that the study sets may not fit this style or table.
        _, used = self.builder.make(players, specs, given | rules | self._sheets)
        fixed = {key: value for key, value in self._fixed.items() if self.builder.read(key, value)[0] in used}
        return self._base.updated(players=players, set=fixed | values, margin=draft.margin, experiments=False, **specs)

    def setting(self, study: Study) -> Setting:
        """A learned player starts from that of the game as it was opened, so that a change is quick to train for."""
        setting = grid.Grid(study, self.builder).settings()[0]
        if not setting.learned:
            return setting
        opened = dict(self.builder.read(*pair) for pair in self._start.items())
        return self.builder.for_learning(setting, opened)

    def _refuse_unknown(self, names: Sequence[str], known: Container[str], what: str) -> None:
        for name in names:
            if name not in known:
                raise BalanceError(f'{self.game.title} offers no {what} "{name[:60]}". Choose one from the page.')


def _read(source: str) -> tuple[Study, dict[str, Mapping[str, Any]]]:
    """The study, and for a stored run the rules that each game was played by, since its sheets may be gone."""
    if not Path(source).is_absolute() or not Path(source).is_dir():
        return gather(source)[0], {}
    manifest = load_run(source)._run.manifest
    for game in manifest.games.values():
        if game.code_hash and not game.source:
            raise BalanceError(f"{game.name} was defined in a Python session. Put it in a file to change it here.")
    study = Study().updated(**manifest.study)
    if not study.folder.is_dir():  # The designer has moved the whole project since.
        study = dataclasses.replace(study, folder=Path.cwd())
    return study, {each.game: each.rules for each in reversed(manifest.settings)}


def control(option: Option, printed: Any, table_sizes: Sequence[int], sheet: CardSheet | None) -> Control:
    """The one that suits a setting: a slider, a switch, a list or a sheet."""
    sizes = [size for size in table_sizes if (option.seat or 0) <= size and option.players in (None, size)]
    by_size = dict.fromkeys(sizes, Path(shown(printed)).name if is_sheet(option) else for_page(printed))
    plain = Control(
        option.name, "text", option.help, option.origin, by_size, option.follows, option.needs, option.players
    )
    bounds, lengths = option.domain.bounds, option.domain.lengths
    if is_sheet(option):
        return dataclasses.replace(plain, kind="sheet", sheet=sheet)
    if isinstance(printed, bool):
        return dataclasses.replace(plain, kind="switch")
    if option.domain.choices:
        return dataclasses.replace(plain, kind="names" if lengths else "choice", choices=option.domain.choices)
    if bounds and (lengths is None or len(lengths) == 1):
        slider = _slider(max(printed) if lengths else printed, *bounds, is_declared=bool(option.limits))
        return dataclasses.replace(plain, kind="numbers" if lengths else "number", allowed=bounds, slider=slider)
    return plain


def for_page(value: Any) -> Value:
    plain: Value = value if isinstance(value, bool) else shown(value)
    return plain


def _slider(printed: float, low: float, high: float, *, is_declared: bool) -> tuple[float, float, float]:
    """From, to and step. It covers a range that the designer gave, and else the values near the printed one."""
    is_whole = isinstance(printed, int)
    if not is_declared and not (is_whole and high - low <= _SHORT_RANGE):
        reach = max(abs(printed), 5) if is_whole else 1 - printed if 0 <= printed < 1 else abs(printed)
        low, high = max(low, printed - reach if printed < 0 else 0), min(high, printed + reach)
    return low, high, 1 if is_whole else 10.0 ** math.floor(math.log10((high - low or 1) / 50))
