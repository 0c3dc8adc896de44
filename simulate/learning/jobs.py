"""The jobs of a training, which can be done anywhere. Each depends only on what it is given, and returns bytes."""

import itertools
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from tabletop_balance.simulate import budget
from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.learning import assessment, storage
from tabletop_balance.simulate.learning.assessment import Scale, Told
from tabletop_balance.simulate.learning.config import DECISIONS, FIRST_ROUND, LESS_EFFORT, OTHER_SIZE, TrainingConfig
from tabletop_balance.simulate.learning.ensemble import TRAININGS, Ensemble, Reward, Rung, TrainingRecord, style_name
from tabletop_balance.simulate.learning.exploitability import contenders, gain, pays_to_search
from tabletop_balance.simulate.learning.finishing import finished
from tabletop_balance.simulate.learning.player import LearnedPlayer
from tabletop_balance.simulate.learning.tables import learner, self_play
from tabletop_balance.simulate.learning.teaching import best_teacher, is_far_behind
from tabletop_balance.simulate.learning.training import HALF_WAY, train
from tabletop_balance.simulate.policy import LEARNED, Learned
from tabletop_balance.simulate.setting import Setting, Slot
from tabletop_balance.simulate.solving.listing import listed

Pairing = tuple[str, str]  # A visitor, and whose table it sits at.

_CHALLENGERS = ("a fresh challenger", "a challenger from another training")
_SEARCH, _DEEPER_SEARCH, _DEEPER = "looking ahead", "a challenger that looks further ahead", 4
_MEASURING, _FEWEST_SEARCHED = 500_000, 100
_SHARE_IF_LARGE = 1 / 4  # Of the games of a measurement, in a game that cannot afford a whole training.
_SHARE_TO_MEASURE = 1 / 8  # In plain play or with a search, of the games that a strategy is afforded.


@dataclass(frozen=True)
class Job:
    key: str
    work: Callable[..., bytes]  # Takes the setting, the arguments, and what to tell of its progress.
    setting: Setting
    arguments: tuple[object, ...]
    size: int  # In decisions.


def training_job_key(config: TrainingConfig, number: int) -> str:
    return digest("training", config.id, number)


def trainings(config: TrainingConfig, parent: Ensemble | None) -> list[Job]:
    """Each starts from its own one of the parent's trainings, so that they stay independent."""
    starts = parent.weights if parent else [None] * TRAININGS
    table, began = config.table, config.start.kind if config.start else ""
    began = LESS_EFFORT if began == FIRST_ROUND else began
    decisions = config.decisions(parent.record.decisions if parent else 0)
    is_deep = table.game.is_deep(table)
    record = TrainingRecord(config.effort, decisions, began, assessment.is_score(table), ())
    return [
        Job(
            training_job_key(config, number),
            _train,
            table,
            (config.seed, number, record, start, config.whole, _scale(config, table), is_deep),
            decisions,
        )
        for number, start in enumerate(starts)
    ]


def ensemble_of(config: TrainingConfig, parent: Ensemble | None, done: Sequence[bytes]) -> Ensemble:
    parts = [Ensemble.from_bytes(each, "a kept training") for each in done]
    record = replace(parts[0].record, effort=config.effort, curves=[each.record.curves[0] for each in parts])
    if parent and record.start == LESS_EFFORT:
        before = parent.record.decisions
        curves = [[(before + made, reward) for made, reward in curve] for curve in record.curves]
        record = replace(record, decisions=before + record.decisions, curves=curves)
    # A warm start is never a beginner. That of another size cannot sit at this table, so `_train` makes one.
    half_trained = parent.half_trained if parent and record.start != OTHER_SIZE else parts[0].half_trained
    return Ensemble(config.id, tuple(each.weights[0] for each in parts), half_trained, record)


def search_trial(config: TrainingConfig, ensemble: Ensemble, simulations: int) -> Job:
    """The first training looks ahead, at a table of its network alone."""
    given = ensemble.weights[0], config.seed, _scale(config, config.table, simulations), 0
    return Job(digest("search", config.id, config.seed, simulations), _search, config.table, given, _MEASURING)


def searching(ensemble: Ensemble, simulations: int, done: bytes) -> Ensemble:
    """If it pays to look ahead, the player does. What was known of its strength then holds no longer."""
    if not (tried := json.loads(done)):
        return ensemble
    got, usual = (Reward(**each) for each in tried)
    found, record = gain(_SEARCH, got, usual), ensemble.record
    if not pays_to_search(found, record, usual):
        return ensemble
    unassessed = replace(record, baseline=None, gains=(), ladder=(), cross_play=())
    return replace(ensemble, record=replace(unassessed, simulations=simulations, search_gain=found))


