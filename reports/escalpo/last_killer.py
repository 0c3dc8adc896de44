"""Why the last killer wins, from tables at which some players ignore the score, and its cures in words to print."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tabletop_balance.analysis.results.run import SEAT, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import OVERPOWERED, difference
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Finding
from tabletop_balance.reports.sections.play import is_learned
from tabletop_balance.reports.wording import hundredths, joined
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.escalpo.options import TABLE_SIZES

SCORE_IGNORED = "score_ignored"  # The side study, and whom it has ignore the score.
LAST_KILLER, EARLIER_KILLERS, SURVIVORS = "last killer", "earlier killers", "survivors"
_LEAST_CAUSE = 1 / 4  # Of the last killer's edge.


class _Cause(NamedTuple):
    name: str
    in_full: str
    test: str


_CAUSES = {
    LAST_KILLER: _Cause("knowing the score", "it knows whom it has to beat", "if it ignores the score as the killer"),
    SURVIVORS: _Cause("the others' gambles", "survivors gamble on the score", "if all survivors ignore the score"),
    EARLIER_KILLERS: _Cause(
        "not being hunted", "earlier killers hunt others", "if the earlier killers ignore the score"
    ),
}


class Why(NamedTuple):
    brief: str  # For page one. Empty if no cause is shown.
    finding: Finding


def why(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> Why | None:
    """None unless the last killer is shown to win too often at the table of the side study."""
    tests = {t.setting.varied["ignored_by"]: _last(t) for t in experiments if t.setting.experiment == SCORE_IGNORED}
    if not tests:
        return None
    tested = tests[LAST_KILLER].result.setting
    same = (
        t for t in results if is_learned(t) and (t.setting.players, t.setting.rules) == (tested.players, tested.rules)
    )
    if not (usual := next(map(_last, same), None)) or usual.verdict != OVERPOWERED:
        return None
    losses, least = {who: difference(usual, tests[who]) for who in _CAUSES}, _LEAST_CAUSE * usual.excess
    causes = [_CAUSES[who] for who, loss in losses.items() if loss.low > 0 and loss.value >= least]
    idle = [_CAUSES[who] for who, loss in losses.items() if loss.high < least]
    unclear = [each for each in _CAUSES.values() if each not in (*causes, *idle)]
    brief = joined(
        f"The last killer wins because {' and because '.join(each.in_full for each in causes)}." * bool(causes),
        f"{wording.sentence(listing([each.name for each in idle], 'or'))} does not explain it." * bool(idle),
    )
    answer = joined(
        brief, f"Too few games were played to judge {listing(each.name for each in unclear)}." if unclear else ""
    )
    figures = listing(f"{hundredths(tests[who].value, 0)} {cause.test}" for who, cause in _CAUSES.items())
    evidence = (
        f"With {tested.players} players it wins {hundredths(usual.value, 0)} games in 100, for a fair "
        f"{hundredths(usual.fair, 0)}. It wins {figures}. Those who ignore the score play for as many cubes as they "
        "can be sure of, and the others play as before."
    )
    return Why(brief * bool(causes), Finding("Why does the last killer win?", answer, evidence))


def _last(result: SettingResult) -> Rate:
    return result.rate(SEAT, result.setting.players)


def rule_to_print(changes: Mapping[str, Any]) -> str:
    """Empty unless all the changes are head starts and ties."""
    sizes: dict[str, list[int]] = {}
    for key, value in changes.items():
        name, _, players = key.partition(".")
        if not (clauses := _clauses(name, value)):
            return ""
        for clause in clauses:
            sizes.setdefault(clause, []).append(int(players))
    parts = (
        clause if set(at) == set(TABLE_SIZES) else f"with {wording.players_of(at, 'or')}, {clause}"
        for clause, at in sizes.items()
    )
    return wording.sentence("; ".join(parts))


def _clauses(name: str, value: Any) -> list[str]:
    if name == "ties_to_earlier" and value == "on":
        return ["a tie goes to the earlier killer"]
    cubes, half = divmod(value, 1) if name == "head_start" else (0, 0)
    start = f"all but the last killer start with {wording.counted(int(cubes), 'cube')}"
    return [start] * bool(cubes) + ["the last killer loses every tie"] * bool(half)
