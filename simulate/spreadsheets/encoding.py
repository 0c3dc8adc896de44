"""Text files, however they were saved."""

from pathlib import Path

from tabletop_balance.simulate.errors import BalanceError

_MARK = "\ufeff"
# Those in which spreadsheets and editors save. Among all there are, a short file often fits a rare one by chance.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{page}" for page in (*range(1250, 1259), 850, 874, 932, 949)),
    *("gb18030", "big5", "mac_roman"),
)


def _encoding(content: bytes) -> str:
    import chardet

    return chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def decode(content: bytes, name: Path | str) -> str:
    try:
        return content.decode(_encoding(content)).lstrip(_MARK)
    except UnicodeDecodeError:
        raise BalanceError(f"{name} is not text in any encoding that can be told. Save it again as UTF-8.") from None


def encode_like(text: str, model: bytes) -> bytes:
    """In the encoding of `model`, or as Excel's UTF-8 if that lacks one of the letters."""
    for marked in ("utf-8", "utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        if model.startswith(_MARK.encode(marked)):
            return (_MARK + text).encode(marked)
    try:
        return text.encode(_encoding(model))
    except UnicodeEncodeError:
        return text.encode("utf-8-sig")
