"""The report that compares two runs."""

from collections.abc import Callable, Iterator, Sequence

from tabletop_balance.analysis.results.comparison import Pair, Shift
from tabletop_balance.analysis.results.run import TABLE, TEAM, Rate, Run
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    Answer,
    Block,
    Bullets,
    Chart,
    Code,
    Document,
    Dots,
    Panel,
    Part,
    Point,
    Section,
    TextTable,
)
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import fairness, standings, verdicts
from tabletop_balance.reports.sections.gauge import Gauge, is_known
from tabletop_balance.reports.wording import counted, figure, hundredths, joined, sentence
from tabletop_balance.simulate.ending import COOPERATIVE, SCORE

_NOTHING_MOVED = "No win rate moved by more than luck could"
_MOST_NAMED = 3
Where = Callable[[Pair], str]


def document(old: Run, new: Run, pairs: Sequence[Pair]) -> Document:
    parts = []
    for name, game in new.manifest.games.items():
        if own := [pair for pair in pairs if pair.new.setting.game == name]:
            parts.append(Part(game.title, sections(own)))
    left_out = [
        len(run.results) - len({getattr(pair, side).setting.stream for pair in pairs})
        for run, side in ((old, "old"), (new, "new"))
    ]
    subtitle = f"{counted(len(pairs), 'setting')} compared"
    if any(left_out):
        subtitle += f"; {left_out[0]} only in the old run and {left_out[1]} only in the new are left out"
    how: list[Block] = [
        f"Both runs' verdicts are worked out again over the same {pairs[0].new.rows:,} win rates, with the new run's "
        f"margin of {wording.margin_of(pairs[0].new)}, so that none flips merely because one run has more rows. The "
        "intervals of all changes in win rates hold together, 95 times in 100. Every figure is in changes.csv. "
        "The two runs:",
        Code(old.manifest.command),
        Code(new.manifest.command),
    ]
    method = Part("Method", [Section("How the runs were compared", how)])
    return Document(
        "Comparison",
        subtitle,
        [*parts, method],
        [*names_in(old), *names_in(new)],
        files=short_names(old.manifest, new.manifest),
    )


def sections(pairs: Sequence[Pair]) -> list[Section]:
    name_of = wording.namer([pair.new for pair in pairs])

    def where(pair: Pair) -> str:
        return name_of(pair.new)

    shifts = sorted(
        (shift for pair in pairs for shift in pair.shifts if shift.new.games and shift.old.games),
        key=lambda each: (not each.moved, -abs(each.gain.value)),
    )
    rated = [pair for pair in pairs if pair.shifts]
    movements = [_unopposed(pairs, where)]
    if teams := [pair for pair in rated if any(shift.new.by == TEAM for shift in pair.shifts)]:
        own = [shift for shift in shifts if shift.new.by == TEAM]
        movements.append(_movements(teams, own, where, "Which team gained?", "Teams"))
    if others := [pair for pair in rated if any(shift.new.by not in (TABLE, TEAM) for shift in pair.shifts)]:
        title = "What else moved" if any(movements) else "What moved"
        own = [shift for shift in shifts if shift.new.by not in (TABLE, TEAM)]
        movements.append(_movements(others, own, where, f"{title}?", title))
    measures = [Section("Measures", [table]) for table in _measures(pairs, where)]
    return [_changes(pairs), *filter(None, movements), *([_flips(shifts, where)] if rated else []), *measures]


def _changes(pairs: Sequence[Pair]) -> Section:
    changes = list(dict.fromkeys(change for pair in pairs for change in pair.changes))
    more = f"; and {len(changes) - _MOST_NAMED} more" if len(changes) > _MOST_NAMED else ""
    verdict = "; ".join(changes[:_MOST_NAMED]) + more + "." if changes else "Nothing."
    same = [pair for pair in pairs if pair.same_games]
    if same:
        which = "Both runs" if len(same) == len(pairs) else f"In {counted(len(same), 'unchanged setting')}, both runs"
        longer = ", and one played more" if any(pair.old.games != pair.new.games for pair in same) else ""
        verdict += f" {which} played the same games{longer}."
    elif not changes:
        verdict += " Only the seed differs, so any gap is luck."
    blocks: list[Block] = [verdict, *([Bullets(changes[:40])] if len(changes) > _MOST_NAMED else [])]
    return Section("What changed", blocks, [Answer("What changed?", verdict)])


def _label(shift: Shift, where: Where) -> str:
    return f"{fairness.subject(shift.new)} ({where(shift.pair)})".removesuffix(" ()")


