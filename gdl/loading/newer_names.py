"""Keeps a name that a file could not have known of from clashing with that file's own.

Two sorts of name give way. A base lists those that it has gained, in `format 2 adds ...`, and they give way to a
variant of an earlier format. All the names of a variant for any game give way to the game's. The one that gives way is
renamed wherever it is meant, so both go on working.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve, fields

from ..source import Source
from ..syntax import tree as t
from .ruleset import RuleSet

Renamings = dict[Source, dict[str, str]]


def renamings(rules: RuleSet) -> Renamings:
    """For each file, the names that must be read as others."""
    kinds = {item.name.text for item in rules.items(t.Kind)}
    declared = {source: _declared_names(file, kinds) for source, file in rules.files.items()}
    found: Renamings = {}
    for source in rules.ancestors:
        is_for_any_game = source in rules.for_any_game
        for name in declared[source] if is_for_any_game else rules.files[source].added_names:
            rivals = {other for other in rules.ancestors if other is not source and name in declared[other]}
            if not is_for_any_game:
                rivals = {other for other in rivals if rules.files[other].format < rules.files[source].format}
            for reader in rules.ancestors if rivals else ():
                known = rules.known_to(reader)
                if reader is source or (source in known and not rivals & known):
                    found.setdefault(reader, {})[name] = f"other {name}"
    return found


def drop_newer_tests(rules: RuleSet) -> None:
    """A test that a base has gained is not inherited by a variant that was written before it."""
    for source, file in rules.files.items():
        heirs = (other for other, bases in rules.ancestors.items() if source in bases)
        if older := [heir for heir in heirs if rules.files[heir].format < file.format]:
            for name in (each for added in file.added_names for each in (added, f"other {added}")):
                test = rules.declaration(name)
                if test and t.is_test(test) and test.span.source is source:
                    del rules.entries[name]
                    rules.newer_tests[name] = older


def _declared_names(file: t.File, kinds: set[str]) -> set[str]:
    """Those of its declarations, and the words that it gives to a kind."""
    names = {item.name.text for item in file.items if isinstance(item, t.Decl) and " " not in item.key}
    for item in file.items:
        layer = item.declaration if isinstance(item, t.Replace) else item
        is_of_kind = isinstance(layer, t.Kind) or (isinstance(layer, t.Change) and layer.target.text in kinds)
        if isinstance(layer, t.Layer) and is_of_kind and layer.formula:
            names |= {word.text for word in t.items_of(layer.formula) if isinstance(word, t.Name)}
    return names - {"players", "base"}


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
