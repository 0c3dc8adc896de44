"""Tells one game of a run: as the run kept it, or by playing it again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tabletop_balance._catalog import index
from tabletop_balance._runs.output import how_to_repeat, other_release
from tabletop_balance._runs.progress import Display
from tabletop_balance._runs.runner import as_played
from tabletop_balance._study.readers import blaming
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.analysis.results.folder import Folder, Replays
from tabletop_balance.analysis.results.frames import setting_cells
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile import inputs
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing, warn
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.options import whole_number
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting, Slot

# Of each setting. A sweep of many settings keeps fewer of each, so that it stays quick and its folder small.
_GAMES_KEPT, _GAMES_KEPT_OF_MANY, _MANY_SETTINGS = 3, 1, 80


def first_games(run: Run, live: Sequence[Setting], shown: Display) -> Replays:
    """For the run to keep. `live` holds its settings, if it was played in this process."""
    if not run.manifest.is_of_this_release:
        return {}
    count = _GAMES_KEPT if len(run.results) <= _MANY_SETTINGS else _GAMES_KEPT_OF_MANY
    kept: Replays = {}
    shown.say("Keeping the first games' replays", lambda: len(kept) / len(run.results))
    for result in run.results:
        shown.advance(0)
        try:
            kept[result.setting.stream] = _first_games(run, live, result, min(count, result.games))
        except BalanceError as error:  # The results matter more than their replays.
            warn(f"not every replay is kept: {error}")
    return kept


def _first_games(run: Run, live: Sequence[Setting], result: SettingResult, count: int) -> list[Replay]:
    setting = _as_played(run, live, result)

    def tell() -> bytes:
        match = replace(setting, is_tried=True).match(_key(result))
        return json.dumps([match.replay(number).to_json() for number in range(count)]).encode()

    # The records hold the names and words that change no game.
    key = cache.digest("replays", setting.fingerprint, result.setting, result.game, count)
    return list(map(Replay.from_json, json.loads(cache.remembered(key, tell) if setting.is_self_contained else tell())))


def replay_stored(folder: str | Path, number: int | str, seat: str | None, where: Mapping[str, object]) -> str:
    stored = Folder(as_path(folder, "a results folder"))
    return replay(stored.load(), (), stored.replays(), number, seat, where)


def replay(
    run: Run, live: Sequence[Setting], replays: Replays, number: object, seat: object, where: Mapping[str, object]
) -> str:
    matching = _matching(run.results, where)
    result = matching[0]
    with blaming("game number"):
        game = whole_number(number, 1, result.games)
    side = seat_number(seat, result.setting.players)
    kept = replays.get(result.setting.stream, [])
    try:
        story = (
            kept[game - 1] if game <= len(kept) else _as_played(run, live, result).match(_key(result)).replay(game - 1)
        )
    except BalanceError as error:
        which = f"games 1 to {len(kept)}" if len(kept) > 1 else "game 1"
        raise BalanceError(f"this run keeps only {which}, and {error}" if kept else str(error)) from None
    others = f" It is the first of {len(matching)} settings that match." if len(matching) > 1 else ""
    heading = f"{result.game.title}, game {game:,} of {result.games:,}: {wording.describe(result)}.{others}"
    whose = [] if side is None else [f"This is what seat {side + 1} saw."]
    return "\n".join([heading, *whose, "", *story.told(side)])


def seat_number(typed: object, players: int) -> int | None:
    """Users count seats from 1, as replays name them. None stands for the whole game."""
    with blaming("seat"):
        return None if typed is None else whole_number(typed, 1, players) - 1


def _as_played(run: Run, live: Sequence[Setting], result: SettingResult) -> Setting:
    if not run.manifest.is_of_this_release:
        raise BalanceError(
            f"the games were played by {other_release(run.manifest)}, so this one cannot play them again. "
            + how_to_repeat(run.manifest)
        )
    setting = live[run.everything.index(result)] if live else rebuild(run, result)
    return as_played(setting, run, result)


def _key(result: SettingResult) -> Key:
    stream = result.setting.stream
    return tuple(int(stream[start : start + 8], 16) for start in range(0, len(stream), 8))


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


def rebuild(run: Run, result: SettingResult) -> Setting:
    """A stored setting, made playable again, decks included. Only a designer's Python files are read again."""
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
    setting = builder.with_rivals(setting) if setting.learned else setting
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
