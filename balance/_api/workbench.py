"""Opens a game, a study or a run for the page: says what can be changed, and turns a draft into a study."""

import contextlib
import dataclasses
import hashlib
import math
import re
import warnings
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any

from tabletop_balance._api.load import load
from tabletop_balance._api.results import load_run
from tabletop_balance._api.workbench_records import (
    STRONGEST,
    CardSheet,
    Control,
    Description,
    Download,
    Draft,
    Style,
    Value,
)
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
from tabletop_balance._tune.versions import is_solved
from tabletop_balance.analysis.results.comparison import deck_changes, rule_changes
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.manifest import SettingRecord
from tabletop_balance.analysis.results.targets import CARDS
from tabletop_balance.analysis.worth.subjects import box_of, subjects_of
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Document, Finding, Part, Section
from tabletop_balance.reports.paths import plain_words
from tabletop_balance.reports.render import html
from tabletop_balance.simulate.characters import EXTRA
from tabletop_balance.simulate.engine.store import JobStore
from tabletop_balance.simulate.errors import BalanceError, BalanceWarning, fold, warn
from tabletop_balance.simulate.files import WriteError, write_whole
from tabletop_balance.simulate.options import Option, essence, shown
from tabletop_balance.simulate.policy import PERFECT, Player
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.reader import FileValue, Original
from tabletop_balance.simulate.spreadsheets.writer import from_table, write_back, written_suffix
from tabletop_balance.strategies.library import PerfectStrategy

_USUAL_TABLE = 4
_SHORT_RANGE = 12


