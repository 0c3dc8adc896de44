"""What team and co-operative plays show."""

import math
from collections.abc import Sequence

from tabletop_balance.analysis.playtests.counted import NO_TARGET, CountedRate, Counts
from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, TEAM
from tabletop_balance.analysis.results.statistics import FAIR, OVERPOWERED, UNDECIDED, UNDERPOWERED
from tabletop_balance.reports.document import Block, Chart, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.playtests import phrases
from tabletop_balance.reports.playtests.phrases import MOST_ROWS, subject, who, whole
from tabletop_balance.reports.wording import NO_FIGURE, counted, sentence

_MOST_TOLD, _MOST_TABLE_ROWS = 2, 60
_BASIS = "These are plain counts, which do not allow for who played."


def sections(counts: Counts, prefix: str) -> list[Section]:
    found = []
    for by in (TABLE, TEAM, CHARACTER, SEAT):
        if overall := [rate for rate in counts.overall if rate.by == by]:
            rates = [rate for rate in counts.rates if rate.by == by]
            question = "How hard is it?" if by == TABLE else f"Are the {by}s fair?"
            verdict, title = _difficulty(rates) if by == TABLE else _fairness(overall, rates, len(counts.plays) > 1)
            answer = Finding(question, verdict, f"From {counted(sum(counts.plays.values()), 'play')}. {_BASIS}")
            blocks: list[Block] = [answer, _chart(overall, f"{prefix}-{by}s", title), _table(rates)]
            found.append(Section("Difficulty" if by == TABLE else f"{by.capitalize()}s", blocks))
    return found


def _figures(rate: CountedRate) -> str:
    return f"won {rate.wins:,.0f} of {counted(rate.games, 'play')} ({phrases.interval(rate)} in 100)"


def _difficulty(rates: Sequence[CountedRate]) -> tuple[str, str]:
    """In full, and as the title of a figure."""
    told = []
    for rate in rates:
        standing = {NO_TARGET: "", UNDECIDED: ": too few to tell"}.get(rate.verdict, f": {rate.verdict}")
        told.append(f"With {counted(rate.size, 'player')} the table {_figures(rate)}{standing}.")
    band = rates[0].band
    target = (
        f"The target is {whole(band[0])} to {whole(band[1])}." if band else "A sweep, with --against, gives a target."
    )
    wins, games = sum(rate.wins for rate in rates), sum(rate.games for rate in rates)
    return " ".join([*told, target]), f"The table won {wins:,.0f} of {counted(games, 'play')}"


def _gap(rate: CountedRate) -> float:
    return abs(rate.value - rate.fair) / max(rate.high - rate.low, 1e-9)


def _fairness(overall: Sequence[CountedRate], rates: Sequence[CountedRate], has_sizes: bool) -> tuple[str, str]:
    by = overall[0].by
    if not (judged := [rate for rate in (*overall, *rates) if rate.verdict != NO_TARGET]):
        best, worst = max(overall, key=lambda rate: rate.low), min(overall, key=lambda rate: rate.high)
        ends = "; ".join(
            f"{who(by, rate.name)} {_figures(rate)}" for rate in {id(r): r for r in (best, worst)}.values()
        )
        title = f"{subject(best)} wins more than {who(by, worst.name)}"
        title = title if best.low > worst.high else f"No {by} stands out from luck"
        return f"They have no fair share to be judged by. {title}: {ends}.", title
    judged.sort(key=lambda rate: (rate not in overall, -_gap(rate), rate.fair - rate.value))
    clearest: dict[str, CountedRate] = {}
    for rate in (rate for rate in judged if rate.verdict in (OVERPOWERED, UNDERPOWERED)):
        clearest.setdefault(rate.name, rate)
    if unfair := list(clearest.values()):
        claims = [f"{subject(rate)} is {rate.verdict}{phrases.at_size(rate, has_sizes)}" for rate in unfair]
        told = [f"{claim}: it {_figures(r)}; fair is {whole(r.fair)}." for claim, r in zip(claims, unfair, strict=True)]
        rest = [f"{who(by, rate.name)} ({rate.verdict})" for rate in unfair[_MOST_TOLD:]]
        return f"No. {' '.join(told[:_MOST_TOLD])}" + (f" Also unfair: {phrases.some(rest)}." if rest else ""), claims[
            0
        ]
    if all(rate.verdict == FAIR for rate in overall):
        return f"Yes. Every {by} is fair.", f"Every {by} is fair"
    first = judged[0]
    figures = f"{subject(first)} {_figures(first)}{phrases.at_size(first, has_sizes)}; fair is {whole(first.fair)}."
    if first.is_tied:
        title = f"The {by}s cannot be told from their players"
        return f"The log cannot say, as someone keeps to one {by}: deal them at random. {figures}", title
    settle = (
        f" If it is as it looks, {phrases.more_plays(first.more_plays)} would settle it." if first.more_plays else ""
    )
    return f"Too few plays to tell. {figures}{settle}", f"No {by} stands out from luck"


def _standing(rate: CountedRate) -> str:
    return "tied to its player" if rate.is_tied else rate.verdict


def _chart(rates: Sequence[CountedRate], name: str, title: str) -> Chart:
    shown = sorted(rates, key=lambda rate: -rate.games)[:MOST_ROWS]
    points = [
        Point(
            f"{counted(rate.size, 'player') if rate.by == TABLE else subject(rate)} ({rate.games:,})",
            100 * rate.value,
            100 * rate.low,
            100 * rate.high,
            "plain count" if rate.verdict == NO_TARGET else _standing(rate),
        )
        for rate in rates
        if rate in shown
    ]
    first = shown[0]
    is_one_share = all(math.isclose(rate.fair, first.fair) for rate in shown)
    reach = (first.band[1] - first.band[0]) / 2 if first.band else first.margin
    panel = Panel("", points, 100 * first.fair if is_one_share else None)
    plot = Dots([panel], "Wins in 100", 100 * reach * is_one_share, "target" if first.band else "fair share")
    return Chart(name, title, plot, "Each line is a count's interval. The number of plays is in brackets.")


def _table(rates: Sequence[CountedRate]) -> TextTable:
    rows = [
        [
            subject(rate),
            str(rate.size or NO_FIGURE),
            f"{rate.games:,}",
            whole(rate.value),
            phrases.interval(rate),
            NO_FIGURE if rate.due is None else whole(rate.due),
            _standing(rate),
            phrases.more(rate.more_plays),
        ]
        for rate in rates[:_MOST_TABLE_ROWS]
    ]
    header = [sentence(rates[0].by), "Players", "Plays", "Wins in 100", "Interval", "Fair", "Verdict", "More plays"]
    rest = f"The first {len(rows)} of {len(rates):,}; win_rates.csv has all." if len(rows) < len(rates) else ""
    return TextTable(header, rows, rest)
