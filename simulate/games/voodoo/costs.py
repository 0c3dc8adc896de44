"""What a curse costs, and the ways designers write it."""

import re
import unicodedata
from dataclasses import dataclass

from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.games.voodoo.dice import FACES, INGREDIENTS

MOST_COST = 20
_SPELLINGS = (
    "skulls?|череп(?:и|а|ів)?|💀|☠",
    "pumpkins?|гарбуз(?:и|а|ів)?|🎃",
    "ghosts?|привид(?:и|а|ів)?|👻",
    "crow(?:'?s)?(?:[ _-]?f(?:oo|ee)t)?|вороняч[аі][ _-]лапк[аи]|лапка",
    "bat(?:'?s)?(?:[ _-]?wings?)?|крил[оа][ _-]кажана|крило|🦇",
    "wormwoods?(?:[_-]star)?|полин(?: ?[ _-] ?зірк[аи])?",
    r"any(?: di(?:c?e))?|wilds?|stars?|зір(?:оч)?к[аи]|[*★☆⭐✱✶]",
)
_LETTER = r"[^\W\d_]"
_TOKEN = re.compile(
    "|".join(
        f"(?P<face{face}>{spelling})(?!(?<={_LETTER})(?![xх] ?\\d){_LETTER})"
        for face, spelling in enumerate(_SPELLINGS)
    )
    + r"|(?P<number>\d{1,6})|(?P<times>×|[xх](?=\W|\d|$)|(?<=\d)[xх])|(?P<gap>[,;+/&|\n]|(?:and|і|та)\b)"
    + r"|[ ()\[\]{}:]|(?P<unknown>[\w'-]+|.)"
)


@dataclass(frozen=True)
class Cost:
    counts: tuple[int, ...]  # Of each ingredient.
    stars: int = 0  # Paid with any die.

    @property
    def size(self) -> int:
        return sum(self.counts) + self.stars

    @property
    def pattern(self) -> tuple[int, ...]:
        """All that matters to the odds: how many of each ingredient, but not which."""
        return tuple(sorted(filter(None, self.counts), reverse=True))

    @property
    def shape(self) -> str:
        letters = [letter for letter, count in zip("ABCDEF", self.pattern, strict=False) for _ in range(count)]
        return " ".join([*letters, *["any"] * self.stars])

    def __str__(self) -> str:
        return " ".join([*named(self.counts), *["any"] * self.stars])


def named(counts: tuple[int, ...]) -> list[str]:
    return [name for name, count in zip(INGREDIENTS, counts, strict=True) for _ in range(count)]


def checked_cost(amounts: list[int]) -> Cost:
    """From the number of each ingredient, then of stars."""
    if not 0 < sum(amounts) <= MOST_COST:
        raise BalanceError(f"a cost takes 1 to {MOST_COST} dice, not {sum(amounts)}. Write it as: skull pumpkin")
    return Cost(tuple(amounts[:FACES]), amounts[FACES])


def parse_cost(text: str) -> Cost:
    """Reads `skull pumpkin`, `Skull, Skull, *`, `2 skull + any x3` and `Череп ★Х3`."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\ufe0f", "")
    plain = re.sub(r"[^\S\n]+", " ", re.sub("[’‘ʼ`]", "'", re.sub("[‐‑–—]", "-", plain)))
    if unclear := re.search(rf"wormwood stars?\b|{_LETTER} ?\* ?\d(?! *{_LETTER})", plain):
        raise BalanceError(
            f'"{unclear[0]}" can be read in two ways. Write `any` for a star that any die pays, and `x2` for a count.'
        )
    groups: list[list[tuple[str, str]]] = [[]]
    for token in _TOKEN.finditer(plain):
        if token.lastgroup == "unknown":
            raise BalanceError(f'unknown ingredient "{token[0]}". {suggestion(token[0], [*INGREDIENTS, "any"])}')
        if token.lastgroup == "gap":
            groups.append([])
        elif token.lastgroup:
            groups[-1].append((token.lastgroup, token[0]))
    amounts = [0] * (FACES + 1)
    for group in groups:
        _add_group(group, amounts, text)
    return checked_cost(amounts)


def _add_group(tokens: list[tuple[str, str]], amounts: list[int], text: str) -> None:
    """Each term is `2 skull`, `2 x skull`, `skull x2` or `skull`. Alone between commas, it may be `skull 2`."""
    kinds = "".join(kind[0] for kind, _ in tokens)  # f for a face, n for a number, t for times.
    terms = [kinds] if kinds in ("fn", "fnt") else re.findall("nt?f|ftn|f", kinds)
    if "".join(terms) != kinds:
        raise BalanceError(f'cannot tell what the numbers in "{text.strip()}" count. Write it as: 2 skull + any x3')
    remaining = iter(tokens)
    for term in terms:
        parts = {kind[0]: (kind, word) for kind, word in (next(remaining) for _ in term)}
        amounts[int(parts["f"][0].removeprefix("face"))] += int(parts["n"][1]) if "n" in parts else 1
