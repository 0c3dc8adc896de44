"""Plays a designer's game: first a few checked games in plain Python, then compiled."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from tabletop_balance.simulate.characters import plan_deal
from tabletop_balance.simulate.compile.diagnosis import describe_exception, differs_when_compiled, traced
from tabletop_balance.simulate.compile.kernels.code_cache import NativeFunction, native_function
from tabletop_balance.simulate.compile.runaway import MOST_LAPS, watched
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import BalanceError, listing
from tabletop_balance.simulate.events import Replay
from tabletop_balance.simulate.game.cards.memory import PileMemory
from tabletop_balance.simulate.game.cards.plain_table import CardTable
from tabletop_balance.simulate.game.design import BY_CHARACTER, DECISIONS, Design
from tabletop_balance.simulate.game.learned_seats import LearnedSeats
from tabletop_balance.simulate.game.limits import LARGEST_MEASURE
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.luck import Luck
from tabletop_balance.simulate.game.plain_table import Driver, StrategyError, Table
from tabletop_balance.simulate.game.readout import HISTOGRAMS, read_tallies
from tabletop_balance.simulate.game.state import COUNTS, IN_DECISIONS, IN_DRAWS, MOST_GAMES_AT_ONCE, STATE
from tabletop_balance.simulate.games.common import Record, Seating, lay_out_deal, new_state
from tabletop_balance.simulate.histogram import STEPS, width_of
from tabletop_balance.simulate.learning.shape import UnlearnableError
from tabletop_balance.simulate.options import rule_numbers, rules_tuple, shown
from tabletop_balance.simulate.policy import Policy, as_words
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision, field_kinds
from tabletop_balance.simulate.tallies import Tallies, add

# Plain Python is slow, so the trial also ends with the game that brings its rolls and decisions to this many.
_TRIAL_GAMES, _TRIAL_DRAWS = 50, 500
_EXPLAINING_GAMES = 10


class CustomMatch:
    def __init__(self, design: Design, setting: Setting, key: Key, trial_games: int | None = None) -> None:
        self.design, self._setting, self._key = design, setting, key
        players, rules = setting.players, setting.rules
        self._deal = plan_deal(design.characters, players, rules) if design.characters else None
        self._rules = rules_tuple(design.fields, players, rules)
        self._words = as_words(rule_numbers(self._rules))
        self._seating = Seating(setting, partial(_compile_policy, design))  # No cycle, so that it is freed at once.
        self.learned = LearnedSeats(design, setting, self._seating)
        self._tags: dict[int, str] = {}  # Names by key, as plain play meets them.
        self.piles = PileMemory(design, setting) if design.box or setting.bars or setting.swaps else None
        self._reporting: tuple[Record, Record] | None = None
        games = trial_games or _games_to_try(setting)
        # Most mistakes show in the first game, so there is no need to wait for the compiler.
        first = self.play_if_brief(0) if games == _TRIAL_GAMES else None
        try:
            self._state = self._lay_out()
            self._play = self._compile_game()
        except BalanceError:
            for number in range(_EXPLAINING_GAMES):  # Python explains a mistake better, if it meets it.
                self.play_if_brief(number)
            raise
        draws = 0
        for number in range(games):
            log = self._play_both_ways(number, None if number else first)
            draws += log.draws - Luck(self._key, number).draws  # A stream is warmed up before the game.
            if draws >= _TRIAL_DRAWS:
                break

    def play(self, first: int, count: int) -> Tallies:
        total: Tallies = {}
        end = first + count
        while first < end or not total:
            widths = [width_of(total[name]) if name in total else 1 for name in HISTOGRAMS]
            state, counts = self._run(first, min(end - first, MOST_GAMES_AT_ONCE), widths)
            more = self._read(state, counts, counts)
            total = add(total, more) if total else more
            first += int(counts["games"])
        return total

    def replay(self, number: int) -> Replay:
        return self._play_both_ways(number).replay()

    def report(self, memory: int, first: int, count: int, no_score: float) -> None:
        """Plays for an arena: the memory is told the rewards, and nothing is counted. It serves one thread."""
        (state, counts), self._reporting = self._reporting or self.fresh(), None  # A game that fails spoils it.
        state["learner"], state["no_score"] = memory, no_score
        self._play_in(state, first, count)
        self._reporting = state, counts

    def count(self, state: Record, played_in: Record) -> Tallies:
        """Counts one game that has ended outside the loop over games. `played_in` is the record that has its piles."""
        counts = new_state(COUNTS)
        state["counts"], counts["widths"] = counts.ctypes.data, 1
        _finisher()(state.ctypes.data, 0, 0)
        return self._read(state, counts, played_in)

    def _read(self, state: Record, counts: Record, played_in: Record) -> Tallies:
        tallies = read_tallies(self.design, self._setting, state, counts, self._tag_names(state))
        return tallies | (self.piles.tallies(played_in["piles"]) if self.piles else {})

    def _compile_game(self) -> NativeFunction:
        players, shared = self._setting.strategies.values(), []
        for decision in self.design.decisions:
            policies = {each.policies[decision.name].code_key: each.policies[decision.name] for each in players}
            is_shared = len(policies) == 1 and not self._setting.learned  # One build serves all learned tables.
            shared.append(policies.popitem()[1] if is_shared else None)

        def build() -> Callable[..., int]:
            from tabletop_balance.simulate.game.game_loop import game_loop

            return game_loop(self.design, shared, with_piles=bool(self.piles))

        keys = [each and each.code_key for each in shared]
        return native_function(("custom game", self.design.code_hash, keys, bool(self.piles)), build)

    def _lay_out(self) -> Record:
        state = new_state(STATE)
        state["key"], state["players"], state["rules"] = self._key, self._setting.players, self._words.ctypes.data
        if self._deal:
            state["characters"] = len(self._deal.lineup)
            lay_out_deal(state, self._deal)
        _describe(state, self.design, self._setting.players)
        self._seating.lay_out(state, self.design.decisions)
        state["strategy"] = state["seat_strategy"]
        return state

    def fresh(self, widths: Sequence[int] = (1, 1, 1)) -> tuple[Record, Record]:
        state = new_state(STATE, self._state)
        counts = self.piles.new_counts(state) if self.piles else new_state(COUNTS)
        state["counts"], counts["widths"] = counts.ctypes.data, widths
        return state, counts

    def _run(self, first: int, count: int, widths: Sequence[int] = (1, 1, 1)) -> tuple[Record, Record]:
        state, counts = self.fresh(widths)
        self._play_in(state, first, count)
        return state, counts

    def _play_in(self, state: Record, first: int, count: int) -> None:
        if begun := self._play(state.ctypes.data, first, count):
            if self._setting.learned and state["draws"] >= MOST_LAPS:
                raise UnlearnableError(
                    f"with learned players, a game of {self.design.name} has not ended after {MOST_LAPS:,} rolls and "
                    "decisions. They may have found a way to stall. Stop a long game with `return table.unfinished()`."
                )
            # If there are too many tags, plain play must have met the others to say so.
            for number in set(state["tag_games"][: int(state["tag_count"])].tolist()) - {first + begun - 1}:
                self.play_plain(number)
            raise self._blame(first + begun - 1)

    def _tag_names(self, state: Record) -> list[str]:
        """Compiled code knows a tag by a number. Its name comes from playing a game that gave it."""
        keys = state["tag_keys"][: int(state["tag_count"])].tolist()
        for key, number in zip(keys, state["tag_games"].tolist(), strict=False):
            if key not in self._tags:
                self.play_plain(number)
            if key not in self._tags:
                raise differs_when_compiled(self.design.play)
        return [self._tags[key] for key in keys]

    def _blame(self, number: int) -> BalanceError:
        """Why the compiled game stopped. Python mostly raises too. If not, the check that failed is looked for."""
        self.play_if_brief(number)
        from tabletop_balance.simulate.compile.kernels.calls import stop_finder
        from tabletop_balance.simulate.game.game_loop import game_loop

        state, _counts = self.fresh()
        loop = game_loop(self.design, [None] * len(self.design.decisions), with_piles=bool(self.piles), raising=True)
        if stop := stop_finder(loop)(state.ctypes.data, number, 1):
            return BalanceError(f"{stop} {self.where(number)}")
        self.play_plain(number, explaining=True)
        return differs_when_compiled(self.design.play)

    def _play_both_ways(self, number: int, log: GameLog | None = None) -> GameLog:
        """The compiled game must end as the plain one does, whose log may be known. Only compiled play has limits."""
        (state, counts), design = self._run(number, 1), self.design
        log = log or self.play_plain(number)
        totals = [log.totals.get(name, 0.0) * STEPS for name in design.measures]
        parts = [log.totals.get(f"{name}.{part}", 0.0) for name, split in design.splits.items() for part in split.names]
        agreements = {
            "number of rolls and decisions": int(state["draws"]) == log.draws,
            "result": int(state["result"]) == log.result,
            "measures": np.allclose(counts["sums"][: len(totals), 0], totals, atol=1)
            and np.allclose(state["parts"][: len(parts)], parts),
            "scores": np.allclose(state["scores"][list(log.scores)], list(log.scores.values())),
            "teams": state["team"][list(log.teams)].tolist() == list(log.teams.values()),
            "tags": dict(zip(self._tag_names(state), state["tagged"].tolist(), strict=False)) == log.tags,
        }
        for what in (what for what, agrees in agreements.items() if not agrees):
            raise differs_when_compiled(design.play, f"it differs in its {what}. {self.where(number)}")
        return log

    def play_if_brief(self, number: int, driver: Driver | None = None) -> GameLog | None:
        policies = (policy for player in self._setting.strategies.values() for policy in player.policies.values())
        with watched(self.design.play.files.union(*(each.snapshot.files for each in policies))):
            return self.play_plain(number, driver)
        return None

    def _new_table(
        self, number: int, driver: Driver | None = None, *, explaining: bool = False
    ) -> tuple[Table, GameLog, Luck]:
        log, stream = GameLog(self.design, self._setting.players), Luck(self._key, number)
        arguments = log, stream, self._deal, self._seating.policy, self.learned, self._tags, driver
        if self.piles:
            return CardTable(self.piles, *arguments, explaining=explaining), log, stream
        return Table(*arguments, explaining=explaining), log, stream

    def where(self, number: int) -> str:
        players = self._setting.players
        changes = [f"{name}={shown(self._setting.rules[name])}" for name in self._setting.identity["rules"]]
        table = f"{players} players" if players > 1 else "1 player"
        return f"That was game {number + 1:,} with {listing([table, *changes])}."

    def play_plain(self, number: int, driver: Driver | None = None, *, explaining: bool = False) -> GameLog:
        play, where = self.design.play, self.where(number)
        table, log, stream = self._new_table(number, driver, explaining=explaining)
        try:
            with np.errstate(all="ignore"):
                returned = play.function(table, self._rules)
        except StrategyError as error:
            raise BalanceError(f"{error} {where}") from None
        except Exception as error:
            raise BalanceError(f"{describe_exception(error, play.files)} {where}") from None
        if not explaining and any(abs(total) > LARGEST_MEASURE for total in log.totals.values()):
            return self.play_plain(number, driver, explaining=True)
        if problem := log.settle(returned):
            _, place = traced(play, self._new_table(number, driver)[0], self._rules)
            raise BalanceError(f"{place}: {problem}. {where}")
        log.draws = stream.draws
        return log


def _games_to_try(setting: Setting) -> int:
    """An ensemble's members all run the same code. A search's candidates have been tried but for a rule."""
    return 0 if not all(each.is_first for each in setting.learned.values()) else 1 if setting.luck else _TRIAL_GAMES


def _finisher() -> NativeFunction:
    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.game.game_end import finish

        return finish

    return native_function("end of a custom game", build)


def _describe(state: Record, design: Design, players: int) -> None:
    """What `game_end.py` needs to know."""
    ending, measures = design.ending, list(design.measures)
    unmeasured = IN_DECISIONS if ending.length == DECISIONS else IN_DRAWS
    state["finish"], state["measures"] = _finisher().address, len(measures)
    state["length"] = measures.index(ending.length) if ending.length in measures else unmeasured
    state["counts_cast"] = any(split.by == BY_CHARACTER for split in design.splits.values())
    state["teams"], state["is_cooperative"] = len(ending.teams), bool(ending.band)
    state["is_for_score"] = ending.kind(players) == SCORE


def _compile_policy(design: Design, policy: Policy, decision: Decision) -> NativeFunction:
    number = design.decisions.index(decision)

    def build() -> Callable[..., int]:
        from tabletop_balance.simulate.game.learned_choice import learned_chooser
        from tabletop_balance.simulate.game.policy_loop import chooser

        return learned_chooser(decision, number) if policy.learned else chooser(policy, decision)

    # Not the rules, so that an edit to them leaves it compiled.
    question = number, len(decision.options), decision.view._fields, field_kinds(decision.view)  # type: ignore[attr-defined]
    return native_function(("custom strategy", question, policy.code_key), build)
