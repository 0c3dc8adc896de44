"""The strongest play that was measured, which the answers go by, and any doubt about it."""

import math
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import FAIR, ON_TARGET, UNDECIDED, Estimate, z_score
from tabletop_balance.reports import wording
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.ensemble import RANDOM, TRAINED, Gain, Reward, TrainingRecord, style_name
from tabletop_balance.simulate.learning.exploitability import (
    TOLERANCE,
    exploiter,
    late_rise,
    reward_at,
    scale_of,
    strongest,
)
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Slot

Results = Sequence[SettingResult]
Verdicts = Callable[[SettingResult], Mapping[str, str]]  # Those that an answer speaks of, by name.

LEARNED_PLAY = "learned play"
RANDOM_ALONE = "This rests on random play alone."
_MOST_NAMED = 2


def strategies(result: SettingResult) -> list[str]:
    """The table's, by role, as they are typed without their defaults."""
    return [player["identity"] for slot, player in result.setting.strategies.items() if not Slot.parse(slot).who]


def is_learned(result: SettingResult) -> bool:
    return bool(result.setting.learned) and all(
        name.partition(":")[0].startswith(LEARNED) for name in strategies(result)
    )


def _has_plugins(result: SettingResult) -> bool:
    return any(player["plugin_hash"] for player in result.setting.strategies.values())


def name_in_record(result: SettingResult) -> str:
    players = result.setting.strategies
    return style_name(player["spec"] for slot, player in players.items() if not Slot.parse(slot).who)


def table_of(result: SettingResult) -> str:
    return wording.describe(result, without=["style"])


def strongest_play(results: Sequence[SettingResult], ranking: Sequence[str] = ()) -> list[SettingResult]:
    """For each table size and version of the rules, the settings whose players are the strongest measured."""
    tables: dict[str, list[SettingResult]] = {}
    for result in results:
        tables.setdefault(table_of(result), []).append(result)
    found = {
        each
        for table in tables.values()
        for each in (_against_learned(table) if any(map(is_learned, table)) else _by_rank(table, ranking))
    }
    return [result for result in results if result in found]


def _by_rank(table: Sequence[SettingResult], ranking: Sequence[str]) -> list[SettingResult]:
    """The styles in `ranking`, such as `optimal optimal`, come first. Without rivals the style that does best counts.

    Among rivals nothing ranks a designer's strategies, so all count but random play.
    """

    def rank(result: SettingResult) -> tuple[int, float]:
        style = " ".join(strategies(result))
        if style in ranking and not _has_plugins(result):
            return 0, ranking.index(style)
        if result.kind in (COOPERATIVE, SCORE):
            return 1, math.inf if math.isnan(result.achievement.value) else -result.achievement.value
        return 1, RANDOM in strategies(result)

    top = min(map(rank, table))
    return [result for result in table if rank(result) == top]


def _against_learned(table: Sequence[SettingResult]) -> list[SettingResult]:
    """The learned player, unless a written style was shown to be stronger."""
    first = min(filter(is_learned, table), key=lambda each: each.slack)
    learned = [each for each in table if is_learned(each) and each.slack == first.slack]
    written = [each for each in table if not each.setting.learned]
    if first.kind in (COOPERATIVE, SCORE):
        own = first.achievement
        reach = -math.inf if math.isnan(own.value) else max(own.value, own.high - first.slack)
        return _by_rank(ahead, ()) if (ahead := [each for each in written if each.achievement.low > reach]) else learned
    names = strongest(first.record, set(map(name_in_record, written))) if first.record else [LEARNED]
    return [*learned * (LEARNED in names), *(each for each in written if name_in_record(each) in names)]


@dataclass(frozen=True)
class Playbook:
    """What is known of a game's styles of play."""

    ranking: Sequence[str] = ()
    # By style: its players in words that need no explaining, and a shorter name for a picture.
    plain: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def strongest(self, results: Sequence[SettingResult]) -> list[SettingResult]:
        return strongest_play(results, self.ranking)

    def names(self, result: SettingResult) -> tuple[str, str]:
        """A style that is not listed keeps its label, as the designer chose it."""
        own, style = strategies(result), result.setting.style.partition(";")[0]
        if is_learned(result):
            return "players who taught themselves the game", "self-taught"
        if set(own) == {RANDOM}:
            return "players who choose at random", "at random"
        if " ".join(own) in self.plain and not _has_plugins(result):
            return self.plain[" ".join(own)]
        return (style if self.plain else f'the strategy "{style}"'), style

    def players(self, results: Sequence[SettingResult]) -> str:
        return listing(dict.fromkeys(self.names(result)[0] for result in results), "or")


