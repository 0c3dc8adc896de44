"""One row for each option. Its flag, the reading of its keyword and its key in a study file all come from that row.

This is also the one place where general code learns the games' names, and which of their roles and rules have
an option of their own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from tabletop_balance._study.readers import blaming, game_count, headings, switch, words, yes_or_no
from tabletop_balance.simulate.files import as_path
from tabletop_balance.simulate.options import real_number, whole_number


class Kind(Enum):
    """Where the value goes."""

    SIZES = auto()  # `Study.axes`, like the next two.
    RULE = auto()  # A game's own setting, which its default study varies.
    ROLE = auto()  # The strategies of those who have this role.
    STUDY = auto()  # The field of `Study` with this name.
    RUN = auto()  # The field of `RunOptions` with this name.
    LOG = auto()  # How logs of real games are read.


class Form(Enum):
    """How the flag is typed."""

    VALUE = auto()
    OPTIONAL_VALUE = auto()
    VALUES = auto()  # Repeatable.
    PAIRS = auto()  # KEY=VALUE, repeatable.
    SWITCH = auto()
    YES_OR_NO = auto()  # --name and --no-name.


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    verbs: tuple[str, ...]  # The commands that take it, and the functions of the same names.
    help: str
    metavar: str | None = None
    form: Form = Form.VALUE
    reader: Callable[[object], object] = lambda typed: typed
    is_keyword: bool = True
    in_study_file: bool = True
    is_remembered: bool = False  # A resumed run takes it from the interrupted one.

    def read(self, typed: object) -> object:
        if self.reader is _folder:  # Its message names the option already.
            return self.reader(typed)
        with blaming(self.name):
            return self.reader(typed)


def _folder(typed: object) -> object:
    return as_path(typed, "out")


GAME_NAMES = ("escalpo", "voodoo")  # For `--help`, which cannot wait for the catalog to load.
_SEATING = ("sweep", "tournament", "tune")
_PLAYING = (*_SEATING, "learn")
_PLANNING, _SOLVING = (*_PLAYING, "solve"), (*_SEATING, "solve")
_WRITING = (*_PLAYING, "compare", "playtests")
_SWEEP, _TUNE, _LOGS = ("sweep",), ("tune",), ("playtests",)

# fmt: off
_ROWS = (
    Parameter("allow", Kind.STUDY, _TUNE,
              'What may change: bonus.Zeca=0..3, "start.*=0..2" or curses=reprice. Repeatable.',
              "KEY=VALUES", Form.PAIRS, in_study_file=False),
    Parameter("target", Kind.STUDY, _TUNE,
              "What to make fair: seats, characters, teams, difficulty, cards or a setup. Or a range for a measure, "
              "such as turns=20..30. Repeatable.",
              "GOAL", Form.VALUES, words, in_study_file=False),
    Parameter("players", Kind.SIZES, _PLANNING, "Table sizes, such as 3,5 or 3..6.", "SIZES", Form.VALUES),
    Parameter("mode", Kind.RULE, _PLANNING, "Card game: basic, intermediate, essential.", "MODES", Form.VALUES),
    Parameter("survivor", Kind.ROLE, _SOLVING, "Card game: how survivors play. Repeatable.", "SPEC", Form.VALUES),
    Parameter("killer", Kind.ROLE, _SOLVING, "Card game: how killers play. Repeatable.", "SPEC", Form.VALUES),
    Parameter("strategy", Kind.ROLE, _SEATING, "How people play. Repeatable.", "SPEC", Form.VALUES),
    Parameter("set", Kind.STUDY, _PLANNING, "Change a setting; see `balance rules`. Repeatable.",
              "KEY=VALUE", Form.PAIRS),
    Parameter("vary", Kind.STUDY, _SWEEP, "Try each value: bonus=0,1,2 or dice=4..6. Repeatable.",
              "KEY=A,B,C", Form.PAIRS),
    Parameter("effort", Kind.STUDY, ("learn",), "Train this many times as long. Default: 1.",
              "TIMES", reader=partial(real_number, low=0.001, high=1000), in_study_file=False),
    Parameter("games", Kind.STUDY, _PLAYING, "Games at each table, such as 50k or 2M.", "N", reader=game_count),
    Parameter("precision", Kind.STUDY, _SWEEP, "Play until every win rate is known to this many wins in 100.",
              "POINTS", reader=partial(real_number, low=0.001, high=50)),
    Parameter("seed", Kind.STUDY, _PLAYING, "The same seed plays the same games.",
              "S", reader=partial(whole_number, low=0, high=2**64 - 1)),
    Parameter("game", Kind.LOG, _LOGS, "Which game, if the log has several.", "NAME", reader=str, in_study_file=False),
    Parameter("against", Kind.LOG, _LOGS, "A sweep's folder to compare with.", "RESULTS", in_study_file=False),
    Parameter("column", Kind.LOG, _LOGS, "Your own heading for a field: character=Totem. Repeatable.",
              "FIELD=HEADING", Form.PAIRS, headings, in_study_file=False),
    Parameter("sheet", Kind.LOG, _LOGS, "The tab of a workbook.", "NAME", reader=str, in_study_file=False),
    Parameter("lowest_wins", Kind.LOG, _LOGS, "Where scores decide, the lowest wins.",
              form=Form.SWITCH, reader=switch, in_study_file=False),
    Parameter("names", Kind.LOG, _LOGS, "Show players' names, which are otherwise left out.",
              form=Form.SWITCH, reader=switch, in_study_file=False),
    Parameter("margin", Kind.STUDY, (*_SWEEP, *_TUNE, *_LOGS),
              "The smallest gap from a fair share that matters to you, in wins per 100. Default: 1.",
              "POINTS", reader=partial(real_number, low=0, high=50)),
    Parameter("looks", Kind.STUDY, (), "Only in a study that the page wrote: its risk is shared among so many looks.",
              reader=partial(whole_number, low=1, high=1000)),
    Parameter("experiments", Kind.STUDY, _SWEEP,
              "Add side studies, and search for fixes. Default: on, unless you use --vary or name strategies.",
              form=Form.YES_OR_NO, reader=yes_or_no),
    Parameter("learned", Kind.STUDY, (*_SWEEP, *_TUNE),
              "Add the player that teaches itself the game. Default: on, unless you name strategies.",
              form=Form.YES_OR_NO, reader=yes_or_no),
    Parameter("threads", Kind.RUN, _PLAYING, "How many cores to use. Default: all.",
              "T", reader=partial(whole_number, low=1, high=1024), is_remembered=True),
    # Not remembered: its cluster may be gone, and nothing should connect to an address unasked.
    Parameter("scheduler", Kind.RUN, _PLAYING, "Play on a Dask cluster.", "ADDRESS"),
    Parameter("out", Kind.RUN, _WRITING, "Where to write. Default: a new folder under results/.",
              "DIR", reader=_folder),
    Parameter("overwrite", Kind.RUN, _WRITING, "Replace the results that --out holds, and no other file.",
              form=Form.SWITCH, reader=switch),
    Parameter("resume", Kind.RUN, _PLAYING, "Finish the interrupted run in DIR, or in --out.",
              "[DIR]", Form.OPTIONAL_VALUE, switch),
    Parameter("report", Kind.RUN, _WRITING, "Whether to write the report and the figures.",
              form=Form.YES_OR_NO, reader=switch, is_remembered=True),
    Parameter("check", Kind.RUN, _SWEEP, "Exit with 1 if anything is unfair, or 3 if undecided.",
              form=Form.SWITCH, reader=switch, is_keyword=False, is_remembered=True),
)
# fmt: on
PARAMETERS = {row.name: row for row in _ROWS}


def names_of(*kinds: Kind) -> tuple[str, ...]:
    return tuple(row.name for row in _ROWS if row.kind in kinds)


def parameters_of(verb: str) -> list[Parameter]:
    return [row for row in _ROWS if verb in row.verbs]


ROLES, RULE_AXES = names_of(Kind.ROLE), names_of(Kind.RULE)
AXES = names_of(Kind.SIZES, Kind.RULE, Kind.ROLE)
RULE_FLAGS = ", ".join(f"--{name}" for name in RULE_AXES)