def _movements(pairs: Sequence[Pair], shifts: Sequence[Shift], where: Where, question: str, heading: str) -> Section:
    moved = [shift for shift in shifts if shift.moved]
    verdict = f"{_NOTHING_MOVED}."
    if moved:
        most = moved[0]
        if most.new.by == TEAM:  # Of two teams, one loses just what the other gains.
            moved.sort(key=lambda each: each.gain.value < 0)
            most = moved[0]
        (old, new), verb = _figures(most), " moved" if most.new.by == TEAM else ""
        unit = "wins in 100 beyond fair" if most.is_relative else "wins in 100"
        verdict = (
            f"{len(moved):,} of {len(shifts):,} win rates{verb}. Most of all {_label(most, where)}: from "
            f"{old} to {new} {unit}, a change of "
            f"{hundredths(most.gain.value, sign=True)} ({wording.interval(most.gain)}).{_reversal(moved, where)}"
        )
    if blind := len(pairs) - len({shift.pair for shift in shifts}):
        unknown = f"In {counted(blind, 'setting')}, one run has no finished game, so win rates cannot be compared."
        verdict = f"{verdict} {unknown}" if shifts else f"Unknown. {unknown}"
    unfinished = verdicts.unfinished_note([result for pair in pairs for result in (pair.old, pair.new)])
    answer = Answer(question, joined(verdict, unfinished if shifts else ""))
    blocks: list[Block] = [answer.reading]
    if shown := [shift for shift in shifts if not shift.pair.same_games][: fairness.MOST_ROWS - 2]:
        points = [
            Point.of(_label(each, where), each.gain, 100, "moved" if each.moved else "within luck") for each in shown
        ]
        title = _NOTHING_MOVED
        if moved:
            change = hundredths(moved[0].gain.value, sign=True)
            title = f"{fairness.subject(moved[0].new)} moved most: by {change} wins in 100"
        plot = Dots([Panel("", points, 0)], "Change in wins in 100", line="no change")
        name = f"{wording.slug(pairs[0].new.game.name)}-{'team-' if shown[0].new.by == TEAM else ''}changes"
        blocks += [Chart(name, title, plot), _table(shown, where)]
    return Section(heading, blocks, [answer])


def _reversal(moved: Sequence[Shift], where: Where) -> str:
    """The largest move of someone who gains in one setting and loses in another, against their largest."""
    first: dict[object, Shift] = {}
    for shift in moved:
        most = first.setdefault(standings.place(shift.new), shift)
        if most.gain.value * shift.gain.value < 0:
            both = [shift] if most is moved[0] else [most, shift]
            moves = (f"{_label(each, where)} by {hundredths(each.gain.value, sign=True)}" for each in both)
            return f" The direction depends on the setting: {' and '.join(moves)}."
    return ""


def _figures(shift: Shift) -> list[str]:
    rates = shift.old, shift.new
    return [hundredths(each.excess, sign=True) if shift.is_relative else hundredths(each.value) for each in rates]


def _table(shifts: Sequence[Shift], where: Where) -> TextTable:
    rows = [
        [
            _label(each, where),
            *_figures(each),
            hundredths(each.gain.value, sign=True),
            wording.interval(each.gain),
            verdicts.standing(each.old),
            verdicts.standing(each.new),
        ]
        for each in shifts
    ]
    signed = "A figure with a sign is the gap from fair, which itself moves with the table's or the teams' wins."
    caption = signed if any(each.is_relative for each in shifts) else ""
    return TextTable(["Wins in 100", "Before", "After", "Change", "Interval", "Was", "Now"], rows, caption)


def _measures(pairs: Sequence[Pair], where: Where) -> Iterator[TextTable]:
    rows = []
    for name in [name for name in pairs[0].new.game.measures if "." not in name]:
        found = [
            (pair, pair.change(pair.old.measures[name], pair.new.measures[name]))
            for pair in pairs
            if pair.changes and name in pair.old.measures.keys() & pair.new.measures.keys()
        ]
        # Many measures are searched, so a move must be twice its interval's reach to be listed.
        if clear := [(pair, change) for pair, change in found if abs(change.value) > change.high - change.low]:
            pair, change = max(clear, key=lambda each: abs(each[1].value))
            digits = wording.digits_for([change.value], 3)
            before, after = (figure(each.measures[name].value, digits) for each in (pair.old, pair.new))
            rows.append(
                [
                    f"{name} ({where(pair)})".removesuffix(" ()"),
                    before,
                    after,
                    figure(change.value, digits, sign=True),
                    wording.interval(change, 1, digits),
                ]
            )
    if rows:
        yield TextTable(
            ["Measure", "Before", "After", "Change", "Interval"],
            rows,
            "Each measure that clearly moved, where it moved most.",
        )


