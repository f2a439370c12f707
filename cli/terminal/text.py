"""Styled text, measured in a terminal's columns. Rich has the like, but loading it would delay the first prompt."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence

GAP = 3  # between panels that stand side by side
_ATTRIBUTES = {"bold": "1", "dim": "2", "underline": "4", "reverse": "7"}
_HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_PALETTE = {"dark_orange": 208, "pink1": 218, "orange4": 94, "grey62": 247, "ink": 16}  # the other colors of pieces
_BACKGROUNDS = {"on_tan": "48;5;223", "on_brown": "48;5;179"}


@functools.cache
def _char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def columns(words: str) -> int:
    """An accent takes none, and an East Asian character two."""
    return len(words) if words.isascii() else sum(map(_char_width, words))


class Text:
    """One line, which never changes. A style is attributes and a color, by Rich's names: "bold red"."""

    __slots__ = ("cell_len", "runs")

    def __init__(self, words: str = "", style: str = "") -> None:
        self.runs = [(words, style)] if words else []
        self.cell_len = columns(words)

    @classmethod
    def assemble(cls, *parts: Text | str | tuple[str, str]) -> Text:
        whole = cls()
        for part in parts:
            if not isinstance(part, Text):
                part = cls(part) if isinstance(part, str) else cls(*part)
            whole.runs += part.runs
            whole.cell_len += part.cell_len
        return whole

    @property
    def plain(self) -> str:
        return "".join(words for words, _ in self.runs)

    def __bool__(self) -> bool:
        return bool(self.runs)

    def __add__(self, other: Text | str) -> Text:
        return Text.assemble(self, other)

    def join(self, parts: Iterable[Text]) -> Text:
        return Text.assemble(*[each for part in parts for each in (self, part)][1:])

    def styled(self, style: str) -> Text:
        return Text.assemble(*((words, f"{own} {style}") for words, own in self.runs))

    def cut(self, start: int, stop: int | None = None) -> Text:
        """By columns. Half of a wide character becomes a space."""
        stop = self.cell_len if stop is None else stop
        if start <= 0 and stop >= self.cell_len:
            return self
        runs, at = [], 0
        for words, style in self.runs:
            kept = ""
            for char in words:
                end = at + _char_width(char)
                is_inside = start <= at and end <= stop and end > start
                kept += char if is_inside else " " * (min(end, stop) - max(at, start))
                at = end
                if at > stop:
                    break
            runs.append((kept, style))
        return Text.assemble(*runs)

    def clipped(self, width: int) -> Text:
        """If it is too wide, dots show that there was more."""
        return self if self.cell_len <= width else (self.cut(0, width - 3) + "...").cut(0, width)

    def rstrip(self) -> Text:
        return self.cut(0, columns(self.plain.rstrip(" ")))

    def wrap(self, width: int) -> list[Text]:
        """Breaks between words, and inside one only if it is wider than a line."""
        if self.cell_len <= width:
            return [self]
        width, starts, at = max(width, 2), [0], 0
        for word in re.findall(r" *[^ ]+ *", self.plain):
            if at + columns(word.rstrip(" ")) - starts[-1] > width and at > starts[-1]:
                starts.append(at)
            for char in word:
                if char != " " and at + _char_width(char) - starts[-1] > width:
                    starts.append(at)
                at += _char_width(char)
        spans = zip(starts, [*starts[1:], at], strict=True)
        return [self.cut(start, min(stop, start + width)).rstrip() for start, stop in spans]

    def ansi(self, has_color: bool) -> str:
        coded = ((words, _codes(style, has_color)) for words, style in self.runs)
        return "".join(f"\x1b[{codes}m{words}\x1b[0m" if codes else words for words, codes in coded)


@functools.cache
def _codes(style: str, has_color: bool) -> str:
    names = dict.fromkeys(style.split())
    codes = [_ATTRIBUTES[name] for name in names if name in _ATTRIBUTES]
    colors = [name for name in names if name not in _ATTRIBUTES and name not in _BACKGROUNDS]
    codes += [_BACKGROUNDS[name] for name in names if name in _BACKGROUNDS and has_color]
    return ";".join([*codes, _color_code(colors[-1])] if colors and has_color else codes)


def _color_code(name: str) -> str:
    if (hue := name.removeprefix("bright_")) in _HUES:
        return str(_HUES.index(hue) + (30 if hue == name else 90))
    if name in _PALETTE:
        return f"38;5;{_PALETTE[name]}"
    if name.startswith("#"):  # the nearest in the terminal's cube of six shades each way
        red, green, blue = (max(0, round((shade - 55) / 40)) for shade in bytes.fromhex(name[1:]))
        return f"38;5;{16 + 36 * red + 6 * green + blue}"
    from rich.color import Color, ColorSystem  # slow to load

    return ";".join(Color.parse(name).downgrade(ColorSystem.EIGHT_BIT).get_ansi_codes())


def padded(text: Text, width: int) -> Text:
    return Text.assemble(text, " " * (width - text.cell_len))


def widest(lines: Iterable[Text]) -> int:
    return max((line.cell_len for line in lines), default=0)


def wrapped(text: Text, width: int, hanging: int = 2) -> list[Text]:
    """The lines after the first are indented."""
    if text.cell_len <= width:
        return [text]
    first, *rest = text.wrap(max(width - hanging, 10))
    return [first, *(Text(" " * hanging) + line for line in rest)]


def packed(items: Iterable[Text], width: int, gap: str) -> list[Text]:
    """As many items to a line as fit. No item is split."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + len(gap) + item.cell_len <= width:
            lines[-1] = Text.assemble(lines[-1], gap, item)
        else:
            lines.append(item)
    return lines


def flowed(items: Iterable[Text], width: int) -> list[Text]:
    """As many items to a line as fit. One that is wider than a line is wrapped."""
    return [part for line in packed(items, width, " " * GAP) for part in wrapped(line, width)]


def across(panels: Sequence[list[Text]], width: int) -> int:
    """How many of these panels fit in a row."""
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
            lines.append(Text.assemble(*(padded(cell, pitch) for cell in cells), last))
    return lines


def _pitch(panels: Sequence[list[Text]]) -> int:
    """The columns from the start of one panel to the start of the next."""
    return max(map(widest, panels), default=0) + GAP
