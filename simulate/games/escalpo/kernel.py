"""The accelerator: the rules of `rules.py` once more, in Numba, for a block of games between written strategies.

`state.hand[seat, group]` is that seat's hand in one vector of games, so each loop over GROUPS is a loop over the block.
A set of cards or seats has a bit for each. The rules come first, then how cards are chosen, then the measures.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.memory import (
    address_of,
    array_at,
    call_native,
    column,
    for_each,
    record_at,
)
from tabletop_balance.simulate.compile.kernels.rng import lane_fractions, lanes_below, next_draw, start_lanes
from tabletop_balance.simulate.compile.kernels.simd import (
    WIDTH,
    Lanes,
    bits,
    every,
    in_lanes,
    lane_numbers,
    larger,
    smaller,
    spread,
    total,
    where,
)
from tabletop_balance.simulate.games.common import WHOLE_WIN
from tabletop_balance.simulate.games.escalpo import measures
from tabletop_balance.simulate.games.escalpo.measures import BOX_CUBES, MOST_CUBES, MOST_KILLS
from tabletop_balance.simulate.games.escalpo.options import CARD_COUNT, CHOOSE, FULL_HAND, SEATS, STEAL
from tabletop_balance.simulate.games.escalpo.rules import NO_CARD, TURNS, View
from tabletop_balance.simulate.games.escalpo.state import (
    ACTION,
    ATTACK,
    BLOCK,
    KILLING_PER_ROUND,
    KILLING_PER_SURVIVOR,
    LAYOUT,
    LEFT_TO_GAME,
    PREFERENCE,
    State,
)
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, SMALLEST_WEIGHT, ZERO_WEIGHT
from tabletop_balance.simulate.tallies import SUMS

GROUPS = BLOCK // WIDTH
# The largest square times this many games still fits the 32 bits of a lane's sum.
GAMES_BETWEEN_FOLDS = 256 * WIDTH
assert MOST_CUBES**2 * GAMES_BETWEEN_FOLDS // WIDTH < 2**31
_MORE_THAN_ANY_KILLS = 2 ** MOST_KILLS.bit_length()

Weights = tuple[Lanes, Lanes, Lanes, Lanes, Lanes]
Check = tuple[Lanes, Lanes, Lanes]
lanes_at, _plain_state = record_at(in_lanes(LAYOUT)), record_at(LAYOUT)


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
        count_games(state, min(BLOCK, count - played))
        if (played + BLOCK) % GAMES_BETWEEN_FOLDS == 0:
            fold_sums(state)
    finish_sums(state)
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
            log_turn(state, killer, turn)
    reward_killings(state, killer)
    note_standings(state, killer)


@step
def set_up(state: State, first: int) -> None:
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
    clear_notes(state)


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
            state.luck[group] = lanes_below(state, group, draw, last + 1)
        for other in range(last):
            there = places[other]
            for group in range(GROUPS):
                # By their difference: a choice between the two would be a masked store, which can be slow.
                difference = state.character[here, group] ^ state.character[there, group]
                difference = where(state.luck[group] == other, difference, 0)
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
            state.preferred[seat, group] = where(first < CARD_COUNT, first, NO_CARD)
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
        note_plays(state, group, turn, hits, preferred_plays, preferred_hits)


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
        note_hits(state, group, wiped_out)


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


@inline
def only(member: Lanes) -> Lanes:
    return 1 << member


@inline
def without(members: Lanes, held: Lanes) -> Lanes:
    """For a set `held` that lies within `members`."""
    return members ^ held


# A strategy weighs the cards, and the game's own stream draws by those weights.


@inline
def choose_attack(state: State, killer: int, cards: int) -> None:
    weigh_cards(state, ATTACK, killer)
    allowed = FULL_HAND if cards else 0  # The first card is drawn even for an attack of none.
    draw, check = next_draw(state), start_check()
    for group in range(GROUPS):
        weights = weights_of(state, group, spread(FULL_HAND))
        state.attack[group] = only(draw_card(state, group, draw, weights)) & allowed
        check = add_to_check(check, weights)
    finish_check(state, check)
    for _ in range(1, cards):
        draw = next_draw(state)
        for group in range(GROUPS):
            weights = weights_of(state, group, without(FULL_HAND, state.attack[group]))
            state.attack[group] |= only(draw_card(state, group, draw, weights))


@inline
def choose_action(state: State, seat: int) -> None:
    weigh_cards(state, ACTION, seat)
    pick_from_hand(state, seat)


@inline
def choose_preference(state: State, seat: int) -> None:
    """Leaves the card in `played`. Where this seat has no choice, the strategy's answer is ignored."""
    weigh_cards(state, PREFERENCE, seat)
    for card in range(CARD_COUNT):
        for group in range(GROUPS):
            state.weights[card, group] = where(state.own_action[seat, group] == CHOOSE, state.weights[card, group], 1.0)
    pick_from_hand(state, seat)


