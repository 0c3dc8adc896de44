"""Lays out a setting's piles, bars and swaps, and reads back what was counted."""

import math
import mmap
from collections.abc import Collection, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.game.cards.box import ALL, NOBODY, OWNER
from tabletop_balance.simulate.game.cards.state import NO_SLOT, PILES, RANDOM_CARD, SHARED, UNUSED
from tabletop_balance.simulate.game.design import Design
from tabletop_balance.simulate.game.state import COUNTS
from tabletop_balance.simulate.games.common import Record, members
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import CHOICES, DEALT, Tallies

_COUNTS_AND_PILES = np.dtype([*((name, COUNTS[name]) for name in COUNTS.names or ()), ("piles", PILES)], align=True)


class PileMemory:
    def __init__(self, design: Design, setting: Setting) -> None:
        self._box, self._players = design.box, setting.players
        self.cards = [sheet.cards(setting.rules[sheet.name], setting.players) for sheet in self._box.sheets]
        self.options = {each.name: self._box.option_names(each, setting.rules) for each in design.decisions}
        # Each is a field, a place in it and a value.
        self._start: list[tuple[str, Any, Any]] = []
        self._lay_out_sheets()
        self._lay_out_piles()
        self._skip_what_is_not_read(setting)
        for (seat, decision), options in setting.bars.items():
            self._bar(seat, decision, options)
        for (seat, sheet), cards in setting.swaps.items():
            self._swap(seat, sheet, cards)

    def new_counts(self, state: Record) -> Record:
        """A blank record of `COUNTS` with the piles after it, whose address goes into `state`."""
        counts = self._new()
        state["piles"] = counts["piles"].ctypes.data
        return counts

    def plain(self) -> Any:
        """Empty piles for plain play, with the fields as attributes. It skips nothing, and so checks compiled play."""
        piles = self._new()["piles"]
        self.follow_everything(piles)
        return _attributes(piles)

    def follow_everything(self, piles: Record) -> None:
        """Fills in whole views, whatever the setting's strategies read."""
        piles["is_read"] = piles["tracks"] = 1

    def in_progress(self, piles: Record) -> Iterator[tuple[NDArray[Any], NDArray[Any] | None]]:
        """Views of all that play changes, each with a view of how many of its entries are in use, if not all are."""
        offer, seats, widths = piles["offer"], range(self._players), piles["width"].tolist()
        yield from ((offer["options"], offer["count"]), (offer["allowed"], offer["width"]))
        whole = [offer["count"], offer["width"], piles["spare"], piles["refills"]]
        whole += [piles[name][: self._box.slots] for name in ("size", "placed_by", "shown_to", "is_sorted", "missed")]
        for slot in (each for each in range(self._box.slots) if piles["sheet"][each] != UNUSED):
            width, blind = widths[piles["sheet"][slot]], members(~int(piles["seen_by"][slot]) % 2**self._players)
            whole += [piles["counts"][slot, :width], *(piles["known"][slot, seat, :width] for seat in blind)]
            yield from ((piles[name][slot], piles["size"][slot : slot + 1]) for name in ("cards", "placed"))
        for number, options in enumerate(self.options.values()):
            whole += [piles["choices"][number, seat, : len(options)] for seat in seats]
        whole += [piles["dealt"][sheet, seat, : widths[sheet]] for sheet in range(len(self.cards)) for seat in seats]
        seen = sum(math.prod(field.shape(self._players, widths)) for field in self._box.view_fields())
        yield from ((each, None) for each in (*whole, piles["seen"][:seen]))

    def tallies(self, piles: Record) -> Tallies:
        players, tallies = self._players, {}
        for number, (name, options) in enumerate(self.options.items()):
            tallies[CHOICES + name] = piles["choices"][number, :players, : len(options)].copy()
        for number, (sheet, cards) in enumerate(zip(self._box.sheets, self.cards, strict=True)):
            tallies[DEALT + sheet.name] = piles["dealt"][number, :players, : len(cards) + 1].copy()
        return tallies

    def _new(self) -> Record:
        # Straight from the system, which clears only the pages that are used. NumPy would clear them all.
        counts = np.frombuffer(mmap.mmap(-1, _COUNTS_AND_PILES.itemsize), _COUNTS_AND_PILES).reshape(())
        piles = counts["piles"]
        piles["players"], piles["slots"], piles["piles"] = self._players, self._box.slots, len(self._box.piles)
        for field, place, value in self._start:
            piles[field][place] = value
        return counts

    def _lay_out_sheets(self) -> None:
        for number, (sheet, cards) in enumerate(zip(self._box.sheets, self.cards, strict=True)):
            row = number, slice(len(cards) + 1)
            self._start += [("width", number, len(cards) + 1), ("copies", row, cards.qty)]
            self._start += [("price", row, getattr(cards, sheet.price))] if sheet.price else []

    def _lay_out_piles(self) -> None:
        slots = [
            (
                pile.sheet if seat < self._players else UNUSED,
                seat if pile.seats else SHARED,
                {ALL: (1 << self._players) - 1, OWNER: 1 << seat}.get(pile.seen_by, 0),
                NO_SLOT if pile.refill == NO_SLOT else pile.refill + seat,
            )
            for pile in self._box.piles
            for seat in range(pile.seats or 1)
        ]
        for field, values in zip(("sheet", "owner", "seen_by", "refill"), zip(*slots, strict=True), strict=False):
            self._start.append((field, slice(len(slots)), np.array(values)))
        self._start.append(("first_slot", slice(len(self._box.piles)), [pile.slot for pile in self._box.piles]))

    def _skip_what_is_not_read(self, setting: Setting) -> None:
        policies = [policy for player in setting.strategies.values() for policy in player.policies.values()]
        reads_all = any(policy.learned for policy in policies)
        names = set() if reads_all else {name for policy in policies for name in policy.snapshot.names}
        for number, pile in enumerate(self._box.piles):
            own, others = (reads_all or name in names for name in (pile.name, f"others_{pile.name}"))
            self._start.append(("is_read", number, (own, others)))
            if (own and pile.seen_by == NOBODY) or (others and pile.seen_by != ALL):
                self._start.append(("tracks", (), 1))

    def _bar(self, seat: int, decision: str, options: Collection[int]) -> None:
        number = list(self.options).index(find_name(decision, self.options, "decision"))
        self._set("barred", number, seat, options, range(len(list(self.options.values())[number])), 1)

    def _swap(self, seat: int, sheet: str, swapped: Collection[int]) -> None:
        names = [each.name for each in self._box.sheets]
        number = names.index(find_name(sheet, names, "sheet"))
        cards, plain = self.cards[number], self._box.sheets[number].plain
        self._set("swapped", number, seat, swapped, range(1, len(cards) + 1), cards[plain] if plain else RANDOM_CARD)
        self._start.append(("has_swaps", (), 1))

    def _set(self, field: str, number: int, seat: int, places: Collection[int], known: range, value: int) -> None:
        if seat not in range(self._players) or any(place not in known for place in places):
            raise BalanceError(f"seat {seat + 1} cannot have {sorted(places)} {field}: the table has no such thing.")
        self._start.append((field, (number, seat, list(places)), value))


def _attributes(record: Record) -> SimpleNamespace:
    fields: dict[str, Any] = {name: record[name] for name in record.dtype.names or ()}
    return SimpleNamespace(
        **{
            name: _attributes(value) if value.dtype.names else value if value.ndim else int(value)
            for name, value in fields.items()
        }
    )