def challenges(config: TrainingConfig, ensemble: Ensemble) -> Iterator[Job]:
    """The challengers, and then the ladder, in the order that `challenged` reads."""
    table, decisions, simulations = config.table, config.challenge, ensemble.record.simulations
    given, measuring = (ensemble.weights[0], config.seed, _scale(config, table, simulations)), _measuring(config)
    for name, start in zip(_CHALLENGERS, (None, ensemble.weights[1]), strict=True):
        key = digest(name, config.id, config.seed, config.effort, decisions, simulations)
        yield Job(key, _challenge, table, (*given, decisions, start), decisions + measuring)
    if simulations:
        deeper = ensemble.weights[0], config.seed, _scale(config, table, _DEEPER * simulations), simulations
        yield Job(digest(_DEEPER_SEARCH, config.id, config.seed, simulations), _search, table, deeper, measuring)
    key = digest("ladder", config.id, config.seed, config.effort, simulations)
    yield Job(key, _ladder, table, (*given, ensemble.half_trained), 2 * measuring)


def challenged(ensemble: Ensemble, done: Sequence[bytes]) -> Ensemble:
    *rewards, steps = map(json.loads, done)
    baseline = Reward(**steps["baseline"])
    named = dict(zip(_CHALLENGERS, rewards, strict=False))
    if ensemble.record.simulations:
        named[_DEEPER_SEARCH] = rewards[-1][0]
    gains = [gain(name, Reward(**got), baseline, is_challenger=True) for name, got in named.items()]
    ladder = list(map(Rung.from_json, steps["ladder"]))
    return replace(ensemble, record=replace(ensemble.record, baseline=baseline, gains=gains, ladder=ladder))


def meetings(config: TrainingConfig, ensemble: Ensemble) -> dict[Pairing, Job]:
    """The cross-play that its record lacks.

    Each written strategy and the learned player sit at each other's table. Once that is known, so do the strategies
    that are ahead of it.
    """
    setting, known = config.setting, {(each.player, each.table) for each in ensemble.record.cross_play}
    rivals = {style_name(player.spec for player in rival.values()): rival for rival in setting.rivals}
    due = [pair for name in rivals for pair in ((name, LEARNED), (LEARNED, name), (name, name))]
    if known.issuperset(due) and assessment.compete(setting):
        due = list(itertools.permutations((name for name in contenders(ensemble.record) if name in rivals), 2))
    table, styles, simulations = config.table, {**rivals, LEARNED: learner(setting)}, ensemble.record.simulations

    def job(player: str, among: str) -> Job:
        # A job holds one setting, so the visitor travels in it, as the player of the first seat.
        visitor = {str(Slot.of_seat(role, 0)): each for role, each in styles[player].items() if player != among}
        both = replace(table, strategies={**styles[among], **visitor})
        key = digest("meeting", config.id, config.seed, config.effort, both.identity, both.plugin_hashes, simulations)
        scale = _scale(config, both, simulations * bool(both.learned))
        return Job(key, _meet, both, (ensemble.weights[0], config.seed, scale), _measuring(config))

    return {pair: job(*pair) for pair in due if pair not in known}


def met(config: TrainingConfig, ensemble: Ensemble, done: Mapping[Pairing, bytes]) -> Ensemble:
    record, rewards = ensemble.record, {pair: Reward(**json.loads(each)) for pair, each in done.items()}
    assert record.baseline
    gains = list(record.gains)
    for name in (player for player, table in rewards if table == LEARNED):
        # Players without rivals may gain only when the whole table changes its ways.
        tables = [LEARNED] if assessment.compete(config.setting) else [LEARNED, name]
        found = [gain(name, rewards[name, table], record.baseline) for table in tables]
        gains.append(max(found, key=lambda each: each.low if each.games else -math.inf))
    cross_play = [*record.cross_play, *(Rung(*pair, reward) for pair, reward in rewards.items())]
    return replace(ensemble, record=replace(record, gains=gains, cross_play=cross_play))


def _scale(config: TrainingConfig, table: Setting, simulations: int = 0) -> Scale:
    """It is worked out here, since another process might count a game's work a little differently."""
    if table.obstacles:
        return Scale(config.effort, int(budget.games(table) * _SHARE_TO_MEASURE), simulations)
    if simulations:
        searched = self_play(table, simulations=simulations)
        return Scale(1, max(_FEWEST_SEARCHED, int(budget.searched_games(searched) * _SHARE_TO_MEASURE)), simulations)
    return Scale(config.effort * (_SHARE_IF_LARGE if config.is_large else 1))


def _measuring(config: TrainingConfig) -> int:
    """What a measurement counts for in the progress shown, in decisions of training."""
    return int(config.whole * _SHARE_TO_MEASURE) + 1 if config.table.obstacles else _MEASURING


