"""What each card and option is worth, and which cards to change."""

import math
import re
from collections.abc import Sequence

from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    Answer,
    Block,
    Chart,
    Dots,
    Finding,
    Panel,
    Point,
    Scatter,
    Section,
    TextTable,
)
from tabletop_balance.reports.sections.findings import LEAVE_IT
from tabletop_balance.reports.wording import counted, figure
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.results.run import Run, SettingResult
from tabletop_balance.simulate.results.statistics import UNDECIDED
from tabletop_balance.simulate.results.worth import DEAD, DEALT, DOMINANT, FINE, Valuation, Worth
from tabletop_balance.simulate.shell import command_line

_MOST_NAMED, _MOST_PICTURED, _MOST_ROWS = 4, 6, 14
_ORDER = (DOMINANT, DEAD, UNDECIDED, FINE)


def section(run: Run, game: str) -> Section | None:
    """Of several versions, it tells the one nearest to the printed game."""
    valued = [(each, run.everything[each.setting]) for each in run.worth]
    valued = [(each, result) for each, result in valued if result.setting.game == game and each.rows]
    if not valued:
        return None
    valuation, result = min(valued, key=lambda each: len(each[1].game.changed_rules(each[1].setting.rules)))
    rows, has_cards = judged(valuation), any(each.sheet for each in valuation.rows)
    question = "Which cards are too strong or too weak?" if has_cards else "Is any option too strong or too weak?"
    where = wording.describe(result, result.setting.varied) if result.setting.varied else ""
    table = listing(filter(None, [counted(result.setting.players, "player"), where]))
    answer = Answer(question, standing(valuation), f"They were valued with {table}.")
    faulty = [each for each in rows if each.is_faulty]
    finding = Finding(
        question,
        answer.verdict,
        answer.depends,
        _dots(rows[:_MOST_PICTURED], result),
        *_advice(run, valuation),
        size=max((_size(each, valuation, run) for each in faulty), default=0.0),
        is_asked=has_cards,
    )
    blocks: list[Block] = [answer.reading, chart(valuation, result), worth_table(valuation, result)]
    return Section("What each card is worth" if has_cards else "What each option is worth", blocks, [answer], [finding])


def judged(valuation: Valuation) -> list[Worth]:
    """The cards and the named options, each by its worst row, and the worst first."""
    worst: dict[tuple[str, str], Worth] = {}
    for each in _in_order(valuation.deciding):
        worst.setdefault((each.sheet or each.decision, each.name), each)
    return list(worst.values())


def _in_order(rows: Sequence[Worth]) -> list[Worth]:
    return sorted(rows, key=lambda each: (_ORDER.index(each.verdict), math.isnan(each.worth) or -each.worth))


def _size(row: Worth, valuation: Valuation, run: Run) -> float:
    """In wins per 100, or in percent of a score. A dead card costs no wins, but is worth a change."""
    margin = run.manifest.margin
    return max(margin, row.low * margin / valuation.margin if valuation.margin else row.low)


def _name(row: Worth) -> str:
    return row.name if row.sheet else f"“{row.name}”"


def _names(rows: Sequence[Worth]) -> str:
    return _few([_name(each) for each in rows])


