"""What to do about a finding: the change that was tested, what it left, and how to search further."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tabletop_balance.analysis.results.manifest import GameRecord, Manifest
from tabletop_balance.analysis.results.run import TABLE, Average, Rate, Run, SettingResult, Trial
from tabletop_balance.analysis.results.targets import Miss, Target, by_of, fairness_targets, miss
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Dots, Finding, Section, TextTable
from tabletop_balance.reports.sections import evidence
from tabletop_balance.reports.sections.evidence import Mark
from tabletop_balance.reports.sections.play import (
    Playbook,
    as_printed,
    is_learned,
    is_perfect,
    outplayed_note,
    unseated_note,
)
from tabletop_balance.reports.sections.standings import is_unfair, lead_of, rates_by
from tabletop_balance.reports.wording import counted, hundredths, in_units, joined, sentence
from tabletop_balance.simulate.ending import SCORE
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.exploitability import scale_of
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Slot
from tabletop_balance.simulate.shell import command_line

BEFORE, AFTER = "as it is", "with the change"
_USUAL_MARGIN = 1


@dataclass(frozen=True)
class Retest:
    """A trial's tables before and after its change, in pairs, each under the play that was strongest there."""

    trial: Trial
    before: Sequence[SettingResult]
    after: Sequence[SettingResult]
    players: int  # The table size that the finding speaks of.

    @classmethod
    def of(cls, trial: Trial, playbook: Playbook, players: int) -> "Retest":
        old, new = (run.results for run in trial.runs)
        strongest, pairs = playbook.strongest(new), []
        for result in playbook.strongest(old):
            same, there = new[old.index(result)], (each for each in strongest if each.table_key == result.table_key)
            pairs.append((result, same if same in strongest else next(there)))
        before, after = zip(*pairs, strict=True)
        return cls(trial, before, after, players)

    @property
    def sides(self) -> tuple[Sequence[SettingResult], Sequence[SettingResult]]:
        return self.before, self.after

    @property
    def target(self) -> str:
        return self.trial.target

    @property
    def is_tested(self) -> bool:
        """Whether players who had learned the changed game took part, where there is anything to learn."""
        results = self.trial.runs[1].results
        is_adapted = any(is_learned(each) or is_perfect(each) for each in results)
        return not results[0].game.has_decisions or (self.trial.is_retrained and is_adapted)


def advised(finding: Finding, run: Run, results: Sequence[SettingResult], playbook: Playbook) -> Finding:
    """`results` are those of the finding's game."""
    if not finding.target:
        return finding
    game, best = results[0].game, playbook.strongest(as_printed(results))
    trial = next((each for each in run.trials if (each.game, each.target) == (game.name, finding.target)), None)
    if not trial and not any(isinstance(option["default"], int | list) for option in game.options.values()):
        how = "Add it to settings={...}, and sweep again."
        return replace(finding, advice=f"Give the game a setting that could mend it, such as a head start. {how}")
    if finding.advice:
        command = tune_command(run.manifest, results, finding.target, names_players=False)
        return replace(finding, advice=f"{finding.advice} To search for a change that suits them all:", command=command)
    showing = [each for each in best if miss([each], [Target(finding.target)], partial=True).failed] or best
    retest = Retest.of(trial, playbook, finding.players) if trial and trial.runs else None
    command = tune_command(run.manifest, retest.before if retest else showing, finding.target)
    if not trial:
        return replace(
            finding,
            advice=joined(finding.direction, "This run tested no change. To search for a cure:"),
            command=command,
        )
    if not retest or not _helps(retest):
        tried = f"Of {counted(trial.tried, 'small change')} tried briefly, none clearly helps."
        command = tune_command(run.manifest, showing, finding.target, names_learned=True)
        return replace(finding, advice=joined(finding.direction, tried, "To search further:"), command=command)
    told, picture = joined(_told(retest, playbook), _left_out(retest, best)), _picture(retest) or finding.picture
    if not retest.is_tested and (test := _test_command(run.manifest, retest)):
        return replace(finding, advice=f"{told} To test it with such players:", command=test, picture=picture)
    if playbook.rule_to_print(trial.changes) and (test := _test_command(run.manifest, retest)):
        return replace(finding, advice=f"{told} To check it on more games:", command=test, picture=picture)
    return replace(finding, advice=f"{told} To search further:", command=command, picture=picture)


