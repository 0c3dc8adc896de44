"""How a Vudù player decides: a strategy weighs the options, and the game's own stream draws by those weights."""

import numpy as np

from tabletop_balance.simulate.games.common import LEFT_TO_GAME, State
from tabletop_balance.simulate.games.voodoo.state import VICTIM
from tabletop_balance.simulate.native.jit import inline, step
from tabletop_balance.simulate.native.memory import address_of, call_native
from tabletop_balance.simulate.native.rng import below, fraction
from tabletop_balance.simulate.plugins.policy import LARGEST_WEIGHT


@inline
def ask(state: State, decision: int, options: int) -> None:
    """Has the strategy weigh or score the first `options` of state.options."""
    state.option_count = options
    code, parameters = state.seat_strategy[decision, state.seat, 0], state.seat_strategy[decision, state.seat, 1]
    call_native(code, address_of(state), decision, parameters)


@inline
def has_policy(state: State, decision: int) -> bool:
    return state.seat_strategy[decision, state.seat, 0] != LEFT_TO_GAME


@inline
def give_up(state: State, decision: int) -> None:
    """Ends the game at once, leaving the state as the strategy saw it."""
    state.faulty, state.over = decision + 1, True


@inline
def decide(state: State, decision: int, options: int) -> int:
    """One of the options, in proportion to its weight."""
    if options == 1:
        return state.options[0]
    ask(state, decision, options)
    return draw_option(state, np.int64(decision), options)  # type: ignore[arg-type]


@inline
def draw_option(state: State, decision: int, options: int) -> int:
    total, usable, wanted, last_wanted = 0.0, True, 0, 0
    for option in range(options):
        weight = state.weights[option]
        total, usable = total + weight, usable & (weight >= 0) & (weight <= LARGEST_WEIGHT)
        wanted, last_wanted = wanted + (weight > 0), max(last_wanted, option * (weight > 0))
    if not usable:
        give_up(state, decision)
        return 0
    if wanted == 1:
        return state.options[last_wanted]
    if total == 0:
        state.all_zero = 1
        return state.options[below(state, options)]
    point, edge, chosen = fraction(state) * total, 0.0, 0
    for option in range(options - 1):
        edge += state.weights[option]
        chosen += point >= edge
    return state.options[chosen]


@step
def choose_victim(state: State, robbing: bool) -> int:
    """An opponent; for a robbery, one who has points."""
    options = 0
    for seat in range(state.players):
        state.options[options] = seat
        options += (seat != state.seat) & (state.score[seat] > 0 or not robbing)
    state.robbing = robbing
    return decide(state, VICTIM, options)
