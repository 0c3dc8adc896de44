"""Deals afresh what a seat has not seen, so that it fits all that the seat has: determinization.

A game is a series of *sites*: its random numbers, the cards that come off shuffled piles, and its moves. The seat's
*record* is what it was told, and its view and options at each of its questions. Secrets may lie in the designer's own
variables, so a world is made by playing the rules again with other values at some sites, and checking the record.

1. A site is *secret* if another value there gives the same record, and yet another state of the game.
2. Secret sites get fresh values. Where the record then differs, nearby sites are drawn again, for as long as that
   matches no less of it (stochastic hill climbing).

The other sites keep their values, since the record settles those or they no longer matter. Worlds fit the record, and
are not weighed by how likely they make the others' moves.
"""

import collections
import contextlib
import math
import random
import sys
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tabletop_balance.simulate.compile.isolation import Isolation
from tabletop_balance.simulate.events import CHANGE, Event
from tabletop_balance.simulate.game import luck as luck_module
from tabletop_balance.simulate.game.box import Pile
from tabletop_balance.simulate.game.cards.stack import LOOSE, Stack
from tabletop_balance.simulate.game.luck import BRANCH, Luck
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.narrator import Narrator
from tabletop_balance.simulate.game.table.asking import OWN_CHOICE
from tabletop_balance.simulate.game.table.table import Table, table_class
from tabletop_balance.simulate.game.words import in_full
from tabletop_balance.simulate.play.playouts import World

LUCK, CARD, MOVE, OWN_MOVE = "luck", "card", "move", "own move"
_TABLES_CODE = str(Path(luck_module.__file__).parent), __file__
_DEALING = "dealing"  # In the place of a line of the rules, for characters and setups.
# Work is counted in sites, so that the same game gives the same worlds on any machine.
_MOST_WORK = 15_000  # For each stage.
_TRIES, _REPAIRS, _SHORT_GAME = 3, 60, 100
_FEWEST_WORLDS = 4


class Key(NamedTuple):
    """It names the same site in every world that has the same record so far."""

    moment: int  # How much of the record lies before it.
    sort: str
    source: Any  # A question, a line of the rules, or a pile and how often it has been shuffled.
    ordinal: int


class _Site(NamedTuple):
    value: float
    among: Sequence[int]  # Empty for a fraction.
    asked: int  # Questions before it, of any seat.


class _Stop(BaseException):
    """No `except Exception` in the rules catches it."""


class _TooLong(BaseException):
    pass


