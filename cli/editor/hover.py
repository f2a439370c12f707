"""Describes the name or formula under the pointer: its type, its declaration, and its words in the rulebook."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lsprotocol import types as lsp

from gdl import builtins
from gdl.frontend import Inspection
from gdl.model.types import Type
from gdl.references import Symbol, SymbolRole
from gdl.source import Span, printable
from gdl.syntax import tree as t

from ..display.wording import sentence
from ..rulebook.document import Paragraph
from ..rulebook.phrases import paragraph
from ..rulebook.sections import reading_of
from ..rulebook.survey import Survey
from ..rulebook.vocabulary import WORDS
from .workspace import Document

_LONGEST_HEADING = 300


def hover(document: Document, offset: int) -> lsp.Hover | None:
    inspection = document.inspection
    nodes = (node for item in document.items_at(offset) for node in t.walk(item))
    # A call or an attribute has its type as a whole, and is pointed at by its name.
    wholes = {node.name.span: node for node in nodes if isinstance(node, t.Call | t.Attribute)}
    if found := document.symbol_at(offset):
        span, symbol = found
        type = inspection.types.get(wholes[span].span if span in wholes else span) or _type_of(document, symbol)
        blocks = [*_declared(inspection, symbol), *_typed(inspection, type), *_words(inspection, symbol)]
    elif name := document.around(wholes, offset):
        span, whole = name, wholes[name]
        blocks = [*_function(whole), *_typed(inspection, inspection.types.get(whole.span))]
    elif formula := document.around(inspection.types, offset):
        span, blocks = formula, _typed(inspection, inspection.types[formula])
    else:
        return None
    if not blocks:
        return None
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(blocks)), document.range(span))


def heading_of(layer: t.Decl | t.Edit) -> str:
    """Returns the first line of a declaration or edit as it is written, without any steps."""
    span = layer.span
    end = min(span.end, layer.body[0].span.start) if layer.body else span.end
    text = Span(span.source, span.start, end).text
    return text if len(text) <= _LONGEST_HEADING else f"{text[:_LONGEST_HEADING]}..."


def _type_of(document: Document, symbol: Symbol) -> Type | None:
    """Returns a symbol's type, taken from its declaration or else from any use of it."""
    inspection = document.inspection
    types, declaration = inspection.types, inspection.rules.declaration(symbol.key)
    if (
        symbol.role is SymbolRole.DECLARED
        and isinstance(declaration, t.Rule | t.Score | t.Figure)
        and declaration.formula
    ):
        return types.get(declaration.formula.span)
    uses = (span for span, other in inspection.references.symbols.items() if other is symbol and span in types)
    return types.get(next(uses, symbol.span))


def _declared(inspection: Inspection, symbol: Symbol) -> list[str]:
    if not symbol.declaration:
        return [_code([symbol.span.text])]
    entry = inspection.rules.entries.get(symbol.key if symbol.role is SymbolRole.DECLARED else symbol.declaration.key)
    layers = [entry.declaration, *entry.history] if entry else [symbol.declaration]
    return [_code(heading_of(layer) for layer in layers if not isinstance(layer, t.Replace))]


def _typed(inspection: Inspection, type: Type | None) -> list[str]:
    return [f"**Type:** {_escaped(inspection.checked.context.vocabulary.describe(type))}"] if type else []


def _words(inspection: Inspection, symbol: Symbol) -> list[str]:
    entry = inspection.rules.entries.get(symbol.key) if symbol.role is SymbolRole.DECLARED else None
    if not entry:
        return []
    reading = reading_of(Survey(inspection.model, is_exact=True), symbol.key) if inspection.model else []
    comment = [Paragraph(entry.declaration.comment)] if entry.declaration.comment else []
    return ["\n".join(_points(each, 0)) for each in list(map(paragraph, reading)) or comment]


def _function(node: t.Call | t.Attribute) -> list[str]:
    function = builtins.FUNCTIONS.get(node.name.text) if isinstance(node, t.Call) else None
    if not function:
        return []
    params = [each.name for each in function.params]
    return [_code([f"{function.name}({', '.join(params)})"]), _escaped(f"{sentence(WORDS[function].format(*params))}.")]


def _points(paragraph: Paragraph, depth: int) -> Iterator[str]:
    bullet = f"{'  ' * (depth - 1)}- " if depth else ""
    yield bullet + _escaped(paragraph.text)
    for inner in paragraph.under:
        yield from _points(inner, depth + 1)


def _code(lines: Iterable[str]) -> str:
    """Returns the lines as a Markdown code block. Each starts with a keyword or a name, so none can close the fence."""
    return "\n".join(["```gdl", *map(printable, lines), "```"])


def _escaped(text: str) -> str:
    """Escapes Markdown, so that an author's words cannot become a link, a picture or HTML."""
    return re.sub(r"[\\`*_\[\]<>&#|~$]", r"\\\g<0>", printable(text))