def _measured(results: Results) -> Results:
    """The strongest play at each table where a learned player was set against the rest."""
    tables = {table_of(result) for result in results if is_learned(result)}
    return strongest_play([result for result in results if table_of(result) in tables])


def quotable(results: Results) -> Results:
    """Those to quote from."""
    return _measured(results) or results


def verdicts_by(by: str, name: str = "") -> Verdicts:
    return lambda result: {
        each.name: each.verdict for each in result.rates if each.by == by and name in ("", each.name)
    }


def leading(results: Results, answer: Callable[[Results], str], verdicts: Verdicts) -> str:
    """The answer under the strongest play, and then under each other style that tells something else."""
    judged = [result for result in results if verdicts(result)]
    strongest = _measured(judged)
    others = [result for result in judged if result not in strongest]
    if not strongest or not others:
        return " ".join(filter(None, [answer(results), basis(results)]))
    pairs = [(result, [each for each in strongest if _table(each) == _table(result)]) for result in others]
    styles = {result.setting.style for result, same in pairs if _adds(result, same, verdicts)}
    said = [_under(_play(strongest), answer(strongest)), basis(strongest), why_not_learned(strongest, judged)]
    if styles:
        named = [result for result in others if result.setting.style in styles]
        said += [_under(_play(named), answer(named)), doubts(named)]
    elif all(_agrees(result, same, verdicts) for result, same in pairs):
        said.append(f"With {_play(others)} the verdict is the same.")
    return " ".join(filter(None, said))


def beside_others(results: Results, answer: Callable[[Results], str]) -> str:
    """For an answer that is a figure, and no verdict: under the strongest play, and then under all other play."""
    strongest = _measured(results)
    if not strongest or not (others := [result for result in results if result not in strongest]):
        return answer(results)
    return f"{_under(_play(strongest), answer(strongest))} {_under(_play(others), answer(others))}"


def why_not_learned(strongest: Results, results: Results) -> str:
    """Where an answer goes by a written style though a learned player took part: how the two fared."""
    for learned in (each for each in results if is_learned(each) and each not in strongest):
        for written in (each for each in strongest if table_of(each) == table_of(learned) and not is_learned(each)):
            name, where = name_in_record(written), _where(learned, results)
            met = meeting(learned.record, name) if learned.record and learned.kind in (RIVALS, TEAMS) else ""
            return f"The strategy {name} is stronger than the learned player{where}{f': {met}' * bool(met)}."
    return ""


def meeting(record: TrainingRecord, name: str) -> str:
    """How a written strategy and the learned player fared at each other's table."""
    visiting, home, usual = (reward_at(record, *pair) for pair in ((name, LEARNED), (LEARNED, name), (name, name)))
    if not (home and usual and visiting and record.baseline and home.games and visiting.games):
        return ""
    theirs, own, level, their_level = (
        wording.hundredths(each.value, 0) for each in (visiting, home, record.baseline, usual)
    )
    fair = f"equals would win {level}" + f" and {their_level}" * (their_level != level)
    return (
        f"at a table of learned players {name} wins {theirs} games in 100, and at a table of {name} the learned player "
        f"wins {own} ({fair})"
    )


def _table(result: SettingResult) -> Hashable:
    return result.setting.players, repr(result.setting.rules)


def _adds(result: SettingResult, strongest: Results, verdicts: Verdicts) -> bool:
    """Whether it shows what the strongest play at the same table does not. Without such play, only a flaw is news."""
    decided = {name: verdict for name, verdict in verdicts(result).items() if verdict != UNDECIDED}
    if not strongest:
        return not {FAIR, ON_TARGET}.issuperset(decided.values())
    return any(verdicts(each).get(name) != verdict for each in strongest for name, verdict in decided.items())


