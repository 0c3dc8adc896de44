"""Boards as the rules read them. Spaces are numbered from 1, and space 0 is no space.

Neighbours and distances are worked out beforehand, into arrays that are inputs of compiled code. So asking for them
allocates nothing, and another map or size of grid compiles nothing anew.
"""

import functools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import between, is_compiled, read_only
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import PRINTED, Option
from tabletop_balance.simulate.spreadsheets.card_values import Rows, is_name
from tabletop_balance.simulate.spreadsheets.grid import column_letters

MOST_SPACES = 1000
FAR = 9999  # The distance where there is no way, so that "within reach" is never true of it.
SHAPES = SQUARE, HEX, HEXAGON = "square", "hex", "hexagon"

Step = tuple[int, int]
# Clockwise, where y grows downward. Hexes have axial coordinates: each row lies half a space to the right of the last.
_SIDES: tuple[Step, ...] = ((1, 0), (0, 1), (-1, 0), (0, -1))
_SIDES_AND_CORNERS: tuple[Step, ...] = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_HEX_SIDES: tuple[Step, ...] = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))


@dataclass(frozen=True, eq=False)
class Board(Rows):
    noun: ClassVar[str] = "space"
    _borders: NDArray[np.int64]  # Every space's neighbours, one space after another.
    _starts: NDArray[np.int64]  # By space, and one more: where its neighbours begin.
    _distances: NDArray[np.int16]

    @classmethod
    def _joined(
        cls, file: str, names: Sequence[str], borders: Sequence[Collection[int]], columns: Mapping[str, Any], **own: Any
    ) -> Self:
        """`borders` has the neighbours of each space from the first on."""
        lists = ((), *(tuple(sorted(each)) for each in borders))
        flat = read_only(np.array([space for each in lists for space in each], np.int64))
        starts = read_only(np.cumsum([0, *map(len, lists)], dtype=np.int64))
        return cls.of(file, names, columns, _borders=flat, _starts=starts, _distances=_distances(lists), **own)

    def neighbours(self, space: int) -> NDArray[np.int64]:
        space = self._space(space)
        borders: NDArray[np.int64] = between(self._borders, self._starts[space], self._starts[space + 1])
        return borders

    def distance(self, space: int, other: int) -> int:
        """The fewest steps from neighbour to neighbour."""
        return int(self._distances[self._space(space), self._space(other)])

    def group(self, space: int, marks: Any) -> list[int]:
        """The spaces that are joined to this one and have its mark, the nearest first. `marks` go by space."""
        self._check_marks(marks)
        return self._flood(self._space(space), marks, self._none_seen())

    def groups(self, marks: Any) -> list[list[int]]:
        """Every group whose mark is not 0."""
        self._check_marks(marks)
        seen, found = self._none_seen(), []
        for space in self.all:
            if marks[space] and not seen[space]:
                found.append(self._flood(space, marks, seen))
        return found

    def _none_seen(self) -> Any:
        return np.zeros(len(self._hashes), np.bool_) if is_compiled() else [False] * len(self._hashes)

    def _flood(self, first: int, marks: Any, seen: Any) -> list[int]:
        group, done = [int(first)], 0
        if not first:
            return group[:0]
        mark, seen[first] = marks[first], True
        while done < len(group):
            for other in self.neighbours(group[done]):
                if not seen[other] and marks[other] == mark:
                    seen[other] = True
                    group.append(int(other))
            done += 1
        return group

    def _space(self, space: int | str) -> int:
        if is_name(space):
            return self[space]
        if not 0 <= space < len(self._hashes):  # type: ignore[operator]
            raise BalanceError(f"there is no space {space}. The spaces of {self._file} are 1 to {len(self)}")
        return space  # type: ignore[return-value]

    def _check_marks(self, marks: Any) -> None:
        if isinstance(marks, np.ndarray) and marks.ndim != 1:
            raise BalanceError("marks has one number for each space. Take one seat's, as in table.stones[seat]")
        if len(marks) != len(self._hashes):
            raise BalanceError(
                f"marks has {len(marks)} entries, and needs {len(self._hashes)}: one for space 0, which is no space, "
                f"and one for each space of {self._file}"
            )


def board_of(file: str, names: Sequence[str], borders: Sequence[Collection[int]], columns: Mapping[str, Any]) -> Board:
    return Board._joined(file, names, borders, columns)


