"""Who won each card game, and the tallies that the measures come from."""

from typing import Any

import numpy as np

from tabletop_balance.simulate.games.escalpo import state
from tabletop_balance.simulate.games.escalpo.choice import GROUPS
from tabletop_balance.simulate.games.escalpo.state import BOX_CUBES, CHARACTER_COUNT, FINISHES, SEATS, TABLE, WHOLE_WIN
from tabletop_balance.simulate.games.escalpo.view import TURNS
from tabletop_balance.simulate.native.jit import inline, step
from tabletop_balance.simulate.native.memory import address_of, record_at
from tabletop_balance.simulate.native.simd import WIDTH, Lanes, lane_numbers, larger, smaller, spread, total, where
from tabletop_balance.simulate.tallies import SUMS

# The largest square times this many games still fits the 32 bits of a lane's sum.
GAMES_BETWEEN_FOLDS = 16_384
assert state.MOST_CUBES**2 * GAMES_BETWEEN_FOLDS // WIDTH < 2**31
_TIEBREAK_BITS = state.MOST_KILLS.bit_length()
_plain_table = record_at(TABLE)
index = np.uint64  # Spares the check for a negative index.


@inline
def clear_notes(table: Any) -> None:
    for group in range(GROUPS):
        table.wipeout_rounds[group] = table.leader[group] = table.lead_changes[group] = spread(0)
        for turn in range(TURNS):
            table.turn_hits[turn, group] = spread(0)
            table.preferred_plays[turn, group] = table.preferred_hits[turn, group] = spread(0)
        for seat in range(table.players):
            table.times_hit[seat, group] = spread(0)


@inline
def note_standings(table: Any, killer: int) -> None:
    """After each round. A set of seats has one bit per seat."""
    players = table.players
    for group in range(GROUPS):
        most = fewest = table.score[0, group]
        for seat in range(1, players):
            most, fewest = larger(most, table.score[seat, group]), smaller(fewest, table.score[seat, group])
        first = last = spread(0)
        for seat in range(players):
            first |= where(table.score[seat, group] == most, 1 << seat, 0)
            last |= where(table.score[seat, group] == fewest, 1 << seat, 0)
        leader, before = where(is_one_seat(first), first, 0), table.leader[group]
        table.lead_changes[group] += (leader != 0) & (before != 0) & (leader != before)
        table.leader[group] = where(leader != 0, leader, before)
        if killer + 1 == (players + 1) // 2:
            table.steady_leader[group], table.halfway_last[group] = leader, where(most != fewest, last, 0)
        table.steady_leader[group] &= leader
    if table.watched:
        plain = _plain_table(address_of(table))
        for seat in range(players):
            plain.log_round_score[killer, seat] = plain.score[seat, 0]


@inline
def is_one_seat(seats: Lanes) -> Lanes:
    return (seats & (seats - 1)) == 0


@step
def log_turn(table: Any, killer: int, turn: int) -> None:
    plain = _plain_table(address_of(table))
    plain.log_attack[killer, turn] = plain.attack[0]
    for seat in range(plain.players):
        plain.log_played[killer, turn, seat] = plain.played[seat, 0]
        plain.log_preferred[killer, turn, seat] = plain.preferred[seat, 0]
        plain.log_score[killer, turn, seat] = plain.score[seat, 0]


@step
def count_games(table: Any, games: int) -> None:
    """Tallies the first `games` of the block. The others were played only to fill their lanes."""
    for group in range(GROUPS):
        counted = lane_numbers() + group * WIDTH < games
        find_winners(table, group)
        measure_ending(table, group, counted)
        measure_cubes(table, group, counted)
        measure_risks(table, group, counted)
    plain = _plain_table(address_of(table))
    for seat in range(plain.players):
        for game in range(games):
            plain.finishes[index(plain.finish[seat, game])] += 1
    for game in range(games):
        plain.margins[index(plain.margin[game])] += 1
        plain.cubes[index(plain.cubes_held[game])] += 1


@inline
def find_winners(table: Any, group: int) -> None:
    """Most cubes wins, and a tie goes to whoever took more as the killer."""
    best = winners = spread(0)
    for seat in range(table.players):
        best = larger(best, rank(table, seat, group))
    for seat in range(table.players):
        winners += rank(table, seat, group) == best
    for seat in range(table.players):
        table.won_among[seat, group] = among = where(rank(table, seat, group) == best, winners, 0)
        finish = (seat * FINISHES[1] + among) * FINISHES[2] + table.character[seat, group]
        table.finish[seat, group] = finish * FINISHES[3] + table.kills[seat, group]


@inline
def rank(table: Any, seat: int, group: int) -> Lanes:
    return (table.score[seat, group] << _TIEBREAK_BITS) + table.kills[seat, group]


