"""What is stored of the games that people play: the one in hand, the one before it, and a log of those that ended."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import cannot_write, csv_bytes, write_whole
from tabletop_balance.simulate.play.sitting import Step

FORMAT = 1
IN_HAND, BEFORE = "game.json", "game-before.json"
LOG_COLUMNS = ("play", "date", "version", "player", "character", "team", "seat", "score", "winner", "hints", "undos")


@dataclass(frozen=True)
class Seat:
    name: str = ""  # A person's.
    style: Mapping[str, str] = field(default_factory=dict)  # By role, the key of a `Style`. A person has none.
    strength: str = ""  # Of a learned player.


@dataclass(frozen=True)
class PlayedGame:
    id: str
    date: str
    seed: int
    key: Sequence[int]  # Its luck. It is stored, since the seed's own changes with every edit to a sheet.
    draft: Mapping[str, Any]  # As the page sent it.
    seats: Sequence[Seat]
    has_curtain: bool
    rules: str  # A digest of those by which its last move was made.
    steps: Sequence[Step] = ()
    revision: int = 0  # It goes up with each move and undo.
    hints: int = 0
    undos: int = 0
    spans_edits: bool = False  # It was begun under other rules.
    rows: Sequence[Sequence[object]] = ()  # For the log, once it has ended.

    @property
    def people(self) -> list[int]:
        return [place for place, seat in enumerate(self.seats) if not seat.style]


class PlayStore:
    def __init__(self, folder: Path) -> None:
        self.folder, self.log = folder, folder / "plays.csv"

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Two tabs may be served by two processes."""
        lock = FileLock(self.folder / "in-use")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except OSError as error:
            raise cannot_write(self.folder, error) from None
        try:
            yield
        finally:
            lock.release()

    def read(self, name: str = IN_HAND) -> PlayedGame | None:
        return _load(self.folder / name) if (self.folder / name).exists() else None

    def write(self, game: PlayedGame, name: str = IN_HAND) -> None:
        write_whole(self.folder / name, json.dumps({"format": FORMAT, **dataclasses.asdict(game)}).encode())

    def put_aside(self) -> None:
        """As it stands, even if it cannot be read."""
        if (self.folder / IN_HAND).exists():
            write_whole(self.folder / BEFORE, (self.folder / IN_HAND).read_bytes())

    def add_to_log(self, game: PlayedGame) -> None:
        """The log is written anew from the games, so one that ends again after an undo is in it once."""
        self.write(game, f"finished/{game.id}.json")
        games = []
        for file in (self.folder / "finished").glob("*.json"):
            with contextlib.suppress(BalanceError):  # A damaged file costs only its own game.
                games.append(_load(file))
        rows = (row for each in sorted(games, key=lambda each: (each.date, each.id)) for row in each.rows)
        write_whole(self.log, csv_bytes(LOG_COLUMNS, rows))


def _load(file: Path) -> PlayedGame:
    try:
        stored = json.loads(file.read_bytes())
        if stored.pop("format") > FORMAT:
            raise BalanceError("the stored game is from a later release. Upgrade tabletop-balance.")
        seats, steps = [Seat(**each) for each in stored["seats"]], [Step(*each) for each in stored["steps"]]
        return PlayedGame(**stored | {"seats": seats, "steps": steps})
    except OSError as error:
        raise BalanceError(f"cannot read {file}: {error.strerror}. Check that you may open it.") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BalanceError(f"the stored game is damaged. Start a new one. Or put back a copy of {file}.") from None
