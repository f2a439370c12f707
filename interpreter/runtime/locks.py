"""Keeps two programs from changing one record. The lock is a file beside it, and ends with its process."""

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
    """Another program holds the lock."""


def path_of(record: Path) -> Path:
    return beside(record, ".gdl-lock")


@contextlib.contextmanager
def locked(record: Path, patience: float = 0.3) -> Iterator[bool]:
    """Gives whether the lock is held: a read-only folder or some network disks have none. Raises InPlay.

    It waits for `patience` seconds, since a program that only reads the record holds the lock for a moment.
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
    """The open, locked file, or None if another program has it."""
    import filelock  # slow to load, and most commands lock nothing

    handle = os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)
    try:
        # Not FileLock: where the file system has no locks, that leaves a marker file which outlives a crash.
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
    if sys.platform == "win32":  # it deletes no open file, and so none that the next holder has opened
        os.close(handle)
        with contextlib.suppress(OSError):
            path.unlink()
    else:
        with contextlib.suppress(OSError):
            if os.path.samestat(os.fstat(handle), path.stat()):
                path.unlink()
        os.close(handle)
