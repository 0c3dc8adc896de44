"""What is valued at a table: each card that is dealt, and each card or named option of a decision."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.worth import Card
from tabletop_balance.simulate.errors import BalanceError, fold
from tabletop_balance.simulate.game.cards.box import CARDS, NAMED, Box
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.spreadsheets.card_columns import NAME
from tabletop_balance.simulate.spreadsheets.card_values import card_names
from tabletop_balance.simulate.spreadsheets.cards import CardSheet

MOST_SUBJECTS = 2000
# Where a card comes from.
DEALT, SHARED_PILE, OWN_PILE, SHEET = "dealt", "shared pile", "own pile", "sheet"

Prices = Mapping[Card, int]


@dataclass(frozen=True)
class Subject:
    decision: str  # Empty for a card that is dealt.
    name: str
    number: int  # As an option, or as a card.
    sheet: str = ""  # Empty for a named option.
    source: str = ""
    is_plain: bool = False

    @property
    def card(self) -> Card:
        return self.sheet, self.name

    @property
    def is_dealt(self) -> bool:
        return self.source == DEALT


def box_of(game: GameSpec) -> Box:
    return game.design.box if isinstance(game, CustomGame) else Box()


def subjects_of(table: Setting) -> list[Subject]:
    """Play will show that some of them never come up."""
    subjects = list(_subjects(table))
    if len(subjects) > MOST_SUBJECTS:
        raise BalanceError(
            f"{table.game.name} has {len(subjects):,} cards and options to value, counting a card once as dealt and "
            f"once for each decision. The limit is {MOST_SUBJECTS:,}. Remove some, or sweep with --no-experiments."
        )
    return subjects


def _subjects(table: Setting) -> Iterator[Subject]:
    box = box_of(table.game)
    for number, sheet in enumerate(box.sheets):
        if any(pile.sheet == number and pile.seats for pile in box.piles):  # Only a seat's own pile is dealt to.
            yield from _cards(table, sheet, "", DEALT)
    for decision in table.game.decisions:
        choice = box.choices.get(decision.name)
        if choice and choice.among == CARDS:
            pile = next((each for each in box.piles if each.slot == choice.slot), None)
            source = SHEET if pile is None else OWN_PILE if pile.seats else SHARED_PILE
            yield from _cards(table, box.sheets[choice.sheet], decision.name, source)
        elif choice and choice.among == NAMED and decision.options != tuple(map(str, range(len(decision.options)))):
            yield from (Subject(decision.name, name, number) for number, name in enumerate(decision.options))


def _cards(table: Setting, sheet: CardSheet, decision: str, source: str) -> Iterator[Subject]:
    for number, name in enumerate(card_names(table.rules[sheet.name]["content"]), 1):
        yield Subject(decision, name, number, sheet.name, source, fold(name) == fold(sheet.plain or ""))


def cards_in_use(table: Setting) -> set[Card]:
    """Those of which this table has a copy."""
    used = set()
    for sheet in box_of(table.game).sheets:
        cards = sheet.cards(table.rules[sheet.name], table.players)
        used |= {(sheet.name, cards.name[number]) for number in cards.all if cards.qty[number]}
    return used


def prices_of(table: Setting) -> dict[Card, int]:
    return {
        (sheet.name, card[NAME]): card[sheet.price]
        for sheet in box_of(table.game).sheets
        if sheet.price
        for card in table.rules[sheet.name]["content"]
    }


def price_cells(game: GameSpec, prices: Prices) -> dict[str, int]:
    """As they are typed after --set."""
    columns = {sheet.name: sheet.price for sheet in box_of(game).sheets}
    return {f"{sheet}.{name}.{columns[sheet]}": price for (sheet, name), price in prices.items()}


def repriced(table: Setting, prices: Prices) -> Setting:
    rules = dict(table.rules)
    for sheet in box_of(table.game).sheets:
        own = {card: price for card, price in prices.items() if card[0] == sheet.name}
        rules[sheet.name] = sheet.edited(rules[sheet.name], price_cells(table.game, own))
    return replace(table, rules=rules)


def without(table: Setting, subject: Subject, seat: int) -> Setting:
    """The table at which one seat may not choose the subject, or is dealt another card in its place."""
    if subject.is_dealt:
        return replace(table, swaps={**table.swaps, (seat, subject.sheet): (subject.number,)})
    place = seat, subject.decision
    return replace(table, bars={**table.bars, place: (*table.bars.get(place, ()), subject.number)})
