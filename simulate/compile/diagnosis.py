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

from tabletop_balance.simulate.compile.causes import COMPILER_SYMPTOMS, PYTHON_CURES
from tabletop_balance.simulate.compile.snapshot import Snapshot
from tabletop_balance.simulate.errors import BalanceError, near_miss, suggestion
from tabletop_balance.simulate.strategy import WEIGHT_RANGE, place_of

_MOST_LISTED = 12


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
    return next((cure for symptom, cure in PYTHON_CURES.items() if re.search(symptom, said)), "")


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


def describe_refusal(said: str, steps: Sequence[tuple[str, int]], snapshot: Snapshot, fields: Sequence[str]) -> str:
    """Why a snapshot did not compile, from what Numba said and the places of the steps that it was taking."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", said)
    if ours := re.search("<balance>(.*?)</balance>", text):
        return ours[1]
    place = place_of(snapshot.function)
    # Numba reports the innermost place first, by a path of its own choosing.
    named = re.findall(r'File "([^"]+)", line (\d+)', text) + re.findall(r"Raised from (.+) \((\d+)", text)
    for path, line in [*named, *steps]:
        if theirs := [file for file in snapshot.files if re.split(r"[/\\]", file)[-1] == re.split(r"[/\\]", path)[-1]]:
            place = f"{min(theirs)}, line {line}"
            break
    return f"{place}: {_cause(text, fields)}"


def _cause(text: str, fields: Sequence[str]) -> str:
    for symptom, cause in COMPILER_SYMPTOMS.items():
        if re.search(symptom, text):
            return cause
    if found := re.search(r"Unknown attribute '(\w+)' of type (Module)?", text):
        fix = "Use the simple functions of math or numpy." if found[2] else suggestion(found[1], fields)
        return f'compiled code has no ".{found[1]}" here. {fix}'
    if found := re.search(r"Untyped global name '(\w+)'", text):
        return f'"{found[1]}" cannot be used in compiled code. Use numbers, tuples, numpy arrays and plain functions.'
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
    detail = next((line.lstrip("> ") for line in lines if line.startswith(">>>")), lines[0] if lines else "")
    return f"this cannot be compiled ({detail[:100]}). Use only numbers, tuples, numpy arrays, loops and functions."
