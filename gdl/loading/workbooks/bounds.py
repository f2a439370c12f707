"""Keeps the work of reading a workbook in bounds. A few bytes of one can stand for gigabytes."""

from __future__ import annotations

import io
import zipfile
from xml.parsers import expat

from attrs import define

from ... import limits

_PARTS = 2_000
_DEPTH = 60  # of XML elements
_PASSES = 8  # over an unpacked workbook; the libraries go over a sheet up to four times
_PADDING = 10_000_000  # blank rows and cells that are passed over; one sheet can end in a million blank rows


class Refusal(ValueError):
    """Why a workbook is not read, in words for its author."""


def _too_large(most: int, what: str) -> Refusal:
    return Refusal(f"it has more than the limit of {most:,} {what}; copy the cards into a new workbook")


@define
class Budget:
    """Counts the cells and text that come out of a workbook."""

    cells: int = 0
    characters: int = 0
    padding: int = 0

    def pass_over(self, blanks: int) -> None:
        """Counts blank rows or cells that are not kept, but that the library takes time to go through."""
        self.padding += blanks
        if self.padding > _PADDING:
            raise _too_large(_PADDING, "blank rows and cells")

    def spend(self, cells: int = 0, characters: int = 0) -> None:
        self.cells += cells
        self.characters += characters
        if self.cells > limits.WORKBOOK_CELLS:
            raise _too_large(limits.WORKBOOK_CELLS, "cells")
        if self.characters > limits.CARD_FILE_BYTES:
            raise _too_large(limits.CARD_FILE_BYTES, "characters")


class _Metered(io.BytesIO):
    """A file that can be read only a few times over, since any number of sheets can name the same large part."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._left = _PASSES * len(data) + 1_000_000

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        self._left -= len(data)
        if self._left < 0:
            raise Refusal("its sheets repeat each other; copy the cards into a new workbook")
        return data


def unpacked(data: bytes) -> io.BytesIO:
    """Checks a workbook's XML, and returns it as an uncompressed archive. The libraries see nothing else."""
    copy, checker, left = io.BytesIO(), _XmlChecker(), limits.WORKBOOK_BYTES
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as plain:
        parts = {part.filename: part for part in packed.infolist()}
        if len(parts) > _PARTS:
            raise _too_large(_PARTS, "parts")
        for name, part in parts.items():
            if not name.endswith((".xml", ".rels")) and name != "mimetype":
                continue
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack with no bound
                raise zipfile.BadZipFile(name)
            with packed.open(part) as file:
                content = file.read(left + 1)
            left -= len(content)
            if left < 0:
                raise _too_large(limits.WORKBOOK_BYTES, "bytes when unpacked")
            if content and content.strip(b"abcdefghijklmnopqrstuvwxyz./-\r\n"):  # all but a media type is XML
                checker.check(content)
            plain.writestr(name, content)
    return _Metered(copy.getvalue())


class _XmlChecker:
    def __init__(self) -> None:
        self._elements = self._depth = 0

    def check(self, content: bytes) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = self._doctype
        parser.Parse(content, True)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._elements += 1
        self._depth += 1
        if self._elements > limits.WORKBOOK_ELEMENTS:
            raise _too_large(limits.WORKBOOK_ELEMENTS, "XML elements")
        if self._depth > _DEPTH:
            raise _too_large(_DEPTH, "levels of XML")

    def _end(self, name: str) -> None:
        self._depth -= 1

    def _doctype(self, name: str, system: str | None, public: str | None, has_declarations: int) -> None:
        if has_declarations:
            raise Refusal("it declares XML entities, which no spreadsheet program does")
