"""The layout's rules, and the public surface that releases must keep."""

import inspect
import re
from typing import Any

import pytest

import tabletop_balance as tb
from tabletop_balance._cli import balance
from tabletop_balance.simulate.game.position import Position
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.games.voodoo import pieces
from tabletop_balance.simulate.strategy import Decision, Strategy
from tests import architecture as rules
from tests.helpers import FIXTURES
from tests.simulate.games.voodoo.watching import VIEW_FIELDS as DICE_GAMES_FIELDS

OURS = "from tabletop_balance"
# For each rule: lines that break it when they are added to a file.
PLANTED = {
    rules.layers: [
        ("simulate/rng.py", f"{OURS}.reports import wording"),
        ("analysis/results/run.py", f"def f():\n    {OURS}.simulate.engine.scheduler import play"),
        ("strategies/new/deep.py", "import tabletop_balance._api.sweep"),
        ("balance/_study/grid.py", f"{OURS}._runs import runner"),
        ("reports/wording.py", "from ..strategies import roster"),
    ],
    rules.no_import_circle: [("simulate/errors.py", f"def f():\n    {OURS}.analysis.results import run")],
    rules.only_native_touches_the_compiler: [
        ("simulate/games/common.py", "from llvmlite import ir"),
        ("strategies/roster.py", "def f():\n    from numba import core"),
        ("simulate/rng.py", "import numba\nnumba.core.types"),
    ],
    rules.general_code_knows_no_game: [
        ("simulate/engine/scheduler.py", f"{OURS}.simulate.games.voodoo import odds"),
        ("simulate/game/game.py", "role = f'{1} killers'"),
        ("reports/sections/common.py", "def most_cubes(): ..."),
        ("balance/_api/new.py", "is_card_game = role == 'killer'"),
    ],
    rules.init_files_import_nothing: [("analysis/results/__init__.py", "import numpy")],
    rules.commands_reach_nothing_private: [
        ("balance/_cli/new.py", "results._run"),
        ("balance/_cli/new.py", f"{OURS}._api.replay import _matching"),
        ("balance/_cli/new.py", f"{OURS}._runs import runner"),
    ],
    rules.only_slot_parses_a_slot: [("reports/wording.py", 'slot.partition("@")')],
    rules.folders_of_tests_mirror_the_code: [("tests/simulate/odds_and_ends/test_it.py", "")],
    rules.the_wheel_lists_everything: [("simulate/new/module.py", ""), ("reports/render/logo.svg", "")],
}


@pytest.mark.parametrize("rule", PLANTED)
def test_the_rule_holds(rule):
    assert sorted(rule(rules.project())) == []


@pytest.mark.parametrize(("rule", "path", "lines"), [(rule, *each) for rule in PLANTED for each in PLANTED[rule]])
def test_the_rule_finds_a_planted_violation(rule, path, lines):
    files = rules.project()
    assert set(rule(files | {path: f"{files.get(path, '')}\n{lines}\n"})) - set(rule(files))


def test_no_rule_is_left_out_and_no_exception_is_stale():
    defined = {each for name, each in vars(rules).items() if inspect.isfunction(each) and not name.startswith("_")}
    assert defined - {rules.modules, rules.import_graph} == set(PLANTED)
    for path in (*rules.MAY_NAME_GAMES, *rules.MAY_IMPORT_IN_INIT):
        assert rules.modules(rules.project(), path)


def public_things():
    """By name: all that a designer's program can reach, and the function behind it if there is one."""

    def members(name, kind):
        yield from ((f"{name}.{key}", item) for key, item in inspect.getmembers(kind) if not key.startswith("_"))

    for name in tb.__all__:
        value = getattr(tb, name)
        if inspect.ismodule(value):
            yield from ((f"{name}.{each}", None) for each in value.__all__)
            view = next(each for each in vars(value).values() if isinstance(each, Decision)).view
            fields = DICE_GAMES_FIELDS if view is pieces.Asking else view._fields
            yield from ((f"{name}.view.{field}", None) for field in fields)
        elif inspect.isfunction(value):
            yield name, value
        elif issubclass(value, Exception):
            yield name, None
        else:
            # A result is only ever returned, so its constructor is no promise.
            yield name, None if hasattr(value, "report") else value
            yield from members(name, value)
    # These reach a designer as an argument, or as what a decorator returns.
    yield from members("table", Table)
    yield "table.players", None
    yield from ((name, None) for name, _ in members("position", Position))
    yield "Strategy.using", Strategy.using
    yield "@decision", Decision.__call__


def surface():
    for name, thing in public_things():
        yield name
        if inspect.isfunction(thing) or inspect.isclass(thing):
            for place, each in enumerate(inspect.signature(thing).parameters.values()):
                yield f"{name}({each.name})" if each.kind == each.KEYWORD_ONLY else f"{name}({place}: {each.name})"
    for name, command in balance.commands.items():
        flags = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[0] == "-")
        yield from (f"balance {name}", *(f"balance {name} {flag}" for flag in flags))


def test_the_public_surface_is_the_promised_one():
    """To remove a line that the manual shows is to break programs."""
    assert sorted(surface()) == (FIXTURES / "public-surface.txt").read_text("utf-8").splitlines()


def untyped(things):
    for name, thing in things:
        function = getattr(thing, "fget", None) or getattr(thing, "func", thing)  # A property's own.
        if inspect.isfunction(function) or inspect.isclass(function):
            signature = inspect.signature(function)
            notes = {key: each.annotation for key, each in signature.parameters.items() if key not in ("self", "cls")}
            for key, note in (notes | {"return": signature.return_annotation}).items():
                if note is signature.empty or re.search(r"\bAny\b", str(note)):
                    yield f"{name}: {key}"


def test_public_signatures_have_real_types():
    assert list(untyped(public_things())) == []


def test_a_planted_any_is_found():
    def vague(typed: int, bare, nested: list[Any]) -> Any: ...

    assert list(untyped([("f", vague), ("p", property(vague))])) == [
        f"{name}: {key}" for name in "fp" for key in ("bare", "nested", "return")
    ]
