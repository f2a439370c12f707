"""Picks among a terminal's 256 colors, for grounds and for the text on them."""

from __future__ import annotations

from ..display.colors import Color

PAPER = 255, 252  # the light and the dark squares of a board that has no colors
_GRAYS = 251, 248  # likewise, of squares that are black or gray
_LEAST_CHROMA = 32  # a color whose channels differ by less than this is drawn as a gray
DARK, FAINT, LIGHT = "color(16)", "color(240)", "color(231)"


def painted(color: Color) -> str:
    """Return the style of text on a ground of this color."""
    return f"{DARK if color.is_pale else LIGHT} on color({fill(color)})"


def fill(color: Color) -> int:
    """Return the terminal's strong color of the same hue. Its nearest color is often of another, such as orange for red."""
    brightest = max(_channels(color))
    return _in_cube(color, 0, max(1, round((brightest - 55) / 40))) or 232 + min(23, brightest // 10)


def tints(color: Color) -> tuple[int, int]:
    light, dark = _in_cube(color, 4, 5), _in_cube(color, 3, 5)
    return (light, dark) if light and dark else PAPER if min(_channels(color)) > 200 else _GRAYS


def _in_cube(color: Color, least: int, most: int) -> int | None:
    """Return the number of the color with this hue whose channels run between two of a terminal's six levels."""
    low, high = min(_channels(color)), max(_channels(color))
    if high - low < _LEAST_CHROMA:
        return None
    red, green, blue = (least + round((most - least) * (each - low) / (high - low)) for each in _channels(color))
    return 16 + 36 * red + 6 * green + blue


def _channels(color: Color) -> bytes:
    return bytes.fromhex(color.ink[1:])
