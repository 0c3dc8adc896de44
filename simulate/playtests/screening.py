"""Decides who won each play, or why it cannot be used."""

from collections.abc import Sequence

from tabletop_balance.simulate.playtests import names, plays
from tabletop_balance.simulate.playtests.plays import Entrant, Play


def screen(logged: Sequence[Play], *, lowest_wins: bool) -> list[str]:
    """Marks the winners and settles the seats of one game's plays, or sets them aside. Returns what it assumed."""
    marks_winners = {play.file for play in logged if any(each.won for each in play.entrants)}
    seen: set[str] = set()
    by_score: set[str] = set()
    for play in logged:
        if play.identity in seen:
            play.set_aside = plays.COPY
        elif play.identity:
            seen.add(play.identity)
        play.set_aside = play.set_aside or _unfit_table(play.entrants)
        if not play.set_aside and not any(each.won for each in play.entrants):
            if any(each.rank for each in play.entrants):
                play.entrants = [each._replace(won=each.rank == 1) for each in play.entrants]
            elif play.file not in marks_winners and any(each.score for each in play.entrants):
                is_lowest = lowest_wins or play.lowest_wins
                play.set_aside = _mark_best_score(play, is_lowest)
                by_score.add("lowest" if is_lowest else "highest")
        play.set_aside = play.set_aside or _unfit_result(play.entrants)
    _set_aside_joint_wins([play for play in logged if not play.set_aside])
    return [f"No winners are marked, so the {end} score wins." for end in sorted(by_score)]


def _unfit_table(entrants: Sequence[Entrant]) -> str:
    if len(entrants) < 2:
        return plays.ALONE if entrants else plays.NO_PLAYERS
    if len(entrants) > plays.MOST_AT_A_TABLE:
        return plays.CROWD
    if teams := [names.key(each.team) for each in entrants if each.team]:
        if len(teams) == len(entrants) and len(set(teams)) == 1:
            return plays.COOPERATIVE
        if len(set(teams)) < len(teams):
            return plays.TEAMS
    return ""


def _mark_best_score(play: Play, is_lowest: bool) -> str:
    def winners(dots_group: bool) -> list[bool]:
        scores = [plays.score(each.score, dots_group=dots_group) for each in play.entrants]
        known = [each for each in scores if each is not None]
        if len(known) < len(scores):
            return []
        best = min(known) if is_lowest else max(known)
        return [each == best for each in known]

    if not (won := winners(False)):
        return plays.NO_SCORE
    if any("." in each.score for each in play.entrants) and won != winners(True):
        return plays.UNCLEAR_SCORE
    if all(won) and plays.score(play.entrants[0].score) == 0:
        return plays.NO_WINNER
    play.entrants = [each._replace(won=True) if mark else each for each, mark in zip(play.entrants, won, strict=True)]
    return ""


def _unfit_result(entrants: Sequence[Entrant]) -> str:
    winners = [each for each in entrants if each.won]
    if not winners:
        return plays.NO_WINNER
    people = [name for each in entrants if (name := names.person(each.player))]
    if len(set(people)) < len(people):
        # One tester may play several hands. Anything else is a copied row, or two plays under one number.
        hands = {(names.person(each.player), names.key(each.character), each.seat) for each in entrants}
        if len(winners) > 1 or len(hands) < len(entrants):
            return plays.LISTED_TWICE
    if 1 < len(winners) < len(entrants):
        sides = {names.key(each.character) for each in winners}
        losers = {names.key(each.character) for each in entrants if not each.won}
        if len(sides) == 1 and sides.isdisjoint({"", *losers}):
            return plays.TEAMS
    return ""


def _set_aside_joint_wins(usable: Sequence[Play]) -> None:
    """Now and then, a win for all is a draw. As the usual result, it is a co-operative game."""
    joint = [play for play in usable if all(each.won for each in play.entrants)]
    if 2 * len(joint) > len(usable):
        for play in joint:
            play.set_aside = plays.EVERYONE_WON


def seats(entrants: Sequence[Entrant]) -> list[int] | None:
    """From 1, with 0 where the log does not say. None if the seats given cannot all be right."""
    given = [each.seat for each in entrants]
    known, size = [each for each in given if each is not None], len(given)
    if not any(known):
        return [0] * size
    if len(set(known)) < len(known):
        return None
    if len(known) == size:  # They may count from 0, or skip an empty chair.
        order = sorted(known)
        return [order.index(each) + 1 for each in known]
    if min(known) < 1 or max(known) > size:
        return None
    last = size * (size + 1) // 2 - sum(known) if len(known) == size - 1 else 0
    return [each or last for each in given]
