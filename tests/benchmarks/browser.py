"""With ten seats and a shared screen on loopback: the time from sending a move until the last of them has it."""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

sys.path.append(str(Path(__file__).parent.parent))
from serving import Client, Server  # noqa: E402

MOVES = 150


def delays(game):
    server, rng, times = Server(game, "--humans", 10, "--port", 0, "--seed", 1), random.Random(1), []
    try:
        clients = [*(server.sit(seat=seat) for seat in range(10)), Client(server)]
        for client in clients:
            client.until(lambda screen: not screen["free"])
        while len(times) < MOVES and (due := [client for client in clients if client.screen["choice"]]):
            time.sleep(0.03)  # to stay within the limit on requests
            began = time.perf_counter()
            status, answer = due[0].move(rng.randrange(len(due[0].choice["options"])))
            assert status == 200, json.dumps(answer)
            for client in clients:
                client.listen()
            times.append(1000 * (time.perf_counter() - began))
    finally:
        server.kill()
    return times


def main():
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, GDL_HOME=home):
        for game in ("switch_house", "race_to_the_top"):
            times = delays(game)
            print(
                f"{game}: {len(times)} moves, median {statistics.median(times):.0f} ms, 99th percentile {sorted(times)[len(times) * 99 // 100]:.0f} ms, slowest {max(times):.0f} ms (target 100)"
            )
