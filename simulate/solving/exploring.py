"""A game as a solver sees it: it waits at every *fork*, which is a choice or a draw of luck, and takes any branch.

Compiled, a position's key is the digest of the running rules (`compile/tracing.py`), so it tells all that matters
whatever a view shows. In plain Python it is the branches taken so far, so no two ways to a position are known as one.
"""

import contextlib
import hashlib
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile import tracing
from tabletop_balance.simulate.compile.diagnosis import describe_exception
from tabletop_balance.simulate.compile.heap import RESUME, STOP, Heap, clear_stop, rewind, words_in_use
from tabletop_balance.simulate.compile.intrinsics import address_of, call_native, is_compiled, pause, while_compiling
from tabletop_balance.simulate.compile.program import TRACED, Program, StoppedError
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.cards.stack import LOOSE, Stack
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.limits import MOST_OPTIONS, SUREST, TOGETHER, WINNERS
from tabletop_balance.simulate.game.luck import Luck
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.pausing_table import UncountedTable
from tabletop_balance.simulate.game.scoresheet import Scoresheet
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.table.table import Table, table_class
from tabletop_balance.simulate.solving.hashing import LOWER_HALF

Wholes = NDArray[np.int64]

# Where a game stands. The first side wants a high value, and the second a low one. EVEN luck has branches that are
# equally likely, and a CHANCE has two. The game is BROKEN after a mistake, or an ending that has no value.
BROKEN, ENDED, FIRST_SIDE, SECOND_SIDE, EVEN, CHANCE = range(6)
# The places in `Console.words`. The first two are set for the game, and the rest by it.
_ORDER, _BRANCH, KIND, COUNT, FIGURE, _VIEW, OPTIONS = range(7)
_STEP, _IDENTIFY, _LOOK = range(3)
_HEAP_BYTES, _LONGEST_TAPE = 2**24, 2000
MOST_WORDS = 2**16  # Of a saved position.
NO_SCORE = "it can end with no score, so no play has a best average"
TURNCOAT = "a seat changes its team, or has none yet when it decides"


class Console(NamedTuple):
    """It tells of the last step, even after another position is restored."""

    words: Wholes
    figure: NDArray[np.float64]  # The word FIGURE: the value of an ending, or the chance of the first branch.
    trace: Wholes

    def fork(self, kind: int, count: int, chance: float, view: Callable[[], int], _question: Any) -> int:
        """Since the view is worked out after the pause, all that it shows is a part of the position."""
        self.words[KIND], self.words[COUNT], self.figure[0] = kind, count, chance
        while _wait(self) == _LOOK:
            self.words[_VIEW] = view()
        return int(self.words[_BRANCH])


def _wait(console: Console) -> int:
    pause()
    if console.words[_ORDER] == _IDENTIFY:
        tracing.unwind(console.trace)
    return int(console.words[_ORDER])


class _Forks(Luck):
    def __init__(self, console: Console) -> None:
        self._console, self.counter, self.asked = console, 0, 0

    def below(self, limit: int) -> int:
        return self._console.fork(EVEN, limit, 0.0, lambda: 0, None) if limit > 1 else 0

    def word(self) -> int:
        """Only swapped cards draw on it, and none are."""
        return 0

    def next_choice(self) -> int:
        """No player draws on it."""
        return 0


class ForkingTable(UncountedTable):
    """It forks at luck. A subclass forks at choices, and may keep `notes`, which are no part of a position."""

    def __init__(self, design: Design, policies: Policies, inputs: Inputs, console: Console, notes: Any) -> None:
        self._console, self._notes = console, notes
        super().__init__(design, policies, inputs, None, 0)

    def chance(self, probability: float) -> bool:
        if not 0 <= probability <= SUREST:
            raise BalanceError(f"a chance is from 0 to 1, not {probability:g}. Write 30% as 0.3")
        if not 0 < probability < 1:
            return probability > 0
        return self._console.fork(CHANCE, 2, float(probability), lambda: 0, None) == 0

    def _new_luck(self) -> Luck:
        return _Forks(self._console)

    def _value(self) -> float:
        """The figure of an ending, or NaN if it has none."""
        raise NotImplementedError


