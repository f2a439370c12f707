"""A real `gdl serve` on loopback, and clients for it."""

import json
import re
import subprocess
import urllib.error
import urllib.request

from support import GDL
from websockets.sync.client import connect

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, *arguments):
        command = [*GDL, "serve", *map(str, arguments), "--pace", "0"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self.port = int(self.address.split(":")[2].strip("/"))

    def kill(self):
        self.process.kill()
        self.process.communicate()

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


class Client:
    """What a page does. With no token, it is the shared screen."""

    def __init__(self, server, token=None, **options):
        self.server, self.token, self.screen, self.received = server, token, {}, []
        self.socket = connect(
            f"ws://127.0.0.1:{server.port}/screen", max_size=None, proxy=None, open_timeout=60, **options
        ).__enter__()
        self.socket.send(json.dumps({"token": token}))
        self.listen()

    def listen(self):
        self.received.append(json.loads(self.socket.recv(timeout=60)))
        self.screen |= self.received[-1]

    def until(self, holds):
        while not holds(self.screen):
            self.listen()
        return self.screen

    @property
    def choice(self):
        return self.until(lambda screen: screen.get("choice"))["choice"]

    def move(self, option=0, ticket=None):
        return self.server.post("move", token=self.token, ticket=ticket or self.choice["ticket"], option=option)
