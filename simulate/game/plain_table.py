"""The `table` that a designer's game is played on, in plain Python.

It checks every call and logs the game. `compiled_table.py` has the same methods and draws.
"""

import math
import numbers
from collections.abc import Callable, MutableSequence, Sequence
from typing import Any, TypeVar

import numpy as np

from tabletop_balance.simulate.characters import Deal
from tabletop_balance.simulate.compile.diagnosis import weight_problem
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, TEAMS
from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.events import NO_ONE
from tabletop_balance.simulate.game.cards.box import NOBODY
from tabletop_balance.simulate.game.design import BY_CHARACTER, BY_ITEM
from tabletop_balance.simulate.game.learned_seats import LearnedSeats
from tabletop_balance.simulate.game.limits import (
    LARGEST_MEASURE,
    LARGEST_SCORE,
    MOST_DRAWS,
    MOST_SIDES,
    MOST_TAGS,
    SUREST,
    TOGETHER,
    WINNERS,
    WORD_VALUES,
)
from tabletop_balance.simulate.game.log import GameLog, tag_key
from tabletop_balance.simulate.game.luck import Luck
from tabletop_balance.simulate.game.narrator import Narrator
from tabletop_balance.simulate.game.plain_view import NAN_CAUSES, as_declared, check_allowed
from tabletop_balance.simulate.game.tape import Move, Question, Reseed
from tabletop_balance.simulate.policy import BoundPolicy
from tabletop_balance.simulate.strategy import Decision

Card = TypeVar("Card")
Array = np.ndarray[tuple[int, ...], np.dtype[np.float64 | np.int64 | np.bool_]]
Numbers = Sequence[float] | Array
# Is asked before any strategy, and after a `Reseed` is asked again.
Driver = Callable[[GameLog, Question], Move]


class StrategyError(BalanceError):
    """Already names its own place, which is not in the game's rules."""


