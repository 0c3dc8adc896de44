"""All that a record shows, and the same as tidy tables."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from tabletop_balance.analysis.playtests import comparison
from tabletop_balance.analysis.playtests.comparison import Style
from tabletop_balance.analysis.playtests.estimates import Counts, Rate, Shown, Version
from tabletop_balance.analysis.playtests.record import Record
from tabletop_balance.analysis.results.frames import Frame

_WHO = ("game", "version", "players", "by", "name", "games")
_RATE = (
    *_WHO,
    "win_rate",
    "estimate",
    "std_error",
    "low",
    "high",
    "fair",
    "verdict",
    "tied_to_player",
    "more_plays",
    "ending",
)
_PAIR = (*_WHO, "style", "win_rate", "estimate", "simulated", "gap", "low", "high", "verdict", "more_plays")
_STYLE = ("game", "version", "style", "ruled_out", "verdict", "more_plays")


class Analysis:
    def __init__(self, record: Record) -> None:
        self.record = record

    @cached_property
    def versions(self) -> list[Version]:
        """The oldest first."""
        return [Version(self.record, name) for name in dict.fromkeys(each.version for each in self.record.tables)]

    @cached_property
    def joint(self) -> list[Counts]:
        return [Counts(self.record, each) for each in self.record.joint]

    @cached_property
    def styles(self) -> dict[Shown, list[Style]]:
        every: list[Shown] = [*self.versions, *self.joint]
        return {each: comparison.styles(each, self.record.simulated) for each in every}

    def sheets(self) -> dict[str, Callable[[], Frame]]:
        """How to build each table, by the name of its CSV file."""
        builders: dict[str, Callable[[], Frame]] = {
            "win_rates": lambda: self._rates(lambda version: version.rates),
            "overall": lambda: self._rates(lambda version: version.overall),
            "set_aside": lambda: Frame(("file", "place", "reason", "plays"), list(map(vars, self.record.set_aside))),
        }
        if self.record.simulated:
            builders |= {"against": self._pairs, "styles": self._styles}
        return builders

    def _who(self, version: str, rate: Rate) -> tuple[object, ...]:
        return self.record.title, version, rate.size or None, rate.by, rate.name, rate.games

    def _rates(self, rates_of: Callable[[Shown], Sequence[Rate]]) -> Frame:
        rows = (
            (
                *self._who(version.name, rate),
                *(rate.wins / rate.games, rate.value, rate.std_error, rate.low, rate.high, rate.fair),
                *(rate.verdict, rate.is_tied, rate.more_plays, version.ending),
            )
            for version in self.styles
            for rate in rates_of(version)
        )
        return _sheet(_RATE, rows)

    def _pairs(self) -> Frame:
        rows = (
            (
                *self._who(version.name, pair.real),
                *(style.name, pair.real.wins / pair.real.games, pair.real.value, pair.simulated.value),
                *(pair.gap.value, pair.gap.low, pair.gap.high, pair.verdict, pair.more_plays),
            )
            for version, styles in self.styles.items()
            for style in styles
            for pair in style.pairs
        )
        return _sheet(_PAIR, rows)

    def _styles(self) -> Frame:
        rows = (
            (
                self.record.title,
                version.name,
                each.name,
                each.verdict == comparison.DISAGREES,
                each.verdict,
                each.more_plays,
            )
            for version, styles in self.styles.items()
            for each in styles
        )
        return _sheet(_STYLE, rows)


def _sheet(columns: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> Frame:
    return Frame(columns, [dict(zip(columns, row, strict=True)) for row in rows])
