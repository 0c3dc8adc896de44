"""Co-operative, team and solo games that NumPy plays, and tallies as a kernel would. Nothing is compiled."""

import dataclasses

import numpy as np

import tabletop_balance as tb
from tabletop_balance._api.results import Results
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.simulate import tallies as names
from tabletop_balance.simulate.histogram import STEPS, binned
from tests import made_up

CAST = ["Ada", "Bo", "Cy", "Di", "Ed"]


def _game(name, more=(), **ending):
    game = tb.Game(name, characters=CAST, settings={"goal": 10, "catch_up": False, **dict(more)}, **ending)
    move = game.decision("move", made_up.View, options=2)

    @move
    def bold(view, option):
        return option

    @move
    def shy(view, option):
        return 1 - option

    @game.rules
    def play(table, rules):
        return table.unfinished()

    return game


TOGETHER = _game("Together", players=range(1, 6), cooperative=(0.4, 0.6))
SIZED = _game("Sized", {"walls": tb.Ranged({1: 5, 2: 5}, 1, 9)}, players=[1, 2], cooperative=(0.4, 0.6))
SIDES = _game("Sides", players=[4, 5], teams=["Crew", "Spy"])
THREE_SIDES = _game("Three sides", players=5, teams={"Crew": 0.5, "Spy": 0.3, "Fool": 0.2})
ALONE = _game("Alone", players=1)


def deal(setting, games, random):
    """The character in each seat of each game."""
    cast = np.array([CAST.index(name) for name in setting.cast])
    return cast[random.random((games, len(cast))).argsort(axis=1)[:, : setting.players]]


def counts(shape, *indices, weights=1):
    *indices, weights = (each.ravel() for each in np.broadcast_arrays(*indices, weights))
    found = np.bincount(np.ravel_multi_index(indices, shape), weights, minlength=np.prod(shape))
    return found.astype(np.int64).reshape(shape).astype(object)


def outcomes(dealt, won):
    players = dealt.shape[1]
    return {names.OUTCOMES: counts((players, len(CAST), players + 1), np.arange(players), dealt, won.astype(int))}


def tagged(name, has, won):
    x, y = ((each.sum(axis=1) * names.SHARE_STEPS).astype(object) for each in (has & won, has))
    sums = [int(has.any(axis=1).sum()), x.sum(), y.sum(), x @ x, x @ y, y @ y]
    return {names.TAG + name: np.array(sums, object)} if has.any() else {}


def together(setting, games, random, chance, helps=(0,) * 5):
    """The table wins with `chance`, plus what each of its characters `helps`."""
    dealt = deal(setting, games, random)
    won = (random.random(games) < chance + np.array(helps)[dealt].sum(axis=1))[:, None]
    return outcomes(dealt, won) | tagged("lucky", random.random(dealt.shape) < 0.2 + 0.2 * won, won)


def in_teams(dealt, team, winner, teams):
    """`team` is by game and seat, and `winner` by game."""
    players, each = dealt.shape[1], np.arange(teams)
    sizes, wins = (team[:, :, None] == each).sum(axis=1), winner[:, None]
    rows = np.concatenate([np.broadcast_to(np.arange(players), dealt.shape), players + dealt], axis=1)
    company = rows[..., None], np.tile(team, 2)[..., None], wins[..., None], each
    return outcomes(dealt, team == wins) | {
        names.TEAM_WINS: counts((2**teams, teams), (sizes > 0) @ (1 << each), winner),
        names.TEAM_OUTCOMES: counts((players, len(CAST), teams, teams), np.arange(players), dealt, team, wins),
        names.TEAM_SIZES: counts(
            (teams,) * 3, wins[..., None], each[:, None], each, weights=sizes[:, :, None] * sizes[:, None]
        ),
        names.TEAM_COMPANY: counts((players + len(CAST), *(teams,) * 3), *company, weights=sizes[:, None]),
    }


def one_spy(setting, games, random, chance, seats=None, helps=(0,) * 5):
    """The spy sits by the odds in `seats`, and wins with `chance` plus what their character `helps`."""
    dealt, spy = deal(setting, games, random), random.choice(setting.players, games, p=seats)
    team = (np.arange(setting.players) == spy[:, None]).astype(int)
    winner = random.random(games) < chance + np.array(helps)[dealt[np.arange(games), spy]]
    return in_teams(dealt, team, winner.astype(int), 2)


def alone(setting, games, random, average, helps=(0,) * 5):
    """The score is `average` and what the character `helps`, give or take a die's roll."""
    dealt = deal(setting, games, random)
    scores = np.round(STEPS * (average + np.array(helps)[dealt[:, 0]] + random.integers(-3, 4, games))).astype(int)
    columns = np.column_stack([np.ones(games, int), dealt == np.arange(len(CAST))])
    sums = np.column_stack([scores**power @ columns for power in range(3)]).astype(object)
    found = {names.SCORES: binned(np.column_stack([scores, columns]), 1).astype(object), names.SCORE_SUMS: sums}
    return outcomes(dealt, np.ones_like(dealt)) | (found if games else {})


def results(manifest, play, games, *, seed=0, times=1, unfinished=lambda: 0):
    """`play(setting, games, random)` gives tallies. Each game counts `times` over, for a long run at no cost."""
    random, made = np.random.default_rng(seed), []
    for setting in manifest.settings:
        tallies = play(setting, games - round(games * unfinished()), random)
        for name, tally in tallies.items():
            tally[(slice(1, None),) * 2 if name == names.SCORES else ...] *= times
        made.append(tallies)
    return Results(Run(manifest, [games * times] * len(made), made))


def any_results(manifest, seed):
    """A mixture of balanced games, some on a target's edge, large gaps, few games and unfinished ones."""
    pick, (game,) = np.random.default_rng(seed), manifest.games.values()
    chances = [(0.5,), (0.5, 0.6, 0.41), (0.2, 0.5, 0.8), (0.75,), (0, 1)][pick.integers(5)]
    sizes = [(0,), (0, 0.01, 0.1), (0.2,)][pick.integers(3)]
    stopping = [(0,), (0,), (0,), (0, 0.01, 0.3), (0, 1)][pick.integers(5)]

    def play(setting, games, random):
        helps = np.roll([pick.choice(sizes) * pick.choice([1, 1, -1]), 0, 0, 0, 0], pick.choice([0, 0, 2]))
        if game.ending.band or game.ending.teams:
            return (together if game.ending.band else one_spy)(
                setting, games, random, pick.choice(chances), helps=helps
            )
        return alone(setting, games, random, 40 * pick.choice(chances), 10 * helps)

    games, times = [(3, 1), (300, 1), (4000, 1), (4000, 1000)][pick.integers(4)]
    found = results(manifest, play, games, seed=seed, times=times, unfinished=lambda: pick.choice(stopping))
    return Results(Run(dataclasses.replace(manifest, margin=pick.choice([1, 6])), *_played(found._run)))


def _played(run):
    return [each.games for each in run.results], [each.tallies for each in run.results]