class Table:
    def __init__(
        self,
        log: GameLog,
        stream: Luck,
        deal: Deal | None,
        policy: Callable[[Decision, int, str | None], BoundPolicy],
        learned: LearnedSeats,
        tags: dict[int, str],
        driver: Driver | None,
        *,
        explaining: bool = False,
    ) -> None:
        """`tags` gathers names by key, over many games.

        `explaining` is for a game known to go wrong, in which it looks for causes that cost more to find.
        """
        self.players, self._design, self._explaining = log.players, log.design, explaining
        self._log, self._stream, self._policy, self._learned, self._tags = log, stream, policy, learned, tags
        self._narrator = Narrator(log.events, log.players, len(log.design.decisions))
        self._driver = driver
        log.dealt = self._deal(deal) if deal else []

    def roll(self, sides: int = 6) -> int:
        """A die: 1 to `sides`."""
        face = self._below(sides) + 1
        self._narrator.roll(sides, face)
        return face

    def below(self, limit: int) -> int:
        """A random number from 0 to `limit` - 1."""
        number = self._below(limit)
        self._narrator.below(limit, number)
        return number

    def chance(self, probability: float) -> bool:
        if not 0 <= probability <= SUREST:
            raise BalanceError(f"a chance is from 0 to 1, not {probability:g}. Write 30% as 0.3")
        self._check_length(self._stream.counter)
        happens = self._stream.fraction() < probability
        self._narrator.chance(probability, happens)
        return happens

    def shuffle(self, cards: MutableSequence[Card] | Array) -> None:
        """Shuffles an array or a list in place."""
        self._shuffle(cards, range(len(cards)))

    def character(self, seat: int) -> int:
        """Who sits there, as a place in the game's list of characters."""
        if not self._log.dealt:
            raise BalanceError("this game has no characters. List them with Game(..., characters=[...])")
        return self._log.dealt[self._seat(seat)]

    def choose(self, decision: Decision, seat: int, view: tuple[object, ...], allowed: Numbers | None = None) -> int:
        """Asks the strategy in `seat`. `allowed` holds True or False for each option."""
        self._check_decision(decision)
        if allowed is not None:
            check_allowed(allowed, len(decision.options))
        options = [option for option in range(len(decision.options)) if allowed is None or allowed[option]]
        if not options:
            raise BalanceError(f"no option of `{decision.name}` is allowed. Ask only when there is a choice")
        seen = as_declared(view, decision)
        chosen = self._ask(decision, seat, seen, options, options)
        self._narrator.choice(decision.name, seat, seen, decision.options[chosen])
        return chosen

    def _check_decision(self, decision: Decision) -> None:
        if not isinstance(decision, Decision):
            raise BalanceError(
                "table.choose takes a decision from game.decision(...) first, then the seat and the view"
            )

    def _ask(self, decision: Decision, seat: int, seen: object, allowed: Sequence[int], options: Sequence[int]) -> int:
        """`options` are those of the `allowed` that are not barred. A learned player keeps to its bars by itself."""
        question = Question(decision.name, self._seat(seat), seen, tuple(options))
        self._check_length(self._stream.draws)
        while isinstance(move := self._driver(self._log, question) if self._driver else None, Reseed):
            self._log.moves.append(move)
            self._reseed(move.seed)
        word = self._stream.next_choice()
        chosen = self._ask_strategy(decision, question, allowed, word) if move is None else move
        self._log.moves.append(chosen)
        return chosen

    def _reseed(self, seed: int) -> None:
        self._stream.reseed(seed)

    def _ask_strategy(self, decision: Decision, question: Question, allowed: Sequence[int], word: int) -> int:
        _, seat, seen, options = question
        character = self._design.characters[self.character(seat)] if self._log.dealt else None
        strategy = self._policy(decision, seat, character)
        if strategy.policy.learned:
            dealt = self._log.dealt[seat] if self._log.dealt else 0
            return self._learned.choose(strategy, decision, seat, dealt, seen, allowed, word)
        if self._explaining and (stop := next(filter(None, (strategy.stop(seen, each) for each in options)), None)):
            raise StrategyError(stop)
        try:
            weights = [strategy.ask(seen, option) for option in options]
        except Exception:
            weights = [None]
        if any(map(weight_problem, weights)):
            raise StrategyError(str(strategy.blame(seen, options)))
        return options[_pick([float(weight) for weight in weights], word)]

    def count(self, measure: str, amount: float = 1, seat: int | None = None, item: int | None = None) -> None:
        """Adds to this game's total for a measure. One that is split needs the `seat`, or an `item` of its list."""
        if measure not in self._design.measures:
            known = suggestion(measure, self._design.measures)
            raise BalanceError(f'unknown measure "{measure}". {known} List it in Game(measures=)')
        totals = self._log.totals
        for name in filter(None, (measure, self._part(measure, seat, item))):
            totals[name] = totals.get(name, 0.0) + amount
            if math.isnan(totals[name]):
                raise BalanceError(f"the amount added to {measure} is NaN. {NAN_CAUSES}")
            # Only a game's last total is held to the limit.
            if self._explaining and abs(totals[name]) > LARGEST_MEASURE:
                raise BalanceError(f"{name} reached {totals[name]}, and must stay within ±{LARGEST_MEASURE:,}")

    def say(self, text: str, *values: object, seen_by: str | int | Numbers = NOBODY) -> None:
        """Adds a line to replays, with `values` in its {} places. It costs nothing in a sweep.

        A seat's side of a replay has the line only if `seen_by` is "all", that seat, or seats that include it.
        """
        self._narrator.say(text, values, seen_by)

    def tag(self, seat: int, fact: str) -> None:
        """Notes a fact about a seat, to learn how often such seats win."""
        if not isinstance(fact, str) or not fact:
            raise BalanceError('table.tag takes a seat and a few words, as in table.tag(seat, "dealt the crown")')
        if tag_key(fact) not in self._tags and len(self._tags) >= MOST_TAGS:
            raise BalanceError(f'"{fact}" is one tag too many, as a game has at most {MOST_TAGS}. Merge some')
        self._tags[tag_key(fact)] = str(fact)
        self._log.tags[fact] = self._log.tags.get(fact, 0) | 1 << self._seat(seat)

    def join(self, seat: int, team: int) -> None:
        """Puts a seat on a team, and takes it off any other."""
        self._log.teams[self._seat(seat)] = self._team(team, "join")
        self._narrator.note("join", NO_ONE, seat=int(seat), team=self._design.ending.teams[int(team)])

    def score(self, seat: int, points: float) -> None:
        """Gives a seat its final score, which need not decide the game."""
        if not isinstance(points, numbers.Real | np.bool_) or not abs(float(points)) <= LARGEST_SCORE:
            raise BalanceError(f"a score must be a number within ±{LARGEST_SCORE:,}, not {points}")
        self._log.scores[self._seat(seat)] = float(points)

    def highest(self, scores: Numbers) -> int:
        """The result in which the highest score wins, and a tie is shared."""
        if self._log.kind in (COOPERATIVE, TEAMS):
            raise BalanceError(
                f"table.highest ends a game of rivals, and this is not one. {self._log.how_to_end}. To keep scores, "
                "use table.score(seat, points)"
            )
        if not hasattr(scores, "__len__"):
            raise BalanceError("table.highest takes a score for each seat. For one player, write [score]")
        if len(scores) != self.players:
            raise BalanceError(f"table.highest got {len(scores)} scores for {self.players} players")
        if any(score != score for score in scores):
            raise BalanceError(f"a score is NaN, so none is the highest. {NAN_CAUSES}")
        are_numbers = all(isinstance(each, numbers.Real) and not isinstance(each, bool) for each in scores)
        self._log.ranked = list(scores) if are_numbers else ()
        return WINNERS | sum(1 << seat for seat in range(self.players) if scores[seat] == max(scores))

    def all_win(self) -> int:
        """The result in which the players beat the game."""
        return self._together("all_win") + 1

    def all_lose(self) -> int:
        """The result in which the game beats the players."""
        return self._together("all_lose")

    def team_wins(self, team: int) -> int:
        """The result in which every member of a team wins."""
        result = TOGETHER + self._team(team, "team_wins")
        for seat in (seat for seat in range(self.players) if seat not in self._log.teams):
            raise BalanceError(
                f"seat {seat}, counted from 0, is on no team. Call table.join(seat, team) for every seat"
            )
        return result

    def unfinished(self) -> int:
        """The result of a game that is stopped with no winner."""
        return WINNERS

    def _together(self, method: str) -> int:
        if self._log.kind != COOPERATIVE:
            other = f"{self._log.how_to_end}, or add" if self._log.kind == RIVALS else "Add"
            fix = self._log.how_to_end if self._log.kind == TEAMS else f"{other} cooperative=(0.4, 0.6) to Game(...)"
            raise BalanceError(f"table.{method} ends a co-operative game, and this is not one. {fix}")
        return TOGETHER

    def _team(self, team: int, method: str) -> int:
        teams = self._design.ending.teams
        if not teams:
            raise BalanceError(f"table.{method} is for a game of teams. List them with Game(..., teams=[...])")
        return _place(team, teams, "team")

    def _part(self, measure: str, seat: int | None, item: int | None) -> str | None:
        split = self._design.splits.get(measure)
        if not split:
            if seat is not None or item is not None:
                raise BalanceError(f'{measure} is not split. Say how, as in Game(..., split={{"{measure}": "seat"}})')
            return None
        needed, given, other = ("item", item, seat) if split.by == BY_ITEM else ("seat", seat, item)
        if given is None or other is not None:
            raise BalanceError(f'{measure} is split by {split.by}. Write table.count("{measure}", {needed}=...)')
        place = _place(given, split.names, "item") if split.by == BY_ITEM else self._seat(given)
        return f"{measure}.{split.names[self._log.dealt[place] if split.by == BY_CHARACTER else place]}"

    def _seat(self, seat: int) -> int:
        if not isinstance(seat, numbers.Integral) or not 0 <= seat < self.players:
            raise BalanceError(
                f"there is no seat {seat}. With {self.players} players, seats are 0 to {self.players - 1}"
            )
        return int(seat)

    def _check_length(self, draws: int) -> None:
        if draws > MOST_DRAWS:
            raise BalanceError(
                f"the game has not ended after {MOST_DRAWS:,} rolls and decisions. Make sure that it can"
            )

    def _below(self, limit: int) -> int:
        if not isinstance(limit, numbers.Integral) or not 1 <= limit <= MOST_SIDES:
            raise BalanceError(f"cannot draw from {limit} numbers. Give a whole number from 1 to {MOST_SIDES:,}")
        self._check_length(self._stream.counter)
        return self._stream.below(int(limit))

    def _shuffle(self, cards: Any, places: Sequence[int]) -> None:
        if getattr(cards, "ndim", 1) != 1:
            raise BalanceError("table.shuffle takes a flat array or list")
        for last in range(1, len(places)):
            here, there = places[last], places[self._below(last + 1)]
            cards[here], cards[there] = cards[there], cards[here]

    def _deal(self, deal: Deal) -> list[int]:
        lineup = list(deal.lineup)
        self._shuffle(lineup, deal.open_places)
        if deal.reseat:
            self._shuffle(lineup, range(self.players))
        return lineup[: self.players]


def _pick(weights: Sequence[float], word: int) -> int:
    """In proportion to the weights, or evenly if all are 0."""
    weights = weights if any(weights) else [1.0] * len(weights)
    edges = np.cumsum(weights)
    return int((word >= np.floor(edges[:-1] / edges[-1] * WORD_VALUES)).sum())


def _place(number: object, names: Sequence[str], what: str) -> int:
    if not isinstance(number, numbers.Integral | np.bool_) or not 0 <= int(number) < len(names):
        last = len(names) - 1
        raise BalanceError(
            f"there is no {what} {number}. They are numbered from 0 ({names[0]}) to {last} ({names[last]})"
        )
    return int(number)
