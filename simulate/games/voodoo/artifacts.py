"""Using artifacts: those that change dice when the rolling ends, and the others while acting."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events
from tabletop_balance.simulate.games.voodoo.choice import choose_victim, has_policy, yes_or_no
from tabletop_balance.simulate.games.voodoo.costs import MOST_COST
from tabletop_balance.simulate.games.voodoo.curses import end_curse
from tabletop_balance.simulate.games.voodoo.decks import MOST_POINTS
from tabletop_balance.simulate.games.voodoo.pieces import (
    count_dice,
    lacking,
    note,
    places_in_hand,
    put_under,
    remove,
    roll_dice,
    spend_any,
)
from tabletop_balance.simulate.games.voodoo.scores import score_points
from tabletop_balance.simulate.games.voodoo.state import USE
from tabletop_balance.simulate.games.voodoo.view import GAIN, REROLL, TAKE, TURN_A_DIE, WARD


@inline
def mend_roll(state: State) -> None:
    """For the nearest unpaid curse: turn dice if that pays it, or else reroll. Advised while no curse is paid."""
    seat = state.seat
    while state.holding[seat, TURN_A_DIE] | state.holding[seat, REROLL]:
        curse = nearest_curse(state, False)
        advised = curse >= 0 and lacking(state.cost[curse], state.dice) != 0
        if not advised:
            curse = nearest_curse(state, True) if has_policy(state, USE) else -1
        if curse < 0:
            return
        lacks, turners = lacking(state.cost[curse], state.dice), state.holding[seat, TURN_A_DIE]
        points, missing = state.points[curse], count_dice(lacks)
        if missing <= turners and uses(state, TURN_A_DIE, points, missing, advised):
            turn_dice(state, state.cost[curse], missing)
            return
        place = find_artifact(state, REROLL)
        if state.faulty or place < 0 or not uses(state, REROLL, points, missing, advised):
            return
        use_up(state, place)
        note(state, events.KEPT, seat, state.cost[curse] - lacks, 0)
        roll_dice(state, state.cost[curse] - lacks, state.count)


@inline
def nearest_curse(state: State, unpaid: bool) -> int:
    """Of those that the dice are enough for. Ties go to points, then to age."""
    held, nearest, best = state.hand_size[state.seat], -1, 0
    for place in places_in_hand(held):
        curse = state.hand[state.seat, place]
        missing = count_dice(lacking(state.cost[curse], state.dice))
        counts = (place < held) & (state.size[curse] <= state.count) & (missing >= unpaid)
        merit = counts * ((MOST_COST + 1 - missing) * (MOST_POINTS + 1) + state.points[curse])
        nearest, best = curse if merit > best else nearest, max(best, merit)
    return nearest


@step
def turn_dice(state: State, cost: int, turned: int) -> None:
    for _ in range(turned):
        use_up(state, find_artifact(state, TURN_A_DIE))
    count = state.count
    state.dice = lacking(state.dice, cost)
    state.count = count_dice(state.dice)
    spend_any(state, turned)
    state.dice, state.count = state.dice + cost, count
    note(state, events.ROLLED, state.seat, state.dice, 1)


@inline
def may_use_artifact(state: State) -> bool:
    seat = state.seat
    may_ward = (state.lying_count[seat] > 0) & ((state.target == seat) | has_policy(state, USE))
    return (state.holding[seat, GAIN] | state.holding[seat, TAKE] | state.holding[seat, WARD] * may_ward) != 0


@step
def use_artifacts(state: State) -> None:
    """The oldest first. Each is advised as soon as it does something."""
    seat, place = state.seat, 0
    while place < state.artifact_count[seat] and not state.over:
        artifact = state.artifacts[seat, place]
        effect, amount = state.effect[artifact], state.amount[artifact]
        if effect == GAIN and uses(state, effect, amount, 0, True):
            use_up(state, place)
            score_points(state, seat, amount)
        elif effect == TAKE and can_rob(state) and uses(state, effect, amount, 0, True):
            rob(state, place, amount)
        elif effect == WARD and state.lying_count[seat] and wards(state):
            use_up(state, place)
            note(state, events.WARDED, seat, state.lying[seat, 0], 0)
            end_curse(state, seat, 0)
        else:
            place += 1


@inline
def can_rob(state: State) -> bool:
    theirs = -state.score[state.seat]
    for seat in range(state.players):
        theirs += state.score[seat]
    return theirs > 0


@inline
def rob(state: State, place: int, amount: int) -> None:
    victim = choose_victim(state, True)
    if not state.faulty:
        use_up(state, place)
        taken = min(amount, state.score[victim])
        state.score[victim], state.last_attacker[victim] = state.score[victim] - taken, state.seat
        note(state, events.ROBBED, victim, taken, state.score[victim])
        score_points(state, state.seat, taken)


@inline
def wards(state: State) -> bool:
    """Advised only for the Target's holder, whom the curse binds."""
    return uses(state, WARD, state.penalty[state.lying[state.seat, 0]], 0, state.target == state.seat)


@inline
def uses(state: State, effect: int, points: int, missing: int, advised: bool) -> bool:
    if not has_policy(state, USE):
        return advised
    state.use_effect, state.use_points, state.use_missing, state.advised = effect, points, missing, advised
    return yes_or_no(state, USE)


@inline
def find_artifact(state: State, effect: int) -> int:
    for place in range(state.artifact_count[state.seat]):
        if state.effect[state.artifacts[state.seat, place]] == effect:
            return place
    return -1


@step
def use_up(state: State, place: int) -> None:
    seat, artifact = state.seat, state.artifacts[state.seat, place]
    remove(state.artifacts, seat, place, state.artifact_count[seat])
    state.artifact_count[seat] -= 1
    state.holding[seat, state.effect[artifact]] -= 1
    put_under(state.artifact_deck, artifact)
    note(state, events.USED, seat, artifact, 0)
