"""What the values in a designer's function would be in plain Python, where Numba's types do not say.

Numba has one type for `True` and `np.True_`, widens `np.int8` as it adds, makes a float of a variable that is only
sometimes one, and is given tuples for constant lists. So each variable gets the set of its possible origins.
"""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.core import ir
from numba.extending import typeof_impl

from tabletop_balance.simulate.compile import causes
from tabletop_balance.simulate.compile.classes import ListAsTuple
from tabletop_balance.simulate.compile.kernels.refusals import refusal

ORIGINS = "balance_origins"  # Where Numba's metadata of a function keeps them.
TRUTH, WHOLE, LIST = "may be True or False", "a float that may be a whole number", "a tuple that is a list"
_SUMS = (operator.add, operator.iadd, operator.sub, operator.isub, operator.neg)
_PLAIN_ANSWERS = (operator.not_, operator.is_, operator.is_not, operator.contains)
_DIVIDING = (operator.truediv, operator.itruediv)
_CONTAINERS = (types.BaseTuple, types.List, types.DictType, types.Set)
_DEEPEST, _MOST_PLACES = 4, 32

Path = tuple[int | None, ...]  # Indices into a nest of containers. None stands for any.

typeof_impl.register(ListAsTuple)(lambda values, context: typeof_impl(tuple(values), context))


class Argument(NamedTuple):
    number: int
    path: Path = ()


class Origin(NamedTuple):
    source: Any  # The type of a NumPy value, an `Argument`, or one of the marks above.
    path: Path = ()  # Where the variable holds it. An array's type also stands for its entries.


@dataclass
class Origins:
    variables: dict[str, set[Origin]] = field(default_factory=dict)
    returned: set[Origin] = field(default_factory=set)
    returns_truth_at: Any = None
    stored: dict[int, set[Origin]] = field(default_factory=dict)  # What the function puts in an argument, by number.
    # Places that are wrong if an argument has some origin, by that argument and the cause.
    doubts: dict[tuple[Argument, str], Any] = field(default_factory=dict)
    records: set[int] = field(default_factory=set)  # The arguments that are NamedTuples.

    def all_of(self, *variables: Any) -> set[Origin]:
        return {origin for each in variables for origin in self.variables.get(each.name, ())}

    def of(self, *variables: Any) -> set[Any]:
        """The sources of the values themselves, and not of what they hold."""
        return {origin.source for origin in self.all_of(*variables) if not origin.path}

    def narrow_type(self, *variables: Any, entries: bool = False) -> Any:
        """The small or unsigned type in which NumPy would combine them, or their entries, if there is one."""
        found = self.all_of(*variables)
        sources = [each.source for each in (_entry(found) if entries else found) if not each.path]
        # Any other argument may be NumPy's, and wide. A view's fields and the settings are plain.
        sources = [each for each in sources if not isinstance(each, Argument) or each.number not in self.records]
        kinds = [each for each in sources if not isinstance(each, str)]
        if kinds and all(isinstance(each, types.Integer) for each in kinds):
            kind = np.result_type(*(each.name for each in kinds))
            return kind if kind.itemsize < 8 or kind == np.uint64 else None
        return None


def find_origins(state: Any) -> Origins:
    """Also refuses what they show to be wrong."""
    tracer = _Tracer(state)
    statements = [each for block in state.func_ir.blocks.values() for each in block.body]
    while tracer.has_grown:
        tracer.has_grown = False
        for statement in statements:
            tracer.follow(statement)
    for statement in statements:
        tracer.judge(statement)
    return tracer.origins


def _entry(found: Iterable[Origin], index: int | None = None) -> set[Origin]:
    """From the origins of a container, those of one entry."""
    entries = set()
    for source, path in found:
        if path:
            if None in (index, path[0]) or index == path[0]:
                entries.add(Origin(source, path[1:]))
        elif isinstance(source, Argument):
            entries.add(Origin(Argument(source.number, (*source.path, index)[:_DEEPEST])))
        elif isinstance(source, types.Type):
            entries.add(Origin(source))
    return entries


def _inside(found: Iterable[Origin], *path: int | None) -> set[Origin]:
    """The reverse."""
    return {Origin(each.source, (*path, *each.path)[:_DEEPEST]) for each in found if each.source != TRUTH}


def _reordered(found: Iterable[Origin]) -> set[Origin]:
    return _inside(_entry(found), None)


def _in_order(parts: Iterable[set[Origin]]) -> set[Origin]:
    return {origin for place, found in enumerate(parts) for origin in _inside(found, place)}


