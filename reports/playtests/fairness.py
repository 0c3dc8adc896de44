"""What real plays show about the characters, or the seats."""

import math
from collections.abc import Sequence

from tabletop_balance.analysis.playtests.estimates import NO_TARGET, CountedRate, Counts, Pairing, Rate, Version
from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, TEAM
from tabletop_balance.analysis.results.statistics import FAIR, OVERPOWERED, UNDECIDED, UNDERPOWERED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Bullets, Chart, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.wording import NO_FIGURE, counted, sentence
from tabletop_balance.simulate.errors import listing

MOST_ROWS = 16
_MOST_NAMED = 3
_OUT_OF_REACH = 10_000
_MOST_CLAIMS, _MOST_TABLE_ROWS, _MOST_PAIRINGS = 2, 60, 8
_NARROW = 0.1  # A log that pins every rate within this of fair is not thin.
_MOST_TOLD, _MOST_TABLE_ROWS = 2, 60
_BASIS = "These are plain counts, which do not allow for who played."


def whole(share: float) -> str:
    return wording.hundredths(share, 0)


def who(by: str, name: str) -> str:
    return {SEAT: f"seat {name}", TABLE: "the table"}.get(by, name)


def subject(rate: Rate) -> str:
    return {SEAT: f"Seat {rate.name}", TABLE: "The table"}.get(rate.by, rate.name)


def at_size(rate: Rate, has_sizes: bool) -> str:
    return f" with {rate.size} players" if has_sizes and rate.size else ""


def interval(rate: Rate) -> str:
    digits = 1 if rate.high - rate.low < 0.04 else 0
    return f"{wording.hundredths(rate.low, digits)} to {wording.hundredths(rate.high, digits)}"


def more(plays: int | None) -> str:
    """For a cell of a table."""
    if plays is None:
        return wording.NO_FIGURE
    return f"{_OUT_OF_REACH:,}+" if plays > _OUT_OF_REACH else wording.about(plays).removeprefix("about ")


def more_plays(plays: int) -> str:
    if plays > _OUT_OF_REACH:
        return f"over {_OUT_OF_REACH:,} more plays"
    return f"{wording.about(plays)} more {'play' if plays == 1 else 'plays'}"


