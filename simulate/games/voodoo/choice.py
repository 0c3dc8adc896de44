"""How a Vudù player decides: a strategy weighs the options, and the game's own stream draws by those weights."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.memory import address_of, call_native
from tabletop_balance.simulate.compile.kernels.rng import below, fraction
from tabletop_balance.simulate.games.common import LEFT_TO_GAME, State
from tabletop_balance.simulate.games.voodoo.state import AIM, VICTIM
from tabletop_balance.simulate.policy import LARGEST_WEIGHT


@inline
def ask(state: State, decision: int, options: int) -> int:
    """Has the strategy pick among the first `options` of state.options, by `draw_option` or `rank_aims`."""
    state.option_count = options
    code, parameters = state.seat_strategy[decision, state.seat, 0], state.seat_strategy[decision, state.seat, 1]
    return call_native(code, address_of(state), decision, parameters)


@inline
def has_policy(state: State, decision: int) -> bool:
    return state.seat_strategy[decision, state.seat, 0] != LEFT_TO_GAME


@inline
def give_up(state: State, decision: int) -> None:
    """Ends the game at once, leaving the state as the strategy saw it."""
    state.faulty, state.over = decision + 1, True


@inline
def decide(state: State, decision: int, options: int) -> int:
    return state.options[0] if options == 1 else ask(state, decision, options)


@inline
def yes_or_no(state: State, decision: int) -> bool:
    state.options[0], state.options[1] = False, True
    return ask(state, decision, 2) != 0


@inline
def draw_option(state: State, decision: int, options: int) -> int:
    """The place of an option, in proportion to its weight."""
    total, usable, wanted, last_wanted = 0.0, True, 0, 0
    for option in range(options):
        weight = state.weights[option]
        total, usable = total + weight, usable & (weight >= 0) & (weight <= LARGEST_WEIGHT)
        wanted, last_wanted = wanted + (weight > 0), max(last_wanted, option * (weight > 0))
    if not usable:
        give_up(state, decision)
        return -1
    if wanted == 1:
        return last_wanted
    if total == 0:
        state.all_zero = 1
        return below(state, options)
    point, edge, chosen = fraction(state) * total, 0.0, 0
    for option in range(options - 1):
        edge += state.weights[option]
        chosen += point >= edge
    return chosen


@inline
def rank_aims(state: State, held: int) -> None:
    """Marks the places in hand of the curses with the best scores. Ties go to points, then to age."""
    for place in range(held):
        if state.weights[place] != state.weights[place]:
            give_up(state, AIM)
    if held == 2:
        state.aimed[0] = best = int(ranks_higher(state, 1, 0))
        state.aimed[1] = 1 - best
        return
    for rank in range(state.aimed_count):
        best = -1
        for place in range(held):
            if not is_aimed_at(state, place, rank) and (best < 0 or ranks_higher(state, place, best)):
                best = place
        state.aimed[rank] = best


@inline
def is_aimed_at(state: State, place: int, ranks: int) -> bool:
    return (ranks > 0 and state.aimed[0] == place) or (ranks > 1 and state.aimed[1] == place)


@inline
def ranks_higher(state: State, place: int, other: int) -> bool:
    score, theirs = state.weights[place], state.weights[other]
    return (score > theirs) | (
        (score == theirs) & (state.points[state.options[place]] > state.points[state.options[other]])
    )


@step
def choose_victim(state: State, robbing: bool) -> int:
    """An opponent; for a robbery, one who has points."""
    options = 0
    for seat in range(state.players):
        state.options[options] = seat
        options += (seat != state.seat) & ((state.score[seat] > 0) | (not robbing))
    state.robbing = robbing
    return decide(state, VICTIM, options)
