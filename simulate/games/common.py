"""What every game does around its kernel: seating strategies, dealing characters, head starts, blame and tallies."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.characters import Deal
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.options import WHAT_IF, Option, Rules, whole
from tabletop_balance.simulate.policy import BoundPolicy, Policy
from tabletop_balance.simulate.setting import Setting, Slot
from tabletop_balance.simulate.spec import Measure
from tabletop_balance.simulate.strategy import Decision
from tabletop_balance.simulate.tallies import ALL_ZERO, OUTCOMES, Tallies

# A kernel's memory as Python holds it: one record, whose address is `state.ctypes.data`.
Record: TypeAlias = NDArray[np.void]
# The same memory, or a part of it, as compiled code reads it: only Numba knows its fields.
State: TypeAlias = Any

# A win in whole numbers, so that up to six winners can share it exactly.
WHOLE_WIN = 60
SHARED_WIN = Measure("shared_win", "Finished games whose win is shared.", is_rate=True)

# In place of an address, where a player leaves an optional decision to the game.
LEFT_TO_GAME = -1

_VECTOR_BYTES = 64


class Compiled(Protocol):
    """Machine code. Naming its class here would load LLVM for whoever only lists a game's settings."""

    address: int


class Seating:
    """Who makes each decision in a setting. Keep it for as long as a kernel holds its addresses."""

    def __init__(self, setting: Setting, compiled: Callable[[Policy, Decision], Compiled]) -> None:
        """`compiled` wraps a policy in the game's own loop over a decision's options."""
        self._setting, self._compiled = setting, compiled
        self._bound = setting.bound_policies()
        self._bound |= _bind_learned(self._bound, setting)
        self.learners = [each for each in self._bound.values() if each.policy.learned and not each.memory]

    def seat_learner(self, memory: int) -> None:
        """In an arena, the learned players who have no weights play from this address."""
        for bound in self.learners:
            bound.words[0] = memory

    def bound(self, policy: Policy) -> BoundPolicy:
        return self._bound[policy]

    def policy(self, decision: Decision, seat: int, character: str | None = None) -> BoundPolicy:
        return self._bound[self._setting.player(decision.role, seat, character).policies[decision.name]]

    def addresses(self, decision: Decision, seat: int, character: str | None = None) -> tuple[int, int]:
        """Of a policy's code and of its parameters."""
        if decision.name not in self._setting.player(decision.role, seat, character).policies:
            return LEFT_TO_GAME, 0
        bound = self.policy(decision, seat, character)
        return self._compiled(bound.policy, decision).address, bound.address

    def lay_out(self, state: Record, decisions: Sequence[Decision]) -> None:
        """Fills `seat_strategy[decision, seat]`, and `character_strategy[decision, character]` for those with one."""
        setting = self._setting
        for number, decision in enumerate(decisions):
            for seat in range(setting.players):
                state["seat_strategy"][number, seat] = self.addresses(decision, seat)
            for character, name in enumerate(setting.characters):
                if Slot(decision.role, name) in setting.singled_out:
                    state["character_strategy"][number, character] = self.addresses(decision, 0, name)

    def blame(
        self,
        decision: Decision,
        seat: int,
        character: str | None,
        view: object,
        options: Iterable[object],
        moment: str,
        *,
        scores: bool = False,
    ) -> BalanceError:
        """Why a kernel refused a policy's answer. `moment` goes on from "It was", and `scores` may be negative."""
        error = self.policy(decision, seat, character).blame(view, options, scores=scores)
        return BalanceError(f"{error} It was {moment}.")


def _bind_learned(policies: Iterable[Policy], setting: Setting) -> dict[Policy, BoundPolicy]:
    """The first word of each is the address of its player's memory. Two more are the game's to use."""
    members = {each: each.learned.member for each in policies if each.learned}
    if not members:
        return {}
    from tabletop_balance.simulate.learning.memory import Memory

    memories = {member: Memory(member, setting.bars) for member in set(members.values()) if member}
    bound = {}
    for policy, member in members.items():
        memory = memories[member] if member else None
        bound[policy] = BoundPolicy(policy, np.array([memory.address if memory else 0, 0, 0], np.int64), (), memory)
    return bound


def new_state(layout: np.dtype[np.void], like: Record | None = None) -> Record:
    """A blank state or a copy of one, aligned for vector loads."""
    make = np.zeros if like is None else np.empty
    memory = make(layout.itemsize + _VECTOR_BYTES, np.uint8)
    start = -memory.ctypes.data % _VECTOR_BYTES
    memory = memory[start : start + layout.itemsize]
    if like is not None:
        memory[:] = like.reshape(1).view(np.uint8)
    return memory.view(layout).reshape(())


def lay_out_deal(state: Record, deal: Deal) -> None:
    state["lineup"][: len(deal.lineup)] = deal.lineup
    state["open_places"][: len(deal.open_places)] = deal.open_places
    state["open_count"], state["reseat"] = len(deal.open_places), deal.reseat
    state["seats"] = range(len(state["seats"]))


def start_options(seats: int, most: int, what: str) -> list[Option]:
    """`start.1` and so on: a head start for each seat, in `what`, such as "Points"."""
    return [
        Option(f"start.{seat}", 0, whole(0, most), WHAT_IF, f"{what} that this seat starts with.", seat=seat)
        for seat in range(1, seats + 1)
    ]


def head_starts(rules: Rules, seats: int) -> list[int]:
    return [rules[f"start.{seat + 1}"] or 0 for seat in range(seats)]


def outcome_tallies(state: Record, outcomes: NDArray[np.generic], setting: Setting) -> Tallies:
    """What every game tallies. `outcomes` counts games by [seat, character, winners], at the largest table's size."""
    players, characters = setting.players, max(1, len(setting.characters))
    return {OUTCOMES: outcomes[:players, :characters, : players + 1], ALL_ZERO: state["all_zero"].reshape(1)}


def members(bits: int) -> list[int]:
    """Of a set of cards or seats that a kernel holds as bits."""
    return [member for member in range(bits.bit_length()) if bits >> member & 1]


def as_bits(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))
