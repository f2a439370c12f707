"""The files that an editor has open, the games that they belong to, and the lines and columns in them."""

from __future__ import annotations

import bisect
import contextlib
import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from lsprotocol import types as lsp

from gdl.atomic import stamp
from gdl.diagnostics import GdlError
from gdl.frontend import Inspection, innermost
from gdl.loading.decoding import encoding_of
from gdl.loading.files import Disk, rule_files_under
from gdl.loading.variants import assemble
from gdl.references import Symbol
from gdl.source import Source, Span
from gdl.syntax import tree as t
from gdl.syntax.layout import LineCache

_CACHED_LINES = 20_000
_TITLE = re.compile(r'^[ \t]*(game\b|variant\b.*["”“»]\s*of\b)', re.MULTILINE)
_HOST_FOLDERS = 3  # how far up from a part to look for a file that uses it


class Document:
    """A rule file, with all the files that it builds on. A part is checked through `root`, a game that uses it."""

    def __init__(self, workspace: Workspace, path: Path, root: Path, texts: Mapping[Path, str]) -> None:
        """Raises GdlError if the file or its root cannot be read."""
        self.workspace, self.path, self.root = workspace, path, root
        self._texts, self.disk = texts, Disk(texts)
        self._root_source, self.source = self.disk.open(root), self.disk.open(path)
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._positions: dict[Source, Positions] = {}

    @cached_property
    def inspection(self) -> Inspection:
        """The result of checking the game. It is worked out on first use, since completion checks another text."""
        rules = assemble([self._root_source], self.disk, self.workspace.lines)
        self._stamps = {each: stamp(each) for each in self.disk.paths.values()}
        return Inspection(rules, self.disk)

    @property
    def tree(self) -> t.File:
        return self.inspection.trees[self.source]

    @property
    def rule_files(self) -> list[Path]:
        return [self.path_of(source) for source in self.inspection.trees]

    def reads(self, path: Path) -> bool:
        return path in self.rule_files or path in self.disk.paths.values()

    def path_of(self, source: Source) -> Path:
        """Returns the file that a source came from. Each sheet of a workbook is a source, named `FILE[SHEET]`."""
        paths = self.disk.paths
        return paths.get(source) or next(paths[book] for book in paths if source.name.startswith(f"{book.name}["))

    @property
    def is_stale(self) -> bool:
        """Whether another program has changed a file that this document has read."""
        paths = (each for each in self.disk.paths.values() if each not in self._texts)
        return any(self._stamps.setdefault(each, stamp(each)) != stamp(each) for each in paths)

    def with_text(self, text: str) -> Document:
        return Document(self.workspace, self.path, self.root, {**self._texts, self.path: text})

    def items_at(self, offset: int) -> list[t.Item]:
        """Returns the declarations or edits whose lines hold the cursor. One `remove` line can be several edits."""
        start = max((item.span.start for item in self.tree.items if item.span.start <= offset), default=0)
        return [item for item in self.tree.items if item.span.start == start]

    def symbol_at(self, offset: int) -> tuple[Span, Symbol] | None:
        symbols = self.inspection.references.symbols
        span = self.around(symbols, offset)
        return (span, symbols[span]) if span else None

    def around(self, spans: Mapping[Span, object], offset: int) -> Span | None:
        """Returns the smallest span that holds the cursor.

        A cursor at the end of a word counts as being on the word.
        """
        text = self.source.text
        if offset and _is_letter(text[offset - 1]) and not _is_letter(text[offset : offset + 1]):
            offset -= 1
        return innermost(spans, self.source, offset)

    def offset(self, position: lsp.Position) -> int:
        return self._positions_in(self.source).offset(position)

    def range(self, span: Span) -> lsp.Range:
        return self._positions_in(span.source).range(span)

    def location(self, span: Span) -> lsp.Location:
        return lsp.Location(self.workspace.uri(self.path_of(span.source)), self.range(span))

    def _positions_in(self, source: Source) -> Positions:
        if source not in self._positions:
            path = self.path_of(source)
            written = self._texts[path] if path in self._texts else text_on_disk(path)
            self._positions[source] = Positions(source.text, written, self.workspace.encoding)
        return self._positions[source]


