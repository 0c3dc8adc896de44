"""A co-operative game's questions: how hard is it, and which character helps most?"""

from collections import Counter
from collections.abc import Sequence

from tabletop_balance.analysis.results.rows import swappable
from tabletop_balance.analysis.results.run import CHARACTER, TABLE, Rate, SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, OVERPOWERED, UNDECIDED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Curves, Dots, Panel, Section, TextTable
from tabletop_balance.reports.sections import fairness, standings, verdicts
from tabletop_balance.reports.sections.standings import is_unfair, rates_by, results_of
from tabletop_balance.reports.wording import counted, hundredths, joined, sentence
from tabletop_balance.simulate.errors import listing

WIN_AXIS = "The table's wins in 100"
_MOST_TOLD, _MOST_CURVES, _MOST_ROWS = 4, 6, 24


def section(results: Sequence[SettingResult]) -> Section | None:
    if not (rates := rates_by(results, TABLE)):
        return None
    verdict = joined(
        verdicts.told_in_order(results, _how_hard, TABLE), target(rates[0]), verdicts.undecided_note(rates)
    )
    answer = Answer("How hard is it?", joined(verdict, verdicts.unfinished_note(results)), verdicts.coverage(results))
    return Section("Difficulty", [answer.reading, *evidence(rates)], [answer])


def target(rate: Rate) -> str:
    return f"The target is {wording.band(rate)} wins in 100."


def _how_hard(results: Sequence[SettingResult]) -> str:
    rates = rates_by(results, TABLE)
    decided = {rate.verdict for rate in rates} - {UNDECIDED}
    if len(decided) > 1:
        return f"It depends. {told(rates)}"
    is_whole = len(rates) > 1 and all(rate.verdict in decided for rate in rates)
    return joined(f"{sentence(decided.pop())} throughout." if is_whole else "", told(rates))


def in_short(results: Sequence[SettingResult]) -> str:
    """For the strongest play, whose style may differ by table size."""
    rates = rates_by(results, TABLE)
    is_one_track = len({wording.describe(each, without=["players", "style"]) for each in results}) == 1
    if is_one_track and len({each.setting.players for each in results}) == len(results) and rates[0].games:
        return f"{sentence(_sizes(rates))}."
    return told(rates)


def _tracks(rates: Sequence[Rate]) -> dict[str, list[Rate]]:
    """The table sizes of each style, the one that wins most first."""
    name_of = wording.namer(results_of(rates), ["players"])
    tracks: dict[str, list[Rate]] = {}
    for rate in sorted(rates, key=lambda each: each.result.setting.players):
        tracks.setdefault(name_of(rate.result), []).append(rate)
    return dict(sorted(tracks.items(), key=lambda each: -sum(rate.excess for rate in each[1]) / len(each[1])))


def told(rates: Sequence[Rate]) -> str:
    """Each table size's verdict and wins, or the extremes if there are many settings."""
    if not (known := [rate for rate in rates if rate.games]):
        return "Unknown: no game finished."
    if len(tracks := _tracks(rates)) <= _MOST_TOLD:
        return " ".join(
            f"With {name}: {_sizes(each)}." if name else f"{sentence(_sizes(each))}." for name, each in tracks.items()
        )
    name_of = wording.namer(results_of(rates))
    hardest, easiest = (end(known, key=lambda rate: rate.value) for end in (min, max))
    return (
        f"{tally(rates)}. The table wins from {hundredths(hardest.value)} games in 100 ({name_of(hardest.result)}) "
        f"to {hundredths(easiest.value)} ({name_of(easiest.result)})."
    )


def _sizes(rates: Sequence[Rate]) -> str:
    parts: list[str] = []
    for verdict in dict.fromkeys(rate.verdict for rate in rates):
        alike = [rate for rate in rates if rate.verdict == verdict]
        sizes = [rate.result.setting.players for rate in alike]
        figures = listing([_wins(rate) if rate.games else "unknown" for rate in alike])
        unit = "" if parts else " wins in 100"
        parts.append(f"{verdict} with {listing(sizes)} player{'' if sizes == [1] else 's'} ({figures}{unit})")
    return "; ".join(parts)


def _wins(rate: Rate) -> str:
    """A range for what is mostly luck, and a decimal near the target's edges."""
    if rate.result.slack:  # The range is of better play, and the figure is true of these players.
        return hundredths(rate.value, 0)
    if wording.doubt(rate):
        return wording.interval(rate, digits=0)
    return hundredths(rate.value, 1 if abs(abs(rate.excess) - rate.margin) < 0.01 else 0)


