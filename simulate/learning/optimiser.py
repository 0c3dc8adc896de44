"""A player's weights while they are being trained."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.kernels.code_cache import native_function
from tabletop_balance.simulate.compile.machine import NativeFunction
from tabletop_balance.simulate.learning.encoding import Encoding
from tabletop_balance.simulate.learning.gae_lambda import GaeLambda
from tabletop_balance.simulate.learning.layout import FOLD, MATRIX, TRACE, UPDATE, WIDTH
from tabletop_balance.simulate.learning.memory import Memory, Rollout, aligned_rows
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Bars
from tabletop_balance.simulate.learning.weight_tying import WeightTying

_BATCHES_PER_LOOK = 4
# The parts of the network that are preconditioned, by the layer that they feed. Others have plain Adam.
_LAYERS = {
    **dict.fromkeys(("decision", "column", "channel traits"), "first"),
    **dict.fromkeys(("item traits", "local", "near", "groups", "offered"), "items"),
    **dict.fromkeys(("hidden", "pool"), "second"),
    **dict.fromkeys(("outputs", "option traits", "advice"), "outputs"),
    **{name: name for name in ("context", "query")},
}
_MOST_ROWS_TOGETHER, _MOST_BINS_TOGETHER = 448, 128  # The cost grows with the square of the rows.
# Every decision moves the weights between layers. At the full pace, most units are pushed off for good.
_PACES = {"first": 1.0, "items": 1.0, "outputs": 1.0, "second": 0.5, "context": 0.5, "query": 0.5}
# What is learned of one card or space is mostly noise, beside what is learned of its traits.
_BY_ITEM, _PACE_OF_ONE_ITEM = ("item", "channel"), 0.2
_VALUE_WEIGHT, _VALUE_WEIGHT_IF_WIDE = 0.5, 1.2  # There the reward expected is the harder thing to learn.
_DOUBT = 2.5  # Times the square of the entropy's weight, so that it is gone well before that.
# Whatever tells seats, characters or kinds apart fades unless the games keep bearing it out.
_DECAY = {"seat": 0.1, "character": 0.1, "table": 0.01, "": 0.03}
_LARGEST_WEIGHT = 30_000  # That 16 bits hold, once sharpened.


class Optimiser:
    def __init__(self, player: LearnedPlayer, magnet: float, bars: Bars | None = None, is_wide: bool = False) -> None:
        self.memory, encoding = Memory(player, bars), player.encoding
        seats, characters = encoding.blocks["seat", ""], encoding.blocks["character", ""]
        self._seats, self._characters = WeightTying(player.weights[seats]), WeightTying(player.weights[characters])
        members = characters.stop - seats.start
        self.arrays: dict[str, Any] = {
            **{name: aligned_rows(encoding.rows) for name in ("weights", "gradient", "momentum", "squares", "average")},
            **{name: np.ones(encoding.rows, np.float32) for name in ("decay", "pace")},
            "evidence": aligned_rows(members),
            "leaders": np.zeros(members, np.int64),
        }
        self.arrays["weights"][:], self.arrays["average"][:] = player.weights, self.memory.weights
        for (part, _), rows in encoding.blocks.items():
            self.arrays["decay"][rows] = _DECAY.get(part, _DECAY[""])
            self.arrays["pace"][rows] = _PACE_OF_ONE_ITEM if part in _BY_ITEM else 1
        for decision in filter(encoding.weighs_items, encoding.shape.decisions):
            self.arrays["pace"][encoding.blocks["outputs", decision.name]] = _PACE_OF_ONE_ITEM
        matrices = _matrices(encoding)
        for layer, numbers in matrices:
            self.arrays["pace"][numbers] = _PACES[layer]
        self.matrices = [_matrix_arrays(numbers) for _, numbers in matrices]
        most = max(each["left"].size for each in self.matrices)
        self.arrays |= {
            "lone_rows": np.setdiff1d(np.arange(encoding.rows), np.concatenate([each for _, each in matrices])),
            "matrices": np.array(list(map(_matrix_record, self.matrices)), MATRIX),
            "workspace": aligned_rows(4 * most // WIDTH),
            "folds": np.array(
                [
                    (first, len(shares), base, shares.shape[1], shares.ctypes.data)
                    for first, base, shares in encoding.folds
                ],
                FOLD,
            ),
        }
        # An array as long as the table may be one number a seat, or three dice for three players. If it goes by seat
        # and the seats are alike, its places matter equally, and stay unread. The games prove when they do not.
        firsts = {name: [rows.start for rows in places] for name, places in encoding.table_long_arrays.items()}
        self._places = {name: (rows, WeightTying(player.weights[rows])) for name, rows in firsts.items()}
        self._held = np.zeros(0, np.intp)
        self._tie()
        self._gae_lambda, self._batches = GaeLambda(), 0
        self.update: Any = np.zeros((), UPDATE)
        update = self.update
        for name, array in self.arrays.items():
            update[name] = array.ctypes.data
        update["rows"], update["members"], update["unsettled"] = encoding.rows, members, 1
        update["lone_count"], update["fold_count"] = len(self.arrays["lone_rows"]), len(encoding.folds)
        update["matrix_count"] = len(matrices)
        update["value_weight"], update["magnet"] = _VALUE_WEIGHT_IF_WIDE if is_wide else _VALUE_WEIGHT, magnet
        update["reward_centre"], update["reward_spread"] = encoding.reward_centre, encoding.reward_spread
        self._learn = compiled_update()

    def learn(
        self, rollout: Rollout, rate: float, entropy: float, averaged_decisions: float, imitation: float = 0.0
    ) -> None:
        """Learns from the games that its memory has just played for an update.

        The average looks about `averaged_decisions` back.
        """
        if not (decisions := len(rollout.steps)):
            return
        update, traces = self.update, np.empty(rollout.rewards.size, TRACE)
        update["traces"], update["imitation"], update["doubt"] = traces.ctypes.data, imitation, _DOUBT * entropy**2
        update["rate"], update["entropy"], update["gae_lambda"] = rate, entropy, self._gae_lambda.value
        update["averaging"] = min(1, decisions / averaged_decisions)
        evidence, players = self.arrays["evidence"], rollout.shape.players
        evidence[:], self.arrays["momentum"][self._held] = 0, 0  # Then a held row's momentum tells of this batch alone.
        self._learn(self.memory.address, update.ctypes.data)
        # Exploring moves are weighed out only for those who moved before them, which itself makes seats differ.
        if not self.memory.state["exploration"]:
            self._characters.observe(evidence[players:])
            if not imitation:  # A script may well favour a seat for no reason, as in breaking a tie.
                self._observe_seats(evidence[:players])
            self._tie()
            if self._batches % _BATCHES_PER_LOOK == 0:
                self._gae_lambda.observe(
                    rollout, self.memory.encoding.reward_centre, self.memory.encoding.reward_spread
                )
            self._batches += 1

    def player(self) -> LearnedPlayer:
        """The average of recent weights, which is steadier than the last, rounded to the 16 bits that are stored."""
        encoding = self.memory.encoding
        average = encoding.folded(self.arrays["average"], -1)
        weights = np.clip(average, -_LARGEST_WEIGHT, _LARGEST_WEIGHT).astype(np.float16)
        return LearnedPlayer(encoding, weights.astype(np.float32))

    def _observe_seats(self, evidence: NDArray[np.float32]) -> None:
        self._seats.observe(evidence)
        for rows, places in self._places.values():
            if places.all_alike and self._seats.all_alike:
                places.observe(self.arrays["momentum"][rows])

    def _tie(self) -> None:
        players = len(self._seats.leaders)
        self.arrays["leaders"][:players] = self._seats.leaders
        self.arrays["leaders"][players:] = self._characters.leaders + players
        by_seat = [name for name, (_, places) in self._places.items() if places.all_alike and self._seats.all_alike]
        self.arrays["pace"][self._held] = 1
        self._held = self.memory.encoding.seat_telling_rows(by_seat)
        self.arrays["pace"][self._held] = 0


def _matrices(encoding: Encoding) -> list[tuple[str, NDArray[np.int64]]]:
    """The rows that move together, with the layer that they feed.

    Left out are those that tell one card, space or value from very many, and those that may be held still.
    """
    alone = {
        row for places in encoding.table_long_arrays.values() for rows in places for row in range(rows.start, rows.stop)
    }
    for decision in encoding.shape.decisions:
        if encoding.weighs_items(decision) or decision.options > _MOST_ROWS_TOGETHER:
            alone.update(encoding.first_row("outputs", decision.name) + np.arange(decision.options))
    for name, column in encoding.columns.items():
        if column.bins > _MOST_BINS_TOGETHER:
            alone.update(encoding.first_row("column", name) + 1 + np.arange(column.bins))
    by_layer: dict[tuple[str, str], list[int]] = defaultdict(list)
    for (part, name), rows in encoding.blocks.items():
        if part in _LAYERS:
            by_layer[_LAYERS[part], name * (part == "query")] += sorted(set(range(rows.start, rows.stop)) - alone)
    return [
        (layer, numbers)
        for (layer, _), rows in by_layer.items()
        if rows
        for numbers in np.array_split(np.array(rows, np.int64), -(-len(rows) // _MOST_ROWS_TOGETHER))
    ]


def _matrix_arrays(numbers: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
    padded = -(-len(numbers) // WIDTH) * WIDTH
    arrays: dict[str, NDArray[Any]] = {
        "rows": numbers,
        "momentum": aligned_rows(padded),
        "squares": aligned_rows(padded),
    }
    for side, size in (("left", padded), ("right", WIDTH)):
        arrays[side], arrays[f"{side}_basis"] = (
            aligned_rows(size * size // WIDTH).reshape(size, size) for _ in range(2)
        )
        np.fill_diagonal(arrays[f"{side}_basis"], 1)
    return arrays


def _matrix_record(arrays: Mapping[str, NDArray[Any]]) -> tuple[int, ...]:
    return len(arrays["rows"]), len(arrays["left"]), *(arrays[name].ctypes.data for name in (MATRIX.names or ())[2:])


def compiled_update() -> NativeFunction:
    return native_function("learned update", _build_update)


def _build_update() -> Callable[..., int]:
    from tabletop_balance.simulate.learning.update import learn

    return learn
