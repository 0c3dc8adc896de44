"""The report that compares two runs."""

from collections.abc import Callable, Iterator, Sequence

from tabletop_balance.analysis.results.comparison import Pair, Shift
from tabletop_balance.analysis.results.run import TABLE, TEAM, Rate, Run
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    Block,
    Bullets,
    Chart,
    Code,
    Document,
    Dots,
    Finding,
    Panel,
    Part,
    Point,
    Section,
    TextTable,
)
from tabletop_balance.reports.documents.sweep import names_in
from tabletop_balance.reports.paths import short_names
from tabletop_balance.reports.sections import standings, verdicts
from tabletop_balance.reports.sections.evidence import MOST_ROWS
from tabletop_balance.reports.wording import counted, figure, hundredths, in_units, interval_in_units, joined, sentence
from tabletop_balance.simulate.ending import SCORE

# The kinds of estimate that have a section of their own: its title, its question and the name of its figure.
_ASKED = {
    TABLE: ("Difficulty", "Is it easier or harder?", "difficulty-changes"),
    SCORE: ("Score", "Did the score move?", "score-changes"),
    TEAM: ("Teams", "Which team gained?", "team-changes"),
}
_DIRECTIONS = {TABLE: ("Easier", "Harder"), SCORE: ("Higher", "Lower")}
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

    every = [shift for pair in pairs for shift in pair.shifts or _score_shift(pair)]
    kinds = wording.grouped(every, lambda shift: shift.new.by if shift.new.by in _ASKED else "")
    other = "What else moved" if len(kinds) > 1 else "What moved"
    movements = [
        _movements(kinds[by], where, *_ASKED.get(by, (other, f"{other}?", "changes")))
        for by in (*_ASKED, "")
        if by in kinds
    ]
    rated = [shift for shift in every if shift.new.by != SCORE]
    measures = [Section("Measures", [table]) for table in _measures(pairs, where)]
    return [_changes(pairs), *movements, *([_flips(_ranked(rated), where)] if rated else []), *measures]


def _score_shift(pair: Pair) -> list[Shift]:
    old, new = pair.old.estimates[0], pair.new.estimates[0]
    return [Shift(pair, old, new, pair.change(old, new))] if old.by == new.by == SCORE else []


def _ranked(shifts: Sequence[Shift]) -> list[Shift]:
    """Those that both runs measured, the largest clear move first."""
    known = (shift for shift in shifts if shift.new.games and shift.old.games)
    return sorted(known, key=lambda each: (not each.moved, -abs(each.gain.value)))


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
    listed = [Bullets(changes[:40])] if len(changes) > _MOST_NAMED else []
    return Section("What changed", [Finding("What changed?", verdict), *listed])


def _label(shift: Shift, where: Where) -> str:
    return f"{wording.subject(shift.new)} ({where(shift.pair)})".removesuffix(" ()")


def _gain(shift: Shift) -> str:
    return in_units(shift.new, shift.gain.value, sign=True)


def _change(shift: Shift) -> str:
    return f"a change of {_gain(shift)} ({interval_in_units(shift.new, shift.gain)})"


def _movements(every: Sequence[Shift], where: Where, heading: str, question: str, file: str) -> Section:
    first, shifts, pairs = every[0].new, _ranked(every), {shift.pair: None for shift in every}
    quantity = wording.quantity(first) if first.by in _DIRECTIONS else "wins in 100"
    title = f"Nothing moved {quantity}" if first.by in _DIRECTIONS else "No win rate moved"
    title += " by more than luck could"
    verdict = f"{title}." if shifts else "Unknown."
    if moved := [shift for shift in shifts if shift.moved]:
        if first.by == TEAM:  # Of two teams, one loses just what the other gains.
            moved.sort(key=lambda each: each.gain.value < 0)
        if first.by in _DIRECTIONS:
            verdict = " ".join(_each_way(moved, len(pairs), where))
            title = f"{sentence(quantity)} moved by up to {_gain(moved[0])}"
        else:
            verdict = _most(moved, len(shifts), where)
            title = f"{wording.subject(moved[0].new)} moved most: by {_gain(moved[0])} wins in 100"
    if blind := len(pairs) - len({shift.pair for shift in shifts}):
        verdict += f" In {counted(blind, 'setting')}, one run has too few finished games to compare."
    unfinished = verdicts.unfinished_note([result for pair in pairs for result in (pair.old, pair.new)])
    blocks: list[Block] = [Finding(question, joined(verdict, unfinished if shifts else ""))]
    if shown := [shift for shift in shifts if not shift.pair.same_games][: MOST_ROWS - 2]:
        points = [
            Point.of(_label(each, where), each.gain, first.unit, "moved" if each.moved else "within luck")
            for each in shown
        ]
        plot = Dots([Panel("", points, 0)], f"Change in {quantity}", line="no change")
        blocks += [Chart(f"{wording.slug(first.result.game.name)}-{file}", title, plot), _table(shown, where)]
    return Section(heading, blocks)


def _each_way(moved: Sequence[Shift], settings: int, where: Where) -> Iterator[str]:
    """Where each setting has one figure: its largest rise, and its largest fall."""
    for word, sign in zip(_DIRECTIONS[moved[0].new.by], (1, -1), strict=True):
        if own := [shift for shift in moved if sign * shift.gain.value > 0]:
            most, (old, new) = own[0], _figures(own[0])
            count = f" in {len(own):,} of {settings:,} settings, most of all with {where(most.pair)}" * (settings > 1)
            yield f"{word}{count}: {wording.quantity(most.new)} went from {old} to {new}, {_change(most)}."


def _most(moved: Sequence[Shift], count: int, where: Where) -> str:
    most, (old, new) = moved[0], _figures(moved[0])
    verb, unit = " moved" * (most.new.by == TEAM), "wins in 100" + " beyond fair" * most.is_relative
    return (
        f"{len(moved):,} of {count:,} win rates{verb}. Most of all {_label(most, where)}: from {old} to {new} {unit}, "
        f"{_change(most)}.{_reversal(moved, where)}"
    )


def _reversal(moved: Sequence[Shift], where: Where) -> str:
    """The largest move of someone who gains in one setting and loses in another, against their largest."""
    first: dict[object, Shift] = {}
    for shift in moved:
        most = first.setdefault(standings.place(shift.new), shift)
        if most.gain.value * shift.gain.value < 0:
            both = [shift] if most is moved[0] else [most, shift]
            moves = (f"{_label(each, where)} by {_gain(each)}" for each in both)
            return f" The direction depends on the setting: {' and '.join(moves)}."
    return ""


def _figures(shift: Shift) -> list[str]:
    rates = shift.old, shift.new
    return [hundredths(each.excess, sign=True) if shift.is_relative else in_units(each, each.value) for each in rates]


def _table(shifts: Sequence[Shift], where: Where) -> TextTable:
    rows = [
        [
            _label(each, where),
            *_figures(each),
            _gain(each),
            interval_in_units(each.new, each.gain),
            *filter(None, map(verdicts.standing, (each.old, each.new))),
        ]
        for each in shifts
    ]
    signed = "A figure with a sign is the gap from fair, which itself moves with the table's or the teams' wins."
    caption = signed if any(each.is_relative for each in shifts) else ""
    quantity, judged = ("Average score", []) if shifts[0].new.by == SCORE else ("Wins in 100", ["Was", "Now"])
    return TextTable([quantity, "Before", "After", "Change", "Interval", *judged], rows, caption)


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
    listed = [_table(flipped[: 2 * MOST_ROWS], where)] if flipped else []
    return Section("Verdicts", [Finding("Which verdicts flipped?", verdict, depends), *listed])
