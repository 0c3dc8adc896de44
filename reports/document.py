"""A report as plain data. The PDF, the web page, the pictures, the notebook and the terminal all show this."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate

_NUMBER = re.compile(r"[-+–\d][-+\d.,() –]*(?:(?: to | of )[-+\d.,() ]+)*(?: in 100)?")


@dataclass(frozen=True)
class Answer:
    question: str
    verdict: str
    depends: str = ""
    headline: bool = True  # Whether the terminal shows it too.

    @property
    def reading(self) -> str:
        return f"{self.question} {self.verdict} {self.depends}".strip()


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds only figures."""
        return [all(_NUMBER.fullmatch(row[column]) for row in self.rows) for column in range(len(self.header))]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class Point:
    position: object  # Its row in a dot chart, or its x on a curve.
    value: float
    low: float
    high: float
    kind: str = ""  # In a dot chart: a verdict, or a name for the legend.
    note: str = ""

    @classmethod
    def of(cls, position: object, estimate: Estimate, scale: float = 1, kind: str = "") -> "Point":
        return cls(position, scale * estimate.value, scale * estimate.low, scale * estimate.high, kind)

    @classmethod
    def exact(cls, position: object, value: float, kind: str) -> "Point":
        return cls(position, value, value, value, kind)


@dataclass(frozen=True)
class Panel:
    title: str
    points: Sequence[Point]
    fair: float | None = None


@dataclass(frozen=True)
class Dots:
    """Values with their intervals, one row each, in panels side by side."""

    panels: Sequence[Panel]
    axis: str
    margin: float = 0.0
    line: str = "fair share"
    shared: bool = False  # Whether all panels have one scale.
    band: str = "margin"


@dataclass(frozen=True)
class Curves:
    series: Sequence[Panel]
    x_axis: str
    y_axis: str
    fair: float | None = None
    margin: float = 0.0
    line: str = "fair share"  # Without a name, only the band round it is drawn.
    band: str = "margin"


@dataclass(frozen=True)
class Scatter:
    """Each point has a verdict as its kind, and may be named by its note."""

    points: Sequence[Point]
    x_axis: str
    y_axis: str


@dataclass(frozen=True)
class Bars:
    heights: Sequence[float]
    x_axis: str
    y_axis: str
    positions: Sequence[float] = ()  # Unless given, 0, 1, 2 and so on.


@dataclass(frozen=True)
class Heat:
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]
    reaches: Sequence[Sequence[float]]  # Half of each value's interval.
    x_axis: str
    y_axis: str
    scale: str
    fair: float | None = None
    covers: Sequence[float] = ()  # Values that the colours must span, so that mere noise stays pale.


@dataclass(frozen=True)
class Chart:
    name: str
    title: str  # The finding.
    plot: Dots | Curves | Scatter | Bars | Heat
    caption: str = ""
    is_printed: bool = True  # If not, it is only among the pictures.


Block = str | TextTable | Code | Bullets | Subheading | Chart


@dataclass(frozen=True)
class Finding:
    """A candidate for page one. It must make sense to someone who has read nothing else."""

    question: str
    answer: str  # One line, under the strongest play.
    changes: str = ""  # What changes that answer.
    picture: Dots | None = None  # One panel of a few short rows.
    advice: str = ""  # What to do.
    command: str = ""  # What to run next.
    size: float = 0.0  # How much is shown to be wrong under the strongest play, in wins per 100.
    risk: float = 0.0  # The same under any other play.
    target: str = ""  # What `tune` would aim at to mend it. A change that was tested for that becomes the advice.
    is_asked: bool = False  # Whether it keeps its place on page one, however small it is.


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    answers: Sequence[Answer] = ()
    findings: Sequence[Finding] = ()
    caveat: str = ""  # What a reader of page one must know too.

    @property
    def printed(self) -> list[Block]:
        return [block for block in self.blocks if not isinstance(block, Chart) or block.is_printed]


@dataclass(frozen=True)
class Part:
    title: str
    sections: Sequence[Section]

    @property
    def answers(self) -> list[Answer]:
        return [answer for section in self.sections for answer in section.answers]

    @property
    def findings(self) -> list[Finding]:
        return [finding for section in self.sections for finding in section.findings]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    parts: Sequence[Part]
    names: Sequence[str] = field(default_factory=list)  # The designer's own text.
    # Page one: each finding after its part's title, and notes on them. Without findings it holds the parts' answers.
    findings: Sequence[tuple[str, Finding]] = ()
    notes: Sequence[str] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # By path: what a report that is sent calls that file.

    @property
    def charts(self) -> Iterator[Chart]:
        blocks = (block for part in self.parts for section in part.sections for block in section.blocks)
        return (block for block in blocks if isinstance(block, Chart))


# A game's sections, from its results and its side studies. One with nothing to say is None.
Chapter = Callable[[Sequence[SettingResult], Sequence[SettingResult]], Sequence[Section | None]]
