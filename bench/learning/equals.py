"""Whether real trainings invent a gap between seats and characters that are alike."""

from collections import Counter
from pathlib import Path

import tabletop_balance as tb
from bench.timing import figure

_GAME, _SEEDS = Path(__file__).parent / "games" / "lowest_number.py", 10


def equals(seeds: int = _SEEDS) -> None:
    """Verdicts on three alike seats and five alike characters, at the default effort, under many seeds"""
    verdicts: Counter[str] = Counter()
    missed = 0
    for seed in range(seeds):
        rates = tb.sweep(_GAME, players=3, strategy="learned", seed=seed).win_rates
        verdicts.update(rates.verdict)
        missed += bool(((rates.low > rates.fair) | (rates.high < rates.fair)).any())
    total, fair = verdicts.total(), verdicts["fair"]
    unequal = total - fair - verdicts["undecided"]
    figure("called unequal", f"{unequal} of {total}    {'MISSED' if unequal else 'ok'}: none")
    figure("called fair", f"{fair} of {total}    {'ok' if fair >= 0.9 * total else 'MISSED'}: nine in ten")
    figure("runs in which an interval misses the fair share", f"{missed} of {seeds}")
