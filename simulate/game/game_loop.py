"""Compiles a designer's game into a loop over games."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tabletop_balance.simulate.compile.kernels import rng
from tabletop_balance.simulate.compile.kernels.calls import rules_caller
from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.memory import call_native, record_at, record_on_stack
from tabletop_balance.simulate.compile.kernels.views import rules_type
from tabletop_balance.simulate.game.cards.plain_table import CardTable
from tabletop_balance.simulate.game.compiled_luck import draws, start_luck
from tabletop_balance.simulate.game.compiled_table import TableType
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.plain_table import Table
from tabletop_balance.simulate.game.policy_loop import picker
from tabletop_balance.simulate.game.state import GO_ON, IN_PLAY, STATE, WENT_WRONG
from tabletop_balance.simulate.policy import Policy

_state_at, _on_the_stack = record_at(STATE), record_on_stack(IN_PLAY)


def game_loop(
    design: Design, shared: Sequence[Policy | None], *, with_piles: bool = False, raising: bool = False
) -> Callable[[int, int, int], int]:
    """Its result is 0, or how many games it began if the last of them went wrong. A full histogram ends it early.

    `shared` holds, for each decision, the policy that everyone uses, which is then compiled into the game. With
    `raising`, an exception in the rules is passed on.
    """
    pickers = {
        each.name: policy and picker(policy, each) for each, policy in zip(design.decisions, shared, strict=True)
    }
    set_up, play = compiled_rules(design, pickers, with_piles=with_piles, raising=raising)
    measures = len(design.measures)

    def play_games(address: int, first: int, count: int) -> int:
        state, in_play = _state_at(address), _on_the_stack()
        in_play.state, in_play.players, in_play.all_zero = address, state.players, 0
        in_play.piles = state.piles
        for played in range(count):
            set_up(state, in_play, first + played)
            state.result = play(in_play, state.rules)
            outcome = _finish(state, in_play, measures)
            if outcome != GO_ON:
                return played + 1 if outcome == WENT_WRONG else 0
        return 0

    return play_games


def compiled_rules(
    design: Design, pickers: Mapping[str, Any], *, with_piles: bool, raising: bool = False
) -> tuple[Callable[[Any, Any, int], None], Callable[[Any, int], int]]:
    """The two steps of one game: `set_up(state, in_play, number)`, and `play(in_play, rules)` for its result."""
    table, begin, has_piles = TableType(design, pickers), None, bool(design.box.piles)
    if with_piles:  # Other games need not wait for this import.
        from tabletop_balance.simulate.game.cards import compiled_table

        table, begin = compiled_table.CardTableType(design, pickers), compiled_table.begin
    methods = [name for name in dir(CardTable if with_piles else Table) if name[0] != "_"]
    columns = [name for sheet in design.box.sheets for name, _ in sheet.layout]
    names = [*(field.name for field in design.fields), "players", *methods, *columns]
    play = rules_caller(design.play, table, rules_type(design.fields), names, raising=raising)
    decisions, measures, has_characters = len(design.decisions), len(design.measures), bool(design.characters)

    @inline
    def set_up(state: Any, in_play: Any, number: int) -> None:
        _reset(state, in_play, number, measures)
        if has_characters:
            _deal(state, in_play, decisions)
        if begin is not None and has_piles:
            begin(in_play.piles, rng.word(in_play))
        state.first_draw = in_play.stream[3]

    return set_up, play


@inline
def _reset(state: Any, in_play: Any, number: int, measures: int) -> None:
    """Starts a game's luck, and forgets the last one's teams, scores, tags and measures."""
    start_luck(in_play, state.key, number)
    in_play.asked, state.number = 0, number
    for measure in range(measures):
        in_play.totals[measure] = 0.0
    for tag in range(state.tag_count):
        state.tagged[tag] = 0
    for place in range(state.touched_count):
        state.parts[state.touched[place]], state.is_touched[state.touched[place]] = 0.0, 0
    state.joined = state.scored = state.is_ranked = state.touched_count = 0


@inline
def _finish(state: Any, in_play: Any, measures: int) -> Any:
    state.draws, state.all_zero, state.asked = draws(in_play), in_play.all_zero, in_play.asked
    for measure in range(measures):
        state.totals[measure] = in_play.totals[measure]
    return call_native(state.finish, in_play.state, 0, 0)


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
