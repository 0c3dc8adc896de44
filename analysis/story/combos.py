"""Pairs of cards that are worth far more together than apart.

A screening takes a random quarter of the cards from each seat, and ranks all the pairs by how they interact. The
likeliest few are then retested on fresh games: with both cards, without each, and without either. Only the retest is
judged, so the number of pairs that were screened adds nothing to the risk of a false find.
"""

import functools
import itertools
import json
import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import logit

from tabletop_balance.analysis.results.observations import Combo
from tabletop_balance.analysis.results.statistics import Estimate, z_score
from tabletop_balance.analysis.story.forecasts import Numbers
from tabletop_balance.analysis.worth.lab import Lab
from tabletop_balance.analysis.worth.subjects import Subject, without
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting

Ways = Sequence[Subject]  # In which a seat comes by one card.
Pair = tuple[int, int]

RETESTED = 5
_TAKEN_AWAY = 1 / 4
_BLOCKS, _BLOCKS_IF_DEALT = 96, 32  # Of games that lack the same cards. A new deal takes far longer to set up.
_LEAST_SYNERGY = 0.02  # Of a win, or of the size of a score.
# Together, a pair is worth so many times what it is apart. Wins have a floor, near which any two good cards seem to
# need each other, so the log-odds must show it too.
_FAR_MORE, _FAR_MORE_IN_ODDS = 2, 1.5


def _lacking(table: Setting, cards: Iterable[Ways], seat: int) -> Setting:
    return functools.reduce(lambda poorer, way: without(poorer, way, seat), (w for ways in cards for w in ways), table)


def screen(table: Setting, weights: bytes, key: Key, cards: Sequence[Ways], games: int, told: Told) -> bytes:
    """A row for each seat in each block: the seat, its mean reward, and 1 for each card that it lacked."""
    lab, random, rows = Lab(table, weights, key, told), np.random.default_rng(list(key)), []
    blocks = _BLOCKS_IF_DEALT if any(way.is_dealt for ways in cards for way in ways) else _BLOCKS
    count = max(1, games // blocks)
    for block in range(blocks):
        lacks, poorer = random.random((table.players, len(cards))) < _TAKEN_AWAY, table
        for seat, own in enumerate(lacks):
            poorer = _lacking(poorer, itertools.compress(cards, own), seat)
        try:
            rewards = lab.rewards(poorer, block * count, count).mean(axis=0)
        except BalanceError:  # The rules break, or never end. To find that out again and again would take long.
            break
        rows += np.column_stack([np.arange(table.players), rewards.round(6), lacks]).tolist()
    return json.dumps(rows).encode()


def likeliest(screened: Iterable[bytes]) -> list[Pair]:
    rows = np.array([row for each in screened for row in json.loads(each)])
    if len(rows) < _BLOCKS_IF_DEALT:
        return []
    seats, rewards, lacks = rows[:, :1], rows[:, 1], rows[:, 2:] - _TAKEN_AWAY
    alone = np.hstack([seats == np.unique(seats), lacks])
    unexplained = rewards - alone @ np.linalg.lstsq(alone, rewards, rcond=None)[0]
    scores = (lacks.T * unexplained) @ lacks / np.sqrt(lacks.T**2 @ lacks**2)
    firsts, seconds = np.triu_indices(len(scores), 1)
    best = np.argsort(-scores[firsts, seconds].round(6), kind="stable")[:RETESTED]
    return [(int(firsts[each]), int(seconds[each])) for each in best]


def retest(
    table: Setting, weights: bytes, key: Key, cards: Sequence[Ways], pairs: Sequence[Pair], games: int, told: Told
) -> bytes:
    """For each pair: a seat's mean reward with both, with each alone and with neither, and its synergy's variance.

    Each seat takes a share of the games, which have the same luck whatever it lacks.
    """
    lab, share = Lab(table, weights, key, told), max(2, games // (1 + 3 * len(pairs)) // table.players)

    @functools.cache
    def rewards(*lacked: int) -> Numbers:
        tables = (_lacking(table, (cards[each] for each in lacked), seat) for seat in range(table.players))
        return np.concatenate([lab.rewards(each, seat * share, share)[:, seat] for seat, each in enumerate(tables)])

    def tested(one: int, other: int) -> list[float] | None:
        try:
            both, first, second, neither = cells = rewards(), rewards(other), rewards(one), rewards(one, other)
        except BalanceError:
            return None
        variance = (both - first - second + neither).var(ddof=1) / len(both)
        return [float(f"{each:.6g}") for each in (*np.mean(cells, axis=1), variance, both.std())]

    return json.dumps([tested(*pair) for pair in pairs]).encode()


def judged(names: Sequence[str], pairs: Sequence[Pair], retested: Iterable[bytes], *, is_score: bool) -> list[Combo]:
    """The largest synergy first. Their intervals hold together."""
    combos = []
    for (one, other), *by_training in zip(pairs, *map(json.loads, retested), strict=True):
        if None in by_training:
            continue
        *cells, variance, spread = np.mean(by_training, axis=0).round(10).tolist()
        together, apart = _worths(cells)
        error = math.sqrt(variance / len(by_training))
        synergy, reach = together - apart, z_score(len(pairs)) * error
        least = _LEAST_SYNERGY * (max(abs(cells[0]), spread) if is_score else 1)
        is_found = min(synergy - reach, together) > least and together >= _FAR_MORE * apart
        if is_found and not is_score:
            odds_together, odds_apart = _worths(logit(np.clip(cells, 0.001, 0.999)).tolist())
            is_found = odds_together >= _FAR_MORE_IN_ODDS * odds_apart
        estimate = Estimate(synergy, error, synergy - reach, synergy + reach)
        combos.append(Combo(names[one], names[other], together, apart, estimate, is_found))
    return sorted(combos, key=lambda each: -each.synergy.value)


def _worths(cells: Sequence[float]) -> tuple[float, float]:
    both, first, second, neither = cells
    return both - neither, first + second - 2 * neither