def _test_command(manifest: Manifest, retest: Retest) -> str:
    """The sweep of the changed game by learned players."""
    if "from Python>" in manifest.command:
        return ""
    first = retest.before[0]
    roles = [word for slot in first.setting.strategies if not Slot.parse(slot).who for word in (f"--{slot}", LEARNED)]
    return _command("sweep", manifest, retest.before, [], roles, retest.trial.changes)


def tune_command(
    manifest: Manifest,
    play: Sequence[SettingResult],
    target: str,
    *,
    names_players: bool = True,
    names_learned: bool = False,
) -> str:
    """For the tables and players that showed the gap."""
    study, game = manifest.study, play[0].game
    if "from Python>" in manifest.command:
        return f'tb.tune(game, target="{target}")'
    players = ((slot, each["spec"]) for result in play for slot, each in result.setting.strategies.items())
    # To search by a learned player is to train for each version, so that comes only after a quick search failed.
    players = (
        (slot, spec)
        for slot, spec in players
        if game.has_decisions and (slot in study or (names_players and (names_learned or spec != LEARNED)))
    )
    roles = [word for slot, spec in dict.fromkeys(players) if not Slot.parse(slot).who for word in (f"--{slot}", spec)]
    return _command("tune", manifest, play, ["--target", target], roles, {})


def _command(
    verb: str,
    manifest: Manifest,
    play: Sequence[SettingResult],
    aim: list[str],
    roles: list[str],
    changes: Mapping[str, object],
) -> str:
    study, game = manifest.study, play[0].game
    words = ["balance", verb, str(study.get("game", game.name)), *aim]
    if "players" in study:
        words += ["--players", ",".join(map(str, study["players"]))]
    if len(modes := {each.setting.rules.get("mode", "") for each in play}) == 1 and all(modes):
        words += ["--mode", *modes]
    words += roles
    for key, value in {**study.get("set", {}), **changes}.items():
        if len(manifest.games) == 1 or key in game.options:
            words += ["--set", f"{key}={shown(value)}"]
    words += ["--margin", f"{manifest.margin:g}"] * (manifest.margin != _USUAL_MARGIN)
    elsewhere = re.match(r"cd .*? && ", manifest.command)
    return (elsewhere[0] if elsewhere else "") + command_line(*words)


def _helps(retest: Retest) -> bool:
    """Whether the retest shows some table's gap to be smaller, and the widest is no wider."""
    target, pairs = [Target(retest.target)], zip(*retest.sides, strict=True)
    is_clear = any(miss([new], target, partial=True).high < miss([old], target, partial=True).low for old, new in pairs)
    return is_clear and _gap(retest.after, retest.target) < _gap(retest.before, retest.target)


def _has_band(results: Sequence[SettingResult], target: str) -> bool:
    return any(rate.band for rate in rates_by(results, by_of(target)))


def _gap(results: Sequence[SettingResult], target: str) -> float:
    """The widest, from the fair share or outside the band, in points."""
    beyond = miss(results, [Target(target)], partial=True).value
    return max(beyond, 0) if _has_band(results, target) else beyond + 100 * results[0].margin


def _rule(game: GameRecord, name: str, value: object, was: object) -> tuple[str, str]:
    """A change in words: what is done, and the details. Ours are followed by the setting as it is typed."""
    meaning, (family, _, whose) = game.options[name]["help"].replace("`", "").rstrip("."), name.partition(".")
    if game.code_hash is not None:
        size = re.search(r"with \d+ players?", meaning)
        where = f" {size[0]}" if size else f" for {whose}" if whose else ""
        is_switch = value in ("on", "off")
        return (
            (f"turn {family}", f"{value}{where}")
            if is_switch
            else (f"change {family}", f"from {was} to {value}{where}")
        )
    typed = f"({name}={value})"
    if value == "on":
        return meaning[:1].lower() + meaning[1:], typed
    if found := re.fullmatch(r"(\w+)s that this seat starts with", meaning):
        return "start", f"seat {whose} with {counted(int(str(value)), found[1].lower())} {typed}"
    return f"change the {family}", f"{f'of {whose} ' * bool(whose)}from {was} to {value} {typed}"


def change_of(trial: Trial) -> str:
    results = trial.runs[0].results
    was = {name: shown(value) for each in results for name, value in each.setting.rules.items() if value is not None}
    details: dict[str, list[str]] = {}
    for name, value in trial.changes.items():
        deed, detail = _rule(results[0].game, name, value, was[name])
        details.setdefault(deed, []).append(detail)
    return ", and ".join(f"{deed} {listing(_merged(each))}" for deed, each in details.items())


