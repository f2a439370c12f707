"""The routes. Requests change the room, and each page's socket is sent whatever has changed on its screen."""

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

from .guards import LARGEST_REQUEST, Guards
from .room import Refused, Room
from .screens import Screen, Screens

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


def application(room: Room, screens: Screens, lan: bool) -> ASGIApp:
    desk = _Desk(room, screens)

    @contextlib.asynccontextmanager
    async def with_bots(_: Starlette) -> AsyncIterator[None]:
        task = asyncio.create_task(room.run_bots())
        yield
        task.cancel()

    routes = [
        *(Route(path, _file) for path in _FILES),
        *(Route(f"/{each.__name__}", each, methods=["POST"]) for each in (desk.sit, desk.leave, desk.start, desk.move)),
        WebSocketRoute("/screen", desk.screen),
    ]
    return Guards(Starlette(routes=routes, lifespan=with_bots, exception_handlers={Refused: _refused}), lan)


async def _file(request: Request) -> Response:
    path, kind = _FILES[request.scope["path"]]
    return Response(path.read_bytes(), media_type=kind)


async def _refused(_: Request, refusal: Exception) -> Response:
    assert isinstance(refusal, Refused)
    return JSONResponse({"reason": str(refusal)}, refusal.status)


def _object(text: str | bytes) -> dict[str, Any]:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    raise Refused("The request is not a JSON object.", 400)


async def _body(request: Request) -> dict[str, Any]:
    body = b""
    try:
        async with asyncio.timeout(_PATIENCE):
            async for chunk in request.stream():
                if len(body := body + chunk) > LARGEST_REQUEST:
                    raise Refused(f"The request is larger than {LARGEST_REQUEST} bytes.", 413)
    except (TimeoutError, ClientDisconnect):
        raise Refused("The request did not arrive whole.", 408) from None
    return _object(body)


def _field(body: dict[str, Any], name: str, kind: type[T]) -> T:
    if type(value := body.get(name)) is not kind:
        raise Refused(f"The request needs `{name}`, as {'text' if kind is str else 'a whole number'}.", 400)
    return value


class _Desk:
    def __init__(self, room: Room, screens: Screens) -> None:
        self._room, self._screens, self._sockets = room, screens, Counter[str]()

    def _holder(self, body: dict[str, Any]) -> int:
        if (seat := self._room.seats.of(str(body.get("token")))) is None:
            raise Refused("This device does not hold a seat.", 403)
        return seat

    async def sit(self, request: Request) -> Response:
        body = await _body(request)
        seat, name = (None, _field(body, "name", str)) if "name" in body else (_field(body, "seat", int), None)
        return JSONResponse({"token": self._room.sit(seat, name)})

    async def leave(self, request: Request) -> Response:
        self._room.leave(self._holder(await _body(request)))
        return JSONResponse({})

    async def start(self, request: Request) -> Response:
        self._room.start(self._room.seats.of(str((await _body(request)).get("token"))))
        return JSONResponse({})

    async def move(self, request: Request) -> Response:
        body = await _body(request)
        self._room.move(self._holder(body), _field(body, "ticket", str), _field(body, "option", int))
        return JSONResponse({})

    async def screen(self, socket: WebSocket) -> None:
        """The page sends one greeting, with its token if it has one, and any others that its browser remembers."""
        address = socket.client.host if socket.client else ""
        if self._sockets[address] >= MOST_SOCKETS:
            return await socket.close()
        self._sockets[address] += 1
        try:
            await socket.accept()
            greeting = _object((await asyncio.wait_for(socket.receive(), _PATIENCE)).get("text") or "")
            tasks = asyncio.create_task(self._keep_up(socket, greeting)), asyncio.create_task(socket.receive())
            done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in pending:
                task.cancel()
            for task in done:
                task.result()
        except (Refused, TimeoutError, WebSocketDisconnect):
            pass
        finally:
            self._sockets -= Counter([address])

    async def _keep_up(self, socket: WebSocket, greeting: dict[str, Any]) -> None:
        """Nothing is sent while the screen stays the same, so not even the number of messages tells of a secret."""
        room, changed, sent = self._room, asyncio.Event(), Screen()
        remembered = greeting.get("remembered")
        tokens = list(map(str, remembered)) if isinstance(remembered, list) else []
        room.listeners.add(changed)
        try:
            while True:
                changed.clear()
                screen = self._screens.of(room.seats.of(str(greeting.get("token"))))
                screen["yours"] = [
                    None if (seat := room.seats.of(token)) is None else room.names[seat] for token in tokens
                ]
                if news := _difference(sent, screen):
                    await socket.send_json(news)
                sent |= screen
                await changed.wait()
        finally:
            room.listeners.discard(changed)


def _difference(sent: Screen, screen: Screen) -> Screen:
    news = {name: value for name, value in screen.items() if name not in sent or sent[name] != value}
    if "story" in news:
        told, story = sent.get("story", []), news["story"]
        kept = len(told) if story[: len(told)] == told else 0
        news["story"] = {"from": kept, "lines": story[kept:]}
    return news
