"""Has the probes done for versions of one table, each by all of its trainings, within a budget."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.worth import probes
from tabletop_balance.analysis.worth.allowance import PLAYING, Allowance, seconds_for, share_of_steps
from tabletop_balance.analysis.worth.evidence import Evidence, moderated
from tabletop_balance.analysis.worth.subjects import Edits, Subject, edited, prices_of, subjects_of, without
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.ending import RIVALS
from tabletop_balance.simulate.files import fingerprint
from tabletop_balance.simulate.learning.ensemble import TRAININGS
from tabletop_balance.simulate.learning.jobs import Job
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.rng import stream_key
from tabletop_balance.simulate.setting import Setting

# In decisions for each training, at an effort of 1. None of them grows with the cards.
_ROUNDS = (1_250_000, 2_250_000, 3_000_000)  # Of a screening.
_LONG_ROUND = 12_000_000
_GLANCE, _RETRAINING, _REPRICING, _RELEARNING = 600_000, 600_000, 1_250_000, 2_500_000
_FOR_A_WHOLE_ROUND = 6  # Subjects. Fewer get their part of it.
_LEAST_BUDGET = 100_000  # With less, a player does not find the next best choice.
_MOST_RETRAINED, _LEAST_RETRAINED = 6, 3
_FOR_MORE_RETRAINING = 100  # Seconds of the allowance, after which only the likeliest suspects are retrained for.
_RISK_OF_RETRAINED = 1 / 5  # Their intervals are few, and wide for their noise, so they share this part of the risk.

# Does groups of jobs, while it tells the designer of an activity.
Worker = Callable[[Sequence[Sequence[Job]], str], list[list[bytes]]]


@dataclass(frozen=True)
class Version:
    table: Setting
    weights: Sequence[bytes]  # By training. Each is empty in a game without decisions.
    luck: str = ""
    barred: frozenset[Subject] = frozenset()


class Examiner:
    def __init__(
        self,
        setting: Setting,
        seed: int,
        margin: float,
        slack: float,
        worker: Worker,
        allowance: Allowance | None = None,
    ) -> None:
        """`setting` seats one learned player, who is trained, unless the game has no decisions.

        `slack` is what better players could gain on it.
        """
        learned = next(iter(setting.learned.values()), None)
        weights = learned.ensemble.weights if learned and learned.ensemble else [b""] * TRAININGS
        self.printed = Version(self_play(setting), weights)
        self.subjects, self.slack, self.allowance = subjects_of(setting), slack, allowance or Allowance()
        self._seed, self._margin, self._worker = seed, margin, worker
        self._effort, self._kind = learned.effort if learned else 1.0, setting.game.ending.kind(setting.players)
        self._rows, self._share = 1, share_of_steps(self.printed.table)

    @property
    def can_retrain(self) -> bool:
        """In slow plain play the players are only watched, since a few games would teach them nothing."""
        return not self.printed.table.obstacles or 2 * _RETRAINING * self._effort * self._share >= _LEAST_BUDGET

    def adapted(
        self, edits: Edits, barred: Collection[Subject], luck: str, activity: str, trainings: int = TRAININGS
    ) -> Version:
        """The game with other cards, and with options barred to all, once so many of its players have learned it."""
        version = self._version(edits, barred, luck)
        return self._taught(replace(version, weights=version.weights[:trainings]), activity)

    def _taught(self, version: Version, activity: str) -> Version:
        return replace(version, weights=self._learned_on(version, _REPRICING, activity))

    def relearned(self, barred: Collection[Subject], activity: str) -> Version:
        """The same with the printed cards, with new players. Old ones seldom take up a card that they have given up."""
        version = self._version({}, barred, "without")
        return replace(version, weights=self._learned_on(version, _RELEARNING, activity, afresh=True))

    def _version(self, edits: Edits, barred: Collection[Subject], luck: str) -> Version:
        table = edited(self.printed.table, edits)
        for subject in barred:
            for seat in range(table.players):
                table = without(table, subject, seat)
        return Version(table, self.printed.weights, luck, frozenset(barred))

    def glance(self, version: Version, subjects: Sequence[Subject], known: Look, activity: str) -> Look:
        """A short screening of a few subjects. The rest is taken from `known`."""
        evidence = {**known.evidence, **self._screen(version, subjects, _GLANCE, activity)}
        return Look(evidence, prices_of(version.table), known.margin, version.barred)

    def screening(self, wanted: Sequence[Subject] = ()) -> Look:
        """Of the printed game. If only some subjects are `wanted`, the others get one round."""
        version = self.printed
        activity = f"Taking each card and option away from one seat at a table of {version.table.players}"
        evidence = self._screen(version, self.subjects, _ROUNDS[0], activity)
        self._share_risk(sum(bool(found.offered) for found in evidence.values()))
        evidence = {subject: replace(found, rows=self._rows) for subject, found in evidence.items()}
        margin = self._margin * evidence[self.subjects[0]].scale
        sheets = {each.sheet for each in wanted if each.is_dealt}  # A dealt card is judged against the others.
        asked = [each for each in evidence if not wanted or each in wanted or (each.is_dealt and each.sheet in sheets)]
        return self._closer(version, Look(evidence, prices_of(version.table), margin), asked)

    def first_look(self, wanted: Sequence[Subject] = ()) -> Look:
        """Screens the subjects, and retrains for the suspects. It also does for the `wanted`, or the weightiest."""
        look = self.screening(wanted)
        if not wanted and self._deserves_a_long_round(look):
            look = self._round(self.printed, look, self._doubtful(look, self.subjects), "long", _LONG_ROUND)
        suspects, worths = self._suspects(look, self.subjects), {e: look.evidence[e].worth.value for e in self.subjects}
        # Players who have never gone without a weighty card may not show whom it crowds out.
        weighty = [each for each in wanted or worths if each not in suspects and self._can_confirm(look, each)]
        room = len(wanted) or max(0, _LEAST_RETRAINED - len(suspects)) * self._is_early
        spare = sorted(weighty, key=lambda each: -worths[each])[:room]
        return self._with_stand_ins(self.printed, self._retrained(self.printed, look, suspects + spare), self.subjects)

    def look(
        self, version: Version, activity: str, known: Look, changed: Sequence[Subject] = (), *, is_narrow: bool = False
    ) -> Look:
        """At another version. It retrains for suspects among the `changed`, and takes other dealt cards as `known`.

        If it `is_narrow`, it takes all but the `changed` as known.
        """
        subjects = [each for each in self.subjects if each in changed or not (each.is_dealt or is_narrow)]
        subjects = [each for each in subjects if each not in version.barred]
        usual = _part_for(subjects, _ROUNDS[0]) if is_narrow else _ROUNDS[0]
        evidence = {**known.evidence, **self._screen(version, subjects, usual, activity)}
        asked = [each for each in subjects if each in changed or (each in known.evidence and known.is_shunned(each))]
        look = self._closer(version, Look(evidence, prices_of(version.table), known.margin, version.barred), asked)
        suspects = self._suspects(look, [each for each in subjects if each in changed])
        return self._with_stand_ins(version, self._retrained(version, look, suspects), subjects)

    def second_look(self, before: Look, changed: Sequence[Subject]) -> Look:
        """For players who learned the game before these cards were edited. `before` is of the game as it was then."""
        self._share_risk(len(changed))
        self.printed = self._taught(self.printed, "Learning the game with the changed cards")
        activity, chosen = "Valuing the changed cards", [each for each in changed if not each.is_dealt]
        # A card with a price is held to its peers' prices. Their worth matters only if it goes unused.
        if list(before.evidence) == list(self.subjects) and all(before.price(each) is not None for each in chosen):
            look = self.look(self.printed, activity, before, changed, is_narrow=True)
            if not any(map(look.is_shunned, chosen)):
                return look
        dealt = {each.card: found for each, found in before.evidence.items() if each.is_dealt}
        evidence = {each: dealt[each.card] for each in self.subjects if each.is_dealt and each.card in dealt}
        look = self.look(self.printed, activity, replace(before, evidence=evidence), changed)
        return replace(look, evidence={each: look.evidence[each] for each in self.subjects})  # In the sheet's order.

    def _share_risk(self, subjects: int) -> None:
        self._rows = max(1, math.ceil(subjects / (1 - _RISK_OF_RETRAINED)))

    def _closer(self, version: Version, look: Look, subjects: Sequence[Subject]) -> Look:
        """Each further round goes to those of the subjects that it may yet decide."""
        look = look.knowing(moderated(look.evidence))
        for number, decisions in enumerate(_ROUNDS[1:]):
            if not (doubtful := self._doubtful(look, subjects)):
                break
            look = self._round(version, look, doubtful, f"closer {number}", decisions)
        return look

    def _doubtful(self, look: Look, subjects: Sequence[Subject]) -> list[Subject]:
        return [each for each in subjects if look.needs_more_games(each, self.slack)]

    def _round(self, version: Version, look: Look, subjects: Sequence[Subject], luck: str, usual: int) -> Look:
        fresh = replace(version, luck=f"{version.luck} {luck}")
        more = self._screen(fresh, subjects, _part_for(subjects, usual), "Looking closer at what is still undecided")
        look = look.knowing({each: look.evidence[each].pooled(more[each]) for each in subjects})
        return look.knowing(moderated(look.evidence))

    def _deserves_a_long_round(self, look: Look) -> bool:
        """With no suspect to mend, the allowance is better spent on a table where most is undecided."""
        met = [each for each in self.subjects if look.evidence[each].offered]
        unsure = [each for each in self._doubtful(look, met) if look.verdict(each) == UNDECIDED]
        cost = self._cost(self.printed, PLAYING * _LONG_ROUND)
        may_help = self.slack <= look.margin and 2 * len(unsure) > len(met)
        return may_help and self.allowance.affords(cost) and not self._suspects(look, met)

    @property
    def _is_early(self) -> bool:
        return self.allowance.spent < _FOR_MORE_RETRAINING

    def _suspects(self, look: Look, subjects: Sequence[Subject]) -> list[Subject]:
        """The likeliest to be dominant."""
        suspicions = {each: found for each in subjects if (found := look.suspicion(each)) >= 1}
        suspicions = {each: found for each, found in suspicions.items() if self._can_confirm(look, each)}
        most = _MOST_RETRAINED if self._is_early else _LEAST_RETRAINED
        return sorted(suspicions, key=lambda each: -suspicions[each])[:most]

    def _can_confirm(self, look: Look, subject: Subject) -> bool:
        """Whether its worth would stand out from the noise of a retraining. If not, that could show nothing."""
        found, rows = look.evidence[subject], self._rows_if_retrained(_LEAST_RETRAINED)
        return found.worth.value - found.reach_if_retrained(self._afforded(_RETRAINING) / 2, rows) > look.margin

    def _rows_if_retrained(self, subjects: int) -> int:
        return min(self._rows, math.ceil(subjects / _RISK_OF_RETRAINED))

    def _with_stand_ins(self, version: Version, look: Look, subjects: Sequence[Subject]) -> Look:
        met = (each for each in subjects if not math.isnan(look.evidence[each].worth.value))
        if not (trials := [trial for each in met if (trial := look.as_stand_in(each))]):
            return look
        return look.with_stand_ins(self._screen(version, trials, _GLANCE, "Trying unused cards in the place of others"))

    def _screen(
        self, version: Version, subjects: Sequence[Subject], usual: int, activity: str
    ) -> dict[Subject, Evidence]:
        decisions = self._afforded(usual)
        self._spend(version, PLAYING * usual)
        (done,) = self._worker(
            [self._jobs(version, probes.screen, decisions, lambda _: (subjects, decisions))], activity
        )
        by_subject = zip(*map(probes.read, done), strict=True)
        return {each: Evidence(readings, self._rows) for each, readings in zip(subjects, by_subject, strict=True)}

    def _retrained(self, version: Version, look: Look, subjects: Sequence[Subject]) -> Look:
        if not subjects or not any(version.weights) or not self.can_retrain:
            return look
        return look.knowing(self._retrain(version, {each: look.evidence[each] for each in subjects}))

    def _retrain(self, version: Version, screened: Mapping[Subject, Evidence]) -> Mapping[Subject, Evidence]:
        decisions, activity = self._afforded(_RETRAINING), "Letting the players adapt to the loss of a card or option"
        # Rivals share one win however long they learn. Others would gain by the updates alone.
        controls = version.weights if self._kind == RIVALS else self._learned_on(version, _RETRAINING, activity)

        def jobs(subject: Subject) -> list[Job]:
            return self._jobs(
                version, probes.retrain, decisions, lambda turn: (subject, turn, decisions, controls[turn])
            )

        self._spend(version, len(screened) * _RETRAINING * (1 + PLAYING * (1.5 if self._kind == RIVALS else 2.5)))
        done = self._worker(list(map(jobs, screened)), activity)
        rows = self._rows_if_retrained(len(screened))
        return {
            subject: Evidence([probes.read(each)[0] for each in group], rows, screened[subject])
            for subject, group in zip(screened, done, strict=True)
        }

    def _learned_on(self, version: Version, usual: int, activity: str, *, afresh: bool = False) -> list[bytes]:
        decisions = self._afforded(usual)
        self._spend(version, usual * any(version.weights))
        return self._worker([self._jobs(version, probes.adapt, decisions, lambda _: (decisions, afresh))], activity)[0]

    def _spend(self, version: Version, decisions: float) -> None:
        self.allowance.spent += self._cost(version, decisions)

    def _cost(self, version: Version, decisions: float) -> float:
        return len(version.weights) * seconds_for(self.printed.table, decisions)

    def _afforded(self, usual: int) -> int:
        return max(_LEAST_BUDGET if self.can_retrain else 1, int(usual * self._effort * self._share))

    def _jobs(
        self, version: Version, work: Callable[..., bytes], size: int, more: Callable[[int], Iterable[object]]
    ) -> list[Job]:
        table, jobs = version.table, []
        rules = sorted((name, essence(value)) for name, value in table.rules.items())
        named = [(each.name, each.is_plain) for each in self.subjects]
        for turn, weights in enumerate(version.weights):
            key = stream_key(self._seed, [table.identity, work.__name__, version.luck, turn])
            arguments = (weights, key, *more(turn))
            told = [fingerprint(each) if isinstance(each, bytes) else repr(each) for each in arguments]
            name = digest("worth", table.game.code_hash, rules, named, told)
            jobs.append(Job(name, work, table, arguments, size))
        return jobs


def _part_for(subjects: Sequence[Subject], decisions: int) -> int:
    """Of a whole round."""
    return decisions * min(len(subjects), _FOR_A_WHOLE_ROUND) // _FOR_A_WHOLE_ROUND
