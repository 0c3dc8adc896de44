"""Finds one game of a run, and plays it again."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabletop_balance import _catalog
from tabletop_balance._study import blaming
from tabletop_balance._tables import TableMaker
from tabletop_balance.reports import wording
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing
from tabletop_balance.simulate.frames import setting_cells
from tabletop_balance.simulate.game import Setting
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.results import Played, Run
from tabletop_balance.simulate.streams import STREAMS_VERSION
from tabletop_balance.simulate.tactics import Player


def replay(run: Run, live: Sequence[Setting], number: object, where: Mapping[str, object]) -> str:
    matching = _matching(run.tables, where)
    table = matching[0]
    with blaming("game number"):
        game = whole_number(number, 1, table.games)
    setting = live[run.everything.index(table)] if live else _rebuild(run, table)
    stream = table.setting.stream
    match = setting.game.prepare(
        setting, tuple(int(stream[start : start + 8], 16) for start in range(0, len(stream), 8))
    )
    others = f" It is the first of {len(matching)} settings that match." * (len(matching) > 1)
    heading = f"{table.game.title}, game {game:,} of {table.games:,}: {wording.describe(table)}.{others}"
    return "\n".join([heading, "", *match.replay(game - 1)])


def _matching(tables: Sequence[Played], where: Mapping[str, object]) -> Sequence[Played]:
    for typed, wanted in where.items():
        cells = {table: setting_cells(table.setting) for table in tables}
        column = find_name(typed, dict.fromkeys(column for each in cells.values() for column in each), "column")
        values = {table: str(each[column]) for table, each in cells.items() if each.get(column) is not None}
        tables = [table for table, value in values.items() if fold(value) == fold(str(wanted))]
        if not tables:
            known = listing(list(dict.fromkeys(values.values()))[:12], "or") or "nothing"
            raise BalanceError(f"no such setting has {column}={wanted}. It can be {known}.")
    return tables


def _rebuild(run: Run, table: Played) -> Setting:
    """From what is stored, decks included. Only a designer's Python files are read again."""
    manifest, record, stored = run.manifest, table.setting, table.game
    if manifest.streams_version != STREAMS_VERSION:
        raise BalanceError(f"this run's games need tabletop-balance {manifest.versions['tabletop-balance']} to replay.")
    if stored.code_hash and not stored.source:
        raise BalanceError(f"{stored.name} was defined in a Python session. Replay it there, with results.replay().")
    # The designer may have moved the whole project since.
    source = (
        stored.source if stored.source and Path(stored.source).exists() else stored.source and Path(stored.source).name
    )
    maker = TableMaker(_catalog.find(source or stored.name, Path()), Path())
    if maker.game.code_hash != stored.code_hash:
        raise _changed(source)

    def player(slot: str, stored: Mapping[str, str]) -> Player:
        role = slot.partition("@")[0]
        try:
            return maker.roster.player(role, stored["source"])
        except BalanceError:
            if not stored["plugin_hash"]:
                raise
            if ".py" not in stored["spec"].lower():
                raise BalanceError(
                    f"{stored['spec']} was defined in a Python session. Replay it there, with results.replay()."
                ) from None
            return maker.roster.player(role, stored["spec"])

    strategies = {slot: player(slot, each) for slot, each in record.strategies.items()}
    setting = Setting(maker.game, record.players, maker.rules({}, record.players) | record.rules, strategies)
    for slot, each in record.strategies.items():
        if setting.plugin_hashes[slot] != each["plugin_hash"]:
            raise _changed(each["spec"])
    return setting


def _changed(what: object) -> BalanceError:
    return BalanceError(
        f"{what} has changed since this run, so the same games cannot be played. Put it back as it was, or sweep again."
    )
