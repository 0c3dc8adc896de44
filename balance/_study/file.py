"""Study files: everything that the flags can say, in TOML."""

import re
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from tabletop_balance._study.parameters import PARAMETERS, Kind, names_of
from tabletop_balance._study.readers import blaming, switch, yes_or_no
from tabletop_balance._study.study import Study, anchored
from tabletop_balance.reports.paths import without_paths
from tabletop_balance.simulate.errors import BalanceError, suggestion
from tabletop_balance.simulate.options import number
from tabletop_balance.simulate.spreadsheets.encoding import decode

FORMAT = 1
_MOST_BYTES = 1_000_000
KEYS = ("game", *(row.name for row in PARAMETERS.values() if row.in_study_file))
_RUN_KEYS = names_of(Kind.RUN)
_COMMENT_OR_TEXT = re.compile(r"""#.*|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'""")
_MEANT_ESCAPE = re.compile(r'\\(?:[\\"]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})')


def is_study_file(source: object) -> bool:
    return isinstance(source, str | Path) and str(source).lower().endswith(".toml")


def gather(source: object, **given: object) -> tuple[Study, dict[str, object]]:
    """The study, and the options of its run. `source` is a game or a study file, which what is `given` overrides."""
    given = {name: value for name, value in given.items() if value is not None}
    running = {name: given.pop(name) for name in _RUN_KEYS if name in given}
    if not is_study_file(source):
        return Study().updated(game=source, **given), running
    path = Path(str(source)).expanduser()
    content = _read(path)
    with blaming(str(path)):
        stored = _take_run_options(content, path.parent)
        study = _with_code_from_here(Study(folder=path.parent).updated(**content))
    if path.parent.resolve() != Path.cwd():
        flags = Study().updated(**given)
        given |= anchored({**flags.axes, "vary": flags.vary, "set": flags.set, "allow": flags.allow}, Path.cwd())
    return study.updated(**given), stored | running


def _with_code_from_here(study: Study) -> Study:
    """A study that was downloaded or sent names its Python files without a path. They may be in the present folder."""
    missing = [file for file in study.files() if file.suffix.lower() == ".py" and not file.exists()]
    names = (file.relative_to(study.folder) for file in missing if file.is_relative_to(study.folder))
    return without_paths(study, {name.as_posix(): str(name.resolve()) for name in names if name.is_file()})


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise BalanceError(
                f"{path} is larger than 1 MB, the limit for a study file. Check that it is the right file."
            )
        text = decode(path.read_bytes(), path).replace("\r\n", "\n").replace("\r", "\n")
        content = tomllib.loads(_COMMENT_OR_TEXT.sub(_with_slashes, text))
    except OSError as error:
        raise BalanceError(f"cannot read {path}: {error.strerror}. Check its name and folder.") from None
    except tomllib.TOMLDecodeError as error:
        raise BalanceError(f"{path}: {error}. {_cure(text, str(error))}") from None
    typed = content.pop("format", FORMAT)
    version = number(typed)
    if not isinstance(version, int) or version < FORMAT:
        raise BalanceError(f'{path}: "{typed}" is not a format. Write format = {FORMAT}, or leave the line out.')
    if version > FORMAT:
        raise BalanceError(
            f"{path} has format {version}, and this release reads format {FORMAT}. Upgrade tabletop-balance."
        )
    for key in content:
        if key not in KEYS:
            hint = suggestion(key, (*KEYS, "format"))
            raise BalanceError(f'{path}: unknown key "{key}". {hint} The game\'s own settings go under [set].')
    return content


def _with_slashes(found: re.Match[str]) -> str:
    """No value holds a line break or a tab, so a lone backslash in quotes belongs to a Windows path."""
    text = found[0]
    if not text.startswith('"') or "\\" not in _MEANT_ESCAPE.sub("", text):
        return text
    return text.replace("\\", "/")


def _cure(text: str, complaint: str) -> str:
    at = re.search(r"at line (\d+)", complaint)
    line = text.split("\n")[int(at[1]) - 1] if at else text.rstrip().rpartition("\n")[2]
    key, equals, value = (part.strip() for part in line.partition("="))
    if equals and re.fullmatch(r"[\w.@-]+(?: +[\w.@-]+)+", key):
        return f'A key with a space needs quotes, "{key}", unless you mean {"_".join(key.split())}.'
    if equals and re.fullmatch(r"[\w.@-]+", key) and (not key.isascii() or "@" in key):
        return f'A key with an accent or an @ needs quotes: "{key}".'
    if "\\" in value:
        return 'Write a path in quotes, with forward slashes: "C:/decks/new.csv".'
    if "overwrite" in complaint or "twice" in complaint:
        return "It is given twice. Remove one."
    return 'Write one key = value a line, with text in "straight quotes".'


def _take_run_options(content: dict[str, Any], folder: Path) -> dict[str, object]:
    found = {name: content.pop(name) for name in _RUN_KEYS if name in content}
    for name, typed in found.items():
        if PARAMETERS[name].reader is switch:
            with blaming(name):
                yes_or_no(typed)
    if "out" in found:
        found["out"] = folder / Path(str(found["out"])).expanduser()
    return found


def study_text(study: Study, heading: str) -> str:
    content = {name: value for name, value in study.to_json().items() if name != "folder"}
    return f"# {heading}\n" + tomli_w.dumps({"format": FORMAT, **content})
