"""The events of a game's piles. Everyone sees cards move, and a card is named to those who know it."""

from collections.abc import Callable, Sequence

from tabletop_balance.simulate.events import EVERYONE, Thing
from tabletop_balance.simulate.game.box import Pile
from tabletop_balance.simulate.game.cards.stack import SEATS, Stack
from tabletop_balance.simulate.game.words import in_words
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
    """Each method is called after its deed, with the stack that the cards now lie in. None of them uses luck."""

    def __init__(self, note: Callable[..., None], sheets: Sequence[Cards]) -> None:
        self._note_event, self._sheets = note, sheets

    def added(self, pile: Pile, stack: Stack, count: int) -> None:
        stack.spread()
        self._note("add", [self._lying(pile, stack, place) for place in _top(stack, count)], target=_named(pile))

    def shuffled(self, pile: Pile, kind: str = "shuffle") -> None:
        self._note_event(kind, EVERYONE, pile=_named(pile))

    def drawn(self, source: Pile, target: Pile, stack: Stack, count: int, kind: str = "draw") -> None:
        cards = [self._lying(target, stack, place) for place in _top(stack, count)]
        if target.name == _HAND and target.owner is not None:
            self._note(kind, cards, seat=target.owner, source=_named(source), target=_named(target))
        else:
            self._note("move", cards, source=_named(source), target=_named(target))

    def moved(self, source: Pile, target: Pile, stack: Stack, under: bool) -> None:
        card = self._lying(target, stack, 0 if under else stack.size - 1)
        self._note("move under" if under else "move", [card], source=_named(source), target=_named(target))

    def moved_all(self, source: Pile, target: Pile, stack: Stack, count: int, source_seen_by: int) -> None:
        """In the sheet's order, and so not in the pile's, which even a seat that sees the pile may not know."""
        places = sorted(_top(stack, count), key=stack.cards.__getitem__)
        cards = [self._lying(target, stack, place, source_seen_by) for place in places]
        self._note("move", cards, source=_named(source), target=_named(target))

    def shown(self, pile: Pile, stack: Stack, count: int, seat: int | None = None) -> None:
        """To one seat, or to all. The others are not told of a peek, since who peeks may be a secret too."""
        places, audience = _top(stack, count)[::-1], EVERYONE if seat is None else 1 << seat
        cards = [Thing(self._sheets[pile.sheet].name[stack.cards[place]], audience) for place in places]
        part = "the top of " if len(places) < stack.size else ""
        kind, facts = ("reveal", {}) if seat is None else ("peek", {"seat": seat})
        self._note(kind, cards, audience, part=part, pile=_named(pile), **facts)

    def _lying(self, pile: Pile, stack: Stack, place: int, also_seen_by: int = 0) -> Thing:
        return Thing(self._sheets[pile.sheet].name[stack.cards[place]], stack.placed[place] & SEATS | also_seen_by)

    def _note(self, kind: str, cards: Sequence[Thing], seen_by: int = EVERYONE, **facts: object) -> None:
        if cards:
            self._note_event(kind, seen_by, cards, **facts)


def _top(stack: Stack, count: int) -> range:
    """Places, from the lowest up."""
    return range(max(0, stack.size - int(count)), stack.size)


def _named(pile: Pile) -> list[object]:
    return [in_words(pile.name), pile.owner]
