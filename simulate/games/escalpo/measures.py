"""What is noted during card games and tallied after them. Nothing here changes a game."""

from tabletop_balance.simulate.compile.kernels.jit import inline, step
from tabletop_balance.simulate.compile.kernels.memory import address_of, record_at
from tabletop_balance.simulate.compile.kernels.simd import (
    WIDTH,
    Lanes,
    lane_numbers,
    larger,
    smaller,
    spread,
    total,
    where,
)
from tabletop_balance.simulate.games.bit_sets import is_single, only
from tabletop_balance.simulate.games.common import WHOLE_WIN, State
from tabletop_balance.simulate.games.escalpo import measure_names
from tabletop_balance.simulate.games.escalpo.choice import GROUPS
from tabletop_balance.simulate.games.escalpo.state import BLOCK, LAYOUT, MOST_CUBES, MOST_KILLS, SEATS
from tabletop_balance.simulate.games.escalpo.view import BOX_CUBES, TURNS
from tabletop_balance.simulate.learning.calls import reward
from tabletop_balance.simulate.tallies import SUMS

# The largest square times this many games still fits the 32 bits of a lane's sum.
GAMES_BETWEEN_FOLDS = 256 * WIDTH
assert MOST_CUBES**2 * GAMES_BETWEEN_FOLDS // WIDTH < 2**31
_plain_state = record_at(LAYOUT)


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
        leader, before = where(is_single(first), first, 0), state.leader[group]
        state.lead_changes[group] += (leader != 0) & (before != 0) & (leader != before)
        state.leader[group] = where(leader != 0, leader, before)
        if killer + 1 == (players + 1) // 2:
            state.steady_leader[group], state.halfway_last[group] = leader, where(most != fewest, last, 0)
        state.steady_leader[group] &= leader
    if state.watched:
        plain = _plain_state(address_of(state))
        for seat in range(players):
            plain.log_round_score[killer, seat] = plain.score[seat, 0]


@step
def log_turn(state: State, killer: int, turn: int) -> None:
    plain = _plain_state(address_of(state))
    plain.log_attack[killer, turn] = plain.attack[0]
    for seat in range(plain.players):
        plain.log_played[killer, turn, seat] = plain.played[seat, 0]
        plain.log_prefers[killer, turn, seat] = plain.prefers[seat, 0]
        plain.log_score[killer, turn, seat] = plain.score[seat, 0]


@step
def reward_seats(state: State) -> None:
    plain = _plain_state(address_of(state))
    for game in range(BLOCK):
        for seat in range(plain.players):
            winners = plain.won_among[seat, game]
            reward(plain.learner, plain.first_game + game, seat, 1 / winners if winners else 0.0)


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
    add_mean(state, measure_names.TOP_KILLER_WIN_RATE, counted & (top_killers == 1), share, WHOLE_WIN)
    add_event(state, measure_names.SHARED_WIN, counted, winners > 1)
    add_event(state, measure_names.TIE_BEFORE_TIEBREAK, counted, first == second)
    add_event(state, measure_names.COMEBACK, counted, (winning_seats & state.halfway_last[group]) != 0)
    add_event(state, measure_names.RUNAWAY, counted, state.steady_leader[group] != 0)
    add_mean(state, measure_names.WINNING_MARGIN, counted, first - second, 1)
    add_mean(state, measure_names.LEAD_CHANGES, counted, state.lead_changes[group], 1)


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
    add_mean(state, measure_names.KILLER_CUBES, counted, kills, players)
    add_mean(state, measure_names.SURVIVOR_CUBES, counted, banked, survivor_rounds)
    add_mean(state, measure_names.PREFERRED_CUBES, counted, banked - (survivor_rounds * TURNS - hits), survivor_rounds)
    add_mean(state, measure_names.WIPEOUT_ROUNDS, counted, state.wipeout_rounds[group], players)
    add_mean(state, measure_names.CUBES_USED, counted, held, 1)
    add_event(state, measure_names.OVER_SUPPLY, counted, held > BOX_CUBES)


@inline
def measure_risks(state: State, group: int, counted: Lanes) -> None:
    players = state.players
    for character in range(state.character_count):
        hits = spread(-1)
        for seat in range(players):
            hits = where(state.character[seat, group] == character, state.times_hit[seat, group], hits)
        add_mean(state, measure_names.HIT_RATE + character, counted & (hits >= 0), hits, TURNS * (players - 1))
    cards = players * (players - 1)
    for turn in range(TURNS):
        plays, hits = state.preferred_plays[turn, group], state.preferred_hits[turn, group]
        add_mean(state, measure_names.PREFERRED_PLAYED + turn, counted, plays, cards)
        add_ratio(state, measure_names.PREFERRED_HIT_RATE + turn, counted, hits, plays)
        add_ratio(
            state, measure_names.OTHER_HIT_RATE + turn, counted, state.turn_hits[turn, group] - hits, cards - plays
        )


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
    for measure in range(measure_names.MEASURE_COUNT):
        for kind in range(SUMS):
            state.sums[measure, kind] += total(state.lane_sums[measure, kind, 0])
            state.lane_sums[measure, kind, 0] = spread(0)


@step
def finish_sums(state: State) -> None:
    """Turns each mean's count of games into the sums of a ratio."""
    fold_sums(state)
    for measure in range(measure_names.MEASURE_COUNT):
        out_of, x, games = state.out_of[measure], state.sums[measure, 0], state.sums[measure, 1]
        if out_of:
            state.sums[measure, 1], state.sums[measure, 3] = games * out_of, x * out_of
            state.sums[measure, 4] = games * out_of * out_of
