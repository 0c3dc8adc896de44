"""Lays out a setting of Vudù for the kernel, and reads the kernel's tallies back."""

import weakref
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile.kernels.code_cache import NativeFunction, native_function
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.games.common import (
    Record,
    Seating,
    State,
    head_starts,
    new_state,
    outcome_tallies,
)
from tabletop_balance.simulate.games.voodoo import events, measure_names, observation
from tabletop_balance.simulate.games.voodoo.odds import odds
from tabletop_balance.simulate.games.voodoo.prices import cost_of
from tabletop_balance.simulate.games.voodoo.replay import replay_of
from tabletop_balance.simulate.games.voodoo.rerolls import rerolls_of
from tabletop_balance.simulate.games.voodoo.rolls import roll_tables
from tabletop_balance.simulate.games.voodoo.state import LAYOUT, RANDOM_SEAT, SEATS, pack_dice
from tabletop_balance.simulate.games.voodoo.view import AIM, DECISIONS, EFFECTS, NOBODY, PLANS
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision
from tabletop_balance.simulate.tallies import COLUMN, MEASURE, Tallies, measure_tally

# For solved turns. Only the pages in use take memory, and a turn that does not fit is solved each time.
_PLAN_BYTES = 100_000_000
# Neighbouring settings, such as two table sizes, share their solved turns.
_plans_in_use: weakref.WeakValueDictionary[str, NDArray[np.uint8]] = weakref.WeakValueDictionary()


def _kernel() -> Callable[..., int]:
    from tabletop_balance.simulate.games.voodoo.rules import play_games

    return play_games


def _learned_entry(name: str) -> NativeFunction:
    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.games.voodoo import learned_loop

        return {"weigh": learned_loop.weigh, "advise": learned_loop.advise}[name]

    return native_function(("voodoo learned", name), build)


def _asking_entry(policy: Policy, decision: Decision) -> NativeFunction:
    if policy.learned:
        return _learned_entry("weigh")

    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.games.voodoo.policy_loop import asking_loop

        return asking_loop(policy, decision.name)

    return native_function(("voodoo strategy", decision.name, policy.code_key), build)


