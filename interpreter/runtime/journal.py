"""Keeps the latest moves in a journal file beside their record, so that saving a move writes only that move.

Each line is a CRC and a JSON object. The first line names the record by its checksum. Each later line is a change,
which says how many moves to keep and which to add after them. A CRC covers the earlier lines too, so no line can be
lost or moved unnoticed.
"""

from __future__ import annotations

import contextlib
import json
import os
import zlib
from pathlib import Path
from typing import Any

from gdl.atomic import beside, sync, sync_folder

_WRITING = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0) | getattr(os, "O_NOFOLLOW", 0)


class Damaged(Exception):
    """Raised when a line of a journal cannot be read. A last line that a crash has cut short is not an error."""


def path_of(record: Path) -> Path:
    return beside(record, ".gdl-journal")


def discard(record: Path) -> None:
    path = path_of(record)
    if os.path.lexists(path):
        sync_folder(path.parent)  # the record that replaces the journal must reach the disk first
        path.unlink(missing_ok=True)


class Journal:
    """A new journal for the record with this checksum. Only its owner can read the file. Failures raise OSError."""

    def __init__(self, record: Path, checksum: str) -> None:
        self._path = path_of(record)
        self._crc = self._size = 0
        discard(record)
        os.close(os.open(self._path, _WRITING | os.O_CREAT | os.O_EXCL, 0o600))
        self._append({"record": checksum})
        sync_folder(self._path.parent)

    def add(self, keep: int, moves: list[dict[str, Any]]) -> None:
        self._append({"keep": keep, "moves": moves})

    def _append(self, content: dict[str, Any]) -> None:
        text = json.dumps(content).encode()
        crc = zlib.crc32(text, self._crc)
        line = b"%08x %s\n" % (crc, text)
        # Open the file anew each time. A file that was kept open would go on taking lines after it had been deleted.
        with open(os.open(self._path, _WRITING), "ab", buffering=0) as file:
            if os.fstat(file.fileno()).st_size != self._size:
                raise OSError("another program has changed the journal")
            try:
                rest = line
                while rest:
                    rest = rest[file.write(rest) :]
                sync(file.fileno())
            except OSError:
                with contextlib.suppress(OSError):
                    file.truncate(self._size)
                raise
        self._crc = crc
        self._size += len(line)


def applied(journal: bytes, checksum: str, moves: list[Any]) -> list[Any]:
    """Return a record's moves with the journal's changes applied. A journal for another record changes nothing."""
    lines, crc = journal.removesuffix(b"\n").split(b"\n"), 0
    moves = list(moves)
    for number, line in enumerate(lines, 1):
        stated, _, text = line.partition(b" ")
        crc = zlib.crc32(text, crc)
        if not text or stated != b"%08x" % crc:
            if number == len(lines):
                break
            raise Damaged(f"line {number} is not as it was written")
        try:
            content = json.loads(text)
            if number > 1:
                moves[content["keep"] :] = content["moves"]
            elif content["record"] != checksum:
                break
        except (ValueError, KeyError, TypeError, RecursionError):
            raise Damaged(f"line {number} is malformed") from None
    return moves
