"""`tune --target cards` for a game with a sheet: value the cards, change their numbers, and value them again."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance._runs import worth
from tabletop_balance._runs.runner import Runner, describe
from tabletop_balance._study import grid
from tabletop_balance._study.file import study_text
from tabletop_balance._study.study import Study
from tabletop_balance._tune.aims import REPRICE
from tabletop_balance._tune.tuner import STUDY_FILE
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.targets import CARDS, Miss, Target
from tabletop_balance.analysis.results.worth import earned
from tabletop_balance.analysis.worth.subjects import box_of, subjects_of
from tabletop_balance.reports.documents.tuning import Finalist, Outcome
from tabletop_balance.reports.sections.rulings import rulings, versions
from tabletop_balance.simulate.errors import BalanceError, fold
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.card_cells import amounts_in
from tabletop_balance.simulate.spreadsheets.writer import file_of, repriced_name

_MOST_ROUNDS, _GAMES = 3, 40_000


@dataclass(frozen=True)
class Repricing:
    outcome: Outcome
    candidates: Frame
    study: Study
    sheets: Mapping[str, Any]  # Those that changed, by setting.

    def files(self) -> dict[str, bytes]:
        names = {name: repriced_name(name, value) for name, value in self.sheets.items()}
        moved = self.study.in_full()
        # A cell that the designer set is in the corrected sheet, and must not undo a new price.
        kept = {key: value for key, value in moved.set.items() if fold(key.partition(".")[0]) not in map(fold, names)}
        study = study_text(dataclasses.replace(moved, set=kept | names), "The proposal of `balance tune`.")
        return {STUDY_FILE: study.encode()} | {names[name]: file_of(value) for name, value in self.sheets.items()}


def is_repricing(asked: Study) -> bool:
    is_aimed = CARDS in map(fold, asked.target or ())
    return is_aimed and bool(box_of(grid.only_builder(asked, asked.allow, "tune").game).sheets)


class Repricer:
    def __init__(self, asked: Study) -> None:
        builder = grid.only_builder(asked, (), "tune")
        self._asked, self._sheets = asked, [each.name for each in box_of(builder.game).sheets]
        if len(asked.target or ()) > 1 or asked.vary or any(REPRICE not in each for each in asked.allow.values()):
            raise BalanceError(
                "--target cards finds the changes by itself, so it takes no other target, --allow or varied setting. "
                "Run it alone, then tune the rest with --set and the corrected sheet."
            )
        self._study = dataclasses.replace(asked, precision=None, experiments=None, allow={}, target=None, compared=None)
        axes = {"strategy": [LEARNED]} | dict(asked.axes) if builder.game.decisions else asked.axes
        self._grid = grid.Grid(dataclasses.replace(self._study, axes=axes), builder)
        settings = self._grid.settings()
        if not any(each.sheet for each in subjects_of(settings[0])):
            raise _nothing_to_value(settings[0])
        if not (places := worth.places_to_value(self._study, settings)):
            raise BalanceError("cards are valued by a learned player in every seat. Leave out --strategy.")
        self._places, self._settings, self._setting = places, [settings[each] for each in places], settings[places[0]]

    @property
    def writes(self) -> list[str]:
        sheets = (repriced_name(name, self._setting.rules[name]) for name in self._sheets)
        return ["candidates.csv", "changes.csv", STUDY_FILE, *sheets]

    def propose(self, runner: Runner, folder: Folder | None, *, resume: bool) -> Repricing:
        with runner.recording(folder, describe(self._asked, self._settings, "tune"), resume):
            finalists = [self._tested({}, runner)]
            while len(finalists) <= _MOST_ROUNDS:
                repairs = {key: cell for each in earned(finalists[-1].run) for key, cell in each.repairs.items()}
                changes = finalists[-1].changes | repairs
                if any(changes == each.changes for each in finalists):
                    break
                finalists.append(self._tested(changes, runner))
        chosen = min(finalists, key=lambda each: (each.miss.strain, each.size))
        rules = self._changed(chosen.changes)[0].rules
        games = sum(_games(each) for each in finalists)
        return Repricing(
            Outcome([Target(CARDS)], finalists, chosen, len(finalists), len(finalists), games, exhaustive=False),
            _candidates(finalists),
            self._study,
            {name: rules[name] for name in self._sheets if rules[name] != self._setting.rules[name]},
        )

    def _changed(self, changes: Mapping[str, Any]) -> list[Setting]:
        settings = self._grid.settings(changes)
        return [settings[place] for place in self._places]

    def _tested(self, changes: dict[str, Any], runner: Runner) -> Finalist:
        study, settings = self._study, self._changed(changes)
        manifest = describe(dataclasses.replace(study, games=study.games or _GAMES), settings, "sweep")
        run = runner.run(manifest, settings, [study.games or _GAMES] * len(settings))
        run.worth = worth.value(runner, run, settings, range(len(settings)), is_patient=True)
        if not any(row.sheet for each in run.worth for row in each.rows):
            raise _nothing_to_value(self._setting)
        was = {key: cell for name in self._sheets for key, cell in _cells(self._setting, name).items()}
        changes = {key: cell for key, cell in changes.items() if cell != was[key]}
        return Finalist(changes, sum(_distance(was[key], cell) for key, cell in changes.items()), run, _miss(run))


def _distance(was: Any, cell: Any) -> int:
    if isinstance(was, str):
        before, after = amounts_in(was), amounts_in(cell)
        return sum(abs(before.get(each, 0) - after.get(each, 0)) for each in before | after)
    return math.ceil(float(abs(cell - was)))


def _nothing_to_value(setting: Setting) -> BalanceError:
    return BalanceError(
        f"no seat of {setting.game.name} is dealt a card or chooses one, so no card can be judged. "
        "Deal them to a pile with per_seat=True, or make them the options of a decision."
    )


def _games(finalist: Finalist) -> int:
    return sum(each.games for each in finalist.run.results)


def _cells(setting: Setting, name: str) -> dict[str, Any]:
    return next(each for each in box_of(setting.game).sheets if each.name == name).cells(setting.rules[name])


def _miss(run: Run) -> Miss:
    """In faulty cards. An undecided one may be faulty too. To choose between versions, a dominant one counts most."""
    worst = (each.row for each in rulings(versions(run, run.results[0].setting.game)[0]))
    rows = [each for each in worst if each.sheet and (each.offered or each.is_faulty)]
    faulty = [each for each in rows if each.is_faulty]
    doubtful = sum(each.verdict == UNDECIDED for each in rows)
    return Miss(len(faulty), len(faulty), len(faulty) + doubtful, sum(1 + max(each.worth, 0) for each in faulty))


def _candidates(finalists: Sequence[Finalist]) -> Frame:
    rows = [
        {"changes": each.name if each.changes else "", "size": each.size, "games": _games(each)}
        | {"miss": each.miss.value, "low": each.miss.low, "high": each.miss.high}
        for each in finalists
    ]
    return Frame.of(rows)
