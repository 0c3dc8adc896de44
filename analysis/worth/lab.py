"""One trained player at one table, where each game has the same luck whatever is taken away."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.analysis.worth.subjects import Subject, box_of
from tabletop_balance.simulate.game.seating import RANDOM_CARD
from tabletop_balance.simulate.game.shapes import known_shape
from tabletop_balance.simulate.learning import storage
from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.probe import NOBODY, PROBE
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.learning.weights import refitted
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import CHOICES, DEALT

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]

FEWEST_GAMES = 64
_GAMES_AT_ONCE, _FIRST_GAMES = 2048, 16
LEAST_LENGTH = 4  # What a game counts for at least, in decisions.
_RECORDED_VALUES, _KEPT_FLAGS, _MOST_KEPT_GAMES = 2_000_000, 16_000_000, 20_000


class Choices(NamedTuple):
    """Each time that one decision had several options, in order of play."""

    games: NDArray[np.int64]
    seats: NDArray[np.int64]
    picks: NDArray[np.int64]
    chances: NDArray[np.float32]
    counts: NDArray[np.int64]  # Of the options that were allowed and not barred.
    allowed: Flags

    def tally(self, rows: NDArray[np.intp]) -> NDArray[np.int64]:
        """For each option, how often it was offered in these rows, and how often picked."""
        return np.array([self.allowed[rows].sum(axis=0), np.bincount(self.picks[rows], None, self.allowed.shape[1])])


@dataclass(frozen=True)
class Played:
    """A run of games, which are numbered from 0 here."""

    rewards: Numbers  # By game and seat. NaN for a game that was skipped.
    choices: Mapping[str, Choices]
    dealt: Mapping[str, Flags]  # For each sheet, by game, seat and card.

    def touched(self, subject: Subject) -> Flags:
        """By game and seat: whether it would have gone otherwise without the subject."""
        if subject.is_dealt:
            return self.dealt[subject.sheet][..., subject.number]
        own, touched = self.choices[subject.decision], np.zeros(self.rewards.shape, np.bool_)
        rows = np.isin(own.picks, subject.barred)
        touched[own.games[rows], own.seats[rows]] = True
        return touched


def player_of(weights: bytes) -> LearnedPlayer:
    return storage.from_bytes(weights, "a kept training")


def fitted_player(weights: bytes, table: Setting) -> LearnedPlayer:
    """It may have learned with other cards."""
    return refitted(player_of(weights), known_shape(table).catalogues)


class Lab:
    def __init__(self, table: Setting, weights: bytes, key: Key, told: Told) -> None:
        self.table, self._key, self._told = table, key, told
        self._arena = table.game.arena(table, key)
        self._player = fitted_player(weights, table) if weights else LearnedPlayer.untrained(self._arena.shape)
        self._shape, self._memory = self._player.shape, Memory(self._player, table.bars)
        self._rollout = Rollout(self._shape)
        self._sheets = {
            each.name: each.cards(table.rules[each.name], table.players) for each in box_of(table.game).sheets
        }
        self._cards = 1 + max(map(len, self._sheets.values()), default=0)

    @cached_property
    def length(self) -> float:
        """The work of a game, in decisions."""
        dealt = np.zeros((_FIRST_GAMES, self.table.players, len(self._sheets), self._cards), np.bool_)
        self._batch(self._probe(), 0, np.ones(_FIRST_GAMES, np.bool_), dealt, is_recorded=True)
        return max(LEAST_LENGTH, len(self._rollout.steps) / _FIRST_GAMES, float(dealt.sum()) / _FIRST_GAMES / 8)

    def games_for(self, decisions: float) -> int:
        return max(FEWEST_GAMES, int(decisions / self.length))

    @property
    def games_kept(self) -> int:
        """The most games to ask `usual` for at once."""
        options = max((each.options for each in self._shape.decisions), default=0)
        flags = self.length * options + self.table.players * len(self._sheets) * self._cards
        return int(min(max(_KEPT_FLAGS / (flags + 64 * self.length), 1), _MOST_KEPT_GAMES))

    def census(self, subjects: Sequence[Subject], games: int) -> list[Numbers]:
        """For each subject and seat: the times a game that it is offered, and taken."""
        seated = self_play(self.table, self._player)
        # The run has checked this code against plain Python already.
        seated = seated.knowing({slot: replace(each, is_first=False) for slot, each in seated.learned.items()})
        tallies = self.table.game.prepare(seated, self._key).play(0, games)
        untallied = {each.decision for each in subjects if not each.is_dealt and CHOICES + each.decision not in tallies}
        # A game without cards keeps no such tally.
        watched = min(games, self.games_kept)
        choices = self.usual(0, watched, untallied).choices if untallied else {}

        def met(subject: Subject) -> NDArray[Any]:
            if subject.is_dealt:
                return np.asarray(tallies[DEALT + subject.sheet][:, [subject.number] * 2] / games)
            if (own := choices.get(subject.decision)) is None:
                return np.asarray(tallies[CHOICES + subject.decision][:, subject.number] / games)
            hits = own.allowed[:, subject.number], own.picks == subject.number
            return np.array([np.bincount(own.seats[each], None, self.table.players) / watched for each in hits]).T

        return list(map(met, subjects))

    def rewards(self, table: Setting, first: int, games: int) -> Numbers:
        """By game and seat, under the bars and swaps of `table`."""
        arena = self._arena if table.swaps == self.table.swaps else table.game.arena(table, self._key)
        memory, parts = Memory(self._player, table.bars), []
        for start in range(first, first + games, _GAMES_AT_ONCE):
            self._told(0)
            parts.append(memory.expect_rewards(start, min(_GAMES_AT_ONCE, first + games - start)))
            arena.play(memory.address, start, len(parts[-1]))
        return np.concatenate(parts).astype(np.float64)

    def usual(self, first: int, games: int, decisions: Collection[str]) -> Played:
        """With the choices made at these decisions."""
        return self._played(self._probe(), first, np.ones(games, np.bool_), decisions)

    def without(self, subject: Subject, seat: int, first: int, wanted: Flags) -> Played:
        """Only the games that are `wanted`. Any other that the subject has not touched would go as it usually does."""
        probe = self._probe(seat)
        if subject.is_dealt:
            place = list(self._sheets).index(subject.sheet)
            plain = box_of(self.table.game).sheets[place].plain
            probe["sheet"], probe["card"] = place, subject.number
            probe["instead"] = self._sheets[subject.sheet][plain] if plain else RANDOM_CARD
            return self._played(probe, first, wanted, ())
        number = self._shape.number_of(subject.decision)
        vetoed = np.isin(np.arange(self._shape.decisions[number].options), subject.barred)
        probe["decision"], probe["vetoed"] = number, vetoed.ctypes.data
        return self._played(probe, first, wanted, [subject.decision])

    def _probe(self, seat: int = NOBODY) -> Any:
        probe: Any = np.zeros((), PROBE)
        probe["seat"], probe["decision"], probe["sheet"] = seat, -1, -1
        probe["sheets"], probe["cards"] = len(self._sheets), self._cards
        return probe

    def _played(self, probe: Any, first: int, wanted: Flags, decisions: Collection[str]) -> Played:
        """A few games at a time, since a rollout holds every view."""
        widest = max((each.numbers + each.options for each in self._shape.decisions), default=1)
        at_once = int(min(max(_RECORDED_VALUES / widest / self.length, 1), _GAMES_AT_ONCE))
        rewards, numbers = np.full((len(wanted), self.table.players), np.nan), np.flatnonzero(wanted)
        dealt = np.zeros((*rewards.shape, len(self._sheets), self._cards * (probe["seat"] == NOBODY)), np.bool_)
        parts: dict[str, list[Choices]] = {name: [] for name in decisions}
        for place in range(0, len(numbers), at_once):
            self._told(0)
            start, end = int(numbers[place]), int(numbers[place : place + at_once][-1]) + 1
            rewards[start:end] = self._batch(
                probe, first + start, wanted[start:end], dealt[start:end], is_recorded=bool(parts)
            )
            for name, own in parts.items():
                own.append(self._choices(name, start))
        choices = {name: Choices._make(map(np.concatenate, zip(*own, strict=True))) for name, own in parts.items()}
        return Played(rewards, choices, {name: dealt[:, :, place] for place, name in enumerate(self._sheets)})

    def _batch(self, probe: Any, first: int, wanted: Flags, dealt: Flags, *, is_recorded: bool) -> NDArray[np.float32]:
        wanted = np.ascontiguousarray(wanted)
        probe["wanted"], probe["dealt"] = wanted.ctypes.data, dealt.ctypes.data
        self._memory.state["probe"] = probe.ctypes.data
        if is_recorded:
            self._rollout.play(self._arena, self._memory, first, len(wanted))
        else:
            self._memory.state["step_room"] = 0
            self._memory.expect_rewards(first, len(wanted))
            self._arena.play(self._memory.address, first, len(wanted))
        return self._memory.rewards

    def _choices(self, decision: str, start: int) -> Choices:
        """Those in the rollout, whose first game is to be numbered `start`."""
        number = self._shape.number_of(decision)
        steps, values = self._rollout.views(number)
        games, seats, picks, counts = (
            steps[each].astype(np.int64) for each in ("game", "seat", "option", "option_count")
        )
        allowed = values[:, self._shape.decisions[number].numbers :] != 0
        return Choices(start + games, seats, picks, steps["chance"], counts, allowed)
