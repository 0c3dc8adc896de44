"""A setting's games and jobs in another process, on this machine or on a cluster."""

import dataclasses
import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tabletop_balance.simulate.engine import serialisation
from tabletop_balance.simulate.engine.scheduler import Timed, play_timed
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.policy import Policy
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.spec import Match
from tabletop_balance.simulate.strategy import TableBuilder

if TYPE_CHECKING:
    from tabletop_balance.simulate.learning.jobs import Job

_preparing = threading.Lock()


class UnsendableError(BalanceError):
    """The designer's code reaches something that cannot be pickled, such as a lock or an open database."""

    @classmethod
    def because(cls, error: Exception) -> "UnsendableError":
        return cls(
            f"the game reaches something that cannot be sent to another process ({str(error).rstrip('.')}). Make "
            "that inside the rules, or keep only the data that you read from it."
        )


def pack_games(setting: Setting, seed: int) -> bytes:
    return _pack(setting, seed)


def pack_job(job: "Job") -> bytes:
    return _pack(job.setting, job.work, job.arguments)


def play_chunk(payload: bytes, first: int, count: int) -> Timed:
    with _preparing:
        match = _match(payload)
    return play_timed(match, first, count)


def do_job(payload: bytes, told: Callable[[int], None]) -> bytes:
    setting, work, arguments = _unpack(payload)
    return bytes(work(setting, *arguments, told))


def _pack(setting: Setting, *more: object) -> bytes:
    content = _with_tables_built(setting), *more
    try:
        return serialisation.pack(content)
    except Exception as error:  # An object may refuse in any way.
        raise UnsendableError.because(error) from error


def _unpack(payload: bytes) -> Any:
    try:
        return serialisation.unpack(payload)
    except Exception as error:
        raise UnsendableError.because(error) from error


@functools.lru_cache(maxsize=3)
def _match(payload: bytes) -> Match:
    setting, seed = _unpack(payload)
    match: Match = setting.prepare(seed)
    return match


def _with_tables_built(setting: Setting) -> Setting:
    """Tables are built here, since another processor might round a solver's last digits differently."""
    builders: dict[TableBuilder, TableBuilder] = {}  # Seats that share one must still, or the code would differ.

    def built(policy: Policy) -> Policy:
        if policy.table is None:
            return policy
        if policy.table not in builders:
            table = policy.build_table(setting.players, setting.rules)
            builders[policy.table] = lambda _players, _rules: table
        return dataclasses.replace(policy, table=builders[policy.table])

    strategies = {
        slot: dataclasses.replace(player, policies={name: built(each) for name, each in player.policies.items()})
        for slot, player in setting.strategies.items()
    }
    return dataclasses.replace(setting, strategies=strategies, rivals=())