@inline
def measure_ending(table: Any, group: int, counted: Lanes) -> None:
    first = second = winners = winning_seats = most_kills = top_killers = top_killer_among = spread(0)
    for seat in range(table.players):
        score, kills, among = table.score[seat, group], table.kills[seat, group], table.won_among[seat, group]
        first, second = larger(first, score), larger(second, smaller(first, score))
        winners = larger(winners, among)
        winning_seats |= where(among != 0, 1 << seat, 0)
        top_killers = where(kills > most_kills, 1, top_killers + (kills == most_kills))
        top_killer_among = where(kills > most_kills, among, top_killer_among)
        most_kills = larger(most_kills, kills)
    table.margin[group] = first - second
    share = spread(0)
    for among in range(1, SEATS + 1):
        share = where(top_killer_among == among, WHOLE_WIN // among, share)
    add_mean(table, state.TOP_KILLER_WIN_RATE, counted & (top_killers == 1), share, WHOLE_WIN)
    add_event(table, state.SHARED_WIN, counted, winners > 1)
    add_event(table, state.TIE_BEFORE_TIEBREAK, counted, first == second)
    add_event(table, state.COMEBACK, counted, (winning_seats & table.halfway_last[group]) != 0)
    add_event(table, state.RUNAWAY, counted, table.steady_leader[group] != 0)
    add_mean(table, state.WINNING_MARGIN, counted, first - second, 1)
    add_mean(table, state.LEAD_CHANGES, counted, table.lead_changes[group], 1)


@inline
def measure_cubes(table: Any, group: int, counted: Lanes) -> None:
    players = table.players
    held = kills = hits = given = spread(0)
    for seat in range(players):
        held += table.score[seat, group]
        kills += table.kills[seat, group]
        hits += table.times_hit[seat, group]
        given += table.start[seat]
    table.cubes_held[group] = held
    banked, survivor_rounds = held - kills - given, players * (players - 1)
    add_mean(table, state.KILLER_CUBES, counted, kills, players)
    add_mean(table, state.SURVIVOR_CUBES, counted, banked, survivor_rounds)
    add_mean(table, state.PREFERRED_CUBES, counted, banked - (survivor_rounds * TURNS - hits), survivor_rounds)
    add_mean(table, state.WIPEOUT_ROUNDS, counted, table.wipeout_rounds[group], players)
    add_mean(table, state.CUBES_USED, counted, held, 1)
    add_event(table, state.OVER_SUPPLY, counted, held > BOX_CUBES)


@inline
def measure_risks(table: Any, group: int, counted: Lanes) -> None:
    players = table.players
    for character in range(CHARACTER_COUNT):
        hits = spread(-1)
        for seat in range(players):
            hits = where(table.character[seat, group] == character, table.times_hit[seat, group], hits)
        add_mean(table, state.HIT_RATE + character, counted & (hits >= 0), hits, TURNS * (players - 1))
    cards = players * (players - 1)
    for turn in range(TURNS):
        plays, hits = table.preferred_plays[turn, group], table.preferred_hits[turn, group]
        add_mean(table, state.PREFERRED_PLAYED + turn, counted, plays, cards)
        add_ratio(table, state.PREFERRED_HIT_RATE + turn, counted, hits, plays)
        add_ratio(table, state.OTHER_HIT_RATE + turn, counted, table.turn_hits[turn, group] - hits, cards - plays)


@inline
def add_ratio(table: Any, measure: int, counted: Lanes, x: Lanes, y: Lanes) -> None:
    x, y = where(counted, x, 0), where(counted, y, 0)
    sums = table.lane_sums
    sums[measure, 0, 0] += x
    sums[measure, 1, 0] += y
    sums[measure, 2, 0] += x * x
    sums[measure, 3, 0] += x * y
    sums[measure, 4, 0] += y * y


@inline
def add_mean(table: Any, measure: int, counted: Lanes, x: Lanes, out_of: int) -> None:
    """A ratio whose denominator never varies, so that counting the games is enough to work out its sums."""
    x = where(counted, x, 0)
    sums = table.lane_sums
    sums[measure, 0, 0] += x
    sums[measure, 1, 0] += counted
    sums[measure, 2, 0] += x * x
    table.out_of[measure] = out_of


@inline
def add_event(table: Any, measure: int, counted: Lanes, happened: Lanes) -> None:
    add_mean(table, measure, counted, spread(happened), 1)


@step
def fold_sums(table: Any) -> None:
    for measure in range(state.MEASURE_COUNT):
        for kind in range(SUMS):
            table.sums[measure, kind] += total(table.lane_sums[measure, kind, 0])
            table.lane_sums[measure, kind, 0] = spread(0)


@step
def finish_sums(table: Any) -> None:
    """Turns each mean's count of games into the sums of a ratio."""
    fold_sums(table)
    for measure in range(state.MEASURE_COUNT):
        out_of, x, games = table.out_of[measure], table.sums[measure, 0], table.sums[measure, 1]
        if out_of:
            table.sums[measure, 1], table.sums[measure, 3] = games * out_of, x * out_of
            table.sums[measure, 4] = games * out_of * out_of
