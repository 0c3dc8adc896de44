"""The report that compares two runs."""

from collections.abc import Callable, Iterator, Sequence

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
from tabletop_balance.reports.sections import claims, fairness, standings
from tabletop_balance.reports.wording import counted, figure, hundredths, sentence
from tabletop_balance.simulate.results.comparison import Pair, Shift
from tabletop_balance.simulate.results.run import Rate, Run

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
    return Document("Comparison", subtitle, [*parts, method], [*names_in(old), *names_in(new)])


def sections(pairs: Sequence[Pair]) -> list[Section]:
    name_of = wording.namer([pair.new for pair in pairs])

    def where(pair: Pair) -> str:
        return name_of(pair.new)

    shifts = sorted(
        (shift for pair in pairs for shift in pair.shifts if shift.new.games and shift.old.games),
        key=lambda each: (not each.moved, -abs(each.change.value)),
    )
    return [_changes(pairs), _movements(pairs, shifts, where), _flips(shifts, where)]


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


def _movements(pairs: Sequence[Pair], shifts: Sequence[Shift], where: Where) -> Section:
    moved = [shift for shift in shifts if shift.moved]
    verdict = f"{_NOTHING_MOVED}."
    if moved:
        most = moved[0]
        verdict = (
            f"{len(moved):,} of {len(shifts):,} win rates. Most of all {_label(most, where)}: from "
            f"{hundredths(most.old.value)} to {hundredths(most.new.value)} wins in 100, a change of "
            f"{hundredths(most.change.value, sign=True)} ({wording.interval(most.change)}).{_reversal(moved, where)}"
        )
    if blind := len(pairs) - len({shift.pair for shift in shifts}):
        unknown = f"In {counted(blind, 'setting')}, one run has no finished game, so win rates cannot be compared."
        verdict = f"{verdict} {unknown}" if shifts else f"Unknown. {unknown}"
    unfinished = claims.unfinished_note([result for pair in pairs for result in (pair.old, pair.new)])
    answer = Answer("What moved?", claims.joined(verdict, unfinished if shifts else ""))
    blocks: list[Block] = [answer.reading]
    if shown := [shift for shift in shifts if not shift.pair.same_games][: fairness.MOST_ROWS - 2]:
        points = [
            Point.of(_label(each, where), each.change, 100, "moved" if each.moved else "within luck") for each in shown
        ]
        title = _NOTHING_MOVED
        if moved:
            change = hundredths(moved[0].change.value, sign=True)
            title = f"{fairness.subject(moved[0].new)} moved most: by {change} wins in 100"
        plot = Dots([Panel("", points, 0)], "Change in wins in 100", line="no change")
        blocks += [Chart(f"{wording.slug(pairs[0].new.game.name)}-changes", title, plot), _table(shown, where)]
    return Section("What moved", [*blocks, *_measures(pairs, where)], [answer])


def _reversal(moved: Sequence[Shift], where: Where) -> str:
    """The largest move of someone who gains in one setting and loses in another, against their largest."""
    first: dict[object, Shift] = {}
    for shift in moved:
        most = first.setdefault(standings.place(shift.new), shift)
        if most.change.value * shift.change.value < 0:
            both = [shift] if most is moved[0] else [most, shift]
            moves = (f"{_label(each, where)} by {hundredths(each.change.value, sign=True)}" for each in both)
            return f" The direction depends on the setting: {' and '.join(moves)}."
    return ""


def _table(shifts: Sequence[Shift], where: Where) -> TextTable:
    rows = [
        [
            _label(each, where),
            *(hundredths(rate.value) for rate in (each.old, each.new)),
            hundredths(each.change.value, sign=True),
            wording.interval(each.change),
            claims.standing(each.old),
            claims.standing(each.new),
        ]
        for each in shifts
    ]
    return TextTable(["Wins in 100", "Before", "After", "Change", "Interval", "Was", "Now"], rows)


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
    said = claims.standing(rate)
    return said if said == rate.verdict else f"a player who {said}"


def _flips(shifts: Sequence[Shift], where: Where) -> Section:
    flipped = [shift for shift in shifts if shift.flipped]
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
