"""Who plays and where they sit: the `cast` and `seating` settings of any game with characters."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError, find_name, fold
from tabletop_balance.simulate.options import ASSUMED, Bounded, Domain, Option, Rules, choice, items

ANYONE = "any"


def cast_options(characters: Sequence[str]) -> list[Option]:
    def parse(typed: object, _: Path) -> list[str]:
        names = [find_name(name, [*characters, ANYONE], "character") for name in items(typed)]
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