@inline
def pick_from_hand(state: State, seat: int) -> None:
    draw, check = next_draw(state), start_check()
    for group in range(GROUPS):
        weights = weights_of(state, group, state.hand[seat, group])
        state.played[seat, group] = draw_card(state, group, draw, weights)
        check = add_to_check(check, weights)
    finish_check(state, check)


@inline
def weights_of(state: State, group: int, available: Lanes) -> Weights:
    """Each card's weight, or 0 where it is not available."""
    weights, nothing = state.weights, state.nothing[0]
    return (
        where((available & only(0)) != 0, weights[0, group], nothing),
        where((available & only(1)) != 0, weights[1, group], nothing),
        where((available & only(2)) != 0, weights[2, group], nothing),
        where((available & only(3)) != 0, weights[3, group], nothing),
        where((available & only(4)) != 0, weights[4, group], nothing),
    )


@inline
def draw_card(state: State, group: int, draw: int, weights: Weights) -> Lanes:
    a, b, c, d, e = weights
    point = lane_fractions(state, group, draw) * (a + b + c + d + e)
    return (a < point) + (a + b < point) + (a + b + c < point) + (a + b + c + d < point)


@inline
def start_check() -> Check:
    return spread(0), spread(0.0), spread(1.0)


@inline
def add_to_check(check: Check, weights: Weights) -> Check:
    """Keeps the sign bits of all weights, their sum, in which a NaN or a huge weight shows, and the lightest hand."""
    signs, sum_of_all, lightest = check
    a, b, c, d, e = weights
    hand = a + b + c + d + e
    return signs | bits(a) | bits(b) | bits(c) | bits(d) | bits(e), sum_of_all + hand, smaller(lightest, hand)


@inline
def finish_check(state: State, check: Check) -> None:
    signs, sum_of_all, lightest = check
    state.faulty = not every((signs >= 0) & (sum_of_all <= LARGEST_WEIGHT * CARD_COUNT * GROUPS))
    state.all_zero |= not every(lightest >= SMALLEST_WEIGHT)


@step
def weigh_cards(state: State, decision: int, seat: int) -> None:
    state.decision = decision
    ask(state, state.seat_strategy[decision, seat, 0], seat, state.seat_strategy[decision, seat, 1])
    for character in range(state.character_count):
        strategy = state.character_strategy[decision, character, 0]
        if strategy:
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    state.spare_weights[card, group] = state.weights[card, group]
            ask(state, strategy, seat, state.character_strategy[decision, character, 1])
            for card in range(CARD_COUNT):
                for group in range(GROUPS):
                    theirs, others = state.weights[card, group], state.spare_weights[card, group]
                    state.weights[card, group] = where(state.character[seat, group] == character, theirs, others)


@inline
def ask(state: State, code: int, seat: int, parameters: int) -> None:
    if code == LEFT_TO_GAME:
        weigh_unclaimed(state)
    else:
        call_native(code, address_of(state), seat, parameters)


@step
def weigh_unclaimed(state: State) -> None:
    """The usual choice of a preferred action: any card that no survivor prefers, or any at all if there is none."""
    for group in range(GROUPS):
        claimed = spread(0)
        for seat in range(state.players):
            if seat != state.killer:
                claimed |= state.prefers[seat, group]
        wanted = where(claimed == FULL_HAND, FULL_HAND, without(FULL_HAND, claimed))
        for card in range(CARD_COUNT):
            state.weights[card, group] = where((wanted & only(card)) != 0, 1.0, 0.0)


def lanes_loop(strategy: Callable[..., Any], players: int) -> Callable[[int, int, int], int]:
    """Shows a strategy that only reckons and reads its table a whole vector of games in one view.

    LLVM does not vectorise such look-ups by itself. Every other strategy goes through `weighing.py`.
    """
    weight_of, floats_at, each_as_cards = inline(strategy), array_at(np.float32), for_each(as_cards)
    zero = np.float32(ZERO_WEIGHT)

    def weigh(address: int, seat: int, table: int) -> int:
        state = lanes_at(address)
        killer_cards = (state.killer_cards[0], state.killer_cards[1], state.killer_cards[2])
        for group in range(GROUPS):
            view = View(
                state.turn,
                state.killer + 1,
                players,
                seat,
                state.killer_seat[group],
                killer_cards,
                state.character[seat, group],
                state.preferred[seat, group],
                state.score[seat, group],
                as_cards(state.hand[seat, group]),
                column(state.character, group, players),
                column(state.preferred, group, players),
                column(state.score, group, players),
                column(state.starting_score, group, players),
                column(state.hits, group, players),
                each_as_cards(column(state.hand, group, players)),
                as_cards(state.prefers[seat, group]),
                each_as_cards(column(state.prefers, group, players)),
            )
            # All are weighed before any is stored, so that the position is looked up once.
            a, b = weight_of(view, np.int64(0), floats_at(table)), weight_of(view, np.int64(1), floats_at(table))
            c, d = weight_of(view, np.int64(2), floats_at(table)), weight_of(view, np.int64(3), floats_at(table))
            e = weight_of(view, np.int64(4), floats_at(table))
            weights = state.weights
            weights[0, group], weights[1, group], weights[2, group] = a + zero, b + zero, c + zero
            weights[3, group], weights[4, group] = d + zero, e + zero
        return 0

    return weigh


