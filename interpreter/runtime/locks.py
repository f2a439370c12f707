"""Keeps two programs from changing one record. The lock is a file beside the record, and ends with its process."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from gdl.atomic import beside
from gdl.diagnostics import UsageError

_POLL = 0.02  # seconds


class InPlay(UsageError):
    """Raised when another program holds the lock on a record."""


def path_of(record: Path) -> Path:
    return beside(record, ".gdl-lock")


@contextlib.contextmanager
def locked(record: Path, patience: float = 0.3) -> Iterator[bool]:
    """Hold the record's lock, and yield whether it is held. Read-only folders and some network disks allow no lock.

    Raise InPlay if another program still has the lock after `patience` seconds. The wait is needed because a program
    that only reads the record holds the lock for a moment.
    """
    path, deadline = path_of(record), time.monotonic() + patience
    handle = None
    with contextlib.suppress(OSError):
        while (handle := _acquire(path)) is None:
            if time.monotonic() >= deadline:
                raise InPlay(f"{record} is being played by another gdl. Stop that one first.")
            time.sleep(_POLL)
    try:
        yield handle is not None
    finally:
        if handle is not None:
            _release(path, handle)


def _acquire(path: Path) -> int | None:
    """Open and lock the file. Return its descriptor, or None if another program has the lock."""
    import filelock  # slow to load, and most commands lock nothing

    handle = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)
    try:
        # `FileLock` will not do: where the file system has no locks, it leaves a marker file that outlives a crash.
        is_locked = filelock.lock_descriptor(handle, blocking=False)
    except OSError:
        _release(path, handle)
        raise
    with contextlib.suppress(OSError):
        # The last holder may have deleted the file since it was opened here, and then the lock guards nothing.
        if is_locked and os.path.samestat(os.fstat(handle), path.stat()):
            return handle
    os.close(handle)
    return None


def _release(path: Path, handle: int) -> None:
    if sys.platform == "win32":  # Windows deletes no open file, so this cannot delete the next holder's lock
        os.close(handle)
        with contextlib.suppress(OSError):
            path.unlink()
    else:
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(handle), path.stat()):
                path.unlink()
        os.close(handle)
