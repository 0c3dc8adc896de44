"""Which win rates each ending has, and what each is judged against. docs/statistics.md derives the intervals."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.results import statistics
from tabletop_balance.analysis.results.manifest import GameRecord, SettingRecord
from tabletop_balance.analysis.results.statistics import Estimate
from tabletop_balance.analysis.results.trainings import Peers, Spread
from tabletop_balance.simulate.characters import Setup, plan_deal
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.tallies import (
    OUTCOMES,
    SETUP_OUTCOMES,
    SETUP_TEAM_OUTCOMES,
    SETUP_TEAM_WINS,
    TEAM_COMPANY,
    TEAM_OUTCOMES,
    TEAM_SIZES,
    TEAM_WINS,
    Tallies,
)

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
    # For a setup of the whole table: its value, and the `by` and the name of the seat, team or table in those games.
    within: tuple[str, str, str] | None = None

    @property
    def is_of_table(self) -> bool:
        return (self.within[1] if self.within else self.by) == TABLE


def _box(game: GameRecord | GameSpec, setting: SettingRecord | Setting) -> Sequence[str]:
    return setting.characters or game.characters


def _judged_as_characters(game: GameRecord | GameSpec, setting: SettingRecord | Setting) -> list[Setup]:
    """In a game played for a score, the table's setup is the lone player's."""
    return [each for each in game.setups if each.per_seat or game.ending.kind(setting.players) == SCORE]


def _shared(game: GameRecord | GameSpec, setting: SettingRecord | Setting) -> list[Setup]:
    """The setups of the whole table that differ from game to game."""
    others = (each for each in game.setups if each not in _judged_as_characters(game, setting))
    return [each for each in others if len(each.possible(setting.players, setting.rules)) > 1]


def swappable(game: GameRecord | GameSpec, setting: SettingRecord | Setting, by: str = CHARACTER) -> list[str]:
    """The characters, or a setup's values, that play in some games and not in others."""
    players, box = setting.players, _box(game, setting)
    if by == CHARACTER and setting.cast:
        return [box[each] for each in plan_deal(box, players, setting.rules).swappable(players)]
    setups = (each for each in _judged_as_characters(game, setting) if each.name == by)
    return [
        each.values[n] for each in setups for n in each.deal(players, setting.rules).swappable(each.places(players))
    ]


def judged_setups(game: GameRecord | GameSpec, setting: SettingRecord | Setting) -> list[str]:
    """Those that get verdicts at this table."""
    is_opposed, shared = game.ending.kind(setting.players) in (RIVALS, TEAMS), _shared(game, setting)
    return [
        each.name
        for each in game.setups
        if each in shared or (is_opposed and each.per_seat) or swappable(game, setting, each.name)
    ]


def row_count(game: GameRecord, setting: SettingRecord) -> int:
    """How many intervals a setting adds to its family."""
    kind, teams = game.ending.kind(setting.players), len(game.ending.teams)
    values = sum(len(each.possible(setting.players, setting.rules)) for each in _shared(game, setting))
    if kind in (COOPERATIVE, SCORE):
        return 1 + len(swappable_places(game, setting)) + values
    return teams + len(places(game, setting)) + values * (teams or setting.players)


