"""Counts the games that end, in arrays that lie outside any game, and turns those into tallies."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate import tallies as names
from tabletop_balance.simulate.ending import RIVALS, SCORE
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game import standings
from tabletop_balance.simulate.game.box import Dealt
from tabletop_balance.simulate.game.design import BY_CHARACTER, BY_SEAT, SOLO_SCORE, Design
from tabletop_balance.simulate.game.limits import LARGEST_SCORE, MOST_SOURCES, MOST_TAGS, TOGETHER, WINNERS
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.values import zeros
from tabletop_balance.simulate.games.common import SHARED_WIN
from tabletop_balance.simulate.histogram import STEPS, binned
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spreadsheets.card_values import card_names
from tabletop_balance.simulate.tallies import FINER, FINER_STEPS, MEASURE, SHARE_STEPS, Tallies, measure_tally

Wholes = NDArray[np.int64]

# A measure's square is summed in two halves, and a score's as three products of its halves.
_HALF, _SCORE_HALF = 31, 20
MOST_GAMES_AT_ONCE = 2**19  # For which those sums fit in 64 bits.
# The places in `Counts.status`. LEARNER is the address of a `Memory` that is told the rewards, in place of counting.
GAME_IN_HAND, GAMES, FINISHED, SHARED, ALL_ZERO, IS_FULL, LEARNER = range(7)
OFFERED, TAKEN = range(2)
# Each histogram is a hash table. Play stops when one is nearly full, and goes on with wider bins.
HISTOGRAMS = (names.SCORES, names.MARGINS, names.LENGTHS)
_SCORES, _MARGINS, _LENGTHS = range(3)
_BIN_BITS = 9
_BINS, _NEARLY_FULL = 2**_BIN_BITS, 400
_SCATTER = 0x2545F4914F6CDD1D  # An odd number whose multiples spread neighbouring bins over a hash table.


class Counts(NamedTuple):
    """A *row* is a seat, after the seats a character, and after those a *value*, which is one of any setup's."""

    status: Wholes
    no_score: NDArray[np.float64]  # The reward for an unfinished solo game.
    outcomes: Wholes
    # By measure or part: its sum, and in halves its square. Then the sum of what rounding to thousandths left, and in
    # halves the sums of that rest's square and of it times the rounded measure.
    sums: Wholes
    appearances: Wholes  # By character.
    team_wins: Wholes
    team_outcomes: Wholes  # With the seat and the character in one axis.
    team_sizes: Wholes
    team_company: Wholes  # With the row and the own team in one axis.
    # By value first. In the second the seat shares that axis, and in the last the character does.
    setup_outcomes: Wholes
    setup_team_outcomes: Wholes
    setup_team_wins: Wholes
    pair_outcomes: Wholes
    pair_scores: Wholes
    # For each tag or source of points that has been met: its key, and a game from which to learn its name.
    tags: Wholes
    sources: Wholes
    tag_sums: Wholes
    tag_teams: Wholes
    gains: Wholes  # By [source, winners or others], as a row of `score_sums` is.
    standings: Wholes  # As in standings.py.
    forced: Wholes
    beats: Wholes
    score_sums: Wholes
    bin_widths: Wholes
    bins_used: Wholes
    bin_keys: Wholes  # Twice the bin's number plus 1, so that 0 is a free place.
    bins: Wholes  # By [histogram, row, place]. Only scores have more than one row.
    choices: tuple[Wholes, ...]  # By question, then [seat, option, OFFERED or TAKEN].
    dealt: Wholes  # By [sheet, seat, card].
    own: Any  # By `Design.own_counts`.


