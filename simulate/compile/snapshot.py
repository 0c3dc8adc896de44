"""A designer's function, with a fingerprint that changes with anything that it reaches."""

import builtins
import inspect
import itertools
import linecache
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.compile.inputs import INPUTS_NAME, digests
from tabletop_balance.simulate.compile.isolation import AT_REST
from tabletop_balance.simulate.compile.obstacles import Obstacle, refuse
from tabletop_balance.simulate.compile.reach import (
    BY_ANY_NAME,
    GENERATORS,
    Found,
    Reach,
    contents_of,
    globals_read,
    instructions,
    is_designers,
    names_in,
    public,
)
from tabletop_balance.simulate.compile.source import by_position, code_of, codes_in, is_ours
from tabletop_balance.simulate.compile.unseeded import CLOCK, UNSEEDED_NAME, unseeded_names
from tabletop_balance.simulate.errors import near_miss, warn

_READS_FILES = {
    "open",
    "read_text",
    "read_bytes",
    "read_csv",
    "read_excel",
    "read_json",
    "loadtxt",
    "genfromtxt",
    "load",
}
_SEEDS = ("seed", "Random", "default_rng", "RandomState")
_USE_THE_TABLE = (
    "In the rules, use table.roll, table.below, table.chance or table.shuffle. In a strategy, return weights, and the "
    "engine draws by them."
)


@dataclass(frozen=True, eq=False)
class Snapshot:
    function: Callable[..., Any]  # The designer's own, but that it takes every parameter by position.
    fingerprint: str
    layout: str  # A digest of where the designer's lines stand, which the fingerprint leaves out.
    names: frozenset[str]  # Every global and attribute that the code mentions.
    methods: frozenset[str]  # The attributes that it calls.
    files: frozenset[str]
    inputs: Mapping[str, str]  # Digests of the files that were read when it was loaded, or that it reads in play.

    @property
    def looks_outside(self) -> bool:
        """Whether play may read a file or a variable of the environment. The fingerprint may not cover that."""
        return bool(self.names & {*_READS_FILES, "environ", "getenv"})


def take_snapshot(function: Any) -> Snapshot:
    function = by_position(getattr(function, "py_func", function))
    with AT_REST:
        reach = Reach(function)
    for mistake in _mistakes(reach):
        refuse(mistake)
    read = _files_read_in_play(reach, Path(function.__code__.co_filename).parent)
    inputs = {**function.__globals__.get(INPUTS_NAME, {}), **read}
    reached = frozenset(reach.names), frozenset(reach.methods), frozenset(reach.files)
    codes = [code for each in reach.functions for code in codes_in(code_of(each))]
    layout = digest([(code.co_filename, code.co_firstlineno, code.co_linetable) for code in codes])
    return Snapshot(function, digest(reach.facts, read), layout, *reached, inputs)


def fingerprint_of(*values: object) -> str:
    """Of any values, with the code of their classes. Unlike a `repr`, it is the same in every process."""
    with AT_REST:
        reach = Reach(*values)
    folders = [Path(each.__code__.co_filename).parent for each in reach.functions[:1]]
    return digest(reach.facts, *filter(None, (_files_read_in_play(reach, each) for each in folders)))


def _files_read_in_play(reach: Reach, folder: Path) -> dict[str, str]:
    """Those that it names, if it reads any."""
    names = [text for text in reach.texts if text.isprintable()] if reach.names & _READS_FILES else []
    return digests((str(start / name) for name in names if "." in name[1:-1] for start in (Path(), folder)), folder)


def _mistakes(reach: Reach) -> Iterator[Obstacle]:
    assigned = {name for each in reach.functions for name in names_in(code_of(each), "STORE_GLOBAL")}
    for function in reach.functions:
        yield from _unusable(function, None if reach.names & BY_ANY_NAME else assigned)
        yield from _drawn_at_the_top(function.__globals__, globals_read(function), function.__code__.co_filename)
    for scope in map(vars, reach.modules):
        yield from _drawn_at_the_top(scope, sorted(reach.names & scope.keys()), str(scope.get("__file__")))
    yield from (_used_up(each) for each in reach.iterators if each.user)


