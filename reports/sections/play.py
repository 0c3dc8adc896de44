"""The strongest play that was measured, which the answers go by, and any doubt about it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tabletop_balance.analysis.results.run import SettingResult
from tabletop_balance.analysis.results.statistics import Estimate, z_score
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
from tabletop_balance.simulate.options import ASSUMED
from tabletop_balance.simulate.policy import LEARNED
from tabletop_balance.simulate.setting import Slot

Results = Sequence[SettingResult]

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


def is_perfect(result: SettingResult) -> bool:
    """Whether our solver plays every seat. A designer's own `perfect` proves nothing."""
    return bool(result.setting.proof)


def _has_plugins(result: SettingResult) -> bool:
    return any(player["plugin_hash"] for player in result.setting.strategies.values())


def name_in_record(result: SettingResult) -> str:
    players = result.setting.strategies
    return style_name(player["spec"] for slot, player in players.items() if not Slot.parse(slot).who)


def _stands_for(key: str, rule: str) -> bool:
    """A bare name stands for its value at every table size, and a cell such as `cards.Gold.cost` for its sheet."""
    return rule.partition(".")[0] == key or key.startswith(f"{rule}.")


def _varied_rules(result: SettingResult) -> dict[str, list[str]]:
    """By each varied key that is a rule, and no strategy: the rules that it sets."""
    options = result.game.options
    meant = {
        key: [key] if key in options else [name for name in options if _stands_for(key, name)]
        for key in result.setting.varied
    }
    return {key: names for key, names in meant.items() if names}


def as_printed(results: Results) -> list[SettingResult]:
    """Without the what-ifs, unless that leaves nothing."""
    rules = {name for first in results[:1] for names in _varied_rules(first).values() for name in names}
    usual = [each for each in results if not rules or rules.isdisjoint(each.game.changed_rules(each.setting.rules))]
    return usual or list(results)


def printed_first(results: Results, answer: Callable[[Results], str]) -> str:
    """The answer for the game as it is, and then for the rules that were varied, so that neither blurs the other."""
    usual, game, varied = as_printed(results), results[0].game, _varied_rules(results[0])
    if not (others := [result for result in results if result not in usual]):
        return answer(results)
    is_printed = all(game.changed_rules(result.setting.rules).keys() <= {"mode"} for result in usual)
    is_printed &= all(game.options[name]["origin"] != ASSUMED for names in varied.values() for name in names)
    what_ifs = list(dict.fromkeys(wording.describe(result, varied) for result in others))
    parts = {
        "As printed" if is_printed else f"With the default {listing(varied)}": answer(usual),
        f"With {what_ifs[0]}" if len(what_ifs) == 1 else f"With other values of {listing(varied, 'or')}": answer(
            others
        ),
    }
    return " ".join(f"{where}: {said}" for where, said in parts.items() if said)


def strongest_play(results: Results, ranking: Sequence[str] = ()) -> list[SettingResult]:
    """For each table size and version of the rules, the settings whose players are the strongest measured."""
    found = {
        each
        for table in wording.grouped(results, lambda each: each.table_key).values()
        for each in [*filter(is_perfect, table)]
        or (_against_learned(table) if any(map(is_learned, table)) else _by_rank(table, ranking))
    }
    return [result for result in results if result in found]


def _by_rank(table: Results, ranking: Sequence[str]) -> list[SettingResult]:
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


def _against_learned(table: Results) -> list[SettingResult]:
    """The learned player, unless a written style was shown to be stronger."""
    first = min(filter(is_learned, table), key=lambda each: each.slack)
    learned = [each for each in table if is_learned(each) and each.slack == first.slack]
    written = [each for each in table if not each.setting.learned]
    if first.setting.is_deep:  # A script follows still fewer lines, and nobody has challenged it.
        return learned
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
    # Changed settings as a rulebook would put them. Empty for those that have no such words.
    rule_to_print: Callable[[Mapping[str, object]], str] = lambda _changes: ""

    def strongest(self, results: Results) -> list[SettingResult]:
        return strongest_play(results, self.ranking)

    def names(self, result: SettingResult) -> tuple[str, str]:
        """A style that is not listed keeps its label, as the designer chose it."""
        own, style = strategies(result), result.setting.style.partition(";")[0]
        if is_learned(result):
            return "players who taught themselves the game", "self-taught"
        if is_perfect(result):
            return "players who always make a best choice", "perfect"
        if set(own) == {RANDOM}:
            return "players who choose at random", "at random"
        if " ".join(own) in self.plain and not _has_plugins(result):
            return self.plain[" ".join(own)]
        return (style if self.plain else f'the strategy "{style}"'), style

    def players(self, results: Results) -> str:
        return listing(dict.fromkeys(self.names(result)[0] for result in results), "or")