def new_counts(design: Design, inputs: Inputs, bin_widths: Sequence[int] = (1, 1, 1)) -> Counts:
    players, characters, teams = inputs.players, max(1, len(design.characters)), len(design.ending.teams)
    values = design.box.setup_values
    rows = players + len(design.characters) + values

    def blank(*shape: int) -> Wholes:
        return np.zeros(shape, np.int64)

    return Counts(
        status=blank(LEARNER + 1),
        no_score=np.zeros(1),
        outcomes=blank(players, characters, players + 1),
        sums=blank(design.total_count, 8),
        appearances=blank(characters),
        team_wins=blank(2**teams, teams),
        team_outcomes=blank(players * characters, teams, teams),
        team_sizes=blank(teams, teams, teams),
        team_company=blank(rows * teams, teams, teams),
        setup_outcomes=blank(values, players, players + 1),
        setup_team_outcomes=blank(values * players, teams, teams),
        setup_team_wins=blank(values, 2**teams, teams),
        pair_outcomes=blank(values, characters, players + 1),
        pair_scores=blank(values * characters, 5),
        tags=blank(MOST_TAGS, 2),
        sources=blank(MOST_SOURCES, 2),
        tag_sums=blank(MOST_TAGS, 6),
        tag_teams=blank(MOST_TAGS, teams),
        gains=blank(MOST_SOURCES, 2, 5),
        standings=blank(*standings.SHAPE),
        forced=blank(2),
        beats=blank(characters, characters),
        score_sums=blank(rows, 5),
        bin_widths=np.array(bin_widths, np.int64),
        bins_used=blank(3),
        bin_keys=blank(3, _BINS),
        bins=blank(3, rows, _BINS),
        choices=tuple(blank(players, width, 2) for width in inputs.widths),
        dealt=blank(*inputs.swapped.shape),
        own=design.own_counts() if design.own_counts else None,
    )


def count_game(design: Design, sheet: Scoresheet, length: float, counts: Counts) -> None:
    status = counts.status
    status[GAMES] += 1
    if sheet.all_zero:
        status[ALL_ZERO] = 1
    for place in range(design.total_count):
        if sheet.totals[place] != 0:
            _count_measure(counts.sums, place, sheet.totals[place])
    counts.bins[_LENGTHS, 0, _bin(counts, _LENGTHS, round(length * STEPS))] += 1
    if design.characters:
        for character in sheet.dealt:
            counts.appearances[character] += 1
    if sheet.result == WINNERS:
        return
    status[FINISHED] += 1
    if sheet.sharing > 1:
        status[SHARED] += 1
    for seat in range(sheet.players):
        winners = sheet.sharing * (sheet.winners >> seat & 1)
        counts.outcomes[seat, sheet.dealt[seat], winners] += 1
        for setup in range(len(design.box.setups)):
            counts.setup_outcomes[sheet.setup_value(setup, seat), seat, winners] += 1
            counts.pair_outcomes[sheet.setup_value(setup, seat), sheet.dealt[seat], winners] += 1
        if design.characters and design.has_rivals and winners:
            for other in range(sheet.players):
                counts.beats[sheet.dealt[seat], sheet.dealt[other]] += 1 - (sheet.winners >> other & 1)
    if design.ending.teams:
        _count_teams(design, sheet, counts)
    for tag in range(len(sheet.tags)):
        _count_tag(design, sheet, counts, _place_of_text(counts, counts.tags, sheet.tags[tag]), sheet.tagged[tag])
    if design.box.points:
        _count_gains(sheet, counts)
    if sheet.scored:
        _count_scores(design, sheet, counts)


def _count_measure(sums: Wholes, place: int, total: float) -> None:
    steps, low = round(total * STEPS), (1 << _HALF) - 1
    sums[place, 0] += steps
    sums[place, 1] += steps * steps >> _HALF
    sums[place, 2] += steps * steps & low
    if total * STEPS != steps:
        rest = round((total * STEPS - steps) * FINER_STEPS)
        sums[place, 3] += rest
        sums[place, 4] += rest * rest >> _HALF
        sums[place, 5] += rest * rest & low
        sums[place, 6] += rest * steps >> _HALF
        sums[place, 7] += rest * steps & low


