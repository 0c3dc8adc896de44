"""Carries a cause and its place out through Numba, from a guard or from a check in running code."""

import traceback
from typing import Any

from numba.core.errors import TypingError
from numba.core.typeinfer import CallConstraint


class Stop(Exception):
    """Raised by a check in compiled code, with the place and the cause."""


def at(place: Any, cause: str) -> str:
    return f"{place.filename}, line {place.line}: {cause}"


def refusal(place: Any, cause: str) -> Exception:
    """An error of the compiler's. Numba wraps those in words of its own, so ours are marked."""
    error: Exception = TypingError(f"<balance>{at(place, cause)}</balance>")
    return error


def places_in(error: Exception) -> list[tuple[str, int]]:
    """Where Numba itself fails it names no place, but the steps that it was taking have one. The innermost is first."""
    steps = (frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__))
    return [(step.loc.filename, step.loc.line) for step in steps if isinstance(step, CallConstraint)][::-1]
