"""The designer's functions inside things that are not functions, such as what `numba.vectorize` returns."""

import functools
import inspect
import types
from typing import Any


def compiled_apart(value: Any) -> list[Any]:
    """The functions and declared types of something that Numba compiles by itself, if `value` is such a thing."""
    if not type(value).__module__.startswith("numba."):
        return []
    if layout := getattr(value, "class_type", None):
        accessors = [each for pair in layout.jit_props.values() for each in pair.values()]
        return [repr(layout.struct), *layout.jit_methods.values(), *layout.jit_static_methods.values(), *accessors]
    holders = [value, *(getattr(value, name, None) for name in ("_dispatcher", "gufunc_builder"))]
    inside = [*(getattr(each, "py_func", None) for each in holders), getattr(value, "__wrapped__", None)]
    # Without declared types, the list of types grows with each new call.
    declared = repr(getattr(value, "types", None)) if getattr(value, "_frozen", False) else None
    functions = [each for each in inside if inspect.isfunction(each)][:1]
    return [*functions, declared, str(getattr(value, "signature", ""))] if functions else []


def is_namespace(value: Any) -> bool:
    """Whether it is a class that only holds constants and functions, as a module does."""
    return type(value) is type and value.__bases__ == (object,) and "__init__" not in vars(value)


def spelled_out(bound: "functools.partial[Any]") -> types.FunctionType:
    """A plain function that does what a `functools.partial` does."""
    scope = {"function": bound.func, **{f"given_{place}": value for place, value in enumerate(bound.args)}}
    passed, taken = list(scope)[1:], []
    for each in inspect.signature(bound).parameters.values():
        has_default = each.default is not each.empty
        scope[f"default_{each.name}"] = each.default
        if each.name in bound.keywords:
            passed.append(f"{each.name}=default_{each.name}")
        else:
            taken.append(f"{each.name}=default_{each.name}" if has_default else each.name)
            passed.append(f"{each.name}={each.name}")
    function: types.FunctionType = eval(f"lambda {', '.join(taken)}: function({', '.join(passed)})", scope)
    return function
