"""Writes to the terminal. Everything goes through `Text`, so users' words are never taken for markup."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import IO

from rich.console import Console
from rich.text import Text

_GAP = 3  # between panels that stand side by side


class Screen:
    def __init__(self, file: IO[str] | None = None, width: int | None = None) -> None:
        self.console = Console(file=file, width=width, markup=False, highlight=False, emoji=False)
        if not self.console.is_terminal and not width:
            self.console.width = 80
        self.fancy = self.console.encoding.startswith("utf")

    @property
    def width(self) -> int:
        return min(self.console.width, 120)

    def say(self, words: str | Text = "", style: str = "", end: str = "\n") -> None:
        """A line of prose. It is wrapped between words on a terminal, and left whole in a pipe."""
        text = Text(words, style) if isinstance(words, str) else words
        self.console.print(text, end=end, soft_wrap=not self.console.is_terminal or not end)

    def lines(self, lines: Sequence[Text]) -> None:
        for line in lines:
            line.rstrip()
        if lines:
            self.console.print(Text("\n").join(lines), soft_wrap=True)

    def wrapped(self, text: Text, width: int, hanging: int = 2) -> list[Text]:
        first, *rest = text.wrap(self.console, max(width - hanging, 10)) if text.cell_len > width else [text]
        return [first, *(Text(" " * hanging) + line for line in rest)]

    def side_by_side(self, panels: Sequence[list[Text]], spaced: bool = True) -> list[Text]:
        """As many panels in a row as fit."""
        width = max((line.cell_len for panel in panels for line in panel), default=0) + _GAP
        across, result = max(1, (self.width + _GAP) // width), list[Text]()
        for start in range(0, len(panels), across):
            row = panels[start : start + across]
            result += [Text()] * (spaced and bool(start))
            for at in range(max(map(len, row))):
                result.append(Text().join(padded(panel[at] if at < len(panel) else Text(), width) for panel in row))
        return result

    @contextlib.contextmanager
    def privately(self) -> Iterator[None]:
        """What is written here leaves no trace on the screen or in the scrollback."""
        self.console.set_alt_screen(True)
        self.console.clear()
        try:
            yield
        finally:
            self.console.clear()
            self.console.set_alt_screen(False)


def padded(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))
