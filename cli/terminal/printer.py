"""Writes lines to a terminal or a pipe. Users' words are never taken for markup."""

from __future__ import annotations

import contextlib
import locale
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import IO

from .text import Text

OTHER_SCREEN, MAIN_SCREEN, CLEAR = "\x1b[?1049h", "\x1b[?1049l", "\x1b[H\x1b[2J"
_PIPE_WIDTH = 80
_WIDEST = 120
_IS_WINDOWS = sys.platform == "win32"


class Printer:
    def __init__(self, file: IO[str] | None = None, width: int | None = None) -> None:
        self.file = file or sys.stdout
        self.is_terminal = self.file.isatty()
        self.has_alternate_screen = self.is_terminal and obeys_escapes()
        # Whether `privately` can wipe what is written inside it.
        self.can_hide = self.has_alternate_screen or (self.is_terminal and _is_legacy_windows())
        is_colorful = self.has_alternate_screen or bool(os.environ.get("FORCE_COLOR"))
        self.has_color = is_colorful and not os.environ.get("NO_COLOR")
        self.is_private = False
        encoding = getattr(self.file, "encoding", None) or "utf-8"
        self.has_unicode = encoding.lower().startswith("utf") and (file is not None or _locale_is_unicode())
        self._width = width

    @property
    def width(self) -> int:
        return min(self._width or (shutil.get_terminal_size().columns if self.is_terminal else _PIPE_WIDTH), _WIDEST)

    def write(self, characters: str) -> None:
        self.file.write(characters)
        self.file.flush()

    def say(self, words: str = "", style: str = "", end: str = "\n") -> None:
        """Prose. It is wrapped between words on a terminal, and left whole in a pipe or if it has an `end` of its own."""
        lines = [Text(line, style) for line in words.split("\n")]
        if end and self.is_terminal:
            lines = [part for line in lines for part in line.wrap(self.width)]
        self.write("\n".join(map(self._coded, lines)) + end)

    def show(self, lines: Sequence[Text]) -> None:
        """Lines that are laid out already."""
        self.write("".join(f"{self._coded(line.rstrip())}\n" for line in lines))

    def _coded(self, line: Text) -> str:
        return line.ansi(has_color=True) if self.has_color else line.plain

    @contextlib.contextmanager
    def privately(self) -> Iterator[None]:
        """What is written here leaves no trace on the screen or in the scrollback, if this printer `can_hide`."""
        try:
            if self.has_alternate_screen:
                self.write(OTHER_SCREEN + CLEAR)
            self.is_private = True
            yield
        finally:
            self.is_private = False
            if self.has_alternate_screen:
                self.write(CLEAR + MAIN_SCREEN)
            elif self.can_hide:
                from prompt_toolkit import shortcuts

                shortcuts.clear()  # on Windows' legacy console it blanks the whole buffer, which holds the scrollback


def obeys_escapes() -> bool:
    """Whether the terminal moves its cursor and has a second screen. Windows' old console does not."""
    return not _is_legacy_windows() and os.environ.get("TERM", "").lower() not in ("dumb", "unknown")


def _is_legacy_windows() -> bool:
    from rich.console import detect_legacy_windows

    return _IS_WINDOWS and detect_legacy_windows()


def _locale_is_unicode() -> bool:
    """Python writes UTF-8 even under LC_ALL=C, where the terminal may not read it."""
    told = sys.platform == "win32" or "PYTHONIOENCODING" in os.environ or "PYTHONUTF8" in os.environ
    return told or locale.getencoding().casefold().startswith("utf")
