"""Reaching the table from elsewhere: over a network of the test's own, and through an https proxy of its own."""

import contextlib
import os
import re
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import ROOT

from gdl.cli.browser.guards import origin_of
from gdl.diagnostics import UsageError

OWN_NETWORK = ["unshare", "--user", "--map-root-user", "--net"]


def test_lan_lets_in_a_device_in_another_network_namespace():
    if not all(map(shutil.which, ("unshare", "ip"))):
        pytest.skip("needs Linux's unshare and ip")
    trial = subprocess.run([*OWN_NETWORK, "ip", "link", "add", "type", "veth"], capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"this machine does not allow a network namespace with a veth pair: {trial.stderr.strip()}")
    script = Path(__file__).with_name("two_namespaces.py")
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    done = subprocess.run(
        [*OWN_NETWORK, sys.executable, script], env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.stdout.splitlines() == [
        "invited to http://192.168.77.1:8000/",
        "Ann marks a1 with an X.",
        "without --lan: refused",
    ], done.stderr


class Relay(socketserver.BaseRequestHandler):
    """Ends TLS and passes one request on, as a proxy that serves the table under /table/ does."""

    def handle(self):
        with contextlib.suppress(OSError), self.server.tls.wrap_socket(self.request, server_side=True) as outer:
            head = outer.recv(65536).replace(b" /table/", b" /", 1)
            head = head.replace(b"Connection: keep-alive", b"Connection: close")
            if self.server.rewrites_host:
                head = re.sub(rb"Host: \S+", b"Host: 127.0.0.1:%d" % self.server.target, head, count=1)
            with socket.create_connection(("127.0.0.1", self.server.target)) as inner:
                inner.sendall(head)
                while True:
                    source = select.select([outer, inner], [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    (inner if source is outer else outer).sendall(data)


@pytest.fixture
def proxy(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl, to make a certificate")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=games.localhost"
    subprocess.run([*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        relay.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        relay.tls.load_cert_chain(certificate, key)
        threading.Thread(target=relay.serve_forever, args=[0.02]).start()
        yield relay
        relay.shutdown()


@pytest.mark.parametrize("rewrites_host", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_game_is_played_through_an_https_proxy(serve, device, proxy, rewrites_host):
    address = f"https://games.localhost:{proxy.server_address[1]}/table/"
    server = serve("tic_tac_toe", "--humans", "Ann,Bo", "--public-url", address)
    proxy.target, proxy.rewrites_host = server.port, rewrites_host
    ann = device(server, "Ann", address=address, ignore_https_errors=True)
    ann.choose("Mark b2")
    ann.await_story(1)
    assert ann.page.locator("#invitation a").get_attribute("href") == address
    assert server.request("sit", {"seat": 1}, Origin="https://games.localhost")[0] == 403
    assert server.request("", Host="other.localhost")[0] == 400


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://Games.Example:443/a/", "https://games.example"),
        ("http://games.example:8443", "http://games.example:8443"),
        ("https://bücher.example/", "https://xn--bcher-kva.example"),
    ],
)
def test_a_public_address_is_spelled_as_a_browser_spells_it(url, origin):
    assert origin_of(url) == origin


@pytest.mark.parametrize(
    "url", ["", "games.example", "ftp://games.example", "https://a;b", "https://a:99999", "https://a/?b"]
)
def test_a_bad_public_address_is_a_wrong_call(url):
    with pytest.raises(UsageError, match="--public-url takes an address such as"):
        origin_of(url)
