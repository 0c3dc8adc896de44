"""From files to the record of one game's plays."""

import contextlib
import gc
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from tabletop_balance.analysis.playtests import (
    bgg,
    bgstats,
    comparison,
    doubts,
    headings,
    merging,
    names,
    plays,
    screening,
    spreadsheet,
)
from tabletop_balance.analysis.playtests.plays import DIARY, KEEPER, Play, Reading
from tabletop_balance.analysis.playtests.record import UNKNOWN, Record, SetAside, Tables
from tabletop_balance.analysis.playtests.spreadsheet import NUMBERS_ARE_SEATS
from tabletop_balance.analysis.results.run import Run
from tabletop_balance.simulate.ending import COOPERATIVE, RIVALS
from tabletop_balance.simulate.errors import BalanceError, listing, suggestion, warn
from tabletop_balance.simulate.spreadsheets.encoding import decode

MOST_CHARACTERS, MOST_VERSIONS = 500, 200
_MOST_LISTED = 8
_SURE_OF_ORDER = 8
MOST_MEGABYTES = 200
MOST_SHEET_MEGABYTES = 50
_JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
# A browser puts a sentence of its own before the XML that it shows.
_XML = re.compile(rb"\s*<[?!a-zA-Z]|This XML file")


def read_logs(
    logs: Sequence[str | Path],
    *,
    game: str | None = None,
    against: Run | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    lowest_wins: bool = False,
    show_names: bool = False,
    margin: float = 1.0,
) -> Record:
    """`columns` gives the designer's own headings by field, and `margin` is in percentage points."""
    if not logs:
        raise BalanceError("no log was given. Name a CSV, XLSX, BG Stats or BoardGameGeek file.")
    mapping = headings.checked(columns or {})
    is_pooled = names.key(mapping.get("version", "")) == "none"
    if is_pooled:
        del mapping["version"]
    games = list(against.manifest.games.values()) if against else []
    cast = [name for each in games for name in (*each.characters, *each.ending.teams)]
    short_names = _short_names(logs)
    with _collector_paused():
        readings = [_read(each, name, mapping, sheet) for each, name in zip(logs, short_names, strict=True)]
        for play in (play for reading in readings for play in reading.plays):
            if is_pooled:
                play.version = ""
            if play.ending == DIARY and games and all(each.ending.band for each in games):
                # In a co-operative game, one player's result is the table's.
                play.ending = COOPERATIVE
                play.entrants = [each._replace(won=play.entrants[0].won) for each in play.entrants]
        record = record_of(readings, game, lowest_wins=lowest_wins, show_names=show_names, margin=margin, cast=cast)
        del readings
    record = replace(record, files=short_names)
    if against is not None:
        record = comparison.set_against(record, against)
    for message in record.warnings:
        warn(message)
    return record


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Python would otherwise search a long log's millions of objects for cycles, again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def record_of(
    readings: Sequence[Reading],
    game: str | None,
    *,
    lowest_wins: bool,
    show_names: bool,
    margin: float,
    cast: Collection[str] = (),
) -> Record:
    """`cast` has names that are known to be characters' or teams'."""
    merging.merge(readings)
    cast = {names.key(name) for name in (*cast, *(name for reading in readings for name in reading.characters))}
    everything = [play for reading in readings for play in reading.plays]
    title, logged = _one_game(everything, game)
    assumptions = [
        *(each for r in readings for each in r.assumptions),
        *screening.screen(logged, lowest_wins=lowest_wins),
    ]
    used = [play for play in logged if not play.set_aside]
    set_aside = [
        SetAside(play.file, play.place, play.set_aside or plays.QUANTITY, play.quantity - (not play.set_aside))
        for play in logged
        if play.set_aside or play.quantity > 1
    ]
    if not used:
        raise _nothing_usable(logged, set_aside)
    if (versions := len({names.key(play.version) for play in used})) > MOST_VERSIONS:
        raise BalanceError(
            f"{used[0].file} has {versions:,} versions, and the limit is {MOST_VERSIONS}. "
            "Give --column version=none to judge all the plays together."
        )
    if _lists_winners_first(used):
        assumptions = [each for each in assumptions if each != NUMBERS_ARE_SEATS]
        assumptions.append("The winner always stands first, so that order is not taken as the seats.")
        for play in used:
            if play.seats_are_guessed:
                play.entrants = [each._replace(seat=None) for each in play.entrants]
    rivals = [play for play in used if play.ending == RIVALS]
    seats = [screening.seats(play.entrants) for play in rivals]
    people = names.spellings(each.player for play in used for each in play.entrants)
    people = {key: name for key, name in people.items() if names.person(name)}
    held = Counter(each.character for play in used for each in play.entrants)
    characters = names.spellings(role for text in held.elements() for role in text.split(plays.ROLE_JOINER))
    characters = dict(sorted(characters.items(), key=lambda item: names.naturally(item[0])))
    unread = [heading for reading in readings for heading in reading.unread]
    if not show_names and (masked := _without_people(used, characters, cast)) != characters:
        characters = masked
        assumptions.append(
            "Names that may be people's show as Name A and so on. --names shows them, "
            "as does --against a run with those characters."
        )
    everyone = {*people, *(names.key(name) for reading in readings for name in reading.accounts)}
    joint = screening.count([p for p in used if p.ending != RIVALS], characters, None if show_names else everyone, cast)
    has_others = any(any(each or ()) for each in seats) or any(each.counts for each in joint)
    _check_subjects(used[0].file, len(characters), has_others, is_sheet=used[0].place.startswith("row"))
    hands, hand_of = _hands(held, list(characters))
    return Record(
        title=title,
        files=list(dict.fromkeys(play.file for play in logged)),
        margin=margin,
        players=list(people.values()) if show_names else _stand_ins(people.values()),
        has_names=show_names,
        characters=list(characters.values()),
        hands=hands,
        tables=_tables(rivals, seats, list(people), hand_of),
        joint=joint,
        set_aside=set_aside,
        other_games=sum(play.quantity for play in everything) - sum(play.quantity for play in logged),
        assumptions=list(dict.fromkeys([*assumptions, *doubts.unread_columns(unread, show_names)])),
        warnings=[
            *doubts.missing_pages(readings),
            *doubts.similar_characters(used, characters),
            *doubts.similar_players(used, people, show_names),
            *doubts.repeated_plays(used),
            *doubts.impossible_seats([play for play, each in zip(rivals, seats, strict=True) if each is None]),
            *doubts.colours(characters),
        ],
    )


