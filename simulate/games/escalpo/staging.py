"""The card game for people. Its view is made for strategies, so they are shown what lies on the real table."""

from collections.abc import Iterator, Sequence
from typing import Any

from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.log import GameLog
from tabletop_balance.simulate.game.match import CustomMatch
from tabletop_balance.simulate.game.table.table import Table
from tabletop_balance.simulate.game.tape import Question
from tabletop_balance.simulate.games.escalpo.accelerator import KernelMatch, LoggedChoices, fits_kernel
from tabletop_balance.simulate.games.escalpo.match import CardMatch, retell
from tabletop_balance.simulate.games.escalpo.options import KILLER, PREFER
from tabletop_balance.simulate.games.escalpo.rules import CARDS, TURNS, View, in_words
from tabletop_balance.simulate.play.staging import Fact, Staging, Watcher
from tabletop_balance.simulate.rng import Key
from tabletop_balance.simulate.setting import Setting


class CardStaging(Staging):
    has_open_characters = True
    hands = frozenset({"held"})

    def match(self, setting: Setting, key: Key) -> CustomMatch:
        return CardMatch(setting, key)

    def watch(self, setting: Setting, key: Key, number: int, watcher: Watcher) -> GameLog:
        if not fits_kernel(setting):
            return super().watch(setting, key, number, watcher)
        state = KernelMatch(setting, key).watch(number)

        class Watched(LoggedChoices):
            def ask(
                self, table: Any, question: int, seat: int, view: View, options: Sequence[int], is_secret: bool
            ) -> int:
                name = table._design.box.questions[question].name
                watcher(table, Question(name, seat, view, tuple(options), is_secret))
                return super().ask(table, question, seat, view, options, is_secret)

        return retell(setting, state["character"][: setting.players, 0].tolist(), Watched(state))

    def facts(self, table: Table, seat: int, question: Question | None) -> Iterator[Fact]:
        """But for its secret cubes, these are the same in every seat's view."""
        if not question:
            return
        view = question.view
        yield Fact("round", f"{view.round} of {view.players}")
        yield Fact("turn", f"{view.turn} of {TURNS}")
        yield Fact("cards in the attack", view.killer_cards[view.turn - 1])
        yield Fact("this round", "the killer", view.killer)
        if view.seat == seat and (secret := view.score - int(table.points[seat])):
            yield Fact("secret cubes", secret, seat)
        for other, prefers in enumerate(view.seat_prefers):
            if other != view.killer and any(prefers):
                yield Fact("prefers", in_words([card for card in range(len(CARDS)) if prefers[card]]), other)

    def prompt(self, choice: Choice, part: Part, view: Any) -> str:
        if choice.name == KILLER.name:
            count = view.killer_cards[view.turn - 1]
            return f"attack with {'a card' if count == 1 else f'{count} cards'}"
        return "choose your preferred action" if choice.name == PREFER.name else "play a card that the killer will not"
