"""Two runs side by side: which settings correspond, what changed in them, and what moved."""

import dataclasses
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tabletop_balance.analysis.results.frames import Frame, setting_cells
from tabletop_balance.analysis.results.manifest import SettingRecord
from tabletop_balance.analysis.results.rows import row_count
from tabletop_balance.analysis.results.run import Rate, Run, SettingResult
from tabletop_balance.analysis.results.statistics import UNDECIDED, Estimate, difference
from tabletop_balance.simulate.compile import inputs
from tabletop_balance.simulate.ending import Ending
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.options import essence, shown
from tabletop_balance.simulate.tallies import OUTCOMES

_MOST_CARDS_NAMED = 4


def rule_changes(old: SettingRecord, new: SettingRecord) -> Iterator[tuple[str, Any, Any]]:
    """Each rule that differs and has an effect in both, with its old value and its new one."""
    followers = _followers(old, new)
    for name in dict.fromkeys([*old.rules, *new.rules]):
        was, value = old.rules.get(name), new.rules.get(name)
        if None not in (was, value) and essence(was) != essence(value) and name not in followers:
            yield name, was, value


def setting_changes(old: SettingRecord, new: SettingRecord) -> Iterator[str]:
    if old.players != new.players:
        yield f"players was {old.players}, and is now {new.players}"
    for name, was, value in rule_changes(old, new):
        if isinstance(was, dict) and isinstance(value, dict):
            noun = "deck" if all("qty" in row for row in essence(value)) else "board"
            yield f"the {noun} {name} ({shown(value)}) has changed: {deck_changes(essence(was), essence(value))}"
        else:
            yield f"{name} was {shown(was)}, and is now {shown(value)}"
    for slot in dict.fromkeys([*old.strategies, *new.strategies]):
        first, second = (each.strategies.get(slot, {"spec": "not set"}) for each in (old, new))
        if first.get("identity") != second.get("identity"):
            yield f"{slot} was {first['spec']}, and is now {second['spec']}"
        elif first.get("plugin_hash") != second.get("plugin_hash"):
            files = inputs.changes(first.get("inputs", {}), second.get("inputs", {}), beyond_code=True)
            yield files or f"the code of the plug-in {second['spec']}, or of a helper that it uses, has changed"


def _ending_changes(old: Ending, new: Ending) -> Iterator[str]:
    def aim(ending: Ending) -> str:
        if ending.band:
            return f"{100 * ending.band[0]:g} to {100 * ending.band[1]:g} wins in 100 for the table"
        shares = (f"{100 * share:.3g} for {team}" for team, share in zip(ending.teams, ending.shares, strict=True))
        return f"wins in 100 of {listing(shares)}" if ending.teams else "an equal share for each player"

    if aim(old) != aim(new):
        yield f"the target was {aim(old)}, and is now {aim(new)}"


def _followers(old: SettingRecord, new: SettingRecord) -> set[str]:
    """Such as `bonus.Zeca`, where it has only gone along with `bonus`."""
    return {
        name
        for name in new.rules
        if "." in name
        and all(each.rules.get(name) == each.rules.get(name.partition(".")[0], ...) for each in (old, new))
    }


def _cell(value: object) -> object:
    return "blank" if value == "" else shown(value) if isinstance(value, list) else value


