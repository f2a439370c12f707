"""Speaks the Language Server Protocol, through pygls."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import hashlib
import importlib
import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from gdl.diagnostics import GdlError, RulesError
from gdl.formatting.layout import formatted
from gdl.loading import pictures, sheets
from gdl.source import Source, Span, printable
from gdl.syntax.parser import parse

from . import completion, hover, outline, problems, renaming
from .workspace import Document, Workspace

_PAUSE = 0.015  # seconds to wait for the next key, or for a request that came with this one
_IDLE = 0.15  # seconds before the slower checks, which are of secrets and of other numbers of players
_WATCHED_SUFFIXES = (".gdl", ".csv", ".tsv", ".txt", *sheets.WORKBOOK_SUFFIXES, *pictures.SUFFIXES)


def serve() -> int:
    """Runs the server until the editor says to exit. Returns the exit status that the protocol asks for."""
    session = _Session()
    parse(Source("", 'game ""'))  # loads the grammar now, and not at the first key
    # Reading a workbook imports NumPy. On Windows that import hangs once another thread is waiting on a piped input.
    importlib.import_module("numpy")
    gc.freeze()
    # pygls closes what it writes to, so it gets a copy. A stray print must not break the protocol.
    with open(os.dup(sys.stdout.fileno()), "wb") as output, contextlib.redirect_stdout(sys.stderr):
        session.server.start_io(sys.stdin.buffer, output)
    return 0 if session.is_shut_down else 1


class _Session:
    def __init__(self) -> None:
        # Whole texts, as rule files are small, and pygls would take a form feed for the end of a line.
        self.server = LanguageServer("gdl", version("tabletop-gdl"), lsp.TextDocumentSyncKind.Full)
        self.workspace = Workspace()
        self.is_shut_down = False
        self._checking: asyncio.Task[None] | None = None
        self._checked: dict[Path, Document] = {}  # each open file as it was when all its checks were last done
        self._doubted: set[Path] = set()  # the files in which only the slower checks found something
        self._on(lsp.INITIALIZED, self._initialized)
        self._on(lsp.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._set_up)
        self._on(lsp.SHUTDOWN, self._shut_down)
        self._on(lsp.TEXT_DOCUMENT_DID_OPEN, self._changed)
        self._on(lsp.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._on(lsp.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._on(lsp.TEXT_DOCUMENT_DID_SAVE, self._saved)
        self._on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, self._saved)
        self._answer(lsp.TEXT_DOCUMENT_COMPLETION, _complete, lsp.CompletionOptions(trigger_characters=["{"]))
        self._answer(lsp.TEXT_DOCUMENT_HOVER, _hover)
        self._answer(lsp.TEXT_DOCUMENT_DEFINITION, _definition)
        self._answer(lsp.TEXT_DOCUMENT_REFERENCES, _references)
        self._answer(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, _highlights)
        self._answer(lsp.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename)
        self._answer(lsp.TEXT_DOCUMENT_RENAME, _rename)
        self._answer(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _outline)
        self._answer(lsp.TEXT_DOCUMENT_CODE_ACTION, _fixes, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
        self._answer(lsp.TEXT_DOCUMENT_FORMATTING, _format)

    def _on(self, method: str, handler: Callable[[Any], object], options: object = None) -> None:
        def feature(params: Any) -> object:  # pygls marks it, which it cannot do to a bound method
            return handler(params)

        self.server.feature(method, options)(feature)

    def _answer(self, method: str, question: Callable[[Document, Any], object], options: object = None) -> None:
        def answer(params: Any) -> object:
            try:
                document = self.workspace.document(self._path(params.text_document.uri))
            except GdlError:  # the diagnostics say why
                return None
            try:
                return question(document, params)
            except GdlError as refusal:
                raise JsonRpcException(printable(str(refusal)), lsp.LSPErrorCodes.RequestFailed.value) from None

        self._on(method, answer, options)

    def _path(self, uri: str) -> Path:
        """Returns the path for a URI.

        A text that has no file, such as a new tab's, is taken to be in the first folder.
        """
        if uri.startswith("file:") and (path := to_fs_path(uri)):
            return Path(path).resolve()
        folder = next(iter(self.workspace.folders), Path.cwd().resolve())
        return folder / f"untitled-{hashlib.sha256(uri.encode(errors='replace')).hexdigest()[:8]}.gdl"

    # What the editor tells

    def _initialized(self, params: object) -> None:
        """Asks the editor to report changes on the disk, which it does only for a server that has registered."""
        self._set_up(params)
        able = self.server.client_capabilities.workspace
        if able and able.did_change_watched_files and able.did_change_watched_files.dynamic_registration:
            watchers = [lsp.FileSystemWatcher(f"**/*{suffix}") for suffix in _WATCHED_SUFFIXES]
            options = lsp.DidChangeWatchedFilesRegistrationOptions(watchers)
            registration = lsp.Registration("gdl-files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            self.server.client_register_capability(lsp.RegistrationParams([registration]))

    def _set_up(self, _: object) -> None:
        theirs = self.server.workspace
        uris = [folder.uri for folder in theirs.folders.values()] or [theirs.root_uri or ""]
        self.workspace.folders = [self._path(uri) for uri in uris if uri.startswith("file:")]
        self.workspace.encoding = lsp.PositionEncodingKind(theirs.position_encoding or "utf-16").value

    def _shut_down(self, _: object) -> None:
        self.is_shut_down = True
        if self._checking:
            self._checking.cancel()

    def _changed(self, params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        self.workspace.put(path := self._path(uri), uri, self.server.workspace.get_text_document(uri).source)
        self._check(first=path)

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._publish(path := self._path(params.text_document.uri), [])
        self.workspace.close(path)
        self._checked.pop(path, None)
        self._doubted.discard(path)
        self._check()

    def _saved(self, _: object) -> None:
        self.workspace.forget()
        self._check()

    # Diagnostics

    def _check(self, first: Path | None = None) -> None:
        if self._checking:
            self._checking.cancel()
        paths = sorted(self.workspace.texts, key=lambda path: path != first)
        self._checking = asyncio.create_task(self._check_all(paths))

    async def _check_all(self, paths: list[Path]) -> None:
        """Checks the files and publishes their problems.

        It pauses between checks, so that requests are answered and the next change can cancel it.
        """
        due: list[Document] = []
        for path in paths:
            await asyncio.sleep(_PAUSE)
            try:
                document = self.workspace.document(path)
            except GdlError as problem:
                cause = problem.diagnostics[0].message if isinstance(problem, RulesError) else str(problem)
                start = lsp.Position(0, 0)
                self._publish(path, [lsp.Diagnostic(lsp.Range(start, start), printable(cause), source="gdl")])
                continue
            if self._checked.get(path) is not document:
                due.append(document)
                quick = problems.found_in(document)
                if path not in self._doubted or not document.inspection.model:  # or its marks would blink at each key
                    self._publish(path, problems.published(document, quick))
        await asyncio.sleep(_IDLE)
        for document in due:
            await self._check_further(document)

    async def _check_further(self, document: Document) -> None:
        path, found = document.path, problems.found_in(document)
        quick = problems.published(document, found)
        for table in (document.inspection, *document.inspection.other_tables()) if document.inspection.model else ():
            await asyncio.sleep(_PAUSE)
            found += problems.found_at(table)
        whole = problems.published(document, found)
        if whole != quick or path in self._doubted:
            self._publish(path, whole)
        self._checked[path] = document
        self._doubted = self._doubted - {path} if whole == quick else self._doubted | {path}

    def _publish(self, path: Path, diagnostics: list[lsp.Diagnostic]) -> None:
        uri = self.workspace.uri(path)
        number = self.server.workspace.get_text_document(uri).version
        self.server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, number))


# What the editor asks


def _complete(document: Document, params: lsp.CompletionParams) -> lsp.CompletionList:
    return lsp.CompletionList(False, completion.completions(document, document.offset(params.position)))


def _hover(document: Document, params: lsp.HoverParams) -> lsp.Hover | None:
    return hover.hover(document, document.offset(params.position))


def _definition(document: Document, params: lsp.DefinitionParams) -> lsp.Location | None:
    definitions, offset = document.inspection.definitions, document.offset(params.position)
    use = document.around(definitions, offset)
    return document.location(definitions[use]) if use else None


def _references(document: Document, params: lsp.ReferenceParams) -> list[lsp.Location] | None:
    if not (found := document.symbol_at(document.offset(params.position))):
        return None
    locations = [use.document.location(use.span) for use in renaming.uses(document, found[1])]
    home = document.location(found[1].span)
    return [each for each in locations if params.context.include_declaration or each != home]


def _highlights(document: Document, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight] | None:
    if not (found := document.symbol_at(document.offset(params.position))):
        return None
    symbols = document.inspection.references.symbols
    spans = (span for span, symbol in symbols.items() if symbol is found[1] and span.source is document.source)
    return [lsp.DocumentHighlight(document.range(span)) for span in spans]


def _prepare_rename(document: Document, params: lsp.PrepareRenameParams) -> lsp.Range:
    return document.range(renaming.renamable(document, document.offset(params.position))[0])


def _rename(document: Document, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    return renaming.rename(document, document.offset(params.position), params.new_name)


def _outline(document: Document, _: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
    return outline.outline(document)


def _fixes(document: Document, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    return list(problems.fixes(document, params.range))


def _format(document: Document, _: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
    """Returns the edits that format a file, or None if it does not parse.

    No message is given, since the errors are on show already and this may run at each save.
    """
    source = document.source
    if document.tree.errors:
        return None
    if (text := formatted(source, document.workspace.lines)) == source.text:
        return []
    if "\r\n" in document.workspace.text(document.path):
        text = text.replace("\n", "\r\n")
    return [lsp.TextEdit(document.range(Span(source, 0, len(source.text))), text)]
