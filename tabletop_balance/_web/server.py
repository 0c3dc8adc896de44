"""The server of `balance open`. It plays nothing itself, and hands each job to a worker."""

import contextlib
import json
import secrets
import shutil
import socket
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from tabletop_balance._web import sources
from tabletop_balance._web.guard import LOOPBACK, Guard
from tabletop_balance._web.lane import Lane
from tabletop_balance._web.sources import Source
from tabletop_balance.reports.render.html_shell import page
from tabletop_balance.simulate.errors import BalanceError

USUAL_PORT = 8642
MOST_REQUEST_BYTES = 7_000_000  # A sheet of 5 MB, in base 64.
_STATIC = Path(__file__).parent / "static"
_ASSETS = "page.css api.js state.js controls.js figures.js sheets.js fix.js replay.js versions.js bench.js home.js"
# The sliders have a worker to themselves, so that they stay alive during a search or a download.
_LANE_OF = {
    **dict.fromkeys(("describe", "play"), "live"),
    **dict.fromkeys(("report", "upload", "replay", "export"), "aside"),
    "tune": "search",
}
_GRACE_SECONDS = {"live": 8, "aside": 8, "search": 0}


@dataclass
class _Watch:
    """A source's edition goes up whenever one of its files is saved."""

    edition: int = 0
    files: list[str] = field(default_factory=list)
    stamps: dict[str, int] = field(default_factory=dict)

    def look(self, source: Source) -> int:
        now = sources.stamps(sources.watched(source, self.files))
        self.edition += now != self.stamps
        self.stamps = now
        return self.edition

    def learn(self, source: Source, files: list[str]) -> None:
        """To hear of a file is no change to it."""
        self.files = files
        now = sources.stamps(sources.watched(source, files))
        self.stamps = {file: self.stamps.get(file, stamp) for file, stamp in now.items()}


class _Site:
    def __init__(self, first: Source | None, scratch: Path) -> None:
        self._first, self._folder, self._scratch = first, Path.cwd(), scratch
        self._sources = {first.id: first} if first else {}
        self._watches: dict[str, _Watch] = defaultdict(_Watch)
        self._lanes = {name: Lane(scratch / name, grace) for name, grace in _GRACE_SECONDS.items()}

    @contextlib.asynccontextmanager
    async def lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        await self._lanes["live"].start()
        try:
            yield
        finally:
            for lane in self._lanes.values():
                await lane.stop()
            shutil.rmtree(self._scratch, ignore_errors=True)

    async def front(self, _request: Request) -> Response:
        body = '<div id="app"></div><noscript>This page needs JavaScript, which is switched off.</noscript>'
        return HTMLResponse(page("balance", body, [_STATIC / name for name in _ASSETS.split()], has_server=True))

    async def listing(self, _request: Request) -> Response:
        found = {each.id: each for each in [*([self._first] if self._first else []), *sources.offered(self._folder)]}
        self._sources |= found
        rows = [{"id": key, "kind": it.kind, "title": it.title, "summary": it.summary} for key, it in found.items()]
        content = {"sources": rows, "first": self._first and self._first.id, "folder": self._folder.name}
        return Response(json.dumps(content), media_type="application/json")

    async def edition(self, request: Request) -> Response:
        source = self._source(request)
        return JSONResponse(self._watches[source.id].look(source))

    async def job(self, request: Request) -> Response:
        source, kind = self._source(request), request.path_params["kind"]
        if kind not in _LANE_OF or (kind == "report" and source.kind not in (sources.RUN, sources.PLAYTESTS)):
            raise HTTPException(404, "There is no such job.")
        asked, watch = await _json_object(request), self._watches[source.id]
        content = {"source": source.target, "edition": watch.look(source), "asked": asked}

        async def events() -> AsyncIterator[bytes]:
            async with contextlib.aclosing(self._lanes[_LANE_OF[kind]].run(kind, content)) as lines:
                async for line in lines:
                    if kind == "describe" and (description := json.loads(line).get("description")):
                        watch.learn(source, description["files"])
                    yield line

        return StreamingResponse(events(), media_type="application/x-ndjson")

    def _source(self, request: Request) -> Source:
        if source := self._sources.get(request.path_params["source"]):
            return source
        raise HTTPException(404, "There is no such game here. Choose one from the list.")


async def _json_object(request: Request) -> dict[str, object]:
    too_large = HTTPException(413, "That is larger than 5 MB, the limit for a sheet. Remove pictures and unused tabs.")
    if int(request.headers.get("content-length", 0)) > MOST_REQUEST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MOST_REQUEST_BYTES:
            raise too_large
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(asked := json.loads(body), dict):
            return asked
    raise HTTPException(400, "The request cannot be read. Reload the page.")


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError:
        if port is None:
            return _listen(0)
        raise BalanceError(f"port {port} is taken, or not allowed. Use --port 0 for any free one.") from None


def serve(typed: str | None, port: int | None, announce: Callable[[str], None]) -> None:
    """Runs until Ctrl-C. `announce` hears the page's address."""
    first, token = sources.named(typed) if typed else None, secrets.token_urlsafe(24)
    with _listen(port) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site, port = _Site(first, Path(tempfile.mkdtemp(prefix="balance-"))), listener.getsockname()[1]
        routes = [
            Route("/", site.front),
            Route("/sources", site.listing),
            Route("/sources/{source}/edition", site.edition),
            Route("/sources/{source}/{kind}", site.job, methods=["POST"]),
        ]
        app = Guard(Starlette(routes=routes, lifespan=site.lifespan), port, token)
        config = uvicorn.Config(app, log_level="critical", ws="none", proxy_headers=False, timeout_graceful_shutdown=1)
        announce(f"http://{LOOPBACK}:{port}/?token={token}")
        uvicorn.Server(config).run([listener])