def _count_teams(design: Design, sheet: Scoresheet, counts: Counts) -> None:
    teams, characters = len(design.ending.teams), max(1, len(design.characters))
    winner, present, sizes = sheet.result - TOGETHER, 0, zeros(teams)
    for own in sheet.teams:
        sizes[own] += 1
        present |= 1 << own
    counts.team_wins[present, winner] += 1
    for setup in range(len(design.box.setups)):
        counts.setup_team_wins[sheet.setup_value(setup, 0), present, winner] += 1
    for seat in range(sheet.players):
        own, character = sheet.teams[seat], sheet.dealt[seat]
        counts.team_outcomes[seat * characters + character, own, winner] += 1
        for team in range(teams):
            counts.team_sizes[winner, own, team] += sizes[team]
            counts.team_company[seat * teams + own, winner, team] += sizes[team]
            if design.characters:
                counts.team_company[(sheet.players + character) * teams + own, winner, team] += sizes[team]
        for setup in range(len(design.box.setups)):
            value = sheet.setup_value(setup, seat)
            counts.setup_team_outcomes[value * sheet.players + seat, own, winner] += 1
            for team in range(teams):
                counts.team_company[_row_of_value(design, sheet, value) * teams + own, winner, team] += sizes[team]


def _row_of_value(design: Design, sheet: Scoresheet, value: int) -> int:
    return sheet.players + len(design.characters) + value


def _place_of_text(counts: Counts, met: Wholes, key: int) -> int:
    for place in range(len(met)):
        if met[place, 0] == 0:
            met[place, 0], met[place, 1] = key, counts.status[GAME_IN_HAND]
        if met[place, 0] == key:
            return place
    raise BalanceError("there are too many tags or sources of points")  # A game that is told names the last.


def _count_tag(design: Design, sheet: Scoresheet, counts: Counts, tag: int, tagged: int) -> None:
    won = seats = 0
    for seat in range(sheet.players):
        has_it = tagged >> seat & 1
        won += has_it & sheet.winners >> seat
        seats += has_it
        if design.ending.teams:
            counts.tag_teams[tag, sheet.teams[seat]] += has_it
    x, y = won * SHARE_STEPS // sheet.sharing, seats * SHARE_STEPS
    for place, term in enumerate((1, x, y, x * x, x * y, y * y)):
        counts.tag_sums[tag, place] += term


def _count_gains(sheet: Scoresheet, counts: Counts) -> None:
    for source in range(len(sheet.sources)):
        sums = counts.gains[_place_of_text(counts, counts.sources, sheet.sources[source])]
        for seat in range(sheet.players):
            points = sheet.gained[source * sheet.players + seat]
            if points != 0:
                _add_score(sums, 1 - (sheet.winners >> seat & 1), round(points * STEPS))


def _count_scores(design: Design, sheet: Scoresheet, counts: Counts) -> None:
    kept = 0
    for seat in range(sheet.players):
        if sheet.scored >> seat & 1 and abs(sheet.scores[seat]) <= LARGEST_SCORE:
            kept += 1
            steps = round(sheet.scores[seat] * STEPS)
            place = _bin(counts, _SCORES, steps)
            counts.bins[_SCORES, seat, place] += 1
            _add_score(counts.score_sums, seat, steps)
            if design.characters:
                counts.bins[_SCORES, sheet.players + sheet.dealt[seat], place] += 1
                _add_score(counts.score_sums, sheet.players + sheet.dealt[seat], steps)
            for setup in range(len(design.box.setups)):
                value = sheet.setup_value(setup, seat)
                counts.bins[_SCORES, _row_of_value(design, sheet, value), place] += 1
                _add_score(counts.score_sums, _row_of_value(design, sheet, value), steps)
                _add_score(counts.pair_scores, value * max(1, len(design.characters)) + sheet.dealt[seat], steps)
    if design.has_rivals and kept == sheet.players > 1:
        counts.bins[_MARGINS, 0, _bin(counts, _MARGINS, _margin(sheet))] += 1


