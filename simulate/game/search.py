"""How a learned player looks ahead in play: a tree search that its network guides (PUCT; Silver and others, 2017).

It searches a *forward model*, which is a second, pausing copy of the game with that player in every seat. The model is
brought to the question by the moves so far, and each simulation then has luck of its own. So it never knows the luck
to come. It would know a secret, which is why `secrets.py` must first find none.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.heap import heap_within, room_for_heap
from tabletop_balance.simulate.compile.intrinsics import address_of
from tabletop_balance.simulate.compile.program import always_compiled
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.stepping import DRAWS, ENDED, OPTIONS, OWN_CHOICE, PAUSED, Game, Sizes, Wholes
from tabletop_balance.simulate.rng import Stream

_MODEL_BYTES = 2**22
# In spreads of the reward: how much a seldom tried option is given, and how much worse an untried one is taken to be.
_CURIOSITY, _CAUTION = 1.5, 0.2
# Of a position's priors, the share that all options have alike. Of its outlook, the share that a random game decides.
_EVEN_SHARE, _PLAYOUT_SHARE = 0.25, 0.5
_WHIM, _TINY = 0.3, 1e-9
_LONGEST_LINE = 200  # Of questions, since a game may go round in circles.
_NO_LUCK, _AN_END = 0, 2  # In the place of a view's key, which is odd.
_UNFINISHED = -3.0  # A solo game's reward if it has no score, in spreads from the centre.


class Search(NamedTuple):
    entry: int  # Addresses of the model's code and inputs.
    inputs: int
    sizes: Sizes
    simulations: int
    reward_centre: float  # As in the player's `Encoding`.
    reward_spread: float


class _Node:
    """A position. Rewards are in spreads from the centre, as the value head gives them."""

    def __init__(self, key: int, seat: int, outlook: NDArray[np.float64], options: Wholes) -> None:
        self.key, self.seat, self.options = key, seat, options  # Of the view, if luck led here.
        self.outlook = outlook  # What each seat expects.
        self.is_exact = len(options) == 0  # Then its outlook is what best play gets.
        self.priors, self.totals, self.visits = np.zeros(len(options)), np.zeros(len(options)), np.zeros(len(options))
        # Places in the tree, where 0 is none. The positions to which luck may lead an option are a linked list.
        self.children, self.sibling = np.zeros(len(options), np.int64), 0


def new_room() -> Wholes:
    """For any model's heap and console. It serves one thread."""
    return room_for_heap(_MODEL_BYTES)


def model_in(room: Wholes, search: Search) -> Game:
    end = len(room) - stepping.console_words(search.sizes)
    room[end:] = 0
    console = stepping.console_at(address_of(room[end:]), search.sizes)
    return Game(console, heap_within(room[:end]), search.entry, search.inputs)


@always_compiled
def best_option(search: Search, room: Wholes, number: int, moves: Wholes, view: int, word: int) -> int:
    """`moves` has each answer so far, or ~seed where luck was replaced, and `view` is the question's key.

    It gives OWN_CHOICE if those moves lead to another question, as where a position was set up by hand.
    """
    game = model_in(room, search)
    status = stepping.start(game, number)
    for move in moves:
        status = stepping.step(game, move) if move >= 0 else stepping.reseed(game, ~move)
    if status != PAUSED or stepping.view_digest(game) != view:
        return OWN_CHOICE
    saved = np.zeros(stepping.saved_words(game), np.int64)
    stepping.save(game, saved)
    luck = Stream((word, word, word), 0)
    stepping.reseed(game, luck.word())
    tree = [_weighed(game, search, _NO_LUCK, luck)]
    root = tree[0]
    for place in range(len(root.options)):  # Or a game with no luck would always go the same way.
        root.priors[place] *= 1 + _WHIM * (2 * luck.fraction() - 1)
    for _ in range(search.simulations):
        stepping.restore(game, saved)
        stepping.reseed(game, luck.word())
        _simulate(game, search, tree, luck)
        if root.is_exact:
            break
    return int(root.options[_most_trusted(tree, root)])


def _simulate(game: Game, search: Search, tree: list[_Node], luck: Stream) -> None:
    """Follows the most promising options to a position that is new or exact, and tells its outlook to those above."""
    line: list[tuple[_Node, int]] = []
    node, is_new = tree[0], False
    while not (is_new or node.is_exact) and len(line) < _LONGEST_LINE:
        place = _most_promising(tree, node)
        line.append((node, place))
        if exact := _exact_child(tree, node, place):
            node = tree[exact]
        else:
            node, is_new = _follow(game, search, tree, node, place, luck)
    for above, place in line[::-1]:
        above.visits[place] += 1
        above.totals[place] += node.outlook[above.seat]
        if node.is_exact:
            _settle(search, tree, above)


