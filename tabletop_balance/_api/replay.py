"""Finds one game of a run, and plays it again."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabletop_balance._runs import differences, training
from tabletop_balance._runs.rebuilt_setting import AbsentError, EditedError, rebuild
from tabletop_balance._study.readers import blaming
from tabletop_balance.reports import wording
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.results import corrections
from tabletop_balance.simulate.results.folder import Folder
from tabletop_balance.simulate.results.frames import setting_cells
from tabletop_balance.simulate.results.run import Run, SettingResult
from tabletop_balance.simulate.setting import Setting


def replay_stored(folder: str | Path, number: int | str, where: Mapping[str, object]) -> str:
    return replay(Folder(as_path(folder, "a results folder")).load(), (), number, where)


def replay(run: Run, live: Sequence[Setting], number: object, where: Mapping[str, object]) -> str:
    matching = _matching(run.results, where)
    result = matching[0]
    with blaming("game number"):
        game = whole_number(number, 1, result.games)
    stream = result.setting.stream
    key = tuple(int(stream[start : start + 8], 16) for start in range(0, len(stream), 8))
    lacking = list(corrections.lacking(run.manifest.corrections, result.game, result.setting))
    try:
        setting = live[run.everything.index(result)] if live else rebuild(run, result)
        match = training.as_stored(setting, run, result).match(key)
        story = match.replay(game - 1)
    except BalanceError as error:
        effect = corrections.UNRECOGNISED if isinstance(error, EditedError) else corrections.REFUSES
        note = "" if isinstance(error, AbsentError) else differences.predates(lacking, effect)
        raise BalanceError(f"{error} {note}".strip()) from None
    notes = differences.notes(result, setting, match, lacking)
    others = f" It is the first of {len(matching)} settings that match." if len(matching) > 1 else ""
    heading = f"{result.game.title}, game {game:,} of {result.games:,}: {wording.describe(result)}.{others}"
    return "\n".join([heading, *notes, "", *story])


def _matching(results: Sequence[SettingResult], where: Mapping[str, object]) -> Sequence[SettingResult]:
    for typed, wanted in where.items():
        cells = {result: setting_cells(result.setting) for result in results}
        column = find_name(typed, dict.fromkeys(column for each in cells.values() for column in each), "column")
        values = {result: str(each[column]) for result, each in cells.items() if each.get(column) is not None}
        results = [result for result, value in values.items() if fold(value) == fold(str(wanted))]
        if not results:
            known = listing(list(dict.fromkeys(values.values()))[:12], "or") or "nothing"
            raise BalanceError(f"no such setting has {column}={wanted}. It can be {known}.")
    return results
