"""Reads a log kept from one player's side: a row says what they played, perhaps against what, and how it went."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tabletop_balance.analysis.playtests import headings, names, plays, winners
from tabletop_balance.analysis.playtests.headings import MINE, OTHER, PLACED, WINNER, Column, Columns
from tabletop_balance.analysis.playtests.plays import DIARY, KEEPER, Entrant, Play, position
from tabletop_balance.analysis.playtests.winners import DRAW, NO, NOBODY, UNFINISHED, YES
from tabletop_balance.simulate.errors import BalanceError

_ME = frozenset(("me", "i", "myself", "mine", "us", "we"))
_THEM = frozenset(("them", "they", "theirs", "opponent", "opp", "other", "him", "her", "enemy"))
_RESULTS = YES | NO | DRAW | NOBODY | UNFINISHED | _ME | _THEM
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{{2,4}}|\d\d?[- ]{_MONTH}|{_MONTH}[- ]\d\d?", re.IGNORECASE
)
_OWN_RESULT = re.compile(
    r"(?:I |we )?(won|win|lost|loss|draw|tied?)(?: (?:by|on|to|at|in|with|after) |$)", re.IGNORECASE
)
_WHO_WON = re.compile(r"(.{1,200}) (?:won|wins)", re.IGNORECASE)
_LONGEST_MATCH = 4  # Games won, in a best of seven.
_SURE_OF_PEOPLE = 8  # In fewer plays, it may be chance that the keeper met none of their own characters.
_MOSTLY = 0.8
_LISTED = ("player", "character", "seat", "score")


def _place(cell: str) -> int:
    """A finishing place, or 0. `P2` is a player."""
    return 0 if cell[:1] in "pP" else position(cell) or 0


def are_results(cells: Sequence[str]) -> bool:
    """Whether most say how a play went for somebody, as `Loss`, `2-1` and `3rd` do, and do not name a winner."""
    given = list(filter(None, cells))
    known = {
        cell
        for cell in set(given)
        if winners.mark(_without_remarks(cell)) in _RESULTS or _place(cell) or _DATE.fullmatch(cell)
    }
    return 2 * sum(cell in known for cell in given) > len(given)


def _theirs(log: Columns) -> list[Column]:
    """The columns that name opponents."""
    return [c for c in log.places if c.field == "others" or (c.side == OTHER and c.field in ("player", "character"))]


def _named(*cells: str) -> set[str]:
    """The keys of all that the cells may name, whole or as lists."""
    return {names.key(name) for cell in cells for name in (cell, *winners.split(cell))} - {""}


def has_every_side(log: Columns) -> bool:
    """Whether the opponents have rows of their own under the play's number. It is then a row for each player."""
    if not (theirs := _theirs(log)) or not (log.has("play") or log.has("game")):
        return False
    headers = log.row_headers()
    tables: defaultdict[object, list[set[str]]] = defaultdict(list)
    for header, *own in zip(headers, log.cells("player"), log.cells("character"), strict=True):
        tables[header].append(set(map(names.key, map(str, own))))
    met = list(map(_named, log.cells(*theirs[0])))
    seen = {header: set[str]().union(*rows) for header, rows in tables.items() if any(row != rows[0] for row in rows)}
    found = sum(bool(header[0] and each & seen.get(header, set())) for header, each in zip(headers, met, strict=True))
    return found >= _MOSTLY * len(headers)


def fits(log: Columns) -> bool:
    """For a log whose headings could also be those of the winner and the others."""
    if not log.has("winner") or any(column.side in (WINNER, PLACED) for column in log.places):
        return False
    cells, theirs = log.cells("winner"), _theirs(log)
    if not theirs:
        return log.has("character") and not log.has("characters") and are_results(cells)
    if log.has("player") or (not headings.names_the_winner(log.heading(Column("winner"))) and log.has("character")):
        return True
    met = [_named(*row) for row in zip(*(log.cells(*each) for each in theirs), strict=True)]
    if are_results(cells):  # Unless the characters are called X and Y, or 1 and 2.
        return set[str]().union(*met).isdisjoint(map(names.key, cells))
    # Under `winner` and `others` the winner is not among the others, nor named again as a character.
    rows = zip(map(names.key, cells), log.cells("character"), met, strict=True)
    return 2 * sum(winner in row | _named(own) | _ME | _THEM for winner, own, row in rows) > len(cells)


