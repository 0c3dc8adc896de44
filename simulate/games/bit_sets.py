"""Small sets of cards or seats in kernels: one bit for each member, in a number or in each lane of a vector."""

from tabletop_balance.simulate.compile.kernels.jit import inline
from tabletop_balance.simulate.compile.kernels.simd import Lanes


@inline
def only(member: Lanes) -> Lanes:
    return 1 << member


@inline
def has(members: Lanes, member: Lanes) -> Lanes:
    """1 or 0, so that it can be counted."""
    return (members >> member) & 1


@inline
def without(members: Lanes, held: Lanes) -> Lanes:
    """For a set `held` that lies within `members`."""
    return members ^ held


@inline
def is_single(members: Lanes) -> Lanes:
    """For a set that is not empty."""
    return (members & (members - 1)) == 0
