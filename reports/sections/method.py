"""How a run was made, so that a sceptic can check it and repeat it."""

from collections.abc import Iterator, Sequence

from tabletop_balance.analysis.results.run import Run, SettingResult
from tabletop_balance.reports import wording
from tabletop_balance.reports.document import Block, Bullets, Code, Part, Section, TextTable
from tabletop_balance.reports.wording import counted
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, SCORE, TEAMS
from tabletop_balance.simulate.learning.ensemble import TRAININGS
from tabletop_balance.simulate.learning.exploitability import TOLERANCE
from tabletop_balance.simulate.options import ASSUMED, PRINTED, WHAT_IF, shown
from tabletop_balance.simulate.spreadsheets.decks import hidden_note

_ORIGINS = {PRINTED: "printed", ASSUMED: "assumed", WHAT_IF: "a what-if"}
_MOST_VALUES = 8
_WINS = {
    RIVALS: "A shared win is split equally.",
    COOPERATIVE: "The players win or lose together.",
    TEAMS: "Each member of the winning team gets a whole win.",
    SCORE: "A higher score is taken to be better.",
}


def games_played(run: Run) -> str:
    games = counted(sum(result.games for result in run.results), "game")
    side = f", and {sum(each.games for each in run.experiments):,} in side studies" if run.experiments else ""
    return f"{games} in {counted(len(run.results), 'setting')}{side}"


def _judging(run: Run) -> str:
    first, kinds = (
        min(run.results, key=lambda each: bool(each.setting.learned)),
        {result.kind for result in run.results},
    )
    figures = "average scores" if kinds == {SCORE} else "win rates and solo scores" if SCORE in kinds else "win rates"
    said = [
        f"The intervals of all {first.rows:,} {figures} hold together, 95 times in 100; any other interval holds 95 "
        "times in 100 by itself."
    ]
    if learned := [result for result in run.results if result.setting.learned]:
        own = (
            f"The intervals of its {learned[0].rows:,} {figures} hold together too. " if learned[0] is not first else ""
        )
        said.append(
            f"Learned play is shared out among {TRAININGS} independent trainings. {own}Its intervals also allow for "
            "how the trainings differ."
        )
    if any(result.setting.proof for result in run.results):
        said.append("With perfect play each side's wins are exact, since the game was solved.")
    if any(result.slack for result in run.results):
        said.append(
            f"Where a challenger or a written strategy clearly gains on it, what it gains beyond {100 * TOLERANCE:g} "
            "points, or percent of a score, widens that table's intervals."
        )
    if COOPERATIVE in kinds:
        said.append(
            "The game is too easy if the whole interval of the table's wins lies above the target, too hard if below "
            "it, on target if within it, and otherwise undecided."
        )
    if any(not rate.band for rate in run.rates):
        fair = "the table's wins in the games without it" if COOPERATIVE in kinds else "the fair share"
        said.append(
            f"The margin is {wording.margin_of(first)}. A win rate is overpowered if its whole interval lies more than "
            f"the margin above {fair}, underpowered if as far below, fair if it lies wholly within the margin, and "
            "otherwise undecided."
        )
    if any(rate.is_relative for rate in run.rates):
        said.append("Where the fair share is itself measured, the interval allows for the error in it too.")
    if any(each.edge for result in run.results if result.kind == SCORE for each in result.scores):
        said.append(
            f"The average score of a lone character, or a setup, is judged against the others', with a margin of "
            f"{100 * first.margin:g}% of the average score, or of the scores' standard deviation if that is larger."
        )
    if any(result.unfinished and result.rates for result in run.results):
        said.append("A verdict must hold however the unfinished games would have ended.")
    return " ".join(said)


def part(run: Run, judging: str = "", *, has_players: bool = True) -> Part:
    """`judging` says how the figures are judged, where that is not by the verdicts of a sweep."""
    manifest, judging = run.manifest, judging or _judging(run)
    each = wording.span((result.games for result in run.results), 0)
    reading = (
        f"The computer played {games_played(run)}: {each} for each setting, from seed {manifest.seed}. "
        f"{_WINS[run.results[-1].kind]} {judging}"
    )
    versions = ", ".join(f"{name} {version}" for name, version in manifest.versions.items())
    how: list[Block] = [
        reading,
        "This command repeats the run, from the folder that holds its files:",
        Code(manifest.command),
        f"Versions: {versions}.",
    ]
    sections = [Section("How the figures were made", how)]
    for name, game in manifest.games.items():
        results = [result for result in run.results if result.setting.game == name]
        title, styles = ("Rules and players", players(results).blocks) if has_players else ("Rules", ())
        sections.append(Section(f"{title}: {game.title}", [*_rules(results), *styles]))
    return Part("Method", sections)


def _rules(results: Sequence[SettingResult]) -> Iterator[Block]:
    """A line for those at their defaults, and a table of the rest."""
    game = results[0].game
    changed = {name for result in results for name in game.changed_rules(result.setting.rules)}
    usual: dict[str, list[str]] = {PRINTED: [], ASSUMED: []}
    rows = []
    for name, option in game.options.items():
        known = (result.setting.rules[name] for result in results)
        values = list(dict.fromkeys(str(shown(value)) for value in known if value is not None))
        if name in changed:
            many = f"{len(values)} values, {values[0]} to {values[-1]}"
            used, meaning = ", ".join(values) if len(values) <= _MOST_VALUES else many, option["help"].replace("`", "")
            rows.append([name, used, str(shown(option["default"])), _ORIGINS[option["origin"]], meaning])
        elif values and option["origin"] in usual:
            usual[option["origin"]].append(f"{name}={values[0]}")
    lines = [f"{_ORIGINS[origin].capitalize()}: {'; '.join(typed)}." for origin, typed in usual.items() if typed]
    if lines:
        yield " ".join([*lines, "The command balance rules explains each."])
    if rows:
        yield TextTable(["Setting", "In this run", "Default", "Default is", "Meaning"], rows)
    sheets = (value for result in results for value in result.setting.rules.values() if isinstance(value, dict))
    yield from dict.fromkeys(hidden_note(each["file"], each["hidden"]) for each in sheets if "hidden" in each)
    if game.assumptions:
        yield Bullets(game.assumptions)


def players(results: Sequence[SettingResult]) -> Section:
    known = {
        (player["label"], f"--{slot.partition('@')[0]} {player['spec']}"): player["summary"]
        for result in results
        for slot, player in result.setting.strategies.items()
    }
    rows = [[label, summary, flag] for (label, flag), summary in list(known.items())[: 2 * _MOST_VALUES]]
    rows.sort(key=lambda row: row[2].partition(" ")[0], reverse=True)
    rest = "The rest are in the CSV files." if len(rows) < len(known) else ""
    return Section("Styles of play", [TextTable(["Name", "How they play", "Flag"], rows, rest)])
