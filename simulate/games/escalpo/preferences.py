"""What each character prefers: how it is typed, and what the kernel and the solver make of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance.simulate.characters import EXTRA
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.games.escalpo.view import CARDS, CHARACTERS, NO_CARD
from tabletop_balance.simulate.options import Bounded, Domain, Rules, items

STEALS, CHOOSES, NOTHING = "steal", "choose", "none"
_WORDS = (*CARDS, STEALS, CHOOSES, NOTHING)


@dataclass(frozen=True)
class Character:
    name: str
    cards: tuple[int, ...]  # The actions printed on the character, the first one first.
    steals: bool
    chooses: bool
    bonus: int


def _read_preference(typed: object, _: Path) -> str:
    """One word, or several cards parted by slashes."""
    words = [find_name(word, _WORDS, "action") for word in items(typed)] or [NOTHING]
    if len(words) > 1 and (len(set(words)) < len(words) or not set(words) <= set(CARDS)):
        raise BalanceError(f'"{"/".join(words)}" is not a list of different cards. Write it as: tent/food')
    return "/".join(words)


parse_preference = Bounded(_read_preference, Domain(choices=_WORDS))


def names_in_box(rules: Rules) -> Sequence[str]:
    return (*CHARACTERS, *rules[EXTRA])


def characters_in_box(rules: Rules) -> list[Character]:
    """Outside `essential`, nobody prefers anything."""

    def character(name: str) -> Character:
        words = (rules[f"preferred.{name}"] or NOTHING).split("/")
        cards = tuple(CARDS.index(word) for word in words if word in CARDS)
        return Character(name, cards, STEALS in words, CHOOSES in words, rules[f"bonus.{name}"] or 0)

    return [character(name) for name in names_in_box(rules)]


def first_of(cards: Sequence[int]) -> int:
    return cards[0] if cards else NO_CARD