def some(names: Sequence[str], conjunction: str = "and") -> str:
    if len(names) <= _MOST_NAMED + 1:
        return listing(names, conjunction)
    return listing([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} others"], conjunction)


def section(version: Version, by: str, prefix: str) -> Section | None:
    overall = [rate for rate in version.overall if rate.by == by]
    if not overall:
        return None
    every = [rate for rate in version.every_rate if rate.by == by]
    verdict, title = _verdict(version, overall, every, by)
    plays = counted(sum(version.plays.values()), "play")
    answer = Finding(f"Are the {by}s fair?", verdict, f"From {plays}. {_basis(version)}")
    table = _table([rate for rate in version.rates if rate.by == by])
    return Section(f"{by.capitalize()}s", [answer, _chart(overall, f"{prefix}-{by}s", title), table])


def _basis(version: Version) -> str:
    """What the estimates allow for."""
    model = version.model
    if len(model.keepers) == len(model.players) > 0:
        skill = "allow for the skill of whoever kept the log, but not for that of their opponents"
    elif len(model.players) > 1:
        skill = "allow for who played"
    else:
        skill = "cannot allow for skill, as the log does not tell players apart"
    seated = sum(int(size.seats.any(axis=1).sum()) for size in model.sizes)
    unseated = sum(version.plays.values()) - seated
    if not unseated:
        return f"The estimates {skill}."
    lacking = f"{counted(unseated, 'play')} without seats" if seated else "no seats"
    return f"The estimates {skill}. The log has {lacking}, so it is assumed that no character kept to one."


def _evidence(rate: Rate) -> float:
    """How far it is from fair, in widths of its interval."""
    return abs(rate.value - rate.fair) / max(rate.high - rate.low, 1e-9)


def _figures(rate: Rate) -> str:
    return (
        f"won {rate.wins:,.{0 if rate.wins.is_integer() else 1}f} of {counted(rate.games, 'play')}, and among equal "
        f"players would win {interval(rate)} in 100; fair is {whole(rate.fair)}"
    )


def _knots(version: Version, overall: Sequence[Rate], by: str) -> list[str]:
    """What cannot be told from something else."""
    found = []
    if tied := [subject(rate) for rate in overall if rate.is_tied]:
        found.append(f"{some(tied)} cannot be told from {'its player' if len(tied) == 1 else 'their players'}")
    if fixed := list(version.fixed_seats):
        seats = f"seat {version.fixed_seats[fixed[0]]}" if len(fixed) == 1 else "their seats"
        found.append(f"{some(fixed)} cannot be told from {seats}")
    return found


def _verdict(version: Version, overall: Sequence[Rate], every: Sequence[Rate], by: str) -> tuple[str, str]:
    """In full, and as the title of a figure."""
    unfair = [rate for rate in every if rate.verdict in (OVERPOWERED, UNDERPOWERED)]
    has_sizes, knots = len(version.plays) > 1, _knots(version, overall, by)
    ties = "".join(f" {each}." for each in knots)
    if unfair:
        clearest: dict[tuple[str, str], Rate] = {}
        for rate in sorted(unfair, key=lambda rate: (rate not in overall, rate.verdict, -_evidence(rate))):
            clearest.setdefault((rate.name, rate.verdict), rate)
        rates = list(clearest.values())
        claims = [f"{subject(rate)} is {rate.verdict}{at_size(rate, has_sizes)}" for rate in rates]
        told = [f"{claim}: it {_figures(rate)}." for claim, rate in zip(claims[:_MOST_CLAIMS], rates, strict=False)]
        rest = [f"{who(by, rate.name)} ({rate.verdict})" for rate in rates[_MOST_CLAIMS:]]
        return f"No. {' '.join(told)}" + (f" Also unfair: {some(rest)}." if rest else "") + ties, claims[0]
    if all(rate.verdict == FAIR for rate in overall):
        claim = f"Every {by} is fair, to within {counted(round(100 * overall[0].margin, 6), 'point')}"
        return f"Yes. {claim}.", claim
    reach = max(max(rate.high - rate.fair, rate.fair - rate.low) for rate in overall)
    if reach <= _NARROW:
        claim = f"No {by} is more than {counted(int(100 * reach) + 1, 'point')} from its fair share"
        return f"Roughly. {claim}, and none is shown to be unfair.", claim
    waiting = [rate for rate in overall if rate.verdict == UNDECIDED and not rate.is_stuck]
    title = knots[0] if knots else f"No {by} stands out from luck"
    if not waiting or (knots and 2 * len(waiting) <= len(overall)):
        why = ties or f" Each {by} keeps to much the same company. Mix up who plays what, and where they sit."
        return f"The log cannot say.{why}", title
    furthest = max(waiting, key=_evidence)
    needed = furthest.more_plays
    settle = f" If it is as it looks, {more_plays(needed)} would settle it." if needed else ""
    nearest = f"The nearest to a verdict is {who(by, furthest.name)}: it {_figures(furthest)}.{settle}"
    return f"Too few plays to tell.{ties} {nearest}", title


def _chart(overall: Sequence[Rate], name: str, title: str) -> Chart:
    shown = sorted(overall, key=_evidence, reverse=True)[:MOST_ROWS]
    shown.sort(key=lambda rate: int(rate.name) if rate.by == SEAT else rate.fair - rate.value)
    is_one_share = len({round(rate.fair, 9) for rate in shown}) == 1

    def place(rate: Rate, share: float) -> float:
        return 100 * (share if is_one_share else share - rate.fair)

    points = []
    for rate in shown:
        row, kind = f"{subject(rate)} ({rate.games:,})", "tied to its player" if rate.is_tied else rate.verdict
        points.append(Point.exact(row, place(rate, rate.wins / rate.games), "plain count"))
        points.append(Point(row, place(rate, rate.value), place(rate, rate.low), place(rate, rate.high), kind))
    axis = "Wins in 100" if is_one_share else "Wins in 100, above or below the fair share"
    plot = Dots([Panel("", points, place(shown[0], shown[0].fair))], axis, 100 * shown[0].margin)
    caption = "Each line is the estimate among equal players, with its interval. The number of plays is in brackets."
    if len(shown) < len(overall):
        caption += f" These are the {len(shown)} of {len(overall):,} that stand out most."
    return Chart(name, title, plot, caption)


def _table(rates: Sequence[Rate]) -> TextTable:
    kept = sorted(rates, key=_evidence, reverse=True)[:_MOST_TABLE_ROWS]
    rows = [
        [
            subject(rate),
            str(rate.size),
            f"{rate.games:,}",
            *map(whole, (rate.wins / rate.games, rate.value)),
            interval(rate),
            whole(rate.fair),
            "tied to its player" if rate.is_tied else rate.verdict,
            more(rate.more_plays),
        ]
        for rate in rates
        if rate in kept
    ]
    header = [
        rates[0].by.capitalize(),
        "Players",
        "Plays",
        "Counted",
        "Estimate",
        "Interval",
        "Fair",
        "Verdict",
        "More plays",
    ]
    caption = (
        "Wins in 100, with a shared win split. More plays, at that table size, would give a "
        "verdict if the estimate is right."
    )
    if len(kept) < len(rates):
        caption += f" These are the {len(kept)} that stand out most; win_rates.csv has all {len(rates):,}."
    return TextTable(header, rows, caption)


def _advice(pairing: Pairing) -> str:
    taker = pairing.give_to or "someone new"
    instead = f"let {pairing.regular} take {who(pairing.by, pairing.instead)}" if pairing.instead else ""
    return f"Give {who(pairing.by, pairing.name)} to {taker}" + (f", and {instead}." if instead else ".")


def _habit(pairing: Pairing, version: Version) -> str:
    games = next(rate.games for rate in version.overall if (rate.by, rate.name) == (pairing.by, pairing.name))
    others = f", and {counted(pairing.other_regulars, 'other player')} kept to it too" if pairing.other_regulars else ""
    return f"{pairing.regular} had {who(pairing.by, pairing.name)} in {pairing.times:,} of its {games:,} plays{others}."


def next_plays(version: Version, has_names: bool) -> Section | None:
    reseating = [
        f"Move {name} out of seat {seat}, or judge the two together by the plain count."
        for name, seat in version.fixed_seats.items()
    ]
    if not version.pairings:
        answers = [Finding("What should we play next?", each) for each in reseating[:1]]
        return Section("What to play next", [*answers, Bullets(reseating[:_MOST_PAIRINGS])]) if reseating else None
    rates = {(rate.by, rate.name): rate for rate in version.overall}
    # The one whose plain count is furthest from fair is the likeliest to mislead.
    pairings = sorted(version.pairings, key=lambda each: -_surplus(rates[each.by, each.name]))
    hint = "" if has_names else " --names shows who is who."
    answer = Finding("What should we play next?", _advice(pairings[0]), _habit(pairings[0], version) + hint)
    blocks: list[Block] = [
        answer,
        "When a player keeps to one character or seat, its wins may be that player's own, and more plays of the same "
        f"kind cannot tell which. These swaps can.{hint}",
        Bullets([f"{_habit(each, version)} {_advice(each)}" for each in pairings[:_MOST_PAIRINGS]] + reseating[:2]),
    ]
    if len(pairings) > _MOST_PAIRINGS:
        blocks.append(f"{wording.figure(len(pairings), 0)} are tied to a player in all. Deal them at random.")
    return Section("What to play next", blocks)


def _surplus(rate: Rate) -> float:
    return abs(rate.wins - rate.fair * rate.games) / float(rate.games**0.5)


def sections(counts: Counts, prefix: str) -> list[Section]:
    found = []
    for by in (TABLE, TEAM, CHARACTER, SEAT):
        if overall := [rate for rate in counts.overall if rate.by == by]:
            rates = [rate for rate in counts.rates if rate.by == by]
            question = "How hard is it?" if by == TABLE else f"Are the {by}s fair?"
            verdict, title = _difficulty(rates) if by == TABLE else _fairness(overall, rates, len(counts.plays) > 1)
            answer = Finding(question, verdict, f"From {counted(sum(counts.plays.values()), 'play')}. {_BASIS}")
            blocks: list[Block] = [answer, _count_chart(overall, f"{prefix}-{by}s", title), _count_table(rates)]
            found.append(Section("Difficulty" if by == TABLE else f"{by.capitalize()}s", blocks))
    return found


def _count(rate: CountedRate) -> str:
    return f"won {rate.wins:,.0f} of {counted(rate.games, 'play')} ({interval(rate)} in 100)"


def _difficulty(rates: Sequence[CountedRate]) -> tuple[str, str]:
    """In full, and as the title of a figure."""
    told = []
    for rate in rates:
        standing = {NO_TARGET: "", UNDECIDED: ": too few to tell"}.get(rate.verdict, f": {rate.verdict}")
        told.append(f"With {counted(rate.size, 'player')} the table {_count(rate)}{standing}.")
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
        ends = "; ".join(f"{who(by, rate.name)} {_count(rate)}" for rate in {id(r): r for r in (best, worst)}.values())
        title = f"{subject(best)} wins more than {who(by, worst.name)}"
        title = title if best.low > worst.high else f"No {by} stands out from luck"
        return f"They have no fair share to be judged by. {title}: {ends}.", title
    judged.sort(key=lambda rate: (rate not in overall, -_gap(rate), rate.fair - rate.value))
    clearest: dict[str, CountedRate] = {}
    for rate in (rate for rate in judged if rate.verdict in (OVERPOWERED, UNDERPOWERED)):
        clearest.setdefault(rate.name, rate)
    if unfair := list(clearest.values()):
        claims = [f"{subject(rate)} is {rate.verdict}{at_size(rate, has_sizes)}" for rate in unfair]
        told = [f"{claim}: it {_count(r)}; fair is {whole(r.fair)}." for claim, r in zip(claims, unfair, strict=True)]
        rest = [f"{who(by, rate.name)} ({rate.verdict})" for rate in unfair[_MOST_TOLD:]]
        return f"No. {' '.join(told[:_MOST_TOLD])}" + (f" Also unfair: {some(rest)}." if rest else ""), claims[0]
    if all(rate.verdict == FAIR for rate in overall):
        return f"Yes. Every {by} is fair.", f"Every {by} is fair"
    first = judged[0]
    figures = f"{subject(first)} {_count(first)}{at_size(first, has_sizes)}; fair is {whole(first.fair)}."
    if first.is_tied:
        title = f"The {by}s cannot be told from their players"
        return f"The log cannot say, as someone keeps to one {by}: deal them at random. {figures}", title
    settle = f" If it is as it looks, {more_plays(first.more_plays)} would settle it." if first.more_plays else ""
    return f"Too few plays to tell. {figures}{settle}", f"No {by} stands out from luck"


def _standing(rate: CountedRate) -> str:
    return "tied to its player" if rate.is_tied else rate.verdict


def _count_chart(rates: Sequence[CountedRate], name: str, title: str) -> Chart:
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


def _count_table(rates: Sequence[CountedRate]) -> TextTable:
    rows = [
        [
            subject(rate),
            str(rate.size or NO_FIGURE),
            f"{rate.games:,}",
            whole(rate.value),
            interval(rate),
            NO_FIGURE if rate.due is None else whole(rate.due),
            _standing(rate),
            more(rate.more_plays),
        ]
        for rate in rates[:_MOST_TABLE_ROWS]
    ]
    header = [sentence(rates[0].by), "Players", "Plays", "Wins in 100", "Interval", "Fair", "Verdict", "More plays"]
    rest = f"The first {len(rows)} of {len(rates):,}; win_rates.csv has all." if len(rows) < len(rates) else ""
    return TextTable(header, rows, rest)