def _agrees(result: SettingResult, strongest: Results, verdicts: Verdicts) -> bool:
    own = verdicts(result)
    return bool(strongest) and UNDECIDED not in own.values() and all(verdicts(each) == own for each in strongest)


def _play(results: Results) -> str:
    styles = list(dict.fromkeys(LEARNED_PLAY if is_learned(each) else each.setting.style for each in results))
    return listing(styles, "or") if len(styles) <= _MOST_NAMED and "," not in "".join(styles) else "other players"


def _under(play: str, answer: str) -> str:
    if opening := re.match("As printed|With ", answer):
        return f"With {play}, {opening[0].lower()}{answer[opening.end() :]}"
    return f"With {play}: {answer}"


def basis(results: Results) -> str:
    """What a reader must know of the play behind an answer."""
    players = [player for result in results for player in result.setting.strategies.values()]
    if players and all(player["identity"] == RANDOM and not player["plugin_hash"] for player in players):
        return RANDOM_ALONE if results[0].game.has_decisions else ""
    return doubts(results)


def doubts(results: Results) -> str:
    """Who gains on the learned player, whether it was still improving, and whether learning led nowhere."""
    records = [result.record for result in results if result.record]
    is_flat = bool(records) and all(learned_nothing(each) and not exploiter(each) for each in records)
    flat = "Learning did no better than random play: the view may show too little, or choices may not matter."
    return " ".join(filter(None, [outplayed_note(results) or rising_note(results), flat * is_flat]))


def outplayed_note(results: Results) -> str:
    """Who gains most on the learned player, where that widens intervals, and what would settle them."""
    beaten = [
        (each, each.record, gain) for each in results if each.slack and each.record and (gain := exploiter(each.record))
    ]
    if not beaten:
        return ""
    result, record, gain = max(beaten, key=lambda each: each[0].slack / scale_of(each[1]))
    return (
        f"{wording.sentence(visitor(gain))} gains {gained(gain.value, record)} on the learned player"
        f"{_where(result, results)}, so its figures are true of players of that strength, and its verdicts allow for "
        f"better ones. {rising_note(results) or f'A longer training may settle more: try {more_effort(results)}.'}"
    )


def rising_note(results: Results) -> str:
    rising = [(each, each.record, rise) for each in results if each.record and (rise := late_rise(each.record))]
    if not rising:
        return ""
    result, record, rise = max(rising, key=lambda each: each[2] / scale_of(each[1]))
    return (
        f"The learned player was still improving when its training ended{_where(result, results)}: the second half "
        f"added {gained(rise, record)}. Train it for longer, with {more_effort(results)}."
    )


def more_effort(results: Results) -> str:
    effort = max((result.record.effort for result in results if result.record), default=1)
    return f"learned:effort={4 * effort:g}"


def _where(result: SettingResult, results: Results) -> str:
    name = wording.namer([each for each in results if each.record])(result)
    return f" ({name})" if name else ""


def visitor(gain: Gain) -> str:
    return "a challenger" if gain.is_challenger else f"the strategy {gain.name}"


def gained(value: float, record: TrainingRecord) -> str:
    if record.is_score:
        return f"{wording.figure(value, wording.digits_for([scale_of(record) / 100], 1))} in score"
    return f"{wording.hundredths(value)} points"


def estimate_of(reward: Reward) -> Estimate:
    reach = z_score() * reward.std_error
    return Estimate(reward.value, reward.std_error, reward.value - reach, reward.value + reach)


def rung(record: TrainingRecord, player: str, table: str) -> Estimate | None:
    found = [
        each.reward for each in record.ladder if (each.player, each.table) == (player, table) and each.reward.games
    ]
    return estimate_of(found[0]) if found else None


def skill_of(record: TrainingRecord) -> tuple[Estimate, Estimate] | None:
    """What the trained and the random player get in one place: at a random table, or each at a table of its kind."""
    trained, random = rung(record, TRAINED, RANDOM) or rung(record, TRAINED, TRAINED), rung(record, RANDOM, RANDOM)
    return (trained, random) if trained and random else None


def learned_nothing(record: TrainingRecord) -> bool:
    if not (found := skill_of(record)):
        return False
    trained, random = found
    return trained.value - random.value < TOLERANCE * scale_of(record) and trained.low <= random.high
