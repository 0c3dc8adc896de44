"""Lays out a setting of the card game for the kernel, and reads the kernel's tallies back."""

from collections.abc import Callable

import numpy as np

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.games.common import (
    Record,
    Seating,
    head_starts,
    lay_out_deal,
    new_state,
    outcome_tallies,
)
from tabletop_balance.simulate.games.escalpo import measure_names
from tabletop_balance.simulate.games.escalpo.observation import view_at
from tabletop_balance.simulate.games.escalpo.replay import tell
from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT, FINISHES, KILLING_RULES, LAYOUT, SEATS, STEAL
from tabletop_balance.simulate.games.escalpo.view import (
    CARDS,
    CHARACTERS,
    DECISIONS,
    NO_CARD,
    TURNS,
)
from tabletop_balance.simulate.native.code_cache import NativeFunction, native_function
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.plugins.policy import LARGEST_WEIGHT, Policy
from tabletop_balance.simulate.plugins.strategy import Decision
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import MEASURE, Tallies, measure_tally

_ACTIONS = {None: NO_CARD, "none": NO_CARD, "steal": STEAL} | {name: card for card, name in enumerate(CARDS)}


def own_actions(rules: Rules) -> list[int]:
    """Each character's preferred card, NO_CARD or STEAL."""
    return [_ACTIONS[rules[f"preferred.{name}"]] for name in CHARACTERS]


def bonuses(rules: Rules) -> list[int]:
    return [rules[f"bonus.{name}"] or 0 for name in CHARACTERS]


def weighing_entry(policy: Policy, players: int) -> NativeFunction:
    """`entry(state address, seat, parameters address)` fills the state's weights."""

    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.games.escalpo.policy_loop import weighing_loop

        return weighing_loop(policy, players)

    return native_function(("escalpo strategy", policy.code_key, players), build, flat=True)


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
        moment = f"weighing {CARDS[card]} in round {view.round}, turn {view.turn}"
        raise seating.blame(decision, seat, setting.characters[view.character], view, [card], moment)


class CardMatch:
    def __init__(self, setting: Setting, key: Key) -> None:
        self._setting, self._seating = setting, seating_of(setting)
        players, rules = setting.players, setting.rules
        self._deal = plan_deal(CHARACTERS, players, rules)
        self._state = state = new_state(LAYOUT)
        state["key"], state["players"], state["start"] = key, players, head_starts(rules, SEATS)
        state["cards_return"], state["killer_cards"] = rules["mode"] == "basic", rules["killer_cards"]
        state["killing"] = KILLING_RULES.index(rules["killing"] or "off")
        state["action_of"], state["bonus_of"] = own_actions(rules), bonuses(rules)
        lay_out_deal(state, self._deal)
        self._seating.lay_out(state, DECISIONS)
        self._play = native_function("escalpo", _kernel)

    def play(self, first: int, count: int) -> Tallies:
        state = self._run(first, count)
        players, rules = self._setting.players, self._setting.rules
        most_cubes = players * (players - 1) * (TURNS + max(bonuses(rules)) + 1) + int(state["start"].sum())
        finishes = state["finishes"].reshape(FINISHES)[:players, : players + 1]
        tallies: Tallies = {
            **outcome_tallies(state, finishes.sum(axis=3).transpose(0, 2, 1), self._setting),
            "by_kills": finishes.sum(axis=(0, 2)).T[: (players - 1) * (TURNS + 1) + 1],
            "margins": state["margins"][: most_cubes + 1],
            "cubes": state["cubes"][: most_cubes + 1],
        }
        wanted = [
            *range(measure_names.HIT_RATE),
            *(measure_names.HIT_RATE + each for each in self._deal.possible(players)),
        ]
        if rules["mode"] == "essential":
            wanted += range(measure_names.PREFERRED_CUBES, measure_names.MEASURE_COUNT)
        sums = state["sums"].tolist()
        return tallies | {
            MEASURE + measure_names.MEASURES[each].name: measure_tally(count, sums[each]) for each in wanted
        }

    def replay(self, number: int) -> list[str]:
        return tell(self.watch(number))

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