def _merged(details: Sequence[str]) -> list[str]:
    """The same move for several owners, or at several table sizes, is told once."""
    owners: dict[str, list[str]] = {}
    for detail in details:
        move, _, whose = detail.partition(" for ")
        owners.setdefault(move, []).extend([whose] if whose else [])
    sizes: dict[str, list[str]] = {}
    for detail in (f"{move} for {listing(whose)}" if whose else move for move, whose in owners.items()):
        found = re.fullmatch(r"(.*) with (\d+) players?", detail)
        sizes.setdefault(found[1] if found else detail, []).extend([found[2]] if found else [])
    return [
        f"{move} with {listing(at, 'or')} player{'s' * (at != ['1'])}" if at else move for move, at in sizes.items()
    ]


def _told(retest: Retest, playbook: Playbook) -> str:
    (before, after), trial = retest.sides, retest.trial
    then, now = (playbook.players(each) for each in retest.sides)
    players = f" with {then}" + f" before the change and {now} after it" * (now != then)
    if all(map(is_learned, after)):
        players = " with players who learned the changed game" if trial.is_retrained else f"{players} before the change"
    doubt = max((100 * each.slack / scale_of(each.record) for each in after if each.record), default=0)
    is_most = _gap(after, trial.target) + doubt <= _gap(before, trial.target) / 2
    moved = f"Retested on fresh games{players * before[0].game.has_decisions}, {_move(retest)}."
    others = [each for each in trial.runs[1].results if each not in after]
    notes = [_harm(retest), outplayed_note(after), unseated_note(after, others)]
    if not retest.is_tested:
        notes.append("Do not print it yet: no player who has learned the changed game has tried it.")
    if is_most:
        deed = sentence(change_of(trial)) if retest.is_tested else f"One thing to try is to {change_of(trial)}"
        rule = playbook.rule_to_print(trial.changes) * retest.is_tested
        return joined(f"Print this rule: “{rule}”." if rule else f"{deed}.", moved, _remains(retest), *notes)
    if rule := playbook.rule_to_print(trial.changes):
        return joined(f"This rule is not shown to remove most of the gap: “{rule}”.", moved, *notes)
    none = f"Of {counted(trial.tried, 'small change')} tried briefly, none removes most of the gap."
    return joined(none, f"The best is to {change_of(trial)}.", moved, *notes)


def _left_out(retest: Retest, studied: Sequence[SettingResult]) -> str:
    tested, sizes = ({each.setting.players for each in results} for results in (retest.after, studied))
    if sizes <= tested:
        return ""
    return f"The retest was with {wording.players_of(tested)}, and not with {listing(sorted(sizes - tested), 'or')}."


def _pair(retest: Retest) -> tuple[Rate, Rate] | None:
    """The widest gap before, at the finding's table size if that was retested, and the same row after."""
    before, after = (rates_by(results, by_of(retest.target)) for results in retest.sides)
    if not before:
        return None
    old = lead_of([r for r in before if r.result.setting.players == retest.players and is_unfair(r)] or before)
    result = retest.after[retest.before.index(old.result)]
    return next(((old, new) for new in after if new.result is result and new.name == old.name), None)


def _move(retest: Retest) -> str:
    if not (pair := _pair(retest)):
        was, now = (wording.figure(_gap(results, retest.target)) for results in retest.sides)
        return f"the widest gap goes from {was} points to {now}"
    old, new = pair
    sizes = {result.setting.players for result in retest.before}
    size = f" with {counted(old.result.setting.players, 'player')}" * (sizes != {retest.players})
    was, now = (in_units(each, each.value, 0 if abs(new.value - old.value) >= 0.04 else 1) for each in pair)
    then, fair = (in_units(each, each.fair, 0) for each in pair)
    if isinstance(old, Average):
        return f"{old.name} goes from {was} on average to {now} (the others go from {then} to {fair})"
    aim = f"fair goes from {then} to {fair}" if abs(new.fair - old.fair) >= 0.02 else f"fair is {fair}"
    aim = f"the target is {wording.band(new)}" if new.band else aim
    return f"{wording.who(old)} goes from {was} wins in 100 to {now} ({aim}{size})"


