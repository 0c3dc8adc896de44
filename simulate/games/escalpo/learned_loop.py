"""A learned player's choices for a block of games, from the view that `learned_view.py` describes."""

import math

import numpy as np

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import array_at, record_at, record_on_stack
from tabletop_balance.simulate.compile.kernels.rng import lane_words, next_draw
from tabletop_balance.simulate.games.bit_sets import has, only
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.escalpo.choice import GROUPS, lanes_at
from tabletop_balance.simulate.games.escalpo.learned_view import (
    ATTACKS,
    CARD_FIELDS,
    CHOOSES,
    NO_PREFERENCE,
    NUMBERS,
    OWN_FIELDS,
    PRINTED,
    SEAT_FIELDS,
    STEALS,
)
from tabletop_balance.simulate.games.escalpo.state import (
    ATTACK,
    BLOCK,
    CARD_COUNT,
    CHOOSE,
    LAYOUT,
    PREFERENCE,
    SEATS,
    STEAL,
)
from tabletop_balance.simulate.games.escalpo.view import NO_CARD, TURNS
from tabletop_balance.simulate.learning.calls import choose
from tabletop_balance.simulate.rng import WORD

_FIRST_SEAT, _PER_SEAT, _PER_CARD = len(OWN_FIELDS), len(SEAT_FIELDS), len(CARD_FIELDS)
_FIRST_CARD = _FIRST_SEAT + SEATS * _PER_SEAT
_FURTHEST_LEAD = 13
# Roughly, under random play: the rounds in which a bonus is taken, and the variance of a survivor's cubes in a turn.
_BONUS_CHANCE, _TURN_VARIANCE = 0.4, 0.25
_SCRATCH = np.dtype(
    [
        *[(name, np.float64, (SEATS,)) for name in ("to_come", "kills_to_come", "standing", "chance")],
        ("survivors", np.int64, (SEATS,)),
        *[(name, np.int64, (CARD_COUNT,)) for name in ("sorted", "keys", "cards")],
        ("allowed", np.uint8, (ATTACKS,)),
        ("shown", np.float32, (NUMBERS,)),
    ],
    align=True,
)
_state_at, _words_at, _new_scratch = record_at(LAYOUT), array_at(np.int64), record_on_stack(_SCRATCH)


def weigh(address: int, seat: int, parameters: int) -> int:
    """Gives weight only to the cards chosen, so the game's own draw can pick no others."""
    state, scratch, memory = _state_at(address), _new_scratch(), _words_at(parameters)[0]
    decision = state.decision
    attack_size = state.killer_cards[state.turn - 1]
    _draw_luck(lanes_at(address))
    _expect_cubes(state, scratch)
    for attack in range(ATTACKS):
        scratch.allowed[attack] = _size(attack) == attack_size
    for game in range(BLOCK):
        kind = _kind(state.own_action[seat, game])
        if (decision == PREFERENCE and kind != CHOOSES) or (decision == ATTACK and attack_size == 0):
            for card in range(CARD_COUNT):
                state.weights[card, game] = 1
            continue
        _rank_survivors(state, scratch, seat, game)
        _order_cards(state, scratch, game)
        _show_seats(state, scratch, seat, game)
        _show_cards(state, scratch, seat, game)
        if decision != ATTACK:
            for slot in range(CARD_COUNT):
                scratch.allowed[slot] = has(state.hand[seat, game], scratch.cards[slot])
        view, allowed, word = scratch.shown.ctypes.data, scratch.allowed.ctypes.data, state.luck[0, game] & WORD
        option = choose(memory, state.first_game + game, decision, seat, kind, view, allowed, word)
        chosen = option if decision == ATTACK else only(option)
        for slot in range(CARD_COUNT):
            state.weights[scratch.cards[slot], game] = has(chosen, slot)
    return 0


@inline
def _draw_luck(lanes: State) -> None:
    """One word for the choice, and one for the order of the cards."""
    for purpose in range(2):
        draw = next_draw(lanes)
        for group in range(GROUPS):
            lanes.luck[purpose, group] = lane_words(lanes, group, draw)


@inline
def _size(cards: int) -> int:
    size: int = has(cards, 0) + has(cards, 1) + has(cards, 2) + has(cards, 3) + has(cards, 4)
    return size


@inline
def _kind(action: int) -> int:
    return (
        STEALS if action == STEAL else CHOOSES if action == CHOOSE else NO_PREFERENCE if action == NO_CARD else PRINTED
    )


@inline
def _expect_cubes(state: State, scratch: State) -> None:
    """What random play would bring each seat in the turns that are left, bonuses aside."""
    for seat in range(state.players):
        banked = taken = 0.0
        for killer in range(state.killer, state.players):
            for turn in range(state.turn - 1 if killer == state.killer else 0, TURNS):
                hit = state.killer_cards[turn] / CARD_COUNT
                taken += (seat == killer) * hit * (state.players - 1)
                banked += (seat != killer) * (1 - hit)
        scratch.to_come[seat], scratch.kills_to_come[seat] = banked + taken, taken


