"""Real plays beside the simulation."""

from collections.abc import Sequence

from tabletop_balance.analysis.playtests.comparison import AGREES, AGREES_WITHIN, DISAGREES, TOO_FEW, Pair, Style
from tabletop_balance.analysis.playtests.estimates import CountedRate, Shown
from tabletop_balance.reports.document import Block, Chart, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.playtests import fairness
from tabletop_balance.reports.playtests.fairness import MOST_ROWS, whole
from tabletop_balance.reports.wording import counted, few, subject, who
from tabletop_balance.simulate.ending import COOPERATIVE

_MOST_STYLES = 30
_STANDING = {DISAGREES: "ruled out", AGREES: AGREES, TOO_FEW: TOO_FEW}
_QUESTION = "Do real games agree with the simulation?"


def section(version: Shown, styles: Sequence[Style], prefix: str) -> Section:
    if not styles:
        answer = Finding(_QUESTION, "Unknown: these plays and the run have no win rate in common.")
        return Section("Beside the simulation", [answer])
    has_sizes = len(version.plays) > 1
    ranked = sorted(styles, key=lambda style: (style.verdict == DISAGREES, style.verdict != AGREES, style.misfit))
    blocks: list[Block] = [_agreement(ranked, has_sizes), *([_ruled_out(ranked)] if len(ranked) > 1 else [])]
    blocks += [_chart(version, ranked, prefix), _styles(ranked, has_sizes)]
    if claims := _open_claims(ranked):
        blocks += [_confirmation(*claims[0], has_sizes), _claims_table(claims, has_sizes)]
    return Section("Beside the simulation", blocks)


def _gap(pair: Pair, has_sizes: bool) -> str:
    real = pair.real
    among = "in real plays" if isinstance(real, CountedRate) else "among equal real players"
    return (
        f"{who(real)} wins {fairness.interval(real)} in 100{fairness.at_size(real, has_sizes)} "
        f"{among}, and {whole(pair.simulated.value)} in the simulation"
    )


def _agreement(ranked: Sequence[Style], has_sizes: bool) -> Finding:
    best = ranked[0]
    depends = f"That is for {'the closest style, ' if len(ranked) > 1 else ''}{best.name}."
    if best.verdict == DISAGREES:
        return Finding(_QUESTION, f"No, by more than luck: {_gap(best.worst, has_sizes)}.", depends)
    if best.verdict == AGREES:
        within = counted(round(100 * max(AGREES_WITHIN, best.worst.real.margin), 6), "point")
        return Finding(_QUESTION, f"Yes. Every win rate is within {within} of the simulated one.", depends)
    settle = (
        f" If the rates are as they look, {fairness.more_plays(best.more_plays)} would settle it."
        if best.more_plays
        else ""
    )
    if any(style.verdict == DISAGREES for style in ranked):
        opening = "With some styles only. For those, there are too few plays to tell."
    else:
        opening = "Too few plays to tell: no gap is beyond luck."
    return Finding(_QUESTION, f"{opening} At the furthest, {_gap(best.worst, has_sizes)}.{settle}", depends)


def _ruled_out(ranked: Sequence[Style]) -> Finding:
    out = [f"“{style.name}”" for style in reversed(ranked) if style.verdict == DISAGREES]
    question = "Which simulated styles does the log rule out?"
    if not out:
        soonest = min((style.more_plays for style in ranked if style.more_plays), default=None)
        wait = f" The first could be settled after {fairness.more_plays(soonest)}." if soonest else ""
        return Finding(question, f"None of the {len(ranked):,}.{wait}")
    if len(out) == len(ranked):
        return Finding(
            question, f"{'Both' if len(out) == 2 else f'All {len(out):,}'}. Your players play in some other way."
        )
    return Finding(question, f"{len(out):,} of {len(ranked):,}: {few(out)}.")


def _open_claims(ranked: Sequence[Style]) -> list[tuple[Style, Pair]]:
    """Of the styles still standing, each claim where it would be settled soonest."""
    claims = [(s, pair) for s in ranked if s.verdict != DISAGREES for pair in s.pairs if pair.is_open_claim]
    soonest: dict[object, tuple[Style, Pair]] = {}
    for style, pair in sorted(claims, key=lambda each: each[1].more_plays_to_confirm or float("inf")):
        soonest.setdefault((pair.real.by, pair.real.name, pair.simulated.verdict), (style, pair))
    return list(soonest.values())


