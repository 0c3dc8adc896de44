"""Which curses are mispriced."""

from collections.abc import Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.targets import mispriced
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import WRONG, Chart, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import common
from tabletop_balance.reports.sections.fairness import LEAVE_IT
from tabletop_balance.reports.sections.play import as_printed
from tabletop_balance.reports.wording import counted, figure, hundredths
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.voodoo.decks import STAND_IN
from tabletop_balance.simulate.games.voodoo.prices import FAIR_PRICE, TOLERANCE, UNCASTABLE, cost_of
from tabletop_balance.simulate.spreadsheets.decks import Card

_MOST_NAMED, _MOST_FIXED, _MOST_ROWS = 2, 3, 14


def _distance(card: Card) -> tuple[bool, float]:
    return card["price"] != FAIR_PRICE, abs(card["points_per_turn"] - card["typical_points_per_turn"])


def _complaint(card: Card) -> str:
    if card["price"] == UNCASTABLE:
        return f"{card['name']} can never be cast."
    return f"{card['name']} is {card['price']}: it scores {card['points']} and should score {card['fair_points']}."


def section(results: Sequence[SettingResult]) -> Section:
    outliers = {result: mispriced(result) for result in results}
    most = max(map(len, outliers.values()))
    result = common.typical([each for each in results if len(outliers[each]) == most], "planner", "chaser")
    cards, rules = sorted(result.table("cards"), key=_distance, reverse=True), result.setting.rules
    typical = cards[0]["typical_points_per_turn"]
    deck = "our stand-in deck" if rules["curses"]["file"] == STAND_IN else rules["curses"]["file"]
    if most:
        opening = f"{most} of {len(cards)} in {deck}."
        if any(each != outliers[result] for each in outliers.values()):
            usual = min(results, key=lambda each: len(each.game.changed_rules(each.setting.rules)))
            before, worst = (wording.describe(each, each.setting.varied) for each in (usual, result))
            first = f" With {before}, {len(outliers[usual]) or 'none'}." if outliers[usual] != outliers[result] else ""
            opening = f"It depends.{first} Most with {worst}: {opening}"
        verdict = " ".join([opening, *map(_complaint, cards[: min(most, _MOST_NAMED)])])
    else:
        verdict = f"None of the {len(cards)} in {deck}."
    depends = (
        f"A curse is worth its points times its exact chance with {rules['dice']} dice and reroll={rules['reroll']}. "
        f"The middle one earns {figure(typical, 2)} points a turn."
    )
    method = (
        f"An underpriced curse earns over {TOLERANCE:g} times that, so it is too cheap for its points. An overpriced "
        f"one earns under {1 / TOLERANCE:.2f} times that. Neither is named unless other whole points would do better."
    )
    finding, chart = Finding("Which curses are mispriced?", verdict), _chart(cards, most)
    if not most and all(each.setting.rules["curses"]["file"] == STAND_IN for each in results):
        own = "To price your own, add --set curses=FILE."
        return Section("Card prices", [replace(finding, details=own), replace(chart, is_printed=False)])
    # A price is exact, but its worth in wins is unknown, so any mispriced curse counts as one win in 100.
    faulty = max(map(mispriced, as_printed(results)), key=len)
    fact = (WRONG, f"{counted(len(faulty), 'curse is', 'curses are')} mispriced") if faulty else None
    finding = replace(
        finding, fact=fact, details=f"{depends} {method}", advice=_advice(faulty), size=float(bool(faulty))
    )
    return Section("Card prices", [finding, chart, _table(cards, most, result)])


def _advice(cards: Sequence[Card]) -> str:
    fixes = [
        f"a cheaper cost on {card['name']}"
        if card["price"] == UNCASTABLE
        else f"{counted(card['fair_points'], 'point')} on {card['name']}"
        for card in cards[:_MOST_FIXED]
    ]
    more = " The rest are in cards.csv." * (len(cards) > _MOST_FIXED)
    how = "To play the corrected deck and write it out, run balance tune with --target cards."
    return f"Print {listing(fixes)}. That follows from the exact odds.{more} {how}" if cards else LEAVE_IT


def _kind(card: Card) -> str:
    return f"{cost_of(card['ingredients']).shape} for {counted(card['points'], 'point')}"


def _chart(cards: Sequence[Card], outliers: int) -> Chart:
    kinds = list({_kind(card): card for card in cards}.values())[:_MOST_ROWS]
    kinds.sort(key=lambda card: -card["points_per_turn"])
    points = [Point.exact(_kind(card), card["points_per_turn"], card["price"]) for card in kinds]
    earnings = wording.span((card["points_per_turn"] for card in cards), 2)
    how_many = counted(outliers, "is", "are") if outliers else "none is"
    title = f"Curses earn {earnings} points a turn, and {how_many} mispriced"
    plot = Dots(
        [Panel("", points, cards[0]["typical_points_per_turn"])], "Points per expected turn", line="the deck's middle"
    )
    return Chart(
        "voodoo-cards", title, plot, "Exact, so there are no intervals. Curses of one shape and score share a row."
    )


def _table(cards: Sequence[Card], outliers: int, result: SettingResult) -> TextTable:
    shown = cards[: max(_MOST_ROWS, min(outliers, 3 * _MOST_ROWS))]
    rows = [
        [
            card["name"],
            card["ingredients"],
            str(card["points"]),
            hundredths(card["chance"]),
            figure(card["points_per_turn"], 2),
            hundredths(card["cast_rate"], 0),
            hundredths(card["dead_rate"], 0),
            card["price"],
        ]
        for card in shown
    ]
    rest = f" These are the {len(shown)} furthest from the middle; all {len(cards)} are in cards.csv."
    caption = (
        "Chance is exact, in 100 turns. Of 100 copies drawn, Cast are cast and Dead are still in hand at the end, "
        f"simulated for {wording.situation(result)}.{rest if len(shown) < len(cards) else ''}"
    )
    return TextTable(["Curse", "Cost", "Points", "Chance", "Points a turn", "Cast", "Dead", "Price"], rows, caption)
