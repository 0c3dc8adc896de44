"""A learned player as bytes: a NumPy archive of plain numbers, with a JSON header. Nothing in it is ever run."""

import io
import json
import math
import zipfile
import zlib
from dataclasses import astuple
from typing import Any

import numpy as np

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning import schema
from tabletop_balance.simulate.learning.encoding import Channel, Column, Encoding
from tabletop_balance.simulate.learning.layout import MOST_ITEMS, MOST_LOCAL_INPUTS, MOST_MARKS, WIDTH
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Catalogue, DecisionShape, GameShape, Link

# Raise it whenever the same numbers would play another game: a change to the layout, the inputs or the network.
# Format 1 lacks `readers`, 2 all that is about items or a teacher, 3 own keys, and 4 a teacher's gaps.
FORMAT = 5
_WITH_GAPS = 5
_MISREAD = (ValueError, KeyError, TypeError, AttributeError, OverflowError, StopIteration, ZeroDivisionError)
_PREAMBLE = 10  # Bytes before the header of an .npy file. The last two are that header's length.


def to_bytes(player: LearnedPlayer) -> bytes:
    """Weights are kept in 16 bits, to which a training has already rounded them."""
    encoding, shape = player.encoding, player.shape
    header = {
        "format": FORMAT,
        "players": shape.players,
        "characters": shape.characters,
        "teacher": shape.teacher,
        "decisions": [
            {"name": each.name, "fields": each.fields, "options": each.options, "keys": len(keys)}
            | {"readers": schema.to_json(each.readers), "among": each.among, "links": each.links}
            | {"by_kind": each.by_kind}
            for each, keys in zip(shape.decisions, encoding.keys, strict=True)
        ],
        "catalogues": [astuple(each) for each in shape.catalogues],
        "columns": encoding.columns,
        "channels": encoding.channels,
        "traits": encoding.traits,
        "reward": [encoding.reward_centre, encoding.reward_spread],
    }
    if encoding.own_keys:
        header["own_keys"] = [(number, len(keys)) for number, keys in encoding.own_keys.items()]
    stored = io.BytesIO()
    np.savez_compressed(
        stored,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        keys=np.concatenate([np.zeros(0, np.int32), *encoding.keys, *encoding.own_keys.values()]).astype("<i4"),
        weights=player.weights.astype("<f2"),
    )
    return stored.getvalue()


def from_bytes(stored: bytes, place: str) -> LearnedPlayer:
    """`place` says where the bytes came from."""
    try:
        with zipfile.ZipFile(io.BytesIO(stored)) as archive:
            header = json.loads(_numbers(archive, "header", "u1").tobytes())
            if header["format"] > FORMAT:
                raise BalanceError(f"{place} holds a learned player from a later release. Upgrade tabletop-balance.")
            keys, weights = _numbers(archive, "keys", "<i4"), _numbers(archive, "weights", "<f2")
        encoding, rows = _encoding(header, keys), weights.reshape(-1, WIDTH).astype(np.float32)
        if header["format"] < _WITH_GAPS and encoding.shape.teacher:  # Its last rows are the advice, one a decision.
            rows = np.insert(rows, len(rows) - np.arange(len(encoding.shape.decisions)), 0, axis=0)
        player = LearnedPlayer(encoding, rows)
        _check(player)
    except (*_MISREAD, OSError, EOFError, zipfile.BadZipFile, zlib.error):
        raise BalanceError(f"{place} is damaged, or is not a learned player. Train the player again.") from None
    return player


def _numbers(archive: zipfile.ZipFile, name: str, kind: str) -> Any:
    """Not by `np.load`, which parses each header as Python: Python 3.11 can fail when two threads parse at once."""
    content = archive.read(f"{name}.npy")
    start = _PREAMBLE + int.from_bytes(content[_PREAMBLE - 2 : _PREAMBLE], "little")
    return np.frombuffer(content, kind, offset=start)


def _encoding(header: Any, keys: Any) -> Encoding:
    decisions = tuple(map(_decision, header["decisions"]))
    own = dict(header.get("own_keys", ()))
    ends = np.cumsum([*(each["keys"] for each in header["decisions"]), *own.values()], dtype=np.int64)
    parts = np.split(keys.astype(np.int32), ends)[:-1]
    centre, spread = map(float, header["reward"])
    return Encoding(
        GameShape(
            int(header["players"]),
            int(header["characters"]),
            decisions,
            tuple(map(_catalogue, header.get("catalogues", ()))),
            str(header.get("teacher", "")),
        ),
        {name: Column(*numbers) for name, numbers in header["columns"].items()},
        tuple(parts[: len(decisions)]),
        centre,
        spread,
        {name: Channel(*numbers) for name, numbers in header.get("channels", {}).items()},
        {name: {trait: tuple(scale) for trait, scale in own.items()} for name, own in header.get("traits", {}).items()},
        {range(len(decisions)).index(number): each for number, each in zip(own, parts[len(decisions) :], strict=True)},
    )


def _catalogue(stored: Any) -> Catalogue:
    name, items, traits, values, neighbours = stored
    if len(neighbours) not in (0, len(items)) or any(
        each not in range(len(items)) for own in neighbours for each in own
    ):
        raise ValueError
    return Catalogue(name, tuple(items), tuple(traits), tuple(map(tuple, values)), tuple(map(tuple, neighbours)))


def _decision(stored: Any) -> DecisionShape:
    fields = tuple((name, int(size)) for name, size in stored["fields"])
    readers, links = schema.from_json(stored.get("readers", [])), tuple(Link(*each) for each in stored.get("links", ()))
    about_items = stored.get("among", ""), links, tuple(stored.get("by_kind", ()))
    shape = DecisionShape(stored["name"], fields, int(stored["options"]), readers, *about_items)
    if any(reader.size != shape.lengths[name] for name, reader in shape.readers):
        raise ValueError
    return shape


def _check(player: LearnedPlayer) -> None:
    """Compiled code trusts these."""
    shape, columns = player.shape, player.encoding.columns.values()
    sizes = [size for each in shape.decisions for size in (each.options - 1, *(size for _, size in each.fields))]
    sound = (
        min([shape.players - 1, shape.characters, *sizes, *(column.bins for column in columns)]) >= 0
        and all(math.isfinite(sum(column)) and min(column.spread, column.step) > 1e-30 for column in columns)
        and _reads_items_soundly(player.encoding)
        and player.weights.shape == (player.encoding.rows, WIDTH)
        and np.isfinite(player.weights).all()
    )
    if not sound:
        raise ValueError


def _reads_items_soundly(encoding: Encoding) -> bool:
    shape = encoding.shape
    counts = {each.name: len(each.items) for each in shape.catalogues}
    return (
        (sum(len(each.items) for each in shape.catalogues) <= MOST_ITEMS if encoding.traits else not encoding.channels)
        and all(each.options == counts.get(each.among, each.options) for each in shape.decisions)
        and all(encoding.most_local_inputs(each) <= MOST_LOCAL_INPUTS for each in shape.decisions)
        and all(link.each >= 0 for each in shape.decisions for link in each.links)
        and all(type(each.bins) is int and each.bins >= 0 and each.per_unit > 0 for each in encoding.channels.values())
        and all(
            name in encoding.marks[catalogue][:MOST_MARKS]
            for name, catalogue in encoding.catalogue_of_channel.items()
            if encoding.channels[name].has_groups
        )
    )
