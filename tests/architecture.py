"""The rules of the layout. Each takes the project's text by path, and yields what breaks it."""

import ast
import functools
import graphlib
import re
import tomllib
from pathlib import PurePosixPath

from tests.helpers import ROOT

PACKAGE = "tabletop_balance"
FOLDER = "balance"  # The package's own.
LAYERS = ("simulate", "strategies", "analysis", "reports")
TEMPLATES = f"{FOLDER}/templates/"  # A designer's files, not modules.

# By folder: where it may import from, and the parts of those that it may not.
MAY_IMPORT = {
    "simulate/": (["simulate/"], []),
    "analysis/": (["analysis/", "simulate/"], []),
    "analysis/results/": (
        ["analysis/results/", "simulate/"],
        ["simulate/engine/", "simulate/games/", "simulate/compile/kernels/"],
    ),
    "simulate/engine/": (["simulate/"], ["simulate/games/"]),
    "simulate/spreadsheets/": (
        ["simulate/"],
        ["simulate/engine/", "simulate/games/", "simulate/compile/kernels/"],
    ),
    "simulate/compile/kernels/": (["simulate/"], ["simulate/engine/", "simulate/games/"]),
    "strategies/": (["strategies/", "simulate/"], []),
    "reports/": (
        ["reports/", "analysis/", "simulate/"],
        ["simulate/engine/", "simulate/compile/kernels/"],
    ),
}
# In the package, each folder may import those before it.
_FOLDERS = [f"{FOLDER}/{name}/" for name in ("_catalog", "_study", "_runs", "_tune", "_api", "_web", "_cli")]
MAY_IMPORT |= {folder: ([""], _FOLDERS[place + 1 :]) for place, folder in enumerate(_FOLDERS)}

GAMES = "escalpo|voodoo"
# Designers copy these, so they import the public names.
COPIED = re.compile(r"simulate/games/(escalpo/rules|voodoo/(pieces|habits))\.py|strategies/voodoo\.py")
GAME_WORDS = re.compile(
    rf"(?<![a-z])({GAMES}|vud[uù]|zeca|(killer|survivor|cube|curse|artifact|ingredient)s?)(?![a-z])", re.IGNORECASE
)
# Besides the files and folders that are named after a game.
MAY_NAME_GAMES = (
    f"{FOLDER}/__init__.py",
    f"{FOLDER}/_catalog/",
    f"{FOLDER}/_study/parameters.py",
    # Each of these commands is about one game.
    f"{FOLDER}/_api/odds.py",
    f"{FOLDER}/_api/solve.py",
    f"{FOLDER}/_cli/exact.py",
    # The columns of stored runs.
    "simulate/columns.py",
)
PROMISED_KEYWORDS = ("survivor", "killer")
# All that a command or the server may import of the package's private folders.
TYPED_LAYER = (f"{PACKAGE}._api.", f"{PACKAGE}._cli.", f"{PACKAGE}._web.", f"{PACKAGE}._study.parameters.")
# The package's own names, and the `balance` command.
MAY_IMPORT_IN_INIT = (f"{FOLDER}/__init__.py", f"{FOLDER}/_cli/__init__.py")
TESTS_OWN_FOLDERS = ("tests/fixtures/", "tests/examples/", "tests/reference/")


@functools.cache
def project():
    found = {"pyproject.toml": (ROOT / "pyproject.toml").read_text("utf-8")}
    for file in (each for folder in (*LAYERS, FOLDER, "tests") for each in (ROOT / folder).rglob("*")):
        path = file.relative_to(ROOT).as_posix()
        if file.is_file() and not re.search(r"__pycache__|/\.", path):
            found[path] = file.read_text("utf-8") if file.suffix == ".py" else ""
    return found


_parse = functools.cache(ast.parse)


def modules(files, under=""):
    """The syntax tree of each module of the product."""
    own = [path for path in files if path.endswith(".py") and not path.startswith(("tests/", TEMPLATES))]
    found = {path: _parse(files[path]) for path in own if path.startswith(under)}
    assert found, f"there is no module under {under}"
    return found


def _dotted(path):
    name = re.sub(r"(/__init__)?\.py$", "", path).replace("/", ".")
    return PACKAGE + f".{name}".removeprefix(f".{FOLDER}")