def refuse_dates(log: Columns, column: Column) -> None:
    """Only some scores become dates, so leaving those plays out would skew the rest."""
    for row, cell in zip(log.rows, log.cells(*column), strict=True):
        if _DATE.fullmatch(cell):
            problem = (
                f'"{cell[:20]}" is a date, which a spreadsheet may have made of a score such as 2-1. '
                "Format the column as text and type the scores again, or write Win and Loss."
            )
            raise log.table.error(row, log.places[column], problem)


def results(log: Columns, column: Column) -> list[str]:
    """Each row's result as a mark, or else as it stands. What a number or a blank means depends on the others."""
    refuse_dates(log, column)
    cells = log.cells(*column)
    if column == Column("winner") and log.has("lost") and any(map(str.isdecimal, log.cells("lost"))):
        cells = _matches(log)
    meaning = {cell: winners.mark(_without_remarks(cell)) for cell in set(cells)}
    marks = set(meaning.values())
    later = {cell for cell in meaning if _place(cell) > 1}
    if later and ("0" in marks or headings.counts_wins(log.heading(column))):
        raise BalanceError(
            f'{log.table.source}: "{log.heading(column)}" holds {min(later)}, which may be points, games won or a '
            "place. Write each result as Win, Loss or Draw, or as a score such as 2-1."
        )
    meaning |= {cell: "win" if _place(cell) == 1 else "loss" for cell in meaning if _place(cell)}
    if "-1" in marks:
        meaning |= {"-1": "loss", "0": "draw"}
    if "" in marks and marks - {""} <= YES | DRAW:
        meaning |= {cell: "loss" for cell, mark in meaning.items() if not mark}
        log.reading.assumptions.append("No loss is marked, so a blank result is taken as one.")
    return [meaning[cell] if meaning[cell] in _RESULTS else _without_remarks(cell) for cell in cells]


def _without_remarks(cell: str) -> str:
    """`I lost on time` as `lost`, and `Moss won` as `Moss`."""
    found = _OWN_RESULT.match(cell) or _WHO_WON.fullmatch(cell)
    return found[1] if found else cell


def _matches(log: Columns) -> list[str]:
    """From columns of the games won and lost, each row's score."""
    scores = []
    for row, won, lost in zip(log.rows, log.cells("winner"), log.cells("lost"), strict=True):
        if any(each.isdecimal() and (len(each) > 1 or int(each) > _LONGEST_MATCH) for each in (won, lost)):
            problem = "these look like totals of many plays. Give each play a row of its own, with its result."
            raise log.table.error(row, log.places[Column("winner")], problem)
        scores.append(f"{won or 0}-{lost or 0}" if won or lost else "")
    return scores


def crown(play: Play, result: str, own: int = 0) -> None:
    """`result` is one of `results`, for the entrant at `own`. Where it leaves the winner open, nobody is marked."""
    entrants, plain = play.entrants, names.key(result)
    found: set[int] | None = set()
    if plain in YES | _ME:
        found = {own}
    elif plain in NO | _THEM:
        found = {1 - own} if len(entrants) == 2 else set()
    elif plain in DRAW:
        found = {0, 1} if len(entrants) == 2 else set()
    elif plain in UNFINISHED:
        play.set_aside = plays.INCOMPLETE
    elif not plain or plain in NOBODY:
        play.set_aside = plays.NO_WINNER
    elif (found := winners.find(entrants, result, [None] * len(entrants))) is None:
        play.set_aside = plays.UNKNOWN_RESULT
    play.entrants = [each._replace(won=at in (found or ())) for at, each in enumerate(entrants)]