def _one_game(everything: Sequence[Play], game: str | None) -> tuple[str, list[Play]]:
    """A play without a title belongs to the game asked for, unless its file gives other titles."""
    titles = names.spellings(play.title for play in everything)
    counts = Counter(names.key(play.title) for play in everything)
    if game is None and len(titles) > 1:
        ranked = sorted(titles, key=lambda key: -counts[key])
        shown = [f'"{titles[key]}" ({counts[key]:,})' for key in ranked[:_MOST_LISTED]]
        more = [f"{len(ranked) - len(shown):,} more"] if len(ranked) > len(shown) else []
        raise BalanceError(f"the log has plays of {listing([*shown, *more])}. Choose one with --game.")
    wanted = names.key(game) if game is not None else next(iter(titles), "")
    if game is not None and titles and wanted not in titles:
        likeliest = sorted(titles, key=lambda key: (wanted not in key, -counts[key]))
        hint = suggestion(game, titles.values())
        if not hint.endswith("?"):
            shown = [f'"{titles[key]}"' for key in likeliest[:_MOST_LISTED]]
            hint = f"It has {listing(shown)}"
            hint += ", among others." if len(titles) > _MOST_LISTED else "."
        raise BalanceError(f'the log has no plays of "{game}". {hint}')
    mixed = {play.file for play in everything if names.key(play.title) not in ("", wanted)}
    logged = [p for p in everything if (names.key(p.title) or ("?" if p.file in mixed else wanted)) == wanted]
    return titles.get(wanted) or names.tidy(game or ""), logged


def _nothing_usable(logged: Sequence[Play], set_aside: Sequence[SetAside]) -> BalanceError:
    if not logged:
        return BalanceError("the log holds no plays. Add some, or check that it is the right file.")
    reasons: Counter[str] = Counter()
    for each in set_aside:
        reasons[each.reason] += each.plays
    why = "; ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common(4))
    return BalanceError(
        f"no play can be used: {why}. The first is {logged[0].where}. A play needs its players, and who won."
    )


def _check_subjects(file: str, characters: int, has_others: bool, is_sheet: bool) -> None:
    if not characters and not has_others:
        fix = "Say which column has them, as in --column character=Hero." if is_sheet else "Log each player's role."
        raise BalanceError(f"{file} names no characters and no seats, so there is nothing to judge. {fix}")
    if characters > MOST_CHARACTERS:
        raise BalanceError(
            f"{file} names {characters:,} characters, and the limit is {MOST_CHARACTERS}. "
            "Check which column has them, and say so with --column character=HEADING."
        )


