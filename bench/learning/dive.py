"""The exact judge of Dive."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.player import LearnedPlayer

_DICE = (6, 6, 8)  # By character.
_DEEPEST = 40


def judge(player: LearnedPlayer) -> dict[str, float]:
    ours, best = seat_shares(player, player.shape.players), seat_shares(None, player.shape.players)
    return {"furthest seat from the exact answer": float(np.abs(ours - best).max())}


def seat_shares(player: LearnedPlayer | None, players: int) -> NDArray[np.float64]:
    """Each seat's share of the wins. Without a player, each seat in turn takes its best reply until none changes.

    A policy is the chance of going deeper, by seat, character, pearls to beat and pearls.
    """
    deeper = np.full((players, 3, _DEEPEST, _DEEPEST), 0.5)
    if player:
        views = np.indices((_DEEPEST, _DEEPEST)).reshape(2, -1).T[:, ::-1]
        for seat, each in np.ndindex(players, 3):
            deeper[seat, each] = player.many_chances("move", views, None, seat, each)[:, 0].reshape(_DEEPEST, -1)
    deeper[..., -1] = 0
    casts = list(itertools.permutations(range(3), players))
    for seat in [] if player else [*reversed(range(players))] * 4:
        for each in range(3):
            stops = sum(_stops(deeper, cast, seat) for cast in casts if cast[seat] == each)
            _reply(deeper[seat, each], np.asarray(stops), _DICE[each])
    shares = np.zeros(players)
    for cast, seat in itertools.product(casts, range(players)):
        shares[seat] += (_stops(deeper, cast, seat) * _ends(deeper[seat, cast[seat]], _DICE[cast[seat]])).sum()
    return shares / len(casts)


def _ends(deeper: NDArray[np.float64], die: int) -> NDArray[np.float64]:
    """The chance of ending with so many pearls, by pearls to beat."""
    reach = np.cumprod(np.hstack([np.ones((_DEEPEST, 1)), deeper[:, :-1] * (1 - 1 / die)]), axis=1)
    ends = reach * (1 - deeper)
    ends[:, 0] += 1 - ends.sum(1)
    return np.asarray(ends)


def _stops(deeper: NDArray[np.float64], cast: Sequence[int], seat: int) -> NDArray[np.float64]:
    """By pearls to beat and its own: the chance that a seat faces the first, times its share with the second."""
    pearls = np.indices((_DEEPEST,) * len(cast))
    to_beat = np.maximum.accumulate(np.concatenate([0 * pearls[:1], pearls[:-1]]))
    weight = (pearls[seat] == pearls.max(0)) / (pearls == pearls.max(0)).sum(0)
    for other, each in enumerate(cast):
        if other != seat:
            weight = weight * _ends(deeper[other, each], _DICE[each])[to_beat[other], pearls[other]]
    cells = to_beat[seat] * _DEEPEST + pearls[seat]
    return np.bincount(cells.ravel(), weight.ravel(), _DEEPEST**2).reshape(_DEEPEST, -1).astype(np.float64)


def _reply(deeper: NDArray[np.float64], stops: NDArray[np.float64], die: int) -> None:
    best = stops[:, -1]
    for pearls in range(_DEEPEST - 2, -1, -1):
        going = (stops[:, 0] + (die - 1) * best) / die
        met = stops.any(1)  # What nobody leaves to beat keeps its old answer.
        deeper[met, pearls] = (going > stops[:, pearls])[met]
        best = np.maximum(going, stops[:, pearls])
