"""Whose play an answer rests on: learned play comes first, with any doubt about it, and then play that disagrees."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence

from tabletop_balance.reports import wording
from tabletop_balance.reports.sections.play import is_learned
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.learning.cohort import RANDOM, TRAINED, Gain, Record, Reward
from tabletop_balance.simulate.results.run import SettingResult
from tabletop_balance.simulate.results.statistics import FAIR, ON_TARGET, UNDECIDED, Estimate, z_score

Results = Sequence[SettingResult]
Verdicts = Callable[[SettingResult], Mapping[str, str]]  # Those that an answer speaks of, by name.

LEARNED_PLAY = "learned play"
RANDOM_ALONE = "This rests on random play alone."
WORRYING_GAIN = 0.015  # Of a win, or of the learned player's score.
_MOST_NAMED = 2


def first(results: Results) -> Results:
    """Those to quote from: the learned ones, if there are any."""
    return [result for result in results if is_learned(result)] or results


def verdicts_by(by: str, name: str = "") -> Verdicts:
    return lambda result: {
        each.name: each.verdict for each in result.rates if each.by == by and name in ("", each.name)
    }


def leading(results: Results, answer: Callable[[Results], str], verdicts: Verdicts) -> str:
    """The answer under learned play, and then under each other style that tells something else."""
    learned = [result for result in results if is_learned(result) and verdicts(result)]
    others = [result for result in results if not is_learned(result) and verdicts(result)]
    if not learned or not others:
        return " ".join(filter(None, [answer(results), basis(results)]))
    pairs = [(result, [each for each in learned if _table(each) == _table(result)]) for result in others]
    styles = {result.setting.style for result, same in pairs if _adds(result, same, verdicts)}
    said = [_under(LEARNED_PLAY, answer(learned)), basis(learned)]
    if styles:
        named = [result for result in others if result.setting.style in styles]
        said += [_under(_styles(named), answer(named)), doubts(named)]
    elif all(_agrees(result, same, verdicts) for result, same in pairs):
        said.append(f"With {_styles(others)} the verdict is the same.")
    return " ".join(filter(None, said))


def beside_others(results: Results, answer: Callable[[Results], str]) -> str:
    """For an answer that is a figure, and no verdict: under learned play, and then under all other play."""
    learned, others = ([result for result in results if is_learned(result) == wanted] for wanted in (True, False))
    if not learned or not others:
        return answer(results)
    return f"{_under(LEARNED_PLAY, answer(learned))} {_under(_styles(others), answer(others))}"


def _table(result: SettingResult) -> Hashable:
    return result.setting.players, repr(result.setting.rules)


def _adds(result: SettingResult, learned: Results, verdicts: Verdicts) -> bool:
    """Whether it shows what learned play at the same table does not. Without such play, only a flaw is news."""
    decided = {name: verdict for name, verdict in verdicts(result).items() if verdict != UNDECIDED}
    if not learned:
        return not {FAIR, ON_TARGET}.issuperset(decided.values())
    return any(verdicts(each).get(name) != verdict for each in learned for name, verdict in decided.items())


def _agrees(result: SettingResult, learned: Results, verdicts: Verdicts) -> bool:
    own = verdicts(result)
    return bool(learned) and UNDECIDED not in own.values() and all(verdicts(each) == own for each in learned)


def _styles(results: Results) -> str:
    styles = list(dict.fromkeys(result.setting.style for result in results))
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
    """The most that a visitor gained, if that is much, and whether learning led nowhere."""
    records = {result: result.record for result in results if result.record}
    name_of, said = wording.namer(list(records)) if records else str, []
    if beaten := {result: gain for result, record in records.items() if (gain := worrying_gain(record))}:
        result = max(beaten, key=lambda each: beaten[each].value / scale_of(records[each]))
        where = f" ({name_of(result)})" if name_of(result) else ""
        said.append(
            f"Take care: {visitor(beaten[result])} gains {gained(beaten[result].value, records[result])} on the "
            f"learned player{where}, so better play may change this."
        )
    if records and all(map(learned_nothing, records.values())):
        said.append("Learning did no better than random play: the view may show too little, or choices may not matter.")
    return " ".join(said)


def scale_of(record: Record) -> float:
    """What a gain is a share of: a win, or the score's size or spread."""
    if not record.is_score or not (usual := record.baseline):
        return 1.0
    return max(abs(usual.value), usual.std_error * usual.games**0.5) or 1.0


def worrying_gain(record: Record) -> Gain | None:
    large = [gain for gain in record.gains if gain.value > WORRYING_GAIN * scale_of(record)]
    return max(large, key=lambda gain: gain.value, default=None)


def visitor(gain: Gain) -> str:
    return "a challenger" if gain.is_challenger else f"the strategy {gain.name}"


def gained(value: float, record: Record) -> str:
    if record.is_score:
        return f"{wording.figure(value, wording.digits_for([scale_of(record) / 100], 1))} in score"
    return f"{wording.hundredths(value)} points"


def estimate_of(reward: Reward) -> Estimate:
    reach = z_score() * reward.std_error
    return Estimate(reward.value, reward.std_error, reward.value - reach, reward.value + reach)


def rung(record: Record, player: str, table: str) -> Estimate | None:
    found = [each.reward for each in record.ladder if (each.player, each.table) == (player, table)]
    return estimate_of(found[0]) if found else None


def skill(record: Record) -> tuple[Estimate, Estimate] | None:
    """What the trained and the random player get in one place: at a random table, or each at a table of its kind."""
    trained, random = rung(record, TRAINED, RANDOM) or rung(record, TRAINED, TRAINED), rung(record, RANDOM, RANDOM)
    return (trained, random) if trained and random else None


def learned_nothing(record: Record) -> bool:
    if not (found := skill(record)):
        return False
    trained, random = found
    return trained.value - random.value < WORRYING_GAIN * scale_of(record) and trained.low <= random.high
