"""The card game's built-in players. Each gives a card a weight, and the engine draws in proportion."""

from collections.abc import Mapping

from tabletop_balance.simulate.games.common import as_bits
from tabletop_balance.simulate.games.escalpo.game import BLIND_WITHOUT_FOCUS, EVEN_HANDED, SCORE_BLIND
from tabletop_balance.simulate.games.escalpo.options import KILLER as killer
from tabletop_balance.simulate.games.escalpo.options import SURVIVOR as survivor
from tabletop_balance.simulate.games.escalpo.options import characters_in_box
from tabletop_balance.simulate.games.escalpo.rules import TURNS, View
from tabletop_balance.simulate.options import Rules
from tabletop_balance.simulate.policy import Player
from tabletop_balance.simulate.strategy import Number, Strategy
from tabletop_balance.strategies.escalpo.solver import lookup
from tabletop_balance.strategies.library import branchless, built_in

LIBRARY: list[Strategy] = []


@built_in(LIBRARY, "random survivors", SCORE_BLIND, EVEN_HANDED, name="random")
@survivor
def random_survivor(view: View, card: int) -> float:
    """Plays any card in hand."""
    return 1.0


@built_in(LIBRARY, "greedy survivors", SCORE_BLIND, EVEN_HANDED)
@survivor
def greedy(view: View, card: int, lean: float = 3.0) -> float:
    """Favours the preferred action."""
    return lean if view.prefers[card] else 1.0


@built_in(LIBRARY, "wary survivors", SCORE_BLIND, EVEN_HANDED, shun=(0.001, 1_000_000))
@survivor
def wary(view: View, card: int, shun: float = 3.0) -> float:
    """Shuns the obvious card: the preferred action."""
    return 1.0 / shun if view.prefers[card] else 1.0


@built_in(LIBRARY, "patient survivors", SCORE_BLIND, EVEN_HANDED)
@survivor
def patient(view: View, card: int, lean: float = 10.0) -> float:
    """Saves the preferred action for the safest turn, when the killer plays the fewest cards."""
    if not view.prefers[card]:
        return 1.0
    first, second, third = view.killer_cards
    safest = first <= min(second, third) if view.turn == 1 else second <= third or view.turn == TURNS
    return lean if safest else 0.0


@built_in(LIBRARY, "daring survivors", EVEN_HANDED)
@survivor
def daring(view: View, card: int, lean: float = 6.0) -> float:
    """Takes risks when behind: favours the preferred action only in a round that began with someone else ahead."""
    behind = view.starting_scores[view.seat] < max(view.starting_scores)
    return lean if behind and view.prefers[card] else 1.0


optimal_survivor = built_in(LIBRARY, "optimal survivors", SCORE_BLIND, EVEN_HANDED, name="optimal")(
    branchless(survivor(table=lookup.survivor_table)(lookup.weight))
)


@built_in(LIBRARY, "random killers", SCORE_BLIND, EVEN_HANDED, name="random")
@killer
def random_killer(view: View, card: int) -> float:
    """Attacks any cards."""
    return 1.0


def _threat(view: View, seat: int, card: int, lean: float) -> float:
    """How much a greedy survivor in this seat favours the card."""
    if_preferred, otherwise = (0.0, 0.0) if seat == view.killer else (lean, 1.0)
    return (if_preferred if view.seat_prefers[seat][card] else otherwise) if view.hands[seat][card] else 0.0


def _hunters(parameters: Mapping[str, Number]) -> str:
    return "leader hunters" if parameters["focus"] > 1 else "hunting killers"


@built_in(LIBRARY, _hunters, BLIND_WITHOUT_FOCUS, EVEN_HANDED)
@killer
def hunter(view: View, card: int, lean: float = 3.0, focus: float = 1.0) -> float:
    """Counts cards and expects preferred actions; `focus` above 1 goes after the leading survivor."""
    lead = 0
    for seat in range(view.players):
        lead = max(lead, 0 if seat == view.killer else view.starting_scores[seat])
    weight = 0.0
    for seat in range(view.players):
        weight += _threat(view, seat, card, lean) * (focus if view.starting_scores[seat] == lead else 1.0)
    return weight


def _thieves(_players: int, rules: Rules) -> list[int]:
    """One number, with a bit for each character whose action is not printed, since they steal or choose it."""
    return [as_bits(place for place, each in enumerate(characters_in_box(rules)) if each.steals or each.chooses)]


@built_in(LIBRARY, "forgetful killers", SCORE_BLIND)
@killer(table=_thieves)
def forgetful(view: View, card: int, table: lookup.Numbers, lean: float = 3.0) -> float:
    """A hunter who overlooks a stolen preferred action, such as Zeca's."""
    weight, thieves = 0.0, int(table[0])
    for seat in range(view.players):
        weight += _threat(view, seat, card, 1.0 if thieves >> view.characters[seat] & 1 else lean)
    return weight


@built_in(LIBRARY, "own-card killers", SCORE_BLIND)
@killer
def habit(view: View, card: int, lean: float = 3.0) -> float:
    """Reaches for their own character's preferred action."""
    return lean if view.prefers[card] else 1.0


@built_in(LIBRARY, "finishing killers", SCORE_BLIND, EVEN_HANDED)
@killer
def finisher(view: View, card: int, lean: float = 3.0, press: float = 5.0) -> float:
    """A hunter who goes for the three-cube bonus, pressing the survivors hit on every turn so far."""
    weight = 0.0
    for seat in range(view.players):
        weight += _threat(view, seat, card, lean) * (press if view.hits[seat] == view.turn - 1 else 1.0)
    return weight


def _chance(view: View, card: int, lean: float) -> float:
    """How many greedy survivors are expected to play the card."""
    expected = 0.0
    for seat in range(view.players):
        in_hand = 0.0
        for other in range(len(view.hand)):
            in_hand += _threat(view, seat, other, lean)
        expected += _threat(view, seat, card, lean) / max(in_hand, 1e-9)
    return expected


@built_in(LIBRARY, "calculating killers", SCORE_BLIND, EVEN_HANDED)
@killer
def likeliest(view: View, card: int, lean: float = 3.0) -> float:
    """Always attacks the cards that greedy survivors are likeliest to play, and breaks ties at random."""
    # Each likelier card makes this one a billion times lighter. The tolerance keeps rounding from breaking a tie.
    chance, weight = _chance(view, card, lean) + 1e-9, 1e18
    weight *= 1e-9 if _chance(view, 0, lean) > chance else 1.0
    weight *= 1e-9 if _chance(view, 1, lean) > chance else 1.0
    weight *= 1e-9 if _chance(view, 2, lean) > chance else 1.0
    weight *= 1e-9 if _chance(view, 3, lean) > chance else 1.0
    weight *= 1e-9 if _chance(view, 4, lean) > chance else 1.0
    return weight


optimal_killer = built_in(LIBRARY, "optimal killers", SCORE_BLIND, EVEN_HANDED, name="optimal")(
    branchless(killer(table=lookup.killer_table)(lookup.weight))
)


def same_play(_role: str, player: Player, rules: Rules) -> object:
    """Equal for default styles that a mode makes identical, since nobody has a preferred action outside `essential`."""
    name = player.identity.partition(":")[0]
    if player.learned or rules["mode"] == "essential" or (rules["mode"] == "intermediate" and name == "optimal"):
        return player.identity
    counts_cards = rules["mode"] == "intermediate" and name in ("hunter", "forgetful")
    return ("card counter", float(player.parameters.get("focus", 1))) if counts_cards else "random"
