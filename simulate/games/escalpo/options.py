"""The built-in game's settings. They are those of `rules.py`, with ranges, origins and room for new characters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.characters import EXTRA, cast_options, extra_option
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.games.common import start_options
from tabletop_balance.simulate.games.escalpo.rules import CARDS, NO_CARD, PREFERRED, TURNS, Action, View
from tabletop_balance.simulate.options import (
    ASSUMED,
    PRINTED,
    WHAT_IF,
    Bounded,
    Domain,
    Option,
    Rules,
    choice,
    items,
    real_number,
    switch,
    whole,
    wholes,
)
from tabletop_balance.simulate.strategy import Decision

CHARACTERS = tuple(PREFERRED)
SERENA, BOCAO, ZECA, JAIME, FREDERICO, TATI = range(len(CHARACTERS))
MEDITATE, CANOE, CAMPFIRE, FOOD, TENT, STEAL, CHOOSE = map(int, Action)
SEATS, CARD_COUNT = 6, len(CARDS)
TABLE_SIZES = range(3, SEATS + 1)
FULL_HAND = (1 << CARD_COUNT) - 1
MOST_CHARACTERS = 12  # With `extra_characters`, who are numbered after the printed ones.
MOST_BONUS, MOST_START, MOST_HEAD_START = 20, 50, 3
MODES = ("basic", "intermediate", "essential")
KILLING_RULES = ("off", "round", "survivor")

# The decisions of `rules.py`, each in its role.
SURVIVOR = Decision("escalpo", "survivor", "survivor", View)
KILLER = Decision("escalpo", "killer", "killer", View)
PREFER = Decision("escalpo", "prefer", "survivor", View)
DECISIONS = (SURVIVOR, KILLER, PREFER)

_NOTHING = "none"
_WORDS = (*Action.__members__, _NOTHING)
_ESSENTIAL = ("mode", "essential")
_IN_RULEBOOK = ("Serena", "Bocão", "Zeca")
_bonus = whole(0, MOST_BONUS)
_HEAD_STARTS = tuple(f"{halves / 2:g}" for halves in range(2 * MOST_HEAD_START + 1))


def _parse_head_start(typed: object, _: Path) -> float:
    cubes = real_number(typed, 0, MOST_HEAD_START)
    if cubes % 0.5:
        raise BalanceError(f'"{typed}" cannot be handed out. Give whole or half cubes, such as 0.5: a half wins a tie.')
    return cubes


def _by_size(option: Option) -> list[Option]:
    return [replace(option, name=f"{option.name}.{players}", players=players) for players in TABLE_SIZES]


_RULE_OPTIONS = [
    Option("mode", "essential", choice(MODES, "mode"), PRINTED, "basic, intermediate or essential."),
    Option("bonus", 1, _bonus, PRINTED, "Extra cubes for escaping with a preferred action.", needs=_ESSENTIAL),
    Option(
        "killing",
        "off",
        choice(KILLING_RULES),
        PRINTED,
        '"It\'s Time for a Killing": off, a cube per `round` with a wipe-out, or per `survivor` wiped out.',
        needs=_ESSENTIAL,
        insists=True,
    ),
    Option(
        "killer_cards",
        [1, 2, 3],
        wholes(0, len(CARDS), range(TURNS, TURNS + 1)),
        PRINTED,
        "Cards that the killer plays on each turn.",
    ),
    Option(
        "next_killer",
        "left",
        choice(("left", "lot", "trailing")),
        PRINTED,
        "Of those who have not been the killer: the next on the `left`, one drawn by `lot`, or the one `trailing`.",
    ),
    Option("secret_cubes", False, switch, WHAT_IF, "Keep everyone's cubes secret until the game ends."),
    *_by_size(
        Option(
            "head_start",
            0.0,
            Bounded(_parse_head_start, Domain(choices=_HEAD_STARTS)),
            WHAT_IF,
            "Cubes that all but the last killer start with. Half a cube wins a tie.",
            needs=("next_killer", "left"),
        )
    ),
    *_by_size(Option("ties_to_earlier", False, switch, WHAT_IF, "Give a tie to the earlier killer.")),
]


def options_with(extra: Sequence[str]) -> list[Option]:
    names = (*CHARACTERS, *extra)
    parse = Bounded(_parse_preference, Domain(choices=_WORDS))

    def preference(name: str) -> Option:
        typed = "/".join(each.name for each in PREFERRED.get(name, [])) or _NOTHING
        origin = PRINTED if name in _IN_RULEBOOK else ASSUMED if name in CHARACTERS else WHAT_IF
        meaning = "A card, several such as tent/food, `steal`, `choose` or `none`."
        return Option(
            f"preferred.{name}", typed, parse, origin, meaning, needs=_ESSENTIAL, character=name, reader=_printed
        )

    def bonus(name: str) -> Option:
        meaning = "This character's own bonus."
        return Option(f"bonus.{name}", 1, _bonus, WHAT_IF, meaning, follows="bonus", needs=_ESSENTIAL, character=name)

    box = [extra_option(CHARACTERS, extra, MOST_CHARACTERS), *map(preference, names), *cast_options(names)]
    return [*_RULE_OPTIONS, *box, *map(bonus, names), *start_options(SEATS, MOST_START, "Cubes")]


def _parse_preference(typed: object, _: Path) -> str:
    """One word, or several cards parted by slashes."""
    words = [find_name(word, _WORDS, "action") for word in items(typed)] or [_NOTHING]
    if len(words) > 1 and (len(set(words)) < len(words) or not set(words) <= set(CARDS)):
        raise BalanceError(f'"{"/".join(words)}" is not a list of different cards. Write it as: tent/food')
    return "/".join(words)


def _printed(typed: str | None) -> NDArray[np.int64]:
    """As `rules.py` reads a preference."""
    return np.array([Action[word] for word in (typed or _NOTHING).split("/") if word != _NOTHING], np.int64)


@dataclass(frozen=True)
class Character:
    name: str
    cards: tuple[int, ...]  # The actions printed on the character, the first one first.
    steals: bool
    chooses: bool
    bonus: int


def names_in_box(rules: Rules) -> Sequence[str]:
    return (*CHARACTERS, *rules[EXTRA])


def characters_in_box(rules: Rules) -> list[Character]:
    """Outside `essential`, nobody prefers anything."""

    def character(name: str) -> Character:
        printed = _printed(rules[f"preferred.{name}"]).tolist()
        cards = tuple(card for card in printed if card < CARD_COUNT)
        return Character(name, cards, STEAL in printed, CHOOSE in printed, rules[f"bonus.{name}"] or 0)

    return [character(name) for name in names_in_box(rules)]


def first_of(cards: Sequence[int]) -> int:
    return cards[0] if cards else NO_CARD
