"""What a default study does about what it found unfair: it tries a few small changes, and retests the best."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from statistics import fmean
from typing import Any

from tabletop_balance._runs.runner import Runner, as_played, describe
from tabletop_balance._study.grid import Grid, has_side_studies
from tabletop_balance._study.parameters import RULE_AXES
from tabletop_balance._study.settings import SettingBuilder
from tabletop_balance._study.study import Study
from tabletop_balance._tune.aims import read_levers
from tabletop_balance._tune.joint import Joint, joint_moves
from tabletop_balance._tune.versions import VersionPlayer, is_beaten, is_solved, keeps_length, must_keep_length
from tabletop_balance.analysis.results.run import CHARACTER, Run, SettingResult, Trial
from tabletop_balance.analysis.results.targets import DIFFICULTY, SEATS, Miss, Target, by_of, fairness_targets, miss
from tabletop_balance.analysis.search import UNCHANGED, Lever, Search, Version, changes_of
from tabletop_balance.reports.sections.play import is_learned
from tabletop_balance.reports.sections.standings import is_unfair, rates_by, worst_first
from tabletop_balance.simulate import budget
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.learning.config import TrainingConfig
from tabletop_balance.simulate.learning.tables import self_play
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.setting import Setting

# The search and the retest play at most these shares of the games that the study played of that game.
SEARCH_SHARE, RETEST_SHARE, _LEARNED_FACTOR = 0.08, 0.12, 3
_MOST_POSITIONS = 100_000  # Of a game that is solved again for each version.
_HEADROOM = 0.25  # A difficulty is aimed at the middle half of its band, where a short retest can confirm it.

Play = Sequence[SettingResult]  # The tables of one way to play.


def trials_for(
    runner: Runner, study: Study, builders: Sequence[SettingBuilder], settings: Sequence[Setting], run: Run
) -> list[Trial]:
    if study.vary or not has_side_studies(study) or any(each.singled_out for each in settings if not each.experiment):
        return []
    planned = dict(zip(run.everything, settings, strict=True))
    return [trial for builder in builders for trial in _Adviser(runner, study, builder, run, planned).trials()]


class _Adviser:
    """The search keeps the players who learned the game as it is. The retest seats ones who have learned the change.

    For a designer's game those are trained. A built-in game never trains here, and takes the weights that come with it.
    """

    def __init__(
        self, runner: Runner, study: Study, builder: SettingBuilder, run: Run, planned: Mapping[SettingResult, Setting]
    ) -> None:
        own = [result for result in planned if result.setting.game == builder.game.name]
        self._planned, live = planned, {result: as_played(planned[result], run, result).unsearched for result in own}
        self._builder, self._live, self._display, self._seed = builder, live, runner.display, study.seed
        self._results, self._fixed = [each for each in own if not each.setting.experiment], Grid(study, builder).fixed
        self._study, self._ensembles = study, run.ensembles
        self._is_built_in = builder.game.code_hash is None
        self._best = builder.entry.playbook.strongest(self._results)
        self._fairness = fairness_targets(run.manifest.games[builder.game.name])
        self._targets = [name for name in self._fairness if miss(self._best, [Target(name)], partial=True).failed]
        self._games = sum(each.games for each in own) // max(1, len(self._targets))
        self._levers = read_levers(
            study, builder, [live[each] for each in self._results], list(map(Target, self._targets))
        )
        usual, fresh = (replace(study, precision=None, games=None, seed=(study.seed + step) % 2**64) for step in (0, 1))
        self._searching = VersionPlayer(runner, usual, is_search=True)
        # The games are fresh, but the training goes on from the study's own players.
        self._retesting = VersionPlayer(runner, fresh, training_seed=study.seed)

    def trials(self) -> list[Trial]:
        if not self._levers or not self._targets:
            return []
        self._display.say(f"Trying small changes to {self._builder.game.title}")
        return [trial for trial in map(self._trial, self._targets) if trial]

    def _trial(self, target: str) -> Trial | None:
        plays, game = self._plays(target), self._builder.game.name
        if cured := self._cured(target, plays[0]):
            return cured
        searches = (self._search(target, play) for play in plays if not any(map(self._is_slow, play)))
        changes, tried = next((each for each in searches if each[1]), ({}, 0))
        for play in (each for each in map(self._with_learned, plays) if changes and self._can_play(each, changes)):
            if runs := self._retest(target, play, changes):
                return Trial(game, target, tried, _typed(changes), runs)
        return Trial(game, target, tried, {}, []) if tried else None

    def _retest(self, target: str, play: Play, changes: Mapping[str, Any]) -> list[Run]:
        """The runs before and after the changes. None, if the game then breaks or is of another length."""
        games, (left_out, trusted) = self._retest_games(play), self._spared(target, play, changes)
        play = [each for each in play if each.setting.players not in left_out]
        # Learned play is slow, so the study's own games serve, unless its players looked ahead in them.
        learned = [each.record for each in play if each.record]
        before = [self._as_studied(play)] if learned and not any(each.simulations for each in learned) else []
        versions = [self._settings(play, {}), self._settings(play, changes, is_retrained=True)]
        played = self._retesting.play_each(versions[len(before) :], games, versions[0][0], trusted)
        runs = [run for run in (*before, *played) if isinstance(run, Run)]
        return runs if len(runs) == len(versions) and self._is_as_long(changes, play, runs[1]) else []

    def _spared(self, target: str, play: Play, changes: Mapping[str, Any]) -> tuple[set[int], set[int]]:
        """In a game that is slow to learn: the sizes that the retest leaves out, and those whose players it trusts.

        Of the sizes that change alike it keeps the smallest and the largest, and one that was unfair. It challenges the
        new players of the smallest, and of any whose old ones were beaten.
        """
        learned = {each.setting.players: each for each in play if is_learned(each)}
        tables = [self_play(self._live[each]) for each in learned.values()]
        if self._is_built_in or not any(each.obstacles or budget.is_wide(each) for each in tables):
            return set(), set()
        alike: dict[tuple[str, ...], list[int]] = {}
        for size, table in sorted(learned.items()):
            old, new = (each.identity["rules"] for each in (self._live[table], self._setting(table, changes)))
            if touched := tuple(sorted(name for name in old | new if old.get(name) != new.get(name))):
                alike.setdefault(touched, []).append(size)
        unfair = {each.setting.players for each in play if miss([each], [Target(target)], partial=True).failed}
        kept: set[int] = set()
        for sizes in alike.values():
            ends = {sizes[0], sizes[-1]}
            kept |= ends if ends & unfair else ends.union(sorted(unfair.intersection(sizes))[:1])
        beaten = {size for size, each in learned.items() if each.record and is_beaten(each.record)}
        return set().union(*alike.values()) - kept, set(sorted(kept)[1:]) - beaten

    def _as_studied(self, play: Play) -> Run:
        manifest = describe(self._study, [self._live[each] for each in play], "sweep")
        return Run(manifest, [each.games for each in play], [each.tallies for each in play], self._ensembles)

    def _cured(self, target: str, play: Play) -> Trial | None:
        """The game's own cure, if players who have learned it come with the game."""
        cure = (self._builder.read(*each) for each in self._builder.entry.cures.get(target, {}).items())
        live = [self._live[each] for each in play]
        changes = {name: value for name, value in cure if any(each.rules[name] not in (None, value) for each in live)}
        if not (changes and all(map(is_learned, play)) and self._can_play(play, changes)):
            return None
        runs = self._retest(target, play, changes)
        return Trial(self._builder.game.name, target, 1, _typed(changes), runs) if runs else None

    def _with_learned(self, play: Play) -> Play:
        """A designer's strategy that is the strongest now need not be so once another has learned the change."""
        tables = set() if self._is_built_in else {each.table_key for each in play}
        return [each for each in self._results if each in play or (is_learned(each) and each.table_key in tables)]

    def _is_as_long(self, changes: Mapping[str, Any], play: Play, run: Run) -> bool:
        return not must_keep_length(self._levers, changes, ()) or keeps_length(play, run.results)

    def _retest_games(self, play: Play) -> int:
        """For each table, before the change or after it."""
        return min(self._afforded(RETEST_SHARE, play) // (2 * len(play)), *(each.games for each in play)) or 1

    def _afforded(self, share: float, play: Play) -> int:
        """Learned play is slow, so it is also held to a share of its own games, if a larger one."""
        games = share * self._games
        if any(map(is_learned, play)):
            games = min(games, _LEARNED_FACTOR * share * sum(each.games for each in self._live if is_learned(each)))
        return int(games)

    def _plays(self, target: str) -> list[Play]:
        """The strongest play, and then each other style that shows its widest gap, in the variants that have a gap."""
        variants = {_variant(each) for each in self._best if miss([each], [Target(target)], partial=True).failed}
        rest = [each for each in self._results if _variant(each) in variants]
        plays: list[Play] = [[each for each in rest if each in self._best]]
        for worst in [rate for rate in worst_first(rates_by(plays[0], by_of(target))) if is_unfair(rate)][:1]:
            rest = [each for each in rest if each not in self._best]
            while next_best := self._builder.entry.playbook.strongest(rest):
                gaps = [rate for rate in rates_by(next_best, worst.by) if rate.verdict == worst.verdict]
                styles = dict.fromkeys(rate.result.setting.style for rate in gaps if rate.name == worst.name)
                plays += [[each for each in self._results if _is_of(each, style, variants)] for style in styles]
                rest = [each for each in rest if each not in next_best]
        return plays

    def _is_slow(self, table: SettingResult) -> bool:
        """Whether its players would have to be solved or trained afresh for each version."""
        if proof := table.setting.proof:  # With no luck a side wins or it does not, which guides no search.
            return not proof["has_luck"] or proof["positions"] > _MOST_POSITIONS
        players = self._live[table].strategies.values()
        solved = self._builder.entry.solved
        return self._is_built_in and (is_learned(table) or any(is_solved(each, solved) for each in players))

    def _can_play(self, play: Play, changes: Mapping[str, Any]) -> bool:
        settings = self._settings(play, changes, is_retrained=True)
        learners = ((each, learner) for each in settings for learner in each.learned.values() if not learner.ensemble)
        shipped = (TrainingConfig(each, self._seed, learner.effort).shipped for each, learner in learners)
        return bool(settings) and (not self._is_built_in or all(shipped))

    def _search(self, target: str, play: Play) -> tuple[dict[str, Any], int]:
        """A lever for one table size is searched at that size alone, and then the levers for all."""
        aim = Target(target, headroom=_HEADROOM * any(rate.band for rate in rates_by(play, by_of(target))))
        off = {each.setting.players for each in play if miss([each], [aim], partial=True).value > 0}
        own = self._fitting(target, play)
        fitting, moves = joint_moves(own, play, self._builder) if target == SEATS else Joint(own, ())
        sizes = [size for size in (*sorted(off), None) if any(lever.players == size for lever in fitting)]
        afforded = min(self._afforded(SEARCH_SHARE, play), sum(each.games for each in play))
        best, tried = UNCHANGED, set[Version]()
        for size in sizes:
            tables = [each for each in play if size in (None, each.setting.players)]
            levers = [lever for lever in fitting if lever.players == size]
            each_table = afforded // len(sizes) // len(tables)
            search = Search(levers, partial(self._judge, aim, tables, fitting), each_table, each_table, moves)
            best = search.climb(best)
            tried |= search.misses.keys() - {UNCHANGED}
        changes = changes_of(best, fitting)
        return {each.name: changes[each.name] for each in self._levers if each.name in changes}, len(tried)

    def _fitting(self, target: str, play: Play) -> list[Lever]:
        """Characters and setups are mended by their own settings, the furthest off first, and nothing else is.

        That holds where there is a choice.
        """
        game, by = self._builder.game, by_of(target)
        dealt = {CHARACTER: game.characters, **{each.name: each.values for each in game.setups}}
        if by not in dealt:
            named = {name for names in dealt.values() for name in names}
            return [lever for lever in self._levers if lever.name.partition(".")[2] not in named] or self._levers
        ranked = (rate.within[0] if rate.within else rate.name for rate in worst_first(rates_by(play, by)))
        names = [*ranked, *dealt[by]]
        theirs = [lever for lever in self._levers if lever.name.partition(".")[2] in names]
        return sorted(theirs, key=lambda lever: names.index(lever.name.partition(".")[2])) or self._levers

    def _judge(
        self, aim: Target, play: Play, levers: Sequence[Lever], versions: Sequence[Version], games: int
    ) -> list[Miss | None]:
        changes = [changes_of(each, levers) for each in versions]
        settings = [self._settings(play, each) for each in changes]
        runs = self._searching.play_each(settings, games, self._live[play[0]])
        # The difficulty comes before all else, since any gap shrinks in a game that nobody wins.
        kept = [name for name in self._fairness if name == DIFFICULTY or name not in self._targets]
        others = [] if aim.name == DIFFICULTY else list(map(Target, kept))
        return [
            _standing(run, aim, others) if isinstance(run, Run) and self._is_as_long(changed, play, run) else None
            for changed, run in zip(changes, runs, strict=True)
        ]

    def _settings(self, play: Play, changes: Mapping[str, Any], *, is_retrained: bool = False) -> list[Setting]:
        """None at all, if the game refuses the changes."""
        try:
            settings = [self._setting(table, changes) for table in play]
        except BalanceError:
            return []
        pairs = zip(settings, play, strict=True)
        return settings if is_retrained else [new.knowing(self._live[table].learned) for new, table in pairs]

    def _setting(self, table: SettingResult, changes: Mapping[str, Any]) -> Setting:
        old, printed = self._live[table], {**self._fixed, **dict(_variant(table))}
        new, _ = self._builder.make(
            old.players, self._planned[table].strategies, {**printed, **changes}, printed=printed
        )
        return replace(new, learns_unasked=old.learns_unasked, rivals=self._planned[table].rivals)


def _typed(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: shown(value) for name, value in changes.items()}


def _variant(result: SettingResult) -> tuple[tuple[str, Any], ...]:
    return tuple((name, result.setting.rules[name]) for name in RULE_AXES if name in result.setting.rules)


def _is_of(result: SettingResult, style: str, variants: set[tuple[tuple[str, Any], ...]]) -> bool:
    return result.setting.style == style and _variant(result) in variants


def _standing(run: Run, aim: Target, others: Sequence[Target]) -> Miss:
    """The average miss at a table. What a version is shown to miss of the other targets counts against it."""
    misses = [miss([table], [aim], partial=True) for table in run.results]
    harm = fmean(max(miss([table], others, partial=True).low, 0) for table in run.results) if others else 0
    value, low, high, strain = (
        fmean(max(part, 0) for part in parts) for parts in zip(*map(astuple, misses), strict=True)
    )
    return Miss(value + harm, low + harm, high + harm, strain)
