"""What the workbench takes and gives: plain data, which travels to the browser as JSON."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from tabletop_balance.reports.render.html_rates import RateGroup

STRONGEST = "the strongest play"  # As the key of a style: whichever a report would go by.

Value = bool | int | float | str


@dataclass(frozen=True)
class CardSheet:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    read: Mapping[str, int] = field(default_factory=dict)  # The places of the columns that the game reads, by name.
    # The rest says where it came from: the printed sheet as it then was, or an uploaded file.
    origins: Sequence[int | None] = ()  # Each row's place there, or None for one that was added.
    base: "CardSheet | None" = None
    upload: str = ""  # The digest under which that file is kept.
    upload_name: str = ""


@dataclass(frozen=True)
class Draft:
    """The game as it stands on the page. It holds no path and no code: only choices among what was offered."""

    players: int
    style: Mapping[str, str]  # By role: the key of a `Style`.
    values: Mapping[str, Value] = field(default_factory=dict)  # Only those that were changed, like the sheets.
    sheets: Mapping[str, CardSheet] = field(default_factory=dict)
    margin: float | None = None  # In points. None means the study's.


@dataclass(frozen=True)
class Control:
    name: str
    label: str  # What it is called on the page.
    member: str  # The same among its family, such as `Seat 2` under `Start`.
    kind: Literal["number", "switch", "choice", "numbers", "names", "text", "sheet"]
    meaning: str
    origin: str
    printed: Mapping[int, Value]  # By table size, for the sizes that have this setting.
    follows: str | None = None
    needs: tuple[str, Value] | None = None
    players: int | None = None  # The only table size at which it has an effect.
    allowed: tuple[float, float] | None = None
    slider: tuple[float, float, float] | None = None  # From, to and step: the part of `allowed` near the printed value.
    choices: Sequence[str] = ()
    sheet: CardSheet | None = None


@dataclass(frozen=True)
class Style:
    key: str
    label: str
    summary: str


@dataclass(frozen=True)
class Description:
    name: str
    title: str
    table_sizes: Sequence[int]
    styles: Mapping[str, Sequence[Style]]  # By role.
    controls: Sequence[Control]
    start: Draft
    fixed: Sequence[str]  # What the study sets that has no control.
    assumptions: Sequence[str]
    levers: Mapping[str, bool]  # What a fix may change, and whether it does unless told otherwise.
    targets: Sequence[str]
    games: Sequence[str]  # The titles of all games in the study or run.
    files: Sequence[str]  # The designer's files that it was read from.
    notices: Sequence[str]
    valued: Sequence[str]  # The sheets whose cards have a worth.


@dataclass(frozen=True)
class Side:
    games: int
    groups: Sequence[RateGroup]
    measures: Mapping[str, str]  # By meaning.
    caveat: str
    needs_games: bool  # Whether more games can be played, and could decide a verdict that is still open.
    players: str  # Who played, in words. Empty in a game without decisions.
    early: str = ""  # Why these figures have no verdict and will be replaced: a player is still being trained.


@dataclass(frozen=True)
class Figures:
    now: Side
    before: Side | None  # None if nothing was changed.
    changes: Sequence[str]
    moved: Sequence[Sequence[bool]]  # By group and row of `now`: whether it moved by more than luck could.
    state: Literal["narrowing", "settled", "exhausted"]
    findings: str  # Markup. Empty while narrowing.


@dataclass(frozen=True)
class Proposal:
    met: bool
    draft: Draft | None  # None if it proposes no change.
    findings: str  # Markup.
    changed: Sequence[str]  # The settings and sheets in which `draft` differs from the one that was searched.


@dataclass(frozen=True)
class CardWorth:
    sheet: str
    name: str
    figure: str
    verdict: str = ""
    tone: str = "open"
    fix: Mapping[str, object] = field(default_factory=dict)  # The values that mend it, by the column that is read.


@dataclass(frozen=True)
class Worths:
    now: Sequence[CardWorth]
    before: Sequence[CardWorth]  # Empty if nothing was changed, or they are not known.
    note: str
    is_early: bool


@dataclass(frozen=True)
class Download:
    name: str
    content: bytes


# Hears what is being done, and what share of it is done where that is known. It may raise, to stop the work.
Listener = Callable[[str, float | None], None]
