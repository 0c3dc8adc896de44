"""Solves one table of a game within a budget, and keeps the solution, or the reason that there is none.

A solution is *proved* in this sense. The game is solved as if all saw everything, over positions whose keys tell all
that matters (`exploring.py`). The book is then shown to need only each seat's view. So each side can make sure of the
value by the book, whatever the other side knows or does.
"""

import contextlib
import io
import json
import math
import random
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.work import count_work
from tabletop_balance.simulate.options import essence
from tabletop_balance.simulate.policy import PERFECT, Player, Policy
from tabletop_balance.simulate.rng import stream_key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.solving import exploring
from tabletop_balance.simulate.solving.book import Book
from tabletop_balance.simulate.solving.exploring import (
    BROKEN,
    COUNT,
    ENDED,
    EVEN,
    CompiledRules,
    Explorer,
    PlainExplorer,
)
from tabletop_balance.simulate.solving.graph import OPEN, explore
from tabletop_balance.simulate.solving.hashing import KEY, table_for
from tabletop_balance.simulate.solving.outcomes import TOO_LARGE, BrokenError, Budget, TooLargeError, UnsolvableError
from tabletop_balance.simulate.solving.pruning import prune
from tabletop_balance.simulate.solving.survey import Survey, crowd, survey
from tabletop_balance.simulate.solving.values import solve_graph
from tabletop_balance.simulate.spec import GameSpec

Told = Callable[[float], None]

_FORMAT = 1
# At an effort of 1: steps of the game, positions in a graph, and positions that a pruned search keeps.
_STEPS, _NODES, _POSITIONS = 120_000_000, 5_000_000, 12_000_000
_MOST_NODES = 200_000_000  # Their edges are numbered in 31 bits.
_SMALL_GRAPH = 300_000  # Up to here a game with no luck is solved whole, so that perfect play can vary.
_ENDGAMES, _ENDGAME_NODES, _LONGEST_LINE = 3, 30_000, 5000
# Beyond these a game is not even compiled for the solver. One that was asked for may have a larger tree, and any view.
_MOST_VIEW_BITS, _FEW_VIEW_BITS, _MOST_TREE_DIGITS, _DIGITS_IF_ASKED = 60, 24, 17, 6
_NODES_FOR_EACH_OF_A_CROWD, _FEW_FOR_A_VIEW = 10, 8
_SMALL_TREE_DIGITS, _DEEP_TREE_DIGITS = 3.5, 7
_PROMISING_GAP = 0.01  # Between the bounds from a part of a graph. With more, only the whole is tried.
_MOST_KEPT = 4

_lock = threading.RLock()
_kept: dict[str, "Solution"] = {}


class Solution(NamedTuple):
    value: float  # The first side's share of the wins, with half for a draw. Or the average score.
    positions: int
    has_luck: bool
    book: Book


def _unheard(_share: float) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Solver:
    """It depends on nothing but the rules, so each process may work a solution out for itself."""

    game: GameSpec
    effort: float = 1.0

    def solution(self, players: int, rules: Mapping[str, Any], told: Told = _unheard) -> Solution:
        try:
            return self._found(players, rules, None, told)
        except UnsolvableError as cause:
            table = f" with {players} players" * (len(self.game.table_sizes) > 1 and players > 1)
            more = f"Make it smaller, or try {PERFECT}:effort={4 * self.effort:g}" * (str(cause) == TOO_LARGE)
            problem = f"{PERFECT} cannot solve {self.game.name}{table}: {str(cause).rstrip('.')}."
            raise BalanceError(f"{problem} {more or 'Name another strategy, such as learned'}.") from None

    def attempt(self, players: int, rules: Mapping[str, Any], share: float, told: Told) -> Solution | None:
        """For a study that did not ask for it. It spends at most a share of the budget, and none on a faint hope."""
        with contextlib.suppress(UnsolvableError):
            return self._found(players, rules, share, told)
        return None

    def _found(self, players: int, rules: Mapping[str, Any], share: float | None, told: Told) -> Solution:
        table = [essence(value) for value in rules.values()]
        name = cache.digest("solution", _FORMAT, self.game.name, self.game.code_hash, players, table, self.effort)
        with _lock:
            if name not in _kept:
                if not (stored := cache.fetch(name)):
                    stored = self._solved(_at_random(self.game, players, rules), name, share, told)
                for old in list(_kept)[: 1 - _MOST_KEPT]:
                    del _kept[old]
                _kept[name] = _from_bytes(stored)
            return _kept[name]

    def _solved(self, setting: Setting, name: str, share: float | None, told: Told) -> bytes:
        if cause := cache.fetch(failure := cache.digest(name, share)):
            raise UnsolvableError(cause.decode())
        try:
            stored = _to_bytes(_Attempt(setting, self.effort, share, told).solve())
        except UnsolvableError as error:
            cache.keep(failure, str(error).encode())
            raise
        cache.keep(name, stored)
        return stored