@functools.lru_cache(maxsize=16)
def _distances(neighbours: tuple[tuple[int, ...], ...]) -> NDArray[np.int16]:
    from scipy.sparse.csgraph import shortest_path  # Slow to load.

    are_joined = np.zeros((len(neighbours), len(neighbours)), np.bool_)
    for space, others in enumerate(neighbours):
        are_joined[space, list(others)] = True
    steps = np.minimum(shortest_path(are_joined, method="D", unweighted=True), FAR).astype(np.int16)
    steps[0, 0] = FAR
    return read_only(steps)


@dataclass(frozen=True, eq=False)
class Grid(Board):
    width: int
    height: int
    x: NDArray[np.int64]  # By space, from 0.
    y: NDArray[np.int64]
    directions: tuple[Step, ...]  # From a space to each neighbour.
    _spaces: NDArray[np.int64]  # By y and x.
    _next: NDArray[np.int64]  # By space and direction of a line, with opposite directions side by side.

    def at(self, x: int, y: int) -> int:
        """The space there, or 0 beyond the edge."""
        return int(self._spaces[y, x]) if 0 <= x < self.width and 0 <= y < self.height else 0

    def step(self, space: int, dx: int, dy: int) -> int:
        space = self._space(space)
        return self.at(self.x[space] + dx, self.y[space] + dy) if space else 0

    def line(self, space: int, marks: Any) -> int:
        """How long the longest straight line of its mark through this space is. Among squares, diagonals count."""
        space = self._space(space)
        self._check_marks(marks)
        mark, longest = marks[space], 0
        for axis in range(0, self._next.shape[1] if space and mark else 0, 2):
            length = 1
            for way in range(axis, axis + 2):
                other = self._next[space, way]
                while other and marks[other] == mark:
                    length += 1
                    other = self._next[other, way]
            longest = max(longest, length)
        return longest


@dataclass(frozen=True)
class GridShape:
    """A grid is a setting, whose value is its size, such as `7x6`."""

    shape: str
    has_diagonals: bool

    def option(self, name: str, size: str) -> Option:
        spaces = "squares" if self.shape == SQUARE else "hexes"
        told = f"The width and height of a grid of {spaces}."
        return Option(name, self.parse(size, Path()), self.parse, PRINTED, told, keys=(), reader=self.grid)

    def parse(self, typed: object, _: Path) -> str:
        found = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7*/]\s*(\d{1,9})\s*", str(typed))
        width, height = map(int, found.groups()) if found else (0, 0)
        if not width * height:
            raise BalanceError(f'"{typed}" is not the size of a grid. Write its width and height, as in 7x6.')
        if self.shape == HEXAGON and (width != height or not width % 2):
            raise BalanceError(f"a hexagon is as high as it is wide, and has a middle space: 5x5 or 7x7, not {typed}.")
        count = width * height - (width // 2 * (width // 2 + 1) if self.shape == HEXAGON else 0)
        if count > MOST_SPACES:
            raise BalanceError(f"a grid of {typed} has {count:,} spaces, and the limit is {MOST_SPACES:,}. Shrink it.")
        return f"{width}x{height}"

    def grid(self, size: str) -> Grid:
        width, height = map(int, size.split("x"))
        sums = range(width // 2, width + width // 2) if self.shape == HEXAGON else range(width + height)
        places = [(x, y) for y in range(height) for x in range(width) if x + y in sums]
        numbers = {place: space for space, place in enumerate(places, 1)}

        def around(steps: Sequence[Step]) -> list[list[int]]:
            return [[numbers.get((x + dx, y + dy), 0) for dx, dy in steps] for x, y in places]

        def array(values: object) -> NDArray[np.int64]:
            return read_only(np.array(values, np.int64))

        straight = _SIDES_AND_CORNERS if self.shape == SQUARE else _HEX_SIDES
        lines = [step for dx, dy in straight[: len(straight) // 2] for step in ((dx, dy), (-dx, -dy))]
        directions = _SIDES if self.shape == SQUARE and not self.has_diagonals else straight
        return Grid._joined(
            f"the {size} grid",
            [f"{column_letters(x).lower()}{y + 1}" for x, y in places],
            [set(each) - {0} for each in around(directions)],
            {},
            width=width,
            height=height,
            x=array([-1, *(x for x, _ in places)]),
            y=array([-1, *(y for _, y in places)]),
            directions=directions,
            _spaces=array([[numbers.get((x, y), 0) for x in range(width)] for y in range(height)]),
            _next=array([[0] * len(lines), *around(lines)]),
        )
