"""Trains the learned players that come with the built-in games. `make weights` runs it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from tabletop_balance._catalog import index
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance.simulate.engine.threads import Threads
from tabletop_balance.simulate.engine.trainer import Trainer
from tabletop_balance.simulate.files import write_whole
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.ensemble import Ensemble
from tabletop_balance.simulate.learning.exploitability import exploiter
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Setting

_SEED, _SIDE_STUDY_SIZE = 1, 4
_CURE_EFFORTS = 4, 5  # The second is only for players whom a challenger clearly beats after the first.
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
        2,
        2_500_000,
        4,
        [
            *({"reroll": "none"}, {"no_reroll": "random"}),
            *({"dice": 4}, {"dice": 4, "reroll": "none"}, {"dice": 4, "no_reroll": "random"}),
        ],
        [{"equal_turns": "on"}],
    ),
}


def _table(builder: SettingBuilder, players: int, changes: Mapping[str, object]) -> Setting:
    values = dict(builder.read(key, value) for key, value in changes.items())
    return builder.make(players, dict.fromkeys(builder.game.roles, LEARNED), values, printed={})[0]


def cured_tables(game: str) -> list[Setting]:
    builder = SettingBuilder(index.find(game, Path()), Path())
    return [_table(builder, size, cure) for cure in builder.entry.cures.values() for size in builder.entry.table_sizes]


def ship_cures(trainer: Trainer, game: str) -> Iterator[Path]:
    """They start as in a designer's sweep, from the shipped players of the printed rules, and then train on."""
    for table in cured_tables(game):
        _file_of(table).unlink(missing_ok=True)  # Or it would be found, and nothing trained.
        _train_on(trainer, table, 1)
        for effort in _CURE_EFFORTS:
            if not exploiter(_train_on(trainer, table, effort).record):
                break
        yield _file_of(table)


def _train_on(trainer: Trainer, table: Setting, effort: float) -> Ensemble:
    learners = {slot: replace(each, effort=effort) for slot, each in table.learned.items()}
    (ensemble,) = trainer.train([table.knowing(learners)])[0].ensembles.values()
    write_whole(_file_of(table), ensemble.to_bytes())
    return ensemble


def _file_of(table: Setting) -> Path:
    assert table.game.weights
    return table.game.weights / TrainingConfig(table, _SEED, 1).file_name


def shipped_tables(game: str) -> list[Setting]:
    builder, shipment = SettingBuilder(index.find(game, Path()), Path()), SHIPMENTS[game]
    first = ((shipment.first_size, builder.rules({}, shipment.first_size)),) if shipment.first_size else ()

    def table(players: int, changes: Mapping[str, object]) -> Setting:
        return replace(_table(builder, players, changes), smaller=() if players == shipment.first_size else first)

    return [
        *(table(players, {}) for players in builder.game.table_sizes),
        *(table(_SIDE_STUDY_SIZE, changes) for changes in shipment.side_studies),
        *(table(players, changes) for changes in shipment.advised for players in builder.entry.table_sizes),
    ]


@click.command()
@click.argument("games", nargs=-1, type=click.Choice(list(SHIPMENTS)))
@click.option("--threads", type=int)
@click.option("--cures", "only_cures", is_flag=True, help="Only the players of the cures, from the others as they are.")
def main(games: tuple[str, ...], threads: int | None, only_cures: bool) -> None:
    pool = Threads(threads)
    try:
        trainer = Trainer(pool, _SEED, on_start=lambda activity, _share: print(activity, flush=True))
        for game in games or SHIPMENTS:
            shipment = SHIPMENTS[game]
            files = [] if only_cures else trainer.ship(shipped_tables(game), shipment.effort, shipment.challenge)
            for file in (*files, *ship_cures(trainer, game)):
                print(file)
    finally:
        pool.close()


if __name__ == "__main__":
    main()
