"""What compiles here, and for which processor. Asking does not import Numba."""

import functools
import importlib.metadata
import os
import sys

import llvmlite.binding as llvm

# Our pipeline overrides private methods of Numba's. Add a version once `make test bench` passes with it listed.
TUNED_FOR = ("0.62", "0.68")
# Lets the tests run Numba's own pipeline on any version.
FALLBACK_SWITCH = "_BALANCE_UNTUNED"


def is_tuned() -> bool:
    series = ".".join(importlib.metadata.version("numba").split(".")[:2])
    return series in TUNED_FOR and not os.environ.get(FALLBACK_SWITCH)


def lane_count() -> int:
    """How many 32-bit numbers go together: as many as fill a register, or two small ones. No result depends on it."""
    features = os.environ.get("NUMBA_CPU_FEATURES", llvm.get_host_cpu_features().flatten())
    return 16 if "+avx512f" in features else 8


@functools.cache
def platform() -> tuple[str, ...]:
    """All that machine code depends on, besides its source."""
    versions = (importlib.metadata.version(library) for library in ("numba", "llvmlite", "numpy"))
    switches = (f"{name}={value}" for name, value in sorted(os.environ.items()) if name.startswith("NUMBA_"))
    processor = llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    return (sys.version, f"tuned={is_tuned()}", *versions, *switches, *processor)
