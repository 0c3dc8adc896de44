"""What the product says when a designer's input is wrong."""

import difflib
import unicodedata
import warnings
from collections.abc import Collection, Iterable


class BalanceError(Exception):
    """A problem that the user can fix. The message names the cause, the place and the fix."""


class BalanceWarning(UserWarning):
    """Something the user should know, which does not stop the work."""


def warn(message: str) -> None:
    warnings.warn(message, BalanceWarning, stacklevel=3)


def fold(text: str) -> str:
    """Text without case or accents, so that `bocao` finds `Bocão`."""
    letters = unicodedata.normalize("NFKD", text.strip().casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def listing(items: Iterable[object], conjunction: str = "and") -> str:
    words = [str(item) for item in items]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def near_miss(typed: str, known: Iterable[str], likeness: float = 0.7) -> str:
    """The nearest known name as a question, if any is near."""
    names = {fold(name): name for name in known}
    return "".join(
        f'Did you mean "{names[each]}"?' for each in difflib.get_close_matches(fold(typed), names, 1, likeness)
    )


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The nearest known name as a question, or else the names to choose from."""
    names = {fold(name): name for name in known}
    if question := near_miss(typed, names.values(), 0.6):
        return question
    if not names:
        return "There are none to choose from."
    families = dict.fromkeys(name.split(".")[0] + (".*" if "." in name else "") for name in names.values())
    return f"Choose from {listing(families, 'or')}."


def find_name(typed: object, known: Iterable[str], what: str) -> str:
    """The known name that `typed` spells, whatever its case and accents."""
    names, text = list(known), str(typed)
    if text in names:
        return text
    for name in names:
        if fold(name) == fold(text):
            return name
    raise BalanceError(f'unknown {what} "{text}". {suggestion(text, names)}')


def find_listed(typed: object, known: Collection[str], what: str) -> str:
    """Like `find_name`, for a flag whose values are parted by commas. A name's own commas are left out there."""
    spellings = {name.replace(",", ""): name for name in known}
    return str(typed) if typed in known else spellings[find_name(str(typed).replace(",", ""), spellings, what)]
