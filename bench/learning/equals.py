"""Whether real trainings invent a gap between seats and characters that are alike."""

from collections import Counter
from pathlib import Path

import tabletop_balance as tb
from bench.timing import figure

_GAMES, _SEEDS = Path(__file__).parent / "games", 10
CASES: dict[str, tuple[str, dict[str, int]]] = {
    "one view for all": ("lowest_number", {}),
    "views that differ, in a game that is finished exactly": ("bidding", {"lots": 2, "coins": 3, "most_worth": 2}),
    "views that differ, in a game too large for that": ("bidding", {}),
}


def equals(seeds: int = _SEEDS) -> None:
    """Verdicts on three alike seats and five alike characters, at the default effort, under many seeds"""
    for case in CASES:
        judge_case(case, seeds)


def judge_case(case: str, seeds: int) -> None:
    (game, rules), verdicts = CASES[case], Counter[str]()
    missed, furthest = 0, 0.0
    for seed in range(seeds):
        rates = tb.sweep(_GAMES / f"{game}.py", players=3, strategy="learned", set=rules, seed=seed).win_rates
        verdicts.update(rates.verdict)
        missed += bool(((rates.low > rates.fair) | (rates.high < rates.fair)).any())
        furthest = max(furthest, (rates.win_rate - rates.fair).abs().max())
    total, fair = verdicts.total(), verdicts["fair"]
    unequal = total - fair - verdicts["undecided"]
    figure(case, f"the furthest from the fair share is {100 * furthest:.1f} points off")
    figure("  called unequal", f"{unequal} of {total}    {'MISSED' if unequal else 'ok'}: none")
    figure("  called fair", f"{fair} of {total}    {'ok' if fair >= 0.9 * total else 'MISSED'}: nine in ten")
    figure("  runs in which an interval misses the fair share", f"{missed} of {seeds}")