@functools.cache
def _imported(tree, path, *, at_run_time=False):
    """Dotted names, those imported inside functions too."""
    names, waiting = [], [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            above = _dotted(path.replace("__init__", "init")).rsplit(".", node.level)[0] if node.level else ""
            names += [".".join(filter(None, [above, node.module, alias.name])) for alias in node.names]
        elif at_run_time and isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
            waiting += node.orelse
        else:
            waiting += ast.iter_child_nodes(node)
    return names


def import_graph(files, *, at_run_time=False):
    """The paths of our own modules that each one imports."""
    trees = modules(files)
    paths = {_dotted(path): path for path in trees}

    def home(name):
        return paths.get(name) or paths[name.rpartition(".")[0]]

    return {
        path: {home(name) for name in _imported(tree, path, at_run_time=at_run_time) if name.startswith(PACKAGE)}
        - {path}
        for path, tree in trees.items()
    }


def layers(files):
    graph = import_graph(files)
    for folder, (allowed, barred) in MAY_IMPORT.items():
        for path in modules(files, folder):
            for used in graph[path] - ({f"{FOLDER}/__init__.py"} if COPIED.fullmatch(path) else set()):
                if not used.startswith(tuple(allowed)) or used.startswith(tuple(barred)):
                    yield f"{path} imports {used}"


def no_import_circle(files):
    graph = import_graph(files, at_run_time=True)
    while True:
        try:
            return graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1]
        yield " <- ".join(circle)
        graph[circle[1]].remove(circle[0])


def only_native_touches_the_compiler(files):
    for path, tree in modules(files).items():
        reached = [ast.unparse(node) for node in ast.walk(tree) if getattr(node, "attr", "") == "core"]
        for name in [*_imported(tree, path), *reached]:
            if re.match(r"(llvmlite|numba\.core)\b", name) and not path.startswith("simulate/compile/"):
                yield f"{path} uses {name}"


def general_code_knows_no_game(files):
    """As an import, a name or a string. Comments, docstrings and a command's help may give examples."""
    for path, tree in modules(files).items():
        if not (re.search(GAMES, path) or path.startswith(MAY_NAME_GAMES)):
            yield from _game_words(tree, path)


@functools.cache
def _game_words(tree, path):
    prose, words = {node.value for node in ast.walk(tree) if _holds_prose(node)}, []
    for node in (each for each in ast.walk(tree) if each not in prose):
        for _, value in ast.iter_fields(node):
            found = isinstance(value, str | bytes) and GAME_WORDS.search(str(value))
            is_keyword = value in PROMISED_KEYWORDS and not isinstance(node, ast.Constant)
            if found and not (is_keyword and path.startswith(f"{FOLDER}/_api/")):
                words.append(f"{path}, line {node.lineno}: {found[0]}")
    return words


def _holds_prose(node):
    return isinstance(node, ast.Expr) or (isinstance(node, ast.keyword) and node.arg in ("help", "metavar"))


def init_files_import_nothing(files):
    for path, tree in modules(files).items():
        if path.endswith("/__init__.py") and path not in MAY_IMPORT_IN_INIT:
            yield from (f"{path} imports {name}" for name in _imported(tree, path))


def commands_reach_nothing_private(files):
    for path, tree in (modules(files, f"{FOLDER}/_cli/") | modules(files, f"{FOLDER}/_web/")).items():
        for name in _imported(tree, path):
            package, *parts = name.split(".")
            is_behind_the_api = name.startswith(f"{PACKAGE}._") and not name.startswith(TYPED_LAYER)
            if package == PACKAGE and (is_behind_the_api or any(part.startswith("_") for part in parts[1:])):
                yield f"{path} imports {name}"
        for node in ast.walk(tree):
            if (
                isinstance(node, ast.Attribute)
                and re.match("_[^_]", node.attr)
                and ast.unparse(node.value) not in ("self", "os")
            ):
                yield f"{path}, line {node.lineno}: {ast.unparse(node)}"


def only_slot_parses_a_slot(files):
    for path in modules(files):
        if path != "simulate/setting.py" and re.search(r'(partition|split)\("@"', files[path]):
            yield f"{path} splits a slot by hand"


def folders_of_tests_mirror_the_code(files):
    folders = {str(PurePosixPath(path).parent).removeprefix(f"{FOLDER}/_") for path in modules(files)}
    for path in files:
        folder = str(PurePosixPath(path).parent)
        is_test = path.startswith("tests/") and path.endswith(".py") and not path.startswith(TESTS_OWN_FOLDERS)
        if is_test and folder != "tests" and folder.removeprefix("tests/") not in folders:
            yield f"{path} mirrors no folder"


def the_wheel_lists_everything(files):
    listed = tomllib.loads(files["pyproject.toml"])["tool"]["setuptools"]
    packages = {_dotted(f"{PurePosixPath(path).parent}/__init__.py") for path in modules(files)}
    packages.add(f"{PACKAGE}.examples")  # `balance init` copies them.
    yield from (f"the package {name} is missing or stale" for name in packages ^ set(listed["packages"]))
    patterns = [
        f"{package.removeprefix(f'{PACKAGE}.').replace('.', '/')}/{pattern}"
        for package, own in listed["package-data"].items()
        for pattern in own
    ]
    for path in files.keys() - modules(files).keys() - {"pyproject.toml"}:
        tails = (f"/{path}", f"/{path.replace(FOLDER, PACKAGE, 1)}", f"/{path.removeprefix(f'{FOLDER}/')}")
        is_listed = any(PurePosixPath(tail).match(f"/{pattern}") for tail in tails for pattern in patterns)
        if not is_listed and not path.startswith("tests/"):
            yield f"{path} is not package data"
