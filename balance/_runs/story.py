"""Which of a run's settings have their story told, and the telling."""

from collections.abc import Sequence
from dataclasses import replace

from tabletop_balance._runs.runner import Runner, as_played
from tabletop_balance._study.study import Study
from tabletop_balance.analysis.results.observations import Observations
from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.analysis.results.story import choices_of, points_by_source
from tabletop_balance.simulate.setting import Setting

_FEWEST_GAMES, _FEWEST_FOR_EXPERIMENTS = 2000, 10_000  # A sweep that asks for fewer wants a quick answer.
_USUAL_TABLE = 4  # The report quotes the size that is nearest.


def observe(
    runner: Runner, study: Study, run: Run, settings: Sequence[Setting], games: Sequence[int]
) -> list[Observations]:
    """Each table size is watched, and the smallest is experimented on. `games` are the most that each was to play."""
    by_game = [_places(run, settings, games, name) for name in run.manifest.games]
    if study.experiments is False or not any(by_game):
        return []
    from tabletop_balance.analysis.story.observer import Observer, gained_in, watched
    from tabletop_balance.analysis.worth.lab import LEAST_LENGTH

    worker, seed = runner.trainer(run.manifest.seed).do, run.manifest.seed
    tables = {at: as_played(settings[at], run, run.everything[at]).unsearched for own in by_game for at in own}
    observers = {at: Observer(table, seed, games[at], worker) for at, table in tables.items()}
    quoted = [min(own, key=lambda at: abs(settings[at].players - _USUAL_TABLE)) for own in by_game if own]
    jobs = {at: each.watching(with_stakes=at in quoted) for at, each in observers.items() if each.can_watch}
    (done,) = worker([list(jobs.values())], "Following the players' chances of winning")
    found = {at: Observations(at, *watched(each)) for at, each in zip(jobs, done, strict=True)}
    for own in filter(None, by_game):
        valuations = {each.setting: each for each in run.worth if each.is_whole and each.setting in own}
        # A game that can also be played alone is mostly meant for company.
        place = min(valuations or own, key=lambda at: (settings[at].players == 1, settings[at].players))
        if games[place] < _FEWEST_FOR_EXPERIMENTS or (study.vary and not study.experiments):
            continue
        result, observer = run.everything[place], observers[place]
        gained = gained_in(valuations[place], settings[place]) if valuations else {}
        length = max(LEAST_LENGTH, choices_of(result)[1] * result.setting.players)
        plans = observer.plans(*_points(run, result), gained, length) if settings[place].learned else []
        combos, pairs = observer.combos(gained, length)
        if plans or combos:
            found[place] = replace(found.get(place, Observations(place)), plans=plans, combos=combos, pairs=pairs)
    return list(found.values())


def _places(run: Run, settings: Sequence[Setting], games: Sequence[int], name: str) -> list[int]:
    """For each table size, the learned players' setting that is nearest to the printed rules."""

    def changes(place: int) -> int:
        return len(run.manifest.games[name].changed_rules(run.manifest.settings[place].rules))

    playable = [
        place
        for place, each in enumerate(settings)
        if each.game.name == name and games[place] >= _FEWEST_GAMES and not each.experiment and not each.singled_out
        if each.learned.keys() == each.strategies.keys() or (not each.game.decisions and run.worth)
    ]
    by_size = {settings[place].players: place for place in reversed(sorted(playable, key=changes))}  # noqa: C413
    return [by_size[size] for size in sorted(by_size)]


def _points(run: Run, result: SettingResult) -> tuple[dict[str, float], float]:
    """The most that any style of play averages from each source, since the best may shun one. And the usual score."""
    most: dict[str, float] = {}
    for each in run.results:
        if each.setting.game == result.setting.game and each.table_key == result.table_key:
            most |= {name: max(points, most.get(name, points)) for name, points in points_by_source(each).items()}
    return most, sum(points for points in points_by_source(result).values() if points > 0)
