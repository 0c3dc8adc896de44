"""A table's games in machine code. Plain Python checks the first games, and plays any in which compiled code stops."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.obstacles import Obstacle
from tabletop_balance.simulate.compile.program import Program, StoppedError
from tabletop_balance.simulate.compile.translator.inputs import Packed
from tabletop_balance.simulate.game.counting import GAME_IN_HAND, LEARNER, Counts
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.table.table import play_games

# If more of its first games than this are left to Python, a table counts as one that does not compile.
_SAMPLE, _MOST_LEFT = 100, 5
_TOO_OFTEN = (
    "compiled play often stops here, as on an exception or a huge number, and leaves the game to Python",
    "Test with `if` in place of `try`, and keep whole numbers within 18 digits.",
)


class CompiledPlay:
    def __init__(self, design: Design, policies: Policies, inputs: Inputs, counts: Counts) -> None:
        self._inputs, name = Packed(inputs), (design.name, design.code_hash, policies.code_key)
        layout = [design.play.layout, *(each.snapshot.layout for own in policies.by_decision for each in own)]
        self.program = Program(play_games, (design, policies), (self._inputs, counts), name, numbers=2, layout=layout)
        self._reporting: tuple[Counts, Packed] | None = None

    def play(self, counts: Counts, first: int, count: int) -> None:
        """After a `StoppedError`, the counts hold the games before the one that stopped, and say which that was."""
        if counts.status[LEARNER]:  # A learner must not be told of a game twice, and nothing is counted for it.
            if not self._reporting or self._reporting[0] is not counts:  # To pack takes as long as a small batch.
                self._reporting = counts, self.program.pack(self._inputs, counts)
            self.program.run(self._reporting[1], first, count)
            return
        inputs = self.program.pack(self._inputs, counts)
        before = [each.copy() for each in _arrays(counts)]
        try:
            self.program.run(inputs, first, count)
        except StoppedError:
            stopped = int(counts.status[GAME_IN_HAND])
            for array, copy in zip(_arrays(counts), before, strict=True):
                array[...] = copy
            self.program.run(inputs, first, stopped - first)
            counts.status[GAME_IN_HAND] = stopped
            raise

    def obstacles(self, counts: Counts) -> list[Obstacle]:
        if self.program.obstacles:
            return self.program.obstacles
        first, stops = 0, list[StoppedError]()
        while len(stops) <= _MOST_LEFT:
            try:
                self.play(counts, first, _SAMPLE - first)
                return []
            except StoppedError as stop:
                first = int(counts.status[GAME_IN_HAND]) + 1
                stops.append(stop)
        return [] if stops[-1].is_mistake else [Obstacle(stops[-1].place.file, stops[-1].place.line, *_TOO_OFTEN)]


def _arrays(counts: tuple[Any, ...]) -> Iterator[NDArray[Any]]:
    for each in counts:
        yield from _arrays(each) if isinstance(each, tuple) else [each] * isinstance(each, np.ndarray)


def difference(compiled: Counts, plain: Counts) -> str | None:
    """In what two countings of the same games differ by more than the last digit of a float."""
    parts = {
        "result": [(compiled.outcomes, plain.outcomes), (compiled.team_outcomes, plain.team_outcomes)],
        "choices": [*zip(compiled.choices, plain.choices, strict=True), (compiled.dealt, plain.dealt)],
        "tags": [(compiled.tags, plain.tags), (compiled.tag_sums, plain.tag_sums)],
        "length": [(compiled.bins[-1], plain.bins[-1])],
    }
    rounded = {
        "measures": [(compiled.sums[:, 0], plain.sums[:, 0])],
        "scores": [(compiled.score_sums[:, 1], plain.score_sums[:, 1]), (compiled.gains[..., 1], plain.gains[..., 1])],
    }
    for slack, named in enumerate((parts, rounded)):
        for name, pairs in named.items():
            if any((np.abs(first - second) > slack).any() for first, second in pairs):
                return name
    return None
