"""From a failure in a designer's code to its file, its line and the cure."""

import math
import numbers
import re
import sys
import traceback
from collections.abc import Iterable, Sequence
from types import FrameType
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.errors import BalanceError, near_miss, suggestion
from tabletop_balance.simulate.strategy import WEIGHT_RANGE, place_of

_MOST_LISTED = 12

# What Python says, and the cure. The first that matches is used.
_CURES = {
    "is read-only": "A view's arrays and the settings cannot be changed. Work on a copy, as in cards.copy().",
    "'tuple' object does not support item": "A tuple cannot be changed. Make it a list.",
    "indices must be integers.*not str": "Use a dict for what goes by name.",
    "indices must be integers.*not float|'float' object cannot be interpreted": "Divide with //, or write int(...).",
    "'Named'": "That is a name with its number. For the bare string, write .name after it.",
    "UnboundLocalError": "Give it a value on every path, ties included.",
    "negative integer powers": "Write the base with a decimal point, as in 2.0 ** -n.",
    "pop from (an )?empty|empty sequence|(is|are) empty|StopIteration": "Say what happens when none is left.",
    "IndexError": "Places count from 0, and the last is one less than the length. To go round the table, use %.",
    "KeyError": "The dict has no such key. Check its spelling, or give a default with .get(key, 0).",
    "ZeroDivisionError": "Handle that case first, or divide by max(1, ...).",
    "'NoneType'|NoneType$": "Something is None here. Test for that, or look for a function that lacks a `return`.",
    "not in (list|deque)": "Test with `in` first.",
    "changed size during iteration": "Loop over a copy, as in list(...).",
    "unhashable type": "A set or a dict's keys cannot hold it. Use a list, a tuple, or @dataclass(frozen=True).",
    "FrozenInstanceError|can't set attribute": "It cannot be changed. Make a new one, or use a plain @dataclass.",
    "truth value of an array": "Say whether you mean any(...) or all(...).",
    "RecursionError": "A function calls itself without end. Give it a case in which it stops.",
    "ModuleNotFoundError": "Check its spelling, put the file beside this one, or install it with pip.",
    "FileNotFoundError": 'To find a file beside this one from any folder, write Path(__file__).parent / "name".',
    "NameError": "Check its spelling, or define it first.",
    "required (positional|keyword)|positional arguments? but|unexpected keyword": "Compare the call with its `def`.",
}


def describe_exception(error: BaseException, files: Iterable[str], otherwise: str = "") -> str:
    """The error with the last line of the designer's files that it passed through, and a cure, or else `otherwise`."""
    theirs = list(files)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in theirs]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else theirs[0]
    cause = str(error) if isinstance(error, BalanceError) else f"{type(error).__name__}: {error}"
    ended = cause if cause.endswith("?") else f"{cause.rstrip('.: ')}."
    return f"{place}: {ended} {'' if isinstance(error, BalanceError) else _cure(error, cause) or otherwise}".rstrip()


def _cure(error: BaseException, said: str) -> str:
    if isinstance(error, AttributeError) and error.name and error.obj is not None:
        known = getattr(error.obj, "_fields", None) or [name for name in dir(error.obj) if not name.startswith("_")]
        return suggestion(error.name, known) if len(known) <= _MOST_LISTED else near_miss(error.name, known)
    return next((cure for symptom, cure in _CURES.items() if re.search(symptom, said)), "")


def traced(snapshot: Snapshot, *arguments: object) -> tuple[object, str]:
    """What the plain function returns, and the file and line from which it does."""
    places = []

    def trace(frame: FrameType, event: str, _value: object) -> Any:
        if event == "return" and frame.f_code.co_filename in snapshot.files:
            places.append(f"{frame.f_code.co_filename}, line {frame.f_lineno}")
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        with np.errstate(all="ignore"):
            answer = snapshot.function(*arguments)
    finally:
        sys.settrace(earlier)
    return answer, places[-1]


def weight_problem(answer: object, *, scores: bool = False) -> str | None:
    if not isinstance(answer, numbers.Real | np.bool_):
        return f"returned {answer!r}. Return a number on every path."
    value = float(max(-(10**300), min(answer, 10**300)) if isinstance(answer, int) else answer)
    if math.isnan(value):
        return "returned NaN. Return a real number, and look for 0/0 or the root of a negative number."
    _, largest = WEIGHT_RANGE
    if scores or 0 <= value <= largest:
        return None
    if value < 0:
        return f"gave the negative weight {value:g}. Weights must be 0 or more: try max(0, ...)."
    return f"gave the weight {value:g}. Scale the weights down to at most {largest:g}."


def describe_answer(snapshot: Snapshot, arguments: Sequence[object], *, scores: bool) -> str | None:
    """What is wrong, if anything, when a strategy's plain function is asked about one option."""
    try:
        answer, place = traced(snapshot, *arguments)
    except Exception as error:
        return describe_exception(error, snapshot.files, "Make the strategy handle this case.")
    problem = weight_problem(answer, scores=scores)
    return problem and f"{place}: {snapshot.function.__name__} {problem}"


def differs_when_compiled(snapshot: Snapshot, how: str = "only the compiled code fails.") -> BalanceError:
    """The last resort, when neither plain Python nor a compiled check finds fault."""
    return BalanceError(
        f"{place_of(snapshot.function)}: {snapshot.function.__name__} behaves differently once compiled: {how} "
        "Look for a comparison that hangs on the last digit of a float, and round its two sides."
    )
