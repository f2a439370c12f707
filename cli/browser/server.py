"""Opens the port, says where the table is, and serves it until Ctrl-C."""

from __future__ import annotations

import contextlib
import errno
import gc
import ipaddress
import os
import socket
import sys

import ifaddr
import segno
import uvicorn
from markupsafe import Markup

from gdl.diagnostics import UsageError

from ..display.markup import joined, tag
from ..table import saves
from .app import application
from .guards import LARGEST_REQUEST
from .hot_reload import HotReload
from .pages import Pages
from .room import Room

_PORT = 8000
_PING = 10  # seconds; a phone that has gone without a word is noticed within two of these
# How the names of virtual adapters begin on Linux and macOS, and words in their descriptions on Windows.
_VIRTUAL_NAMES = (
    *("docker", "podman", "cni", "lxcbr", "lxdbr", "incusbr", "br-", "veth"),  # containers
    *("bridge1", "vmenet", "vnic", "virbr", "vmnet", "vbox"),  # virtual machines; macOS starts at bridge100
    *("utun", "tun", "tap", "ppp", "ipsec", "wg", "zt", "feth", "tailscale"),  # private networks
)
_VIRTUAL_WORDS = ("virtual", "vmware", "hyper-v", "vpn", "tunnel", "tap-windows", "wireguard")


def _ports_to_try(asked: int | None, former: int) -> list[int]:
    """Return the port that was asked for; or else the game's former port, then those from 8000, then any free one."""
    if asked is not None:
        return [asked]
    usual = [*range(_PORT, _PORT + 20), 0]
    return [former, *usual] if former else usual


def listen(port: int | None, former: int, lan: bool) -> socket.socket:
    for candidate in _ports_to_try(port, former):
        try:
            for overlapping in ["127.0.0.1", *_lan_addresses()] if lan else ["0.0.0.0"]:
                _require_free(overlapping, candidate)
            listener = socket.create_server(("0.0.0.0" if lan else "127.0.0.1", candidate))
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # small messages must not wait for more
            return listener
        except OSError as cause:
            # `create_server` raises the system's error again, with the address added to its words.
            system_error = cause.__context__ if isinstance(cause.__context__, OSError) else cause
            problem = system_error.strerror
    raise UsageError(f"Port {port or _PORT} cannot be used: {problem}. Give another with --port.")


def _require_free(address: str, port: int) -> None:
    """Raises OSError if another program listens at this address and port.

    macOS and Windows let one program listen at 0.0.0.0 and another at a single address, with the same port. The second
    then takes the first one's visitors. Only the very same address is refused, so each must be tried.
    """
    with socket.socket() as probe:  # it never listens, so nobody can connect to it
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")  # as `create_server` does
        try:
            probe.bind((address, port))
        except OSError as cause:
            if cause.errno == errno.EADDRINUSE:
                raise


def _is_virtual(adapter: ifaddr.Adapter) -> bool:
    name = adapter.nice_name.casefold()  # on Windows, `name` is a UUID
    return name.startswith(_VIRTUAL_NAMES) or any(word in name for word in _VIRTUAL_WORDS)


def _lan_addresses() -> list[str]:
    """Return this computer's addresses, the likeliest for a phone first: real adapters, then home networks."""
    real: list[str] = []
    virtual: list[str] = []
    for adapter in ifaddr.get_adapters():
        found = virtual if _is_virtual(adapter) else real
        for each in adapter.ips:
            if not isinstance(each.ip, str):  # IPv6
                continue
            address = ipaddress.ip_address(each.ip)
            if not (address.is_loopback or address.is_link_local):
                found.append(str(address))

    def home_first(address: str) -> tuple[bool, str]:
        return not address.startswith("192.168."), address

    return sorted(real, key=home_first) + sorted(virtual, key=home_first)


def _invitation(address: str, is_local: bool) -> Markup:
    code = Markup(segno.make(address, error="m").svg_inline(omitsize=True, border=2, light="#fff", title="QR code"))
    aside = tag("small", "Only this computer can reach it. To let phones in, serve with --lan.")
    link = tag("p", "To join, scan this or open ", tag("a", address, href=address))
    return joined(code, link, aside if is_local else None)


def serve(room: Room, listener: socket.socket, lan: bool, public_url: str | None, watch: bool = False) -> None:
    hosts = _lan_addresses() if lan else []
    first, *others = (f"http://{host}:{room.tokens.port}/" for host in hosts or ["127.0.0.1"])
    alternatives = f" (or {', '.join(others)})" if others else ""
    print(f"The table is at {first}{alternatives}", flush=True)
    if public_url:
        first = public_url.removesuffix("/") + "/"
        print(f"People are invited to {first}, where anyone can take a free seat.", file=sys.stderr)
    elif hosts:
        print("Anyone on this network can take a free seat.", file=sys.stderr)
    else:
        print("Only this computer can reach it; --lan lets phones in.", file=sys.stderr)
    reloader = HotReload(room) if watch else None
    pages = Pages(room, _invitation(first, is_local=not (hosts or public_url)), reloader.page if reloader else None)
    app = application(pages, reloader, lan, public_url)
    config = uvicorn.Config(
        app,
        log_level="error",
        ws_max_size=LARGEST_REQUEST,
        ws_per_message_deflate=False,
        ws_ping_interval=_PING,
        ws_ping_timeout=_PING,
        proxy_headers=bool(public_url),  # so that each person behind the proxy has a ration of their own
        server_header=False,
        limit_concurrency=1000,
        timeout_graceful_shutdown=2,
    )
    gc.freeze()  # so that no move waits while all that was loaded is looked through
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    flags = " --lan" if lan else ""
    if watch:
        flags += " --watch"
    if public_url:
        flags += f" --public-url {public_url}"
    if room.table and not room.is_over:
        command = saves.resume_command(room.table.path, "serve")
        print(f"\nThe game is saved. To go on:\n  {command}{flags}", file=sys.stderr)
    elif not room.table and room.lobby.names:
        print(f"\nThe lobby is saved. To go on:\n  gdl serve --resume{flags}", file=sys.stderr)
