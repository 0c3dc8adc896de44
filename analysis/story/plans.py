"""Whether one plan dominates. Players are pushed toward each, and then sit at a table of the learned player.

The push toward a source of points is a bonus for each point from it. The push toward a kind of card bars the others.
"""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from tabletop_balance.analysis.results.observations import DOMINATES, FAILS, HOLDS, LAGS, NO_PLAN, POINTS, Plan
from tabletop_balance.analysis.results.statistics import Estimate, z_score
from tabletop_balance.analysis.worth.subjects import Subject, box_of
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning import assessment, storage
from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.learning.ensemble import Reward
from tabletop_balance.simulate.learning.memory import Memory
from tabletop_balance.simulate.learning.schedule import Change
from tabletop_balance.simulate.learning.shape import Bars
from tabletop_balance.simulate.learning.tables import Visiting, learner, self_play
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.card_columns import NAME

MOST_IN_A_FAMILY = 4
_PUSH = 1.5  # In wins or in usual scores, for the most that any style of play gets from the source.
_WIDEST_KIND = 0.6  # Of a sheet's cards. To keep to more than that is hardly a plan.
# How far short of the usual reward a plan may fall and hold its own, and from where on it fails: in wins, and in score.
_SHORTFALLS = {False: (0.2, 1 / 3), True: (0.05, 0.1)}
# Shares of a player's points: a difference that is none, one that shows a push, a real alternative, and most of them.
_SAME, _MOVED, _SUBSTANTIAL, _MOSTLY = 0.03, 0.1, 0.25, 2 / 3
_NEGLECTED = 1 / 3  # Of what a player who goes for a source gets from it.
_GAMES_FOR_POINTS = 400


@dataclass(frozen=True)
class Push:
    family: str = ""  # Empty for the player who is not pushed.
    name: str = ""
    bonus: tuple[str, float] = ("", 0.0)
    bars: Bars = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    push: Push
    reward: Reward
    points: Mapping[str, float]  # Its average from each source.


def toward_sources(points: Mapping[str, float], usual_score: float, *, is_score: bool) -> list[Push]:
    """`points` has the most that any style of play averages from each source."""
    names = sorted((name for name in points if points[name] > 0), key=lambda name: -points[name])[:MOST_IN_A_FAMILY]
    if len(names) < 2 or not usual_score > 0:
        return []
    pay = _PUSH * (usual_score if is_score else 1)
    return [Push(POINTS, name, (name, float(f"{pay / max(points[name], _MOVED * usual_score):.2g}"))) for name in names]


def toward_kinds(table: Setting, gained: Collection[Subject]) -> list[Push]:
    """For the first column that sorts the cards into a few kinds. `gained` are the ways in which a card is come by."""
    for sheet in box_of(table.game).sheets:
        chosen = [each for each in gained if each.sheet == sheet.name and not each.is_dealt]
        names = {each.name for each in chosen}
        cards = [card for card in table.rules[sheet.name]["content"] if card[NAME] in names]
        for column in sheet.columns:
            kinds = {word: {c[NAME] for c in cards if word in c[column.name].split("/")} for word in column.words}
            narrow = [word for word, own in kinds.items() if 0 < len(own) <= _WIDEST_KIND * len(names)]
            if len(narrow) > 1:
                largest = sorted(narrow, key=lambda word: -len(kinds[word]))[:MOST_IN_A_FAMILY]
                barred = {word: [each for each in chosen if each.name not in kinds[word]] for word in largest}
                return [Push(column.name, word, bars=_bars(barred[word], table.players)) for word in largest]
    return []


def _bars(subjects: Sequence[Subject], players: int) -> Bars:
    decisions = dict.fromkeys(each.decision for each in subjects)
    options = {name: tuple(each.number for each in subjects if each.decision == name) for name in decisions}
    return {(seat, name): own for seat in range(players) for name, own in options.items()}