class DiceMatch:
    def __init__(self, setting: Setting, key: Key) -> None:
        self._setting, self._rerolls = setting, rerolls_of(setting.rules)
        self._state = new_state(LAYOUT)
        self._state["key"] = key
        self._seating = Seating(setting, _asking_entry)
        self._plans: dict[tuple[float, int], NDArray[np.uint8]] = {}
        # The state points into these. Two threads may each build them, and the cache keeps only one set alive.
        self._rolls: dict[str, NDArray[np.integer]] = {}
        self._lay_out_rules()
        self._lay_out_decks()
        self._seat_players()
        self._play = native_function("voodoo", _kernel)

    def _lay_out_rules(self) -> None:
        state, rules = self._state, self._setting.rules
        state["players"], state["full_dice"] = self._setting.players, rules["dice"]
        for name in ("goal", "max_turns", "equal_turns", "break_chance"):
            state[name] = rules[name]
        state["reroll_cost"], state["free_rerolls"] = self._rerolls.cost, self._rerolls.free
        barred = rules["no_reroll"]
        state["no_reroll"] = NOBODY if barred == "none" else RANDOM_SEAT if barred == "random" else int(barred) - 1
        state["start"] = head_starts(rules, SEATS)
        state["threshold_count"] = count = len(rules["permanent_at"])
        state["thresholds"][:count] = sorted(rules["permanent_at"])

    def _lay_out_decks(self) -> None:
        state, rules = self._state, self._setting.rules
        curses, artifacts = rules["curses"]["content"], rules["artifacts"]["content"]
        plan_kinds: dict[object, int] = {}
        for kind, curse in enumerate(curses):
            cost = cost_of(curse["ingredients"])
            state["cost"][kind], state["size"][kind] = pack_dice(cost.counts), cost.size
            state["points"][kind], state["penalty"][kind] = curse["points"], curse["penalty"]
            state["chance"][kind] = odds(cost, rules["dice"], self._rerolls).chance
            state["plan_kind"][kind] = plan_kinds.setdefault((cost, curse["points"]), len(plan_kinds))
        for kind, artifact in enumerate(artifacts):
            state["effect"][kind], state["amount"][kind] = EFFECTS.index(artifact["effect"]), artifact["amount"]
        for name, deck in (("curse", curses), ("artifact", artifacts)):
            cards = [kind for kind, card in enumerate(deck) for _ in range(card["qty"])]
            state[f"all_{name}s"][: len(cards)], state[f"{name}_cards"] = cards, len(cards)
        state["plan_kinds"] = len(plan_kinds)
        state["mean_points"] = sum(curse["points"] * curse["qty"] for curse in curses) / state["curse_cards"] or 1
        state["permanent_cards"] = sum(card["qty"] for card in rules["permanent"]["content"])

    def _seat_players(self) -> None:
        self._seating.lay_out(self._state, DECISIONS)
        for seat in range(self._setting.players):
            player = self._setting.player("strategy", seat)
            if player.learned:
                self._lay_out_rolls()
            if player.policies[AIM.name].learned:
                self._state["advisers"][seat] = _learned_entry("advise").address
            elif PLANS in player.traits:
                self._seat_planner(seat, float(player.parameters["worth"]), int(player.parameters["cards"]))

    def _lay_out_rolls(self) -> None:
        self._rolls = self._rolls or roll_tables()
        for name, values in self._rolls.items():
            self._state[name] = values if name == "first_roll" else values.ctypes.data

    def _seat_planner(self, seat: int, worth: float, cards: int) -> None:
        state = self._state
        self._lay_out_rolls()
        dice = self._setting.rules["dice"]
        # One layer of moves for each free reroll, and one for all that are paid.
        layers = self._rerolls.free + (1 if self._rerolls.cost < dice else 0)
        state["plan_length"] = length = int(state["first_roll"][dice + 1]) * max(layers, 1)
        if (worth, cards) not in self._plans:
            room = _PLAN_BYTES - sum(plans.nbytes for plans in self._plans.values())
            slots = min((int(state["plan_kinds"]) + 1) ** cards << cards, room // length)
            rules = self._setting.rules
            key = digest(rules["curses"]["content"], rules["dice"], self._rerolls, worth, cards, slots)
            self._plans[worth, cards] = _plans_in_use.setdefault(key, np.zeros((slots, length), np.uint8))
        plans = self._plans[worth, cards]
        state["worth"][seat], state["planned_cards"][seat] = worth, cards
        state["plans"][seat], state["plan_slots"][seat] = plans.ctypes.data, len(plans)

    def play(self, first: int, count: int) -> Tallies:
        state, rules = self._run(first, count), self._setting.rules
        drawn, cast, dead = (
            state[f"times_{what}"][: len(rules["curses"]["content"])] for what in ("drawn", "cast", "dead")
        )
        measures = measure_names.MEASURES[: measure_names.NO_REROLL_WINS if rules["no_reroll"] == "none" else None]
        return {
            **outcome_tallies(state, state["outcomes"], self._setting),
            "turns": state["lengths"][: rules["max_turns"] + 1],
            f"{COLUMN}cards:cast_rate": np.stack([cast, drawn], axis=1),
            f"{COLUMN}cards:casts_per_game": np.stack([cast, np.full_like(cast, count)], axis=1),
            f"{COLUMN}cards:dead_rate": np.stack([dead, drawn], axis=1),
            **{
                MEASURE + each.name: measure_tally(count, sums)
                for each, sums in zip(measures, state["sums"], strict=False)
            },
        }

    def play_for_learner(self, memory: int, first: int, count: int) -> None:
        self._seating.seat_learner(memory)
        self._state["learner"] = memory
        self._run(first, count)

    def replay(self, number: int) -> Replay:
        return replay_of(self._setting.rules, *self.watch(number), number)

    def watch(self, number: int) -> tuple[Record, list[list[int]]]:
        """The state after one game, and its events. A first run counts them."""
        log = np.zeros((1, events.EVENT_WORDS), np.int64)
        log = np.zeros((int(self._run(number, 1, log)["logged"]), events.EVENT_WORDS), np.int64)
        return self._run(number, 1, log), log.tolist()

    def _run(self, first: int, count: int, log: NDArray[np.int64] | None = None) -> Record:
        state = new_state(LAYOUT, self._state)
        state["spare_plan_address"] = state["spare_plan"].ctypes.data
        if log is not None:
            state["log"], state["log_size"] = log.ctypes.data, len(log)
        if self._play(state.ctypes.data, first, count):
            raise self._blame(state)
        return state

    def _blame(self, state: Record) -> BalanceError:
        decision, plain = DECISIONS[int(state["faulty"]) - 1], _Fields(state)
        observation.count_faces(plain)
        observation.count_cards(plain)
        view = observation.view_of(plain)
        options = [observation.OPTION_OF[decision.name](plain, place) for place in range(plain.option_count)]
        moment = f"deciding `{decision.name}` in round {view.round}"
        return self._seating.blame(decision, view.seat, None, view, options, moment, scores=decision == AIM)


class _Fields:
    """A record's fields as attributes, the way compiled code reads them."""

    def __init__(self, record: Record) -> None:
        self._record = record

    def __getattr__(self, name: str) -> State:
        field = self._record[name]
        return _Fields(field) if field.dtype.names else field if field.ndim else field.item()
