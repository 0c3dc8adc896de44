"""What a cell in a sheet of cards may hold. Each reader refuses the rest, and its caller adds the address."""

import re
from collections.abc import Sequence

from tabletop_balance.simulate.errors import BalanceError, fold, suggestion
from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.spreadsheets.decks import BLANK_COPIES, MOST_CARDS, made_a_date
from tabletop_balance.simulate.spreadsheets.reader import plain

LARGEST_VALUE = 1_000_000
_ANY_TABLE = 99
_DASHES = str.maketrans(dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014", "-"))
_YES, _NO = ("yes", "y", "x", "true", "on", "1", "✓", "✔"), ("no", "n", "false", "off", "0", "-", "")


def _number(text: str) -> int | float | None:
    text = fold(text).translate(_DASHES).lstrip("'").strip()
    if text in ("", "-"):
        return 0
    found = re.fullmatch(r"([+-]?)\s*[$€£]?\s*([0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]{1,2})?)\s*[$€£]?", text)
    if found and re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", found[2]):
        raise BalanceError(f'"{text}" could be thousands or a fraction. Drop the separator, or add a 0 at the end.')
    value = number(found[1] + found[2].replace(",", ".")) if found else None
    return value if value is not None and abs(value) <= LARGEST_VALUE else None


def whole(text: str) -> int:
    value = _number(text)
    if not isinstance(value, int):
        raise BalanceError(f'"{text}" is not a whole number within ±{LARGEST_VALUE:,}. Write one, or a blank for 0.')
    return value


def fraction(text: str) -> float:
    value = _number(text.removesuffix("%"))
    if value is None:
        raise BalanceError(f'"{text}" is not a number within ±{LARGEST_VALUE:,}. Write one, or a blank for 0.')
    return value / 100 if text.endswith("%") else float(value)


def truth(text: str) -> bool:
    if fold(text).translate(_DASHES) not in (*_YES, *_NO):
        raise BalanceError(f'"{text}" is neither yes nor no. Write one of the two, or a blank for no.')
    return fold(text) in _YES


def copies(text: str) -> int:
    if not text:
        raise BalanceError(BLANK_COPIES)
    value = _number(re.sub(r"^[xX\u00d7]\s*(?=\d)|(?<=\d)\s*[xX\u00d7]$", "", text))
    if not isinstance(value, int) or not 0 <= value <= MOST_CARDS:
        raise BalanceError(f'"{text}" is not a number of copies from 0 to {MOST_CARDS:,}. Write it as 4 or 4x.')
    return value


def kinds(text: str, known: Sequence[str]) -> str:
    """The kinds as the game spells them, parted by slashes. A card may have several, as in `Action - Attack`."""
    spellings = {plain(word): word for word in known}
    left, found = plain(re.sub(r"[,;/&+|]", " ", text.translate(_DASHES))).split(), []
    while left:
        length = next((each for each in range(len(left), 0, -1) if " ".join(left[:each]) in spellings), 0)
        if not length:
            raise BalanceError(f'the game has no kind "{text}". {suggestion(left[0], known)}')
        found.append(spellings[" ".join(left[:length])])
        del left[:length]
    if not found and text.translate(_DASHES) not in ("", "-"):
        raise BalanceError(f'the game has no kind "{text}". {suggestion(text, known)}')
    return "/".join(dict.fromkeys(found))


def amounts(text: str, known: Sequence[str]) -> str:
    """As `2 wood/1 clay`, from that or `wood x2, clay`, `2 Wood + 1 Clay` or `wood, wood, clay`."""
    spellings = {plain(word) + ending: word for ending in ("es", "s", "") for word in known}
    found, clean = dict.fromkeys(known, 0), fold(text).translate(_DASHES)
    for part in re.split(r"[,;/&+|\n]|\band\b", "" if clean in ("-", "0", "free", "none") else clean):
        pieces = re.split(r"(?:(?<![^\W\d])[x\u00d7*]\s*)?(-?\d{1,7})(?:\s*[x\u00d7*](?![^\W\d]))?", part)
        words, counts = [plain(each) for each in pieces[::2]], [int(each) for each in pieces[1::2]]
        # A number stands either before each resource or after each.
        words, counts = (words, [1]) if not counts else (words[:-1], counts) if words[0] else (words[1:], counts)
        if len(pieces) > 1 and (not all(words) or (plain(pieces[0]) and plain(pieces[-1]))):
            raise BalanceError(f'"{text}" does not say how many of what. Write it as 2 {known[0]}, 1 {known[-1]}.')
        for word, count in zip(words, counts, strict=True):
            each = [word] if word in spellings or len(pieces) > 1 else word.split()
            for unknown in (name for name in each if name not in spellings):
                raise BalanceError(f'the game has no resource "{unknown}". {suggestion(unknown, known)}')
            for name in each:
                found[spellings[name]] += count
    if any(abs(count) > LARGEST_VALUE for count in found.values()):
        raise BalanceError(f'"{text}" has an amount beyond ±{LARGEST_VALUE:,}. Write a smaller one.')
    return "/".join(f"{count} {word}" for word, count in found.items() if count)


def amounts_in(cell: str) -> dict[str, int]:
    """`cell` is as `amounts` gives it."""
    return {part.partition(" ")[2]: int(part.partition(" ")[0]) for part in cell.split("/") if part}


def table_sizes(text: str, *, is_least: bool = False) -> str:
    """As `3+`, `2-4`, or blank for any table. With `is_least`, the heading says that a bare number is the least."""
    short = re.sub(r"\s|players?|p\b", "", fold(text).translate(_DASHES)).replace("to", "-")
    if short in ("", "-", "all", "any"):
        return ""
    if found := re.fullmatch(r"(\d\d?)(?:\+|ormore)|(?:>=|≥)(\d\d?)", short + "+" * (is_least and short.isdecimal())):
        return f"{int(found[1] or found[2])}+"
    if re.fullmatch(r"[345]\d{4}", short):  # Days since 1900, which is how a date shows once its format is cleared.
        raise BalanceError(made_a_date(text))
    found = re.fullmatch(r"(\d\d?)(?:-(\d\d?)|only)", short)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise BalanceError(f'"{text}" does not say which tables use the card. Write 3+, 2-4, "3 only" or a blank.')
    return f"{int(found[1])}-{int(found[2] or found[1])}"


def is_used(sizes: str, players: int) -> bool:
    """`sizes` is as `table_sizes` gives it."""
    least, _, most = sizes.rstrip("+").partition("-")
    return int(least or 0) <= players <= int(most or _ANY_TABLE)
