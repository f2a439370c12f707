"""Writes to a terminal or a pipe, with Rich. Users' words are never taken for markup."""

from __future__ import annotations

import contextlib
import locale
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import IO, TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from .text import stripped

if TYPE_CHECKING:  # slow to load, and not every report uses it
    pass

_ALTERNATE_SCREEN, _MAIN_SCREEN, _CLEAR = "\x1b[?1049h", "\x1b[?1049l", "\x1b[H\x1b[2J"
_PIPE_WIDTH = 80
_WIDEST = 120


class Screen:
    def __init__(self, file: IO[str] | None = None, width: int | None = None) -> None:
        self.file, self._width = file or sys.stdout, width
        self.console = Console(
            file=file,
            width=width,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
            markup=False,
            highlight=False,
            emoji=False,
        )
        self.is_terminal = self.file.isatty()
        if not self.console.is_terminal and not width:
            self.console.width = self.width
        is_legacy, is_dumb = self.console.legacy_windows, os.environ.get("TERM", "").lower() in ("dumb", "unknown")
        self.has_alternate_screen = self.is_terminal and not (is_legacy or is_dumb)
        self.can_hide = self.has_alternate_screen or (self.is_terminal and is_legacy)  # whether `privately` wipes
        self.has_unicode = self.console.encoding.startswith("utf") and (file is not None or _locale_is_unicode())

    @property
    def width(self) -> int:
        return min(self._width or (shutil.get_terminal_size().columns if self.is_terminal else _PIPE_WIDTH), _WIDEST)

    def say(self, words: str | Text = "", style: str = "", end: str = "\n") -> None:
        """Print prose. It is wrapped between words on a terminal, and left whole in a pipe or if `end` is empty."""
        text = Text(words, style) if isinstance(words, str) else words
        self.console.print(text, end=end, soft_wrap=not (end and self.is_terminal), width=self.width)

    def lines(self, lines: Sequence[Text]) -> None:
        """Print lines that are laid out already."""
        if lines:
            self.console.print(Text("\n").join(map(stripped, lines)), soft_wrap=True)

    @contextlib.contextmanager
    def privately(self) -> Iterator[None]:
        """Wipe what is printed in this block from the screen and its scrollback afterwards, if it `can_hide`."""
        try:
            if self.has_alternate_screen:
                print(_ALTERNATE_SCREEN + _CLEAR, end="", file=self.file, flush=True)
            yield
        finally:
            if self.has_alternate_screen:
                print(_CLEAR + _MAIN_SCREEN, end="", file=self.file, flush=True)
            elif self.can_hide:
                from prompt_toolkit import shortcuts

                shortcuts.clear()  # on Windows' legacy console it blanks the whole buffer, which holds the scrollback


def _locale_is_unicode() -> bool:
    """Whether the terminal can be expected to read UTF-8. Python writes it even under LC_ALL=C, where it may not."""
    told = sys.platform == "win32" or "PYTHONIOENCODING" in os.environ or "PYTHONUTF8" in os.environ
    return told or locale.getencoding().casefold().startswith("utf")
