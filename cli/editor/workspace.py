"""The files that an editor has open, and what the front end makes of each."""

from __future__ import annotations

import contextlib
import re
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

from .positions import Positions

_CACHED_LINES = 20_000
_TITLE = re.compile(r'^[ \t]*(game\b|variant\b.*["”“»]\s*of\b)', re.MULTILINE)
_HOST_FOLDERS = 3  # how far up from a part to look for a file that uses it


class Document:
    """One rule file, with all that it builds on. A part is seen through `root`, a game that uses it."""

    def __init__(self, workspace: Workspace, path: Path, root: Path, texts: Mapping[Path, str]) -> None:
        """Raises GdlError if either cannot be read."""
        self.workspace, self.path, self.root = workspace, path, root
        self._texts, self.disk = texts, Disk(texts)
        self._root_source, self.source = self.disk.open(root), self.disk.open(path)
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._positions: dict[Source, Positions] = {}

    @cached_property
    def inspection(self) -> Inspection:
        """Completion does without it, since it asks about another text."""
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
        """Whether another program has changed a file that it has read."""
        paths = (each for each in self.disk.paths.values() if each not in self._texts)
        return any(self._stamps.setdefault(each, stamp(each)) != stamp(each) for each in paths)

    def with_text(self, text: str) -> Document:
        return Document(self.workspace, self.path, self.root, {**self._texts, self.path: text})

    def items_at(self, offset: int) -> list[t.Item]:
        """The declaration or edit whose lines have the cursor. One `remove` line can be several."""
        start = max((item.span.start for item in self.tree.items if item.span.start <= offset), default=0)
        return [item for item in self.tree.items if item.span.start == start]

    def symbol_at(self, offset: int) -> tuple[Span, Symbol] | None:
        symbols = self.inspection.references.symbols
        span = self.around(symbols, offset)
        return (span, symbols[span]) if span else None

    def around(self, spans: Mapping[Span, object], offset: int) -> Span | None:
        """The smallest that has the cursor. At the end of a word, the cursor counts as being on it."""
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
        self.encoding = "utf-16"  # of columns
        self.texts: dict[Path, str] = {}  # of the open files, saved or not
        self.lines: LineCache = {}
        self._uris: dict[Path, str] = {}
        self._documents: dict[Path, Document] = {}

    def uri(self, path: Path) -> str:
        """An open file's is as the editor gave it, which may be by a link."""
        return self._uris.get(path) or path.as_uri()

    def put(self, path: Path, uri: str, text: str) -> None:
        self.texts[path], self._uris[path] = text, uri
        self.forget(path)

    def close(self, path: Path) -> None:
        self.texts.pop(path, None)
        self._uris.pop(path, None)
        self.forget(path)

    def forget(self, changed: Path | None = None) -> None:
        """Drops what has read that file, or could not be put together. With no file, drops everything."""
        self._documents = {
            path: document
            for path, document in self._documents.items()
            if changed and not document.reads(changed) and not document.inspection.rules.loading_errors
        }
        if len(self.lines) > _CACHED_LINES:
            self.lines.clear()

    def document(self, path: Path) -> Document:
        """Raises GdlError if it cannot be read."""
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
        """The files with a `use` line that has its name: those that are open, and those in its folder or above."""
        nearby = (path for folder in part.parents[:_HOST_FOLDERS] for path in sorted(rule_files_under(folder, 0)))
        line = re.compile(rf"^use\b.*{re.escape(part.stem)}", re.MULTILINE)
        return (path for path in dict.fromkeys([*self.texts, *nearby]) if path != part and line.search(self.text(path)))


def stands_alone(source: Source) -> bool:
    """Whether it is a game, or a variant of one. A part is not, and nor is a variant for any game."""
    return bool(_TITLE.search(source.text))


def text_on_disk(path: Path) -> str:
    """As an editor would show it. Nothing, if it cannot be read as text."""
    with contextlib.suppress(OSError, ValueError):
        if path.suffix.lower() == ".gdl":
            data = path.read_bytes()
            return data.decode(encoding_of(data))
    return ""


def _is_letter(char: str) -> bool:
    return char.isalnum() or char == "_"
