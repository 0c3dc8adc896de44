"""Vudù's own findings on page one: the reroll rule, and the prices of the curses."""

from collections.abc import Sequence

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.targets import mispriced
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Dots, Finding, Panel, Point, Section
from tabletop_balance.reports.sections import common
from tabletop_balance.reports.sections.findings import LEAVE_IT, as_printed
from tabletop_balance.reports.voodoo import reroll
from tabletop_balance.reports.voodoo.neighbours import NO_REROLL, Neighbours, in_words
from tabletop_balance.reports.voodoo.playbook import PLAYBOOK
from tabletop_balance.reports.wording import counted, hundredths
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.voodoo.decks import STAND_IN
from tabletop_balance.simulate.games.voodoo.prices import UNCASTABLE

_MOST_NAMED = 3
_HOW = "To play the corrected deck and write it out, run balance tune with --target cards."


def about_rerolls(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> Finding:
    result = common.typical(as_printed(results), *PLAYBOOK.ranking)
    near = Neighbours(result)
    rule, without, dearer, freer = (
        hundredths(near.chance(each), 0) for each in (near.rule, NO_REROLL, near.dearer, near.freer)
    )
    answer = f'With "{in_words(near.rule)}", you cast a typical curse in {rule} turns of 100. Without it, in {without}.'
    free = "one more free reroll" if near.rule.free else "a free reroll first"
    changes = f"A price of {near.dearer.cost} dice would make that {dearer}, and {free} {freer}."
    rows = {
        "No reroll": NO_REROLL,
        f"Costs {near.dearer.cost} dice": near.dearer,
        "This rule": near.rule,
        "+1 free reroll": near.freer,
    }
    points = [Point.exact(label, 100 * near.chance(each), "") for label, each in rows.items()]
    advice = "Nothing here calls for a change. To see what it does in whole games, sweep with --experiments."
    if trial := reroll.best_trial(result, experiments):
        barred = (
            f"Among {PLAYBOOK.players([trial.printed])}, one who may not reroll wins "
            f"{hundredths(trial.barred.value, 0)} games in 100{wording.doubt(trial.barred)}; fair is "
            f"{hundredths(trial.fair, 0)}."
        )
        opening = {
            True: f"{LEAVE_IT} Rerolling is worth its price.",
            False: "Rerolling is hardly worth its price, so try a cheaper rule at a real table.",
            None: "Change nothing yet, as more games are needed.",
        }
        advice = f"{opening[trial.pays]} {barred}{reroll.reversal(trial, reroll.other_trials(trial, experiments))}"
        weaker = reroll.base_trial(result, experiments)
        if trial.is_learned and weaker and weaker.pays is not None and weaker.pays != trial.pays:
            changes += (
                f" Among {PLAYBOOK.players([weaker.printed])}, rerolling {'pays' if weaker.pays else 'hardly pays'}."
            )
    picture = Dots([Panel("", points)], "Turns in 100 that cast a typical curse")
    return Finding(reroll.QUESTION, answer, changes, picture, advice, is_asked=True)


def about_prices(results: Sequence[SettingResult], section: Section) -> Finding | None:
    """A price is exact, but its worth in wins is unknown, so any mispriced curse counts as one win in 100."""
    answer, cards = section.answers[0], max(map(mispriced, as_printed(results)), key=len)
    if not any(map(mispriced, results)) and all(each.setting.rules["curses"]["file"] == STAND_IN for each in results):
        return None
    fixes = [
        f"a cheaper cost on {card['name']}"
        if card["price"] == UNCASTABLE
        else f"{counted(int(str(card['fair_points'])), 'point')} on {card['name']}"
        for card in cards[:_MOST_NAMED]
    ]
    more = " The rest are in cards.csv." * (len(cards) > _MOST_NAMED)
    advice = f"Print {listing(fixes)}. That follows from the exact odds.{more} {_HOW}" if cards else LEAVE_IT
    return Finding(answer.question, answer.verdict, advice=advice, size=float(bool(cards)))
