"""Running a designer's Python file, afresh each time, along with the helpers that it imports from its folder."""

import importlib.machinery
import sys
import threading
import types
from collections.abc import Sequence
from pathlib import Path

from tabletop_balance.simulate.compile.diagnosis import describe_exception
from tabletop_balance.simulate.compile.inputs import INPUTS_NAME, digests, watching
from tabletop_balance.simulate.compile.source import SOURCE_NAME
from tabletop_balance.simulate.compile.unseeded import UNSEEDED_NAME, unseeded_names
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.encoding import decode

_lock = threading.RLock()


def load_file(path: Path) -> types.ModuleType:
    if not path.is_file():
        raise BalanceError(f"there is no file {path}. Check its name and folder.")
    module = types.ModuleType(f"balance_file_{path.stem}")
    module.__file__ = str(path)
    finder = _NeighbourFinder(path.resolve().parent)
    loaded: list[types.ModuleType | None] = []
    with _lock, watching() as opened:
        hidden = finder.hide_imported()
        sys.modules[module.__name__] = module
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
            for name in (module.__name__, *finder.found):
                loaded.append(sys.modules.pop(name, None))
            sys.modules.update(hidden)
    inputs = digests(opened, path.resolve().parent)
    for each in filter(None, loaded):
        setattr(each, INPUTS_NAME, inputs)
    return module


class _NeighbourFinder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.found: dict[str, str] = {}

    def hide_imported(self) -> dict[str, types.ModuleType]:
        """Takes out helpers that a notebook imported earlier, which may have been edited since."""
        stale = [name for name, module in list(sys.modules.items()) if self._is_helper(name, module)]
        return {name: sys.modules.pop(name) for name in stale}

    def _is_helper(self, name: str, module: object) -> bool:
        file = getattr(module, "__dict__", {}).get("__file__")
        stem = str(self._folder.joinpath(*name.split(".")))
        return self._may_own(name) and file in (f"{stem}.py", str(Path(stem, "__init__.py")))

    @staticmethod
    def _may_own(name: str) -> bool:
        return name.split(".")[0] not in (*sys.stdlib_module_names, "tabletop_balance", "numpy", "numba")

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
        exec(compile(source, self.path, "exec"), vars(module))
        setattr(module, UNSEEDED_NAME, unseeded_names(source, self.path, vars(module)))
