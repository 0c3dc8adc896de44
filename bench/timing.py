"""Measures rivals in turns, so that a busy moment on the machine slows them all alike."""

import time
from collections.abc import Callable, Mapping

ROUNDS = 11
# Does some work, and says how much of it a second.
Speed = Callable[[], float]


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speed_of(work: Callable[[], object], amount: float) -> Speed:
    return lambda: amount / seconds(work)


def race(rivals: Mapping[str, Speed], rounds: int = ROUNDS) -> dict[str, float]:
    """Each rival's best speed."""
    speeds = [{name: speed() for name, speed in rivals.items()} for _ in range(rounds)]
    return {name: max(each[name] for each in speeds) for name in rivals}


def figure(label: str, text: str) -> None:
    print(f"  {label:<58}{text}", flush=True)


def ratio(label: str, value: float, *, least: float | None = None, most: float | None = None) -> None:
    met = (least is None or value >= least) and (most is None or value <= most)
    goal = f"at least {least:g}" if least else f"at most {most:g}" if most else ""
    figure(label, f"{value:.2f}x".ljust(10) + (goal and f"{'ok' if met else 'MISSED'}: {goal}"))


def skipped(what: str, why: str) -> None:
    figure(what, f"skipped: {why}")
