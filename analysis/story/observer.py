"""Has one table's story worked out, as cached jobs, within a budget that goes by the effort and the games asked for."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

from tabletop_balance.analysis.results.observations import POINTS, Combo, Plan, Stakes, Suspense, suspense_from_json
from tabletop_balance.analysis.results.worth import DEALT, Valuation
from tabletop_balance.analysis.story import combos, plans, stakes, suspense
from tabletop_balance.analysis.story.forecasts import FEWEST_GAMES, Watcher
from tabletop_balance.analysis.worth.allowance import share_of_steps
from tabletop_balance.analysis.worth.examiner import Worker
from tabletop_balance.analysis.worth.subjects import Subject, subjects_of
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE
from tabletop_balance.simulate.files import fingerprint
from tabletop_balance.simulate.learning.assessment import Told, is_score, luck
from tabletop_balance.simulate.learning.ensemble import TRAININGS
from tabletop_balance.simulate.learning.jobs import Job
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.setting import Setting

_SHARE_OF_PLAIN_GAMES = 1 / 8
# In decisions at an effort of 1: what all the plans together train for at a table of two, and the most for one.
_FOR_ALL_PLANS, _FOR_A_PLAN = 5_000_000, 1_250_000
_LEAST_FOR_A_PLAN = 200_000  # With less, old habits stay.
# The same: to measure a plan, and for each training to screen the pairs and to retest them.
_MEASURING, _SCREENING, _RETESTING = 400_000, 750_000, 1_250_000
_GAMES_FOR_A_PLAN, _FEWEST_TO_RETEST = (1000, 10_000), 1500
_MOST_CARDS = 60


Gained = Mapping[Subject, float]  # How often in a game a seat comes by a card, in each way.


def gained_in(valued: Valuation, setting: Setting) -> Gained:
    """To name or to discard a card is no way to come by it."""
    taken = {(row.decision, row.card): row.taken for row in valued.rows if row.is_card and row.sheet}
    return {each: taken[way] for each in subjects_of(setting) if (way := (each.decision or DEALT, each.card)) in taken}


class Observer:
    def __init__(self, setting: Setting, seed: int, most_games: int, worker: Worker) -> None:
        """`setting` seats one learned player, who is trained, unless the game has no decisions."""
        learned = next(iter(setting.learned.values()), None)
        self._weights = learned.ensemble.weights if learned and learned.ensemble else (b"",) * TRAININGS
        self._table = self_play(setting)
        self._effort = (learned.effort if learned else 1.0) * share_of_steps(self._table)
        self._seed, self._worker = seed, worker
        self._games = budget.games_at_all([self._table], most_games, _SHARE_OF_PLAIN_GAMES)

    @property
    def can_watch(self) -> bool:
        """Slow plain play affords too few games to check the chances."""
        return any(self._weights) and self._games >= FEWEST_GAMES

    def watching(self, *, with_stakes: bool) -> Job:
        """`watched` reads what it returns."""
        size = suspense.DECISIONS + stakes.DECISIONS * with_stakes
        return self._job(_watch, size, self._weights, self._seed, self._games, with_stakes)

    def plans(self, points: Mapping[str, float], score: float, gained: Gained, length: float) -> list[Plan]:
        """`points` has the most that any style averages from each source, and `length` the decisions in a game."""
        table = self._table
        pushes = plans.toward_sources(points, score, is_score=is_score(table))
        sources = [each.name for each in pushes]
        pushes = [plans.Push(), *pushes, *plans.toward_kinds(table, gained)]
        afforded = _FOR_ALL_PLANS * 3 / (table.players + 1)  # Each more seat adds half of the first's work.
        decisions = int(self._effort * min(_FOR_A_PLAN, afforded / len(pushes)))
        if len(pushes) == 1 or decisions < _LEAST_FOR_A_PLAN or table.obstacles:
            return []
        fewest, most = _GAMES_FOR_A_PLAN
        games = int(min(max(_MEASURING * self._effort / length, fewest * table.players), most, self._games))

        def job(push: plans.Push) -> Job:
            asked = sources if push.family in ("", POINTS) else []
            return self._job(plans.try_out, decisions, self._weights[:2], self._seed, push, asked, decisions, games)

        (done,) = self._worker([list(map(job, pushes))], "Training players who each go for one way to win")
        return plans.judged(pushes, done, is_score=is_score(table))

    def combos(self, gained: Gained, length: float) -> tuple[list[Combo], int]:
        """The pairs that were retested, and how many were screened. Of a large game, the commonest cards take part."""
        by_card: dict[tuple[str, str], list[Subject]] = {}
        for each in sorted((way for way in gained if gained[way] and not way.is_plain), key=lambda way: -gained[way]):
            by_card.setdefault(each.card, []).append(each)
        cards = sorted(list(by_card.values())[:_MOST_CARDS], key=lambda ways: (ways[0].sheet, ways[0].number))
        screened, retested = (int(min(each * self._effort / length, self._games)) for each in (_SCREENING, _RETESTING))
        if len(cards) < 2 or retested < _FEWEST_TO_RETEST or self._table.obstacles:
            return [], 0
        pairs = combos.likeliest(self._by_training(combos.screen, "Looking for pairs of cards", cards, screened))
        if not pairs:
            return [], 0
        done = self._by_training(combos.retest, "Retesting the likeliest pairs", cards, pairs, retested)
        found = combos.judged([ways[0].name for ways in cards], pairs, done, is_score=is_score(self._table))
        return found, len(cards) * (len(cards) - 1) // 2

    def _by_training(self, work: Callable[..., bytes], activity: str, *arguments: object) -> list[bytes]:
        keys = (luck(self._table, self._seed, "combos", work.__name__, turn) for turn in range(len(self._weights)))
        jobs = [self._job(work, 1, weights, key, *arguments) for weights, key in zip(self._weights, keys, strict=True)]
        return self._worker([jobs], activity)[0]

    def _job(self, work: Callable[..., bytes], size: int, weights: bytes | Sequence[bytes], *more: object) -> Job:
        table, player = self._table, fingerprint(weights if isinstance(weights, bytes) else b"".join(weights))
        rules = sorted((name, essence(value)) for name, value in table.rules.items())
        key = digest("story", work.__name__, table.game.code_hash, table.identity, rules, player, more)
        return Job(key, work, table, (weights, *more), size)


def _watch(table: Setting, weights: Sequence[bytes], seed: int, games: int, with_stakes: bool, told: Told) -> bytes:
    kind, found = table.game.ending.kind(table.players), dict[str, Suspense | Stakes | None]()
    try:
        # Only who won tells the teams apart, which it cannot do for more than two.
        if kind in (RIVALS, COOPERATIVE) or len(table.game.ending.teams) == 2:
            watcher = Watcher(table, weights, seed, "suspense", told)
            found["suspense"] = suspense.watch(watcher, games, are_rivals=kind == RIVALS)
        if with_stakes:
            watcher = Watcher(table, weights, seed, "stakes", lambda made: told(suspense.DECISIONS + made))
            found["stakes"] = stakes.watch(watcher, games, table.players, is_score=kind == SCORE)
    except UnlearnableError:  # Picks at random may stall a game.
        pass
    return json.dumps(found, default=asdict).encode()


def watched(written: bytes) -> tuple[Suspense | None, Stakes | None]:
    """A sum's last bits depend on the processor, so they are dropped."""
    found = json.loads(written, parse_float=lambda text: float(f"{float(text):.4g}"))
    chances, costs = found.get("suspense"), found.get("stakes")
    return chances and suspense_from_json(chances), costs and Stakes(**costs)
