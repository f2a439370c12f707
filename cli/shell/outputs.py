"""The files that commands write for the user: reports and pages."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn, TextIO

from gdl.atomic import reason, replacing
from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter.runtime.compiled import CompiledGame

from .streams import guarded


@contextlib.contextmanager
def written(path: Path, *games: CompiledGame) -> Iterator[TextIO]:
    """The file takes its place only once it is whole, and never that of a rule file or the games' card files.

    Raises UsageError if it cannot be opened, and GdlError if writing fails later.
    """

    def failed(cause: OSError) -> NoReturn:
        raise GdlError(f"{path} cannot be written: {reason(cause)}.") from None

    sources = {Path(name).resolve() for game in games for name in game.files.copies.sources}
    if path.suffix.lower() == ".gdl" or path.resolve() in sources:
        raise UsageError(f"{path} is a rule file or a card file, so it is left alone. Give another name.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give a file's name.")
    is_plain = path.is_file() or not path.exists()  # not a device or a pipe
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(replacing(path) if is_plain else _opened(path))
        except OSError as cause:
            raise UsageError(f"{path} cannot be written: {reason(cause)}.") from None
        yield guarded(file, failed)
        try:
            stack.close()
        except OSError as cause:
            failed(cause)


@contextlib.contextmanager
def _opened(device: Path) -> Iterator[TextIO]:
    file = device.open("w", encoding="utf-8", errors="backslashreplace", newline="")
    try:
        yield file
        file.flush()
    finally:
        with contextlib.suppress(OSError):  # it would only repeat a failure to write
            file.close()
