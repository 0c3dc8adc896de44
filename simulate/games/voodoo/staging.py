"""Vudù for people: the dice and curses that no component holds, and words for options that are only numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tabletop_balance.simulate.compile.snapshot import take_snapshot
from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.tape import Question
from tabletop_balance.simulate.games.voodoo import habits
from tabletop_balance.simulate.games.voodoo.dice import INGREDIENTS, counts_of, how_many, lacking
from tabletop_balance.simulate.games.voodoo.game import built_in_design
from tabletop_balance.simulate.games.voodoo.pieces import Table, View, hand
from tabletop_balance.simulate.games.voodoo.rules import EFFECTS_TOLD
from tabletop_balance.simulate.play.staging import Fact, Staging
from tabletop_balance.simulate.policy import Player, Policy
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting

_PROMPTS = {
    "aim": "which curse do you roll for?",
    "roll": "reroll the dice that your curse does not need?",
    "draw": "pay two dice to draw?",
    "cast": "cast what your dice pay for?",
}


class DiceStaging(Staging):
    unshown = frozenset({"last_attacker", "effects"})

    def match(self, setting: Setting, key: Key) -> CustomMatch:
        return CustomMatch(built_in_design(), setting, key, trial_games=0)

    def stand_in(self, setting: Setting, role: str, strongest: Player, written: Player) -> Player:
        """A learned player aims and keeps dice in a way of its own, so it cannot take over a person's game."""
        advised = Policy(take_snapshot(_as_advised), {}, frozenset())
        return replace(written, policies={"cast": advised, "use": advised, **written.policies})

    def facts(self, table: Table, seat: int, question: Question | None) -> Iterator[Fact]:
        state, names = table.state, table._inputs.rules.curses.name
        yield Fact("goal", table._inputs.rules.goal)
        faces = [name for name, count in zip(INGREDIENTS, counts_of(state.dice), strict=True) for _ in range(count)]
        yield Fact("dice", faces, are_dice=True)
        for victim, lying in enumerate(state.lying):
            if lying:
                name = "cursed, and the target" if victim == state.target else "cursed"
                yield Fact(name, [names[each.curse] for each in lying], victim)

    def prompt(self, choice: Choice, part: Part, view: Any) -> str:
        if choice.name == "use":
            return f"use an artifact: {EFFECTS_TOLD[view.offers[0].effect]}?"
        return _PROMPTS.get(choice.name) or ("whom do you rob?" if view.robbing else "whom do you curse?")

    def labels(self, table: Table, part: Part, question: Question) -> Mapping[int, str]:
        """The options of `aim` and `cast` are listed as the rules list them."""
        rules, dice = table._inputs.rules, int(table.state.dice)
        curses, names = list(table.stacked(hand[question.seat])), rules.curses.name
        if part.name == "aim" and question.view.offers:
            return dict(enumerate(names[each] for each in sorted(curses, key=lambda each: -rules.curses.points[each])))
        if part.name == "cast":
            with np.errstate(over="ignore"):  # Packed dice wrap on purpose.
                payable = [curse for curse in curses if habits.is_paid(table, curse, dice)]
                sets = habits.sets_of(table, rules, payable[: habits.MOST_PAYABLE], how_many(dice))
                paid = [each.members(payable) for each in sets if lacking(each.cost, dice) == 0]
            return dict(enumerate(" and ".join(names[curse] for curse in each) or "cast nothing" for each in paid))
        words = {
            "roll": ["keep these dice", "reroll"],
            "use": ["keep it", "use it"],
            "draw": ["end the turn", "draw a curse", "draw an artifact"],
        }
        return dict(enumerate(words.get(part.name, ())))


def _as_advised(_view: View, offer: Any) -> float:
    return float(offer.advised)