@inline
def as_cards(hand: Lanes) -> tuple[Lanes, ...]:
    return (hand & 1) != 0, (hand & 2) != 0, (hand & 4) != 0, (hand & 8) != 0, (hand & 16) != 0


# What is noted during games and tallied after them. Nothing from here on changes a game.


@inline
def clear_notes(state: State) -> None:
    for group in range(GROUPS):
        state.wipeout_rounds[group] = state.leader[group] = state.lead_changes[group] = spread(0)
        for turn in range(TURNS):
            state.turn_hits[turn, group] = spread(0)
            state.preferred_plays[turn, group] = state.preferred_hits[turn, group] = spread(0)
        for seat in range(state.players):
            state.times_hit[seat, group] = spread(0)


@inline
def note_plays(state: State, group: int, turn: int, hits: Lanes, preferred: Lanes, preferred_hits: Lanes) -> None:
    state.turn_hits[turn, group] += hits
    state.preferred_plays[turn, group] += preferred
    state.preferred_hits[turn, group] += preferred_hits


@inline
def note_hits(state: State, group: int, wiped_out: Lanes) -> None:
    """After each round."""
    for seat in range(state.players):
        state.times_hit[seat, group] += state.hits[seat, group]
    state.wipeout_rounds[group] += wiped_out > 0


@inline
def note_standings(state: State, killer: int) -> None:
    """After each round."""
    players = state.players
    for group in range(GROUPS):
        most = fewest = state.score[0, group]
        for seat in range(1, players):
            most, fewest = larger(most, state.score[seat, group]), smaller(fewest, state.score[seat, group])
        first = last = spread(0)
        for seat in range(players):
            first |= where(state.score[seat, group] == most, only(seat), 0)
            last |= where(state.score[seat, group] == fewest, only(seat), 0)
        leader, before = where((first & (first - 1)) == 0, first, 0), state.leader[group]
        state.lead_changes[group] += (leader != 0) & (before != 0) & (leader != before)
        state.leader[group] = where(leader != 0, leader, before)
        if killer + 1 == (players + 1) // 2:
            state.steady_leader[group], state.halfway_last[group] = leader, where(most != fewest, last, 0)
        state.steady_leader[group] &= leader


@step
def log_turn(state: State, killer: int, turn: int) -> None:
    plain = _plain_state(address_of(state))
    plain.log_attack[killer, turn] = plain.attack[0]
    for seat in range(plain.players):
        plain.log_played[killer, turn, seat] = plain.played[seat, 0]
        plain.log_preferred[killer, seat] = plain.preferred[seat, 0]


@step
def count_games(state: State, games: int) -> None:
    """Tallies the first `games` of the block. The others were played only to fill their lanes."""
    for group in range(GROUPS):
        counted = lane_numbers() + group * WIDTH < games
        note_finishes(state, group)
        measure_ending(state, group, counted)
        measure_cubes(state, group, counted)
        measure_risks(state, group, counted)
    plain = _plain_state(address_of(state))
    for seat in range(plain.players):
        for game in range(games):
            plain.finishes[plain.finish[seat, game]] += 1
    for game in range(games):
        plain.margins[plain.margin[game]] += 1
        plain.cubes[plain.cubes_held[game]] += 1


@inline
def note_finishes(state: State, group: int) -> None:
    """Each seat's place in a flat array of `finishes_shape`."""
    for seat in range(state.players):
        finish = seat * (SEATS + 1) + state.won_among[seat, group]
        finish = finish * state.character_count + state.character[seat, group]
        state.finish[seat, group] = finish * (MOST_KILLS + 1) + state.kills[seat, group]


