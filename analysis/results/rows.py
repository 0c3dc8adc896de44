"""Which win rates each ending has, and what each is judged against. docs/statistics.md derives the intervals."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.manifest import GameRecord, SettingRecord
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.analysis.results.trainings import Peers, Spread
from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.tallies import OUTCOMES, TEAM_COMPANY, TEAM_OUTCOMES, TEAM_SIZES, TEAM_WINS, Tallies

CHARACTER, SEAT, TABLE, TEAM = "character", "seat", "table", "team"


@dataclass(frozen=True)
class Row:
    by: str
    name: str
    outcomes: Sequence[int]
    estimate: Estimate  # Where `fair` is measured too, the interval takes in its doubt, and may reach past 0 or 1.
    fair: float
    fair_games: int | None = None  # The games behind a `fair` that is measured.
    lasting: float = 0.0  # The reach that no number of games takes from its interval, as trainings differ.


def _box(game: GameRecord | GameSpec, setting: SettingRecord | Setting) -> Sequence[str]:
    return setting.characters or game.characters


def swappable(game: GameRecord | GameSpec, setting: SettingRecord | Setting) -> list[str]:
    """The characters that play in some games and not in others."""
    if not setting.cast:
        return []
    deal = plan_deal(_box(game, setting), setting.players, setting.rules)
    if all(place < setting.players for place in deal.open_places):
        return []
    drawn = {_box(game, setting)[deal.lineup[place]] for place in deal.open_places}
    return [name for name in setting.cast if name in drawn]


def row_count(game: GameRecord, setting: SettingRecord) -> int:
    """How many intervals a setting adds to its family."""
    kind = game.ending.kind(setting.players)
    if kind in (COOPERATIVE, SCORE):
        return 1 + len(swappable(game, setting))
    return len(game.ending.teams) + len(setting.cast) + setting.players


def rows_of(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> list[Row]:
    """Their intervals hold together with those of `family` rows in all."""
    kind = game.ending.kind(setting.players)
    if kind == SCORE:
        return []
    build = {RIVALS: _among_rivals, COOPERATIVE: _together, TEAMS: _in_teams}[kind]
    return list(build(game, setting, tallies, family))


def peers_of(rows: Sequence[Row], by_training: Sequence[Sequence[Row]], family: int) -> dict[str, Peers]:
    """The seats, the characters and so on, with each training's own gaps from the fair share."""
    gaps = [{(row.by, row.name): row.estimate.value - row.fair for row in each} for each in by_training]

    def of(alike: Sequence[Row]) -> Peers:
        values = [[each.get((row.by, row.name), math.nan) for row in alike] for each in gaps]
        return Peers([row.estimate for row in alike], values, family)

    return {by: of([row for row in rows if row.by == by]) for by in dict.fromkeys(row.by for row in rows)}


def with_trainings(rows: Sequence[Row], peers: Mapping[str, Peers], run: Spread) -> Iterator[Row]:
    """The same rows, whose intervals take in the trainings' spread."""
    widened = {by: iter(each.widened(run)) for by, each in peers.items()}
    for row in rows:
        wide, lasting = next(widened[row.by])
        least, most = (0.0, 1.0) if row.fair_games is None else (row.fair - 1, row.fair + 1)
        yield replace(row, estimate=replace(wide, low=max(wide.low, least), high=min(wide.high, most)), lasting=lasting)


def with_slack(row: Row, slack: float) -> Row:
    """Allows for players who are better by `slack`. Better partners can only raise a table's wins."""
    own = row.estimate
    least, most = (0.0, 1.0) if row.fair_games is None else (row.fair - 1, row.fair + 1)
    low = own.low if row.by == TABLE else max(own.low - slack, least)
    return replace(row, estimate=replace(own, low=low, high=min(own.high + slack, most)))


def _row(by: str, name: str, counts: Iterable[int], fair: float, family: int) -> Row:
    outcomes = [int(count) for count in counts]
    return Row(by, name, outcomes, statistics.win_rate(outcomes, family), fair)


def places(game: GameRecord, setting: SettingRecord) -> list[tuple[str, str, int]]:
    """Each character and seat, with its index in the tallies that list the seats and then the characters."""
    characters = [(CHARACTER, name, setting.players + _box(game, setting).index(name)) for name in setting.cast]
    return characters + [(SEAT, str(seat + 1), seat) for seat in range(setting.players)]


