"""Lays out a setting of Vudù for the kernel, and reads the kernel's tallies back."""

import functools
import itertools
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.games.voodoo import observation, state
from tabletop_balance.simulate.games.voodoo.costs import FACES
from tabletop_balance.simulate.games.voodoo.decks import EFFECTS
from tabletop_balance.simulate.games.voodoo.odds import FREE_REROLLS, MOST_DICE, REROLL_RULES, odds
from tabletop_balance.simulate.games.voodoo.prices import cost_of
from tabletop_balance.simulate.games.voodoo.replay import tell
from tabletop_balance.simulate.games.voodoo.state import TABLE, pack_dice
from tabletop_balance.simulate.games.voodoo.view import DECISIONS, NOBODY, PLANS
from tabletop_balance.simulate.native.code_cache import native_function
from tabletop_balance.simulate.plugins.policy import Policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import ALL_ZERO, COLUMN, MEASURE, OUTCOMES, Tallies, measure_tally

# For solved turns. Only the pages in use take memory, and a turn that does not fit is solved each time.
_PLAN_BYTES = 100_000_000
# Neighbouring settings, such as two table sizes, share their solved turns.
_plans_in_use: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


def _kernel() -> Callable[..., int]:
    from tabletop_balance.simulate.games.voodoo.rules import play_games

    return play_games


def _asking_address(policy: Policy, decision: str) -> int:
    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.games.voodoo.policy_loop import asking_loop

        return asking_loop(policy, decision)

    return native_function(("voodoo strategy", decision, policy.code_key), build).address


@functools.cache
def _roll_states() -> dict[str, Any]:
    """Every way to show up to eight dice, the fewest first, with the states that have one die more or less."""
    rolls = (
        roll for count in range(MOST_DICE + 1) for roll in itertools.combinations_with_replacement(range(FACES), count)
    )
    counts = np.array([[roll.count(face) for face in range(FACES)] for roll in rolls])
    place_values = (MOST_DICE + 1) ** np.arange(FACES)[::-1]
    codes = counts @ place_values
    state_of = np.zeros((MOST_DICE + 1) ** FACES, np.uint16)
    state_of[codes] = np.arange(len(codes))
    return {
        "state_of": state_of,
        "state_dice": counts @ 256 ** np.arange(FACES),
        "state_more": state_of[codes[:, None] + place_values * (counts.sum(axis=1) < MOST_DICE)[:, None]],
        "state_fewer": state_of[codes[:, None] - place_values * (counts > 0)],
        "first_state": np.searchsorted(counts.sum(axis=1), np.arange(MOST_DICE + 2)),
    }