def read(log: Columns) -> None:
    _settle_sides(log)
    slots = sorted({column.number for column in log.places if column.side == OTHER and column.field in _LISTED})
    others = [_opponents(log, number) for number in slots]
    column = _result_column(log)
    outcomes = results(log, column) if column else []
    rows = zip(log.row_headers(), log.entrants(), log.cells("players"), _turns(log), strict=True)
    for at, (header, own, size, turn) in enumerate(rows):
        met = [each for slot in others for each in slot[at]]
        if not (own.player or own.character or met or own.seat or turn):
            continue
        play = log.add(at, header)
        play.entrants = [own._replace(player=own.player or KEEPER, team="", rank=None), *met]
        size_given = int(size) if size.isdecimal() and len(size) < 3 else 2 if slots == [0] else 0
        play.entrants += [Entrant()] * (size_given - len(play.entrants))
        _seat(play, turn)
        if outcomes:
            crown(play, outcomes[at])
    _pair_mirrors(log.reading.plays)
    _find_diary(log, has_opponents=bool(slots), has_results=bool(outcomes))


def _settle_sides(log: Columns) -> None:
    """Leaves the keeper's columns without a side, and says of each of the opponents' what it holds."""
    own = {Column(c.field): place for c, place in log.places.items() if c.side == MINE}
    log.places = {c: place for c, place in log.places.items() if c.side != MINE} | own
    if not any(column.field == "character" for column in log.places):
        is_me = log.has("player") and names.key(log.heading(Column("player"))) == "me"
        if is_me and len(set(map(names.key, log.cells("player"))) - {""}) > 1:  # One person has one name.
            log.places[Column("character")] = log.places.pop(Column("player"))
        else:
            log.places = {c._replace(field="character") if c.field == "team" else c: n for c, n in log.places.items()}
    # `Opponent` and `Opponent 2` may hold people or characters. `Opponent's name` holds people.
    bare = {c: place for c, place in log.places.items() if c == Column("others") or (c.side == OTHER and c.number)}
    bare = {c: place for c, place in bare.items() if c.field in ("others", "player")}
    if not bare:
        return
    field = "character" if _are_characters(log, list(bare)) else "player"
    renamed = {Column(field, OTHER, c.number): place for c, place in bare.items()}
    log.places = renamed | {c: place for c, place in log.places.items() if c not in bare}


def _are_characters(log: Columns, bare: Sequence[Column]) -> bool:
    if any(column.side == OTHER and column.field == "character" for column in log.places):
        return False
    if Column("player", OTHER) in log.places:
        return True
    met = _named(*{cell for column in bare for cell in log.cells(*column)})
    own, people = (set(map(names.key, log.cells(field))) - {""} for field in ("character", "player"))
    if len(met & own) > len(met & people):
        return True
    heading = log.heading(bare[0])
    if met & people or (not own and (people or log.has("first") or log.has("seat"))):
        return False
    if len(own) > 1 and len(log.rows) >= _SURE_OF_PEOPLE:
        log.reading.assumptions.append(
            f'"{heading}" names none of the keeper\'s characters, so it is taken to name people. '
            'If it names characters, head it "Opponent\'s character".'
        )
        return False
    log.reading.assumptions.append(
        f'"{heading}" is taken to name characters. If it names people, head it "Opponent\'s name".'
    )
    log.may_name_people = True
    log.reading.characters |= set(log.cells("character"))
    return True


