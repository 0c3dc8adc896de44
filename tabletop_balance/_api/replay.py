"""Finds one game of a run, and plays it again."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabletop_balance._catalog import index
from tabletop_balance._runs import differences
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import blaming
from tabletop_balance.reports import wording
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing
from tabletop_balance.simulate.game import Setting
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.plugins import inputs
from tabletop_balance.simulate.plugins.policy import Player
from tabletop_balance.simulate.plugins.snapshot import knowing_wrappers_by_name
from tabletop_balance.simulate.results import corrections
from tabletop_balance.simulate.results.frames import setting_cells
from tabletop_balance.simulate.results.run import Run, SettingResult
from tabletop_balance.simulate.rng import STREAMS_VERSION


class _EditedError(BalanceError):
    """The code is not the code that the run played."""


class _AbsentError(BalanceError):
    """This program lacks what the run played."""


def replay(run: Run, live: Sequence[Setting], number: object, where: Mapping[str, object]) -> str:
    matching = _matching(run.results, where)
    table = matching[0]
    with blaming("game number"):
        game = whole_number(number, 1, table.games)
    stream = table.setting.stream
    key = tuple(int(stream[start : start + 8], 16) for start in range(0, len(stream), 8))
    lacking = list(corrections.lacking(run.manifest.corrections, table.game, table.setting))
    try:
        setting = live[run.everything.index(table)] if live else _rebuild(run, table)
        match = setting.game.prepare(setting, key)
        story = match.replay(game - 1)
    except BalanceError as error:
        effect = corrections.UNRECOGNISED if isinstance(error, _EditedError) else corrections.REFUSES
        note = "" if isinstance(error, _AbsentError) else differences.predates(lacking, effect)
        raise BalanceError(f"{error} {note}".strip()) from None
    notes = differences.notes(table, setting, match, lacking)
    others = f" It is the first of {len(matching)} settings that match." * (len(matching) > 1)
    heading = f"{table.game.title}, game {game:,} of {table.games:,}: {wording.describe(table)}.{others}"
    return "\n".join([heading, *notes, "", *story])


def _matching(tables: Sequence[SettingResult], where: Mapping[str, object]) -> Sequence[SettingResult]:
    for typed, wanted in where.items():
        cells = {table: setting_cells(table.setting) for table in tables}
        column = find_name(typed, dict.fromkeys(column for each in cells.values() for column in each), "column")
        values = {table: str(each[column]) for table, each in cells.items() if each.get(column) is not None}
        tables = [table for table, value in values.items() if fold(value) == fold(str(wanted))]
        if not tables:
            known = listing(list(dict.fromkeys(values.values()))[:12], "or") or "nothing"
            raise BalanceError(f"no such setting has {column}={wanted}. It can be {known}.")
    return tables


def _rebuild(run: Run, table: SettingResult) -> Setting:
    """From what is stored, decks included. Only a designer's Python files are read again."""
    manifest = run.manifest
    if manifest.streams_version != STREAMS_VERSION:
        raise _AbsentError(f"this run's games need tabletop-balance {manifest.versions['tabletop-balance']} to replay.")
    try:
        return _load(table, checked=True)
    except _EditedError:
        if corrections.HELPERS in manifest.corrections:
            raise
    with knowing_wrappers_by_name():
        _load(table, checked=True)
    return _load(table, checked=False)


def _load(table: SettingResult, *, checked: bool) -> Setting:
    record, stored = table.setting, table.game
    if stored.code_hash and not stored.source:
        raise _from_session(stored.name)
    # The designer may have moved the whole project since.
    source = (
        stored.source if stored.source and Path(stored.source).exists() else stored.source and Path(stored.source).name
    )
    if source and not Path(source).is_file():
        raise _AbsentError(f"there is no file {stored.source}. Put it back, or replay from the folder that holds it.")
    builder = SettingBuilder(index.find(source or stored.name, Path()), Path())
    if checked and builder.game.code_hash != stored.code_hash:
        raise _edited(str(source), stored.inputs, builder.game.inputs)
    strategies = {slot: _player(builder, slot.partition("@")[0], each) for slot, each in record.strategies.items()}
    setting = Setting(builder.game, record.players, builder.rules({}, record.players) | record.rules, strategies)
    for slot, each in record.strategies.items():
        if checked and setting.plugin_hashes[slot] != each["plugin_hash"]:
            if setting.plugin_hashes[slot] is None:  # It only shares its name with one of ours.
                raise _from_session(each["spec"])
            raise _edited(each["spec"], each.get("inputs", {}), setting.plugin_inputs(slot))
    return setting


def _player(builder: SettingBuilder, role: str, stored: Mapping[str, str]) -> Player:
    try:
        return builder.roster.player(role, stored["source"])
    except BalanceError:
        if not stored["plugin_hash"]:
            raise
        if ".py" not in stored["spec"].lower():
            raise _from_session(stored["spec"]) from None
        return builder.roster.player(role, stored["spec"])


def _from_session(name: str) -> BalanceError:
    return _AbsentError(f"{name} was defined in a Python session. Replay it there, with results.replay().")


def _edited(code: str, before: Mapping[str, str], now: Mapping[str, str]) -> BalanceError:
    others = [name for name in now if Path(name).name not in code]
    guess = f"{code}, or a file that it reads ({listing(others[:3], 'or')})," if others else code
    what = inputs.changes(before, now) or f"{guess} has changed"
    return _EditedError(f"{what} since this run, so the same games cannot be played. Undo the edit, or sweep again.")
