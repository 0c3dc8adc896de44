"""Keeps our small compiled functions and Numba's on disk, so that after an edit only the designer's are compiled.

A piece is known by its source, by all that it encloses, and by its arguments' types. One that encloses anything that
cannot be told apart in words is compiled afresh. Like `libraries.py`, this is only for the versions that we test.
"""

import functools
import itertools
import os
import pickle
import secrets
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import compiler, funcdesc
from numba.core.bytecode import FunctionIdentity
from numba.core.dispatcher import Dispatcher
from numba.core.environment import Environment
from numba.core.extending import _Intrinsic

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile.kernels.versions import platform
from tabletop_balance.simulate.strategy import Decision

# Every key covers our sources, and Numba's version.
_KNOWN_FOLDERS = (Path(__file__).resolve().parents[2], Path(numba.__file__).resolve().parent)
_TOLD_BY_NAME = (
    *(types.Number, types.Boolean, types.NoneType, types.Array, types.Record, types.UnicodeType),
    *(types.NumberClass, types.DType),
)


class _NamelessError(Exception):
    pass


def _number_functions_afresh() -> None:
    """Numba counts from 1 to make symbols unique, and here those of several processes are linked together."""
    FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))


_number_functions_afresh()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_number_functions_afresh)


def key_of(function: FunctionType, state: Any) -> str | None:
    try:
        described = _describe((function, state.args, state.return_type))
    except _NamelessError:
        return None
    return cache.digest("piece", described, type(state.library).__name__, state.flags.get_mangle_string(), platform())


def _describe(value: Any) -> object:
    """Whatever has a `piece_key` vouches that it says all that compiled code can depend on."""
    if value is None or type(value) in (bool, int, float, str):
        return repr(value)
    if value is bool or value is int or value is float or isinstance(value, np.dtype):  # As in `dtype=float`.
        return repr(value)
    if hasattr(value, "piece_key"):
        return type(value).__name__, _describe(value.piece_key)
    if type(value) in (tuple, list):
        return [_describe(each) for each in value]
    if isinstance(value, Decision):
        return _describe(numba.typeof(value))
    if isinstance(value, Dispatcher):
        return _describe(value.py_func), value.targetoptions.get("forceinline")
    if isinstance(value, _Intrinsic):
        return _describe(value._defn)
    if isinstance(value, FunctionType) and _is_known(value.__code__.co_filename):
        code, enclosed = value.__code__, [cell.cell_contents for cell in value.__closure__ or ()]
        enclosed = [each for each in enclosed if getattr(each, "py_func", None) is not value]  # As a merge sort does.
        place = Path(code.co_filename).parts[-2:], code.co_qualname, code.co_firstlineno, code.co_code
        return place, _describe(enclosed), _describe(value.__defaults__)
    if isinstance(value, types.BaseTuple):
        return type(value).__name__, getattr(value, "fields", None), _describe(list(value))
    if isinstance(value, types.TypeRef):
        return type(value).__name__, _describe(value.instance_type)
    if isinstance(value, types.Literal | types.Omitted):
        return type(value).__name__, _describe(value.literal_value if isinstance(value, types.Literal) else value.value)
    if isinstance(value, _TOLD_BY_NAME):
        return value.name
    raise _NamelessError


@functools.cache
def _is_known(file: str) -> bool:
    return Path(file).is_file() and any(map(Path(file).resolve().is_relative_to, _KNOWN_FOLDERS))


def keep(key: str, compiled: Any) -> None:
    result, library = compiled.signature.return_type, compiled.library
    if not library.has_dynamic_globals and not isinstance(result, types.BaseNamedTuple) and _is_plain(result):
        bitcode = library._get_module_for_linking().as_bitcode()
        cache.keep(key, pickle.dumps((compiled.fndesc.mangled_name, result, bitcode)))


def _is_plain(kind: Any) -> bool:
    return (
        all(map(_is_plain, kind))
        if isinstance(kind, types.BaseTuple)
        else isinstance(types.unliteral(kind), _TOLD_BY_NAME)
    )


def fetch(key: str, function: FunctionType, state: Any) -> Any:
    """What compiling the function would give, if it is kept."""
    if not (stored := cache.fetch(key)):
        return None
    symbol, result, bitcode = pickle.loads(stored)  # The cache holds machine code, so it is trusted already.
    library, context, flags, arguments = state.library, state.targetctx, state.flags, tuple(state.args)
    library._final_module = llvm.parse_bitcode(bitcode)
    library._finalize_final_module()
    names = function.__code__.co_varnames[: len(arguments)]
    described = (True, __name__, function.__qualname__, symbol, "", None, result, None, names, ())
    description = funcdesc.PythonFunctionDescriptor(
        *described, argtypes=arguments, inline=flags.forceinline, noalias=flags.noalias, env_name=f"{symbol}.env"
    )
    description.mangled_name = symbol
    environment = Environment.from_fndesc(description)
    entry = context.get_executable(library, description, environment)
    context.insert_user_function(entry, description, [library])
    return compiler.compile_result(
        typing_context=state.typingctx,
        target_context=context,
        entry_point=entry,
        library=library,
        signature=result(*arguments),
        objectmode=False,
        lifted=(),
        fndesc=description,
        environment=environment,
        metadata={},
        reload_init=[],
    )
