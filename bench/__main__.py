"""Runs the parts that are named, or all of them. `release:pig` names one work of the part `release`."""

import os

import click
import llvmlite.binding as llvm

from bench import (
    card_game,
    cluster,
    deck_builder,
    dice_game,
    machine_code,
    own_game,
    page,
    pausing,
    perfect,
    playtests,
    release,
    whole_runs,
    worth,
)
from bench.learning import built_in, equals, reach, search
from bench.learning import parts as learning
from tabletop_balance.simulate.cores import available_cores

_PARTS = {
    part.__name__: part
    for part in (
        card_game.baselines,
        card_game.avx2,
        card_game.plugins,
        card_game.threads,
        machine_code.vectors,
        dice_game.voodoo,
        dice_game.large_deck,
        dice_game.planner_cap,
        own_game.pig,
        own_game.random_four,
        own_game.engine_builder,
        own_game.table_growth,
        deck_builder.big_money,
        pausing.pausing,
        perfect.perfect,
        learning.strength,
        learning.training_threads,
        learning.challenger,
        learning.scripts,
        learning.wide_game,
        reach.examples,
        reach.gems,
        reach.known_games,
        equals.equals,
        search.tree_search,
        search.four_in_a_row,
        search.leduc,
        built_in.shipped_strength,
        built_in.challenger_proof,
        built_in.on_demand,
        whole_runs.start_up,
        whole_runs.default_study,
        whole_runs.again,
        whole_runs.growth,
        worth.card_verdicts,
        worth.planted_cards,
        worth.many_cards,
        page.first_figures,
        playtests.playtest_coverage,
        playtests.playtest_widths,
        playtests.playtest_growth,
        cluster.dask,
        release.release,
    )
}
_WORKS = {f"release:{name}": name for name in release.WORKS}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*_PARTS, *_WORKS]))
def main(names: tuple[str, ...]) -> None:
    """Measures speed and memory. Run it on an idle machine."""
    os.environ["BALANCE_REUSE"] = "off"  # Or a second round would play no games.
    print(f"{available_cores()} cores, {llvm.get_host_cpu_name()}")
    for name in (each for each in names or _PARTS if each in _PARTS):
        print(f"\n{name}: {_PARTS[name].__doc__}", flush=True)
        _PARTS[name]()
    if works := [_WORKS[name] for name in names if name in _WORKS]:
        print(f"\nrelease: {release.release.__doc__}", flush=True)
        release.release(works)


if __name__ == "__main__":
    main()
