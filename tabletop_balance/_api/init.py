"""`balance init`: files for a designer to edit."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import as_path, is_device_name, write_whole
from tabletop_balance.simulate.shell import command_line

_TEMPLATES = Path(__file__).parent.parent / "templates"


@dataclass(frozen=True)
class Started:
    files: list[Path]  # The first is the one to sweep.
    kept: list[Path]  # Those that were already there.

    @property
    def next_command(self) -> str:
        return command_line("balance", "sweep", self.files[0])


def init(folder: str | Path, *, game: str | None = None) -> Started:
    """No file is replaced."""
    files = _study_files() if game is None else _game_file(game)
    home = as_path(folder, "the folder")
    paths = {home / name: content for name, content in files.items()}
    kept = [path for path in paths if os.path.lexists(path)]
    if len(kept) == len(paths):
        raise BalanceError(f"{kept[0]} is already there, and is never replaced. Name another folder or game.")
    for path, content in paths.items():
        if path not in kept:
            write_whole(path, content)
    return Started(list(paths), kept)


def _study_files() -> dict[str, bytes]:
    from tabletop_balance._catalog import index

    decks = (file for entry in index.built_in() for file in entry.starter_files)
    return {
        file.name: file.read_bytes() for file in (_TEMPLATES / "study.toml", _TEMPLATES / "my_strategies.py", *decks)
    }


def _game_file(typed: str) -> dict[str, bytes]:
    name = typed.strip().removesuffix(".py")
    if not re.fullmatch(r"\w[\w '-]{0,80}", name):
        raise BalanceError(f'--game "{typed}": use a plain name of letters, digits and spaces, such as "Dragon Race".')
    file = re.sub(r"\W+", "_", name) + ".py"
    if is_device_name(file):
        file = file.replace(".py", "_game.py")
    return {
        file: (_TEMPLATES / "game.py").read_text("utf-8").replace("Starter", name).replace("game.py", file).encode()
    }
