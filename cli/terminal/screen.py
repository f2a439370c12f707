"""Writes reports, with Rich. Everything goes through `Text`, so users' words are never taken for markup."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import IO, TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from .printer import Printer

if TYPE_CHECKING:  # slow to load, and not every report uses it
    from rich.table import Table as RichTable


class Screen(Printer):
    def __init__(self, file: IO[str] | None = None, width: int | None = None) -> None:
        super().__init__(file, width)
        self.console = Console(
            file=file,
            width=width,
            color_system=None if os.environ.get("NO_COLOR") else "auto",
            markup=False,
            highlight=False,
            emoji=False,
        )
        if not self.console.is_terminal and not width:
            self.console.width = self.width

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
