"""What `tune` may change, read from what the designer typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance._study.parameters import RULE_AXES, RULE_FLAGS
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study, values_of
from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.results.targets import CARDS, Target
from tabletop_balance.simulate.setting import Setting

REPRICE = "reprice"


@dataclass(frozen=True)
class Lever:
    name: str
    values: Sequence[Any]  # The present one comes first.
    players: int | None = None  # The only table size at which it has an effect.

    def size(self, choice: int) -> int:
        """Tokens, points or dice moved. Any other change counts as 1."""
        now, value = self.values[0], self.values[choice]
        return int(abs(value - now)) if isinstance(value, int | float) else int(choice > 0)


def read_levers(
    study: Study,
    builder: SettingBuilder,
    settings: Sequence[Setting],
    targets: Sequence[Target],
) -> list[Lever]:
    present = {
        name: value
        for setting in settings
        for name, value in setting.rules.items()
        if value is not None and name.partition(".")[2] not in set(builder.game.characters) - set(setting.cast)
    }
    cells = builder.cells(settings[0].rules)
    present |= cells
    repairs = builder.game.repairs(settings[0].rules)
    chosen: dict[str, Any] = dict(study.allow)
    if not study.allow:
        if any(target.name != CARDS for target in targets):
            chosen |= dict(lever.split("=") for lever in builder.entry.levers)
        if Target(CARDS) in targets:
            chosen |= dict.fromkeys(repairs, REPRICE)
    levers = {}
    for pattern, typed in chosen.items():
        known = builder.matching(pattern, cells)
        if not known:
            raise BalanceError(f'allow: unknown setting "{pattern}". {suggestion(pattern, [*builder.options, *cells])}')
        usable = [name for name in known if name in present and name not in (*map(str, study.vary), *RULE_AXES)]
        if study.allow and not usable:
            raise BalanceError(
                f"allow: {pattern} is varied, or has no effect in this study. "
                f"Check {RULE_FLAGS}, --players and the cast."
            )
        for name in usable:
            values = [_value(builder, name, each, repairs) for each in values_of(name, typed)]
            distinct = {repr(essence(value)): value for value in reversed([present[name], *values])}
            now = distinct.pop(repr(essence(present[name])))
            players = None if name in cells else builder.options[name].players
            levers[name] = Lever(name, [now, *reversed(distinct.values())], players)
    return [lever for lever in levers.values() if len(lever.values) > 1]


def _value(builder: SettingBuilder, name: str, typed: Any, repairs: Mapping[str, Any]) -> Any:
    if typed == REPRICE and name in repairs:
        return repairs[name]
    value = builder.read(name, typed)[1]
    if isinstance(value, float) and not value.is_integer():
        raise BalanceError(
            f"allow: {name}={typed} cannot be printed as whole tokens, points or dice. Try it with sweep --vary."
        )
    return value
