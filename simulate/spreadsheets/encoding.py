"""Reading text files however they were saved."""

import codecs
import re
from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "mac_roman", "cp850", "cp932", "gb18030"]
_WESTERN_WORD = re.compile(r"(?:[A-Za-z]|[À-ÖØ-öø-ÿŒœŠšŽž](?![^\x00-\x7f]{2}))+")


def decode(content: bytes, path: Path) -> str:
    try:
        return content.decode(_encoding(content)).lstrip("\ufeff")
    except UnicodeDecodeError:
        raise BalanceError(f"{path} is not text in any encoding that can be told. Save it again as UTF-8.") from None


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if content.rstrip(b"\0").count(0) > len(content) // 20:
        return "utf-16-le" if content[1::2].count(0) > content[::2].count(0) else "utf-16-be"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return _code_page(content)
    return "utf-8"


def _code_page(content: bytes) -> str:
    """A few accents in a short file mislead statistical detection, so the two commonest cases are told by shape."""
    words = [word for word in re.findall(rb"[A-Za-z\xa1-\xff]+", content) if not word.isascii() and len(word) > 1]
    if all(
        _WESTERN_WORD.fullmatch(re.sub("[×«»¡¿°·]", "x", word.decode("cp1252"))) for word in words
    ) and not re.search(rb"[\x81\x8d\x8f\x90\x9d]", content):
        return "cp1252"
    if sum(re.search(rb"[A-Za-z]", word) is None for word in words) > len(words) / 2 and b"\x98" not in content:
        cyrillic = content.decode("cp1251").lower()
        if sum(map(cyrillic.count, "аеиіоуяыюєї")) > 0.25 * sum(map(len, words)):
            return "cp1251"
    import charset_normalizer

    best = charset_normalizer.from_bytes(content, cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else "utf-8"
