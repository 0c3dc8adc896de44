"""Tries a designer's game at some tables, and goes on after a failure, to find all that is wrong with it."""

import collections
import contextlib
import types
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.reading import given_first_argument, uses_of
from tabletop_balance.simulate.compile.runaway import GivingUp, LineCounter
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import PLAYERS
from tabletop_balance.simulate.game.counting import OFFERED
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import CHOICES, Tallies

# Shared among all tables, in plain play: lines of the designer's code, and rolls and decisions.
_LINES, _DRAWS = 2_000_000, 10_000
_MOST_GAMES, _MOST_FAILURES = 300, 20  # At one table.
_COMPILED_FOR_EACH_PLAIN, _MOST_COMPILED = 100, 5000


class Checkup:
    def __init__(self, settings: Sequence[Setting], counter: LineCounter) -> None:
        """`counter` watches the designer's files."""
        self.failures: collections.Counter[Obstacle] = collections.Counter()  # With the games that each stopped.
        self.flaws: list[Obstacle] = []  # Lines that would fail if they ran.
        self.obstacles: list[Obstacle] = []
        self.doubts: list[str] = []
        self.functions: list[types.FunctionType] = []
        policies = (
            policy for each in settings for player in each.strategies.values() for policy in player.policies.values()
        )
        self.strategies: list[Any] = [each.snapshot.function for each in policies]
        self.plain_games = self.games = 0
        self._counter, self._tables = counter, len(settings)
        self._offered: dict[str, set[int]] = collections.defaultdict(set)
        self._names: dict[str, dict[int, str]] = {}  # Of the options that the designer declared.
        self._endless = False
        self._slow: set[str] = set()  # Styles that are traced at one table only, since tracing slows them severalfold.
        played = [(each, match, self._play(each, match)) for each in settings if (match := self._seat(each))]
        first_of_mix = {repr(match.policies.code_key): setting for setting, match, _ in played[::-1]}
        together = [match for _, match, _ in played]
        if len(played) == len(settings) and len(first_of_mix) > 1 and settings[0].game.code_hash:
            together = _with_every_strategy(together, settings)
        for match in reversed({repr(match.policies.code_key): match for match in together[::-1]}.values()):
            self._translate(match)
        for _, match, _ in played[:1]:
            self._read_calls(match)
        for match, (setting, _, games) in zip(together, played, strict=True) if self._is_sound else ():
            self._play_compiled(match, games, is_first=setting in first_of_mix.values())

    @property
    def _is_sound(self) -> bool:
        return not (self.failures or self.flaws or self.obstacles)

    def never_allowed(self) -> Iterator[tuple[str, Sequence[str] | None]]:
        """Each decision that has such options, with their names, or with None if it was never asked."""
        for decision, names in self._names.items():
            if not self._offered[decision]:
                yield decision, None
            elif never := [name for number, name in names.items() if number not in self._offered[decision]]:
                yield decision, never

    def _seat(self, setting: Setting) -> CustomMatch | None:
        try:
            match = _counting_choices(setting.game.sample(setting, _key(setting)))
        except BalanceError as error:
            self._fail(error)
            return None
        self.functions += match.isolation.functions
        return match

    def _play(self, setting: Setting, match: CustomMatch) -> int:
        counter, counts = self._counter, match.new_counts()
        last_line, games, draws, failures = counter.lines + _LINES // self._tables, 0, 0, 0
        is_written = any(player.plugin_hash for player in setting.strategies.values())
        while not self._endless and games < _MOST_GAMES and failures < _MOST_FAILURES:
            games += 1
            try:
                match.audit()
                with contextlib.nullcontext() if setting.style in self._slow else counter.counting():
                    draws += match.play_plain(games - 1, counts=counts).luck.draws
            except BalanceError as error:
                failures += 1
                self._endless = "never ends" in self._fail(error).problem
            except GivingUp as long_game:
                self._give_up(setting, long_game)
            if games == 1 and counter.lines > last_line + _LINES // 4 and is_written:
                self._slow.add(setting.style)
            if counter.lines > last_line or draws > _DRAWS // self._tables or setting.style in self._slow:
                break
        self.plain_games += games
        self.games += games
        parts = match.design.box.questions
        self._note(match, {CHOICES + part.name: counts.choices[part.number] for part in parts})
        return games

    def _give_up(self, setting: Setting, long_game: GivingUp) -> None:
        if long_game.endless:
            self.failures[long_game.endless] += 1
            self._endless = True
        else:
            self.doubts.append(f"A game by {setting.style} took too long to be played to its end here.")

    def _translate(self, match: CustomMatch) -> None:
        translation = match.compiled.program.translation
        self.flaws += translation.mistakes
        self.obstacles += translation.obstacles

    def _read_calls(self, match: CustomMatch) -> None:
        """Puts to a table what the rules ask of theirs by name, on lines that may never have run."""
        table, play = match.new_table(0)[0], match.design.play.function
        for function, name in given_first_argument(play):
            for line, attribute, measure in uses_of(name, function):
                try:
                    getattr(table, attribute)
                    if attribute == "count" and measure is not None and measure not in match.design.measures:
                        table.count(measure)
                except BalanceError as error:
                    if isinstance(error, AttributeError) or measure is not None:
                        self.flaws.append(Obstacle(function.__code__.co_filename, line, str(error), "", True))

    def _play_compiled(self, match: CustomMatch, plain_games: int, *, is_first: bool) -> None:
        """Many more games, for mistakes and options that seldom come up."""
        games = min(plain_games * _COMPILED_FOR_EACH_PLAIN, _MOST_COMPILED)
        try:
            if is_first:
                self.obstacles += match.obstacles()
                match.play_both_ways(0)
            if self.obstacles:
                return
            self._note(match, match.play(plain_games, games))
            self.games += games
        except BalanceError as error:
            self._fail(error)

    def _note(self, match: CustomMatch, tallies: Tallies) -> None:
        for part in match.design.box.questions:
            names = part.option_names(match.inputs.rules) if part.among != PLAYERS else ()
            own = (number for number in range(len(names)) if number != part.nothing or not (part.passing or part.first))
            self._names.setdefault(part.name, {number: names[number] for number in own})
            if CHOICES + part.name in tallies:
                offers = tallies[CHOICES + part.name][..., OFFERED]
                self._offered[part.name].update(np.flatnonzero(offers.any(axis=0)).tolist())

    def _fail(self, error: BalanceError) -> Obstacle:
        """The games that fail at one line count as one mistake."""
        found = Obstacle.of(error, "")
        same = (each for each in self.failures if found.line and (each.file, each.line) == (found.file, found.line))
        self.failures[next(same, found)] += 1
        return found


def _with_every_strategy(matches: Sequence[CustomMatch], settings: Sequence[Setting]) -> list[CustomMatch]:
    """The same tables, each with the strategies of all compiled in, so that the game is translated only once."""
    design = matches[0].design
    stock = {
        decision.name: list(dict.fromkeys(policy for each in matches for policy in each.policies.by_decision[number]))
        for number, decision in enumerate(design.decisions)
    }
    design = replace(design, stock_policies=stock)
    return [_counting_choices(CustomMatch(design, each, _key(each), trial_games=0)) for each in settings]


def _counting_choices(match: CustomMatch) -> CustomMatch:
    match.policies = replace(match.policies, counts_choices=True)
    return match


def _key(setting: Setting) -> Key:
    return stream_key(0, ["check", setting.identity])
