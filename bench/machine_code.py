"""Counts vector instructions in the code that the card game's hot loops compile to."""

import platform
import re
from typing import Any

from bench.timing import figure, skipped
from tabletop_balance.simulate.compile.kernels.jit import compile_native
from tabletop_balance.simulate.games.escalpo.policy_loop import weighing_loop
from tabletop_balance.simulate.games.escalpo.rules import play_games
from tabletop_balance.strategies.escalpo.players import LIBRARY
from tests.settings import setting


def float_arithmetic(compiled: Any) -> tuple[int, int]:
    """How many x86 floating-point instructions work on many games at once, and how many on one."""
    kinds = re.findall(r"\bv?(?:add|sub|mul|div|min|max)([ps])[sd]\b", compiled._library.get_asm_str())
    return kinds.count("p"), kinds.count("s")


def _show(name: str, compiled: Any) -> None:
    vector, scalar = float_arithmetic(compiled)
    on_vectors = len(re.findall(r"^.*%[yz]mm.*$", compiled._library.get_asm_str(), re.MULTILINE))
    figure(name, f"{on_vectors:,} on wide registers; float arithmetic: {vector} vector, {scalar} scalar")


def vectors() -> None:
    """Instructions in the generated code, for six players"""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        skipped("instructions", "only x86 code is read")
        return
    _show("the kernel", compile_native(play_games))
    for strategy in LIBRARY:
        roles = {"survivor": "random", "killer": "random", strategy.role: strategy.name}
        player = setting("escalpo", players=6, mode="essential", **roles).strategies[strategy.role]
        loop = compile_native(weighing_loop(player.policies[strategy.role], 6), flat=True)
        _show(f"{strategy.role} {strategy.name}", loop)
