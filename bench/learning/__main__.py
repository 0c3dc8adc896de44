"""Judges the games that are named, or all of them, under any seeds."""

import click

from bench.learning.parts import CASES, judge_case


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--seed", "seeds", type=int, multiple=True, default=[1])
def main(names: tuple[str, ...], seeds: tuple[int, ...]) -> None:
    for name in names or CASES:
        for seed in seeds:
            judge_case(name, seed)


if __name__ == "__main__":
    main()
