"""Opens the port, says where the table is, and serves it until Ctrl-C."""

from __future__ import annotations

import contextlib
import gc
import ipaddress
import socket
import sys

import ifaddr
import uvicorn

from gdl.diagnostics import UsageError

from ..table import saves
from .app import application
from .guards import LARGEST_REQUEST
from .room import Room
from .screens import Screens

_PORT = 8000
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun", "tailscale")


def listen(port: int | None, former: int, lan: bool) -> socket.socket:
    """Unless a port is asked for: the one that this game had, or the first free one from 8000."""
    for candidate in [port] if port is not None else [*[former] * bool(former), *range(_PORT, _PORT + 20), 0]:
        try:
            listener = socket.create_server(("0.0.0.0" if lan else "127.0.0.1", candidate))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # small messages must not wait for more
            return listener
        except OSError as cause:
            problem = str(cause.strerror).partition(" (")[0]
    raise UsageError(f"Port {port or _PORT} cannot be used: {problem}. Give another with --port.")


def _lan_addresses() -> list[str]:
    """The likeliest for a phone to reach comes first."""
    found = [(adapter.name.startswith(_VIRTUAL), each.ip) for adapter in ifaddr.get_adapters() for each in adapter.ips]
    plain = [(is_virtual, ipaddress.ip_address(ip)) for is_virtual, ip in found if isinstance(ip, str)]
    usable = [
        (is_virtual, not str(ip).startswith("192.168."), str(ip))
        for is_virtual, ip in plain
        if not (ip.is_loopback or ip.is_link_local)
    ]
    return [ip for *_, ip in sorted(usable)]


def serve(room: Room, listener: socket.socket, lan: bool) -> None:
    hosts = _lan_addresses() if lan else []
    first, *others = (f"http://{host}:{room.seats.port}/" for host in hosts or ["127.0.0.1"])
    print(f"The table is at {first}" + f" (or {', '.join(others)})" * bool(others), flush=True)
    print(
        "Anyone on this network can take a free seat."
        if hosts
        else "Only this computer can reach it; --lan lets phones in.",
        file=sys.stderr,
    )
    app = application(room, Screens(room, first, is_local=not hosts), lan)
    config = uvicorn.Config(
        app,
        log_level="error",
        ws_max_size=LARGEST_REQUEST,
        ws_per_message_deflate=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=1000,
        timeout_graceful_shutdown=2,
    )
    gc.freeze()  # so that no move waits while all that was loaded is looked through
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    if room.match and not room.is_over:
        print(
            f"\nThe game is saved. To go on:\n  {saves.resume_command(room.path, 'serve')}{' --lan' * lan}",
            file=sys.stderr,
        )
