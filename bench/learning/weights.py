"""Trains the learned players that come with the built-in games. `make weights` runs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.engine.threads import Threads
from tabletop_balance.simulate.engine.trainer import Trainer
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Setting

_SEED, _SIDE_STUDY_SIZE = 1, 4
Changes = Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Shipment:
    effort: float
    challenge: int  # In decisions. At the default effort a challenger gets 1,250,000.
    first_size: int | None  # The table that all others start from. With none, each is learned from scratch.
    side_studies: Changes
    advised: Changes = ()  # What the report's advice retests, at every size of the default study.


SHIPMENTS = {
    "escalpo": Shipment(20, 5_000_000, None, [{"preferred.Serena": "none"}]),
    "voodoo": Shipment(
        1.2,
        2_500_000,
        4,
        [
            *({"reroll": "none"}, {"no_reroll": "random"}),
            *({"dice": 4}, {"dice": 4, "reroll": "none"}, {"dice": 4, "no_reroll": "random"}),
        ],
        [{"equal_turns": "on"}],
    ),
}


def shipped_tables(game: str) -> list[Setting]:
    builder, shipment = SettingBuilder(index.find(game, Path()), Path()), SHIPMENTS[game]
    first = (shipment.first_size, builder.rules({}, shipment.first_size)) if shipment.first_size else None

    def table(players: int, changes: Mapping[str, object]) -> Setting:
        values = dict(builder.read(key, value) for key, value in changes.items())
        setting, _ = builder.make(players, dict.fromkeys(builder.game.roles, LEARNED), values, printed={})
        smallest = None if players == shipment.first_size else first
        return replace(setting, smallest=smallest)

    return [
        *(table(players, {}) for players in builder.game.table_sizes),
        *(table(_SIDE_STUDY_SIZE, changes) for changes in shipment.side_studies),
        *(table(players, changes) for changes in shipment.advised for players in builder.entry.table_sizes),
    ]


@click.command()
@click.argument("games", nargs=-1, type=click.Choice(list(SHIPMENTS)))
@click.option("--threads", type=int)
def main(games: tuple[str, ...], threads: int | None) -> None:
    pool = Threads(threads)
    try:
        trainer = Trainer(pool, _SEED, on_start=lambda activity, _share: print(activity, flush=True))
        for game in games or SHIPMENTS:
            for file in trainer.ship(shipped_tables(game), SHIPMENTS[game].effort, SHIPMENTS[game].challenge):
                print(file)
    finally:
        pool.close()


if __name__ == "__main__":
    main()
