"""JSON with a format version and a checksum, so that a damaged, edited or newer file is never taken at its word."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabletop_balance.analysis.results.migrations import MIGRATIONS
from tabletop_balance.simulate.errors import BalanceError

FORMAT = 3  # To raise it, see migrations.py.
DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


def sealed(content: Mapping[str, Any], indent: int | None = None) -> bytes:
    whole = {"format": FORMAT, **content, "checksum": _checksum(content)}
    return json.dumps(whole, indent=indent, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def unsealed(content: bytes, file: Path) -> dict[str, Any]:
    """The content in today's format. Raises one of DAMAGE if it is not as it was sealed."""
    stored: dict[str, Any] = json.loads(content)
    version, checksum = stored.pop("format"), stored.pop("checksum", None)
    if version > FORMAT:
        raise BalanceError(
            f"{file} has format {version}, from a newer release. This one reads up to format {FORMAT}: "
            "upgrade tabletop-balance."
        )
    if checksum != _checksum(stored):
        raise ValueError("its content does not match its checksum")
    for older in range(version, FORMAT):
        stored = MIGRATIONS[older](stored)
    return stored


def _checksum(content: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