class Workspace:
    def __init__(self) -> None:
        self.folders: list[Path] = []
        self.encoding = "utf-16"  # the encoding in which the editor counts columns
        self.texts: dict[Path, str] = {}  # the texts of the open files, saved or not
        self.lines: LineCache = {}
        self._uris: dict[Path, str] = {}
        self._documents: dict[Path, Document] = {}

    def uri(self, path: Path) -> str:
        """Returns a file's URI. An open file keeps the URI that the editor gave, which may go through a link."""
        return self._uris.get(path) or path.as_uri()

    def put(self, path: Path, uri: str, text: str) -> None:
        self.texts[path], self._uris[path] = text, uri
        self.forget(path)

    def close(self, path: Path) -> None:
        self.texts.pop(path, None)
        self._uris.pop(path, None)
        self.forget(path)

    def forget(self, changed: Path | None = None) -> None:
        """Drops the documents that have read the changed file or failed to load.

        If no file is given, drops them all.
        """
        self._documents = {
            path: document
            for path, document in self._documents.items()
            if changed and not document.reads(changed) and not document.inspection.rules.loading_errors
        }
        if len(self.lines) > _CACHED_LINES:
            self.lines.clear()

    def document(self, path: Path) -> Document:
        """Returns the up-to-date document for a path. Raises GdlError if the file cannot be read."""
        if path not in self._documents or self._documents[path].is_stale:
            self._documents[path] = self._load(path)
        return self._documents[path]

    def text(self, path: Path) -> str:
        return self.texts[path] if path in self.texts else text_on_disk(path)

    def _load(self, path: Path) -> Document:
        document = Document(self, path, path, dict(self.texts))
        if stands_alone(document.source):
            return document
        for root in self._possible_hosts(path):
            with contextlib.suppress(GdlError):
                hosted = Document(self, path, root, dict(self.texts))
                if hosted.source in hosted.inspection.trees and not hosted.inspection.rules.loading_errors:
                    return hosted
        return document

    def _possible_hosts(self, part: Path) -> Iterator[Path]:
        """Yields the files that may `use` a part, from those that are open and those in the part's folder or above."""
        nearby = (path for folder in part.parents[:_HOST_FOLDERS] for path in sorted(rule_files_under(folder, 0)))
        line = re.compile(rf"^use\b.*{re.escape(part.stem)}", re.MULTILINE)
        return (path for path in dict.fromkeys([*self.texts, *nearby]) if path != part and line.search(self.text(path)))


def stands_alone(source: Source) -> bool:
    """Returns whether a file is a game or a variant of one, and so neither a part nor a variant for any game."""
    return bool(_TITLE.search(source.text))


def text_on_disk(path: Path) -> str:
    """Returns a rule file's text as an editor would show it, or "" if it cannot be read as text."""
    with contextlib.suppress(OSError, ValueError):
        if path.suffix.lower() == ".gdl":
            data = path.read_bytes()
            return data.decode(encoding_of(data))
    return ""


def _is_letter(char: str) -> bool:
    return char.isalnum() or char == "_"


# Converting between offsets in a source and an editor's lines and columns


_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}  # a codec, and bytes to each


class Positions:
    """Converts between offsets in a source and positions in the editor's `written` text.

    The two have the same lines, but the source has its accents composed and no byte order mark.

    `encoding` says what the editor counts as one column.
    """

    def __init__(self, text: str, written: str, encoding: str) -> None:
        self._lines, self._written = text.split("\n"), re.split(r"\r\n|\r|\n", written)
        if len(self._written) != len(self._lines):
            self._written = self._lines
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._codec, self._unit = _UNITS[encoding]

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self.position(span.start), self.position(span.end))

    def position(self, offset: int) -> lsp.Position:
        row = min(bisect.bisect_right(self._starts, offset), len(self._lines)) - 1
        written, column = self._written[row], offset - self._starts[row]
        if written != self._lines[row]:
            ends = range(len(written) + 1)
            column = bisect.bisect_right(ends, column, key=lambda end: _composed_length(written[:end])) - 1
        return lsp.Position(row, len(written[:column].encode(self._codec, "surrogatepass")) // self._unit)

    def offset(self, position: lsp.Position) -> int:
        if position.line >= len(self._lines):
            return self._starts[-1] - 1
        encoded = self._written[position.line].encode(self._codec, "replace")
        before = encoded[: position.character * self._unit].decode(self._codec, "ignore")
        return self._starts[position.line] + min(_composed_length(before), len(self._lines[position.line]))


def _composed_length(text: str) -> int:
    return len(unicodedata.normalize("NFC", text.replace("\ufeff", "")))
