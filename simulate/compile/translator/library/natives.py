"""How the library registers what it stands in for, and the primitives that `primitives.py` gives it."""

from collections.abc import Callable
from typing import Any, TypeVar

from tabletop_balance.simulate.compile.intrinsics import MARK

Function = TypeVar("Function", bound=Callable[..., Any])

STAND_INS: dict[Any, Any] = {}  # By Python's function or class, or by a class and the name of its class method.
METHODS: dict[tuple[str, str], Any] = {}  # By "array", "number", "sequence" or "mapping", and name.
NAMED: dict[str, Any] = {}  # Those that the translator itself calls.
TRUSTED = "trusted"
BLOCK = 8  # The entries that the `block_` primitives take at once, as a vector.


def stands_for(*originals: Any) -> Callable[[Function], Function]:
    def register(stand_in: Function) -> Function:
        STAND_INS.update(dict.fromkeys(originals, stand_in))
        return named(stand_in)

    return register


def method(kind: str, name: str = "") -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        METHODS[kind, name or function.__name__] = function
        return function

    return register


def named(function: Function) -> Function:
    NAMED[function.__name__] = function
    return function


def unmerged(function: Function) -> Function:
    """For a function that makes nothing. The others are merged, so that each caller's lists have their own types."""
    setattr(function, MARK, "unmerged")
    return function


def trusted(function: Function) -> Function:
    """For an unmerged function that needs no checks, whoever calls it. Its whole numbers wrap round."""
    setattr(function, MARK, TRUSTED)
    return function


def is_library(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).startswith(str(__package__))


def python_class(cls: type) -> Any:
    """The one that a class of the library stands in for."""
    return getattr(cls, "PYTHON", cls) if is_library(cls) else cls


def at(items: Any, place: int) -> Any:
    """`items[place]`, in range, of anything that `is_indexable`."""


def is_indexable(items: Any) -> Any:
    """Known while compiling."""


def is_constant(value: Any) -> Any:
    """Whether it is one of some constants. Known while compiling."""


def is_checked() -> Any:
    """Whether a designer's code is the caller. Known while compiling."""


def is_among(value: Any, most: int) -> Any:
    """Whether it is one of at most so many constants. Known while compiling."""


def by_type(function: Any, value: Any) -> Any:
    """`function(value)`, compiled apart for each type that the value may have."""


def longest(items: Any) -> Any:
    """A guess at how many items a loop will meet."""


def item_like(items: Any) -> Any:
    """A blank of the items' type."""


def new_buffer(count: int, like: Any = None) -> Any:
    """Room for that many items of any one type."""


def new_array(shape: Any, dtype: Any, is_zeroed: bool) -> Any:
    """A contiguous array."""


def reshaped(array: Any, shape: Any) -> Any:
    """A view of a contiguous array."""


def is_contiguous(array: Any) -> Any:
    """Known while compiling."""


def each_entry(function: Any, *operands: Any) -> Any:
    """A function of numbers, over arrays and numbers."""


def dtype_of(number: Any) -> Any:
    """Known while compiling."""


def as_dtype(number: Any, dtype: Any) -> Any:
    """As an array of that dtype would hold it."""


def float_function(name: str, *numbers: Any) -> Any:
    """One of LLVM's, such as sqrt."""


def bits_function(name: str, number: int) -> Any:
    """ctpop, ctlz or cttz."""


def block_nonzero(row: Any, first: int) -> Any:
    """A bit for each entry that is not 0, of the BLOCK from `first` on. The row is contiguous."""


def block_sum(operation: Any, made: Any, left: Any, right: Any, first: int) -> Any:
    """Adds or subtracts a BLOCK of contiguous rows of int64 into `made`, and gives whether all the answers fit."""


def buffer_from(buffer: Any, place: int) -> Any:
    """The same memory, without the items before this place."""


def same_key(first: Any, second: Any) -> Any:
    """Whether a dict or a set takes them to be the same."""


def mistake(problem: str) -> Any:
    """Stops, and is reported even if Python goes on."""


def cannot(problem: str, cure: str) -> Any:
    """An obstacle to compiling."""
