"""Compiles a designer's game into a loop over games, and its strategies into choosers."""

import collections
from collections.abc import Callable
from typing import Any

from numba import types

from tabletop_balance.simulate.custom.game import CustomGame
from tabletop_balance.simulate.custom.layout import HALF, TABLE
from tabletop_balance.simulate.custom.methods import TableType
from tabletop_balance.simulate.custom.table import LARGEST_MEASURE, MEASURE_STEPS, WINNERS, Table
from tabletop_balance.simulate.decisions import Decision
from tabletop_balance.simulate.native import streams
from tabletop_balance.simulate.native.jit import INT64, inline, intrinsic, record_at
from tabletop_balance.simulate.native.plugins import (
    KINDS,
    asker,
    call_guarded,
    compile_function,
    declared_type,
    read_words,
)
from tabletop_balance.simulate.tactics import LARGEST_WEIGHT, Tactic

_state_at = record_at(TABLE)


def game_loop(game: CustomGame) -> Callable[[int, int, int], int]:
    """Its result is 0, or how many games it began if the last of them went wrong."""
    play, decisions, measures = _caller(game), len(game.decisions), len(game.own_measures)

    def play_games(address: int, first: int, count: int) -> int:
        state = _state_at(address)
        for played in range(count):
            streams.start(state, first + played)
            if state.characters:
                _deal(state, decisions)
            for measure in range(measures):
                state.totals[measure] = 0.0
            state.result = play(address, state.rules)
            if not (_count_winners(state) and _count_measures(state, measures)):
                return played + 1
        return 0

    return play_games


def _caller(game: CustomGame) -> Callable[[int, int], int]:
    """A compiled call of the designer's function, which gives -1 where it raises."""
    table = TableType(tuple(decision.name for decision in game.decisions), tuple(game.own_measures))
    kinds = [KINDS[field.kind.__name__] for field in game.fields]
    shapes = [
        types.UniTuple(k, len(f.defaults)) if f.per_character else k for k, f in zip(kinds, game.fields, strict=True)
    ]
    rules_class = collections.namedtuple("Rules", [*(field.name for field in game.fields), "unused_"])  # type: ignore[misc]
    rules = types.NamedTuple([*shapes, types.none], rules_class)  # The extra field allows a game with no settings.
    names = [*(field.name for field in game.fields), "players", *(name for name in vars(Table) if name[0] != "_")]
    compiled = compile_function(game.play, [table, rules], types.int64, names)

    def typer(_typing: Any, _address: Any, _words: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            flat = [kind for kind, field in zip(kinds, game.fields, strict=True) for _ in field.defaults]
            words = iter(read_words(context, builder, arguments[1], flat))
            values = [
                context.make_tuple(builder, shape, [next(words) for _ in shape]) if field.per_character else next(words)
                for shape, field in zip(shapes, game.fields, strict=True)
            ]
            pointer = builder.inttoptr(arguments[0], context.get_value_type(table))
            filled = context.make_tuple(builder, rules, [*values, context.get_dummy_value()])
            return call_guarded(context, builder, compiled, [pointer, filled], INT64(-1))

        return types.int64(types.int64, types.int64), generate

    return intrinsic(typer)


@inline
def _deal(state: Any, decisions: int) -> None:
    for place in range(state.characters):
        state.dealt[place] = state.lineup[place]
    _shuffle_places(state, state.open_places, state.open_count)
    _shuffle_places(state, state.seats, state.players if state.reseat else 0)
    for decision in range(decisions):
        for seat in range(state.players):
            for word in range(2):
                own = state.character_strategy[decision, state.dealt[seat], word]
                state.strategy[decision, seat, word] = own if own else state.seat_strategy[decision, seat, word]


@inline
def _shuffle_places(state: Any, places: Any, count: int) -> None:
    for last in range(1, count):
        here, there = places[last], places[streams.below(state, last + 1)]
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
def _count_measures(state: Any, measures: int) -> bool:
    for measure in range(measures):
        if not abs(state.totals[measure]) <= LARGEST_MEASURE:
            return False
        steps = round(state.totals[measure] * MEASURE_STEPS)
        state.sums[measure, 0] += steps
        state.sums[measure, 1] += steps * steps >> HALF
        state.sums[measure, 2] += steps * steps & (1 << HALF) - 1
    return True


def chooser(tactic: Tactic, decision: Decision) -> Callable[[int, int, int], int]:
    """Its result is the option chosen, or -1 if the strategy gave no usable weights."""
    declared, options = declared_type(decision.view), len(decision.options)
    ask = asker(tactic)

    @intrinsic
    def view_at(_typing: Any, _address: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            view = builder.load(builder.inttoptr(arguments[0], context.get_value_type(declared).as_pointer()))
            context.nrt.incref(builder, declared, view)
            return view

        return declared(types.int64), generate

    def choose(address: int, view_address: int, parameters: int) -> int:
        state, view = _state_at(address), view_at(view_address)
        allowed, total, usable = state.allowed, 0.0, True
        for option in range(options):
            weight = ask(view, option, parameters) if allowed >> option & 1 else 0.0
            usable &= (weight >= 0) & (weight <= LARGEST_WEIGHT)
            total += weight
            state.edges[option] = total
        if not usable:
            return -1
        if total == 0:
            state.all_zero = 1
            for option in range(options):
                total += allowed >> option & 1
                state.edges[option] = total
        point, chosen = streams.fraction(state) * total, 0
        for option in range(options - 1):
            chosen += point >= state.edges[option]
        return chosen

    return choose
