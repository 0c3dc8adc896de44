"""What the trainings together show of one subject: its worth, whether it is used, and whom it crowds out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, digamma, polygamma, stdtrit

from tabletop_balance.analysis.results.statistics import RISK, UNKNOWN, Estimate, z_score
from tabletop_balance.analysis.worth.probes import Reading

# An option is in use if it gets either of these shares of the picks that blind choice would give it.
_PICKED, _PREFERRED = 1 / 2, 1 / 40
_FEWEST_PICKS = 30  # By blind choice, before their absence tells anything.
_VICTIM_KEEPS = 1 / 3  # Of the picks that it gets when the subject is barred.
_VICTIMS_SHARE, _LEAST_VICTIM = 1 / 8, 1 / 20  # Of all the picks that the peers then get.
_SWEPT_KEEP = 1 / 8
_IMAGINED_PICKS = 5.0  # They draw a peer that is seldom met toward the fate of them all.
_FEWEST_TO_MODERATE = 20
# A subject is unlike the others if its spread is this unlikely, or its picks differ by this share between trainings.
_UNLIKELY, _UNLIKE = 0.025, 0.5

Key = TypeVar("Key")


class Prior(NamedTuple):
    """How far the trainings differ on most subjects."""

    ratio: float  # Of the variance between them to that of luck alone.
    degrees: float  # Of freedom. The less the ratio differs from one subject to the next, the more it has.


@dataclass(frozen=True)
class Crowding:
    strength: float  # From 1 up, the subject crowds out its peers.
    victims: Sequence[int]  # The options that suffer, the worst first.
    least_kept: float = 1.0  # The least share of its picks that a victim keeps.


@dataclass(frozen=True)
class Evidence:
    readings: Sequence[Reading]  # By training.
    rows: int  # How many intervals hold together.
    screened: "Evidence | None" = None  # If the players have since adapted to its loss: what they showed before.
    prior: Prior | None = None

    @property
    def offered(self) -> float:
        return float(np.mean([each.offered for each in self.readings]))

    @property
    def taken(self) -> float:
        return float(np.mean([each.taken for each in self.readings]))

    @property
    def scale(self) -> float:
        return float(np.mean([each.scale for each in self.readings]))

    @property
    def luck(self) -> float:
        """The standard error that its worth would have if the trainings all played alike."""
        return math.sqrt(sum(each.variance for each in self.readings)) / len(self.readings)

    @property
    def spread(self) -> float:
        """The standard error that the differences between the trainings show."""
        return float(np.std([each.loss for each in self.readings], ddof=1)) / math.sqrt(len(self.readings))

    def pooled(self, other: "Evidence") -> "Evidence":
        """With that of further games by the same players."""
        return replace(self, readings=list(map(Reading.pooled, self.readings, other.readings)))

    @cached_property
    def worth(self) -> Estimate:
        """Student's interval over the trainings, but never narrower than luck alone would make it."""
        games = sum(each.games for each in self.readings)
        if not games or any(each.is_broken for each in self.readings):
            return UNKNOWN
        (spread, degrees), z = self._moderated(), z_score(self.rows)
        unseen = z**2 * self.scale / games  # A difference may be too rare to have come up.
        reach = max(float(stdtrit(degrees, 1 - RISK / 2 / self.rows)) * spread, z * self.luck, unseen)
        value = float(np.mean([each.loss for each in self.readings]))
        return Estimate(value, max(spread, self.luck), value - reach, value + reach)

    def _moderated(self) -> tuple[float, float]:
        """Its spread, drawn toward that of the others unless it is unlike them, and the degrees of freedom."""
        own, degrees, taken = self.spread, len(self.readings) - 1, [each.taken for each in self.readings]
        if not (self.prior and self.luck) or max(taken) - min(taken) > _UNLIKE * self.taken:
            return own, degrees
        usual = self.prior.ratio * self.luck**2
        if chdtrc(degrees, degrees * own**2 / usual) < _UNLIKELY:
            return own, degrees
        both = degrees + self.prior.degrees
        return math.sqrt((degrees * own**2 + self.prior.degrees * usual) / both), both

    @cached_property
    def own_worth(self) -> Estimate:
        """With a 95% interval of its own, since to clear one card puts no other at risk."""
        return replace(self, rows=1).worth

    def reach_if_retrained(self, decisions: float, rows: int) -> float:
        """About how far its interval would reach. Every game would differ, as only those do in which it is taken."""
        variance = float(np.mean([each.variance * each.games * each.length for each in self.readings]))
        count, touched = len(self.readings), min(1.0, self.taken) or 1.0
        return float(stdtrit(count - 1, 1 - RISK / 2 / rows)) * math.sqrt(variance / touched / decisions / count)

    @property
    def is_a_choice(self) -> bool:
        """Whether it was offered beside something else often enough to tell."""
        return sum(each.even for each in self.readings) >= _FEWEST_PICKS

    @property
    def uses(self) -> list[float]:
        """By training. From 1 up, the subject is in use."""
        return [max(each.picked / _PICKED, each.preferred / _PREFERRED) / (each.even or 1) for each in self.readings]

    def crowding(self, peers: Mapping[int, bool], *, alone: bool) -> list[Crowding]:
        """By all the trainings, and then with each left out. `peers` says of each option if it can be a victim.

        `alone` allows a single peer to count as a crowd.
        """
        counts = np.array([each.rivalry for each in self.readings if each.rivalry], np.float64)
        if not len(counts) or not peers:
            return [Crowding(0.0, ())]
        total = counts.sum(axis=0)
        return [_crowding(each, peers, alone=alone) for each in (total, *(total - counts))]


