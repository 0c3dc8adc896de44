"""A player's weights while they are being trained."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.kernels.code_cache import native_function
from tabletop_balance.simulate.compile.machine import NativeFunction
from tabletop_balance.simulate.learning.gae_lambda import GaeLambda
from tabletop_balance.simulate.learning.layout import TRACE, UPDATE
from tabletop_balance.simulate.learning.memory import Memory, Rollout, aligned_rows
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Bars
from tabletop_balance.simulate.learning.weight_tying import WeightTying

_DECISIONS_PER_MINIBATCH = 1024
_BATCHES_PER_LOOK = 4
# Every decision moves these weights together. At the full rate, most units are pushed off for good.
_HIDDEN_PACE = 0.15
_VALUE_WEIGHT = 0.5
# Whatever tells seats, characters or kinds apart fades unless the games keep bearing it out.
_DECAY = {"seat": 0.1, "character": 0.1, "column": 0.03, "table": 0.01, "": 0.01}
_LARGEST_WEIGHT = 60_000  # That 16 bits hold.


class Optimiser:
    def __init__(self, player: LearnedPlayer, magnet: float, bars: Bars | None = None) -> None:
        self.memory, encoding = Memory(player, bars), player.encoding
        seats, characters = encoding.blocks["seat", ""], encoding.blocks["character", ""]
        self._seats, self._characters = WeightTying(player.weights[seats]), WeightTying(player.weights[characters])
        members = characters.stop - seats.start
        self.arrays: dict[str, Any] = {
            **{name: aligned_rows(encoding.rows) for name in ("weights", "gradient", "momentum", "squares", "average")},
            **dict(zip(("amount_rows", "amounts"), encoding.bins, strict=True)),
            **{name: np.ones(encoding.rows, np.float32) for name in ("decay", "pace")},
            "evidence": aligned_rows(members),
            "leaders": np.zeros(members, np.int64),
        }
        self.arrays["weights"][:], self.arrays["average"][:] = player.weights, self.memory.weights
        for (part, _), rows in encoding.blocks.items():
            self.arrays["decay"][rows] = _DECAY.get(part, _DECAY[""])
            if part == "column":
                self.arrays["decay"][rows.start] = _DECAY[""]
        self.arrays["pace"][encoding.blocks["hidden", ""]] = _HIDDEN_PACE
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
        update["value_weight"], update["magnet"] = _VALUE_WEIGHT, magnet
        update["reward_centre"], update["reward_spread"] = encoding.reward_centre, encoding.reward_spread
        self._learn = compiled_update()

    def learn(self, rollout: Rollout, rate: float, entropy: float, averaged_decisions: float) -> None:
        """Learns from the games that its memory has just played for an update.

        The average looks about `averaged_decisions` back.
        """
        if not (decisions := len(rollout.steps)):
            return
        update, traces = self.update, np.empty(rollout.rewards.size, TRACE)
        minibatches = max(1, decisions // _DECISIONS_PER_MINIBATCH)
        update["traces"], update["minibatches"] = traces.ctypes.data, minibatches
        update["rate"], update["entropy"], update["gae_lambda"] = rate, entropy, self._gae_lambda.value
        update["averaging"] = min(1, decisions / minibatches / averaged_decisions)
        evidence, players = self.arrays["evidence"], rollout.shape.players
        evidence[:], self.arrays["momentum"][self._held] = 0, 0  # Then a held row's momentum tells of this batch alone.
        self._learn(self.memory.address, update.ctypes.data)
        # Exploring moves are weighed out only for those who moved before them, which itself makes seats differ.
        if not self.memory.state["exploration"]:
            self._seats.observe(evidence[:players])
            self._characters.observe(evidence[players:])
            for rows, places in self._places.values():
                if places.all_alike and self._seats.all_alike:
                    places.observe(self.arrays["momentum"][rows])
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

    def _tie(self) -> None:
        players = len(self._seats.leaders)
        self.arrays["leaders"][:players] = self._seats.leaders
        self.arrays["leaders"][players:] = self._characters.leaders + players
        by_seat = [name for name, (_, places) in self._places.items() if places.all_alike and self._seats.all_alike]
        self.arrays["pace"][self._held] = 1
        self._held = self.memory.encoding.seat_telling_rows(by_seat)
        self.arrays["pace"][self._held] = 0


def compiled_update() -> NativeFunction:
    return native_function("learned update", _build_update)


def _build_update() -> Callable[..., int]:
    from tabletop_balance.simulate.learning.update import learn

    return learn
