"""Exact judges of a learned player, by enumeration and dynamic programming. Each gives its figures by name."""

import functools
import itertools
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.player import LearnedPlayer

Figures = dict[str, float]
_LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


def pig(player: LearnedPlayer, goal: int = 100) -> Figures:
    views = np.indices((goal, goal, goal)).reshape(3, -1).T
    possible = views[:, 0] + views[:, 2] < goal
    rolls = np.zeros((2, goal**3))
    for seat in range(2):
        rolls[seat, possible] = player.many_chances("move", views[possible], seat=seat)[:, 0]
    policy = rolls.reshape(2, goal, goal, goal)
    return {"seat 1": _pig_first_wins(policy, -1), "against its best reply": pig_against_best_reply(policy)}


def pig_against_best_reply(rolls: NDArray[np.float64]) -> float:
    """The mean of both seats."""
    return float(_pig_first_wins(rolls, 1) + 1 - _pig_first_wins(rolls, 0)) / 2


@numba.njit  # type: ignore[untyped-decorator]
def _pig_first_wins(rolls: NDArray[np.float64], replying: int) -> float:
    """`rolls[seat, score, rival, pot]` is the chance of rolling on. The seat `replying` plays its best instead."""
    goal = rolls.shape[1]
    wins, turn = np.full((2, goal, goal), 0.5), np.ones(goal + 6)  # Of the seat to move, by its score and the other's.
    for first in range(goal - 1, -1, -1):
        for second in range(goal - 1, -1, -1):
            change = 1.0
            while change > 1e-10:
                change = 0.0
                for seat, score, rival in ((0, first, second), (1, second, first)):
                    turn[:] = 1
                    for pot in range(goal - score - 1, -1, -1):
                        roll = (1 - wins[1 - seat, rival, score] + turn[pot + 2 : pot + 7].sum()) / 6
                        hold = 1 - wins[1 - seat, rival, score + pot] if pot else roll
                        chance = 1.0 * (roll > hold) if seat == replying else rolls[seat, score, rival, pot]
                        turn[pot] = chance * roll + (1 - chance) * hold
                    change = max(change, abs(turn[0] - wins[seat, score, rival]))
                    wins[seat, score, rival] = turn[0]
    return float(wins[0, 0, 0])


def kuhn(player: LearnedPlayer) -> Figures:
    """Exploitability is the mean of what a best reply wins from each seat."""
    bets = np.array(
        [[player.chances("move", (card, past), seat=past in (1, 2))[1] for past in range(4)] for card in range(3)]
    )

    def chips(first: Any, second: Any) -> float:
        total = 0.0
        for a, b in itertools.permutations(range(3), 2):
            showdown = 1 if a > b else -1
            called = second[b, 2] * 2 * showdown + 1 - second[b, 2]
            raised = first[a, 3] * 2 * showdown - (1 - first[a, 3])
            passed = second[b, 1] * raised + (1 - second[b, 1]) * showdown
            total += (first[a, 0] * called + (1 - first[a, 0]) * passed) / 6
        return total

    pure = [np.reshape(bits, (3, 2))[:, [0, 0, 1, 1]] for bits in itertools.product((0, 1), repeat=6)]
    gains = max(chips(each, bets) for each in pure) - min(chips(bets, each) for each in pure)
    return {"exploitability": gains / 2, "seat 1's chips": chips(bets, bets)}


def noughts(player: LearnedPlayer) -> Figures:
    @functools.cache
    def share(board: tuple[int, ...], own: int) -> float:
        seat, free = (9 - board.count(0)) % 2, [square for square in range(9) if not board[square]]
        if any(board[a] == board[b] == board[c] != 0 for a, b, c in _LINES):
            return float(seat != own)
        if not free:
            return 0.5
        after = [share((*board[:square], seat + 1, *board[square + 1 :]), own) for square in free]
        if seat != own:
            return min(after)
        return float(player.chances("mark", [board], np.equal(board, 0), seat)[free] @ after)

    return {f"seat {seat + 1} against its best reply": share((0,) * 9, seat) for seat in range(2)}


