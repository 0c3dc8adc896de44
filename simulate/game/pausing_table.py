"""A table that waits at each question for the orders of `stepping.py`. It runs only compiled, as a coroutine."""

import math
from collections.abc import Sequence
from typing import Any

from tabletop_balance.simulate.compile import tracing
from tabletop_balance.simulate.compile.intrinsics import address_of, only_in_plain_play, pause, while_compiling
from tabletop_balance.simulate.compile.program import PAUSING, TRACED, Program
from tabletop_balance.simulate.game import stepping
from tabletop_balance.simulate.game.box import Choice, Part
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.learned_choice import reward
from tabletop_balance.simulate.game.luck import Luck
from tabletop_balance.simulate.game.seating import Inputs, Policies
from tabletop_balance.simulate.game.stepping import ARGUMENT, ENDED, ORDER, PAUSED, REFUSED, STATUS, Console, Sizes
from tabletop_balance.simulate.game.table.table import Table, table_class
from tabletop_balance.simulate.rng import Key


class _AlterableLuck(Luck):
    def __init__(self, key: Key, game: int, words: stepping.Wholes) -> None:
        self._words = words
        super().__init__(key, game)

    def word(self) -> int:
        is_altered = self.counter == self._words[stepping.ALTERED]
        return super().word() ^ int(self._words[stepping.ALTERATION]) * int(is_altered)


class _PausingTable(Table):
    """It has no counts, so no branch is tallied."""

    def __init__(self, design: Design, policies: Policies, inputs: Inputs, console: Console, trace: Any) -> None:
        self._console, self._trace = console, trace
        super().__init__(design, policies, inputs, None, int(console.words[ARGUMENT]))

    def _new_luck(self) -> Luck:
        return _AlterableLuck(self._inputs.key, self._game, self._console.words)

    def _opinion_at(self) -> int:
        return address_of(self._console.opinion)

    def _ask(
        self, choice: Choice, part: Part, seat: int, own: Any, allowed: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        answer = self._console.words[stepping.TAKEN] = super()._ask(choice, part, seat, own, allowed, so_far, is_secret)
        return answer

    def _ask_driver(
        self, choice: Choice, part: Part, seat: int, own: Any, options: Sequence[int], so_far: Any, is_secret: bool
    ) -> int:
        status = PAUSED
        while True:
            words = self._console.words
            words[stepping.QUESTION], words[stepping.SEAT], words[stepping.IS_SECRET] = part.number, seat, is_secret
            words[stepping.OPTIONS] = len(options)
            for place, option in enumerate(options):
                self._console.options[place] = option
            order = self._wait(status)
            argument = int(self._console.words[ARGUMENT])
            if order == stepping.STEP and (argument == stepping.OWN_CHOICE or argument in options):
                return argument
            if order == stepping.RESEED:
                self._reseed(argument)
            if self._trace is not None and order == stepping.DIGEST_VIEW:
                self._console.words[stepping.VIEW] = self._learners_key(choice, part, seat, own, options, so_far)
            status = REFUSED if order == stepping.STEP else PAUSED

    def _wait(self, status: int) -> int:
        """Gives the next order."""
        words, teams = self._console.words, len(self._design.ending.teams)
        words[STATUS], words[stepping.DRAWS] = status, self._luck.counter
        words[stepping.SIDES] = self.players if self._design.has_rivals else max(teams, 1)
        for seat in range(self.players):
            side = self._sheet.teams[seat] if teams else seat if self._design.has_rivals else 0
            self._console.seats[stepping.SIDE, seat] = side
        pause()
        if self._trace is not None and self._console.words[ORDER] == stepping.DIGEST_STATE:
            tracing.unwind(self._trace)
        return int(self._console.words[ORDER])

    def _tell_ending(self) -> None:
        (words, _, seats, totals, _), sheet = self._console, self._sheet
        words[stepping.RESULT], words[stepping.SCORED] = sheet.result, sheet.scored
        words[stepping.JOINED] = sheet.joined
        for seat in range(self.players):
            seats[stepping.SHARE, seat], seats[stepping.SCORE, seat] = sheet.share(seat), sheet.scores[seat]
            seats[stepping.CHARACTER, seat] = sheet.dealt[seat]
            seats[stepping.REWARD, seat] = reward(sheet, seat, math.nan)
        for place in range(self._design.total_count):
            totals[place] = sheet.totals[place]


class UncountedTable(Table):
    """What the rules keep only to count it is no part of a position here, and so no secret."""

    @only_in_plain_play
    def count(self, measure: str, amount: float = 1, seat: int | None = None, item: int | str | None = None) -> None:
        pass

    @only_in_plain_play
    def tag(self, seat: int, fact: str) -> None:
        pass


class _ModelTable(UncountedTable, _PausingTable):
    pass


tracing.ignore(_ModelTable, "_console _trace _spare")  # Only swapped cards draw on the last, and none are.


def sizes(design: Design, inputs: Inputs) -> Sizes:
    return Sizes(inputs.players, int(inputs.widths.max()) if len(inputs.widths) else 0, design.total_count)


def pausing_program(design: Design, policies: Policies, inputs: Inputs, trace: tracing.Trace | None) -> Program:
    """Its inputs are the last two. With a trace it is a forward model, which can also give its digests."""
    name, form = (design.name, design.code_hash, policies.code_key), PAUSING if trace is None else TRACED
    return Program(_play, (design, policies), (inputs, trace), name, numbers=1, form=form)


def _play(design: Design, policies: Policies, inputs: Inputs, trace: Any, address: int) -> None:
    console = stepping.console_at(address, sizes(design, inputs))
    table = _table_class(design, trace is not None)(design, policies, inputs, console, trace)
    table._play()
    status = ENDED
    while True:
        table._tell_ending()
        status = ENDED if table._wait(status) == stepping.LOOK else REFUSED


@while_compiling
def _table_class(design: Design, is_model: bool) -> type[_PausingTable]:
    return type("Table", (_ModelTable if is_model else _PausingTable, table_class(design)), {})
