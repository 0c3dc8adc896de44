"""The events of a game's piles. Everyone sees cards move, and a card is named to those whom `piles.py` shows it."""

from collections.abc import Sequence
from typing import Any

from tabletop_balance.simulate.events import EVERYONE, Thing
from tabletop_balance.simulate.game.cards.box import Pile
from tabletop_balance.simulate.game.cards.piles import spread
from tabletop_balance.simulate.game.cards.state import LOOSE
from tabletop_balance.simulate.game.narrator import Narrator, in_words
from tabletop_balance.simulate.spreadsheets.card_values import Cards

PILE_SENTENCES = {
    "add": "{target:Pile} gets {things:card}.",
    "shuffle": "{pile:Pile} is shuffled.",
    "refill": "{pile:Pile} runs out, and is refilled and shuffled.",
    "deal": "{seat:Seat} is dealt {things:card} from {source:pile}.",
    "draw": "{seat:Seat} draws {things:card} from {source:pile}.",
    "move": "{things:Card} {things:goes|go} from {source:pile} to {target:pile}.",
    "move under": "{things:Card} {things:goes|go} from {source:pile} to the bottom of {target:pile}.",
    "peek": "{seat:Seat} looks at {part}{pile:pile}, and sees {things:card}.",
    "reveal": "Everyone is shown {part}{pile:pile}: {things:card}.",
}
_HAND = "hand"  # To draw or deal a card is to put it there. Any other pile has to be named.


class PileNarrator:
    """Each method is called after its deed, and reads the piles as that left them. None of them uses luck."""

    def __init__(self, narrator: Narrator, state: Any, sheets: Sequence[Cards]) -> None:
        self._narrator, self._state, self._sheets = narrator, state, sheets

    def added(self, pile: Pile, count: int) -> None:
        spread(self._state, pile.slot)
        self._note("add", [self._lying(pile, place) for place in self._top(pile, count)], target=_named(pile))

    def shuffled(self, pile: Pile, kind: str = "shuffle") -> None:
        self._narrator.note(kind, EVERYONE, pile=_named(pile))

    def drawn(self, source: Pile, target: Pile, count: int, kind: str = "draw") -> None:
        cards = [self._lying(target, place) for place in self._top(target, count)]
        if target.name == _HAND and target.owner is not None:
            self._note(kind, cards, seat=target.owner, source=_named(source), target=_named(target))
        else:
            self._note("move", cards, source=_named(source), target=_named(target))

    def moved(self, source: Pile, target: Pile, under: bool) -> None:
        card = self._lying(target, 0 if under else self._state.size[target.slot] - 1)
        self._note("move under" if under else "move", [card], source=_named(source), target=_named(target))

    def moved_all(self, source: Pile, target: Pile, count: int) -> None:
        """In the sheet's order, and so not in the pile's, which even a seat that sees the pile may not know."""
        places = sorted(self._top(target, count), key=lambda place: self._state.cards[target.slot, place])
        cards = [self._lying(target, place, self._state.seen_by[source.slot]) for place in places]
        self._note("move", cards, source=_named(source), target=_named(target))

    def shown(self, pile: Pile, count: int, seat: int | None = None) -> None:
        """To one seat, or to all. The others are not told of a peek, since who peeks may be a secret too."""
        places, audience = self._top(pile, count)[::-1], EVERYONE if seat is None else 1 << seat
        cards = [self._thing(pile, self._state.cards[pile.slot, place], audience) for place in places]
        part = "the top of " if len(places) < self._state.size[pile.slot] else ""
        kind, facts = ("reveal", {}) if seat is None else ("peek", {"seat": seat})
        self._note(kind, cards, audience, part=part, pile=_named(pile), **facts)

    def _top(self, pile: Pile, count: int) -> range:
        """Places, from the lowest up."""
        size = int(self._state.size[pile.slot])
        return range(max(0, size - int(count)), size)

    def _lying(self, pile: Pile, place: int, also_seen_by: int = 0) -> Thing:
        card, placed = self._state.cards[pile.slot, place], self._state.placed[pile.slot, place]
        return self._thing(pile, card, int(placed) % (1 << LOOSE) | int(also_seen_by))

    def _thing(self, pile: Pile, card: int, seen_by: int) -> Thing:
        return Thing(self._sheets[pile.sheet].name[int(card)], int(seen_by))

    def _note(self, kind: str, cards: Sequence[Thing], seen_by: int = EVERYONE, **facts: object) -> None:
        if cards:
            self._narrator.note(kind, seen_by, cards, **facts)


def _named(pile: Pile) -> list[object]:
    return [in_words(pile.name), pile.owner]
