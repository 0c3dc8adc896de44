"""Made-up logs whose truth is known, and that truth worked out by enumeration."""

import csv
import io
import itertools
import json
from dataclasses import dataclass, field, replace
from xml.sax.saxutils import quoteattr

import numpy as np
from scipy.stats import beta

from tabletop_balance.analysis.playtests.analysis import Analysis
from tabletop_balance.analysis.playtests.estimates import ALL_SIZES
from tabletop_balance.analysis.playtests.log import record_of
from tabletop_balance.analysis.playtests.plays import KEEPER, Entrant, Play, Reading
from tabletop_balance.analysis.playtests.record import Simulated
from tabletop_balance.analysis.results.statistics import verdict


@dataclass
class World:
    characters: dict = field(default_factory=lambda: {"Ash": 0.0, "Birch": 0.0, "Cedar": 0.0, "Elm": 0.0})
    seats: tuple = (0.0,) * 6
    sizes: tuple = (4,)
    players: int = 8
    skill_spread: float = 0.7
    experts: int = 0  # The first so many players have `expert_skill`, and take the first character when they can.
    expert_skill: float = 1.5
    loyalty: float = 1.0
    reserved: bool = False  # Whether an expert is at every table, so that nobody else has that character.
    shared_wins: float = 0.0
    by_size: dict = field(default_factory=dict)  # Added to the first character's strength.
    luck: str = "gumbel"  # With "normal", the model's own form is wrong.
    seated: float = 1.0  # The share of the plays whose seats are logged.
    only_first: bool = False  # Whether those say no more than who began.
    one_sided: bool = False  # Whether the first player is the only one with a name.

    def strengths(self, size):
        values = np.array(list(self.characters.values()))
        values[0] += self.by_size.get(size, 0.0)
        return values

    def plays(self, count, seed):
        rng, cast = np.random.default_rng(seed), list(self.characters)
        skills = rng.normal(0, self.skill_spread, self.players)
        skills[: self.experts] = self.expert_skill
        found = []
        for number in range(1, count + 1):
            size = self.sizes[number % len(self.sizes)]
            who, held = rng.choice(self.players, size, replace=False), rng.permutation(len(cast))[:size]
            if self.reserved and who.min() >= self.experts:
                who[rng.integers(size)] = rng.integers(self.experts)
            if who.min() < self.experts and rng.random() < self.loyalty:
                held[held == 0] = held[who.argmin()]
                held[who.argmin()] = 0
            luck = rng.gumbel(size=size) if self.luck == "gumbel" else rng.normal(0, 1.28, size)
            form = self.strengths(size)[held] + self.seats[:size] + skills[who]
            winners = {int((form + luck).argmax())}
            if rng.random() < self.shared_wins:  # A second draw leaves everyone's expected share as it was.
                winners.add(int((form + rng.gumbel(size=size)).argmax()))
            entrants = [Entrant(f"P{who[n] + 1}", cast[held[n]], n + 1, n in winners) for n in range(size)]
            if self.seated < 1 or self.only_first:
                last_known = (1 if self.only_first else size) * (rng.random() < self.seated)
                entrants = [each if each.seat <= last_known else each._replace(seat=None) for each in entrants]
                entrants.sort(key=lambda each: each.character)  # So that their order does not give the seats away.
            if self.one_sided:
                entrants = [each._replace(player=KEEPER * (each.player == "P1")) for each in entrants]
            found.append(Play("log.csv", f"row {number}", entrants, number=str(number)))
        return found

    def truth(self):
        """Win rates among equal players, over every deal, by size, kind and name."""
        rates = {}
        for size in self.sizes:
            deals = np.array(list(itertools.permutations(range(len(self.characters)), size)))
            form = self.strengths(size)[deals] + self.seats[:size]
            if self.luck == "gumbel":
                chances = np.exp(form) / np.exp(form).sum(axis=1, keepdims=True)
            else:
                luck = np.random.default_rng(0).normal(0, 1.28, (20_000, 1, size))
                chances = ((form + luck).argmax(axis=2)[:, :, None] == np.arange(size)).mean(axis=0)
            rates |= {(size, "character", name): chances[deals == n].mean() for n, name in enumerate(self.characters)}
            rates |= {(size, "seat", str(n + 1)): chances[:, n].mean() for n in range(size)}
        return rates


