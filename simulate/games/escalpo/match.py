"""Plays `rules.py` as the built-in game: with its roles, its measures and its learned player's way of seeing."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tabletop_balance.simulate.characters import EXTRA
from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.events import Replay, Thing
from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.builder import design_of
from tabletop_balance.simulate.game.counting import ALL_ZERO as ZERO_WEIGHTS
from tabletop_balance.simulate.game.counting import GAMES, Counts
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_choice import ask_network
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.narrator import Narrator
from tabletop_balance.simulate.game.recall import Recall
from tabletop_balance.simulate.game.seating import Inputs, Policies, seat_players
from tabletop_balance.simulate.game.table.asking import Driver
from tabletop_balance.simulate.game.table.table import Table, table_class
from tabletop_balance.simulate.games.escalpo import learned
from tabletop_balance.simulate.games.escalpo.measures import Notes, Tally
from tabletop_balance.simulate.games.escalpo.options import (
    CARD_COUNT,
    CHARACTERS,
    DECISIONS,
    KILLER,
    PREFER,
    SURVIVOR,
    options_with,
)
from tabletop_balance.simulate.games.escalpo.rules import View, game, printed_on, unclaimed
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.rng import Key, stream_key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import ALL_ZERO, OUTCOMES, Tallies

_SIZES = tuple(cards.bit_count() for cards in range(learned.ATTACKS))


class CardTable(Table):
    def __init__(
        self,
        design: Design,
        policies: Policies,
        inputs: Inputs,
        counts: Counts | None,
        game: int,
        narrator: Narrator | None = None,
        driver: Driver | None = None,
        recall: Recall | None = None,
    ) -> None:
        super().__init__(design, policies, inputs, counts, game, narrator, driver, recall)
        self._notes = Notes(self.players)
        self._followed = (0, 0, False, 0)  # The moment that the reader has taken in.
        self._planned = 0  # A learned killer decides on all its cards at the first. It has a bit for each.

    def _play(self) -> None:
        rules, seats = self._inputs.rules, range(self.players)
        bonuses = [rules.bonus[self._sheet.dealt[seat]] if len(printed_on(self, rules, seat)) else 0 for seat in seats]
        variant = learned.Variant(
            rules.killing != "off",
            rules.next_killer == "left",
            rules.ties_to_earlier,
            rules.head_start % 1 > 0,
            rules.secret_cubes,
        )
        self._reader = learned.Reader(bonuses, self._inputs.prepared, variant)
        super()._play()

    def _ask(
        self, choice: Choice, part: Part, seat: int, own: Any, allowed: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        self._notes.killers[own.round - 1] = own.killer
        card = super()._ask(choice, part, seat, own, allowed, so_far, is_secret)
        if choice.name == KILLER.name:
            self._notes.note_attack(own, card)
        elif choice.name == SURVIVOR.name:
            self._notes.note_play(own, card)
        return card

    def _ask_learned(
        self,
        choice: Choice,
        part: Part,
        seat: int,
        own: Any,
        allowed: Sequence[int],
        so_far: Any,
        policy: Policy,
        reading: Any,
        word: int,
    ) -> int:
        picked = sum(1 << card for card in so_far.numbers) if choice.name == KILLER.name else 0
        if not picked or picked & ~self._planned:  # Whoever steps a paused game may have picked other cards.
            self._planned = self._plan(choice, part.number, own, picked, reading, word)
        return next(card for card in allowed if self._planned >> card & 1)

    def _plan(self, choice: Choice, question: int, view: View, picked: int, reading: Any, word: int) -> int:
        """A learned player's cards. The word's top bits pick the option, so its remainder is free to order them."""
        reader, rules = self._reader, self._inputs.rules
        moment = view.round, view.turn, choice.name == PREFER.name, view.seat * rules.secret_cubes
        if moment != self._followed:
            self._followed = moment
            reader.follow(view, self.kills, self._notes.killers)
        reader.read(view, word)
        if choice.name == KILLER.name:
            count, flags = view.killer_cards[view.turn - 1], np.zeros(learned.ATTACKS, np.uint8)
            needed = sum((picked >> reader.cards[place] & 1) << place for place in range(CARD_COUNT))
            for attack in range(learned.ATTACKS):
                flags[attack] = (_SIZES[attack] == count) & (attack & needed == needed)
        else:
            flags = np.zeros(CARD_COUNT, np.uint8)
            for place in range(CARD_COUNT):
                flags[place] = view.hand[reader.cards[place]]
        kind = learned.kind_of(printed_on(self, rules, view.seat))
        option = ask_network(reading, self._game, question, view.seat, kind, reader.numbers, flags, word)
        places = option if choice.name == KILLER.name else 1 << option
        return sum((places >> place & 1) << reader.cards[place] for place in range(CARD_COUNT))

    def _count(self, counts: Counts) -> None:
        super()._count(counts)
        won = [bool(self._sheet.winners >> seat & 1) for seat in range(self.players)]
        self._notes.count(counts.own, self._sheet.dealt, self.points, self.kills, won)


class CardMatch(CustomMatch):
    def __init__(self, setting: Setting, key: Key, trial_games: int | None = 0) -> None:
        super().__init__(design_for(setting), with_usual_preference(setting), key, trial_games)

    def read(self, counts: Counts) -> Tallies:
        """Just those that the kernel gives too."""
        outcomes = {OUTCOMES: counts.outcomes, ALL_ZERO: counts.status[[ZERO_WEIGHTS]]}
        tally: Tally = counts.own
        return outcomes | tally.stored(self._setting, int(counts.status[GAMES]))

    def replay(self, number: int) -> Replay:
        return with_open_characters(super().replay(number))


def retell(setting: Setting, characters: Sequence[int], driver: Driver, counts: Counts | None = None) -> GameLog:
    """Plays the rules with these characters by seat, and with a driver who makes every choice."""
    design, log = design_for(setting), GameLog()
    # No strategy is asked, and some take long to make ready.
    unasked = _with_policies(setting, lambda own: dict.fromkeys(own, _usual_preference()))
    policies, inputs, _ = seat_players(design, with_usual_preference(unasked), stream_key(0, "retelling"), {})
    narrator = Narrator(log.events, design.box, inputs.rules)
    table = table_class(design)(design, policies, inputs, counts, 0, narrator, driver)
    log.sheet, log.table, table._sheet.dealt = table._sheet, table, list(characters)
    table._play()
    return log


def with_open_characters(replay: Replay) -> Replay:
    """Everyone knows who plays which."""
    return replace(replay, characters=[Thing(each.name) for each in replay.characters])


def design_for(setting: Setting) -> Design:
    return _design(tuple(setting.rules[EXTRA]))


@functools.lru_cache(maxsize=16)
def _design(extra: tuple[str, ...]) -> Design:
    """The file's game, with the built-in game's settings in the place of its own."""
    design, _ = design_of(game, None)
    read = {field.name for field in design.fields}
    return replace(
        design,
        name=SURVIVOR.game,
        characters=(*CHARACTERS, *extra),
        options=tuple(replace(each, keys=()) for each in options_with(extra) if each.name.partition(".")[0] in read),
        decisions=DECISIONS,
        table=CardTable,
        own_counts=Tally.empty,
        prepare=lambda rules, _setting: learned.cubes_to_come(rules.players, rules.killer_cards),
        learners_shape=lambda setting: learned.shape(setting.players),
    )


@functools.cache
def _usual_preference() -> Policy:
    return Policy(take_snapshot(unclaimed), {}, frozenset())


def with_usual_preference(setting: Setting) -> Setting:
    """For survivors who have no way of their own to choose a preferred action."""
    return _with_policies(
        setting, lambda own: {PREFER.name: _usual_preference(), **own} if SURVIVOR.name in own else own
    )


def _with_policies(setting: Setting, changed: Callable[[Mapping[str, Policy]], Mapping[str, Policy]]) -> Setting:
    players = {slot: replace(each, policies=changed(each.policies)) for slot, each in setting.strategies.items()}
    return replace(setting, strategies=players)