def _among_rivals(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> Iterator[Row]:
    counts = [*tallies[OUTCOMES].sum(axis=1), *tallies[OUTCOMES].sum(axis=0)]
    return (_row(by, name, counts[index], 1 / setting.players, family) for by, name, index in places(game, setting))


def _together(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> Iterator[Row]:
    """A character's games are set against those without it, which are other games and so independent."""
    assert game.ending.band
    every, by_character = tallies[OUTCOMES][0].sum(axis=0)[:2], tallies[OUTCOMES].sum(axis=0)[:, :2]
    table = _row(TABLE, TABLE, every, sum(game.ending.band) / 2, family)
    yield table
    for name in swappable(game, setting):
        counts = by_character[_box(game, setting).index(name)]
        own, rest = (_row(CHARACTER, name, each, table.fair, family) for each in (counts, every - counts))
        value, fair = own.estimate.value, rest.estimate.value
        if math.isnan(value + fair):
            fair = next(each for each in (fair, value, table.fair) if not math.isnan(each))
            estimate = Estimate(value, math.nan, fair - 1, fair + 1)
        else:
            gap = statistics.difference(own.estimate, rest.estimate)
            estimate = Estimate(value, gap.std_error, fair + gap.low, fair + gap.high)
        yield Row(CHARACTER, name, own.outcomes, estimate, fair, sum(rest.outcomes))


def _in_teams(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> Iterator[Row]:
    yield from _teams(game, tallies[TEAM_WINS], family)
    outcomes, rates = tallies[TEAM_OUTCOMES], members_win_rates(tallies)
    members, sizes = outcomes.sum(axis=(0, 1, 3)).astype(float), tallies[TEAM_SIZES].astype(float)
    surprise = np.eye(len(rates)) - rates[:, None]  # By own team and winning team: a win or loss, less the team's rate.
    counts = [*outcomes.sum(axis=1), *outcomes.sum(axis=0)]
    for by, name, index in places(game, setting):
        games, wins, own = int(counts[index].sum()), int(counts[index].trace()), counts[index].astype(float)
        if not games:
            yield _row(by, name, [0, 0], 1 / len(rates), family)
            continue
        fair = float(own.sum(axis=1) @ rates / games)
        # A game moves the row's gap by its own surprise, and back by what the game adds to its teams' rates.
        direct = surprise - (wins / games - fair)
        through_teams = (own.sum(axis=1) / np.maximum(members, 1))[:, None] * surprise
        squares = (
            (own * direct**2).sum()
            - 2 * np.einsum("twu,tw,uw->", tallies[TEAM_COMPANY][index].astype(float), direct, through_teams)
            + np.einsum("wtu,tw,uw->", sizes, through_teams, through_teams)
        )
        row = _row(by, name, [games - wins, wins], fair, family)
        yield _widened(row, math.sqrt(max(squares, 0)) / games, family, games)


def members_win_rates(tallies: Tallies) -> NDArray[np.float64]:
    """How often a member of each team wins."""
    by_team = tallies[TEAM_OUTCOMES].sum(axis=(0, 1)).astype(float)
    return np.asarray(by_team.diagonal() / np.maximum(by_team.sum(axis=1), 1))


def _teams(game: GameRecord, counts: NDArray[np.int64], family: int) -> Iterator[Row]:
    """A team is judged in the games that it could have won, and shares those with the teams that could too."""
    shares, wins = np.array(game.ending.shares), counts.astype(float)
    present = (np.arange(len(wins))[:, None] >> np.arange(len(shares)) & 1).astype(bool)
    running = present | (wins * ~present).any(axis=0)  # The board may win for a team that nobody is on.
    for team, name in enumerate(game.ending.teams):
        masks = running[:, team] & wins.any(axis=1)
        games, won = int(counts[masks].sum()), int(counts[masks, team].sum())
        if games:
            due = shares[team] / (running[masks] @ shares)
            played, taken = wins[masks].sum(axis=1), wins[masks, team]
            row = _row(TEAM, name, [games - won, won], float(played / games @ due), family)
            squares = taken @ (1 - due) ** 2 + (played - taken) @ due**2 - games * (won / games - row.fair) ** 2
            yield _widened(row, math.sqrt(max(squares, 0)) / games, family) if np.ptp(due) else row
        elif not wins.any():
            yield _row(TEAM, name, [0, 0], float(shares[team]), family)


def _widened(row: Row, error: float, family: int, fair_games: int | None = None) -> Row:
    """So that the interval holds both the rate, and its gap from `fair`, whose standard error is `error`."""
    own, reach = row.estimate, statistics.z_score(family) * error
    low, high = min(own.low, own.value - reach), max(own.high, own.value + reach)
    estimate = Estimate(own.value, max(own.std_error, error), low, high)
    return Row(row.by, row.name, row.outcomes, estimate, row.fair, fair_games)
