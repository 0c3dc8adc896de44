"""What a preferred action is worth: its cubes, its risk, leaning on it, and going without."""

from collections.abc import Iterator, Sequence

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import difference
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import common, evidence, play
from tabletop_balance.reports.sections.evidence import Mark
from tabletop_balance.reports.sections.fairness import LEAVE_IT
from tabletop_balance.reports.sections.play import Playbook, is_learned
from tabletop_balance.reports.wording import figure, grouped, hundredths, joined, span

_NOTABLE_CUBES = 0.1
_TURNS = (1, 2, 3)


def section(
    results: Sequence[SettingResult], experiments: Sequence[SettingResult], playbook: Playbook
) -> Section | None:
    if not (essential := [result for result in results if "preferred_cubes" in result.measures]):
        return None
    finding = _finding(essential, _with_and_without(experiments), playbook)
    return Section("Preferred actions", [finding, _cubes_table(essential), *_leaning(experiments)])


def _finding(essential: Sequence[SettingResult], pairs: Sequence[Sequence[Rate]], playbook: Playbook) -> Finding:
    result = common.typical(playbook.strongest(play.as_printed(essential)))
    bonus, total = (figure(result.measures[f"{kind}_cubes"].value) for kind in ("preferred", "survivor"))
    answer = f"{bonus} of the {total} cubes that a survivor earns in a round, with {result.setting.players} players."
    same = [each for each in essential if each is not result and each.table_key == result.table_key]
    changes = _other_worth(result, same, playbook)
    advice = "Nothing here calls for a change. To see what a character loses without one, sweep with --experiments."
    rows = {"All": "survivor_cubes", "Bonus": "preferred_cubes"}
    points = [Point.of(label, result.measures[name]) for label, name in rows.items()]
    picture = Dots([Panel("", points)], f"A survivor's cubes a round, with {result.setting.players} players")
    if pairs and all(rate.games for rate in pairs[-1]):
        having, lacking = pairs[-1]
        changes = joined(changes, f"{_loss(having, lacking)}, with {playbook.players([having.result])}.")
        matters = difference(having, lacking).low > having.margin
        advice = LEAVE_IT + " Give any new character a preferred action too." * matters
        picture = evidence.dots([Mark(having, "With one"), Mark(lacking, "Without")], f"{having.name}'s wins in 100")
    risk = _risk(common.typical(essential, "greedy hunter", "random random"))
    details = joined(play.beside_others(essential, lambda some: _worth(some, pairs[:-1])), risk)
    return Finding("What is a preferred action worth?", answer, changes, details, picture, advice, is_asked=True)


def _loss(having: Rate, lacking: Rate) -> str:
    return (
        f"Without one, {having.name} wins {hundredths(lacking.value, 0)} games in 100{wording.doubt(lacking)}, not "
        f"{hundredths(having.value, 0)}{wording.doubt(having)}"
    )


def _other_worth(best: SettingResult, others: Sequence[SettingResult], playbook: Playbook) -> str:
    """The style that clearly earns the most different bonus."""
    usual = best.measures["preferred_cubes"]
    gaps = {each: difference(each.measures["preferred_cubes"], usual) for each in others}
    if not (clear := [each for each, gap in gaps.items() if max(gap.low, -gap.high) > _NOTABLE_CUBES]):
        return ""
    other = max(clear, key=lambda each: abs(gaps[each].value))
    return f"It earns {wording.figure(other.measures['preferred_cubes'].value, 1)} with {playbook.players([other])}."


def _worth(results: Sequence[SettingResult], pairs: Sequence[Sequence[Rate]]) -> str:
    verdict = f"It earns {span(common.values(results, 'preferred_cubes'), 2)} bonus cubes a round."
    alike = [pair for pair in pairs if is_learned(pair[0].result) == is_learned(results[0])]
    return f"{verdict} {_loss(*alike[-1])}." if alike and all(rate.games for rate in alike[-1]) else verdict


def _risk(result: SettingResult) -> str:
    preferred, other = (result.measures[f"{kind}_hit_rate.turn1"] for kind in ("preferred", "other"))
    gap = difference(preferred, other)
    if not gap.low > 0 and not gap.high < 0:
        return f"With {wording.situation(result)}, a preferred card on turn 1 carries no clear extra risk."
    return (
        f"With {wording.situation(result)}, a preferred card is hit {hundredths(preferred.value, 0)} times in 100 on "
        f"turn 1, and another card {hundredths(other.value, 0)} times."
    )


def _cubes_table(results: Sequence[SettingResult]) -> TextTable:
    name_of = wording.namer(results, ["players"])
    size = common.typical(results).setting.players
    ranked = sorted(
        (t for t in results if t.setting.players == size), key=lambda t: -t.measures["preferred_cubes"].value
    )
    shown = wording.ends(ranked, 8)
    rows = [
        [
            name_of(result) or result.setting.style,
            figure(result.measures["preferred_cubes"].value, 2),
            *(
                hundredths(
                    result.measures[f"preferred_hit_rate.turn{n}"].value
                    - result.measures[f"other_hit_rate.turn{n}"].value,
                    sign=True,
                )
                for n in _TURNS
            ),
        ]
        for result in shown
    ]
    header = ["Setting", "Bonus cubes a round", *(f"Extra risk, turn {turn}" for turn in _TURNS)]
    caption = (
        f"With {size} players. Extra risk is hits in 100 on a preferred card, less those on another card that turn."
    )
    return TextTable(header, rows, caption)


def _leaning(experiments: Sequence[SettingResult]) -> Iterator[Block]:
    leaning = [each for each in experiments if each.setting.experiment == "lean"]
    if not leaning:
        return
    series, findings = [], []
    for killer, group in grouped(leaning, lambda each: each.setting.strategies["killer"]["label"]).items():
        rates = {each.setting.varied["lean"]: each.rate(SEAT, 1) for each in group}
        series.append((f"Against {killer}", [Mark(rate, f"×{lean}") for lean, rate in rates.items()]))
        best = max(rates, key=lambda lean: rates[lean].value)
        if rates[best].low > rates[1].high:
            gains = f"{hundredths(rates[best].value)} games in 100, and ignoring it {hundredths(rates[1].value)}"
            habit = f"favouring it {best} to 1" if best else "avoiding it"
            findings.append((rates[best].value - rates[1].value, f"against {killer}, {habit} wins {gains}"))
        else:
            findings.append((0.0, f"against {killer}, nothing clearly beats ignoring it"))
    plot = evidence.curves(series, "Weight on the preferred card (×1 ignores it)")
    yield " ".join(["How hard should a survivor lean on it?", *(f"{wording.sentence(text)}." for _, text in findings)])
    caption = f"One survivor changes, among {leaning[0].setting.players - 1} greedy ones whose weight is 3."
    yield Chart("escalpo-leaning", wording.sentence(max(findings)[1]), plot, caption)


def _with_and_without(experiments: Sequence[SettingResult]) -> list[list[Rate]]:
    tests = [each for each in experiments if each.setting.experiment == "no_preference"]
    groups = grouped(tests, lambda each: each.setting.style).values()
    return [[each.rate(CHARACTER, each.setting.varied["character"]) for each in group] for group in groups]
