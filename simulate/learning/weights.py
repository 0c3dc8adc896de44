"""A player's weights outside a training: fresh, carried over to a game much like its own, softened or sharpened."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.encoding import Column, Encoding
from tabletop_balance.simulate.learning.layout import WIDTH
from tabletop_balance.simulate.learning.memory import Rollout
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Catalogue, DecisionShape, GameShape
from tabletop_balance.simulate.learning.survey import with_items

# Between the logits of the best option and the worst in a typical view, with 1 more for each doubling of the options.
_SOFT_GAP = 2
_SOFTENING_VIEWS = 200
_SHARPER = 2  # A power of 2, so that the weights still fit the 16 bits that are stored.
_COLUMNS_TO_A_CHANNEL = 4


def fresh_player(encoding: Encoding, seed: int) -> LearnedPlayer:
    """It plays at random. Seats, characters and kinds start at 0, so that it begins with no prejudice among them."""
    generator = np.random.Generator(np.random.PCG64(seed))
    weights = np.zeros((encoding.rows, WIDTH), np.float32)

    def noise(rows: int, spread: float) -> NDArray[np.float64]:
        return (generator.random((rows, WIDTH)) - 0.5) * 12**0.5 * spread

    weights[:WIDTH] = noise(WIDTH, (2 / WIDTH) ** 0.5)
    weights[[encoding.first_row("decision", each.name) for each in encoding.shape.decisions]] = noise(1, 0.3)
    amounts = [encoding.first_row("column", name) for name in encoding.columns]
    spread = 0.7 / max(1, len(amounts) + _COLUMNS_TO_A_CHANNEL * len(encoding.channels)) ** 0.5
    weights[amounts] = noise(len(amounts), spread)
    spreads = {
        "context": 1.0,
        "pool": 1.0,
        "item traits": 0.7,
        "channel traits": 2 * spread,
        "offered": 0.3,
        "near": 0.15,
        "groups": 0.5,
    }
    for (part, _), rows in encoding.blocks.items():
        if part in spreads and (count := rows.stop - rows.start):
            weights[rows] = noise(count, spreads[part] / count**0.5)
        elif part == "local":
            weights[rows.start] = noise(1, 0.3)
    weights[encoding.seat_telling_rows(encoding.table_long_arrays)] = 0
    return LearnedPlayer(encoding, weights)


def carried_over(player: LearnedPlayer, encoding: Encoding) -> LearnedPlayer:
    """The player under an encoding surveyed from its own. Parts are matched by name, and new ones start at 0."""
    old, weights = player.encoding, np.zeros((encoding.rows, WIDTH), np.float32)
    for (part, name), rows in encoding.blocks.items():
        if (part, name) in old.blocks and part != "table":
            known = player.weights[old.blocks[part, name]]
            if part == "column":
                known = _column_rows(known, old.columns[name], encoding.columns[name])
            elif (labels := _labels(encoding, part, name)) and _labels(old, part, name):
                places = {label: place for place, label in enumerate(_labels(old, part, name))}
                known = np.vstack([known, np.zeros((1, WIDTH), np.float32)])[[places.get(each, -1) for each in labels]]
            shared = min(len(known), rows.stop - rows.start)
            weights[rows][:shared] = known[:shared]
    old_numbers = {each.name: number for number, each in enumerate(old.shape.decisions)}
    for number, decision in enumerate(encoding.shape.decisions):
        if decision.name not in old_numbers:
            continue
        old_number = old_numbers[decision.name]
        before = old.shape.decisions[old_number]
        if decision.among and before.among:
            biases = dict(
                zip(_labels(old, "outputs", decision.name), _biases(old, player.weights, before), strict=True)
            )
            _biases(encoding, weights, decision)[:] = [
                biases.get(each, 0) for each in _labels(encoding, "outputs", decision.name)
            ]
        if before == decision and _names(old) == _names(encoding):
            _, here, there = np.intersect1d(encoding.keys[number], old.keys[old_number], return_indices=True)
            encoding.table(weights, number)[here] = old.table(player.weights, old_number)[there]
        elif before.options != decision.options and not before.among:
            # The last output is no option, and must not become one.
            last = min(before.options, decision.options)
            weights[encoding.blocks["outputs", decision.name]][last:] = 0
            weights[encoding.blocks["biases", decision.name]].reshape(-1)[last:] = 0
    return LearnedPlayer(encoding, weights)


def with_rivals_alike(player: LearnedPlayer, before: GameShape) -> LearnedPlayer:
    """For one that was carried over from another table size: it reads each new rival as it read those that it knew.

    The first layer then gets their mean, and a card or space hears of each of them in full.
    """
    encoding, weights, rivals = player.encoding, player.weights.copy(), (before.players - 1, player.shape.players - 1)
    if 0 in rivals or rivals[0] == rivals[1]:
        return player
    known = _known_rivals(before, player.shape)
    for (part, name), rows in encoding.blocks.items():
        if part == "groups":
            labels = [each.split(" ", 1) for each in _labels(encoding, part, name) if each]
            likes = [[where, known.get(mark, mark)] for where, mark in labels]
            places = [labels.index(like if like in labels else own) for own, like in zip(labels, likes, strict=True)]
            weights[rows] = player.weights[rows][places]
        elif name in known and (part, known[name]) in encoding.blocks:
            like = player.weights[encoding.blocks[part, known[name]]]
            if part == "column":
                like = _column_rows(like, encoding.columns[known[name]], encoding.columns[name])
            shared = min(len(like), rows.stop - rows.start)
            weights[rows][:shared] = like[:shared] * (1 if part in ("local", "near") else rivals[0] / rivals[1])
    return LearnedPlayer(encoding, weights)


def _known_rivals(before: GameShape, shape: GameShape) -> dict[str, str]:
    """By column and channel of a field that is as long as the rivals are many: the same for a rival of before."""
    lengths = {name: length for each in before.decisions for name, length in each.fields}
    found: dict[str, str] = {}
    for decision in shape.decisions:
        catalogues = {link.field: link.catalogue for link in decision.links if link.each}
        for name, length in decision.fields:
            if length * (before.players - 1) == lengths.get(name, 0) * (shape.players - 1):
                found |= {f"{name}[{at}]": f"{name}[{at % lengths[name]}]" for at in range(length)}
                if catalogue := catalogues.get(name):
                    items = len(shape.catalogue(catalogue).items)
                    channels = [f"{name}[{at}] of {catalogue}" for at in range(length // items)]
                    found |= zip(channels, itertools.cycle(channels[: max(1, lengths[name] // items)]))
    return found


def refitted(player: LearnedPlayer, catalogues: Collection[Catalogue]) -> LearnedPlayer:
    """For a game whose sheets have been edited. It knows a card that it has never seen by its traits."""
    old, shape = player.encoding, player.shape.with_catalogues(catalogues)
    if shape == old.shape:
        return player
    if _names(old) != [each.items for each in shape.catalogues]:
        old = replace(old, keys=tuple(each[:0] for each in old.keys), own_keys={})
    return carried_over(player, with_items(replace(old, shape=shape, channels={}, traits={}), old.channels, old))


def _names(encoding: Encoding) -> list[tuple[str, ...]]:
    return [each.items for each in encoding.shape.catalogues]


def _labels(encoding: Encoding, part: str, name: str) -> Sequence[str | None]:
    """For a part that has a row for each item or mark. The outputs end with one for the reward expected."""
    shape = encoding.shape
    if part == "groups":
        marks = encoding.marks[encoding.catalogue_of_channel[name]]
        return [f"{where} {mark}" for where in ("inside", "beside") for mark in marks]
    if part == "outputs" and (among := shape.decisions[shape.number_of(name)].among):
        return *shape.catalogue(among).items, None
    catalogue = encoding.catalogue_of_channel[name] if part == "channel" else name if part == "item" else ""
    return shape.catalogue(catalogue).items if catalogue else ()


def _biases(encoding: Encoding, weights: NDArray[np.float32], decision: DecisionShape) -> NDArray[np.float32]:
    return weights[encoding.blocks["biases", decision.name]].reshape(-1)[: decision.options + 1]


def _column_rows(known: NDArray[np.float32], old: Column, new: Column) -> NDArray[np.float32]:
    at_bins = old.inputs(new.low + new.step * np.arange(new.bins, dtype=np.float64))[:, 1:] @ known[1:]
    return np.vstack([known[0] * (new.spread / old.spread), at_bins], dtype=np.float32)


def softened(player: LearnedPlayer, rollout: Rollout) -> LearnedPlayer:
    """With the same order of preference in the recorded views, but less sure of it.

    An option learns in proportion to its chance, so one that was ruled out would stay so under rules that favour it.
    """
    scales = {}
    for number, decision in enumerate(player.shape.decisions):
        values = rollout.views(number)[1]
        if not len(values):
            continue
        values = values[:: -(-len(values) // _SOFTENING_VIEWS)]
        logits, allowed = player.outputs(number, values, 0, 0)[:, :-1], values[:, decision.numbers :] != 0
        gaps = np.where(allowed, logits, -np.inf).max(1) - np.where(allowed, logits, np.inf).min(1)
        # Whole numbers, so that a last bit that depends on the processor changes nothing.
        soft = _SOFT_GAP + int(np.median(allowed.sum(1)) - 1).bit_length()
        scales[number] = soft / max(soft, round(float(np.median(gaps))))
    return _with_scaled_logits(player, scales)


def sharpened(player: LearnedPlayer) -> LearnedPlayer:
    """With the same order of preference, but surer of it.

    An option loses its chance ever more slowly, so a training ends with some left for moves that it knows to be worse.
    That is not so in a decision that has a table, where a mix is meant.
    """
    keys = enumerate(player.encoding.keys)
    return _with_scaled_logits(player, {number: _SHARPER for number, own in keys if not len(own)})


def _with_scaled_logits(player: LearnedPlayer, scales: Mapping[int, float]) -> LearnedPlayer:
    encoding, weights = player.encoding, player.weights.copy()
    for number, scale in scales.items():
        decision = player.shape.decisions[number]
        weights[encoding.blocks["outputs", decision.name]][: decision.options] *= scale
        _biases(encoding, weights, decision)[:-1] *= scale
        for part in ("query", "option traits", "advice"):
            weights[encoding.blocks.get((part, decision.name), slice(0))] *= scale
        encoding.table(weights, number)[:, : decision.options] *= scale
    return LearnedPlayer(encoding, weights)
