"""The routes. Requests change the room, and each page's socket is sent whatever has changed for it."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp
from starlette.websockets import WebSocket, WebSocketDisconnect

from gdl.diagnostics import GdlError

from . import advice
from .bots import run_bots
from .guards import LARGEST_REQUEST, Guards
from .pages import Pages
from .refused import Refused
from .room import Room
from .seats import Seating
from .table_pages import PageState

T = TypeVar("T")
Body = dict[str, Any]
Handler = Callable[[Body], Awaitable[Body | None]]
MOST_SOCKETS = 40  # from one address
_PATIENCE = 10  # seconds for a request's body, or a socket's greeting
_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_FILES = {f"/{path.name}": path for path in _STATIC.iterdir() if path.suffix in _MEDIA_TYPES}
_FILES["/"] = _FILES.pop("/index.html")
_KINDS = {str: "text", int: "a whole number", bool: "true or false"}


def application(room: Room, pages: Pages, lan: bool, public_url: str | None) -> ASGIApp:
    endpoints = _Endpoints(room, pages)

    @contextlib.asynccontextmanager
    async def with_bots(_: Starlette) -> AsyncIterator[None]:
        task = asyncio.create_task(run_bots(room))
        watching = asyncio.create_task(pages.watch.run()) if pages.watch else None
        yield
        task.cancel()
        if watching:
            watching.cancel()
            await asyncio.wait([watching])  # which ends its `gdl test`
        with contextlib.suppress(GdlError):  # each move was saved as it was made
            room.close()  # now, since after SIGTERM the process ends as soon as the server has

    routes = [
        *(Route(path, _file) for path in _FILES),
        *(Route(path, _posted(handler), methods=["POST"]) for path, handler in endpoints.posts.items()),
        WebSocketRoute("/screen", endpoints.updates),
    ]
    app = Starlette(routes=routes, lifespan=with_bots, exception_handlers={Refused: _refused})
    return Guards(app, lan, public_url)


def _posted(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return JSONResponse(await handler(await _body(request)) or {})

    return endpoint


async def _file(request: Request) -> Response:
    path = _FILES[request.scope["path"]]
    return Response(path.read_bytes(), media_type=_MEDIA_TYPES[path.suffix])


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
        raise Refused(f"The request needs `{name}`, as {_KINDS[kind]}.", 400)
    return value


class _Endpoints:
    def __init__(self, room: Room, pages: Pages) -> None:
        self._room = room
        self._pages = pages
        self._sockets = Counter[str]()  # how many are open, by address
        self._seating = Seating(room)
        self.posts: dict[str, Handler] = {
            "/sit": self._sit,
            "/leave": self._leave,
            "/remove": self._remove,
            "/variant": self._variant,
            "/setting": self._setting,
            "/players": self._players,
            "/level": self._level,
            "/start": self._start,
            "/lobby": self._lobby,
            "/move": self._move,
            "/why": self._why,
            "/hint": self._hint,
            "/example": self._example,
            "/undo": self._undo,
            "/bot": self._bot,
            "/free": self._free,
            "/vote": self._vote,
        }

    def _seat(self, body: dict[str, Any]) -> int | None:
        return self._room.tokens.seat_of(str(body.get("token")))

    def _holder(self, body: dict[str, Any]) -> int:
        if (seat := self._seat(body)) is None:
            raise Refused("This device does not hold a seat.", 403)
        return seat

    async def _sit(self, body: Body) -> Body:
        if "name" in body:
            return {"token": self._seating.join(_field(body, "name", str))}
        return {"token": self._seating.take(_field(body, "seat", int))}

    async def _leave(self, body: Body) -> None:
        self._seating.leave(self._holder(body))

    async def _remove(self, body: Body) -> None:
        self._seating.remove(_field(body, "name", str))

    async def _variant(self, body: Body) -> None:
        with self._room.changing_lobby() as lobby:
            lobby.pick_variant(_field(body, "variant", int), _field(body, "on", bool))

    async def _setting(self, body: Body) -> None:
        with self._room.changing_lobby() as lobby:
            lobby.pick_setting(_field(body, "name", str), _field(body, "value", str))

    async def _players(self, body: Body) -> None:
        with self._room.changing_lobby() as lobby:
            lobby.pick_players(_field(body, "players", int) or None)

    async def _level(self, body: Body) -> None:
        with self._room.changing_lobby() as lobby:
            lobby.pick_level(_field(body, "level", str))

    async def _start(self, body: Body) -> None:
        self._room.start(self._seat(body))

    async def _lobby(self, body: Body) -> None:
        self._room.open_lobby(self._seat(body))

    async def _move(self, body: Body) -> None:
        texts = _field(body, "texts", list) if "texts" in body else []
        if not all(isinstance(text, str) for text in texts):
            raise Refused("`texts` is a list of texts.", 422)
        self._room.move(self._holder(body), _field(body, "ticket", str), _field(body, "option", int), texts)

    async def _why(self, body: Body) -> Body:
        return await advice.reasons(self._room, self._holder(body), _field(body, "words", str))

    async def _hint(self, body: Body) -> Body:
        return await advice.hint(self._room, self._holder(body))

    async def _example(self, body: Body) -> Body:
        self._holder(body)
        return await advice.example(self._room)

    async def _undo(self, body: Body) -> None:
        self._room.ask_to_undo(self._holder(body))

    async def _bot(self, body: Body) -> None:
        change = self._seating.hand_to_bot if _field(body, "on", bool) else self._seating.take_back
        change(self._holder(body), _field(body, "seat", int))

    async def _free(self, body: Body) -> None:
        self._seating.ask_to_free(self._holder(body), _field(body, "seat", int))

    async def _vote(self, body: Body) -> None:
        self._room.vote(self._holder(body), _field(body, "proposal", int), _field(body, "agree", bool))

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
        shown: object = None
        token = str(greeting.get("token"))
        changed = asyncio.Event()
        room.listeners.add(changed)
        try:
            room.presence.arrive(token)
            while True:
                changed.clear()
                state = self._pages.for_seat(self._seat(greeting))
                if shown != (room.table, state["you"]):  # nothing of another game, or another seat, may stay
                    shown, sent = (room.table, state["you"]), {}
                seats = map(room.tokens.seat_of, tokens)
                state["yours"] = [None if seat is None else room.names[seat] for seat in seats]
                if news := _difference(sent, state):
                    await socket.send_json(news if sent else news | {"fresh": True})
                sent |= state
                await changed.wait()
        finally:
            room.listeners.discard(changed)
            room.presence.depart(token)


def _difference(sent: PageState, state: PageState) -> PageState:
    """The entries that have changed. Of a story that has only grown, just the new lines."""
    news = {name: value for name, value in state.items() if name not in sent or sent[name] != value}
    if "story" in news:
        news["story"] = news["story"].news(sent.get("story"))
    return news
