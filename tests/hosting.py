"""A host for a room that has no server, no thread and no disk."""

import heapq
import itertools
from pathlib import Path


class InlineExecutor:
    """Does work at once, and keeps timers on a clock that never has to be waited for."""

    def __init__(self):
        self.now, self.timers, self.order = 0, [], itertools.count()

    def submit(self, work, then):
        then(work)

    def call_later(self, seconds, callback):
        heapq.heappush(self.timers, (self.now + seconds, next(self.order), callback))

    def run_timers(self):
        while self.timers:
            self.now, _, callback = heapq.heappop(self.timers)
            callback()


class MemoryRecord:
    def __init__(self, match, path):
        self.match, self.path, self.saved = match, path, None

    def __enter__(self):
        self.save()

    def __exit__(self, *_):
        self.save()

    def save(self):
        self.saved = self.match.record

    def mark_as_latest(self):
        pass

    def mark_as_abandoned(self):
        pass


class MemoryStore:
    def __init__(self):
        self.records, self.seats, self.lobby = [], None, None

    def place_for(self, game, asked):
        return Path(f"{game}-{len(self.records)}")

    def following(self, record):
        return None

    def record(self, match, path):
        self.records.append(MemoryRecord(match, path))
        return self.records[-1]

    def save_seats(self, tokens, table):
        self.seats = dict(tokens.holders)

    def save_lobby(self, lobby, tokens):
        self.lobby = list(lobby.names)

    def discard_lobby(self, tokens):
        self.lobby = None
