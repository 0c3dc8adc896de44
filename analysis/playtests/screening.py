"""Decides who won each play or why it cannot be used, and whether it was played in teams or co-operatively."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from tabletop_balance.analysis.playtests import names, plays, winners
from tabletop_balance.analysis.playtests.plays import DIARY, Entrant, Play
from tabletop_balance.analysis.playtests.record import NO_SIZE, Count, Joint
from tabletop_balance.analysis.results.run import CHARACTER, SEAT, TABLE, TEAM
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS, TEAMS

_SLIPS = 0.1  # The share of its plays in which a side's members may be logged with different results.
_MOSTLY, _SURE_OF_TEAMS = 0.8, 5
_HABIT = 0.6  # How far from a random deal toward always a player must be, to count as keeping to a side.

Subject = tuple[str, str]  # What it is, and its key.


def screen(logged: Sequence[Play], *, lowest_wins: bool) -> list[str]:
    """Marks the winners and settles the seats of one game's plays, or sets them aside. Returns what it assumed."""
    marks_winners = {play.file for play in logged if any(each.won for each in play.entrants)}
    by_score: set[str] = set()
    for play in logged:
        if play.ending == RIVALS and any(each.team for each in play.entrants):
            play.ending = declared(play.entrants)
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
    assumed += recognise(logged, marks_winners)
    for play in (play for play in logged if play.ending == TEAMS and not play.set_aside):
        if sum(any(each.won for each in team) for team in teams_of(play)) > 1:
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


def declared(entrants: Sequence[Entrant]) -> str:
    """The ending that the log's own team names give."""
    teams = [key for each in entrants if (key := names.key(each.team))]
    if len(teams) == len(entrants) > 1 and len(set(teams)) == 1:
        return COOPERATIVE
    return TEAMS if len(set(teams)) < len(teams) else RIVALS


def recognise(logged: Sequence[Play], marked_files: Collection[str]) -> list[str]:
    """Finds the endings that only the results give away. Returns what it assumed."""
    rivals = [play for play in logged if play.ending == RIVALS and not play.set_aside]
    together = [play for play in rivals if all(each.won for each in play.entrants)]
    if 2 * len(together) > len(rivals):  # Now and then, a win for all is only a draw.
        for play in logged:
            is_lost_or_alone = play.set_aside in (plays.NO_WINNER, plays.ALONE)
            if play.ending == RIVALS and (is_lost_or_alone or not play.set_aside):
                if len({each.won for each in play.entrants}) == 1 and play.file in marked_files:
                    play.ending, play.set_aside = COOPERATIVE, ""
                elif all(each.won for each in play.entrants):
                    play.set_aside = plays.EVERYONE_WON
        return ["Mostly all win or nobody does, so the game is taken as co-operative."]
    if sides := _sides(rivals):
        for play in rivals:
            held = [names.key(each.character) for each in play.entrants]
            if len(set(held)) > 1 and any(held.count(side) > 1 for side in sides.intersection(held)):
                play.ending, play.entrants = TEAMS, [each._replace(team=each.character) for each in play.entrants]
        return ["Players of one role win together, so roles are taken as teams."]
    shared = [play for play in rivals if 1 < sum(each.won for each in play.entrants) < len(play.entrants)]
    if len(shared) >= max(_SURE_OF_TEAMS, _MOSTLY * len(rivals)):
        for play in rivals:
            play.ending, play.entrants = TEAMS, [each._replace(team=str(int(each.won))) for each in play.entrants]
        return ["Most plays have several winners, so winners and losers are taken as two teams."]
    return []


def _sides(rivals: Sequence[Play]) -> set[str]:
    """The characters that several players hold at once, and that then win as one."""
    joined: Counter[str] = Counter()
    parted: Counter[str] = Counter()
    for play in rivals:
        held = [names.key(each.character) for each in play.entrants]
        if 1 < len(set(held)) < len(held):
            for key in {key for key in held if key and held.count(key) > 1}:
                results = {each.won for each, own in zip(play.entrants, held, strict=True) if own == key}
                parted[key] += len(results) > 1
                joined[key] += results == {True} and not all(each.won for each in play.entrants)
    return {key for key, wins in joined.items() if wins and parted[key] <= _SLIPS * wins}


def teams_of(play: Play) -> list[list[Entrant]]:
    """A player without a team is a team of one."""
    found = defaultdict(list)
    for place, each in enumerate(play.entrants):
        found[names.key(each.team) or place].append(each)
    return list(found.values())


def _is_name(label: str) -> bool:
    return len(names.key(label).removeprefix("team").strip("0123456789#")) > 1


def _team_name(members: Sequence[Entrant], people: Collection[str] | None) -> str:
    """Its label, or else the role that all its members have. A number means nothing, and a label may name people."""
    label = members[0].team
    words = {names.key(label), *map(names.key, label.replace("'s", "").split())}
    if _is_name(label) and (people is None or (len(winners.split(label)) == 1 and not any(w in people for w in words))):
        return label
    return members[0].character if len({names.key(each.character) for each in members}) == 1 else ""


