"""Notices a game of guessing, in which rivals are best left unsure of nearly every move.

Self-play there goes round in circles, as at rock, paper, scissors. To sharpen the player would stop it at some point of
the circle, where a challenger beats it. So it keeps its entropy instead, and is averaged over many laps.
"""

import numpy as np

from tabletop_balance.simulate.learning.memory import Rollout

_FADING = 0.8
# Players who keep their moves' chances below this, once they have learned what there is to be sure of, are guessing.
_SURE = 0.55
_AVERAGED = 0.6  # The share of the training since then that the average looks back on.


def sureness(rollout: Rollout) -> float:
    """The mean chance that the player gave to the moves that were made."""
    return float(rollout.steps["chance"].sum(dtype=np.float64)) / max(1, len(rollout.steps))


def is_unsure(rollout: Rollout) -> bool:
    """Whether the player who made these moves is guessing, or has learned little."""
    return sureness(rollout) < _SURE


def _has_rivals(rollout: Rollout) -> bool:
    return bool((np.ptp(rollout.rewards, axis=1) > 0).any())


class Guessing:
    def __init__(self) -> None:
        self.since: int | None = None  # In decisions.
        self._chances = self._decisions = 0.0
        self._has_rivals = self._is_judged = False

    def observe(self, rollout: Rollout) -> None:
        """Takes a batch without moves made at random. A challenger's rivals do not learn, so it has no circles."""
        if self._is_judged:
            return
        self._chances = _FADING * self._chances + float(rollout.steps["chance"].sum(dtype=np.float64))
        self._decisions = _FADING * self._decisions + len(rollout.steps)
        self._has_rivals = self._has_rivals or _has_rivals(rollout)

    def goes_on(self, own_games: Rollout) -> bool:
        """Takes the games of a trained player, and tells whether it is guessing already.

        If so it is averaged from the first update. A few laps without that would lose the mix that it has found.
        """
        if is_unsure(own_games) and _has_rivals(own_games):
            self.since, self._is_judged = 0, True
        return self._is_judged

    def judge(self, done: int) -> None:
        """Only the first call counts."""
        if not self._is_judged and self._has_rivals and self._chances < _SURE * self._decisions:
            self.since = done
        self._is_judged = True

    def longer_average(self, done: int) -> float:
        """In decisions."""
        return 0 if self.since is None else _AVERAGED * (done - self.since)
