"""Lets two files of one game each have a name of their own that is spelled alike.

Say that a variant declares `rule bonus` and uses it, and its base later gains a `bonus` too. Each file goes on meaning
the one that its author could see. The later file keeps the spelling, and the earlier one's becomes `other bonus`
wherever it is meant. A name that is declared again and never used is left alone, so that it is reported as declared
twice: its author meant `replace`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import Factory, define, evolve, fields, frozen

from ..diagnostics import Diagnostic, Note, warning
from ..source import Source
from ..syntax import tree as t
from .ruleset import RuleSet

Renamings = dict[Source, dict[str, str]]  # for each file, the names that must be read as others


@define
class Separation:
    renamings: Renamings = Factory(dict)
    warnings: list[Diagnostic] = Factory(list)


@frozen(eq=False)
class _Given:
    """A name, where a file gives it. A word of a kind has no declaration of its own."""

    name: t.Name
    declaration: t.Decl | None

    @property
    def source(self) -> Source:
        return self.name.span.source


def separate(rules: RuleSet) -> Separation:
    """Finds the names that several files give, and works out how to keep them apart."""
    by_spelling: dict[str, list[_Given]] = defaultdict(list)
    for source in rules.ancestors:
        for given in _given_by(rules, source):
            by_spelling[given.name.text].append(given)
    separation = Separation()
    for spelling, everywhere in by_spelling.items():
        if len(everywhere) < 2:
            continue
        # A variant for any game gives way to the game, whichever comes first.
        first, *later = sorted(everywhere, key=lambda given: _keeps_its_spelling(rules, given))
        own = [first]
        for given in later:
            if _is_own(rules, given, own[-1]):
                if own[-1].source not in rules.for_any_game:
                    separation.warnings.append(shared_name_warning(given.name, own[-1].name))
                own.append(given)
        for reader in rules.ancestors:
            visible = [at for at, given in enumerate(own) if given.source in rules.known_to(reader)]
            if visible and (later_ones := len(own) - 1 - visible[-1]):
                separation.renamings.setdefault(reader, {})[spelling] = "other " * later_ones + spelling
    return separation


def shared_name_warning(name: t.Name, earlier: t.Name) -> Diagnostic:
    message = f"`{name.text}` is also a name in another file, and each file keeps its own"
    hint = "To change that one, use `change`, `replace` or `set`. If you mean something new, give it another name."
    return warning(message, name.span, hint, Note("this is the other", earlier.span))


def _keeps_its_spelling(rules: RuleSet, given: _Given) -> bool:
    return given.source not in rules.for_any_game and not _is_listed_as_added(rules, given)


def _is_listed_as_added(rules: RuleSet, given: _Given) -> bool:
    """A stored base may have a line like `format 2 adds bonus`, which let any variant declare that name again."""
    return given.name.text in rules.files[given.source].added_names


def _is_own(rules: RuleSet, given: _Given, earlier: _Given) -> bool:
    """Whether a name that an earlier file also gives stands for something new, and is no attempt to replace that."""
    if not _keeps_its_spelling(rules, earlier):
        return True
    if given.declaration is None:  # a word may be listed again when its kind is changed
        return earlier.declaration is not None
    if _is_a_test(given):
        return True
    if t.acts_by_itself(given.declaration):  # a second win or set of arrows is meant to replace the first
        return type(given.declaration) is not type(earlier.declaration) or _is_a_test(earlier)
    return rules.is_used(given.name)


def _is_a_test(given: _Given) -> bool:
    return given.declaration is not None and t.is_test(given.declaration)


def _given_by(rules: RuleSet, source: Source) -> Iterator[_Given]:
    """The names of a file's declarations, and the words that it gives to kinds.

    A name that is declared after `remove` has taken the old one out is not among them: it takes the old one's place.
    """
    kinds = {item.name.text for item in rules.items(t.Kind)}
    earlier_files = list(rules.ancestors)[: list(rules.ancestors).index(source)]
    removed = {item.target.text for item in rules.items(t.Removal) if item.span.source in earlier_files}
    found: dict[str, _Given] = {}
    for item in rules.files[source].items:
        if isinstance(item, t.Removal):
            removed.add(item.target.text)
        elif isinstance(item, t.Decl) and " " not in item.key and item.key not in removed:
            found.setdefault(item.key, _Given(item.name, item))
        layer = item.declaration if isinstance(item, t.Replace) else item
        is_of_kind = isinstance(layer, t.Kind) or (isinstance(layer, t.Change) and layer.target.text in kinds)
        if isinstance(layer, t.Layer) and is_of_kind and layer.formula:
            for word in t.items_of(layer.formula):
                if isinstance(word, t.Name) and word.text not in removed:
                    found.setdefault(word.text, _Given(word, None))
    return (given for spelling, given in found.items() if spelling not in ("players", "base"))


def renamed(file: t.File, names: Mapping[str, str]) -> t.File:
    done: dict[t.Node, t.Node] = {}  # so that a node which stands in two places still does

    def copy(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(copy, value))
        if isinstance(value, t.Name):
            return done.setdefault(value, evolve(value, text=names.get(value.text, value.text)))
        if isinstance(value, t.Node) and not isinstance(value, t.Format):
            if value not in done:
                parts = {each.name: copy(getattr(value, each.name)) for each in fields(type(value))}
                done[value] = evolve(value, **parts)
            return done[value]
        return value

    return evolve(file, items=copy(file.items))