def _follow(game: Game, search: Search, tree: list[_Node], node: _Node, place: int, luck: Stream) -> tuple[_Node, bool]:
    """Takes an option, and gives the position that it leads to, and whether that is new."""
    draws = game.console.words[DRAWS]
    status = _advance(game, node.options[place])
    is_sure = game.console.words[DRAWS] == draws
    key = _NO_LUCK if is_sure else stepping.view_digest(game) if status == PAUSED else _AN_END
    known = node.children[place]
    while known and tree[known].key != key:
        known = tree[known].sibling
    if known and status == PAUSED:
        return tree[known], False
    if status == PAUSED:
        child = _weighed(game, search, key, luck)
    else:  # Where the model has stopped, as on an exception, nothing new is known.
        child = _Node(key, 0, _rewards(game, search) if status == ENDED else node.outlook, node.options[:0])
    if status == PAUSED or (status == ENDED and is_sure):
        child.sibling, node.children[place] = node.children[place], len(tree)
        tree.append(child)
    return child, True


def _advance(game: Game, option: int) -> int:
    """Goes on to the next real choice."""
    status = stepping.step(game, option)
    while status == PAUSED and game.console.words[OPTIONS] == 1:
        status = stepping.step(game, game.console.options[0])
    return status


def _weighed(game: Game, search: Search, key: int, luck: Stream) -> _Node:
    """The question that waits, as the network sees it. To be asked it, the model takes a step."""
    words, options, seats, _, opinion = game.console
    seat, sides, draws = int(words[stepping.SEAT]), int(words[stepping.SIDES]), words[DRAWS]
    node = _Node(key, seat, seats[stepping.SIDE].copy(), options[: words[OPTIONS]].copy())
    opinion[:] = 0
    status = stepping.step(game, OWN_CHOICE)
    # The network speaks only for its own side. The others share what is left of the win.
    own, own_side = float(opinion[0]), node.outlook[seat]
    left = (1 - search.reward_centre - search.reward_spread * own) / max(sides - 1, 1)
    for each in range(len(node.outlook)):
        node.outlook[each] = own if node.outlook[each] == own_side else _in_spreads(search, left)
    # A trained player is too sure of itself to try what it has not thought of.
    for place in range(len(node.options)):
        node.priors[place] = math.sqrt(opinion[1 + node.options[place]])
    node.priors *= (1 - _EVEN_SHARE) / max(node.priors.sum(), _TINY)
    node.priors += _EVEN_SHARE / len(node.options)
    # The value head misjudges positions that self-play never met, and a random game from here errs in other ways.
    # Where luck comes in, that game would be only noise.
    for _ in range(_LONGEST_LINE):
        if status != PAUSED or words[DRAWS] != draws:
            break
        status = stepping.step(game, options[luck.below(words[OPTIONS])])
    if status == ENDED and words[DRAWS] == draws:
        node.outlook += _PLAYOUT_SHARE * (_rewards(game, search) - node.outlook)
    return node


def _rewards(game: Game, search: Search) -> NDArray[np.float64]:
    rewards: NDArray[np.float64] = game.console.seats[stepping.REWARD].copy()
    for seat in range(len(rewards)):
        rewards[seat] = _UNFINISHED if math.isnan(rewards[seat]) else _in_spreads(search, rewards[seat])
    return rewards


def _in_spreads(search: Search, reward: float) -> float:
    return (reward - search.reward_centre) / search.reward_spread


def _most_promising(tree: list[_Node], node: _Node) -> int:
    visits = node.visits.sum()
    untried = (node.outlook[node.seat] + node.totals.sum()) / (1 + visits) - _CAUTION
    curiosity, best, highest = _CURIOSITY * math.sqrt(1 + visits), 0, -math.inf
    for place in range(len(node.options)):
        if child := _exact_child(tree, node, place):
            promise = tree[child].outlook[node.seat]
        else:
            promise = node.totals[place] / node.visits[place] if node.visits[place] else untried
            promise += curiosity * node.priors[place] / (1 + node.visits[place])
        if promise > highest:
            best, highest = place, promise
    return best


def _exact_child(tree: list[_Node], node: _Node, place: int) -> int:
    """The exact position to which an option surely leads, or 0."""
    child = int(node.children[place])
    return child if child and tree[child].is_exact and tree[child].key == _NO_LUCK else 0


def _settle(search: Search, tree: list[_Node], node: _Node) -> None:
    """A position is exact once all its options are, or one of them is a whole win (Winands and others, 2008)."""
    best, is_open = 0, False
    for place in range(len(node.options)):
        child = _exact_child(tree, node, place)
        is_open = is_open or not child
        if child and (not best or tree[child].outlook[node.seat] > tree[best].outlook[node.seat]):
            best = child
    has_wins = search.reward_centre == search.reward_spread == 0.5
    if best and (not is_open or (has_wins and tree[best].outlook[node.seat] >= 1)):
        node.is_exact, node.outlook = True, tree[best].outlook


def _most_trusted(tree: list[_Node], root: _Node) -> int:
    """The option that was tried most, or an exact one that is better than that one seems."""
    best, most = -1, -1.0
    for place in range(len(root.options)):
        if root.visits[place] > most and not _exact_child(tree, root, place):
            best, most = place, root.visits[place]
    highest = -math.inf if most <= 0 or root.is_exact else root.totals[best] / most
    for place in range(len(root.options)):
        child = _exact_child(tree, root, place)
        # Of options that all lose, the one that took longest to refute is the hardest for a rival to find.
        if child and (worth := tree[child].outlook[root.seat] + _TINY * root.visits[place]) > highest:
            best, highest = place, worth
    return best