def _few(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        return listing([*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"])
    return listing(names)


def _are(rows: Sequence[Worth]) -> str:
    return f"{_names(rows)} {'is' if len(rows) == 1 else 'are'}"


def standing(valuation: Valuation) -> str:
    rows = judged(valuation)
    strong, dead, unsure, fine = ([each for each in rows if each.verdict == verdict] for verdict in _ORDER)
    told = []
    if strong:
        victims = strong[0].victims if len(strong) == 1 else ()
        told.append(f"{_are(strong)} too strong{f': it crowds out {_few(victims)}' if victims else ''}.")
    if dead:
        told.append(f"{_are(dead)} never worth taking.")
    if not told:
        told.append("None that we can show." if unsure else f"None of the {len(fine)}.")
    if unsure:
        told.append(f"{_are(unsure)} undecided.")
    if fine and (strong or dead or unsure):
        told.append(f"The other {len(fine)} are fine." if len(fine) > 1 else f"{_are(fine)} fine.")
    return " ".join(told)


def _advice(run: Run, valuation: Valuation) -> tuple[str, str]:
    """What to do, and the command for it."""
    faulty = [each for each in judged(valuation) if each.is_faulty]
    mended = [each for each in valuation.rows if each.suggested_price is not None]
    rest = [each for each in faulty if each.name not in {row.name for row in mended}]
    told = []
    if mended:
        prices = _few([f"{each.name} at {each.suggested_price} (it is {each.price})" for each in mended])
        told.append(
            f"Price {prices}. Retested on fresh games, {'it is' if len(mended) == 1 else 'they are'} then fine."
        )
    if priced := [each for each in rest if each.price is not None]:
        told.append(f"No price that we tried mends {_names(priced)}: change the effect.")
    for verdict, verb in ((DOMINANT, "Weaken"), (DEAD, "Strengthen or drop")):
        if unpriced := [each for each in rest if each.price is None and each.verdict == verdict]:
            told.append(f"{verb} {_names(unpriced)}, and sweep again.")
    if not faulty:
        is_sure = all(each.verdict == FINE for each in judged(valuation))
        told.append(LEAVE_IT if is_sure else "Change none yet. More effort may decide: --strategy learned:effort=4")
    return " ".join([*told, *["To write the corrected sheet:"] * bool(mended)]), _command(run, valuation) * bool(mended)


def _command(run: Run, valuation: Valuation) -> str:
    manifest, setting = run.manifest, run.manifest.settings[valuation.setting]
    if "from Python>" in manifest.command:
        return 'tb.tune(..., target="cards")'
    words = ["balance", "tune", manifest.study["game"], "--target", "cards"]
    words += ["--players", setting.players] * ("players" in manifest.study)
    words += ["--strategy", setting.strategies["strategy"]["spec"]] * ("strategy" in manifest.study)
    for key, value in {**manifest.study.get("set", {}), **setting.varied}.items():
        words += ["--set", f"{key}={shown(value)}"]
    words += ["--seed", manifest.seed, "--margin", f"{manifest.margin:g}"]
    elsewhere = re.match(r"cd .*? && ", manifest.command)
    return (elsewhere[0] if elsewhere else "") + command_line(*map(str, words))


def _unit(result: SettingResult) -> str:
    return "Score lost without it" if result.kind == SCORE else "Wins in 100 lost without it"


def _dots(rows: Sequence[Worth], result: SettingResult) -> Dots:
    names = [each.name for each in rows]
    labels = [each.name if names.count(each.name) == 1 else f"{each.name} ({each.decision})" for each in rows]
    points = [
        Point(label, each.worth, each.low, each.high, each.verdict)
        for label, each in zip(labels, rows, strict=True)
        if not math.isnan(each.worth)
    ]
    return Dots([Panel("", points, 0)], _unit(result), line="no loss")


def chart(valuation: Valuation, result: SettingResult, name: str = "worth") -> Chart:
    rows, name = judged(valuation), f"{wording.slug(result.setting.game)}-{name}"
    faulty = [each for each in rows if each.is_faulty]
    title = f"{_names(faulty)} should change" if faulty else "Nothing is shown to be too strong or too weak"
    known = [each for each in _in_order(valuation.rows) if each.price is not None and not math.isnan(each.worth)]
    priced = list({(each.sheet, each.name): each for each in reversed(known)}.values())[::-1]
    if not priced:
        return Chart(name, title, _dots(rows[:_MOST_ROWS], result))
    # With many cards, only those at fault have room for a name.
    named = priced if len(priced) <= 2 * _MOST_ROWS else faulty[:_MOST_ROWS]
    points = [
        Point(each.price, each.worth, each.low, each.high, each.verdict, each.name * (each in named)) for each in priced
    ]
    caption = "A card of great worth is dominant only if it crowds out cards that cost as much or more."
    return Chart(name, title, Scatter(points, "Price", _unit(result)), caption)


def worth_table(valuation: Valuation, result: SettingResult) -> TextTable:
    rows = _in_order(valuation.rows)[:_MOST_ROWS]
    has_prices = any(each.price is not None for each in rows)

    def price(row: Worth) -> list[str]:
        now = "" if row.price is None else str(row.price)
        return [now if row.suggested_price is None else f"{now} to {row.suggested_price}"] * has_prices

    cells = [
        [
            each.name + "*" * each.is_retrained,
            each.decision,
            *price(each),
            *(figure(count, 2) for count in (each.offered, each.taken)),
            "–" if math.isnan(each.worth) else f"{figure(each.worth)} ({figure(each.low)} to {figure(each.high)})",
            each.verdict,
        ]
        for each in rows
    ]
    told = [
        "Offered and Taken are times a game, for one seat.",
        f"Worth is {'the score' if result.kind == SCORE else 'the wins in 100'} that a seat loses when it may not "
        "take that choice" + (", or is dealt another card instead." if any(e.decision == DEALT for e in rows) else "."),
    ]
    if any(each.is_retrained for each in rows):
        told.append("The players learned to live with the losses marked *. The others might shrink if they did.")
    if len(rows) < len(valuation.rows):
        told.append(f"All {len(valuation.rows)} rows are in worth.csv.")
    header = ["Name", "Decision", *["Price"] * has_prices, "Offered", "Taken", "Worth", "Verdict"]
    return TextTable(header, cells, " ".join(told))