def moderated(evidence: Mapping[Key, Evidence]) -> dict[Key, Evidence]:
    """Four trainings tell little of how far they differ on one subject, but many subjects together tell much.

    This is the moderated t of Smyth (2004): a prior for the variances, fitted by the moments of their logarithms.
    """
    screened = {key: each for key, each in evidence.items() if not each.screened and each.luck and each.spread}
    if len(screened) < _FEWEST_TO_MODERATE:
        return dict(evidence)
    logs = np.log([(each.spread / each.luck) ** 2 for each in screened.values()])
    half = (len(next(iter(screened.values())).readings) - 1) / 2
    noise, kurtosis = float(polygamma(1, half)), float(polygamma(3, half))
    # One standard error is added, since a few subjects may look alike by luck.
    excess = max(0.0, float(logs.var(ddof=1)) - noise) + math.sqrt((kurtosis + 2 * noise**2) / len(logs))
    prior_half = 1 / excess + 1 / 2  # Its trigamma is about the excess.
    centre = float(logs.mean() - digamma(half) + math.log(half) + digamma(prior_half) - math.log(prior_half))
    # A last bit may depend on the processor.
    prior = Prior(round(max(1.0, math.exp(centre)), 3), round(2 * prior_half, 3)) if excess < 1 else None
    return {**evidence, **{key: replace(each, prior=prior) for key, each in screened.items()}}


def _crowding(counts: NDArray[np.float64], peers: Mapping[int, bool], *, alone: bool) -> Crowding:
    """Sets each peer's picks, when offered beside the subject, against those it would have had under the bar."""
    options, may_suffer = np.array(list(peers)), np.array(list(peers.values()))
    offered, picked, offered_barred, picked_barred = counts[:, options]
    due = offered * picked_barred / np.maximum(offered_barred, 1)
    if due.sum() < _FEWEST_PICKS:
        return Crowding(0.0, ())
    all_keep = picked.sum() / due.sum()
    keeps = (picked + _IMAGINED_PICKS * all_keep) / (due + _IMAGINED_PICKS)
    shares = due / due.sum() * (may_suffer & (keeps <= _VICTIM_KEEPS))
    order = np.argsort(-shares, kind="stable")
    victims = order[shares[order] >= min(_LEAST_VICTIM, 1 / (2 * len(options)))]
    # One victim may simply be a poor card. It takes two, or else nearly all of the peers' picks.
    strength = float(shares[victims].sum()) / _VICTIMS_SHARE if len(victims) > 1 else 0.0
    if len(victims) and (alone or (offered > 0).sum() > 1):
        strength = max(strength, _SWEPT_KEEP / max(float(all_keep), _SWEPT_KEEP / 3))
    return Crowding(strength, options[victims].tolist(), float(keeps[victims].min(initial=1)))
