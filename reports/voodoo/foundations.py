"""Which of Vudù's answers rest on assumptions, and whether they survive other ones."""

from collections.abc import Sequence

from tabletop_balance.analysis.results.run import SEAT, SettingResult
from tabletop_balance.analysis.results.statistics import UNDECIDED
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Finding, Section, TextTable
from tabletop_balance.reports.sections import common
from tabletop_balance.reports.voodoo.reroll import Trial, base_trial, other_trials
from tabletop_balance.reports.wording import figure, hundredths
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.voodoo.decks import STAND_IN

_DECKS = {"curses": "curses", "artifacts": "artifacts", "permanent": "permanent curses"}


def section(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> Section:
    ours = [
        name for key, name in _DECKS.items() if any(result.setting.rules[key]["file"] == STAND_IN for result in results)
    ]
    basis = f"our stand-in {listing(ours)}, and on assumed rules" if ours else "assumed rules"
    verdict = f"The dice odds are exact. Figures for whole games rest on {basis}."
    base = base_trial(common.typical(results, "planner", "chaser"), experiments)
    blocks: list[Block] = []
    depends = "Run with --experiments to see whether they hold under other assumptions."
    if base and (others := other_trials(base, experiments)):
        every = [base, *others]
        seat = _stability([trial.printed.rate(SEAT, 1).verdict for trial in every])
        reroll = _stability([UNDECIDED if trial.pays is None else trial.pays for trial in every])
        depends = (
            "With other numbers of dice or break chances, and without artifacts or permanent curses, the first seat's "
            f"verdict {seat}, and the finding on whether rerolling pays {reroll}."
        )
        blocks.append(_table(base, others))
    elif experiments:
        depends = "Too few games finished to test other assumptions."
    return Section("What this rests on", [Finding("How sure is this?", verdict, depends), *blocks], caveat=verdict)


def _stability(findings: Sequence[object]) -> str:
    decided = set(findings) - {UNDECIDED}
    return "changes" if len(decided) > 1 else "is not always decided" if UNDECIDED in findings else "holds"


def _table(base: Trial, others: Sequence[Trial]) -> TextTable:
    rows = [
        [
            "as in this run" if trial is base else trial.name,
            hundredths(trial.printed.rate(SEAT, 1).value),
            trial.printed.rate(SEAT, 1).verdict,
            *(figure(each.value) for each in (trial.printed.measures["turns"], trial.turns_saved)),
            hundredths(trial.barred.value),
            wording.span((card["dead_rate"] for card in trial.printed.table("cards")), 0, 100),
        ]
        for trial in (base, *others)
    ]
    header = ["Assumption", "Seat 1 wins", "Verdict", "Turns", "Turns saved", "Barred player's wins", "Dead in 100"]
    caption = (
        f"For {base.printed.setting.players} planners; fair is {hundredths(base.fair)} wins in 100. Turns saved are "
        "the reroll rule's, and dead curses are those still in hand at the end. Card prices move only with the dice."
    )
    return TextTable(header, rows, caption)
