"""Lays out Rich's `Text` in a terminal's columns. Nothing here changes a text that it is given.

Make styled text with `Text.styled(words, style)`. The style in `Text(words, style)` would spread to whatever is added.
"""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence

from rich.color import ColorSystem
from rich.console import Console
from rich.segment import Segment
from rich.text import Text

GAP = 3  # between panels that stand side by side
_CONSOLE = Console(file=io.StringIO())  # Rich looks up styles through a console; nothing is printed on this one


def styled(text: Text, style: str) -> Text:
    """Return the text with a style laid over its own."""
    copy = text.copy()
    copy.stylize(style)
    return copy


def stripped(text: Text) -> Text:
    copy = text.copy()
    copy.rstrip()
    return copy


def cut(text: Text, start: int, stop: int | None = None) -> Text:
    """Return the part of a line between two columns. Half of a wide character becomes a space."""
    stop = text.cell_len if stop is None else min(stop, text.cell_len)
    if start >= stop:
        return Text()
    _, kept = Segment.divide(text.render(_CONSOLE), [start, stop])
    return Text.assemble(*((each.text, each.style or "") for each in kept))


def clipped(text: Text, width: int) -> Text:
    """Cut a line to a width, with dots to show that there was more."""
    return text if text.cell_len <= width else cut(cut(text, 0, width - 3) + "...", 0, width)


def ansi(text: Text, has_color: bool) -> str:
    """Return a line with escape codes for its styles. Without color it keeps bold, underline and reverse."""
    segments = text.render(_CONSOLE) if has_color else Segment.remove_color(text.render(_CONSOLE))
    return "".join(
        style.render(words, color_system=ColorSystem.EIGHT_BIT) if style else words for words, style, _ in segments
    )


def padded(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))


def in_columns(cells: Iterable[Text], width: int) -> Text:
    """Put texts in a row, each padded to the same width."""
    row = Text()
    for cell in cells:
        row.append_text(cell).pad_right(max(0, width - cell.cell_len))
    return row


def widest(lines: Iterable[Text]) -> int:
    return max((line.cell_len for line in lines), default=0)


def wrapped(text: Text, width: int, hanging: int = 2) -> list[Text]:
    """Break a line between words. The lines after the first are indented by `hanging`."""
    if text.cell_len <= width:
        return [text]
    first, *rest = map(stripped, text.wrap(_CONSOLE, max(width - hanging, 10 if hanging else 2)))
    return [first, *(Text(" " * hanging) + line for line in rest)]


def packed(items: Iterable[Text], width: int, gap: str) -> list[Text]:
    """Put as many items on each line as fit. No item is split."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + len(gap) + item.cell_len <= width:
            lines[-1] = Text.assemble(lines[-1], gap, item)
        else:
            lines.append(item)
    return lines


def flowed(items: Iterable[Text], width: int) -> list[Text]:
    """Put as many items on each line as fit. An item that is wider than a line is wrapped."""
    return [part for line in packed(items, width, " " * GAP) for part in wrapped(line, width)]


def across(panels: Sequence[list[Text]], width: int) -> int:
    """Return how many of these panels fit in a row."""
    return max(1, (width + GAP) // _pitch(panels))


def side_by_side(panels: Sequence[list[Text]], width: int, spaced: bool = True) -> list[Text]:
    pitch, count = _pitch(panels), across(panels, width)
    lines: list[Text] = []
    for start in range(0, len(panels), count):
        if spaced and start:
            lines.append(Text())
        row = panels[start : start + count]
        for at in range(max(map(len, row))):
            *cells, last = (panel[at] if at < len(panel) else Text() for panel in row)
            lines.append(in_columns(cells, pitch).append_text(last))
    return lines


def _pitch(panels: Sequence[list[Text]]) -> int:
    """Return the columns from the start of one panel to the start of the next."""
    return max(map(widest, panels), default=0) + GAP
