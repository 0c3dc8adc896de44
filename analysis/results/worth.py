"""What a study found each card and option to be worth."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.spreadsheets.card_values import card_names

if TYPE_CHECKING:
    from tabletop_balance.analysis.results.run import Run

DOMINANT, DEAD, FINE = "dominant", "dead", "fine"
DEALT = "dealt"  # In the place of a decision.
_FIGURES = ("offered", "taken", "worth", "low", "high")
COLUMNS = ("decision", "name", *_FIGURES, "verdict", "suggested_price", "suggested_change")

Card = tuple[str, str]  # A sheet, and a name in it.


Cell = float | str  # A number, or several resources such as `2 wood/1 clay`.


class Edit(NamedTuple):
    """Of one cell of a card."""

    column: str
    was: Cell
    value: Cell
    steps: int  # How large a change it is, in the sheet's own steps.
    is_price: bool = False  # Whether the cell is the card's whole price.

    def key(self, card: Card) -> str:
        """As it is typed after --set."""
        return ".".join([*card, self.column])


@dataclass(frozen=True)
class Worth:
    decision: str
    name: str
    offered: float  # Times a game, to one seat.
    taken: float
    worth: float  # In points of win rate, or of the score in a game played for one.
    low: float
    high: float
    verdict: str
    suggested_price: int | None
    price: int | None
    cell: str  # The price's key, such as `cards.Gold.cost`.
    sheet: str  # Empty for a named option.
    is_card: bool  # Whether it speaks of the card itself, and not of naming or discarding it.
    is_retrained: bool
    victims: Sequence[str]  # What it crowds out, if it is dominant.
    leeway: float = 0.0  # How much wider its interval could be, on each side, with its verdict still standing.
    edit: Edit | None = None  # What mends it, where no price does.
    tried: Sequence[str] = ()  # The columns in which such an edit was sought.
    is_put_off: bool = False  # The sweep could not afford to finish the search for one, or for a price.

    @property
    def card(self) -> Card:
        return self.sheet, self.name

    @property
    def is_faulty(self) -> bool:
        return self.verdict in (DOMINANT, DEAD)

    @property
    def suggested_change(self) -> str | None:
        return f"{self.edit.column}={self.edit.value}" if self.edit else None

    @property
    def repair(self) -> dict[str, Cell]:
        """The cell that mends it, if one is known, by its key."""
        if self.edit:
            return {self.edit.key(self.card): self.edit.value}
        return {} if self.suggested_price is None else {self.cell: self.suggested_price}

    def widened(self, slack: float, margin: float) -> "Worth":
        """Allowing for players who are better by `slack`. A cure rests on its retest's verdict too."""
        wider = replace(self, low=round(self.low - slack, 6), high=round(self.high + slack, 6))
        uncured = replace(wider, suggested_price=None, edit=None, tried=(), is_put_off=False)
        if slack > self.leeway:
            return replace(uncured, verdict=UNDECIDED, victims=())
        return uncured if slack > margin else wider


@dataclass(frozen=True)
class Valuation:
    setting: int  # Its place in the run.
    margin: float  # In the units of a worth.
    rows: Sequence[Worth]
    is_whole: bool = True  # If not, it holds only the cards that the study varied, and no price was sought.

    @property
    def deciding(self) -> list[Worth]:
        """The rows that judge a card or option. If nobody gains a sheet's cards, the choices made of them do."""
        gained = {each.sheet for each in self.rows if each.is_card and each.sheet}
        rows = [each for each in self.rows if each.is_card or each.sheet not in gained]
        # A card that is bought is not dead because nobody reserves it.
        taken = {each.card for each in rows if each.is_card and each.decision != DEALT and each.verdict != DEAD}
        return [each for each in rows if each.verdict != DEAD or each.decision == DEALT or each.card not in taken]

    @property
    def repairs(self) -> dict[str, Cell]:
        return {key: cell for each in self.rows for key, cell in each.repair.items()}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Valuation":
        rows = [Worth(**{**each, "edit": Edit(*each["edit"]) if each.get("edit") else None}) for each in stored["rows"]]
        return cls(**{**stored, "rows": rows})


def unit_of(kind: str) -> int:
    """The units of a worth in one reward: points of win rate, or the score itself."""
    return 1 if kind == SCORE else 100


def earned(run: "Run") -> list[Valuation]:
    """The run's valuations, with only the verdicts and prices that better play could not overturn."""
    valuations = []
    for each in run.worth:
        result = run.everything[each.setting]
        slack = unit_of(result.kind) * result.slack
        valuations.append(replace(each, rows=[row.widened(slack, each.margin) for row in each.rows]))
    return valuations


def cards_under(rules: Mapping[str, Any], sheet: str) -> list[str]:
    """The names in a designer's sheet. Any other setting has none."""
    value = rules.get(sheet)
    return card_names(value["content"]) if isinstance(value, Mapping) and "whole" in value else []


def card_in(key: str, rules: Mapping[str, Any]) -> Card | None:
    """The card whose cell a key such as `cards.Gold.cost` sets."""
    sheet, _, rest = key.partition(".")
    name = rest.rpartition(".")[0]
    return (sheet, name) if name in cards_under(rules, sheet) else None
