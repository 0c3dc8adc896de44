"""Compiles ahead of play, into the cache. A process compiles on one core only, so a long job gets a second process."""

import contextlib
import pickle
import subprocess
import sys
from collections.abc import Sequence

from tabletop_balance.simulate.cores import helper_command
from tabletop_balance.simulate.engine import serialisation
from tabletop_balance.simulate.setting import Setting


class SecondCompiler:
    """Runs none of a designer's code. If it fails, or is stopped, the run compiles the rest itself."""

    def __init__(self, settings: Sequence[Setting], seed: int) -> None:
        self._settings, self._seed = [each for each in settings if _is_built_in(each)], seed
        self._process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False

    def run(self) -> None:
        if not self._settings or self._is_stopped:
            return
        with contextlib.suppress(OSError, pickle.PickleError):
            given, quiet = serialisation.pack((self._settings, self._seed)), subprocess.DEVNULL
            self._process = subprocess.Popen(
                helper_command(__name__), stdin=subprocess.PIPE, stdout=quiet, stderr=quiet
            )
            if self._is_stopped:
                self._process.kill()
            self._process.communicate(given)

    def stop(self) -> None:
        self._is_stopped = True
        if self._process:
            self._process.kill()


def _is_built_in(setting: Setting) -> bool:
    return not setting.game.code_hash and not any(each.plugin_hash for each in setting.strategies.values())


def serve() -> None:
    from tabletop_balance.simulate.compile.kernels.code_cache import leave_out

    settings, seed = serialisation.unpack(sys.stdin.buffer.read())
    for setting in settings:
        leave_out(setting.game.name)  # Its kernel, which the run needs first and so compiles itself.
        setting.prepare(seed)
