"""Runs that were planned like real ones, but whose tallies are invented. No game is played and nothing is compiled."""

import dataclasses
from typing import NamedTuple

import numpy as np

import tabletop_balance as tb
from tabletop_balance._api.results import Results
from tabletop_balance._runs import runner
from tabletop_balance._study import grid
from tabletop_balance._study.seatings import plan_tournament
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.simulate.tallies import COLUMN, MEASURE, OUTCOMES

GAME = tb.Game(
    "Made up",
    players=range(2, 5),
    characters=["Ada", "Bo", "Cy", "Di", "Ed"],
    settings={"goal": 10, "catch_up": False},
    measures={"jackpots": "Jackpots in a game."},
)


class View(NamedTuple):
    score: int


move = GAME.decision("move", View, options=2)


@move
def bold(view, option):
    return option


@move
def shy(view, option):
    return 1 - option


@GAME.rules
def play(table, rules):
    return table.choose(move, 0, View(0))


def plan(game=GAME, kind="sweep", compared=(), **given):
    """The manifest of a study, given as to `tb.sweep` or `tb.tournament`."""
    study = Study(game, learned=False).updated(**given)
    builders = grid.builders(study)
    settings = grid.plan(study, builders) if kind == "sweep" else plan_tournament(study, builders[0])
    manifest = runner.describe(study, settings, kind)
    return dataclasses.replace(manifest, study=manifest.study | {"compared": list(compared)}) if compared else manifest


def results(manifest, edges, *, games=1_200_000, unfinished=lambda setting: 0, measures=lambda setting: {}, seed=0):
    """`edges(setting)` gives the gaps from the fair share of any seats ("1") and characters; the others share the rest.

    `unfinished(setting)` is a share of the games, and `measures(setting)` has the true values of any measures.
    """
    random = np.random.default_rng(seed)
    made = [
        _tallies(manifest.games[each.game], each, games, edges(each), unfinished(each), measures(each), random)
        for each in manifest.settings
    ]
    return Results(Run(manifest, [games] * len(made), made))


def any_results(manifest, seed):
    """A mixture of fair tables, gaps on the margin's edge, large gaps either way, few games and unfinished ones."""
    random = np.random.default_rng(seed)
    sizes = [(0,), (0, 0, 0.01, 0.04), (0.04, 0.08), (0, 0.01, 0.02, 0.05, 0.1)][random.integers(4)]
    stopping = [(0,), (0,), (0,), (0, 0.0001, 0.01, 0.1), (0.98,), (0, 1)][random.integers(6)]

    def edges(setting):
        seats = [str(seat + 1) for seat in range(setting.players)]
        picked = [names[random.choice([0, 0, 2 % len(names), -1])] for names in (seats, setting.cast) if names]
        return {name: random.choice(sizes) * random.choice([1, 1, -1]) for name in picked}

    games = int(random.choice([60, 6_000, 120_000, 6_000_000, 6_000_000]))
    return results(manifest, edges, games=games, unfinished=lambda _: random.choice(stopping), seed=seed)


def _gaps(names, edges):
    given = [edges[name] for name in names if name in edges]
    return np.array([edges.get(name, -sum(given) / max(1, len(names) - len(given))) for name in names])


def _tallies(game, setting, games, edges, unfinished, measures, random):
    players, cast = setting.players, setting.cast or [None]
    stopped = 0 if "unfinished" not in game.measures else random.binomial(games, unfinished)
    seats = _gaps([str(seat + 1) for seat in range(players)], edges)
    chances = np.clip(1 / players + seats[:, None] + _gaps(cast, edges), 0, 1)
    dealt = random.multinomial(games - stopped, [1 / len(cast)] * len(cast), size=players)
    wins = random.binomial(dealt, chances)
    outcomes = np.zeros((players, max(1, len(game.characters)), players + 1), object)
    columns = [game.characters.index(name) for name in setting.cast] or [0]
    outcomes[:, columns, 0], outcomes[:, columns, 1] = dealt - wins, wins
    tallies = {OUTCOMES: outcomes}
    for name, measure in game.measures.items():
        if "preferred" in name and setting.rules["mode"] != "essential":
            continue
        counted = games if name == "unfinished" else games - stopped
        top = 1 if measure["is_rate"] else 8  # Each game counts 0 or this.
        value = measures.get(name, random.uniform(0.05, 0.45) * top)
        hits = int(stopped if name == "unfinished" else random.binomial(counted, value / top))
        sums = [games, top * hits, counted, top**2 * hits, top * hits, counted]
        tallies[MEASURE + name] = np.array([int(each) for each in sums], object)

    def histogram(*shape):
        return random.multinomial(games - stopped, [1 / np.prod(shape)] * np.prod(shape)).reshape(shape).astype(object)

    if game.name == "escalpo":
        tallies |= {"margins": histogram(8), "cubes": histogram(60), "by_kills": histogram(6, players + 1)}
    if game.name == "voodoo":
        fates = np.array([[1, 3]] * len(setting.tables["cards"]), object)
        tallies |= {"turns": histogram(40)} | {f"{COLUMN}cards:{name}_rate": fates for name in ("cast", "dead")}
    return tallies
