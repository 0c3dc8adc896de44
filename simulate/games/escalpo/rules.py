"""The rules of the card game, played for a block of games at once.

`state.hand[seat, group]` is that seat's hand in one vector of games, so each loop over GROUPS is a loop over the block.
"""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.rng import lanes_below, next_draw, start_lanes
from tabletop_balance.simulate.compile.kernels.simd import WIDTH, Lanes, lane_numbers, larger, spread, where
from tabletop_balance.simulate.games.bit_sets import only, without
from tabletop_balance.simulate.games.common import State
from tabletop_balance.simulate.games.escalpo import measures
from tabletop_balance.simulate.games.escalpo.choice import (
    GROUPS,
    choose_action,
    choose_attack,
    choose_preference,
    lanes_at,
)
from tabletop_balance.simulate.games.escalpo.state import (
    BLOCK,
    CHOOSE,
    FULL_HAND,
    KILLING_PER_ROUND,
    KILLING_PER_SURVIVOR,
    MOST_KILLS,
    STEAL,
)
from tabletop_balance.simulate.games.escalpo.view import NO_CARD, TURNS

_MORE_THAN_ANY_KILLS = 2 ** MOST_KILLS.bit_length()


def play_games(address: int, first: int, count: int) -> int:
    """Stops at once, leaving the state as it is, if a strategy gives no usable weights."""
    state = lanes_at(address)
    for played in range(0, count, BLOCK):
        set_up(state, first + played)
        for killer in range(state.players):
            play_round(state, killer)
            if state.faulty:
                return 1
        find_winners(state)
        if state.learner:
            measures.reward_seats(state)
        measures.count_games(state, min(BLOCK, count - played))
        if (played + BLOCK) % measures.GAMES_BETWEEN_FOLDS == 0:
            measures.fold_sums(state)
    measures.finish_sums(state)
    return 0


@step
def play_round(state: State, killer: int) -> None:
    start_round(state, killer)
    if state.has_choosers:
        choose_preferences(state, killer)
        if state.faulty:
            return
    for turn in range(TURNS):
        state.turn = turn + 1
        choose_attack(state, killer, state.killer_cards[turn])
        for seat in range(state.players):
            if seat != killer and not state.faulty:
                choose_action(state, seat)
        if state.faulty:
            return
        # Only now are cards shown: nobody has chosen with another's card in sight.
        settle_cubes(state, killer, turn)
        if state.watched:
            measures.log_turn(state, killer, turn)
    reward_killings(state, killer)
    measures.note_standings(state, killer)


@step
def set_up(state: State, first: int) -> None:
    state.first_game = first
    for group in range(GROUPS):
        start_lanes(state, group, first, lane_numbers() + group * WIDTH)
    deal_characters(state)
    for seat in range(state.players):
        for group in range(GROUPS):
            action = actions = bonus = spread(0)
            for character in range(state.character_count):
                dealt = state.character[seat, group] == character
                action = where(dealt, state.action_of[character], action)
                actions = where(dealt, state.actions_of[character], actions)
                bonus = where(dealt, state.bonus_of[character], bonus)
            state.own_action[seat, group], state.own_actions[seat, group] = action, actions
            state.bonus[seat, group] = bonus
            state.score[seat, group], state.kills[seat, group] = spread(state.start[seat]), spread(0)
    measures.clear_notes(state)


@inline
def deal_characters(state: State) -> None:
    for place in range(state.character_count):
        for group in range(GROUPS):
            state.character[place, group] = spread(state.lineup[place])
    shuffle_characters(state, state.open_places, state.open_count)
    if state.reseat:
        shuffle_characters(state, state.seats, state.players)


@step
def shuffle_characters(state: State, places: State, count: int) -> None:
    for last in range(1, count):
        draw, here = next_draw(state), places[last]
        for group in range(GROUPS):
            state.luck[0, group] = lanes_below(state, group, draw, last + 1)
        for other in range(last):
            there = places[other]
            for group in range(GROUPS):
                # By their difference: a choice between the two would be a masked store, which can be slow.
                difference = state.character[here, group] ^ state.character[there, group]
                difference = where(state.luck[0, group] == other, difference, 0)
                state.character[here, group] ^= difference
                state.character[there, group] ^= difference


