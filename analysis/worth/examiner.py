"""Has the probes done for versions of one table, each by all of its trainings, within a budget."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.worth import probes
from tabletop_balance.analysis.worth.evidence import Evidence
from tabletop_balance.analysis.worth.subjects import Edits, Subject, edited, prices_of, subjects_of, without
from tabletop_balance.analysis.worth.verdicts import Look
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.ending import RIVALS, SCORE
from tabletop_balance.simulate.files import fingerprint
from tabletop_balance.simulate.learning.config import DECISIONS
from tabletop_balance.simulate.learning.ensemble import TRAININGS
from tabletop_balance.simulate.learning.jobs import Job
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.rng import stream_key
from tabletop_balance.simulate.setting import Setting

# In decisions for each training, at an effort of 1. None of them grows with the cards.
_SCREENING, _GLANCE, _RETRAINING, _REPRICING, _RELEARNING = 3_000_000, 600_000, 600_000, 1_250_000, 2_500_000
_LEAST_BUDGET = 100_000  # With less, a player does not find the next best choice.
_MOST_RETRAINED, _LEAST_RETRAINED = 6, 3

# Does groups of jobs, while it tells the designer of an activity.
Worker = Callable[[Sequence[Sequence[Job]], str], list[list[bytes]]]


@dataclass(frozen=True)
class Version:
    table: Setting
    weights: Sequence[bytes]  # By training. Each is empty in a game without decisions.
    luck: str = ""
    barred: frozenset[Subject] = frozenset()


class Examiner:
    def __init__(self, setting: Setting, seed: int, margin: float, slack: float, worker: Worker) -> None:
        """`setting` seats one learned player, who is trained, unless the game has no decisions.

        `slack` is what better players could gain on it.
        """
        learned = next(iter(setting.learned.values()), None)
        weights = learned.ensemble.weights if learned and learned.ensemble else [b""] * TRAININGS
        self.printed = Version(self_play(setting), weights)
        self.subjects, self.slack = subjects_of(setting), slack
        self._seed, self._margin, self._worker = seed, margin, worker
        self._effort, self._kind = learned.effort if learned else 1.0, setting.game.ending.kind(setting.players)
        self._rows, self._share = 1, budget.share(self.printed.table, DECISIONS)

    @property
    def can_retrain(self) -> bool:
        """In slow plain play the players are only watched, since a few games would teach them nothing."""
        return self._share == 1 or 2 * _RETRAINING * self._effort * self._share >= _LEAST_BUDGET

    def adapted(self, edits: Edits, barred: Collection[Subject], luck: str, activity: str) -> Version:
        """The game with other cards, and with options barred to all, once its players have learned it."""
        version = self._version(edits, barred, luck)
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

    def look(self, version: Version, activity: str, known: Look | None = None, changed: Sequence[Subject] = ()) -> Look:
        """Screens the subjects, and retrains for the suspects.

        A first look also retrains for the `changed`, or else for the weightiest. A later one retrains only for
        suspects among the `changed`, and takes all other dealt cards from `known`.
        """
        subjects = [each for each in self.subjects if not (known and each.is_dealt) or each in changed]
        subjects = [each for each in subjects if each not in version.barred]
        evidence = self._screen(version, subjects, _SCREENING, activity)
        if known:
            evidence, margin = {**known.evidence, **evidence}, known.margin
        else:
            self._rows = max(1, sum(bool(found.offered) for found in evidence.values()))
            evidence = {subject: replace(found, rows=self._rows) for subject, found in evidence.items()}
            margin = self._margin * (evidence[subjects[0]].scale if self._kind == SCORE else 1)
        look = Look(evidence, prices_of(version.table), margin, version.barred)
        met = [each for each in subjects if not math.isnan(evidence[each].worth.value)]
        if vague := [each for each in met if look.is_shunned(each) and look.verdict(each) == UNDECIDED]:
            closer = replace(version, luck=f"{version.luck} closer")
            evidence = {**evidence, **self._screen(closer, vague, _SCREENING // 2, "Looking closer at what is unused")}
        suspicions = {each: look.suspicion(each) for each in met if not known or each in changed}
        suspects = sorted((each for each in suspicions if suspicions[each] >= 1), key=lambda each: -suspicions[each])
        rest = sorted((each for each in met if each not in suspects), key=lambda each: -evidence[each].worth.value)
        spare = (
            [each for each in met if each in changed] if changed else rest[: max(0, _LEAST_RETRAINED - len(suspects))]
        )
        retrained = {each: evidence[each] for each in (*suspects[:_MOST_RETRAINED], *([] if known else spare))}
        look = replace(look, evidence={**evidence, **self._retrain(version, retrained)})
        if not (trials := [trial for each in met if (trial := look.as_stand_in(each))]):
            return look
        return look.with_stand_ins(self._screen(version, trials, _GLANCE, "Trying unused cards in the place of others"))

    def _screen(
        self, version: Version, subjects: Sequence[Subject], usual: int, activity: str
    ) -> dict[Subject, Evidence]:
        decisions = self._afforded(usual)
        (done,) = self._worker(
            [self._jobs(version, probes.screen, decisions, lambda _: (subjects, decisions))], activity
        )
        by_subject = zip(*map(probes.read, done), strict=True)
        return {each: Evidence(readings, self._rows) for each, readings in zip(subjects, by_subject, strict=True)}

    def _retrain(self, version: Version, screened: Mapping[Subject, Evidence]) -> Mapping[Subject, Evidence]:
        if not screened or not any(version.weights) or not self.can_retrain:
            return {}
        decisions, activity = self._afforded(_RETRAINING), "Letting the players adapt to the loss of a card or option"
        # Rivals share one win however long they learn. Others would gain by the updates alone.
        controls = version.weights if self._kind == RIVALS else self._learned_on(version, _RETRAINING, activity)

        def jobs(subject: Subject) -> list[Job]:
            return self._jobs(
                version, probes.retrain, decisions, lambda turn: (subject, turn, decisions, controls[turn])
            )

        done = self._worker(list(map(jobs, screened)), activity)
        return {
            subject: Evidence([probes.read(each)[0] for each in group], self._rows, screened[subject])
            for subject, group in zip(screened, done, strict=True)
        }

    def _learned_on(self, version: Version, usual: int, activity: str, *, afresh: bool = False) -> list[bytes]:
        decisions = self._afforded(usual)
        return self._worker([self._jobs(version, probes.adapt, decisions, lambda _: (decisions, afresh))], activity)[0]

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
