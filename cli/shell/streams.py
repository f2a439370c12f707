"""Makes a failure to write say what was being written, and why it failed."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO, cast

from gdl.atomic import reason


class OutputLost(Exception):
    """Standard output cannot be written. This is no OSError, since Rich and Typer would then exit without a message."""


class _Guarded:
    def __init__(self, stream: TextIO, failed: Callable[[OSError], None]) -> None:
        self._stream, self._failed = stream, failed

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as cause:
            self._failed(cause)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as cause:
            self._failed(cause)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def guarded(stream: TextIO, failed: Callable[[OSError], None]) -> TextIO:
    """Returns a wrapper of the stream that calls `failed` where writing would raise OSError."""
    return cast(TextIO, _Guarded(stream, failed))


@contextlib.contextmanager
def standard_streams() -> Iterator[None]:
    """Guards the standard streams.

    A failure of standard output raises OutputLost, and a failure of standard error is ignored.

    A terminal keeps its own encoding. A file or a pipe is UTF-8, where Windows would give it the ANSI code page.
    """
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    output, errors = sys.stdout or _closed_stream(), sys.stderr or _closed_stream()

    def output_failed(cause: OSError) -> None:
        _silence(output)
        raise OutputLost(f"The output cannot be written: {reason(cause)}.") from None

    with (
        contextlib.redirect_stdout(guarded(output, output_failed)),
        contextlib.redirect_stderr(guarded(errors, lambda _: _silence(errors))),
    ):
        yield


def _closed_stream() -> TextIO:
    """Returns a stream that fails when written to. It replaces a stream that was closed before gdl started."""
    return open(os.open(os.devnull, os.O_RDONLY), "w", encoding="utf-8", errors="replace", closefd=False)


def _silence(stream: TextIO) -> None:
    """Points a failed stream at the null device, or Python's flush at exit would fail again."""
    with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
