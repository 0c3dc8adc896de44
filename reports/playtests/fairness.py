"""What real plays show about the characters, seats, teams or the table, and what to play next."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tabletop_balance.analysis.playtests.estimates import NO_TARGET, CountedRate, Pairing, Rate, Shown, Version
from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, TEAM
from tabletop_balance.analysis.results.statistics import FAIR, OVERPOWERED, UNDECIDED, UNDERPOWERED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Bullets, Chart, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.wording import counted, few, joined, subject, who

MOST_ROWS = 16
_MOST_CLAIMS, _MOST_TABLE_ROWS, _MOST_PAIRINGS = 2, 60, 8
_OUT_OF_REACH = 10_000
_NARROW = 0.1  # A log that pins every rate within this of fair is not thin.


def whole(share: float) -> str:
    return wording.hundredths(share, 0)


def at_size(rate: Rate, has_sizes: bool) -> str:
    return f" with {rate.size} players" if has_sizes and rate.size else ""


def more(plays: int | None) -> str:
    """For a cell of a table."""
    if plays is None:
        return wording.NO_FIGURE
    return f"{_OUT_OF_REACH:,}+" if plays > _OUT_OF_REACH else wording.about(plays).removeprefix("about ")


def more_plays(plays: int) -> str:
    if plays > _OUT_OF_REACH:
        return f"over {_OUT_OF_REACH:,} more plays"
    return f"{wording.about(plays)} more {'play' if plays == 1 else 'plays'}"


def interval(rate: Rate) -> str:
    return wording.interval(rate, digits=1 if rate.high - rate.low < 0.04 else 0)


def sections(version: Shown, prefix: str) -> list[Section]:
    found = []
    for by in (TABLE, TEAM, CHARACTER, SEAT):
        overall, rates = ([rate for rate in each if rate.by == by] for each in (version.overall, version.rates))
        if overall:
            heading, question = f"{by.capitalize()}s", f"Are the {by}s fair?"
            if by == TABLE:
                heading, question = "Difficulty", "How hard is it?"
            answer, title = _difficulty(rates) if by == TABLE else _verdict(version, overall, rates)
            basis = f"From {counted(sum(version.plays.values()), 'play')}. {_basis(version)}"
            chart = _chart(overall, f"{prefix}-{by}s", title)
            found.append(Section(heading, [Finding(question, answer, basis), chart, _table(rates)]))
    return found


def _basis(version: Shown) -> str:
    """What the estimates allow for."""
    if not isinstance(version, Version):
        return "These are plain counts, which do not allow for who played."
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
    """How far it is from fair, in widths of its interval. Without a fair share, the most played counts most."""
    return rate.games if math.isnan(rate.fair) else abs(rate.value - rate.fair) / max(rate.high - rate.low, 1e-9)


def _figures(rate: Rate) -> str:
    won = f"won {rate.wins:,.{0 if rate.wins.is_integer() else 1}f} of {counted(rate.games, 'play')}"
    fair = "" if math.isnan(rate.fair) or rate.band else f"; fair is {whole(rate.fair)}"
    if isinstance(rate, CountedRate):
        return f"{won} ({interval(rate)} in 100){fair}"
    return f"{won}, and among equal players would win {interval(rate)} in 100{fair}"


def _difficulty(rates: Sequence[Rate]) -> tuple[str, str]:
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


def _knots(version: Shown, overall: Sequence[Rate]) -> list[str]:
    """What cannot be told from something else."""
    found = []
    if tied := [subject(rate) for rate in overall if rate.is_tied]:
        found.append(f"{few(tied)} cannot be told from {'its player' if len(tied) == 1 else 'their players'}")
    if isinstance(version, Version) and (fixed := list(version.fixed_seats)):
        seats = f"seat {version.fixed_seats[fixed[0]]}" if len(fixed) == 1 else "their seats"
        found.append(f"{few(fixed)} cannot be told from {seats}")
    return found


def _verdict(version: Shown, overall: Sequence[Rate], by_size: Sequence[Rate]) -> tuple[str, str]:
    """In full, and as the title of a figure."""
    by, has_sizes, knots = overall[0].by, len(version.plays) > 1, _knots(version, overall)
    ties = [f"{each}." for each in knots]
    if not (judged := [rate for rate in (*overall, *by_size) if rate.verdict != NO_TARGET]):
        return _side_by_side(overall)
    if unfair := [rate for rate in judged if rate.verdict in (OVERPOWERED, UNDERPOWERED)]:
        unfair.sort(key=lambda rate: (rate not in overall, rate.verdict, -_evidence(rate)))
        clearest = [each[0] for each in wording.grouped(unfair, lambda rate: (rate.name, rate.verdict)).values()]
        claims = {f"{subject(r)} is {r.verdict}{at_size(r, has_sizes)}": r for r in clearest[:_MOST_CLAIMS]}
        told = (f"{claim}: it {_figures(rate)}." for claim, rate in claims.items())
        rest = [f"{who(rate)} ({rate.verdict})" for rate in clearest[_MOST_CLAIMS:]]
        return joined("No.", *told, f"Also unfair: {few(rest)}." if rest else "", *ties), next(iter(claims))
    if all(rate.verdict == FAIR for rate in overall):
        claim = wording.all_fair(f"Every {by}", overall[0].margin)
        return f"Yes. {claim}.", claim
    reaches = [max(rate.high - rate.fair, rate.fair - rate.low) for rate in overall]
    # Plain counts do not allow for a player who keeps to one, so however narrow they are, they may mislead.
    if all(each <= _NARROW for each in reaches) and (isinstance(version, Version) or not knots):
        claim = f"No {by} is more than {counted(int(100 * max(reaches)) + 1, 'point')} from its fair share"
        return f"Roughly. {claim}, and none is shown to be unfair.", claim
    title = knots[0] if knots else f"No {by} stands out from luck"
    judged = [rate for rate in judged if rate in overall] or judged
    waiting = [rate for rate in judged if rate.verdict == UNDECIDED and not rate.is_stuck]
    if not waiting or (knots and 2 * len(waiting) <= len(overall)):
        mixing = f"Each {by} keeps to much the same company. Mix up who plays what, and where they sit."
        cure = "" if isinstance(version, Version) else "Deal them at random."  # The model advises play by play.
        return joined("The log cannot say.", *([*ties, cure] if ties else [mixing])), title
    furthest = max(waiting, key=_evidence)
    settle = f"If it is as it looks, {more_plays(needed)} would settle it." if (needed := furthest.more_plays) else ""
    nearest = f"The nearest to a verdict is {who(furthest)}{at_size(furthest, has_sizes)}: it {_figures(furthest)}."
    return joined("Too few plays to tell.", *ties, nearest, settle), title


def _side_by_side(rates: Sequence[Rate]) -> tuple[str, str]:
    best, worst = max(rates, key=lambda rate: rate.low), min(rates, key=lambda rate: rate.high)
    ends = "; ".join(dict.fromkeys(f"{who(rate)} {_figures(rate)}" for rate in (best, worst)))
    title = f"{subject(best)} wins more than {who(worst)}"
    title = title if best.low > worst.high else f"No {best.by} stands out from luck"
    return f"They have no fair share to be judged by. {title}: {ends}.", title


def _standing(rate: Rate) -> str:
    return "tied to its player" if rate.is_tied else rate.verdict


def _chart(overall: Sequence[Rate], name: str, title: str) -> Chart:
    kept = sorted(overall, key=_evidence, reverse=True)[:MOST_ROWS]
    shown, first = [rate for rate in overall if rate in kept], overall[0]
    if first.by not in (SEAT, TABLE):
        shown.sort(key=lambda rate: rate.value - (0 if math.isnan(rate.fair) else rate.fair), reverse=True)
    has_line = not any(math.isnan(rate.fair) for rate in shown)
    from_fair = has_line and len({round(rate.fair, 9) for rate in shown}) > 1

    def place(rate: Rate, share: float) -> float:
        return 100 * (share - rate.fair if from_fair else share)

    points, is_counted = [], isinstance(first, CountedRate)
    for rate in shown:
        row = f"{counted(rate.size, 'player') if rate.by == TABLE else subject(rate)} ({rate.games:,})"
        kind = "plain count" if rate.verdict == NO_TARGET else _standing(rate)
        points += [] if is_counted else [Point.exact(row, place(rate, rate.wins / rate.games), "plain count")]
        points.append(Point(row, place(rate, rate.value), place(rate, rate.low), place(rate, rate.high), kind))
    panel = Panel("", points, place(shown[0], shown[0].fair) if has_line else None)
    plot = Dots([panel], "Wins in 100" + " beyond fair" * from_fair, 100 * first.margin * has_line)
    if first.band:
        plot = Dots([panel], plot.axis, 50 * (first.band[1] - first.band[0]), "", band="target")
    caption = joined(
        f"Each line is {'a plain count' if is_counted else 'the estimate among equal players'}, with its interval.",
        "The number of plays is in brackets.",
        f"These are the {len(shown)} of {len(overall):,} that stand out most." * (len(shown) < len(overall)),
    )
    return Chart(name, title, plot, caption)


def _table(rates: Sequence[Rate]) -> TextTable:
    kept = sorted(rates, key=_evidence, reverse=True)[:_MOST_TABLE_ROWS]
    is_modelled, is_cut = not isinstance(rates[0], CountedRate), len(kept) < len(rates)
    rows = [
        [
            subject(rate),
            str(rate.size or wording.NO_FIGURE),
            f"{rate.games:,}",
            whole(rate.wins / rate.games),
            *[whole(rate.value)] * is_modelled,
            interval(rate),
            wording.NO_FIGURE if rate.band else whole(rate.fair),
            _standing(rate),
            more(rate.more_plays),
        ]
        for rate in rates
        if rate in kept
    ]
    figures = ["Counted", *["Estimate"] * is_modelled, "Interval", "Fair"]
    caption = joined(
        "Wins in 100, with a shared win split." if is_modelled else "Wins in 100.",
        "More plays, at that table size, would give a verdict if the figure is right.",
        f"These are the {len(kept)} that stand out most; win_rates.csv has all {len(rates):,}." * is_cut,
    )
    return TextTable([rates[0].by.capitalize(), "Players", "Plays", *figures, "Verdict", "More plays"], rows, caption)


def _advice(pairing: Pairing) -> str:
    taker = pairing.give_to or "someone new"
    instead = f"let {pairing.regular} take {who(replace(pairing, name=pairing.instead))}" if pairing.instead else ""
    return f"Give {who(pairing)} to {taker}" + (f", and {instead}." if instead else ".")


def _habit(pairing: Pairing, version: Version) -> str:
    games = next(rate.games for rate in version.overall if (rate.by, rate.name) == (pairing.by, pairing.name))
    others = f", and {counted(pairing.other_regulars, 'other player')} kept to it too" if pairing.other_regulars else ""
    return f"{pairing.regular} had {who(pairing)} in {pairing.times:,} of its {games:,} plays{others}."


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