class _SolvingTable(ForkingTable):
    def __init__(self, design: Design, policies: Policies, inputs: Inputs, console: Console, notes: None) -> None:
        self._served = 0  # Two bits for each seat: the teams for which it has decided.
        super().__init__(design, policies, inputs, console, notes)

    def _ask(
        self, choice: Choice, part: Part, seat: int, own: Any, allowed: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        place = 0
        if len(allowed) > 1:
            for at in range(min(len(allowed), MOST_OPTIONS)):
                self._console.words[OPTIONS + at] = allowed[at]
            place = self._console.fork(
                FIRST_SIDE + self._side(seat),
                len(allowed),
                0.0,
                lambda: self._known(choice, part, seat, own, allowed, so_far),
                None if is_compiled() else Asked(self, choice, part, seat, own, so_far, is_secret),
            )
        if self._design.box.piles:
            self._hide_hands(seat)
        return int(allowed[place])

    def _side(self, seat: int) -> int:
        if not self._design.ending.teams:
            return seat if self._design.has_rivals else 0
        side = int(self._sheet.teams[seat])
        self._served |= (1 << side if self._sheet.joined >> seat & 1 else 3) << 2 * seat
        return side

    def _value(self) -> float:
        """For the first side. Between two sides an unfinished game is a draw, and together it is lost."""
        sheet = self._sheet
        if self._design.ending.band:
            return sheet.share(0)
        if sheet.is_for_score:
            return float(sheet.scores[0]) if sheet.winners else math.nan
        for seat in range(self.players if self._design.ending.teams else 0):
            if self._served >> 2 * seat & 3 & ~(1 << int(sheet.teams[seat])):
                return math.nan
        if sheet.result == WINNERS:
            return 0.5
        return float(sheet.result == TOGETHER) if self._design.ending.teams else sheet.share(0)


class Asked(NamedTuple):
    """A question in plain play."""

    table: Table
    choice: Choice
    part: Part
    seat: int
    own: Any
    so_far: Any
    is_secret: bool

    @property
    def view(self) -> Any:
        return self.table._view(
            self.choice, self.seat, self.own, self.table._chosen(self.choice, self.part, self.so_far)
        )


@while_compiling
def _table_class(base: type[ForkingTable], design: Design) -> type[ForkingTable]:
    return type("Table", (base, table_class(design)), {})


def _explore(
    base: type[ForkingTable], design: Design, policies: Policies, inputs: Inputs, console: Console, notes: Any, _: int
) -> None:
    _play(_table_class(base, design), design, policies, inputs, console, notes)


def _play(
    kind: type[ForkingTable], design: Design, policies: Policies, inputs: Inputs, console: Any, notes: Any
) -> None:
    table = kind(design, policies, inputs, console, notes)
    table._play()
    value = console.figure[0] = table._value()
    console.words[KIND], console.words[COUNT] = ENDED if value == value else BROKEN, 0


def _add_order(trace: Wholes, stack: Stack) -> None:
    """Cards that were shuffled together are in no order yet, so their `counts` say all."""
    if not stack.is_sorted and stack.size > 0:
        is_loose = stack.size > 1 and stack.placed[stack.size - 1] == stack.size - 1 << LOOSE
        tracing.add_word(trace, int(is_loose))
        for place in range(stack.size):
            tracing.add_word(trace, 0 if is_loose else stack.cards[place])
            tracing.add_word(trace, stack.placed[place])


# The rules can read none of these. Any other field counts, so a new one cannot make a key tell too little.
tracing.ignore(Table, "_inputs _console _notes _luck _game _first_draw _standings _edges _offered")
tracing.ignore(Scoresheet, "setups totals tags tagged sources gained forced")
tracing.ignore(Stack, "cards placed", _add_order)
tracing.ignore(_Forks, "_console")


class CompiledExplorer(NamedTuple):
    """A position is saved as the first `size()` words of the heap, and restored by copying them back."""

    console: Console
    heap: Wholes
    entry: int  # Addresses of the code and of its inputs.
    inputs: int

    def start(self) -> int:
        """Gives the kind of the first fork, as `step` does of the next."""
        heap = self.heap
        rewind(heap)
        self.console.words[KIND] = BROKEN
        call_native(self.entry, address_of(heap), 0, self.inputs)
        return int(self.console.words[KIND])

    def step(self, branch: int) -> int:
        self.console.words[_BRANCH], self.console.words[KIND] = branch, BROKEN
        self._order(_STEP)
        return int(self.console.words[KIND])

    def size(self) -> int:
        return words_in_use(self.heap)

    def key(self) -> tuple[int, int]:
        """With its check, as in `hashing.py`."""
        self._order(_IDENTIFY)
        trace = self.console.trace
        if self.heap[STOP]:  # Its objects lie too deep within each other to be followed.
            clear_stop(self.heap)
            tracing.add_unknown(trace, address_of(self.heap))
        for place in range(KIND, FIGURE + 1):  # The rules may have forgotten what they are rolling.
            tracing.add_word(trace, self.console.words[place])
        return int(trace[tracing.FIRST]) | 1, int(trace[tracing.SECOND]) & ~LOWER_HALF

    def view(self) -> int:
        self._order(_LOOK)
        return int(self.console.words[_VIEW])

    def _order(self, order: int) -> None:
        self.console.words[_ORDER] = order
        call_native(int(self.heap[RESUME]), address_of(self.heap))


class CompiledRules:
    """Keep it while its `explorer` is in use. That is None if the rules cannot be compiled to pause."""

    def __init__(self, match: CustomMatch, table: type[ForkingTable] = _SolvingTable, notes: Any = None) -> None:
        design, policies, self._heap = match.design, match.showing_all, Heap(_HEAP_BYTES)
        console = Console(*_blank_news(), tracing.new_trace())
        inputs, name = (
            (match.inputs, console, notes),
            (table.__name__, design.name, design.code_hash, policies.code_key),
        )
        self._program = Program(_explore, (table, design, policies), inputs, name, numbers=1, form=TRACED)
        self._inputs, code = self._program.pack(*inputs), self._program.code
        heap = self._heap.memory.view(np.int64)
        tracing.watch(console.trace, heap)
        self.explorer = CompiledExplorer(console, heap, code.address, *self._inputs.words) if code else None

    @property
    def problem(self) -> str:
        """Why the code stopped, if it did."""
        try:
            self._program.check(self._heap)
        except StoppedError as stop:
            return str(stop)
        return ""


class _Waiting(BaseException):
    """Unwinds rules that have come to the end of their tape."""


class PlainExplorer:
    """Its heap is a tape: the number of branches taken, and then those. Each step plays it all again."""

    def __init__(self, match: CustomMatch, table: type[ForkingTable] = _SolvingTable, notes: Any = None) -> None:
        self._match, self._table, self._notes = match, _table_class(table, match.design), notes
        self.words, self.figure = _blank_news()
        self.console, self.heap, self.problem = self, np.zeros(_LONGEST_TAPE, np.int64), ""
        self._pick: Callable[[int, int, Asked | None], int | None] = lambda *_: None
        self._fork: tuple[int, int, int, float] | None = None

    def start(self) -> int:
        self.heap[0] = 0
        return self._replay()

    def step(self, branch: int) -> int:
        self.heap[0] = min(self.heap[0] + 1, _LONGEST_TAPE - 1)
        self.heap[self.heap[0]] = branch
        return self._replay() if self.size() < _LONGEST_TAPE else BROKEN

    def size(self) -> int:
        return int(self.heap[0]) + 1

    def key(self) -> tuple[int, int]:
        digest = hashlib.blake2b(self.heap[: self.size()].tobytes(), digest_size=16).digest()
        key, check = np.frombuffer(digest, np.int64).tolist()
        return key | 1, check & ~LOWER_HALF

    def view(self) -> int:
        """Of the last step."""
        return int(self.words[_VIEW])

    def play(self, pick: Callable[[int, int, Asked | None], int | None]) -> int:
        """Plays from the start. `pick` is given each fork's kind, count and question, and gives a branch or None."""
        match, self._pick, self._fork, self.words[KIND] = self._match, pick, None, BROKEN
        arguments = self._table, match.design, match.showing_all, match.inputs, self, self._notes
        try:
            with contextlib.suppress(_Waiting), np.errstate(all="ignore"):
                match.isolation.play(0, _play, *arguments)
        except Exception as error:
            self.problem = describe_exception(error, match.design.play.files)
        if self._fork:  # Even if the rules have caught the exception, and played on.
            self.words[KIND], self.words[COUNT], self.words[_VIEW], self.figure[0] = self._fork
        return int(self.words[KIND])

    def fork(self, kind: int, count: int, chance: float, view: Callable[[], int], question: Asked | None) -> int:
        if self._fork is None and (branch := self._pick(kind, count, question)) is not None:
            return branch
        self._fork = self._fork or (kind, count, view(), chance)
        raise _Waiting

    def _replay(self) -> int:
        tape = iter(self.heap[1 : self.size()].tolist())
        return self.play(lambda *_: next(tape, None))


Explorer = CompiledExplorer | PlainExplorer


def _blank_news() -> tuple[Wholes, NDArray[np.float64]]:
    words = np.zeros(OPTIONS + MOST_OPTIONS, np.int64)
    return words, words[FIGURE : FIGURE + 1].view(np.float64)


def run(search: Any, game: Explorer, *arguments: object) -> int:
    """Calls an `always_compiled` search, which runs as Python if the game does."""
    return int((search.py_func if isinstance(game, PlainExplorer) else search)(game, *arguments))
