"""The layers, and the public surface that releases must keep."""

import ast
import inspect
import tomllib

import pytest

import tabletop_balance as tb
from tabletop_balance._cli import balance
from tests.helpers import FIXTURES, ROOT


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("tabletop_balance"):
            yield from (f"{node.module}.{alias.name}".split(".")[1:] for alias in node.names)


@pytest.mark.parametrize("layer", ["simulate", "strategies", "reports"])
def test_a_layer_imports_only_itself_and_simulate(layer):
    used = {parts[0] for file in (ROOT / layer).rglob("*.py") for parts in imports_of(file)}
    assert used == {layer, "simulate"}


@pytest.mark.parametrize("layer", ["simulate", "reports"])
def test_shared_modules_know_no_game(layer):
    shared = [*(ROOT / layer).glob("*.py"), *(ROOT / layer).glob("native/*.py")]
    used = {part for file in shared for parts in imports_of(file) for part in parts}
    assert "errors" in used
    assert used.isdisjoint({"escalpo", "voodoo", "custom"})


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    layers = [each for layer in ("simulate", "strategies", "reports") for each in (ROOT / layer).rglob("__init__.py")]
    found = {".".join(("tabletop_balance", *each.parent.relative_to(ROOT).parts)) for each in layers}
    assert found | {"tabletop_balance", "tabletop_balance._cli"} == set(listed)


def surface():
    def parameters(name, function):
        yield name
        for place, each in enumerate(inspect.signature(function).parameters.values()):
            yield f"{name}({each.name})" if each.kind == each.KEYWORD_ONLY else f"{name}({place}: {each.name})"

    for name in tb.__all__:
        value = getattr(tb, name)
        if inspect.ismodule(value):
            yield from (f"{name}.{each}" for each in value.__all__)
            yield from (f"{name}.View.{field}" for field in value.View._fields)
        elif inspect.isfunction(value):
            yield from parameters(name, value)
        elif issubclass(value, Exception):
            yield name
        else:
            yield from parameters(name, value) if value is tb.Game else [name]
            for member, item in inspect.getmembers(value):
                if not member.startswith("_"):
                    full = f"{name}.{member}"
                    yield from parameters(full, item) if inspect.isfunction(item) else [full]
    for name, command in balance.commands.items():
        flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-")
        yield from (f"balance {name}", *(f"balance {name} {flag}" for flag in flags))


def test_the_public_surface_is_the_promised_one():
    """A line may be added to the file, and never removed."""
    assert sorted(surface()) == (FIXTURES / "public-surface.txt").read_text("utf-8").splitlines()
