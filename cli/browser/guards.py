"""What every request passes before the table hears of it."""

from __future__ import annotations

import contextlib
import ipaddress
import re
import socket
import time
from urllib.parse import urlsplit

from attrs import frozen
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gdl.diagnostics import UsageError
from gdl.source import printable

LARGEST_REQUEST = 4096  # bytes
BURST, RATE = 300, 60  # requests from one address: at once, and then each second
_ADDRESSES = 4096  # that are remembered
_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9.-]+))(?::[0-9]{1,5})?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self' {sockets};"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store"}


def origin_of(url: str) -> str:
    """Return the scheme, host and port of an address, as a browser spells them. Raises UsageError if it is none."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        host = parts.netloc.lower().encode("idna").decode()
        usual_port = {"http": 80, "https": 443}.get(parts.scheme)
        if usual_port and _HOST.fullmatch(host) and parts.port != 0 and not (parts.query or parts.fragment):
            return f"{parts.scheme}://{host.removesuffix(f':{usual_port}')}"
    raise UsageError(f"--public-url takes an address such as https://games.example.org/, not `{printable(url)}`.")


@frozen
class _Refusal:
    status: int
    reason: str


@frozen
class _Bucket:
    """The requests that an address may still make, as of a time. It fills at `RATE`, up to `BURST`."""

    requests: float
    time: float


class Guards:
    def __init__(self, app: ASGIApp, lan: bool, public_url: str | None = None) -> None:
        """`public_url` is the address of a proxy that stands before the table."""
        self._app, self._lan = app, lan
        self._public_origin = origin_of(public_url) if public_url else ""
        self._names = {"localhost"}
        if lan:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own.partition('.')[0]}.local"}
        self._buckets: dict[str, _Bucket] = {}  # by address, the most recently seen last

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                sockets = f"ws://{host if self._is_ours(host) else 'localhost'}"
                if self._public_origin:
                    sockets += f" ws{self._public_origin.removeprefix('http')}"
                policy = _POLICY.format(sockets=sockets)
                MutableHeaders(scope=message).update({**_HEADERS, "Content-Security-Policy": policy})
            await send(message)

        if not (refusal := self._refusal(scope, headers, host)):
            await self._app(scope, receive, guarded)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await JSONResponse({"reason": refusal.reason}, refusal.status)(scope, receive, guarded)

    def _refusal(self, scope: Scope, headers: Headers, host: str) -> _Refusal | None:
        client = scope.get("client")
        if not self._is_within_rate(client[0] if client else ""):
            return _Refusal(429, "Too many requests. Wait a moment.")
        if not self._is_ours(host):
            return _Refusal(400, "This table does not answer to that host name. Behind a proxy, give --public-url.")
        if headers.get("origin", f"http://{host}").lower() not in {f"http://{host}", self._public_origin or None}:
            return _Refusal(403, "This table takes no requests from other sites.")
        return None

    def _is_ours(self, host: str) -> bool:
        """Whether the table answers to a Host header.

        Another site can point a name of its own at this machine, but it cannot borrow a bare address.
        """
        if not (found := _HOST.fullmatch(host)):
            return False
        if self._public_origin and (found["six"] or found["name"]) == urlsplit(self._public_origin).hostname:
            return True
        try:
            return ipaddress.ip_address(found["six"] or found["name"]).is_loopback or self._lan
        except ValueError:
            return found["name"] in self._names

    def _is_within_rate(self, address: str) -> bool:
        """Counts a request against its address, and gives whether there was room for it."""
        now = time.monotonic()
        bucket = self._buckets.pop(address, _Bucket(BURST, now))
        requests = min(BURST, bucket.requests + (now - bucket.time) * RATE)
        allowed = requests >= 1
        if allowed:
            requests -= 1
        self._buckets[address] = _Bucket(requests, now)
        if len(self._buckets) > _ADDRESSES:
            oldest = next(iter(self._buckets))
            del self._buckets[oldest]
        return allowed
