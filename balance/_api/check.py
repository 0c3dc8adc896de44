"""`--check`: one answer for a whole sweep."""

from typing import Literal, NamedTuple

from tabletop_balance._api.results import Results
from tabletop_balance.reports.documents.sweep import outcome_of


class Check(NamedTuple):
    outcome: Literal["passed", "failed", "undecided"]
    sentence: str


def check(results: Results) -> Check:
    return Check(*outcome_of(results._run))
