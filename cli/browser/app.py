"""The routes. Requests change the room, and each page's socket is sent whatever has changed for it."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from gdl.diagnostics import GdlError

from .guards import LARGEST_REQUEST, Guards
from .pages import Pages, PageState
from .room import Refused, Room

T = TypeVar("T")
MOST_SOCKETS = 40  # from one address
_PATIENCE = 10  # seconds for a request's body, or a socket's greeting
_STATIC = Path(__file__).with_name("static")
_FILES = {
    "/": (_STATIC / "index.html", "text/html"),
    "/table.js": (_STATIC / "table.js", "text/javascript"),
    "/choosing.js": (_STATIC / "choosing.js", "text/javascript"),
    "/table.css": (_STATIC / "table.css", "text/css"),
    "/icon.svg": (_STATIC / "icon.svg", "image/svg+xml"),
}


def application(room: Room, pages: Pages, lan: bool) -> ASGIApp:
    endpoints = _Endpoints(room, pages)

    @contextlib.asynccontextmanager
    async def with_bots(_: Starlette) -> AsyncIterator[None]:
        task = asyncio.create_task(room.run_bots())
        yield
        task.cancel()
        with contextlib.suppress(GdlError):  # each move was saved as it was made
            room.close()  # now, since after SIGTERM the process ends as soon as the server has

    routes = [
        *(Route(path, _file) for path in _FILES),
        Route("/sit", endpoints.sit, methods=["POST"]),
        Route("/leave", endpoints.leave, methods=["POST"]),
        Route("/start", endpoints.start, methods=["POST"]),
        Route("/move", endpoints.move, methods=["POST"]),
        WebSocketRoute("/screen", endpoints.updates),
    ]
    return Guards(Starlette(routes=routes, lifespan=with_bots, exception_handlers={Refused: _refused}), lan)


async def _file(request: Request) -> Response:
    path, kind = _FILES[request.scope["path"]]
    return Response(path.read_bytes(), media_type=kind)


async def _refused(_: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refused)
    return JSONResponse({"reason": str(refusal)}, refusal.status)


def _json_object(text: str | bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    raise Refused("The request is not a JSON object.", 400)


async def _body(request: Request) -> dict[str, Any]:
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


def _field(body: dict[str, Any], name: str, kind: type[T]) -> T:
    if type(value := body.get(name)) is not kind:
        raise Refused(f"The request needs `{name}`, as {'text' if kind is str else 'a whole number'}.", 400)
    return value


class _Endpoints:
    def __init__(self, room: Room, pages: Pages) -> None:
        self._room = room
        self._pages = pages
        self._sockets = Counter[str]()  # how many are open, by address

    def _seat(self, body: dict[str, Any]) -> int | None:
        return self._room.tokens.seat_of(str(body.get("token")))

    def _holder(self, body: dict[str, Any]) -> int:
        if (seat := self._seat(body)) is None:
            raise Refused("This device does not hold a seat.", 403)
        return seat

    async def sit(self, request: Request) -> Response:
        body = await _body(request)
        if "name" in body:
            token = self._room.sit(seat=None, name=_field(body, "name", str))
        else:
            token = self._room.sit(seat=_field(body, "seat", int), name=None)
        return JSONResponse({"token": token})

    async def leave(self, request: Request) -> Response:
        self._room.leave(self._holder(await _body(request)))
        return JSONResponse({})

    async def start(self, request: Request) -> Response:
        self._room.start(self._seat(await _body(request)))
        return JSONResponse({})

    async def move(self, request: Request) -> Response:
        body = await _body(request)
        self._room.move(self._holder(body), _field(body, "ticket", str), _field(body, "option", int))
        return JSONResponse({})

    async def updates(self, socket: WebSocket) -> None:
        """The page sends one greeting, with its token if it has one, and any others that its browser remembers."""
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

    async def _send_updates(self, socket: WebSocket, greeting: dict[str, Any]) -> None:
        """Nothing is sent while the page stays the same, so not even the number of messages tells of a secret."""
        room = self._room
        remembered = greeting.get("remembered")
        tokens = list(map(str, remembered)) if isinstance(remembered, list) else []
        sent: PageState = {}
        changed = asyncio.Event()
        room.listeners.add(changed)
        try:
            while True:
                changed.clear()
                state = self._pages.for_seat(self._seat(greeting))
                seats = map(room.tokens.seat_of, tokens)
                state["yours"] = [None if seat is None else room.names[seat] for seat in seats]
                if news := _difference(sent, state):
                    await socket.send_json(news)
                sent |= state
                await changed.wait()
        finally:
            room.listeners.discard(changed)


def _difference(sent: PageState, state: PageState) -> PageState:
    """The entries that have changed. Of a story that has only grown, just the new lines."""
    news = {name: value for name, value in state.items() if name not in sent or sent[name] != value}
    if "story" in news:
        news["story"] = news["story"].news(sent.get("story"))
    return news
