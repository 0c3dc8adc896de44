"""How strong the learned player is, and how much skill matters."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import (
    SKILL,
    Block,
    Chart,
    Curves,
    Dots,
    Finding,
    Panel,
    Point,
    Section,
    TextTable,
)
from tabletop_balance.reports.sections import play
from tabletop_balance.reports.sections.play import gained, rung
from tabletop_balance.reports.wording import joined
from tabletop_balance.simulate.learning.ensemble import HALF_TRAINED, RANDOM, TRAINED, TrainingRecord
from tabletop_balance.simulate.learning.exploitability import TOLERANCE, exploiter, gain_at, scale_of
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.shell import command_line

_LADDER = (RANDOM, HALF_TRAINED, TRAINED)
# How much of the way from a random player's wins to winning always, or to twice its score, a trained one goes.
_DEGREES = ((0.4, "A lot."), (0.1, "Somewhat."), (0.0, "A little."))
_MOST_ROWS = 8
_FLAT = "The view may show too little, or choices may not matter."


def section(results: Sequence[SettingResult], game: str) -> Section | None:
    """Half a page, for a sweep. `game` is as it was typed."""
    if not (assessed := {each: each.record for each in results if each.record and has_ladder(each.record)}):
        return None
    result = play.example(list(assessed))
    blocks: list[Block] = [_in_a_sweep(result, assessed[result], game), strength(list(assessed))]
    if len(assessed) > 1:
        blocks.append(_table(assessed))
    return Section("Skill", [*blocks, ladder_chart(result, assessed[result], is_printed=False)])


def _in_a_sweep(result: SettingResult, record: TrainingRecord, game: str) -> Finding:
    """It opens page one, and is among the findings there only if there is something to do."""
    random, _, trained = (_figure(each.value, record) for each in _steps(record))
    said = f"practised players win {trained} games in 100, and those who choose at random {random}"
    if record.is_score:
        said = f"a practised player scores {trained}, and one who chooses at random {random}"
    elif _competes(record):
        said = f"among players who choose at random, a practised one wins {trained} games in 100, not {random}"
    degree, changes = _degree(record), f"That is with {wording.size_and_mode(result)}."
    fact = SKILL, f"{degree.removesuffix('.')}{'. As it is,' if degree == _UNREACHED else ':'} {said}"
    size = result.setting.players
    command = command_line("balance", "learn", game, "--players", str(size))
    command = f"tb.learn(..., players={size})" if "from Python>" in game else command
    found = replace(matters(record), changes=changes, fact=fact)
    if not play.learned_nothing(record) or exploiter(record):
        return found
    advice = "Check that each view holds all that a player knows. To see how the learned player plays:"
    return replace(found, answer=f"{degree} {wording.sentence(said)}.", caveat=_FLAT, advice=advice, command=command)


_UNREACHED = "More than training found."
_BEGINNINGS = {"": "", "effort": "It went on from a shorter training. "}


def _competes(record: TrainingRecord) -> bool:
    return any(each.player != each.table for each in record.ladder)


def _figure(value: float, record: TrainingRecord) -> str:
    if record.is_score:
        return wording.figure(value, wording.digits_for([scale_of(record) / 10], 1))
    return wording.hundredths(value, 0 if value >= 0.1 else 1)


def _steps(record: TrainingRecord) -> list[Point]:
    """Random, half-trained and trained: among random players, or where nobody competes, each among its own kind."""
    found = {name: rung(record, name, RANDOM if _competes(record) else name) for name in _LADDER}
    return [Point.of(name, estimate) for name, estimate in found.items() if estimate]


def has_ladder(record: TrainingRecord) -> bool:
    """Whether games finished on every step."""
    return len(_steps(record)) == len(_LADDER)


def _degree(record: TrainingRecord) -> str:
    random, _, trained = _steps(record)
    if play.learned_nothing(record):
        return _UNREACHED if exploiter(record) else "Hardly, as far as can be told."
    room = max(abs(random.value), scale_of(record) / 2) if record.is_score else 1 - random.value
    if not record.is_score and not _competes(record):  # A hard puzzle is rarely won, however well it is played.
        room = min(room, 2 * trained.value)
    share = (trained.value - random.value) / max(room, 1e-9)
    degree = next((words for least, words in _DEGREES if share > least), "Hardly, as far as can be told.")
    return _UNREACHED if exploiter(record) and share <= _DEGREES[0][0] else degree


def matters(record: TrainingRecord) -> Finding:
    question = "How much does skill matter?"
    if not has_ladder(record):
        return Finding(question, "Unknown: too few games of untrained players finished.")
    random, half, trained = (_figure(each.value, record) for each in _steps(record))
    if record.is_score:
        said = f"A trained player scores {trained} on average, a half-trained one {half}, and a random one {random}."
    elif _competes(record):
        said = (
            f"Among random players, a trained one wins {trained} games in 100, a half-trained one {half}, and a random "
            f"one {random}."
        )
    else:
        said = f"Trained players win {trained} games in 100, half-trained ones {half}, and random ones {random}."
    step, level = rung(record, TRAINED, HALF_TRAINED), rung(record, HALF_TRAINED, HALF_TRAINED)
    if step and level and step.low > level.high:
        said += f" Among half-trained players, a trained one wins {_figure(step.value, record)}."
    poor = _FLAT if play.learned_nothing(record) else ""
    if gain := exploiter(record):
        poor = f"But {play.visitor(gain)} gains {gained(gain.value, record)} on the trained one."
    return Finding(question, joined(_degree(record), said, poor))


def strength(results: Sequence[SettingResult]) -> Finding:
    question = "How strong is the learned player?"
    found = [(each, each.record, gain) for each in results if each.record and (gain := each.record.best_gain)]
    if not found:
        return Finding(question, "Unknown: nobody has challenged it.")
    result, record, gain = max(found, key=lambda each: each[2].value / scale_of(each[1]))
    where = f" ({name})" if (name := wording.namer(results)(result)) else ""
    who, amount = play.visitor(gain), gained(gain.value, record)
    rising, both_ways = play.rising_note(results), joined(_closest_meeting(results), _search_note(results))
    if gain.value > TOLERANCE * scale_of(record):
        verdict = "It can be beaten" if gain.low > TOLERANCE * scale_of(record) else "It may be beaten"
        cure = rising or f"Train it for longer, with {play.more_effort([result])}."
        return Finding(question, joined(f"{verdict}: {who} gains {amount} on it{where}.", both_ways, cure))
    luck = "" if gain.low > 0 else ", which may be luck"
    most = f"The most that any gained is {amount}, by {who}{where}{luck}." if gain.value > 0 else ""
    tried = "challenger" if all(each.is_challenger for each in record.gains) else "challenger or written strategy"
    none = f"At its own table, no {tried} gained {'much' if most else 'anything'} on it."
    return Finding(question, joined(none, most, both_ways, rising))


def _search_note(results: Sequence[SettingResult]) -> str:
    found = [(each, each.record, gain) for each in results if each.record and (gain := each.record.search_gain)]
    if not found:
        return ""
    result, record, gain = found[0]
    where = f" ({name})" if (name := wording.namer(results)(result)) else ""
    return (
        f"It tries {record.simulations:,} ways for the game to go on before each choice{where}. That gains it "
        f"{gained(gain.value, record)}, and leaves time for fewer games."
    )


def _closest_meeting(results: Sequence[SettingResult]) -> str:
    """Both directions, for the written strategy at whose table the learned player does worst."""
    found = [
        (gain.value, result, result.record, each.name)
        for result in results
        if result.record and _competes(result.record)
        for each in result.record.gains
        if not each.is_challenger and (gain := gain_at(result.record, LEARNED, each.name)) and gain.games
    ]
    if not found:
        return ""
    _, result, record, name = min(found, key=lambda each: each[0])
    where = f" ({table})" if (table := wording.namer(results)(result)) else ""
    met = play.meeting(record, name)
    return f"Its hardest written rival is {name}{where}: {met}." if met else ""


def _axis(record: TrainingRecord) -> tuple[str, float]:
    return ("Average score", 1) if record.is_score else ("Wins in 100", 100)


def ladder_chart(result: SettingResult, record: TrainingRecord, *, is_printed: bool = True) -> Chart:
    axis, scale = _axis(record)
    panels = []
    for table in _LADDER if _competes(record) else [""]:
        found = {name: rung(record, name, table or name) for name in _LADDER}
        points = [Point.of(name, estimate, scale) for name, estimate in found.items() if estimate]
        panels.append(Panel(f"Among {table} players" if table else "", points))
    random, _, trained = (_figure(each.value, record) for each in _steps(record))
    title = f"From random play to trained: {random} to {trained}{' on average' if record.is_score else ' wins in 100'}"
    caption = "A half-trained player has had 1/32 of the training. Lines are intervals."
    return Chart(f"{wording.slug(result.game.name)}-skill", title, Dots(panels, axis), caption, is_printed)


def gains_chart(result: SettingResult, record: TrainingRecord) -> Chart:
    scale, limit = _axis(record)[1], TOLERANCE * scale_of(record)
    points = [
        Point(each.name, scale * each.value, scale * each.low, scale * each.high)
        for each in sorted((each for each in record.gains if each.games), key=lambda each: -each.value)[
            : 2 * _MOST_ROWS
        ]
    ]
    axis = f"{_axis(record)[0]}, beyond the learned player's"
    plot = Dots([Panel("", points, 0)], axis, scale * limit, "as good as the learned player", band="a small gap")
    worst = exploiter(record)
    title = f"The learned player loses to {worst.name}" if worst else "Nobody gains much on the learned player"
    caption = "Each takes every seat in turn at a table of the first training. A challenger is trained to beat it."
    return Chart(f"{wording.slug(result.game.name)}-challengers", title, plot, caption)


def curve_chart(result: SettingResult, record: TrainingRecord) -> Chart:
    axis, scale = _axis(record)
    series = [
        Panel(f"Training {number}", [Point.exact(made / 1e6, scale * reward, "") for made, reward in curve])
        for number, curve in enumerate(record.curves, 1)
    ]
    start, end = (fmean([curve[place][1] for curve in record.curves if curve] or [math.nan]) for place in (0, -1))
    against = " against the finished player" if _competes(record) else ""
    title = f"{axis}{against}: {_figure(start, record)} at first, and {_figure(end, record)} in the end"
    warm = _BEGINNINGS.get(record.start, "It began as the player of another table. ")
    caption = f"{warm}Each point is a small sample, so small steps are luck. {play.rising_note([result])}".strip()
    plot = Curves(series, "Millions of decisions", axis)
    return Chart(f"{wording.slug(result.game.name)}-learning-curve", title, plot, caption)


def _table(assessed: dict[SettingResult, TrainingRecord]) -> TextTable:
    name_of = wording.namer(list(assessed))
    rows = [
        [
            name_of(result),
            *(_figure(each.value, record) for each in _steps(record)),
            gained(record.best_gain.value, record) if record.best_gain else wording.NO_FIGURE,
        ]
        for result, record in list(assessed.items())[:_MOST_ROWS]
    ]
    header = ["Setting", "Random", "Half-trained", "Trained", "The most gained on it"]
    return TextTable(header, rows, "All are in ladder.csv and challengers.csv.")
