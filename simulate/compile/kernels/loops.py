"""Holds a designer's compiled loops to the limits of `plugins/runaway.py`, since nothing can stop them from outside."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.analysis import compute_cfg_from_blocks

from tabletop_balance.simulate.compile import runaway
from tabletop_balance.simulate.compile.causes import RECURSION
from tabletop_balance.simulate.compile.kernels.checking import INT64, Checking, operation_of
from tabletop_balance.simulate.compile.kernels.refusals import refusal

_JOINING = (np.append, np.concatenate, np.hstack, np.vstack, np.repeat, np.tile, operator.add, operator.mul)
_FIXED = (types.ArrayIterator, types.UniTupleIter, types.RangeIteratorType)  # A range is cut short: see `_shorten`.


class LoopChecks(Checking):
    def pre_lower(self) -> None:
        super().pre_lower()
        self._steps = cgutils.alloca_once(self.builder, INT64)
        self._starts: dict[int, list[Any]] = {}  # By block, the lap counters of the `while` loops that it leads to.
        self._whiles: dict[int, tuple[Any, Any]] = {}  # By first block, the lap counter and the place.
        self._innermost: set[int] = set()
        graph = compute_cfg_from_blocks(self.blocks)
        loops = graph.loops()
        for head, loop in loops.items():
            if advances := list(self.blocks[head].find_exprs("iternext")):
                self._innermost |= set() if loops.keys() & loop.body - {head} else set(map(id, advances))
                continue
            ends = [self.blocks[label].terminator.loc for label, _ in graph.predecessors(head) if label in loop.body]
            laps = cgutils.alloca_once(self.builder, INT64)
            self._whiles[id(self.blocks[head])] = laps, min([*ends, self.blocks[head].loc], key=lambda each: each.line)
            for label in loop.entries:
                self._starts.setdefault(id(self.blocks[label]), []).append(laps)

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        for laps in self._starts.get(id(block), ()):
            self.builder.store(INT64(0), laps)
        if id(block) in self._whiles:
            laps, place = self._whiles[id(block)]
            done = self.builder.load(laps)
            self.builder.store(self.builder.add(done, INT64(1)), laps)
            is_within = self.builder.icmp_unsigned("<=", done, INT64(runaway.MOST_LAPS))
            self.stop_unless(is_within, runaway.ENDLESS_WHILE, place)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        function, operands = operation_of(expression, self.typeof)
        if expression.op == "call" and isinstance(self.typeof(expression.func.name), types.RecursiveCall):
            raise refusal(self.loc, RECURSION)  # It has no limit, and would crash the process when the stack is full.
        ranges = [each for each in operands if isinstance(self.kind(each), types.RangeType)]
        if expression.op == "getiter" and isinstance(self.kind(expression.value), types.RangeType):
            kind = self.kind(expression.value)
            iterate = self.context.get_function("getiter", result(kind))
            return iterate(self.builder, [self._shorten(self.loadvar(expression.value.name), kind)])
        if ranges and any(function is each for each in (list, set, sorted, sum, min, max, np.array)):
            self._check_length(self.call(len, self.typed(ranges[0])))
        value = super().lower_expr(result, expression)
        if expression.op == "iternext":
            self._count_step(expression, self.context.pair_second(self.builder, value, result))
        elif function == (types.List, "extend"):
            self._check_length(self.call(len, self.owner(expression)))
        elif any(function is each for each in _JOINING):
            if isinstance(result, types.List | types.UnicodeType):
                self._check_length(self.call(len, (value, result)))
            elif isinstance(result, types.Array) and expression.op == "call":
                self._check_length(self.context.make_array(result)(self.context, self.builder, value).nitems)
        return value

    def _count_step(self, advance: Any, goes_on: Any) -> None:
        """An innermost loop that is sure to end is judged only then, so that it stays as fast as it was."""
        builder = self.builder
        steps = builder.add(builder.load(self._steps), builder.zext(goes_on, INT64), flags=["nuw"])
        builder.store(steps, self._steps)
        is_within = builder.icmp_unsigned("<=", steps, INT64(runaway.MOST_STEPS))
        if id(advance) in self._innermost and isinstance(self.typeof(advance.value.name), _FIXED):
            with builder.if_then(builder.not_(goes_on)):
                self.stop_unless(is_within, runaway.ENDLESS_FOR)
        else:
            self.stop_unless(is_within, runaway.ENDLESS_FOR)

    def _shorten(self, value: Any, kind: Any) -> Any:
        """The range, cut off one step past the limit. A loop that leaves it sooner is none the worse."""
        builder, parts = self.builder, self.context.make_helper(self.builder, kind, value)
        if parts.stop.type != INT64:
            return value
        is_rising = builder.icmp_signed(">", parts.step, INT64(0))
        low, high = (
            builder.select(is_rising, *ends) for ends in ((parts.start, parts.stop), (parts.stop, parts.start))
        )
        reach = builder.mul(parts.step, INT64(runaway.MOST_STEPS + 1))
        stride = builder.select(is_rising, parts.step, builder.neg(parts.step))
        is_long = builder.icmp_signed(">", builder.sub(high, low), builder.select(is_rising, reach, builder.neg(reach)))
        is_long = builder.and_(is_long, builder.icmp_unsigned("<", stride, INT64(2**32)))  # Or `reach` has overflowed.
        parts.stop = builder.select(is_long, builder.add(parts.start, reach), parts.stop)
        return parts._getvalue()

    def _check_length(self, length: Any) -> None:
        self.stop_unless(self.builder.icmp_signed("<=", length, length.type(runaway.MOST_ENTRIES)), runaway.TOO_LONG)
