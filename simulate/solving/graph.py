"""Lists every position that a game can come to, breadth first, with the branches between them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.program import always_compiled
from tabletop_balance.simulate.solving.exploring import (
    BROKEN,
    COUNT,
    ENDED,
    EVEN,
    FIGURE,
    FIRST_SIDE,
    KIND,
    MOST_WORDS,
    Explorer,
    Wholes,
    run,
)
from tabletop_balance.simulate.solving.hashing import (
    KEY,
    LOWER_HALF,
    WORD,
    HashTable,
    checked_row_of,
    has_room,
    table_for,
)
from tabletop_balance.simulate.solving.outcomes import BROKE, CRAMPED, DONE, GOING, Budget, TooLargeError, check
from tabletop_balance.simulate.solving.view_keys import mixed

UNTRIED = -1  # In the place of a branch's node.
OPEN = -1  # The kind of a node whose branches are not known.
# The places in `_Frontier.counts`. The node in hand is EXPANDED, and the nodes from BORN on are its new children.
_NODES, _EXPANDED, _BRANCH, _BORN, _HEAD, _TAIL, _STEPS, _COUNTS = range(8)
# A player who could win at once may roll on for ever, as in Pig. We follow that only so far.
_MOST_WINS_PASSED_UP = 3
_EDGES_FOR_A_NODE, _QUEUED_WORDS_FOR_A_NODE = 10, 6
_NODES_OF_A_GLIMPSE = 150_000
_LONGEST_ENTRY = 2 * MOST_WORDS + 2


class Graph(NamedTuple):
    """By node. Node 0 is the position from which it was explored."""

    kinds: NDArray[np.int8]
    figures: NDArray[np.float64]  # As in `Console`.
    views: Wholes
    firsts: NDArray[np.int32]  # A node's branches are `edges[firsts[node] : firsts[node + 1]]`.
    edges: NDArray[np.int32]


class _Frontier(NamedTuple):
    counts: Wholes
    known: HashTable  # Each position's node.
    # Saved positions, each as the words in which it differs from the one before: its size, how many differ, and then
    # each one's place and content. `entered` and `left` hold the last to do so, and its size after that.
    queue: Wholes
    entered: Wholes
    left: Wholes
    passed_up: NDArray[np.int8]  # By node: the wins that one side has just passed up. The second side's are negative.
    may_cut: bool


def explore(game: Explorer, most_nodes: int, budget: Budget, *, may_cut: bool) -> Iterator[Graph]:
    """From where the game stands, which its console must tell of.

    With `may_cut`, 1 and 0 are wins, and some branches that pass up a win are left untried. A large graph is then also
    given each time that it doubles: where luck can go on without limit, the near positions may be enough.
    """
    # The pages of these cost nothing until they are used.
    kinds, passed_up = np.zeros((2, most_nodes), np.int8)
    firsts, edges = np.zeros(most_nodes + 1, np.int32), np.zeros(_EDGES_FOR_A_NODE * most_nodes, np.int32)
    graph = Graph(kinds, np.zeros(most_nodes), np.zeros(most_nodes, np.int64), firsts, edges)
    counts, (entered, left) = np.zeros(_COUNTS, np.int64), np.zeros((2, MOST_WORDS + 1), np.int64)
    queue = np.zeros(4 * _LONGEST_ENTRY, np.int64)
    frontier, outcome = _Frontier(counts, table_for(1000), queue, entered, left, passed_up, may_cut), GOING
    while outcome != DONE:
        check(outcome := run(_expand, game, graph, frontier, budget.slice))
        budget.spend(counts[_STEPS])
        if outcome == CRAMPED:
            if may_cut and counts[_NODES] >= _NODES_OF_A_GLIMPSE and not has_room(frontier.known, counts[_NODES] + 1):
                yield _so_far(graph, counts)
            frontier = _with_room(graph, frontier)
    yield _so_far(graph, counts)


def _so_far(graph: Graph, counts: Wholes) -> Graph:
    nodes, expanded = counts[_NODES], counts[_EXPANDED]
    kinds, end = graph.kinds[:nodes].copy(), graph.firsts[expanded]
    kinds[expanded:][kinds[expanded:] != ENDED] = OPEN
    firsts = np.minimum(graph.firsts[: nodes + 1], end)
    return Graph(kinds, graph.figures[:nodes], graph.views[:nodes], firsts, graph.edges[:end])


def _with_room(graph: Graph, frontier: _Frontier) -> _Frontier:
    counts, nodes = frontier.counts, int(frontier.counts[_NODES])
    if not has_room(frontier.known, nodes + 1):
        return frontier._replace(known=table_for(nodes + 1, frontier.known))
    waiting = frontier.queue[counts[_HEAD] : counts[_TAIL]]
    is_queue_full = counts[_TAIL] + _LONGEST_ENTRY > len(frontier.queue)
    if not is_queue_full or len(waiting) > _QUEUED_WORDS_FOR_A_NODE * len(graph.kinds) + _LONGEST_ENTRY:
        raise TooLargeError
    queue = np.zeros(2 * len(waiting) + 4 * _LONGEST_ENTRY, np.int64)
    queue[: len(waiting)], counts[_HEAD], counts[_TAIL] = waiting, 0, len(waiting)
    return frontier._replace(queue=queue)


@always_compiled
def _expand(game: Explorer, graph: Graph, frontier: _Frontier, steps: int) -> int:
    counts = frontier.counts
    counts[_STEPS] = 0
    if counts[_NODES] == 0:
        _node_here(game, graph, frontier)
    while counts[_EXPANDED] < counts[_NODES]:
        node = counts[_EXPANDED]
        first, end = graph.firsts[node], graph.firsts[node + 1]
        if counts[_STEPS] >= steps or end > len(graph.edges):
            return GOING if end <= len(graph.edges) else CRAMPED
        if end > first and _is_cramped(graph, frontier):
            return CRAMPED
        if end > first and counts[_BRANCH] == 0:
            _leave_queue(frontier)
            counts[_BORN] = counts[_NODES]
            if _is_cut(game, graph, frontier, node):
                counts[_BRANCH] = end - first
        while counts[_BRANCH] < end - first:
            if _step(game, frontier, counts[_BRANCH]) == BROKEN:
                return BROKE
            if game.size() > MOST_WORDS:
                return CRAMPED
            graph.edges[first + counts[_BRANCH]] = _node_here(game, graph, frontier)
            counts[_BRANCH] += 1
            if counts[_BRANCH] < end - first and (counts[_STEPS] >= steps or _is_cramped(graph, frontier)):
                return GOING
        if frontier.may_cut:
            _note_wins_passed_up(graph, frontier, node)
        counts[_EXPANDED], counts[_BRANCH] = node + 1, 0
    return DONE


def _is_cramped(graph: Graph, frontier: _Frontier) -> bool:
    nodes, tail = frontier.counts[_NODES] + 1, frontier.counts[_TAIL] + _LONGEST_ENTRY
    return bool(nodes > len(graph.kinds) or not has_room(frontier.known, nodes) or tail > len(frontier.queue))


def _step(game: Explorer, frontier: _Frontier, branch: int) -> int:
    size = frontier.left[MOST_WORDS]
    game.heap[:size] = frontier.left[:size]
    frontier.counts[_STEPS] += 1
    return game.step(int(branch))


def _node_here(game: Explorer, graph: Graph, frontier: _Frontier) -> int:
    """Endings of one value share a node."""
    words, counts = game.console.words, frontier.counts
    kind, figure = words[KIND], int(words[FIGURE])
    key, extra = (mixed(mixed(0, figure), 0) | 1, figure & ~LOWER_HALF) if kind == ENDED else game.key()
    row = checked_row_of(frontier.known, key, extra)
    if frontier.known[row, KEY] != 0:
        return int(frontier.known[row, WORD] & LOWER_HALF)
    node = int(counts[_NODES])
    frontier.known[row, KEY], frontier.known[row, WORD], counts[_NODES] = key, extra | node, node + 1
    graph.kinds[node], graph.figures[node] = kind, game.console.figure[0]
    graph.firsts[node + 1] = min(graph.firsts[node] + words[COUNT], len(graph.edges) + 1)
    if kind != ENDED:
        _enter_queue(game, frontier)
        graph.views[node] = game.view() if kind < EVEN else 0
    return node


def _enter_queue(game: Explorer, frontier: _Frontier) -> None:
    queue, last, heap, start, size = frontier.queue, frontier.entered, game.heap, frontier.counts[_TAIL], game.size()
    end = start + 2
    for place in range(size):
        if heap[place] != last[place]:
            queue[end], queue[end + 1], last[place] = place, heap[place], heap[place]
            end += 2
    queue[start], queue[start + 1], frontier.counts[_TAIL] = size, end - start, end


def _leave_queue(frontier: _Frontier) -> None:
    queue, start = frontier.queue, frontier.counts[_HEAD]
    frontier.left[MOST_WORDS], frontier.counts[_HEAD] = queue[start], start + queue[start + 1]
    for at in range(start + 2, start + queue[start + 1], 2):
        frontier.left[queue[at]] = queue[at + 1]


def is_win(graph: Graph, node: int, child: int) -> bool:
    """Whether a choice ends the game, and the side that makes it wins."""
    return bool(graph.kinds[child] == ENDED and graph.figures[child] == (graph.kinds[node] == FIRST_SIDE))


def _sign(graph: Graph, node: int) -> int:
    return 1 if graph.kinds[node] == FIRST_SIDE else -1


def _is_cut(game: Explorer, graph: Graph, frontier: _Frontier, node: int) -> bool:
    """Where a side has passed up wins for long enough and has another, that becomes its only branch."""
    if graph.kinds[node] >= EVEN or _sign(graph, node) * frontier.passed_up[node] < _MOST_WINS_PASSED_UP:
        return False
    first, end = graph.firsts[node], graph.firsts[node + 1]
    for branch in range(end - first):
        if _step(game, frontier, branch) == ENDED and game.console.figure[0] == (graph.kinds[node] == FIRST_SIDE):
            graph.edges[first:end] = UNTRIED
            graph.edges[first + branch] = _node_here(game, graph, frontier)
            return True
    return False


def _note_wins_passed_up(graph: Graph, frontier: _Frontier, node: int) -> None:
    children, count = graph.edges[graph.firsts[node] : graph.firsts[node + 1]], int(frontier.passed_up[node])
    if graph.kinds[node] < EVEN:
        sign, has_win = _sign(graph, node), False
        for child in children:
            has_win |= child != UNTRIED and is_win(graph, node, child)
        count = sign * (max(sign * count, 0) + 1) if has_win else 0
    for child in children:
        if child >= frontier.counts[_BORN]:
            frontier.passed_up[child] = count
