"""Builds single settings of one game from typed keys and values."""

import dataclasses
import fnmatch
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tabletop_balance._catalog.entry import Entry, Experiment
from tabletop_balance._study.readers import blaming
from tabletop_balance._study.study import role_in
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing
from tabletop_balance.simulate.options import Rules, number, shown
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.setting import Setting, Slot
from tabletop_balance.strategies.library import LearnedStrategy
from tabletop_balance.strategies.roster import Roster


class SettingBuilder:
    """A key is a rule (`goal`), a player's strategy (`ROLE@2`) or a parameter (`ROLE.risk`, `ROLE@2.risk`)."""

    def __init__(self, entry: Entry, folder: Path, values: Iterable[tuple[str, object]] = ()) -> None:
        """`values` are the study's keys and values, since they may add characters to the game."""
        entry = replace(entry, game=entry.game.extended(values))
        self.entry, self.game, self._folder = entry, entry.game, folder
        self.options = {option.name: option for option in self.game.options}
        self._folded = {fold(name): name for name in self.options}
        # The bare name of a rule that has a value for each table size sets it for them all.
        self._by_size = {option.for_all_sizes: option for option in self.game.options if option.players}
        self._families = {fold(name): name for name in self._by_size}
        self._sheets = {name: option.sheet for name, option in self.options.items() if option.sheet}
        self.roster = Roster(self.game, entry.library, entry.typical, folder)

    def knows(self, key: str) -> bool:
        return self.is_rule(key) or role_in(fold(key)) in self.game.roles

    def is_rule(self, key: str) -> bool:
        return fold(key) in self._folded or fold(key) in self._families or self._sheet_in(key) is not None

    def _sheet_in(self, key: str) -> str | None:
        """The sheet of which the key names a cell, as `cards.Gold.cost` does."""
        return next((name for name in self._sheets if fold(key).startswith(f"{fold(name)}.")), None)

    def cells(self, rules: Mapping[str, Any]) -> dict[str, Any]:
        """The value of each cell of the sheets, by its key."""
        return {key: cell for name, sheet in self._sheets.items() for key, cell in sheet.cells(rules[name]).items()}

    def matching(self, pattern: str, cells: Iterable[str] = ()) -> list[str]:
        """The rules that a name or a pattern such as `start.*` stands for. A bare `start` means the same."""
        known = self._folded | {fold(key): key for key in cells if self._sheet_in(pattern)}
        found = fnmatch.filter(known, fold(pattern)) or fnmatch.filter(known, f"{fold(pattern)}.*")
        return [known[fold(pattern)]] if fold(pattern) in known else [known[name] for name in found]

    def table_size(self, typed: object) -> int:
        sizes, players = list(self.game.table_sizes), number(typed)
        if players not in sizes:
            gapless = len(sizes) > 2 and len(sizes) == sizes[-1] - sizes[0] + 1
            allowed = f"{sizes[0]} to {sizes[-1]}" if gapless else listing(sizes, "or")
            raise BalanceError(
                f'players: {self.game.name} takes {allowed} players, not "{typed}". Write sizes as 3,5 or 3..6.'
            )
        return int(players or 0)

    def read(self, key: str, typed: Any) -> tuple[str, Any]:
        """The key as the game spells it, and its checked value."""
        with blaming(key):
            if name := self._folded.get(fold(key)):
                return name, self.options[name].parse(typed, self._folder)
            if name := self._families.get(fold(key)):
                return name, self._by_size[name].parse(typed, self._folder)
            if name := self._sheet_in(key):
                return self._sheets[name].read_cell(key, typed, self.options[name].default)
            slot, parameter = Slot.with_parameter(key, self.game.characters)
            role = fold(slot.role)
            if "@" not in key:
                return f"{role}.{parameter}", typed
            seats = [str(seat + 1) for seat in range(max(self.game.table_sizes))]
            slot = Slot(role, find_name(slot.who, [*self.game.characters, *seats], "seat or character"))
            return (f"{slot}.{parameter}", typed) if parameter else (str(slot), self.roster.player(role, typed))

    def rules(self, values: Mapping[str, Any], players: int | None = None) -> dict[str, Any]:
        rules: dict[str, Any] = {}
        for name, option in self.options.items():
            idle = option.needs and rules[option.needs[0]] != option.needs[1]
            absent = option.character and option.character not in self.game.characters_under(rules)
            if idle or absent or (players and option.seat and option.seat > players):
                rules[name] = None
            elif option.players:
                value = values.get(name, values.get(option.for_all_sizes, option.default))
                rules[name] = value if players in (None, option.players) else None
            else:
                rules[name] = values.get(name, rules[option.follows] if option.follows else option.default)
        for name, sheet in self._sheets.items():
            rules[name] = sheet.edited(rules[name], {key: values[key] for key in values if self._sheet_in(key) == name})
        return rules

    def make(
        self,
        players: int,
        style: Mapping[str, Any],
        values: Mapping[str, Any],
        varied: Mapping[str, Any] | None = None,
        experiment: Experiment | None = None,
        printed: Mapping[str, Any] | None = None,
    ) -> tuple[Setting, set[str]]:
        """The setting, and which keys of `values` have an effect on it. `values` are as `read` returns them.

        `printed` holds the values before any was varied.
        """
        rules = self.rules(values, players)
        self.game.check(players, rules)
        effective = {key: rules[key] for key in values if rules.get(key) is not None}
        effective |= {key: rules[f"{key}.{players}"] for key in values if key in self._by_size}
        effective |= {key: values[key] for key in values if self._sheet_in(key)}
        effective |= {key: values[key] for key in values if key in self._sheets}  # Without the edits to its cells.
        strategies: dict[str, Player] = {}
        labels = []
        for role, spec in style.items():
            strategies[role], label = self._tuned(role, spec, values, varied or {}, effective)
            labels.append(label)
        name = ", ".join(dict.fromkeys(labels))
        for place in dict.fromkeys(
            Slot.with_parameter(key, self.game.characters)[0] for key in values if not self._sheet_in(key)
        ):
            slot, role, who = str(place), place.role, place.who
            if not who or (place.seat is not None and place.seat >= players):
                continue
            known = len(effective)
            player, label = self._tuned(slot, values.get(slot, strategies[role]), values, varied or {}, effective)
            if slot in values:
                effective[slot] = values[slot].spec
            if len(effective) > known:
                strategies[slot] = player
                is_steady = slot not in (varied or {}) and (slot in values or label != strategies[role].label)
                if is_steady:
                    name += f"; {who}: {label}" if place.character else f"; seat {who}: {label}"
        columns = experiment.columns if experiment else {key: shown(effective.get(key)) for key in varied or {}}
        setting = Setting(self.game, players, rules, strategies, columns, name, experiment.name if experiment else None)
        if setting.learned:
            setting = self.for_learning(setting, values if printed is None else printed)
        return setting, set(effective)

    def is_learned(self, style: Mapping[str, Any]) -> bool:
        return any(isinstance(self.roster.known(role).get(spec), LearnedStrategy) for role, spec in style.items())

    def for_learning(self, setting: Setting, printed: Mapping[str, Any]) -> Setting:
        """With the tables whose players it starts from, and the written strategies that are to meet it."""
        game, players = self.game, setting.players
        alike = [size for size in sorted(game.table_sizes) if game.ending.kind(size) == game.ending.kind(players)]
        tables = ((size, self._playable(printed, size)) for size in alike if size < players and not game.weights)
        smaller = tuple((size, rules) for size, rules in tables if rules is not None)
        return dataclasses.replace(self.with_rivals(setting), printed=self._playable(printed, players), smaller=smaller)

    def with_rivals(self, setting: Setting) -> Setting:
        """With the written strategies that meet a learned player, and those that may advise it."""
        written = [style for style in self.entry.styles if not self.is_learned(style)]
        rivals = [{role: self.roster.player(role, spec) for role, spec in style.items()} for style in written]
        rivals = [style for style in rivals if not any(player.learned for player in style.values())]
        own = [style for style in rivals if not self.game.weights and all(each.plugin_hash for each in style.values())]
        return dataclasses.replace(setting, rivals=rivals, scripts=own)

    def _playable(self, values: Mapping[str, Any], players: int) -> Rules | None:
        rules = self.rules(values, players)
        try:
            self.game.check(players, rules)
        except BalanceError:
            return None
        return rules

    def _tuned(
        self, slot: str, spec: Any, values: Mapping[str, Any], varied: Mapping[str, Any], effective: dict[str, Any]
    ) -> tuple[Player, str]:
        """The player with the slot's parameters, which join `effective`, and its label without the varied ones."""
        role = Slot.parse(slot).role
        own = {f"{fold(slot)}.{fold(name)}": name for name in self.roster.parameters(role, spec)}
        keys = {key: own[fold(key)] for key in values if fold(key) in own}
        player = self.roster.player(role, spec, **{name: values[key] for key, name in keys.items()})
        effective |= {key: self.roster.parameters(role, player)[name] for key, name in keys.items()}
        steady = {name: values[key] for key, name in keys.items() if key not in varied}
        return player, self.roster.player(role, spec, **steady).label
