"""What `tune` aims for, and whose play it goes by."""

import math
from collections.abc import Callable, Sequence

from tabletop_balance._study.parameters import RULE_FLAGS
from tabletop_balance._study.readers import blaming
from tabletop_balance._study.study import Study
from tabletop_balance._tune.levers import REPRICE
from tabletop_balance.analysis.results.rows import swappable
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.analysis.results.targets import CARDS, DIFFICULTY, Target
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, TEAMS
from tabletop_balance.simulate.errors import BalanceError, find_listed
from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.setting import Setting

_AIMLESS = "random"


def read_targets(study: Study, settings: Sequence[Setting]) -> list[Target]:
    game, plain = settings[0].game, questions(settings)
    measures = [measure.name for measure in game.measures]
    if not study.target:
        return _usual(study, plain)
    targets = []
    for text in study.target:
        name, equals, span = text.rpartition("=") if "=" in text else (text, "", "")
        with blaming("target"):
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
