"""The value of each position in a graph with best play, and the book that attains it.

Tarjan's algorithm gives the strongly connected components, each after all that it leads to. A lone position takes its
value from its branches. A cycle is swept until it settles (value iteration), both up from the worst value and down from
the best. The true value lies between the two, which meet unless endless play or an open node matters. The first side
plays by the lower bound and the second by the upper, so each makes sure of its own.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.program import always_compiled
from tabletop_balance.simulate.solving.book import PAGE, Book, is_best, page_key
from tabletop_balance.simulate.solving.exploring import CHANCE, ENDED, EVEN, FIRST_SIDE, SECOND_SIDE, Wholes
from tabletop_balance.simulate.solving.graph import OPEN, UNTRIED, Graph, is_win
from tabletop_balance.simulate.solving.hashing import KEY, WORD, HashTable, row_of, table_for
from tabletop_balance.simulate.solving.outcomes import DONE, ENDLESS, GOING, HIDDEN, Budget, check

Places = NDArray[np.int32]
_LOW, _HIGH = range(2)
_SETTLED, _TIE = 1e-14, 1e-11  # As shares of the largest value.
_EDGES_IN_A_SLICE = 20_000_000
_COMPONENT, _READ = range(2)
_UNSEEN = 0


class _Values(NamedTuple):
    order: Places  # The nodes by component, and within one from the last found, which is best to sweep in.
    ends: Places  # Where each component ends in the order.
    bounds: NDArray[np.float64]  # By [node, LOW or HIGH].
    is_cyclic: NDArray[np.bool_]
    lengths: (
        Places  # In a graph with no luck and no cycle: forks to the end, if the winner hurries and the loser delays.
    )
    progress: Wholes
    scale: float
    has_wins: bool


class _Tarjan(NamedTuple):
    next_edges: Places
    numbers: Places  # In the order of visits, from 1. It is raised past all others once a node's component is known.
    lowest: Places  # In the end, the node's component.
    path: Places
    waiting: Places


def solve_graph(graph: Graph, budget: Budget, *, has_wins: bool) -> tuple[float, float, Book | None]:
    """The bounds on the value of node 0, and the book if they meet. They do unless some nodes are open.

    For one side alone, play that never ends is as bad as the worst ending.
    """
    nodes, endings = len(graph.kinds), graph.figures[graph.kinds == ENDED]
    worst, best = (0.0, 1.0) if has_wins or not len(endings) else (float(endings.min()), float(endings.max()))
    order, ends = np.zeros((2, nodes), np.int32)
    count = _find_components(graph, order, ends, _Tarjan(graph.firsts.copy(), *np.zeros((4, nodes), np.int32)))
    bounds = np.empty((nodes, 2))
    bounds[:] = worst, best if (graph.kinds == SECOND_SIDE).any() else worst
    bounds[is_open := graph.kinds == OPEN] = worst, best
    blanks = np.zeros(nodes, np.bool_), np.zeros(nodes, np.int32), np.zeros(2, np.int64)
    values, outcome = _Values(order, ends[:count], bounds, *blanks, max(abs(worst), abs(best)), has_wins), GOING
    while outcome == GOING:
        outcome = _settle(graph, values, _EDGES_IN_A_SLICE)
        budget.spend(values.progress[_READ] / budget.edges_for_a_step)
    low, high = bounds[0].tolist()
    if high - low > _TIE * values.scale:
        check(DONE if is_open.any() else ENDLESS)
        return low, high, None
    is_choice = np.isin(graph.kinds, (FIRST_SIDE, SECOND_SIDE))
    table = table_for(int(((np.diff(graph.firsts)[is_choice] - 1) // PAGE + 1).sum()))
    check(_write_book(graph, values, table))
    if has_wins and not values.is_cyclic.any() and not (graph.kinds >= EVEN).any():
        _prefer_by_length(graph, values, table)
    return low, high, Book(table, bool((graph.edges == UNTRIED).any() or is_open.any()))


@always_compiled
def _find_components(graph: Graph, order: Places, ends: Places, scratch: _Tarjan) -> int:
    """Gives how many there are."""
    next_edges, numbers, lowest, path, waiting = scratch
    numbers[0] = lowest[0] = visits = depth = waits = 1
    ordered = count = 0
    while depth:
        node = path[depth - 1]
        if next_edges[node] < graph.firsts[node + 1]:
            child = graph.edges[next_edges[node]]
            next_edges[node] += 1
            if child != UNTRIED and numbers[child] == _UNSEEN:
                numbers[child] = lowest[child] = visits = visits + 1
                path[depth] = waiting[waits] = child
                depth, waits = depth + 1, waits + 1
            elif child != UNTRIED:
                lowest[node] = min(lowest[node], numbers[child])
            continue
        depth -= 1
        if lowest[node] < numbers[node]:
            lowest[path[depth - 1]] = min(lowest[path[depth - 1]], lowest[node])
            continue
        while numbers[node] <= len(order):
            ordered, waits = ordered + 1, waits - 1
            numbers[waiting[waits]], lowest[waiting[waits]] = len(order) + 1, count
        ends[count] = ordered
        count += 1
    path[:count] = ends[:count]
    for node in range(len(order)):
        if numbers[node] != _UNSEEN:
            path[lowest[node]] -= 1
            order[path[lowest[node]]] = node
    return count


@always_compiled
def _settle(graph: Graph, values: _Values, most_edges: int) -> int:
    progress, bounds, read = values.progress, values.bounds, 0
    while progress[_COMPONENT] < len(values.ends) and read < most_edges:
        number, change = progress[_COMPONENT], 0.0
        members = values.order[values.ends[number - 1] if number else 0 : values.ends[number]]
        is_cyclic = len(members) > 1 or members[0] in _children(graph, members[0])
        for node in members:
            low, high = _backed_up(graph, bounds, node)
            change = max(change, abs(low - bounds[node, _LOW]), abs(high - bounds[node, _HIGH]))
            bounds[node, _LOW], bounds[node, _HIGH], values.is_cyclic[node] = low, high, is_cyclic
            read += len(_children(graph, node))
        if not is_cyclic or change <= _SETTLED * values.scale:
            progress[_COMPONENT] += 1
    progress[_READ] = read
    return GOING if progress[_COMPONENT] < len(values.ends) else DONE


def _children(graph: Graph, node: int) -> Places:
    return graph.edges[graph.firsts[node] : graph.firsts[node + 1]]


def _backed_up(graph: Graph, bounds: NDArray[np.float64], node: int) -> tuple[float, float]:
    kind, children, figure = graph.kinds[node], _children(graph, node), graph.figures[node]
    if kind == ENDED:
        return figure, figure
    if kind == OPEN:
        return bounds[node, _LOW], bounds[node, _HIGH]
    if kind == CHANCE:
        yes, no = bounds[children[0]], bounds[children[1]]
        return figure * yes[_LOW] + (1 - figure) * no[_LOW], figure * yes[_HIGH] + (1 - figure) * no[_HIGH]
    if kind == EVEN:
        low = high = 0.0
        for child in children:
            low, high = low + bounds[child, _LOW], high + bounds[child, _HIGH]
        return low / len(children), high / len(children)
    sign, low, high = 1.0 if kind == FIRST_SIDE else -1.0, -np.inf, -np.inf
    for child in children:
        if child != UNTRIED:
            low, high = max(low, sign * bounds[child, _LOW]), max(high, sign * bounds[child, _HIGH])
    return sign * low, sign * high


def _is_choice(graph: Graph, node: int) -> bool:
    return bool(FIRST_SIDE <= graph.kinds[node] <= SECOND_SIDE)


def _best_bits(graph: Graph, values: _Values, node: int, start: int) -> int:
    """For the page of options from `start` on. A win at once goes before a win later."""
    children, bits, has_win = _children(graph, node), 0, False
    own = values.bounds[:, _LOW if graph.kinds[node] == FIRST_SIDE else _HIGH]
    for child in children:
        has_win |= values.has_wins and child != UNTRIED and is_win(graph, node, child)
    for place in range(start, min(start + PAGE, len(children))):
        child = children[place]
        if child != UNTRIED and (not has_win or is_win(graph, node, child)):
            is_as_good = abs(own[child] - own[node]) <= _TIE * values.scale
            bits |= int(is_as_good) << place - start
    return bits


@always_compiled
def _write_book(graph: Graph, values: _Values, table: HashTable) -> int:
    """A view gets the options that are best in all its positions. If each has some, nothing hidden matters.

    In a cycle it must keep all of them, since the others might only go round.
    """
    for node in range(len(graph.kinds)):
        for start in range(0, len(_children(graph, node)) * _is_choice(graph, node), PAGE):
            key, bits = page_key(graph.views[node], start), _best_bits(graph, values, node, start)
            row = row_of(table, key)
            table[row, KEY], table[row, WORD] = key, table[row, WORD] & bits if table[row, KEY] else bits
    for node in range(len(graph.kinds)):
        has_any = not _is_choice(graph, node)
        for start in range(0, len(_children(graph, node)) * _is_choice(graph, node), PAGE):
            bits = table[row_of(table, page_key(graph.views[node], start)), WORD]
            has_any |= bits != 0
            if values.is_cyclic[node] and bits != _best_bits(graph, values, node, start):
                return HIDDEN
        if not has_any:
            return HIDDEN
    return DONE


@always_compiled
def _prefer_by_length(graph: Graph, values: _Values, table: HashTable) -> int:
    """Of equal options a winner keeps the quickest, and a loser those that leave most time for a mistake."""
    for node in values.order:
        children, view, value = _children(graph, node), graph.views[node], values.bounds[node, _LOW]
        sign, best = -1 if value == (graph.kinds[node] == FIRST_SIDE) else 1, -len(graph.kinds)
        if len(children) and value in (0, 1):
            for place, child in enumerate(children):
                best = max(best, sign * values.lengths[child]) if is_best(table, view, place) else best
            for place, child in enumerate(children):
                if child != UNTRIED and sign * values.lengths[child] != best:
                    table[row_of(table, page_key(view, place)), WORD] &= ~(1 << place % PAGE)
            values.lengths[node] = sign * best + 1
    return 0
