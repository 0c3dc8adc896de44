"""What `tune` aims for, what it may change, and whose play it goes by, read from what the designer typed."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tabletop_balance._study.parameters import RULE_AXES, RULE_FLAGS
from tabletop_balance._study.readers import blaming
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study, values_of
from tabletop_balance.analysis.results.rows import judged_setups, swappable
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.targets import CARDS, DIFFICULTY, Target
from tabletop_balance.analysis.search import Lever
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, TEAMS
from tabletop_balance.simulate.errors import BalanceError, find_listed, suggestion
from tabletop_balance.simulate.options import essence, number
from tabletop_balance.simulate.setting import Setting

_AIMLESS = "random"
REPRICE = "reprice"


def read_targets(study: Study, settings: Sequence[Setting]) -> list[Target]:
    game, plain = settings[0].game, questions(settings)
    measures = [measure.name for measure in game.measures]
    if not study.target:
        return _usual(study, plain)
    targets = []
    for text in study.target:
        name, equals, span = text.rpartition("=") if "=" in text else (text, "", "")
        with blaming("target"):
            name = next((each.name for each in game.setups if each.key == name), name)
            name = find_listed(name, [*plain, *measures], "target")
            low, high = (number(end) for end in span.partition("..")[::2])
            if name in plain and not equals:
                targets.append(Target(name))
            elif name in measures and low is not None and high is not None and low < high:
                targets.append(Target(name, low, high))
            else:
                form = f"{name}=LOW..HIGH" if name in measures else name
                raise BalanceError(f'cannot read "{text}". Write it as {form}.')
    return targets


def questions(settings: Sequence[Setting]) -> list[str]:
    """The targets that have a meaning in these settings, other than measures."""
    game = settings[0].game
    kinds = {game.ending.kind(setting.players) for setting in settings}
    is_opposed = not kinds.isdisjoint({RIVALS, TEAMS})
    applies = {
        DIFFICULTY: COOPERATIVE in kinds,
        "teams": TEAMS in kinds,
        "characters": game.characters and (is_opposed or any(swappable(game, each) for each in settings)),
        **{name: True for each in settings for name in judged_setups(game, each)},
        "seats": is_opposed,
        CARDS: game.repairs(settings[0].rules),
    }
    return [name for name in applies if applies[name]]


def _usual(study: Study, plain: Sequence[str]) -> list[Target]:
    if not plain:
        raise BalanceError("a game played for a score has no target of its own. Name one, as in --target score=20..30.")
    if plain[0] in (DIFFICULTY, "teams"):
        return [Target(plain[0])]
    repricing = [REPRICE in values for values in study.allow.values()]
    return [Target(name) for name in plain if (any(repricing) if name == CARDS else not (repricing and all(repricing)))]


def refuse_unmeasured(targets: Sequence[Target], sample: Run) -> None:
    """`sample` holds a game or more of each setting."""
    measured = list(dict.fromkeys(name for result in sample.results for name in result.measures))
    for target in targets:
        if target.is_measure and target.name not in measured:
            raise BalanceError(
                f"target: no setting of this study measures {target.name}. Change {RULE_FLAGS} or the rules so that "
                "one does, or aim for a measure that a sweep of it lists in measures.csv."
            )


def players_that_count(study: Study, settings: Sequence[Setting], sample: Callable[[], Run]) -> list[str]:
    """The strategies to go by, if not all. Good and bad players cannot both be on target, unless they are rivals."""
    game = settings[0].game
    kinds, role = {game.ending.kind(setting.players) for setting in settings}, game.roles[0]
    specs = dict.fromkeys(setting.strategies[role].spec for setting in settings)
    if RIVALS in kinds or role in study.axes or len(specs) == 1:
        return []
    if TEAMS in kinds:
        return [spec for spec in specs if spec != _AIMLESS]
    totals: dict[str, float] = {}
    for result in sample().results:
        spec, value = result.setting.strategies[role]["spec"], result.achievement.value
        totals[spec] = totals.get(spec, 0) + (-math.inf if math.isnan(value) else value)
    return [max(totals, key=totals.__getitem__)]


def read_levers(
    study: Study,
    builder: SettingBuilder,
    settings: Sequence[Setting],
    targets: Sequence[Target],
) -> list[Lever]:
    dealt = {*builder.game.characters, *(name for setup in builder.game.setups for name in setup.values)}
    present = {
        name: value
        for setting, absent in ((each, dealt - _in_play(each)) for each in settings)
        for name, value in setting.rules.items()
        if value is not None and name.partition(".")[2] not in absent
    }
    cells = builder.cells(settings[0].rules)
    present |= cells
    repairs = builder.game.repairs(settings[0].rules)
    chosen: dict[str, Any] = dict(study.allow)
    if not study.allow:
        if any(target.name != CARDS for target in targets):
            chosen |= dict(lever.rsplit("=", 1) for lever in builder.entry.levers)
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
            option = builder.options.get(name)
            is_granted = (
                bool(study.allow) or typed == REPRICE or bool(builder.game.code_hash and option and option.limits)
            )
            if not is_granted and name.partition(".")[2] in builder.game.characters:
                values = [value for value in values if value]  # At 0 a character has lost what makes it one.
            distinct = {repr(essence(value)): value for value in reversed([present[name], *values])}
            now = distinct.pop(repr(essence(present[name])))
            players = None if name in cells else builder.options[name].players
            levers[name] = Lever(name, [now, *reversed(distinct.values())], players, is_granted, bool(study.allow))
    return [lever for lever in levers.values() if len(lever.values) > 1]


def _in_play(setting: Setting) -> set[str]:
    """The characters and the values of setups that can be dealt."""
    setups = setting.game.setups
    return {*setting.cast, *(name for each in setups for name in each.possible(setting.players, setting.rules))}


def _value(builder: SettingBuilder, name: str, typed: Any, repairs: Mapping[str, Any]) -> Any:
    if typed == REPRICE and name in repairs:
        return repairs[name]
    value = builder.read(name, typed)[1]
    option = builder.options.get(name)
    if isinstance(value, float) and not value.is_integer() and not (option and option.domain.choices):
        raise BalanceError(
            f"allow: {name}={typed} cannot be printed as whole tokens, points or dice. Try it with sweep --vary."
        )
    return value
