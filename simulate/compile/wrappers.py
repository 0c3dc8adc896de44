"""The designer's functions inside things that are not functions, such as what `numba.vectorize` returns."""

import inspect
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
