"""The server of `balance open`. It plays nothing itself, and hands each job to a worker."""

import asyncio
import contextlib
import json
import secrets
import shutil
import signal
import socket
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import uvicorn
from filelock import FileLock
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tabletop_balance._web import requests, sources
from tabletop_balance._web.shelf import Shelf, home_of
from tabletop_balance._web.sources import Source
from tabletop_balance._web.worker_process import Lane
from tabletop_balance.reports.render.html_shell import page, to_json
from tabletop_balance.simulate.errors import BalanceError
from tabletop_balance.simulate.files import write_whole

USUAL_PORT = 8642
MOST_REQUEST_BYTES = 7_000_000  # A sheet of 5 MB, in base 64.
_STATIC = Path(__file__).parent / "static"
_ASSETS = (
    "page.css api.js shelf.js state.js controls.js figures.js worths.js sheets.js fix.js replay.js versions.js "
    "table.css table.js play.js bench.js home.js"
)
# The sliders have workers to themselves, so that they stay alive during a search or a download.
_LANE_OF = {
    **dict.fromkeys(("describe", "play", "table"), "live"),
    **dict.fromkeys(("report", "upload", "replay", "export", "advice"), "aside"),
    "tune": "search",
    "cards": "cards",
}
_GRACE_SECONDS = {"live": 8, "aside": 8, "cards": 8, "search": 0}
LOOPBACK = "127.0.0.1"
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"x-frame-options", b"DENY"),
]
_PREFIX, _LOCK = "balance-page-", "in-use"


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
        self._first, self._folder = first, Path.cwd()
        self._sources = {first.id: first} if first else {}
        self._watches: dict[str, _Watch] = defaultdict(_Watch)
        self._lanes = {name: Lane(scratch / name, grace) for name, grace in _GRACE_SECONDS.items()}
        self._shelving = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        self._lanes["live"].workers[0].start()
        try:
            yield
        finally:
            for worker in (each for lane in self._lanes.values() for each in lane.workers):
                worker.stop()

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
        uploads = str(home_of(source) / "uploads")
        content = {"source": source.target, "edition": watch.look(source), "asked": asked, "uploads": uploads}

        async def events() -> AsyncIterator[bytes]:
            # Every download is wanted, but only the latest answer of any other kind.
            lines = self._lanes[_LANE_OF[kind]].run(str(asked.get("tab")), kind, content, replaces=kind != "export")
            async with contextlib.aclosing(lines):
                async for line in lines:
                    if kind == "describe" and (description := json.loads(line).get("description")):
                        watch.learn(source, description["files"])
                    yield line

        return StreamingResponse(events(), media_type="application/x-ndjson")

    async def shelf(self, request: Request) -> Response:
        source, asked = self._source(request), await _json_object(request)
        try:
            async with self._shelving:  # In a thread, so that a slow disk delays no figures.
                answer = await asyncio.to_thread(_shelve, source, request.path_params["action"], asked)
        except BalanceError as error:
            raise HTTPException(409, str(error)) from None
        return Response(to_json(answer), media_type="application/json")

    def _source(self, request: Request) -> Source:
        if source := self._sources.get(request.path_params["source"]):
            return source
        raise HTTPException(404, "There is no such game here. Choose one from the list.")


def _shelve(source: Source, action: str, asked: dict[str, object]) -> object:
    def text(key: str) -> str:
        return requests.text(asked.get(key))

    shelf = Shelf(source, text("game"))
    match action:
        case "read":
            return shelf.read(requests.checked(asked.get("printed"), dict))
        case "save":
            changes = {key: value for key, value in asked.items() if key in ("against", "fix")}
            if "draft" in asked:
                changes |= {key: requests.stored_draft(asked.get(key)) for key in ("start", "draft")}
            return shelf.save(changes, text("tab"), asked.get("seen"))
        case "keep":
            shelf.keep(text("name"), requests.stored_draft(asked.get("draft")))
        case "note":
            shelf.note(text("id"), requests.texts(asked.get("findings")))
        case "delete":
            shelf.delete(text("id"))
        case "take-in":
            shelf.take_in(requests.checked(asked.get("held"), dict))
        case _:
            raise HTTPException(404, "There is no such job.")
    return True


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


def _launcher(address: str, scratch: Path) -> str:
    """A private file that leads to the page. Other users can read a browser's command line, so no token goes there."""
    file = scratch / "open.html"
    markup = f'<!doctype html><meta http-equiv="refresh" content="0;url={address}"><a href="{address}">Open balance</a>'
    write_whole(file, markup.encode())
    return file.as_uri()


def _stop_on_signals(server: uvicorn.Server) -> None:
    """A closed terminal or a `kill` would otherwise end the process before it has tidied up."""
    for each in signal.Signals:
        if each.name in ("SIGHUP", "SIGTERM", "SIGBREAK") and signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, lambda *_: setattr(server, "should_exit", True))


def serve(typed: str | None, port: int | None, announce: Callable[[str, str], None], *, to_play: bool = False) -> None:
    """Runs until Ctrl-C. `announce` hears the page's address, and another that may be handed to a browser."""
    first, token = sources.named(typed) if typed else None, secrets.token_urlsafe(24)
    with _listen(port) as listener, scratch_folder() as scratch:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site, port = _Site(first, scratch), listener.getsockname()[1]
        routes = [
            Route("/", site.front),
            Route("/sources", site.listing),
            Route("/sources/{source}/edition", site.edition),
            Route("/sources/{source}/shelf/{action}", site.shelf, methods=["POST"]),
            Route("/sources/{source}/{kind}", site.job, methods=["POST"]),
        ]
        app = Guard(Starlette(routes=routes, lifespan=site.lifespan), port, token)
        config = uvicorn.Config(app, log_level="critical", ws="none", proxy_headers=False, timeout_graceful_shutdown=1)
        server, address = uvicorn.Server(config), f"http://{LOOPBACK}:{port}/?token={token}"
        address += "#/0/play" * to_play
        _stop_on_signals(server)
        announce(address, _launcher(address, scratch))
        server.run([listener])


class Guard:
    """The server runs designers' code, so it answers only its own page."""

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"{name}:{port}" for name in (LOOPBACK, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] != "lifespan" else None
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, with_headers)

    def _refusal(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host")
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "This server answers only its own page, on this computer."
        if not secrets.compare_digest(request.query_params.get("token", "").encode(errors="replace"), self._token):
            return "This address is incomplete or out of date. Use the whole address that `balance open` printed."
        return None


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """The server's temporary folder, which only its user can read.

    A server that is killed cannot remove it, but its lock ends with it. So the next server does.
    """
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOCK}"):
        with contextlib.suppress(OSError):  # It is still in use, or is another user's.
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        FileLock(Path(folder, _LOCK)),
    ):
        yield Path(folder)
