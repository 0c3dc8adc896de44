"""A call or a command line, as a study and how to run it, and the types of the public functions' arguments."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tabletop_balance._runs.output import REMEMBERED, RunOptions, new_folder
from tabletop_balance._study.file import gather, is_study_file
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.folder import Folder

if TYPE_CHECKING:
    from distributed import Client

    from tabletop_balance.simulate.game.builder import Game
    from tabletop_balance.simulate.learning.ensemble import Trained
    from tabletop_balance.simulate.strategy import Strategy

GameSource: TypeAlias = "str | Path | Game"
Sizes: TypeAlias = int | str | Iterable[int | str]
Names: TypeAlias = str | Iterable[str]
Strategies: TypeAlias = "str | Strategy | Trained | Iterable[str | Strategy | Trained]"
Settings: TypeAlias = Mapping[str, object]
Scheduler: TypeAlias = "str | Client"


@dataclass(frozen=True)
class Request:
    study: Study
    options: RunOptions

    @contextlib.contextmanager
    def with_folder(self, verb: str) -> Iterator["Request"]:
        """One that names no folder gets a new one, which is removed again if nothing is written to it."""
        if self.options.out or self.options.resume:
            yield self
            return
        made = new_folder(verb)
        try:
            yield replace(self, options=replace(self.options, out=made))
        finally:
            with contextlib.suppress(OSError):
                made.rmdir()
                made.parent.rmdir()

    def command_to_finish(self) -> str | None:
        """After an interruption, if anything was saved."""
        out = self.options.out
        return Folder(out).resume_command if out and Folder(out).is_unfinished else None


def read_request(game: object, *, progress: bool = False, **given: object) -> Request:
    """`given` is by the names in `PARAMETERS`, and None means not given."""
    study, typed = gather(game, **given)
    if compared := Study().updated(vary=given.get("vary")).compared:
        study = replace(study, compared=list(dict.fromkeys([*(study.compared or ()), *compared])))
    if is_study_file(game):
        typed["study_file"] = str(Path(str(game)).expanduser().resolve())
    options = RunOptions.read(**typed)
    if options.out and options.resume:
        remembered = Folder(options.out).remembered()
        options = RunOptions.read(**{name: remembered[name] for name in REMEMBERED if name in remembered} | typed)
    return Request(study, replace(options, progress=progress))
