"""What is dealt before play besides characters, and what a seat sees of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.compile.intrinsics import unrolled
from tabletop_balance.simulate.game.box import Dealt
from tabletop_balance.simulate.game.table.base import BaseTable
from tabletop_balance.simulate.game.values import seat_after


class SetupTable(BaseTable):
    def _deal_setups(self) -> None:
        # Rules may change these lists, as when players swap. The scoresheet keeps what was dealt, which is judged.
        self._setups = tuple(self._deal_setup(each) for each in unrolled(self._design.box.setups))

    def _deal_setup(self, dealt: Dealt) -> list[Any]:
        per_seat = dealt.setup.per_seat
        places = [0] * (self.players if per_seat else 1)
        self._deal(self._inputs.setups[dealt.number], places)
        for seat in range(self.players):
            self._sheet.setups.append(dealt.first + places[seat if per_seat else 0])
        if self._narrator:
            self._narrator.dealt(dealt.setup, places)
        return [self._policies.setup_values[dealt.number][place] for place in places]

    def _setup(self, dealt: Dealt) -> Any:
        """What the rules read as `table.NAME`."""
        values = self._setups[dealt.number]
        return values if dealt.setup.per_seat else values[0]

    def _own_setup(self, dealt: Dealt, seat: int) -> Any:
        return self._setups[dealt.number][seat if dealt.setup.per_seat else 0]

    def _others_setups(self, dealt: Dealt, seat: int) -> list[Any]:
        return [self._own_setup(dealt, seat_after(seat, step, self.players)) for step in range(self.players - 1)]

    def _own_setup_marked(self, dealt: Dealt, seat: int) -> NDArray[np.int64]:
        """One-hot, since the order of its values means nothing."""
        marks = np.zeros(len(dealt.values), np.int64)
        marks[dealt.places[self._own_setup(dealt, seat)]] = 1
        return marks

    def _others_setups_marked(self, dealt: Dealt, seat: int) -> NDArray[np.int64]:
        marks = np.zeros((self.players - 1, len(dealt.values)), np.int64)
        for step in range(self.players - 1):
            marks[step] = self._own_setup_marked(dealt, seat_after(seat, step, self.players))
        return marks
