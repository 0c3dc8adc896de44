"""A game's sheets, piles and kinds of decision, as frozen data."""

import dataclasses
import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.cards.state import NO_SLOT
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.spreadsheets.card_values import card_names
from tabletop_balance.simulate.spreadsheets.cards import CardSheet
from tabletop_balance.simulate.strategy import Decision

ALL, OWNER, NOBODY = "all", "owner", "nobody"
NAMED, CARDS, PLAYERS = "named", "cards", "players"
PASS = "pass"


@dataclass(frozen=True)
class Pile:
    """A deck, hand, discard or row. If each seat has one, `pile[seat]` is that seat's."""

    name: str
    sheet: int
    slot: int  # The first, if each seat has one.
    seats: int  # 0 for a single pile.
    seen_by: str
    refill: int = NO_SLOT
    owner: int | None = None

    def __getitem__(self, seat: int) -> "Pile":
        if not self.seats:
            raise BalanceError(f"{self.name} is a single pile, so it takes no [...]. For a card, use table.top(pile)")
        if not isinstance(seat, numbers.Integral) or not 0 <= seat < self.seats:
            raise BalanceError(f"there is no {self.name}[{seat}]. Seats are counted from 0")
        return dataclasses.replace(self, slot=self.slot + int(seat), seats=0, owner=int(seat))

    def __iter__(self) -> Iterator[int]:
        raise BalanceError("to go through a pile, write `for card in table.cards(pile)`")


class ViewField(NamedTuple):
    """A number, or an array with an entry for each other player, for each card of a sheet, or for both."""

    name: str
    by_player: bool = False
    sheet: int | None = None

    @property
    def kind(self) -> str:
        return ("int", "ndarray", "rows")[self.by_player + (self.sheet is not None)]

    def shape(self, players: int, widths: Sequence[int]) -> list[int]:
        """`widths` are by sheet: one more than its different cards."""
        return [players - 1] * self.by_player + ([] if self.sheet is None else [int(widths[self.sheet])])


@dataclass(frozen=True)
class Choice:
    """What a decision's options are."""

    among: str = NAMED
    sheet: int = 0
    slot: int = NO_SLOT  # Of the pile that the cards are in, if they are in one.
    may_pass: bool = False
    # The decision with only the designer's own part of the view, if there is one.
    own: Decision | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Box:
    sheets: tuple[CardSheet, ...] = ()
    piles: tuple[Pile, ...] = ()
    choices: Mapping[str, Choice] = field(default_factory=dict)  # By decision.

    def __bool__(self) -> bool:
        return bool(self.sheets) or any(choice.among != NAMED for choice in self.choices.values())

    @property
    def shape(self) -> object:
        """All that the machine code and the meaning of a stored game depend on."""
        sheets = [(sheet.name, sheet.layout, sheet.price) for sheet in self.sheets]
        return sheets, repr(self.piles), repr(self.choices)

    @property
    def slots(self) -> int:
        return sum(pile.seats or 1 for pile in self.piles)

    def view_fields(self) -> Iterator[ViewField]:
        for pile in self.piles:
            yield ViewField(pile.name, sheet=pile.sheet)
            yield from (ViewField(f"{pile.name}_size"), ViewField(f"{pile.name}_top"))
            if pile.seats:
                yield ViewField(f"others_{pile.name}", by_player=True, sheet=pile.sheet)
                yield ViewField(f"others_{pile.name}_size", by_player=True)

    def option_names(self, decision: Decision, rules: Rules) -> tuple[str, ...]:
        """In the order of their numbers. Those of a decision over cards depend on the sheet."""
        choice = self.choices[decision.name]
        if choice.among != CARDS:
            return decision.options
        return PASS, *card_names(rules[self.sheets[choice.sheet].name]["content"])
