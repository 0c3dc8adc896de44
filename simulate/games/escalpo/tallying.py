"""The measures of `measures.py`, as the kernel takes them: noted during games and summed after. None changes a game."""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.simd import (
    SHORT,
    WIDTH,
    Record,
    Span,
    Value,
    lane_numbers,
    larger,
    loop,
    paired_products,
    smaller,
    spread,
    when,
    where,
)
from tabletop_balance.simulate.games.common import WHOLE_WIN
from tabletop_balance.simulate.games.escalpo import measures
from tabletop_balance.simulate.games.escalpo.measures import MEASURE_COUNT, MOST_CUBES, MOST_KILLS
from tabletop_balance.simulate.games.escalpo.options import SEATS
from tabletop_balance.simulate.games.escalpo.rules import TURNS
from tabletop_balance.simulate.games.escalpo.state import BLOCK, State, Table
from tabletop_balance.simulate.tallies import SUMS

_X, _Y, _XX, _XY, _YY = range(SUMS)
_LEFT_OUT = _Y  # Until the end, a mean keeps here how many games it does not apply to.
_PAIRS = Span(0, WIDTH // 2)  # A lane of a sum takes two lanes of games.
# A power of two. The largest square, from this many games, still fits the 32 bits of a lane's sum.
_GAMES_BETWEEN_FOLDS = 128 * WIDTH
assert MOST_CUBES**2 * _GAMES_BETWEEN_FOLDS // _PAIRS.width < 2**31


def clear_notes(table: Table) -> None:
    for games in table.state.vectors(BLOCK):
        games.wipeout_rounds = games.leader = games.lead_changes = 0
        for turn in range(TURNS):
            games.turn_hits[turn] = games.preferred_plays[turn] = games.preferred_hits[turn] = 0
        for seat in range(table.players):
            games.times_hit[seat] = 0


def note_plays(games: Record, turn: int, hits: Value, preferred_plays: Value, preferred_hits: Value) -> None:
    games.turn_hits[turn] += hits
    games.preferred_plays[turn] += preferred_plays
    games.preferred_hits[turn] += preferred_hits


def note_hits(games: Record, hits: Sequence[Value], wiped_out: Value) -> None:
    """After each round."""
    for seat, own in enumerate(hits):
        games.times_hit[seat] += own
    games.wipeout_rounds += wiped_out > 0


def note_standings(table: Table, killer: Value) -> None:
    """After each round."""
    for games in table.state.vectors(BLOCK):
        scores = [games.score[seat] for seat in range(table.players)]
        most = reduce(larger, scores)
        first = _seats(score == most for score in scores)
        leader, before = where((first & first - 1) == 0, first, 0), games.leader
        games.lead_changes += (leader > 0) & (before > 0) & (leader != before)
        games.leader = where(leader == 0, before, leader)
        games.steady_leader &= leader
        with when(killer + 1 == (table.players + 1) // 2):
            fewest = reduce(smaller, scores)
            games.steady_leader = leader
            games.halfway_last = where(most == fewest, 0, _seats(score == fewest for score in scores))


def count_games(table: Table, played: Value, count: Value) -> None:
    """Tallies the block that follows those played. Any game beyond `count` was there only to fill a lane."""
    state = table.state
    wanted = smaller(count - played, spread(BLOCK, count.kind, 1))
    for start in loop(0, BLOCK, WIDTH):
        state.counted[Span(start, WIDTH)] = lane_numbers(SHORT) + start < wanted
    for step in (_note_finishes, _measure_ending, _measure_cubes, _measure_risks):
        for games in state.vectors(BLOCK):
            step(table, games, _Sums(state, games.counted))
    for game in loop(0, wanted):
        for seat in range(table.players):
            state.finishes[state.finish[seat, game]] += 1
        state.margins[state.margin[game]] += 1
        state.cubes[state.cubes_held[game]] += 1
    with when((played + BLOCK >= count) | ((played + BLOCK & _GAMES_BETWEEN_FOLDS - 1) == 0)):
        for measure in loop(0, MEASURE_COUNT):
            for kind in range(SUMS):
                state.sums[measure, kind, _PAIRS] += state.recent_sums[measure, kind, _PAIRS]
                state.recent_sums[measure, kind, _PAIRS] = 0


def sums_of(state: State, count: int) -> NDArray[np.int64]:
    """By measure, once the kernel has finished: Σx, Σy, Σxx, Σxy and Σyy."""
    sums, out_of = state["sums"].sum(axis=2), state["out_of"]
    x, games = sums[:, _X], count - sums[:, _LEFT_OUT]
    of_means = np.column_stack([x, games * out_of, sums[:, _XX], x * out_of, games * out_of**2])
    return np.where(out_of[:, None], of_means, sums)


class _Sums:
    """Adds a vector of games to the measures. `counted` is 1 for each game that counts, and 0 for the others."""

    def __init__(self, state: Record, counted: Value) -> None:
        self._state, self._counted = state, counted

    def ratio(self, measure: int, x: Value, y: Value) -> None:
        counted = self._counted
        factors = {_X: (x, counted), _Y: (y, counted), _XX: (x, x * counted), _XY: (x, y * counted)}
        self._add(measure, factors | {_YY: (y, y * counted)})

    def mean(self, measure: int, x: Value, out_of: int = 1, *, unless: Value | None = None) -> None:
        """A ratio whose denominator never varies, so that counting the games is enough to work out its sums."""
        counted, x = self._counted, x.to(SHORT)
        if unless is not None:
            x = where(unless, 0, x)
            self._add(measure, {_LEFT_OUT: (unless & counted, counted)})
        self._add(measure, {_X: (x, counted), _XX: (x, x * counted)})
        self._state.out_of[measure] = out_of

    def _add(self, measure: int, factors: dict[int, tuple[Value, Value]]) -> None:
        for kind, pair in factors.items():
            self._state.recent_sums[measure, kind, _PAIRS] += paired_products(*pair)


def _note_finishes(table: Table, games: Record, _sums: _Sums) -> None:
    """Each seat's place in a flat array of `finishes_shape`."""
    for seat in range(table.players):
        finish = (seat * (SEATS + 1) + games.won_among[seat]) * table.characters + games.character[seat]
        games.finish[seat] = finish * (MOST_KILLS + 1) + games.kills[seat]


def _measure_ending(table: Table, games: Record, sums: _Sums) -> None:
    seats = range(table.players)
    first = second = spread(0)
    for score in (games.score[seat] for seat in seats):
        first, second = larger(first, score), larger(second, smaller(first, score))
    games.margin = first - second

    kills, among = [games.kills[seat] for seat in seats], [games.won_among[seat] for seat in seats]
    winners, winning_seats = reduce(larger, among), _seats(each > 0 for each in among)
    most_kills = reduce(larger, kills)
    top_killers = _seats(each == most_kills for each in kills)
    share = _total(where(winners == each, spread(WHOLE_WIN // each), 0) for each in range(1, table.players + 1))
    share = where((top_killers & winning_seats) == 0, 0, share)
    sums.mean(measures.TOP_KILLER_WIN_RATE, share, WHOLE_WIN, unless=(top_killers & top_killers - 1) > 0)
    sums.mean(measures.SHARED_WIN, winners > 1)
    sums.mean(measures.COMEBACK, (winning_seats & games.halfway_last) > 0)
    sums.mean(measures.RUNAWAY, games.steady_leader > 0)
    sums.mean(measures.LEAD_CHANGES, games.lead_changes)


def _measure_cubes(table: Table, games: Record, sums: _Sums) -> None:
    players, survivor_rounds = table.players, table.players * (table.players - 1)
    held, kills, hits, given = (
        _total(rows[seat] for seat in range(players))
        for rows in (games.score, games.kills, games.times_hit, table.state.start)
    )
    games.cubes_held, banked = held, held - kills - given
    sums.mean(measures.KILLER_CUBES, kills, players)
    sums.mean(measures.SURVIVOR_CUBES, banked, survivor_rounds)
    sums.mean(measures.PREFERRED_CUBES, banked - (survivor_rounds * TURNS - hits), survivor_rounds)
    sums.mean(measures.WIPEOUT_ROUNDS, games.wipeout_rounds, players)


def _measure_risks(table: Table, games: Record, sums: _Sums) -> None:
    seats, cards = range(table.players), table.players * (table.players - 1)
    # One more than the hits, so that 0 is left for a character who is not at the table.
    seated = [(games.character[seat], games.times_hit[seat] + 1) for seat in seats]
    for character in range(table.characters):
        found = _total(where(own == character, hits, 0) for own, hits in seated)
        sums.mean(measures.HIT_RATE + character, found - 1, TURNS * (table.players - 1), unless=found == 0)
    for turn in range(TURNS):
        plays, hits = games.preferred_plays[turn], games.preferred_hits[turn]
        sums.mean(measures.PREFERRED_PLAYED + turn, plays, cards)
        sums.ratio(measures.PREFERRED_HIT_RATE + turn, hits, plays)
        sums.ratio(measures.OTHER_HIT_RATE + turn, games.turn_hits[turn] - hits, cards - plays)


def _total(values: Iterable[Value]) -> Value:
    return reduce(Value.__add__, values)


def _seats(holds: Iterable[Value]) -> Value:
    """A bit for each seat of which it holds."""
    return _total(where(mask, spread(1 << seat), 0) for seat, mask in enumerate(holds))
