"""`recheck`: the verdicts on the cards that have been edited since a sweep, by that sweep's own players."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tabletop_balance._api.replay import rebuild
from tabletop_balance._api.request import Settings
from tabletop_balance._api.results import Results
from tabletop_balance._runs import worth
from tabletop_balance._runs.output import RunOptions, how_to_repeat, other_release
from tabletop_balance._runs.runner import open_runner
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.analysis.results.frames import Frame
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.worth import Card, earned
from tabletop_balance.analysis.worth.subjects import box_of, changed_cards
from tabletop_balance.reports import wording
from tabletop_balance.reports.render.columns import columns
from tabletop_balance.reports.sections.play import outplayed_note
from tabletop_balance.reports.sections.rulings import Ruling, interval_of, rulings, versions
from tabletop_balance.simulate.errors import BalanceError, fold, listing
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.shell import command_line

if TYPE_CHECKING:
    from pandas import DataFrame

_COLUMNS = ("decision", "name", "offered", "taken", "worth", "low", "high", "verdict")


@dataclass(frozen=True)
class Recheck:
    before: Run
    after: Run  # The same, with the valuations of the edited cards in the place of its own.
    cards: Sequence[Card]

    def frame(self) -> Frame:
        was = {(each.setting, row.decision, row.card): row for each in earned(self.before) for row in each.rows}
        return Frame.of(
            [
                {"players": self.after.everything[each.setting].setting.players}
                | {name: getattr(row, name) for name in _COLUMNS}
                | {"worth_before": old and old.worth, "verdict_before": old and old.verdict}
                for each in earned(self.after)
                for row in each.rows
                for old in [was.get((each.setting, row.decision, row.card))]
            ]
        )

    def printout(self) -> str:
        game = self.before.results[0].setting.game
        before, after = (next(iter(versions(run, game)), []) for run in (self.before, self.after))
        was = {(each.players, row.decision, row.card): row for each in before for row in each.valuation.rows}
        rows = [
            [
                row.name,
                str(each.players),
                row.decision,
                interval_of(row.worth, row.low, row.high),
                row.verdict,
                f"{wording.figure(old.worth)}, {old.verdict}" if old else "",
            ]
            for each in after
            for row in each.valuation.rows
            for old in [was.get((each.players, row.decision, row.card))]
        ]
        table = columns(["Card", "Players", "Decision", "Worth", "Verdict", "Before"], rows) if rows else ""
        limit = "Only the edited cards were valued. Sweep again before you print: an edit may change the others too."
        said = "\n".join(self._sentences(rulings(before), rulings(after)))
        return "\n\n".join(filter(None, [said, table, outplayed_note([each.result for each in after]), limit]))

    def _sentences(self, before: Sequence[Ruling], after: Sequence[Ruling]) -> Iterator[str]:
        for card in self.cards:
            was, now = (_standing(each, card) for each in (before, after))
            if not now:
                yield f"{card[1]} was not valued: no seat is dealt it, or offered it, at the tables of this sweep."
            elif was == now:
                yield f"{card[1]} is still {now}."
            else:
                yield f"{card[1]} is {now}.{f' It was {was}.' if was else ''}"


def _standing(found: Sequence[Ruling], card: Card) -> str:
    own = (each for each in found if each.row.card == card)
    return listing([f"{each.state} ({each.where})" if each.where else each.state for each in own])


def recheck(results: str | Path, *, set: Settings | None = None, threads: int | None = None) -> DataFrame:
    """A pandas frame with the worth and verdict of each card that has changed since the sweep in this folder.

    The game's sheets are read as they are now, with the cells in `set` on top.
    """
    return run_recheck(results, set, threads).frame().frame()


def run_recheck(folder: str | Path, cells: Settings | None, threads: object, *, progress: bool = False) -> Recheck:
    options = RunOptions.read(threads=threads, progress=progress)
    run = Folder(as_path(folder, "a results folder")).load()
    if not run.manifest.is_of_this_release:
        raise BalanceError(f"{other_release(run.manifest)} made {folder}. {how_to_repeat(run.manifest)}")
    if not (places := _places(run)):
        raise BalanceError(
            f"{folder} has no verdicts on the cards of one version. Name a sweep of a game with a sheet, by the "
            "learned player, that varied nothing."
        )
    asked = Study().updated(set=cells)
    study = Study().updated(**run.manifest.study).in_full().updated(set=asked.set)
    settings = [rebuild(run, run.everything[place]) for place in places]
    _check_keys(asked, settings[0])
    edited = [_as_they_are_now(each, study) for each in settings]
    if not (cards := changed_cards(settings[0].game, settings[0].rules, edited[0])):
        raise BalanceError(
            f"no card is new or changed since {folder}. Edit the sheet and save it, or give a cell with --set."
        )
    after = copy.copy(run)
    with open_runner(options) as runner:
        after.worth = [worth.revalue(runner, run, *each) for each in zip(places, settings, edited, strict=True)]
    return Recheck(run, after, cards)


def how_to_recheck(results: Results) -> str | None:
    """The command, if it would work for this sweep."""
    return command_line("balance", "recheck", results.folder) if results.folder and _places(results._run) else None


def _places(run: Run) -> list[int]:
    """The tables at which all the cards were valued."""
    if run.manifest.study.get("vary"):
        return []
    return [each.setting for each in run.worth if each.is_whole and any(row.sheet for row in each.rows)]


def _check_keys(asked: Study, setting: Setting) -> None:
    sheets = [each.name for each in box_of(setting.game).sheets]
    for key in [*asked.set, *asked.axes]:
        if fold(key.partition(".")[0]) not in map(fold, sheets):
            raise BalanceError(
                f'"{key}" is no sheet or cell, such as {sheets[0]}.NAME.COLUMN, and recheck changes only those. '
                "For any other change, use `balance sweep --vary`."
            )


def _as_they_are_now(setting: Setting, study: Study) -> Rules:
    """The setting's rules, with each sheet read again, and with the study's cells."""
    rules = dict(setting.rules)
    for sheet in box_of(setting.game).sheets:
        own = {key: value for key, value in study.set.items() if fold(key.partition(".")[0]) == fold(sheet.name)}
        files = [value for key, value in own.items() if "." not in key]
        value = sheet.parse(files[-1], Path()) if files else sheet.option().default
        sheet.check(value)
        rules[sheet.name] = sheet.edited(
            value, dict(sheet.read_cell(key, own[key], value) for key in own if "." in key)
        )
    setting.game.check(setting.players, rules)
    return rules
