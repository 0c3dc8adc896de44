"""The first half of a Vudù turn: aiming at a curse, rerolling, and the artifacts that change dice."""

from typing import Any

from tabletop_balance.simulate.games.voodoo.action_phase import find_artifact, use_up
from tabletop_balance.simulate.games.voodoo.odds import FREE_REROLLS
from tabletop_balance.simulate.games.voodoo.pieces import (
    ask,
    count_dice,
    decide,
    give_up,
    lacking,
    note,
    roll_dice,
    spend_any,
)
from tabletop_balance.simulate.games.voodoo.planner import STOP, find_plan, planned_keep
from tabletop_balance.simulate.games.voodoo.state import AIM, DISCARD, FREE, KEPT, REROLL, ROLL, ROLLED, TURN_A_DIE
from tabletop_balance.simulate.native.jit import inline, step


@inline
def roll_on(table: Any) -> None:
    if not may_reroll(table):
        return
    take_aim(table)
    plans = table.planned_cards[table.seat] > 0 and table.aimed_count > 0
    if plans:
        find_plan(table)
    while may_reroll(table) and not table.faulty:
        keep = planned_keep(table) if plans else chasing_keep(table)
        table.promising = keep != STOP
        table.options[0], table.options[1] = 0, 1
        if not decide(table, ROLL, 2):
            return
        if keep == STOP:
            keep = keep_against_advice(table)
        note(table, KEPT, table.seat, keep, 0)
        table.rerolls += 1
        roll_dice(table, keep, dice_after_reroll(table))


@inline
def may_reroll(table: Any) -> bool:
    allowed = (table.rule == DISCARD and table.count > 1) or (table.rule == FREE and table.rerolls < FREE_REROLLS)
    return allowed and table.seat != table.barred


@inline
def dice_after_reroll(table: Any) -> int:
    return table.count - (table.rule == DISCARD)


@inline
def take_aim(table: Any) -> None:
    """Marks the places in hand of the best curse, or of a planner's best few. Ties go to points, then to age."""
    seat, held = table.seat, table.hand_size[table.seat]
    table.aimed_count = min(held, max(1, table.planned_cards[seat]))
    table.aimed[0] = 0
    if held < 2:
        return
    for place in range(held):
        curse = table.options[place] = table.hand[seat, place]
        table.missing[place] = missing = count_dice(lacking(table.cost[curse], table.dice))
        table.in_reach[place] = table.size[curse] <= (dice_after_reroll(table) if missing else table.count)
    ask(table, AIM, held)
    for rank in range(table.aimed_count):
        best = -1
        for place in range(held):
            if table.weights[place] != table.weights[place]:
                give_up(table, AIM)
            if not is_aimed_at(table, place, rank) and (best < 0 or ranks_higher(table, place, best)):
                best = place
        table.aimed[rank] = best


@inline
def is_aimed_at(table: Any, place: int, ranks: int) -> bool:
    return (ranks > 0 and table.aimed[0] == place) or (ranks > 1 and table.aimed[1] == place)


@inline
def ranks_higher(table: Any, place: int, other: int) -> bool:
    if table.weights[place] != table.weights[other]:
        return table.weights[place] > table.weights[other]
    return table.points[table.options[place]] > table.points[table.options[other]]


@inline
def chasing_keep(table: Any) -> int:
    """The dice that match the aim, or STOP once it is paid or out of reach."""
    if table.aimed_count == 0:
        return STOP
    curse = table.hand[table.seat, table.aimed[0]]
    lacks = lacking(table.cost[curse], table.dice)
    return table.cost[curse] - lacks if lacks and table.size[curse] <= dice_after_reroll(table) else STOP


@step
def keep_against_advice(table: Any) -> int:
    """The dice that match the aim, if that leaves one to roll."""
    cost = table.cost[table.hand[table.seat, table.aimed[0]]] if table.aimed_count else 0
    matching = cost - lacking(cost, table.dice)
    return matching if count_dice(matching) < dice_after_reroll(table) else 0


@inline
def mend_roll(table: Any) -> None:
    """While no curse is paid: turn dice if that pays one, or else take a free reroll."""
    seat = table.seat
    while table.artifact_count[seat]:
        curse = nearest_curse(table)
        lacks = lacking(table.cost[curse], table.dice) if curse >= 0 else 0
        if lacks == 0:
            return
        turners = 0
        for place in range(table.artifact_count[seat]):
            turners += table.effect[table.artifacts[seat, place]] == TURN_A_DIE
        if count_dice(lacks) <= turners:
            turn_dice(table, table.cost[curse], count_dice(lacks))
            return
        place = find_artifact(table, REROLL)
        if place < 0:
            return
        use_up(table, place)
        note(table, KEPT, seat, table.cost[curse] - lacks, 1)
        roll_dice(table, table.cost[curse] - lacks, table.count)


@inline
def nearest_curse(table: Any) -> int:
    """Of those that the dice are enough for. Ties go to points, then to age."""
    nearest, fewest = -1, 0
    for place in range(table.hand_size[table.seat]):
        curse = table.hand[table.seat, place]
        missing = count_dice(lacking(table.cost[curse], table.dice))
        nearer = nearest < 0 or missing < fewest or (missing == fewest and table.points[curse] > table.points[nearest])
        if table.size[curse] <= table.count and nearer:
            nearest, fewest = curse, missing
    return nearest


@step
def turn_dice(table: Any, cost: int, turned: int) -> None:
    for _ in range(turned):
        use_up(table, find_artifact(table, TURN_A_DIE))
    count = table.count
    table.dice = lacking(table.dice, cost)
    table.count = count_dice(table.dice)
    spend_any(table, turned)
    table.dice, table.count = table.dice + cost, count
    note(table, ROLLED, table.seat, table.dice, 1)
