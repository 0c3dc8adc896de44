"""Compiles a designer's game into a loop over games."""

import collections
from collections.abc import Callable, Sequence
from typing import Any

from numba import types

from tabletop_balance.simulate.games.custom.compiled_table import TableType
from tabletop_balance.simulate.games.custom.game import CustomGame
from tabletop_balance.simulate.games.custom.plain_table import LARGEST_MEASURE, MEASURE_STEPS, WINNERS, Table
from tabletop_balance.simulate.games.custom.policy_loop import picker
from tabletop_balance.simulate.games.custom.state import HALF, IN_PLAY, TABLE
from tabletop_balance.simulate.native import rng
from tabletop_balance.simulate.native.calls import rules_caller
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import record_at, record_on_stack
from tabletop_balance.simulate.native.views import KINDS
from tabletop_balance.simulate.plugins.policy import Policy
from tabletop_balance.simulate.tallies import FINER_STEPS

_state_at = record_at(TABLE)
_on_the_stack = record_on_stack(IN_PLAY)


def game_loop(
    game: CustomGame, shared: Sequence[Policy | None], *, raising: bool = False
) -> Callable[[int, int, int], int]:
    """Its result is 0, or how many games it began if the last of them went wrong.

    `shared` holds, for each decision, the policy that everyone uses, which is then compiled into the game. With
    `raising`, an exception in the rules is passed on.
    """
    play, decisions, measures = _caller(game, shared, raising), len(game.decisions), len(game.own_measures)

    def play_games(address: int, first: int, count: int) -> int:
        state, in_play = _state_at(address), _on_the_stack()
        in_play.table, in_play.players, in_play.all_zero = address, state.players, 0
        for played in range(count):
            rng.start(in_play, state.key, first + played)
            if state.characters:
                _deal(state, in_play, decisions)
            for measure in range(measures):
                in_play.totals[measure] = 0.0
            state.result = play(in_play, state.rules)
            state.draws, state.all_zero = in_play.stream[3], in_play.all_zero
            if not (_count_winners(state) and _count_measures(state, in_play.totals, measures)):
                return played + 1
        return 0

    return play_games


def _caller(game: CustomGame, shared: Sequence[Policy | None], raising: bool) -> Callable[[Any, int], int]:
    """A compiled call of the designer's function, which gives -1 where it raises."""
    pickers = {each.name: policy and picker(policy, each) for each, policy in zip(game.decisions, shared, strict=True)}
    table = TableType(pickers, tuple(game.own_measures))
    kinds = [KINDS[field.kind.__name__] for field in game.fields]
    shapes = [
        types.UniTuple(k, len(f.defaults)) if f.per_character else k for k, f in zip(kinds, game.fields, strict=True)
    ]
    rules_class = collections.namedtuple("Rules", [*(field.name for field in game.fields), "unused_"])  # type: ignore[misc]
    rules = types.NamedTuple([*shapes, types.none], rules_class)  # The extra field allows a game with no settings.
    names = [*(field.name for field in game.fields), "players", *(name for name in vars(Table) if name[0] != "_")]
    return rules_caller(game.play, table, rules, names, raising=raising)


@inline
def _deal(state: Any, in_play: Any, decisions: int) -> None:
    for place in range(state.characters):
        state.dealt[place] = state.lineup[place]
    _shuffle_places(state, in_play, state.open_places, state.open_count)
    _shuffle_places(state, in_play, state.seats, state.players if state.reseat else 0)
    for decision in range(decisions):
        for seat in range(state.players):
            for word in range(2):
                own = state.character_strategy[decision, state.dealt[seat], word]
                state.strategy[decision, seat, word] = own if own else state.seat_strategy[decision, seat, word]


@inline
def _shuffle_places(state: Any, in_play: Any, places: Any, count: int) -> None:
    for last in range(1, count):
        here, there = places[last], places[rng.below(in_play, last + 1)]
        state.dealt[here], state.dealt[there] = state.dealt[there], state.dealt[here]


@inline
def _count_winners(state: Any) -> bool:
    """False if the result names nobody at the table."""
    if 0 <= state.result < state.players:
        state.result = WINNERS | 1 << state.result
    if state.result >> state.players << state.players != WINNERS:
        return False
    winners = 0
    for seat in range(state.players):
        winners += state.result >> seat & 1
    if winners:
        state.finished += 1
        state.shared += winners > 1
        for seat in range(state.players):
            state.outcomes[seat, state.dealt[seat], winners * (state.result >> seat & 1)] += 1
    return True


@inline
def _count_measures(state: Any, totals: Any, measures: int) -> bool:
    for measure in range(measures):
        if not abs(totals[measure]) <= LARGEST_MEASURE:
            return False
        steps = round(totals[measure] * MEASURE_STEPS)
        state.sums[measure, 0] += steps
        state.sums[measure, 1] += steps * steps >> HALF
        state.sums[measure, 2] += steps * steps & (1 << HALF) - 1
        if totals[measure] * MEASURE_STEPS != steps:
            rest = round((totals[measure] * MEASURE_STEPS - steps) * FINER_STEPS)
            state.finer[measure, 0] += rest
            state.finer[measure, 1] += rest * rest >> HALF
            state.finer[measure, 2] += rest * rest & (1 << HALF) - 1
            state.finer[measure, 3] += rest * steps >> HALF
            state.finer[measure, 4] += rest * steps & (1 << HALF) - 1
    return True