class _Run:
    """One playing of the rules. It is the table's driver, and gives it its luck."""

    def __init__(self, search: "Worlds", values: Mapping[Key, float], horizon: int | None, is_careless: bool) -> None:
        """With no `horizon` it is the real game, which makes the record. A careless run's fresh moves are random."""
        self._search, self._values, self._horizon, self._is_careless = search, values, horizon, is_careless
        self.sites: dict[Key, _Site] = {}
        self.luck: list[float] = []
        self.moves: list[int] = []
        self.luck_before: list[int] = []  # By question.
        self.own_moments: list[int] = []
        self.arrivals: dict[Key, Stack] = {}  # Where each card went that the seat did not see drawn.
        self.moment, self.fits, self.state = 0, False, ""
        self.events: list[Event] = []
        self._read, self._changes = 0, collections.Counter[Hashable]()
        self._ordinals = collections.Counter[Hashable]()
        self._reserved: dict[Hashable, collections.Counter[int]] = collections.defaultdict(collections.Counter)
        for key in (each for each in values if each.sort == CARD):
            self._reserved[key.source][int(values[key])] += 1
        self._asking: tuple[Key, Sequence[int]] | None = None
        self.table: Any = None

    def _key(self, sort: str, source: Hashable) -> Key:
        self._search.spend()
        self.observe()
        self._ordinals[self.moment, source] += 1
        return Key(self.moment, sort, source, self._ordinals[self.moment, source])

    def observe(self) -> None:
        seat = self._search.seat
        for event in (each for each in self.events[self._read :] if each.seen_by >> seat & 1):
            if event.kind == CHANGE:
                self._changes[tuple(event.facts["order"])] += event.facts["amount"]
            else:
                facts = {name: value for name, value in event.facts.items() if name != "roll"}
                self.see((event.kind, facts, sorted(each.seen_from(seat).name for each in event.things)))
        self._read = len(self.events)

    def see(self, seen: object) -> None:
        entry = seen, {order: round(amount, 9) for order, amount in self._changes.items() if amount}
        self._changes.clear()
        record = self._search.record
        if self._horizon is None:
            record.append(entry)
        elif entry != record[self.moment]:
            raise _Stop
        self.moment += 1
        if self.moment == self._horizon:
            self._finish()

    def _finish(self) -> None:
        self.fits, self.state = True, _state(self.table)
        raise _Stop

    def number(self, limit: int, real: int) -> int:
        key = self._key(LUCK, _line_of_the_rules())
        number = int(self._values.get(key, real))
        self.luck.append(number := number if number < limit else real)
        self.sites[key] = _Site(number, range(limit), len(self.moves))
        return number

    def fraction(self, real: float) -> float:
        key = self._key(LUCK, (_line_of_the_rules(), float))
        self.luck.append(fraction := self._values.get(key, real))
        self.sites[key] = _Site(fraction, (), len(self.moves))
        return fraction

    def card(self, stack: "_Stack", loose: Sequence[int], real: int) -> int:
        """A place among the `loose` cards. A fresh card is none of those that later sites are to get."""
        stack.last = key = self._key(CARD, (stack.number, stack.shuffles))
        reserved, place = self._reserved[key.source], real
        if self._values.get(key) in loose:
            place = loose.index(int(self._values[key]))
            reserved[loose[place]] -= 1
        elif self._horizon is not None and (spare := list((collections.Counter(loose) - reserved).elements())):
            place = loose.index(self._search.random.choice(spare))
        self.luck.append(place)
        self.sites[key], self.arrivals[key] = _Site(loose[place], loose, len(self.moves)), stack
        return place

    def ask(self, table: Table, question: int, seat: int, view: Any, options: Sequence[int], _is_secret: bool) -> int:
        search = self._search
        self.luck_before.append(len(self.luck))
        if seat == search.seat:
            assert table._narrator
            table._narrator.catch_up()
            self.observe()
            self.own_moments.append(self.moment + 1)
            self.see((question, [_in_short(each) for each in view], list(options)))
        self._asking = key, _ = self._key(OWN_MOVE if seat == search.seat else MOVE, question), tuple(options)
        if self._horizon is None:
            if len(self.moves) == len(search.moves):
                self._finish()
            return search.moves[len(self.moves)]
        if self._values.get(key) in options:
            return int(self._values[key])
        return search.random.choice(options) if self._is_careless else OWN_CHOICE

    def note(self, option: int) -> None:
        assert self._asking
        self.sites[self._asking[0]] = _Site(option, self._asking[1], len(self.moves))
        self.moves.append(option)

    @property
    def values(self) -> dict[Key, float]:
        return {key: site.value for key, site in self.sites.items()}


def _ends(keys: Sequence[Key]) -> list[Key]:
    """A few that stand for all."""
    return list(dict.fromkeys([keys[0], *keys[-_TRIES:]]))


def _in_short(value: object) -> object:
    return value.tobytes() if isinstance(value, np.ndarray) and value.dtype != object else in_full(value)


def _frames_of_the_rules() -> Iterator[Any]:
    frame: Any = sys._getframe()
    while frame and frame.f_code is not _play.__code__:
        if not frame.f_code.co_filename.startswith(_TABLES_CODE):
            yield frame
        frame = frame.f_back


def _line_of_the_rules() -> Hashable:
    return next(((each.f_code.co_name, each.f_lineno) for each in _frames_of_the_rules()), _DEALING)


