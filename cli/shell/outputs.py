"""The files that commands write for the user: reports and pages."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from gdl.diagnostics import UsageError
from gdl.interpreter.runtime.compiled import CompiledGame


@contextlib.contextmanager
def written(path: Path, *games: CompiledGame) -> Iterator[TextIO]:
    """The file takes its place only once it is whole, and never that of a rule file or the games' card files."""
    sources = {Path(name).resolve() for game in games for name in game.files.copies.sources}
    if path.suffix.lower() == ".gdl" or path.resolve() in sources:
        raise UsageError(f"{path} is a rule file or a card file, so it is left alone. Give another name.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give a file's name.")
    is_plain = path.is_file() or not path.exists()  # not a device or a pipe
    scratch = path.resolve().with_name(f".{path.name}.{os.getpid()}.part") if is_plain else path
    try:
        file = scratch.open("w", encoding="utf-8", newline="")
    except OSError as cause:
        raise UsageError(f"{path} cannot be written: {cause.strerror}.") from None
    try:
        with file:
            yield file
        if is_plain:
            scratch.replace(path.resolve())
    finally:
        if is_plain:
            scratch.unlink(missing_ok=True)
