"""The model of one version's plays: a strength for each character and seat, and a skill for each player."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import bdtrc

from tabletop_balance.analysis.playtests import logit
from tabletop_balance.analysis.playtests.logit import Contests, Floats, Ints, Sparse
from tabletop_balance.analysis.playtests.record import UNKNOWN, Record, Tables
from tabletop_balance.analysis.results.run import CHARACTER, SEAT

# Prior spreads, in log odds: of a strength, of its change with table size, and of the skill of those who favour it.
STRENGTH_SPREAD, SIZE_SPREAD, REGULARS_SPREAD = 1.5, 0.5, 3.5
_LEAST_HABIT, _HABIT_BY_CHANCE = 3, 0.01
_LIKENESS_BY_CHANCE = 2.5  # In standard errors.
_MOST_DEALT_CELLS = 400_000


class Trait(NamedTuple):
    by: str
    number: int  # A place in `Record.characters`, or a seat from 1.


def ones_at(columns: Ints, width: int) -> Sparse:
    """A row for each entry, with a 1 in that column, or nothing if it is negative."""
    known = columns >= 0
    edges = np.concatenate([[0], np.cumsum(known)])
    return sparse.csr_array((np.ones(edges[-1]), columns[known], edges), shape=(len(columns), width))


class Size:
    """The plays at one table size, as arrays of a row for each play."""

    def __init__(self, tables: Tables, hands: Sequence[Sequence[int]]) -> None:
        self.size, self.plays = tables.size, tables.plays
        self.players, self.seats, self.won, held = (
            np.array(each, np.int64).reshape(-1, self.size)
            for each in (tables.players, tables.seats, tables.won, tables.hands)
        )
        seen, places = np.unique(held, return_inverse=True)
        self.hands = places.reshape(held.shape)
        # An unrecorded character has a strength of its own, so that it does not pass for an average one.
        self.held = [hands[each] or [UNKNOWN] for each in seen]
        characters = {each: None for hand in self.held for each in hand}
        column = {each: place for place, each in enumerate(sorted(characters))}
        self.traits = [Trait(CHARACTER, each) for each in column] + [Trait(SEAT, n + 1) for n in range(self.size)]
        cells = [(row, column[each]) for row, hand in enumerate(self.held) for each in hand]
        self._by_hand = sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))

    def rows(self, hands: Ints, seats: Ints) -> Sparse:
        """Which traits each entrant is known to have."""
        return sparse.hstack([self._by_hand[hands.ravel()], ones_at(seats.ravel() - 1, self.size)], format="csr")

    @cached_property
    def known(self) -> Sparse:
        return self.rows(self.hands, self.seats)

    def design(self, hands: Ints, seats: Ints) -> Sparse:
        """Where only some seats are known, the other players each stand for an average of the seats left."""
        known = self.rows(hands, seats)
        partly = np.flatnonzero(seats.any(axis=1) & ~seats.all(axis=1))
        if not len(partly):
            return known
        seats = seats[partly]
        is_free = ~(seats[:, :, None] == np.arange(1, self.size + 1)).any(axis=1)
        play, entrant, seat = np.nonzero((seats == 0)[:, :, None] & is_free[:, None, :])
        cells = partly[play] * self.size + entrant, len(self.traits) - self.size + seat
        return known + sparse.csr_array((1 / is_free.sum(axis=1)[play], cells), shape=known.shape)

    def among_equals(self, effects: Floats) -> tuple[Floats, Floats]:
        """Each trait's win rate among equal players who take every seat in turn, and its slopes along the effects."""
        deals, counts = self._dealt() if self._is_dealt() else self._as_logged()
        seatings, shares = self._seatings()
        hands, seats = np.repeat(deals, len(seatings), axis=0), np.tile(seatings, (len(deals), 1))
        weights = sparse.diags_array((counts[:, None, :] * shares[:, None]).ravel())
        weights = self.rows(hands, seats).T.tocsr() @ weights
        weights = sparse.diags_array(1 / np.maximum(weights.sum(axis=1), 1e-300)) @ weights
        return Contests(self.design(hands, seats), np.full(len(hands), self.size)).averages(weights, effects)

    def _seatings(self) -> tuple[Ints, Floats]:
        """Each turn of the seats round the table, and its weight.

        They are known as often as the log knows them: wholly, only who began, or not at all. The effect of a seat that
        was never logged is only its prior, whose doubt would otherwise pass to the characters.
        """
        turns = (np.arange(self.size)[:, None] + np.arange(self.size)) % self.size + 1
        last_known = self.seats.max(axis=1)
        kinds = [(turns, last_known > 1), (turns * (turns == 1), last_known == 1), (0 * turns[:1], last_known == 0)]
        seen = [(seats, np.full(len(seats), plays.mean() / len(seats))) for seats, plays in kinds if plays.any()]
        return np.concatenate([seats for seats, _ in seen]), np.concatenate([shares for _, shares in seen])

    @cached_property
    def _named_hands(self) -> Ints:
        return np.array([place for place, hand in enumerate(self.held) if UNKNOWN not in hand], np.int64)

    def _is_dealt(self) -> bool:
        """Whether any set of different characters makes a table, as it does in a simulation."""
        ordered = np.sort(self.hands, axis=1)
        has_twins = ((ordered[:, 1:] == ordered[:, :-1]) & np.isin(ordered[:, 1:], self._named_hands)).any(axis=1)
        is_single = all(len(hand) == 1 for hand in self.held)
        return bool(is_single and len(self._named_hands) >= self.size and has_twins.mean() < 0.05)

    def _dealt(self) -> tuple[Ints, Floats]:
        """Every deal if they are few, else a sample. A rare character is dealt less, lest it blur the rest."""
        cast = self._named_hands
        played = np.bincount(self.hands.ravel())[cast]
        weights = np.minimum(2 * played / played.mean(), 1)
        if math.comb(len(cast), self.size) * self.size**2 <= _MOST_DEALT_CELLS:
            deals = np.array(list(itertools.combinations(range(len(cast)), self.size)))
            return cast[deals], np.repeat(weights[deals].prod(axis=1, keepdims=True), self.size, axis=1)
        rounds = max(_MOST_DEALT_CELLS // max(self.size**2, len(cast) // 10) // len(cast), 8)
        first = np.tile(np.arange(len(cast)), rounds)
        draws = np.random.default_rng(0).exponential(size=(len(first), len(cast))) / weights
        draws[np.arange(len(first)), first] = -1
        counts = np.zeros((len(first), self.size))
        counts[:, 0] = weights[first]
        return cast[np.argsort(draws, axis=1)[:, : self.size]], counts

    def _as_logged(self) -> tuple[Ints, Floats]:
        hands, counts = np.unique(np.sort(self.hands, axis=1), axis=0, return_counts=True)
        return hands, np.repeat(counts[:, None].astype(float), self.size, axis=1)


class Model:
    def __init__(self, record: Record, version: str) -> None:
        self.sizes = [Size(each, record.hands) for each in record.tables if each.version == version]
        self.traits = sorted({trait for size in self.sizes for trait in size.traits})
        place = {trait: number for number, trait in enumerate(self.traits)}
        self._trait_of = np.array([place[trait] for size in self.sizes for trait in size.traits])
        everyone = np.concatenate([size.players.ravel() for size in self.sizes])
        self.players = np.unique(everyone[everyone != UNKNOWN])
        self._who = ones_at(np.where(everyone == UNKNOWN, -1, self.players.searchsorted(everyone)), len(self.players))
        known = sparse.block_diag([size.known for size in self.sizes], format="csr")
        # How often each player had each trait.
        self.habits = sparse.csc_array(self._who.T @ known @ ones_at(self._trait_of, len(self.traits)))
        self.shares = np.concatenate([(size.won / size.won.sum(axis=1)[:, None]).ravel() for size in self.sizes])
        self.plays_by_player, self.wins_by_player = self._who.sum(axis=0), self._who.T @ self.shares

    @cached_property
    def regulars(self) -> dict[Trait, Ints]:
        """The players who have a character or a seat far more often than chance would give it to them."""
        found = {}
        everyone = self.plays_by_player
        pairs = float(everyone @ (everyone - 1))
        for column, trait in enumerate(self.traits):
            cells = slice(*self.habits.indptr[column : column + 2])
            who, times = self.habits.indices[cells], self.habits.data[cells].astype(np.int64)
            if trait.number == UNKNOWN or not len(who):
                continue
            plays, share = everyone[who].astype(np.int64), times.sum() / everyone.sum()
            is_unlikely = bdtrc(times - 1, plays, share) < _HABIT_BY_CHANCE
            is_only = (times == plays) & (len(who) == 1)
            is_regular = (times >= _LEAST_HABIT) & (3 * times >= plays) & (is_unlikely | is_only)
            # Many short habits are plain together, though each could be chance: one player's plays are then alike.
            likeness = times @ (times - 1) - 2 * share * times @ (plays - 1) + share**2 * pairs
            if likeness > _LIKENESS_BY_CHANCE * share * (1 - share) * np.sqrt(2 * pairs):
                is_regular |= 2 * times > plays
            if is_regular.any():
                found[trait] = who[is_regular].astype(np.int64)
        return found

    @cached_property
    def keepers(self) -> Ints:
        """The players who mostly meet people with no name, as in a log kept from one side."""
        is_alone = [np.repeat((size.players != UNKNOWN).sum(axis=1) == 1, size.size) for size in self.sizes]
        return np.flatnonzero(2 * (self._who.T @ np.concatenate(is_alone).astype(float)) > self.plays_by_player)

    def problem(self) -> tuple[Contests, Floats]:
        """The design and the prior's precision.

        A trait's regulars share a skill with a wide prior (after Mundlak, 1978). Shrinking each of them to the average
        player would credit their wins to their favourite. So do keepers, who may be far better than those they meet.
        """
        groups = [members for members in (*self.regulars.values(), self.keepers) if len(members)]
        clubs = sparse.lil_array((len(groups), len(self.players)))
        for row, members in enumerate(groups):
            clubs[row, members] = 1
        strengths = sparse.block_diag([size.design(size.hands, size.seats) for size in self.sizes], format="csr")
        design = sparse.hstack([strengths, self._who @ clubs.T.tocsr(), self._who], format="csr")
        count = len(self._trait_of)
        prior = np.diag([SIZE_SPREAD**2] * count + [REGULARS_SPREAD**2] * len(groups))
        prior[:count, :count] += STRENGTH_SPREAD**2 * (self._trait_of[:, None] == self._trait_of)
        sizes = np.concatenate([np.full(size.plays, size.size) for size in self.sizes])
        return Contests(design, sizes), np.asarray(np.linalg.inv(prior))

    @cached_property
    def fit(self) -> logit.Fit:
        contests, precision = self.problem()
        return logit.fit(contests, self.shares, precision)
