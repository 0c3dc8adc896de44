"""A small game on the learner's bare interface, played in lock step, for a score.

Each seat is shown a target among the options, and scores 10 for picking it. Then it is told whether it hit, and may
double: a hit then scores 20 and a miss -10. A `contrary` character must pick the option after the target instead.
"""

import numba
import numpy as np

from tabletop_balance.simulate.learning.shape import DecisionShape, GameShape
from tests.simulate.learning import calls

PLAYERS, CHARACTERS, BEST_SCORE = 3, 4, 20


class Hunt:
    def __init__(self, options=4, clutter=2, games_at_once=16, contrary=-1, seed=0):
        """`clutter` counts numbers in the view that mean nothing."""
        pick = DecisionShape("pick", (("target", 1), ("wind", 1), ("purses", PLAYERS), ("clutter", clutter)), options)
        self.shape = GameShape(PLAYERS, CHARACTERS, (pick, DecisionShape("double", (("hit", 1),), 2)))
        self.games_at_once, self._rules = games_at_once, (options, clutter, contrary, seed)

    def play(self, memory, first, count):
        view, allowed = np.zeros(self.shape.decisions[0].numbers, np.float32), np.zeros(self._rules[0], np.uint8)
        hits = np.zeros((self.games_at_once, PLAYERS), np.int64)
        _play(memory, first, count, view, allowed, hits, *self._rules)


@numba.njit
def _word(seed, game, draw):
    mixed = np.uint64((seed << 56) + (game << 16) + draw)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(factor)
    return np.int64(mixed >> np.uint64(32))


@numba.njit(nogil=True)
def _play(memory, first, count, view, allowed, hits, options, clutter, contrary, seed):
    seen, mask = view.ctypes.data, allowed.ctypes.data
    for start in range(first, first + count, len(hits)):
        for decision in range(2):
            for seat in range(PLAYERS):
                for game in range(start, min(start + len(hits), first + count)):
                    draw = 4096 * seat
                    character, target = (
                        (_word(seed, game, 0) + seat) % CHARACTERS,
                        _word(seed, game, draw + 1) % options,
                    )
                    wanted, word = (target + (character == contrary)) % options, _word(seed, game, draw + 2 + decision)
                    if decision == 0:
                        view[0], view[1] = target, _word(seed, game, draw + 4) / 2**30
                        for other in range(PLAYERS):
                            view[2 + other] = _word(seed, game, 4096 * other + 5) % 5
                        for place in range(clutter):
                            view[2 + PLAYERS + place] = max(0, _word(seed, game, draw + 6 + place) % 32 - 28)
                        for option in range(options):
                            allowed[option] = option == wanted or _word(seed, game, draw + 2100 + option) % 8 > 0
                        picked = calls.choose(memory, game, 0, seat, character, seen, mask, word)
                        hits[game - start, seat] = picked == wanted
                    else:
                        view[0] = hit = hits[game - start, seat]
                        allowed[0] = allowed[1] = 1
                        doubled = calls.choose(memory, game, 1, seat, character, seen, mask, word)
                        calls.reward(memory, game, seat, 10 * (hit + doubled * (2 * hit - 1)))