def _of_constant(value: Any, typing: Any) -> set[Origin]:
    if isinstance(value, np.generic | np.ndarray):
        kind = typing.resolve_value_type(value)
        return {Origin(getattr(kind, "dtype", kind))}
    if not isinstance(value, tuple):
        return set()
    found = _in_order(_of_constant(each, typing) for each in value)
    found = _reordered(found) if len(value) > _MOST_PLACES else found
    return found | {Origin(LIST)} if isinstance(value, ListAsTuple) else found


class _Tracer:
    def __init__(self, state: Any) -> None:
        self._state, self.origins, self.has_grown = state, Origins(), True
        self._of = self.origins.all_of
        assignments = (each for block in state.func_ir.blocks.values() for each in block.find_insts(ir.Assign))
        self._definitions: dict[str, list[Any]] = {}
        for each in assignments:
            self._definitions.setdefault(each.target.name, []).append(each.value)
            if isinstance(each.value, ir.Global | ir.FreeVar):
                self._add(each.target, _of_constant(each.value.value, state.typingctx))
            elif isinstance(each.value, ir.Arg) and isinstance(self._kind(each.target), types.BaseNamedTuple):
                self.origins.records.add(each.value.index)

    def _kind(self, variable: Any) -> Any:
        kind = self._state.typemap[variable.name]
        return kind.type if isinstance(kind, types.Optional) else kind

    def _add(self, variable: Any, found: set[Origin]) -> None:
        known = self.origins.variables.setdefault(variable.name, set())
        self.has_grown |= not found <= known
        known |= found

    def follow(self, statement: Any) -> None:
        if isinstance(statement, ir.Assign):
            self._add(statement.target, self._as_type(self._sources(statement), self._kind(statement.target)))
        elif isinstance(statement, ir.SetItem | ir.StaticSetItem):
            found, is_part = self._of(statement.value), isinstance(self._index_kind(statement), types.SliceType)
            self._store(statement.target, _reordered(found) if is_part else _inside(found, None))

    def _index_kind(self, access: Any) -> Any:
        index = self._index(access)
        return index and self._kind(index)

    @staticmethod
    def _index(access: Any) -> Any:
        return access.index if isinstance(access.index, ir.Var) else access.index_var

    def _store(self, container: Any, found: set[Origin], visited: frozenset[str] = frozenset()) -> None:
        """What is put in a list also shows through its other names, and in whatever holds the list."""
        if not found or container.name in visited or not isinstance(self._kind(container), _CONTAINERS):
            return
        self._add(container, found)
        visited |= {container.name}
        for value in self._definitions.get(container.name, ()):
            operation = getattr(value, "op", None)
            if isinstance(value, ir.Arg):
                self.origins.stored.setdefault(value.index, set()).update(found)
            elif isinstance(value, ir.Var) or operation == "inplace_binop":
                self._store(value.lhs if operation else value, found, visited)
            elif operation in ("getitem", "static_getitem", "getattr"):
                self._store(value.value, _inside(found, self._place(value)), visited)

    def _place(self, read: Any) -> int | None:
        kind = self._kind(read.value)
        if read.op == "getattr":
            return kind.fields.index(read.attr) if read.attr in getattr(kind, "fields", ()) else None
        is_fixed = read.op == "static_getitem" and type(read.index) is int and isinstance(kind, types.BaseTuple)
        return read.index % max(len(kind), 1) if is_fixed else None

    def _as_type(self, found: set[Origin], kind: Any) -> set[Origin]:
        if isinstance(kind, types.Array):
            narrow = {each for each in found if isinstance(each.source, types.Integer) and each.source.bitwidth < 64}
            return narrow if narrow and isinstance(kind.dtype, types.Integer) else {Origin(kind.dtype)}
        if isinstance(kind, types.Boolean):
            sources = (each.source for each in found if not each.path and not isinstance(each.source, str))
            return {Origin(TRUTH), *(Origin(each if isinstance(each, Argument) else types.boolean) for each in sources)}
        if isinstance(kind, types.Integer) and kind.bitwidth < 64:  # Its caller's type shows it to be NumPy's.
            return {Origin(kind) if isinstance(each.source, Argument) else each for each in found}
        return found if isinstance(kind, types.Float) or not isinstance(kind, types.Number) else found - {Origin(WHOLE)}

    def _converted(self, variable: Any, kind: Any) -> set[Origin]:
        """Its origins once it has been given another type."""
        is_widened = isinstance(kind, types.Float) and isinstance(self._kind(variable), types.Integer)
        return self._of(variable) | ({Origin(WHOLE)} if is_widened else set())

    def _sources(self, assignment: Any) -> set[Origin]:
        value, result = assignment.value, self._kind(assignment.target)
        operation = getattr(value, "op", None)
        if isinstance(value, ir.Arg):
            return {Origin(Argument(value.index))}
        if isinstance(value, ir.Var) or operation == "cast":
            return self._converted(value.value if operation else value, result)
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar):
            return {Origin(WHOLE)} if type(value.value) is int and isinstance(result, types.Float) else set()
        if operation in ("binop", "inplace_binop", "unary"):
            return self._of_operation(value, result)
        if operation in ("getiter", "iternext", "exhaust_iter"):
            return self._of(value.value) - {Origin(LIST)}
        if operation == "getattr" and isinstance(result, types.BoundFunction):
            return set()
        if operation == "getattr" and not isinstance(self._kind(value.value), types.BaseNamedTuple):
            return set()
        if operation in ("getitem", "static_getitem") and isinstance(self._index_kind(value), types.SliceType):
            found = self._of(value.value)
            return found if isinstance(result, types.Array) else _reordered(found) | (found & {Origin(LIST)})
        if operation in ("getitem", "static_getitem", "getattr", "pair_first"):
            return _entry(self._of(value.value), self._place(value))
        if operation == "build_tuple":
            return _in_order(map(self._of, value.items))
        if operation in ("build_list", "build_set"):
            held = getattr(result, "dtype", None)
            return {origin for each in value.items for origin in _inside(self._converted(each, held), None)}
        if operation == "build_map":
            return _inside(self._of(*(entry for _, entry in value.items)), None)
        return self._of_call(value, result) if operation == "call" else set()

    def _of_operation(self, expression: Any, result: Any) -> set[Origin]:
        operands = expression.list_vars()
        if isinstance(result, _CONTAINERS):
            joined = [each for each in operands if not isinstance(self._kind(each), types.Number)]
            found = _reordered(self._of(*joined))
            if expression.op == "inplace_binop":
                self._store(expression.lhs, found)
            return found | (self._of(*joined) & {Origin(LIST)})
        if expression.fn in _PLAIN_ANSWERS:
            return set()
        if isinstance(result, types.Array):
            narrow = self.origins.narrow_type(*operands)
            return set() if narrow is None else {Origin(getattr(types, narrow.name))}
        found = {Origin(each) for each in self.origins.of(*operands) if not isinstance(each, str)}
        if (
            expression.fn in (operator.mul, operator.imul)
            and self._may_be_truths(operands)
            and Origin(types.boolean) in found
        ):
            return found | {Origin(TRUTH)}  # NumPy multiplies them as `and`.
        stays_whole = expression.fn not in _DIVIDING and all(map(self._may_be_whole, operands))
        return found | {Origin(WHOLE)} if stays_whole else found

    def _may_be_truths(self, variables: Any) -> bool:
        return all(TRUTH in self.origins.of(each) for each in variables)

    def _may_be_whole(self, variable: Any) -> bool:
        return isinstance(self._kind(variable), types.Integer | types.Boolean) or WHOLE in self.origins.of(variable)

    def _of_call(self, call: Any, result: Any) -> set[Origin]:
        kind, arguments = self._kind(call.func), call.args
        function = getattr(kind, "typing_key", None)
        if helper := self._helper(call):
            theirs, given = helper
            for number in theirs.stored.keys() & given.keys():
                self._store(given[number], self._as_given(theirs.stored[number], given))
            return self._as_given(theirs.returned, given)
        if isinstance(kind, types.NamedTupleClass):
            named = {kind.instance_class._fields.index(name): each for name, each in dict(call.kws).items()}
            fields = dict(enumerate(arguments)) | named
            return {origin for place, each in fields.items() for origin in _inside(self._of(each), place)}
        if isinstance(getattr(kind, "this", None), _CONTAINERS):
            return self._of_method(call)
        if function is enumerate:
            return _inside(_entry(self._of(*arguments[:1])), None, 1)
        if function is zip:
            return _inside(_in_order(_entry(self._of(each)) for each in arguments), None)
        if any(function is each for each in (list, set, tuple, sorted, reversed)):
            return _reordered(self._of(*arguments))
        if function is sum or (len(arguments) == 1 and (function is min or function is max)):
            return (_entry(self._of(*arguments[:1])) | self._of(*arguments[1:])) - {Origin(TRUTH)}
        if function is min or function is max or function is abs:
            return {origin for each in arguments for origin in self._converted(each, result)} - {Origin(TRUTH)}
        is_method = isinstance(getattr(kind, "this", None), types.Array) and "item" not in str(function)
        is_numpy = isinstance(function, np.ufunc) or str(getattr(function, "__module__", "")).startswith("numpy")
        is_number = isinstance(result, types.Number | types.Boolean)
        return (
            {Origin(result)} if is_number and (is_method or is_numpy or isinstance(kind, types.NumberClass)) else set()
        )

    def _of_method(self, call: Any) -> set[Origin]:
        """Of a list, a set or a dict."""
        found: set[Origin] = set()
        for method in (each for each in self._definitions[call.func.name] if getattr(each, "op", None) == "getattr"):
            held, given = self._of(method.value), self._of(*call.args[-1:])
            if method.attr in ("append", "insert", "add"):
                self._store(method.value, _inside(given, None))
            elif method.attr in ("extend", "update"):
                self._store(method.value, _reordered(given))
            elif method.attr in ("pop", "get"):
                found |= _entry(held)
            elif method.attr in ("copy", "values"):
                found |= _reordered(held)
            elif method.attr == "items":
                found |= _inside(_entry(held), None, 1)
        return found

    def _helper(self, call: Any) -> tuple[Origins, dict[int, Any]] | None:
        """What is known of the designer's function that is called, and the variables passed to it by number."""
        kind = self._kind(call.func)
        if not isinstance(kind, types.Dispatcher):
            return None
        compiled = kind.dispatcher.overloads.get(tuple(self._state.calltypes[call].args))
        if compiled is None or ORIGINS not in (compiled.metadata or {}):
            return None
        names = kind.dispatcher.py_func.__code__.co_varnames
        given = dict(enumerate(call.args)) | {names.index(name): each for name, each in dict(call.kws).items()}
        return compiled.metadata[ORIGINS], given

    def _as_given(self, theirs: Iterable[Origin], given: dict[int, Any]) -> set[Origin]:
        """A helper's origins, with its arguments replaced by those of the variables passed."""
        found = set()
        for source, path in theirs:
            if not isinstance(source, Argument):
                found.add(Origin(source, path))
            elif source.number in given:
                passed = self._of(given[source.number])
                for index in source.path:
                    passed = _entry(passed, index)
                found |= _inside(passed, *path)
        return found

    def judge(self, statement: Any) -> None:
        if isinstance(statement, ir.Return):
            self.origins.returned |= self._of(statement.value)
            if TRUTH in self.origins.of(statement.value):
                self.origins.returns_truth_at = statement.loc
        for found, cause, place in self._doubts(statement):
            for source in (each.source for each in found if not each.path):
                if source == LIST if cause == causes.LIST_AS_INDEX else isinstance(source, types.Type):
                    raise refusal(place, cause)
                if isinstance(source, Argument):
                    self.origins.doubts[source, cause] = place

    def _doubts(self, statement: Any) -> Iterator[tuple[set[Origin], str, Any]]:
        """The values that must not be NumPy's, or as an index must not be a list, with the cause and the place."""
        step = statement.value if isinstance(statement, ir.Assign) else statement
        operation = getattr(step, "op", None)
        if isinstance(step, ir.SetItem | ir.StaticSetItem) or operation in ("getitem", "static_getitem"):
            if isinstance(self._kind(step.value if operation else step.target), types.Array) and self._index(step):
                yield self._of(self._index(step)), causes.LIST_AS_INDEX, step.loc
        elif operation == "call" and (helper := self._helper(step)):
            theirs, given = helper
            for (argument, cause), place in theirs.doubts.items():
                yield self._as_given([Origin(argument)], given), cause, place
        elif operation in ("binop", "inplace_binop", "unary"):
            operands = step.list_vars()
            if step.fn in (operator.eq, operator.ne, operator.contains):
                self._refuse_list_against_tuple(step)
            if step.fn in _SUMS and self._may_be_truths(operands):
                yield self._of(*operands), causes.NUMPY_BOOLS, step.loc
            elif not all(isinstance(self._kind(each), types.Boolean) for each in operands):
                return
            elif step.fn in (operator.is_, operator.is_not):
                yield self._of(*operands), causes.NUMPY_BOOL_IS, step.loc
            elif step.fn is operator.invert and self.origins.of(*operands) == {TRUTH}:
                raise refusal(step.loc, causes.BOOL_INVERTED)

    def _refuse_list_against_tuple(self, comparison: Any) -> None:
        """Numba puts the container of `in` on the left."""
        left = self._of(comparison.lhs)
        sides = _entry(left) if comparison.fn is operator.contains else left, self._of(comparison.rhs)
        is_known = not any(isinstance(each.source, Argument) and not each.path for side in sides for each in side)
        are_tuples = isinstance(self._kind(comparison.rhs), types.BaseTuple) and not isinstance(
            self._kind(comparison.lhs), types.Array
        )
        if is_known and are_tuples and (Origin(LIST) in sides[0]) != (Origin(LIST) in sides[1]):
            raise refusal(comparison.loc, causes.LIST_AGAINST_TUPLE)
