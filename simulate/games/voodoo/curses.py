"""Casting curses: which of those that the dice pay for, and on whom."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.games.bit_sets import has
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events, measures
from tabletop_balance.simulate.games.voodoo.choice import choose_victim, decide, has_policy
from tabletop_balance.simulate.games.voodoo.pieces import count_dice, lacking, note, places_in_hand, remove, spend_any
from tabletop_balance.simulate.games.voodoo.scores import AGE_VALUE, ending_value, points_to_win, score_points
from tabletop_balance.simulate.games.voodoo.state import CAST, MOST_CANDIDATES


@inline
def cast_curses(state: State) -> None:
    seat, places, candidates, held = state.seat, state.payable, 0, state.hand_size[state.seat]
    for place in places_in_hand(held):
        curse = state.hand[seat, place]
        payable = (place < held) & (lacking(state.cost[curse], state.dice) == 0) & (state.size[curse] <= state.count)
        places[candidates] = place
        candidates += payable & (candidates < MOST_CANDIDATES)
    if candidates == 0:
        return
    chosen, gone, stars = best_set(state, places, candidates), 0, 0
    if has_policy(state, CAST):
        chosen = choose_set(state, candidates, chosen)
    for candidate in range(candidates):
        if has(chosen, candidate) and not state.over:
            curse = state.hand[seat, places[candidate] - gone]
            stars += state.size[curse] - count_dice(state.cost[curse])
            cast(state, places[candidate] - gone)
            gone += 1
    if stars and not state.over:
        spend_any(state, stars)


@inline
def best_set(state: State, places: State, candidates: int) -> int:
    """Which of the payable curses to cast together, as one bit for each."""
    needed, worth = points_to_win(state), state.worth[state.seat]
    if candidates == 1:
        curse = state.hand[state.seat, places[0]]
        casting = ending_value(state.points[curse], needed, state.count - state.size[curse], worth) + AGE_VALUE
        return int(casting > ending_value(0, needed, state.count, worth))
    best, best_value = 0, -1.0
    for subset in range(1 << candidates):
        cost = size = points = 0
        age = 0.0
        for candidate in range(candidates):
            if has(subset, candidate):
                curse = state.hand[state.seat, places[candidate]]
                cost, size, points = cost + state.cost[curse], size + state.size[curse], points + state.points[curse]
                age += AGE_VALUE / (1 << candidate)
        value = ending_value(points, needed, state.count - size, worth) + age
        if size <= state.count and lacking(cost, state.dice) == 0 and value > best_value:
            best, best_value = subset, value
    return best


@step
def choose_set(state: State, candidates: int, advised: int) -> int:
    """Offers every set of the payable curses that the dice can pay together, the empty one first."""
    options = 0
    for subset in range(1 << candidates):
        cost = size = 0
        for candidate in range(candidates):
            if has(subset, candidate):
                curse = state.hand[state.seat, state.payable[candidate]]
                cost, size = cost + state.cost[curse], size + state.size[curse]
        if size <= state.count and lacking(cost, state.dice) == 0:
            state.options[options] = subset
            options += 1
    state.candidates, state.advised = candidates, advised
    return decide(state, CAST, options)


@inline
def cast(state: State, place: int) -> None:
    seat, curse = state.seat, state.hand[state.seat, place]
    remove(state.hand, seat, place, state.hand_size[seat])
    state.hand_size[seat] -= 1
    state.dice, state.count = state.dice - state.cost[curse], state.count - count_dice(state.cost[curse])
    victim = choose_victim(state, False)
    if state.faulty:
        return
    state.lying[victim, state.lying_count[victim]], state.lying_caster[victim, state.lying_count[victim]] = curse, seat
    state.lying_count[victim] += 1
    state.target, state.last_attacker[victim] = victim, seat
    state.cast_cards[state.cast_count] = curse
    state.cast_count += 1
    measures.note_cast(state, curse)
    note(state, events.CAST, seat, curse, victim)
    score_points(state, seat, state.points[curse])


@inline
def end_curse(state: State, holder: int, place: int) -> None:
    remove(state.lying, holder, place, state.lying_count[holder])
    remove(state.lying_caster, holder, place, state.lying_count[holder])
    state.lying_count[holder] -= 1