class DiceMatch:
    def __init__(self, setting: Setting, key: Key) -> None:
        self._setting = setting
        self._table: Any = np.zeros((), TABLE)
        self._table["key"] = key
        self._bound = setting.bound_policies()
        self._plans: dict[tuple[float, int], Any] = {}
        # The table points into these. Two threads may each build them, and the cache keeps only one set alive.
        self._roll_states: dict[str, Any] = {}
        self._lay_out_rules()
        self._lay_out_decks()
        self._seat_players()
        self._play = native_function("voodoo", _kernel)

    def _lay_out_rules(self) -> None:
        table, rules = self._table, self._setting.rules
        table["players"], table["full_dice"] = self._setting.players, rules["dice"]
        for name in ("goal", "max_turns", "equal_turns", "break_chance"):
            table[name] = rules[name]
        table["rule"] = REROLL_RULES.index(rules["reroll"])
        barred = rules["no_reroll"]
        table["no_reroll"] = (
            NOBODY if barred == "none" else state.RANDOM_SEAT if barred == "random" else int(barred) - 1
        )
        table["start"] = [rules[f"start.{seat + 1}"] or 0 for seat in range(state.SEATS)]
        table["threshold_count"] = count = len(rules["permanent_at"])
        table["thresholds"][:count] = sorted(rules["permanent_at"])

    def _lay_out_decks(self) -> None:
        table, rules = self._table, self._setting.rules
        curses, artifacts = rules["curses"]["content"], rules["artifacts"]["content"]
        plan_kinds: dict[object, int] = {}
        for kind, curse in enumerate(curses):
            cost = cost_of(curse["ingredients"])
            table["cost"][kind], table["size"][kind] = pack_dice(cost.counts), cost.size
            table["points"][kind], table["penalty"][kind] = curse["points"], curse["penalty"]
            table["chance"][kind] = odds(cost, rules["dice"], rules["reroll"]).chance
            table["plan_kind"][kind] = plan_kinds.setdefault((cost, curse["points"]), len(plan_kinds))
        for kind, artifact in enumerate(artifacts):
            table["effect"][kind], table["amount"][kind] = EFFECTS.index(artifact["effect"]), artifact["amount"]
        for name, deck in (("curse", curses), ("artifact", artifacts)):
            cards = [kind for kind, card in enumerate(deck) for _ in range(card["qty"])]
            table[f"all_{name}s"][: len(cards)], table[f"{name}_cards"] = cards, len(cards)
        table["plan_kinds"] = len(plan_kinds)
        table["permanent_cards"] = sum(card["qty"] for card in rules["permanent"]["content"])

    def _seat_players(self) -> None:
        table, setting = self._table, self._setting
        for seat in range(setting.players):
            player = setting.player("strategy", seat)
            for number, decision in enumerate(DECISIONS):
                policy = player.policies[decision.name]
                table["strategy"][seat, number] = _asking_address(policy, decision.name), self._bound[policy].address
            if PLANS in player.traits:
                self._seat_planner(seat, float(player.parameters["worth"]), int(player.parameters["cards"]))

    def _seat_planner(self, seat: int, worth: float, cards: int) -> None:
        table = self._table
        self._roll_states = self._roll_states or _roll_states()
        for name, values in self._roll_states.items():
            table[name] = values if name == "first_state" else values.ctypes.data
        layers = 1 if table["rule"] == state.DISCARD else FREE_REROLLS
        length = int(table["first_state"][table["full_dice"] + 1]) * layers
        if (worth, cards) not in self._plans:
            room = _PLAN_BYTES - sum(plans.nbytes for plans in self._plans.values())
            slots = min((int(table["plan_kinds"]) + 1) ** cards << cards, room // length)
            rules = self._setting.rules
            key = digest(rules["curses"]["content"], rules["dice"], rules["reroll"], worth, cards, slots)
            self._plans[worth, cards] = _plans_in_use.setdefault(key, np.zeros((slots, length), np.uint8))
        plans = self._plans[worth, cards]
        table["worth"][seat], table["planned_cards"][seat] = worth, cards
        table["plans"][seat], table["plan_slots"][seat] = plans.ctypes.data, len(plans)

    def play(self, first: int, count: int) -> Tallies:
        table, players, rules = self._run(first, count), self._setting.players, self._setting.rules
        drawn, cast, dead = (
            table[f"times_{what}"][: len(rules["curses"]["content"])] for what in ("drawn", "cast", "dead")
        )
        measures = state.MEASURES[: state.NO_REROLL_WINS if rules["no_reroll"] == "none" else None]
        return {
            OUTCOMES: table["outcomes"][:players, :, : players + 1],
            ALL_ZERO: table["all_zero"].reshape(1),
            "turns": table["lengths"][: rules["max_turns"] + 1],
            f"{COLUMN}cards:cast_rate": np.stack([cast, drawn], axis=1),
            f"{COLUMN}cards:casts_per_game": np.stack([cast, np.full_like(cast, count)], axis=1),
            f"{COLUMN}cards:dead_rate": np.stack([dead, drawn], axis=1),
            **{
                MEASURE + each.name: measure_tally(count, sums)
                for each, sums in zip(measures, table["sums"], strict=False)
            },
        }

    def replay(self, number: int) -> list[str]:
        return tell(self._setting.rules, *self.watch(number), number)

    def watch(self, number: int) -> tuple[Any, list[list[int]]]:
        """The table after one game, and its events. A first run counts them."""
        log = np.zeros((1, state.EVENT_WORDS), np.int64)
        log = np.zeros((int(self._run(number, 1, log)["logged"]), state.EVENT_WORDS), np.int64)
        return self._run(number, 1, log), log.tolist()

    def _run(self, first: int, count: int, log: Any = None) -> Any:
        table = np.frombuffer(bytearray(self._table.data), TABLE).reshape(())
        table["spare_plan_address"] = table["spare_plan"].ctypes.data
        if log is not None:
            table["log"], table["log_size"] = log.ctypes.data, len(log)
        if self._play(table.ctypes.data, first, count):
            raise self._blame(table)
        return table

    def _blame(self, table: Any) -> BalanceError:
        decision, plain = DECISIONS[int(table["faulty"]) - 1].name, _Fields(table)
        view = observation.view_of(plain, shows_dice=True)
        options = [observation.OPTION_OF[decision](plain, place) for place in range(plain.option_count)]
        policy = self._setting.player("strategy", view.seat).policies[decision]
        error = self._bound[policy].blame(view, options, scores=decision == "aim")
        return BalanceError(f"{error} It was deciding `{decision}` in round {view.round}.")


class _Fields:
    """A record's fields as attributes, the way compiled code reads them."""

    def __init__(self, record: Any) -> None:
        self._record = record

    def __getattr__(self, name: str) -> Any:
        field = self._record[name]
        return _Fields(field) if field.dtype.names else field if field.ndim else field.item()
