"""Compiles a designer's game into a loop over games."""

from collections.abc import Callable, Sequence
from typing import Any

from tabletop_balance.simulate.games.cards.compiled_table import CardTableType, begin
from tabletop_balance.simulate.games.cards.plain_table import CardTable
from tabletop_balance.simulate.games.custom.compiled_table import TableType
from tabletop_balance.simulate.games.custom.design import Design
from tabletop_balance.simulate.games.custom.measures import counter
from tabletop_balance.simulate.games.custom.plain_table import Table
from tabletop_balance.simulate.games.custom.policy_loop import picker
from tabletop_balance.simulate.games.custom.state import COUNTS, IN_PLAY, STATE
from tabletop_balance.simulate.games.custom.winners import reporter, settler
from tabletop_balance.simulate.native import rng
from tabletop_balance.simulate.native.calls import rules_caller
from tabletop_balance.simulate.native.jit import inline
from tabletop_balance.simulate.native.memory import record_at, record_on_stack
from tabletop_balance.simulate.native.views import rules_type
from tabletop_balance.simulate.plugins.policy import Policy

_state_at, _counts_at = record_at(STATE), record_at(COUNTS)
_on_the_stack = record_on_stack(IN_PLAY)


def game_loop(
    design: Design, shared: Sequence[Policy | None], *, with_piles: bool = False, raising: bool = False
) -> Callable[[int, int, int], int]:
    """Its result is 0, or how many games it began if the last of them went wrong. A full histogram ends it early.

    `shared` holds, for each decision, the policy that everyone uses, which is then compiled into the game. Such a
    game serves no arena. With `raising`, an exception in the rules is passed on.
    """
    pickers = {
        each.name: policy and picker(policy, each) for each, policy in zip(design.decisions, shared, strict=True)
    }
    table, has_piles = (CardTableType if with_piles else TableType)(design, pickers), bool(design.box.piles)
    methods = [name for name in dir(CardTable if with_piles else Table) if name[0] != "_"]
    columns = [name for sheet in design.box.sheets for name, _ in sheet.layout]
    names = [*(field.name for field in design.fields), "players", *methods, *columns]
    play = rules_caller(design.play, table, rules_type(design.fields), names, raising=raising)
    settle, count_game = settler(design.ending), counter(design, table.used)
    report, may_report, has_characters = reporter(design.ending), not any(shared), bool(design.characters)
    decisions, measures, has_marks = len(design.decisions), len(design.measures), bool(design.splits or table.used)

    def play_games(address: int, first: int, count: int) -> int:
        state, in_play = _state_at(address), _on_the_stack()
        counts = _counts_at(state.counts)
        in_play.state, in_play.players, in_play.all_zero = address, state.players, 0
        in_play.piles = state.piles
        for played in range(count):
            rng.start(in_play, state.key, first + played)
            if has_characters:
                _deal(state, in_play, decisions)
            if has_piles:
                begin(in_play.piles, rng.word(in_play))
            if has_marks:
                _clear_marks(state)
            in_play.asked, state.first_draw, state.number = 0, in_play.stream[3], first + played
            for measure in range(measures):
                in_play.totals[measure] = 0.0
            state.result = play(in_play, state.rules)
            state.draws, state.all_zero = in_play.stream[3], in_play.all_zero
            if not settle(state):
                return played + 1
            if may_report and state.learner:
                report(state)
            elif not count_game(state, in_play, counts):
                return played + 1
            if counts.is_full:
                break
        return 0

    return play_games


@inline
def _clear_marks(state: Any) -> None:
    """Forgets the last game's teams, scores, tags and parts of measures."""
    for tag in range(state.tag_count):
        state.tagged[tag] = 0
    for place in range(state.touched_count):
        state.parts[state.touched[place]], state.is_touched[state.touched[place]] = 0.0, 0
    state.joined = state.scored = state.is_ranked = state.touched_count = 0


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
