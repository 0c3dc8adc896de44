"""Lays out a setting of the card game for the kernel, and reads the kernel's tallies back."""

import math
from collections.abc import Callable

import numpy as np

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.compile.kernels.code_cache import NativeFunction, native_function
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.games.common import (
    Record,
    Seating,
    as_bits,
    head_starts,
    lay_out_deal,
    new_state,
    outcome_tallies,
)
from tabletop_balance.simulate.games.escalpo.measure_names import measure_rows
from tabletop_balance.simulate.games.escalpo.observation import view_at
from tabletop_balance.simulate.games.escalpo.preferences import Character, characters_in_box, first_of
from tabletop_balance.simulate.games.escalpo.replay import replay_of
from tabletop_balance.simulate.games.escalpo.state import (
    CARD_COUNT,
    CHOOSE,
    KILLING_RULES,
    LAYOUT,
    SEATS,
    STEAL,
    finishes_shape,
)
from tabletop_balance.simulate.games.escalpo.view import (
    CARDS,
    DECISIONS,
    PREFER,
    TURNS,
)
from tabletop_balance.simulate.policy import LARGEST_WEIGHT, Policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision
from tabletop_balance.simulate.tallies import MEASURE, Tallies, measure_tally


def weighing_entry(policy: Policy, players: int) -> NativeFunction:
    """`entry(state address, seat, parameters address)` fills the state's weights."""
    if policy.learned:
        return native_function("escalpo learned", _learned_loop)

    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.games.escalpo.policy_loop import weighing_loop

        return weighing_loop(policy, players)

    return native_function(("escalpo strategy", policy.code_key, players), build, flat=True)


def _learned_loop() -> Callable[..., int]:
    from tabletop_balance.simulate.games.escalpo.learned_loop import weigh

    return weigh


def _kernel() -> Callable[..., int]:
    from tabletop_balance.simulate.games.escalpo.rules import play_games

    return play_games


def seating_of(setting: Setting) -> Seating:
    return Seating(setting, lambda policy, _decision: weighing_entry(policy, setting.players))


def refuse_bad_weights(state: Record, decision: Decision, seat: int, setting: Setting, seating: Seating) -> None:
    """Explains the first unusable weight that the strategy in `seat` gave to a card in hand."""
    held = state["hand"][seat] >> np.arange(CARD_COUNT)[:, None] & 1
    usable = (state["weights"] >= 0) & (state["weights"] <= LARGEST_WEIGHT)
    for game, card in np.argwhere((~usable & (held == 1)).T)[:1].tolist():
        view = view_at(state, seat, game)
        when = "as a preferred action" if decision == PREFER else f"turn {view.turn}"
        moment = f"weighing {CARDS[card]} in round {view.round}, {when}"
        raise seating.blame(decision, seat, setting.characters[view.character], view, [card], moment)


def _first_action(character: Character) -> int:
    return STEAL if character.steals else CHOOSE if character.chooses else first_of(character.cards)


class CardMatch:
    def __init__(self, setting: Setting, key: Key) -> None:
        self._setting, self._seating = setting, seating_of(setting)
        players, rules = setting.players, setting.rules
        self._deal = plan_deal(setting.characters, players, rules)
        self._state = state = new_state(LAYOUT)
        state["key"], state["players"], state["start"] = key, players, head_starts(rules, SEATS)
        state["cards_return"], state["killer_cards"] = rules["mode"] == "basic", rules["killer_cards"]
        state["killing"] = KILLING_RULES.index(rules["killing"] or "off")
        self._box = box = characters_in_box(rules)
        state["character_count"] = len(box)
        state["has_choosers"] = any(box[each].chooses for each in self._deal.possible(players))
        for number, each in enumerate(box):
            state["action_of"][number], state["actions_of"][number] = _first_action(each), as_bits(each.cards)
            state["bonus_of"][number] = each.bonus
        lay_out_deal(state, self._deal)
        self._seating.lay_out(state, DECISIONS)
        self._play = native_function("escalpo", _kernel)

    def play(self, first: int, count: int) -> Tallies:
        state = self._run(first, count)
        players, rules = self._setting.players, self._setting.rules
        bonuses = max(each.bonus for each in self._box) * min(TURNS, max(1, *(len(each.cards) for each in self._box)))
        most_cubes = players * (players - 1) * (TURNS + bonuses + 1) + int(state["start"].sum())
        shape = finishes_shape(len(self._box))
        finishes = state["finishes"][: math.prod(shape)].reshape(shape)[:players, : players + 1]
        tallies: Tallies = {
            **outcome_tallies(state, finishes.sum(axis=3).transpose(0, 2, 1), self._setting),
            "by_kills": finishes.sum(axis=(0, 2)).T[: (players - 1) * (TURNS + 1) + 1],
            "margins": state["margins"][: most_cubes + 1],
            "cubes": state["cubes"][: most_cubes + 1],
        }
        dealt, sums = self._deal.possible(players), state["sums"].tolist()
        rows = measure_rows(self._setting.characters, dealt, preferences=rules["mode"] == "essential")
        return tallies | {MEASURE + name: measure_tally(count, sums[row]) for name, row in rows.items()}

    def play_for_learner(self, memory: int, first: int, count: int) -> None:
        self._seating.seat_learner(memory)
        self._state["learner"] = memory
        self._run(first, count)

    def replay(self, number: int) -> Replay:
        return replay_of(self.watch(number), self._setting.characters)

    def watch(self, number: int) -> Record:
        """The state after one game, with its log."""
        return self._run(number, 1, watched=True)

    def _run(self, first: int, count: int, *, watched: bool = False) -> Record:
        state = new_state(LAYOUT, self._state)
        state["watched"] = watched
        if self._play(state.ctypes.data, first, count):
            decision, seat = DECISIONS[int(state["decision"])], int(state["deciding"])
            refuse_bad_weights(state, decision, seat, self._setting, self._seating)
            raise AssertionError("the kernel stopped for a weight that is not there")
        return state