@inline
def measure_ending(state: State, group: int, counted: Lanes) -> None:
    first = second = winners = winning_seats = most_kills = top_killers = top_killer_among = spread(0)
    for seat in range(state.players):
        score, kills, among = state.score[seat, group], state.kills[seat, group], state.won_among[seat, group]
        first, second = larger(first, score), larger(second, smaller(first, score))
        winners = larger(winners, among)
        winning_seats |= where(among != 0, only(seat), 0)
        top_killers = where(kills > most_kills, 1, top_killers + (kills == most_kills))
        top_killer_among = where(kills > most_kills, among, top_killer_among)
        most_kills = larger(most_kills, kills)
    state.margin[group] = first - second
    share = spread(0)
    for among in range(1, SEATS + 1):
        share = where(top_killer_among == among, WHOLE_WIN // among, share)
    add_mean(state, measures.TOP_KILLER_WIN_RATE, counted & (top_killers == 1), share, WHOLE_WIN)
    add_event(state, measures.SHARED_WIN, counted, winners > 1)
    add_event(state, measures.TIE_BEFORE_TIEBREAK, counted, first == second)
    add_event(state, measures.COMEBACK, counted, (winning_seats & state.halfway_last[group]) != 0)
    add_event(state, measures.RUNAWAY, counted, state.steady_leader[group] != 0)
    add_mean(state, measures.WINNING_MARGIN, counted, first - second, 1)
    add_mean(state, measures.LEAD_CHANGES, counted, state.lead_changes[group], 1)


@inline
def measure_cubes(state: State, group: int, counted: Lanes) -> None:
    players = state.players
    held = kills = hits = given = spread(0)
    for seat in range(players):
        held += state.score[seat, group]
        kills += state.kills[seat, group]
        hits += state.times_hit[seat, group]
        given += state.start[seat]
    state.cubes_held[group] = held
    banked, survivor_rounds = held - kills - given, players * (players - 1)
    add_mean(state, measures.KILLER_CUBES, counted, kills, players)
    add_mean(state, measures.SURVIVOR_CUBES, counted, banked, survivor_rounds)
    add_mean(state, measures.PREFERRED_CUBES, counted, banked - (survivor_rounds * TURNS - hits), survivor_rounds)
    add_mean(state, measures.WIPEOUT_ROUNDS, counted, state.wipeout_rounds[group], players)
    add_mean(state, measures.CUBES_USED, counted, held, 1)
    add_event(state, measures.OVER_SUPPLY, counted, held > BOX_CUBES)


@inline
def measure_risks(state: State, group: int, counted: Lanes) -> None:
    players = state.players
    for character in range(state.character_count):
        hits = spread(-1)
        for seat in range(players):
            hits = where(state.character[seat, group] == character, state.times_hit[seat, group], hits)
        add_mean(state, measures.HIT_RATE + character, counted & (hits >= 0), hits, TURNS * (players - 1))
    cards = players * (players - 1)
    for turn in range(TURNS):
        plays, hits = state.preferred_plays[turn, group], state.preferred_hits[turn, group]
        add_mean(state, measures.PREFERRED_PLAYED + turn, counted, plays, cards)
        add_ratio(state, measures.PREFERRED_HIT_RATE + turn, counted, hits, plays)
        add_ratio(state, measures.OTHER_HIT_RATE + turn, counted, state.turn_hits[turn, group] - hits, cards - plays)


@inline
def add_ratio(state: State, measure: int, counted: Lanes, x: Lanes, y: Lanes) -> None:
    x, y = where(counted, x, 0), where(counted, y, 0)
    sums = state.lane_sums
    sums[measure, 0, 0] += x
    sums[measure, 1, 0] += y
    sums[measure, 2, 0] += x * x
    sums[measure, 3, 0] += x * y
    sums[measure, 4, 0] += y * y


@inline
def add_mean(state: State, measure: int, counted: Lanes, x: Lanes, out_of: int) -> None:
    """A ratio whose denominator never varies, so that counting the games is enough to work out its sums."""
    x = where(counted, x, 0)
    sums = state.lane_sums
    sums[measure, 0, 0] += x
    sums[measure, 1, 0] += counted
    sums[measure, 2, 0] += x * x
    state.out_of[measure] = out_of


@inline
def add_event(state: State, measure: int, counted: Lanes, happened: Lanes) -> None:
    add_mean(state, measure, counted, spread(happened), 1)


@step
def fold_sums(state: State) -> None:
    for measure in range(measures.MEASURE_COUNT):
        for kind in range(SUMS):
            state.sums[measure, kind] += total(state.lane_sums[measure, kind, 0])
            state.lane_sums[measure, kind, 0] = spread(0)


@step
def finish_sums(state: State) -> None:
    """Turns each mean's count of games into the sums of a ratio."""
    fold_sums(state)
    for measure in range(measures.MEASURE_COUNT):
        out_of, x, games = state.out_of[measure], state.sums[measure, 0], state.sums[measure, 1]
        if out_of:
            state.sums[measure, 1], state.sums[measure, 3] = games * out_of, x * out_of
            state.sums[measure, 4] = games * out_of * out_of
