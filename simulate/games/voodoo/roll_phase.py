"""The first half of a Vudù turn: aiming at a curse, and rerolling."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.memory import address_of, call_native
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events
from tabletop_balance.simulate.games.voodoo.choice import ask, yes_or_no
from tabletop_balance.simulate.games.voodoo.pieces import (
    count_dice,
    either,
    lacking,
    note,
    roll_dice,
)
from tabletop_balance.simulate.games.voodoo.planner import STOP, find_plan, planned_keep
from tabletop_balance.simulate.games.voodoo.state import AIM, ROLL


@inline
def roll_on(state: State) -> None:
    if not may_reroll(state):
        return
    if state.advisers[state.seat]:
        roll_for_whole_hand(state)
        return
    take_aim(state)
    plans = state.planned_cards[state.seat] > 0 and state.aimed_count > 0
    if plans:
        find_plan(state)
    while may_reroll(state) and not state.faulty:
        keep = planned_keep(state) if plans else chasing_keep(state)
        state.promising = keep != STOP
        if not yes_or_no(state, ROLL):
            return
        reroll(state, keep_against_advice(state) if keep == STOP else keep)


@step
def roll_for_whole_hand(state: State) -> None:
    """A learned aim is no single curse, but a balance between points now and dice to draw with."""
    if state.hand_size[state.seat]:
        ask(state, AIM, 0)
    while may_reroll(state) and not state.faulty:
        call_native(state.advisers[state.seat], address_of(state), 0, 0)
        state.promising = state.reroll_gain > 0
        if not yes_or_no(state, ROLL):
            return
        reroll(state, state.best_kept)


@inline
def reroll(state: State, keep: int) -> None:
    left = dice_after_reroll(state)
    note(state, events.KEPT, state.seat, keep, state.count - left)
    state.rerolls += 1
    roll_dice(state, keep, left)


@inline
def may_reroll(state: State) -> bool:
    return dice_after_reroll(state) > 0 and state.seat != state.barred


@inline
def dice_after_reroll(state: State) -> int:
    return state.count if state.rerolls < state.free_rerolls else state.count - state.reroll_cost


@inline
def take_aim(state: State) -> None:
    """Marks the places in hand of the best curse, or of a planner's best few."""
    seat, held = state.seat, state.hand_size[state.seat]
    state.aimed_count = min(held, max(1, state.planned_cards[seat]))
    state.aimed[0] = 0
    if held < 2:
        return
    after = dice_after_reroll(state)
    for place in range(held):
        curse = state.options[place] = state.hand[seat, place]
        state.missing[place] = missing = count_dice(lacking(state.cost[curse], state.dice))
        state.in_reach[place] = state.size[curse] <= (after if missing else state.count)
    ask(state, AIM, held)


@inline
def chasing_keep(state: State) -> int:
    """The dice that match the aim, or STOP once it is paid or out of reach."""
    curse = state.hand[state.seat, state.aimed[0]]
    lacks = lacking(state.cost[curse], state.dice)
    goes_on = (state.aimed_count > 0) & (lacks != 0) & (state.size[curse] <= dice_after_reroll(state))
    return either(goes_on, state.cost[curse] - lacks, STOP)


@step
def keep_against_advice(state: State) -> int:
    """The dice that match the aim, if that leaves one to roll."""
    cost = state.cost[state.hand[state.seat, state.aimed[0]]] if state.aimed_count else 0
    matching = cost - lacking(cost, state.dice)
    return matching if count_dice(matching) < dice_after_reroll(state) else 0
