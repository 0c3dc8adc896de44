"""Plain functions and classes to which the translator gives a meaning of its own. In Python they do as they read."""

import ctypes
import enum
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

MARK = "_balance_mark"  # The attribute in which a decorator below leaves its word.
FOLDED, OUTLINED, RARE, GROWING, MERGED, DROPPED = "folded", "outlined", "rare", "growing", "merged", "dropped"


def is_compiled() -> bool:
    """Known while compiling, so code under `if not is_compiled():` may be any Python."""
    return False


def while_compiling(function: Function) -> Function:
    """Marks a pure function of constants. It may be any Python, since compiled code holds only its answers."""
    setattr(function, MARK, FOLDED)
    return function


def merged(function: Function) -> Function:
    """Marks a function to be translated afresh within each caller, so that constant numbers stay constant in it."""
    setattr(function, MARK, MERGED)
    return function


def outlined(function: Function) -> Function:
    """Marks a long step, which is to stay a function of its own."""
    setattr(function, MARK, OUTLINED)
    return function


def rare(function: Function) -> Function:
    """Marks an outlined step that is seldom called, so that its callers' registers go to their other paths.

    If it gives only numbers, it frees its own memory.
    """
    setattr(function, MARK, RARE)
    return function


def growing(function: Function) -> Function:
    """Marks a rare step that only gives something older more room. A loop need not try to free what it allocates."""
    setattr(function, MARK, GROWING)
    return function


def only_in_plain_play(function: Function) -> Function:
    """Marks a function whose calls are dropped from compiled code, but for any calls among their arguments."""
    setattr(function, MARK, DROPPED)
    return function


def unrolled(items: Iterable[Item]) -> Iterable[Item]:
    """A loop over these is compiled once for each, so each keeps its own type, and a constant stays one.

    They are a tuple, constants, or `zip` or `enumerate` of such. `tuple(f(x) for x in unrolled(...))` has a fixed size.
    """
    return items


def leading(row: Any, count: int) -> Any:
    """`row[:count]`, for a count from 0 to its length. Compiled, the row is an array, and nothing is checked."""
    return row[:count]


def between(row: Any, start: int, stop: int) -> Any:
    """`row[start:stop]`, as `leading` is. The start is not after the stop."""
    return row[start:stop]


def copy_into(row: Any, start: int, entries: Any) -> None:
    """Puts entries into a row that has room for them. Compiled, both are contiguous arrays of one dtype."""
    row[start : start + len(entries)] = entries


def scratch_floats(count: int) -> Any:
    """Room for a constant count of floats, which lasts until the function returns. Compiled, it is not filled."""
    return [0.0] * count


def nonzero_places(row: NDArray[Any]) -> Iterable[int]:
    """As `np.flatnonzero`, for one loop. Compiled, it makes no array."""
    return iter(np.flatnonzero(row).tolist())


def one_at_a_time(*things: object) -> None:
    """Vouches that each is dead before another is made at its place in the code, and that the heap is never saved.

    Its fields then lie at a fixed distance below the heap, so reading one follows no address.
    """


def address_of(array: NDArray[Any]) -> int:
    return int(array.ctypes.data)


def prefetch(array: NDArray[Any], place: int) -> None:
    """Asks the processor to have the byte at this place in an array's memory in its cache soon. It changes nothing."""


def call_native(address: int, *words: int) -> int:
    """Calls machine code that takes and gives 64-bit whole numbers."""
    return int(ctypes.CFUNCTYPE(ctypes.c_int64)(address)(*map(ctypes.c_int64, words)))


def record_at(layout: np.dtype[np.void], address: int) -> Any:
    """Memory that belongs to someone else, with the fields of a constant `layout` as attributes."""
    memory: Any = (ctypes.c_char * layout.itemsize).from_address(address)
    return np.frombuffer(memory, layout).view(np.recarray)[0]


def array_at(dtype: type[Any], address: int, length: int) -> NDArray[Any]:
    """Memory that belongs to someone else, as an array."""
    memory: Any = (ctypes.c_char * (np.dtype(dtype).itemsize * length)).from_address(address)
    return np.frombuffer(memory, dtype)


