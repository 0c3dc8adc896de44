"""Are the characters, or the seats, equal? The answer, figure and table that every game's report has."""

import re
from collections.abc import Sequence

from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Answer, Block, Chart, Dots, Panel, Point, Section, Table
from tabletop_balance.reports.wording import counted, hundredths, sentence, who, wins
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.results import CHARACTER, SEAT, Played, Rate
from tabletop_balance.simulate.statistics import FAIR, OVERPOWERED, UNDECIDED, UNDERPOWERED

MOST_ROWS, MOST_PANELS = 14, 4
_WIDEST_QUOTED = 0.02  # An undecided rate with a wider interval is mostly luck.
WIN_AXIS = "Wins in 100"


def rates_by(tables: Sequence[Played], by: str) -> list[Rate]:
    return [rate for table in tables for rate in table.rates if rate.by == by]


def is_unfair(rate: Rate) -> bool:
    return rate.verdict in (OVERPOWERED, UNDERPOWERED)


def worst_first(rates: Sequence[Rate]) -> list[Rate]:
    return sorted(rates, key=lambda rate: (not is_unfair(rate), rate.verdict == FAIR, -abs(rate.excess)))


def extremes(rates: Sequence[Rate]) -> list[Rate]:
    """The most overpowered and the most underpowered, where there are any."""
    ranked = worst_first(rates)
    return [rate for verdict in (OVERPOWERED, UNDERPOWERED) for rate in [r for r in ranked if r.verdict == verdict][:1]]


