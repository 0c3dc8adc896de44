"""`position`: a table on which to test a rule."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabletop_balance._study import grid
from tabletop_balance._study.study import Study
from tabletop_balance.simulate.characters import CAST
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.builder import Game
from tabletop_balance.simulate.game.game import CustomGame
from tabletop_balance.simulate.game.match import CustomMatch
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
    spec = builder.game
    if not isinstance(spec, CustomGame):
        raise BalanceError(f"a position is for a tb.Game. `balance init --like {spec.name}` writes {spec.name} as one.")
    size = builder.table_size(spec.table_sizes[0] if players is None else players)
    deals = {each.key: things.pop(each.key) for each in spec.setups if each.key in things}
    if characters is not None:
        if not spec.characters:
            raise BalanceError(f"{spec.name} has no characters. List them with Game(..., characters=[...]).")
        deals[CAST] = characters
    deals |= {"seating": "listed"} if deals and "seating" in builder.options else {}
    values = dict(builder.read(key, value) for key, value in (deals | dict(study.set)).items())
    setting, _ = builder.make(size, dict.fromkeys(spec.roles, strategy or "random"), values)
    if setting.learned:
        raise BalanceError("a position is played by written strategies. Name one of the game's, or random.")
    made = Position(
        CustomMatch(spec.design, setting, setting.key(study.seed), trial_games=0), has_strategy=strategy is not None
    )
    for name, value in things.items():
        made[name] = value
    made.fix(rolls=rolls, draws=draws, choices=choices)
    return made
