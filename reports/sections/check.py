"""What `--check` says of a run."""

from typing import Literal

from tabletop_balance.analysis.results.run import TABLE, Run
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.analysis.results.tags import tags_of
from tabletop_balance.analysis.results.targets import CARDS
from tabletop_balance.reports.sections import claims, difficulty, scores, standings, tags
from tabletop_balance.reports.wording import counted
from tabletop_balance.simulate.errors import listing

Outcome = Literal["passed", "failed", "undecided"]
_MOST_TAGS = 3


def outcome_of(run: Run) -> tuple[Outcome, str]:
    """The outcome, why, and what it leaves out."""
    outcome, reason = _judged(run)
    return outcome, claims.joined(reason, _unjudged(run))


def _unjudged(run: Run) -> str:
    clear = [f'"{name}"' for name in tags.standing_out(run.results)[:_MOST_TAGS]]
    tagged = f"tags, of which {listing(clear)} clearly {'goes' if len(clear) == 1 else 'go'} with winning or losing"
    left_out = {
        "cards and options": run.worth or any(CARDS in result.setting.tables for result in run.results),
        tagged if clear else "tags": any(map(tags_of, run.results)),
    }
    names = [name for name, is_there in left_out.items() if is_there]
    return f"It did not judge the {', nor the '.join(names)}." if names else ""


def _judged(run: Run) -> tuple[Outcome, str]:
    tables, shares = standings.rates_by(run.results, TABLE), [rate for rate in run.rates if rate.by != TABLE]
    edges = [edge.verdict for _, _, edge in scores.edges(run.results)]
    uneven = sum(verdict in standings.UNFAIR for verdict in edges)
    missed, styles = any(map(standings.is_unfair, tables)), {rate.result.setting.style for rate in tables}
    if reasons := claims.joined(
        f"{difficulty.tally(tables)}." if missed else "",
        "Name the players that the target is meant for with --strategy." if missed and len(styles) > 1 else "",
        claims.unfair_note(shares),
        f"{uneven:,} of {len(edges):,} characters' scores are beyond the margin." if uneven else "",
    ):
        return "failed", f"Check failed: {reasons}"
    if not run.rates and not edges:
        return (
            "undecided",
            "Check undecided. A score has no target to check. Give the game one with cooperative=(0.4, 0.6).",
        )
    if UNDECIDED in edges or any(rate.verdict == UNDECIDED for rate in run.rates):
        waiting = counted(edges.count(UNDECIDED), "character's score is", "characters' scores are") + " undecided."
        return "undecided", claims.joined(
            "Check undecided.", claims.undecided_note(run.rates), waiting if UNDECIDED in edges else ""
        )
    passed = {
        "the table's wins are on target in every setting": tables,
        f"all {len(shares):,} {'other ' if tables else ''}win rates are fair": shares,
        f"all {len(edges):,} characters' scores are fair": edges,
    }
    return "passed", f"Check passed: {listing(text for text, rows in passed.items() if rows)}."