def built_in_games() -> dict[str, tuple[str, str]]:
    """By name: each one's title, and a line about it."""
    return {entry.game.name: (entry.game.title, entry.summary) for entry in index.built_in()}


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
        self.store = JobStore()  # So that going back to a table costs nothing.
        self.has_sheets = bool(box_of(self.game).sheets)  # A designer's, whose cards are valued by play.
        self._file_names: dict[
            str, tuple[str, str]
        ] = {}  # By the file that is played: its sheet, and the designer's file.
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
        self._opened: dict[str, Any] = {}  # The values that the study sets, as they are read. It does not vary them.
        self._take(given, stored_rules.get(self.game.name, {}))
        for name in (name for key in study.vary for name in self.builder.matching(key) or [key.partition(".")[0]]):
            self._opened.pop(name, None)
        self._styles = {role: self._offered(role) for role in self.game.roles}
        self._usual, self._may_solve = self._usual_styles(study), study.learned is not False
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
                self._start[name], self._opened[name] = for_page(values[keys[0]]), values[keys[0]]
        # A run has its own copy of the game's sheet, should that no longer be readable.
        unread = {name: own["file"] for name, own in self._sheets.items() if "problem" in own and name in stored_rules}
        for name, typed in (unread | files).items():
            self._sheets[name] = self._study_sheet(name, typed, values, stored_rules.get(name))
        for name, value in self._sheets.items():
            edited = self._opened[name] = self._with_cells(name, value, values)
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
        # A learned player comes last, since the first style stands in while one trains.
        for spec, player in sorted(players.items(), key=lambda each: bool(each[1].learned)):
            styles.setdefault(player.label, (spec, Style(player.label, player.label, player.summary)))
        return dict(styles.values())

    def _usual_styles(self, study: Study) -> list[Mapping[str, str]]:
        """Those that a sweep of the study would play, as keys by role. Of the learned ones only the first is taken."""
        roles, entry = self.game.roles, self.builder.entry
        named = {
            role: [spec for spec in self._axes[role] if not spec.endswith("from Python>")]
            for role in roles
            if role in self._axes
        }
        specs = grid.Grid(Study(axes=named), self.builder).styles
        if not named if study.learned is None else study.learned:
            specs = [*specs, *filter(self.builder.is_learned, entry.styles)]
        styles = [{role: self.builder.roster.player(role, each[role]).label for role in roles} for each in specs]
        written = [each for each in styles if not self._learns(each)]
        return [*[each for each in styles if each not in written][:1], *written]

    def player(self, role: str, key: str) -> Player:
        return self.builder.roster.player(role, self._spec(role, key))

    def _spec(self, role: str, key: str) -> str:
        by_key = {style.key: spec for spec, style in self._styles[role].items()}
        self._refuse_unknown([key], by_key, "style of play")
        return by_key[key]

    def _learns(self, style: Mapping[str, str]) -> bool:
        return any(self.player(role, style.get(role, "")).learned for role in self.game.roles)

    def contenders(self, draft: Draft) -> list[Draft]:
        """The draft in its own style. For the strongest play: in each that a report weighs, a learned one first."""
        if STRONGEST not in draft.style.values():
            return [draft]
        # A built-in game's report seats a learned player only in the variants for which one comes with the game.
        players, variant = self.builder.table_size(draft.players), self._variant(draft)
        is_seated = self._axes.keys() & self.game.roles or self.builder.entry.learns(
            players, self.builder.rules(variant, players)
        )
        return [dataclasses.replace(draft, style=each) for each in self._usual if is_seated or not self._learns(each)]

    def perfectly(self, draft: Draft) -> Draft | None:
        """In perfect play, if a report would try that for this draft's strongest play."""
        role = self.game.roles[0] if self.game.roles else ""
        if STRONGEST not in draft.style.values() or not self._may_solve or role in self._axes:
            return None
        is_offered = isinstance(self.builder.roster.known(role).get(PERFECT), PerfectStrategy)
        return dataclasses.replace(draft, style={role: self._styles[role][PERFECT].key}) if is_offered else None

    def _variant(self, draft: Draft) -> dict[str, Value]:
        return {name: draft.values[name] for name in self.builder.entry.variants if name in draft.values}

    def quickly(self, draft: Draft) -> Draft:
        """In a style that has to be neither learned nor solved."""

        def quick(role: str) -> str:
            keys = [draft.style.get(role, ""), *(each.key for each in self._styles[role].values())]
            players = ((key, self.player(role, key)) for key in keys if key != STRONGEST)
            return next(
                key for key, each in players if not (each.learned or is_solved(each, self.builder.entry.solved))
            )

        return dataclasses.replace(draft, style={role: quick(role) for role in self.game.roles})

    def learning(self, draft: Draft) -> Draft:
        """In a learned style, by which cards are valued, if the game has one."""
        first = self.contenders(draft)[0]
        last = {role: list(offered.values())[-1].key for role, offered in self._styles.items()}
        return first if self._learns(first.style) else dataclasses.replace(draft, style=last)

    def as_opened(self, draft: Draft) -> Draft:
        """The same table and players, without the page's changes."""
        return dataclasses.replace(draft, values=self._start | self._variant(draft), sheets=self._start_sheets)

    def describe(self) -> Description:
        game, sizes = self.game, list(self.game.table_sizes)
        usual = min(sizes, key=lambda size: abs(size - _USUAL_TABLE))
        players = self.builder.table_size(self._axes.get("players", [usual])[0])
        styles = {role: list(offered.values()) for role, offered in self._styles.items()}
        if len(self._usual) > 1:
            summary = (
                "The players that a report goes by: ones who teach themselves the game, unless a style beats them."
            )
            styles = {role: [Style(STRONGEST, STRONGEST, summary), *each] for role, each in styles.items()}
        style = {role: each[0].key for role, each in styles.items()}
        start = Draft(players, style, self._start, self._start_sheets, self._base.margin)
        targets, valued = self._aims(start)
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
            fixed=[f"{self.label(key)}: {shown(value)}" for key, value in self._fixed.items()],
            assumptions=list(game.assumptions),
            levers={family: bool(set(names) & set(self.usual_levers())) for family, names in self.levers().items()},
            targets=targets,
            games=self._titles,
            files=self.files,
            notices=self._notices,
            valued=valued,
        )

    def _aims(self, start: Draft) -> tuple[list[str], list[str]]:
        """What a fix can aim for at some table, and the sheets whose cards can be valued."""
        sizes = {self.game.ending.kind(size): size for size in (*self.game.table_sizes, start.players)}
        settings, valued = [], set[str]()
        for size in sizes.values():
            with contextlib.suppress(BalanceError):  # Playing it will say what is wrong.
                settings.append(setting := self.setting(self.study(self.quickly(Draft(size, start.style)))))
                valued |= (
                    {each.sheet for each in subjects_of(setting)}
                    if self.has_sheets
                    else {*self.game.repairs(setting.rules)}
                )
        is_priced = any(each.price and each.name in valued for each in box_of(self.game).sheets)
        return (questions(settings) if settings else []) + [CARDS] * is_priced, sorted(valued - {""})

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

    def _own_name(self, name: str, sheet: CardSheet) -> str:
        """What the designer calls a sheet's file. One that comes with a game has only its sheet's name."""
        file = sheet.upload_name or Path(self._sheets[name]["file"]).name
        return file if "." in file else f"the {name.replace('_', ' ')}"

    def played_name(self, name: str, sheet: CardSheet) -> str:
        """Of the file that holds its cells for play and for a download. It must not replace the designer's own."""
        own = self._own_name(name, sheet)
        stems = [Path(own).stem] * ("." in own) + [name] * (len(self._sheets) > 1 or "." not in own)
        return f"{wording.slug('-'.join(dict.fromkeys(stems))) or name}-changed.csv"

    def study(self, draft: Draft) -> Study:
        """One table. Changes that have no effect there are left out."""
        self._refuse_unknown(list(draft.values), self.builder.options.keys() - self._sheets.keys(), "setting")
        self._refuse_unknown(list(draft.sheets), self._sheets, "card sheet")
        players, style = self.builder.table_size(draft.players), self.contenders(draft)[0].style
        specs = {role: self._spec(role, style.get(role, "")) for role in self.game.roles}
        given = dict(self.builder.read(*pair) for pair in {**self._fixed, **draft.values}.items())
        rules = self.builder.rules(given, players)
        values = {name: value for name, value in draft.values.items() if rules[name] is not None}
        for name, sheet in self.sheets(draft).items():
            file = self.played_name(name, sheet)
            values[name], self._file_names[file] = file if sheet.rows else "none", (name, self._own_name(name, sheet))
            (self.scratch / file).write_bytes(played_file(sheet))
        if "mode" in rules:
            values["mode"] = rules["mode"]
        # A parameter or a seat's own strategy that the study sets may not fit this style or table.
        _, used = self.builder.make(players, specs, given | rules | self._sheets)
        fixed = {key: value for key, value in self._fixed.items() if self.builder.read(key, value)[0] in used}
        return self._base.updated(players=players, set=fixed | values, margin=draft.margin, experiments=False, **specs)

    def setting(self, study: Study) -> Setting:
        """A learned player starts from that of the game as it was opened, so that a change is quick to train for."""
        return dataclasses.replace(grid.Grid(self.as_what_ifs(study), self.builder).settings()[0], varied={})

    def as_what_ifs(self, study: Study) -> Study:
        """The same table, with the page's changes varied and not set. A sweep of it trains the page's own player."""
        if not any(self.builder.roster.player(role, study.axes[role][0]).learned for role in self.game.roles):
            return study
        values = dict(self.builder.read(*pair) for pair in study.set.items() if pair[0] in self.builder.options)
        opened = self.builder.rules(self._opened | {name: each[0] for name, each in study.axes.items()})
        changed = [name for name, value in values.items() if name != EXTRA and essence(value) != essence(opened[name])]
        kept = {key: value for key, value in study.set.items() if key not in changed}
        return dataclasses.replace(study, set=kept, vary={name: [study.set[name]] for name in changed})

    def label(self, key: str) -> str:
        return _label(self.builder.options[key]) if key in self.builder.options else wording.sentence(self.plain(key))

    def plain(self, text: str) -> str:
        """With none of our keys, flags and files."""

        def in_words(found: re.Match[str]) -> str:
            key, value, label = found[1], found[2], self.label(found[1])
            label = label[:1].lower() + label[1:]
            return (
                f"new prices for the {label}"
                if key in self._sheets
                else f"{label} {'at ' * (value not in ('on', 'off'))}{value}"
            )

        keys = "|".join(map(re.escape, self.builder.options)) or "(?!)"
        text = re.sub(rf"(?<![\w.(])({keys})=([^\s,;:()]*[^\s,;:().])", in_words, text)
        text = re.sub(r", as in \S+-repriced\.\w+", "", text)
        for file in self._file_names:
            text = text.replace(file, "the sheet")
        return plain_words(text, [*self.builder.options, *self._fixed])

    def with_own_files(self, text: str) -> tuple[str, str | None]:
        """With the designer's names for the sheets that are played, and the first sheet that it speaks of."""
        named = [file for file in sorted(self._file_names, key=len, reverse=True) if file in text]
        for file in named:
            text = text.replace(str(self.scratch / file), file).replace(file, self._file_names[file][1])
        return text, self._file_names[named[0]][0] if named else None

    def answers(self, document: Document) -> str:
        """Those for its game, as markup."""
        findings = [
            Finding(
                self.plain(each.question) or each.question,
                self.plain(each.answer),
                self.plain(wording.joined(each.changes, each.caveat, each.details)),
            )
            for each in document.parts[0].findings
        ]
        return html.answers(Part("", [Section("", [each for each in findings if each.answer])]))

    def changes(self, old: SettingRecord, new: SettingRecord) -> list[str]:
        """In words."""
        return [
            f"{self.label(name)}: {deck_changes(essence(was), essence(now))}"
            if name in self._sheets
            else f"{self.label(name)} was {shown(was)}, and is now {shown(now)}"
            for name, was, now in rule_changes(old, new)
        ]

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
        option.name,
        _label(option),
        wording.sentence(_member(option)),
        "text",
        _meaning(option),
        option.origin,
        by_size,
        option.follows,
        option.needs,
        option.players,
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


def _member(option: Option) -> str:
    """Whose it is, or which entry of a dict, in a name such as `start.2`."""
    member = option.for_all_sizes.partition(".")[2]
    if option.seat and member.isdecimal():
        return f"seat {member}"
    return member.replace(".", ", ") if len(option.keys or ()) > 1 else member


def _label(option: Option) -> str:
    family, member = option.name.partition(".")[0].replace("_", " "), _member(option)
    size = f" with {wording.counted(option.players, 'player')}" if option.players else ""
    return wording.sentence(family + f" of {member}" * bool(member) + size)


def _meaning(option: Option) -> str:
    """The help of a sheet, or of a setting that the designer has not described, tells only what to type."""
    return "" if is_sheet(option) or "rules." in option.help else option.help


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
