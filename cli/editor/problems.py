"""Errors and warnings, placed in the file that is being edited, and the fix for each "did you mean"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lsprotocol import types as lsp

from gdl.diagnostics import Diagnostic, Note, Severity, UsageError
from gdl.frontend import Inspection
from gdl.loading.files import BUNDLED, PARTS
from gdl.source import Span, printable
from gdl.syntax import tree as t

from ..rulebook.advice import about_line, places_for_words
from .workspace import Document, stands_alone

_SEVERITIES = {
    Severity.ERROR: lsp.DiagnosticSeverity.Error,
    Severity.WARNING: lsp.DiagnosticSeverity.Warning,
    Severity.NOTE: lsp.DiagnosticSeverity.Information,
}
_SUGGESTION = re.compile(r"Did you mean `(.+)`\?")


def found_in(document: Document) -> list[Diagnostic]:
    """Returns the problems that the parser and the checker find in a document.

    A variant for any game is not wrong for naming none, but without one only its syntax can be checked.
    """
    file = document.tree
    if document.root == document.path and not stands_alone(document.source):
        has_title = any(isinstance(item, t.Title) for item in file.items)
        if has_title or document.path.is_relative_to(BUNDLED / PARTS):
            return list(file.errors)
    return list(document.inspection.early_diagnostics)


def found_at(table: Inspection) -> list[Diagnostic]:
    """Returns all the problems, including the analysis's, for one number of players and choice of settings."""
    try:
        return list(table.diagnostics)
    except UsageError as problem:
        examples = (each for each in table.rules.entries.values() if isinstance(each.declaration, t.Example))
        values = (binding.value for each in examples for binding in getattr(each.declaration, "bindings", ()))
        named = (value.span for value in values if value.span.text in str(problem))
        return [Diagnostic(str(problem), next(named, table.rules.span))]


def published(document: Document, problems: Iterable[Diagnostic]) -> list[lsp.Diagnostic]:
    placed = (_placed(document, problem) for problem in {(each.span, each.message): each for each in problems}.values())
    return [each for each in placed if each]


def _placed(document: Document, problem: Diagnostic) -> lsp.Diagnostic | None:
    """Places a problem in this document, or returns None if it has no place here.

    A problem from another file is shown at the line of this file that caused it, or if it is an error at the line
    that leads there.
    """
    span, notes, message = problem.span, list(problem.notes), problem.message
    if span and span.source is not document.source:
        own = next((note.span for note in notes if note.span.source is document.source), None)
        is_sheet = span.source not in document.inspection.trees
        if not own and ((problem.severity is not Severity.ERROR and not is_sheet) or document.root != document.path):
            return None
        notes = [Note(problem.message, span), *(note for note in notes if note.span is not own)]
        message = f"{document.path_of(span.source).name}, line {span.line}: {message}"
        span = own or _link_to(document, span)
    return lsp.Diagnostic(
        range=document.range(span or Span(document.source, 0, 0)),
        message="\n".join(printable(part) for part in (message, problem.hint) if part),
        severity=_SEVERITIES[problem.severity],
        source="gdl",
        related_information=[
            lsp.DiagnosticRelatedInformation(document.location(note.span), printable(note.message)) for note in notes
        ],
    )


def _link_to(document: Document, span: Span) -> Span | None:
    rules, name = document.inspection.rules, document.path_of(span.source).name
    for node in (node for item in document.tree.items for node in t.walk(item)):
        if isinstance(node, t.Text) and node.as_path.text.rpartition("/")[2] == name:
            return node.span
    links = {link: other for link, other in rules.links.items() if link.source is document.source}
    leading = (link for link, other in links.items() if span.source in {other, *rules.ancestors.get(other, ())})
    return next(leading, next(iter(links), None))


def fixes(document: Document, within: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Yields a quick fix for each "did you mean" on the given lines, and for each place that wants an `about` line."""
    yield from _words_wanted(document, within)
    for problem in found_in(document):
        span, meant = problem.span, _SUGGESTION.match(problem.hint)
        if not (span and meant and span.source is document.source):
            continue
        place = document.range(span)
        if place.start.line <= within.end.line and within.start.line <= place.end.line:
            edit = lsp.TextEdit(place, _in_place_of(span, meant[1]))
            yield lsp.CodeAction(
                title=f"Change to `{printable(meant[1])}`",
                kind=lsp.CodeActionKind.QuickFix,
                diagnostics=published(document, [problem]),
                is_preferred=True,
                edit=lsp.WorkspaceEdit({document.location(span).uri: [edit]}),
            )


def _words_wanted(document: Document, within: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Offers an `about` line above a declaration whose words in the rulebook are among the longest."""
    model = document.inspection.model
    for key in places_for_words(model) if model else ():
        entry = document.inspection.rules.entries[key]
        for layer in (each for each in (entry.declaration, *entry.history) if each.span.source is document.source):
            line = document.range(layer.span).start.line
            if within.start.line <= line <= within.end.line and not layer.span.whole_line[:1].isspace():
                start = lsp.Position(line, 0)
                edit = lsp.TextEdit(lsp.Range(start, start), f"{about_line(key)}\n")
                yield lsp.CodeAction(
                    title="Give the rulebook your own words for this",
                    kind=lsp.CodeActionKind.QuickFix,
                    edit=lsp.WorkspaceEdit({document.location(layer.span).uri: [edit]}),
                )


def _in_place_of(span: Span, meant: str) -> str:
    if span.text.isidentifier() or span.text[:1] not in '"“„«':
        return meant
    escaped = re.sub(r'["\\]', r"\\\g<0>", meant)
    return f'"{escaped}"'