@inline
def start_round(state: State, killer: int) -> None:
    state.killer = killer
    for group in range(GROUPS):
        state.killer_seat[group] = spread(killer)
    for seat in range(state.players):
        for group in range(GROUPS):
            # A thief has what is printed on the killer's character.
            steals = state.own_action[seat, group] == STEAL
            first = where(steals, state.own_action[killer, group], state.own_action[seat, group])
            state.preferred[seat, group] = larger(first, NO_CARD)
            state.prefers[seat, group] = where(steals, state.own_actions[killer, group], state.own_actions[seat, group])
            state.hand[seat, group], state.hits[seat, group] = spread(FULL_HAND), spread(0)
            state.starting_score[seat, group] = state.score[seat, group]


@step
def choose_preferences(state: State, killer: int) -> None:
    """Survivors who choose their preferred action do so at the same time, and then show it."""
    state.turn = 1
    for seat in range(state.players):
        if seat != killer:
            choose_preference(state, seat)
            if state.faulty:
                return
    for seat in range(state.players):
        if seat != killer:
            for group in range(GROUPS):
                chooses, card = state.own_action[seat, group] == CHOOSE, state.played[seat, group]
                state.preferred[seat, group] = where(chooses, card, state.preferred[seat, group])
                state.prefers[seat, group] = where(chooses, only(card), state.prefers[seat, group])


@inline
def settle_cubes(state: State, killer: int, turn: int) -> None:
    """A survivor whose card was attacked gives the killer a cube. Any other banks one, and perhaps a bonus."""
    players, spent = state.players, 0 if state.cards_return else FULL_HAND
    for group in range(GROUPS):
        hits = preferred_plays = preferred_hits = spread(0)
        for seat in range(players):
            if seat != killer:
                card = only(state.played[seat, group])
                hit, preferred = (state.attack[group] & card) == card, (state.prefers[seat, group] & card) == card
                banked = where(preferred, state.bonus[seat, group], 0) + 1
                state.score[seat, group] += where(hit, 0, banked)
                state.hits[seat, group] += hit
                state.hand[seat, group] = without(state.hand[seat, group], card & spent)
                hits, preferred_plays = hits + hit, preferred_plays + preferred
                preferred_hits += hit & preferred
        pay_killer(state, killer, group, hits)
        measures.note_plays(state, group, turn, hits, preferred_plays, preferred_hits)


@inline
def reward_killings(state: State, killer: int) -> None:
    """The optional "It's Time for a Killing": a cube for taking all three of a survivor's."""
    for group in range(GROUPS):
        wiped_out = spread(0)
        for seat in range(state.players):
            wiped_out += state.hits[seat, group] == TURNS
        if state.killing == KILLING_PER_SURVIVOR:
            pay_killer(state, killer, group, wiped_out)
        elif state.killing == KILLING_PER_ROUND:
            pay_killer(state, killer, group, spread(wiped_out > 0))
        measures.note_hits(state, group, wiped_out)


@inline
def pay_killer(state: State, killer: int, group: int, cubes: Lanes) -> None:
    state.score[killer, group] += cubes
    state.kills[killer, group] += cubes


@step
def find_winners(state: State) -> None:
    """Leaves in `won_among` how many share the win, or 0 for a seat that lost."""
    for group in range(GROUPS):
        best = winners = spread(0)
        for seat in range(state.players):
            best = larger(best, rank(state, seat, group))
        for seat in range(state.players):
            winners += rank(state, seat, group) == best
        for seat in range(state.players):
            state.won_among[seat, group] = where(rank(state, seat, group) == best, winners, 0)


@inline
def rank(state: State, seat: int, group: int) -> Lanes:
    """Most cubes wins, and a tie goes to whoever took more as the killer."""
    return state.score[seat, group] * _MORE_THAN_ANY_KILLS + state.kills[seat, group]
