"""Writes a file all at once or not at all, says why it could not be written, and tells when it has changed."""

from __future__ import annotations

import contextlib
import errno
import glob
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

_SHARING_VIOLATIONS = (32, 33)  # Windows' codes for a file that is open or locked elsewhere
_RETRY_AFTER = (0.02, 0.05, 0.1, 0.2)  # seconds


@contextlib.contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[TextIO]:
    """Opens a new file, which takes the place of `path` when the block ends. After any failure, `path` is as it was.

    The text is UTF-8, with line endings as they are written. What UTF-8 cannot hold, such as an undecodable byte in
    a file's name, is written as an escape. A link is followed. Only its owner can read a `private` file.
    """
    target = Path(os.path.realpath(path))
    # Beside the target, since a rename is atomic only within one file system.
    scratch = target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    handle = os.open(scratch, flags, 0o600 if private else 0o666)
    file = os.fdopen(handle, "w", encoding="utf-8", errors="backslashreplace", newline="")
    try:
        yield file
        file.flush()
        sync(file.fileno())
        file.close()
        _replace(scratch, target)
    except BaseException:
        with contextlib.suppress(OSError):  # on a full disk closing fails too, which must not hide the first failure
            file.close()
        with contextlib.suppress(OSError):
            scratch.unlink()
        raise


def write_bytes(path: Path, contents: bytes) -> None:
    with replacing(path, private=True) as file:
        file.buffer.write(contents)


def _replace(scratch: Path, target: Path) -> None:
    """Renames the scratch file over the target.

    It retries on Windows, which replaces no open file, and where a virus scanner or an indexer opens each new file
    for a moment.
    """
    for wait in _RETRY_AFTER if _is_windows() else ():
        try:
            return os.replace(scratch, target)
        except PermissionError:
            time.sleep(wait)
    return os.replace(scratch, target)


def _is_windows() -> bool:
    return sys.platform == "win32"


def remove_scratch(path: Path) -> None:
    """Removes the scratch files that a killed `replacing(path)` left behind. Nothing else may be writing `path`."""
    target = Path(os.path.realpath(path))
    for scratch in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.part"):
        scratch.unlink(missing_ok=True)


def beside(path: Path, suffix: str) -> Path:
    """Returns the path of a companion file to `path`. It is the same whichever link `path` is reached by."""
    return Path(os.path.realpath(path) + suffix)


def sync(handle: int) -> None:
    """Puts an open file on the disk, so that it survives a power cut."""
    os.fsync(handle)
    if sys.platform == "darwin":  # where `fsync` leaves the data in the drive's own cache
        import fcntl

        with contextlib.suppress(OSError):  # network drives refuse this request, with various codes
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


def sync_folder(folder: Path) -> None:
    """Puts a folder's list of names on the disk, on systems that can."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            sync(handle)
        finally:
            os.close(handle)


def reason(cause: OSError) -> str:
    """Words why a file or a stream cannot be used, as a clause to follow a colon."""
    if getattr(cause, "winerror", None) in _SHARING_VIOLATIONS or cause.errno in (errno.EBUSY, errno.ETXTBSY):
        return "another program has it open"
    if cause.errno == errno.EPIPE:
        return "the program that was reading it has closed it"
    if cause.errno == errno.EBADF:
        return "it is closed"
    words = (cause.strerror or str(cause) or type(cause).__name__).rstrip(".")
    if isinstance(cause, PermissionError) and _is_windows():  # which often says no more of a file that is held
        return f"{words} (another program may have it open)"
    return words


def stamp(path: Path) -> tuple[int, ...]:
    """Returns a value that changes if the file is edited, replaced or deleted."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
