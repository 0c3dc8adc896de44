"""Running a designer's Python file, afresh each time, along with the helpers that it imports from its folder."""

import __future__

import ast
import importlib.machinery
import re
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tabletop_balance.simulate.compile.diagnosis import describe_exception
from tabletop_balance.simulate.compile.inputs import INPUTS_NAME, digests, watching
from tabletop_balance.simulate.compile.isolation import AT_REST, unchanged
from tabletop_balance.simulate.compile.obstacles import Obstacle, is_collecting, refuse
from tabletop_balance.simulate.compile.reach import Reach, is_designers
from tabletop_balance.simulate.compile.source import SOURCE_NAME
from tabletop_balance.simulate.compile.unseeded import UNSEEDED_NAME, unseeded_names
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.encoding import decode
from tabletop_balance.simulate.strategy import IS_GUEST

_NOT_OWN = {*sys.stdlib_module_names, "tabletop_balance", "numpy", "numba"}
_BUILT_ON_SHEETS = {"pile", "decision", "counter"}
_FAMILY_NAME = "_balance_family"  # The global in which a loaded file keeps, by name, all that were loaded with it.


def load_file(path: Path) -> types.ModuleType:
    return _load(path, {})


def load_strategies(path: Path, play: Callable[..., Any]) -> types.ModuleType:
    """A file of strategies for the game with these rules. If it imports the game's files, it gets the game's own."""
    with unchanged(play):
        shared = _modules_behind(play)
        for module in shared.values():
            if Path(module.__file__ or "").resolve() == path.resolve():
                return module
        token = IS_GUEST.set(True)
        try:
            return _load(path, shared)
        finally:
            IS_GUEST.reset(token)


def family_of(module: types.ModuleType) -> dict[str, types.ModuleType]:
    """A loaded file and the neighbours that it imported, by name. It comes last."""
    return dict(vars(module)[_FAMILY_NAME])


def _modules_behind(play: Any) -> dict[str, types.ModuleType]:
    if family := play.__globals__.get(_FAMILY_NAME):
        return dict(family)
    reach = Reach(play)
    code = [*reach.modules, *(each.value for each in reach.changeable if callable(each.value))]
    names = {each.__name__ if isinstance(each, types.ModuleType) else each.__module__ for each in code}
    found = {name: module for name in names if (module := sys.modules.get(name)) and is_designers(module)}
    files = {name: Path(file) for name, module in found.items() if (file := vars(module).get("__file__"))}
    return {file.stem if name == "__main__" else name: found[name] for name, file in files.items()}


def _load(path: Path, shared: dict[str, types.ModuleType]) -> types.ModuleType:
    if not path.is_file():
        raise BalanceError(f"there is no file {path}. Check its name and folder.")
    module = types.ModuleType(f"balance_file_{path.stem}")
    module.__file__ = str(path)
    finder = _NeighbourFinder(path.resolve().parent)
    shared = {name: each for name, each in shared.items() if finder.would_give(name, each)}
    with AT_REST, watching() as opened:
        hidden = finder.hide_imported() | {name: sys.modules[name] for name in shared if name in sys.modules}
        sys.modules.update({**shared, module.__name__: module})
        sys.meta_path.insert(0, finder)
        try:
            _FreshLoader(module.__name__, str(path)).exec_module(module)
        except BalanceError:
            raise
        except SyntaxError as error:
            raise BalanceError(f"{error.filename or path}, line {error.lineno or 1}: {error.msg}.") from None
        except (Exception, SystemExit) as error:
            raise BalanceError(describe_exception(error, [str(path), *finder.found.values()])) from None
        finally:
            sys.meta_path.remove(finder)
            family = {name: each for name in finder.found if (each := sys.modules.pop(name, None))}
            for name in (module.__name__, *shared):
                sys.modules.pop(name, None)
            sys.modules.update(hidden)
    loaded = [module, *family.values()]
    inputs = digests(opened, path.resolve().parent)
    text = "\n".join(vars(each).get(SOURCE_NAME, "") for each in loaded)
    for name, each in shared.items():
        if re.search(rf"\b(from|import)\s+{re.escape(name)}\b", text):
            inputs |= vars(each).get(INPUTS_NAME, {})
    for each in loaded:
        vars(each).update({INPUTS_NAME: inputs, _FAMILY_NAME: family | {path.stem: module}})
    return module


