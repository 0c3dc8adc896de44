"""Counts a game that has ended, in compiled code. `readout.py` turns the counts into tallies."""

from typing import Any

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.game.limits import (
    LARGEST_MEASURE,
    LARGEST_SCORE,
    MOST_MEASURES,
    TOGETHER,
    WINNERS,
)
from tabletop_balance.simulate.game.state import (
    BIN_BITS,
    BINS,
    HALF,
    IN_DECISIONS,
    LENGTH_BINS,
    MARGIN_BINS,
    NEARLY_FULL,
    SCORE_BINS,
    SCORE_HALF,
)
from tabletop_balance.simulate.histogram import STEPS
from tabletop_balance.simulate.tallies import FINER_STEPS, SHARE_STEPS

_SCATTER = 0x2545F4914F6CDD1D  # An odd number whose multiples spread neighbouring bins over a hash table.


@inline
def count_game(state: Any, counts: Any) -> bool:
    """False if a measure is out of range."""
    for measure in range(state.measures):
        if not _count_measure(counts, measure, state.totals[measure]):
            return False
    counts.games += 1
    plain = (state.asked if state.length == IN_DECISIONS else state.draws - state.first_draw) * STEPS
    steps = round(state.totals[state.length] * STEPS) if state.length >= 0 else plain
    counts.bins[LENGTH_BINS, 0, _bin(counts, LENGTH_BINS, steps)] += 1
    for seat in range(state.players if state.counts_cast else 0):
        counts.appearances[state.dealt[seat]] += 1
    if state.result != WINNERS:
        counts.finished += 1
        counts.shared += state.sharing > 1
        for seat in range(state.players):
            counts.outcomes[seat, state.dealt[seat], state.sharing * (state.winners >> seat & 1)] += 1
        if state.teams:
            _count_teams(state, counts)
        _count_tags(state, counts)
        if state.scored:
            _count_scores(state, counts)
    return _count_parts(state, counts)


@inline
def _count_measure(counts: Any, place: int, total: float) -> bool:
    if not abs(total) <= LARGEST_MEASURE:
        return False
    steps = round(total * STEPS)
    counts.sums[place, 0] += steps
    counts.sums[place, 1] += steps * steps >> HALF
    counts.sums[place, 2] += steps * steps & (1 << HALF) - 1
    if total * STEPS != steps:
        rest = round((total * STEPS - steps) * FINER_STEPS)
        counts.finer[place, 0] += rest
        counts.finer[place, 1] += rest * rest >> HALF
        counts.finer[place, 2] += rest * rest & (1 << HALF) - 1
        counts.finer[place, 3] += rest * steps >> HALF
        counts.finer[place, 4] += rest * steps & (1 << HALF) - 1
    return True


@inline
def _count_parts(state: Any, counts: Any) -> bool:
    fits = True
    for place in range(state.touched_count):
        part = state.touched[place]
        fits &= _count_measure(counts, MOST_MEASURES + part, state.parts[part])
    return fits


@inline
def _count_teams(state: Any, counts: Any) -> None:
    teams, winner, present, sizes = state.teams, state.result - TOGETHER, 0, state.team_size
    for team in range(teams):
        sizes[team] = 0
    for seat in range(state.players):
        sizes[state.team[seat]] += 1
        present |= 1 << state.team[seat]
    counts.team_wins[present, winner] += 1
    for seat in range(state.players):
        own, character = state.team[seat], state.dealt[seat]
        counts.team_outcomes[seat, character, own, winner] += 1
        for team in range(teams):
            counts.team_sizes[winner, own, team] += sizes[team]
            counts.team_company[seat, own, winner, team] += sizes[team]
            counts.team_company[state.players + character, own, winner, team] += sizes[team]


@inline
def _count_tags(state: Any, counts: Any) -> None:
    for tag in range(state.tag_count):
        if not state.tagged[tag]:
            continue
        won = seats = 0
        for seat in range(state.players):
            has_it = state.tagged[tag] >> seat & 1
            won += has_it & state.winners >> seat
            seats += has_it
            if state.teams:
                counts.tag_teams[tag, state.team[seat]] += has_it
        x, y = won * SHARE_STEPS // state.sharing, seats * SHARE_STEPS
        for place, term in enumerate((1, x, y, x * x, x * y, y * y)):
            counts.tag_sums[tag, place] += term


@inline
def _count_scores(state: Any, counts: Any) -> None:
    kept = 0
    for seat in range(state.players):
        if state.scored >> seat & 1 and abs(state.scores[seat]) <= LARGEST_SCORE:
            kept += 1
            steps = round(state.scores[seat] * STEPS)
            place = _bin(counts, SCORE_BINS, steps)
            _count_score(counts, seat, place, steps)
            if state.characters:
                _count_score(counts, state.players + state.dealt[seat], place, steps)
    if kept == state.players > 1 and state.result < TOGETHER:
        counts.bins[MARGIN_BINS, 0, _bin(counts, MARGIN_BINS, _margin(state))] += 1


@inline
def _count_score(counts: Any, row: int, place: int, steps: int) -> None:
    counts.bins[SCORE_BINS, row, place] += 1
    high, low = steps >> SCORE_HALF, steps & (1 << SCORE_HALF) - 1
    counts.score_sums[row, 0] += 1
    counts.score_sums[row, 1] += steps
    counts.score_sums[row, 2] += high * high
    counts.score_sums[row, 3] += high * low
    counts.score_sums[row, 4] += low * low


@inline
def _margin(state: Any) -> int:
    """From the winner's score to the nearest other, so that it serves where the lowest score wins too."""
    if state.sharing > 1:
        return 0
    winning, gap = 0.0, 2.0 * LARGEST_SCORE
    for seat in range(state.players):
        winning += state.scores[seat] * (state.winners >> seat & 1)
    for seat in range(state.players):
        gap = gap if state.winners >> seat & 1 else min(gap, abs(state.scores[seat] - winning))
    return round(gap * STEPS)


@inline
def _bin(counts: Any, histogram: int, steps: int) -> int:
    """The place of a value's bin, which is opened if it is new."""
    width = counts.widths[histogram]
    key: int = 2 * (steps if width == 1 else steps // width) + 1
    place: int = key * _SCATTER >> 64 - BIN_BITS & BINS - 1
    while counts.bin_keys[histogram, place] != key:
        if counts.bin_keys[histogram, place]:
            place = place + 1 & BINS - 1
        else:
            counts.bin_keys[histogram, place] = key
            counts.bins_used[histogram] += 1
            counts.is_full |= counts.bins_used[histogram] >= NEARLY_FULL
    return place
