"""Which SSA values of a translated function can still affect what it does, read from its text.

A value is *needed* if a store, a call or a branch depends on it. It is *live* in a block if a needed use lies ahead. So
a variable that is only ever added to, or only told in replays, is live nowhere.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from tabletop_balance.simulate.compile.translator.module import Block, Function
from tabletop_balance.simulate.compile.translator.types import BOOL, INT, POINTER

_VALUE, _LABEL = re.compile(r"%v\d+"), re.compile(r"label %(\w+)")
_DEFINITION, _INCOMING = re.compile(r"(%v\d+) = (.*)"), re.compile(r"\[(%v\d+), %(\w+)\]")
_TYPE = re.compile(r"(?<![\w.@%])(i\d+|double|float|ptr)\b")
# Past an overflow Python plays on with the same meaning, and an `alloca` only carries a result out of a call.
_HARMLESS = re.compile(r"extractvalue \{i64, i1\} %v\d+, 1|alloca ")


class _Use(NamedTuple):
    value: str
    block: str  # For a phi, the block that the value comes from.
    user: str | None  # None if the instruction has an effect.


class Liveness:
    """It leaves out the lines that free a lap's memory, which are written later."""

    def __init__(self, function: Function, ignored: Collection[str]) -> None:
        """What is `ignored` counts as a constant."""
        self.instructions: dict[str, str] = {}
        homes, before = dict[str, str](), defaultdict[str, list[str]](list)
        uses = [use for block in function.blocks for use in self._read(block, homes)]
        for block in function.blocks:
            for label in _LABEL.findall(block.end):
                before[label].append(block.label)
        constants = {*ignored, *(name for name, text in self.instructions.items() if _HARMLESS.match(text))}
        by_user = defaultdict[str | None, list[_Use]](list)
        for use in (each for each in uses if each.value not in constants):
            by_user[use.user].append(use)
        self._live = defaultdict[str, set[str]](set)
        waiting = by_user.pop(None, [])
        while waiting:
            value, label, _ = waiting.pop()
            waiting += by_user.pop(value, ())
            labels = [label]
            while labels:
                if (label := labels.pop()) != homes.get(value) and value not in self._live[label]:
                    self._live[label].add(value)
                    labels += before[label]

    def entering(self, label: str) -> list[str]:
        """In the order in which they were made."""
        return sorted(self._live[label], key=lambda name: int(name[2:]))

    def _read(self, block: Block, homes: dict[str, str]) -> Iterator[_Use]:
        for line in (*block.phis, *block.lines, block.end):
            if not isinstance(line, str):
                continue
            name, text = found.groups() if (found := _DEFINITION.match(line)) else (None, line)
            if name:
                homes[name], self.instructions[name] = block.label, text
            if text.startswith("phi "):
                yield from (_Use(value, label, name) for value, label in _INCOMING.findall(text))
            else:
                has_effect = text.startswith("call ") and "@llvm." not in text
                yield from (_Use(each, block.label, None if has_effect else name) for each in _VALUE.findall(text))


def type_of(instruction: str) -> str:
    """Of the value that it gives."""
    how, types = instruction.partition(" ")[0], _TYPE.findall(instruction)
    given = {"icmp": BOOL, "fcmp": BOOL, "getelementptr": POINTER, "extractvalue": INT}
    return given.get(how) or str(types[-1 if " to " in instruction else how == "select"])
