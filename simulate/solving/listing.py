"""Lists a small game whole, as a `Tree` for the learner. Unlike the solver it takes any table, and any secret."""

import contextlib
import math
import random
import statistics
import threading
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile.intrinsics import unrolled
from tabletop_balance.simulate.compile.program import always_compiled
from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.learned_choice import reward, schema_of
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.learning.assessment import Told
from tabletop_balance.simulate.learning.schema import write_view
from tabletop_balance.simulate.learning.shape import GameShape
from tabletop_balance.simulate.learning.tree import NOBODY, Nodes, Situations, Tree, Wholes
from tabletop_balance.simulate.rng import stream_key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.solving.exploring import (
    CHANCE,
    ENDED,
    FIRST_SIDE,
    Asked,
    CompiledRules,
    ForkingTable,
    PlainExplorer,
)
from tabletop_balance.simulate.solving.graph import Graph, explore
from tabletop_balance.simulate.solving.hashing import KEY, WORD, HashTable, row_of, table_for
from tabletop_balance.simulate.solving.outcomes import BrokenError, Budget, TooLargeError
from tabletop_balance.simulate.solving.view_keys import mixed

# At an effort of 1: steps of a compiled game, and steps that Python takes sooner than the game is compiled again.
_STEPS, _PLAIN_STEPS = 1_000_000, 4000
_MOST_EFFORT, _LEAST_EFFORT_TO_COMPILE = 4, 0.2
_STEPS_FOR_A_NODE = 2
_LARGEST_TREE = 1e18  # In a smaller one, so many ways might lead to each position that it fits after all.
_GAMES, _MISJUDGED = 20, 4  # For an estimate of a tree's size, and how far that may be too low.
_MOST_ROWS, _MOST_NUMBERS = 100_000, 8_000_000
_MOST_KEPT = 4
# The places in a situation's row. Its values follow, and then for each option 1 more than its branch, or 0 if none.
_DECISION, _SEAT, _CHARACTER, _VALUES = range(4)

_lock = threading.Lock()
_kept: dict[str, Tree] = {}


class _Ledger(NamedTuple):
    """Numbers the different situations and endings. An ending's row has each seat's reward, and then its character."""

    rows: NDArray[np.float32]
    bits: NDArray[np.int32]  # The same memory.
    known: HashTable
    used: Wholes  # One number: the rows so far.

    @classmethod
    def of(cls, rows: int, width: int) -> "_Ledger":
        numbers = np.zeros((rows, width), np.float32)
        return cls(numbers, numbers.view(np.int32), table_for(rows), np.zeros(1, np.int64))

    def blank(self) -> NDArray[np.float32]:
        """The row that `enter` takes."""
        row: NDArray[np.float32] = self.rows[self.used[0]]
        row[:] = 0
        return row

    def enter(self) -> int:
        """Its number, or an equal row's. The last row is never entered, so that a full ledger harms nothing."""
        number, key = int(self.used[0]), 0
        for bits in self.bits[number]:
            key = mixed(key, int(bits) & 0xFFFFFFFF)
        key = mixed(key, 0) | 1
        place = row_of(self.known, key)
        if self.known[place, KEY] == 0 and not self.is_full():
            self.known[place, KEY], self.known[place, WORD], self.used[0] = key, number, number + 1
        return int(self.known[place, WORD])

    def is_full(self) -> bool:
        return bool(self.used[0] + 1 == len(self.rows))


