"""Keeps a default study's learned games in the cache, like its trainings. They would be most of a second run."""

import contextlib
import json
from collections.abc import Iterator, Sequence

from tabletop_balance.simulate import cache, tallies
from tabletop_balance.simulate.setting import Setting
from tabletop_balance.simulate.tallies import Progress


@contextlib.contextmanager
def keeping(settings: Sequence[Setting], seed: int, progress: list[Progress]) -> Iterator[None]:
    """Brings to their targets those that are kept, and keeps those that get there meanwhile."""
    missing = {}
    for place, (setting, each) in enumerate(zip(settings, progress, strict=True)):
        if setting.learns_unasked and each.played < each.target:
            key = _key(setting, seed, each.target)
            if kept := cache.fetch(key):
                progress[place] = Progress(each.target, each.target, tallies.from_json(json.loads(kept)))
            else:
                missing[place] = key
    try:
        yield
    finally:
        for place, key in missing.items():
            if progress[place].played == progress[place].target:
                cache.keep(key, json.dumps(tallies.to_json(progress[place].tallies)).encode())


def _key(setting: Setting, seed: int, games: int) -> str:
    """An ensemble's id covers the game's code and the rules that it learned, and its name the weights."""
    ensembles = [(name, ensemble.name) for name, ensemble in setting.ensembles.items()]
    return cache.digest("games", setting.own_key(seed), ensembles, setting.plugin_hashes, games)
