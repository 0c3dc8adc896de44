"""The second half of a Vudù turn: casting, drawing and using artifacts."""

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events, measures
from tabletop_balance.simulate.games.voodoo.artifacts import may_use_artifact, use_artifacts
from tabletop_balance.simulate.games.voodoo.choice import decide
from tabletop_balance.simulate.games.voodoo.curses import cast_curses
from tabletop_balance.simulate.games.voodoo.pieces import (
    note,
    shuffle_into,
    spend_any,
    take_top,
)
from tabletop_balance.simulate.games.voodoo.scores import DRAW_COST
from tabletop_balance.simulate.games.voodoo.state import DRAW
from tabletop_balance.simulate.games.voodoo.view import ARTIFACT, CURSE, NOTHING


@inline
def act(state: State) -> None:
    while not state.over:
        cast_curses(state)
        if may_use_artifact(state):
            use_artifacts(state)
        if state.over or state.count < DRAW_COST or not draw_card(state):
            return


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
        state.holding[seat, state.effect[artifact]] += 1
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
