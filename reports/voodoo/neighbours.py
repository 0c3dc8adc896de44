"""The printed reroll rule beside its neighbours, by the exact chance to cast a curse."""

from collections.abc import Sequence
from statistics import fmean

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports.document import TextTable
from tabletop_balance.reports.wording import counted, hundredths
from tabletop_balance.simulate.games.voodoo.dice import PRINTED_REROLLS, REROLL_RULES, Rerolls
from tabletop_balance.simulate.games.voodoo.odds import odds
from tabletop_balance.simulate.games.voodoo.prices import cost_of
from tabletop_balance.simulate.spreadsheets.decks import Card

NO_REROLL = REROLL_RULES["none"]


class Neighbours:
    def __init__(self, result: SettingResult) -> None:
        rules = result.setting.rules
        self.dice: int = rules["dice"]
        # Under another rule, and in a run of the first release, these two have no value.
        self.rule = Rerolls(rules.get("reroll_cost") or PRINTED_REROLLS.cost, rules.get("free_rerolls") or 0)
        self.dearer, self.freer = (
            Rerolls(self.rule.cost + 1, self.rule.free),
            Rerolls(self.rule.cost, self.rule.free + 1),
        )
        cards = sorted(result.setting.tables["cards"], key=lambda card: self.chance(self.rule, card))
        castable = [card for card in cards if self.chance(self.rule, card)] or cards
        self._deck: Sequence[Card] = [card for card in castable for _ in range(card["qty"])] or castable
        self.typical = self._deck[len(self._deck) // 2]

    def chance(self, rule: Rerolls, card: Card | None = None) -> float:
        """Of casting it in a turn that is played for it alone."""
        return float(odds(cost_of((card or self.typical)["ingredients"]), self.dice, rule).chance)

    def table(self) -> TextTable:
        cheaper = [Rerolls(self.rule.cost - 1, self.rule.free)] * (self.rule.cost > 1)
        rules = {NO_REROLL: ("No reroll", "reroll=none")}
        for rule in dict.fromkeys([self.dearer, self.rule, *cheaper, PRINTED_REROLLS, self.freer]):
            typed = [f"reroll_cost={rule.cost}"] * (rule.cost > 1) + [f"free_rerolls={rule.free}"] * (rule.free > 0)
            rules[rule] = in_words(rule).capitalize(), ", ".join(typed) or "as printed"
        rules[REROLL_RULES["free"]] = "Two free rerolls, and no more", "reroll=free"
        rows = [
            [
                *names,
                *(hundredths(self.chance(rule, card), 0) for card in (self._deck[0], self.typical, self._deck[-1])),
                hundredths(fmean(self.chance(rule, card) for card in self._deck), 0),
            ]
            for rule, names in rules.items()
        ]
        caption = (
            f"Turns in 100 that cast a curse, playing for it alone with {self.dice} dice. They are exact. The typical "
            f"curse is the deck's middle one, {self.typical['name']}: {self.typical['ingredients']}."
        )
        return TextTable(["Rule", "Setting", "Hardest", "Typical", "Easiest", "Deck's average"], rows, caption)


def in_words(rule: Rerolls) -> str:
    price = f"discard {counted(rule.cost, 'die', 'dice')} to reroll"
    return f"{counted(rule.free, 'free reroll')}, then {price}" if rule.free else price
