"""What the catalog knows of one game."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabletop_balance.reports.sections import common
from tabletop_balance.reports.sections.common import Chapter
from tabletop_balance.reports.sections.play import Playbook
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.play.staging import Staging
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.strategy import Strategy

_TYPICAL_TABLE = 4


@dataclass(frozen=True)
class Experiment:
    """A side study that answers a report's question: what a rule is worth, or what a verdict rests on."""

    name: str
    players: int
    style: Mapping[str, str]
    changes: Mapping[str, Any]
    columns: Mapping[str, Any]  # How it is told from its siblings in experiments.csv.
    share: float = 1.0  # Of the games that a side study usually gets.
    share_unasked: float = 1.0  # Of that again, in a study that names neither its games nor a precision.


def _no_experiments(_sizes: Sequence[int], _rules: Rules) -> Iterator[Experiment]:
    return iter(())


def typical_size(sizes: Sequence[int]) -> int:
    return min(sizes, key=lambda players: abs(players - _TYPICAL_TABLE))


@dataclass(frozen=True)
class Entry:
    game: GameSpec
    library: Sequence[Strategy]
    # By role: who makes the decisions that a plug-in leaves open, and who fills the other roles in a tournament.
    typical: Mapping[str, str]
    # The default study.
    table_sizes: Sequence[int]
    styles: Sequence[Mapping[str, Any]]
    games: int
    variants: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By rule. A tournament takes the last.
    same_play: Callable[[str, Player, Rules], object] = lambda _role, player, _rules: player.spec
    experiments: Callable[[Sequence[int], Rules], Iterator[Experiment]] = _no_experiments
    # At which tables a default style with a learned player plays.
    learns: Callable[[int, Rules], bool] = lambda _players, _rules: True
    # What `balance tune` may change unless told otherwise.
    levers: Sequence[str] = ()
    # By target: changes that come with players who have learned them. A study retests these before it searches.
    cures: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    chapter: Chapter = common.chapter
    playbook: Playbook = field(default_factory=Playbook)
    staging: Staging = field(default_factory=Staging)
    summary: str = ""  # Of a built-in game, for the page's list.
    aliases: Sequence[str] = ()
    solved: str | None = None  # The strategy that is worked out afresh for each version of the rules.
    starter_files: Sequence[Path] = ()  # What `balance init` copies.
    model: Path | None = None  # The file of its rules, which `balance init --like` copies.
    # Where that takes several files: each one's text by its name, given the name of the first.
    copy: Callable[[str], dict[str, str]] | None = None
