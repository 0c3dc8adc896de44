"""Plays a designer's game: first a few checked games in plain Python, then compiled."""

import collections
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.game import Setting
from tabletop_balance.simulate.games.custom.game import CustomGame
from tabletop_balance.simulate.games.custom.plain_table import (
    LARGEST_MEASURE,
    MEASURE_STEPS,
    WINNERS,
    StrategyError,
    Table,
    is_whole,
)
from tabletop_balance.simulate.games.custom.state import HALF, TABLE
from tabletop_balance.simulate.native.code_cache import NativeFunction, native_function
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.plugins.diagnosis import describe_exception, differs_when_compiled, traced
from tabletop_balance.simulate.plugins.policy import BoundPolicy, Policy, as_words
from tabletop_balance.simulate.plugins.strategy import Decision
from tabletop_balance.simulate.rng import Key, Stream
from tabletop_balance.simulate.tallies import ALL_ZERO, FINER, FINER_STEPS, MEASURE, OUTCOMES, Tallies, measure_tally

_TRIAL_GAMES, _TRIAL_SECONDS = 50, 0.05


class CustomMatch:
    def __init__(self, game: CustomGame, setting: Setting, key: Key) -> None:
        self._game, self._setting, self._key = game, setting, key
        players, rules = setting.players, setting.rules
        self._deal = plan_deal(game.characters, players, rules) if game.characters else None
        rules_class: Any = collections.namedtuple("Rules", [field.name for field in game.fields])  # type: ignore[misc]
        self._rules = rules_class(*(field.value(rules) for field in game.fields))
        self._words = as_words([field.kind(rules[name]) for field in game.fields for name in field.defaults])
        self._bound = setting.bound_policies()
        trial = self._trial()
        self._state = self._lay_out()
        self._play = self._compile_game()
        for number, (table, result) in enumerate(trial):
            self._check_compiled(number, table, result)

    def _compile_game(self) -> NativeFunction:
        players, shared = self._setting.strategies.values(), []
        for decision in self._game.decisions:
            policies = {each.policies[decision.name].code_key: each.policies[decision.name] for each in players}
            shared.append(policies.popitem()[1] if len(policies) == 1 else None)

        def build() -> Callable[..., int]:
            from tabletop_balance.simulate.games.custom.game_loop import game_loop

            return game_loop(self._game, shared)

        return native_function(
            ("custom game", self._game.code_hash, [each and each.code_key for each in shared]), build
        )

    def _addresses(self, policy: Policy, decision: Decision) -> tuple[int, int]:
        def build() -> Callable[..., int]:
            from tabletop_balance.simulate.games.custom.policy_loop import chooser

            return chooser(policy, decision)

        code = native_function(("custom strategy", self._game.code_hash, decision.name, policy.code_key), build)
        return code.address, self._bound[policy].address

    def _lay_out(self) -> Any:
        state: Any = np.zeros((), TABLE)
        setting, deal = self._setting, self._deal
        state["key"], state["players"], state["rules"] = self._key, setting.players, self._words.ctypes.data
        if deal:
            state["characters"], state["lineup"][: len(deal.lineup)] = len(deal.lineup), deal.lineup
            state["open_count"], state["open_places"][: len(deal.open_places)] = len(deal.open_places), deal.open_places
            state["reseat"], state["seats"] = deal.reseat, range(len(state["seats"]))
        for number, decision in enumerate(self._game.decisions):
            for seat in range(setting.players):
                policy = setting.player("strategy", seat).policies[decision.name]
                state["seat_strategy"][number, seat] = self._addresses(policy, decision)
            for character, name in enumerate(self._game.characters):
                if player := setting.strategies.get(f"strategy@{name}"):
                    state["character_strategy"][number, character] = self._addresses(
                        player.policies[decision.name], decision
                    )
        state["strategy"] = state["seat_strategy"]
        return state

    def play(self, first: int, count: int) -> Tallies:
        state, players = self._run(first, count), self._setting.players
        finished, shared = int(state["finished"]), int(state["shared"])
        stopped, unit = count - finished, MEASURE_STEPS
        tallies = {
            OUTCOMES: state["outcomes"][:players, : max(1, len(self._game.characters)), : players + 1],
            ALL_ZERO: state["all_zero"].reshape(1),
            MEASURE + "shared_win": measure_tally(count, (shared, finished, shared, shared, finished)),
            MEASURE + "unfinished": measure_tally(count, (stopped, count, stopped, stopped, count)),
        }
        for name, (total, high, low) in zip(self._game.own_measures, state["sums"].tolist(), strict=False):
            sums = (total, count * unit, (high << HALF) + low, total * unit, count * unit**2)
            tallies[MEASURE + name] = measure_tally(count, sums)
        for name, (rest, *halves) in zip(self._game.own_measures, state["finer"].tolist(), strict=False):
            squares, products = ((high << HALF) + low for high, low in (halves[:2], halves[2:]))
            if squares:
                tallies[FINER + name] = np.array([rest, squares + 2 * FINER_STEPS * products], object)
        return tallies

    def replay(self, number: int) -> list[str]:
        table, result = self._play_plain(number)
        self._check_compiled(number, table, result)
        winners = [table._who(seat) for seat in range(table.players) if result >> seat & 1]
        ending = f"{listing(winners)} {'wins' if len(winners) == 1 else 'share the win'}."
        seating = ["; ".join(map(table._who, range(table.players))) + "."] if self._deal else []
        return [*seating, *table._story, ending if winners else "The game stops unfinished."]

    def _fresh_state(self) -> Any:
        return np.frombuffer(bytearray(self._state.data), TABLE).reshape(())

    def _run(self, first: int, count: int) -> Any:
        state = self._fresh_state()
        if begun := self._play(state.ctypes.data, first, count):
            raise self._blame(first + begun - 1)
        return state

    def _blame(self, number: int) -> BalanceError:
        """Why the compiled game stopped. Python mostly raises too. If not, the check that failed is looked for."""
        self._play_plain(number)
        from tabletop_balance.simulate.games.custom.game_loop import game_loop
        from tabletop_balance.simulate.native.calls import stop_finder

        state, loop = self._fresh_state(), game_loop(self._game, [None] * len(self._game.decisions), raising=True)
        if stop := stop_finder(loop)(state.ctypes.data, number, 1):
            return BalanceError(f"{stop} {self._where(number)}")
        self._play_plain(number, explaining=True)
        return differs_when_compiled(self._game.play)

    def _check_compiled(self, number: int, table: Table, result: int) -> None:
        """The compiled game must end as the plain one did, after as many random numbers and with the same measures."""
        state, totals = self._run(number, 1), np.array(list(table._totals.values())) * MEASURE_STEPS
        same_ending = (state["result"], state["draws"]) == (result, table._stream.counter)
        if not same_ending or not np.allclose(state["sums"][: len(totals), 0], totals, atol=1):
            raise differs_when_compiled(self._game.play)

    def _trial(self) -> list[tuple[Table, int]]:
        deadline, games = time.monotonic() + _TRIAL_SECONDS, [self._play_plain(0)]
        while len(games) < _TRIAL_GAMES and time.monotonic() < deadline:
            games.append(self._play_plain(len(games)))
        return games

    def _new_table(self, number: int, *, explaining: bool = False) -> Table:
        def strategy(decision: str, seat: int, character: str | None) -> BoundPolicy:
            return self._bound[self._setting.player("strategy", seat, character).policies[decision]]

        game, players, stream = self._game, self._setting.players, Stream(self._key, number)
        return Table(players, stream, game.characters, self._deal, game.own_measures, strategy, explaining=explaining)

    def _where(self, number: int) -> str:
        changes = [f"{name}={shown(value)}" for name, value in self._setting.identity["rules"].items()]
        return f"That was game {number + 1:,} with {listing([f'{self._setting.players} players', *changes])}."

    def _play_plain(self, number: int, *, explaining: bool = False) -> tuple[Table, int]:
        play, table, where = self._game.play, self._new_table(number, explaining=explaining), self._where(number)
        try:
            with np.errstate(all="ignore"):
                result = play.function(table, self._rules)
        except StrategyError as error:
            raise BalanceError(f"{error} {where}") from None
        except Exception as error:
            raise BalanceError(f"{describe_exception(error, play.files)} {where}") from None
        if not explaining and any(abs(total) > LARGEST_MEASURE for total in table._totals.values()):
            return self._play_plain(number, explaining=True)
        if is_whole(result) and not isinstance(result, bool | np.bool_):
            result = WINNERS | 1 << int(result) if 0 <= int(result) < table.players else int(result)
            if result >> table.players << table.players == WINNERS:
                return table, result
        _, place = traced(play, self._new_table(number), self._rules)
        problem = "ended with no winner" if result is None else f"returned {result!r}, which is not a seat at the table"
        raise BalanceError(
            f"{place}: the game {problem}. Return a seat from 0 to {table.players - 1}, table.highest(scores) or "
            f"table.unfinished(). {where}"
        )
