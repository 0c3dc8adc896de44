"""What playing games leaves behind: whole-number sums and histograms, which add up the same in any order."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.histogram import STEPS, merged

Tallies = dict[str, NDArray[Any]]

# Finished games by [seat, character, number of winners]. A loss has 0 winners; a game without characters has one.
# Players who win together, as a table or a team, each count as a sole winner.
OUTCOMES = "outcomes"
# Games by [a bit for each team that has a member, winning team], and by [seat, character, own team, winning team].
TEAM_WINS, TEAM_OUTCOMES = "team_wins", "team_outcomes"
# Teammates win together, so intervals need the teams' sizes. By [winning team, t, u], the sum of t's size times u's;
# and by [seat or character, own team, winning team, u], the sum of u's size. Seats come before characters.
TEAM_SIZES, TEAM_COMPANY = "team_sizes", "team_company"
# Each is followed by a setup's name. The first two are OUTCOMES and TEAM_OUTCOMES with its values for characters, and
# the third is TEAM_WINS by value, for a setup of the whole table. Wherever a tally has a row for each seat and then
# each character, every setup's values follow those.
SETUP_OUTCOMES, SETUP_TEAM_OUTCOMES, SETUP_TEAM_WINS = "setup:", "setup_team_outcomes:", "setup_team_wins:"
# By [character, value]: games by their number of winners, and as in SCORE_SUMS.
PAIR_OUTCOMES, PAIR_SCORES = "pairs:", "pair_scores:"
# A tag's win rate as a measure: the tagged seats' shares of the win over their number. And those seats by their team.
TAG, TAG_TEAMS = "tag:", "tag_teams:"
SHARE_STEPS = 27_720  # Any number of winners up to 12 divides it.
# As in histogram.py. Scores have a column for each seat and then each character.
HISTOGRAM = "histogram:"
SCORES, MARGINS, LENGTHS = HISTOGRAM + "score", HISTOGRAM + "margin", HISTOGRAM + "length"
# For each seat and then each character: how many scores, their sum and the sum of their squares, in thousandths.
SCORE_SUMS = "score_sums"
# `gain:WHY` holds the same for the points that a seat gained for this reason in a finished game, among the seats that
# gained any. It has a row for winners and one for the others.
GAIN = "gain:"
# Of the games with a running score, those won by its leader, and all of them. Of the decisions, those with one option,
# and all of them. And by [character, other character], the games that the first won and the second did not.
STANDINGS, FORCED, BEATS = "story:standings", "story:forced", "story:beats"
# By how far a seat trails the leader at halfway: such seats' shares of the win, and their number, both in SHARE_STEPS.
# Each row takes the deficits up to its edge, and one more takes the rest.
DEFICITS = "story:deficits"
DEFICIT_EDGES = (0, 1, *(each << doublings for doublings in range(13) for each in (2, 3)))
# A measure is a ratio of sums over games, Σx / Σy, tallied as [games, Σx, Σy, Σxx, Σxy, Σyy].
MEASURE = "measure:"
SUMS = 5
# A designer's measure is tallied in thousandths. If that rounds anything off, this holds what Σx and Σxx then lack, in
# steps that are FINER_STEPS times smaller.
FINER, FINER_STEPS = "finer:", 10**6
# `column:TABLE:NAME` adds a measured column to one of a game's tables: a numerator and a denominator for each row.
COLUMN = "column:"
# `choices:DECISION` by [seat, option, offered or taken], and `dealt:SHEET` by [seat, card], in a game with cards.
CHOICES, DEALT = "choices:", "dealt:"
# Above 0 if some strategy gave every option the weight 0, so that one was picked at random. It is not stored.
ALL_ZERO = "all_zero"
# Where a learned player plays, `training:2:NAME` holds the part of a tally from one training, and `training:2:games`
# their number. Histograms are only kept whole.
TRAINING = "training:"
_OCCASIONAL = (TRAINING, FINER, TAG, TAG_TEAMS, HISTOGRAM, SCORE_SUMS, GAIN)


def add(total: Tallies, more: Tallies) -> Tallies:
    """The sum, in Python's own integers, which cannot overflow."""

    def plus(name: str, counts: NDArray[Any]) -> NDArray[Any]:
        if name.startswith(HISTOGRAM) and name in total:
            return merged(total[name], counts).astype(object)
        return np.asarray(counts.astype(object) + total.get(name, 0))

    summed = {name: plus(name, counts) for name, counts in more.items()}
    # Some tallies are in only some chunks, and the order of names must not depend on which came first.
    occasional = {name: counts for name, counts in sorted((total | summed).items()) if name.startswith(_OCCASIONAL)}
    return {name: counts for name, counts in summed.items() if name not in occasional} | occasional


def of_training(number: int, games: int, tallies: Tallies) -> Tallies:
    """One training's tallies, both as a part of the whole and under its own names."""
    own = {name: counts for name, counts in tallies.items() if not name.startswith((HISTOGRAM, ALL_ZERO))}
    return tallies | {f"{TRAINING}{number}:{name}": each for name, each in {**own, "games": np.array([games])}.items()}


def by_training(tallies: Tallies) -> list[tuple[int, Tallies]]:
    """The games and tallies of each training that has played. There are none without a learned player."""
    parts: dict[int, Tallies] = {}
    for key in (key for key in tallies if key.startswith(TRAINING)):
        _, number, name = key.split(":", 2)
        parts.setdefault(int(number), {})[name] = tallies[key]
    return [(int(part.pop("games")[0]), part) for _, part in sorted(parts.items())]


def measure_tally(games: int, sums: Any) -> NDArray[Any]:
    return np.array([games, *map(int, sums)], object)


def measure_sums(tallies: Tallies, name: str) -> list[int]:
    """[games, Σx, Σy, Σxx, Σxy, Σyy], as finely as they were kept."""
    games, x, y, xx, xy, yy = map(int, tallies[MEASURE + name])
    if FINER + name not in tallies:
        return [games, x, y, xx, xy, yy]
    more_x, more_xx = map(int, tallies[FINER + name])
    x, y = x * FINER_STEPS + more_x, y * FINER_STEPS
    return [games, x, y, xx * FINER_STEPS**2 + more_xx, x * y // games, yy * FINER_STEPS**2]


def score_sums(tallies: Tallies, row: int) -> list[int]:
    """The same for the average score of a seat or character."""
    games, x, xx = map(int, tallies[SCORE_SUMS][row])
    return [games, x, games * STEPS, xx, x * STEPS, games * STEPS**2]


def to_json(tallies: Tallies) -> dict[str, Any]:
    return {name: counts.tolist() for name, counts in tallies.items()}


def from_json(stored: dict[str, Any]) -> Tallies:
    return {name: np.array(counts, object) for name, counts in stored.items()}


@dataclass(frozen=True)
class Progress:
    """The first `played` games of a setting, on the way to `target`."""

    target: int
    played: int = 0
    tallies: Tallies = field(default_factory=dict)
    had_no_weight: bool = False  # As `ALL_ZERO` says.