def unset_words(count: int) -> NDArray[np.int64]:
    """Unlike `np.empty`, it is not filled when compiled either. So only the pages that are used cost anything."""
    return np.empty(count, np.int64)


def show_new_view() -> None:
    """Comes before the calls of a strategy with one view. Between those, compiled code reuses its work."""


def call_strategy(function: Callable[..., Item], *arguments: object) -> Item:
    """Calls `function(view, option, ...)`, which must change nothing that was there before the call."""
    return function(*arguments)


def or_nan(function: Callable[..., float], *arguments: object) -> float:
    """A function's answer, or NaN if it stops. A loop around this has one exit, and so can be vectorised."""
    raise NotImplementedError("only compiled code can stop")


def pause() -> None:
    """Hands control back to whoever began or resumed the compiled code."""
    raise NotImplementedError("only compiled code can pause")


class Named(int):
    """A number in a list of names. It equals its name too, so that rules may say either."""

    name: str
    among: Collection[str]

    def __new__(cls, number: int, name: str, among: Collection[str] = ()) -> "Named":
        named = super().__new__(cls, number)
        named.name, named.among = name, among
        return named

    def __eq__(self, other: object) -> bool:
        """Two lists that share names may number them differently."""
        if isinstance(other, Named) and (self.name in other.among or other.name in self.among):
            return self.name == other.name
        return self.name == other if isinstance(other, str) else int.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        is_equal = self.__eq__(other)
        return is_equal if is_equal is NotImplemented else not is_equal

    def __hash__(self) -> int:
        """It can match only one of the two in a dict or a set, and designers write those by name."""
        return hash(self.name)

    def __str__(self) -> str:
        return self.name

    def __format__(self, style: str) -> str:
        return format(int(self), style) if style else self.name

    def __getattr__(self, method: str) -> Any:
        if method.startswith("_") or not hasattr(str, method):
            raise AttributeError(f"{self.__dict__.get('name')!r} is a name and its number, and has no .{method}")
        return getattr(self.name, method)

    def __getnewargs__(self) -> tuple[int, str, Collection[str]]:  # type: ignore[override]
        return int(self), self.name, self.among


Labels = tuple[Sequence[Hashable] | None, ...]  # By axis.


class Labelled(np.ndarray[Any, Any]):
    """An array whose places along an axis go by names as well as by numbers. What is reckoned from it has no names."""

    labels: Labels = ()

    def __getitem__(self, index: Any) -> Any:
        parts = self._numbered(index)
        found = np.ndarray.__getitem__(self, parts)
        if type(found) is Labelled and all(isinstance(each, int | np.integer | slice) for each in parts):
            padded = (*parts, *[slice(None)] * (self.ndim - len(parts)))
            kept = zip(padded, self.labels, strict=False)
            found.labels = tuple(names if part == slice(None) else None for part, names in kept if type(part) is slice)
        return found

    def __setitem__(self, index: Any, value: Any) -> None:
        np.ndarray.__setitem__(self, self._numbered(index), value)

    def __array_wrap__(self, array: Any, _context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def _numbered(self, index: Any) -> tuple[Any, ...]:
        parts = index if type(index) is tuple else (index,)
        for axis, part in enumerate(parts):
            if isinstance(part, str | enum.Enum | Named) and axis < len(self.labels) and (names := self.labels[axis]):
                parts = (*parts[:axis], place_of_label(part, names), *parts[axis + 1 :])
        return parts


def place_of_label(label: Any, names: Sequence[Hashable]) -> int:
    if isinstance(label, Named):
        label = label.name if label.name in names else int(label)
    if type(label) is not int and label in names:
        return names.index(label)
    if isinstance(label, int):
        return int(label)
    raise IndexError(f"{label!r} is not among {', '.join(map(repr, names))}")


def labelled(array: NDArray[Any], labels: Labels) -> NDArray[Any]:
    """The same memory, with constant names for the places along each axis that has any."""
    named = array.view(Labelled)
    named.labels = labels
    return named


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """The same memory, which cannot be changed through this name. Compiled, it costs nothing."""
    shown = array[(slice(None),) * array.ndim]
    shown.flags.writeable = False
    return shown
