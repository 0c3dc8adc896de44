"""A stored setting, made playable again."""

from collections.abc import Mapping
from pathlib import Path

from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.simulate.compile import inputs
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.setting import Setting, Slot


def rebuild(run: Run, result: SettingResult) -> Setting:
    """From what is stored, decks included. Only a designer's Python files are read again."""
    record, stored = result.setting, result.game
    if stored.code_hash and not stored.source:
        raise _from_session(stored.name)
    # The designer may have moved the whole project since.
    source = (
        stored.source if stored.source and Path(stored.source).exists() else stored.source and Path(stored.source).name
    )
    if source and not Path(source).is_file():
        raise BalanceError(f"there is no file {stored.source}. Put it back, or replay from the folder that holds it.")
    builder = SettingBuilder(index.find(source or stored.name, Path()), Path(), record.rules.items())
    if builder.game.code_hash != stored.code_hash:
        raise _edited(str(source), stored.inputs, builder.game.inputs)
    given = {ensemble.name: ensemble for ensemble in run.ensembles.values()}
    strategies = {
        slot: _player(builder, Slot.parse(slot).role, each, given) for slot, each in record.strategies.items()
    }
    rules = builder.rules({}, record.players) | record.rules
    bars, swaps = ({(seat, name): options for seat, name, options in each} for each in (record.bars, record.swaps))
    setting = Setting(builder.game, record.players, rules, strategies, bars=bars, swaps=swaps, luck=record.luck)
    for slot, each in record.strategies.items():
        if setting.plugin_hashes[slot] != each["plugin_hash"]:
            if setting.plugin_hashes[slot] is None:  # It only shares its name with one of ours.
                raise _from_session(each["spec"])
            raise _edited(each["spec"], each.get("inputs", {}), setting.plugin_inputs(slot))
    return setting


def _player(builder: SettingBuilder, role: str, stored: Mapping[str, str], given: Mapping[str, Ensemble]) -> Player:
    """`given` holds the learned players that may have come from Python, by name."""
    try:
        return builder.roster.player(role, given.get(stored["source"], stored["source"]))
    except BalanceError:
        if not stored["plugin_hash"]:
            raise
        if ".py" not in stored["spec"].lower():
            raise _from_session(stored["spec"]) from None
        return builder.roster.player(role, stored["spec"])


def _from_session(name: str) -> BalanceError:
    return BalanceError(f"{name} was defined in a Python session. Replay it there, with results.replay().")


def _edited(code: str, before: Mapping[str, str], now: Mapping[str, str]) -> BalanceError:
    others = [name for name in now if Path(name).name not in code]
    guess = f"{code}, or a file that it reads ({listing(others[:3], 'or')})," if others else code
    what = inputs.changes(before, now) or f"{guess} has changed"
    return BalanceError(f"{what} since this run, so the same games cannot be played. Undo the edit, or sweep again.")
