"""What `tune` may change, and what it aims for, read from what the designer typed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabletop_balance._study.parameters import RULE_AXES, RULE_FLAGS
from tabletop_balance._study.readers import blaming
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study, values_of
from tabletop_balance.simulate.errors import BalanceError, find_name, suggestion
from tabletop_balance.simulate.options import essence, number
from tabletop_balance.simulate.results.run import Run
from tabletop_balance.simulate.results.targets import CARDS, FAIRNESS, Target
from tabletop_balance.simulate.setting import Setting

REPRICE = "reprice"


@dataclass(frozen=True)
class Lever:
    name: str
    values: Sequence[Any]  # The present one comes first.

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
    repairs = builder.game.repairs(settings[0].rules)
    chosen: dict[str, Any] = dict(study.allow)
    if not study.allow:
        if any(target.name != CARDS for target in targets):
            chosen |= dict(lever.split("=") for lever in builder.entry.levers)
        if Target(CARDS) in targets:
            chosen |= dict.fromkeys(repairs, REPRICE)
    levers = {}
    for pattern, typed in chosen.items():
        known = builder.matching(pattern)
        if not known:
            raise BalanceError(f'allow: unknown setting "{pattern}". {suggestion(pattern, builder.options)}')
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
            levers[name] = Lever(name, [now, *reversed(distinct.values())])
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


def refuse_unmeasured(targets: Sequence[Target], sample: Run) -> None:
    """`sample` holds a game or more of each setting."""
    measured = list(dict.fromkeys(name for result in sample.results for name in result.measures))
    for target in targets:
        if target.is_measure and target.name not in measured:
            raise BalanceError(
                f"target: no setting of this study measures {target.name}. Change {RULE_FLAGS} or the rules so that "
                "one does, or aim for a measure that a sweep of it lists in measures.csv."
            )


def read_targets(study: Study, builder: SettingBuilder, settings: Sequence[Setting]) -> list[Target]:
    game = builder.game
    plain = [name for name in FAIRNESS if game.characters or name == "seats"]
    if game.repairs(settings[0].rules):
        plain.append(CARDS)
    if not study.target:
        repricing = [REPRICE in values for values in study.allow.values()]
        return [
            Target(name) for name in plain if (any(repricing) if name == CARDS else not (repricing and all(repricing)))
        ]
    targets = []
    for text in study.target:
        name, equals, span = text.partition("=")
        with blaming("target"):
            name = find_name(name, [*plain, *(measure.name for measure in game.measures)], "target")
            low, _, high = span.partition("..")
            ends = [number(low), number(high)]
            if name in plain and not equals:
                targets.append(Target(name))
            elif name not in plain and ends[0] is not None and ends[1] is not None and ends[0] < ends[1]:
                targets.append(Target(name, ends[0], ends[1]))
            else:
                raise BalanceError(
                    f'cannot read "{text}". Write it as {name if name in plain else f"{name}=LOW..HIGH"}.'
                )
    return targets