UNEVEN = {"Ash": 0.8, "Birch": 0.0, "Cedar": -0.5, "Elm": 0.1, "Fir": -0.2}
WORLDS = {
    "all fair": World(),
    "uneven characters and seats": World(UNEVEN, (0.4, 0.1, 0.0, -0.3)),
    "three table sizes, and a strength that changes with them": World(UNEVEN, sizes=(2, 3, 5), by_size={2: -1.2}),
    "one very strong character": World({**UNEVEN, "Ash": 2.5}),
    "a fifth of the plays drawn twice for shared wins": World(UNEVEN, shared_wins=0.2),
    "two hundred players": World(UNEVEN, players=200),
    "equal players": World(UNEVEN, players=40, skill_spread=0.0),
    "luck that is not the model's": World(UNEVEN, luck="normal"),
    "the best player always takes Ash": World(experts=1),
    "the best player, and nobody else, has Ash": World(experts=1, reserved=True, expert_skill=2.0),
    "ten experts among fifty keep to Ash": World(players=50, experts=10, reserved=True),
}
SEATS = (0.5, 0.1, 0.0, -0.3, 0.0)
KEPT = World(UNEVEN, SEATS, (2,), players=30, experts=1, loyalty=0.0, reserved=True, seated=0.0, one_sided=True)
UNSEATED = {
    "no seats, all fair": World(seated=0.0),
    "no seats, though they matter": World(UNEVEN, SEATS, seated=0.0),
    "no seats, the same three characters": World({"Ash": 1.8, "Birch": 0.0, "Cedar": 0.0}, SEATS, (3,), seated=0.0),
    "no seats, the same two characters": World({"Ash": 0.8, "Birch": 0.0}, SEATS, (2,), seated=0.0),
    "no seats, three table sizes": World(UNEVEN, SEATS, (2, 3, 5), seated=0.0),
    "seats in one play of ten": World(UNEVEN, SEATS, seated=0.1),
    "who began, in half the plays": World(UNEVEN, SEATS, seated=0.5, only_first=True),
    "a strong keeper's duels": KEPT,
    "a strong keeper's duels, mostly with a fair Ash": replace(KEPT, characters=World().characters, loyalty=0.8),
}


def record(plays, margin=1.0, show_names=False):
    return record_of([Reading(plays)], None, lowest_wins=False, show_names=show_names, margin=margin)


def version_of(plays, **options):
    (version,) = Analysis(record(plays, **options)).versions
    return version


def beside(plays, styles):
    """A record set against an exact simulation of each world in `styles`."""
    simulated = [
        Simulated(style, size, by, name, rate, rate, rate, verdict(rate, rate, 1 / size, 0.01))
        for style, world in styles.items()
        for (size, by, name), rate in world.truth().items()
    ]
    return replace(record(plays), simulated=simulated)


def every_rate(version):
    """Those whose intervals hold together: at each table size, and over them all."""
    return [*version.rates, *(rate for rate in version.overall if rate.size == ALL_SIZES)]


def holds(version, truth):
    """Whether all its intervals hold the truth at once."""

    def exact(rate):
        return sum(truth[size, rate.by, rate.name] * games for size, games in rate.games_by_size.items()) / rate.games

    return all(rate.low <= exact(rate) <= rate.high for rate in every_rate(version))


def widths(version):
    """Each character's interval, as a multiple of the exact interval of its plain count at the same confidence."""
    tail = 0.05 / len(every_rate(version)) / 2
    for rate in (each for each in version.overall if each.by == "character"):
        wins, losses = rate.wins, rate.games - rate.wins
        low = beta.ppf(tail, wins, losses + 1) if wins else 0.0
        high = beta.isf(tail, wins + 1, losses) if losses else 1.0
        yield (rate.high - rate.low) / (high - low)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def by_player(plays):
    rows = ([p.number, e.player, e.character, e.seat, int(e.won)] for p in plays for e in p.entrants)
    return [["play", "player", "character", "seat", "winner"], *rows]


def numbered(plays):
    most = max(len(play.entrants) for play in plays)
    rows = [["Play", "Winner", *(f"{word} {n + 1}" for n in range(most) for word in ("Player", "Character"))]]
    for play in plays:
        cells = [cell for each in play.entrants for cell in each[:2]]
        won = " & ".join(each.player for each in play.entrants if each.won)
        rows.append([play.number, won, *cells, *[""] * (2 * most - len(cells))])
    return rows


def by_result(plays):
    rows = [["Play", "Winner", "Winner's character", "Winner seat", "Others", "Other characters", "Other seats"]]
    for play in plays:
        sides = [[each for each in play.entrants if each.won == won] for won in (True, False)]
        rows.append([play.number, *(", ".join(str(each[n]) for each in side) for side in sides for n in range(3))])
    return rows


def as_bgstats(plays, title="Grove"):
    people = {name: n for n, name in enumerate(dict.fromkeys(e.player for p in plays for e in p.entrants), 1)}

    def score(each):
        marks = {"winner": each.won, "startPlayer": each.seat == 1, "seatOrder": each.seat, "rank": 0}
        return {"playerRefId": people[each.player], "role": each.character, "score": None, **marks}

    return json.dumps(
        {
            "games": [{"id": 1, "name": title, "cooperative": False, "highestWins": True}],
            "players": [{"id": n, "name": name, "isAnonymous": False} for name, n in people.items()],
            "plays": [
                {"uuid": f"u{p.number}", "gameRefId": 1, "ignored": False, "playerScores": list(map(score, p.entrants))}
                for p in plays
            ],
        }
    )


def as_bgg(plays, title="Grove"):
    """Pages of 100, joined as people join them."""

    def element(play):
        players = "".join(
            f'<player username="" name={quoteattr(e.player)} startposition="{e.seat}" color={quoteattr(e.character)} '
            f'score="" win="{int(e.won)}"/>\n'
            for e in play.entrants
        )
        return (
            f'<play id="{play.number}" date="" quantity="1" incomplete="0" nowinstats="0">\n'
            f'<item name="{title}" objectid="1"/><players>\n{players}</players></play>\n'
        )

    return "".join(
        f'<?xml version="1.0" encoding="utf-8"?><plays total="{len(plays)}" page="{at // 100 + 1}">\n'
        f"{''.join(map(element, plays[at : at + 100]))}</plays>\n"
        for at in range(0, len(plays), 100)
    )