class _NeighbourFinder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.found: dict[str, str] = {}

    def hide_imported(self) -> dict[str, types.ModuleType]:
        """Takes out helpers that a notebook imported earlier, which may have been edited since."""
        stale = [name for name, module in list(sys.modules.items()) if self._is_helper(name, module)]
        return {name: sys.modules.pop(name) for name in stale}

    def would_give(self, name: str, module: types.ModuleType) -> bool:
        """Whether an import of this name may mean that module: the folder has no other of the name."""
        near = self._folder.joinpath(*name.split(".")).with_suffix(".py")
        return self._may_own(name) and (not near.is_file() or near == Path(module.__file__ or "").resolve())

    def _is_helper(self, name: str, module: object) -> bool:
        file = getattr(module, "__dict__", {}).get("__file__")
        if not (self._may_own(name) and str(file).startswith(str(self._folder))):
            return False
        stem = str(self._folder.joinpath(*name.split(".")))
        return file in (f"{stem}.py", str(Path(stem, "__init__.py")))

    @staticmethod
    def _may_own(name: str) -> bool:
        return name.split(".")[0] not in _NOT_OWN

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, _target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        parents = name.split(".")[:-1]
        if not self._may_own(name) or (parents and parents[0] not in self.found):
            return None
        finder = importlib.machinery.FileFinder(str(self._folder.joinpath(*parents)), (_FreshLoader, [".py"]))
        spec = finder.find_spec(name)
        if spec is None or (spec.loader is None and importlib.machinery.PathFinder.find_spec(name, path)):
            return None
        self.found[name] = spec.origin or ""
        return spec


class _FreshLoader(importlib.machinery.SourceFileLoader):
    """Reads the source every time, since a .pyc file misses a quick edit that keeps the file's size."""

    def exec_module(self, module: types.ModuleType) -> None:
        source = decode(self.get_data(self.path), self.path)
        setattr(module, SOURCE_NAME, source)
        code = compile(source, self.path, "exec")
        if is_collecting():
            _run_despite_mistakes(ast.parse(source), code, vars(module))
        else:
            exec(code, vars(module))
        setattr(module, UNSEEDED_NAME, unseeded_names(source, self.path, vars(module)))


def _run_despite_mistakes(tree: ast.Module, whole: types.CodeType, scope: dict[str, Any]) -> None:
    """Statement by statement. One that fails only for want of what an earlier one would have made is passed over."""
    file, lost, lacks_a_sheet = whole.co_filename, set[str](), False
    for statement in tree.body:
        try:
            exec(
                compile(
                    ast.Module([statement], []), file, "exec", whole.co_flags & __future__.annotations.compiler_flag
                ),
                scope,
            )
        except (Exception, SystemExit) as error:
            declares = {getattr(node, "attr", None) for node in ast.walk(statement)}
            needs_a_sheet = lacks_a_sheet and isinstance(error, BalanceError) and declares & _BUILT_ON_SHEETS
            lacks_a_sheet |= not declares.isdisjoint(("sheet", "board", "grid"))
            if not needs_a_sheet and not (isinstance(error, NameError) and error.name in lost):
                refuse(Obstacle.of(_as_refusal(error, file, statement.lineno), file))
            lost |= set(_names_made_by(statement))


def _as_refusal(error: BaseException, file: str, line: int) -> BalanceError:
    if isinstance(error, SyntaxError):
        return BalanceError(f"{error.filename}, line {error.lineno or 1}: {error.msg}.")
    if isinstance(error, BalanceError):
        return error if ", line " in str(error) else BalanceError(f"{file}, line {line}: {error}")
    return BalanceError(describe_exception(error, [file]))


def _names_made_by(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
