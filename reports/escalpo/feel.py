"""How the card game feels, and how its modes and its optional rule differ."""

from collections.abc import Callable, Sequence

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import difference
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    CLOSENESS,
    LENGTH,
    Bars,
    Block,
    Chart,
    Dots,
    Finding,
    Panel,
    Point,
    Section,
    TextTable,
)
from tabletop_balance.reports.sections import common
from tabletop_balance.reports.wording import figure, hundredths, span
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.escalpo.measures import BOX_CUBES

_USUAL = ("greedy hunter", "random random")
_MOST_STYLES = 8
_ROWS = {
    "tie_before_tiebreak": ("Ties before the tie-break, in 100 games", 100),
    "shared_win": ("Ties after it, in 100 games", 100),
    "lead_changes": ("Lead changes in a game", 1),
    "comeback": ("Comebacks from last at halfway, in 100 games", 100),
    "runaway": ("Leaders at halfway never caught, in 100 games", 100),
    "winning_margin": ("Winning margin, in cubes", 1),
    "cubes_used": ("Cubes held at the end", 1),
}
_RULE_ROWS = {
    "killer_cubes": ("Killer's cubes a round", 1, 2),
    "survivor_cubes": ("A survivor's cubes a round", 1, 2),
    "wipeout_rounds": ("Rounds in 100 with a wipe-out", 100, 1),
    "top_killer_win_rate": ("Best killer's wins in 100", 100, 1),
    "shared_win": ("Shared wins in 100", 100, 1),
    "winning_margin": ("Winning margin, in cubes", 1, 2),
}


def section(results: Sequence[SettingResult]) -> Section:
    result = common.typical(results, *_USUAL)
    before, after = (span(common.values(results, name), 0, 100) for name in ("tie_before_tiebreak", "shared_win"))
    verdict = f"{before} games in 100 end level on cubes, and {after} stay tied after the tie-break."
    margins = [100 * count / result.games for count in result.tallies["margins"]]
    title = f"{sum(margins[:2]):.0f} games in 100 are decided by one cube or a tie"
    fact = CLOSENESS, f"{title}, with {result.setting.players} players"
    answer = Finding("How close are the games?", verdict, _supply(results), fact=fact)
    length = Finding("How long is a game?", "One round for each player.", fact=(LENGTH, "one round for each player"))
    sizes = wording.grouped(results, lambda each: each.setting.players)
    rows = [
        [label, *(span(common.values(group, name), 1, scale) for group in sizes.values())]
        for name, (label, scale) in _ROWS.items()
    ]
    rows.append(["Most cubes needed in any game", *(str(max(map(_most_cubes, group))) for group in sizes.values())])
    ranges = "Ranges are over the settings. " if len(results) > len(sizes) else ""
    caption = f"{ranges}Standings are taken after each round, when not everyone has yet been the killer."
    count = 1 + max(cubes for cubes, share in enumerate(margins) if share >= max(margins) / 500)  # The rest are unseen.
    chart = Chart(
        "escalpo-margins",
        title,
        Bars(range(count), margins[:count], "Winning margin, in cubes", "Games in 100"),
        f"For {wording.situation(result)}.",
        is_printed=False,
    )
    figures = TextTable(["", *(f"{size} players" for size in sizes)], rows, caption)
    return Section("How it feels", [length, answer, figures, chart])


def _most_cubes(result: SettingResult) -> int:
    return max(cubes for cubes, games in enumerate(result.tallies["cubes"]) if games)


def _supply(results: Sequence[SettingResult]) -> str:
    most, short = max(map(_most_cubes, results)), max(common.values(results, "over_supply"))
    if not short:
        return f"No game needed more than {most} of the {BOX_CUBES} cubes in the box."
    often = f"up to {hundredths(short)} games in 100" if short >= 0.001 else "fewer than 1 game in 1,000"
    return f"The {BOX_CUBES} cubes in the box run out in {often}; the most needed was {most}."


def modes(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> Section | None:
    by_mode, killing = _modes(results), _killing(results, experiments)
    return Section("Modes" if by_mode else "The optional rule", by_mode + killing) if by_mode or killing else None


def _side_by_side(columns: dict[str, list[SettingResult]], caption: str) -> TextTable:
    rows = [
        [label, *(span(common.values(group, name), digits, scale) for group in columns.values())]
        for name, (label, scale, digits) in _RULE_ROWS.items()
    ]
    return TextTable(["", *columns], rows, caption)


def _modes(results: Sequence[SettingResult]) -> list[Block]:
    size = common.typical(results).setting.players
    groups = wording.grouped(
        (t for t in results if t.setting.players == size), lambda result: result.setting.rules["mode"]
    )
    if len(groups) < 2:
        return []
    killer, survivor = (
        listing(f"{span(common.values(group, name))} in {mode}" for mode, group in groups.items())
        for name in ("killer_cubes", "survivor_cubes")
    )
    verdict = f"With {size} players, the killer's cubes a round are {killer}."
    answer = Finding("How do the modes differ?", verdict, f"A survivor's are {survivor}.")
    figures = _side_by_side(groups, f"With {size} players. Ranges are over the settings.")
    return [answer, _modes_chart(groups, wording.namer(results, ["players", "mode"])), figures]


def _modes_chart(groups: dict[str, list[SettingResult]], name_of: Callable[[SettingResult], str]) -> Chart:
    rows = {result: name_of(result) or result.setting.style for group in groups.values() for result in group}
    shown = list(dict.fromkeys(rows.values()))[:_MOST_STYLES]
    panels = [
        Panel(mode, [Point.of(rows[t], t.measures["killer_cubes"]) for t in group if rows[t] in shown])
        for mode, group in groups.items()
    ]
    best = max(rows, key=lambda result: result.measures["killer_cubes"].value)
    most = figure(best.measures["killer_cubes"].value)
    return Chart(
        "escalpo-modes",
        f"The killer takes up to {most} cubes a round, in {best.setting.rules['mode']} mode",
        Dots([panel for panel in panels if panel.points], "Killer's cubes"),
        f"With {best.setting.players} players. A style that a mode makes the same as another is played only once.",
        is_printed=False,
    )


def _killing(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> list[Block]:
    tests = [each for each in experiments if each.setting.experiment == "killing"]
    if not tests and (essential := [result for result in results if result.setting.rules["killing"]]):
        name_of = wording.namer(essential, ["killing"])
        context = name_of(common.typical(essential, *_USUAL))
        tests = [result for result in essential if name_of(result) == context]
    groups = wording.grouped(tests, lambda result: result.setting.rules["killing"])
    if not (rules := [rule for rule in groups if rule != "off"]):
        return []
    on, where = groups[rules[0]][0], wording.situation(groups[rules[0]][0])
    pays = on.measures["wipeout_rounds"]
    verdict = f"It pays in {hundredths(pays.value, 0)} rounds in 100{wording.doubt(pays)}."
    if "off" in groups:
        gain = difference(on.measures["killer_cubes"], groups["off"][0].measures["killer_cubes"])
        if gain.low > 0 or gain.high < 0:
            verdict += f" It changes the killer's take by {figure(gain.value, 2, sign=True)} cubes a round."
        else:
            verdict += " It makes no clear change to the killer's take."
    answer = Finding('What does "It\'s Time for a Killing" do?', verdict, f"That is for {where}.")
    columns = {f"killing={rule}": group for rule, group in groups.items()}
    return [answer, _side_by_side(columns, "")]
