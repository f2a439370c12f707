"""Lays out Rich's `Text` in a terminal's columns. Nothing here changes a text that it is given.

Make styled text with `Text.styled(words, style)`. The style in `Text(words, style)` would spread to whatever is added.
"""

from __future__ import annotations

import io
import itertools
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
    """Return a line without the spaces at its end, but for those that have a background color."""
    filled = (span.end for span in text.spans if _CONSOLE.get_style(span.style).bgcolor)
    return text[: max([len(text.plain.rstrip()), *filled])]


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


def flowed(items: Iterable[Text], width: int, gap: str = " " * GAP) -> list[Text]:
    """Put as many items on each line as fit. An item that is wider than a line is wrapped."""
    return [part for line in packed(items, width, gap) for part in wrapped(line, width)]


def shelves(panels: Sequence[list[Text]], width: int) -> list[list[list[Text]]]:
    """Put as many panels in each row as fit, each at its own width."""
    rows: list[list[list[Text]]] = []
    for panel in panels:
        if rows and sum(widest(each) + GAP for each in rows[-1]) + widest(panel) <= width:
            rows[-1].append(panel)
        else:
            rows.append([panel])
    return rows


def shelved(panels: Sequence[list[Text]], width: int, spaced: bool = True) -> list[Text]:
    """Draw the rows of panels that `shelves` gives."""
    lines: list[Text] = []
    for row in shelves(panels, width):
        if spaced and lines:
            lines.append(Text())
        widths = [*(widest(panel) + GAP for panel in row[:-1]), 0]
        lines += (Text().join(map(padded, cells, widths)) for cells in itertools.zip_longest(*row, fillvalue=Text()))
    return lines


def side_by_side(panels: Sequence[list[Text]], width: int, spaced: bool = True) -> list[Text]:
    """Draw panels in columns that are all as wide as the widest."""
    pitch = max(map(widest, panels), default=0)
    return shelved([[padded(line, pitch) for line in panel] for panel in panels], width, spaced)


def window(size: int, room: int, wanted: Sequence[int]) -> range:
    """Return a range of at most `room` places that has the first of the wanted places, and as many more as it can."""
    room = max(1, min(room, size))
    low = high = wanted[0] if wanted else 0
    for place in wanted:
        if max(high, place) - min(low, place) < room:
            low, high = min(low, place), max(high, place)
    start = max(0, min(size - room, (low + high + 1 - room) // 2))
    return range(start, start + room)
