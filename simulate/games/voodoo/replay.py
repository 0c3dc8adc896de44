"""Tells a game of Vudù in words, from the kernel's own log of it."""

from collections.abc import Callable

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.errors import listing
from tabletop_balance.simulate.games.common import Record, members
from tabletop_balance.simulate.games.voodoo import events
from tabletop_balance.simulate.games.voodoo.costs import named
from tabletop_balance.simulate.games.voodoo.state import SEATS, unpack_dice
from tabletop_balance.simulate.games.voodoo.view import NOBODY
from tabletop_balance.simulate.options import Rules

_EFFECTS = {
    "reroll": "a free reroll",
    "turn": "turn a die",
    "gain": "gain points",
    "take": "take points",
    "ward": "end a curse",
}


def tell(rules: Rules, state: Record, log: list[list[int]], number: int) -> list[str]:
    lines = ["Set-up:"]
    permanent = _permanent_deck(rules, (state["key"].tolist(), number))
    borne: list[list[str]] = [[] for _ in range(SEATS)]
    if state["barred"] != NOBODY:
        lines.append(f"  Seat {state['barred'] + 1} may not reroll.")
    for event, seat, first, second in log:
        if event == events.TURN_BEGAN:
            lines += ["", f"Turn {first}, seat {seat + 1}:"]
        elif event == events.DREW_PERMANENT:
            borne[seat].append(permanent.pop())
            lines.append(f"  Seat {seat + 1} draws the permanent curse {borne[seat][-1]}.")
        elif event == events.LOST_DIE:
            lines.append(
                f"  Seat {seat + 1} breaks the permanent curse {borne[seat][first]} and loses a die this turn."
            )
        elif event != events.SCORED or first:
            lines.append(f"  {_sentence(rules, event, f'Seat {seat + 1}', first, second)}")
    players = int(state["players"])
    winners = [seat + 1 for seat in members(int(state["winners"]))]
    if len(winners) == 1:
        result = f"Seat {winners[0]} wins."
    else:
        result = f"Seats {listing(winners)} share the win." if winners else "The game stops unfinished at the turn cap."
    return [*lines, "", f"{result} Points by seat: {', '.join(map(str, state['score'][:players]))}."]


def _permanent_deck(rules: Rules, game: object) -> list[str]:
    """They all play alike, so the kernel only counts them, and their order takes nothing from the game's stream."""
    names = [card["name"] for card in rules["permanent"]["content"] for _ in range(card["qty"])]
    return [names[place] for place in sorted(range(len(names)), key=lambda place: digest(game, place))]


def _sentence(rules: Rules, event: int, who: str, first: int, second: int) -> str:
    def curse() -> str:
        card = rules["curses"]["content"][first]
        return f"{card['name']} ({card['ingredients']}; {_points(card['points'])})"

    def artifact() -> str:
        card = rules["artifacts"]["content"][first]
        return f"{card['name']} ({_EFFECTS[card['effect']]})"

    def dice() -> str:
        return " ".join(named(unpack_dice(first))) or "nothing"

    discards = {0: "", 1: ", discards a die"}.get(second, f", discards {second} dice")
    sentences: dict[int, Callable[[], str]] = {
        events.ROLLED: lambda: f"The dice {'are turned to' if second else 'show'} {dice()}.",
        events.KEPT: lambda: f"{who} keeps {dice()}{discards} and rerolls the rest.",
        events.DREW_CURSE: lambda: f"{who} draws the curse {curse()}.",
        events.DREW_ARTIFACT: lambda: f"{who} draws the artifact {artifact()}.",
        events.CAST: lambda: f"{who} casts {curse()} on seat {second + 1}, who takes the Target.",
        events.USED: lambda: f"{who} uses {artifact()}.",
        events.WARDED: lambda: f"{who} is rid of {curse()}.",
        events.ROBBED: lambda: f"{who} loses {_points(first)} and has {second}.",
        events.BROKE: lambda: f"{who} breaks {curse()}, cast by seat {second + 1}.",
        events.SCORED: lambda: f"{who} scores {_points(first)} and has {second}.",
        events.RESHUFFLED: lambda: "The cast curses are shuffled into a new deck, and all of them end.",
    }
    return sentences[event]()


def _points(count: int) -> str:
    return "1 point" if count == 1 else f"{count} points"