def _lists_winners_first(used: Sequence[Play]) -> bool:
    guessed = [play for play in used if play.seats_are_guessed]
    return len(guessed) >= _SURE_OF_ORDER and all(any(e.won and e.seat == 1 for e in p.entrants) for p in guessed)


def _stand_ins(people: Iterable[str]) -> list[str]:
    letters = map(names.stand_in, itertools.count())
    return [name if re.fullmatch(rf"{KEEPER}( \d+)?", name) else next(letters) for name in people]


def _without_people(used: Sequence[Play], characters: Mapping[str, str], cast: Collection[str]) -> dict[str, str]:
    """With stand-ins for the names that may be people's: those of neither `cast` nor a column of characters."""
    if not (unsure := [play for play in used if play.may_name_people]):
        return dict(characters)

    def keys(some: Iterable[Play]) -> dict[str, str]:
        texts = dict.fromkeys(each.character for play in some for each in play.entrants)
        return names.spellings(role for text in texts for role in text.split(plays.ROLE_JOINER))

    sure = {*cast, *keys(play for play in used if not play.may_name_people)}
    hidden = [key for key in keys(unsure) if key not in sure]
    shown = {key: name for key, name in characters.items() if key in sure}
    return shown | {key: names.stand_in(number, "Name") for number, key in enumerate(hidden)}


def _hands(texts: Iterable[str], characters: Sequence[str]) -> tuple[list[list[int]], dict[str, int]]:
    """The different sets of characters that one player held, and the place among them of each text."""
    place = {key: number for number, key in enumerate(characters)}
    held = {
        text: tuple(sorted({place[key] for role in text.split(plays.ROLE_JOINER) if (key := names.key(role))}))
        for text in texts
    }
    hands = {hand: number for number, hand in enumerate(sorted(set(held.values())))}
    return list(map(list, hands)), {text: hands[hand] for text, hand in held.items()}


def _tables(
    used: Sequence[Play], seats: Sequence[list[int] | None], people: Sequence[str], hand_of: Mapping[str, int]
) -> list[Tables]:
    versions = names.spellings(play.version for play in used)
    place = {key: number for number, key in enumerate(people)}
    found: dict[tuple[str, int], Tables] = {}
    for play, seated in zip(used, seats, strict=True):
        version, size = names.key(play.version), len(play.entrants)
        if (version, size) not in found:
            found[version, size] = Tables(versions.get(version, ""), size, [], [], [], [])
        tables = found[version, size]
        tables.seats.extend(seated or [0] * size)
        for each in play.entrants:
            tables.players.append(place.get(names.key(each.player), UNKNOWN))
            tables.hands.append(hand_of[each.character])
            tables.won.append(int(each.won))
    return [found[key] for key in sorted(found, key=lambda key: (names.naturally(key[0]), key))]


def _short_names(files: Sequence[str | Path]) -> list[str]:
    """What the results call each file. They are made to be sent, and a folder's name may be a person's."""
    return names.told_apart([Path(each).name for each in files])


def _read(file: str | Path, name: str, mapping: Mapping[str, str], tab: str | None) -> Reading:
    """`name` is its short name."""
    label, path = str(file), Path(file).expanduser()
    if re.match(r"https?:/", label):
        raise BalanceError(f"{label} is an address, and logs are read from saved files only. Save the page first.")
    start = _bytes(path, label, 4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    parse = bgstats.read if _JSON.match(start) else bgg.read if _XML.match(start) else None
    if parse is None and start.strip():
        parse = {".json": bgstats.read, ".xml": bgg.read}.get(path.suffix.lower())
    if start.startswith(b"Unauthorized"):
        raise BalanceError(f"{label} holds BoardGameGeek's refusal, and no plays. {bgg.SAVE_AGAIN}")
    if parse is None:
        return spreadsheet.read(path, label, name, mapping, tab, MOST_SHEET_MEGABYTES)
    if path.stat().st_size > MOST_MEGABYTES * 10**6:
        raise BalanceError(f"{label} is larger than {MOST_MEGABYTES} MB, the limit for a log. Export one game's plays.")
    reading = parse(decode(_bytes(path, label, MOST_MEGABYTES * 10**6), Path(label)).rstrip("\0\x1a"), label)
    for play in reading.plays:
        play.file = name
    return reading


def _bytes(path: Path, label: str, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise BalanceError(f"cannot read {label}: {error.strerror}. Check its name and folder.") from None
