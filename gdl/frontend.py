"""The whole front end in one call, for commands and for editors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from . import limits
from . import model as m
from .analysis.game import Analysis, analyze
from .checker.context import Context
from .checker.game import Checked, check
from .diagnostics import Diagnostic, RulesError
from .loading.files import Loader
from .loading.ruleset import RuleSet
from .loading.variants import assemble
from .model.types import Type
from .references import References, SymbolRole, resolve
from .source import Source, Span
from .syntax import tree as t


class Inspection:
    """All that is known about some rule files. Only `model` and `analysis` need the files to be sound.

    Each stage runs when something first needs it, so an editor waits only for what it has asked.
    """

    def __init__(
        self, rules: RuleSet, loader: Loader, players: int | None = None, settings: Mapping[str, str] | None = None
    ) -> None:
        self.rules, self._loader = rules, loader
        self._players, self._settings = players, settings or {}

    @property
    def trees(self) -> Mapping[Source, t.File]:
        return self.rules.files

    @cached_property
    def checked(self) -> Checked:
        """The checker's result. Raises UsageError for a player count or a setting that the game does not have."""
        rules = self.rules
        if rules.loading_errors:
            return Checked(
                None, [] if rules.syntax_errors else rules.loading_errors, [], Context(rules, self._loader, None, {})
            )
        return check(rules, self._loader, self._players, self._settings)

    @property
    def model(self) -> m.Model | None:
        return self.checked.model

    @property
    def types(self) -> Mapping[Span, Type]:
        """The type of each formula, and of each name where it is introduced."""
        return self.checked.context.annotations.types

    @cached_property
    def analysis(self) -> Analysis | None:
        return analyze(self.model, testing=True) if self.model else None

    @property
    def early_diagnostics(self) -> tuple[Diagnostic, ...]:
        """The diagnostics of the parser and the checker, which need no analysis."""
        return *self.rules.syntax_errors, *self.checked.errors, *self.checked.warnings

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return *self.early_diagnostics, *(self.analysis.diagnostics if self.analysis else ())

    @cached_property
    def references(self) -> References:
        return resolve(self.rules, self.checked.context.annotations)

    @cached_property
    def definitions(self) -> Mapping[Span, Span]:
        """The place that defines each use of a name or a file. A replaced name leads to its replacement."""
        found = {reference: Span(source, 0, 0) for reference, source in self.rules.links.items()}
        for use, symbol in self.references.symbols.items():
            in_force = self.rules.declaration(symbol.key) if symbol.role is SymbolRole.DECLARED else None
            found[use] = in_force.name.span if in_force and in_force.name.span != use else symbol.span
        return found

    def other_tables(self) -> Iterator[Inspection]:
        """Yields inspections for the most players and for each example's settings, as `gdl check` does.

        Some may fail to check.
        """
        if not (model := self.model):
            return
        tables = [(each.players, each.settings) for each in model.examples.values() if not each.checked]
        if model.player_counts[-1] != model.players:
            tables.append((model.player_counts[-1], {}))
        for players, settings in dict.fromkeys((count, tuple(chosen.items())) for count, chosen in tables):
            yield Inspection(self.rules, self._loader, players, dict(settings))


def inspect(
    sources: Sequence[Source], loader: Loader, players: int | None = None, settings: Mapping[str, str] | None = None
) -> Inspection:
    """Inspects some rule files. The first source is the game or a variant of it, and the others are further variants.

    Nothing in the files makes this raise, even if they are half typed. It raises UsageError for a player count or a
    setting that the game does not have.
    """
    inspection = Inspection(assemble(sources, loader), loader, players, settings)
    _ = inspection.checked
    return inspection


def load_model(sources: Sequence[Source], loader: Loader, players: int | None, settings: Mapping[str, str]) -> m.Model:
    """Returns the checked model, or raises RulesError with the errors of the first stage that has any."""
    rules = assemble(sources, loader)
    if errors := rules.syntax_errors or rules.loading_errors:
        raise RulesError(*errors[: limits.ERRORS])
    checked = check(rules, loader, players, settings)
    if not checked.model:
        raise RulesError(*checked.errors, *rules.warnings)
    return checked.model


def innermost(spans: Iterable[Span], source: Source, offset: int) -> Span | None:
    around = (span for span in spans if span.source is source and span.start <= offset < span.end)
    return min(around, key=lambda span: span.end - span.start, default=None)
