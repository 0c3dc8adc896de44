"""Lays out a setting of the card game for the kernel, and reads the kernel's tallies back."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.games.escalpo import state as layout
from tabletop_balance.simulate.games.escalpo.replay import tell
from tabletop_balance.simulate.games.escalpo.state import CARD_COUNT, SEATS, new_table
from tabletop_balance.simulate.games.escalpo.view import CARDS, CHARACTERS, KILLER, NO_CARD, SURVIVOR, TURNS, View
from tabletop_balance.simulate.native.code_cache import NativeFunction, native_function
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.plugins.policy import LARGEST_WEIGHT, BoundPolicy, Policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import ALL_ZERO, MEASURE, OUTCOMES, Tallies, measure_tally

_ROLES = {layout.SURVIVOR_ROLE: SURVIVOR.role, layout.KILLER_ROLE: KILLER.role}
_ACTIONS = {None: NO_CARD, "none": NO_CARD, "steal": layout.STEAL} | {name: card for card, name in enumerate(CARDS)}


def own_actions(rules: Rules) -> list[int]:
    """Each character's preferred card, NO_CARD or STEAL."""
    return [_ACTIONS[rules[f"preferred.{name}"]] for name in CHARACTERS]


def bonuses(rules: Rules) -> list[int]:
    return [rules[f"bonus.{name}"] or 0 for name in CHARACTERS]


def weighing_entry(policy: Policy, players: int) -> NativeFunction:
    """`entry(table address, seat, parameters address)` fills the table's weights."""

    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.games.escalpo.policy_loop import weighing_loop

        return weighing_loop(policy, players)

    return native_function(("escalpo strategy", policy.code_key, players), build, flat=True)


def _kernel() -> Callable[..., int]:
    from tabletop_balance.simulate.games.escalpo.rules import play_games

    return play_games


def view_at(table: Any, seat: int, game: int) -> View:
    """In plain Python, the view that the compiled loop shows a strategy."""
    players, turn, killer = (int(table[name]) for name in ("players", "turn", "killer"))
    characters, preferences, scores, starting, hits, held = (
        tuple(table[name][:players, game].tolist())
        for name in ("character", "preferred", "score", "starting_score", "hits", "hand")
    )
    hands = tuple(tuple(bool(hand >> card & 1) for card in range(CARD_COUNT)) for hand in held)
    moment = (turn, killer + 1, players, seat, killer, tuple(table["killer_cards"].tolist()))
    own = (characters[seat], preferences[seat], scores[seat], hands[seat])
    return View(*moment, *own, characters, preferences, scores, starting, hits, hands)


def refuse_bad_weights(table: Any, seat: int, setting: Setting, packed: dict[Policy, BoundPolicy]) -> None:
    """Explains the first unusable weight that the strategy in `seat` gave to a card in hand."""
    held = table["hand"][seat] >> np.arange(CARD_COUNT)[:, None] & 1
    usable = (table["weights"] >= 0) & (table["weights"] <= LARGEST_WEIGHT)
    for game, card in np.argwhere((~usable & (held == 1)).T)[:1].tolist():
        view = view_at(table, seat, game)
        role = KILLER.role if seat == view.killer else SURVIVOR.role
        error = packed[setting.player(role, seat, CHARACTERS[view.character]).policies[role]].blame(view, [card])
        raise BalanceError(f"{error} It was weighing {CARDS[card]} in round {view.round}, turn {view.turn}.")


class CardMatch:
    def __init__(self, setting: Setting, key: Key) -> None:
        self._setting = setting
        players, rules = setting.players, setting.rules
        self._deal = deal = plan_deal(CHARACTERS, players, rules)
        self._table = table = new_table()
        table["key"], table["players"], table["seats"] = key, players, range(SEATS)
        table["cards_return"], table["killer_cards"] = rules["mode"] == "basic", rules["killer_cards"]
        table["killing"] = layout.KILLING_RULES.index(rules["killing"] or "off")
        table["start"] = [rules[f"start.{seat + 1}"] or 0 for seat in range(SEATS)]
        table["action_of"], table["bonus_of"] = own_actions(rules), bonuses(rules)
        table["lineup"][: len(deal.lineup)], table["reseat"] = deal.lineup, deal.reseat
        table["open_places"][: len(deal.open_places)], table["open_count"] = deal.open_places, len(deal.open_places)
        self._bound = setting.bound_policies()
        for number, role in _ROLES.items():
            for seat in range(players):
                table["seat_strategy"][number, seat] = self._addresses(setting.player(role, seat).policies[role])
            for character, name in enumerate(CHARACTERS):
                if player := setting.strategies.get(f"{role}@{name}"):
                    table["character_strategy"][number, character] = self._addresses(player.policies[role])
        self._play = native_function("escalpo", _kernel)

    def _addresses(self, policy: Policy) -> tuple[int, int]:
        return weighing_entry(policy, self._setting.players).address, self._bound[policy].address

    def play(self, first: int, count: int) -> Tallies:
        table = self._run(first, count)
        players, rules = self._setting.players, self._setting.rules
        most_cubes = players * (players - 1) * (TURNS + max(bonuses(rules)) + 1) + int(table["start"].sum())
        finishes = table["finishes"].reshape(layout.FINISHES)[:players, : players + 1]
        tallies: Tallies = {
            OUTCOMES: finishes.sum(axis=3).transpose(0, 2, 1),
            "by_kills": finishes.sum(axis=(0, 2)).T[: (players - 1) * (TURNS + 1) + 1],
            ALL_ZERO: table["all_zero"].reshape(1),
            "margins": table["margins"][: most_cubes + 1],
            "cubes": table["cubes"][: most_cubes + 1],
        }
        wanted = [*range(layout.HIT_RATE), *(layout.HIT_RATE + each for each in self._deal.possible(players))]
        if rules["mode"] == "essential":
            wanted += range(layout.PREFERRED_CUBES, layout.MEASURE_COUNT)
        sums = table["sums"].tolist()
        return tallies | {MEASURE + layout.MEASURES[each].name: measure_tally(count, sums[each]) for each in wanted}

    def replay(self, number: int) -> list[str]:
        return tell(self.watch(number))

    def watch(self, number: int) -> Any:
        """The table after one game, with its log."""
        return self._run(number, 1, watched=True)

    def _run(self, first: int, count: int, *, watched: bool = False) -> Any:
        table = new_table(self._table)
        table["watched"] = watched
        if self._play(table.ctypes.data, first, count):
            refuse_bad_weights(table, int(table["deciding"]), self._setting, self._bound)
            raise AssertionError("the kernel stopped for a weight that is not there")
        return table
