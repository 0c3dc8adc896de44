"""`balance init`: files for a designer to edit."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance import simulate
from tabletop_balance.simulate.errors import BalanceError, find_name
from tabletop_balance.simulate.files import as_path, is_device_name, write_whole
from tabletop_balance.simulate.shell import command_line

_TEMPLATES = Path(__file__).parent.parent / "templates"
# Beside `simulate` both in a checkout and once installed.
EXAMPLES = Path(simulate.__file__).resolve().parent.parent / "examples"
_GAME_NAME = re.compile(r'(?<=tb\.Game\()(\s*)"([^"]+)"')


@dataclass(frozen=True)
class Started:
    files: list[Path]  # The first is the one to sweep.
    kept: list[Path]  # Those that were already there.
    flags: list[str]

    @property
    def next_command(self) -> str:
        return command_line("balance", "sweep", self.files[0], *self.flags)


def init(folder: str | Path, *, game: str | None = None, like: str | None = None) -> Started:
    """No file is replaced."""
    files = _study_files() if game is None and like is None else _game_files(game, like)
    home = as_path(folder, "the folder")
    paths = {home / name: content for name, content in files.items()}
    kept = [path for path in paths if os.path.lexists(path)]
    if len(kept) == len(paths):
        raise BalanceError(f"{kept[0]} is already there, and is never replaced. Name another folder or game.")
    for path, content in paths.items():
        if path not in kept:
            write_whole(path, content)
    return Started(list(paths), kept, _first_flags(_example(like)) if like else [])


def _first_flags(example: Path) -> list[str]:
    """The default study of a built-in game's copy is long, so its heading names a shorter one."""
    advised = re.search(r"^balance sweep \S+(.*)", example.read_text("utf-8"), re.MULTILINE)
    return advised[1].split() if advised and example.parent != EXAMPLES else []


def _study_files() -> dict[str, bytes]:
    from tabletop_balance._catalog import index

    decks = (file for entry in index.built_in() for file in entry.starter_files)
    return {
        file.name: file.read_bytes() for file in (_TEMPLATES / "study.toml", _TEMPLATES / "my_strategies.py", *decks)
    }


def _example(typed: str) -> Path:
    """A built-in game goes by its name, with or without `my_`."""
    from tabletop_balance._catalog import index

    examples = {file.stem: file for file in sorted(EXAMPLES.glob("*.py"))}
    examples |= {entry.game.name: entry.model for entry in index.built_in() if entry.model}
    stem = re.sub(r"[ -]+", "_", Path(typed.strip()).name.removesuffix(".py")).removeprefix("my_")
    return examples[find_name(stem, examples, "example")]


def _game_files(typed: str | None, like: str | None) -> dict[str, bytes]:
    """The game under its new name, and the sheets that it reads."""
    from tabletop_balance._catalog import index

    model = _TEMPLATES / "game.py" if like is None else _example(like)
    text, copy = model.read_text("utf-8"), next((each.copy for each in index.built_in() if each.model == model), None)
    old_name = f"My {model.parent.name.title()}" if copy else _GAME_NAME.findall(text)[0][1]
    typed = old_name if typed is None else typed
    name = typed.strip().removesuffix(".py")
    if not re.fullmatch(r"\w[\w '-]{0,80}", name):
        raise BalanceError(f'--game "{typed}": use a plain name of letters, digits and spaces, such as "Dragon Race".')
    file = re.sub(r"\W+", "_", name) + ".py"
    if is_device_name(file):
        file = file.replace(".py", "_game.py")
    if copy:
        return {each: _GAME_NAME.sub(rf'\1"{name}"', text).encode() for each, text in copy(file).items()}
    text = re.sub(rf"(examples/)?\b{re.escape(model.name)}", file, text.replace(f'"""{old_name}', f'"""{name}', 1))
    sheets = {each.name: each.read_bytes() for each in sorted(model.parent.glob("*.csv")) if each.name in text}
    return {file: _GAME_NAME.sub(rf'\1"{name}"', text, count=1).encode(), **sheets}
