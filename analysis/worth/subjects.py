"""What is valued at a table: each card that is dealt, and each card or named option of a decision."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.worth import Card, Edit
from tabletop_balance.simulate.errors import BalanceError, fold
from tabletop_balance.simulate.game.box import CARDS, LISTED, Box
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.spreadsheets.card_columns import NAME
from tabletop_balance.simulate.spreadsheets.card_values import amounts_of, card_names
from tabletop_balance.simulate.spreadsheets.cards import CardSheet

MOST_SUBJECTS = 2000
# Where a card comes from.
DEALT, SHARED_PILE, OWN_PILE, SHEET = "dealt", "shared pile", "own pile", "sheet"

Prices = Mapping[Card, int]
Edits = Mapping[Card, Edit]


@dataclass(frozen=True)
class Subject:
    decision: str  # Empty for a card that is dealt.
    name: str
    number: int  # As an option, or as a card.
    sheet: str = ""  # Empty for a named option.
    source: str = ""
    is_plain: bool = False
    instead_of: tuple[int, ...] = ()  # Options that are taken away in its place, to see whether it stands in for them.

    @property
    def card(self) -> Card:
        return self.sheet, self.name

    @property
    def is_dealt(self) -> bool:
        return self.source == DEALT

    @property
    def barred(self) -> tuple[int, ...]:
        """The options that a seat goes without."""
        return self.instead_of or (self.number,)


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
    for part in box.questions:
        if part.among == CARDS:
            source = SHEET if not part.piles else OWN_PILE if all(each.seats for each in part.piles) else SHARED_PILE
            yield from _cards(table, box.sheets[part.sheet], part.name, source)
        elif part.among == LISTED and not isinstance(part.values, range):
            yield from (Subject(part.name, name, number) for number, name in enumerate(part.names))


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


def _priced(table: Setting) -> Iterator[tuple[Card, int, str | None]]:
    """Each card with its price, which is the total if that is in several resources, and the one column that holds it.

    No column does where the card costs a mix, since nothing tells which resource it should cost more or less of.
    """
    for sheet in box_of(table.game).sheets:
        if not (price := sheet.price_column):
            continue
        for card in table.rules[sheet.name]["content"]:
            amounts = amounts_of(price, card) if price.resources else [card[price.name]]
            paid = [part for part in price.parts if card[part]] if price.resources else [price.name]
            yield (sheet.name, card[NAME]), sum(amounts), paid[0] if len(paid) == 1 else None


def prices_of(table: Setting) -> dict[Card, int]:
    return {card: price for card, price, _ in _priced(table)}


def price_cells(table: Setting) -> dict[Card, str]:
    """As they are typed after --set, for the cards whose price can be changed."""
    return {card: ".".join([*card, column]) for card, _, column in _priced(table) if column}


def edited(table: Setting, edits: Edits) -> Setting:
    rules = dict(table.rules)
    for sheet in box_of(table.game).sheets:
        own = {edit.key(card): edit.value for card, edit in edits.items() if card[0] == sheet.name}
        rules[sheet.name] = sheet.edited(rules[sheet.name], own)
    return replace(table, rules=rules)


def changed_cards(game: GameSpec, old: Rules, new: Rules) -> list[Card]:
    """Those that are new, or differ in what the game reads of them."""
    changed: list[Card] = []
    for sheet in box_of(game).sheets:
        before, after = (_rows_by_name(rules[sheet.name]["content"]) for rules in (old, new))
        changed += [(sheet.name, name) for name, rows in after.items() if before.get(name) != rows]
    return changed


def _rows_by_name(content: Sequence[Mapping[str, object]]) -> dict[str, list[str]]:
    """As JSON, since a run stores a tuple as a list."""
    rows: dict[str, list[str]] = {}
    for row in content:
        rows.setdefault(str(row[NAME]), []).append(json.dumps(row, sort_keys=True))
    return rows


def without(table: Setting, subject: Subject, seat: int) -> Setting:
    """The table at which one seat may not choose the subject, or is dealt another card in its place."""
    if subject.is_dealt:
        place = seat, subject.sheet
        return replace(table, swaps={**table.swaps, place: (*table.swaps.get(place, ()), subject.number)})
    place = seat, subject.decision
    return replace(table, bars={**table.bars, place: (*table.bars.get(place, ()), *subject.barred)})
