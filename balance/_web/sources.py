"""What the page may open. The browser knows each by an id, and never sends a path."""

import contextlib
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tabletop_balance._api import workbench
from tabletop_balance._api.init import EXAMPLES
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.spreadsheets.encoding import decode

BUILT_IN, EXAMPLE, GAME, STUDY, RUN = "built-in", "example", "game", "study", "run"
PLAYTESTS = "playtests"  # A report to read, with nothing to play.
_MOST_LISTED, _MOST_READ = 40, 200_000
_IS_GAME = re.compile(r"\bGame\(.*^@\w+\.rules\b", re.DOTALL | re.MULTILINE)
_IS_STUDY = re.compile(r"\A[^\[]*?^\W?(?:game|format) *=", re.MULTILINE)
_SUMMARY = re.compile(r'\A\W?"""(?:[^:\n]*: )?(.+?)(?:"""|$)', re.MULTILINE)


@dataclass(frozen=True)
class Source:
    kind: str
    target: str  # A built-in game's name, or a full path.
    title: str
    summary: str = ""

    @property
    def id(self) -> str:
        return hashlib.sha256(self.target.encode(errors="replace")).hexdigest()[:12]


def named(typed: str) -> Source:
    """The argument of `balance open`. A mistake inside a file is left for the page to show."""
    path = Path(typed).expanduser().resolve()
    if (path / "run.json").is_file():
        return _stored(path, path.name)
    if kind := {".py": GAME, ".toml": STUDY}.get(path.suffix.lower()):
        if not path.is_file():
            raise BalanceError(f"there is no file {typed}. Check its name and folder.")
        return Source(kind, str(path), path.name)
    try:
        name = workbench.built_in_name(typed)
    except BalanceError:
        if path.exists():
            raise BalanceError(
                f"{typed} is not a game, a study or a finished run. Give a .py file, a .toml file or a results folder."
            ) from None
        raise
    return Source(BUILT_IN, name, *workbench.built_in_games()[name])


def offered(folder: Path) -> list[Source]:
    """Files are recognised by their text, so that listing them runs nobody's code."""
    runs = sorted((*folder.glob("*/run.json"), *folder.glob("results/*/run.json")), key=_modified, reverse=True)
    return [
        *_matching(GAME, folder.glob("*.py"), _IS_GAME),
        *_matching(STUDY, folder.glob("*.toml"), _IS_STUDY),
        *(_stored(run.parent, str(run.parent.relative_to(folder))) for run in runs[:_MOST_LISTED]),
        *(Source(BUILT_IN, name, title, summary) for name, (title, summary) in workbench.built_in_games().items()),
        *_matching(EXAMPLE, EXAMPLES.glob("*.py"), _IS_GAME),
    ]


def _stored(folder: Path, title: str) -> Source:
    with contextlib.suppress(BalanceError):  # One that cannot be read says so when it is opened.
        if workbench.holds_playtests(folder):
            return Source(PLAYTESTS, str(folder), title)
    return Source(RUN, str(folder), title)


def _matching(kind: str, files: Iterable[Path], pattern: re.Pattern[str]) -> Iterator[Source]:
    for file in sorted(files):
        with contextlib.suppress(OSError, BalanceError), file.open("rb") as stream:
            text = decode(stream.read(_MOST_READ), file.name)
            if pattern.search(text):
                summary = found[1].strip() if (found := _SUMMARY.search(text)) else ""
                yield Source(kind, str(file.resolve()), file.name, summary[:1].upper() + summary[1:])


def watched(source: Source, known: Iterable[str]) -> list[Path]:
    """Its own file, the files that it is known to read, and the helpers that its Python may import."""
    own = Path(source.target, "run.json") if source.kind in (RUN, PLAYTESTS) else Path(source.target)
    files = {Path(name) for name in known} | ({own} if source.kind != BUILT_IN else set())
    folders = {file.parent for file in files if file.suffix.lower() in (".py", ".toml")}
    return sorted(files | {helper for folder in folders for helper in folder.glob("*.py")})


def stamps(files: Iterable[Path]) -> dict[str, int]:
    return {str(file): _modified(file) for file in files}


def _modified(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return 0
