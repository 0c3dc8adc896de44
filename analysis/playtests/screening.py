"""Decides who won each play, or why it cannot be used."""

from collections.abc import Sequence

from tabletop_balance.analysis.playtests import names, plays, sides
from tabletop_balance.analysis.playtests.plays import DIARY, Entrant, Play
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, TEAMS


def screen(logged: Sequence[Play], *, lowest_wins: bool) -> list[str]:
    """Marks the winners and settles the seats of one game's plays, or sets them aside. Returns what it assumed."""
    marks_winners = {play.file for play in logged if any(each.won for each in play.entrants)}
    by_score: set[str] = set()
    for play in logged:
        if play.ending == RIVALS and any(each.team for each in play.entrants):
            play.ending = sides.declared(play.entrants)
            if play.ending == COOPERATIVE and play.file not in marks_winners:
                play.set_aside = play.set_aside or plays.NO_WINNER
        play.set_aside = play.set_aside or _unfit_table(play)
        if not play.set_aside and play.ending in (RIVALS, TEAMS) and not any(each.won for each in play.entrants):
            if any(each.rank for each in play.entrants):
                play.entrants = [each._replace(won=each.rank == 1) for each in play.entrants]
            elif play.file not in marks_winners and any(each.score for each in play.entrants):
                is_lowest = lowest_wins or play.lowest_wins
                play.set_aside = _mark_best_score(play, is_lowest)
                by_score.add("lowest" if is_lowest else "highest")
        play.set_aside = play.set_aside or _unfit_result(play)
    assumed = [f"No winners are marked, so the {end} score wins." for end in sorted(by_score)]
    assumed += sides.recognise(logged, marks_winners)
    for play in (play for play in logged if play.ending == TEAMS and not play.set_aside):
        if sum(any(each.won for each in team) for team in sides.teams_of(play)) > 1:
            play.set_aside = plays.SEVERAL_TEAMS
    if any(play.ending == COOPERATIVE and not (play.set_aside or play.entrants[0].won) for play in logged):
        assumed.append("A co-operative play that nobody won counts as lost.")
    return assumed


def _unfit_table(play: Play) -> str:
    size = len(play.entrants)
    if not size:
        return plays.NO_PLAYERS
    if size == 1 and play.ending not in (COOPERATIVE, DIARY):
        return plays.ALONE
    return plays.CROWD if size > plays.MOST_AT_A_TABLE else ""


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


def _unfit_result(play: Play) -> str:
    entrants, winners = play.entrants, [each for each in play.entrants if each.won]
    if play.ending == DIARY:
        return ""
    if play.ending == COOPERATIVE:
        return plays.SPLIT_TABLE if 0 < len(winners) < len(entrants) else ""
    if not winners:
        return plays.NO_WINNER
    people = [name for each in entrants if (name := names.person(each.player))]
    if len(set(people)) < len(people):
        # One tester may play several hands. Anything else is a copied row, or two plays under one number.
        hands = {(names.person(each.player), names.key(each.character), each.seat) for each in entrants}
        if len(winners) > 1 or len(hands) < len(entrants):
            return plays.LISTED_TWICE
    return ""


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
