"""Puts a page's markup, styles and scripts into one file, which can load nothing else."""

import base64
import dataclasses
import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

ASSETS = Path(__file__).parent / "web"
_SHARED = [ASSETS / name for name in ("base.css", "charts.css", "dom.js", "charts.js", "rates.js", "explorer.js")]
_DIGITS = 7
_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath d='M8 7l4 7H4zM1 7l14-3v2L1 9z' fill='%230b63a5'/%3E%3C/svg%3E"
)


def page(title: str, body: str, assets: Sequence[Path], *, has_server: bool = False) -> bytes:
    """`body` is markup. Only the scripts among `assets` may run, so no name from a sheet ever could."""
    style, script = (
        "\n".join(file.read_text("utf-8") for file in [*_SHARED, *assets] if file.suffix == suffix)
        for suffix in (".css", ".js")
    )
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'" + "; connect-src 'self'" * has_server
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>{escape(title)}</title><link rel="icon" href="{_ICON}">\n<style>{style}</style></head>\n'
        f'<body>{body}\n<script type="module">{script}</script></body></html>\n'
    ).encode(errors="replace")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def to_json(value: object) -> str:
    """Records become objects, and a figure that is not a number becomes null."""
    return json.dumps(_plain(value), separators=(",", ":"), allow_nan=False)


def rounded(value: float) -> float:
    """Hides the last-bit differences between maths libraries."""
    return float(f"{value:.{_DIGITS}g}")


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(each) for each in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
