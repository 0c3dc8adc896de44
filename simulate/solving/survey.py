"""What can be told of a game before any search, from its declarations and from a few games of random play."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tabletop_balance.simulate.compile.program import always_compiled
from tabletop_balance.simulate.ending import RIVALS
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.solving.exploring import (
    COUNT,
    ENDED,
    EVEN,
    Asked,
    CompiledExplorer,
    PlainExplorer,
    Wholes,
)
from tabletop_balance.simulate.solving.view_keys import mixed, value_key

_GAMES, _FORKS, _LONGEST_GAME = 40, 1500, 5000
_SAMPLES, _DEPTHS = 3000, 100


class Survey(NamedTuple):
    has_secret_choices: bool
    has_luck: bool
    has_luck_in_play: bool  # After the first choice.
    tree_digits: float  # Of the number of different games (Knuth's estimate).
    view_bits: float  # The entropies of a view's numbers, added up, which is a rough bound on how many views matter.


class Crowd(NamedTuple):
    """What many compiled games of random play show."""

    width: float  # How many positions there are at least at the widest depth, going by how often two games meet.
    positions_for_a_view: float


def why_unsolvable(design: Design, players: int) -> str:
    """Why no solution can be had, if the declarations show it."""
    if all(len(decision.options) == 1 for decision in design.decisions):
        return "nobody has a choice"
    sides = players if design.ending.kind(players) == RIVALS else len(design.ending.teams)
    if sides > 2:
        return f"it has {sides} sides, and best play is defined only for one or two"
    if players > 1 and design.box.private:
        return f"it hides something. Only its owner sees `{design.box.private[0]}`"
    return ""


def survey(match: CustomMatch, most_games: int = _GAMES) -> Survey:
    game, luck = PlainExplorer(match), random.Random(0)
    games: list[list[tuple[int, int, bool]]] = []  # Each fork's kind and count, and whether it is secret.
    views: dict[str, list[dict[object, Hashable]]] = defaultdict(list)

    def pick(kind: int, count: int, asked: Asked | None) -> int | None:
        games[-1].append((kind, count, bool(asked and asked.is_secret)))
        if asked:
            views[asked.part.name].append(dict(_numbers(asked.view)))
        return luck.randrange(count) if len(games[-1]) < _LONGEST_GAME else None

    while len(games) < most_games and sum(map(len, games)) < _FORKS:
        games.append([])
        game.play(pick)
    lucky = [[kind >= EVEN for kind, _, _ in forks] for forks in games]
    digits = [sum(math.log10(count) for _, count, _ in forks) for forks in games]
    return Survey(
        match.inputs.players > 1 and any(is_secret for forks in games for *_, is_secret in forks),
        any(map(any, lucky)),
        any(each != sorted(each, reverse=True) for each in lucky),
        max(digits) + math.log10(np.mean(10 ** (np.array(digits) - max(digits)))),
        max(map(_bits, views.values()), default=0.0),
    )


def _numbers(value: Any, place: tuple[Hashable, ...] = ()) -> Iterator[tuple[object, Hashable]]:
    """Each with its place in the view. An object counts as one."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, tuple | list | dict):
        for at, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(each, (*place, at))
    else:
        yield place, value if isinstance(value, int | float) else value_key(value)


def _bits(views: list[dict[object, Hashable]]) -> float:
    places = {place for view in views for place in view}
    columns = {tuple(view.get(place) for view in views) for place in places}
    shares = (count / len(views) for column in columns for count in Counter(column).values())
    return -math.fsum(share * math.log2(share) for share in shares)


def crowd(game: CompiledExplorer) -> Crowd:
    keys, views = np.zeros((2, _DEPTHS, _SAMPLES), np.int64)
    _sample(game, keys, views)
    widths = [0.0]
    for row in keys:
        counts = np.unique(row[row != 0], return_counts=True)[1]
        widths.append(counts.sum() ** 2 / (2 + counts @ (counts - 1)))
    return Crowd(float(max(widths)), len(np.unique(keys[views != 0])) / len(np.unique(views)))


@always_compiled
def _sample(game: CompiledExplorer, keys: Wholes, views: Wholes) -> int:
    word = 0
    for number in range(keys.shape[1]):
        kind, depth = game.start(), 0
        while kind > ENDED and depth < len(keys):
            keys[depth, number], word = game.key()[0], mixed(word, number)
            views[depth, number] = game.view() if kind < EVEN else 0
            kind, depth = game.step((word >> 16) % game.console.words[COUNT]), depth + 1
    return 0
