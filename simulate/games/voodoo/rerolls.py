"""The reroll rule: some rerolls for nothing, then as many as a player will pay for in dice."""

from dataclasses import dataclass

from tabletop_balance.simulate.options import Rules

FEWEST_DICE, MOST_DICE, PRINTED_DICE = 2, 8, 5
MOST_FREE_REROLLS = 10
UNAFFORDABLE = MOST_DICE  # A die must remain, so nobody can pay this.


@dataclass(frozen=True)
class Rerolls:
    cost: int = 1  # Dice discarded for each reroll that is not free.
    free: int = 0

    def next_reroll(self) -> tuple[int, "Rerolls"]:
        """The dice that it costs, and the rule for the rest of the turn."""
        return (0, Rerolls(self.cost, self.free - 1)) if self.free else (self.cost, self)


PRINTED_REROLLS = Rerolls()
REROLL_RULES = {"none": Rerolls(UNAFFORDABLE), "discard": PRINTED_REROLLS, "free": Rerolls(UNAFFORDABLE, free=2)}


def rerolls_of(rules: Rules) -> Rerolls:
    if rules["reroll"] == "discard":
        return Rerolls(rules["reroll_cost"], rules["free_rerolls"])
    return REROLL_RULES[rules["reroll"]]