def _opponents(log: Columns, number: int) -> list[list[Entrant]]:
    """For each row. Only a plural heading makes a cell a list, as a deck may be called Red/Green."""
    columns = [Column(field, OTHER, number) for field in _LISTED]
    is_list = any(headings.is_plural(log.heading(each)) for each in columns[:2] if each in log.places)
    whole = set(map(names.key, log.cells("character"))) - {""}
    found = []
    for player, character, seat, score in zip(*(log.cells(*each) for each in columns), strict=True):
        table = Play("", "", [])
        if is_list and names.key(character) not in whole:
            winners.add_listed(table, [player, character, seat], False, is_list=True)
        if len(table.entrants) < 2 and (names.key(player) or names.key(character) or (score and not number)):
            table.entrants = [Entrant(player, character, position(seat), False, score)]
        found.append(table.entrants)
    return found


def _result_column(log: Columns) -> Column | None:
    """None where the two sides' scores decide."""
    for field in ("winner", "rank"):
        if log.has(field):
            return Column(field)
    if any(column.side == OTHER and column.field == "score" for column in log.places):
        return None
    if log.has("score") and any(winners.is_scoreline(each) or _DATE.fullmatch(each) for each in log.cells("score")):
        return Column("score")
    if log.has("position"):
        return Column("position")
    raise BalanceError(
        f"{log.table.source}, row {log.table.header.number}: the log is kept from one player's side, and does not say "
        'who won. Add a "result" column with Win or Loss, or the "opponent\'s score".'
    )


def _turns(log: Columns) -> list[str]:
    """Where the keeper's only marks are ticks, a blank says that somebody else began."""
    cells = log.cells("first")
    return [cell or "no" for cell in cells] if set() < set(map(names.key, cells)) - {""} <= YES else cells


def _seat(play: Play, turn: str) -> None:
    """`turn` says whether the keeper began, or in which turn they came, or who began."""
    plain, entrants = names.key(turn), play.entrants
    if not plain or entrants[0].seat:
        return
    seat = position(turn)
    if plain in YES | _ME | {"play", "ontheplay", "otp"}:
        seat = 1
    elif plain in NO | _THEM | {"draw", "onthedraw", "otd"}:
        seat = 2 if len(entrants) == 2 else None
    elif not _place(turn):
        winners.seat_first(play, [turn])
        return
    entrants[0] = entrants[0]._replace(seat=seat)


def _pair_mirrors(logged: Sequence[Play]) -> None:
    """A sheet that both players fill in has each duel twice, once from each side."""
    waiting: defaultdict[object, list[Play]] = defaultdict(list)
    pairs = []
    for play in (each for each in logged if len(each.entrants) == 2 and not each.set_aside):
        own, other = ((names.person(each.player), each.won) for each in play.entrants)
        if own[0] and other[0]:
            when = play.title, play.date
            if waiting[when, other, own]:
                pairs.append((waiting[when, other, own].pop(0), play))
            else:
                waiting[when, own, other].append(play)
    if 2 * len(pairs) >= _MOSTLY * len(logged):
        for first, second in pairs:
            met, own_row = first.entrants[1], second.entrants[0]
            first.entrants[1] = met._replace(
                character=met.character or own_row.character,
                score=met.score or own_row.score,
                seat=met.seat or own_row.seat,
            )
            second.set_aside = plays.COPY


def _find_diary(log: Columns, has_opponents: bool, has_results: bool) -> None:
    """A loss among three or more does not say who won. The wins alone would flatter, so all are only counted."""
    logged = log.reading.plays
    larger = [play for play in logged if len(play.entrants) != 2]
    is_open = has_results and any(not (play.set_aside or any(each.won for each in play.entrants)) for play in larger)
    diary = larger if has_opponents and is_open else [] if has_opponents else logged
    for play in diary:
        play.ending = DIARY
        play.entrants = [play.entrants[0], *[Entrant()] * (len(play.entrants) - 1)]
    if not has_opponents:
        log.say_shape("a diary: each row is a play of its own, with one player's result")
        log.reading.assumptions.append('If several rows make one play, give them one number in a column headed "play".')
    else:
        log.say_shape(headings.ONE_SIDED)
        if diary:
            log.reading.assumptions.append(
                "A loss among three or more does not say who won, so of those plays only the keeper's side is counted."
            )
