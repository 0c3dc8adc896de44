"""The second compiler, which fills the cache from another process."""

import sys

from tabletop_balance.simulate import cache
from tabletop_balance.simulate.compile.kernels.versions import platform
from tabletop_balance.simulate.engine import serialisation
from tabletop_balance.simulate.engine.compiling import SecondCompiler
from tabletop_balance.strategies.escalpo import players
from tests.helpers import COIN, USUAL, write
from tests.settings import setting


def test_it_caches_the_strategies_and_leaves_the_kernel_to_the_run(monkeypatch, tmp_path):
    monkeypatch.setenv("BALANCE_CACHE_DIR", str(tmp_path / "cache"))
    table = setting("escalpo", **USUAL)
    SecondCompiler([table], 1).run()
    names = [("escalpo strategy", policy.code_key, 3) for policy in table.bound_policies()]
    assert [bool(cache.fetch(cache.digest(name, platform()))) for name in ("escalpo", *names)] == [False, True, True]


def test_it_runs_no_code_of_a_designers_and_none_once_stopped(monkeypatch, tmp_path):
    own, stopped = (
        SecondCompiler([setting(str(write("coin.py", COIN)), players=2)], 1),
        SecondCompiler([setting("escalpo", **USUAL)], 1),
    )
    monkeypatch.setenv("BALANCE_CACHE_DIR", str(tmp_path / "cache"))
    stopped.stop()
    own.run()
    stopped.run()
    assert not (tmp_path / "cache").exists()


def test_a_python_that_cannot_start_does_no_harm(monkeypatch):
    monkeypatch.setattr(sys, "executable", "no-such-python")
    assert SecondCompiler([setting("escalpo", **USUAL)], 1).run() is None


def test_a_payload_keeps_the_files_by_which_our_code_is_known():
    """Or a built-in strategy would get a designer's checks, which make `optimal` ten times slower."""
    sent = setting("escalpo", **USUAL | {"killer": "optimal"})
    (policy,) = serialisation.unpack(serialisation.pack(sent)).strategies["killer"].policies.values()
    assert policy.snapshot.function.__code__.co_filename == players.__file__