@inline
def _rank_survivors(state: State, scratch: State, own: int, game: int) -> None:
    """Oneself first, then the best placed. Also guesses each seat's chance of winning."""
    players, killer, best = state.players, state.killer, 0.0
    rounds_left = players - 1 - killer
    for seat in range(players):
        bonuses = (rounds_left - (seat > killer)) * (state.own_action[seat, game] != NO_CARD) * state.bonus[seat, game]
        scratch.standing[seat] = state.score[seat, game] + scratch.to_come[seat] + _BONUS_CHANCE * bonuses
        scratch.chance[seat] = scratch.standing[seat] + _kills(state, scratch, seat, game) / 256
        best = max(best, scratch.chance[seat])
    count = 0
    for onward in range(players):
        seat = own + onward - (players if own + onward >= players else 0)
        if seat != killer:
            place = count
            while place > (own != killer) and scratch.chance[scratch.survivors[place - 1]] < scratch.chance[seat]:
                scratch.survivors[place] = scratch.survivors[place - 1]
                place -= 1
            scratch.survivors[place] = seat
            count += 1
    turns_left = TURNS * rounds_left + TURNS + 1 - state.turn
    per_spread, total = 1 / math.sqrt(_TURN_VARIANCE * (turns_left + (players - 1) / 2)), 0.0
    for seat in range(players):
        behind = (best - scratch.chance[seat]) * per_spread
        # Falls off like an exponential, whose last bit would differ between machines.
        scratch.chance[seat] = 1 / (1 + behind * (1 + behind * (1 / 2 + behind * (1 / 3))))
        total += scratch.chance[seat]
    for seat in range(players):
        scratch.chance[seat] /= total


@inline
def _kills(state: State, scratch: State, seat: int, game: int) -> float:
    return float(state.kills[seat, game] + scratch.kills_to_come[seat])


@inline
def _order_cards(state: State, scratch: State, game: int) -> None:
    """Each survivor's preferred card takes their place. The rest fill the gaps, those that the first hold first."""
    survivors, luck = state.players - 1, state.luck[1, game] & WORD
    for card in range(CARD_COUNT):
        luck = (luck & WORD) * (card + 1)
        other = luck >> 32
        scratch.cards[card] = scratch.cards[other]
        scratch.cards[other] = card
    for shuffled in range(CARD_COUNT):
        card, key = scratch.cards[shuffled], 0
        for rank in range(survivors):
            key = 2 * key + has(state.hand[scratch.survivors[rank], game], card)
        scratch.keys[shuffled] = key * CARD_COUNT + shuffled
    for shuffled in range(CARD_COUNT):
        place = 0
        for other in range(CARD_COUNT):
            place += scratch.keys[other] > scratch.keys[shuffled]
        scratch.sorted[place] = scratch.cards[shuffled]
    placed = 0
    for slot in range(CARD_COUNT):
        preferred = state.prefers[scratch.survivors[slot], game] if slot < survivors else 0
        scratch.cards[slot] = card = _first_of(scratch, preferred & ~placed)
        placed |= 0 if card == NO_CARD else only(card)
    for slot in range(CARD_COUNT):
        if scratch.cards[slot] == NO_CARD:
            scratch.cards[slot] = card = _first_of(scratch, ~placed)
            placed |= only(card)


@inline
def _first_of(scratch: State, cards: int) -> int:
    first = NO_CARD
    for place in range(CARD_COUNT - 1, -1, -1):
        first = scratch.sorted[place] if has(cards, scratch.sorted[place]) else first
    return first


@inline
def _show_seats(state: State, scratch: State, own: int, game: int) -> None:
    view, killer = scratch.shown, state.killer
    view[0], view[1], view[2], view[3] = (
        state.turn,
        state.players - 1 - killer,
        scratch.chance[own],
        max(0, own - killer),
    )
    for place in range(SEATS):
        at = _FIRST_SEAT + place * _PER_SEAT
        view[at] = view[at + 1] = view[at + 2] = 0
        if place < state.players:
            seat = scratch.survivors[place - 1] if place else killer
            cubes = math.floor(scratch.standing[seat] - scratch.standing[own] + 0.5)
            kills = _kills(state, scratch, seat, game) - _kills(state, scratch, own, game)
            view[at] = min(max(2 * cubes + (kills > 0) - (kills < 0), -_FURTHEST_LEAD), _FURTHEST_LEAD)
            view[at + 1] = seat > killer and seat != own
            view[at + 2] = state.killing != 0 and state.hits[seat, game] == state.turn - 1 > 0


@inline
def _show_cards(state: State, scratch: State, own: int, game: int) -> None:
    """Rivals' chances are in eighths of all the rivals' together."""
    eighths = 8 / max(1 - scratch.chance[own], 1e-9)
    for slot in range(CARD_COUNT):
        card, holders, bonus, chances = scratch.cards[slot], 0, 0, 0.0
        for rank in range(state.players - 1):
            seat = scratch.survivors[rank]
            holds = has(state.hand[seat, game], card)
            holders += holds
            bonus += holds * has(state.prefers[seat, game], card) * state.bonus[seat, game]
            chances += holds * (seat != own) * scratch.chance[seat]
        at = _FIRST_CARD + slot * _PER_CARD
        scratch.shown[at], scratch.shown[at + 1] = holders, bonus
        scratch.shown[at + 2] = math.floor(chances * eighths + 0.5)
