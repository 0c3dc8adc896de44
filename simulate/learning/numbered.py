"""Makes items of many listed options, where the view seems to speak of them by their numbers.

Otherwise each of hundreds of options would have to be learned by itself.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tabletop_balance.simulate.learning.layout import MOST_ITEMS
from tabletop_balance.simulate.learning.memory import Rollout
from tabletop_balance.simulate.learning.shape import Catalogue, DecisionShape, GameShape, Link

_MANY = 40


def with_guessed_links(rollout: Rollout, known: GameShape | None) -> GameShape:
    """A player who goes on from `known` keeps its guesses."""
    shape, decisions = rollout.shape, []
    catalogues, before = list(shape.catalogues), {each.name: each for each in known.decisions} if known else None
    for number, decision in enumerate(shape.decisions):
        name, room = f"the options of {decision.name}", MOST_ITEMS - sum(len(each.items) for each in catalogues)
        if decision.among or decision.options > room:
            links = []
        elif before is not None:
            old = before[decision.name].links if decision.name in before else ()
            links = [each for each in old if each.is_guess and decision.places.get(each.field)]
        else:
            links = _guesses(decision, rollout.views(number)[1], name) if decision.options >= _MANY else []
        if links:
            catalogues.append(Catalogue(name, tuple(map(str, range(decision.options))), (), ()))
        decisions.append(replace(decision, among=name, links=(*decision.links, *links)) if links else decision)
    return replace(shape, decisions=tuple(decisions), catalogues=tuple(catalogues))


def _guesses(decision: DecisionShape, values: NDArray[np.float32], catalogue: str) -> list[Link]:
    """A field with a number for each option, or one that runs over just the options' numbers."""
    found, linked = [], {link.field for link in decision.links}
    for field, places in decision.places.items() if len(values) else ():
        seen = np.unique(values[:, places.start]) if len(places) == 1 else ()
        names_one = decision.options / 2 < len(seen) and np.isin(seen, range(-1, decision.options)).all()
        if field not in linked and (names_one or len(places) == decision.options):
            found.append(Link(field, catalogue, int(not names_one), is_guess=True))
    return found
