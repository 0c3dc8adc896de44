"""Which of Vudù's answers rest on assumptions, and whether they survive other ones."""

from collections.abc import Sequence

from tabletop_balance.reports import common, wording
from tabletop_balance.reports.document import Answer, Block, Section, Table
from tabletop_balance.reports.voodoo.reroll import base_trial, trials
from tabletop_balance.reports.wording import figure, hundredths
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.results import SEAT, Played
from tabletop_balance.simulate.statistics import UNDECIDED
from tabletop_balance.simulate.voodoo.decks import STAND_IN

_DECKS = {"curses": "curses", "artifacts": "artifacts", "permanent": "permanent curses"}


def section(tables: Sequence[Played], experiments: Sequence[Played]) -> Section:
    ours = [
        name for key, name in _DECKS.items() if any(table.setting.rules[key]["file"] == STAND_IN for table in tables)
    ]
    basis = f"our stand-in {listing(ours)}, and on assumed rules" if ours else "assumed rules"
    verdict = f"The dice odds are exact. Figures for whole games rest on {basis}."
    base, others = base_trial(common.typical(tables), experiments), trials(experiments, "assumption")
    blocks: list[Block] = []
    depends = "Run with --experiments to see whether they hold under other assumptions."
    if base and others:
        findings = {
            "the first seat's verdict": [t.printed.rate(SEAT, 1).verdict for t in (base, *others)],
            "the verdict on the reroll rule": [UNDECIDED if t.pays is None else t.pays for t in (base, *others)],
        }
        depends = (
            "With other break chances, and without artifacts or permanent curses, "
            + ", and ".join(
                f"{name} {'is not always decided' if UNDECIDED in found else 'holds' if len(set(found)) == 1 else 'changes'}"
                for name, found in findings.items()
            )
            + "."
        )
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
        header = [
            "Assumption",
            "Seat 1 wins",
            "Verdict",
            "Turns",
            "Turns saved by rerolls",
            "Barred player's wins",
            "Dead curses in 100",
        ]
        caption = f"For {base.printed.setting.players} planners; fair is {hundredths(base.fair)} wins in 100. Card prices are exact, and do not move."
        blocks.append(Table(header, rows, caption))
    elif others:
        depends = "Too few games finished to test other assumptions."
    return Section(
        "What this rests on", [f"{verdict} {depends}", *blocks], [Answer("How sure is this?", verdict, depends)]
    )
