"""Hosts a room on Starlette: a route for each handler, a socket for each page's feed, and the static files."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections import Counter
from collections.abc import AsyncIterator, Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from gdl.diagnostics import GdlError

from .bots import BotRunner
from .guards import LARGEST_REQUEST, Guards
from .handlers import HANDLERS, handle
from .hot_reload import HotReload
from .pages import Feed, Pages
from .protocol import Json, Refused
from .room import Room

T = TypeVar("T")
MOST_SOCKETS = 40  # from one address
_PATIENCE = 10  # seconds for a request's body, or a socket's greeting
_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {f"/{path.name}": path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES}
_FILES["/"] = _FILES.pop("/index.html")


class LoopExecutor:
    """Runs a room's slow work in threads, and its callbacks on the event loop."""

    def submit(self, work: Callable[[], T], then: Callable[[Callable[[], T]], object]) -> None:
        asyncio.get_running_loop().run_in_executor(None, work).add_done_callback(lambda done: then(done.result))

    def call_later(self, seconds: float, callback: Callable[[], object]) -> None:
        asyncio.get_running_loop().call_later(seconds, callback)


def application(pages: Pages, reloader: HotReload | None, lan: bool, public_url: str | None) -> ASGIApp:
    room = pages.room

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        reloading = asyncio.create_task(reloader.run()) if reloader else None
        with BotRunner(room):
            yield
        if reloading:
            reloading.cancel()
            await asyncio.wait([reloading])  # which ends its `gdl test`
        with contextlib.suppress(GdlError):  # each move was saved as it was made
            room.close()  # now, since after SIGTERM the process ends as soon as the server has

    routes = [
        *(Route(path, _file) for path in _FILES),
        *(Route(route, partial(_post, room, route), methods=["POST"]) for route in HANDLERS),
        WebSocketRoute("/screen", _Sockets(pages).serve),
    ]
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers={Refused: _refused})
    return Guards(app, lan, public_url)


async def _post(room: Room, route: str, request: Request) -> Response:
    replies = asyncio.Queue[Callable[[], Json]]()
    handle(room, route, await _body(request), replies.put_nowait)
    answer = await replies.get()
    return JSONResponse(answer())


async def _file(request: Request) -> Response:
    path = _FILES[request.scope["path"]]
    return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix])


async def _refused(_: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refused)
    return JSONResponse({"reason": str(refusal)}, refusal.status)


def _json_object(text: str | bytes) -> Json:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    raise Refused("The request is not a JSON object.", 400)


async def _body(request: Request) -> Json:
    body = b""
    try:
        async with asyncio.timeout(_PATIENCE):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_REQUEST:
                    raise Refused(f"The request is larger than {LARGEST_REQUEST} bytes.", 413)
    except (TimeoutError, ClientDisconnect):
        raise Refused("The request did not arrive whole.", 408) from None
    return _json_object(body)


class _Sockets:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._sockets = Counter[str]()  # how many are open, by address

    async def serve(self, socket: WebSocket) -> None:
        """Read the page's one greeting, and then send it updates until it closes."""
        address = socket.client.host if socket.client else ""
        if self._sockets[address] >= MOST_SOCKETS:
            return await socket.close()
        self._sockets[address] += 1
        try:
            await socket.accept()
            message = await asyncio.wait_for(socket.receive(), _PATIENCE)
            greeting = _json_object(message.get("text") or "")
            # Whatever comes next from the page, such as its closing, ends the updates.
            tasks = asyncio.create_task(self._send_updates(socket, greeting)), asyncio.create_task(socket.receive())
            done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in pending:
                task.cancel()
            for task in done:
                task.result()
        except (Refused, TimeoutError, WebSocketDisconnect):
            pass
        finally:
            self._sockets[address] -= 1
            if not self._sockets[address]:
                del self._sockets[address]

    async def _send_updates(self, socket: WebSocket, greeting: Json) -> None:
        changed = asyncio.Event()
        with Feed(self._pages, greeting, changed.set) as feed:
            while True:
                changed.clear()
                if message := feed.next_message():
                    await socket.send_json(message)
                await changed.wait()