def _standing(rate: Rate) -> str:
    said = verdicts.standing(rate)
    return said if said == rate.verdict else f"a player who {said}"


def _flips(shifts: Sequence[Shift], where: Where) -> Section:
    flipped = sorted((each for each in shifts if each.flipped), key=lambda each: each.new.by not in (TABLE, TEAM))
    named = "; ".join(
        f"{_label(each, where)} from {_standing(each.old)} to {_standing(each.new)}" for each in flipped[:_MOST_NAMED]
    )
    verdict = (
        f"{len(flipped):,}{', among them' if len(flipped) > _MOST_NAMED else ''}: {named}." if flipped else "None."
    )
    verdict = verdict if shifts else "Unknown."
    unsure = sum(shift.old.verdict != shift.new.verdict for shift in shifts) - len(flipped)
    depends = (
        f"{counted(unsure, 'verdict')} went to or from undecided without a clear move, which is not a flip."
        if unsure
        else ""
    )
    listed = [_table(flipped[: 2 * fairness.MOST_ROWS], where)] if flipped else []
    return Section(
        "Verdicts",
        [sentence(f"{verdict} {depends}".strip()), *listed],
        [Answer("Which verdicts flipped?", verdict, depends)],
    )


def _unopposed(pairs: Sequence[Pair], where: Callable[[Pair], str]) -> Section | None:
    if not (
        own := [pair for pair in pairs if pair.old.kind == pair.new.kind and pair.new.kind in (COOPERATIVE, SCORE)]
    ):
        return None
    gauge = Gauge.of([pair.new for pair in own])
    is_score = own[0].new.kind == SCORE
    title, question = ("Score", "Did the score move?") if is_score else ("Difficulty", "Is it easier or harder?")
    known = [pair for pair in own if is_known(pair.old) and is_known(pair.new)]
    changes = {pair: pair.change(pair.old.achievement, pair.new.achievement) for pair in known}
    ranked = sorted(known, key=lambda pair: (not pair.is_clear(changes[pair]), -abs(changes[pair].value)))
    said = []
    for word, sign in ((gauge.up, 1), (gauge.down, -1)):
        if moved := [pair for pair in ranked if pair.is_clear(changes[pair]) and sign * changes[pair].value > 0]:
            pair, change = moved[0], changes[moved[0]]
            count = (
                f" in {len(moved):,} of {len(own):,} settings, most of all with {where(pair)}" if len(own) > 1 else ""
            )
            said.append(
                f"{sentence(word)}{count}: {gauge.name} went from {gauge.figure(pair.old.achievement)} to "
                f"{gauge.figure(pair.new.achievement)}, a change of {gauge.figure(change, sign=True)} "
                f"({gauge.interval(change)})."
            )
    still = f"Nothing moved {gauge.name} by more than luck could"
    blind = f"In {counted(len(own) - len(known), 'setting')}, one run has too few finished games to compare."
    verdict = " ".join(said) or (f"{still}." if known else "Unknown.")
    unfinished = verdicts.unfinished_note([result for pair in known for result in (pair.old, pair.new)])
    answer = Answer(question, joined(verdict, blind if len(known) < len(own) else "", unfinished))
    if not (shown := [pair for pair in known if pair in ranked[: fairness.MOST_ROWS]]):
        return Section(title, [answer.reading], [answer])
    points, rows = [], []
    for pair in shown:
        label, change = where(pair) or wording.size_and_mode(pair.new), changes[pair]
        points.append(Point.of(label, change, gauge.scale, "moved" if pair.is_clear(change) else "within luck"))
        figures = [gauge.figure(each.achievement) for each in (pair.old, pair.new)]
        states = [] if is_score else [each.rates[0].verdict for each in (pair.old, pair.new)]
        rows.append([label, *figures, gauge.figure(change, sign=True), gauge.interval(change), *states])
    plot = Dots([Panel("", points, 0)], f"Change in {gauge.name}", line="no change")
    finding = f"{sentence(gauge.name)} moved by up to {gauge.figure(changes[ranked[0]], sign=True)}" if said else still
    chart = Chart(f"{wording.slug(own[0].new.game.name)}-{title.lower()}-changes", finding, plot)
    header = [sentence(gauge.name), "Before", "After", "Change", "Interval", *([] if is_score else ["Was", "Now"])]
    return Section(title, [answer.reading, chart, TextTable(header, rows)], [answer])
