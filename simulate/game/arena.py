"""A designer's game as an arena for the learner."""

from functools import cached_property

import numpy as np

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_seats import least_lengths, shape_of
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting

_MEASURING_GAMES, _MOST_MEASUREMENTS = 2000, 256
_measurements: dict[str, tuple[GameShape, float]] = {}


class CustomArena:
    games_at_once = 1

    def __init__(self, design: Design, setting: Setting, key: Key) -> None:
        self._design, self._setting = design, setting
        self._match, self._is_shown = CustomMatch(design, setting, key, trial_games=1), False

    @property
    def shape(self) -> GameShape:
        return self._measured[0]

    def play(self, memory: int, first: int, count: int) -> None:
        shape, no_score = self._measured
        if not self._is_shown:
            self._match.learned.show_learner(shape)
            self._is_shown = True
        self._match.learned.seat_learner(memory)
        self._match.report(memory, first, count, no_score)

    @cached_property
    def _measured(self) -> tuple[GameShape, float]:
        """One assessment sets dozens of arenas at the same table."""
        setting = self._setting
        rules = [essence(value) for value in setting.rules.values()]
        name = digest(self._design.code_hash, setting.players, rules, setting.bars, setting.swaps)
        if (found := _measurements.get(name)) is None:
            if len(_measurements) >= _MOST_MEASUREMENTS:
                _measurements.clear()
            found = _measurements[name] = _measure(self._design, setting)
        return found


def _measure(design: Design, setting: Setting) -> tuple[GameShape, float]:
    """Random play tells how much room an array needs, and what score is bad enough for an unfinished solo game."""
    longest, for_score = least_lengths(design), design.ending.kind(setting.players) == SCORE
    if design.learners_shape or (not for_score and longest.all()):
        return shape_of(design, setting, longest), 0.0
    match = CustomMatch(design, self_play(setting), stream_key(0, "measuring"), trial_games=1)
    novice = match.learned.novice
    longest = match.learned.measure()
    scores = novice.expect_rewards(0, _MEASURING_GAMES)
    match.report(novice.address, 0, _MEASURING_GAMES, np.nan)
    finished = scores[np.isfinite(scores)].astype(np.float64)
    return shape_of(design, setting, longest), float(finished.min() - finished.std()) if len(finished) else 0.0