def try_out(
    table: Setting,
    weights: Sequence[bytes],
    seed: int,
    push: Push,
    sources: Sequence[str],
    decisions: int,
    games: int,
    told: Told,
) -> bytes:
    """One training goes on under the push, at a table of another. It gives null if the rules break, or never end."""
    host, start = (storage.from_bytes(each, "a kept training") for each in weights)
    home = self_play(table, host)

    def arena(use: str, bonus: tuple[str, float]) -> Visiting:
        return Visiting(replace(home, bonus=bonus), learner(table), assessment.luck(table, seed, "plans", use))

    def paid(source: str, amount: float) -> float:
        return assessment.measure(arena("points", (source, amount)), pushed, _GAMES_FOR_POINTS, is_score=True).value

    try:
        practice = arena("practice", push.bonus)
        training = train(practice, seed, decisions, start=start, change=Change.AIM, bars=push.bars, progress=told)
        pushed = Memory(training.player, push.bars)
        reward = assessment.measure(arena("test", ("", 0.0)), pushed, games, told, is_score=assessment.is_score(table))
        # The same games with a bonus of 1 pay as much more as the source gave.
        unpaid = paid("", 0.0)
        points = {source: paid(source, 1.0) - unpaid for source in sources}
    except BalanceError:
        return b"null"
    return json.dumps([asdict(reward), points] if reward.games else None).encode()


def judged(pushes: Sequence[Push], done: Sequence[bytes], *, is_score: bool) -> list[Plan]:
    """The first push is none at all. Its player is what the others are held against."""
    found = zip(pushes, map(json.loads, done), strict=True)
    outcomes = [Outcome(push, Reward(**each[0]), each[1]) for push, each in found if each]
    if not outcomes or outcomes[0].push.family or not outcomes[0].reward.value:
        return []
    control, plans = outcomes[0], []
    for family in dict.fromkeys(each.push.family for each in outcomes[1:]):
        own = [each for each in outcomes if each.push.family == family]
        verdicts = _ways(own, [_verdict(each, own, control, is_score=is_score) for each in own])
        plans += [
            Plan(family, each.push.name, _estimate(each.reward), control.reward.value, verdict)
            for each, verdict in zip(own, verdicts, strict=True)
        ]
    return plans


def _estimate(reward: Reward) -> Estimate:
    reach = z_score() * reward.std_error
    return Estimate(reward.value, reward.std_error, reward.value - reach, reward.value + reach)


def _verdict(outcome: Outcome, family: Sequence[Outcome], control: Outcome, *, is_score: bool) -> str:
    """A source is no plan if every player gets about as much from it, whatever it goes for."""
    name = outcome.push.name
    if outcome.push.family == POINTS:
        least = min(each.points[name] for each in (control, *family))
        if outcome.points[name] - least < _MOVED * sum(control.points.values()):
            return NO_PLAN
    usual, (holds, fails) = control.reward, _SHORTFALLS[is_score]
    shortfall = (usual.value - outcome.reward.value) / abs(usual.value)
    reach = z_score(len(family)) * math.hypot(usual.std_error, outcome.reward.std_error) / abs(usual.value)
    return FAILS if shortfall - reach > holds and shortfall > fails else HOLDS if shortfall <= holds else LAGS


def _ways(family: Sequence[Outcome], verdicts: Sequence[str]) -> list[str]:
    """The verdicts, where plans that come to the same play count as one, and a plan that stands alone dominates."""
    holding, failing = ([family[at] for at, each in enumerate(verdicts) if each == v] for v in (HOLDS, FAILS))
    if not holding:
        return list(verdicts)
    top = max(holding, key=lambda each: each.points.get(each.push.name, 0))
    limit = _SAME * sum(top.points.values())
    # Two sources that come from the same deeds make one plan.
    twins = [
        each
        for each in holding
        if each is top or (top.points and all(abs(each.points[name] - own) < limit for name, own in top.points.items()))
    ]
    is_alone = len(twins) == len(holding) and bool(failing) and LAGS not in verdicts
    dominates = is_alone and (top.push.family != POINTS or _is_one_sided(top, twins, failing, family))
    own = [NO_PLAN if each in twins else verdict for each, verdict in zip(family, verdicts, strict=True)]
    own[family.index(top)] = DOMINATES if dominates else HOLDS
    return own


def _is_one_sided(
    top: Outcome, twins: Sequence[Outcome], failing: Sequence[Outcome], family: Sequence[Outcome]
) -> bool:
    """Whether it lives on its own source and shuns the others, though one of those could bring in a good deal."""
    total = sum(top.points.values())
    by_source = {name: [each.points[name] for each in family] for name in top.points}
    contested = sum(top.points[name] for name, own in by_source.items() if max(own) - min(own) >= _SAME * total)
    rivals = {each.push.name: each.points[each.push.name] for each in failing}
    return (
        sum(top.points[each.push.name] for each in twins) >= _MOSTLY * contested
        and all(top.points[name] <= _NEGLECTED * own for name, own in rivals.items())
        and max(rivals.values()) >= _SUBSTANTIAL * total
    )
