"""An exact judge of a player of Leduc poker."""

import itertools
from typing import Any

import numpy as np

from bench.learning.judges import Figures
from tabletop_balance.simulate.learning.player import LearnedPlayer

FOLD, CALL, RAISE = range(3)
_DEALS = np.zeros((3, 3, 3))  # The chance of each rank for the first seat, the second, and the table.
for _cards in itertools.permutations(range(6), 3):
    _DEALS[tuple(card // 2 for card in _cards)] += 1 / 120
_FIRST, _SECOND, _SHOWN = np.indices(_DEALS.shape)
_SHOWDOWN = np.sign(_FIRST + 3 * (_FIRST == _SHOWN) - _SECOND - 3 * (_SECOND == _SHOWN))


def judge(player: LearnedPlayer) -> Figures:
    """Exploitability is the mean of what a best reply wins from each seat."""
    first, second, own = (float(_chips(player, seat, _DEALS, (), (), (1, 1)).sum()) for seat in (0, 1, None))
    return {"exploitability": (first - second) / 2, "seat 1's chips": own}


def _chips(
    player: LearnedPlayer,
    replying: int | None,
    reach: Any,
    earlier: tuple[int, ...],
    moves: tuple[int, ...],
    stakes: tuple[int, int],
) -> Any:
    """The first seat's, by deal, times the chance to come here. The seat `replying` plays its best."""
    if len(moves) > 1 and moves[-1] == CALL:
        return reach * _SHOWDOWN * stakes[0] if earlier else _chips(player, replying, reach, moves, (), stakes)
    seat, allowed = len(moves) % 2, [stakes[0] != stakes[1], True, moves.count(RAISE) < 2]
    told = [sum(move * 3**place for place, move in enumerate(reversed(each))) for each in (earlier or moves, moves)]
    cards = (_FIRST, _SECOND)[seat].ravel(), _SHOWN.ravel() if earlier else -1
    views = np.column_stack(np.broadcast_arrays(*cards, told[0], told[1] if earlier else 0))
    chances, found = player.many_chances("move", views, allowed, seat).T.reshape(3, *_DEALS.shape), []
    for move in np.flatnonzero(allowed).tolist():
        after = reach if seat == replying else reach * chances[move]
        stake = stakes[1 - seat] + (4 if earlier else 2) * (move == RAISE)
        if move == FOLD:
            found.append(after * (stakes[1] if seat else -stakes[0]))
        else:
            raised = (stakes[0], stake) if seat else (stake, stakes[1])
            found.append(_chips(player, replying, after, earlier, (*moves, move), raised))
    if seat != replying:
        return sum(found)
    unseen = (2 - seat,) if earlier else (2 - seat, 3)
    totals = np.sum(found, axis=unseen, keepdims=True) * (-1 if seat else 1)
    return np.take_along_axis(np.array(found), totals.argmax(axis=0, keepdims=True), axis=0)[0]
