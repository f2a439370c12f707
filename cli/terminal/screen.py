"""Writes to the terminal. Everything goes through `Text`, so users' words are never taken for markup."""

from __future__ import annotations

import contextlib
import locale
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:  # slow to load, and only reports use it
    from rich.table import Table as RichTable

_GAP = 3  # between panels that stand side by side
_PIPE_WIDTH = 80
_WIDEST = 120


class Screen:
    def __init__(self, file: IO[str] | None = None, width: int | None = None) -> None:
        self.console = Console(
            file=file,
            width=width,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
            markup=False,
            highlight=False,
            emoji=False,
        )
        if not self.console.is_terminal and not width:
            self.console.width = _PIPE_WIDTH
        self.is_private = False
        self.has_unicode = self.console.encoding.startswith("utf") and (file is not None or _locale_is_unicode())

    @property
    def width(self) -> int:
        return min(self.console.width, _WIDEST)

    @property
    def can_hide(self) -> bool:
        """Whether this terminal can wipe what is written inside `privately`. Windows' old console has no second screen."""
        console = self.console
        return console.is_terminal and not (console.is_dumb_terminal or console.legacy_windows)

    def say(self, words: str | Text = "", style: str = "", end: str = "\n") -> None:
        """A line of prose. It is wrapped between words on a terminal, and left whole in a pipe."""
        text = Text(words, style) if isinstance(words, str) else words
        is_prompt = end == ""
        self.console.print(text, end=end, soft_wrap=is_prompt or not self.console.is_terminal)

    def lines(self, lines: Sequence[Text]) -> None:
        for line in lines:
            line.rstrip()
        if lines:
            self.console.print(Text("\n").join(lines), soft_wrap=True)

    def tabulate(self, columns: RichTable) -> None:
        """Prints rows in columns. In a pipe they are as wide as they need to be."""
        options = self.console.options if self.console.is_terminal else self.console.options.update_width(10_000)
        rows = self.console.render_lines(columns, options, pad=False)
        self.lines([Text.assemble(*((segment.text, segment.style or "") for segment in row)) for row in rows])

    def wrapped(self, text: Text, width: int, hanging: int = 2) -> list[Text]:
        if text.cell_len <= width:
            return [text]
        first, *rest = text.wrap(self.console, max(width - hanging, 10))
        return [first, *(Text(" " * hanging) + line for line in rest)]

    def across(self, panels: Sequence[list[Text]]) -> int:
        """How many of these panels fit in a row."""
        return max(1, (self.width + _GAP) // _pitch(panels))

    def side_by_side(self, panels: Sequence[list[Text]], spaced: bool = True) -> list[Text]:
        pitch, across = _pitch(panels), self.across(panels)
        lines: list[Text] = []
        for start in range(0, len(panels), across):
            if spaced and start:
                lines.append(Text())
            row = panels[start : start + across]
            for at in range(max(map(len, row))):
                lines.append(Text().join(padded(panel[at] if at < len(panel) else Text(), pitch) for panel in row))
        return lines

    @contextlib.contextmanager
    def privately(self) -> Iterator[None]:
        """What is written here leaves no trace on the screen or in the scrollback, if this screen `can_hide`."""
        try:
            if self.can_hide:
                self.console.set_alt_screen(True)
                self.console.clear()
            self.is_private = True
            yield
        finally:
            self.is_private = False
            if self.can_hide:
                self.console.clear()
                self.console.set_alt_screen(False)


def _locale_is_unicode() -> bool:
    """Python writes UTF-8 even under LC_ALL=C, where the terminal may not read it."""
    told = sys.platform == "win32" or "PYTHONIOENCODING" in os.environ or "PYTHONUTF8" in os.environ
    return told or locale.getencoding().casefold().startswith("utf")


def _pitch(panels: Sequence[list[Text]]) -> int:
    """The columns from the start of one panel to the start of the next."""
    return max((line.cell_len for panel in panels for line in panel), default=0) + _GAP


def padded(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))


def packed(items: Iterable[Text], width: int, gap: str) -> list[Text]:
    """As many items to a line as fit. No item is split."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + len(gap) + item.cell_len <= width:
            lines[-1].append(gap).append(item)
        else:
            lines.append(Text.assemble(item))
    return lines
