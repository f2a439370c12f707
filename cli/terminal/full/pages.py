"""The pages that are a key away: the whole table, the story, the rules and help."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..text import Text, widest, wrapped
from .frame import Layout

NAMES = ("table", "story", "rules", "help")  # in the order in which Tab goes through them
_SIDEWAYS = 8  # columns to a key
HELP = """To choose, type a number or enough words, and press Enter. Or pick with the arrow keys, which light the squares, and press Enter. Enter alone takes a lone option.

Tab        the whole table, the story, the rules, this help, and back
F2 F3 F4   the same, straight there; or type board, story or rules
Esc        close a page, clear what is typed, or go back one part of a move
why        ask why a move is not on offer; add its words, as in `why b2`
hint       ask what the search bot would do
undo       take back the last choice, even past a roll; it comes again
example    write the game so far as a test, which tells its secrets
quit       stop; the game is saved

After a square:  + just came   - just left   ! won   < in the option picked
Before a name:   > is to choose   {answered} has answered
Before news:     ! touched you

`gdl play --plain` writes line by line, for a screen reader."""


class Page:
    """Lines that scroll. `content` gives them for a width."""

    def __init__(self, name: str, content: Callable[[int], list[Text]], starts_at_end: bool = False) -> None:
        self.name, self._content = name, content
        self._width = self._rows = 0
        self._lines: list[Text] = []
        self._top, self._left = 10**9 if starts_at_end else 0, 0

    def scroll(self, key: str) -> None:
        everything, screenful = len(self._lines), max(1, self._rows - 1)
        down = {"up": -1, "down": 1, "pageup": -screenful, "pagedown": screenful, " ": screenful}
        self._top += (down | {"home": -everything, "end": everything}).get(key, 0)
        self._left += {"left": -_SIDEWAYS, "right": _SIDEWAYS}.get(key, 0)

    def lines(self, layout: Layout, title: str) -> list[Text]:
        """All the rows above the prompt."""
        if layout.width != self._width:
            self._width, self._lines = layout.width, [line.rstrip() for line in self._content(layout.width)]
        self._rows, count = max(1, layout.height - 2), len(self._lines)
        overhang = widest(self._lines) - layout.width
        self._top = max(0, min(self._top, count - self._rows))
        self._left = max(0, min(self._left, overhang))
        shown = [line.cut(self._left, self._left + layout.width) for line in self._lines[self._top :][: self._rows]]
        where = [f"Lines {self._top + 1} to {self._top + len(shown)} of {count}"] if count > self._rows else []
        if overhang > 0:
            where.append("Left and Right for more")
        bar = layout.bar(f"{self.name.capitalize()}: {title}", "   ".join(where))
        return [bar, *shown, *[Text()] * (self._rows - len(shown))]


def prose(lines: Iterable[str], width: int) -> list[Text]:
    return [part for line in lines for part in wrapped(Text(line), width)]
