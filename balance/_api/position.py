"""`position`: a table on which to test a rule."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tabletop_balance._study import grid
from tabletop_balance._study.study import Study
from tabletop_balance.simulate.characters import CAST
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.builder import Game
from tabletop_balance.simulate.game.position import Position


def position(
    game: Game | str | Path,
    *,
    players: int | None = None,
    set: Mapping[str, object] | None = None,
    characters: Sequence[str] | None = None,
    rolls: Sequence[object] = (),
    draws: Mapping[str, object] | None = None,
    choices: Sequence[object] = (),
    strategy: str | None = None,
    seed: int = 0,
    **things: object,
) -> Position:
    """Sets up a table for a test. docs/testing.md explains it.

    `things` are the game's piles, counters, dice and setups, by name. `rolls`, `draws` and `choices` are what comes
    next. Any other luck follows from the `seed`, and any other choice is an error, unless a `strategy` is to make it.
    """
    study = Study().updated(game=game, set=set, seed=seed)
    builder = grid.only_builder(study, (), "sweep")
    spec, entry = builder.game, builder.entry
    size = builder.table_size(spec.table_sizes[0] if players is None else players)
    deals = {each.key: things.pop(each.key) for each in spec.setups if each.key in things}
    if characters is not None:
        if not spec.characters:
            raise BalanceError(f"{spec.name} has no characters. List them with Game(..., characters=[...]).")
        deals[CAST] = characters
    deals |= {"seating": "listed"} if deals and "seating" in builder.options else {}
    variant = {name: each[0] for name, each in study.axes.items() if builder.is_rule(name)}
    values = dict(builder.read(key, value) for key, value in (deals | variant | dict(study.set)).items())
    setting, _ = builder.make(size, {role: strategy or entry.typical[role] for role in spec.roles}, values)
    if strategy is None:
        by_hand = {role: entry.staging.by_hand(setting, role) for role in spec.roles}
        setting = replace(setting, strategies={**setting.strategies, **by_hand})
    elif setting.learned:
        raise BalanceError("a position is played by written strategies. Name one of the game's, or random.")
    made = Position(entry.staging.match(setting, setting.key(study.seed)), has_strategy=strategy is not None)
    for name, value in things.items():
        made[name] = value
    made.fix(rolls=rolls, draws=draws, choices=choices)
    return made
