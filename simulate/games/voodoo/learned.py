"""Vudù as a learned player reads it. Options come in a fixed order of merit, each with its own figures.

Stored players and the shipped weights depend on every number here, and on its place.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.game.values import seat_after
from tabletop_balance.simulate.games.voodoo import habits
from tabletop_balance.simulate.games.voodoo.dice import how_many
from tabletop_balance.simulate.games.voodoo.habits import DRAW_WORTHS
from tabletop_balance.simulate.games.voodoo.pieces import (
    EFFECTS,
    NOBODY,
    SEATS,
    Asking,
    Casting,
    Rules,
    Table,
    hand,
    held,
    penalties_for,
)
from tabletop_balance.simulate.learning.glossary import Glossary, Term, Views, by_endings
from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape

CASTINGS = 3  # Offered beside casting nothing: the most points first, then the fewest dice, then the hardest to pay.
VICTIMS = len(SEATS) - 1  # For a curse, those whose pile pays oneself best come first. For a robbery, the richest.

COMMON_FIELDS = (
    *("points needed", "leader needs", "runner-up needs", "turns before the leader", "leader's curses"),
    *("curses", "best curse", "dice", "barred", "seats after mine", "last round"),
    *("my penalties on the Target", "rivals' penalties on the Target", "my best pile"),
    *(f"{effect} artifacts" for effect in EFFECTS),
)
CASTING_FIELDS = ("points", "dice left", "chance")
VICTIM_FIELDS = ("needs", "my penalties", "rivals' penalties", "leader's penalties", "turns away", "artifacts")
_OWN_FIELDS = {
    "aim": (),
    "roll": ("gain from rerolling", "promising", "worth of a draw", "points paid", "free rerolls"),
    "draw": ("curse is paid",),
    "victim": ("robbing", *(f"victim {n + 1}: {field}" for n in range(VICTIMS) for field in VICTIM_FIELDS)),
    "cast": tuple(f"casting {n + 1}: {field}" for n in range(CASTINGS) for field in CASTING_FIELDS),
    "use": (*(f"using {effect}" for effect in EFFECTS), "points at stake", "missing", "advised"),
}
_OPTIONS = {"aim": len(DRAW_WORTHS), "roll": 2, "draw": 3, "victim": VICTIMS, "cast": CASTINGS + 1, "use": 2}
MOST_NUMBERS, MOST_OPTIONS = len(COMMON_FIELDS) + max(map(len, _OWN_FIELDS.values())), max(_OPTIONS.values())
USUAL_WORTH = DRAW_WORTHS[1]  # Where a written strategy or a person takes the aim.
_MOST_SHOWN = 8  # Of cards or penalties. More look the same.


def shape(players: int) -> GameShape:
    decisions = (
        DecisionShape(name, tuple((field, 1) for field in (*COMMON_FIELDS, *own)), _OPTIONS[name])
        for name, own in _OWN_FIELDS.items()
    )
    return GameShape(players, 0, tuple(decisions))


class Reading(NamedTuple):
    numbers: list[float]  # The last may be left out, and are then 0.
    slots: Sequence[int]  # For each of the learned player's options, the game's, or NOT_OFFERED.


NOT_OFFERED = -1


def read(table: Table, rules: Rules, decision: str, asking: Asking, options: Sequence[int]) -> Reading:
    """For the seat whose turn it is."""
    state, leader = table.state, _leader(table)
    numbers = _common(table, rules, leader)
    if decision == "roll":
        return _roll(table, rules, asking, numbers)
    if decision == "draw":
        curses = table.stacked(hand[state.seat])
        numbers.append(any(habits.is_paid(table, curse, state.dice) for curse in curses))
        return Reading(numbers, [deck if deck in options else NOT_OFFERED for deck in range(3)])
    if decision == "victim":
        return _victim(table, rules, asking.robbing, leader, numbers, options)
    if decision == "cast":
        return _cast(asking.offers, how_many(state.dice), numbers)
    if decision == "use":
        now = asking.offers[1]
        numbers.extend(now.effect == effect for effect in range(len(EFFECTS)))
        numbers.extend((now.points, now.missing, now.advised))
    return Reading(numbers, options)


def _turns_away(table: Table, seat: int) -> int:
    return int(seat - table.state.seat - 1 + (table.players if seat < table.state.seat else 0))


def _leader(table: Table) -> int:
    """The rival with the most points, and of those the next to play."""
    rivals = (seat_after(table.state.seat, step, table.players) for step in range(table.players - 1))
    return max(rivals, key=lambda seat: table.points[seat])


def _pile(table: Table, rules: Rules, victim: int) -> tuple[int, int]:
    """What the player would score if the curses before a victim were all broken, and what its rivals would."""
    mine = penalties_for(table, rules, table.state.seat, victim)
    theirs = sum(rules.curses.penalty[each.curse] for each in table.state.lying[victim]) - mine
    return min(mine, _MOST_SHOWN), min(theirs, _MOST_SHOWN)


def _common(table: Table, rules: Rules, leader: int) -> list[float]:
    state, seat, prepared = table.state, table.state.seat, table.prepared
    runner_up, best_pile, best_curse = 0, 0, 0.0
    for other in range(table.players):
        runner_up = max(runner_up, 0 if other in (seat, leader) else table.points[other])
        best_pile = max(best_pile, penalties_for(table, rules, seat, other))
    for curse in table.stacked(hand[seat]):
        best_curse = max(best_curse, prepared.chance[curse] * rules.curses.points[curse])
    mine, theirs = (0, 0) if state.target == NOBODY else _pile(table, rules, state.target)
    numbers: list[float] = [
        habits.points_to_win(table, rules, state),
        rules.goal - table.points[leader],
        rules.goal - runner_up,
        _turns_away(table, leader),
        min(table.size(hand[leader]), _MOST_SHOWN),
        min(table.size(hand[seat]), _MOST_SHOWN),
        math.floor(8 * best_curse / prepared.mean_points),
        how_many(state.dice),
        state.barred == seat,
        (table.players - 1 - seat) * rules.equal_turns,
        state.is_last_round,
        mine,
        theirs,
        min(best_pile, _MOST_SHOWN),
    ]
    numbers.extend(table.effects[seat, effect] for effect in range(len(EFFECTS)))
    return numbers


def _roll(table: Table, rules: Rules, asking: Asking, numbers: list[float]) -> Reading:
    state = table.state
    if asking.offers:
        (outlook,) = asking.offers
    else:
        after = habits.dice_after_reroll(table, state)
        (outlook,) = habits.Balancing(USUAL_WORTH).advise(table, rules, state, after).outlook
    gain = min(max(outlook.gain / table.prepared.mean_points, -0.5), 0.5)
    free_rerolls = max(0, table.prepared.rerolls.free - state.rerolls)
    numbers.extend((gain, asking.promising, 4 * outlook.draw_worth, outlook.points_paid, free_rerolls))
    return Reading(numbers, [0, 1 if outlook.hopeful else NOT_OFFERED])


def _victim(
    table: Table, rules: Rules, robbing: bool, leader: int, numbers: list[float], options: Sequence[int]
) -> Reading:
    """Each option is the number of turns between the player and the victim."""

    def merit(step: int) -> tuple[int, int]:
        seat = seat_after(table.state.seat, step, table.players)
        mine, theirs = _pile(table, rules, seat)
        return table.points[seat] if robbing else 2 * mine - theirs, step

    steps = sorted(options, key=merit, reverse=True)
    numbers.append(robbing)
    for step in steps:
        seat = seat_after(table.state.seat, step, table.players)
        leaders = min(penalties_for(table, rules, leader, seat), _MOST_SHOWN)
        numbers.extend((rules.goal - table.points[seat], *_pile(table, rules, seat), leaders, step))
        numbers.append(min(table.size(held[seat]), _MOST_SHOWN))
    return Reading(numbers, steps)


def _cast(offers: Sequence[Casting], dice: int, numbers: list[float]) -> Reading:
    def merit(place: int) -> float:
        return 16 * offers[place].points + dice - offers[place].size - offers[place].chance / 2

    places = sorted(range(1, len(offers)), key=merit, reverse=True)[:CASTINGS]
    for place in places:
        numbers.extend((offers[place].points, dice - offers[place].size, math.ceil(10 * offers[place].chance)))
    return Reading(numbers, [0, *places])


# The same options and fields in a designer's words.

_AMOUNTS = [
    Term("the points it needs", ["points needed"], 1),
    Term("the points that its best rival needs", ["leader needs"], 1),
    Term("the points that the next rival needs", ["runner-up needs"], 1),
    Term("the curses in its hand", ["curses"], 1),
    Term("the curses in its best rival's hand", ["leader's curses"], 1),
    Term("the dice left", ["dice"], 1),
    Term("what a reroll would gain", ["gain from rerolling", "promising"], 1),
    Term("the points that the dice already pay for", ["points paid"], 1),
    Term("the free rerolls left", ["free rerolls"], 1),
    Term("the points on offer", ["casting 1: points"], 1),
    Term("the dice that casting would leave", ["casting 1: dice left"], 1),
    Term("the curse's chance in 100", ["casting 1: chance"], 10),
    Term("the points at stake", ["points at stake"], 1),
    Term("the ingredients missing", ["missing"], 1),
]
_GROUPS = {
    "the artifact's effect": [f"using {effect}" for effect in EFFECTS],
    "whether the artifact is due": ["advised"],
    "its artifacts": [f"{effect} artifacts" for effect in EFFECTS],
    "its best curse": ["best curse"],
    "whether a curse is paid": ["curse is paid"],
    "what it is rolling for": ["worth of a draw"],
    "whether it may reroll": ["barred"],
    "whether it is robbing": ["robbing"],
    "the order of turns": ["turns before the leader", "seats after mine", "last round", "turns away"],
    "whose curses lie where": ["penalties", "on the Target", "my best pile"],
    "its rivals' points and artifacts": [": needs", ": artifacts"],
    "what else it could cast": [": points", ": dice left", ": chance"],
}


def _of_each(views: Views, kind: str, count: int, field: str) -> NDArray[np.float32]:
    return np.column_stack([views[f"{kind} {number + 1}: {field}"] for number in range(count)])


def _victims(views: Views) -> NDArray[np.int64]:
    needs, mine, theirs = (
        _of_each(views, "victim", VICTIMS, field) for field in ("needs", "my penalties", "rivals' penalties")
    )
    cursing = np.where(mine > 0, 0, np.where(theirs > 0, 1, 2))
    return np.where(views["robbing"][:, None] > 0, np.where(needs == needs[:, :1], 3, 4), cursing)


def _castings(views: Views) -> NDArray[np.int64]:
    points = _of_each(views, "casting", CASTINGS, "points")
    return np.pad(np.where(points == points[:, :1], 1, 2), ((0, 0), (1, 0)))


def _uses(views: Views) -> NDArray[np.int64]:
    return np.where(views["advised"][:, None] > 0, [0, 1], [2, 3])


_MOVES = {
    "aim": ("points alone", "mostly points", "points and draws", "mostly draws"),
    "roll": ("stop", "roll again"),
    "draw": ("nothing", "a curse", "an artifact"),
    "victim": (
        *("add to its own curses", "add to others' curses", "curse someone uncursed"),
        *("rob the richest", "rob another"),
    ),
    "cast": ("nothing", "the most points", "fewer points"),
    "use": ("keep it when due", "use it when due", "keep it until due", "use it early"),
}
_MOVE_OF = {"victim": _victims, "cast": _castings, "use": _uses}
_NOTES = {
    "aim": (
        "It picks what to roll for, by counting a draw as nothing, or as a quarter, half or three quarters of an "
        "average curse's points. It then keeps the dice that are best for that."
    ),
    "roll": "A reroll's gain is counted in average curses.",
    "cast": "A curse's chance is that of paying it in a fresh turn, rounded up to ten.",
    "use": "An artifact is due when the written players would use it.",
}


def glossary(decision: DecisionShape) -> Glossary:
    name = decision.name
    return Glossary(_MOVES[name], by_endings(decision, _AMOUNTS, _GROUPS), _MOVE_OF.get(name), _NOTES.get(name, ""))
