"""Who plays and where they sit: the settings `cast`, `seating` and `extra_characters`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError, find_listed, fold
from tabletop_balance.simulate.options import ASSUMED, WHAT_IF, Bounded, Domain, Option, Rules, choice, items

ANYONE = "any"
EXTRA = "extra_characters"
_NAME = re.compile(r"[^\W\d_][\w '’-]{0,29}")


def cast_options(characters: Sequence[str]) -> list[Option]:
    def parse(typed: object, _: Path) -> list[str]:
        names = [find_listed(name, [*characters, ANYONE], "character") for name in _places(typed, characters)]
        for name in characters:
            if names.count(name) > 1:
                raise BalanceError(f"{name} is named twice. Name each character once.")
        return names if any(fold(name) != ANYONE for name in names) else [ANYONE]

    example = "/".join(characters[:3])
    cast = Bounded(parse, Domain(choices=(ANYONE, *characters), lengths=range(1, len(characters) + 1)))
    return [
        Option("cast", [ANYONE], cast, ASSUMED, f"Who plays, such as {example}. Other places are dealt at random."),
        Option("seating", "random", choice(["random", "listed"]), ASSUMED, "`random`, or as the cast is `listed`."),
    ]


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


def plan_deal(characters: Sequence[str], players: int, rules: Rules) -> Deal:
    cast, listed = list(rules["cast"]), rules["seating"] == "listed"
    if absent := [name for name in cast if name not in (*characters, ANYONE)]:
        raise BalanceError(f"cast names {absent[0]}, who is not in every box of this run. Do not vary {EXTRA} with it.")
    if len(cast) > players:
        if listed or ANYONE in cast:
            raise BalanceError(
                f"cast={'/'.join(cast)} lists {len(cast)} places for {players} players. Shorten it or add players."
            )
        return Deal([characters.index(name) for name in cast], list(range(len(cast))), reseat=False)
    cast += [ANYONE] * (len(characters) - len(cast))
    others = iter(name for name in characters if name not in cast)
    lineup = [characters.index(next(others) if name == ANYONE else name) for name in cast]
    open_places = [place for place, name in enumerate(cast) if name == ANYONE]
    return Deal(lineup, open_places, reseat=not listed and len(open_places) < len(cast))


def possible_cast(characters: Sequence[str], players: int, rules: Rules) -> list[str]:
    return [characters[each] for each in plan_deal(characters, players, rules).possible(players)]


def seats_are_dealt(rules: Rules) -> bool:
    return bool(rules["seating"] == "random" or rules["cast"] == [ANYONE])
