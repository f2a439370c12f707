"""A real `gdl serve` on loopback, and clients for it."""

import contextlib
import json
import multiprocessing
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request

from support import GDL
from websockets.sync.client import connect

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# A process that is forked from one with these loaded starts several times sooner than a new one.
_CAN_FORK = "forkserver" in multiprocessing.get_all_start_methods()
_LOADED = [
    *("gdl.cli.main", "gdl.cli.browser.server", "gdl.cli.browser.storage", "gdl.interpreter.engines.engine"),
    *("gdl.interpreter.engines.native.runner", "filelock", "h11", "websockets.server", "websockets.sync.client"),
]


def _run(arguments, environment, folder, output, errors):
    from gdl.cli.main import main

    os.environ.update(environment)
    os.chdir(folder)
    sys.stdout = open(output.fileno(), "w", encoding="utf-8")  # noqa: SIM115
    sys.stderr = open(errors, "w", buffering=1, encoding="utf-8")  # noqa: SIM115
    sys.argv = ["gdl", *arguments]
    main()


class Remote:
    """A table at some address."""

    def __init__(self, address):
        self.address = address
        self.port = int(address.split(":")[2].strip("/"))

    def request(self, path, body=None, **headers):
        """Gives the status, the headers and the text."""
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        try:
            response = DIRECT.open(urllib.request.Request(self.address + path, data, headers), timeout=60)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.headers, response.read().decode()

    def post(self, path, **body):
        status, _, text = self.request(path, body)
        return status, json.loads(text)

    def sit(self, **where):
        return Client(self, self.post("sit", **where)[1]["token"])


class Server(Remote):
    """With a file for its `errors`, it is forked if the system can do that."""

    def __init__(self, *arguments, errors=None):
        arguments = ["serve", "--pace", "0", *map(str, arguments)]
        if errors and _CAN_FORK:
            context = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload(_LOADED)
            reading, writing = context.Pipe(duplex=False)
            self.process = context.Process(
                target=_run, args=(arguments, dict(os.environ), os.getcwd(), writing, errors)
            )
            self.process.start()
            writing.close()
            self._output = open(os.dup(reading.fileno()))  # noqa: SIM115
            self._wait = self.process.join
        else:
            with open(errors, "w") if errors else contextlib.nullcontext() as stderr:
                self.process = subprocess.Popen([*GDL, *arguments], stdout=subprocess.PIPE, stderr=stderr, text=True)
            self._output, self._wait = self.process.stdout, self.process.wait
        self.errors = errors
        super().__init__(re.search(r"http://\S+", self._output.readline())[0])

    def kill(self):
        self.process.kill()
        self._wait()
        self._output.close()


class Client:
    """What a page does. With no token, it is the shared screen."""

    def __init__(self, server, token=None, **options):
        self.server, self.token, self.screen, self.received = server, token, {}, []
        self.socket = connect(
            f"ws{server.address.removeprefix('http')}screen", max_size=None, proxy=None, open_timeout=60, **options
        ).__enter__()
        self.socket.send(json.dumps({"token": token}))
        self.listen()

    def listen(self):
        self.received.append(json.loads(self.socket.recv(timeout=30)))
        self.screen = ({} if self.received[-1].get("fresh") else self.screen) | self.received[-1]

    def until(self, holds):
        while not holds(self.screen):
            self.listen()
        return self.screen

    @property
    def choice(self):
        return self.until(lambda screen: screen.get("choice"))["choice"]

    def post(self, path, **body):
        return self.server.post(path, token=self.token, **body)

    def told(self, words):
        """Waits for them to be in the news."""
        return self.until(lambda screen: any(words in item["text"] for item in screen.get("news", ())))

    def play(self, option=0):
        """Moves, and waits for the screen to show that."""
        ticket = self.choice["ticket"]
        assert self.move(option)[0] == 200
        return self.until(lambda screen: (screen["choice"] or {}).get("ticket") != ticket)

    def move(self, option=0, ticket=None):
        return self.server.post("move", token=self.token, ticket=ticket or self.choice["ticket"], option=option)
