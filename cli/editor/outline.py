"""Builds a file's outline: its declarations and edits, under its section titles."""

from __future__ import annotations

from collections.abc import Sequence

from lsprotocol import types as lsp
from lsprotocol.types import SymbolKind as Kind

from gdl.source import Span, printable
from gdl.syntax import tree as t

from .workspace import Document

_KINDS: dict[type, Kind] = {
    t.Kind: Kind.Enum,
    t.Piece: Kind.Struct,
    t.Setting: Kind.Constant,
    t.Players: Kind.Constant,
    t.Rule: Kind.Function,
    t.Step: Kind.Method,
    t.PieceEffect: Kind.Method,
    t.Action: Kind.Method,
    t.Phase: Kind.Method,
    t.Claim: Kind.Event,
    t.Example: Kind.Event,
}


def outline(document: Document) -> list[lsp.DocumentSymbol]:
    sections: list[tuple[str, list[lsp.DocumentSymbol]]] = [("", [])]
    for item in document.tree.items:
        if isinstance(item, t.Decl) and item.section:
            sections.append((item.section, []))
        if isinstance(item, t.Decl | t.Edit):
            sections[-1][1].append(_symbol(document, item))
    (_, untitled), *titled = sections
    return [*untitled, *(_section(title, symbols) for title, symbols in titled)]


def _section(title: str, symbols: Sequence[lsp.DocumentSymbol]) -> lsp.DocumentSymbol:
    whole = lsp.Range(symbols[0].range.start, symbols[-1].range.end)
    return lsp.DocumentSymbol(printable(title), Kind.Namespace, whole, symbols[0].selection_range, children=symbols)


def _symbol(document: Document, item: t.Decl | t.Edit) -> lsp.DocumentSymbol:
    if isinstance(item, t.Decl):
        name, kind, detail = item.name, _KINDS.get(type(item), Kind.Variable), item.keyword
        if item.each:
            detail += f", {item.each.span.text.rstrip(': ')}"
    else:
        name, kind, detail = item.target, Kind.Operator, item.KEYWORD
    whole = Span(document.source, item.span.start, max(node.span.end for node in t.walk(item)))
    return lsp.DocumentSymbol(name.span.text, kind, document.range(whole), document.range(name.span), detail=detail)
