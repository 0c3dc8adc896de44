"""Reads what the browser asks of a game that people play, in the worker."""

import base64
import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tabletop_balance._api.play import Host
from tabletop_balance._api.play_records import Seat
from tabletop_balance._api.workbench import Workbench
from tabletop_balance._api.workbench_records import Listener
from tabletop_balance._web import requests
from tabletop_balance._web.requests import checked, text
from tabletop_balance.reports import wording
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.game.limits import MOST_PLAYERS

_LONGEST_NAME = 40


@functools.lru_cache(maxsize=1)
def _host(bench: Workbench, folder: Path) -> Host:
    return Host(bench, folder, requests.draft)


def answer(bench: Workbench, home: Path, source: str, asked: Mapping[str, Any], listener: Listener) -> object:
    """`home` is where the page keeps its work for this source."""
    name = wording.slug(bench.game.name) or "game"
    file = Path(source).stem
    host = _host(bench, home / "plays" / (file if wording.slug(file) == name else f"{file}.{name}"))
    viewer = None if asked.get("viewer") is None else checked(asked["viewer"], int)
    match asked.get("action"):
        case "offer":
            return host.offer()
        case "start":
            seats = [_seat(each) for each in checked(asked.get("seats"), list)[: MOST_PLAYERS + 1]]
            return host.start(
                requests.stored_draft(asked.get("draft")), seats, bool(asked.get("has_curtain")), listener
            )
        case "look":
            return host.look(viewer, listener)
        case "move":
            return host.move(text(asked.get("mark")), checked(asked.get("option"), int), viewer, listener)
        case "undo":
            return host.undo(text(asked.get("mark") or ""), viewer, listener)
        case "go back":
            return host.go_back(listener)
        case "hint":
            return host.hint(text(asked.get("mark")), listener)
        case "review":
            return host.review(checked(viewer, int), listener)
        case "test":
            return host.save_test(text(asked.get("note")), viewer, listener)
        case "log":
            return {"name": f"{name}-plays.csv", "content": base64.b64encode(host.log()).decode()}
    raise BalanceError("the page sent a request that cannot be read. Reload the page.")


def _seat(value: object) -> Seat:
    sent = checked(value, dict)
    name = " ".join(text(sent.get("name", "")).split())
    if len(name) > _LONGEST_NAME:
        raise BalanceError(f"a name has at most {_LONGEST_NAME} letters. Shorten it.")
    style = {role: text(key) for role, key in checked(sent.get("style", {}), dict).items()}
    return Seat(name, style, text(sent.get("strength", "")))
