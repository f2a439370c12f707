"""Picture files. A picture's text, as a record keeps it, is its data URI.

It is only ever shown through an image element, where a browser runs no script of an SVG and fetches nothing for it.
"""

from __future__ import annotations

import base64
import struct

from .. import limits

SUFFIXES = (".png", ".jpg", ".jpeg", ".svg")
_PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}  # the markers of the segments that give the size
_NOT_A_PICTURE = "it is not a PNG, JPEG or SVG picture"


def is_picture(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def as_text(data: bytes) -> str:
    """Returns a picture as a data URI, typed by its contents and not its name.

    Raises ValueError if it cannot be used.
    """
    if len(data) > limits.PICTURE_BYTES:
        raise ValueError(f"it is larger than the limit of {limits.PICTURE_BYTES:,} bytes")
    return f"data:image/{_subtype(data)};base64,{base64.b64encode(data).decode()}"


def checked(text: str) -> str:
    """Checks a picture's data URI as `as_text` checks a file, since it may come from anybody's record."""
    try:
        data = base64.b64decode(text.partition(",")[2], validate=True)
    except ValueError:
        raise ValueError(_NOT_A_PICTURE) from None
    return as_text(data)


def _subtype(data: bytes) -> str:
    try:
        if data.startswith(_PNG):
            _check_size(*struct.unpack_from(">II", data, len(_PNG)))
            return "png"
        if data.startswith(b"\xff\xd8"):
            _check_size(*_jpeg_size(data))
            return "jpeg"
    except struct.error:
        raise ValueError("it is cut short") from None
    _check_svg(data)
    return "svg+xml"


def _jpeg_size(data: bytes) -> tuple[int, int]:
    at = 2
    while True:
        lead, marker, length = struct.unpack_from(">BBH", data, at)
        if lead != 0xFF:
            raise ValueError(_NOT_A_PICTURE)
        if marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", data, at + 5)
            return width, height
        at += 1 if marker == 0xFF else 2 + length  # a marker may be padded with more 0xFF


def _check_size(width: int, height: int) -> None:
    if max(width, height) > limits.PICTURE_PIXELS:
        raise ValueError(f"it is {width:,} by {height:,} pixels, and the limit is {limits.PICTURE_PIXELS:,} each way")


def _check_svg(data: bytes) -> None:
    from xml.parsers import expat

    elements: list[str] = []

    def refuse_entity(*_: object) -> None:  # entities can make a small file unfold into a huge one
        raise ValueError("it declares XML entities; save it as plain SVG")

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler = lambda name, _: elements.append(name)
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, LookupError):
        raise ValueError(_NOT_A_PICTURE) from None
    if elements[0] == "svg":
        raise ValueError('its <svg> lacks xmlns="http://www.w3.org/2000/svg", so no browser would show it')
    if elements[0] != "http://www.w3.org/2000/svg svg":
        raise ValueError(_NOT_A_PICTURE)
