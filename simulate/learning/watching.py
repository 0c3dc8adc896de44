"""Watches a learned player at its own table, and can ask it each decision again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate import budget
from tabletop_balance.simulate.learning.assessment import luck
from tabletop_balance.simulate.learning.glossary import Glossary, Term
from tabletop_balance.simulate.learning.memory import Memory, Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import DecisionShape
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.setting import Setting

Numbers = NDArray[np.float64]

_WATCHED_DECISIONS, _WATCHED_NUMBERS, _MOST_GAMES = 20_000, 2_000_000, 8192  # For each training.
_SHARE_OF_PLAIN_GAMES = 1 / 16


@dataclass(frozen=True)
class Times:
    """The times that one decision was made: a row of each array for each. Options are told as the glossary's moves."""

    number: int
    shape: DecisionShape
    glossary: Glossary
    views: NDArray[np.float32]
    allowed: NDArray[np.bool_]  # By option.
    move_of: NDArray[np.int64]  # By option.
    who: NDArray[np.int64]  # The training, the seat and the character.
    taken: NDArray[np.int64]  # The move.

    @property
    def offered(self) -> NDArray[np.bool_]:
        return self._by_move(self.allowed) > 0

    def pick(self, rows: NDArray[np.int64]) -> "Times":
        picked = self.views[rows], self.allowed[rows], self.move_of[rows], self.who[rows], self.taken[rows]
        return Times(self.number, self.shape, self.glossary, *picked)

    def places(self, term: Term) -> list[int]:
        return [place for field in term.fields for place in self.shape.places[field]]

    def amounts(self, term: Term) -> NDArray[np.float32]:
        assert term.unit
        return self.views[:, self.places(term)[0]] * term.unit

    def with_amount(self, term: Term, amount: float) -> "Times":
        assert term.unit
        return self._with(term, amount / term.unit)

    def shuffled(self, term: Term, random: np.random.Generator) -> "Times":
        """Each time has the term of another."""
        return self._with(term, random.permutation(self.views[:, self.places(term)]))

    def chances(self, players: Sequence[LearnedPlayer]) -> Numbers:
        """Of each move."""
        found = np.zeros(self.allowed.shape)
        for rows, (training, seat, character) in self._by_player():
            ask = players[training].many_chances
            found[rows] = ask(self.number, self.views[rows], self.allowed[rows], seat, character)
        return self._by_move(found)

    def hopes(self, players: Sequence[LearnedPlayer]) -> Numbers:
        """The reward that the player expects."""
        found, values = np.zeros(len(self.views)), np.hstack([self.views, self.allowed], dtype=np.float32)
        for rows, (training, seat, character) in self._by_player():
            found[rows] = players[training].outputs(self.number, values[rows], seat, character)[:, -1]
        return found

    def _with(self, term: Term, values: NDArray[np.float32] | float) -> "Times":
        views = self.views.copy()
        views[:, self.places(term)] = values
        return replace(self, views=views)

    def _by_player(self) -> Iterator[tuple[NDArray[np.bool_], list[int]]]:
        return (((self.who == who).all(axis=1), who.tolist()) for who in np.unique(self.who, axis=0))

    def _by_move(self, by_option: NDArray[np.bool_] | Numbers) -> Numbers:
        times, moves = len(by_option), len(self.glossary.moves)
        cells = self.move_of + moves * np.arange(times)[:, None]
        return np.bincount(cells.ravel(), by_option.ravel(), times * moves).reshape(times, moves).astype(np.float64)


def watch(setting: Setting, players: Sequence[LearnedPlayer], seed: int) -> tuple[int, list[Times]]:
    """The games watched, and for each decision the times that it was a choice between moves."""
    table, shape, games = self_play(setting), players[0].shape, 0
    widest = max(each.numbers + each.options for each in shape.decisions)
    wanted, batches = min(_WATCHED_DECISIONS, _WATCHED_NUMBERS // widest), []
    most_games = budget.games_at_all([table], _MOST_GAMES, _SHARE_OF_PLAIN_GAMES)
    for training, player in enumerate(players):
        arena, rollout = table.game.arena(table, luck(table, seed, "watching", training)), Rollout(shape)
        memory, played, steps = Memory(player), 0, 0
        while steps < wanted and played < most_games:
            count = max(played // 2 // arena.games_at_once, 1) * arena.games_at_once
            rollout.play(arena, memory, played, count)
            batches.append((training, [rollout.views(number) for number in range(len(shape.decisions))]))
            played, steps = played + count, steps + len(rollout.steps)
        games += played
    seen = []
    for number, decision in enumerate(shape.decisions):
        made = np.concatenate([each[number][0] for _, each in batches])
        values = np.concatenate([each[number][1] for _, each in batches])
        trainings = np.concatenate([np.full(len(each[number][0]), training) for training, each in batches])
        who, views = np.column_stack([trainings, made["seat"], made["character"]]), values[:, : decision.numbers]
        glossary, allowed = table.game.glossary(table, decision), values[:, decision.numbers :] > 0
        move_of = _moves(glossary, decision, views)
        taken = move_of[np.arange(len(made)), made["option"]]
        times = Times(number, decision, glossary, views, allowed, move_of, who, taken)
        seen.append(times.pick(np.flatnonzero(times.offered.sum(axis=1) > 1)))
    return games, seen


def _moves(glossary: Glossary, decision: DecisionShape, views: NDArray[np.float32]) -> NDArray[np.int64]:
    numbers = {name: views[:, places[0]] for name, places in decision.places.items() if len(places) == 1}
    moves = glossary.move_of(numbers) if glossary.move_of else np.arange(decision.options)
    return np.broadcast_to(moves, (len(views), decision.options))