def is_deep(game: GameSpec, players: int, rules: Mapping[str, Any]) -> bool:
    if players != 2 or game.ending.band or game.why_unsolvable(players):
        return False
    match = _match(_at_random(game, players, rules))
    if match.isolation.has_own_luck or survey(match, most_games=1).has_luck:  # That spares most games the rest.
        return False
    found = survey(match)
    return not (found.has_luck or found.has_secret_choices) and found.tree_digits > _DEEP_TREE_DIGITS


class _Attempt:
    """Whether it finishes depends on the share of the budget. What it then finds does not."""

    def __init__(self, setting: Setting, effort: float, share: float | None, told: Told) -> None:
        self._setting, self._is_asked, self._size, self._told = setting, share is None, effort * (share or 1), told
        self._nodes = int(min(max(_NODES * self._size, _SMALL_GRAPH), _MOST_NODES))
        self._has_wins = setting.game.ending.kind(setting.players) != SCORE

    def solve(self) -> Solution:
        self._told(0)  # Before any work, for a caller who cannot wait.
        match = _match(self._setting)
        found = self._survey(match)
        rules: CompiledRules | PlainExplorer = CompiledRules(match)
        game: Explorer
        if isinstance(rules, CompiledRules) and rules.explorer:
            game, slowness = rules.explorer, 1.0
        else:
            rules = game = PlainExplorer(match)
            slowness = count_work(self._setting).lines  # A line takes about as long as a compiled step.
        try:
            with match.isolation.playing() if game is rules else contextlib.nullcontext():
                return self._search(game, found, Budget(_STEPS * self._size, self._told, slowness))
        except BrokenError:
            cause = exploring.TURNCOAT if self._has_wins else exploring.NO_SCORE
            raise UnsolvableError(f"some play stops at {rules.problem}" if rules.problem else cause) from None

    def _survey(self, match: CustomMatch) -> Survey:
        if cause := self._setting.game.why_unsolvable(self._setting.players):
            raise UnsolvableError(cause)
        if match.isolation.has_own_luck and self._setting.obstacles:
            raise UnsolvableError("its luck cannot be listed. Draw it with table.roll, and not with `random`")
        found = survey(match)
        if found.has_secret_choices:
            raise UnsolvableError("it hides something. Its seats choose at once, and in secret")
        most_digits = _MOST_TREE_DIGITS + _DIGITS_IF_ASKED * self._is_asked + 2 * math.log10(self._size)
        is_wide = not found.has_luck_in_play and found.tree_digits > most_digits and found.view_bits > _FEW_VIEW_BITS
        if is_wide or (not self._is_asked and found.view_bits > _MOST_VIEW_BITS):
            raise TooLargeError
        return found

    def _search(self, game: Explorer, found: Survey, budget: Budget) -> Solution:
        may_prune, most_nodes = self._has_wins and not found.has_luck_in_play, self._nodes
        if isinstance(game, PlainExplorer):
            is_small = found.tree_digits < _SMALL_TREE_DIGITS
            if found.tree_digits > math.log10(budget.steps) * (2 if may_prune else 1):
                raise UnsolvableError("it is too large for plain Python. `balance check` tells how to make it compile")
        else:
            width, positions_for_a_view = crowd(game)
            size = width * _NODES_FOR_EACH_OF_A_CROWD
            is_small = size < _SMALL_GRAPH
            if self._is_asked and not is_small:
                self._try_endgames(game, found, budget)
            if not self._is_asked and positions_for_a_view > _FEW_FOR_A_VIEW:  # It very likely hides something.
                most_nodes, may_prune = _SMALL_GRAPH, may_prune and is_small
            if size > most_nodes and not may_prune:
                raise TooLargeError
        if may_prune:
            with contextlib.suppress(TooLargeError):
                if is_small:
                    return self._whole(game, game.start(), _SMALL_GRAPH, found, budget)
            if pruned := prune(game, int(_POSITIONS * self._size), budget):
                value, book, positions = pruned
                return Solution(value, positions, found.has_luck, book)
        return self._whole(game, game.start(), most_nodes, found, budget)

    def _whole(self, game: Explorer, kind: int, most_nodes: int, found: Survey, budget: Budget) -> Solution:
        """From where the game stands, which is a fork of this kind."""
        if kind == BROKEN:
            raise BrokenError
        gap = 0.0
        for graph in explore(game, most_nodes, budget, may_cut=self._has_wins and found.has_luck_in_play):
            if gap < _PROMISING_GAP or OPEN not in graph.kinds:
                low, high, book = solve_graph(graph, budget, has_wins=self._has_wins)
                if book:
                    return Solution((low + high) / 2, len(graph.kinds), bool((graph.kinds >= EVEN).any()), book)
                gap = high - low
        raise AssertionError("a whole graph has a book, or else no solution")

    def _try_endgames(self, game: Explorer, found: Survey, budget: Budget) -> None:
        """Solves ever longer ends of a few random games. What a game hides mostly shows there, at little cost."""
        luck = random.Random(0)
        for _ in range(_ENDGAMES):
            line, kind = list[int](), game.start()
            while kind > ENDED and len(line) < _LONGEST_LINE:
                line.append(luck.randrange(game.console.words[COUNT]))
                kind = game.step(line[-1])
            with contextlib.suppress(TooLargeError):
                for power in range(1, len(line).bit_length()):
                    kind = game.start()
                    for branch in line[: -(2**power)]:
                        kind = game.step(branch)
                    self._whole(game, kind, _ENDGAME_NODES, found, budget)


def _evenly(_view: object, _option: object) -> float:
    return 1.0


def _at_random(game: GameSpec, players: int, rules: Mapping[str, Any]) -> Setting:
    policies = {each.name: Policy(take_snapshot(_evenly), {}, frozenset()) for each in game.decisions}
    player = Player(PERFECT, PERFECT, PERFECT, PERFECT, "", policies, {}, frozenset(), None)
    return Setting(game, players, rules, dict.fromkeys(game.roles, player))


def _match(setting: Setting) -> CustomMatch:
    return setting.game.sample(setting, stream_key(0, "solving"))


def _to_bytes(solution: Solution) -> bytes:
    table, file = solution.book.table, io.BytesIO()
    np.save(file, table[table[:, KEY] != 0])
    return json.dumps([*solution[:-1], solution.book.has_gaps]).encode() + b"\n" + file.getvalue()


def _from_bytes(stored: bytes) -> Solution:
    head, _, rest = stored.partition(b"\n")
    (value, positions, has_luck, has_gaps), rows = json.loads(head), np.load(io.BytesIO(rest))
    return Solution(value, positions, has_luck, Book(table_for(len(rows), rows), has_gaps))
