"""The second half of a Vudù turn: casting, drawing and using artifacts."""

from tabletop_balance.simulate.games.bit_sets import has, only
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events, measures
from tabletop_balance.simulate.games.voodoo.choice import decide
from tabletop_balance.simulate.games.voodoo.pieces import (
    count_dice,
    lacking,
    note,
    put_under,
    remove,
    shuffle_into,
    spend_any,
    take_top,
)
from tabletop_balance.simulate.games.voodoo.state import DRAW, GAIN, TAKE, VICTIM, WARD
from tabletop_balance.simulate.games.voodoo.view import ARTIFACT, CURSE, NOTHING
from tabletop_balance.simulate.native.jit import inline, step

DRAW_COST = 2
# Bounds the search for the best set to cast. The oldest payable curses are the ones considered.
MOST_CANDIDATES = 10
# Far more than any points, and just enough to prefer an older curse, in the value of a turn's end.
WIN_VALUE, AGE_VALUE = 1e7, 1e-5


@inline
def act(state: State) -> None:
    while not state.over:
        cast_curses(state)
        if state.artifact_count[state.seat]:
            use_artifacts(state)
        if state.over or state.count < DRAW_COST or not draw_card(state):
            return


@inline
def points_to_win(state: State) -> int:
    needed: int = state.goal
    if state.last_round:
        for seat in range(state.players):
            needed = max(needed, state.score[seat] + (seat != state.seat))
    return needed - state.score[state.seat]


@inline
def ending_value(points: int, needed: int, spare_dice: int, worth: float) -> float:
    return WIN_VALUE * (points >= needed > 0) + points + worth * (spare_dice // DRAW_COST)


@inline
def cast_curses(state: State) -> None:
    seat, candidates = state.seat, 0
    places = state.missing  # Free once the rolling is over.
    for place in range(state.hand_size[seat]):
        curse = state.hand[seat, place]
        payable = (lacking(state.cost[curse], state.dice) == 0) & (state.size[curse] <= state.count)
        places[candidates] = place
        candidates += payable & (candidates < MOST_CANDIDATES)
    if candidates == 0:
        return
    chosen, gone, stars = best_set(state, places, candidates), 0, 0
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
    if candidates == 1 and worth == 0:
        return 1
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


@step
def choose_victim(state: State, robbing: bool) -> int:
    """An opponent; for a robbery, one who has points, or -1 if none has."""
    options = 0
    for seat in range(state.players):
        state.options[options] = seat
        options += (seat != state.seat) & (state.score[seat] > 0 or not robbing)
    state.robbing = robbing
    return decide(state, VICTIM, options) if options else -1


@step
def score_points(state: State, seat: int, points: int) -> None:
    state.score[seat] += points
    note(state, events.SCORED, seat, points, state.score[seat])
    if state.score[seat] >= state.goal:
        if not state.equal_turns:
            state.over, state.winners = True, only(seat)
            return
        state.last_round = True
    while (
        state.thresholds_reached[seat] < state.threshold_count
        and state.score[seat] >= state.thresholds[state.thresholds_reached[seat]]
    ):
        state.thresholds_reached[seat] += 1
        if state.permanent_left:
            state.permanent_left -= 1
            state.permanent[seat] += 1
            note(state, events.DREW_PERMANENT, seat, 0, 0)


@inline
def draw_card(state: State) -> bool:
    """False if the player draws nothing."""
    state.options[0], options = NOTHING, 1
    if state.curse_deck.count + state.cast_count:
        state.options[options], options = CURSE, options + 1
    if state.artifact_deck.count:
        state.options[options], options = ARTIFACT, options + 1
    seat, deck = state.seat, decide(state, DRAW, options)
    if deck == NOTHING:
        return False
    spend_any(state, DRAW_COST)
    if deck == CURSE:
        if state.curse_deck.count == 0:
            reshuffle(state)
        take_curse(state, seat, take_top(state.curse_deck))
    else:
        state.artifacts[seat, state.artifact_count[seat]] = artifact = take_top(state.artifact_deck)
        state.artifact_count[seat] += 1
        note(state, events.DREW_ARTIFACT, seat, artifact, 0)
    return True


@inline
def take_curse(state: State, seat: int, curse: int) -> None:
    state.hand[seat, state.hand_size[seat]] = curse
    state.hand_size[seat] += 1
    measures.note_drawn(state, curse)
    note(state, events.DREW_CURSE, seat, curse, 0)


@inline
def reshuffle(state: State) -> None:
    shuffle_into(state, state.curse_deck, state.cast_cards, state.cast_count)
    state.cast_count = 0
    for seat in range(state.players):
        state.lying_count[seat] = 0
    note(state, events.RESHUFFLED, state.seat, 0, 0)


@inline
def use_artifacts(state: State) -> None:
    """Each as soon as it does something, the oldest first."""
    seat, place = state.seat, 0
    while place < state.artifact_count[seat] and not state.over:
        artifact = state.artifacts[seat, place]
        effect, amount = state.effect[artifact], state.amount[artifact]
        victim = choose_victim(state, True) if effect == TAKE else -1
        if effect == GAIN:
            use_up(state, place)
            score_points(state, seat, amount)
        elif victim >= 0 and not state.faulty:
            use_up(state, place)
            taken = min(amount, state.score[victim])
            state.score[victim], state.last_attacker[victim] = state.score[victim] - taken, seat
            note(state, events.ROBBED, victim, taken, state.score[victim])
            score_points(state, seat, taken)
        elif effect == WARD and state.target == seat and state.lying_count[seat]:
            use_up(state, place)
            note(state, events.WARDED, seat, state.lying[seat, 0], 0)
            end_curse(state, seat, 0)
        else:
            place += 1


@inline
def end_curse(state: State, holder: int, place: int) -> None:
    remove(state.lying, holder, place, state.lying_count[holder])
    remove(state.lying_caster, holder, place, state.lying_count[holder])
    state.lying_count[holder] -= 1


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
    put_under(state.artifact_deck, artifact)
    note(state, events.USED, seat, artifact, 0)
