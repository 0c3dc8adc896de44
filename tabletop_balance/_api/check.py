"""`--check`: one answer for a whole sweep."""

from typing import Literal, NamedTuple

from tabletop_balance._api.results import Results
from tabletop_balance.reports.sections.fairness import is_unfair, undecided_note, unfair_note
from tabletop_balance.simulate.results.statistics import FAIR


class Check(NamedTuple):
    outcome: Literal["passed", "failed", "undecided"]
    sentence: str


def check(results: Results) -> Check:
    rates = results._run.rates
    if any(map(is_unfair, rates)):
        return Check("failed", f"Check failed: {unfair_note(rates)}")
    if any(rate.verdict != FAIR for rate in rates):
        return Check("undecided", f"Check undecided. {undecided_note(rates)}".strip())
    return Check("passed", f"Check passed: all {len(rates):,} win rates are fair.")
