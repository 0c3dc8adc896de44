"""A setting as the table reads it: `Policies`, which are compiled in, and `Inputs`, which may change without that."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.characters import Deal, plan_deal
from tabletop_balance.simulate.compile.reach import Reach
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.game.box import Choice
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_seats import LearnedSeats, Searches
from tabletop_balance.simulate.game.views import Sight, sight
from tabletop_balance.simulate.options import rules_tuple
from tabletop_balance.simulate.policy import Player, Policy, random_policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting, Slot
from tabletop_balance.simulate.spreadsheets.card_values import name_hash

Wholes = NDArray[np.int64]
BY_SEAT = -1  # In the place of a character's policy.
NO_POLICY = -2  # For an optional decision.
RANDOM_CARD = -1  # In the place of the card that a seat is dealt instead.


@dataclass(frozen=True, eq=False)
class Policies:
    """The different policies at a table, and what they need of it."""

    design: Design
    by_decision: tuple[tuple[Policy, ...], ...]
    counts_choices: bool  # Only then are there bars.
    setup_values: tuple[tuple[Hashable, ...], ...]  # By setup, as the rules get them.
    shows_all: bool = False  # Views have every field, as a tape or a person needs.

    def showing_all(self) -> "Policies":
        return replace(self, shows_all=True)

    @cached_property
    def sights(self) -> tuple[Sight, ...]:
        """By decision, with what any of its policies reads."""
        return tuple(map(self._sight, self.design.box.choices.values(), self.by_decision))

    @cached_property
    def own_sights(self) -> tuple[tuple[Sight, ...], ...]:
        """By decision and policy."""
        pairs = zip(self.design.box.choices.values(), self.by_decision, strict=True)
        return tuple(tuple(self._sight(choice, [policy]) for policy in policies) for choice, policies in pairs)

    def _sight(self, choice: Choice, policies: Sequence[Policy]) -> Sight:
        names = Reach(choice.view, choice.shown).names.union(*(policy.snapshot.names for policy in policies))
        is_whole = self.shows_all or any(policy.solver for policy in policies)
        return sight(self.design.box, choice, None if is_whole else names)

    @cached_property
    def remembers(self) -> bool:
        """Whether the table must follow what each seat knows of the cards that it cannot see."""
        has_learned = any(policy.learned for policies in self.by_decision for policy in policies)
        if (has_learned and not self.design.learners_shape) or self.shows_all:
            return any(field.needs_memory for field in self.design.box.view_fields())
        return any(field.needs_memory for each in self.sights for field in each.fields)

    @cached_property
    def follows_places(self) -> bool:
        """Whether the table must follow who knows where in a pile each card lies."""
        has_learned = any(policy.learned for policies in self.by_decision for policy in policies)
        is_shown = any(field.needs_places for each in self.sights for field in each.fields)
        return has_learned or self.shows_all or self.remembers or is_shown

    @cached_property
    def looks_ahead(self) -> bool:
        return any(each.learned and each.learned.searches for policies in self.by_decision for each in policies)

    @property
    def code_key(self) -> object:
        """With the design's hash, all that the machine code depends on."""
        keys = [[policy.code_key for policy in policies] for policies in self.by_decision]
        return keys, [type(each[0]).__name__ for each in self.setup_values], self.counts_choices, self.shows_all


@dataclass(frozen=True, eq=False)
class Dealing:
    """A `characters.Deal`, in arrays."""

    lineup: Wholes
    open_places: Wholes
    reseat: bool

    @classmethod
    def of(cls, deal: Deal) -> "Dealing":
        return cls(np.array(deal.lineup, np.int64), np.array(deal.open_places, np.int64), deal.reseat)


@dataclass(frozen=True, eq=False)
class Inputs:
    players: int
    key: Key
    rules: Any
    cast: Dealing
    setups: tuple[Dealing, ...]
    # Places in `Policies.by_decision`, by [decision, seat] and [decision, character].
    by_seat: Wholes
    by_character: Wholes
    teachers: Wholes  # By decision: the written policy that a learned player may ask for advice.
    # In the same order: what a strategy takes after the view and the option, or a learned player's `Reading`.
    arguments: tuple[tuple[Any, ...], ...]
    widths: Wholes  # By question, how many numbers its options have.
    has_bars: bool
    barred: tuple[NDArray[np.bool_], ...]  # By question, then [seat, option].
    sheet_widths: Wholes  # One more than the different cards.
    copies: Wholes  # By [sheet, card].
    has_swaps: bool
    swapped: Wholes  # By [sheet, seat, card]: what the seat is dealt instead, if anything.
    prepared: Any  # By `Design.prepare`.
    bonus: tuple[int, float]  # As in `Setting`, with the source's `name_hash`.


