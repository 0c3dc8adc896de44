"""From the evidence on one version of a game to a verdict on each card and option."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.worth import DEAD, DOMINANT, FINE
from tabletop_balance.analysis.worth.evidence import Crowding, Evidence
from tabletop_balance.analysis.worth.subjects import DEALT, OWN_PILE, SHARED_PILE, Prices, Subject

_SUSPECT = 2 / 3  # Of the crowding that makes a card dominant.
_HALF_SUSPECT = 1 / 2
_LEAST_LUCK = 1 / 3  # Of a standard error.
_FENCE, _NEAR_FENCE = 1.5, 0.5  # In interquartile ranges. The first is Tukey's.
_FEWEST_PEERS = 2
_IQR_OF_NOISE = 1.349  # In standard errors.
_VAGUE = 0.1  # Of a reward. A wider interval that holds 0 does not say whether the subject helps or harms.
_ALL_BUT_UNUSED = 1 / 10  # Of the picks that a peer gets when the subject is barred.
_TAKES_OVER, _FEWEST_STAND_INS = 1 / 2, 30  # Of the picks of those that it stands in for, and in all.


@dataclass(frozen=True)
class Look:
    evidence: Mapping[Subject, Evidence]
    prices: Prices
    margin: float  # In the units of a reward.
    barred: frozenset[Subject] = frozenset()  # To every seat.
    equals: frozenset[Subject] = frozenset()  # Unused, but as good as what players take instead.

    def knowing(self, evidence: Mapping[Subject, Evidence]) -> "Look":
        return replace(self, evidence={**self.evidence, **evidence})

    @cached_property
    def _dealt(self) -> dict[tuple[str, str], Subject]:
        return {each.card: each for each, found in self.evidence.items() if each.is_dealt and found.offered}

    @cached_property
    def _played(self) -> set[tuple[str, str]]:
        return {each.card for each, found in self.evidence.items() if each.source == OWN_PILE and found.offered}

    def is_gained(self, subject: Subject) -> bool:
        """Whether this is how a card comes into play. To name, discard or destroy one says nothing of its price."""
        if subject.source == OWN_PILE:
            return subject.card in self._dealt
        is_bought = subject.card in self.prices and subject.card not in self._dealt
        return subject.source in (DEALT, SHARED_PILE) or is_bought

    def price(self, subject: Subject) -> int | None:
        """A card that is dealt costs nothing, unless it is paid for when it is played."""
        is_paid = subject.card in self._played if subject.is_dealt else self.is_gained(subject)
        return self.prices.get(subject.card) if is_paid else None

    def crowding(self, subject: Subject) -> list[Crowding]:
        """Its peers cost as much or more. Without prices they are all the others, and a needed one is no victim."""
        price = self.price(subject)
        peers = {
            each.number: price is not None or not found.worth.value > self.margin
            for each, found in self.evidence.items()
            if each.decision == subject.decision and each != subject and each not in self.barred
            if price is None or self.prices[each.card] >= price
        }
        return self.evidence[subject].crowding(peers, alone=price is None)

    def victims(self, subject: Subject) -> list[str]:
        names = {each.number: each.name for each in self.evidence if each.decision == subject.decision}
        return [] if subject.is_dealt else [names[number] for number in self.crowding(subject)[0].victims]

    def suspicion(self, subject: Subject) -> float:
        """From 1 up, it may be dominant."""
        found = self.evidence[subject]
        if not found.worth.value > self.margin:
            return 0.0
        if subject.is_dealt:
            return found.worth.value / found.offered / max(self._fences(subject)[1], 1e-9)
        return max(each.strength for each in self.crowding(subject)) / _SUSPECT

    def still_crowds(self, subject: Subject) -> bool:
        """Whether it is a suspect, or leaves even one peer all but unused. A new price should cure both."""
        if self.suspicion(subject) >= 1:
            return True
        is_weighty = self.evidence[subject].worth.value > self.margin
        return is_weighty and not subject.is_dealt and self.crowding(subject)[0].least_kept < _ALL_BUT_UNUSED

    def is_shunned(self, subject: Subject) -> bool:
        found = self.evidence[subject]
        if subject.is_plain or subject in self.equals:
            return False
        if not found.offered:
            return True
        if subject.is_dealt:
            return found.worth.value / found.offered < self._fences(subject)[0]
        return found.is_a_choice and float(np.median(found.uses)) < 1 and not self._is_worth_holding(subject)

    def as_stand_in(self, subject: Subject) -> Subject | None:
        """Among equal cards, habit alone may leave one unused. Its possible equals cost the same and are not missed."""
        if subject.is_dealt or not self.evidence[subject].offered or not self.is_shunned(subject):
            return None
        peers = [
            each
            for each, found in self.evidence.items()
            if each.decision == subject.decision and each != subject and each not in self.barred
            if self.price(each) == self.price(subject) and found.offered and found.worth.value <= self.margin
        ]
        if all(map(self.is_shunned, peers)):
            return None
        return replace(subject, instead_of=tuple(each.number for each in peers))

    def with_stand_ins(self, trials: Mapping[Subject, Evidence]) -> "Look":
        """Given what a seat loses without the possible equals of each."""
        equals = (replace(each, instead_of=()) for each, found in trials.items() if self._stands_in(each, found))
        return replace(self, equals=frozenset(equals))

    def _stands_in(self, subject: Subject, found: Evidence) -> bool:
        """Whether the seat then takes it in their place, and is no worse off for that."""
        if not (counts := [each.rivalry for each in found.readings if each.rivalry]):
            return False
        offered, picked, offered_barred, picked_barred = np.sum(counts, axis=0)
        # A pick that the bar forces is not counted, so its own gain is what the rest did not gain.
        gains = offered * picked_barred / np.maximum(offered_barred, 1) - picked
        freed = picked[list(subject.instead_of)].sum()
        gained = freed - np.delete(gains, [subject.number, *subject.instead_of]).sum()
        if gained < max(_FEWEST_STAND_INS, _TAKES_OVER * freed):
            return False
        times_a_game = found.offered * gained / offered[subject.number]
        return bool(found.own_worth.low <= 0 and found.worth.value <= self.margin * times_a_game)

    def verdict(self, subject: Subject) -> str:
        found = self.evidence[subject]
        if not found.offered:
            return UNDECIDED
        if subject.is_dealt:
            return self._dealt_verdict(subject)
        if self.is_shunned(subject) and not found.worth.low > self.margin:
            return DEAD if max(found.uses) < 1 and found.worth.high < self.margin else UNDECIDED
        crowds = [each.strength >= 1 for each in self.crowding(subject)]
        if any(crowds) and found.worth.high > self.margin and self._may_dominate(subject):
            return DOMINANT if all(crowds) and found.worth.low > self.margin else UNDECIDED
        return FINE if (found.is_a_choice or found.taken) and self.leeway(subject, FINE) >= 0 else UNDECIDED

    def needs_more_games(self, subject: Subject, slack: float) -> bool:
        """A verdict that stops the games early must stand by a further standard error, since each look is a risk."""
        found = self.evidence[subject]
        if not found.offered or math.isnan(found.worth.value):
            return False
        if not subject.is_dealt and any(each.even for each in found.readings) and not found.is_a_choice:
            return True
        verdict, wanted = self.verdict(subject), found.worth.std_error + slack * (slack <= self.margin)
        is_sure = verdict != UNDECIDED and self.leeway(subject, verdict) >= min(wanted, self.margin)
        if is_sure and (verdict != FINE or subject.is_dealt or self.suspicion(subject) < _HALF_SUSPECT):
            return False
        # No number of games makes the trainings agree.
        return not 0 < found.luck < _LEAST_LUCK * found.worth.std_error

    def leeway(self, subject: Subject, verdict: str) -> float:
        """How much wider its interval could be, on each side, and still bear out the verdict. Below 0, it does not."""
        found = self.evidence[subject]
        if verdict == FINE:
            # A fault that the players have not found would let a better one gain more than the margin.
            return min(self.margin, self._clearance(subject))
        if verdict == UNDECIDED:
            return 0.0
        if not found.offered:
            return self.margin
        least, most = self.margin, self.margin
        if subject.is_dealt:
            least, most = (found.offered * each for each in self._fences(subject))
        return found.worth.low - max(most, self.margin) if verdict == DOMINANT else least - found.worth.high

    def _clearance(self, subject: Subject) -> float:
        """How far its own interval lies inside what a sound card may be worth."""
        found = self.evidence[subject]
        worth, own = found.worth, found.own_worth
        if math.isnan(worth.value) or (subject.is_dealt and subject.is_plain):  # The game needs it, or is held to it.
            return math.inf
        if worth.low < 0 < worth.high and worth.high - worth.low > max(_VAGUE * found.scale, 2 * self.margin):
            return -math.inf
        if not subject.is_dealt:
            # If a seat does better without it, its use is a mistake, which proves nothing. Retraining can hide that,
            # since the other seats unlearn it too.
            tests = [each for each in (found, found.screened) if each]
            return min(each.own_worth.low + self.margin if each.worth.high >= 0 else -math.inf for each in tests)
        least, most = (found.offered * each for each in self._fences(subject, to_clear=True))
        return min(own.low - least, most - own.high)

    def _is_worth_holding(self, subject: Subject) -> bool:
        """A card that is never played from the hand may be kept there for its value."""
        dealt = self._dealt.get(subject.card)
        return bool(dealt and subject.source == OWN_PILE and self._for_a_copy(dealt) > self.margin)

    def _may_dominate(self, subject: Subject) -> bool:
        """A card that is always played first may only be in the way."""
        dealt = self._dealt.get(subject.card)
        if not dealt or subject.source != OWN_PILE:
            return True
        return self._for_a_copy(dealt) > max(map(self._for_a_copy, self._dealt_peers(dealt)), default=0.0)

    def _for_a_copy(self, subject: Subject) -> float:
        return self.evidence[subject].worth.value / self.evidence[subject].offered

    def _dealt_peers(self, subject: Subject) -> list[Subject]:
        peers = (each for each in self._dealt.values() if each.sheet == subject.sheet and each != subject)
        return [each for each in peers if not each.is_plain and not math.isnan(self._for_a_copy(each))]

    def _fences(self, subject: Subject, *, to_clear: bool = False) -> tuple[float, float]:
        """What one copy of a dealt card may be worth. It is never too weak while it beats the plain card.

        Noise spreads the peers' figures. That may spare a card from blame, but must not clear it.
        """
        peers = self._dealt_peers(subject)
        if len(peers) < _FEWEST_PEERS:
            return (-self.margin, self.margin) if to_clear else (-math.inf, math.inf)
        lower, upper = np.percentile(list(map(self._for_a_copy, peers)), [25, 75]).tolist()
        if to_clear:
            errors = [self.evidence[each].worth.std_error / self.evidence[each].offered for each in peers]
            spread = math.sqrt(max(0, (upper - lower) ** 2 - (_IQR_OF_NOISE * float(np.median(errors))) ** 2))
            lower, upper = (lower + upper - spread) / 2, (lower + upper + spread) / 2
        has_plain = any(each.is_plain and each.sheet == subject.sheet for each in self.evidence)
        least = lower - (_NEAR_FENCE if has_plain else _FENCE) * (upper - lower) - self.margin
        return min(least, self.margin), max(upper + _FENCE * (upper - lower), 0) + self.margin

    def _dealt_verdict(self, subject: Subject) -> str:
        if not subject.is_plain and math.isnan(self._for_a_copy(subject)):
            return UNDECIDED
        return next((each for each in (FINE, DOMINANT, DEAD) if self.leeway(subject, each) >= 0), UNDECIDED)