def _state(table: Table) -> str:
    """All that the rest of the game may depend on."""
    own, sheet = vars(table), table._sheet
    parts = [own.get("_counters"), own.get("_dice"), own.get("_setups"), sheet.dealt, sheet.teams]
    parts += [each.counts for each in own.get("_stacks", ())]
    for frame in _frames_of_the_rules():
        parts += [value for value in frame.f_locals.values() if value is not table._inputs.rules]
    return in_full(None).join(map(in_full, parts))


class _Luck(Luck):
    run: _Run
    drawing: "tuple[_Stack, int] | None" = None  # The stack and the place whose card is being decided.

    def below(self, limit: int) -> int:
        real = super().below(limit)
        if not self.drawing:
            return self.run.number(limit, real)
        stack, place = self.drawing
        return self.run.card(stack, [int(stack.cards[place - back]) for back in range(limit)], real)

    def fraction(self) -> float:
        return self.run.fraction(super().fraction())


class _Stack(Stack):
    """It tells the luck which cards a random number picks among."""

    number: int
    shuffles = 0
    last: Key | None = None

    def shuffle(self) -> None:
        self.shuffles += 1
        super().shuffle()

    def _decide(self, luck: Any, place: int) -> int:
        luck.drawing = self, place
        card = super()._decide(luck, place)
        luck.drawing = None
        return card

    def take_top(self, luck: Any) -> tuple[int, int]:
        luck.drawing, self.last = (self, self.size - 1), None
        taken = super().take_top(luck)
        luck.drawing = None
        return taken


def _table_for(match: CustomMatch, seat: int) -> Any:
    class RunTable(table_class(match.design)):  # type: ignore[misc]
        def __init__(self, run: _Run, game: int) -> None:
            self._run, run.table = run, self
            narrator = Narrator(run.events, match.design.box, match.inputs.rules)
            super().__init__(match.design, match.showing_all, match.inputs, None, game, narrator, run)
            if match.design.characters:
                run.see(self._sheet.dealt[seat])
            for number, stack in enumerate(vars(self).get("_stacks", ())):
                stack.__class__ = _Stack
                vars(stack).setdefault("number", number)

        def _new_luck(self) -> Luck:
            luck = _Luck(self._inputs.key, self._game)
            luck.run = self._run
            return luck

        def _draw(self, source: Pile, giver: _Stack, taker: Stack) -> int:
            card: int = super()._draw(source, giver, taker)
            if card and giver.last:
                self._run.arrivals[giver.last] = taker
                if taker.placed[taker.size - 1] >> seat & 1:
                    del self._run.arrivals[giver.last]
            return card

    return RunTable


def _play(kind: Any, run: _Run, game: int) -> None:
    kind(run, game)._play()


