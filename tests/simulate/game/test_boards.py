"""Grids and boards, against geometry worked out by hand."""

import itertools
import random
from pathlib import Path

import numpy as np
import pytest

import tabletop_balance as tb
from tabletop_balance.simulate.compile.intrinsics import Named
from tabletop_balance.simulate.game.boards import FAR, GridShape, board_of

DISTANCES = {
    ("square", False): lambda dx, dy: abs(dx) + abs(dy),
    ("square", True): lambda dx, dy: max(abs(dx), abs(dy)),
    ("hex", False): lambda dx, dy: (abs(dx) + abs(dy) + abs(dx + dy)) // 2,
    ("hexagon", False): lambda dx, dy: (abs(dx) + abs(dy) + abs(dx + dy)) // 2,
}


def grid_of(shape, diagonal=False, size=None):
    return GridShape(shape, diagonal).grid(size or ("5x5" if shape == "hexagon" else "5x4"))


@pytest.mark.parametrize("kind", DISTANCES, ids=str)
def test_distances_and_neighbours_follow_from_the_coordinates(kind):
    grid = grid_of(*kind)
    assert len(grid) == (19 if kind[0] == "hexagon" else 20)
    for space in grid.all:
        away = {each: DISTANCES[kind](grid.x[each] - grid.x[space], grid.y[each] - grid.y[space]) for each in grid.all}
        assert {each: grid.distance(space, each) for each in grid.all} == away
        assert grid.neighbours(space).tolist() == [each for each in grid.all if away[each] == 1]
        assert {grid.step(space, *way) for way in grid.directions} - {0} == set(grid.neighbours(space))
        assert grid.at(grid.x[space], grid.y[space]) == grid[grid.name[space]] == space


def test_beyond_the_edge_is_no_space():
    grid = grid_of("square")
    assert [grid.at(-1, 0), grid.at(5, 0), grid.at(0, 4), grid.step(1, -1, 0), grid.step(0, 1, 1)] == [0] * 5
    assert (len(grid.neighbours(0)), grid.distance(0, 1), grid.group(0, [0] * 21)) == (0, FAR, [])
    assert (grid.name[1], grid.name[20], grid["B1"]) == ("a1", "e4", 2)


@pytest.mark.parametrize("kind", DISTANCES, ids=str)
def test_groups_and_lines_agree_with_a_slow_count(kind):
    grid, luck = grid_of(*kind), random.Random(1)
    ways = [(1, 0), (0, 1), (1, -1), *([(1, 1)] if kind[0] == "square" else [])]
    for _ in range(20):
        marks = np.array([0, *luck.choices([0, 1, 1, 2], k=len(grid))])
        parts = {space: {space} for space in grid.all}
        for one, other in itertools.combinations(grid.all, 2):
            if grid.distance(one, other) == 1 and marks[one] == marks[other]:
                joined = parts[one] | parts[other]
                parts |= dict.fromkeys(joined, joined)
        assert {space: set(grid.group(space, marks)) for space in grid.all} == parts
        marked = {tuple(sorted(part)) for space, part in parts.items() if marks[space]}
        assert sorted(tuple(sorted(each)) for each in grid.groups(marks)) == sorted(marked)
        runs = [
            [grid.step(first, dx * step, dy * step) for step in range(length)]
            for first, (dx, dy), length in itertools.product(grid.all, ways, range(1, 6))
        ]
        lines = [run for run in runs if marks[run[0]] and len(set(marks[run])) == 1]
        for space in grid.all:
            assert grid.line(space, marks) == max((len(run) for run in lines if space in run), default=0)


def test_a_space_goes_by_its_name_and_an_island_is_far():
    board = board_of("map.csv", ["Rome", "Milan", "Elba"], [[2], [1], []], {})
    assert (board.distance("Rome", Named(0, "Milan")), board.distance(1, 3), board.distance(3, 3)) == (1, FAR, 0)
    assert ("rome" in board, "Pisa" in board, 3 in board, 0 in board) == (True, False, True, False)


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda grid: grid.neighbours(21), "there is no space 21"),
        (lambda grid: grid.distance(1, -1), "there is no space -1"),
        (lambda grid: grid.group(1, [0] * 20), "marks has 20 entries, and needs 21"),
        (lambda grid: grid.line(1, np.zeros((21, 21))), "one number for each space"),
        (lambda grid: grid["z9"], 'unknown space "z9"'),
        (lambda grid: grid.neighbors, 'Did you mean "neighbours"?'),
    ],
)
def test_a_mistake_is_explained(ask, said):
    with pytest.raises(tb.BalanceError, match=said):
        ask(grid_of("square"))


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"width": 40, "height": 26}, "1,040 spaces, and the limit is 1,000"),
        ({"width": 10**8, "height": 10**8}, "the limit is 1,000"),
        ({"width": 0, "height": 3}, "not the size of a grid"),
        ({"width": 2.5, "height": 3}, "whole numbers"),
        ({"width": 4, "height": 4, "shape": "hexagon"}, "5x5 or 7x7"),
        ({"width": 4, "height": 4, "shape": "round"}, "'square', 'hex' or 'hexagon'"),
        ({"width": 4, "height": 4, "shape": "hex", "diagonal": True}, "only squares"),
    ],
)
def test_a_grid_is_refused_at_its_line(arguments, said):
    with pytest.raises(tb.BalanceError, match=rf"test_boards.py, line \d+: .*{said}"):
        tb.Game("Field", players=2).grid("field", **arguments)


def test_the_size_of_a_grid_is_typed_in_several_ways():
    assert {GridShape("hex", False).parse(typed, Path()) for typed in ("7x6", " 7 X 6", "7\u00d76", "7/6")} == {"7x6"}
