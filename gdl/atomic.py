"""Writes a file all at once or not at all."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO


@contextlib.contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[TextIO]:
    """Gives a new file, which takes the place of `path` when the block ends. After any failure, `path` is as it was.

    The text is UTF-8, with line endings as they are written. What UTF-8 cannot hold, such as an undecodable byte in
    a file's name, is written as an escape. A link is followed. Only its owner can read a `private` file.
    """
    target = path.resolve()
    # Beside the target, since a rename is atomic only within one file system.
    scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    handle = os.open(scratch, flags, 0o600 if private else 0o666)
    try:
        with os.fdopen(handle, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(scratch, target)
    except BaseException:
        with contextlib.suppress(OSError):
            scratch.unlink()
        raise
