"""The command that reads logs of real games."""

import click

from tabletop_balance._cli.flags import given, show, with_flags


@click.command()
@click.argument("logs", nargs=-1, required=True, metavar="LOG...")
@with_flags("playtests")
def playtests(logs: tuple[str, ...], **flags: object) -> None:
    """Say what logs of real games show, and whether they agree with a sweep."""
    from tabletop_balance._api.playtests import run_playtests

    show(run_playtests(logs, needs_folder=True, **given(flags)), report=flags["report"] is not False)


COMMANDS = [playtests]