def _player(weights: bytes) -> LearnedPlayer:
    return storage.from_bytes(weights, "a kept training")


def _json(content: Any) -> bytes:
    return json.dumps(content, default=asdict).encode()


def _train(
    table: Setting,
    seed: int,
    number: int,
    record: TrainingRecord,
    start: bytes | None,
    whole: float,
    scale: Scale,
    is_deep: bool,
    told: Told,
) -> bytes:
    # One that goes on must not meet its earlier games again.
    key = assessment.luck(table, seed, "training", number, *[record.effort] * (record.start == LESS_EFFORT))
    arena, first, is_slow = table.game.arena(table, key), _player(start) if start else None, bool(table.obstacles)
    # At another table size, what a player knows can be far worse than the script, and self-play is slow to mend it.
    # Among three or more in a wide game, self-play also forgets how to beat the script.
    is_reminded = record.start == LESS_EFFORT and table.players > 2 and arena.shape.is_wide
    teacher = best_teacher(table, seed, scale, told) if record.start in ("", OTHER_SIZE) or is_reminded else ""
    training = train(
        arena,
        key[0],
        record.decisions,
        start=first,
        bars=table.bars,
        progress=told,
        is_slow=is_slow,
        is_deep=is_deep,
        teacher=teacher,
        # In a narrow game, training by itself makes up the gap.
        needs_teacher=lambda player: arena.shape.is_wide and is_far_behind(table, teacher, seed, scale, told, player),
    )
    games = assessment.games_to_measure(table, training.player, scale)
    curve = assessment.curve(table, training, assessment.luck(table, seed, "curve", number), games, told)
    early = training.half_trained
    if number == 0 and record.start == OTHER_SIZE:
        early = train(arena, key[0], int(whole * HALF_WAY) + 1, bars=table.bars, is_slow=is_slow).player
    effort = record.effort if is_slow else whole / DECISIONS  # A game of wide views affords less.
    weights = storage.to_bytes(_exactly(table, training.player, effort, scale, told))
    return Ensemble("", (weights,), storage.to_bytes(early), replace(record, curves=[curve])).to_bytes()


def _exactly(table: Setting, player: LearnedPlayer, effort: float, scale: Scale, told: Told) -> LearnedPlayer:
    """Finished with exact chances, if the game is small enough to be listed."""
    if player.shape.teacher:  # Its chances would depend on more than the listed views.
        return player
    tabled = [number for number, keys in enumerate(player.encoding.keys) if len(keys)]
    tree = listed(table, player.shape, effort, scale.afforded, tabled, told)
    return finished(player, tree, effort, told, compete=assessment.compete(table)) if tree else player


def _challenge(
    table: Setting, weights: bytes, seed: int, scale: Scale, decisions: int, start: bytes | None, told: Told
) -> bytes:
    player, first = _player(weights), _player(start) if start else None
    games = assessment.games_to_measure(table, player, scale)
    return _json(assessment.challenge(self_play(table, player, scale.simulations), seed, decisions, first, games, told))


def _search(table: Setting, weights: bytes, seed: int, scale: Scale, hosts: int, told: Told) -> bytes:
    """What the player gets by its search, among others who have `hosts` simulations, and what those get."""
    player = _player(weights)
    if not table.game.may_look_ahead(table, player):
        return _json([])
    home, games = self_play(table, player, hosts), assessment.games_to_measure(table, player, scale)
    if assessment.compete(table):
        got = assessment.visit(home, learner(table, player, scale.simulations), seed, games, told)
    else:
        got = assessment.among_equals(self_play(table, player, scale.simulations), seed, games, told)
    return _json([got, assessment.among_equals(home, seed, games, told)])


def _ladder(table: Setting, weights: bytes, seed: int, scale: Scale, half_trained: bytes, told: Told) -> bytes:
    player = _player(weights)
    games = assessment.games_to_measure(table, player, scale)
    rungs = assessment.ladder(table, player, _player(half_trained), seed, games, told, scale.simulations)
    baseline = assessment.among_equals(self_play(table, player, scale.simulations), seed, games, told)
    return _json({"baseline": baseline, "ladder": rungs})


def _meet(both: Setting, weights: bytes, seed: int, scale: Scale, told: Told) -> bytes:
    player = _player(weights)
    games = assessment.games_to_measure(both, player, scale)
    seated = both.knowing(dict.fromkeys(both.learned, Learned(member=player, simulations=scale.simulations)))
    visitor = {slot.role: seated.strategies[str(slot)] for slot in seated.singled_out}
    table = replace(seated, strategies={role: seated.strategies[role] for role in both.game.roles})
    if not visitor:
        return _json(assessment.among_equals(table, seed, games, told))
    return _json(assessment.visit(table, visitor, seed, games, told))
