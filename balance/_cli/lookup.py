"""The commands that help a designer get started: rules, strategies and init."""

import click

from tabletop_balance._cli.flags import with_game


@click.command()
@with_game("GAME.py")
def rules(game: str | None) -> None:
    """List a game's settings, and which are printed rules and which assumed."""
    from tabletop_balance._api.listings import rules_printout

    click.echo(rules_printout(game))


@click.command()
@with_game("FILE.py")
def strategies(game: str | None) -> None:
    """List the strategies, with their parameters: the built-in ones, or those in your file."""
    from tabletop_balance._api.listings import strategies_printout

    click.echo(strategies_printout(game))


@click.command()
@click.argument("folder", default=".", metavar="[DIR]")
@click.option("--game", metavar="NAME", help="Write a small working game, NAME.py, instead.")
@click.option("--like", metavar="EXAMPLE", help="Start that game from an example, such as siege, mole or pig.")
def init(folder: str, game: str | None, like: str | None) -> None:
    """Write a study file, example strategies and the stand-in decks, to edit. No file is replaced."""
    from tabletop_balance._api.init import init

    started = init(folder, game=game, like=like)
    for path in started.files:
        click.echo(f"Kept {path}, which was already there" if path in started.kept else f"Wrote {path}")
    click.echo(f"Next: {started.next_command}")


COMMANDS = [rules, strategies, init]
