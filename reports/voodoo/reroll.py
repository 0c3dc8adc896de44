"""What "discard a die to reroll" is worth: exactly for one cost, and by simulation for whole games."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate, allowing_for, difference
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Chart, Dots, Finding, Panel, Point, Section, TextTable
from tabletop_balance.reports.sections import common
from tabletop_balance.reports.sections.fairness import LEAVE_IT
from tabletop_balance.reports.sections.play import LEARNED_PLAY, Playbook, as_printed, is_learned
from tabletop_balance.reports.voodoo.neighbours import NO_REROLL, Neighbours, in_words
from tabletop_balance.reports.wording import figure, hundredths, span
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.voodoo.dice import REROLL_RULES

_RULES = {"none": "no reroll", "discard": "discard a die (printed)", "free": "two free rerolls"}
_MOST_SHAPES = 12
_LEARNED = "learned_dice"  # The side study whose players have each learned their version of the rules.


class Trial:
    """One variant of the rules, played with the reroll rule, without it, and with one player barred from it."""

    def __init__(self, results: Sequence[SettingResult]) -> None:
        cases = {(each.setting.varied["reroll"], each.setting.varied["no_reroll"]): each for each in results}
        self.name: str = results[0].setting.varied["variant"]
        self.printed, self.without = cases["discard", "none"], cases["none", "none"]
        self.free = cases.get(("free", "none"))
        self.barred: Estimate = cases["discard", "random"].measures["no_reroll_win_rate"]
        barring = cases["discard", "random"]
        self.least, self.most = allowing_for(barring.unfinished / barring.games, self.barred.low, self.barred.high)
        self.turns_saved = difference(self.without.measures["turns"], self.printed.measures["turns"])
        self.fair, self.is_learned = 1 / self.printed.setting.players, is_learned(self.printed)

    @property
    def pays(self) -> bool | None:
        """Whether a player barred from rerolling loses more than the margin. None if undecided."""
        edge = self.fair - self.printed.margin
        return True if self.most < edge else False if self.least >= edge else None

    @property
    def side(self) -> int:
        """1 if the barred player is shown to do better than fair, -1 if worse, and else 0."""
        return (self.least > self.fair) - (self.most < self.fair)

    @property
    def pace(self) -> int:
        """1 if the rule is shown to shorten games, -1 if to lengthen them, and else 0."""
        return (self.turns_saved.low > 0) - (self.turns_saved.high < 0)


def trials(experiments: Sequence[SettingResult], name: str) -> list[Trial]:
    chosen = (each for each in experiments if each.setting.experiment == name)
    return [Trial(group) for group in wording.grouped(chosen, lambda each: each.setting.varied["variant"]).values()]


def base_trial(result: SettingResult, experiments: Sequence[SettingResult], name: str = "dice") -> Trial | None:
    same = [
        each for each in trials(experiments, name) if each.printed.setting.rules["dice"] == result.setting.rules["dice"]
    ]
    return same[0] if same and same[0].barred.value >= 0 and abs(same[0].turns_saved.value) >= 0 else None


def best_trial(result: SettingResult, experiments: Sequence[SettingResult]) -> Trial | None:
    return base_trial(result, experiments, _LEARNED) or base_trial(result, experiments)


def other_trials(base: Trial, experiments: Sequence[SettingResult]) -> list[Trial]:
    """Those of the same players."""
    names = [_LEARNED] if base.is_learned else ["dice", "assumption"]
    return [each for name in names for each in trials(experiments, name) if each.name != base.name]


def section(results: Sequence[SettingResult], experiments: Sequence[SettingResult], playbook: Playbook) -> Section:
    result = common.typical(results, "planner", "chaser")
    finding = replace(_finding(results, experiments, playbook), details=_details(result, experiments))
    exact = _exact(result, result.setting.rules["dice"])
    return Section("The reroll rule", [finding, Neighbours(result).table(), *exact, *_simulated(results, experiments)])


def _finding(results: Sequence[SettingResult], experiments: Sequence[SettingResult], playbook: Playbook) -> Finding:
    result = common.typical(as_printed(results), *playbook.ranking)
    near = Neighbours(result)
    rule, without, dearer, freer = (
        hundredths(near.chance(each), 0) for each in (near.rule, NO_REROLL, near.dearer, near.freer)
    )
    answer = f'With "{in_words(near.rule)}", you cast a typical curse in {rule} turns of 100. Without it, in {without}.'
    free = "one more free reroll" if near.rule.free else "a free reroll first"
    changes = f"A price of {near.dearer.cost} dice would make that {dearer}, and {free} {freer}."
    played = result.setting.rules["reroll"]
    rows = {
        "No reroll": NO_REROLL,
        f"Costs {near.dearer.cost} dice": near.dearer,
        "This rule" if played == "discard" else "Printed rule": near.rule,
        "+1 free reroll": near.freer,
    }
    if played != "discard":
        rows[_RULES[played].capitalize()] = REROLL_RULES[played]
        answer = (
            f"With {_RULES[played]}, as played here, you cast a typical curse in "
            f"{hundredths(near.chance(REROLL_RULES[played]), 0)} turns of 100. "
            f'With the printed "{in_words(near.rule)}", in {rule}.'
        )
    points = [Point.exact(label, 100 * near.chance(each), "") for label, each in rows.items()]
    advice = "Nothing here calls for a change. To see what it does in whole games, sweep with --experiments."
    if trial := best_trial(result, experiments):
        barred = (
            f"Among {playbook.players([trial.printed])}, one who may not reroll wins "
            f"{hundredths(trial.barred.value, 0)} games in 100{wording.doubt(trial.barred)}; fair is "
            f"{hundredths(trial.fair, 0)}."
        )
        opening = {
            True: f"{LEAVE_IT} Rerolling is worth its price.",
            False: "Rerolling is hardly worth its price, so try a cheaper rule at a real table.",
            None: "Change nothing yet, as more games are needed.",
        }
        advice = f"{opening[trial.pays]} {barred}{reversal(trial, other_trials(trial, experiments))}"
        weaker = base_trial(result, experiments)
        if trial.is_learned and weaker and weaker.pays is not None and weaker.pays != trial.pays:
            changes += (
                f" Among {playbook.players([weaker.printed])}, rerolling {'pays' if weaker.pays else 'hardly pays'}."
            )
    picture = Dots([Panel("", points)], "Turns in 100 that cast a typical curse")
    return Finding("What is the reroll rule worth?", answer, changes, picture=picture, advice=advice, is_asked=True)


def _details(result: SettingResult, experiments: Sequence[SettingResult]) -> str:
    dice = result.setting.rules["dice"]
    shapes = [row for row in result.table("odds") if row["dice_rolled"] == dice]
    gains = span((row["gain"] for row in shapes), 0, 100)
    verdict = f"Aiming at one curse, you pay it in {gains} more turns in 100."
    depends = f"The chances are exact, for {dice} dice and the costs in this deck."
    if best := best_trial(result, experiments):
        barred, fair = hundredths(best.barred.value, 0), hundredths(best.fair, 0)
        who = f"With {LEARNED_PLAY}, a player" if best.is_learned else "A player"
        verdict += (
            f" {who} barred from rerolling wins {barred} games in 100{wording.doubt(best.barred)}; fair is {fair}."
        )
        verdict += reversal(best, other_trials(best, experiments)) + _among_planners(best, result, experiments)
    if trial := base_trial(result, experiments):
        others = other_trials(trial, experiments)
        assumed = span((each.barred.value for each in (trial, *others)), 0, 100)
        depends = (
            f"Among {trial.printed.setting.players} planners, one who is barred from rerolling wins {assumed} games in "
            f"100 over the assumptions tried. {_pace(trial, others)}"
        )
    if best and best.is_learned:
        wins = listing(
            f"{hundredths(each.barred.value, 0)}{wording.doubt(each.barred)} with {each.name}"
            for each in (best, *other_trials(best, experiments))
        )
        depends = f"With {LEARNED_PLAY}, a barred player's wins in 100 are {wins}. {depends}"
    return f"{verdict} {depends}"


def _among_planners(best: Trial, result: SettingResult, experiments: Sequence[SettingResult]) -> str:
    if not best.is_learned or not (trial := base_trial(result, experiments)):
        return ""
    wins = f"{hundredths(trial.barred.value, 0)}{wording.doubt(trial.barred)}"
    return f" Among planners such a player wins {wins}.{reversal(trial, other_trials(trial, experiments), 'for them')}"


def reversal(trial: Trial, others: Sequence[Trial], whom: str = "") -> str:
    if not (against := [each for each in others if each.side == (-trial.side or 1)]):
        return ""
    wins = span((each.barred.value for each in against), 0, 100)
    turn = "it is the reverse" if trial.side else "being barred helps"
    return f" With {listing((each.name for each in against), 'or')} {f'{turn} {whom}'.strip()}: {wins} in 100."


def _pace(trial: Trial, others: Sequence[Trial]) -> str:
    if not trial.pace:
        return "The rule makes no clear change to the length of their games."
    does, reverse = ("shortens", "lengthens")[:: trial.pace]
    against = listing((each.name for each in others if each.pace == -trial.pace), "or")
    but = f", but {reverse} them with {against}" if against else ""
    return f"The rule {does} their games by {figure(abs(trial.turns_saved.value))} turns{but}."


def _exact(result: SettingResult, dice: int) -> Iterator[Block]:
    every = result.table("odds")
    shapes = [row for row in every if row["dice_rolled"] == dice][:_MOST_SHAPES]
    points = [
        Point.exact(row["shape"], 100 * row[f"chance_{rule}"], name) for row in shapes for rule, name in _RULES.items()
    ]
    best = max(shapes, key=lambda row: row["gain"])
    without, printed = (hundredths(best[f"chance_{rule}"], 0) for rule in ("none", "discard"))
    title = f"The rule helps the cost {best['shape']} most: from {without} to {printed} turns in 100"
    yield Chart(
        "voodoo-odds",
        title if best["gain"] else "The rule helps none of these costs",
        Dots([Panel("", points)], "Turns in 100 that pay the cost"),
        f"Exact, so there are no intervals. With {dice} dice, playing for that one cost. Letters are ingredients.",
    )


def _simulated(results: Sequence[SettingResult], experiments: Sequence[SettingResult]) -> Iterator[Block]:
    styles = wording.grouped(results, lambda result: result.setting.style)
    rows = [
        [str(style), *(span(common.values(group, name), 2) for name in ("rerolls", "dice_left", "casts"))]
        for style, group in list(styles.items())[:_MOST_SHAPES]
    ]
    if not (by_dice := trials(experiments, "dice")):
        header = ["Players", "Rerolls a turn", "Dice left", "Curses cast a turn"]
        yield TextTable(header, rows, "Simulated. Ranges are over the settings.")
    else:
        learned = trials(experiments, _LEARNED)
        rows = [
            [
                trial.name + ", learned" * trial.is_learned,
                *(
                    figure(each.measures["turns"].value) if each else wording.NO_FIGURE
                    for each in (trial.without, trial.printed, trial.free)
                ),
                figure(trial.turns_saved.value),
                *(figure(trial.printed.measures[name].value, 2) for name in ("rerolls", "dice_left")),
                f"{hundredths(trial.barred.value)} ({wording.interval(trial.barred)})",
            ]
            for trial in (*learned, *by_dice)
        ]
        header = [
            "",
            "Turns, no reroll",
            "Turns, printed",
            "Turns, free",
            "Turns saved",
            "Rerolls a turn",
            "Dice left",
            "Barred player's wins",
        ]
        first = by_dice[0]
        players = "planners, or players who have learned each version of the rules" if learned else "planners"
        caption = (
            f"Simulated for {first.printed.setting.players} {players}. The barred player sits in a random seat and may "
            f"not reroll; fair is {hundredths(first.fair)} wins in 100."
        )
        yield TextTable(header, rows, caption)
        if better_off := [trial.name for trial in by_dice if trial.side > 0]:
            yield (
                f"With {listing(better_off, 'or')}, a barred planner does better than fair. So planners reroll more "
                "than is good for them there: they look only at the turn in hand, and at a fixed worth for a draw."
            )
