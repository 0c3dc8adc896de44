"""How a study is run. Nothing here changes its results."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabletop_balance._study.parameters import PARAMETERS

if TYPE_CHECKING:
    from distributed import Client

REMEMBERED = (*(row.name for row in PARAMETERS.values() if row.is_remembered), "study_file")


@dataclass(frozen=True)
class RunOptions:
    threads: int | None = None
    scheduler: "str | Client | None" = None
    out: Path | None = None
    overwrite: bool = False
    resume: bool = False
    report: bool = True
    check: bool = False
    progress: bool = False
    study_file: str | None = None

    @classmethod
    def read(cls, **typed: object) -> "RunOptions":
        """From flags, keywords or a study file. None means not given."""
        values: dict[str, Any] = {
            name: PARAMETERS[name].read(value) if name in PARAMETERS else value
            for name, value in typed.items()
            if value is not None
        }
        return cls(**values)

    def remembered(self) -> dict[str, int | str]:
        """What an unfinished folder keeps for `--resume`."""
        return {name: getattr(self, name) for name in REMEMBERED if getattr(self, name) != getattr(RunOptions, name)}