def _used_up(iterator: Found) -> Obstacle:
    assert iterator.user
    code = code_of(iterator.user)
    lines = [step.positions.lineno for step in instructions(code) if step.argval == iterator.name and step.positions]
    problem = f"{iterator.name} is used up as games go by, so each game would depend on the one before"
    cure = "Make it inside the rules, or put list(...) round it."
    return Obstacle(code.co_filename, next(filter(None, lines), code.co_firstlineno), problem, cure, True)


def _drawn_at_the_top(scope: Mapping[str, Any], read: list[str], file: str) -> Iterator[Obstacle]:
    """In a script or notebook it is only a warning, since the caller may be trying random variants on purpose."""
    data = [name for name in read if not callable(scope[name]) or isinstance(scope[name], type)]
    data = [name for name in data if not isinstance(scope[name], (types.ModuleType, *GENERATORS))]
    if not data or is_ours(scope):
        return
    is_loaded = UNSEEDED_NAME in scope
    found = scope[UNSEEDED_NAME] if is_loaded else unseeded_names("".join(linecache.getlines(file)), file, dict(scope))
    for name in (name for name in data if name in found):
        where, line, problem, cure = found[name]
        mistake = Obstacle(where, line, f"{name} {problem}", cure, True)
        if is_loaded:
            yield mistake
        else:
            warn(str(mistake))


def _unusable(function: types.FunctionType, assigned: set[str] | None) -> Iterator[Obstacle]:
    """Unknown names, and what no seed could repeat. `assigned` holds the globals that play defines, if known."""
    code, scope = code_of(function), function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    enclosed = {name: each for name, cell in cells for each in contents_of(cell)}
    steps = [step for step in instructions(code) if step.opname not in ("PUSH_NULL", "EXTENDED_ARG")]
    value: Any = None
    imported: dict[str | None, Any] = {}
    for step, following in itertools.pairwise(steps):
        name, found = step.argval, None
        if step.opname == "LOAD_GLOBAL":
            value = scope.get(name, getattr(builtins, name, None))
            if assigned is not None and name not in scope and name not in assigned and not hasattr(builtins, name):
                known = [*public(scope), *code.co_varnames, *code.co_cellvars, *dir(builtins)]
                found = f'"{name}" is not defined', near_miss(name, known) or "Check its spelling, or define it first."
        elif step.opname in ("LOAD_DEREF", "LOAD_FAST"):
            value = enclosed.get(name, imported.get(name))
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM") and isinstance(value, types.ModuleType | type):
            value = getattr(value, name, None)
        elif step.opname == "IMPORT_NAME":
            value = sys.modules.get(name)
            is_near = Path(code.co_filename).with_name(f"{name.partition('.')[0] or '_'}.py").is_file()
            if is_designers(value) if value else is_near:
                found = f"{name} is imported in the middle of a game", "Import it at the top of the file."
        else:
            imported[name if step.opname.startswith("STORE_") else None] = value
            value = None
        if found := found or _unrepeatable(value, following.opname):
            line = step.positions and step.positions.lineno
            yield Obstacle(code.co_filename, line or code.co_firstlineno, *found, True)


def _unrepeatable(value: Any, next_step: str) -> tuple[str, str] | None:
    if not (isinstance(value, type) or inspect.isroutine(value)):
        return None
    owner, module = getattr(value, "__self__", None), getattr(value, "__module__", None)
    home = f"{owner.__module__}.{owner.__name__}" if isinstance(owner, type) else str(module)
    name = getattr(value, "__name__", "")
    dotted = f"{'os' if home in ('posix', 'nt') else home}.{name}"
    if value is input:
        return "input waits for a person, and nobody is there", "Declare a decision, and ask with table.choose."
    if CLOCK.fullmatch(dotted):
        return f"{dotted} cannot be repeated from a seed", _USE_THE_TABLE
    if name in _SEEDS and "random" in home and next_step in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return "this seed would give every game the same luck", "Remove it. Each game gets a seed of its own."
    return None
