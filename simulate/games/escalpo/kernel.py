"""The accelerator: the rules of `rules.py` once more, for a block of games between written strategies.

It is traced (see `compile/simd.py`) for each size of table and of box. In `for games in state.vectors(BLOCK)`,
`games.hand[seat]` is that seat's hand in a vector of games. A set of cards has a bit for each.
"""

from functools import partial, reduce
from operator import or_

from tabletop_balance.simulate.compile.machine import NativeFunction
from tabletop_balance.simulate.compile.simd import (
    FLOAT,
    SHORT,
    Record,
    Value,
    compiled,
    larger,
    loop,
    spread,
    when,
    where,
)
from tabletop_balance.simulate.games.escalpo import tallying
from tabletop_balance.simulate.games.escalpo.choosing import choose_action, choose_attack, choose_preference
from tabletop_balance.simulate.games.escalpo.luck import draw_luck, next_luck, start_streams
from tabletop_balance.simulate.games.escalpo.measures import MOST_KILLS
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, CHOOSE, FULL_HAND, MOST_BONUS, STEAL
from tabletop_balance.simulate.games.escalpo.rules import NO_CARD, TURNS
from tabletop_balance.simulate.games.escalpo.state import BLOCK, KILLING_PER_ROUND, KILLING_PER_SURVIVOR, Table

_MORE_THAN_ANY_KILLS = 2 ** MOST_KILLS.bit_length()
_FIELD_BITS = max(CARD_COUNT, MOST_BONUS.bit_length())
assert 3 * _FIELD_BITS <= 16


def kernel(players: int, characters: int) -> NativeFunction:
    """Takes a state's address, the first game and a count. Gives 1 at once if a strategy has no usable weights."""
    return compiled(("escalpo", players, characters), partial(play_games, players, characters))


def play_games(players: int, characters: int, address: Value, first: Value, count: Value) -> None:
    table = Table(players, characters, address)
    for played in loop(0, count, BLOCK):
        set_up(table, first + played)
        for killer in loop(0, players):
            play_round(table, killer)
        find_winners(table)
        tallying.count_games(table, played, count)


def play_round(table: Table, killer: Value) -> None:
    state = table.state
    start_round(table, killer)
    with when(state.has_choosers != 0):
        choose_preferences(table, killer)
    draw_luck(state, sum(state.killer_cards[turn] + (table.players - 1) for turn in range(TURNS)))
    for turn in range(TURNS):
        state.turn = turn + 1
        choose_attack(table, killer, state.killer_cards[turn])
        for seat in table.each_survivor(killer):
            choose_action(table, seat, turn)
        # Only now are cards shown: nobody has chosen with another's card in sight.
        settle_cubes(table, killer, turn)
        with when(state.watched != 0):
            log_turn(table, killer, turn)
    reward_killings(table, killer)
    tallying.note_standings(table, killer)


def set_up(table: Table, first: Value) -> None:
    state = table.state
    start_streams(state, first)
    deal_characters(table)
    box = [spread(state.printed_on[each]) for each in range(table.characters)]
    for seat in loop(0, table.players):
        for games in state.vectors(BLOCK):
            character = games.character[seat]
            printed = reduce(or_, (where(character == each, own, 0) for each, own in enumerate(box)))
            actions, bonus, first = (printed >> _FIELD_BITS * place & 2**_FIELD_BITS - 1 for place in range(3))
            games.own_actions[seat], games.bonus[seat], games.own_action[seat] = actions, bonus, first + NO_CARD
            games.score[seat], games.kills[seat] = state.start[seat], 0
    tallying.clear_notes(table)


def printed_on(first_action: int, actions: int, bonus: int) -> int:
    """A character in 16 bits, so that `set_up` finds it all in one search."""
    return sum(field << _FIELD_BITS * place for place, field in enumerate([actions, bonus, first_action - NO_CARD]))


def deal_characters(table: Table) -> None:
    state = table.state
    for games in state.vectors(BLOCK):
        for place in range(table.characters):
            games.character[place] = state.lineup[place]
    draw_luck(state, state.swap_count)
    for swap in loop(0, state.swap_count):  # The steps of a Fisher-Yates shuffle, or of two.
        first, last, row = state.swaps[swap, 0], state.swaps[swap, 1], next_luck(state)
        here, places = state.shuffled[last], spread(last - first + 1, FLOAT)
        for games in state.vectors(BLOCK):
            games.swapped_with = games.luck[row] * places
        for other in loop(first, last):
            there, number = state.shuffled[other], spread(other - first)
            for games in state.vectors(BLOCK):
                # By their difference: a choice between the two would be a masked store, which can be slow.
                own, theirs = games.character[here], games.character[there]
                difference = where(games.swapped_with == number, own ^ theirs, 0)
                games.character[here], games.character[there] = own ^ difference, theirs ^ difference


