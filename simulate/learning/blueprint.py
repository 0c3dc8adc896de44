"""An encoding as the arrays of `layout.py`, by which compiled code reads a view."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.encoding import Encoding
from tabletop_balance.simulate.learning.layout import COLUMN, DECISION, ITEM, MOST_MARKS, PLACE, WIDTH, activations_room
from tabletop_balance.simulate.learning.shape import DecisionShape

_made: "weakref.WeakKeyDictionary[Encoding, Blueprint]" = weakref.WeakKeyDictionary()


class Blueprint:
    """Keep it for as long as its addresses are in use."""

    def __init__(self, encoding: Encoding) -> None:
        items, neighbours = list[tuple[int, int, int, float]](), list[int]()
        self._first_items, self._kept = dict[str, int](), list[NDArray[Any]]()
        for each in encoding.shape.catalogues if encoding.traits else ():
            self._first_items[each.name] = first = len(items)
            row, share = encoding.first_row("item", each.name), encoding.share_in_pool(each.name)
            for item, near in enumerate(each.neighbours or [()] * len(each.items)):
                items.append((row + item, len(neighbours), len(neighbours) + len(near), share))
                neighbours += [first + other for other in near]
        self.items, self.neighbours = np.array(items, ITEM), np.array(neighbours, np.int32)
        self.decisions = np.zeros(len(encoding.shape.decisions), DECISION)
        for number, record in enumerate(self.decisions):
            for name, value in self._decision(encoding, number).items():
                record[name] = value

    def _decision(self, encoding: Encoding, number: int) -> dict[str, int]:
        decision, keys = encoding.shape.decisions[number], encoding.keys[number]

        def row(part: str, name: str = decision.name) -> int:
            return encoding.first_row(part, name) if (part, name) in encoding.blocks else 0

        columns, places = _columns(encoding, decision), self._places(encoding, decision)
        linked = np.packbits(places["row"] != 0, bitorder="little")
        own_keys = encoding.own_keys.get(number, keys[:0])
        self._kept += [columns, keys, own_keys, places, linked]
        inputs = columns.shape[1] + int(np.count_nonzero(places["row"]))
        return {
            "numbers": decision.numbers,
            "options": decision.options,
            "first_option": sum(each.options for each in encoding.shape.decisions[:number]),
            "columns": columns.ctypes.data,
            "column_count": columns.shape[1],
            "binless_count": int(np.sum(columns[0]["bins"] == 0)),
            "activations_room": activations_room(
                decision.options, inputs, len(self.items), encoding.most_local_inputs(decision)
            ),
            "bias_row": row("decision"),
            "output_row": row("outputs"),
            "advice_row": row("advice"),
            "biases": row("biases") * WIDTH,
            "keys": keys.ctypes.data,
            "key_count": len(keys),
            "table": row("table") * WIDTH,
            "own_keys": own_keys.ctypes.data,
            "own_key_count": len(own_keys),
            "own_table": row("own table") * WIDTH,
            "places": places.ctypes.data,
            "linked": linked.ctypes.data,
            "first_item": self._first_items.get(decision.among, 0),
            "offered_row": row("offered"),
            "query_row": row("query"),
            "context_row": row("context", ""),
            "pool_row": row("pool", ""),
        }

    def _places(self, encoding: Encoding, decision: DecisionShape) -> NDArray[Any]:
        places = np.zeros(-(-decision.numbers // WIDTH) * WIDTH, PLACE)
        for name, catalogue, where, names_an_item in encoding.strands(decision):
            channel, listed = encoding.channels[name], encoding.shape.catalogue(catalogue)
            local = encoding.first_row("local", name) if channel.bins else 0
            near = encoding.first_row("near", name) if channel.bins and listed.neighbours else 0
            marks = encoding.marks[catalogue]
            mark = 1 << marks.index(name) if name in marks[:MOST_MARKS] else 0
            groups = encoding.first_row("groups", name) if channel.has_groups else 0
            own = places[where.start : where.stop : where.step]
            own[:] = (
                *(encoding.first_row("channel", name), self._first_items[catalogue], len(listed.items) * names_an_item),
                *(local, channel.bins, near, channel.per_unit, 1 / channel.spread, mark, groups, len(marks)),
            )
            for counted in ("row", "item"):
                own[counted] += np.arange(len(own), dtype=np.int32)
        return places


def blueprint_of(encoding: Encoding) -> Blueprint:
    if (found := _made.get(encoding)) is None:
        found = _made[encoding] = Blueprint(encoding)
    return found


def _columns(encoding: Encoding, decision: DecisionShape) -> NDArray[Any]:
    """By seat. Those without bins come first."""
    players, sources = encoding.shape.players, encoding.sources(decision)
    columns = np.zeros((players, len(sources)), COLUMN)
    for number, source in enumerate(sorted(sources, key=lambda source: encoding.columns[source.name].bins > 0)):
        centre, spread, sparse, low, step, bins = encoding.columns[source.name]
        row, usual = encoding.first_row("column", source.name), centre if sparse else np.nan
        columns[:, number] = (source.place, row, bins, usual, low, 1 / step, step, centre, 1 / spread)
        if source.onward >= 0:
            columns["place"][:, number] = source.place_for(np.arange(players, dtype=np.int16), players)
    return columns
