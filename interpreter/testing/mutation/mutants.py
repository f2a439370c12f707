"""The mutants of a game: its rule files, each time with one small change to their text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from attrs import frozen

from gdl.diagnostics import RulesError
from gdl.frontend import inspect
from gdl.loading.ruleset import RuleSet
from gdl.source import Source, Span
from gdl.syntax import tree as t

from ...runtime.compiled import Files
from .operators import Operators


@frozen
class Mutant:
    file: str  # the name of the source
    start: int
    end: int
    text: str  # what takes the place of that stretch
    summary: str  # like "`every` for `some`"
    declaration: str  # the name of what it is part of
    mentions: frozenset[str]  # the names in that declaration

    def span(self, files: Files) -> Span:
        """Return the text that this mutant changes in the original rules, without the space around it."""
        source = files.copies.sources[self.file]
        old = source.text[self.start : self.end]
        start = self.end - len(old.lstrip())
        return Span(source, start, start + len(old.strip()))

    def applied_to(self, files: Files) -> Files:
        old = files.copies.sources[self.file].text
        return files.with_text(self.file, old[: self.start] + self.text + old[self.end :])


def candidates(files: Files, players: int | None = None, settings: Mapping[str, str] | None = None) -> list[Mutant]:
    """Return every mutant, in the order of the text, whether or not it loads."""
    found = inspect([files.copies.sources[root] for root in files.roots], files.copies, players, settings)
    if not found.model:
        raise RulesError(*found.diagnostics)
    operators = Operators(found.types, dict(_next_words(found.rules)))
    by_result: dict[tuple[str, tuple[str, ...]], Mutant] = {}
    for item in own_rules(files, found.rules):
        name = (item.name if isinstance(item, t.Decl) else item.target).text
        mentions = frozenset(t.names_in(item))
        for change in sorted(operators.of_item(item), key=lambda each: each.span.start):
            source, start, end = change.span.source, change.span.start, change.span.end
            mutant = Mutant(source.name, start, end, change.text, change.summary, name, mentions)
            if change.text != change.span.text:
                result = source.text[:start] + change.text + source.text[end:]
                by_result.setdefault((source.name, tuple(result.split())), mutant)
    return list(by_result.values())


def _next_words(rules: RuleSet) -> Iterator[tuple[str, str]]:
    """Yield each word of a kind with the word after it. The last word is paired with the first."""
    for entry in rules.entries.values():
        if isinstance(entry.declaration, t.Kind):
            layers = [layer for layer in entry.layers if not isinstance(layer, t.EntryRemoval)]
            items = [item for layer in layers if layer.formula for item in t.items_of(layer.formula)]
            words = [item.text for item in items if isinstance(item, t.Name) and item.text != "base"]
            if len(words) > 1:
                yield from zip(words, [*words[1:], words[0]], strict=True)


def own_rules(files: Files, rules: RuleSet) -> list[t.Decl | t.Edit]:
    """Return the declarations and edits that bear on play, leaving out tests, looks and all that a variant inherits."""
    in_play = rules.in_play()

    def is_of_the_game(item: t.Decl | t.Edit) -> bool:
        if isinstance(item, t.Replace):
            item = item.declaration
        key = item.key if isinstance(item, t.Decl) else rules.key_of(item.target.text, bool(item.body))
        declaration = rules.declaration(key) or rules.former.get(key)
        if not declaration or not t.bears_on_play(declaration):
            return False
        return not isinstance(declaration, t.Rule) or key in in_play or key in rules.removed

    items = (item for source in _own_sources(files, rules) for item in rules.files[source].items)
    return [item for item in items if isinstance(item, t.Decl | t.Edit) and is_of_the_game(item)]


def _own_sources(files: Files, rules: RuleSet) -> list[Source]:
    """Return the added variants, or the file if there are none, and the user's files that those bring in with `use`."""
    sources = [files.copies.sources[name] for name in files.roots[1:] or files.roots]
    for source in sources:
        uses = [item.part for item in rules.files[source].items if isinstance(item, t.Use)]
        parts = [rules.links[name.span] for name in uses if not name.text.isidentifier()]  # a bare name is bundled
        sources += [part for part in parts if part not in sources]
    return sources