def tally(rates: Sequence[Rate]) -> str:
    counts = Counter(rate.verdict for rate in rates).most_common()
    if len(counts) == 1:
        return sentence(counts[0][0]) + (" in every setting" if len(rates) > 1 else "")
    return sentence(listing(f"{verdict} in {counted(count, 'setting')}" for verdict, count in counts))


def evidence(rates: Sequence[Rate]) -> list[Block]:
    if not any(rate.games for rate in rates):
        return []
    first, tracks, name_of = rates[0], _tracks(rates), wording.namer(results_of(rates))
    shown = wording.ends(sorted(rates, key=lambda rate: -rate.excess), _MOST_ROWS)
    shown = [rate for rate in rates if rate in shown]
    labels = [name_of(rate.result) or wording.size_and_mode(rate.result) for rate in shown]
    if len({rate.result.setting.players for rate in rates}) > 1:
        series = [
            Panel(name, [fairness.point(rate, rate.result.setting.players) for rate in tracks[name]])
            for name in wording.ends(list(tracks), _MOST_CURVES)
        ]
        plot: Curves | Dots = Curves(series, "Players", WIN_AXIS, 100 * first.fair, 100 * first.margin, "", "target")
    else:
        panel = Panel("", list(map(fairness.point, shown, labels)), 100 * first.fair)
        plot = Dots([panel], WIN_AXIS, 100 * first.margin, "", band="target")
    caption = f"{target(first)} How hard a game is depends on how well it is played."
    rows = [
        [label, hundredths(rate.value), wording.interval(rate), rate.verdict]
        for label, rate in zip(labels, shown, strict=True)
    ]
    rest = f"The easiest and hardest of {len(rates):,}. All are in win_rates.csv." if len(shown) < len(rates) else ""
    return [
        Chart(f"{wording.slug(first.result.game.name)}-difficulty", tally(rates), plot, caption),
        TextTable(["Setting", "Wins in 100", "Interval", "Verdict"], rows, rest),
    ]


def characters(results: Sequence[SettingResult]) -> Section | None:
    if not results[0].game.characters:
        return None
    question, rates, note = "Which character helps most?", rates_by(results, CHARACTER), always_there(results)
    if not rates:
        answer = Answer(question, f"That cannot be told. {note}")
        return Section("Characters", [answer.reading], [answer])
    judged = results_of(rates)
    verdict = joined(verdicts.told_in_order(judged, _helps, CHARACTER), verdicts.seating_note(rates))
    answer = Answer(question, verdict, joined(verdicts.dependence(rates, CHARACTER), note))
    how = "The table's wins in the games with a character are set against its wins in the games without them."
    waiting = verdicts.undecided_note(rates)
    reading = joined(answer.reading, "" if waiting in verdict else waiting, how)
    return Section("Characters", [reading, *fairness.evidence(rates, "characters", "Every character")], [answer])


def always_there(results: Sequence[SettingResult]) -> str:
    fixed = [each for each in results if len(swappable(each.game, each.setting)) < len(each.setting.cast)]
    if not fixed:
        return ""
    sizes = sorted({each.setting.players for each in fixed})
    names = dict.fromkeys(
        name for each in fixed for name in each.setting.cast if name not in swappable(each.game, each.setting)
    )
    who = "every character" if len(names) == len(results[0].game.characters) else listing(names, "or")
    return (
        f"With {listing(sizes, 'or')} player{'' if sizes == [1] else 's'}, {who} can be in every game, which leaves no "
        "games without them to compare."
    ).replace(" can be ", " is " if len({tuple(each.setting.cast) for each in fixed}) == 1 else " can be ")


def _helps(results: Sequence[SettingResult]) -> str:
    rates = rates_by(results, CHARACTER)
    own = standings.judged(rates)
    strong = [rate for rate in own if rate.verdict == OVERPOWERED]
    leaders = {max(rates_by([result], CHARACTER), key=lambda rate: rate.excess) for result in results_of(strong)}
    opening = "None stands out." if {rate.verdict for rate in own} == {FAIR} else ""
    if len({rate.name for rate in leaders}) > 1:
        opening = "It depends."
    elif leaders:
        best = max(leaders, key=lambda rate: rate.excess)
        level = [each.name for each in rates_by([best.result], CHARACTER) if each.gap.high >= best.gap.low]
        opening = f"{listing(level, 'or')} does."
    elif any(map(is_unfair, own)):
        opening = "None is shown to be ahead."
    return joined(opening, verdicts.verdict_on(rates, "Every character"))
