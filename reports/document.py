"""A report as plain data. The PDF, the web page, the pictures, the notebook and the terminal all show this."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tabletop_balance.analysis.results.statistics import Estimate

WHAT_TO_DO = "What to do"
# What page one opens with, for each game.
FACTS = PLAYERS, LENGTH, CLOSENESS, SKILL, WRONG = "Players", "Length", "Closeness", "Skill", "What is wrong"
# Marks a sentence for whoever runs the tool: a flag, a command, code, a file, or the words that lead to a command.
_TECHNICAL = re.compile(r"(?<!\S)--[a-z]|learned:|\bbalance [a-z]+ with|\btable\.\w+\(|=[{(]|\w\.csv\.$|:$")
# A verdict's tone gives its mark a shape and a colour, wherever it is drawn.
TONES = {
    **dict.fromkeys(("overpowered", "does better", "underpriced", "too easy", "dominant", "dominates"), "high"),
    **dict.fromkeys(("underpowered", "does worse", "overpriced", "too hard", "dead", "falls short"), "low"),
    **dict.fromkeys(("fair", "on target", "fine", "holds its own"), "even"),
    **dict.fromkeys(("undecided", "lags"), "open"),
    "uncastable": "never",
}
SERIES = 6  # That can be told apart.
_NUMBER = re.compile(r"[-+–\d][-+\d.,() –]*(?:(?: to | of )[-+\d.,() ]+)*(?: in 100)?")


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


def tones_of(points: Sequence[Point]) -> dict[str, str]:
    """By each kind of point: a verdict's tone, or else that of a series, from `s0` to `s5`."""
    kinds = dict.fromkeys(point.kind for point in points)
    return {kind: TONES.get(kind, f"s{place % SERIES}") for place, kind in enumerate(kinds)}


@dataclass(frozen=True)
class Panel:
    title: str
    points: Sequence[Point]
    fair: float | None = None


@dataclass(frozen=True)
class Dots:
    """Values with their intervals, one row each, in panels side by side that share one scale."""

    panels: Sequence[Panel]
    axis: str
    margin: float = 0.0
    line: str = "fair share"  # Without a name, only the band round it is drawn.
    band: str = "margin"

    @property
    def points(self) -> list[Point]:
        return [point for panel in self.panels for point in panel.points]


@dataclass(frozen=True)
class Curves:
    series: Sequence[Panel]
    x_axis: str
    y_axis: str
    fair: float | None = None
    margin: float = 0.0
    line: str = "fair share"
    band: str = "margin"


@dataclass(frozen=True)
class Scatter:
    """Each point has a verdict as its kind, and may be named by its note."""

    points: Sequence[Point]
    x_axis: str
    y_axis: str


@dataclass(frozen=True)
class Bars:
    positions: Sequence[float]  # In rising order.
    heights: Sequence[float]
    x_axis: str
    y_axis: str

    @property
    def step(self) -> float:
        """The room that each has. Among very many, a bar must still be wide enough to see."""
        gaps = [after - before for before, after in itertools.pairwise(self.positions)]
        return max(min(gaps), sum(gaps) / 300) if gaps else 1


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


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.) (?=[A-Z\d])", text) if text else []


def is_technical(sentence: str) -> bool:
    return bool(_TECHNICAL.search(sentence))


@dataclass(frozen=True)
class Finding:
    """A question and its answer. With advice it may go on page one, and must then make sense by itself."""

    question: str
    answer: str  # One line, under the strongest play.
    changes: str = ""  # What that answer depends on.
    details: str = ""  # What page one has no room for.
    picture: Dots | None = None  # For page one: one panel of a few short rows.
    advice: str = ""  # What to do.
    direction: str = ""  # Which way to change the game, where no tested change can be advised.
    command: str = ""  # What to run next.
    size: float = 0.0  # How much is shown to be wrong under the strongest play, in wins per 100.
    risk: float = 0.0  # The same under any other play.
    target: str = ""  # What `tune` would aim at to mend it. A change that was tested for that becomes the advice.
    is_asked: bool = False  # Whether it keeps its place on page one, however small it is.
    is_on_page_one: bool = False
    caveat: str = ""  # Doubts about the games behind it. Page one tells each once, under all the findings.
    fact: tuple[str, str] | None = None  # One of FACTS, and what this finding adds to it, in a few words.
    players: int = 0  # The table size that its answer and its picture keep to.

    @property
    def smallness(self) -> tuple[float, float]:
        return -self.size, -self.risk

    @property
    def reading(self) -> str:
        return " ".join(filter(None, [self.question, self.answer, self.changes, self.caveat, self.details]))

    @property
    def printed(self) -> list[str | Code]:
        """As its section prints it: whole, or else the answer with all that page one leaves out."""
        text = self.reading + f" {WHAT_TO_DO}: {self.advice}" * bool(self.advice)
        if self.is_on_page_one:
            technical = filter(is_technical, [*sentences(self.caveat), *sentences(self.advice)])
            rest = " ".join(filter(None, [self.details, *technical]))
            text = rest and f"{self.question} {self.answer} {rest}"
        return [*filter(None, [text]), *([Code(self.command)] if self.command else [])]


Printed = str | TextTable | Code | Bullets | Subheading | Chart
Block = Printed | Finding


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    caveat: str = ""  # What a reader of page one must know too.

    @property
    def findings(self) -> list[Finding]:
        return [block for block in self.blocks if isinstance(block, Finding)]

    @property
    def printed(self) -> list[Printed]:
        shown: list[Printed] = []
        for block in self.blocks:
            if isinstance(block, Finding):
                shown += block.printed
            elif not isinstance(block, Chart) or block.is_printed:
                shown.append(block)
        # Page one may have said it all.
        return shown or [finding.reading for finding in self.findings]


@dataclass(frozen=True)
class Part:
    title: str
    sections: Sequence[Section]
    facts: Sequence[tuple[str, str]] = ()  # As in FACTS.

    @property
    def findings(self) -> list[Finding]:
        return [finding for section in self.sections for finding in section.findings]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    parts: Sequence[Part]
    names: Sequence[str] = field(default_factory=list)  # The designer's own text.
    notes: Sequence[str] = ()  # On page one's findings.
    files: Mapping[str, str] = field(default_factory=dict)  # By path: what a report that is sent calls that file.
    keys: Sequence[str] = ()  # Of the settings, which page one puts into words.

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """Page one's, each after its part's title. If none was picked, that page lists every answer."""
        return [(part.title, finding) for part, findings in self.page_one for finding in findings]

    @property
    def page_one(self) -> list[tuple[Part, list[Finding]]]:
        """Each game with its findings, the largest first. The game with the largest of all comes first."""
        games = [
            (part, sorted((each for each in part.findings if each.is_on_page_one), key=lambda each: each.smallness))
            for part in self.parts
        ]
        told = [(part, findings) for part, findings in games if findings or part.facts]
        return sorted(told, key=lambda game: min((each.smallness for each in game[1]), default=(1, 1)))

    @property
    def heading(self) -> str:
        """A report with findings is titled with its games."""
        return " · ".join(part.title for part, _ in self.page_one) or self.title

    @property
    def charts(self) -> Iterator[Chart]:
        blocks = (block for part in self.parts for section in part.sections for block in section.blocks)
        return (block for block in blocks if isinstance(block, Chart))
