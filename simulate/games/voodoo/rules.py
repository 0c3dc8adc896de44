"""A game of Vudù from set-up to its end. `roll_phase` and `action_phase` hold the two halves of a turn."""

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import record_at
from tabletop_balance.simulate.compile.kernels.rng import below, fraction, start
from tabletop_balance.simulate.games.bit_sets import only
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.voodoo import events, measures
from tabletop_balance.simulate.games.voodoo.action_phase import act, take_curse
from tabletop_balance.simulate.games.voodoo.artifacts import mend_roll
from tabletop_balance.simulate.games.voodoo.curses import end_curse
from tabletop_balance.simulate.games.voodoo.pieces import note, put_under, roll_dice, shuffle_into, take_top
from tabletop_balance.simulate.games.voodoo.planner import fetch_next_plan
from tabletop_balance.simulate.games.voodoo.rerolls import FEWEST_DICE
from tabletop_balance.simulate.games.voodoo.roll_phase import roll_on
from tabletop_balance.simulate.games.voodoo.scores import score_points
from tabletop_balance.simulate.games.voodoo.state import LAYOUT, RANDOM_SEAT
from tabletop_balance.simulate.games.voodoo.view import EFFECTS, NOBODY

OPENING_SIZE = 2
_EFFECT_COUNT = len(EFFECTS)
_state_at = record_at(LAYOUT)


def play_games(address: int, first: int, count: int) -> int:
    state = _state_at(address)
    for game in range(first, first + count):
        start(state, state.key, game)
        state.game = game
        set_up(state)
        while not state.over and state.turn < state.max_turns:
            take_turn(state)
        if state.faulty:
            return 1
        measures.count_game(state)
        if state.learner:
            measures.reward_seats(state)
    return 0


@inline
def set_up(state: State) -> None:
    state.turn = state.over = state.last_round = state.winners = state.cast_count = 0
    measures.clear_notes(state)
    state.seat, state.target, state.permanent_left = state.players - 1, NOBODY, state.permanent_cards
    state.barred = below(state, state.players) if state.no_reroll == RANDOM_SEAT else state.no_reroll
    shuffle_into(state, state.curse_deck, state.all_curses, state.curse_cards)
    shuffle_into(state, state.artifact_deck, state.all_artifacts, state.artifact_cards)
    for seat in range(state.players):
        state.hand_size[seat] = state.artifact_count[seat] = state.lying_count[seat] = 0
        state.score[seat] = state.permanent[seat] = state.thresholds_reached[seat] = 0
        state.last_attacker[seat] = NOBODY
        for effect in range(_EFFECT_COUNT):
            state.holding[seat, effect] = 0
        curse = take_top(state.curse_deck)
        while state.size[curse] != OPENING_SIZE:
            put_under(state.curse_deck, curse)
            curse = take_top(state.curse_deck)
        take_curse(state, seat, curse)
        score_points(state, seat, state.start[seat])


@inline
def take_turn(state: State) -> None:
    state.seat = state.seat + 1 if state.seat + 1 < state.players else 0
    state.turn += 1
    state.rerolls = 0
    note(state, events.TURN_BEGAN, state.seat, state.turn, 0)
    roll_dice(state, 0, dice_for_turn(state))
    roll_on(state)
    if state.faulty:
        return
    measures.note_rolling(state)
    mend_roll(state)
    act(state)
    if state.planned_cards[state.seat]:
        fetch_next_plan(state)
    if state.target != NOBODY:
        break_curses(state, state.target)
    if state.last_round and state.seat == state.players - 1 and not state.faulty:
        crown_highest(state)


@inline
def dice_for_turn(state: State) -> int:
    dice: int = state.full_dice
    for held in range(state.permanent[state.seat]):
        if fraction(state) < state.break_chance and dice > FEWEST_DICE:
            dice -= 1
            note(state, events.LOST_DIE, state.seat, held, 0)
    return dice


@inline
def break_curses(state: State, holder: int) -> None:
    place = 0
    while place < state.lying_count[holder] and not state.over:
        if fraction(state) < state.break_chance:
            curse, caster = state.lying[holder, place], state.lying_caster[holder, place] + 0
            end_curse(state, holder, place)
            measures.note_broken(state)
            note(state, events.BROKE, holder, curse, caster)
            score_points(state, caster, state.penalty[curse])
        else:
            place += 1


@inline
def crown_highest(state: State) -> None:
    most = 0
    for seat in range(state.players):
        most = max(most, state.score[seat])
    for seat in range(state.players):
        if state.score[seat] == most:
            state.winners |= only(seat)
    state.over = True