def rows_of(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> list[Row]:
    """Their intervals hold together with those of `family` rows in all."""
    kind = game.ending.kind(setting.players)
    if kind == SCORE:
        return []
    build = {RIVALS: _among_rivals, COOPERATIVE: _together, TEAMS: _in_teams}[kind]
    shared = (row for setup in _shared(game, setting) for row in _within(game, setting, setup, tallies, family))
    return [*build(game, setting, tallies, family), *shared]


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
    low = own.low if row.is_of_table else max(own.low - slack, least)
    return replace(row, estimate=replace(own, low=low, high=min(own.high + slack, most)))


def _row(by: str, name: str, counts: Iterable[int], fair: float, family: int) -> Row:
    outcomes = [int(count) for count in counts]
    return Row(by, name, outcomes, statistics.win_rate(outcomes, family), fair)


def places(game: GameRecord, setting: SettingRecord) -> list[tuple[str, str, int]]:
    """Each character, setup's value and seat, with its index in the tallies that have a row for each."""
    players, box = setting.players, _box(game, setting)
    found, first = [(CHARACTER, name, players + box.index(name)) for name in setting.cast], players + len(box)
    for setup in game.setups:
        names = setup.possible(players, setting.rules) if setup in _judged_as_characters(game, setting) else []
        found += [(setup.name, name, first + setup.values.index(name)) for name in names]
        first += len(setup.values)
    return found + [(SEAT, str(seat + 1), seat) for seat in range(players)]


def swappable_places(game: GameRecord, setting: SettingRecord) -> list[tuple[str, str, int]]:
    every = places(game, setting)
    names = {by: swappable(game, setting, by) for by in {by for by, _, _ in every}}
    return [(by, name, index) for by, name, index in every if name in names[by]]


def _by_place(game: GameRecord, setting: SettingRecord, tallies: Tallies, key: str, prefix: str) -> list[NDArray[Any]]:
    """By the indices of `places`, from the tally by seat and character, and those by seat and each setup's value."""
    values = (each for setup in game.setups for each in tallies[prefix + setup.name].sum(axis=0))
    return [*tallies[key].sum(axis=1), *tallies[key].sum(axis=0)[: len(_box(game, setting))], *values]


def _among_rivals(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> Iterator[Row]:
    counts = _by_place(game, setting, tallies, OUTCOMES, SETUP_OUTCOMES)
    return (_row(by, name, counts[index], 1 / setting.players, family) for by, name, index in places(game, setting))


def _within(game: GameRecord, setting: SettingRecord, setup: Setup, tallies: Tallies, family: int) -> Iterator[Row]:
    """The seats, the teams or the table, in the games of each value of a setup that all share."""
    for value in setup.possible(setting.players, setting.rules):
        number, band = setup.values.index(value), game.ending.band
        seats = tallies[SETUP_OUTCOMES + setup.name][:, number]
        if band:
            rows = [_row(TABLE, TABLE, seats[0, :2], sum(band) / 2, family)]
        elif game.ending.teams:
            rows = list(_teams(game, tallies[SETUP_TEAM_WINS + setup.name][number], family))
        else:
            rows = [_row(SEAT, str(seat), each, 1 / setting.players, family) for seat, each in enumerate(seats, 1)]
        for row in rows:
            name = value if band else f"{value}: {row.by} {row.name}"
            yield replace(row, by=setup.name, name=name, within=(value, row.by, row.name))


def _together(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> Iterator[Row]:
    """A character's games are set against those without it, which are other games and so independent."""
    assert game.ending.band
    by_place = _by_place(game, setting, tallies, OUTCOMES, SETUP_OUTCOMES)
    every = by_place[0][:2]
    table = _row(TABLE, TABLE, every, sum(game.ending.band) / 2, family)
    yield table
    for by, name, index in swappable_places(game, setting):
        counts = by_place[index][:2]
        own, rest = (_row(by, name, each, table.fair, family) for each in (counts, every - counts))
        value, fair = own.estimate.value, rest.estimate.value
        if math.isnan(value + fair):
            fair = next(each for each in (fair, value, table.fair) if not math.isnan(each))
            estimate = Estimate(value, math.nan, fair - 1, fair + 1)
        else:
            gap = statistics.difference(own.estimate, rest.estimate)
            estimate = Estimate(value, gap.std_error, fair + gap.low, fair + gap.high)
        yield Row(by, name, own.outcomes, estimate, fair, sum(rest.outcomes))


def _in_teams(game: GameRecord, setting: SettingRecord, tallies: Tallies, family: int) -> Iterator[Row]:
    yield from _teams(game, tallies[TEAM_WINS], family)
    outcomes, rates = tallies[TEAM_OUTCOMES], members_win_rates(tallies)
    members, sizes = outcomes.sum(axis=(0, 1, 3)).astype(float), tallies[TEAM_SIZES].astype(float)
    surprise = np.eye(len(rates)) - rates[:, None]  # By own team and winning team: a win or loss, less the team's rate.
    counts = _by_place(game, setting, tallies, TEAM_OUTCOMES, SETUP_TEAM_OUTCOMES)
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
