"""How a designer's own values are named, in replays and as options."""

import dataclasses
import enum
from collections.abc import Mapping

import numpy as np

_LONGEST, _DEEPEST = 300, 4


def in_words(name: str) -> str:
    return name.replace("_", " ")


def words_for(value: object) -> str:
    """Of an option, a kind or a face."""
    if type(value) in (tuple, list) and not isinstance(value, str):
        return " ".join(words_for(each) for each in value if each is not None) or "nothing"  # type: ignore[attr-defined]
    return str(value) if isinstance(value, bool | str) and not isinstance(value, enum.Enum) else shown(value)


def shown(value: object) -> str:
    """Of a field of a view, which may hold anything."""
    text = in_full(value)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"


def in_full(value: object) -> str:
    return _shown(value, _DEEPEST)


def _shown(value: object, depth: int) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, enum.Enum):
        return value.value if isinstance(value.value, str) else in_words(str(value.name).lower())
    if isinstance(name := getattr(value, "name", None), str):
        return name
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or isinstance(value, int | float | str):
        return "none" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    if not depth:
        return "…"
    if (fields := _fields(value)) is not None:
        return f"({', '.join(f'{_shown(key, 1)} {_shown(each, depth - 1)}' for key, each in fields.items())})"
    if isinstance(value, set | frozenset):
        return f"[{', '.join(sorted(_shown(each, depth - 1) for each in value))}]"
    if isinstance(value, list | tuple | range):
        return f"[{', '.join(_shown(each, depth - 1) for each in value)}]"
    return getattr(value, "__name__", type(value).__name__)


def _fields(value: object) -> Mapping[object, object] | None:
    if isinstance(value, Mapping):
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        names = [each.name for each in dataclasses.fields(value)]
    elif hasattr(value, "_fields") or (hasattr(value, "__dict__") and not callable(value)):
        names = getattr(value, "_fields", None) or list(vars(value))
    else:
        return None
    return {in_words(name): getattr(value, name) for name in names if not name.startswith("_")}
