"""The files that a simulation writes beside its report. A failure to write one never stops the simulation."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType

from gdl.diagnostics import GdlError
from gdl.interpreter.runtime.compiled import CompiledGame

from ..shell import outputs


class ReportFile:
    """A bad path is refused at once. After any later failure, the file is given up, and `problem` says why."""

    def __init__(self, path: Path, output: outputs.Output, *games: CompiledGame) -> None:
        self.path = path
        self.problem = ""
        self._stack = contextlib.ExitStack()
        self._file = self._stack.enter_context(outputs.written(path, output, *games))

    def __enter__(self) -> ReportFile:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with self._noting_failure():
            self._stack.__exit__(kind, error, traceback)

    def write(self, text: str) -> None:
        if self.problem:
            return
        try:
            self._file.write(text)
        except (OSError, GdlError):
            with self._noting_failure(), self._stack:  # leaving it by an error discards what has been written
                raise

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as cause:
            self.problem = f"{self.path} cannot be written: {cause.strerror or cause}."
        except GdlError as cause:
            self.problem = str(cause)
