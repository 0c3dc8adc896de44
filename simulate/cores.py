"""This machine's cores, and how work that holds the GIL reaches another of them."""

import os
import sys


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def helper_command(module: str) -> list[str]:
    """Runs the module's `serve` in a new Python. `multiprocessing` would also run the user's script again."""
    start = "import gc, sys; gc.set_threshold(100_000); sys.path[:] = sys.argv[1:]"
    code = f"{start}; from {module} import serve; serve(); gc.freeze()"
    return [sys.executable, "-P", "-c", code, *map(str, sys.path)]
