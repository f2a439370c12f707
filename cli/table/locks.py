"""Keeps two programs from playing one record, each over the other's moves. A lock goes with its process."""

from __future__ import annotations

import contextlib
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from gdl.diagnostics import UsageError

if sys.platform == "win32":
    import msvcrt

    def _lock(file: IO[bytes]) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(file: IO[bytes]) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


@contextlib.contextmanager
def held(record: Path, folder: Path) -> Iterator[None]:
    """The lock is a file in the folder. Where none can be made, play goes on without."""
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context((folder / hashlib.sha256(bytes(record.resolve())).hexdigest()[:24]).open("ab"))
        except OSError:
            pass
        else:
            try:
                _lock(file)
            except (BlockingIOError, PermissionError):
                raise UsageError(f"{record} is being played by another gdl. Stop that one first.") from None
            except OSError:  # this file system has no locks
                pass
        yield
