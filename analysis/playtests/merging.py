"""Makes one log of several files, in which each person, game and play is there once."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from scipy.special import bdtrc

from tabletop_balance.analysis.playtests import names, plays
from tabletop_balance.analysis.playtests.plays import KEEPER, Play, Reading

_SAME_LOG = 0.9  # The share of plays that a copy still has after some corrections.
_BY_CHANCE = 1e-4
_MOST_TRIED = 50


def merge(readings: Sequence[Reading]) -> None:
    """Sets the copies aside. BG Stats' is the one kept, as it holds most, and else that of the longer file."""
    ranked = sorted(readings, key=lambda each: (not any(play.uuid for play in each.plays), -len(each.plays)))
    _link_ids(ranked)
    if len(ranked) > 1:
        _link_people(ranked)
        _link_titles(ranked)
        _link_contents(ranked)
        _part_keepers(readings)


def _link_ids(readings: Sequence[Reading]) -> None:
    first: dict[tuple[str, str], Play] = {}
    for play in (play for reading in readings for play in reading.plays):
        for mark in (("uuid", play.uuid), ("bgg", play.bgg_id)):
            original = first.setdefault(mark, play) if mark[1] else play
            # Two plays of one BG Stats export are two, even if they link to one on BoardGameGeek.
            if original is not play and (mark[0] == "uuid" or not play.uuid or play.file != original.file):
                play.set_aside, play.title = plays.COPY, original.title


def _link_people(readings: Sequence[Reading]) -> None:
    """By an id, a username or else a name. Those whom one file tells apart stay apart."""
    known: dict[str, str] = {}
    for reading in readings:
        marks = {name: [*filter(None, map(names.key, each))] for name, each in reading.accounts.items()}
        renamed: dict[str, str] = {}
        taken: set[str] = set()
        for last in (-1, None):  # The last mark is only a name, so all the surer ones go first.
            for name, own in marks.items():
                same = next((known[each] for each in own[:last] if each in known and known[each] not in taken), None)
                if same and name not in renamed:
                    renamed[name] = same
                    taken.add(same)
        for name, own in marks.items():
            if name not in renamed:
                renamed[name] = f"{name} ({reading.plays[0].file})" if name in taken and reading.plays else name
            known.update({each: renamed[name] for each in own if each not in known})
        _rename(reading, {old: new for old, new in renamed.items() if old != new})


def _rename(reading: Reading, renamed: Mapping[str, str]) -> None:
    for play in reading.plays if renamed else ():
        play.entrants = [each._replace(player=renamed.get(each.player, each.player)) for each in play.entrants]


def _link_titles(readings: Sequence[Reading]) -> None:
    """A game may have been given another name in BG Stats."""
    everything = [play for reading in readings for play in reading.plays if play.bgg_game]
    titles = {play.bgg_game: play.title for play in reversed(everything) if play.uuid}
    for play in everything:
        if not play.uuid and play.set_aside != plays.COPY:
            play.title = titles.get(play.bgg_game, play.title)


def _part_keepers(readings: Sequence[Reading]) -> None:
    kept = [
        r for r in readings if any(p.entrants[0].player == KEEPER for p in r.plays if p.entrants and not p.set_aside)
    ]
    for number, reading in enumerate(kept[1:], 2):
        _rename(reading, {KEEPER: f"{KEEPER} {number}"})


Content = tuple[tuple[str, str, bool, str], ...]


def _content(play: Play) -> Content:
    return tuple(sorted((names.person(e.player), names.key(e.character), e.won, e.score) for e in play.entrants))


def _day(play: Play) -> str:
    """An app adds the time of day, and so does a workbook."""
    return play.date[:10] if play.date[4:5] == "-" else play.date


def _link_contents(readings: Sequence[Reading]) -> None:
    """A play of one file stands for one play at most of another, so two that are alike within a file both count."""
    days = [_by_day(reading) for reading in readings]
    for earlier, later in itertools.combinations(days, 2):
        pairs = list(_alike(earlier, later))
        is_copy = bool(pairs) and _is_same_log(earlier, later, pairs)
        for original, play in pairs:
            if is_copy or _is_distinctive(play):
                play.set_aside, play.title = plays.COPY, original.title or play.title


Days = Mapping[str, Sequence[Play]]


def _by_day(reading: Reading) -> Days:
    """Without a date, by a play's number or else its place in the file."""
    found = defaultdict(list)
    for place, play in enumerate(reading.plays):
        if play.set_aside != plays.COPY:
            found[_day(play) or f"#{play.number or place + 1}"].append(play)
    return found


def _alike(earlier: Days, later: Days) -> Iterator[tuple[Play, Play]]:
    for day in earlier.keys() & later.keys():
        waiting = defaultdict(list)
        for play in reversed(earlier[day]):
            waiting[_content(play)].append(play)
        for play in later[day]:
            same = waiting[_content(play)]
            for at in range(len(same))[::-1][:_MOST_TRIED]:
                if not _differ(same[at], play):
                    yield same.pop(at), play
                    break


def _differ(one: Play, other: Play) -> bool:
    """In something that both of them give."""
    fields = ("uuid", "bgg_id", "number", "title", "version")
    given = [(names.key(getattr(one, field)), names.key(getattr(other, field))) for field in fields]
    return any(mine and theirs and mine != theirs for mine, theirs in given)


def _is_distinctive(play: Play) -> bool:
    """Other people may well get the same result with the same characters on the same day."""
    people = {names.person(each.player) for each in play.entrants if each.player != KEEPER} - {""}
    return bool(play.date) and len(people) > 1


def _is_same_log(earlier: Days, later: Days, pairs: Sequence[tuple[Play, Play]]) -> bool:
    """Whether two files agree wholly, or more than two logs of one game would by chance."""
    sizes = [sum(map(len, each.values())) for each in (earlier, later)]
    if len(pairs) == max(sizes) or (len(pairs) == min(sizes) > 2 and all(play.date for _, play in pairs)):
        return True
    compared = sum(min(len(earlier[day]), len(later[day])) for day in earlier.keys() & later.keys())
    kinds = Counter(_content(play) for each in (earlier, later) for day in each.values() for play in day)
    chance = sum(count**2 for count in kinds.values()) / kinds.total() ** 2
    return len(pairs) >= _SAME_LOG * compared and bdtrc(len(pairs) - 1, compared, chance) < _BY_CHANCE
