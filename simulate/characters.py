"""What is dealt before play, and the settings that fix a deal: `cast`, `seating`, `extra_characters`, each setup."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError, find_listed, fold, listing
from tabletop_balance.simulate.options import ASSUMED, WHAT_IF, Bounded, Domain, Option, Rules, choice, items

ANYONE = "any"
CAST, EXTRA = "cast", "extra_characters"
_NAME = re.compile(r"[^\W\d_][\w '’-]{0,29}")


@dataclass(frozen=True)
class Setup:
    """Something that is dealt before play as characters are: one to each seat, or else one to the whole table."""

    name: str
    values: tuple[str, ...]
    per_seat: bool = True
    seen_by: str = "all"

    @property
    def key(self) -> str:
        """Its name in the rules, in views, and as a setting."""
        return self.name.replace(" ", "_")

    def places(self, players: int) -> int:
        return players if self.per_seat else 1

    def option(self) -> Option:
        example = "/".join(self.values[:2])
        told = f"Which {self.name} is played, such as {self.values[0]}, or several to draw from."
        if self.per_seat:
            told = f"Which are in play, such as {example}. Other seats are dealt theirs at random."
        return _deal_option(self.key, self.name, self.values, told)

    def deal(self, players: int, rules: Rules) -> "Deal":
        is_listed = self.per_seat and rules["seating"] == "listed"
        return _plan(self.key, self.values, rules[self.key], self.places(players), is_listed=is_listed)

    def possible(self, players: int, rules: Rules) -> list[str]:
        return [self.values[each] for each in self.deal(players, rules).possible(self.places(players))]


def cast_options(characters: Sequence[str], setups: Sequence[Setup] = ()) -> list[Option]:
    told = f"Who plays, such as {'/'.join(characters[:3])}. Other places are dealt at random."
    options = [_deal_option(CAST, "character", characters, told)] if characters else []
    listed = [*["the cast"] * bool(characters), *(each.key for each in setups if each.per_seat)]
    if listed:
        told = f"`random`, or as {listing(listed)} {'are' if listed[1:] else 'is'} `listed`."
        options.append(Option("seating", "random", choice(["random", "listed"]), ASSUMED, told))
    return [*options, *(each.option() for each in setups)]


def _deal_option(key: str, noun: str, known: Sequence[str], told: str) -> Option:
    def parse(typed: object, _: Path) -> list[str]:
        names = [find_listed(name, [*known, ANYONE], noun) for name in _places(typed, known)]
        for name in known:
            if names.count(name) > 1:
                raise BalanceError(f"{name} is named twice. Name each {noun} once.")
        return names if any(fold(name) != ANYONE for name in names) else [ANYONE]

    domain = Domain(choices=(ANYONE, *known), lengths=range(1, len(known) + 1))
    return Option(key, [ANYONE], Bounded(parse, domain), ASSUMED, told)


def _places(typed: object, characters: Sequence[str]) -> list[object]:
    """A slash parts the places of a cast, unless it is in a character's name, as in AC/DC."""
    if not isinstance(typed, str):
        return items(typed)
    parts, places, known = typed.split("/"), list[object](), {fold(name.replace(",", "")) for name in characters}
    while parts:
        joined = ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
        place = max((each for each in joined if fold(each.replace(",", "")) in known), key=len, default=parts[0])
        places.append(place.strip())
        del parts[: place.count("/") + 1]
    return places


def extra_option(printed: Sequence[str], known: Sequence[str], most: int) -> Option:
    """`known` are the extra characters of the whole study, whose spelling holds. A box holds `most` in all."""

    def parse(typed: object, _: Path) -> list[str]:
        spellings = {fold(name): name for name in known}
        return [spellings.get(fold(name), name) for name in _read_extra(typed, printed, most)]

    return Option(EXTRA, [], parse, WHAT_IF, "New characters for the box, such as Maria/Rui.")


def extra_names(values: Iterable[tuple[str, object]], printed: Sequence[str], most: int) -> list[str]:
    """Every character that these keys and values add."""
    names: dict[str, str] = {}
    for typed in (typed for key, typed in values if fold(key) == EXTRA):
        try:
            names |= {fold(name): name for name in _read_extra(typed, printed, most) if fold(name) not in names}
        except BalanceError as error:
            raise BalanceError(f"{EXTRA}: {error}") from None
    return list(names.values())


def _read_extra(typed: object, printed: Sequence[str], most: int) -> list[str]:
    names = [unicodedata.normalize("NFC", str(name).strip()) for name in items(typed)]
    if list(map(fold, names)) == ["none"]:
        return []
    taken = set(map(fold, printed))
    for name in names:
        if not _NAME.fullmatch(name) or fold(name) in (ANYONE, "none"):
            raise BalanceError(f'"{name}" cannot be a name. Give names of up to 30 letters, as in Maria/Rui.')
        if fold(name) in taken:
            raise BalanceError(f"{name} is in the box already. Name each new character once.")
        taken.add(fold(name))
    if len(taken) > most:
        raise BalanceError(f"that makes {len(taken)} characters, and the limit is {most}. Leave some out.")
    return names


@dataclass(frozen=True)
class Deal:
    """Start from `lineup`, shuffle its `open_places`, then shuffle the seats if `reseat`. The first places play."""

    lineup: list[int]
    open_places: list[int]
    reseat: bool

    def possible(self, players: int) -> list[int]:
        """The characters that can be at the table."""
        drawn = self.open_places if any(place < players for place in self.open_places) else []
        return sorted({self.lineup[place] for place in [*range(players), *drawn]})

    def swappable(self, players: int) -> list[int]:
        """Those that are at the table in some games and not in others."""
        are_all_used = all(place < players for place in self.open_places)
        drawn = set() if are_all_used else {self.lineup[place] for place in self.open_places}
        return [each for each in self.possible(players) if each in drawn]


def plan_deal(characters: Sequence[str], players: int, rules: Rules) -> Deal:
    if absent := [name for name in rules[CAST] if name not in (*characters, ANYONE)]:
        raise BalanceError(f"cast names {absent[0]}, who is not in every box of this run. Do not vary {EXTRA} with it.")
    return _plan(CAST, characters, rules[CAST], players, is_listed=rules["seating"] == "listed")


def _plan(key: str, box: Sequence[str], named: Sequence[str], places: int, *, is_listed: bool) -> Deal:
    if len(named) > places:
        if is_listed or ANYONE in named:
            fix = f"for {places} players. Shorten it or add players." if places > 1 else "for one. Shorten it."
            raise BalanceError(f"{key}={'/'.join(named)} lists {len(named)} places {fix}")
        return Deal([box.index(name) for name in named], list(range(len(named))), reseat=False)
    named = [*named, *[ANYONE] * (len(box) - len(named))]
    others = iter(name for name in box if name not in named)
    lineup = [box.index(next(others) if name == ANYONE else name) for name in named]
    open_places = [place for place, name in enumerate(named) if name == ANYONE]
    return Deal(lineup, open_places, reseat=not is_listed and len(open_places) < len(named))


def possible_cast(characters: Sequence[str], players: int, rules: Rules) -> list[str]:
    return [characters[each] for each in plan_deal(characters, players, rules).possible(players)]


def seats_are_dealt(rules: Rules, key: str = CAST) -> bool:
    """Whether the characters, or the values of the setup with this key, go to the seats at random."""
    return bool(rules["seating"] == "random" or rules[key] == [ANYONE])
