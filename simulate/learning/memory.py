"""A learned player laid out for compiled code, and the rollout that it keeps of its decisions."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.kernels.code_cache import native_function
from tabletop_balance.simulate.compile.machine import NativeFunction
from tabletop_balance.simulate.learning.blueprint import blueprint_of
from tabletop_balance.simulate.learning.layout import MEMORY, STEP, WIDTH
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.shape import Arena, Bars, GameShape, UnlearnableError

_MOST_RECORDED_BYTES = 200_000_000


class FullRolloutError(UnlearnableError):
    """Fewer games might fit."""


def aligned_rows(rows: int) -> NDArray[np.float32]:
    """Zeros that start on a cache line."""
    room = np.zeros((rows + 1) * WIDTH, np.float32)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + rows * WIDTH].reshape(rows, WIDTH)


class Memory:
    """Keep it for as long as its address is in use. While it records nothing, any number of threads may share it."""

    def __init__(self, player: LearnedPlayer, bars: Bars | None = None) -> None:
        self.encoding = encoding = player.encoding
        shape = encoding.shape
        self.weights = aligned_rows(encoding.rows)
        self.weights[:] = player.folded
        starts = np.cumsum([0, *(decision.options for decision in shape.decisions)])
        self._barred = np.zeros((shape.players, starts[-1]), np.uint8)
        for (seat, name), options in (bars or {}).items():
            number = shape.number_of(name)
            self._barred[seat, starts[number] : starts[number + 1]][list(options)] = 1
        self._blueprint = blueprint = blueprint_of(encoding)
        self.most_activations = int(blueprint.decisions["activations_room"].max(initial=0))
        self.state: Any = np.zeros((), MEMORY)
        state, _by_address[self.address] = self.state, self
        state["code"], state["weights"] = compiled_choice().address, self.weights.ctypes.data
        state["decisions"], state["barred"] = blueprint.decisions.ctypes.data, self._barred.ctypes.data
        state["items"], state["neighbours"] = blueprint.items.ctypes.data, blueprint.neighbours.ctypes.data
        state["item_count"] = len(blueprint.items)
        state["wants_advice"] = state["heeds_advice"] = bool(shape.teacher)
        state["players"], state["all_options"] = shape.players, starts[-1]
        state["seat_row"], state["character_row"] = encoding.first_row("seat"), encoding.first_row("character")

    @property
    def address(self) -> int:
        return int(self.state.ctypes.data)

    def expect_rewards(self, first: int, games: int) -> NDArray[np.float32]:
        """Where these games will put each seat's reward. From here on the memory serves one thread."""
        self.rewards = np.full((games, self.encoding.shape.players), np.nan, np.float32)
        self.state["first_game"], self.state["games"], self.state["rewards"] = first, games, self.rewards.ctypes.data
        return self.rewards


_by_address: weakref.WeakValueDictionary[int, Memory] = weakref.WeakValueDictionary()


def shape_at(memory: int) -> GameShape:
    return _by_address[memory].encoding.shape


def rewards_at(memory: int) -> tuple[int, NDArray[np.float32]]:
    """The first game whose rewards the memory at this address expects, and the room for them."""
    return int(_by_address[memory].state["first_game"]), _by_address[memory].rewards


@functools.cache
def compiled_choice() -> NativeFunction:
    """Takes the arguments of `network.choose`."""
    return native_function("learned choice", _build_choice)


def _build_choice() -> Callable[..., int]:
    from tabletop_balance.simulate.learning.network import choose

    return choose


class Rollout:
    """The decisions of one batch of games. A decision with only one option allowed is left out."""

    def __init__(self, shape: GameShape) -> None:
        self.shape = shape
        self._steps, self._values = np.zeros(0, STEP), np.zeros(0, np.float32)
        self.steps, self.rewards = self._steps, np.zeros((0, shape.players), np.float32)

    def play(self, arena: Arena, memory: Memory, first: int, count: int, *, for_update: bool = False) -> None:
        """Plays these games, and holds them in place of the last. `memory` then points at this rollout.

        For an update it holds the network's activations, and not the views.
        """
        state, self.rewards = memory.state, memory.expect_rewards(first, count)
        state["is_for_update"], spare = for_update, memory.most_activations if for_update else 0
        while True:
            state["steps"], state["step_room"], state["step_count"] = self._steps.ctypes.data, len(self._steps), 0
            state["values"], state["value_room"], state["value_count"] = self._values.ctypes.data, len(self._values), 0
            arena.play(memory.address, first, count)
            steps, values = int(state["step_count"]), int(state["value_count"]) + spare
            if steps <= len(self._steps) and values <= len(self._values):
                self.steps = self._steps[:steps]
                return
            if steps * STEP.itemsize + values * 4 > _MOST_RECORDED_BYTES:
                raise FullRolloutError(
                    f"a game takes {steps // count:,} decisions, too many to learn from with views of this size. "
                    "End the game sooner, or leave something out of its views."
                )
            self._steps = np.zeros(steps * 3 // 2, STEP)
            self._values = aligned_rows(values * 3 // 2 // WIDTH + 1).reshape(-1)

    def views(self, number: int) -> tuple[NDArray[Any], NDArray[np.float32]]:
        """The step and the values of each time that one decision was made: the view, then the options allowed."""
        decision, steps = self.shape.decisions[number], self.steps[self.steps["decision"] == number]
        size = decision.numbers + decision.options
        if not len(steps):
            return steps, np.zeros((0, size), np.float32)
        return steps, np.lib.stride_tricks.sliding_window_view(self._values, size)[steps["values"]]
