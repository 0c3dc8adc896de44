"""Builds single settings of one game from typed keys and values."""

import fnmatch
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabletop_balance._catalog import Entry
from tabletop_balance._experiments import Experiment
from tabletop_balance._study import blaming
from tabletop_balance.simulate.errors import BalanceError, find_name, fold, listing
from tabletop_balance.simulate.game import Setting
from tabletop_balance.simulate.options import number, shown
from tabletop_balance.simulate.tactics import Player
from tabletop_balance.strategies.specs import Roster


class TableMaker:
    """A key is a rule (`bonus`), a strategy's parameter (`killer.lean`) or one player's strategy (`killer@2`)."""

    def __init__(self, entry: Entry, folder: Path) -> None:
        self.entry, self.game, self._folder = entry, entry.game, folder
        self.options = {option.name: option for option in self.game.options}
        self._folded = {fold(name): name for name in self.options}
        self.roster = Roster(self.game, entry.library, entry.typical, folder)

    def knows(self, key: str) -> bool:
        return fold(key) in self._folded or fold(key).partition("@")[0].partition(".")[0] in self.game.roles

    def matching(self, pattern: str) -> list[str]:
        """The rules that a name or a pattern such as `start.*` stands for. A bare `start` means the same."""
        found = fnmatch.filter(self._folded, fold(pattern)) or fnmatch.filter(self._folded, f"{fold(pattern)}.*")
        return [self._folded[name] for name in found]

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
            role, at, who = key.partition("@")
            if not at:
                role, _, parameter = key.partition(".")
                return f"{fold(role)}.{parameter}", typed
            seats = [str(seat + 1) for seat in range(max(self.game.table_sizes))]
            who = find_name(who, [*self.game.characters, *seats], "seat or character")
            return f"{fold(role)}@{who}", self.roster.player(fold(role), typed)

    def rules(self, values: Mapping[str, Any], players: int | None = None) -> dict[str, Any]:
        rules: dict[str, Any] = {}
        for name, option in self.options.items():
            idle = option.needs and rules[option.needs[0]] != option.needs[1]
            if idle or (players and option.seat and option.seat > players):
                rules[name] = None
            else:
                rules[name] = values.get(name, rules[option.follows] if option.follows else option.default)
        return rules

    def make(
        self,
        players: int,
        style: Mapping[str, Any],
        values: Mapping[str, Any],
        varied: Mapping[str, Any] | None = None,
        experiment: Experiment | None = None,
    ) -> tuple[Setting, set[str]]:
        """The setting, and which keys of `values` have an effect on it. `values` are as `read` returns them."""
        rules = self.rules(values, players)
        self.game.check(players, rules)
        effective = {key: rules[key] for key in values if rules.get(key) is not None}
        strategies: dict[str, Player] = {}
        labels = []
        for role, spec in style.items():
            own = {fold(name): name for name in self.roster.parameters(role, spec)}
            keys = {
                key: own[name] for key in values if (name := fold(key).removeprefix(f"{role}.")) in own and "." in key
            }
            strategies[role] = self.roster.player(role, spec, **{name: values[key] for key, name in keys.items()})
            effective |= {key: strategies[role].parameters[name] for key, name in keys.items()}
            steady = {name: values[key] for key, name in keys.items() if key not in (varied or {})}
            labels.append(self.roster.player(role, spec, **steady).label)
        name = ", ".join(labels)
        for slot, player in values.items():
            who = slot.partition("@")[2]
            if who and not (who.isdigit() and int(who) > players):
                strategies[slot], effective[slot] = player, player.spec
                name += "" if slot in (varied or {}) else f"; {'seat ' * who.isdigit()}{who}: {player.label}"
        columns = experiment.columns if experiment else {key: shown(effective.get(key)) for key in varied or {}}
        setting = Setting(self.game, players, rules, strategies, columns, name, experiment.name if experiment else None)
        return setting, set(effective)
