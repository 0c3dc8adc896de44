"""Counts vector instructions in the code that the card game's hot loops compile to."""

import platform
import re
from functools import partial

from bench.timing import figure, skipped
from tabletop_balance.simulate.compile.machine import new_machine
from tabletop_balance.simulate.compile.simd import traced
from tabletop_balance.simulate.compile.vectors import vectorised
from tabletop_balance.simulate.games.escalpo.kernel import play_games
from tabletop_balance.simulate.games.escalpo.weighing import weigh_vectors, weighing_loop
from tabletop_balance.strategies.escalpo.players import LIBRARY
from tests.settings import setting


def float_arithmetic(assembly: str) -> tuple[int, int]:
    """How many x86 floating-point instructions work on many games at once, and how many on one."""
    kinds = re.findall(r"\bv?(?:add|sub|mul|div|min|max)([ps])[sd]\b", assembly)
    return kinds.count("p"), kinds.count("s")


def _show(name: str, assembly: str) -> None:
    vector, scalar = float_arithmetic(assembly)
    on_vectors = len(re.findall(r"^.*%[yz]mm.*$", assembly, re.MULTILINE))
    figure(name, f"{on_vectors:,} on wide registers; float arithmetic: {vector} vector, {scalar} scalar")


def vectors() -> None:
    """Instructions in the generated code, for six players"""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        skipped("instructions", "only x86 code is read")
        return
    target = new_machine()
    _show("the kernel", target.emit_assembly(traced(partial(play_games, 6, 6), target)))
    for strategy in LIBRARY:
        roles = {"survivor": "random", "killer": "random", strategy.role: strategy.name}
        table = setting("escalpo", players=6, mode="essential", **roles)
        policy = table.strategies[strategy.role].policies[strategy.role]
        if policy.is_branchless:
            module = traced(partial(weigh_vectors, policy.snapshot.function, 6), target)
        else:
            module = vectorised(weighing_loop(policy.bind(6, table.rules), 6).translation.code, target)
        _show(f"{strategy.role} {strategy.name}", target.emit_assembly(module))