def _add_score(sums: Wholes, row: int, steps: int) -> None:
    high, low = steps >> _SCORE_HALF, steps & (1 << _SCORE_HALF) - 1
    sums[row, 0] += 1
    sums[row, 1] += steps
    sums[row, 2] += high * high
    sums[row, 3] += high * low
    sums[row, 4] += low * low


def _margin(sheet: Scoresheet) -> int:
    """From the winner's score to the nearest other, so that it serves where the lowest score wins too."""
    if sheet.sharing > 1:
        return 0
    winning, gap = 0.0, 2.0 * LARGEST_SCORE
    for seat in range(sheet.players):
        winning += sheet.scores[seat] * (sheet.winners >> seat & 1)
    for seat in range(sheet.players):
        gap = gap if sheet.winners >> seat & 1 else min(gap, abs(sheet.scores[seat] - winning))
    return round(gap * STEPS)


def _bin(counts: Counts, histogram: int, steps: int) -> int:
    """The place of a value's bin, which is opened if it is new."""
    width = int(counts.bin_widths[histogram])
    key = 2 * (steps if width == 1 else steps // width) + 1
    place: int = key * _SCATTER >> 64 - _BIN_BITS & _BINS - 1  # The same bits, whether or not the product wraps round.
    while counts.bin_keys[histogram, place] != key:
        if counts.bin_keys[histogram, place]:
            place = place + 1 & _BINS - 1
        else:
            counts.bin_keys[histogram, place] = key
            counts.bins_used[histogram] += 1
            if counts.bins_used[histogram] >= _NEARLY_FULL:
                counts.status[IS_FULL] = 1
    return place


def texts_met(counts: Counts) -> dict[int, int]:
    """By the key of each tag and source of points, a game that has it."""
    return {key: game for key, game in (*counts.tags.tolist(), *counts.sources.tolist()) if key}


def read_tallies(policies: Policies, setting: Setting, counts: Counts, texts: Mapping[int, str]) -> Tallies:
    """`texts` are the names of tags and sources, by key."""
    design = policies.design
    games, finished, shared = counts.status[[GAMES, FINISHED, SHARED]].tolist()
    kind, stopped = design.ending.kind(setting.players), games - finished
    tallies: Tallies = {names.OUTCOMES: counts.outcomes, names.ALL_ZERO: counts.status[[ALL_ZERO]]}
    if kind == RIVALS:
        tallies[MEASURE + SHARED_WIN.name] = measure_tally(games, (shared, finished, shared, shared, finished))
        tallies |= {names.BEATS: counts.beats} if design.characters else {}
        tallies |= standings.read_standings(design.measures, games, counts.standings) if design.keeps_standings else {}
    tallies |= {names.FORCED: counts.forced} if design.decisions else {}
    tallies[MEASURE + "unfinished"] = measure_tally(games, (stopped, games, stopped, stopped, games))
    for name, place, counted in _measured(design, setting, counts):
        tallies |= _measure(name, counts.sums[place].tolist(), counted)
    scores = {names.SCORE_SUMS: _score_sums(counts.score_sums)}
    if kind == SCORE and SOLO_SCORE not in design.measures:
        scored, *sums = names.score_sums(scores, 0)
        tallies[MEASURE + SOLO_SCORE] = measure_tally(scored, sums)
    tallies |= (scores if counts.score_sums.any() else {}) | _histograms(counts)
    if teams := len(design.ending.teams):
        tallies[names.TEAM_WINS] = counts.team_wins
        tallies[names.TEAM_OUTCOMES] = counts.team_outcomes.reshape(setting.players, -1, teams, teams)
        tallies[names.TEAM_SIZES] = counts.team_sizes
        tallies[names.TEAM_COMPANY] = counts.team_company.reshape(-1, teams, teams, teams)
    for dealt in design.box.setups:
        tallies |= _of_setup(design, setting.players, dealt, counts)
    for place, key in enumerate(filter(None, counts.tags[:, 0].tolist())):
        tallies[names.TAG + texts[key]] = counts.tag_sums[place]
        tallies |= {names.TAG_TEAMS + texts[key]: counts.tag_teams[place]} if teams else {}
    for place, key in enumerate(filter(None, counts.sources[:, 0].tolist())):
        tallies[names.GAIN + texts[key]] = _score_sums(counts.gains[place])
    return tallies | (_choices(design, setting, counts) if policies.counts_choices else {})


def _of_setup(design: Design, players: int, dealt: Dealt, counts: Counts) -> Tallies:
    values, teams = design.box.setup_values, len(design.ending.teams)
    by_value: Tallies = {names.SETUP_OUTCOMES: counts.setup_outcomes}
    if teams:
        by_value[names.SETUP_TEAM_OUTCOMES] = counts.setup_team_outcomes.reshape(values, players, teams, teams)
    if design.characters:
        by_value[names.PAIR_OUTCOMES] = counts.pair_outcomes
    if design.characters and design.ending.kind(players) == SCORE:
        by_value[names.PAIR_SCORES] = _score_sums(counts.pair_scores).reshape(values, len(design.characters), -1)
    own = slice(dealt.first, dealt.first + len(dealt.values))
    tallies = {prefix: each[own].swapaxes(0, 1) for prefix, each in by_value.items()}
    if teams and not dealt.setup.per_seat:
        tallies[names.SETUP_TEAM_WINS] = counts.setup_team_wins[own]
    return {prefix + dealt.setup.name: each for prefix, each in tallies.items()}


def _choices(design: Design, setting: Setting, counts: Counts) -> Tallies:
    tallies = {names.CHOICES + part.name: counts.choices[part.number] for part in design.box.questions}
    for number, sheet in enumerate(design.box.sheets):
        width = len(card_names(setting.rules[sheet.name]["content"])) + 1
        tallies[names.DEALT + sheet.name] = counts.dealt[number, :, :width]
    return tallies


def _measured(design: Design, setting: Setting, counts: Counts) -> Iterator[tuple[str, int, int]]:
    """Each measure and part that this table can have: its name, its place, and the games that it is an average of."""
    games = int(counts.status[GAMES])
    for place, name in enumerate(design.measures):
        yield name, place, games
    for name, split in design.splits.items():
        for number, part in enumerate(split.names):
            place = len(design.measures) + split.first + number
            if split.by == BY_CHARACTER:
                if part in setting.cast:
                    yield f"{name}.{part}", place, int(counts.appearances[number])
            elif split.by != BY_SEAT or number < setting.players:
                yield f"{name}.{part}", place, games


def _measure(name: str, counted: Sequence[int], games: int) -> Tallies:
    total, high, low, rest, *halves = counted
    sums = (total, games * STEPS, (high << _HALF) + low, total * STEPS, games * STEPS**2)
    squares, products = ((high << _HALF) + low for high, low in (halves[:2], halves[2:]))
    finer = {FINER + name: np.array([rest, squares + 2 * FINER_STEPS * products], object)} if squares else {}
    return {MEASURE + name: measure_tally(games, sums), **finer}


def _score_sums(rows: Wholes) -> NDArray[np.object_]:
    sums = [
        [games, total, (highs << 2 * _SCORE_HALF) + (mixed << _SCORE_HALF + 1) + lows]
        for games, total, highs, mixed, lows in rows.tolist()
    ]
    return np.array(sums, object)


def _histograms(counts: Counts) -> Tallies:
    tallies = {}
    for number, name in enumerate(HISTOGRAMS):
        keys, width = counts.bin_keys[number], int(counts.bin_widths[number])
        if len(places := np.flatnonzero(keys)):
            columns = counts.bins[number, : None if name == names.SCORES else 1][:, places]
            tallies[name] = binned(np.vstack([(keys[places] >> 1) * width, columns]).T, width)
    return tallies