def _parts(
    play: Play, people: Collection[str] | None
) -> Iterator[tuple[str, str, bool, float | None, Sequence[Entrant]]]:
    """Each thing that took part: what it is, its name, whether it won, its fair share, and who had it."""
    if play.ending == DIARY:
        own = play.entrants[0]
        yield from ((CHARACTER, role, own.won, None, ()) for role in own.character.split(plays.ROLE_JOINER))
        yield SEAT, str(own.seat or ""), own.won, None, ()
        return
    teams = [play.entrants] if play.ending == COOPERATIVE else teams_of(play)
    # Between teams of different sizes, a character's or a seat's due depends on how the teams are dealt.
    fair = 1 / len(teams) if len(teams) > 1 and len(set(map(len, teams))) == 1 else None
    for members in teams:
        won = any(each.won for each in members)
        name = TABLE if play.ending == COOPERATIVE else _team_name(members, people)
        yield (TABLE, name, won, None, ()) if play.ending == COOPERATIVE else (TEAM, name, won, 1 / len(teams), members)
        holders = defaultdict(list)
        for each in members:
            for role in each.character.split(plays.ROLE_JOINER):
                holders[names.key(role)].append(each)
            if each.seat and fair:
                yield SEAT, str(each.seat), won, fair, [each]
        yield from ((CHARACTER, key, won, fair, own) for key, own in holders.items() if key != names.key(name))


def _parties(used: Sequence[Play], cast: Collection[str]) -> dict[str, str]:
    """Stand-ins for the names of teams that nobody ever left for another. Those may name people, as a club's does."""
    joined: defaultdict[str, set[str]] = defaultdict(set)
    teams: dict[str, None] = {}
    for each in (each for play in used if play.may_name_parties and play.ending == TEAMS for each in play.entrants):
        if _is_name(each.team):
            teams[names.key(each.team)] = None
            joined[names.person(each.player)].add(names.key(each.team))
    sides = {team for player, own in joined.items() if player and len(own) > 1 for team in own}
    hidden = [team for team in teams if team not in sides and team not in cast]
    return {team: names.stand_in(number, "Team") for number, team in enumerate(hidden)}


def count(
    used: Sequence[Play], characters: Mapping[str, str], hidden_people: Collection[str] | None, cast: Collection[str]
) -> list[Joint]:
    """`characters` has their names by key, and `cast` the keys of a run's characters and teams.

    `hidden_people` has the keys that must not show in a team's name, if any.
    """
    parties = {} if hidden_people is None else _parties(used, cast)
    versions = names.spellings(play.version for play in used)
    groups = defaultdict(list)
    for play in used:
        groups[names.key(play.version), play.ending].append(play)
    return [
        Joint(versions.get(version, ""), ending, *_counted(groups[version, ending], characters, hidden_people, parties))
        for version, ending in sorted(groups, key=lambda each: (names.naturally(each[0]), each))
    ]


def _counted(
    group: Sequence[Play], characters: Mapping[str, str], people: Collection[str] | None, parties: Mapping[str, str]
) -> tuple[list[list[int]], list[Count]]:
    results: defaultdict[tuple[int, str, str], list[tuple[bool, float | None]]] = defaultdict(list)
    had: defaultdict[Subject, Counter[str]] = defaultdict(Counter)
    spelling: dict[str, str] = {}
    has_sizes = all(len(play.entrants) > 1 or play.ending != DIARY for play in group)
    sizes = [len(play.entrants) if has_sizes else NO_SIZE for play in group]
    for play, size in zip(group, sizes, strict=True):
        for by, name, won, fair, holders in _parts(play, people):
            if key := names.key(name):
                spelling.setdefault(key, parties.get(key) or names.tidy(name))
                results[size, by, key].append((won, fair))
                had[by, key].update(names.person(each.player) for each in holders)
    tied = _kept_to(group, had)
    counts = []
    for (size, by, key), own in sorted(results.items(), key=lambda item: (*item[0][:2], names.naturally(item[0][2]))):
        shares = [fair for _, fair in own if fair is not None]
        fair = sum(shares) / len(own) if len(shares) == len(own) else None
        name = characters.get(key, spelling[key]) if by in (CHARACTER, TEAM) else key
        counts.append(Count(size, by, name, len(own), sum(won for won, _ in own), fair, by in tied))
    return [list(each) for each in sorted(Counter(sizes).items())], counts


def _kept_to(group: Sequence[Play], had: Mapping[Subject, Counter[str]]) -> set[str]:
    """The kinds of subject of which one mostly goes to one player. That player's skill then colours its rivals too."""
    played = Counter(names.person(each.player) for play in group for each in play.entrants)
    found = set()
    for (by, _), holders in had.items():
        by_chance = holders.total() / played.total()
        for player, times in holders.items():
            is_habit = times / played[player] >= by_chance + _HABIT * (1 - by_chance)
            if player and is_habit and 2 * times > len(group):
                found.add(by)
    return found
