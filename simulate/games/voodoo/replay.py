"""The events of a game of Vudù, from the kernel's own log. Only the curses and artifacts in a hand are secret."""

from collections.abc import Callable, Iterator

from tabletop_balance.simulate.cache import digest
from tabletop_balance.simulate.events import EVERYONE, Event, Replay, Thing, seats_said
from tabletop_balance.simulate.games.common import Record, members
from tabletop_balance.simulate.games.voodoo import events
from tabletop_balance.simulate.games.voodoo.costs import named
from tabletop_balance.simulate.games.voodoo.state import SEATS, unpack_dice
from tabletop_balance.simulate.games.voodoo.view import NOBODY
from tabletop_balance.simulate.options import Rules

_SENTENCES = {
    "set-up": "Set-up:",
    "barred": "  {seat:Seat} may not reroll.",
    "turn": "\nTurn {turn}, {seat:seat}:",
    "lose die": "  {seat:Seat} breaks the permanent curse {card} and loses a die this turn.",
    "roll": "  The dice show {dice}.",
    "turn dice": "  The dice are turned to {dice}.",
    "keep": "  {seat:Seat} keeps {dice}{discards} and rerolls the rest.",
    "draw curse": "  {seat:Seat} draws {things:curse}.",
    "draw artifact": "  {seat:Seat} draws {things:artifact}.",
    "draw permanent": "  {seat:Seat} draws the permanent curse {card}.",
    "cast": "  {seat:Seat} casts {card} on {victim:seat}, who takes the Target.",
    "use": "  {seat:Seat} uses {card}.",
    "ward": "  {seat:Seat} is rid of {card}.",
    "robbed": "  {seat:Seat} loses {points} and has {score}.",
    "break": "  {seat:Seat} breaks {card}, cast by {caster:seat}.",
    "score": "  {seat:Seat} scores {points} and has {score}.",
    "reshuffle": "  The cast curses are shuffled into a new deck, and all of them end.",
    "final points": "\nPoints: {standings:said}.",
    "win": "{winners:said} wins.",
    "shared win": "{winners:said} share the win.",
    "unfinished": "The game stops unfinished at the turn cap.",
}
_EFFECTS = {
    "reroll": "a free reroll",
    "turn": "turn a die",
    "gain": "gain points",
    "take": "take points",
    "ward": "end a curse",
}


def replay_of(rules: Rules, state: Record, log: list[list[int]], number: int) -> Replay:
    told = [_public("set-up")]
    permanent = _permanent_deck(rules, (state["key"].tolist(), number))
    borne: list[list[str]] = [[] for _ in range(SEATS)]
    if state["barred"] != NOBODY:
        told.append(_public("barred", seat=int(state["barred"])))
    for code, seat, first, second in log:
        if code == events.DREW_PERMANENT:
            borne[seat].append(permanent.pop())
            told.append(_public("draw permanent", seat=seat, card=borne[seat][-1]))
        elif code == events.LOST_DIE:
            told.append(_public("lose die", seat=seat, card=borne[seat][first]))
        elif code != events.SCORED or first:
            told.append(_event(rules, code, seat, first, second))
    return Replay(_SENTENCES, (), [*told, *_ending(state)])


def _permanent_deck(rules: Rules, game: object) -> list[str]:
    """They all play alike, so the kernel only counts them, and their order takes nothing from the game's stream."""
    names = [card["name"] for card in rules["permanent"]["content"] for _ in range(card["qty"])]
    return [names[place] for place in sorted(range(len(names)), key=lambda place: digest(game, place))]


def _event(rules: Rules, code: int, seat: int, first: int, second: int) -> Event:
    def curse() -> str:
        card = rules["curses"]["content"][first]
        return f"{card['name']} ({card['ingredients']}; {_points(card['points'])})"

    def artifact() -> str:
        card = rules["artifacts"]["content"][first]
        return f"{card['name']} ({_EFFECTS[card['effect']]})"

    def dice() -> str:
        return " ".join(named(unpack_dice(first))) or "nothing"

    def drawn(kind: str, card: str) -> Event:
        return Event(kind, EVERYONE, {"seat": seat}, [Thing(card, 1 << seat)])

    discards = {0: "", 1: ", discards a die"}.get(second, f", discards {second} dice")
    by_code: dict[int, Callable[[], Event]] = {
        events.TURN_BEGAN: lambda: _public("turn", seat=seat, turn=first),
        events.ROLLED: lambda: _public("turn dice" if second else "roll", seat=seat, dice=dice()),
        events.KEPT: lambda: _public("keep", seat=seat, dice=dice(), discards=discards),
        events.DREW_CURSE: lambda: drawn("draw curse", f"the curse {curse()}"),
        events.DREW_ARTIFACT: lambda: drawn("draw artifact", f"the artifact {artifact()}"),
        events.CAST: lambda: _public("cast", seat=seat, card=curse(), victim=second),
        events.USED: lambda: _public("use", seat=seat, card=artifact()),
        events.WARDED: lambda: _public("ward", seat=seat, card=curse()),
        events.ROBBED: lambda: _public("robbed", seat=seat, points=_points(first), score=second),
        events.BROKE: lambda: _public("break", seat=seat, card=curse(), caster=second),
        events.SCORED: lambda: _public("score", seat=seat, points=_points(first), score=second),
        events.RESHUFFLED: lambda: _public("reshuffle"),
    }
    return by_code[code]()


def _ending(state: Record) -> Iterator[Event]:
    scores, winners = state["score"][: int(state["players"])], members(int(state["winners"]))
    standings = ", ".join(f"{{{seat}:seat}} has {score}" for seat, score in enumerate(scores))
    yield _public("final points", standings=standings)
    yield _public(("unfinished", "win", "shared win")[min(len(winners), 2)], winners=seats_said(winners))


def _public(kind: str, **facts: object) -> Event:
    return Event(kind, EVERYONE, facts)


def _points(count: int) -> str:
    return "1 point" if count == 1 else f"{count} points"
