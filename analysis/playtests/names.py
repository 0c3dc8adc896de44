"""Makes one name of its spellings, and finds names that may be slips."""

import functools
import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from tabletop_balance.simulate.errors import fold

_LONGEST = 200
_SHORTEST_SLIP = 4
# Letters whose stroke Unicode does not count as an accent, and marks that keyboards change.
_PLAIN = str.maketrans("øłđıħ’‘`–—‐", "oldih'''---")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff\ud800-\udfff]")
_BLANKS = frozenset(("", "-", "--", "?", "??", "???", "n/a", "#n/a", "null", "nan", "unknown"))
_NOBODY = _BLANKS | {"anonymous", "anonymousplayer", "anon", "guest"}


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _UNSEEN.sub("", name)).split())[:_LONGEST]


@functools.lru_cache(1 << 16)
def key(name: str) -> str:
    """The same for names that differ only by case, spacing or accents, and blank for `?` and its like."""
    if name.isascii() and name.isalnum():
        plain = name[:_LONGEST].lower()
    else:
        plain = fold(tidy(name)).translate(_PLAIN).replace(" ", "").rstrip(".")
    return "" if plain in _BLANKS else plain


@functools.lru_cache(1 << 16)
def person(name: str) -> str:
    """The key of a player. It is blank for a guest, who is someone else each time."""
    plain = key(name)
    return "" if plain in _NOBODY else plain


def spellings(names: Iterable[str]) -> dict[str, str]:
    """The commonest spelling of each name, by its key, in order of first appearance."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, count in Counter(names).items():
        found[key(name)][tidy(name)] += count
    return {plain: counts.most_common(1)[0][0] for plain, counts in found.items() if plain}


def told_apart(names: Iterable[str]) -> list[str]:
    """With a number after each that repeats an earlier one."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[key(name)] += 1
        found.append(f"{name} ({seen[key(name)]})" if seen[key(name)] > 1 else name)
    return found


def near_misses(keys: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs that are one slip apart. Such a pair is the same with a letter dropped, so not all pairs are tried."""
    stems: defaultdict[str, list[str]] = defaultdict(list)
    for name in keys:
        shorter = (name[:at] + name[at + 1 :] for at, letter in enumerate(name) if not letter.isdigit())
        for stem in dict.fromkeys([name, *(shorter if len(name) >= _SHORTEST_SLIP else ())]):
            stems[stem].append(name)
    # Many names on one stem are a series, such as Deck A to Deck F.
    pairs = (pair for alike in stems.values() if len(alike) <= 3 for pair in itertools.combinations(alike, 2))
    return (pair for pair in dict.fromkeys(pairs) if _is_one_slip(*pair))


def _is_one_slip(first: str, second: str) -> bool:
    if len(first) != len(second):
        return True
    places = [at for at in range(len(first)) if first[at] != second[at]]
    return len(places) == 1 or (len(places) == 2 and places[1] == places[0] + 1 and Counter(first) == Counter(second))


def naturally(text: str) -> list[tuple[str, int]]:
    """Sorts v2 before v10."""
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d{0,18})", text)]


def stand_in(number: int, noun: str = "Player") -> str:
    """Player A to Player Z, then Player AA. Numbers would be taken for seats."""
    letters = ""
    while number >= 0:
        letters, number = chr(ord("A") + number % 26) + letters, number // 26 - 1
    return f"{noun} {letters}"
