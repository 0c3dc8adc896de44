"""What the checks in a designer's running code share: how one stops the game, and how it calls compiled Python."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import RETCODE_USEREXC
from numba.core.lowering import Lower
from numba.core.unsafe.eh import exception_check

from tabletop_balance.simulate.compile.causes import UNCATCHABLE
from tabletop_balance.simulate.compile.kernels.origins import ORIGINS, Origins
from tabletop_balance.simulate.compile.kernels.refusals import Stop, at

INT64 = ir.IntType(64)
_NAME_OF_STOP = int.from_bytes(Stop.__module__.encode()[-8:], "little")  # As it shows in a pickle.


class Checking(Lower):  # type: ignore[misc]
    """Numba's translation of one function to machine code. Each subclass adds the checks of one kind."""

    @property
    def origins(self) -> Origins:
        origins: Origins = self.metadata[ORIGINS]
        return origins

    def kind(self, variable: Any) -> Any:
        """Its type, less any None."""
        kind = self.typeof(variable.name)
        return kind.type if isinstance(kind, types.Optional) else kind

    def load_as(self, variable: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), kind)

    def typed(self, variable: Any) -> tuple[Any, Any]:
        return self.load_as(variable, self.kind(variable)), self.kind(variable)

    def owner(self, call: Any) -> tuple[Any, Any]:
        """The value whose method is called, with its type."""
        return self.loadvar(call.func.name), self.typeof(call.func.name).this

    def call(self, function: Any, *typed: tuple[Any, Any]) -> Any:
        """The result of a compiled or built-in function, for values with their types."""
        context, typing = self.context, self.context.typing_context
        callee = typing.resolve_value_type(function)
        signature = callee.get_call_type(typing, tuple(types.unliteral(kind) for _, kind in typed), {})
        values = [context.cast(self.builder, *each, wanted) for each, wanted in zip(typed, signature.args, strict=True)]
        return context.get_function(callee, signature)(self.builder, values)

    def stop_unless(self, condition: Any, cause: str, place: Any = None) -> None:
        """Returns at once, since Python would often raise nothing here for a `try` to catch."""
        with self.builder.if_then(self.builder.not_(condition), likely=False):
            self.call_conv.set_static_user_exc(self.builder, Stop, (at(place or self.loc, cause),))
            self.builder.ret(RETCODE_USEREXC)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        value = super().lower_expr(result, expression)
        if (
            expression.op == "call"
            and getattr(self.typeof(expression.func.name), "typing_key", None) is exception_check
        ):
            with self.builder.if_then(value, likely=False):
                self._pass_on_stop()
        return value

    def _pass_on_stop(self) -> None:
        """Nor may a `try` catch a helper's stop. Compiled code has only the exception's pickle to know it by."""
        builder = self.builder
        raised = builder.load(self.call_conv.check_try_status(builder).excinfo)
        pickled, size = builder.extract_value(raised, 0), builder.extract_value(raised, 1)
        with cgutils.for_range(builder, builder.sub(size, size.type(7))) as loop:
            word = builder.load(builder.bitcast(builder.gep(pickled, [loop.index]), INT64.as_pointer()), align=1)
            self.stop_unless(builder.icmp_unsigned("!=", word, INT64(_NAME_OF_STOP)), UNCATCHABLE)


def operation_of(expression: Any, typeof: Any) -> tuple[Any, list[Any]]:
    """The function that an expression applies, and to which variables. A method is a pair, such as `(List, "sort")`."""
    if expression.op in ("binop", "inplace_binop"):
        function = expression.fn if expression.op == "binop" else expression.immutable_fn
        return function, [expression.lhs, expression.rhs]
    if expression.op in ("unary", "cast"):  # A cast is of what the function returns.
        return expression.fn if expression.op == "unary" else "return", [expression.value]
    if expression.op != "call" or expression.vararg is not None:
        return None, []
    kind, operands = typeof(expression.func.name), [*expression.args, *dict(expression.kws).values()]
    function = int if isinstance(kind, types.NumberClass) else getattr(kind, "typing_key", None)
    if isinstance(kind, types.BoundFunction):
        name = function[1] if isinstance(function, tuple) else str(function).rpartition(".")[2]
        function = type(kind.this), name
    return operator.pow if function is pow else function, operands
