"""The commands that help a designer get started: rules, strategies and init."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path, is_device_name, write_whole
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.shell import command_line

_TEMPLATES = Path(__file__).parent.parent / "templates"


def _entries(game: str | None) -> Sequence[Any]:
    from tabletop_balance._catalog import index

    return [index.find(game, Path())] if game else index.built_in()


@click.command()
@click.argument("game", required=False, metavar="[escalpo | voodoo | GAME.py]")
def rules(game: str | None) -> None:
    """List a game's settings, and which are printed rules and which assumed."""
    for found in (entry.game for entry in _entries(game)):
        rows = [
            [each.name, f"as {each.follows}" if each.follows else str(shown(each.default)), each.origin, each.help]
            for each in found.options
        ]
        sizes = ", ".join(map(str, found.table_sizes))
        click.echo(f"{found.name}: {found.title} (players: {sizes})")
        click.echo(columns(["setting", "default", "source", "meaning"], rows))
        for assumption in found.assumptions:
            click.echo(f"Also assumed: {assumption}")
        click.echo()


@click.command()
@click.argument("game", required=False, metavar="[escalpo | voodoo | FILE.py]")
def strategies(game: str | None) -> None:
    """List the strategies, with their parameters: the built-in ones, or those in your file."""
    from tabletop_balance.simulate.games.custom.builder import Game
    from tabletop_balance.simulate.plugins.loader import load_file
    from tabletop_balance.simulate.plugins.strategy import Strategy

    contents = vars(load_file(as_path(game, "the file"))) if game and game.lower().endswith(".py") else {}
    if contents and not any(isinstance(value, Game) for value in contents.values()):
        found = [(f"{game}:{name}", value) for name, value in contents.items() if isinstance(value, Strategy)]
    else:
        found = [(each.name, each) for entry in _entries(game) for each in entry.library]
    if not found:
        raise BalanceError(f"{game} has no strategy. Put a decorator such as @escalpo.killer above a function.")
    for name, role in dict.fromkeys((each.game, each.role) for _, each in found):
        rows = [
            [
                ":".join(
                    filter(None, [spec, ",".join(f"{key}={shown(value)}" for key, value in each.defaults.items())])
                ),
                each.summary,
            ]
            for spec, each in found
            if (each.game, each.role) == (name, role)
        ]
        click.echo(columns([f"{name} --{role}", ""], [[f"  {spec}", summary] for spec, summary in rows]) + "\n")


@click.command()
@click.argument("folder", default=".", metavar="[DIR]")
@click.option("--game", metavar="NAME", help="Write a small working game, NAME.py, instead.")
def init(folder: str, game: str | None) -> None:
    """Write a study file, example strategies and the stand-in decks, to edit. No file is replaced."""
    if game is None:
        from tabletop_balance.simulate.games.voodoo.decks import STAND_IN_FOLDER as decks

        sources = [_TEMPLATES / "study.toml", _TEMPLATES / "my_strategies.py", *sorted(decks.glob("*.csv"))]
        files, first = {source.name: source.read_bytes() for source in sources}, "study.toml"
    else:
        name = game.strip().removesuffix(".py")
        if not re.fullmatch(r"\w[\w '-]{0,80}", name):
            raise BalanceError(
                f'--game "{game}": use a plain name of letters, digits and spaces, such as "Dragon Race".'
            )
        first = re.sub(r"\W+", "_", name) + ".py"
        if is_device_name(first):
            first = first.replace(".py", "_game.py")
        files = {
            first: (_TEMPLATES / "game.py")
            .read_text("utf-8")
            .replace("Starter", name)
            .replace("game.py", first)
            .encode()
        }
    home = as_path(folder, "the folder")
    paths = {home / name: content for name, content in files.items()}
    if all(map(os.path.lexists, paths)):
        raise BalanceError(f"{next(iter(paths))} is already there, and is never replaced. Name another folder or game.")
    for path, content in paths.items():
        if os.path.lexists(path):
            click.echo(f"Kept {path}, which was already there")
        else:
            write_whole(path, content)
            click.echo(f"Wrote {path}")
    click.echo(f"Next: {command_line('balance', 'sweep', home / first)}")


COMMANDS = [rules, strategies, init]