def start_round(table: Table, killer: Value) -> None:
    state = table.state
    state.killer = killer
    for games in state.vectors(BLOCK):
        games.killer_seat = killer
        for seat in range(table.players):
            # A thief has what is printed on the killer's character.
            steals = games.own_action[seat] == STEAL
            first = where(steals, games.own_action[killer], games.own_action[seat])
            games.preferred[seat] = where(first < CARD_COUNT, first, NO_CARD)
            games.prefers[seat] = where(steals, games.own_actions[killer], games.own_actions[seat])
            games.hand[seat], games.hits[seat], games.starting_score[seat] = FULL_HAND, 0, games.score[seat]


def choose_preferences(table: Table, killer: Value) -> None:
    """Survivors who choose their preferred action do so at the same time, and then show it."""
    state = table.state
    state.turn = 1
    draw_luck(state, table.players - 1)
    for seat in table.each_survivor(killer):
        choose_preference(table, seat)
    for seat in table.each_survivor(killer):
        for games in state.vectors(BLOCK):
            chooses, card = games.own_action[seat] == CHOOSE, games.played[seat]
            number = sum((card > 1 << each for each in range(CARD_COUNT - 1)), spread(0))
            games.preferred[seat] = where(chooses, number, games.preferred[seat])
            games.prefers[seat] = where(chooses, card, games.prefers[seat])


def settle_cubes(table: Table, killer: Value, turn: int) -> None:
    """A survivor whose card was attacked gives the killer a cube. Any other banks one, and perhaps a bonus."""
    state, survivors = table.state, table.survivors(killer)
    spent = spread(where(state.cards_return == 0, FULL_HAND, 0))
    for games in state.vectors(BLOCK):
        attack = games.attack.to(SHORT)
        hits = preferred_plays = preferred_hits = spread(0)
        for seat in survivors:
            card = games.played[seat]
            hit, preferred = (attack & card) == card, (games.prefers[seat] & card) == card
            games.score[seat] += where(hit, 0, where(preferred, games.bonus[seat], 0) + 1)
            games.hits[seat] += hit
            if turn < TURNS - 1:  # After the last, nobody looks at a hand.
                games.hand[seat] ^= card & spent
            hits, preferred_plays = hits + hit, preferred_plays + preferred
            preferred_hits += hit & preferred
        pay_killer(games, killer, hits)
        tallying.note_plays(games, turn, hits, preferred_plays, preferred_hits)


def reward_killings(table: Table, killer: Value) -> None:
    """The optional "It's Time for a Killing": a cube for taking all three of a survivor's."""
    rule = table.state.killing
    most = spread(where(rule == KILLING_PER_SURVIVOR, table.players, rule == KILLING_PER_ROUND))
    for games in table.state.vectors(BLOCK):
        hits = [games.hits[seat] for seat in range(table.players)]
        wiped_out = sum((each == TURNS for each in hits), spread(0))
        pay_killer(games, killer, where(wiped_out < most, wiped_out, most))
        tallying.note_hits(games, hits, wiped_out)


def pay_killer(games: Record, killer: Value, cubes: Value) -> None:
    games.score[killer] += cubes
    games.kills[killer] += cubes


def find_winners(table: Table) -> None:
    """Most cubes wins, and a tie goes to whoever took more as the killer.

    Leaves in `won_among` how many share the win, or 0 for a seat that lost.
    """
    for games in table.state.vectors(BLOCK):
        ranks = [games.score[seat] * _MORE_THAN_ANY_KILLS + games.kills[seat] for seat in range(table.players)]
        best = reduce(larger, ranks)
        winners = sum((rank == best for rank in ranks), spread(0))
        for seat, rank in enumerate(ranks):
            games.won_among[seat] = where(rank == best, winners, 0)


def log_turn(table: Table, killer: Value, turn: int) -> None:
    """Of the first game, for a replay."""
    state = table.state
    state.log_attack[killer, turn] = state.attack[0]
    for seat in loop(0, table.players):
        state.log_played[killer, turn, seat] = state.played[seat, 0]
        state.log_preferred[killer, seat] = state.prefers[seat, 0]
