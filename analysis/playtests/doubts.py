"""Warnings about what may be slips in a log. They are stored, so they name a player only when asked to."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tabletop_balance.analysis.playtests import names
from tabletop_balance.analysis.playtests.plays import KEEPER, ROLE_JOINER, Play, Reading
from tabletop_balance.simulate.errors import listing

_MOST_SHOWN = 5
_COLOURS = "red blue green yellow black white orange purple pink brown grey gray teal natural"


def _some(items: Sequence[str]) -> str:
    return "; ".join(items[:_MOST_SHOWN]) + (f"; and {len(items) - _MOST_SHOWN:,} more" if items[_MOST_SHOWN:] else "")


def missing_pages(readings: Sequence[Reading]) -> Iterator[str]:
    promised = max(each.promised for each in readings)
    found = len({play.bgg_id or play.place for each in readings if each.promised for play in each.plays})
    if found < promised:
        yield f"BoardGameGeek counts {promised:,} plays, and the files hold {found:,}. Save the other pages too."


def unread_columns(headings: Sequence[str], show_names: bool) -> Iterator[str]:
    """A heading that is not understood may be a player's name."""
    if headings and show_names:
        yield f"Columns not read: {listing(dict.fromkeys(headings))}."
    elif headings:
        yield f"Columns not read: {len(headings):,}. --names lists them."


def _slips(used: Sequence[Play], keys: Mapping[str, str], field: str) -> list[tuple[str, str, Play, Play]]:
    """Near misses, each with its first play. Two names that met at a table are truly two."""
    pairs = list(names.near_misses(keys))
    suspects = {key for pair in pairs for key in pair}
    met: defaultdict[str, set[int]] = defaultdict(set)
    for number, play in enumerate(used if pairs else ()):
        for each in play.entrants:
            for key in map(names.key, getattr(each, field).split(ROLE_JOINER)):
                if key in suspects:
                    met[key].add(number)
    return [
        (keys[one], keys[other], used[min(met[one])], used[min(met[other])])
        for one, other in pairs
        if met[one] and met[other] and met[one].isdisjoint(met[other])
    ]


def _named(slips: Sequence[tuple[str, str, Play, Play]]) -> list[str]:
    return [f'"{one}" ({first.where}) and "{other}" ({second.where})' for one, other, first, second in slips]


def similar_characters(used: Sequence[Play], characters: Mapping[str, str]) -> Iterator[str]:
    if slips := _slips(used, characters, "character"):
        yield f"Characters with nearly the same name are counted apart: {_some(_named(slips))}. Correct any slip."


def similar_players(used: Sequence[Play], people: Mapping[str, str], show_names: bool) -> Iterator[str]:
    if slips := _slips(used, people, "player"):
        shown = _named(slips) if show_names else [f"{first.where} and {second.where}" for _, _, first, second in slips]
        hint = "" if show_names else " --names shows them."
        yield f"Players with nearly the same name are counted apart: {_some(shown)}. Correct any slip.{hint}"


def repeated_plays(used: Sequence[Play]) -> Iterator[str]:
    """Plays with ids or numbers of their own are different. Others are suspect if their scores or people match."""
    first: dict[object, Play] = {}
    repeats = []
    for before, play in zip([None, *used], used, strict=False):
        has_scores = any(each.score for each in play.entrants)
        has_people = len({each.player for each in play.entrants} - {"", KEEPER}) > 1
        if play.uuid or play.bgg_id or not (has_scores or has_people or play.number):
            continue
        if has_scores or play.date or play.number:
            table = frozenset(
                (names.key(e.player), names.key(e.character), e.seat, e.won, e.score) for e in play.entrants
            )
            scope = "" if has_scores or play.date else play.file  # Each file may number its plays from 1.
            earlier = first.setdefault((table, play.version, play.date, play.number, scope), play)
        else:
            earlier = before if before and (before.entrants, before.version) == (play.entrants, play.version) else play
        if earlier is not play:
            repeats.append(f"{play.where} repeats {earlier.place if earlier.file == play.file else earlier.where}")
    if repeats:
        yield f"Some plays look repeated, and are all counted: {_some(repeats)}. Remove any that was logged twice."


def impossible_seats(affected: Sequence[Play]) -> Iterator[str]:
    if affected:
        places = _some([play.where for play in affected])
        yield f"Some plays have a seat taken twice or beyond the table, and count without their seats: {places}."


def colours(characters: Mapping[str, str]) -> Iterator[str]:
    if len(characters) > 1 and set(characters) <= set(_COLOURS.split()):
        yield "Every character is named as a colour. If they are only the pieces' colours, ignore their verdicts."
