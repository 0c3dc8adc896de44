"""One training's part in a valuation. Each job depends only on what it is given, so it can be done anywhere."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.worth.lab import FEWEST_GAMES, Choices, Flags, Lab, Numbers, Played, player_of
from tabletop_balance.analysis.worth.subjects import Subject, without
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning import storage
from tabletop_balance.simulate.learning.assessment import Told, is_score
from tabletop_balance.simulate.learning.training import train
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting

_FOR_THE_CENSUS, _LEAST_FOR_THE_USUAL = 1 / 16, 1 / 6  # Of a screening's games.
_FEWEST_REPLAYS = 24
_COMPARED_FLAGS = 500_000  # The most that one subject's rivalry reads of one run of games.
_PREFERRED = 1.5  # Times an even chance. A player to whom it is all the same takes anything, but prefers nothing.
_LATER_GAMES = 2**30  # The number of a game that no screening reaches.


@dataclass(frozen=True)
class Reading:
    """What one training shows of one subject. Counts leave out the decisions that had only one option."""

    offered: float = 0.0  # Times a game, to one seat.
    taken: float = 0.0
    loss: float = 0.0  # Of a seat's reward, when it goes without.
    variance: float = 0.0  # Of that mean, by luck alone.
    games: int = 0  # Counted for each seat. It is 0 if the rules break, or never end, without it.
    scale: float = 1.0  # A whole win, or the size of a score.
    even: float = 0.0  # How often blind choice would have picked it.
    picked: int = 0
    preferred: int = 0  # The picks that the player clearly favoured.
    # For each option: how often it was offered beside the subject, and then picked. Then the same under the bar.
    rivalry: Sequence[Sequence[int]] = field(default_factory=list)
    length: float = 1.0  # Of a game, in decisions.

    @property
    def is_broken(self) -> bool:
        return bool(self.offered and not self.games)

    def pooled(self, other: "Reading") -> "Reading":
        """With that of other games."""
        if not (self.games and other.games):
            return max(self, other, key=lambda each: (each.is_broken, each.games))
        games = self.games + other.games
        mine, theirs = self.games / games, other.games / games
        return replace(
            self,
            offered=mine * self.offered + theirs * other.offered,
            taken=mine * self.taken + theirs * other.taken,
            loss=mine * self.loss + theirs * other.loss,
            variance=mine**2 * self.variance + theirs**2 * other.variance,
            games=games,
            even=self.even + other.even,
            picked=self.picked + other.picked,
            preferred=self.preferred + other.preferred,
            rivalry=np.add(self.rivalry, other.rivalry).tolist(),
        )


def adapt(table: Setting, weights: bytes, key: Key, decisions: int, afresh: bool, told: Told) -> bytes:
    """The player, once it has learned on at this table, or a new one that has learned only there."""
    if not weights:
        return weights
    arena, start = table.game.arena(table, key), None if afresh else player_of(weights)
    is_slow = bool(table.obstacles)
    training = train(arena, key[0], decisions, start=start, bars=table.bars, progress=told, is_slow=is_slow)
    return storage.to_bytes(training.player)


def screen(table: Setting, weights: bytes, key: Key, subjects: Sequence[Subject], decisions: int, told: Told) -> bytes:
    """Each seat goes without each subject in turn, and nobody adapts. All of them share `decisions`."""
    return _written(_screened(Lab(table, weights, key, told), subjects, decisions, told)[0])


def retrain(
    table: Setting,
    weights: bytes,
    key: Key,
    subject: Subject,
    turn: int,
    decisions: int,
    control: bytes,
    told: Told,
) -> bytes:
    """As `screen`, but the table then learns to play with one seat going without. `turn` picks that seat.

    What learning changes there corrects the mean of all seats, so that their differences do not pass for the
    trainings'. `control` has learned for as long with nothing taken away.
    """
    lab = Lab(table, weights, key, told)
    (reading,), (seats,) = _screened(lab, [subject], decisions // 2, lambda _decisions: told(0))
    if not reading.games:
        return _written([reading])
    seat, games = seats[turn % len(seats)], lab.games_for(decisions / 2)
    poorer = without(table, subject, seat)
    try:
        learned = adapt(poorer, weights, stream_key(0, [*key, subject.name]), decisions, False, told)
        after = Lab(poorer, learned, key, told)
        change = lab.rewards(poorer, _LATER_GAMES, games) - after.rewards(poorer, _LATER_GAMES, games)
        if not subject.is_dealt:
            watched = after.usual(0, min(after.games_kept, games // 4), [subject.decision]).choices[subject.decision]
            barred = watched.tally(np.flatnonzero(watched.allowed[:, subject.number] & (watched.seats == seat)))
            reading = replace(reading, rivalry=[*reading.rivalry[:2], *barred.tolist()])
    except BalanceError:
        return _written([Reading(reading.offered, reading.taken, scale=reading.scale)])
    if control != weights:
        change += Lab(table, control, key, told).rewards(table, _LATER_GAMES, games)
        change -= lab.rewards(table, _LATER_GAMES, games)
    loss, variance = float(change[:, seat].mean()), float(change[:, seat].var(ddof=1)) / games
    return _written([replace(reading, loss=reading.loss + loss, variance=reading.variance + variance)])


def _screened(
    lab: Lab, subjects: Sequence[Subject], decisions: int, told: Told
) -> tuple[list[Reading], list[list[int]]]:
    """Each subject's reading, and the seats that meet it.

    One set of games is played as usual, and serves them all. Only a game in which a seat took a subject, or was dealt
    it, is played again without it.
    """
    afforded = lab.games_for(decisions)
    met = lab.census(subjects, max(FEWEST_GAMES, int(_FOR_THE_CENSUS * afforded)))
    games, shares = _plan(np.array([np.minimum(each[:, 1], 1).sum() for each in met]), afforded)
    comparisons = [_Comparison(lab, *each) for each in zip(subjects, met, strict=True)]
    watched, rewards = {each.decision for each in subjects if not each.is_dealt}, np.zeros(3)
    runs = -(-games // lab.games_kept)
    count = -(-games // runs)
    for run in range(runs):
        first = afforded + run * count  # Beyond the census, by which the games were shared out.
        usual = lab.usual(first, count, watched)
        rewards += usual.rewards.size, usual.rewards.sum(), np.square(usual.rewards).sum()
        for place, (comparison, share) in enumerate(zip(comparisons, shares, strict=True)):
            told(int(decisions * (run + place / len(subjects)) / runs))
            comparison.add(usual, first, max(2, int(share * count)))
    mean, square = (rewards[1:] / rewards[0]).tolist()
    size = max(abs(mean), max(0.0, square - mean**2) ** 0.5)
    scale = size if size and is_score(lab.table) else 1.0
    readings = [replace(each.reading(), scale=scale, length=lab.length) for each in comparisons]
    return readings, [each.seats for each in comparisons]


def _plan(replays: Numbers, afforded: int) -> tuple[int, Numbers]:
    """How many games to play as usual, and the share of them in which each subject is taken away.

    `replays` has the most that each needs for one such game. The common get an equal number, and the rare all they can.
    """
    games = max(FEWEST_GAMES, int(afforded * max(_LEAST_FOR_THE_USUAL, 1 / (1 + replays.sum()))))
    needs = np.sort(games * replays)
    # If the first few get all that they need, the others may have this many each.
    quotas = (afforded - games - np.cumsum(needs) + needs) / np.arange(len(needs), 0, -1)
    return games, np.minimum(1, max(_FEWEST_REPLAYS, quotas.max()) / np.maximum(games * replays, 1))


class _Comparison:
    """Sums what one subject's games show, with it and without."""

    def __init__(self, lab: Lab, subject: Subject, met: Numbers) -> None:
        self._lab, self._subject = lab, subject
        self.seats: list[int] = np.flatnonzero(met[:, 0]).tolist()
        self._found = Reading(*met[self.seats].mean(axis=0).tolist()) if self.seats else Reading()
        self._losses, self._is_broken = np.zeros(3), False  # Their count, sum and sum of squares.

    def add(self, usual: Played, first: int, games: int) -> None:
        """Of the `usual` games, which are numbered from `first`, it compares so many."""
        if self._is_broken or not self.seats:
            return
        subject, touched = self._subject, usual.touched(self._subject)[:games]
        try:
            replays = {
                seat: self._lab.without(subject, seat, first, touched[:, seat])
                for seat in self.seats
                if touched[:, seat].any()
            }
        except BalanceError:
            self._is_broken = True
            return
        losses = np.zeros(len(touched))
        for seat, replay in replays.items():
            losses += np.nan_to_num(usual.rewards[:games, seat] - replay.rewards[:, seat]) / len(self.seats)
        self._losses += len(losses), losses.sum(), np.square(losses).sum()
        if not subject.is_dealt:
            barred = {seat: each.choices[subject.decision] for seat, each in replays.items()}
            self._add_choices(usual.choices[subject.decision], touched, barred)

    def _add_choices(self, usual: Choices, touched: Flags, replays: dict[int, Choices]) -> None:
        option, found = self._subject.number, self._found
        rows = np.flatnonzero(usual.allowed[:, option])
        even, is_picked = 1 / usual.counts[rows], usual.picks[rows] == option
        compared = rows[: _COMPARED_FLAGS // usual.allowed.shape[1]]
        end = min(len(touched), usual.games[rows[len(compared)]] + 1) if len(compared) < len(rows) else len(touched)
        early = rows[usual.games[rows] < end]
        barred = self._under_the_bar(usual, early[~touched[usual.games[early], usual.seats[early]]])
        for seat, own in replays.items():
            is_kept = own.allowed[:, option] & (own.seats == seat) & (own.games < end)
            barred += self._under_the_bar(own, np.flatnonzero(is_kept))
        self._found = replace(
            found,
            even=found.even + float(even.sum()),
            picked=found.picked + int(is_picked.sum()),
            preferred=found.preferred + int((is_picked & (usual.chances[rows] > _PREFERRED * even)).sum()),
            rivalry=np.add(found.rivalry or 0, [*usual.tally(compared), *barred]).tolist(),
        )

    def _under_the_bar(self, choices: Choices, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        """A pick that the bar forces is not counted."""
        left = choices.counts[rows] - choices.allowed[rows[:, None], list(self._subject.barred)].sum(axis=1)
        return choices.tally(rows[left != 1])

    def reading(self) -> Reading:
        games, total, squares = self._losses.tolist()
        if self._is_broken or not games:
            return Reading(self._found.offered, self._found.taken)
        variance = max(0.0, squares - total**2 / games) / (games - 1) / games
        return replace(self._found, loss=total / games, variance=variance, games=int(games) * len(self.seats))


def _written(readings: Sequence[Reading]) -> bytes:
    return json.dumps(list(map(vars, readings))).encode()


def read(written: bytes) -> list[Reading]:
    """A sum's last bits depend on the processor, so they are dropped."""
    return [Reading(**each) for each in json.loads(written, parse_float=lambda text: float(f"{float(text):.8g}"))]
