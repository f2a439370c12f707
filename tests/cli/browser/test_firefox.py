"""A whole game in Firefox, which is driven through WebDriver BiDi."""

import itertools
import json
import os
import random
import shutil
import subprocess
import time

import pytest
from websockets.sync.client import connect

from gdl.interpreter.runtime import records
from gdl.interpreter.runtime.restoring import restore

pytestmark = pytest.mark.slow
PATIENCE = 120  # seconds
OFFLINE = {"network.dns.disabled": True, "network.proxy.type": 0}  # so that Firefox reaches none of its own services
# Waits until one of the elements can be tapped, and gives the id of each and the point at its middle.
TARGETS = """(selector) => new Promise(function look(done) {
    const found = [...document.querySelectorAll(selector)].flatMap((each) => {
        const { x, y, width, height } = each.getBoundingClientRect();
        const point = { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
        return width && each.contains(document.elementFromPoint(point.x, point.y)) ? [{ id: each.id, point }] : [];
    });
    if (found.length) done(found);
    else setTimeout(look, 20, done);
})"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(1), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, address):
        self._send("browsingContext.setViewport", context=self._context, viewport={"width": 360, "height": 640})
        self._send("browsingContext.navigate", context=self._context, url=address, wait="complete")

    def evaluate(self, script):
        expression = f"Promise.resolve({script}).then(JSON.stringify)"
        answer = self._send(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def targets(self, selector):
        return self.evaluate(f"({TARGETS})({json.dumps(selector)})")

    def tap(self, target):
        self._perform(
            "pointer",
            [
                {"type": "pointerMove", **target["point"]},
                *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")),
            ],
        )

    def type(self, text):
        self._perform("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def _perform(self, kind, actions):
        self._send(
            "input.performActions", context=self._context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )


@pytest.fixture
def firefox(tmp_path):
    if not (path := os.environ.get("GDL_FIREFOX") or shutil.which("firefox-esr")):
        (pytest.fail if os.environ.get("GDL_NEEDS_FIREFOX") else pytest.skip)(
            "no Firefox: install firefox-esr, or set GDL_FIREFOX to its path"
        )
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in OFFLINE.items())
    )
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}) as process:
        try:
            note, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + PATIENCE
            while not (note.exists() and note.stat().st_size):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.05)
            port = json.loads(note.read_bytes())["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=PATIENCE) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_a_person_joins_and_plays_to_the_end(serve, firefox, tmp_path):
    server = serve("switch_house", "--bot", "random", "--seed", 2, "--save", record := tmp_path / "game.json")
    firefox.open(server.address)
    firefox.tap(*firefox.targets("#name"))
    firefox.type("Ann\ue007")  # and Enter
    firefox.tap(*firefox.targets("#start"))
    rng, controls = random.Random(1), "#dock:not([aria-disabled]) :is(#options:not([inert]) button, #again)"
    while (target := rng.choice(firefox.targets(controls)))["id"] != "again":
        assert firefox.evaluate("document.documentElement.scrollWidth") == 360
        firefox.tap(target)
    match = restore(records.read(record))
    winner = match.game.names[match.state.result.winners[0]]
    assert firefox.evaluate("document.getElementById('result').textContent") == f"Winner: {winner}"
    assert match.choices_made(0) > 5 and firefox.targets(".board .won") and firefox.errors == []