def _measured(results: Results) -> Results:
    """The strongest play at each table where a learned or a perfect player was set against the rest.

    With no luck, perfect players repeat a few games, which show nothing of how the game feels.
    """
    varied = [each for each in results if not each.setting.proof or each.setting.proof["has_luck"]]
    tables = {result.table_key for result in varied if is_learned(result) or is_perfect(result)}
    return strongest_play([result for result in varied if result.table_key in tables])


def quotable(results: Results) -> Results:
    """Those to quote from."""
    return _measured(results) or results


def example(results: Results) -> SettingResult:
    """The setting to draw: nearest to the box and to four players, in the strongest play or else the first style."""
    return min(
        quotable(results), key=lambda t: (len(t.game.changed_rules(t.setting.rules)), abs(t.setting.players - 4))
    )


def under(results: Results, answer: str) -> str:
    """The answer, after the play that it is true of."""
    styles = list(dict.fromkeys(LEARNED_PLAY if is_learned(each) else each.setting.style for each in results))
    is_short = len(styles) <= (1 if "," in "".join(styles) else _MOST_NAMED)
    play = listing(styles, "or") if is_short else "other players"
    if opening := re.match("As printed|With ", answer):
        return f"With {play}, {opening[0].lower()}{answer[opening.end() :]}"
    return f"With {play}: {answer}"


def beside_others(results: Results, answer: Callable[[Results], str]) -> str:
    """For an answer that is a figure, and no verdict: under the strongest play, and then under all other play."""
    strongest = _measured(results)
    if not strongest or not (others := [result for result in results if result not in strongest]):
        return answer(results)
    return f"{under(strongest, answer(strongest))} {under(others, answer(others))}"


def whose_play(strongest: Results, results: Results) -> str:
    return wording.joined(why_not_learned(strongest, results), basis(strongest))


def unseated_note(strongest: Results, others: Results) -> str:
    """Where a challenger, which has no table of its own, gains more than the strategy that the answer goes by."""
    tables = {each.table_key for each in strongest if not is_perfect(each)}
    for result in others:
        if result.record and result.table_key in tables and (gain := exploiter(result.record)) and gain.is_challenger:
            effort = more_effort([result])
            return f"A challenger gains still more on the learned player, so stronger play may differ: try {effort}."
    return ""


def why_not_learned(strongest: Results, results: Results) -> str:
    """Where an answer goes by a written style though a learned player took part: how the two fared."""
    for learned in (each for each in results if is_learned(each) and each not in strongest):
        for written in (each for each in strongest if each.table_key == learned.table_key and not is_learned(each)):
            if is_perfect(written):
                continue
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
    return wording.joined(_luckless_note(results) or outplayed_note(results) or rising_note(results), flat * is_flat)


def _luckless_note(results: Results) -> str:
    """For a game with no luck, where self-play follows a few lines."""
    if not (deep := [each for each in results if each.setting.is_deep and each.record]):
        return ""
    if not any(each.is_unsettled for each in deep):
        return "That is not proved, but every training ends the same way, and no challenger overturned it."
    return (
        "The game has no luck, so self-taught players repeat a few games, and their wins do not tell who wins with "
        f"best play. It takes a proof, or trainings that agree and withstand a challenger: try {more_effort(results)}."
    )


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
        f"{_where(result, results)}, whose figures are true of players of that strength, and whose verdicts allow for "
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