def _confirmation(style: Style, pair: Pair, has_sizes: bool) -> Finding:
    real, needed = pair.real, pair.more_plays_to_confirm
    if real.is_tied:
        outlook = "It cannot be told from its player."
    else:
        outlook = f"If the simulation is right, {fairness.more_plays(needed)} would show it." if needed else ""
    return Finding(
        f"Does the log confirm that {who(real)} is {pair.simulated.verdict}?",
        f"Not yet. {outlook}".strip(),
        f"It wins {whole(pair.simulated.value)} simulated games in 100{fairness.at_size(real, has_sizes)} "
        f"({style.name}); fair is {whole(real.fair)}.",
    )


def _row(pair: Pair, has_sizes: bool) -> str:
    size = f"{pair.real.size} players" if pair.real.size else "all tables"
    return f"{subject(pair.real)}, {size}" if has_sizes else subject(pair.real)


def _chart(version: Shown, ranked: Sequence[Style], prefix: str) -> Chart:
    """The closest style and the furthest, at the rates that tell most."""
    styles = [ranked[0], *ranked[1:][-1:]]
    has_sizes = len(version.plays) > 1
    pairs = sorted((pair for style in styles for pair in style.pairs), key=lambda pair: -pair.distance)
    rows = list(dict.fromkeys(_row(pair, has_sizes) for pair in pairs))[:MOST_ROWS]
    points = []
    for row in sorted(rows, key=lambda row: (row.startswith("Seat "), row)):
        found = [(style, pair) for style in styles for pair in style.pairs if _row(pair, has_sizes) == row]
        real = found[0][1].real
        value, low, high = (100 * (each - real.fair) for each in (real.value, real.low, real.high))
        points.append(Point(row, value, low, high, "real"))
        points += [Point.exact(row, 100 * (pair.simulated.value - real.fair), style.name[:60]) for style, pair in found]
    out = sum(style.verdict == DISAGREES for style in ranked)
    if not out:
        title = "No gap from the simulation is beyond luck"
    elif out == len(ranked):
        title = "Real games disagree with the simulation"
    else:
        title = f"Real games rule out {out:,} of {len(ranked):,} simulated styles"
    caption = "Each line is the real estimate, with its interval. A simulated rate well off its line disagrees with it."
    if len(ranked) > 2:
        caption += " The styles shown are the closest and the furthest."
    line = "middle of the target" if version.ending == COOPERATIVE else "fair share"
    plot = Dots([Panel("", points, 0.0)], f"Wins in 100, above or below the {line}", line=line)
    return Chart(f"{prefix}-against", title, plot, caption)


def _styles(ranked: Sequence[Style], has_sizes: bool) -> TextTable:
    rows = [
        [
            style.name,
            _STANDING[style.verdict],
            _row(style.worst, has_sizes),
            fairness.interval(style.worst.real),
            whole(style.worst.simulated.value),
            fairness.more(style.more_plays),
        ]
        for style in ranked[:_MOST_STYLES]
    ]
    caption = "Wins in 100, the closest style first. Every rate is in against.csv, and every style in styles.csv."
    return TextTable(["Simulated style", "Verdict", "Clearest gap", "Real", "Simulated", "More plays"], rows, caption)


def _claims_table(claims: Sequence[tuple[Style, Pair]], has_sizes: bool) -> TextTable:
    rows = [
        [
            f"{_row(pair, has_sizes)}: {pair.simulated.verdict}",
            style.name,
            whole(pair.simulated.value),
            fairness.interval(pair.real),
            whole(pair.real.fair),
            fairness.more(pair.more_plays_to_confirm),
        ]
        for style, pair in claims[:MOST_ROWS]
    ]
    caption = "Wins in 100. More plays would confirm it four times in five, if the simulation is right."
    return TextTable(["The simulation's claim", "Style", "Simulated", "Real", "Fair", "More plays"], rows, caption)
