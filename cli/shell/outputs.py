"""The files that commands write for the user: reports and pages."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn, TextIO

from attrs import frozen

from gdl.atomic import reason, replacing
from gdl.diagnostics import GdlError, UsageError
from gdl.interpreter.runtime.compiled import CompiledGame

from ..display.markup import opening
from .streams import guarded

_LONGEST_OPENING = 1 << 20  # characters; a row of headings can be long


@frozen
class Output:
    """A kind of file that an option writes."""

    option: str
    noun: str
    opening: str  # a regular expression that matches the start of every such file


REPORT = Output("--html", "a report", re.escape(opening("report")))
KIT = Output("--out", "a kit", re.escape(opening("kit")))
ROWS = Output("--csv", "a table of games", r"rules,game,status,turns,first_seat,winners,ending,bot_1,.*,stopped_by\n")


@contextlib.contextmanager
def written(path: Path, output: Output, *games: CompiledGame) -> Iterator[TextIO]:
    """Opens an output file, which takes its place only once it is whole.

    It replaces only an empty file, or an output of the same kind.

    Raises UsageError if it cannot be opened or may not be replaced, and GdlError if writing fails later.
    """

    def failed(cause: OSError) -> NoReturn:
        raise GdlError(f"{path} cannot be written: {reason(cause)}.") from None

    sources = {Path(name).resolve() for game in games for name in game.files.copies.sources}
    if path.suffix.lower() == ".gdl" or path.resolve() in sources:
        raise UsageError(f"{path} is a rule file or a card file, so it is left alone. Give another name.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give a file's name.")
    _check_replaceable(path, output)
    is_plain = path.is_file() or not path.exists()  # not a device or a pipe
    with contextlib.ExitStack() as stack:
        try:
            file = stack.enter_context(replacing(path) if is_plain else _opened(path))
        except OSError as cause:
            raise UsageError(f"{path} cannot be written: {reason(cause)}.") from None
        yield guarded(file, failed)
        _check_replaceable(path, output)  # a file may have been saved there during the work
        try:
            stack.close()
        except OSError as cause:
            failed(cause)


def _check_replaceable(path: Path, output: Output) -> None:
    """Raises UsageError if the path holds a file that the output's option could not have written."""
    try:
        if not path.is_file():
            return
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            start = file.read(_LONGEST_OPENING)
    except OSError as cause:
        raise UsageError(f"{path} cannot be read, so it is left alone: {reason(cause)}.") from None
    if start and not re.match(output.opening, start):
        raise UsageError(
            f"{path} exists and is not {output.noun} that {output.option} wrote, so it is left alone."
            f" Give {output.option} another name, or delete the file."
        )


@contextlib.contextmanager
def _opened(device: Path) -> Iterator[TextIO]:
    file = device.open("w", encoding="utf-8", errors="backslashreplace", newline="")
    try:
        yield file
        file.flush()
    finally:
        with contextlib.suppress(OSError):  # it would only repeat a failure to write
            file.close()