class _ListingTable(ForkingTable):
    """Its notes are a `_Ledger`. A choice's view and an ending's figure are the numbers of their rows."""

    def _ask_player(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        allowed: Sequence[int],
        options: Sequence[int],
        so_far: Any,
        word: int,
    ) -> int:
        if len(options) == 1:
            return int(options[0])
        place = self._console.fork(
            FIRST_SIDE,
            len(options),
            0.0,
            lambda: self._situation(choice, part, seat, own, allowed, options, so_far),
            None,
        )
        return int(options[place])

    def _situation(
        self, choice: Choice, part: Part, seat: int, own: Any, allowed: Any, options: Any, so_far: Any
    ) -> int:
        row, width = self._notes.blank(), int(self._inputs.widths[part.number])
        row[_DECISION], row[_SEAT], row[_CHARACTER] = part.number, seat, self._sheet.dealt[seat]
        for place, policy in unrolled(enumerate(self._policies.by_decision[choice.number])):
            if policy.learned:
                lengths = self._inputs.arguments[choice.number][place].lengths[part.number]
                view = self._learners_view(choice, part, seat, own, so_far)
                flat = write_view(view, schema_of(policy.learned, part.number), lengths)
                flags = _VALUES + len(flat)
                row[_VALUES:flags] = flat
                for option in allowed:
                    row[flags + option] = 1
                for branch, option in enumerate(options):
                    row[flags + width + option] = branch + 1
        return int(self._notes.enter())

    def _value(self) -> float:
        row = self._notes.blank()
        row[_DECISION] = NOBODY
        for seat in range(self.players):
            row[1 + seat], row[1 + self.players + seat] = reward(self._sheet, seat, -math.inf), self._sheet.dealt[seat]
        return float(self._notes.enter())


def listed(
    table: Setting, shape: GameShape, effort: float, games: int | None, tabled: Collection[int], told: Told
) -> Tree | None:
    """None if the game is too large, can go round in a circle, or has luck or a mistake that cannot be listed.

    `games` are those that it is afforded if it does not compile. `tabled` are the decisions that have few views.
    """
    if table.swaps or not table.game.play:
        return None
    effort = min(effort, _MOST_EFFORT)
    name = cache.digest("tree", table.game.name, table.fingerprint, effort, games)
    seated = table.knowing({slot: replace(each, shape=shape) for slot, each in table.learned.items()})

    def sample() -> CustomMatch:
        return table.game.sample(seated, stream_key(0, "listing"))

    with _lock:  # The trainings of a table come here at about the same time.
        size, asked = table.remembered("tree size", lambda: _size(sample()))
        is_plain = size <= effort * (_PLAIN_STEPS if games is None else games)
        may_compile = games is None and effort >= _LEAST_EFFORT_TO_COMPILE
        may_fit = size <= effort * _STEPS or (size < _LARGEST_TREE and set(asked) <= set(tabled))
        if not (is_plain or (may_compile and may_fit)) or cache.fetch(name):
            return None
        if name not in _kept:
            steps = _MISJUDGED * size if is_plain else effort * _STEPS
            if not (tree := _list(sample(), shape, int(steps), told, is_plain=is_plain)):
                cache.keep(name, b"none")
                return None
            for old in list(_kept)[: 1 - _MOST_KEPT]:
                del _kept[old]
            _kept[name] = tree
        return _kept[name]


def _size(match: CustomMatch) -> tuple[float, list[int]]:
    """Knuth's estimate of the nodes in its tree, from a few games of random play. And the questions asked in those."""
    if match.isolation.has_own_luck:
        return math.inf, []
    game, luck = PlainExplorer(match), random.Random(0)
    asked, size, width = set[int](), 1.0, 1.0

    def pick(_kind: int, count: int, question: Asked | None) -> int | None:
        nonlocal size, width
        asked.update([question.part.number] if question else [])
        width *= count
        size += width / _GAMES
        return luck.randrange(count) if size < _LARGEST_TREE else None

    for _ in range(_GAMES):
        width = 1.0
        game.play(pick)
        if size >= _LARGEST_TREE:
            break
    return size, sorted(asked)


