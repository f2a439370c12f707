"""The colors of pieces, squares and seats, and the symbols that come in black and white."""

from __future__ import annotations

import unicodedata

from attrs import frozen


@frozen
class Color:
    name: str
    letter: str  # so that nothing depends on color alone
    terminal: str  # Rich's name for it
    ink: str  # in SVG

    @property
    def is_pale(self) -> bool:
        """Whether dark letters are easier to read on this color than white ones."""
        red, green, blue = bytes.fromhex(self.ink[1:])
        return 0.3 * red + 0.59 * green + 0.11 * blue > 132


COLORS = {
    color.name: color
    for color in (
        Color("red", "R", "red", "#d6402f"),
        Color("blue", "B", "bright_blue", "#2f6fd0"),
        Color("green", "G", "green", "#2e9450"),
        Color("yellow", "Y", "yellow", "#f0c020"),
        Color("purple", "P", "magenta", "#8a4fc0"),
        Color("orange", "O", "dark_orange", "#ee8420"),
        Color("cyan", "C", "cyan", "#22b0c0"),
        Color("pink", "N", "pink1", "#ee82b0"),
        Color("brown", "D", "orange4", "#8a5a34"),
        Color("black", "K", "bright_black", "#30323a"),
        Color("white", "W", "default", "#fafafa"),
        Color("gray", "A", "grey62", "#90949c"),
    )
}
SEAT_COLORS = [
    COLORS[name] for name in ("red", "blue", "green", "yellow", "purple", "orange", "cyan", "pink", "brown", "gray")
]
COLORS["grey"] = COLORS["gray"]


def named_color(name: str) -> Color:
    """Returns the color with this name, or with a code like "#c08040"."""
    return COLORS.get(name) or Color(name, "", name, name)


def shaded(symbol: str, shade: str) -> str:
    """Returns the "WHITE" or the "BLACK" form of a symbol that has both, such as ♔ and ♚."""
    forms = []
    for char in symbol:
        first, _, rest = unicodedata.name(char, "").partition(" ")
        try:
            forms.append(unicodedata.lookup(f"{shade} {rest}") if first in ("WHITE", "BLACK") else char)
        except KeyError:
            forms.append(char)
    return "".join(forms)


def in_one_ink(symbol: str, color: Color | None) -> str:
    """Returns a symbol as it is written in a single ink, where a white piece is shown by its outline."""
    return shaded(symbol, "WHITE") if color is COLORS["white"] else symbol
