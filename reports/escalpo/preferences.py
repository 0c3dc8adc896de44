"""What a preferred action is worth: its cubes, its risk, leaning on it, and going without."""

from collections.abc import Iterator, Sequence

from tabletop_balance.analysis.results.run import CHARACTER, SEAT, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import difference
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Panel, Section, TextTable
from tabletop_balance.reports.sections import common, fairness, play
from tabletop_balance.reports.sections.play import is_learned
from tabletop_balance.reports.wording import figure, hundredths, span

QUESTION = "What is a preferred action worth?"
_TURNS = (1, 2, 3)


def section(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> Section | None:
    if not (essential := [result for result in results if "preferred_cubes" in result.measures]):
        return None
    result = common.typical(essential, "greedy hunter", "random random")
    pairs = with_and_without(experiments)
    answer = Answer(QUESTION, play.beside_others(essential, lambda some: _worth(some, pairs)), _risk(result))
    blocks = [answer.reading, _cubes_table(essential), *_leaning(experiments)]
    return Section("Preferred actions", blocks, [answer])


def _worth(results: Sequence[SettingResult], pairs: Sequence[Sequence[Rate]]) -> str:
    verdict = f"It earns {span(common.values(results, 'preferred_cubes'), 2)} bonus cubes a round."
    alike = [pair for pair in pairs if is_learned(pair[0].result) == is_learned(results[0])]
    if not alike or not all(rate.games for rate in alike[-1]):
        return verdict
    having, lacking = alike[-1]
    wins, usual = (hundredths(rate.value, 0) for rate in (lacking, having))
    loss = f"wins {wins} games in 100{wording.doubt(lacking)}, not {usual}{wording.doubt(having)}"
    return f"{verdict} Without one, {having.name} {loss}."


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
    for killer, group in common.grouped(leaning, lambda each: each.setting.strategies["killer"]["label"]).items():
        rates = {each.setting.varied["lean"]: each.rate(SEAT, 1) for each in group}
        series.append(Panel(f"Against {killer}", [fairness.point(rate, f"×{lean}") for lean, rate in rates.items()]))
        best = max(rates, key=lambda lean: rates[lean].value)
        if rates[best].low > rates[1].high:
            gains = f"{hundredths(rates[best].value)} games in 100, and ignoring it {hundredths(rates[1].value)}"
            habit = f"favouring it {best} to 1" if best else "avoiding it"
            findings.append((rates[best].value - rates[1].value, f"against {killer}, {habit} wins {gains}"))
        else:
            findings.append((0.0, f"against {killer}, nothing clearly beats ignoring it"))
    first = leaning[0]
    plot = Curves(
        series,
        "Weight on the preferred card (×1 ignores it)",
        fairness.WIN_AXIS,
        100 / first.setting.players,
        100 * first.margin,
    )
    yield " ".join(["How hard should a survivor lean on it?", *(f"{wording.sentence(text)}." for _, text in findings)])
    caption = f"One survivor changes, among {first.setting.players - 1} greedy ones whose weight is 3."
    yield Chart("escalpo-leaning", wording.sentence(max(findings)[1]), plot, caption)


def with_and_without(experiments: Sequence[SettingResult]) -> list[list[Rate]]:
    tests = [each for each in experiments if each.setting.experiment == "no_preference"]
    groups = common.grouped(tests, lambda each: each.setting.style).values()
    return [[each.rate(CHARACTER, each.setting.varied["character"]) for each in group] for group in groups]