def seat_players(
    design: Design, setting: Setting, key: Key, searches: Searches, *, with_guests: bool = False
) -> tuple[Policies, Inputs, LearnedSeats]:
    """Keep the last for as long as the inputs are in use.

    A learned player meets many others in a study. `with_guests` makes room for all, so that the game is compiled once.
    """
    box, players = design.box, setting.players
    rules = rules_tuple(design.fields, players, setting.rules)
    widths = [len(part.option_names(rules)) for part in box.questions]
    guests = _scripts_that_compile(setting) if with_guests and setting.learned and not design.learners_shape else None
    by_decision = tuple(_different(design, setting, decision.name, guests) for decision in design.decisions)
    learned = LearnedSeats(design, setting, searches)
    arguments = tuple(
        tuple(learned.reading(each) if each.learned else each.bind(players, setting.rules).arguments for each in own)
        for own in by_decision
    )
    deal = plan_deal(design.characters, players, setting.rules) if design.characters else Deal([], [], reseat=False)
    sheets = [getattr(rules, sheet.name) for sheet in box.sheets]
    copies = np.zeros((len(sheets), max((len(cards) + 1 for cards in sheets), default=0)), np.int64)
    for number, cards in enumerate(sheets):
        copies[number, : len(cards) + 1] = cards.qty
    inputs = Inputs(
        players,
        tuple(key),
        rules,
        Dealing.of(deal),
        tuple(Dealing.of(each.setup.deal(players, setting.rules)) for each in box.setups),
        *_places(design, setting, by_decision),
        arguments,
        np.array(widths, np.int64),
        bool(setting.bars),
        _barred(design, setting, widths),
        np.array([len(cards) + 1 for cards in sheets], np.int64),
        copies,
        bool(setting.swaps),
        _swapped(design, setting, sheets, copies.shape[1]),
        design.prepare(rules, setting) if design.prepare else None,
        (name_hash(setting.bonus[0]), float(setting.bonus[1])),
    )
    counts_choices = (design.tallies_choices and box.counts_choices) or bool(setting.bars or setting.swaps)
    values = tuple(each.shown([*sheets, *(getattr(rules, name) for name in box.boards)]) for each in box.setups)
    return Policies(design, by_decision, counts_choices, values), inputs, learned


def _identity(policy: Policy) -> object:
    if policy.learned:
        return id(policy.learned.member), policy.learned.simulations
    return policy.code_key, tuple(policy.parameters.items()), policy.table


def _scripts_that_compile(setting: Setting) -> list[Player]:
    """Without those that build a table, which may take longer than to compile."""
    quick = (each for each in setting.scripts if not any(p.table for e in each.values() for p in e.policies.values()))
    alone = (Setting(setting.game, setting.players, setting.rules, each) for each in quick)
    return [player for table in alone if not table.obstacles for player in table.strategies.values()]


def _different(design: Design, setting: Setting, decision: str, guests: Sequence[Player] | None) -> tuple[Policy, ...]:
    """In an order that does not depend on who sits where, so that one compiled game serves every seating.

    With `guests`, even none, there is also a place for random play and for a second learned player.
    """
    players = [*setting.strategies.values(), *setting.teacher.values(), *(guests or ())]
    policies = [player.policies[decision] for player in players if decision in player.policies]
    if not all(each.learned for player in players for each in player.policies.values()):
        policies += design.stock_policies.get(decision, ())
    different = list({_identity(each): each for each in policies}.values())
    if guests is not None and (learned := [each for each in different if each.learned]):
        different += learned * (len(learned) == 1)
        different += [random_policy()] * (_identity(random_policy()) not in map(_identity, different))
    return tuple(sorted(different, key=lambda each: repr(each.code_key)))


def _places(design: Design, setting: Setting, by_decision: Sequence[Sequence[Policy]]) -> tuple[Wholes, Wholes, Wholes]:
    by_seat = np.zeros((len(by_decision), setting.players), np.int64)
    by_character = np.full((len(by_decision), len(design.characters)), BY_SEAT, np.int64)
    teachers = np.full(len(by_decision), NO_POLICY, np.int64)
    for number, decision in enumerate(design.decisions):
        known = [_identity(each) for each in by_decision[number]]
        if teacher := setting.teacher.get(decision.role):
            teachers[number] = _place(teacher, decision.name, known)
        for seat in range(setting.players):
            by_seat[number, seat] = _place(setting.player(decision.role, seat), decision.name, known)
        for character, name in enumerate(design.characters):
            if Slot(decision.role, name) in setting.singled_out:
                by_character[number, character] = _place(setting.player(decision.role, 0, name), decision.name, known)
    return by_seat, by_character, teachers


def _place(player: Player, decision: str, known: Sequence[object]) -> int:
    return known.index(_identity(player.policies[decision])) if decision in player.policies else NO_POLICY


def _barred(design: Design, setting: Setting, widths: Sequence[int]) -> tuple[NDArray[np.bool_], ...]:
    names = [part.name for part in design.box.questions]
    barred = tuple(np.zeros((setting.players, width), np.bool_) for width in widths)
    for (seat, name), options in setting.bars.items():
        number = names.index(find_name(name, names, "decision"))
        _check(setting, seat, options, range(widths[number]), "barred")
        barred[number][seat, list(options)] = True
    return barred


def _swapped(design: Design, setting: Setting, sheets: Sequence[Any], width: int) -> Wholes:
    names = [sheet.name for sheet in design.box.sheets]
    swapped = np.zeros((len(names), setting.players, width), np.int64)
    for (seat, name), cards in setting.swaps.items():
        number = names.index(find_name(name, names, "sheet"))
        _check(setting, seat, cards, range(1, len(sheets[number]) + 1), "swapped")
        plain = design.box.sheets[number].plain
        swapped[number, seat, list(cards)] = sheets[number][plain] if plain else RANDOM_CARD
    return swapped


def _check(setting: Setting, seat: int, places: Collection[int], known: range, how: str) -> None:
    if seat not in range(setting.players) or any(place not in known for place in places):
        raise BalanceError(f"seat {seat + 1} cannot have {sorted(places)} {how}: the table has no such thing.")