def _remains(retest: Retest) -> str:
    trial, after = retest.trial, retest.after
    left, rates = miss(after, [Target(trial.target)], partial=True), rates_by(after, by_of(trial.target))
    if left.met:
        by = by_of(trial.target)
        on_target = f"Every {wording.singular(by)} is then on target."
        return on_target if _has_band(after, trial.target) else f"All {wording.plural(by)} are then fair."
    if near := _nearly_fair(retest, left):
        return f"That removes most of the gap. {near}"
    if not (unfair := [rate for rate in rates if is_unfair(rate)]):
        return "That removes most of the gap, and what remains is too small for this test to show."
    worst = max(unfair, key=lambda rate: abs(rate.excess))
    return f"That removes most of the gap. At worst {wording.who(worst)} then {wording.wins(worst, rates)}."


def _nearly_fair(retest: Retest, left: Miss) -> str:
    """The widest gap over several table sizes, if it is within twice the margin."""
    after, margin = retest.after, 100 * retest.after[0].margin
    sizes = {each.setting.players for each in after}
    if len(sizes) < 2 or _has_band(after, retest.target) or after[0].kind == SCORE or left.value > margin:
        return ""
    widest, doubt = wording.figure(left.value + margin), wording.figure(left.high - left.value)
    return (
        f"With {wording.players_of(sizes, 'or')}, every {wording.singular(by_of(retest.target))} is then within "
        f"{widest} wins in 100 of fair, give or take {doubt}."
    )


def _harm(retest: Retest) -> str:
    """What the change is shown to make worse."""
    said = []
    for name in set(fairness_targets(retest.before[0].game)) - {retest.target}:
        old, new = (miss(results, [Target(name)], partial=True) for results in retest.sides)
        if new.failed and new.low > old.high:
            said.append(
                f"takes the {wording.topic_of(name)} off target"
                if _has_band(retest.after, name)
                else f"makes the {wording.topic_of(name)} less equal"
            )
    return f"But it {listing(sorted(said))}." if said else ""


def _picture(retest: Retest) -> Dots | None:
    """The table of the widest gap, before and after. A co-operative game has a row for each table."""
    if not (pair := _pair(retest)) or (pair[0].by != TABLE and pair[0].result.setting.players != retest.players):
        return None
    by = pair[0].by
    before, after = (rates_by(each, by) for each in (retest.sides if by == TABLE else ([r.result] for r in pair)))
    widest = sorted(before, key=lambda rate: -abs(rate.excess))[: evidence.MOST_PICTURED]
    pairs = [
        (evidence.label_of(old, before), old, new) for old, new in zip(before, after, strict=False) if old in widest
    ]
    return evidence.dots([mark for row, old, new in pairs for mark in (Mark(old, row, BEFORE), Mark(new, row, AFTER))])


def section(run: Run, game: str) -> Section | None:
    """The retests, table by table."""
    tables = []
    for trial in (each for each in run.trials if each.game == game and each.runs):
        before, after = (each.results for each in trial.runs)
        name_of, by = wording.namer(before), by_of(trial.target)
        rows = [
            [name_of(old) or wording.size_and_mode(old), *_cells(old, by), *_cells(new, by)]
            for old, new in zip(before, after, strict=True)
            if old.rates and rates_by([old], by) and rates_by([new], by)
        ]
        typed = " ".join(f"--set {name}={value}" for name, value in trial.changes.items())
        best = f", the best of {counted(trial.tried, 'version')} tried" * (trial.tried > 1)
        caption = (
            f"With {typed}{best}. Each figure is in wins per 100. The retest has {counted(after[0].games, 'game')} of "
            f"{listing(dict.fromkeys(t.setting.style for t in after))} at a table, on seed "
            f"{trial.runs[1].manifest.seed}. All are in advice.csv."
        )
        header = ["Table", "Furthest before", "Wins", "Verdict", "Furthest after", "Wins", "Verdict"]
        tables += [TextTable(header, rows, caption)] * bool(rows)
    return (
        Section("The change that was tested" if len(tables) == 1 else "The changes that were tested", tables)
        if tables
        else None
    )


def _cells(result: SettingResult, by: str) -> list[str]:
    rate = max(rates_by([result], by), key=lambda each: abs(each.excess))
    return [wording.subject(rate), f"{hundredths(rate.value)} ({wording.interval(rate)})", rate.verdict]
