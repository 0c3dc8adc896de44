"""The second half of a Vudù turn: casting, drawing and using artifacts."""

from typing import Any

from tabletop_balance.simulate.games.voodoo import state
from tabletop_balance.simulate.games.voodoo.pieces import (
    count_dice,
    decide,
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
def act(table: Any) -> None:
    while not table.over:
        cast_curses(table)
        if table.artifact_count[table.seat]:
            use_artifacts(table)
        if table.over or table.count < DRAW_COST or not draw_card(table):
            return


@inline
def points_to_win(table: Any) -> int:
    needed: int = table.goal
    if table.last_round:
        for seat in range(table.players):
            needed = max(needed, table.score[seat] + (seat != table.seat))
    return needed - table.score[table.seat]


@inline
def ending_value(points: int, needed: int, spare_dice: int, worth: float) -> float:
    return WIN_VALUE * (points >= needed > 0) + points + worth * (spare_dice // DRAW_COST)


@inline
def cast_curses(table: Any) -> None:
    seat, candidates = table.seat, 0
    places = table.missing  # Free once the rolling is over.
    for place in range(table.hand_size[seat]):
        curse = table.hand[seat, place]
        payable = (lacking(table.cost[curse], table.dice) == 0) & (table.size[curse] <= table.count)
        places[candidates] = place
        candidates += payable & (candidates < MOST_CANDIDATES)
    if candidates == 0:
        return
    chosen, gone, stars = best_set(table, places, candidates), 0, 0
    for candidate in range(candidates):
        if chosen >> candidate & 1 and not table.over:
            curse = table.hand[seat, places[candidate] - gone]
            stars += table.size[curse] - count_dice(table.cost[curse])
            cast(table, places[candidate] - gone)
            gone += 1
    if stars and not table.over:
        spend_any(table, stars)


@inline
def best_set(table: Any, places: Any, candidates: int) -> int:
    """Which of the payable curses to cast together, as one bit for each."""
    needed, worth = points_to_win(table), table.worth[table.seat]
    if candidates == 1 and worth == 0:
        return 1
    best, best_value = 0, -1.0
    for subset in range(1 << candidates):
        cost = size = points = 0
        age = 0.0
        for candidate in range(candidates):
            if subset >> candidate & 1:
                curse = table.hand[table.seat, places[candidate]]
                cost, size, points = cost + table.cost[curse], size + table.size[curse], points + table.points[curse]
                age += AGE_VALUE / (1 << candidate)
        value = ending_value(points, needed, table.count - size, worth) + age
        if size <= table.count and lacking(cost, table.dice) == 0 and value > best_value:
            best, best_value = subset, value
    return best


@inline
def cast(table: Any, place: int) -> None:
    seat, curse = table.seat, table.hand[table.seat, place]
    remove(table.hand, seat, place, table.hand_size[seat])
    table.hand_size[seat] -= 1
    table.dice, table.count = table.dice - table.cost[curse], table.count - count_dice(table.cost[curse])
    victim = choose_victim(table, False)
    if table.faulty:
        return
    table.lying[victim, table.lying_count[victim]], table.lying_caster[victim, table.lying_count[victim]] = curse, seat
    table.lying_count[victim] += 1
    table.target, table.last_attacker[victim] = victim, seat
    table.cast_cards[table.cast_count] = curse
    table.cast_count += 1
    table.times_cast[curse] += 1
    table.total_casts += 1
    note(table, state.CAST, seat, curse, victim)
    score_points(table, seat, table.points[curse])


@step
def choose_victim(table: Any, robbing: bool) -> int:
    """An opponent; for a robbery, one who has points, or -1 if none has."""
    options = 0
    for seat in range(table.players):
        table.options[options] = seat
        options += (seat != table.seat) & (table.score[seat] > 0 or not robbing)
    table.robbing = robbing
    return decide(table, VICTIM, options) if options else -1


@step
def score_points(table: Any, seat: int, points: int) -> None:
    table.score[seat] += points
    note(table, state.SCORED, seat, points, table.score[seat])
    if table.score[seat] >= table.goal:
        if not table.equal_turns:
            table.over, table.winners = True, 1 << seat
            return
        table.last_round = True
    while (
        table.thresholds_reached[seat] < table.threshold_count
        and table.score[seat] >= table.thresholds[table.thresholds_reached[seat]]
    ):
        table.thresholds_reached[seat] += 1
        if table.permanent_left:
            table.permanent_left -= 1
            table.permanent[seat] += 1
            note(table, state.DREW_PERMANENT, seat, 0, 0)


@inline
def draw_card(table: Any) -> bool:
    """False if the player draws nothing."""
    table.options[0], options = NOTHING, 1
    if table.curse_deck.count + table.cast_count:
        table.options[options], options = CURSE, options + 1
    if table.artifact_deck.count:
        table.options[options], options = ARTIFACT, options + 1
    seat, deck = table.seat, decide(table, DRAW, options)
    if deck == NOTHING:
        return False
    spend_any(table, DRAW_COST)
    if deck == CURSE:
        if table.curse_deck.count == 0:
            reshuffle(table)
        take_curse(table, seat, take_top(table.curse_deck))
    else:
        table.artifacts[seat, table.artifact_count[seat]] = artifact = take_top(table.artifact_deck)
        table.artifact_count[seat] += 1
        note(table, state.DREW_ARTIFACT, seat, artifact, 0)
    return True


@inline
def take_curse(table: Any, seat: int, curse: int) -> None:
    table.hand[seat, table.hand_size[seat]] = curse
    table.hand_size[seat] += 1
    table.times_drawn[curse] += 1
    note(table, state.DREW_CURSE, seat, curse, 0)


@inline
def reshuffle(table: Any) -> None:
    shuffle_into(table, table.curse_deck, table.cast_cards, table.cast_count)
    table.cast_count = 0
    for seat in range(table.players):
        table.lying_count[seat] = 0
    note(table, state.RESHUFFLED, table.seat, 0, 0)


@inline
def use_artifacts(table: Any) -> None:
    """Each as soon as it does something, the oldest first."""
    seat, place = table.seat, 0
    while place < table.artifact_count[seat] and not table.over:
        artifact = table.artifacts[seat, place]
        effect, amount = table.effect[artifact], table.amount[artifact]
        victim = choose_victim(table, True) if effect == TAKE else -1
        if effect == GAIN:
            use_up(table, place)
            score_points(table, seat, amount)
        elif victim >= 0 and not table.faulty:
            use_up(table, place)
            taken = min(amount, table.score[victim])
            table.score[victim], table.last_attacker[victim] = table.score[victim] - taken, seat
            note(table, state.ROBBED, victim, taken, table.score[victim])
            score_points(table, seat, taken)
        elif effect == WARD and table.target == seat and table.lying_count[seat]:
            use_up(table, place)
            note(table, state.WARDED, seat, table.lying[seat, 0], 0)
            remove(table.lying, seat, 0, table.lying_count[seat])
            remove(table.lying_caster, seat, 0, table.lying_count[seat])
            table.lying_count[seat] -= 1
        else:
            place += 1


@inline
def find_artifact(table: Any, effect: int) -> int:
    for place in range(table.artifact_count[table.seat]):
        if table.effect[table.artifacts[table.seat, place]] == effect:
            return place
    return -1


@step
def use_up(table: Any, place: int) -> None:
    seat, artifact = table.seat, table.artifacts[table.seat, place]
    remove(table.artifacts, seat, place, table.artifact_count[seat])
    table.artifact_count[seat] -= 1
    put_under(table.artifact_deck, artifact)
    note(table, state.USED, seat, artifact, 0)
