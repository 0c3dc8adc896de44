"""What `balance rules` and `balance strategies` print."""

from collections.abc import Iterator, Sequence

from tabletop_balance.reports.render.columns import columns
from tabletop_balance.simulate.options import shown
from tabletop_balance.simulate.spec import GameSpec
from tabletop_balance.simulate.strategy import Strategy


def rules(game: GameSpec) -> Iterator[str]:
    rows = [
        [each.name, f"as {each.follows}" if each.follows else str(shown(each.default)), each.origin, each.help]
        for each in game.options
    ]
    yield f"{': '.join(dict.fromkeys([game.name, game.title]))} (players: {', '.join(map(str, game.table_sizes))})"
    if band := game.ending.band:
        yield f"Co-operative: the players should win {100 * band[0]:g} to {100 * band[1]:g} games in 100."
    if teams := list(zip(game.ending.teams, game.ending.shares, strict=True)):
        yield f"Teams, with their fair wins in 100: {', '.join(f'{team} {100 * share:.3g}' for team, share in teams)}."
    yield columns(["setting", "default", "source", "meaning"], rows)
    yield from (f"Also assumed: {assumption}" for assumption in game.assumptions)
    yield ""


def strategies(found: Sequence[tuple[str, Strategy]]) -> Iterator[str]:
    """`found` has each strategy with the name that a flag would give it."""
    for game, role in dict.fromkeys((each.game, each.role) for _, each in found):
        rows = [
            [f"  {_with_defaults(name, each)}", each.summary]
            for name, each in found
            if (each.game, each.role) == (game, role)
        ]
        yield columns([f"{game} --{role}", ""], rows) + "\n"


def _with_defaults(name: str, strategy: Strategy) -> str:
    defaults = ",".join(f"{key}={shown(value)}" for key, value in strategy.defaults.items())
    return f"{name}:{defaults}" if defaults else name
