"""Vudù for people: the dice and curses that no component holds, and words for options that are only numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.tape import Question
from tabletop_balance.simulate.games.voodoo import habits
from tabletop_balance.simulate.games.voodoo.dice import INGREDIENTS, faces_of, how_many, lacking, one_die
from tabletop_balance.simulate.games.voodoo.game import built_in_design
from tabletop_balance.simulate.games.voodoo.learned import USUAL_WORTH
from tabletop_balance.simulate.games.voodoo.pieces import Asking, Table, hand
from tabletop_balance.simulate.games.voodoo.rules import EFFECTS_TOLD
from tabletop_balance.simulate.play.staging import Asked, Fact, Opinion, Staging, question_of
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.strategy import Decision

_PROMPTS = {
    "aim": "which curse do you roll for?",
    "roll": "roll again?",
    "keep": "which dice do you keep?",
    "draw": "pay two dice to draw?",
    "cast": "cast what your dice pay for?",
}


class DiceStaging(Staging):
    unshown = frozenset({"last_attacker", "effects"})
    dice_picked = {"keep": "dice"}  # noqa: RUF012

    def match(self, setting: Setting, key: Key) -> CustomMatch:
        return CustomMatch(built_in_design(), setting, key, trial_games=0)

    def _decisions(self, _setting: Setting) -> Sequence[Decision]:
        return built_in_design().decisions

    def opinion(self, table: Table, asked: Asked, ask: Callable[[Asked], Opinion]) -> Opinion:
        """A learned player is told what a reroll would gain, and keeps the dice that are exactly best for its hand."""
        name, state = asked.choice.name, table.state
        if name not in ("roll", "keep"):
            return ask(asked)
        after = asked.so_far.most + 1 if name == "keep" else habits.dice_after_reroll(table, state)
        advice = habits.Balancing(USUAL_WORTH).advise(table, table._inputs.rules, state, after)
        own = Asking(advice.outlook, advice.promising)
        opinion = ask(Asked(*question_of(table, "roll"), asked.seat, own, range(2), None))
        if name == "roll":
            return opinion
        left = faces_of(lacking(advice.keep, sum(map(one_die, asked.so_far.numbers)))) or [asked.part.nothing]
        return opinion._replace(picks={each: left.count(each) / len(left) for each in left})

    def facts(self, table: Table, seat: int, question: Question | None) -> Iterator[Fact]:
        state, names = table.state, table._inputs.rules.curses.name
        yield Fact("goal", table._inputs.rules.goal)
        yield Fact("dice", [INGREDIENTS[face] for face in faces_of(state.dice)], sides=INGREDIENTS)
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
        if part.name == "keep":
            return {part.nothing: "roll the others" if question.view.chosen else "keep none"}
        cost = how_many(dice) - habits.dice_after_reroll(table, table.state)
        words = {
            "roll": ["stop rolling", f"discard {'a die' if cost == 1 else cost} to reroll" if cost else "reroll"],
            "use": ["keep it", "use it"],
            "draw": ["end the turn", "draw a curse", "draw an artifact"],
        }
        return dict(enumerate(words.get(part.name, ())))
