"""What must hold for any game. A new way of ending adds a line to ENDINGS."""

import gc
import re
import weakref
from pathlib import Path

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.analysis.results.folder import Folder
from tabletop_balance.simulate import ending, tallies
from tabletop_balance.simulate.tallies import MEASURE, OUTCOMES, TEAM_OUTCOMES, TEAM_WINS
from tests import every
from tests.helpers import stored_bytes
from tests.settings import setting

SEED = 5


def studies(name):
    """Its usual setting, and for a small example also the smallest table, which may end in another way."""
    usual, game = every.study(name), every.entry(name).game
    has_two = game.code_hash and name not in every.OF_REAL_SIZE
    sizes = {usual["players"], min(game.table_sizes)} if has_two else {usual["players"]}
    return [usual | {"players": players} for players in sorted(sizes)]


@pytest.fixture(scope="module", params=every.cases(every.GAMES))
def name(request):
    return request.param


@pytest.fixture(scope="module")
def settings(name):
    return [setting(every.GAMES[name], **study) for study in studies(name)]


def finished(counts):
    return counts[OUTCOMES][0].sum()


class Rivals:
    def check(self, counts):
        by_winners = counts[OUTCOMES].sum(axis=(0, 1))[1:]
        games, left_over = np.divmod(by_winners.astype(int), np.arange(1, len(by_winners) + 1))
        assert (games.sum(), left_over.any()) == (finished(counts), False)
        _, shared, whole, *_ = tallies.measure_sums(counts, "shared_win")
        assert shared * finished(counts) == games[1:].sum() * whole

    def tells(self, last_line, one_game, table):
        sentence = next(each for each in last_line.split(". ") if " win" in each).partition(" with ")[0]
        seats, characters, _ = one_game[OUTCOMES][:, :, 1:].nonzero()
        if "Seat" in sentence:
            return set(re.findall(r"\d+", sentence)) == {str(seat + 1) for seat in seats}
        return {each for each in table.characters if each in sentence} == {table.characters[c] for c in characters}


class Cooperative:
    def check(self, counts):
        by_seat = counts[OUTCOMES].sum(axis=1)
        assert (by_seat == by_seat[0]).all()
        assert by_seat[0, :2].sum() == finished(counts)

    def tells(self, last_line, one_game, _table):
        return bool(re.search(r"\bwins?\b", last_line)) == one_game[OUTCOMES][:, :, 1].any()


class Teams:
    def check(self, counts):
        assert counts[TEAM_WINS].sum() == finished(counts)
        assert (counts[TEAM_OUTCOMES].sum(axis=(2, 3)) == counts[OUTCOMES].sum(axis=2)).all()
        assert (counts[TEAM_OUTCOMES].trace(axis1=2, axis2=3) == counts[OUTCOMES][:, :, 1]).all()

    def tells(self, last_line, one_game, table):
        return table.game.ending.teams[one_game[TEAM_WINS].sum(axis=0).argmax()] in last_line


class Score:
    def check(self, counts):
        assert counts[OUTCOMES][:, :, 1].sum() == finished(counts)

    def tells(self, last_line, one_game, _table):
        _, points, steps, *_ = tallies.measure_sums(one_game, "score")
        return f"{points / steps:g}" in last_line.replace(",", "")


ENDINGS = {ending.RIVALS: Rivals(), ending.COOPERATIVE: Cooperative(), ending.TEAMS: Teams(), ending.SCORE: Score()}


def ending_of(table):
    return ENDINGS[table.game.ending.kind(table.players)]


def test_the_games_are_found():
    assert {"escalpo", "voodoo", "pig.py", "duel.py", "game.py"} <= every.GAMES.keys()


def test_chunks_add_up_in_any_order(settings):
    for table in settings:
        match, total = table.prepare(SEED), {}
        for first, count in ((131, 869), (0, 1), (1, 130)):
            total = tallies.add(total, match.play(first, count))
        assert tallies.to_json(total) == tallies.to_json(match.play(0, 1000))


def test_a_seed_repeats_and_another_differs(settings):
    for table in settings:
        first, again, other = (tallies.to_json(table.prepare(seed).play(0, 300)) for seed in (SEED, SEED, SEED + 1))
        assert first == again != other


@pytest.mark.parametrize("games", [1, 1003])
def test_outcomes_are_consistent(settings, games):
    for table in settings:
        counts = table.prepare(SEED).play(0, games)
        outcomes, measures = counts[OUTCOMES], {MEASURE + each.name: each for each in table.game.measures}
        stopped = counts[MEASURE + "unfinished"][1] if MEASURE + "unfinished" in counts else 0
        assert outcomes.min() >= 0
        assert outcomes.sum(axis=(1, 2)).tolist() == [games - stopped] * table.players
        for character, seen in zip(table.characters, outcomes.sum(axis=(0, 2)), strict=False):
            assert seen <= (games - stopped if character in table.cast else 0)
        for key in (key for key in counts if key.startswith(MEASURE)):
            _, part, whole, *_ = counts[key]
            assert not measures[key].is_rate or 0 <= part <= whole, key
        ending_of(table).check(counts)


def test_the_game_told_is_the_game_tallied(name, settings):
    for table in settings:
        match = table.prepare(SEED)
        for number in (*range(2 if name in every.OF_REAL_SIZE else 30), 127, 128, 2**32 + 1):
            last_line, one_game = match.replay(number).told()[-1], match.play(number, 1)
            assert ("unfinished" in last_line) == (not finished(one_game))
            assert not finished(one_game) or ending_of(table).tells(last_line, one_game, table), (number, last_line)


def test_a_match_is_freed_without_the_collector(settings):
    """The command seldom collects, and a match may hold megabytes of weights."""
    for table in settings:
        table.prepare(SEED).replay(0)  # Compiling leaves cycles of its own.
        gc.collect()
        gc.disable()
        try:
            match = table.prepare(SEED)
            match.play(0, 1)
            match.replay(0)
            kept = weakref.ref(match)
            del match
            assert not kept()
        finally:
            gc.enable()


def test_a_stored_run_is_the_run_played_on_any_number_of_threads(name, settings):
    study, table = studies(name)[-1], settings[-1]
    games = max(3001, 5 * table.game.first_chunk + 1)
    for threads in (1, 7):
        fresh = tb.sweep(every.GAMES[name], **study, games=games, seed=SEED, threads=threads, experiments=False)
        fresh.save(str(threads))
    assert stored_bytes("1") == stored_bytes("7")

    match, loaded, (stored,) = table.prepare(SEED), tb.load("7"), Folder(Path("7")).load().results
    played = tallies.to_json(match.play(0, games))
    played.pop(tallies.ALL_ZERO)
    assert (stored.games, tallies.to_json(stored.tallies)) == (games, played)
    assert loaded.tables == fresh.tables
    assert all(loaded.table(each).equals(fresh.table(each)) for each in fresh.tables)
    assert str(loaded) == str(fresh)
    assert loaded.replay(games).endswith("\n".join(match.replay(games - 1).told()))