def shut_the_box(player: LearnedPlayer | None) -> Figures:
    """Without a player, for the best play."""
    sums = [sum(tile + 1 for tile in range(9) if tiles >> tile & 1) for tiles in range(512)]
    choices = {roll: [tiles for tiles in range(512) if sums[tiles] == roll] for roll in range(2, 13)}
    shuts = np.eye(512)[0]
    for tiles, (roll, sets) in itertools.product(range(1, 512), choices.items()):
        if options := [option for option, each in enumerate(sets) if not each & ~tiles]:
            after = shuts[[tiles - sets[option] for option in options]]
            view, allowed = ([tiles >> tile & 1 for tile in range(9)], roll), np.isin(range(12), options)
            reached = player.chances("shut", view, allowed)[options] @ after if player else after.max()
            shuts[tiles] += (6 - abs(roll - 7)) / 36 * reached
    return {"shut": float(shuts[511])}


def take_away(player: LearnedPlayer, largest: int = 9, heaps: int = 3) -> Figures:
    """A position is won if the heaps' remainders by 4 have an exclusive or other than 0."""

    @functools.cache
    def wins(sizes: tuple[int, ...], seat: int, own: int) -> float:
        if not any(sizes):
            return float(seat != own)
        allowed = [size > taken for size in sizes for taken in range(3)]
        moves = [divmod(option, 3) for option in range(9) if allowed[option]]
        left = [(*sizes[:heap], sizes[heap] - taken - 1, *sizes[heap + 1 :]) for heap, taken in moves]
        after = [wins(each, 1 - seat, own) for each in left]
        return float(player.chances("take", [sizes], allowed, seat)[allowed] @ after) if seat == own else min(after)

    deals = [(*deal, 0, 0)[:3] for deal in itertools.product(range(1, largest + 1), repeat=heaps)]
    kept = [wins(deal, 0, int(deal[0] % 4 ^ deal[1] % 4 == deal[2] % 4)) for deal in deals]
    return {"won positions that it wins against its best reply": float(np.mean(kept))}


def auction(player: LearnedPlayer) -> Figures:
    players, prices = player.shape.players, np.arange(10)
    bids = np.array([[player.chances("bid", [worth], seat=seat) for worth in prices] for seat in range(players)])
    buyers_share = (1 + (prices[:, None] - prices) / 10) / players  # By worth and bid.
    mean_share = (bids * buyers_share).sum(1) / bids.sum(1)  # By seat and bid.
    gains = []
    for seat in range(players):
        shares = np.zeros((10, 10))
        for all_bids in itertools.product(prices, repeat=players):
            chance = np.prod([bids[other, :, bid].mean() for other, bid in enumerate(all_bids) if other != seat])
            buyers = [other for other, bid in enumerate(all_bids) if bid == max(all_bids)]
            for buyer in buyers:
                others = (1 - mean_share[buyer, max(all_bids)]) / (players - 1)
                share = buyers_share[:, all_bids[seat]] if buyer == seat else others
                shares[:, all_bids[seat]] += chance * share / len(buyers)
        gains.append((shares.max(1) - (shares * bids[seat]).sum(1)).mean())
    return {"a best reply's gain": float(max(gains))}


def lowest_number(player: LearnedPlayer) -> Figures:
    """All seats and characters are alike, so any gap between them is the training's own."""
    named = np.array([[player.chances("name", [3], None, seat, each) for each in range(5)] for seat in range(3)])
    shares = np.full((3, 5, 5, 5), 1 / 3)
    for numbers in itertools.product(range(5), repeat=3):
        if alone := [number for number in numbers if numbers.count(number) == 1]:
            shares[:, numbers[0], numbers[1], numbers[2]] = np.equal(numbers, min(alone))
    casts = np.array(list(itertools.permutations(range(5), 3)))
    chances = [named[seat, casts[:, seat]] for seat in range(3)]
    wins = np.einsum("sabc,ga,gb,gc->gs", shares, *chances)
    pure = [
        np.einsum(f"abc,g{one},g{other}->{own}", shares[seat], *chances[:seat], *chances[seat + 1 :]) / len(casts)
        for seat, (own, one, other) in enumerate(map(list, ("abc", "bac", "cab")))
    ]
    return {
        "a best reply's gain": float(np.max(np.max(pure, 1) - wins.mean(0))),
        "furthest seat from fair": float(np.abs(wins.mean(0) - 1 / 3).max()),
        "furthest character from fair": max(abs(wins[casts == each].mean() - 1 / 3) for each in range(5)),
    }
