"""The commands that calculate instead of simulating: odds and solve."""

import click

from tabletop_balance._api.odds import PRINTED_DICE, odds_printout
from tabletop_balance._cli.flags import given, with_flags


@click.command()
@click.argument("cost", nargs=-1)
@click.option("--dice", default=str(PRINTED_DICE), metavar="N", help="From 2 to 8. Default: 5.")
@click.option("--reroll-cost", default="1", metavar="N", help="Dice discarded for each reroll. Default: 1.")
@click.option("--free-rerolls", default="0", metavar="N", help="Rerolls before any die is discarded. Default: 0.")
@click.option(
    "--roll", metavar="DICE", help='What the dice show, such as "skull bat bat crow ghost". Prints the best move.'
)
@click.option("--exact", is_flag=True, help="Print fractions.")
def odds(cost: tuple[str, ...], dice: str, reroll_cost: str, free_rerolls: str, roll: str | None, exact: bool) -> None:
    """Exact odds of paying a Vudù cost, such as "skull pumpkin".

    With no cost, prints the table of all cost shapes.
    """
    wanted = " ".join(cost) if cost else None
    click.echo(
        odds_printout(wanted, dice=dice, reroll_cost=reroll_cost, free_rerolls=free_rerolls, roll=roll, exact=exact)
    )


@click.command()
@with_flags("solve")
def solve(**flags: object) -> None:
    """Find optimal play for a round of the card game.

    Also measures exactly how much a best response gains against it, and against other strategies.
    """
    from tabletop_balance._api.request import read_request
    from tabletop_balance._api.solve import solution_printout

    for paragraph in solution_printout(read_request(None, progress=False, **given(flags))):
        click.echo(paragraph)


COMMANDS = [odds, solve]
