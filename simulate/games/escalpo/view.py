"""The card game's names, and what a player may see when choosing a card."""

from typing import NamedTuple

from tabletop_balance.simulate.strategy import Decision

CARDS = ("meditate", "canoe", "campfire", "food", "tent")
MEDITATE, CANOE, CAMPFIRE, FOOD, TENT = range(len(CARDS))
NO_CARD = -1

CHARACTERS = ("Serena", "Bocão", "Zeca", "Jaime", "Frederico", "Tati")
SERENA, BOCAO, ZECA, JAIME, FREDERICO, TATI = range(len(CHARACTERS))
MOST_CHARACTERS = 12  # With `extra_characters`, who are numbered after these.

TURNS = 3
BOX_CUBES = 120


class View(NamedTuple):
    """The table as it stands before anyone shows a card. Tuples hold one entry per seat, and seats count from 0."""

    turn: int  # 1, 2 or 3.
    round: int  # From 1.
    players: int
    seat: int  # Your own.
    killer: int  # The killer's seat.
    killer_cards: tuple[int, ...]  # How many cards the killer plays on turns 1, 2 and 3.
    character: int
    preferred: int  # Your preferred action this round, the first if you have several, or NO_CARD.
    score: int
    hand: tuple[bool, ...]  # hand[card] is True while you hold it.
    characters: tuple[int, ...]
    preferences: tuple[int, ...]
    scores: tuple[int, ...]  # Cubes now.
    starting_scores: tuple[int, ...]  # Cubes when this round began.
    hits: tuple[int, ...]  # Cubes lost to the killer this round.
    hands: tuple[tuple[bool, ...], ...]  # hands[seat][card]: played cards lie face up, so anyone can tell.
    prefers: tuple[bool, ...] = ()  # prefers[card] is True for each of your preferred actions.
    seat_prefers: tuple[tuple[bool, ...], ...] = ()  # seat_prefers[seat][card]


SURVIVOR = Decision("escalpo", "survivor", "survivor", View)
KILLER = Decision("escalpo", "killer", "killer", View)
PREFER = Decision("escalpo", "prefer", "survivor", View)
DECISIONS = (SURVIVOR, KILLER, PREFER)
