"""Turns what the kernel counted into tallies."""

from collections.abc import Iterator, Sequence

import numpy as np

from tabletop_balance.simulate import tallies as names
from tabletop_balance.simulate.ending import RIVALS, SCORE
from tabletop_balance.simulate.game.design import BY_CHARACTER, BY_SEAT, SOLO_SCORE, Design
from tabletop_balance.simulate.game.limits import MOST_MEASURES
from tabletop_balance.simulate.game.state import HALF, SCORE_HALF
from tabletop_balance.simulate.games.common import SHARED_WIN, Record, outcome_tallies
from tabletop_balance.simulate.histogram import STEPS, binned
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import FINER, FINER_STEPS, MEASURE, Tallies, measure_tally

HISTOGRAMS = (names.SCORES, names.MARGINS, names.LENGTHS)  # As the kernel numbers them.


def read_tallies(design: Design, setting: Setting, state: Record, counts: Record, tags: Sequence[str]) -> Tallies:
    """`tags` are the names of the kernel's tags, in its order."""
    games, finished, shared = (int(counts[name]) for name in ("games", "finished", "shared"))
    kind, stopped = design.ending.kind(setting.players), games - finished
    tallies = outcome_tallies(state, counts["outcomes"], setting)
    if kind == RIVALS:
        tallies[MEASURE + SHARED_WIN.name] = measure_tally(games, (shared, finished, shared, shared, finished))
    tallies[MEASURE + "unfinished"] = measure_tally(games, (stopped, games, stopped, stopped, games))
    for name, place, counted in _measured(design, setting, counts):
        tallies |= _measure(name, counts, place, counted)
    rows, teams = setting.players + len(design.characters), len(design.ending.teams)
    scores = _score_sums(counts, rows)
    if kind == SCORE and SOLO_SCORE not in design.measures:
        scored, *sums = names.score_sums(scores, 0)
        tallies[MEASURE + SOLO_SCORE] = measure_tally(scored, sums)
    tallies |= (scores if scores[names.SCORE_SUMS].any() else {}) | _histograms(counts, rows)
    if teams:
        characters = max(1, len(design.characters))
        tallies[names.TEAM_WINS] = counts["team_wins"][: 2**teams, :teams]
        tallies[names.TEAM_OUTCOMES] = counts["team_outcomes"][: setting.players, :characters, :teams, :teams]
        tallies[names.TEAM_SIZES] = counts["team_sizes"][:teams, :teams, :teams]
        tallies[names.TEAM_COMPANY] = counts["team_company"][:rows, :teams, :teams, :teams]
    for place, tag in enumerate(tags):
        if counts["tag_sums"][place, 0]:
            tallies[names.TAG + tag] = counts["tag_sums"][place]
            tallies |= {names.TAG_TEAMS + tag: counts["tag_teams"][place, :teams]} if teams else {}
    return tallies


def _measured(design: Design, setting: Setting, counts: Record) -> Iterator[tuple[str, int, int]]:
    """Each measure and part that this table can have: its name, its place, and the games that it is an average of."""
    games = int(counts["games"])
    for place, name in enumerate(design.measures):
        yield name, place, games
    for name, split in design.splits.items():
        for number, part in enumerate(split.names):
            place = MOST_MEASURES + split.first + number
            if split.by == BY_CHARACTER:
                if part in setting.cast:
                    yield f"{name}.{part}", place, int(counts["appearances"][number])
            elif split.by != BY_SEAT or number < setting.players:
                yield f"{name}.{part}", place, games


def _measure(name: str, counts: Record, place: int, games: int) -> Tallies:
    (total, high, low), (rest, *halves) = counts["sums"][place].tolist(), counts["finer"][place].tolist()
    sums = (total, games * STEPS, (high << HALF) + low, total * STEPS, games * STEPS**2)
    squares, products = ((high << HALF) + low for high, low in (halves[:2], halves[2:]))
    finer = {FINER + name: np.array([rest, squares + 2 * FINER_STEPS * products], object)} if squares else {}
    return {MEASURE + name: measure_tally(games, sums), **finer}


def _score_sums(counts: Record, rows: int) -> Tallies:
    sums = [
        [games, total, (highs << 2 * SCORE_HALF) + (mixed << SCORE_HALF + 1) + lows]
        for games, total, highs, mixed, lows in counts["score_sums"][:rows].tolist()
    ]
    return {names.SCORE_SUMS: np.array(sums, object)}


def _histograms(counts: Record, rows: int) -> Tallies:
    tallies = {}
    for number, name in enumerate(HISTOGRAMS):
        keys, width = counts["bin_keys"][number], int(counts["widths"][number])
        if len(places := np.flatnonzero(keys)):
            columns = counts["bins"][number, : rows if name == names.SCORES else 1][:, places]
            tallies[name] = binned(np.vstack([(keys[places] >> 1) * width, columns]).T, width)
    return tallies