def both_ends(rates: Sequence[Rate], count: int) -> list[Rate]:
    """The furthest from fair, half of them above and half below, the highest first."""
    above, below = ([rate for rate in worst_first(rates) if (rate.excess > 0) == high] for high in (True, False))
    shown = above[: max(count // 2, count - len(below))] + below[: max(count // 2, count - len(above))]
    return sorted(shown, key=lambda rate: -rate.excess)


def tables_of(rates: Sequence[Rate]) -> list[Played]:
    return list(dict.fromkeys(rate.table for rate in rates))


def subject(rate: Rate) -> str:
    return sentence(who(rate)) if rate.by == SEAT else rate.name


def undecided_note(rates: Sequence[Rate]) -> str:
    waiting = sorted(rate.games_to_decide for rate in rates if rate.verdict == UNDECIDED and rate.games)
    if not waiting:
        return ""
    if not rates[0].table.margin:
        return "With a margin of 0, no number of games can show that a win rate is fair. Raise --margin."
    # A rate that sits on the margin itself would take for ever, so the estimate is for the middle one.
    goal = "it" if len(waiting) == 1 else "most"
    needed, how_many = wording.about(waiting[len(waiting) // 2]), counted(len(waiting), "win rate is", "win rates are")
    return f"{how_many} undecided: {needed} games a setting would decide {goal}."


def verdict_on(rates: Sequence[Rate], everyone: str) -> str:
    """`everyone` is the subject for good news, such as `Every seat`."""
    if not any(rate.games for rate in rates):
        return "Unknown: no game finished."
    if worst := extremes(rates):
        return " ".join(f"{_claim(rate, rates)}: {wins(rate, rates)}." for rate in worst)
    furthest = max(rates, key=lambda rate: abs(rate.excess))
    gap = f"{f'At the furthest, {who(furthest)}' if len(rates) > 1 else subject(furthest)} {wins(furthest, rates)}."
    if any(rate.verdict == UNDECIDED for rate in rates):
        is_known = furthest.high - furthest.low < _WIDEST_QUOTED
        return " ".join(filter(None, ["Too close to call.", gap * is_known, undecided_note(rates)]))
    return f"{everyone} is fair, to within {wording.margin_of(furthest.table)}. {gap}"


def _claim(rate: Rate, rates: Sequence[Rate]) -> str:
    always = all(other.verdict == rate.verdict for other in rates if other.name == rate.name)
    others = [who(each) for each in _alike(rate, rates) if each is not rate]
    company = f", like {others[0] if len(others) == 1 else f'{len(others)} others'}," if others else ""
    return f"{subject(rate)}{company} {'is' if always else 'can be'} {rate.verdict}"


def _alike(rate: Rate, rates: Sequence[Rate]) -> list[Rate]:
    """Those at its table that cannot be told from it. Naming just one of them would single it out by luck."""
    peers = (each for each in rates if each.table is rate.table and each.verdict == rate.verdict)
    return [each for each in peers if each.low <= rate.high and rate.low <= each.high]


def symmetry_note(tables: Sequence[Played], by: str) -> str:
    equal = sum(by in table.setting.symmetries for table in tables)
    where = "Here" if len(tables) == 1 else "In every setting" if equal == len(tables) else f"In {equal:,} settings"
    return f"{where} the {by}s are exactly equal by symmetry, and any gap is luck." if equal else ""


def dependence(rates: Sequence[Rate], by: str) -> str:
    tables, unfair = tables_of(rates), tables_of([rate for rate in rates if is_unfair(rate)])
    if unfair or len(tables) == 1:
        return " ".join(filter(None, [wording.only_where(unfair, tables), "" if unfair else symmetry_note(tables, by)]))
    return f"This covers {len(tables):,} settings. {symmetry_note(tables, by)}".strip()


def point(rate: Rate, position: str, note: str = "", *, from_fair: bool = False) -> Point:
    value, low, high = (100 * (each - rate.fair * from_fair) for each in (rate.value, rate.low, rate.high))
    return Point(position, value, low, high, rate.verdict, note)


def rate_dots(rates: Sequence[Rate]) -> Dots:
    """Everyone if there is one table; tables in rows and sizes in panels if they fit; else the extremes."""
    tables, margin = tables_of(rates), 100 * rates[0].table.margin
    sizes, row_of = sorted({table.setting.players for table in tables}), wording.namer(tables, ["players"])
    rows = dict.fromkeys(map(row_of, tables))
    names = dict.fromkeys(rate.name for rate in rates)
    if len(sizes) > MOST_PANELS or len(rows if len(rows) > 1 else names) > MOST_ROWS:
        name_of, shown = wording.namer(tables), both_ends(rates, MOST_ROWS - 2)
        points = [point(r, f"{subject(r)}: {name_of(r.table)}".rstrip(": "), from_fair=True) for r in shown]
        return Dots([Panel("", points, 0)], "Wins in 100, above or below the fair share", margin)
    panels = []
    for size in sizes:
        points = []
        for table in (table for table in tables if table.setting.players == size):
            own = [rate for rate in rates if rate.table is table]
            notes = {rate: _note(rate, own) for rate in extremes(own) if len(names) > 1}
            points += [
                point(rate, row_of(table), notes.get(rate, "")) if len(rows) > 1 else point(rate, subject(rate))
                for rate in own
            ]
        panels.append(Panel(f"{size} players", points, 100 / size))
    return Dots(panels, WIN_AXIS, margin)


def _note(extreme: Rate, rates: Sequence[Rate]) -> str:
    alike = len(_alike(extreme, rates))
    return extreme.name if alike == 1 or extreme.by == SEAT else f"{alike} alike"


def rate_table(rates: Sequence[Rate]) -> Table:
    tables = tables_of(rates)
    name_of, several = wording.namer(tables), len(tables) > 1
    shown = both_ends(rates, MOST_ROWS - 4) if len(rates) > MOST_ROWS else rates
    rows = [
        [
            subject(r),
            *[name_of(r.table)] * several,
            hundredths(r.value),
            wording.interval(r),
            hundredths(r.fair),
            r.verdict,
        ]
        for r in shown
    ]
    header = [sentence(rates[0].by), *["Setting"] * several, "Wins in 100", "Interval", "Fair", "Verdict"]
    rest = f"The furthest above and below fair: {len(shown)} of {len(rates):,}. All are in win_rates.csv."
    return Table(header, rows, rest if len(shown) < len(rates) else "")


def finding(rates: Sequence[Rate], everyone: str) -> str:
    if worst := sorted(extremes(rates), key=lambda rate: -abs(rate.excess)):
        said = wins(worst[0], rates)
        return f"{'At worst, ' + who(worst[0]) if len(tables_of(rates)) > 1 else subject(worst[0])} {said}"
    fair = sum(rate.verdict == FAIR for rate in rates)
    if 0 < fair < len(rates):
        return f"Fair in {fair:,} of {len(rates):,} win rates, and otherwise too close to call"
    return f"{everyone} is fair" if fair else "Too few games to tell who is fair"


def evidence(rates: Sequence[Rate], name: str, everyone: str, title: str = "") -> list[Block]:
    """The figure and the table."""
    if not any(rate.games for rate in rates):
        return ["No game finished, so there are no win rates."]
    first = rates[0].table
    caption = (
        f"Lines are intervals, often smaller than their dots. The band is the margin of {wording.margin_of(first)}."
    )
    title = title or finding(rates, everyone)
    chart = Chart(f"{wording.slug(first.game.name)}-{name}", title, rate_dots(rates), caption)
    return [chart, rate_table(rates)]


def seat_verdict(opening: str, rates: Sequence[Rate], tables: Sequence[Played]) -> str:
    return " ".join(filter(None, [opening, verdict_on(rates, "Every seat"), _handicap_note(tables)]))


def _handicap_note(tables: Sequence[Played]) -> str:
    """Names what sets a seat apart, other than its place in the order."""
    keys = (key for t in tables for key in (*t.setting.strategies, *t.game.changed_rules(t.setting.rules)))
    own = list(dict.fromkeys(key for key in keys if re.search(r"[@.]\d+$", key)))
    return f"The seats differ in more than order here: see {listing(own)}." if own else ""


def unfinished_note(tables: Sequence[Played]) -> str:
    worst = max((table.measures["unfinished"].value for table in tables if "unfinished" in table.measures), default=0)
    if not worst:
        return ""
    share = f"up to {hundredths(worst)} in 100" if worst >= 0.001 else "fewer than 1 in 1,000"
    return f"Win rates count finished games only: {share} were unfinished."


def _section(rates: Sequence[Rate], title: str, question: str, verdict: str, *, headline: bool = True) -> Section:
    by, tables = rates[0].by, tables_of(rates)
    answer = Answer(question, f"{verdict} {unfinished_note(tables)}".strip(), dependence(rates, by), headline)
    notes = [symmetry_note(tables, by), undecided_note(rates)] if extremes(rates) else []
    reading = " ".join(filter(None, [answer.reading, *notes]))
    return Section(title, [reading, *evidence(rates, f"{by}s", f"Every {by}")], [answer])


def characters(tables: Sequence[Played], covered: str | None = None) -> Section | None:
    """`covered` has a section of their own. Their gain is the others' loss, which is then no news by itself."""
    if not (rates := rates_by(tables, CHARACTER)):
        return None
    if unfair := tables_of([rate for rate in rates if is_unfair(rate)]):
        opening = "No." if len(unfair) == len(tables) else "Not always."
    else:
        opening = "Yes." * all(rate.verdict == FAIR for rate in rates)
    is_news = covered is None or any(worst_first(rates_by([t], CHARACTER))[0].name != covered for t in unfair)
    verdict = verdict_on(rates, "Every character")
    if unfair and not is_news:
        other = max((rate for rate in rates if rate.name != covered), key=lambda rate: abs(rate.excess))
        verdict = f"It is {covered} who stands out. The furthest of the others {wins(other, rates)}."
    return _section(rates, "Characters", "Are the characters equal?", f"{opening} {verdict}", headline=is_news)


def seats(tables: Sequence[Played]) -> Section:
    verdicts = {table.rate(SEAT, 1).verdict for table in tables}
    if OVERPOWERED in verdicts:
        opening = "Yes." if len(verdicts) == 1 else "Sometimes."
    else:
        opening = "No." * (UNDECIDED not in verdicts)
    rates = rates_by(tables, SEAT)
    return _section(rates, "Seats", "Does going first win?", seat_verdict(opening, rates, tables))
