"""The whole front end in one call, for commands and for editors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import frozen

from . import limits
from . import model as m
from .analysis.game import Analysis, analyze
from .checker.context import Annotations
from .checker.game import check
from .diagnostics import Diagnostic, RulesError
from .loading.files import Loader
from .loading.ruleset import RuleSet
from .loading.variants import assemble
from .model.types import Type
from .source import Source, Span
from .syntax import tree as t


@frozen(eq=False)
class Inspection:
    """All that is known about some rule files. Only `model` and `analysis` need the files to be sound."""

    rules: RuleSet
    types: Mapping[Span, Type]  # of each formula, and of each name where it is given
    definitions: Mapping[Span, Span]  # from each use of a name, or of a file, to where it is given
    diagnostics: tuple[Diagnostic, ...]
    model: m.Model | None
    analysis: Analysis | None

    @property
    def trees(self) -> Mapping[Source, t.File]:
        return self.rules.files

    def type_at(self, source: Source, offset: int) -> Type | None:
        """The type of the smallest formula around a character."""
        span = _innermost(list(self.types), source, offset)
        return self.types[span] if span else None

    def definition_at(self, source: Source, offset: int) -> Span | None:
        span = _innermost(list(self.definitions), source, offset)
        return self.definitions[span] if span else None


def inspect(
    sources: Sequence[Source], loader: Loader, players: int | None = None, settings: Mapping[str, str] | None = None
) -> Inspection:
    """The first source is the game or a variant of it, and the others are further variants.

    Nothing in the files makes this raise, even if they are half typed. It raises UsageError for a player count or a
    setting that the game does not have.
    """
    rules = assemble(sources, loader)
    if rules.loading_errors:
        diagnostics = rules.syntax_errors or rules.loading_errors
        return Inspection(rules, {}, _definitions(rules, Annotations()), tuple(diagnostics), None, None)
    checked = check(rules, loader, players, settings or {})
    analysis = analyze(checked.model, testing=True) if checked.model else None
    diagnostics = [
        *rules.syntax_errors,
        *checked.errors,
        *checked.warnings,
        *(analysis.diagnostics if analysis else ()),
    ]
    definitions = _definitions(rules, checked.annotations)
    return Inspection(rules, checked.annotations.types, definitions, tuple(diagnostics), checked.model, analysis)


def load_model(sources: Sequence[Source], loader: Loader, players: int | None, settings: Mapping[str, str]) -> m.Model:
    """For a command, which wants a model or the errors of the first stage that has any. Raises RulesError."""
    rules = assemble(sources, loader)
    if errors := rules.syntax_errors or rules.loading_errors:
        raise RulesError(*errors[: limits.ERRORS])
    checked = check(rules, loader, players, settings)
    if not checked.model:
        raise RulesError(*checked.errors, *rules.warnings)
    return checked.model


def _definitions(rules: RuleSet, annotations: Annotations) -> dict[Span, Span]:
    """The checker resolves the names in the formulas that it types. Every other name is one of the whole game's."""
    words = {
        word.text: word.span
        for entry in rules.entries.values()
        if isinstance(entry.declaration, t.Kind)
        for layer in entry.layers
        if layer.formula and not isinstance(layer, t.EntryRemoval)
        for word in t.items_of(layer.formula)
        if isinstance(word, t.Name) and word.text != "base"
    }
    found = {reference: Span(source, 0, 0) for reference, source in rules.links.items()}
    for name in (node for file in rules.files.values() for item in file.items for node in _names_in(item)):
        key = rules.key_of(name.text)
        declaration = rules.declaration(key) or rules.former.get(key)
        if definition := declaration.name.span if declaration else words.get(name.text):
            found.setdefault(name.span, definition)
    return found | annotations.definitions


def _names_in(item: t.Item) -> list[t.Name]:
    """But for those after `'s`, whose meaning depends on a type."""
    nodes = list(t.walk(item))
    attributes = {node.name for node in nodes if isinstance(node, t.Attribute)}
    return [node for node in nodes if isinstance(node, t.Name) and node not in attributes]


def _innermost(spans: list[Span], source: Source, offset: int) -> Span | None:
    around = (span for span in spans if span.source is source and span.start <= offset < span.end)
    return min(around, key=lambda span: span.end - span.start, default=None)