def _list(match: CustomMatch, shape: GameShape, steps: int, told: Told, *, is_plain: bool) -> Tree | None:
    width = max([1 + 2 * shape.players, *(_VALUES + each.numbers + 2 * each.options for each in shape.decisions)])
    ledger = _Ledger.of(min(steps + 1, _MOST_ROWS, _MOST_NUMBERS // width), width)
    rules = (PlainExplorer if is_plain else CompiledRules)(match, _ListingTable, ledger)
    game = rules.explorer if isinstance(rules, CompiledRules) else rules
    playing = match.isolation.playing() if is_plain else contextlib.nullcontext()
    with contextlib.suppress(TooLargeError, BrokenError), playing:
        if game and game.start() > ENDED:
            nodes = steps if is_plain else steps // _STEPS_FOR_A_NODE
            *_, graph = explore(game, nodes, Budget(steps, lambda _share: told(0)), may_cut=False)
            return None if ledger.is_full() else _tree(graph, ledger.rows, shape)
    return None


def _tree(graph: Graph, rows: NDArray[np.float32], shape: GameShape) -> Tree | None:
    order, twins = np.zeros((2, len(graph.kinds)), np.int64)
    parents = np.bincount(graph.edges, minlength=len(order))
    if FIRST_SIDE not in graph.kinds or _put_in_order(graph, parents, order) < len(order):
        return None
    _find_twins(graph, graph.figures.view(np.int64), order, table_for(len(order)), twins)
    order, places = order[twins[order] == order], np.zeros(len(twins), np.int64)
    places[order], counts = np.arange(len(order)), np.diff(graph.firsts)[order].astype(np.int64)
    is_choice, is_ended = graph.kinds[order] == FIRST_SIDE, graph.kinds[order] == ENDED
    firsts, owners = np.append(0, np.cumsum(counts)), np.repeat(order, counts)
    branches = np.arange(len(owners)) - np.repeat(firsts[:-1], counts)
    figures = graph.figures[owners]
    odds = np.where(
        graph.kinds[owners] == CHANCE, np.where(branches, 1 - figures, figures), 1 / np.repeat(counts, counts)
    )

    situations, rewards = np.full(len(order), NOBODY, np.int64), np.zeros((len(order), shape.players))
    met, situations[is_choice] = np.unique(graph.views[order[is_choice]], return_inverse=True)
    endings = rows[graph.figures[order[is_ended]].astype(np.int64), 1 : 1 + 2 * shape.players]
    rewards[is_ended] = endings[:, : shape.players]
    if (is_unscored := np.isinf(rewards)).any():  # As in training, that is worse than any score.
        scores = rewards[is_ended][~is_unscored[is_ended]].tolist() or [0.0]
        rewards[is_unscored] = min(scores) - (statistics.pstdev(scores) or 1)
    nodes = Nodes(situations, firsts, places[twins[graph.edges[graph.firsts[owners] + branches]]], odds, rewards)
    casts = endings[:, shape.players :].astype(np.int64)
    return Tree(nodes, _situations(rows[met], shape), np.flatnonzero(is_ended), casts)


def _situations(rows: NDArray[np.float32], shape: GameShape) -> Situations:
    decisions, seats, characters = np.ascontiguousarray(rows[:, :_VALUES].T, np.int64)
    values, branches = rows[:, _VALUES:].copy(), np.zeros((len(rows), max(shape.widths)), np.int64)
    for number, decision in enumerate(shape.decisions):
        own, end = decisions == number, decision.numbers + decision.options
        branches[own, : decision.options] = values[own, end : end + decision.options]
        values[own, end:] = 0
    owners, options = np.nonzero(branches)
    firsts = np.append(0, np.cumsum(np.count_nonzero(branches, axis=1)))
    return Situations(
        decisions, seats, characters, values, firsts, options[np.lexsort((branches[owners, options], owners))]
    )


@always_compiled
def _put_in_order(graph: Graph, parents: Wholes, order: Wholes) -> int:
    """Each node after all that lead to it. It uses up `parents`, and gives how many it could place."""
    count = int(parents[0] == 0)
    for place in range(len(order)):
        if place < count:
            for child in graph.edges[graph.firsts[order[place]] : graph.firsts[order[place] + 1]]:
                parents[child] -= 1
                if parents[child] == 0:
                    order[count] = child
                    count += 1
    return count


@always_compiled
def _find_twins(graph: Graph, figures: Wholes, order: Wholes, known: HashTable, twins: Wholes) -> int:
    """For each node, the last from which the game goes on alike. The rules often keep what they will not read again."""
    for place in range(len(order) - 1, -1, -1):
        node = order[place]
        key = mixed(mixed(mixed(0, int(graph.kinds[node])), graph.views[node]), figures[node])
        for child in graph.edges[graph.firsts[node] : graph.firsts[node + 1]]:
            key = mixed(key, twins[child])
        key = mixed(key, 0) | 1
        row = row_of(known, key)
        if known[row, KEY] == 0:
            known[row, KEY], known[row, WORD] = key, node
        twins[node] = known[row, WORD]
    return 0