class Worlds:
    """For one seat, after these moves of a match's first game. `hear` is called now and then, and may raise."""

    def __init__(
        self,
        match: CustomMatch,
        moves: Sequence[int],
        seat: int,
        *,
        knows_characters: bool = False,
        hear: Callable[[], None] = lambda: None,
    ) -> None:
        self._match, self.moves, self.seat, self._hear = match, moves, seat, hear
        self._kind, self._knows_characters = _table_for(match, seat), knows_characters
        self.record: list[object] = []
        self._casts: dict[tuple[float, ...], bool] = {}  # By the values of the roles: whether they could be fitted.
        self.random, self._work, self._allowed = random.Random(len(moves)), 0, math.inf
        self._real = self._run({}, None)
        self._truth = self._real.values

    def real(self, moves: int | None = None) -> World:
        """The game as it was played, up to a question."""
        count = len(self.moves) if moves is None else moves
        return World(self._real.luck[: self._real.luck_before[count]], self.moves[:count])

    def spend(self) -> None:
        self._work += 1
        if self._work > self._allowed:
            raise _TooLong

    def _run(self, values: Mapping[Key, float], horizon: int | None, *, is_careless: bool = False) -> _Run:
        self._hear()
        run, match = _Run(self, values, horizon, is_careless), self._match
        game = 0 if horizon is None else BRANCH | self.random.getrandbits(60)
        # Rules that go wrong in a world show only that it is not a possible one.
        with contextlib.suppress(_Stop, *[Exception] * (horizon is not None)), np.errstate(all="ignore"):
            match.isolation.play(match.seed_of(0), _play, self._kind, run, game)
        return run

    def sample(self, count: int) -> list[World] | None:
        """Only the real world if the seat has seen all that matters. None if too few can be found that fit."""
        if Isolation([self._match.design.play.function], None).has_own_luck:
            return None
        with contextlib.suppress(_TooLong):
            self._allowed = self._work + _MOST_WORK
            roles, cards = self._secret_roles(), self._secret_cards()
            # What the others did may follow from their roles. So where the game is short, none of it is kept.
            unseen = {key for key in self._truth if key.sort in (LUCK, MOVE)}
            if roles and len(self._truth) <= _SHORT_GAME and (found := self._found(count, cards | unseen, ())):
                return found
            self._allowed = self._work + _MOST_WORK
            if not any(self._may_still_differ(key) for key in self._truth if key in roles):
                roles = set()
            secrets = cards | roles | self._secret_since()
            return self._found(count, secrets, roles) if secrets else [self.real()]
        return None

    def _found(self, count: int, secrets: Collection[Key], roles: Collection[Key]) -> list[World] | None:
        kept, found = {key: value for key, value in self._truth.items() if key not in secrets}, list[World]()
        self._allowed = self._work + 2 * _MOST_WORK
        with contextlib.suppress(_TooLong):
            while len(found) < count:
                if (run := self._fitted(kept, secrets, len(self.record), _REPAIRS, roles)).fits:
                    found.append(World(run.luck, run.moves))
        return found if len(found) >= min(count, _FEWEST_WORLDS) else None

    def _fitted(
        self, kept: Mapping[Key, float], secrets: Collection[Key], horizon: int, patience: int, roles: Collection[Key]
    ) -> _Run:
        """The real roles always fit what is kept, so others are given up only when nothing else will help."""
        best, luck, stuck = self._run(kept, horizon), self.random, 0
        while not best.fits and stuck < patience:
            cast = tuple(site.value for key, site in best.sites.items() if key in roles and key in secrets)
            if cast and stuck > patience / 3 and cast not in self._casts:
                self._casts[cast] = False
            may_recast = stuck > patience / 3 or self._casts.get(cast) is False
            may_change = (key for key in best.sites if key in secrets or key not in self._truth)
            far = [key for key in may_change if key not in roles or may_recast]
            near = [key for key in best.sites if key.moment == best.moment and key.sort != OWN_MOVE]
            near = [key for key in near if key in secrets or (roles and key.sort != CARD and key not in roles)]
            if not (pool := far if far and (not near or luck.random() < 0.3) else near):
                if stuck > patience / 3:
                    break
                stuck = patience // 3 + 1
                continue
            if cast and may_recast and luck.random() < 0.5:
                pool = [key for key in best.sites if key in roles]
            dropped = set(luck.sample(pool, min(len(pool), luck.choice([1, 1, 2, 4, len(pool)]))))
            values = {key: value for key, value in {**kept, **best.values}.items() if key not in dropped}
            tried = self._run(values, horizon, is_careless=stuck > _TRIES and luck.random() < 0.5)
            stuck = 0 if tried.moment > best.moment else stuck + 1
            best = tried if tried.moment >= best.moment else best
        if best.fits:
            self._casts[tuple(site.value for key, site in best.sites.items() if key in roles and key in secrets)] = True
        return best

    def _others(self, key: Key, count: int) -> Sequence[float]:
        """Values that a site might have had instead."""
        value, among, _ = self._real.sites[key]
        if not among:
            return [0.0001, 0.9999, 1 - value][:count]
        drawn = self.random.sample(among, min(len(among), count + 1))
        return [each for each in drawn if each != value][:count]

    def _secret_roles(self) -> set[Key]:
        """The luck before the first question, as of roles, that the seat had not seen by its own first."""
        horizon, by_source = self._real.own_moments[0], collections.defaultdict(list)
        for key, site in self._real.sites.items():
            if key.sort == LUCK and not site.asked and not (key.source == _DEALING and self._knows_characters):
                by_source[key.source].append(key)
        real = self._run(self._truth, horizon).state if by_source else ""

        def is_secret(keys: Sequence[Key]) -> bool:
            trials = ((key, other) for key in _ends(keys) for other in self._others(key, _TRIES))
            runs = (self._fitted(self._truth | {key: other}, (), horizon, _REPAIRS, keys) for key, other in trials)
            return any(run.fits and run.state != real for run in runs)

        return {key for keys in by_source.values() if is_secret(keys) for key in keys}

    def _may_still_differ(self, role: Key) -> bool:
        """One that has since been shown would be found again by the search, but slowly."""
        trials = (self._truth | {role: other} for other in self._others(role, 2 * _TRIES))
        return any(self._fitted(each, (), len(self.record), _REPAIRS // 3, [role]).fits for each in trials)

    def _secret_since(self) -> set[Key]:
        """Recent sites are all tested. Of the older ones of a source a few are, and the rest only if one is secret."""
        sites = {
            key: site for key, site in self._real.sites.items() if key.sort == MOVE or (key.sort == LUCK and site.asked)
        }
        own = [0, *self._real.own_moments]
        turns = sorted({max(moment for moment in own if moment <= key.moment) for key in sites if key.sort == MOVE})
        recent, old = turns[-1] if turns else own[-2], collections.defaultdict(list)
        secrets = {key for key in sites if key.moment >= recent and self._is_secret(key, is_recent=key.sort == MOVE)}
        for key in (each for each in sites if each.moment < recent and len(sites[each].among) != 1):
            old[key.source].append(key)
        for keys in old.values():
            if any(map(self._is_secret, _ends(keys))):
                secrets |= set(filter(self._is_secret, keys))
        return secrets

    def _is_secret(self, key: Key, *, is_recent: bool = False) -> bool:
        """A recent move may wait in a list that is still being made, where the state does not show it."""
        runs = (self._run(self._truth | {key: other}, len(self.record)) for other in self._others(key, _TRIES))
        return any(run.fits and (is_recent or run.state != self._real.state) for run in runs)

    def _secret_cards(self) -> set[Key]:
        """The draws of the cards that the seat cannot place now."""
        real, claimed = self._real, list[Key]()
        unseen = [key for key in reversed(real.sites) if key in real.arrivals]

        def claim(stack: _Stack, card: int, *, is_loose: bool) -> None:
            """A card that is loose in a pile was dealt to it, if it was drawn at all."""
            alike = [key for key in unseen if real.sites[key].value == card and key not in claimed]
            own = [
                key for key in alike if real.arrivals[key] is stack and not (is_loose and key.source[0] == stack.number)
            ]
            for key in (own or ([] if is_loose else alike))[:1]:
                claimed.append(key)
                claim(stacks[key.source[0]], card, is_loose=True)

        stacks = {each.number: each for each in vars(real.table).get("_stacks", ())}
        for stack in (each for each in stacks.values() if not each.seen_by >> self.seat & 1):
            unknown = stack.counts - np.maximum(stack.known[self.seat] - stack.missed[self.seat], 0)
            for place in reversed(range(stack.size)):
                card, above = stack.cards[place], stack.placed[min(place + 1, stack.size - 1)]
                if unknown[card] > 0 or not stack.placed[place] >> self.seat & 1:
                    unknown[card] -= 1
                    claim(stack, card, is_loose=bool((stack.placed[place] | above) >> LOOSE))
        return self._free(claimed)

    def _free(self, keys: Sequence[Key]) -> set[Key]:
        """Those that can be drawn afresh, found by halving. The seat may have worked out the rest."""
        if not keys:
            return set()
        rest = {key: value for key, value in self._truth.items() if key not in keys}
        if self._fitted(rest, keys, len(self.record), 2 * _TRIES, ()).fits:
            return set(keys)
        half = len(keys) // 2
        return self._free(keys[:half]) | self._free(keys[half:]) if half else set()
