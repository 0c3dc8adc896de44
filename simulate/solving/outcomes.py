"""How a search ends, and the work that it may do."""

from collections.abc import Callable

from tabletop_balance.simulate.errors import BalanceError

# A search works in slices. After GOING and CRAMPED it is called again, in the second case with more room.
DONE, GOING, CRAMPED, BROKE, HIDDEN, ENDLESS, UNSUITED = range(7)

_SLICE, _FEWEST_IN_A_SLICE = 500_000, 5000
_EDGES = 100  # Reading so many in a graph takes as long as a step.

TOO_LARGE = "it is too large"
HIDES = (
    "it hides something. The best choice depends on more than a seat's view shows, such as a rival's secret, a list "
    "that was shuffled, or a number that the view leaves out"
)
NEVER_ENDS = "best play can keep it going for ever. Stop a long game with `return table.unfinished()`"


class UnsolvableError(BalanceError):
    """It holds the cause."""


class TooLargeError(UnsolvableError):
    def __init__(self) -> None:
        super().__init__(TOO_LARGE)


class BrokenError(Exception):
    """The explorer met a mistake in the rules, or an ending with no value."""


class Budget:
    """In steps of the game. `told` hears the share that is spent after each slice, and may raise."""

    def __init__(self, steps: float, told: Callable[[float], None], slowness: float = 1) -> None:
        """A step in plain Python takes `slowness` times as long as a compiled one, and counts as so many."""
        self.steps, self._told, self._spent = steps / slowness, told, 0.0
        self.slice, self.edges_for_a_step = max(_FEWEST_IN_A_SLICE, int(_SLICE / slowness)), _EDGES * slowness

    def spend(self, steps: float) -> None:
        self._spent += steps
        if self._spent > self.steps:
            raise TooLargeError
        self._told(self._spent / self.steps)


def check(outcome: int) -> None:
    if outcome == BROKE:
        raise BrokenError
    if outcome in (HIDDEN, ENDLESS):
        raise UnsolvableError(HIDES if outcome == HIDDEN else NEVER_ENDS)