def _by_name(deck: Sequence[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A name may have several rows, as for larger tables."""
    rows: dict[str, list[dict[str, Any]]] = {}
    for card in deck:
        rows.setdefault(card["name"], []).append(card)
    return {name + f" (its row {at + 1})" * (at > 0): card for name in rows for at, card in enumerate(rows[name])}


def deck_changes(old: Sequence[dict[str, Any]], new: Sequence[dict[str, Any]]) -> str:
    before, after = _by_name(old), _by_name(new)
    notes = [f"{name} is removed" for name in before if name not in after]
    for name, card in after.items():
        cells = ((key, before.get(name, {}).get(key, ""), card.get(key, "")) for key in before.get(name, {}) | card)
        edits = [f"{key} {_cell(was)} to {_cell(now)}" for key, was, now in cells if was != now]
        if name not in before:
            notes.append(f"{name} is added")
        elif edits:
            notes.append(f"{name}, {' and '.join(edits)}")
    more = f"; and {len(notes) - _MOST_CARDS_NAMED} more" if len(notes) > _MOST_CARDS_NAMED else ""
    return "; ".join(notes[:_MOST_CARDS_NAMED]) + more or "its cards are in another order"


@dataclass(frozen=True, eq=False)
class Shift:
    pair: "Pair"
    old: Rate
    new: Rate
    change: Estimate

    @property
    def is_relative(self) -> bool:
        return self.old.is_relative or self.new.is_relative

    @cached_property
    def gain(self) -> Estimate:
        """Like `change`, without what merely follows from the game getting easier, or a team stronger."""
        return self.pair.change(self.old.gap, self.new.gap) if self.is_relative else self.change

    @property
    def moved(self) -> bool:
        return self.pair.is_clear(self.gain)

    @property
    def flipped(self) -> bool:
        """More games can settle a verdict, and luck can unsettle one. Neither is a flip."""
        decided = UNDECIDED not in (self.old.verdict, self.new.verdict)
        return self.old.verdict != self.new.verdict and (decided or self.moved)


@dataclass(frozen=True, eq=False)
class Pair:
    old: SettingResult
    new: SettingResult

    @cached_property
    def changes(self) -> list[str]:
        old, new = self.old.game, self.new.game
        files = inputs.changes(old.inputs, new.inputs, beyond_code=True)
        code = [files or "the code of the game's rules has changed"] if old.code_hash != new.code_hash else []
        changes = [
            *code,
            *_ending_changes(old.ending, new.ending),
            *setting_changes(self.old.setting, self.new.setting),
        ]
        is_repeat = (self.old.setting.stream, self.old.games) == (self.new.setting.stream, self.new.games)
        if is_repeat and not changes and self.old.tallies[OUTCOMES].tolist() != self.new.tallies[OUTCOMES].tolist():
            return ["the same setting and seed gave other games, as another release or processor can"]
        return changes

    @property
    def same_games(self) -> bool:
        """With more games in one run, the other's are its first ones."""
        return not self.changes and self.old.setting.stream == self.new.setting.stream

    @cached_property
    def shifts(self) -> list[Shift]:
        before = {(rate.by, rate.name): rate for rate in self.old.rates}
        both = [(before[rate.by, rate.name], rate) for rate in self.new.rates if (rate.by, rate.name) in before]
        return [Shift(self, old, new, self.change(old, new)) for old, new in both]

    def is_clear(self, change: Estimate) -> bool:
        return bool(self.changes) and (change.low > 0 or change.high < 0)

    def change(self, old: Rate | Estimate, new: Rate | Estimate) -> Estimate:
        if self.same_games and self.old.games == self.new.games and not math.isnan(new.value):
            return Estimate(new.value - old.value, 0.0, 0.0, 0.0)
        return difference(new, old)


def pair_up(old: Run, new: Run) -> list[Pair]:
    """Settings that differ only in what changed between the runs, with verdicts redone over just those rows."""
    matched = [pair for name in new.manifest.games for pair in _match(*(_of_game(run, name) for run in (old, new)))]
    if not matched:
        raise BalanceError(
            "the two runs have no setting in common. Sweep the same game in both, and let --players, --mode, the "
            "strategies and each --vary share a value."
        )
    if old.manifest.release != new.manifest.release:
        matched = [(_with_hashes_of(after, before), after) for before, after in matched]
    rows: Counter[bool] = Counter()
    for pair in matched:
        rows[_is_learned(pair)] += max(row_count(each.game, each.setting) for each in pair)
    return [
        Pair(*(dataclasses.replace(each, rows=rows[_is_learned(pair)], margin=pair[1].margin) for each in pair))
        for pair in matched
    ]


def _with_hashes_of(new: SettingResult, old: SettingResult) -> SettingResult:
    """Each release hashes code in its own way. So between two, code is the same if its files are."""
    game, strategies = old.game, dict(old.setting.strategies)
    if game.inputs and game.inputs == new.game.inputs:
        game = dataclasses.replace(game, code_hash=new.game.code_hash)
    for slot, after in new.setting.strategies.items():
        if after.get("inputs") and strategies.get(slot, {}).get("inputs") == after["inputs"]:
            strategies[slot] = strategies[slot] | {"plugin_hash": after["plugin_hash"]}
    return dataclasses.replace(old, game=game, setting=dataclasses.replace(old.setting, strategies=strategies))


def _is_learned(pair: Sequence[SettingResult]) -> bool:
    return any(each.setting.learned for each in pair)


def _of_game(run: Run, name: str) -> list[SettingResult]:
    return [result for result in run.results if result.setting.game == name]


def _fields(result: SettingResult) -> dict[str, str]:
    setting, options = result.setting, result.game.options
    own = {
        name: value
        for name, value in setting.rules.items()
        if value is not None and value != setting.rules.get(options[name]["follows"])
    }
    strategies = {slot: player["identity"] for slot, player in setting.strategies.items()}
    return {name: repr(essence(value)) for name, value in {"players": setting.players, **own, **strategies}.items()}


def _match(old: Sequence[SettingResult], new: Sequence[SettingResult]) -> Iterator[tuple[SettingResult, SettingResult]]:
    """A field must agree if it is an axis of either run. A single value that the other run lacks is a change."""
    fields = {result: _fields(result) for result in (*old, *new)}
    keys = ["players"]
    for name in dict.fromkeys(name for each in fields.values() for name in each):
        before, after = ({fields[result][name] for result in run if name in fields[result]} for run in (old, new))
        if before & after or min(len(before), len(after)) > 1:
            keys.append(name)
    earlier: dict[object, list[SettingResult]] = {}
    for result in old:
        earlier.setdefault(tuple(map(fields[result].get, keys)), []).append(result)
    for result in new:
        yield from ((before, result) for before in earlier.get(tuple(map(fields[result].get, keys)), ()))


def changes_sheet(pairs: Sequence[Pair]) -> Frame:
    rows = []
    for pair in pairs:
        where = setting_cells(pair.new.setting) | {"changed": "; ".join(pair.changes), "same_games": pair.same_games}
        for shift in pair.shifts:
            verdicts = {"old_verdict": shift.old.verdict, "new_verdict": shift.new.verdict, "flipped": shift.flipped}
            rows.append(where | _figures(shift.new.by, shift.new.name, shift.old, shift.new, shift.change) | verdicts)
        for name, new in pair.new.measures.items():
            if old := pair.old.measures.get(name):
                rows.append(where | _figures("measure", name, old, new, pair.change(old, new)))
    return Frame.of(rows)


def _figures(by: str, name: str, old: Rate | Estimate, new: Rate | Estimate, change: Estimate) -> dict[str, object]:
    return {
        "by": by,
        "name": name,
        "old": old.value,
        "new": new.value,
        "change": change.value,
        "low": change.low,
        "high": change.high,
    }
