"""Reads saved pages of BoardGameGeek's plays XML, singly or joined into one file."""

import re
from xml.parsers import expat

from tabletop_balance.analysis.playtests import plays
from tabletop_balance.analysis.playtests.plays import Entrant, Play, Reading, position
from tabletop_balance.simulate.errors import BalanceError

MOST_NESTING = 32
SAVE_AGAIN = "Save the plays again from BoardGameGeek's XML API, which needs a token."
_PAGE_EDGE = re.compile(r"<\?xml[^<>]*>|</?plays(?:\s[^<>]*)?>")
_TOTAL = re.compile(r"""<plays\s[^<>]*?\btotal=["'](\d{1,9})["']""")
_DECLARATION = re.compile(r"<!(?:DOCTYPE|ENTITY)", re.IGNORECASE)
# Text copied from a browser has bare ampersands. An entity that XML does not itself define stays as typed.
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read(text: str, label: str) -> Reading:
    if re.search(r"<html[\s>]", text[:2000], re.IGNORECASE):
        raise BalanceError(f"{label} is a web page, not a log. {SAVE_AGAIN}")
    if _DECLARATION.search(text):
        raise BalanceError(f"{label} declares a DOCTYPE or entities, which are never expanded. {SAVE_AGAIN}")
    body = _PAGE_EDGE.sub(lambda edge: "\n" * edge[0].count("\n"), text)
    pages = _Pages(label)
    try:
        pages.parser.Parse(f"<pages>{_BARE_AMPERSAND.sub('&amp;', _NOT_XML.sub('', body))}</pages>", True)
    except expat.ExpatError as error:
        raise BalanceError(f"{label}, line {error.lineno}: the XML is broken or cut short. {SAVE_AGAIN}") from None
    if not pages.plays:
        raise BalanceError(f"{label} is XML, but holds no <play>. {SAVE_AGAIN}")
    return Reading(pages.plays, promised=max(map(int, _TOTAL.findall(text)), default=0), accounts=pages.accounts)


def account(username: str) -> str:
    return f"BoardGameGeek user {username}"


def _is_set(value: str | None) -> bool:
    return value in ("1", "true")


class _Pages:
    def __init__(self, label: str) -> None:
        self.label = label
        self.plays: list[Play] = []
        self.accounts: dict[str, list[str]] = {}
        self.open: list[str] = []
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = lambda _: self.open.pop()

    def _start(self, tag: str, fields: dict[str, str]) -> None:
        if len(self.open) > MOST_NESTING:
            raise BalanceError(
                f"{self.label} is nested more than {MOST_NESTING} deep, the limit for a log. {SAVE_AGAIN}"
            )
        if tag == "play":
            self.plays.append(self._play(fields))
        elif tag == "player" and "play" in self.open:
            self.plays[-1].entrants.append(_entrant(fields))
            if username := fields.get("username", "").strip():
                self.accounts[username] = [account(username), fields.get("name", "")]
        elif tag == "item" and self.open[-1] == "play":
            self.plays[-1].title, self.plays[-1].bgg_game = fields.get("name", ""), fields.get("objectid", "")
        self.open.append(tag)

    def _play(self, fields: dict[str, str]) -> Play:
        identity, quantity = fields.get("id", ""), fields.get("quantity", "")
        place = f"play {identity if identity.isdecimal() else len(self.plays) + 1}"
        play = Play(self.label, place, [], date=fields.get("date", ""), bgg_id=identity)
        play.quantity = max(int(quantity), 1) if quantity.isdecimal() and len(quantity) < 7 else 1
        if _is_set(fields.get("incomplete")):
            play.set_aside = plays.INCOMPLETE
        elif _is_set(fields.get("nowinstats")) or quantity == "0":
            play.set_aside = plays.IGNORED
        return play


def _entrant(fields: dict[str, str]) -> Entrant:
    return Entrant(
        fields.get("username", "").strip() or fields.get("name", ""),
        fields.get("color", ""),
        position(fields.get("startposition", "")),
        _is_set(fields.get("win")),
        fields.get("score", ""),
    )
